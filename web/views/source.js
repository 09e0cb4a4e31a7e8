// The source pane of `explain`, which cannot be edited. The playground has an editor in its place.

import { byId, h, reveal } from "./dom.js";
import { data, func, highlightOf } from "./state.js";
import { runs } from "./tokens.js";

/** @import { Extent, Func, Highlight } from "./records.js" */

/** Each line as runs of text with their classes. @type {{text: string, kind: string}[][]} */
const sourceLines = [[]];
/** @type {HTMLElement[]} */
const sourceRows = [];
/** The lines that hold a mark. @type {number[]} */
let markedLines = [];
/** The function that the source was last scrolled to. @type {?Func} */
let scrolledTo = null;

/** @param {(line: number, column: number) => void} choose Called on a click. The column is 0 beside the text. */
export function drawSource(choose) {
  for (const { text, kind } of runs(data.source, data.language)) {
    text.split("\n").forEach((part, at) => {
      if (at) sourceLines.push([]);
      if (part) sourceLines[sourceLines.length - 1].push({ text: part, kind });
    });
  }
  sourceLines.forEach((_, index) => {
    const line = data.first + index;
    const row = h("div", lineText(line, []));
    // A line that wraps goes on under its own indentation.
    const indent = /^\s*/.exec(row.textContent ?? "")?.[0].replaceAll("\t", "    ").length ?? 0;
    row.style.setProperty("--hang", `${Math.min(indent, 16) + 2}ch`);
    row.dataset.line = String(line);
    row.onclick = (event) => choose(line, columnAt(row, event));
    byId("source").append(row);
    sourceRows.push(row);
  });
  for (const remark of data.diagnostics) {
    sourceRows[highlightOf(remark).lines[0] - data.first]?.classList.add(remark.severity);
  }
}

/** @param {HTMLElement} row @param {MouseEvent} event */
function columnAt(row, event) {
  const caret = document.caretPositionFromPoint?.(event.clientX, event.clientY);
  if (!caret || event.target === row || !row.contains(caret.offsetNode)) return 0;
  const before = new Range();
  before.setStart(row, 0);
  before.setEnd(caret.offsetNode, caret.offset);
  return Array.from(before.toString()).length + 1;
}

/** A line's text, with its marks. @param {number} line @param {(Extent & {selector: string})[]} marks */
function lineText(line, marks) {
  const stretches = marks.filter(({ start }) => start.line === line).map(({ start, end, selector }) =>
    ({ from: start.column, to: end.line > line ? Infinity : end.column, element: h(selector) }));
  const text = h("span");
  let column = 1;
  for (const run of sourceLines[line - data.first]) {
    const characters = Array.from(run.text);
    const end = column + characters.length;
    const edges = stretches.flatMap(({ from, to }) => [from, to]).filter((edge) => column < edge && edge < end);
    const cuts = [column, ...edges.sort((a, b) => a - b), end];
    for (let at = 1; at < cuts.length; at++) {
      const piece = characters.slice(cuts[at - 1] - column, cuts[at] - column).join("");
      const mark = stretches.find(({ from, to }) => from <= cuts[at - 1] && cuts[at - 1] < to)?.element;
      mark?.append(piece);
      text.append(mark ?? (run.kind ? h(`span.${run.kind}`, piece) : piece));
    }
    column = end;
  }
  return text;
}

/** @param {Highlight} highlight */
export function highlightSource({ lines, mark, related = [] }) {
  const [lit, { first, last }] = [new Set(lines), func()];
  sourceRows.forEach((row, index) => {
    const line = data.first + index;
    row.classList.toggle("lit", lit.has(line));
    row.classList.toggle("outside", first > 0 && (line < first || line > last) && !lit.has(line));
  });

  const marks = related.map((extent) => ({ ...extent, selector: "span.related" }));
  if (mark) marks.unshift({ ...mark, selector: "mark" });
  const unmarked = markedLines;
  markedLines = marks.map(({ start }) => start.line);
  for (const line of [...unmarked, ...markedLines]) sourceRows[line - data.first]?.replaceChildren(lineText(line, marks));

  const top = sourceRows[first - data.first];
  if (top && scrolledTo !== func()) byId("source").scrollTop = top.offsetTop - top.offsetHeight;
  scrolledTo = func();
  const row = sourceRows[lines[0] - data.first];
  reveal(row);
  // A line that wraps may be taller than the pane.
  reveal(row?.querySelector("mark"));
}

// The source pane: colours, the lit lines and the marked token.

const FORTH_KEYWORDS = /[:;]|if|else|then|ahead|begin|again|until|while|repeat|[?+-]?do|[+-]?loop|leave|exit|case|of|endof|endcase|cs-\w+|postpone|immediate/;

/** Each group's name is the class of what it matches. */
const TOKENS = data.language === "forth"
  ? new RegExp(String.raw`(?<!\S)(?:(?<comment>\\(?!\S).*|\(\s[^)]*\)?)|(?<string>\S*"\s[^"\n]*"?)|` +
      String.raw`(?:(?<keyword>${FORTH_KEYWORDS.source})|(?<number>-?\d+))(?!\S))`, "gi")
  : /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$))|(?<string>"(?:\\.|[^"\\\n])*"?)|\b(?<keyword>int|float|void|const|if|else|while|for|do|break|continue|return)\b|(?<number>\b\d[\w.]*)/g;

/** Each line as runs of text with their classes. */
const sourceLines = (() => {
  /** @type {[string, string][][]} */
  const lines = [[]];
  const add = (/** @type {string} */ text, /** @type {string} */ kind) =>
    text.split("\n").forEach((part, at) => {
      if (at) lines.push([]);
      if (part) lines[lines.length - 1].push([part, kind]);
    });
  let done = 0;
  for (const match of data.source.matchAll(TOKENS)) {
    add(data.source.slice(done, match.index), "");
    add(match[0], Object.entries(match.groups ?? {}).find(([, text]) => text)?.[0] ?? "");
    done = match.index + match[0].length;
  }
  add(data.source.slice(done), "");
  return lines;
})();

/** A line's text, with the columns `from` up to `to` marked. @param {number} line */
function lineText(line, from = 0, to = 0) {
  /** @type {Child[][]} */
  const parts = [[], [], []];
  let column = 1;
  for (const [text, kind] of sourceLines[line - data.first]) {
    const characters = Array.from(text);
    const cuts = [0, Math.max(0, from - column), Math.max(0, to - column), Infinity];
    parts.forEach((part, at) => {
      const piece = characters.slice(cuts[at], cuts[at + 1]).join("");
      if (piece) part.push(kind && at !== 1 ? h(`span.${kind}`, piece) : piece);
    });
    column += characters.length;
  }
  return h("span", parts[0], parts[1].length > 0 && h("mark", parts[1]), parts[2]);
}

const sourceRows = sourceLines.map((_, index) => {
  const line = data.first + index;
  const row = h("div", lineText(line));
  // A line that wraps goes on under its own indentation.
  const indent = /^\s*/.exec(row.textContent ?? "")?.[0].replaceAll("\t", "    ").length ?? 0;
  row.style.setProperty("--hang", `${Math.min(indent, 16) + 2}ch`);
  row.dataset.line = String(line);
  row.onclick = () => chooseLine(line);
  byId("source").append(row);
  return row;
});

for (const { severity, message, line } of data.diagnostics) {
  const row = h(`p.${severity}`, h("b", `Line ${line}, ${severity}: `), prose(message));
  row.onclick = () => chooseLine(line);
  byId("diagnostics").append(row);
  sourceRows[line - data.first]?.classList.add(severity);
}

/** The function that the source was last scrolled to. @type {?Func} */
let scrolledTo = null;

/** Lights these lines and no others, and scrolls to the first. @param {number[]} lines */
function lightLines(lines) {
  const [lit, { first, last }] = [new Set(lines), func()];
  sourceRows.forEach((row, index) => {
    const line = data.first + index;
    row.classList.toggle("lit", lit.has(line));
    row.classList.toggle("outside", first > 0 && (line < first || line > last) && !lit.has(line));
  });
  markText();
  const top = sourceRows[first - data.first];
  if (top && scrolledTo !== func()) byId("source").scrollTop = top.offsetTop - top.offsetHeight;
  scrolledTo = func();
  reveal(sourceRows[lines[0] - data.first]);
}

let markedLine = 0;

/** Marks a stretch of text on its first line, or none. @param {Position} [start] @param {Position} [end] */
function markText(start, end) {
  sourceRows[markedLine - data.first]?.replaceChildren(lineText(markedLine));
  markedLine = start?.line ?? 0;
  if (!start || !end) return;
  const to = end.line > start.line ? Infinity : end.column;
  sourceRows[markedLine - data.first]?.replaceChildren(lineText(markedLine, start.column, to));
}

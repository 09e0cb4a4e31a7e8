// The compilation step by step: the control-flow stack, and the IR with its holes.

import { byId, h, joined, prose, reveal } from "./dom.js";
import { caption, present, remarkPanel } from "./panels.js";
import { comparePositions, data, firstError, func, highlightOf, page, state } from "./state.js";
import { runs } from "./tokens.js";

/** @import { Child } from "./dom.js" */
/** @import { Func, Remark, Step, View } from "./records.js" */

/** The most entries that are drawn in the stack, or among the parked origs. */
const MOST_CARDS = 40;

/** @param {Func} func */
export const lastStep = (func) => func.steps.length - (func.fails ? 0 : 1);

/** @type {View} */
export const compileView = {
  title: "Compile",
  applies: () => data.functions.length > 0,
  timeline() {
    const last = lastStep(func());
    return { key: "step", last, name: (at) => `Step ${at + 1} of ${last + 1}` };
  },
  follow() {
    const next = func().steps.findIndex((step) => step.start.line >= state.line);
    state.step = next < 0 ? lastStep(func()) : next;
  },
  draw() {
    const [step, error] = [func().steps[state.step], firstError()];
    if (step) drawStep(step);
    else if (error) drawFailure(error);
  },
};

/** @param {Step} step */
function drawStep(step) {
  const moment = replay();
  const hasIr = func().blocks.length > 0;
  caption(headline(step), narrate(step, moment));
  present(stackPanel(moment, step.entry, []), hasIr && irPanel(step, moment));
  // This takes room from the source, so it comes before the source is scrolled.
  showDefinition(step.word);
  reveal(document.querySelector(".entry.acted, .entry.gone") ?? byId("stack").firstElementChild);
  if (hasIr) drawLink();
  page.highlight({ lines: [state.line || step.start.line], mark: step });
}

/** The error as a last step, beside the stack that it met. @param {Remark} error */
function drawFailure(error) {
  const { entries, steps, blocks } = func();
  const moment = replay();
  const highlight = highlightOf(error);
  const parties = entries.flatMap((entry, index) =>
    (highlight.related?.some(({ start }) => comparePositions(start, entry) === 0) ? [index] : []));
  caption(h("span.failing", prose(error.message)), prose(error.places[0]?.label ?? ""));

  // The IR is shown as far as it got, and its last block has no exit yet.
  const end = { ...steps[steps.length - 1], action: "fail", entry: -1, target: null, values: Infinity, blocks: blocks.length };
  const ir = blocks.length > 0 && irPanel({ ...end, open: blocks[blocks.length - 1].exit === "unreachable" }, moment);
  present(steps.length > 0 && stackPanel(moment, -1, parties), h("div.column", remarkPanel(error), ir));
  reveal(document.querySelector(".entry.party"));
  if (ir) drawLink();
  page.highlight(highlight);
}

/** Shows the Forth source of the SysY statement that is running. @param {string} word */
function showDefinition(word) {
  const text = data.words.find(([name]) => name === word)?.[1];
  byId("word").hidden = !text;
  byId("definition").replaceChildren(...Array.from(runs(text ?? "", "forth"), (run) => h(`span.${run.kind}`, run.text)));
}

/** The number on each entry's badge. Only origs have one. @param {Func} func */
export function origNumbers({ entries }) {
  let origs = 0;
  return entries.map((entry) => (entry.kind.endsWith("orig") ? ++origs : 0));
}

/** What the steps up to the current one have left. */
function replay() {
  /** @type {number[]} */
  const stack = [];
  /** Parked origs, each with its list. @type {Map<number, string>} */
  const parked = new Map();
  const resolved = new Set();
  for (const step of func().steps.slice(0, state.step + 1)) {
    stack.length = step.keep;
    step.push.forEach((entry) => stack.push(entry));
    if (step.list) parked.set(step.entry, step.list);
    if (step.action === "resolve") {
      parked.delete(step.entry);
      resolved.add(step.entry);
    }
  }
  return { stack, parked, resolved, numbers: origNumbers(func()) };
}

/** @typedef {ReturnType<typeof replay>} Moment */

/** A SysY program with an error has no IR, and so no names for its blocks. @param {?number} block */
const blockName = (block) => func().blocks[block ?? -1]?.name;

/** @param {number} number */
export const badge = (number) => number > 0 && h("span.badge", String(number));

/** What an orig in one of the lists waits for. @param {?string} list */
function awaited(list) {
  if (list === "breaks") return "the end of the loop";
  if (list === "continues") return data.language === "forth" ? "the end of its structure" : "the loop's next turn";
  return list === "true-list" ? "where the condition holds" : "where the condition fails";
}

/** The word of a step, and the kernel word that it ran. @param {Step} step @returns {Child[]} */
function headline({ word, primitive, action, entry }) {
  if (func().entries[entry].kind === "defstart") {
    return [h("span.aside", action === "push" ? "The start of " : "The end of "), h("code", func().name)];
  }
  if (primitive === word.toLowerCase() && data.language === "forth") return [h("code", word)];
  return [h("code", word), h("span.aside", " runs "), h("code", primitive.toUpperCase())];
}

/** One sentence on what a step did. @param {Step} step @param {Moment} moment @returns {Child[]} */
function narrate(step, { numbers }) {
  const { kind, block } = func().entries[step.entry];
  const it = numbers[step.entry] ? h("span", "orig", badge(numbers[step.entry])) : `the ${kind}`;
  const home = blockName(block) ? h("code", blockName(block)) : "its block";
  const target = blockName(step.target) ? h("code", blockName(step.target)) : "this place";
  switch (step.action) {
    case "pick": return ["Copies ", it, " to the top of the stack."];
    case "roll": return ["Moves ", it, ` to the top, over ${step.depth === 1 ? "one entry" : `${step.depth} entries`}.`];
    case "park": return ["Takes ", it, ` off the stack. It waits for ${awaited(step.list)}.`];
    case "branch": return ["Pops the dest, and emits a branch back to ", home, "."];
    case "resolve":
      if (block === null) return ["Resolves ", it, ", which has no hole to fill."];
      return ["Resolves ", it, ": the hole in ", home, " is filled with ", target, "."];
    case "drop":
      if (kind === "defstart") return ["Pops the defstart. Every hole is filled, and the stack is empty."];
      return kind === "scopestart" ? ["The scope closes, and its locals go out of sight."] : ["Drops ", it, "."];
  }
  if (kind === "defstart") return ["Pushes a defstart. Press → to step, or click a source line."];
  if (kind === "scopestart") return ["A scope opens. Its entry remembers which locals were visible."];
  if (kind.endsWith("dest")) return [`Pushes a ${kind}, which marks `, home, " as a place to branch back to."];
  if (block === null) return ["Pushes ", it, " with no hole, because this test always holds."];
  const dead = kind === "dead-orig" ? " No path gets here, so the orig is dead." : "";
  return ["Ends ", home, " with a branch whose target is a hole, and pushes ", it, ".", dead];
}

/**
 * @param {Moment} moment
 * @param {number} acted The entry that the step acted on, or -1.
 * @param {number[]} parties The entries that an error points at.
 */
function stackPanel({ stack, parked, numbers }, acted, parties) {
  const card = (/** @type {number} */ index, role = "", note = "") => {
    const { kind, word, line, block, locals, depth } = func().entries[index];
    const address = blockName(block) && `${numbers[index] ? "hole in" : "marks"} ${blockName(block)}`;
    const element = h(`div.entry.${kind}.${role}`,
      h("b", kind, badge(numbers[index])),
      h("span.origin", h("code", word), `, line ${line}`),
      (note || address) && h("small", note || address));
    element.title = `locals: ${locals.join(", ") || "none"}${depth === null ? "" : `\nstack depth: ${depth}`}`;
    return element;
  };
  const role = (/** @type {number} */ index) => {
    if (index === acted) return "acted";
    return parties.includes(index) ? "party" : "";
  };
  const more = (/** @type {number} */ all) => all > MOST_CARDS && h("h2", `and ${all - MOST_CARDS} more`);
  const hasLeft = acted >= 0 && !stack.includes(acted) && !parked.has(acted);
  const cards = stack.slice(-MOST_CARDS).reverse().map((index) => card(index, role(index)));
  const waiting = Array.from(parked).slice(-MOST_CARDS).reverse()
    .map(([index, list]) => card(index, role(index), `waits for ${awaited(list)}`));
  return h("div.panel.stack-panel",
    parked.size > 0 && h("div#parked.scroll", h("h2", "Parked origs"), waiting, more(parked.size)),
    h("h2", "Control-flow stack"),
    h("div#stack.scroll", hasLeft && card(acted, "gone"), cards, more(stack.length)));
}

/** The IR as far as it had got. @param {Step} step @param {Moment} moment */
function irPanel(step, { stack, resolved, numbers }) {
  const { entries, steps, blocks } = func();
  const before = steps[state.step - 1] ?? { values: 0, blocks: 0, open: true };
  const holes = new Map(entries.map((entry, index) => [`${entry.block}/${entry.arm}`, index]));
  const dests = new Map(stack.filter((index) => !numbers[index]).map((index) => [entries[index].block, index]));
  const closed = (/** @type {typeof before} */ extent) => extent.blocks - Number(extent.open);
  const shade = (/** @type {boolean} */ isFresh, line = -1) => {
    if (line === state.line && line > 0) return "lit";
    return isFresh ? "fresh" : "";
  };
  const acted = (/** @type {number | undefined} */ entry) => (entry === step.entry ? "acted" : "");

  const rows = blocks.slice(0, step.blocks).flatMap((block, number) => {
    const arms = block.targets.map((target, arm) => {
      const orig = holes.get(`${number}/${arm}`);
      if (orig !== undefined && !resolved.has(orig)) return h(`span.hole.${acted(orig)}`, "?", badge(numbers[orig]));
      const isBack = step.action === "branch" && number === closed(step) - 1 && target === step.target;
      return h(orig === step.entry || isBack ? "span.filled" : "span", blockName(target));
    });
    const label = h(`div.label.${shade(number >= before.blocks)}`, `${block.name}:`);
    if (dests.has(number)) label.append(h(`span.tag.${acted(dests.get(number))}`, "dest"));
    if (number === step.target) label.id = "target";
    const insts = block.insts.filter((inst) => inst.value < step.values)
      .map((inst) => h(`div.${shade(inst.value >= before.values, inst.line)}`, inst.text));
    const exit = h(`div.${shade(number >= closed(before), block.line)}`, block.exit, joined(arms, ", "));
    return [label, ...insts, number < closed(step) && exit];
  });
  return h("div.panel", h("h2", "IR so far"), h("div#ir.scroll.code", rows));
}

/** Scrolls to what changed, and draws an arrow from a branch that just got its target. */
function drawLink() {
  const ir = byId("ir");
  const [filled, to] = [ir.querySelector(".filled"), byId("target")];
  // The later of these matter more, where not all fit.
  for (const part of [ir.lastElementChild, ir.querySelector(".lit"), ir.querySelector(".acted"), filled]) reveal(part);
  const from = filled?.parentElement;
  if (!from || !to) return;
  const indent = (/** @type {HTMLElement} */ row) => parseFloat(getComputedStyle(row).paddingLeft) - 5;
  const em = parseFloat(getComputedStyle(ir).fontSize);
  const [start, end] = [from, to].map((row) => row.offsetTop + 0.8 * em);
  const [side, bend] = [indent(to) / 2, (Math.sign(end - start) * em) / 2];
  const path = `M${indent(from)} ${start}H${side + em / 4}q${-em / 2} 0 ${-em / 2} ${bend}V${end - bend}` +
    `q0 ${bend} ${em / 2} ${bend}H${indent(to)}m-5 -4l5 4l-5 4`;
  ir.insertAdjacentHTML("beforeend", `<svg id="link" width="1" height="1"><path d="${path}"/></svg>`);
}

// @ts-check
// The data that `src/inspect/page` writes into the page, and helpers for every view.
// The program's text only ever enters the document as text nodes.
"use strict";

/** @typedef {{line: number, column: number}} Position */
/** @typedef {{message: string, help: string}} TooLarge */
/** @template T @typedef {{Ok: T} | {Err: TooLarge}} Made */
/**
 * @typedef {{kind: string, word: string, line: number, block: ?number, arm: ?number,
 *   locals: string[], depth: ?number}} Entry
 * @typedef {{start: Position, end: Position, word: string, primitive: string, action: string,
 *   entry: number, depth: ?number, list: ?string, target: ?number, keep: number,
 *   push: number[], values: number, blocks: number, open: boolean}} Step
 * @typedef {{text: string, line: number, value: number}} Inst
 * @typedef {{name: string, insts: Inst[], exit: string, targets: number[], line: number}} Block
 * @typedef {{name: string, title: string, character: string}} Problem
 * @typedef {{facts: string[], order: number[], bottom: number[], rounds: number[][][][],
 *   height: number, bound: number}} Table
 * @typedef {{blocks: string[], svg: Made<string>, tables: Made<Table>[]}} Flow
 * @typedef {{equivalent: boolean, blocks: {single_pass: number, ast: number},
 *   rows: {change: string, single_pass: ?string, ast: ?string}[]}} Lowerings
 * @typedef {{blocks: Block[], graph: Made<string>, threaded: string[], lowerings: ?Lowerings,
 *   flow: ?Flow}} Code
 * @typedef {{name: string, first: number, last: number, entries: Entry[], steps: Step[],
 *   code: ?Code}} Func
 * @typedef {Position & {rule: string, statement: boolean, context: ?number, subject: string,
 *   type: ?string, end: Position, premises: number[], condition?: string, failure?: string,
 *   extends?: number}} Judgment
 * @typedef {{roots: number[], judgments: Judgment[],
 *   assumptions: {name: string, type: string, older: ?number}[]}} Types
 * @typedef {{language: string, first: number, source: string, functions: Func[],
 *   problems: Problem[], types: ?Types, words: [string, string][],
 *   diagnostics: {severity: string, message: string, line: number}[]}} Data
 */
/**
 * One tab. `draw` fills the caption and the view from `state`.
 * @typedef {object} View
 * @property {string} name
 * @property {string} title
 * @property {boolean} applies
 * @property {() => void} draw
 * @property {() => void} [follow] Moves to `state.line`, which was just clicked.
 * @property {() => {key: "step" | "round", last: number, text: string}} [timeline]
 */
/** @typedef {Node | string | null | false} Child */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");

/** What is shown. It is kept after the `#` of the address, so a link returns to it. */
const state = { view: 0, func: 0, step: 0, line: 0, problem: 0, round: 0, judgment: -1, level: 0 };

/** The chosen function. A program that was refused early may have none. */
const func = () =>
  data.functions[state.func] ?? { name: "", first: 0, last: 0, entries: [], steps: [], code: null };

/** The chosen function's code, in a view that applies only to a program that compiled. */
const code = () => /** @type {Code} */ (func().code);

const hasCode = data.functions.length > 0 && data.functions.every((each) => each.code);

/**
 * Makes an element from a selector such as `div#id.class`.
 * @param {string} selector @param {...(Child | Child[])} children
 */
function h(selector, ...children) {
  const [head, ...classes] = selector.split(".");
  const [tag, id] = head.split("#");
  const element = document.createElement(tag);
  if (id) element.id = id;
  element.classList.add(...classes.filter(Boolean));
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/** Text in which `quoted` parts are code. @param {string} text */
const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

/** @param {number} number @param {string} noun */
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {Child[]} items @param {string} separator @returns {Child[]} */
const joined = (items, separator) => items.flatMap((item, at) => (at ? [separator, item] : [item]));

/** @param {Child} label @param {() => void} action */
function button(label, action) {
  const element = h("button", label);
  element.onclick = action;
  return element;
}

/** Buttons of which one is pressed. @param {string[]} labels @param {"problem" | "level"} key */
function choice(labels, key) {
  return h("div.buttons", labels.map((label, index) => {
    const element = button(label, () => go({ [key]: index, round: 0 }));
    element.ariaPressed = String(index === state[key]);
    return element;
  }));
}

/** @param {Child | Child[]} title @param {Child | Child[]} text @param {Child} [controls] */
function caption(title, text, controls = null) {
  byId("caption").replaceChildren(h("p", h("strong", title), text), controls || "");
}

/** Replaces the view's panels, and keeps their scroll positions. @param {HTMLElement[]} panels */
function present(...panels) {
  const scrollers = () => Array.from(byId("view").querySelectorAll(".scroll[id]"));
  const before = new Map(scrollers().map((it) => [it.id, [it.scrollLeft, it.scrollTop]]));
  byId("view").replaceChildren(...panels);
  for (const scroller of scrollers()) {
    [scroller.scrollLeft, scroller.scrollTop] = before.get(scroller.id) ?? [0, 0];
  }
}

/** @param {TooLarge} reason */
function notice({ message, help }) {
  const sentence = (/** @type {string} */ text) => prose(`${text[0].toUpperCase()}${text.slice(1)}.`);
  return h("div.panel", h("p.notice", h("strong", sentence(message)), sentence(help)));
}

/** Centres an element in its panel unless it is well in sight. @param {Element | null} [element] */
function reveal(element) {
  const scroller = element?.closest(".scroll, #source");
  if (!element || !scroller) return;
  const [inner, outer] = [element.getBoundingClientRect(), scroller.getBoundingClientRect()];
  if (inner.top < outer.top + 24 || inner.bottom > outer.bottom - 24) {
    scroller.scrollTop += inner.top - outer.top - Math.max(0, outer.height - inner.height) / 2;
  }
  if (inner.width < outer.width && (inner.left < outer.left || inner.right > outer.right)) {
    scroller.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  }
}

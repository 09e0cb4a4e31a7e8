// The program that is shown, and where in it the reader is.

/** @import { Code, Data, Func, Highlight, Position, Remark } from "./records.js" */

/** @type {Data} */
export const NO_DATA = {
  language: "sysy", file: "", first: 1, source: "", functions: [], problems: [], types: null, run: null,
  words: [], diagnostics: [], notes: [],
};

export let data = NO_DATA;

/** @param {Data} next */
export function setData(next) {
  data = next;
}

/** What is shown. It is kept after the `#` of the address, so a link returns to it. */
export const state = { view: 0, func: 0, step: 0, line: 0, problem: 0, round: 0, judgment: -1, level: 0, tick: 0 };

/** @typedef {Partial<typeof state>} Changes */

/** What a view asks of the page around it. The page fills these in when it starts. */
export const page = {
  /** Draws the current view. @type {() => void} */
  draw: () => {},
  /** Points at the source. @type {(highlight: Highlight) => void} */
  highlight: () => {},
};

/** Changes the state, and shows it. @param {Changes} changes */
export function go(changes) {
  if ((changes.func ?? state.func) !== state.func) Object.assign(state, { step: 0, round: 0, line: 0 });
  if ("line" in changes || "func" in changes) state.judgment = -1;
  Object.assign(state, changes);
  page.draw();
}

/** The state as the parameters of an address. */
export const addressOfState = () => new URLSearchParams(Object.entries(state).map(([key, value]) => [key, String(value)]));

/** @param {URLSearchParams} address @returns {Changes} */
export function stateOfAddress(address) {
  const known = Array.from(address).filter(([key, value]) => Object.hasOwn(state, key) && /^-?\d+$/.test(value));
  return Object.fromEntries(known.map(([key, value]) => [key, Number(value)]));
}

/** @type {Func} */
const NO_FUNCTION = { name: "", first: 0, last: 0, entries: [], steps: [], fails: false, blocks: [], code: null };

/** The chosen function. An empty program has none. */
export const func = () => data.functions[state.func] ?? NO_FUNCTION;

/** The chosen function's code, for a view that has made sure of it. */
export const code = () => /** @type {Code} */ (func().code);

export const hasCode = () => data.functions.some((each) => each.code);

export const firstError = () => data.diagnostics.find((remark) => remark.severity !== "warning");

/** Where a diagnostic points in the program's own file, as a highlight. @param {Remark} remark @returns {Highlight} */
export function highlightOf(remark) {
  const [mark, ...related] = remark.places.filter((place) => place.file === data.file);
  return { lines: mark ? [mark.start.line] : [], mark, related };
}

/** Negative if `a` comes first. @param {Position} a @param {Position} b */
export const comparePositions = (a, b) => a.line - b.line || a.column - b.column;

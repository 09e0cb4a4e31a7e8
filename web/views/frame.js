// What stands round the views on both pages: the tabs, the keys, the slider and the diagnostics.

import { analysisView } from "./analysis.js";
import { compileView, lastStep } from "./compile.js";
import { button, byId, h, prose } from "./dom.js";
import { graphView } from "./graph.js";
import { loweringsView, threadedView } from "./listings.js";
import { drawNothing } from "./panels.js";
import { runView } from "./run.js";
import { data, firstError, func, go, highlightOf, page, state } from "./state.js";
import { typesView } from "./types.js";

/** @import { Changes } from "./state.js" */
/** @import { Remark, View } from "./records.js" */

/** An address names a view by its place among those offered, so a new one goes last. */
export const ALL_VIEWS = [compileView, graphView, threadedView, loweringsView, typesView, analysisView, runView];

const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const functions = /** @type {HTMLSelectElement} */ (byId("functions"));

/** The views that have a tab. @type {View[]} */
let views = [];
/** The timer while playing. */
let player = 0;
/** The view and the function whose panels are shown. */
let drawn = "";

export const currentView = () => views[state.view] ?? compileView;

const timeline = () => (currentView().applies() ? currentView().timeline?.() : undefined);

/** Lists the functions and the diagnostics of `data`, each time that it is new. */
export function drawLists() {
  functions.replaceChildren(...data.functions.map(({ name }) => h("option", name)));
  const notes = data.notes.map((note) => h("p.note", prose(note)));
  byId("diagnostics").replaceChildren(...data.diagnostics.map(remarkRow), ...notes);
}

/** @param {Remark} remark */
function remarkRow(remark) {
  const { mark } = highlightOf(remark);
  const elsewhere = remark.places[0] ? `${remark.places[0].file}:${remark.places[0].start.line}, ` : "";
  const row = h(`p.${remark.severity}`,
    h("b", mark ? `Line ${mark.start.line}, ` : elsewhere, `${remark.severity}: `), prose(remark.message));
  row.title = remark.text;
  row.onclick = () => {
    if (remark === firstError() && currentView() === compileView) go(opening());
    else if (mark) choose(mark.start.line, mark.start.column);
  };
  return row;
}

/** Where a program opens: at its error, or else at its first function that branches. @returns {Changes} */
export function opening() {
  const failing = data.functions.findIndex(({ fails }) => fails);
  if (failing >= 0) return { func: failing, step: lastStep(data.functions[failing]), line: 0 };
  const branching = data.functions.findIndex(({ entries }) => entries.some(({ block }) => block !== null));
  return { func: Math.max(branching, 0), step: 0, line: 0 };
}

/** Brings the state within the program's bounds, and draws it. */
export function draw() {
  const limit = (/** @type {keyof typeof state} */ key, /** @type {number} */ last) =>
    (state[key] = Math.max(0, Math.min(state[key], last)));
  limit("view", views.length - 1);
  limit("func", data.functions.length - 1);
  limit("problem", data.problems.length - 1);
  limit("level", (func().code?.threaded.length ?? 2) - 1);

  const [view, steps] = [currentView(), timeline()];
  byId("transport").hidden = !steps;
  if (steps) {
    const at = limit(steps.key, steps.last);
    Object.assign(slider, { max: steps.last, value: at });
    byId("counter").textContent = steps.name(at);
    byId("back").toggleAttribute("disabled", at === 0 && !neighbour(-1));
    byId("forward").toggleAttribute("disabled", at === steps.last && !neighbour(1));
  }
  if (!steps || state[steps.key] === steps.last) pause();
  Array.from(byId("tabs").children).forEach((tab, index) => (tab.ariaSelected = String(index === state.view)));
  functions.selectedIndex = state.func;
  functions.hidden = data.functions.length < 2 || view === runView;
  byId("word").hidden = true;

  // Another view or function starts from the top of its panels.
  if (drawn !== `${state.view}/${state.func}`) byId("view").replaceChildren();
  drawn = `${state.view}/${state.func}`;
  if (view.applies()) view.draw();
  else drawNothing();
}

/** Moves the current view to a place in the source. @param {number} line @param {number} column 0 for none. */
export function choose(line, column) {
  const holds = (/** @type {{first: number, last: number}} */ { first, last }) => first <= line && line <= last;
  if (!holds(func()) && data.functions.some(holds)) {
    Object.assign(state, { func: data.functions.findIndex(holds), step: 0, round: 0 });
  }
  Object.assign(state, { line, judgment: -1 });
  currentView().follow?.(column);
  page.draw();
}

/** Moves along the view's steps or rounds. @param {(at: number) => number} move */
function travel(move) {
  const key = timeline()?.key;
  if (key) go({ [key]: move(state[key]), line: 0 });
}

/** The function that stepping goes on into. @param {number} by */
const neighbour = (by) => currentView() === compileView && data.functions[state.func + by];

/** One step or round on, or back. @param {1 | -1} by */
function advance(by) {
  const isAtEnd = state.step === (by > 0 ? lastStep(func()) : 0);
  if (isAtEnd && neighbour(by)) go({ func: state.func + by, step: by > 0 ? 0 : Infinity });
  else travel((at) => at + by);
}

/** @param {1 | -1} by */
function switchFunction(by) {
  if (data.functions[state.func + by]) go({ func: state.func + by });
}

function pause() {
  clearInterval(player);
  player = 0;
  byId("play").textContent = "Play";
}

function togglePlay() {
  if (player || !timeline()) return pause();
  if (slider.value === slider.max) travel(() => 0);
  player = window.setInterval(() => travel((at) => at + 1), currentView() === runView ? 500 : 1200);
  byId("play").textContent = "Pause";
}

/** Scrolls the view's first panel. @param {number} pages */
function scrollPages(pages) {
  const scroller = byId("view").querySelector(".scroll");
  if (scroller) scroller.scrollTop += Math.min(Math.max(pages * scroller.clientHeight, -scroller.scrollTop), scroller.scrollHeight);
}

/** A browser may refuse storage. The theme then lasts only as long as the page. @param {() => void} use */
export function withStorage(use) {
  try {
    use();
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

function toggleTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  withStorage(() => localStorage.setItem("syforth theme", theme));
}

/** A key that moves in time where the view has steps, and else scrolls. @param {() => void} step @param {number} pages */
const stepOrScroll = (step, pages) => () => (timeline() ? step() : scrollPages(pages));

/** @type {Record<string, () => void>} */
const KEYS = {
  ArrowRight: () => advance(1),
  ArrowLeft: () => advance(-1),
  ArrowDown: () => scrollPages(0.1),
  ArrowUp: () => scrollPages(-0.1),
  PageDown: stepOrScroll(() => advance(1), 0.9),
  PageUp: stepOrScroll(() => advance(-1), -0.9),
  Home: stepOrScroll(() => travel(() => 0), -Infinity),
  End: stepOrScroll(() => travel(() => Infinity), Infinity),
  " ": stepOrScroll(togglePlay, 0.9),
  "]": () => switchFunction(1),
  "[": () => switchFunction(-1),
  t: toggleTheme,
  ...Object.fromEntries(ALL_VIEWS.map((_, view) => [view + 1, () => byId("tabs").children[view]?.checkVisibility() && go({ view })])),
};

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const target = event.target instanceof Element ? event.target : document.body;
  const isTyping = target.closest("textarea, [contenteditable]");
  const isControlsOwn = event.key === " " && target.closest("select, summary, [type=checkbox]");
  if (isTyping || isControlsOwn || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
}

/** Makes the tabs, and connects the controls. Each page calls this once. @param {View[]} offered */
export function startFrame(offered) {
  views = offered;
  byId("tabs").append(...views.map((view, index) => {
    const tab = button(view.title, () => go({ view: index }));
    return Object.assign(tab, { role: "tab", title: `Key ${index + 1}` });
  }));
  document.onkeydown = pressKey;
  byId("back").onclick = KEYS.ArrowLeft;
  byId("forward").onclick = KEYS.ArrowRight;
  byId("play").onclick = togglePlay;
  byId("theme").onclick = toggleTheme;
  slider.oninput = () => travel(() => Number(slider.value));
  functions.onchange = () => go({ func: functions.selectedIndex });
  window.onresize = () => page.draw();
  // A phone has no room for the definition beside the source.
  byId("word").toggleAttribute("open", matchMedia("(min-width: 801px)").matches);
  byId("word").ontoggle = () => page.draw();

  const { dataset } = document.documentElement;
  dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  withStorage(() => (dataset.theme = localStorage.getItem("syforth theme") ?? dataset.theme));
}

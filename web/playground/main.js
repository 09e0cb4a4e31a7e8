// The playground: editors in place of the source pane, and views that follow each key.

import { compileView } from "../views/compile.js";
import { byId, h } from "../views/dom.js";
import { ALL_VIEWS, choose, currentView, draw, drawLists, opening, startFrame } from "../views/frame.js";
import { caption, present, waiting } from "../views/panels.js";
import { NO_DATA, data, firstError, go, page, setData, state, stateOfAddress } from "../views/state.js";
import { Compiler } from "./compiler.js";
import { clearConsole, toggleRun } from "./console.js";
import { Editor } from "./editor.js";
import { EXAMPLES } from "./examples.js";
import { NO_WORK, openedAddress, save, saveInAddress, workOf } from "./work.js";

/** @import { Data, Remark } from "../views/records.js" */
/** @import { Changes } from "../views/state.js" */
/** @import { Work } from "./work.js" */

/** How long the compiler may take before it is ended, and how long if there is newer text to compile. */
const [PATIENCE_MS, STALE_MS] = [5000, 1000];
const ENDLESS = `compiling did not end within ${PATIENCE_MS / 1000} seconds: look for a word that loops for ever`;

/** The views that a Forth program has. An address holds a view's place among all of them. */
const FORTH_VIEWS = ["Compile", "Graph", "Threaded code", "Run"];

const language = /** @type {HTMLSelectElement} */ (byId("language"));
const examples = /** @type {HTMLSelectElement} */ (byId("examples"));
const input = /** @type {HTMLTextAreaElement} */ (byId("input"));
const checked = /** @type {HTMLInputElement} */ (byId("checked"));

byId("theme").before(byId("sharing"));
byId("source").before(byId("toolbar"));
byId("diagnostics").after(byId("console"));
byId("word").setAttribute("name", "drawer");
byId("source").append(h("div#program"), h("div#words"));
byId("title").textContent = "playground";

const program = new Editor(byId("program"), {
  label: "Program",
  hint: "Type a program, or choose an example.",
  language: () => language.value,
  onEdit: () => compile(followCursor),
  onMove: () => choose(program.cursor.line, program.cursor.column),
});
const words = new Editor(byId("words"), {
  label: "Words",
  hint: "Forth that adds statements to SysY, as with --words. One of the examples shows how.",
  language: () => "forth",
  onEdit: () => compile(followError),
});

/** @returns {Work} */
const work = () => ({ language: language.value, program: program.text, words: words.text, input: input.value, checked: checked.checked });

// Keeping the views in step with the text

const compiler = new Compiler();
/** What to do with the next data, which is asked for when the compiler is free. @type {(() => void) | null} */
let wanted = null;
/** The costly part of the data that was last asked for. */
let part = "";
let startedAt = 0;

function neededPart() {
  const { needs } = currentView();
  return needs === undefined || needs === "run" ? (needs ?? "") : `${needs} ${state.func}`;
}

/** Compiles the work as it is now. @param {() => void} show Draws the result. */
async function compile(show) {
  wanted = show;
  save(work());
  byId("view").ariaBusy = "true";
  if (compiler.isBusy) {
    // The loop below is running, and will come round to this.
    if (performance.now() - startedAt > STALE_MS) compiler.stop("");
    return;
  }
  while (wanted) {
    /** @type {() => void} */
    const showing = wanted;
    [wanted, part, startedAt] = [null, neededPart(), performance.now()];
    const timer = setTimeout(() => compiler.stop(ENDLESS), PATIENCE_MS);
    const answer = await compiler.ask({ kind: "explain", work: work(), needs: currentView().needs ?? "", func: state.func });
    clearTimeout(timer);
    if (wanted) continue;
    byId("view").ariaBusy = "false";
    accept("json" in answer ? JSON.parse(answer.json) : dataOfTrouble(answer.trouble));
    showing();
    // Drawing may have asked for another part, and so started a loop of its own.
    if (compiler.isBusy) return;
  }
}

/** @param {string} message @returns {Data} */
function dataOfTrouble(message) {
  /** @type {Remark} */
  const remark = { severity: "error", message, text: `error: ${message}`, places: [] };
  return { ...NO_DATA, diagnostics: [remark] };
}

/** @param {Data} next */
function accept(next) {
  setData(next);
  drawLists();
  const isAbsent = ALL_VIEWS.map(({ title }) => language.value === "forth" && !FORTH_VIEWS.includes(title));
  Array.from(byId("tabs").children).forEach((tab, index) => tab.toggleAttribute("hidden", isAbsent[index]));
  if (isAbsent[state.view]) state.view = 0;
  program.diagnose(data.diagnostics, data.file);
  const inWords = words.diagnose(data.diagnostics, "words.fs");
  byId("show-words").classList.toggle("error", inWords.some(({ severity }) => severity === "error"));
}

/** The state that the text had before it got an error. @type {?Changes} */
let beforeError = null;

/** Goes to the error while there is one, and back afterwards. */
function followError() {
  if (firstError()) {
    beforeError ??= { func: state.func, step: state.step, line: state.line };
    go(opening());
  } else {
    go(beforeError ?? {});
    beforeError = null;
  }
}

function followCursor() {
  // A run keeps its place, since the same moment of the changed program is what one compares.
  if (firstError() || currentView().needs === "run") return followError();
  beforeError = null;
  choose(program.cursor.line, currentView() === compileView ? 0 : program.cursor.column);
}

page.highlight = (highlight) => program.highlight(highlight);
page.draw = () => {
  if (data === NO_DATA) return;
  draw();
  save(work());
  if (neededPart() !== "" && neededPart() !== part && !wanted && !compiler.isBusy) compile(page.draw);
};

// The controls

/** @param {boolean} isWords */
function showFile(isWords) {
  [byId("program").hidden, byId("words").hidden] = [isWords, !isWords];
  [byId("show-program").ariaPressed, byId("show-words").ariaPressed] = [String(!isWords), String(isWords)];
}

/** Forth has no words file, and checks every access anyway. */
function showLanguage() {
  byId("files").hidden = byId("checking").hidden = language.value === "forth";
  showFile(false);
}

/** Puts a piece of work in the editors. @param {Work} loaded @param {Changes} place Where the views go. */
function load(loaded, place) {
  language.value = loaded.language;
  language.value ||= NO_WORK.language;
  [program.text, words.text, input.value, checked.checked] = [loaded.program, loaded.words, loaded.input, loaded.checked];
  showLanguage();
  clearConsole();
  beforeError = null;
  Object.assign(state, place);
  compile(() => go("func" in place ? place : { ...opening(), ...place }));
}

/** @param {(typeof EXAMPLES)[0]} example */
function loadExample(example) {
  load({ ...NO_WORK, ...example.work }, { step: example.step, tick: 0 });
}

/** @param {URLSearchParams} address */
function loadAddress(address) {
  const linked = workOf(address);
  if (linked) load(linked, stateOfAddress(address));
  else loadExample(EXAMPLES[0]);
}

examples.append(...EXAMPLES.map(({ title }) => h("option", title)));
examples.onchange = () => {
  // The example is a new entry in the browser's history, so Back returns to what it replaces.
  saveInAddress(work());
  history.pushState(null, "");
  loadExample(EXAMPLES[examples.selectedIndex - 1]);
  saveInAddress(work());
  examples.selectedIndex = 0;
  examples.blur();
};
language.onchange = () => load(work(), {});
input.oninput = () => compile(page.draw);
checked.onchange = () => save(work());
byId("show-program").onclick = () => showFile(false);
byId("show-words").onclick = () => showFile(true);
byId("run").onclick = () => toggleRun(work());
byId("link-button").onclick = async () => {
  saveInAddress(work());
  const copying = navigator.clipboard?.writeText(location.href) ?? Promise.reject(new Error("no clipboard"));
  byId("link-button").textContent = await copying.then(() => "Copied", () => "Copy the address");
  setTimeout(() => (byId("link-button").textContent = "Link"), 2500);
};
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) toggleRun(work());
  // Out of the editor, the keys step through the views.
  if (event.key === "Escape" && event.target instanceof HTMLElement) event.target.blur();
});
window.onhashchange = (event) => loadAddress(new URLSearchParams(new URL(event.newURL).hash.slice(1)));

startFrame(ALL_VIEWS);
caption("Starting the compiler", null);
present(waiting());
loadAddress(openedAddress());

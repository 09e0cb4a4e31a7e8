// Running the program: the Run button, the status and the output.

import { byId, count, h } from "../views/dom.js";
import { remarkRows } from "../views/panels.js";
import { highlightOf, page } from "../views/state.js";
import { Compiler } from "./compiler.js";

/** @import { Remark } from "../views/records.js" */
/** @import { Work } from "./work.js" */

/** @typedef {{status: number} | {remark: Remark} | {trouble: string}} Outcome */

/** Only the end of a longer output is shown. */
const MOST_SHOWN = 200_000;
/** After this long, the status says how to end the run. */
const HINT_MS = 3000;
const STOPPED = "stopped";

const runner = new Compiler();

/** The end of the output, and the number of characters before it. */
let [output, dropped] = ["", 0];
/** The request to draw the output, if one is waiting. */
let drawing = 0;

export const stopRun = () => runner.stop(STOPPED);

/** Starts the program, or stops it if it is running. @param {Work} work */
export async function toggleRun(work) {
  if (runner.isBusy) return stopRun();
  [output, dropped] = ["", 0];
  drawOutput();
  showRunning(true);
  byId("console").toggleAttribute("open", true);
  showStatus("Running…");
  const hint = setTimeout(() => showStatus("Still running. Stop ends it."), HINT_MS);

  const answer = await runner.ask({ kind: "run", work }, print);
  clearTimeout(hint);
  showRunning(false);
  drawOutput();
  showOutcome("json" in answer ? JSON.parse(answer.json) : answer);
  // WebAssembly never gives memory back, so each run gets a new worker.
  stopRun();
}

/** Forgets the last run, when another program takes the place of its own. */
export function clearConsole() {
  stopRun();
  [output, dropped] = ["", 0];
  drawOutput();
  showStatus("");
}

/** @param {Outcome} outcome */
function showOutcome(outcome) {
  if ("status" in outcome) return showStatus(`Ended with status ${outcome.status}.`);
  if ("trouble" in outcome && outcome.trouble === STOPPED) return showStatus("Stopped.");
  const isFault = "remark" in outcome && outcome.remark.severity === "fault";
  showStatus(isFault ? "Ended with a fault." : "Ended with an error.", true);
  const report = h("div.report", "remark" in outcome ? remarkRows(outcome.remark) : h("div.heading", outcome.trouble));
  byId("output").append(report);
  byId("output").scrollTop = report.offsetTop - byId("output").offsetTop;
  if ("remark" in outcome) page.highlight(highlightOf(outcome.remark));
}

/** @param {string} text */
function print(text) {
  output += text;
  if (output.length > MOST_SHOWN) {
    dropped += output.length - MOST_SHOWN;
    output = output.slice(-MOST_SHOWN);
  }
  drawing ||= window.setTimeout(drawOutput, 100);
}

function drawOutput() {
  clearTimeout(drawing);
  drawing = 0;
  const cut = dropped > 0 ? [h("div.cut", `… ${count(dropped, "character")} before these`)] : [];
  byId("output").replaceChildren(...cut, ...(output ? [output] : []));
  byId("output").scrollTop = byId("output").scrollHeight;
}

/** @param {boolean} isRunning */
function showRunning(isRunning) {
  byId("run").textContent = isRunning ? "Stop" : "Run";
  byId("run").classList.toggle("running", isRunning);
}

/** @param {string} text */
function showStatus(text, isFailure = false) {
  byId("status").textContent = text;
  byId("status").classList.toggle("failing", isFailure);
}

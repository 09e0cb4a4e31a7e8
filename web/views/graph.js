// The control-flow graph.

import { button, h, reveal } from "./dom.js";
import { caption, drawNothing, notice, present, waiting } from "./panels.js";
import { code, func, go, hasCode, page, state } from "./state.js";

/** @import { Block, Made, View } from "./records.js" */

/** The user's magnification of graphs. */
let zoom = 1;

/** The source lines that a block came from. @param {string} name */
export function linesOf(name) {
  const block = func().blocks.find((each) => each.name === name);
  const lines = block ? [...block.insts.map((inst) => inst.line), block.line] : [];
  return lines.filter((line) => line > 0);
}

/** The names of the blocks that hold code of the chosen line. */
export function chosenBlocks() {
  const holds = (/** @type {Block} */ block) => block.insts.some((inst) => inst.line === state.line) ||
    (block.line === state.line && !block.exit.startsWith("jump"));
  const ends = (/** @type {Block} */ block) => block.line === state.line;
  const blocks = state.line ? func().blocks : [];
  return new Set(blocks.filter(blocks.some(holds) ? holds : ends).map((block) => block.name));
}

/** @param {Made<string>} svg Markup from syforth, in which the program's text is escaped. */
export function graphPanel(svg) {
  if ("Err" in svg) return notice(svg.Err);
  const canvas = h("div#canvas.scroll.canvas");
  canvas.innerHTML = svg.Ok;
  const chosen = chosenBlocks();
  for (const block of canvas.querySelectorAll(".block")) {
    const name = block.querySelector(".name")?.textContent ?? "";
    block.classList.toggle("lit", chosen.has(name));
    block.addEventListener("click", () => go({ line: linesOf(name)[0] ?? 0 }));
  }
  const magnify = (/** @type {number} */ factor) => () => {
    zoom *= factor;
    fitGraph();
  };
  const controls = h("div.buttons.zoom", button("−", magnify(0.8)), button("+", magnify(1.25)));
  return h("div.panel", canvas, controls);
}

/** Shows the whole graph if it stays legible that way, and else its whole width. */
export function fitGraph() {
  const canvas = document.getElementById("canvas");
  const svg = canvas?.querySelector("svg");
  if (!canvas || !svg) return;
  const { width, height } = svg.viewBox.baseVal;
  const natural = parseFloat(getComputedStyle(canvas).fontSize) / 13;
  const [wide, high] = [(canvas.offsetWidth - 14) / width, (canvas.offsetHeight - 4) / height];
  const fitting = Math.min(wide, high >= 0.65 * natural ? high : 0.85 * natural);
  const scale = zoom * Math.min(Math.max(fitting, 0.65 * natural), 1.15 * natural);
  const [left, top] = [canvas.scrollLeft, canvas.scrollTop];
  Object.assign(svg.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  canvas.scrollTo(left, top);
  reveal(svg.querySelector(".block.lit") ?? (top ? null : svg.querySelector(".block")));
}

/** @type {View} */
export const graphView = {
  title: "Graph",
  applies: hasCode,
  needs: "graph",
  draw() {
    if (!func().code) return drawNothing();
    const { graph } = code();
    caption(["Control-flow graph of ", h("code", func().name)],
      "T and F are a test's two ways out, and a blue arrow closes a loop. Click a block or a source line.");
    present(graph ? graphPanel(graph) : waiting());
    fitGraph();
    page.highlight({ lines: [state.line] });
  },
};

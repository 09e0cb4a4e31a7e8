// The inner interpreter at work: each instruction that ran, and the machine after it.

import { badge, origNumbers } from "./compile.js";
import { button, byId, count, h, joined, reveal } from "./dom.js";
import { listingRows } from "./listings.js";
import { caption, drawNothing, notice, present, remarkPanel, waiting } from "./panels.js";
import { data, go, hasCode, highlightOf, page, state } from "./state.js";

/** @import { Child } from "./dom.js" */
/** @import { Func, Instruction, Recording, Routine, Snapshot, Variable, View } from "./records.js" */

const recording = () => /** @type {Recording} */ (data.run);

/** @type {View} */
export const runView = {
  title: "Run",
  // A Forth program runs while it is compiled, so one with an error has run up to there.
  applies: hasCode,
  needs: "run",
  timeline() {
    // How the run ended is one more tick. While the recording is on its way, the tick stays as it is.
    const last = data.run?.snapshots.length ?? state.tick;
    return { key: "tick", last, name: (at) => (at < last ? `${(at + 1).toLocaleString("en")} of ${last.toLocaleString("en")}` : "The end") };
  },
  follow() {
    const ticks = data.run?.snapshots.flatMap((it, tick) => (place(it).instruction.start.line === state.line ? [tick] : [])) ?? [];
    // Each click goes on to the next time that the line is entered.
    const entered = ticks.filter((tick, at) => ticks[at - 1] !== tick - 1);
    state.tick = entered.find((tick) => tick > state.tick) ?? entered[0] ?? state.tick;
  },
  draw() {
    if (!hasCode()) return drawNothing();
    if (!data.run) {
      caption("The inner interpreter", null);
      return present(waiting());
    }
    if (state.tick < data.run.snapshots.length) drawTick();
    else drawEnding();
    for (const change of Array.from(byId("view").querySelectorAll("#frames .new")).reverse()) reveal(change);
    byId("printed").scrollTop = byId("printed").scrollHeight;
  },
};

/** The routine and the instruction at which a snapshot was taken. @param {Snapshot} snapshot */
function place([[[number, index]]]) {
  const routine = recording().routines[number];
  return { routine, instruction: routine.instructions[index] };
}

function drawTick() {
  const { snapshots, output } = recording();
  const [before, next] = [snapshots[state.tick], snapshots.at(state.tick + 1)];
  const { routine, instruction } = place(before);
  const { text, link, target } = describeBranch(before, next);
  caption(h("code", instruction.text),
    [`Line ${instruction.start.line}, in `, h("code", routine.name), ". ", ...describeInputs(before), ...text], link);
  present(codePanel(routine, instruction, target),
    h("div.column", framesPanel(next ?? before, before), outputPanel(before[4], next?.[4] ?? output.length)));
  reveal(byId("running").querySelector(".target"));
  reveal(byId("running").querySelector(".lit"));
  page.highlight({ lines: [instruction.start.line], mark: instruction });
}

function drawEnding() {
  const { snapshots, output, ending } = recording();
  const last = snapshots.at(-1);
  const help = data.language === "forth" ? "run a word of your own outside a definition" : "call the function from `main`";
  const nothing = notice({ message: "none of this code ran", help });
  caption(h(ending.fault ? "span.failing" : "span", "The end of the recording"), ending.summary);
  let first = last ? codePanel(place(last).routine, place(last).instruction, null) : nothing;
  if (ending.fault) first = remarkPanel(ending.fault);
  present(first, h("div.column", last && framesPanel(last, last), outputPanel(output.length, output.length)));
  reveal(byId("view").querySelector("#running .lit"));
  page.highlight(ending.fault ? highlightOf(ending.fault) : { lines: last ? [place(last).instruction.start.line] : [] });
}

/** What the instruction found in its accumulator and temporaries. @param {Snapshot} before @returns {Child[]} */
function describeInputs(before) {
  const { lists, values } = recording();
  const found = place(before).instruction.inputs.map((name, at) => h("span", h("code", name), ` was ${values[lists[before[3]][at] ?? -1]}`));
  return found.length > 0 ? [...joined(found, ", "), ". "] : [];
}

/**
 * Whether an instruction branched, and which entry of the control-flow stack had made that branch.
 * @param {Snapshot} before @param {Snapshot} [next]
 * @returns {{text: Child[], link?: Child, target: ?number}}
 */
function describeBranch(before, next) {
  const { routine, instruction } = place(before);
  const { branch } = instruction;
  if (!branch || !next || next[1] !== before[1] || place(next).routine !== routine) {
    const hint = state.tick === 0 && "Press → to run the next instruction, or click a source line to run to it.";
    return { text: [hint], target: null };
  }
  if (branch.to !== place(next).instruction.position) return { text: ["The branch is not taken."], target: null };
  const func = data.functions[routine.func];
  const step = branch.arm ? makerOf(func, ...branch.arm) : -1;
  // Small words of the Forth system are inlined, and were not compiled on this page.
  const where = data.language === "forth" ? ", inside a word of the system" : "";
  if (step < 0) return { text: [`The branch is taken${where}.`], target: branch.to };

  const { entry, word, start } = func.steps[step];
  const [number, pushed] = [origNumbers(func)[entry], func.entries[entry]];
  const origin = [", which ", h("code", pushed.word), ` pushed on line ${pushed.line}`];
  const text = number
    ? ["The branch is taken. It was the hole of orig", badge(number), ...origin, "; ", h("code", word), ` filled it on line ${start.line}.`]
    : [`The branch is taken, back to the ${pushed.kind}`, ...origin, "."];
  const link = button("Show that step", () => go({ view: 0, func: routine.func, step, line: 0 }));
  link.id = "maker";
  return { text, link, target: branch.to };
}

/** The step that gave one arm of a block's exit its target, or -1. @param {Func} func @param {number} block @param {number} arm */
function makerOf({ entries, steps, blocks }, block, arm) {
  return steps.findIndex((step) => {
    const entry = entries[step.entry];
    if (step.action === "resolve") return entry.block === block && entry.arm === arm;
    const lastClosed = step.blocks - Number(step.open) - 1;
    return step.action === "branch" && lastClosed === block && step.target === blocks[block].targets[arm];
  });
}

/** @param {Routine} routine @param {Instruction} instruction @param {?number} target */
function codePanel(routine, instruction, target) {
  const rows = listingRows(routine.listing).slice(1).map(({ row, position }) => {
    row.classList.toggle("lit", position === instruction.position);
    row.classList.toggle("target", position === target);
    return row;
  });
  return h("div.panel.running-panel", h("h2", "Threaded code"), h("div#running.scroll.code.listing", rows));
}

/** The machine at a snapshot, with what differs from `before` marked. @param {Snapshot} now @param {Snapshot} before */
function framesPanel([frames, depth, shared], [oldFrames, oldDepth, oldShared]) {
  const { routines, globals } = recording();
  const cards = frames.map(([number, index, list], at) => {
    const { name, instructions, variables } = routines[number];
    // Frames are listed from the innermost, so a call or a return shifts them.
    const old = oldFrames[at + oldDepth - depth];
    const oldList = old?.[0] === number ? old[2] : undefined;
    return h(`div.frame.${at === 0 ? "innermost" : ""}`,
      h("b", name, h("span.origin", `line ${instructions[index].start.line}`)), variableRows(variables, list, oldList));
  });
  const deeper = depth > frames.length && h("h2", `and ${count(depth - frames.length, "more frame")}`);
  const rows = variableRows(globals, shared, oldShared);
  if (data.language === "forth") {
    const note = h("small", "Within a block, cells stay in temporaries such as t24. They reach the stack at its end.");
    const stacks = h("div.frame.stacks", h("b", "Stacks", h("span.origin", "top on the right")), rows, note);
    return h("div.panel", h("h2", "Stacks and frames"), h("div#frames.scroll", stacks, cards, deeper));
  }
  const outer = rows.length > 0 && h("div.frame", h("b", "Globals"), rows);
  return h("div.panel", h("h2", "Frames, innermost first"), h("div#frames.scroll", cards, deeper, outer));
}

/** A row for each variable that is in scope. @param {Variable[]} variables @param {number} list @param {number} [oldList] */
function variableRows(variables, list, oldList) {
  const { lists, values } = recording();
  return variables.flatMap(({ name, dims }, at) => {
    const value = lists[list][at];
    if (value === null) return [];
    const old = values[lists[oldList ?? -1]?.[at] ?? -1];
    const cells = values[value].map((text, index) => h(old?.[index] === text ? "span" : "span.new", text));
    return [h("div.variable", h("span.name", name), h("span.value", dims.length > 0 ? arrayOf(cells, dims) : joined(cells, " ")))];
  });
}

/** Elements in braces, a pair for each row. @param {HTMLElement[]} cells @param {number[]} dims @returns {Child[]} */
function arrayOf(cells, dims) {
  const width = dims.length > 1 ? dims[dims.length - 1] : Infinity;
  const parts = cells.flatMap((cell, at) => {
    if (at === 0) return [cell];
    return [at % width === 0 ? "} {" : ", ", cell];
  });
  return ["{", ...parts, "}"];
}

/** The output up to byte `to`, of which that after `from` is new. @param {number} from @param {number} to */
function outputPanel(from, to) {
  const text = (/** @type {number} */ end) => new TextDecoder().decode(Uint8Array.from(recording().output.slice(0, end)), { stream: true });
  const [old, all] = [text(from), text(to)];
  return h("div.panel.output-panel", h("h2", "Output so far"),
    h("pre#printed.scroll", old, all.length > old.length && h("span.new", all.slice(old.length))));
}

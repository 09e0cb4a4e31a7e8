// The compilation step by step: the control-flow stack, and the IR with its holes.

/** The most entries that are drawn in the stack, or among the parked origs. */
const MOST_CARDS = 40;

/** @type {Record<string, string>} */
const LISTS = {
  breaks: "the end of the loop",
  continues: data.language === "forth" ? "the end of its structure" : "the loop's next turn",
  "true-list": "where the condition holds",
  "false-list": "where the condition fails",
};

/** @type {View} */
const compileView = {
  name: "compile",
  title: "Compile",
  applies: data.functions.length > 0,
  timeline() {
    const steps = func().steps.length;
    return { key: "step", last: steps - 1, text: `Step ${state.step + 1} of ${steps}` };
  },
  follow() {
    const { steps } = func();
    const next = steps.findIndex((step) => step.start.line >= state.line);
    state.step = next < 0 ? steps.length - 1 : next;
  },
  draw() {
    const step = func().steps[state.step];
    const moment = replay();
    caption(headline(step), narrate(step, moment));
    present(stackPanel(step, moment), ...(func().code ? [irPanel(step, moment)] : []));
    reveal(document.querySelector("#stack > .acted, #stack > .gone") ?? byId("stack").firstElementChild);
    if (func().code) drawLink();
    lightLines([state.line || step.start.line]);
    markText(step.start, step.end);
    showDefinition(step.word);
  },
};

/** Shows the Forth source of the SysY statement that is running. @param {string} word */
function showDefinition(word) {
  const text = data.words.find(([name]) => name === word)?.[1];
  byId("word").hidden = !text;
  const parts = (text ?? "").split(/(\( (?:C:|--)[^)]*\)|\\ .*|postpone \S+|cs-roll)/);
  const classes = (/** @type {string} */ part) => (/^[(\\]/.test(part) ? "span.comment" : "span.keyword");
  byId("definition").replaceChildren(...parts.map((part, at) => (at % 2 ? h(classes(part), part) : part)));
}

/** What the steps up to the current one have left. */
function replay() {
  const { steps, entries } = func();
  /** @type {number[]} */
  const stack = [];
  /** Parked origs, each with its list. @type {Map<number, string>} */
  const parked = new Map();
  const resolved = new Set();
  for (const step of steps.slice(0, state.step + 1)) {
    stack.length = step.keep;
    step.push.forEach((entry) => stack.push(entry));
    if (step.list) parked.set(step.entry, step.list);
    if (step.action === "resolve") {
      parked.delete(step.entry);
      resolved.add(step.entry);
    }
  }
  let origs = 0;
  const numbers = entries.map((entry) => (entry.kind.endsWith("orig") ? ++origs : 0));
  return { stack, parked, resolved, numbers };
}

/** @typedef {ReturnType<typeof replay>} Moment */

/** @param {?number} block */
const blockName = (block) => func().code?.blocks[block ?? -1]?.name ?? `b${block}`;

/** @param {number} number */
const badge = (number) => number > 0 && h("span.badge", String(number));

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
  const [home, target] = [block, step.target].map((each) => h("code", blockName(each)));
  switch (step.action) {
    case "pick": return ["Copies ", it, " to the top of the stack."];
    case "roll": return ["Moves ", it, ` to the top, over ${step.depth === 1 ? "one entry" : `${step.depth} entries`}.`];
    case "park": return ["Takes ", it, ` off the stack. It waits for ${LISTS[step.list ?? ""]}.`];
    case "branch": return ["Pops the dest, and emits a branch back to ", target, "."];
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

/** @param {Step} step @param {Moment} moment */
function stackPanel(step, { stack, parked, numbers }) {
  const card = (/** @type {number} */ index, role = "", note = "") => {
    const { kind, word, line, block, locals, depth } = func().entries[index];
    const address = block !== null && `${numbers[index] ? "hole in" : "marks"} ${blockName(block)}`;
    const element = h(`div.entry.${kind}.${role}`,
      h("b", kind, badge(numbers[index])),
      h("span.origin", h("code", word), `, line ${line}`),
      (note || address) && h("small", note || address));
    element.title = `locals: ${locals.join(", ") || "none"}${depth === null ? "" : `\nstack depth: ${depth}`}`;
    return element;
  };
  const role = (/** @type {number} */ index) => (index === step.entry ? "acted" : "");
  const more = (/** @type {number} */ all) => all > MOST_CARDS && h("h2", `and ${all - MOST_CARDS} more`);
  const hasLeft = !stack.includes(step.entry) && !parked.has(step.entry);
  const cards = stack.slice(-MOST_CARDS).reverse().map((index) => card(index, role(index)));
  const waiting = Array.from(parked).slice(-MOST_CARDS).reverse()
    .map(([index, list]) => card(index, role(index), `waits for ${LISTS[list]}`));
  return h("div.panel.stack-panel",
    parked.size > 0 && h("div#parked", h("h2", "Parked origs"), waiting, more(parked.size)),
    h("h2", "Control-flow stack"),
    h("div#stack.scroll", hasLeft && card(step.entry, "gone"), cards, more(stack.length)));
}

/** The IR as far as it had got. @param {Step} step @param {Moment} moment */
function irPanel(step, { stack, resolved, numbers }) {
  const { entries, steps } = func();
  const before = steps[state.step - 1] ?? { values: 0, blocks: 0, open: true };
  const holes = new Map(entries.map((entry, index) => [`${entry.block}/${entry.arm}`, index]));
  const dests = new Set(stack.filter((index) => !numbers[index]).map((index) => entries[index].block));
  const closed = (/** @type {typeof before} */ extent) => extent.blocks - Number(extent.open);
  const shade = (/** @type {boolean} */ isFresh, line = -1) =>
    line === state.line && line > 0 ? "lit" : isFresh ? "fresh" : "";

  const rows = code().blocks.slice(0, step.blocks).flatMap((block, number) => {
    const arms = block.targets.map((target, arm) => {
      const orig = holes.get(`${number}/${arm}`);
      if (orig !== undefined && !resolved.has(orig)) return h("span.hole", "?", badge(numbers[orig]));
      const isBack = step.action === "branch" && number === closed(step) - 1 && target === step.target;
      return h(orig === step.entry || isBack ? "span.filled" : "span", blockName(target));
    });
    const label = h(`div.label.${shade(number >= before.blocks)}`, `${block.name}:`);
    if (dests.has(number)) label.append(h("span.tag", "dest"));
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
  const [from, to] = [ir.querySelector(".filled")?.parentElement, byId("target")];
  reveal(ir.querySelector(".lit") ?? ir.lastElementChild);
  if (!from || !to) return;
  reveal(from);
  const em = parseFloat(getComputedStyle(ir).fontSize);
  const [start, end] = [from, to].map((row) => row.offsetTop + row.offsetHeight / 2);
  const bend = (Math.sign(end - start) * em) / 2;
  const path = `M${3.9 * em} ${start}H${1.5 * em}q${-em / 2} 0 ${-em / 2} ${bend}V${end - bend}` +
    `q0 ${bend} ${em / 2} ${bend}H${2.4 * em}m-5 -4l5 4l-5 4`;
  ir.insertAdjacentHTML("beforeend", `<svg id="link" width="1" height="1"><path d="${path}"/></svg>`);
}

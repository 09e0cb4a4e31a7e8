// The control-flow graph, and the analyses round by round on it.

/** The width of a character in a graph. */
const COLUMN = 7.85;

/** The user's magnification of graphs. */
let zoom = 1;

/** The source lines that a block came from. @param {string} name */
function linesOf(name) {
  const block = code().blocks.find((each) => each.name === name);
  const lines = block ? [...block.insts.map((inst) => inst.line), block.line] : [];
  return lines.filter((line) => line > 0);
}

/** The names of the blocks that hold code of the chosen line. */
function chosenBlocks() {
  const holds = (/** @type {Block} */ block) => block.insts.some((inst) => inst.line === state.line) ||
    (block.line === state.line && !block.exit.startsWith("jump"));
  const ends = (/** @type {Block} */ block) => block.line === state.line;
  const blocks = state.line ? code().blocks : [];
  return new Set(blocks.filter(blocks.some(holds) ? holds : ends).map((block) => block.name));
}

/** @param {Made<string>} svg Markup from syforth, in which the program's text is escaped. */
function graphPanel(svg) {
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
function fitGraph() {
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
const graphView = {
  name: "graph",
  title: "Graph",
  applies: hasCode,
  draw() {
    caption(["Control-flow graph of ", h("code", func().name)],
      "T and F are a test's two ways out, and a blue arrow closes a loop. Click a block or a source line.");
    present(graphPanel(code().graph));
    fitGraph();
    lightLines([state.line]);
  },
};

/** @type {Record<string, string>} */
const NOTATION = { reaching: "`x@3` is the definition of `x` on line 3.", constants: "⊤ is any value." };

const flow = () => /** @type {Flow} */ (code().flow);

/** @type {View} */
const analysisView = {
  name: "analysis",
  title: "Analysis",
  applies: hasCode && data.problems.length > 0,
  timeline() {
    const table = flow().tables[state.problem];
    const last = "Ok" in table ? table.Ok.rounds.length : 0;
    return { key: "round", last, text: `Round ${state.round} of ${last}` };
  },
  draw() {
    const { name, title, character } = data.problems[state.problem];
    const heading = `${title[0].toUpperCase()}${title.slice(1)} (${character})`;
    const problems = choice(data.problems.map((problem) => problem.name), "problem");
    const made = flow().tables[state.problem];
    lightLines([state.line]);
    if ("Err" in made) {
      caption(heading, null, problems);
      return present(notice(made.Err));
    }
    const rows = factRows(made.Ok);
    const progress = describeRound(made.Ok, rows.filter((row) => row.changed).length);
    caption(heading, prose(`${progress} ${NOTATION[name] ?? ""}`), problems);
    present(graphPanel(flow().svg), factsPanel(made.Ok, rows));
    byId("view").querySelectorAll(".block").forEach((block, index) => {
      block.classList.toggle("changed", rows[index].changed);
      block.querySelectorAll(".fact").forEach((text, end) => writeFacts(text, end, rows[index].ends[end]));
    });
    fitGraph();
    reveal(byId("facts").querySelector(".lit"));
  },
};

/** Each block's IN and OUT in this round, against the round before. @param {Table} table */
function factRows({ rounds, bottom, facts }) {
  const at = (/** @type {number} */ round, /** @type {number} */ row) => rounds[round - 1]?.[row] ?? [bottom, bottom];
  return flow().blocks.map((name, row) => {
    const ends = at(state.round, row).map((now, end) => {
      const [before, kept] = [new Set(at(state.round - 1, row)[end]), new Set(now)];
      const held = now.map((fact) => ({ text: facts[fact], isNew: !before.has(fact) }));
      return { held, lost: Array.from(before).filter((fact) => !kept.has(fact)).map((fact) => facts[fact]) };
    });
    const changed = ends.some(({ held, lost }) => lost.length > 0 || held.some((fact) => fact.isNew));
    return { name, ends, changed };
  });
}

/** @typedef {ReturnType<typeof factRows>} FactRows */

/** @param {Table} table @param {number} changes */
function describeRound({ rounds, height, bound, order }, changes) {
  if (state.round === 0) return "Every block starts from the lattice's bottom. Press → for a round.";
  if (state.round < rounds.length) return `Round ${state.round} changes ${count(changes, "block")}.`;
  return `No change: the fixed point, within the bound of ${count(bound, "round")} ` +
    `(height ${height} × ${count(order.length, "block")} + 2).`;
}

/**
 * Writes a block's facts on its line. If they do not all fit, the new ones come first.
 * @param {Element} text @param {number} end @param {FactRows[0]["ends"][0]} facts
 */
function writeFacts(text, end, { held }) {
  const add = (/** @type {string} */ content, kind = "") => {
    const part = document.createElementNS(text.namespaceURI, "tspan");
    part.setAttribute("class", kind);
    part.textContent = content;
    text.append(part);
  };
  add(end ? "OUT " : "IN  ", "end");
  if (held.length === 0) add("∅");
  const blockWidth = Number(text.parentElement?.querySelector("rect")?.getAttribute("width"));
  let room = Math.floor(blockWidth / COLUMN) - "OUT ".length - 2;
  const fitsAll = held.map((fact) => fact.text).join(", ").length <= room;
  const shown = fitsAll ? held : [...held].sort((a, b) => Number(b.isNew) - Number(a.isNew));
  for (const [index, fact] of shown.entries()) {
    room -= fact.text.length + 2;
    if (!fitsAll && room < 2) return add(`${index ? " " : ""}+${held.length - index}`, "end");
    if (index) add(", ");
    add(fact.text, fact.isNew ? "new" : "");
  }
}

/** The full table, in the order that a round visits the blocks. @param {Table} table @param {FactRows} rows */
function factsPanel({ order }, rows) {
  const chosen = chosenBlocks();
  const bodies = order.map((index) => {
    const { name, ends } = rows[index];
    const title = h("th", name);
    title.setAttribute("colspan", "2");
    const lines = ends.map(({ held, lost }, end) => {
      const facts = held.map((fact) => h(fact.isNew ? "span.new" : "span", fact.text));
      // In the first round nearly everything is lost, which would bury what is left.
      const struck = state.round > 1 ? lost.map((fact) => h("span", h("s", fact))) : [];
      const all = joined([...(facts.length ? facts : ["∅"]), ...struck], ", ");
      return h("tr", h("td", end ? "OUT" : "IN"), h("td", all));
    });
    const body = h(chosen.has(name) ? "tbody.lit" : "tbody", h("tr", title), lines);
    body.onclick = () => go({ line: linesOf(name)[0] ?? 0 });
    return body;
  });
  return h("div.panel.facts-panel", h("h2", "In the order visited"), h("div#facts.scroll", h("table", bodies)));
}

// The analyses round by round, on the graph and in a table.

import { byId, capitalised, count, h, joined, prose, reveal } from "./dom.js";
import { chosenBlocks, fitGraph, graphPanel, linesOf } from "./graph.js";
import { caption, choice, drawNothing, notice, present, waiting } from "./panels.js";
import { code, data, func, go, hasCode, page, state } from "./state.js";

/** @import { Flow, Table, View } from "./records.js" */

/** The width of a character in a graph. */
const COLUMN = 7.85;

/** @type {Record<string, string>} */
const NOTATION = { reaching: "`x@3` is the definition of `x` on line 3.", constants: "⊤ is any value." };

const flow = () => /** @type {Flow} */ (code().flow);

/** @type {View} */
export const analysisView = {
  title: "Analysis",
  applies: () => hasCode() && data.problems.length > 0,
  needs: "flow",
  timeline() {
    const table = func().code?.flow?.tables[state.problem];
    // While the table is on its way, the round stays as it is.
    let last = table ? 0 : state.round;
    if (table && "Ok" in table) last = table.Ok.rounds.length;
    return { key: "round", last, name: (at) => `Round ${at} of ${last}` };
  },
  draw() {
    if (!func().code) return drawNothing();
    const { name, title, character } = data.problems[state.problem];
    const heading = capitalised(title);
    const problems = choice(data.problems.map((problem) => problem.name), "problem");
    const made = code().flow?.tables[state.problem];
    page.highlight({ lines: [state.line] });
    if (!made || "Err" in made) {
      caption(heading, null, problems);
      return present(made ? notice(made.Err) : waiting());
    }
    const rows = factRows(made.Ok);
    const progress = describeRound(made.Ok, rows.filter((row) => row.changed).length);
    caption(heading, prose(`${capitalised(character)}. ${progress} ${NOTATION[name] ?? ""}`), problems);
    present(graphPanel(flow().svg), factsPanel(made.Ok, rows));
    byId("view").querySelectorAll(".block").forEach((block, index) => {
      block.classList.toggle("changed", rows[index].changed);
      block.querySelectorAll(".fact").forEach((text, end) => writeFacts(text, end, rows[index].ends[end]));
    });
    fitGraph();
    // The table and the graph both go to the chosen block, or else to the round's first change.
    const shown = made.Ok.order.find((index) => rows[index].changed);
    if (!state.line && shown !== undefined) reveal(byId("view").querySelectorAll(".block")[shown]);
    const body = byId("facts").querySelector(state.line ? ".lit" : ".changed");
    reveal(body);
    reveal(body?.querySelector(".new, s"));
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
    const { name, ends, changed } = rows[index];
    const title = h("th", name);
    title.setAttribute("colspan", "2");
    const lines = ends.map(({ held, lost }, end) => {
      const facts = held.map((fact) => h(fact.isNew ? "span.new" : "span", fact.text));
      // In the first round nearly everything is lost, which would bury what is left.
      const struck = state.round > 1 ? lost.map((fact) => h("span", h("s", fact))) : [];
      const all = joined([...(facts.length ? facts : ["∅"]), ...struck], ", ");
      return h("tr", h("td", end ? "OUT" : "IN"), h("td", all));
    });
    const body = h(`tbody.${chosen.has(name) ? "lit" : ""}.${changed ? "changed" : ""}`, h("tr", title), lines);
    body.onclick = () => go({ line: linesOf(name)[0] ?? 0 });
    return body;
  });
  return h("div.panel.facts-panel", h("h2", "In the order visited"), h("div#facts.scroll", h("table", bodies)));
}

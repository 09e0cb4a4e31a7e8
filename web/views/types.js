// The proof tree of the chosen statement.

import { button, byId, h, joined, prose, reveal } from "./dom.js";
import { caption, present } from "./panels.js";
import { comparePositions, data, func, go, page, state } from "./state.js";

/** @import { Highlight, Judgment, Types, View } from "./records.js" */

/** A tree is folded at this depth, or sooner if it would not fit. The way to a failure never is. */
const DEEPEST_PROOF = 8;
const MOST_ASSUMPTIONS = 60;

const types = () => /** @type {Types} */ (data.types);

/** The judgment that has this one as a premise, or -1. @param {number} premise */
const conclusionOf = (premise) => types().judgments.findIndex((it) => it.premises.includes(premise));

/** @type {View} */
export const typesView = {
  title: "Types",
  applies: () => Boolean(data.types?.judgments.length),
  follow(column) {
    state.judgment = statementAt(state.line, column) ?? -1;
  },
  draw() {
    const { judgments } = types();
    const root = nearFailure(judgments[state.judgment] ? state.judgment : defaultJudgment());
    const { rule, line, type } = judgments[root];
    const below = conclusionOf(root);
    caption(`${type === null ? "Failed derivation" : "Derivation"} by ${rule}, line ${line}`,
      "Click a statement, or a judgment to open it. A statement's type is unit.",
      below >= 0 && nearFailure(below) === below && button("↓ Down to the conclusion", () => go({ judgment: below })));
    drawProof(root);
    reveal(byId("proof").lastElementChild?.lastElementChild);
    reveal(byId("proof").querySelector(".failure"));
    page.highlight(highlightOfJudgment(judgments[root]));
    byId("proof").onmouseleave = () => page.highlight(highlightOfJudgment(judgments[root]));
  },
};

/** @param {Judgment} it @returns {Highlight} */
function highlightOfJudgment(it) {
  const lines = Array.from({ length: it.end.line - it.line + 1 }, (_, at) => it.line + at);
  return { lines, mark: it.line === it.end.line ? { start: it, end: it.end } : undefined };
}

/** The statements, each after those inside it. */
const statements = () => types().judgments.flatMap((it, index) => (it.statement ? [index] : []));

/**
 * The statement at a column of a line. With no column, it is the line's failing one, or else
 * its first. @param {number} line @param {number} column
 */
function statementAt(line, column) {
  const judgments = data.types?.judgments;
  if (!judgments) return undefined;
  const around = statements().filter((index) => judgments[index].line <= line && line <= judgments[index].end.line);
  const starting = around.filter((index) => judgments[index].line === line);
  const isPointedAt = (/** @type {number} */ index) =>
    judgments[index].column <= column && comparePositions({ line, column }, judgments[index].end) <= 0;
  const leftmost = starting.toSorted((a, b) => judgments[a].column - judgments[b].column || b - a)[0];
  return starting.find(isPointedAt) ?? starting.find((index) => judgments[index].type === null) ?? leftmost ?? around[0];
}

/** The chosen line's statement; with no line, the one that fails, or else a telling one. */
function defaultJudgment() {
  const { judgments, roots } = types();
  const { first, last } = func();
  const inside = statements().filter((index) => judgments[index].line >= first && judgments[index].line <= last);
  return statementAt(state.line, 0) ?? statements().find((index) => judgments[index].type === null) ??
    inside.find((index) => judgments[index].rule === "Assign") ?? inside[0] ?? roots[0];
}

/** `root`, unless its failure is so far above it that only the top of the way there can be drawn. @param {number} root */
function nearFailure(root) {
  const { judgments } = types();
  const way = [];
  for (let at = root; at >= 0; at = judgments[at].premises.find((it) => judgments[it].type === null) ?? -1) way.push(at);
  return way.at(-2 * DEEPEST_PROOF) ?? root;
}

/** Draws the tree as deep as fits legibly. @param {number} root */
function drawProof(root) {
  for (let depth = DEEPEST_PROOF; depth > 0; depth--) {
    /** The contexts mentioned, each with the places that show its number. @type {Map<number, HTMLElement[]>} */
    const contexts = new Map();
    const proof = h("div#proof", tree(root, depth, contexts));
    const canvas = h("div.scroll.canvas", proof);
    present(h("div.panel", canvas, legend(contexts)));
    const fit = (canvas.clientWidth - 8) / proof.offsetWidth;
    const scale = Math.min(fit, canvas.clientHeight / proof.offsetHeight) * 0.98;
    proof.style.fontSize = `${1.1 * Math.min(Math.max(scale, 0.78), 1.2)}rem`;
    canvas.scrollTop = canvas.scrollHeight;
    if (fit >= 0.8) break;
  }
}

/** @param {number} index @param {number} depth @param {Map<number, HTMLElement[]>} contexts @returns {HTMLElement} */
function tree(index, depth, contexts) {
  const { judgments } = types();
  const { rule, type, premises, condition, failure } = judgments[index];
  const isList = rule === "Seq" || premises.length > 6;
  const above = premises.map((premise) => {
    const its = judgments[premise];
    const isBody = its.statement && its.line !== judgments[index].line;
    const folds = isList || (its.premises.length > 0 && (depth <= 1 || isBody));
    const fails = its.type === null && depth > -2 * DEEPEST_PROOF;
    if (fails || !folds) return tree(premise, depth - 1, contexts);
    return h(`div.folded.${its.type === null ? "failed" : ""}`, judgment(premise, contexts));
  });
  return h(type === null ? "div.proof.failed" : "div.proof",
    h(isList ? "div.premises.many" : "div.premises", above,
      condition !== undefined && h("span.condition", condition),
      failure !== undefined && h("span.failure", "✗ ", prose(failure))),
    h("span.rule-name", rule),
    judgment(index, contexts));
}

/** @param {number} index @param {Map<number, HTMLElement[]>} contexts */
function judgment(index, contexts) {
  const it = types().judgments[index];
  const gamma = (/** @type {?number} */ newest) => {
    const number = h("sub", "0");
    if (newest !== null) contexts.set(newest, [...(contexts.get(newest) ?? []), number]);
    return h("span", "Γ", number);
  };
  const element = h("span.judgment",
    h("span.sign", gamma(it.context), " ⊢ "), it.subject, h("span.sign", " : "), h("span.type", it.type ?? "?"),
    it.extends !== undefined && h("span.sign", " ⊣ ", gamma(it.extends)));
  element.onclick = () => go({ judgment: index });
  element.onmouseenter = () => page.highlight(highlightOfJudgment(it));
  return element;
}

/** Numbers the contexts, and defines each by an older one. @param {Map<number, HTMLElement[]>} contexts */
function legend(contexts) {
  const { assumptions } = types();
  const mentioned = Array.from(contexts.keys()).sort((a, b) => a - b);
  const numbers = new Map(mentioned.map((newest, at) => [newest, String(at + 1)]));
  const gamma = (/** @type {?number} */ newest) => h("span", "Γ", h("sub", numbers.get(newest ?? -1) ?? "0"));
  const rows = mentioned.map((newest) => {
    contexts.get(newest)?.forEach((place) => place.replaceChildren(numbers.get(newest) ?? ""));
    const added = [];
    /** @type {?number} */
    let at = newest;
    for (; at !== null && (at === newest || !numbers.has(at)) && added.length < MOST_ASSUMPTIONS; at = assumptions[at].older) {
      added.unshift(h("span", `${assumptions[at].name} : `, h("span.type", assumptions[at].type)));
    }
    const base = at === null || numbers.has(at) ? gamma(at) : "…";
    return h("div", gamma(newest), " = ", joined([base, ...added], ", "));
  });
  return h("div#contexts", h("div", gamma(null), " = the library"), rows);
}

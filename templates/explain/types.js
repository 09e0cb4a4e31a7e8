// The proof tree of the chosen statement.

const { roots, judgments, assumptions } = data.types ?? { roots: [], judgments: [], assumptions: [] };

/** Each judgment's conclusion. */
const conclusions = new Map(judgments.flatMap((it, index) => it.premises.map((premise) => [premise, index])));

/** A tree is folded at this depth, or sooner if it would not fit. */
const DEEPEST_PROOF = 8;
const MOST_ASSUMPTIONS = 60;

/** @type {View} */
const typesView = {
  name: "types",
  title: "Types",
  applies: judgments.length > 0,
  draw() {
    const root = judgments[state.judgment] ? state.judgment : defaultJudgment();
    const { rule, line, end, type } = judgments[root];
    const below = conclusions.get(root);
    caption(`${type === null ? "Failed derivation" : "Derivation"} by ${rule}, line ${line}`,
      "Click a source line for its statement, or a judgment to open it. A statement's type is unit.",
      below !== undefined && button("↓ Down to the conclusion", () => go({ judgment: below })));
    drawProof(root);
    lightLines(sourceRows.map((_, at) => data.first + at).filter((it) => it >= line && it <= end.line));
    if (!judgments[root].statement) markText(judgments[root], end);
  },
};

/** The chosen line's statement; with no line, the one that fails, or else a telling one. */
function defaultJudgment() {
  const statements = judgments.flatMap((it, index) => (it.statement ? [index] : []));
  if (state.line) {
    const starting = statements.filter((index) => judgments[index].line === state.line);
    const outermost = starting.find((index) => judgments[conclusions.get(index) ?? -1]?.line !== state.line);
    const around = statements.find((index) => judgments[index].line <= state.line && state.line <= judgments[index].end.line);
    const found = outermost ?? around;
    if (found !== undefined) return found;
  }
  const { first, last } = func();
  const inside = statements.filter((index) => judgments[index].line >= first && judgments[index].line <= last);
  return statements.find((index) => judgments[index].type === null) ??
    inside.find((index) => judgments[index].rule === "Assign") ?? inside[0] ?? roots[0];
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
  const { rule, type, premises, condition, failure } = judgments[index];
  const isList = rule === "Seq" || premises.length > 6;
  const above = premises.map((premise) => {
    const its = judgments[premise];
    const isBody = its.statement && its.type !== null && (isList || its.line !== judgments[index].line);
    const folds = its.premises.length > 0 && (depth <= 1 || isBody);
    return folds || isList ? h(`div.folded.${its.type === null ? "failed" : ""}`, judgment(premise, contexts)) : tree(premise, depth - 1, contexts);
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
  const it = judgments[index];
  const gamma = (/** @type {?number} */ newest) => {
    const number = h("sub", "0");
    if (newest !== null) contexts.set(newest, [...(contexts.get(newest) ?? []), number]);
    return h("span", "Γ", number);
  };
  const element = h("span.judgment",
    h("span.sign", gamma(it.context), " ⊢ "), it.subject, h("span.sign", " : "), h("span.type", it.type ?? "?"),
    it.extends !== undefined && h("span.sign", " ⊣ ", gamma(it.extends)));
  element.onclick = () => go({ judgment: index });
  element.onmouseenter = () => markText(it, it.end);
  element.onmouseleave = () => markText();
  return element;
}

/** Numbers the contexts, and defines each by an older one. @param {Map<number, HTMLElement[]>} contexts */
function legend(contexts) {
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

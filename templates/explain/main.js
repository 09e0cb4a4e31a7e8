// The tabs, the keys and the slider.

const views = [compileView, graphView, threadedView, loweringsView, typesView, analysisView]
  .filter((view) => view.applies);

const slider = /** @type {HTMLInputElement} */ (byId("slider"));
const functions = /** @type {HTMLSelectElement} */ (byId("functions"));
const tabs = views.map((view, index) => {
  const tab = button(view.title, () => go({ view: index }));
  Object.assign(tab, { role: "tab", title: `Key ${index + 1}` });
  return tab;
});

/** The timer while playing. */
let player = 0;

/** Changes the state, and shows it. @param {Partial<typeof state>} changes */
function go(changes) {
  if ((changes.func ?? state.func) !== state.func) {
    byId("view").replaceChildren();
    Object.assign(state, { step: 0, round: 0, line: 0 });
  }
  if ((changes.view ?? state.view) !== state.view) byId("view").replaceChildren();
  if ("line" in changes || "func" in changes) state.judgment = -1;
  Object.assign(state, changes);
  const limit = (/** @type {keyof typeof state} */ key, /** @type {number} */ last) =>
    (state[key] = Math.max(0, Math.min(state[key], last)));
  limit("view", views.length - 1);
  limit("func", data.functions.length - 1);
  limit("problem", data.problems.length - 1);
  limit("level", (func().code?.threaded.length ?? 1) - 1);

  const view = views[state.view];
  const steps = view?.timeline?.();
  byId("transport").hidden = !steps;
  if (steps) {
    const at = limit(steps.key, steps.last);
    Object.assign(slider, { max: steps.last, value: at });
    byId("counter").textContent = view.timeline?.().text ?? "";
    byId("back").toggleAttribute("disabled", at === 0 && !neighbour(-1));
    byId("forward").toggleAttribute("disabled", at === steps.last && !neighbour(1));
  }
  if (!steps || state[steps.key] === steps.last) pause();
  tabs.forEach((tab, index) => (tab.ariaSelected = String(index === state.view)));
  functions.selectedIndex = state.func;
  byId("word").hidden = true;
  view?.draw();
  remember();
}

/** The timer that writes the state into the address. Browsers limit how often that may happen. */
let rememberer = 0;

function remember() {
  clearTimeout(rememberer);
  const pairs = Object.entries(state).map(([key, value]) => `${key}=${value}`);
  rememberer = setTimeout(() => history.replaceState(null, "", `#${pairs.join("&")}`), 400);
}

/** @param {number} line */
function chooseLine(line) {
  const inside = data.functions.findIndex(({ first, last }) => first <= line && line <= last);
  const isHere = func().first <= line && line <= func().last;
  if (inside >= 0 && !isHere) go({ func: inside });
  state.line = line;
  views[state.view]?.follow?.();
  go({ line });
}

/** Moves along the view's steps or rounds. @param {(at: number) => number} move */
function travel(move) {
  const key = views[state.view]?.timeline?.().key;
  if (key) go({ [key]: move(state[key]), ...(key === "step" && { line: 0 }) });
}

/** The function that stepping goes on into. @param {number} by */
const neighbour = (by) => views[state.view] === compileView && data.functions[state.func + by];

/** One step or round on, or back. @param {1 | -1} by */
function advance(by) {
  if (func().steps[state.step + by] || !neighbour(by)) travel((at) => at + by);
  else go({ func: state.func + by, step: by > 0 ? 0 : Infinity });
}

function pause() {
  clearInterval(player);
  player = 0;
  byId("play").textContent = "Play";
}

function togglePlay() {
  if (player || byId("transport").hidden) return pause();
  if (slider.value === slider.max) travel(() => 0);
  player = setInterval(() => travel((at) => at + 1), 1200);
  byId("play").textContent = "Pause";
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
}

/** @type {Record<string, () => void>} */
const KEYS = {
  ArrowRight: () => advance(1),
  ArrowLeft: () => advance(-1),
  PageDown: () => advance(1),
  PageUp: () => advance(-1),
  Home: () => travel(() => 0),
  End: () => travel(() => Infinity),
  " ": togglePlay,
  "]": () => go({ func: state.func + 1 }),
  "[": () => go({ func: state.func - 1 }),
  t: toggleTheme,
  ...Object.fromEntries(views.map((_, view) => [view + 1, () => go({ view })])),
};

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
};
byId("back").onclick = KEYS.ArrowLeft;
byId("forward").onclick = KEYS.ArrowRight;
byId("play").onclick = togglePlay;
byId("theme").onclick = toggleTheme;
slider.oninput = () => travel(() => Number(slider.value));
functions.onchange = () => go({ func: functions.selectedIndex });
window.onresize = () => go({});

byId("tabs").append(...tabs);
data.functions.forEach(({ name }) => functions.append(h("option", name)));
functions.hidden = data.functions.length < 2;
document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";

/** Shows what the address says, or else the first function that branches. */
function restore() {
  const branching = data.functions.findIndex(({ entries }) => entries.some(({ block }) => block !== null));
  const failing = data.functions.length - 1;
  const saved = Array.from(new URLSearchParams(location.hash.slice(1)))
    .filter(([key, value]) => Object.hasOwn(state, key) && /^-?\d+$/.test(value));
  go({ func: hasCode ? branching : failing, ...Object.fromEntries(saved.map(([key, value]) => [key, Number(value)])) });
}
window.onhashchange = restore;
restore();

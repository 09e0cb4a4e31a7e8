// The views that are listings: the threaded code, and the two lowerings side by side.

/** @type {View} */
const threadedView = {
  name: "threaded",
  title: "Threaded code",
  applies: hasCode,
  draw() {
    caption(["Threaded code of ", h("code", func().name)],
      "Each instruction is the address of its handler, followed by its operands.",
      code().threaded.length > 1 && choice(["as lowered", "optimised"], "level"));
    let line = 0;
    const rows = code().threaded[state.level].trimEnd().split("\n").map((text) => {
      const quoted = /^\s*;\s*(\d+)/.exec(text);
      if (quoted) line = Number(quoted[1]);
      const kind = quoted ? "comment" : /^\S/.test(text) ? "label" : "";
      const row = h(`div.${kind}.${line > 0 && line === state.line ? "lit" : ""}`, text || " ");
      const own = line;
      row.onclick = () => go({ line: own });
      return row;
    });
    present(h("div.panel", h("div#threaded.scroll.code", rows)));
    reveal(byId("threaded").querySelector(".lit"));
    lightLines([state.line]);
  },
};

/** @type {View} */
const loweringsView = {
  name: "lowerings",
  title: "Lowerings",
  applies: hasCode && data.language === "sysy",
  draw() {
    const { verdict, heads, rows } = /** @type {Lowerings} */ (code().lowerings);
    caption(["Two lowerings of ", h("code", func().name)], prose(verdict));
    const cell = (/** @type {string} */ text, /** @type {boolean} */ same) =>
      h(`td.${text && !same ? "only" : ""}.${/^\S/.test(text) ? "label" : ""}`, text);
    const table = h("table#pairs",
      h("tr", heads.map((head) => h("th", h("h2", head)))),
      rows.map(([left, right, same]) => h("tr", cell(left, same), cell(right, same))));
    present(h("div.panel", h("div#lowerings.scroll", table)));
    lightLines([state.line]);
  },
};

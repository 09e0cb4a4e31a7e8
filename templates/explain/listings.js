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
    const rows = code().threaded[state.level].trimEnd().split("\n").map((text, index) => {
      const quoted = /^\s*;\s*(\d+)/.exec(text);
      if (quoted) line = Number(quoted[1]);
      const kind = quoted ? "comment" : index === 0 ? "label" : "";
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
    const { lowerings } = code();
    const title = ["Two lowerings of ", h("code", func().name)];
    lightLines([state.line]);
    if (!lowerings) {
      caption(title, null);
      const help = "a statement that only a words file defines has no syntax tree";
      return present(notice({ message: "the AST lowering refuses this program", help }));
    }
    const { equivalent, blocks, rows } = lowerings;
    caption(title, `They ${equivalent ? "are equivalent" : "differ, even"} once empty and unreachable blocks are removed and names are ignored.`);
    const head = (/** @type {string} */ name, /** @type {number} */ size) => h("th", h("h2", `${name} · ${count(size, "block")}`));
    const cell = (/** @type {?string} */ text, /** @type {string} */ change) =>
      h(`td.${text && change !== "same" ? "only" : ""}.${/^\S/.test(text ?? "") ? "label" : ""}`, text);
    const table = h("table#pairs",
      h("tr", head("Single pass", blocks.single_pass), head("From the syntax tree", blocks.ast)),
      rows.map((row) => h("tr", cell(row.single_pass, row.change), cell(row.ast, row.change))));
    present(h("div.panel", h("div#lowerings.scroll", table)));
  },
};

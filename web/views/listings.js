// The views that are listings: the threaded code, and the two lowerings side by side.

import { byId, count, h, prose, reveal } from "./dom.js";
import { caption, choice, drawNothing, notice, present } from "./panels.js";
import { code, data, func, go, hasCode, page, state } from "./state.js";

/** @import { View } from "./records.js" */

/** The rows of a disassembly, each with its source line and any position in the code. @param {string} listing */
export function listingRows(listing) {
  let line = 0;
  return listing.trimEnd().split("\n").map((text, index) => {
    const quoted = /^\s*;\s*(\d+)/.exec(text);
    if (quoted) line = Number(quoted[1]);
    const row = h("div", text || " ");
    row.classList.toggle("comment", Boolean(quoted));
    row.classList.toggle("label", index === 0);
    return { row, line, position: index > 0 ? parseInt(text) : NaN };
  });
}

/** @type {View} */
export const threadedView = {
  title: "Threaded code",
  applies: hasCode,
  draw() {
    if (!func().code) return drawNothing();
    caption(["Threaded code of ", h("code", func().name)],
      "Each instruction is the address of its handler, followed by its operands.",
      code().threaded.length > 1 && choice(["as lowered", "optimised"], "level"));
    const rows = listingRows(code().threaded[state.level]).map(({ row, line }) => {
      row.classList.toggle("lit", line > 0 && line === state.line);
      row.onclick = () => go({ line });
      return row;
    });
    present(h("div.panel", h("div#threaded.scroll.code.listing", rows)));
    reveal(byId("threaded").querySelector(".lit"));
    page.highlight({ lines: [state.line] });
  },
};

const WHY_FOR_DIFFERS = "The step of a `for` is written before the body, and runs after it. The tree moves it " +
  "there. The single pass cannot move code, so it branches round the step and back.";

/** @type {View} */
export const loweringsView = {
  title: "Lowerings",
  applies: () => hasCode() && data.language === "sysy",
  draw() {
    if (!func().code) return drawNothing();
    const { lowerings } = code();
    const title = ["Two lowerings of ", h("code", func().name)];
    page.highlight({ lines: [state.line] });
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
    const pairs = rows.map(({ single_pass, ast, change, line }) => {
      const pair = h(line > 0 && line === state.line ? "tr.lit" : "tr", cell(single_pass, change), cell(ast, change));
      pair.onclick = () => go({ line });
      return pair;
    });
    const table = h("table#pairs", h("tr", head("Single pass", blocks.single_pass), head("From the syntax tree", blocks.ast)), pairs);
    const hasFor = rows.some((row) => row.single_pass?.startsWith("for.step"));
    const key = h("p.key",
      h("span.only", "Amber"), " lines are not on the other side, or differ there. ",
      h("span.lit", "Blue"), " ones are from the chosen source line. ", hasFor && h("span", prose(WHY_FOR_DIFFERS)));
    present(h("div.panel", h("div#lowerings.scroll", table), key));
    reveal(table.querySelector(".lit"));
  },
};

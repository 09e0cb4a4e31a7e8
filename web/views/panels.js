// What every view is made of: a caption, and panels under it.

import { button, byId, capitalised, h, prose } from "./dom.js";
import { firstError, func, go, highlightOf, page, state } from "./state.js";

/** @import { Child } from "./dom.js" */
/** @import { Remark, TooLarge } from "./records.js" */

/** @param {Child | Child[]} title @param {Child | Child[]} text @param {Child} [controls] */
export function caption(title, text, controls) {
  byId("caption").replaceChildren(h("p", h("strong", title), text), controls || "");
}

/** Replaces the view's panels, and keeps their scroll positions. @param {Child[]} panels */
export function present(...panels) {
  const scrollers = () => Array.from(byId("view").querySelectorAll(".scroll[id]"));
  const before = new Map(scrollers().map((it) => [it.id, [it.scrollLeft, it.scrollTop]]));
  byId("view").replaceChildren(...panels.map((panel) => panel || ""));
  for (const scroller of scrollers()) {
    [scroller.scrollLeft, scroller.scrollTop] = before.get(scroller.id) ?? [0, 0];
  }
}

/** Buttons of which one is pressed. @param {string[]} labels @param {"problem" | "level"} key */
export function choice(labels, key) {
  return h("div.buttons", labels.map((label, index) => {
    const element = button(label, () => go({ [key]: index, round: 0 }));
    element.ariaPressed = String(index === state[key]);
    return element;
  }));
}

/** A panel that says why there is nothing else. @param {TooLarge} reason */
export function notice({ message, help }) {
  const sentence = (/** @type {string} */ text) => prose(`${capitalised(text)}.`);
  return h("div.panel", h("p.notice", h("strong", sentence(message)), sentence(help)));
}

/** A panel for a part of the data that the playground has yet to receive. */
export const waiting = () => h("div.panel", h("p.notice", "Working…"));

/** The lines of a diagnostic, as the terminal shows them. @param {Remark} remark */
export function remarkRows(remark) {
  return remark.text.split("\n").map((text, index) => {
    if (index === 0) return h("div.heading", text);
    // The lines that quote the source must not wrap, or their carets would point astray.
    return h(/^\s*= /.test(text) ? "div.note" : "div.quoted", text);
  });
}

/** @param {Remark} remark */
export const remarkPanel = (remark) => h("div.panel.remark-panel", h("div#remark.scroll", remarkRows(remark)));

/** Draws a view that has nothing to show of this program or function, and says why. */
export function drawNothing() {
  const error = firstError();
  if (error) {
    caption("Nothing to show until this is mended", func().fails && func().steps.length > 0 && "The Compile view has the steps up to it.");
    present(remarkPanel(error));
    page.highlight(highlightOf(error));
    return;
  }
  caption("Nothing to show", null);
  present(notice({ message: "there is no finished definition here", help: "a Forth definition goes from `:` to `;`" }));
  page.highlight({ lines: [] });
}

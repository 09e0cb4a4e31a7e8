// Making elements, and keeping them in sight. The program's text only ever enters the document
// as text nodes.

/** @typedef {Node | string | null | undefined | false} Child */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Makes an element from a selector such as `div#id.class`.
 * @param {string} selector @param {...(Child | Child[])} children
 */
export function h(selector, ...children) {
  const [head, ...classes] = selector.split(".");
  const [tag, id] = head.split("#");
  const element = document.createElement(tag);
  if (id) element.id = id;
  element.classList.add(...classes.filter(Boolean));
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/** Text in which `quoted` parts are code. @param {string} text */
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

/** @param {string} text */
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** @param {number} number @param {string} noun */
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {Child[]} items @param {string} separator @returns {Child[]} */
export const joined = (items, separator) => items.flatMap((item, at) => (at ? [separator, item] : [item]));

/** @param {Child} label @param {() => void} action */
export function button(label, action) {
  const element = h("button", label);
  element.onclick = action;
  return element;
}

/** Centres an element in its panel unless it is well in sight. @param {Element | null} [element] */
export function reveal(element) {
  const scroller = element?.closest(".scroll");
  if (!element || !scroller) return;
  const [inner, outer] = [element.getBoundingClientRect(), scroller.getBoundingClientRect()];
  const margin = Math.min(24, Math.max(0, outer.height - inner.height) / 4);
  if (inner.top < outer.top + margin || inner.bottom > outer.top + scroller.clientHeight - margin) {
    scroller.scrollTop += inner.top - outer.top - Math.max(0, scroller.clientHeight - inner.height) / 2;
  }
  if (inner.left < outer.left || inner.right > outer.left + scroller.clientWidth) {
    scroller.scrollLeft += inner.left - outer.left - Math.max(0, scroller.clientWidth - inner.width) / 2;
  }
}

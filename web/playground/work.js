// What the user has typed, and how it outlives the page.
//
// The address holds all of it, so that any link does. But a browser lets the address change only
// a few times a second, so each keystroke also goes to the tab's storage, which a reload keeps.

import { withStorage } from "../views/frame.js";
import { addressOfState } from "../views/state.js";

/**
 * `language` is `forth`, or the name of a dialect of SysY.
 * @typedef {{language: string, program: string, words: string, input: string, checked: boolean}} Work
 */

/** @type {Work} */
export const NO_WORK = { language: "full", program: "", words: "", input: "", checked: false };

const DRAFT = "syforth draft";

/** The timer that writes the address. */
let timer = 0;

/** The part of an address after its `#`. @param {Work} work */
function addressOf(work) {
  const address = addressOfState();
  for (const [key, value] of Object.entries(work)) {
    if (value || key === "program") address.set(key, String(value));
  }
  return address;
}

/** None if the address holds no program. @param {URLSearchParams} address @returns {?Work} */
export function workOf(address) {
  if (!address.has("program")) return null;
  const text = (/** @type {string} */ key) => address.get(key) ?? "";
  const language = address.get("language") ?? NO_WORK.language;
  return { language, program: text("program"), words: text("words"), input: text("input"), checked: text("checked") === "true" };
}

/** @param {Work} work */
export function save(work) {
  saveDraft(work);
  clearTimeout(timer);
  timer = window.setTimeout(() => saveInAddress(work), 400);
}

/** @param {Work} work */
export function saveInAddress(work) {
  clearTimeout(timer);
  withStorage(() => history.replaceState(null, "", `#${addressOf(work)}`));
  saveDraft(work);
}

/** @param {Work} work */
function saveDraft(work) {
  const draft = { over: location.hash, address: String(addressOf(work)) };
  withStorage(() => sessionStorage.setItem(DRAFT, JSON.stringify(draft)));
}

/** The address that the page was opened with, or the draft that is newer than it. */
export function openedAddress() {
  let address = location.hash.slice(1);
  withStorage(() => {
    const draft = JSON.parse(sessionStorage.getItem(DRAFT) ?? "null");
    if (draft?.over === location.hash) address = draft.address;
  });
  return new URLSearchParams(address);
}

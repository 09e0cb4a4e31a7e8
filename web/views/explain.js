// The page that `syforth explain` writes. Its data is in the document.

import { byId } from "./dom.js";
import { ALL_VIEWS, choose, draw, drawLists, opening, startFrame } from "./frame.js";
import { drawSource, highlightSource } from "./source.js";
import { addressOfState, data, go, page, setData, stateOfAddress } from "./state.js";

/** The timer that writes the state into the address. Browsers limit how often that may happen. */
let addressTimer = 0;

page.highlight = highlightSource;
page.draw = () => {
  draw();
  clearTimeout(addressTimer);
  addressTimer = window.setTimeout(() => history.replaceState(null, "", `#${addressOfState()}`), 400);
};

/** @param {string} url */
function showAddress(url) {
  const saved = stateOfAddress(new URLSearchParams(new URL(url).hash.slice(1)));
  go("func" in saved ? saved : { ...opening(), ...saved });
}

setData(JSON.parse(byId("data").textContent ?? ""));
byId("title").textContent = data.file;
startFrame(ALL_VIEWS.filter((view) => view.applies()));
drawSource(choose);
drawLists();
window.onhashchange = (event) => showAddress(event.newURL);
showAddress(location.href);

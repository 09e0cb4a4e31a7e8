// The compiler's own thread. The page ends it to stop a program, and starts another.

import { explain, initSync, run } from "syforth-wasm";

/** @import { Job, Reply } from "./compiler.js" */

/** The most that one run may print. */
const MOST_BYTES = 16 << 20;
/** This many writes reach the page at once. The rest are gathered, so as not to flood it. */
const PROMPT_WRITES = 5000;
const GATHERING_MS = 50;

/** @param {Reply} reply */
const answer = (reply) => postMessage(reply);

/** Runs a program, and passes on what it prints. @param {string} work */
function runAndPrint(work) {
  const decoder = new TextDecoder();
  const gathered = new Uint8Array(MOST_BYTES);
  let [length, sent, writes, sentAt] = [0, 0, 0, 0];
  const send = (/** @type {boolean} */ isLast) => {
    answer({ printed: decoder.decode(gathered.subarray(sent, length), { stream: !isLast }) });
    [sent, sentAt] = [length, Date.now()];
  };
  const print = (/** @type {Uint8Array} */ bytes) => {
    if (length + bytes.length > MOST_BYTES) return false;
    gathered.set(bytes, length);
    length += bytes.length;
    if (++writes <= PROMPT_WRITES || Date.now() - sentAt > GATHERING_MS) send(false);
    return true;
  };
  const outcome = run(work, { print });
  send(true);
  return outcome;
}

/** @param {MessageEvent<WebAssembly.Module | Job>} event */
onmessage = ({ data }) => {
  if (data instanceof WebAssembly.Module) return initSync({ module: data });
  try {
    const work = JSON.stringify(data.work);
    answer({ json: data.kind === "run" ? runAndPrint(work) : explain(work, data.needs, data.func) });
  } catch (error) {
    // The compiler reports its own refusals as plain errors. Any other kind is the browser's.
    const isRefusal = error instanceof Error && error.name === "Error";
    answer({ trouble: isRefusal ? error.message : `the program needs more stack or memory than this browser gives (${error})` });
  }
};

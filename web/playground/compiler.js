// The page's side of a worker that holds the compiler.

import { byId } from "../views/dom.js";

/** @import { Work } from "./work.js" */

/** @typedef {{kind: "run", work: Work} | {kind: "explain", work: Work, needs: string, func: number}} Job */
/** @typedef {{json: string} | {trouble: string}} Answer */
/** @typedef {Answer | {printed: string}} Reply */

const script = URL.createObjectURL(new Blob([byId("worker").textContent ?? ""], { type: "text/javascript" }));

/** The page holds it gzipped, in base 64. */
const wasm = (async () => {
  const text = atob(byId("wasm").textContent ?? "");
  const packed = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(unpacked).arrayBuffer());
})();

/** Does one job at a time. */
export class Compiler {
  /** @type {?Worker} */
  #worker = null;
  /** Ends the job that is being done. @type {((answer: Answer) => void) | null} */
  #finish = null;

  get isBusy() {
    return this.#finish !== null;
  }

  /** @param {Job} job @param {(text: string) => void} [print] @returns {Promise<Answer>} */
  ask(job, print) {
    return new Promise((resolve) => {
      const finish = (/** @type {Answer} */ answer) => {
        this.#finish = null;
        resolve(answer);
      };
      this.#finish = finish;
      wasm.then((module) => {
        if (this.#finish === finish) this.#start(module, job, print);
      }, (error) => finish({ trouble: `this browser cannot load the compiler (${error})` }));
    });
  }

  /** @param {WebAssembly.Module} module @param {Job} job @param {(text: string) => void} [print] */
  #start(module, job, print) {
    if (!this.#worker) {
      this.#worker = new Worker(script);
      this.#worker.postMessage(module);
    }
    this.#worker.onerror = () => this.stop("this browser cannot start the compiler");
    this.#worker.onmessage = (/** @type {MessageEvent<Reply>} */ { data }) => {
      if ("printed" in data) print?.(data.printed);
      // After a trap, the compiler's memory is in no known state.
      else if ("trouble" in data) this.stop(data.trouble);
      else this.#finish?.(data);
    };
    this.#worker.postMessage(job);
  }

  /** Ends the worker, and answers its job with this. @param {string} trouble */
  stop(trouble) {
    this.#worker?.terminate();
    this.#worker = null;
    this.#finish?.({ trouble });
  }
}

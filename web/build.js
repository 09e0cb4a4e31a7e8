// Builds the playground: the compiler as WebAssembly, the scripts and the styles, all in one file.

import { spawnSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { buildSync } from "esbuild";

const MOST_BYTES = 4_000_000;

const web = fileURLToPath(new URL(".", import.meta.url));
const target = join(web, "../target/playground");
const bindings = join(target, "bindings");
const output = join(web, "../target/playground.html");

/** @param {string} path */
const read = (path) => readFileSync(join(web, path), "utf8");

/** @param {string} command @param {...string} rest */
function cargo(command, ...rest) {
  const { status, error } = spawnSync("cargo", [command, "--target-dir", target, ...rest], { cwd: join(web, "wasm"), stdio: "inherit" });
  if (error) throw error;
  // Cargo has said what is wrong.
  if (status !== 0) process.exit(1);
}

/** Leaves the compiler, and the JavaScript that calls it, in `bindings`. */
function compileWasm() {
  // This makes Cargo take the libraries in the versions that syforth is tested with.
  copyFileSync(join(web, "../Cargo.lock"), join(web, "wasm/Cargo.lock"));
  cargo("build", "--release", "--target", "wasm32-unknown-unknown");
  cargo("run", "--package", "bind", join(target, "wasm32-unknown-unknown/release/syforth_wasm.wasm"), bindings);
}

/** A module with all that it imports, as one script. @param {string} entry */
function bundle(entry) {
  const { outputFiles } = buildSync({
    entryPoints: [join(web, entry)],
    alias: { "syforth-wasm": join(bindings, "syforth_wasm.js") },
    bundle: true,
    minify: true,
    write: false,
  });
  return outputFiles[0].text;
}

if (!process.argv.includes("--scripts-only")) compileWasm();

/** What goes in place of each `{{ name }}` in the page. @type {Record<string, string>} */
const parts = {
  style: read("views/graph.css") + read("views/page.css") + read("playground/playground.css"),
  frame: read("views/frame.html"),
  wasm: gzipSync(readFileSync(join(bindings, "syforth_wasm_bg.wasm")), { level: 9 }).toString("base64"),
  worker: bundle("playground/worker.js"),
  script: bundle("playground/main.js"),
};
const page = read("playground/playground.html").replace(/\{\{ (\w+) \}\}/g, (_, name) => parts[name]);
const bytes = Buffer.byteLength(page);
if (bytes > MOST_BYTES) throw new Error(`the playground has ${bytes} bytes, and its limit is ${MOST_BYTES}`);
writeFileSync(output, page);
console.log(`Wrote ${output}: ${(bytes / 1e6).toFixed(2)} MB.`);

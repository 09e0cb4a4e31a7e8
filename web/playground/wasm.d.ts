// The module that wasm-bindgen makes of `wasm/src/lib.rs`.
declare module "syforth-wasm" {
  export function initSync(options: { module: WebAssembly.Module }): void;
  export function explain(work: string, needs: string, func: number): string;
  export function run(work: string, output: { print(bytes: Uint8Array): boolean }): string;
}

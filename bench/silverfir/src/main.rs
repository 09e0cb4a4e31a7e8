//! Calls the export `run` of a WebAssembly module and prints its result.

use sf_nano_core::{Config, Engine, Instance, Value};

fn main() {
    let path = std::env::args_os().nth(1).expect("usage: silverfir MODULE.wasm");
    let wasm = std::fs::read(path).expect("a readable module");
    let engine = Engine::new(Config::new()).expect("a valid configuration");
    let mut instance = Instance::new(&engine, &wasm, &[]).expect("a valid module");
    let run = instance.get_func("run").expect("an export named `run`");
    let mut results = [Value::I32(0)];
    instance.call(&run, &[], &mut results).expect("a run with no trap");
    let [Value::I32(hash)] = results else { panic!("`run` returns an i32") };
    println!("{hash}");
}

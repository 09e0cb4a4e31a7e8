//! `bind IN.wasm FOLDER` does what the `wasm-bindgen` command does. That command must be of
//! the same version as the library, and this way Cargo sees to it.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [wasm, folder] = arguments.as_slice() else {
        return Err("usage: bind IN.wasm FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).web(true)?.omit_default_module_path(true).remove_name_section(true);
    Ok(bindgen.generate(folder)?)
}

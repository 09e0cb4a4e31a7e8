//! The modules stand in layers, and each imports only from the layers before its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::support::root;

const LAYERS: &[&[&str]] = &[
    &["source"],
    &["diagnostic"],
    &["ir"],
    &["analysis", "control"],
    &["optimize", "llvm"],
    &["threaded"],
    &["forth"],
    &["sysy"],
    &["program"],
    &["inspect", "suite"],
    &["cli"],
];

fn layer(module: &str) -> usize {
    let found = LAYERS.iter().position(|layer| layer.contains(&module));
    found.unwrap_or_else(|| panic!("`{module}` is in no layer"))
}

#[test]
fn a_module_imports_only_from_earlier_layers() {
    for module in LAYERS.concat() {
        for (file, imported) in imports(&root().join("src").join(module)) {
            let is_allowed = imported == module || layer(&imported) < layer(module);
            assert!(is_allowed, "{file} imports `{imported}`");
        }
    }
}

#[test]
fn every_module_is_in_a_layer() {
    let library = fs::read_to_string(root().join("src/lib.rs")).unwrap();
    let modules = library.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
    // That one only passes on names from the others.
    let modules = modules.filter(|&module| module != "internal");
    assert_eq!(modules.map(layer).count(), LAYERS.concat().len());
}

#[test]
fn the_ast_lowering_owes_nothing_to_the_control_flow_stack() {
    let imports = imports(&root().join("src/sysy/ast"));
    assert!(imports.iter().any(|(_, imported)| imported == "ir"));
    for (file, imported) in imports {
        assert!(imported != "control" && imported != "forth", "{file} imports `{imported}`");
    }
}

#[test]
fn the_files_of_a_module_import_each_other_in_no_circle() {
    let sysy = ["sysy/syntax", "sysy/check", "sysy/single_pass", "sysy/checked", "sysy/runtime"];
    let suite = ["suite", "suite/generate", "suite/reduce"];
    for module in ["cli", "forth", "llvm"].into_iter().chain(sysy).chain(suite) {
        let mut needs = BTreeMap::<String, Vec<String>>::new();
        for entry in fs::read_dir(root().join("src").join(module)).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            let whole_path = format!("crate::{}::", module.replace('/', "::"));
            let named = [named_after("super::", &path), named_after(&whole_path, &path)];
            let others = named.concat().into_iter().map(|(_, it)| it).filter(|it| *it != name);
            needs.entry(name.clone()).or_default().extend(others);
        }
        assert!(needs.len() > 5);
        // What is left after taking away, again and again, a file that needs none of the rest.
        while let Some(leaf) =
            needs.keys().find(|&name| !needs[name].iter().any(|it| needs.contains_key(it)))
        {
            needs.remove(&leaf.clone());
        }
        assert!(needs.is_empty(), "a circle in `{module}`, among {:?}", needs.keys());
    }
}

/// Each file under `folder`, with each module that its code names after `crate::`.
fn imports(folder: &Path) -> Vec<(String, String)> {
    named_after("crate::", folder)
}

/// Unit tests may compile their input with a later layer, so they are left out.
fn named_after(prefix: &str, folder: &Path) -> Vec<(String, String)> {
    let mut imports = Vec::new();
    for entry in WalkDir::new(folder) {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "rs") || path.ends_with("tests.rs")
        {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code: String = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        let named = code.split(prefix).skip(1).flat_map(first_segments);
        imports.extend(named.map(|module| (path.display().to_string(), module)));
    }
    imports
}

/// `a` of `a::b`, or `a` and `c` of `{a::{b}, c}`.
fn first_segments(path: &str) -> Vec<String> {
    let name = |text: &str| -> String {
        text.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect()
    };
    if !path.starts_with('{') {
        return vec![name(path)];
    }
    let (mut depth, mut names) = (0, Vec::new());
    for (at, character) in path.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (depth, character) {
            (0, _) => break,
            (1, '{' | ',') => names.push(name(&path[at + 1..])),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

//! Each pass of the optimiser opens with a function, and its IR before and after. They are true.

use std::collections::BTreeMap;
use std::fs;

use syforth::Target;
use syforth::internal::optimize;
use syforth::ir::{Module, Printer};
use syforth::source::Sources;

use crate::support::root;

/// The IR of `f`, without its first line, its slots and its last line.
fn listing(module: &Module) -> Vec<String> {
    let f = module.functions.values().find(|function| &module.names[function.name] == "f");
    let text = Printer::new(module, f.unwrap()).to_string();
    let lines = text.lines().skip(1).filter(|line| !line.starts_with("  slot") && *line != "}");
    lines.map(str::to_owned).collect()
}

/// The name of each pass that runs on a program, with the IR of `f` after it.
fn stages(source: &str, target: Target) -> Vec<(String, Vec<String>)> {
    let main = if source.contains("main") { "" } else { "int main() { return 0; }" };
    let mut sources = Sources::default();
    let file = sources.add("example.sy", format!("{source}\n{main}")).unwrap();
    let mut module =
        syforth::sysy::compile(&mut sources, &file, &Default::default()).module.unwrap();
    let mut stages = vec![("lowering".to_owned(), listing(&module))];
    let mut watch = |pass: &str, module: &Module| stages.push((pass.to_owned(), listing(module)));
    optimize(&mut module, target, Some(&mut watch));
    stages
}

/// The lines of the first code block in this language, in the comment that opens a file.
fn block<'a>(file: &'a str, language: &str) -> Vec<&'a str> {
    let comment = file.lines().map_while(|line| line.strip_prefix("//!"));
    let lines = comment.skip_while(|line| *line != format!(" ```{language}")).skip(1);
    lines.take_while(|line| *line != " ```").map(|line| &line[1..]).collect()
}

#[test]
fn each_pass_does_what_its_example_shows() {
    let mut passes = BTreeMap::new();
    for target in [Target::Machine, Target::Threaded] {
        passes.extend(stages("void f() {}", target).into_iter().skip(1).map(|it| (it.0, target)));
    }
    assert!(passes.len() > 20);
    // `simplify` only repeats three others.
    for (pass, &target) in passes.iter().filter(|&(pass, _)| pass != "simplify") {
        let path = root().join("src/optimize").join(pass.replace(' ', "_"));
        let file = fs::read_to_string(path.with_extension("rs"))
            .or_else(|_| fs::read_to_string(path.join("mod.rs")))
            .unwrap();
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for line in &block(&file, "text")[1..] {
            let (left, right) = line.split_once('│').unwrap();
            before.extend(Some(left.trim_end()).filter(|it| !it.is_empty()));
            after.extend(right.strip_prefix(' '));
        }
        let stages = stages(&block(&file, "c").join("\n"), target);
        let step = stages.windows(2).find(|pair| pair[1].0 == *pass && pair[0].1 != pair[1].1);
        let step = step.unwrap_or_else(|| panic!("`{pass}` leaves its example as it is"));
        assert_eq!(step[0].1, before, "before {pass}");
        assert_eq!(step[1].1, after, "after {pass}");
    }
}

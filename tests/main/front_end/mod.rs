//! The SysY front end, under both lowerings.

mod derivations;
mod diagnostics;
mod dialects;
mod error_task;
mod language;
mod limits;
mod lints;
mod lowering;
mod recovery;
mod words;

use syforth::source::Sources;
use syforth::sysy::{self, Compilation, Dialect, Lowering, Options};

use crate::support::Folder;

const LOWERINGS: [&str; 2] = ["single-pass", "ast"];

fn compile(source: &str, options: &Options) -> (Compilation, Sources) {
    let mut sources = Sources::default();
    let file = sources.add("prog.sy", source.to_owned()).unwrap();
    (sysy::compile(&mut sources, &file, options), sources)
}

/// The diagnostics as text, which must be the same under both lowerings.
#[track_caller]
fn diagnose(source: &str, dialect: Dialect) -> String {
    let [single_pass, ast] = [Lowering::SinglePass, Lowering::Ast].map(|lowering| {
        let (compilation, sources) =
            compile(source, &Options { lowering, dialect, ..Options::default() });
        let rendered = compilation.diagnostics.iter().map(|it| it.render(&sources) + "\n\n");
        rendered.collect::<String>()
    });
    assert!(single_pass == ast, "{source}\n--- single pass:\n{single_pass}--- AST:\n{ast}");
    single_pass
}

/// What a program prints, which must be the same under both lowerings.
#[track_caller]
fn output(source: &str) -> String {
    let folder = Folder::new().file("prog.sy", source);
    let [single_pass, ast] = LOWERINGS
        .map(|lowering| folder.syforth(&["run", "--lowering", lowering, "prog.sy"]).success());
    assert_eq!(single_pass, ast);
    single_pass
}

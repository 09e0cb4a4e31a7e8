use std::fs;

use crate::support::{Folder, root};

/// The code blocks of one language in a page.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// Each command in a page runs on that page's first program.
#[test]
fn the_examples_print_what_the_docs_show() {
    for name in [
        "tour.md",
        "machine-code.md",
        "trace.md",
        "typing.md",
        "analyses.md",
        "diagnostics.md",
        "watching.md",
        "quick-start.zh.md",
    ] {
        let page = fs::read_to_string(root().join("docs").join(name)).unwrap();
        let examples = blocks(&page, "console");
        assert!(!examples.is_empty(), "{name}");
        for example in examples {
            let (command, shown) = example.split_once('\n').unwrap();
            let args: Vec<&str> = command.strip_prefix("$ syforth ").unwrap().split(' ').collect();
            let folder = Folder::new().file(args[args.len() - 1], blocks(&page, "c")[0]);
            let ran = folder.syforth(&args);
            // The reports of `run` go to stderr.
            let printed = if args[0] == "run" { ran.stderr } else { ran.stdout };
            assert_eq!(printed, shown, "{command}");
        }
    }
}

#[test]
fn the_tour_quotes_the_source_as_it_is() {
    let read = |path: &str| fs::read_to_string(root().join(path)).unwrap();
    let tour = read("docs/tour.md");
    assert!(read("words/sysy.fs").contains(blocks(&tour, "forth")[0]));
    let handlers = read("src/threaded/interpreter/statement.rs").replace("        ", "");
    assert!(handlers.contains(blocks(&tour, "rust")[0]));
}

//! Large programs compile in both lowerings, and those past a limit are refused.

use syforth::internal::{MAX_NESTING, MAX_RANK};
use syforth::sysy::Dialect::Full;
use syforth::sysy::{Lowering, Options};

use super::{compile, diagnose};

fn in_main(statements: &str) -> String {
    format!(
        "int f(int v) {{ return v; }}\nint main() {{ int x = 1, a[1] = {{}};\n{statements}\nreturn 0; }}"
    )
}

/// The ways to nest, each `depth` deep.
fn nests(depth: usize) -> [String; 8] {
    let nest =
        |open: &str, core: &str, close: &str| open.repeat(depth) + core + &close.repeat(depth);
    [
        nest("{", "x = 2;", "}"),
        nest("if (x) {", "x = 2;", "}"),
        nest("for (;;) ", "break;", ""),
        nest("if (x == 0) x = 2; else ", ";", ""),
        format!("x = {};", nest("-(", "x", ")")),
        format!("x = {};", nest("f(a[", "0", "])")),
        format!("x = {};", nest("!(x && ", "x", ")")),
        format!("x = {};", nest("x + (x || ", "x", ")")),
    ]
}

#[track_caller]
fn assert_compiles(statements: &str) {
    for lowering in [Lowering::SinglePass, Lowering::Ast] {
        let options = Options { lowering, tree: true, ..Options::default() };
        let (compilation, _) = compile(&in_main(statements), &options);
        assert_eq!(compilation.diagnostics, []);
        assert!(compilation.tree.len() < 100 * statements.len());
    }
}

#[test]
fn ten_thousand_levels_compile() {
    nests(10_000).iter().for_each(|statements| assert_compiles(statements));
}

#[test]
fn nesting_past_the_limit_is_one_error() {
    let lists = format!("int v[1] = {}1;", "{".repeat(MAX_NESTING as usize + 1));
    for statements in nests(MAX_NESTING as usize + 1).into_iter().step_by(3).chain([lists]) {
        let text = diagnose(&in_main(&statements), Full);
        assert!(text.starts_with("error: this is nested too deeply: the limit is 30000 levels"));
        assert_eq!(text.matches("error").count(), 1);
    }
}

#[test]
fn long_chains_are_not_nesting() {
    let length = 2 * MAX_NESTING as usize;
    assert_compiles(&format!("x = x{};", " + x".repeat(length)));
    assert_compiles(&format!("if (x{}) x = 2;", " && x".repeat(length)));
    assert_compiles(&format!("while (x) {{ {} }}", "if (x) break;".repeat(length)));
}

#[test]
fn an_array_has_a_limited_rank() {
    assert_compiles(&format!("int v{};", "[1]".repeat(MAX_RANK)));
    let text = diagnose(&in_main(&format!("int v{};", "[1]".repeat(MAX_RANK + 1))), Full);
    assert!(text.starts_with("error: too many dimensions: the limit is 256"), "{text}");
}

#[test]
fn a_large_globals_initialiser_is_as_small_as_its_text() {
    let source = "int big[1000][1000][500] = {{}, {{0, 7}}};\nint main() { return 0; }";
    let module = compile(source, &Options::default()).0.module.unwrap();
    let global = module.globals.values().next().unwrap();
    assert_eq!(global.init, [(500_001, syforth::ir::Const::Int(7))]);
}

#[cfg(target_os = "linux")]
#[test]
fn under_a_memory_cap_a_small_program_runs_and_a_large_one_is_refused() {
    use super::LOWERINGS;
    use crate::support::{Folder, finish};

    let folder = Folder::new()
        .file("small.sy", in_main("putint(x);"))
        .file("large.sy", in_main(&"x = x + 1;\n".repeat(700_000)))
        .file("dense.sy", in_main(&"x||x;".repeat(300_000)));
    for lowering in LOWERINGS {
        let run = |name| {
            let mut shell = assert_cmd::Command::new("sh");
            shell.args(["-c", "ulimit -v 200000 && exec \"$@\"", "sh", crate::support::binary()]);
            finish(shell.args(["run", "--lowering", lowering]).arg(folder.path(name)))
        };
        assert_eq!(run("small.sy").success(), "1");
        assert!(run("large.sy").failure(1).contains("not enough memory"));
        assert!(run("dense.sy").failure(1).contains("memory"));
    }
}

#[test]
#[ignore = "slow in a debug build"]
fn very_long_programs_run() {
    let programs = [
        (format!("while (1) {{ {} x = 7; break; }}", "if (x == 0) break;\n".repeat(200_000)), "7"),
        (format!("if (x{}) x = 7;", " && x".repeat(200_000)), "7"),
        (format!("x = x{};", " + x".repeat(299_999)), "300000"),
        (format!("{} x = 7;", "if (x == 0) x = 2; else ".repeat(9000)), "7"),
    ];
    for (statements, printed) in programs {
        assert_eq!(super::output(&in_main(&(statements + "putint(x);"))), printed);
    }
}

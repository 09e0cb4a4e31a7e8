//! Runs everything in `test_case`, down each path.

use crate::support::{Folder, root, syforth, sysy};

/// Returns the last line, which is the count.
fn passes(options: &[&str]) -> String {
    let report = syforth(&[&["test", "test_case", "--timeout", "600"], options].concat()).success();
    report.lines().last().unwrap().to_owned()
}

#[test]
fn the_cases_pass_optimised() {
    assert!(passes(&[]).ends_with(" passed, 0 failed"));
}

#[test]
fn the_cases_pass_as_lowered() {
    passes(&["-O0"]);
}

#[test]
fn the_cases_pass_by_the_ast_lowering() {
    passes(&["--via", "ast", "--skip", ".fs"]);
}

#[test]
fn the_sound_cases_pass_with_checks() {
    passes(&["--checked", "--skip", "faults", "--skip", "short_input", "--skip", ".fs"]);
}

#[test]
#[ignore = "needs clang"]
fn the_cases_pass_as_native_executables() {
    passes(&["--via", "llvm"]);
}

#[test]
fn a_fault_shows_its_line_its_calls_and_what_to_do() {
    for name in ["through_parameter", "getarray_overrun", "division_by_zero"] {
        let read =
            |extension| std::fs::read(root().join(format!("test_case/faults/{name}.{extension}")));
        let folder = Folder::new().file("prog.sy", read("sy").unwrap());
        let run = |level| {
            folder.syforth_with_input(&["run", level, "prog.sy"], read("in").unwrap_or_default())
        };
        assert_eq!(run("-O0"), run("-O1"));
        insta::assert_snapshot!(name, run("-O1").failure(70));
    }
}

#[test]
fn a_full_stack_counts_the_recursion() {
    let source =
        "int dive(int n) { int ballast[50000]; ballast[n] = n; return dive(n + 1) + ballast[n]; }
                  int main() { return dive(0); }";
    let report = sysy(&["run"], source).failure(70);
    assert!(
        report.contains("the call stack is full") && report.contains(" calls deep"),
        "{report}"
    );
}

#[test]
fn the_timers_report_their_lines_on_stderr() {
    let report = syforth(&["run", "test_case/library/timers.sy"]).failure(0);
    let starts: Vec<_> = report.lines().map(|line| line.split_once("0H-").unwrap().0).collect();
    assert_eq!(starts, ["Timer@0003-0005: ", "TOTAL: "]);
}

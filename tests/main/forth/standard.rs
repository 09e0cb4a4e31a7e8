//! Programs that others wrote.

use std::fs;

use crate::support::{Folder, root, syforth};

const MODES: [&str; 3] = ["-O0", "--dynamic=never", "--dynamic=always"];

/// Runs a suite in a copy of its folder.
fn run_suite(folder: &str, driver: &str, mode: &str) -> String {
    let files = fs::read_dir(root().join("../shared/forth").join(folder)).unwrap();
    let copy = files.map(Result::unwrap).fold(Folder::new(), |copy, file| {
        copy.file(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap())
    });
    copy.syforth_with_input(&["run", mode, driver], "a line\n").success()
}

#[test]
#[ignore = "needs ../shared"]
fn the_floating_point_suite_finds_no_error_defect_or_flaw() {
    for mode in MODES {
        let shown = run_suite("suite-fp", "runfptests.fth", mode);
        assert!(!shown.contains("INCORRECT") && !shown.contains("WRONG NUMBER"), "{shown}");
        let counts: Vec<_> = shown.lines().filter(|line| line.contains("#ERRORS")).collect();
        assert!(
            !counts.is_empty() && counts.iter().all(|it| it.trim_end().ends_with(" 0")),
            "{shown}"
        );
        assert!(shown.contains("No failures, defects nor flaws have been discovered"), "{shown}");
        assert!(shown.contains("FP tests finished"), "{shown}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_row_of_the_forth_2012_suite_has_no_errors() {
    const ROWS: [&str; 13] = [
        "Core",
        "Core extension",
        "Block",
        "Double number",
        "Exception",
        "Facility",
        "File-access",
        "Locals",
        "Memory-allocation",
        "Programming-tools",
        "Search-order",
        "String",
        "Total",
    ];
    for mode in MODES {
        let shown = run_suite("suite", "runtests.fth", mode);
        let (_, report) = shown.rsplit_once("Word Set             Errors").unwrap();
        let rows = report.lines().filter_map(|line| line.trim().rsplit_once("  "));
        let rows: Vec<_> = rows.map(|(name, errors)| (name.trim(), errors)).collect();
        assert_eq!(rows, ROWS.map(|name| (name, "0")), "{shown}");
        assert!(shown.contains("0 tests failed out of"), "{shown}");
        assert!(shown.trim_end().ends_with("Forth tests completed"), "{shown}");
    }
}

#[test]
#[ignore = "needs Debian's gforth"]
fn gforths_benchmarks_compute_what_they_do_in_gforth() {
    let matrix = "main 0 imr mat-byte-size mybounds :noname do 3 * i @ + cell +loop ; execute .";
    for (name, code) in [
        ("siev", "main primes ."),
        ("bubble", "main list ? list 3000 cells + ?"),
        ("matrix", matrix),
        ("fib", "main 25 fib ."),
    ] {
        let file = format!("/usr/share/gforth/0.7.3/{name}.fs");
        let mut gforth = std::process::Command::new("gforth");
        let expected = gforth.args([&file, "-e", code, "-e", "bye"]).output().unwrap().stdout;
        assert!(!expected.is_empty(), "gforth could not run {file}");
        assert_eq!(syforth(&["run", &file, "-e", code]).success().as_bytes(), expected, "{name}");
    }
}

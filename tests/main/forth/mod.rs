//! Forth as its users meet it.

mod control_flow;
mod exceptions;
mod files;
mod floats;
mod generated;
mod generator;
mod gforth_words;
mod prompt;
mod return_addresses;
mod scripts;
mod standard;
#[cfg(unix)]
mod terminal;
mod words;

use crate::support::{Folder, Ran, syforth};

/// Runs Forth code plainly, as usual, and as machine code, which must agree in everything.
#[track_caller]
fn run(code: &str) -> Ran {
    let ran = syforth(&["run", "-e", code]);
    for mode in ["-O0", "--dynamic=always"] {
        assert_eq!(ran, syforth(&["run", mode, "-e", code]), "{mode} differs on: {code}");
    }
    ran
}

#[track_caller]
fn output(code: &str) -> String {
    run(code).success()
}

/// Checks what each piece of code prints. They run in one system, each on a line of its own.
#[track_caller]
fn check_all(cases: &[(&str, &str)]) {
    compare(cases, &output(&script(cases)));
}

#[track_caller]
fn check_with_gforth(cases: &[(&str, &str)]) {
    compare(cases, &gforth(&script(cases)));
}

#[track_caller]
fn compare(cases: &[(&str, &str)], shown: &str) {
    for ((code, expected), line) in cases.iter().zip(shown.lines()) {
        assert_eq!(line, *expected, "{code}");
    }
    assert_eq!(shown.lines().count(), cases.len(), "{shown}");
}

fn script(cases: &[(&str, &str)]) -> String {
    cases.iter().map(|(code, _)| format!("{code} cr\n")).collect()
}

fn gforth(source: &str) -> String {
    let folder = Folder::new().file("g.fs", source);
    let mut gforth = std::process::Command::new("gforth");
    gforth.env("LC_ALL", "C.UTF-8");
    let ran = gforth.args(["-e", "warnings off"]).arg(folder.path("g.fs")).args(["-e", "bye"]);
    String::from_utf8(ran.output().unwrap().stdout).unwrap()
}

/// What each line reports on standard error, with its exit status.
fn reports(lines: &[&str]) -> String {
    let report = |line: &&str| {
        let Ran { stderr, status, .. } = run(line);
        format!("{stderr}[status {status}]\n")
    };
    lines.iter().map(report).collect::<Vec<_>>().join("\n")
}

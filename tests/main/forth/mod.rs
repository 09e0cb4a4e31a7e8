//! Forth as its users meet it.

mod control_flow;
mod exceptions;
mod generated;
mod prompt;
mod standard;
mod words;

use crate::support::{Ran, syforth};

/// Runs Forth code at both levels of optimisation, which must agree in everything.
#[track_caller]
fn run(code: &str) -> Ran {
    let ran = syforth(&["run", "-e", code]);
    assert_eq!(ran, syforth(&["run", "-O0", "-e", code]), "-O1 and -O0 differ on: {code}");
    ran
}

#[track_caller]
fn output(code: &str) -> String {
    run(code).success()
}

/// What each line reports on standard error, with its exit status.
fn reports(lines: &[&str]) -> String {
    let report = |line: &&str| {
        let Ran { stderr, status, .. } = run(line);
        format!("{stderr}[status {status}]\n")
    };
    lines.iter().map(report).collect::<Vec<_>>().join("\n")
}

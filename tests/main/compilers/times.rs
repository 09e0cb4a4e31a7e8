//! `--against` and `--baseline`. These programs only claim their times, so nothing is timed.

use super::*;

/// A compiler whose program says that its timers ran for this many seconds.
fn taking(seconds: u32) -> String {
    format!("echo 'echo Timer@0001-0002 >&2; echo TOTAL: 0H-0M-{seconds}S-0us >&2'")
}

fn folder() -> Folder {
    case("int main() { return 0; }", "0\n")
}

#[test]
fn two_compilers_are_compared_by_their_timers() {
    let compare = |theirs: &str| {
        let args = ["test", "a.sy", "--with", &taking(2), "--against", theirs, "--runner", "sh"];
        run(&folder(), &args).success()
    };
    let expected = "a.sy: passed, ratio 0.250: timers 2.0000 s against 8.0000 s\n\
                    geometric mean of 1 ratio: 0.250 (0 within the noise)\n1 passed, 0 failed\n";
    assert_eq!(compare(&taking(8)), expected);
    assert!(compare(&taking(2)).contains("s, within the noise\n"));
    assert!(compare("echo exit 9").contains("no ratio: the other compiler gives wrong status"));
}

#[test]
fn a_baseline_is_an_earlier_report() {
    let folder = folder();
    let args = ["test", "a.sy", "--with", &taking(4), "--runner", "sh", "--format", "json"];
    let earlier = run(&folder, &args).success();
    let folder = folder.file("earlier.json", earlier).file("b.sy", "int main() { return 0; }");
    let cases =
        judge(&folder, &["--with", &taking(6), "--runner", "sh", "--baseline", "earlier.json"]);
    assert_eq!(cases[0]["ratio"], 1.5);
    assert_eq!(cases[0]["run_times"].as_array().unwrap().len(), 5);
    assert_eq!(cases[1]["ratio"], Value::Null);
    assert!(
        run(&folder, &["test", ".", "--baseline", "a.sy"]).failure(1).contains("--format json")
    );
}

//! `syforth hunt`.

use std::fs;

use super::*;

/// The programs that a hunt left.
fn reports(planted: &Planted) -> Vec<String> {
    let paths =
        fs::read_dir(planted.folder.path("bugs")).unwrap().map(|entry| entry.unwrap().path());
    let programs = paths.filter(|path| path.extension().unwrap() == "sy");
    programs.map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn a_correct_compiler_leaves_no_report() {
    let folder = Folder::new();
    let args = [&["hunt", "--dir", "bugs", "--seed", "1", "--count", "3", "--input"], &CORRECT[..]];
    assert!(run(&folder, &args.concat()).success().starts_with("3 programs tested, 0 failed"));
}

#[test]
fn many_failures_with_one_cause_are_one_report() {
    let planted = Planted::new("crash");
    let ran = planted.run(&["hunt", "--dir", "bugs", "--seed", "0", "--count", "16"]);
    assert_eq!(ran.status, 1);
    assert!(ran.stdout.contains(": compile failure, in 4 programs\n"), "{}", ran.stdout);
    assert!(ran.stdout.contains("2 reduced: 1 report"), "{}", ran.stdout);
    assert!(planted.run(&["test", "bugs"]).stdout.ends_with("0 passed, 1 failed\n"));
}

#[test]
#[ignore = "slow"]
fn three_bugs_leave_three_to_six_reports() {
    let planted = Planted::new("minus,at-most,refusal");
    let ran = planted.run(&["hunt", "--dir", "bugs", "--seed", "0", "--count", "100"]);
    let reports = reports(&planted);
    assert!((3..=6).contains(&reports.len()), "{}", ran.stdout);
    for cause in ["const float", "<=", "else if"] {
        assert!(reports.iter().any(|report| report.contains(cause)), "{}", ran.stdout);
    }
}

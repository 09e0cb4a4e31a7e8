//! Nothing passes by accident, and a failure says all that is known of it.

use super::*;

const RETURNS_1: &str = "int main() { return 1; }";
const WRONG: [&str; 4] = ["--with", "echo 'int main() { return 99; }'", "--runner", "syforth run"];

#[test]
fn a_runners_own_error_is_not_the_expected_status() {
    let folder = case(RETURNS_1, "1\n").file("terse", "echo 'bad magic' >&2; exit 1");
    assert_eq!(verdicts(&folder, &CORRECT), ["passed"]);
    assert_eq!(
        verdicts(&folder, &["--with", "echo nonsense", "--runner", "syforth run"]),
        ["crash"]
    );
    for runner in ["sh terse", "false"] {
        assert_eq!(
            verdicts(&folder, &["--with", "cat", "--runner", runner]),
            ["crash"],
            "{runner}"
        );
    }
    // This one is silent, and ends with 1 on what it cannot run, but it does run programs.
    let folder = folder.file("quiet", "exec syforth run \"$1\" 2>/dev/null");
    assert_eq!(verdicts(&folder, &["--with", "cat", "--runner", "sh quiet"]), ["passed"]);
}

#[test]
fn a_crash_is_no_refusal() {
    for (compiler, verdict) in [
        ("exit 1", "passed"),
        ("exit 255", "passed"),
        ("sh -c 'kill -SEGV $$'; exit $?", "compile failure"),
        ("./absent", "compile failure"),
        ("echo \"thread 'main' panicked at src/main.rs:1:1\" >&2; exit 101", "compile failure"),
    ] {
        let folder = Folder::new().file("a.sy", "int").file("a.err", "").file("cc", compiler);
        assert_eq!(verdicts(&folder, &["--with", "sh cc {src} {out}"]), [verdict], "{compiler}");
    }
}

#[test]
fn a_result_with_no_source_is_reported() {
    let folder = case(RETURNS_1, "1\n").file("lost.out", "0\n").file("lost.sy.bak", "");
    let folder = folder.file("bin/a.out", "\x7FELF");
    let ran = folder.syforth(&["test", "."]);
    assert!(ran.stdout.starts_with("./lost.out: bad case\n"), "{}", ran.stdout);
    assert!(ran.stdout.ends_with("1 passed, 1 failed\n") && ran.status == 1);
    folder.syforth(&["test", ".", "--skip", "lost"]).success();
}

#[test]
fn a_case_that_reads_past_its_input_is_neither_sound_nor_blessed() {
    let source = "int main() { getint(); return getint(); }";
    let folder = Folder::new().file("a.sy", source).file("a.in", "5");
    assert_eq!(verdicts(&folder, &["--bless"]), ["fault"]);
    assert_eq!(judge(&folder.file("a.out", "0\n"), &WRONG)[0]["case_at_fault"], true);
}

#[test]
fn bless_writes_no_result_that_then_fails() {
    let marked = "int main() { putch(255); putch(254); putch(65); return 0; }";
    let folder = Folder::new().file("a.sy", marked);
    assert_eq!(verdicts(&folder, &["--bless"]), ["blessed"]);
    assert_eq!(verdicts(&folder, &[]), ["passed"]);

    // It prints 0 the first time, when the file is not there yet.
    let changing = r#"s" seen" file-status nip 0= . s" seen" w/o create-file 2drop"#;
    let folder = Folder::new().file("a.fs", changing);
    let ran = folder.syforth(&["test", "--bless", "a.fs"]);
    assert!(ran.stdout.contains("a second run would fail it"), "{}", ran.stdout);
    assert!(!folder.path("a.out").exists());
}

#[test]
fn a_failure_says_what_the_case_asks_beyond_plain_sysy() {
    for (body, note) in [
        ("for (;;) break;", "an extension of SysY 2022 on line 1: `for`"),
        ("int a[4000000] = {}; a[getch() + 1] = 1;", "more than the usual 8 MB of stack"),
        ("float x = 0.7; if (x == 0.7);", "`0.7` is a double in C"),
        ("int x = 0xF0000000 / 16;", "`0xF0000000` is unsigned in C"),
        ("int x = 1; x = --x;", "`--` changes its operand in C"),
        ("// \\\n", "a comment that ends in a backslash"),
    ] {
        let reason = reason(&case(&format!("int main() {{ {body} return 0; }}"), "0\n"), &WRONG);
        assert!(reason.contains(note), "{reason}");
        assert_eq!(reason.matches("note: ").count(), 1, "{reason}");
    }
}

#[test]
fn a_failure_shows_what_was_said_and_printed() {
    let compiler = "echo 'spilling' >&2; echo 'echo so far; echo stuck >&2; sleep 60' > \"$2\"";
    let folder = case(RETURNS_1, "1\n").file("cc", compiler);
    let options = ["--with", "sh cc {src} {out}", "--runner", "sh", "--timeout", "2"];
    let reason = reason(&folder, &options);
    for evidence in ["\"so far\"", "on stderr:\n  stuck", "on stderr:\n  spilling"] {
        assert!(reason.contains(evidence), "{reason}");
    }
}

#[test]
fn the_command_that_is_shown_repeats_the_failure() {
    let folder = Folder::new().file("it's/a b.sy", RETURNS_1).file("other.sy", RETURNS_1);
    let first = &judge(&folder, &WRONG)[0];
    let mut shell = assert_cmd::Command::new("sh");
    shell.args(["-c", first["repeat"].as_str().unwrap()]).env("PATH", path_with_syforth());
    let again = finish(shell.current_dir(folder.path("")));
    assert!(again.stdout.contains("expected exit status 1, found 99"), "{again:?}");
    assert!(again.stdout.ends_with("0 passed, 1 failed\n"));
}

#[test]
fn only_a_failed_case_has_its_files_kept() {
    let folder = case(RETURNS_1, "1\n").file("b.sy", "int main() { return 99; }");
    let options = [&WRONG[..], &["--keep", "kept"]].concat();
    for _ in 0..2 {
        assert_eq!(verdicts(&folder, &options), ["wrong status", "passed"]);
    }
    assert_eq!(folder.read("kept/a.sy.kept/output"), "int main() { return 99; }\n");
    assert_eq!(std::fs::read_dir(folder.path("kept")).unwrap().count(), 1);
}

#[test]
fn our_own_time_out_shows_the_line_that_was_running() {
    let folder = case("int main() {\n  putint(7);\n  while (1);\n}", "0\n");
    let reason = reason(&folder, &["--timeout", "1"]);
    assert!(reason.contains("a second run was here after 1 s\n --> ./a.sy:"), "{reason}");
}

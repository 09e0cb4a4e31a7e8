//! `syforth test`.

use insta::assert_snapshot;
use serde_json::Value;

use crate::support::Folder;

const ECHO: &str = "int main() { putint(getint()); putch(10); putint(2); return 3; }";
const UNSET: &str = "int main() { int x; return x; }";
const REFUSED: &str = "int main() {\n  return missing;\n}";

fn echo(folder: Folder, name: &str, transcript: impl AsRef<[u8]>) -> Folder {
    let file = |extension| format!("{name}.{extension}");
    folder.file(&file("sy"), ECHO).file(&file("in"), "1").file(&file("out"), transcript)
}

/// The cases of a JSON report.
fn judge(folder: &Folder, options: &[&str]) -> Vec<Value> {
    let ran = folder.syforth(&[&["test", ".", "--format", "json"], options].concat());
    let document: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    assert_eq!(
        ran.status != 0,
        document["failed"] != 0 || document["passed"] == 0 && document["blessed"] == 0
    );
    document["cases"].as_array().unwrap().clone()
}

fn verdicts(folder: &Folder, options: &[&str]) -> Vec<String> {
    judge(folder, options).iter().map(|case| case["verdict"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_failure_is_explained_before_the_count() {
    let mut folder = Folder::new().file("no_out.sy", ECHO);
    for (name, transcript) in [
        ("deep/right", "1\n2\n3\n"),
        ("joined", "1\n23\n"),
        ("longer", "1\n2\n2\n3\n"),
        ("output", "1\n2 \n3\n"),
        ("status", "1\n2\n4\n"),
    ] {
        folder = echo(folder, name, transcript);
    }
    let ran = folder.syforth(&["test", "."]);
    assert_eq!(ran.status, 1);
    assert_snapshot!(ran.stdout);
}

#[test]
fn finding_nothing_to_test_is_a_failure() {
    let folder =
        Folder::new().file("notes/a.txt", "").file("notes/words.fs", "").file("bare/a.sy", ECHO);
    assert!(folder.syforth(&["test", "notes"]).failure(1).contains("found no test case"));
    assert!(folder.syforth(&["test", "absent"]).failure(1).contains("cannot read `absent`"));
    assert!(folder.syforth(&["test", "bare"]).failure(1).contains("nothing was tested"));
    assert!(folder.syforth(&["test", "bare", "--filter", "b.sy"]).failure(1).contains("filters"));
}

#[test]
fn filters_choose_by_path() {
    let folder =
        ["ab", "ac", "b"].iter().fold(Folder::new(), |folder, name| echo(folder, name, "1\n2\n3"));
    let cases = judge(&folder, &["--filter", "a", "--skip", "c"]);
    assert_eq!(cases.len(), 1);
    assert!(cases[0]["name"].as_str().unwrap().ends_with("ab.sy"));
}

#[test]
fn files_are_read_as_people_save_them() {
    let utf16 = |text: &str| {
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let folder = echo(Folder::new(), "测试 一/a b", "\u{FEFF}1\r\n2\r\n3")
        .file("测试 一/a b.in", utf16("1\r\n"));
    let folder = echo(folder, "-dash", utf16("1\r\n2\r\n3\r\n")).file("-dash.in", "\u{FEFF}1");
    let folder = folder.file("gbk.sy", "int main() { putch(getch()); return getch(); }");
    let folder = folder.file("gbk.in", b"\xC4\xE3").file("gbk.out", b"\xC4\n227\n");
    assert_eq!(verdicts(&folder, &[]), ["passed"; 3]);
    folder.syforth(&["test", "--", "-dash.sy"]).success();
}

#[test]
fn an_err_file_asks_for_an_error_on_its_line() {
    let faults = "int main() {\n  return 1 / getint();\n}";
    let mut folder = Folder::new();
    let cases = [
        (REFUSED, Some("2\n"), None, "passed"),
        (REFUSED, Some(""), None, "passed"),
        (REFUSED, Some("3\n"), None, "wrong error"),
        (REFUSED, Some("two"), None, "bad case"),
        (REFUSED, None, Some("1\n"), "compile failure"),
        ("int main() { return 1; }", Some(""), None, "wrong error"),
        (faults, Some("2"), Some("70\n"), "passed"),
        (faults, Some("2"), None, "wrong error"),
        (faults, None, Some("70\n"), "fault"),
        ("int main() { return 70; }", Some("1"), Some("70\n"), "wrong error"),
    ];
    for (index, (source, error, transcript, _)) in cases.iter().enumerate() {
        for (extension, text) in [("sy", Some(*source)), ("err", *error), ("out", *transcript)] {
            if let Some(text) = text {
                folder = folder.file(&format!("{index}.{extension}"), text);
            }
        }
    }
    assert_eq!(verdicts(&folder, &[]), cases.map(|case| case.3));
}

#[test]
fn reject_expects_every_program_to_be_refused() {
    let folder = Folder::new().file("a.sy", REFUSED).file("b.sy", ECHO);
    assert_eq!(verdicts(&folder, &["--reject"]), ["passed", "wrong error"]);
}

#[test]
fn endless_programs_are_stopped() {
    let case = |source| Folder::new().file("a.sy", source).file("a.out", "0\n");
    assert_eq!(verdicts(&case("int main() { while (1); }"), &["--timeout", "0.2"]), ["time-out"]);
    assert_eq!(
        verdicts(&case("int main() { while (1) putint(1234567890); }"), &[]),
        ["wrong output"]
    );
}

#[test]
fn bless_writes_only_what_a_checked_run_gives() {
    let folder = echo(Folder::new(), "differs", "7\n").file("new.sy", ECHO).file("unset.sy", UNSET);
    let folder = folder.file("new.in", "0");
    let folder = echo(folder, "same", "1\r\n2\r\n3");
    assert_eq!(verdicts(&folder, &["--bless"]), ["wrong output", "blessed", "passed", "fault"]);
    assert_eq!((&*folder.read("new.out"), &*folder.read("differs.out")), ("0\n2\n3\n", "7\n"));

    assert_eq!(
        verdicts(&folder, &["--bless", "--overwrite"]),
        ["blessed", "passed", "passed", "fault"]
    );
    assert_eq!(
        (&*folder.read("differs.out"), &*folder.read("same.out")),
        ("1\n2\n3\n", "1\r\n2\r\n3")
    );
    assert!(!folder.path("unset.out").exists());
}

#[test]
fn junit_keeps_names_and_output_as_text() {
    let folder = echo(Folder::new(), "a&b", "]]></failure>\x01\n3\n").file("skipped.sy", ECHO);
    folder.syforth(&["test", "a&b.sy", "skipped.sy", "--junit", "report.xml"]).failure(1);
    let report = folder.read("report.xml");
    let timeless: Vec<_> = report
        .split(" time=\"")
        .map(|piece| piece.trim_start_matches(|c| "0123456789.".contains(c)))
        .collect();
    assert_snapshot!(timeless.join(" time=\""));
    assert!(
        folder.syforth(&["test", ".", "--junit", "a&b.out"]).failure(2).contains("is an input")
    );
}

/// The compilers here are shell scripts, and so are most of the executables that they make.
#[cfg(unix)]
mod with_a_compiler {
    use super::*;

    const WITH: [&str; 2] = ["--with", "sh cc {src} {out}"];

    /// A compiler whose every executable is this script.
    fn making(script: &str) -> String {
        format!("cat > \"$2\" <<'END'\n#!/bin/sh\n{script}\nEND\nchmod +x \"$2\"")
    }

    fn case_with(compiler: &str) -> Folder {
        echo(Folder::new(), "a", "1\n2\n3\n").file("cc", compiler)
    }

    #[test]
    fn each_way_of_going_wrong_has_its_verdict() {
        for (compiler, verdict) in [
            (making("cat; echo; echo 2; exit 3"), "passed"),
            (making("head -c 300000 /dev/zero >&2; cat; echo; echo 2; exit 3"), "passed"),
            (making("echo 1; echo 5; exit 3"), "wrong output"),
            (making("echo 1; echo 2"), "wrong status"),
            (making("kill -SEGV $$"), "crash"),
            (making("yes"), "wrong output"),
            ("echo 'no such feature' >&2; exit 1".into(), "compile failure"),
            ("kill -ABRT $$".into(), "compile failure"),
            ("true".into(), "compile failure"),
            ("echo 'li a0, 3' > \"$2\"".into(), "compile failure"),
        ] {
            let cases = judge(&case_with(&compiler), &WITH);
            assert_eq!(cases[0]["verdict"], verdict, "{compiler}");
            assert_eq!(cases[0]["case_at_fault"].as_bool(), (verdict != "passed").then_some(false));
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_time_out_ends_the_whole_process_group() {
        let hang = "sleep 600 & echo $! > child; wait";
        for compiler in [hang.to_owned(), making(hang)] {
            let folder = case_with(&compiler);
            assert_eq!(verdicts(&folder, &[WITH[0], WITH[1], "--timeout", "1"]), ["time-out"]);
            let state =
                std::fs::read_to_string(format!("/proc/{}/stat", folder.read("child").trim()));
            assert!(!state.is_ok_and(|state| state.contains("(sleep) S")));
        }
    }

    #[test]
    fn an_unsound_case_takes_the_blame() {
        let folder =
            Folder::new().file("a.sy", UNSET).file("a.out", "0\n").file("cc", making("exit 9"));
        assert_snapshot!(folder.syforth(&["test", "a.sy", WITH[0], WITH[1]]).stdout);
    }

    #[test]
    fn the_checked_run_stands_in_for_a_missing_out_file() {
        let folder = Folder::new().file("a.sy", ECHO).file("b.sy", "int main() { return 1; }");
        let folder = folder.file("a.in", "0");
        let folder = folder.file("c.sy", UNSET).file("cc", making("echo 0; echo 2; exit 3"));
        assert_eq!(verdicts(&folder, &WITH), ["passed", "wrong output", "skipped"]);
    }

    #[test]
    fn a_runner_takes_what_a_filter_makes_of_a_hostile_name() {
        let folder = echo(Folder::new(), "$(touch pwned); 'a\" b", "1\n2\n3\n");
        let runner = format!("'{}' run", crate::support::binary());
        for compiler in ["cat", "cat {src}", "cp {src} {out}"] {
            assert_eq!(verdicts(&folder, &["--with", compiler, "--runner", &runner]), ["passed"]);
        }
        assert!(!folder.path("pwned").exists());
    }

    #[test]
    fn a_missing_compiler_is_one_error() {
        let ran = case_with("").syforth(&["test", ".", "--with", "./absent {src}"]);
        assert_eq!(ran.stdout, "");
        assert!(ran.failure(1).starts_with("error: cannot run `./absent`"));
    }

    #[test]
    #[ignore = "needs clang"]
    fn syforth_and_clang_pass_as_the_compiler_under_test() {
        let clang = "clang -w -x c -fwrapv -S -emit-llvm -include library.h \"$1\" -o \"$2\"";
        let folder =
            case_with(clang).file("library.h", "int getint(); void putint(int), putch(int);");
        let syforth = |args| format!("'{}' {args}", crate::support::binary());
        for compiler in [WITH[1], &syforth("--emit-ir {src}"), &syforth("build {src} -o {out}")] {
            assert_eq!(verdicts(&folder, &["--with", compiler]), ["passed"], "{compiler}");
        }
        let folder = case_with("echo 'define i32 @main() { ret i64 0 }' > \"$2\"");
        assert_eq!(verdicts(&folder, &WITH), ["compile failure"]);
    }
}

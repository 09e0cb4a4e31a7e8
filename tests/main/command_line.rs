//! The rules that every command follows.

use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{Folder, finish, syforth, sysy};

const PROGRAM: &str =
    "int twice(int n) { return n + n; }\nint main() { return twice(getint()); }\n";
const REFUSED: &str = "int main() { return missing; }\n";
const WARNED: &str = "int sign(int n) { if (n) return 1; }\nint main() { return sign(1) - 1; }\n";

#[test]
fn the_streams_and_the_status_are_the_programs() {
    let folder = Folder::new().file("a.sy", "int main() { putint(getint() + 1); return 259; }");
    let ran = folder.syforth_with_input(&["run", "a.sy"], "41");
    assert_eq!((&*ran.stdout, &*ran.stderr, ran.status), ("42", "", 3));
}

#[test]
fn a_dash_reads_the_source_from_standard_input() {
    let folder = Folder::new();
    assert_eq!(folder.syforth_with_input(&["run", "-"], "int main() { return 7; }").status, 7);
    assert!(
        folder.syforth_with_input(&["check", "-"], REFUSED).failure(1).contains("<stdin>:1:21")
    );
}

#[test]
fn a_refused_program_does_not_start() {
    let ran = sysy(&["run"], "int main() { putint(1); return missing; }");
    assert_eq!(ran.stdout, "");
    assert!(ran.failure(1).contains("prog.sy:1:32"));
}

#[test]
fn only_check_shows_warnings() {
    assert!(sysy(&["check"], WARNED).failure(0).starts_with("warning: "));
    assert_eq!(sysy(&["run"], WARNED).failure(0), "");
}

#[test]
fn check_goes_on_after_a_bad_file() {
    let folder = Folder::new().file("bad.sy", REFUSED).file("good.sy", PROGRAM);
    let ran = folder.syforth(&["check", "--format=json", "absent.sy", "bad.sy", "good.sy"]);
    let document: Value = serde_json::from_str(&ran.stdout).unwrap();
    let [absent, bad] = &document["diagnostics"].as_array().unwrap()[..] else {
        panic!("{document}")
    };
    assert!(absent["message"].as_str().unwrap().starts_with("cannot read `absent.sy`"));
    assert_eq!(
        (&bad["file"], &bad["line"], &bad["column"]),
        (&"bad.sy".into(), &1.into(), &21.into())
    );
    assert_eq!(ran.failure(1), "");
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let folder = Folder::new();
    std::fs::File::create(folder.path("huge.sy")).unwrap().set_len(1 << 36).unwrap();
    assert!(folder.syforth(&["run", "huge.sy"]).failure(1).contains("the limit is 256 MB"));
}

#[test]
fn bad_usage_has_status_2() {
    for args in
        [&["run", "-O7"][..], &["emit", "tea"], &["emit", "threaded", "--passes"], &["frobnicate"]]
    {
        assert!(sysy(args, PROGRAM).failure(2).starts_with("error: "), "{args:?}");
    }
    let message = sysy(&["emit", "ir", "--function", "twise"], PROGRAM).failure(2);
    assert!(message.contains("did you mean `twice`?"));
}

#[test]
fn emit_ir_as_an_option_is_emit_llvm() {
    let folder = Folder::new().file("a.sy", PROGRAM);
    let expected = folder.syforth(&["emit", "llvm", "a.sy"]).success();
    assert_eq!(folder.syforth(&["--emit-ir", "a.sy"]).success(), expected);
    folder.syforth(&["a.sy", "-o", "a.ll", "--emit-ir"]).success();
    assert_eq!(folder.read("a.ll"), expected);
}

#[test]
fn a_view_can_be_limited_to_one_function() {
    let ir = sysy(&["emit", "ir", "--function", "twice"], PROGRAM).success();
    assert!(ir.contains("twice") && !ir.contains("main"));
}

#[test]
fn the_passes_lead_from_the_lowered_ir_to_the_optimised() {
    let passes = sysy(&["emit", "ir", "--passes"], PROGRAM).success();
    let lowered = sysy(&["emit", "ir"], PROGRAM).success();
    assert!(passes.starts_with(&format!("; as lowered\n{lowered}")));
    assert!(passes.ends_with(&sysy(&["emit", "ir", "-O1"], PROGRAM).success()));
}

#[test]
fn a_failed_command_leaves_its_output_file_alone() {
    let folder = Folder::new().file("a.sy", REFUSED).file("a.ir", "precious");
    folder.syforth(&["emit", "ir", "a.sy", "-o", "a.ir"]).failure(1);
    assert_eq!(folder.read("a.ir"), "precious");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn no_input_is_overwritten_under_any_name() {
    let folder = Folder::new().file("a.sy", PROGRAM).file("sub/words.fs", "\\ nothing\n");
    std::fs::hard_link(folder.path("a.sy"), folder.path("link")).unwrap();
    for output in ["a.sy", "sub/../a.sy", "link", "sub/words.fs"] {
        let ran = folder.syforth(&["emit", "ir", "a.sy", "--words", "sub/words.fs", "-o", output]);
        assert!(ran.failure(2).contains("is an input"), "{output}");
    }
    let mut redirected = Command::new(crate::support::binary());
    redirected.args(["emit", "ir", "-", "-o"]).arg(folder.path("a.sy"));
    redirected.stdin(std::fs::File::open(folder.path("a.sy")).unwrap());
    assert_eq!(redirected.output().unwrap().status.code(), Some(2));
    assert_eq!(folder.read("a.sy"), PROGRAM);
}

#[test]
fn a_closed_pipe_ends_an_endless_program_quietly() {
    let folder = Folder::new().file("yes.sy", "int main() { while (1) putch(121); }");
    let mut command = Command::new(crate::support::binary());
    command.arg("run").arg(folder.path("yes.sy")).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn colour_follows_the_environment() {
    let folder = Folder::new().file("a.sy", REFUSED);
    let is_coloured = |variables: &[&str]| {
        let mut command = folder.command();
        command.args(["check", "a.sy"]).env_remove("NO_COLOR");
        finish(command.envs(variables.iter().map(|name| (name, "1")))).stderr.contains('\x1B')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn completions_name_the_commands_and_their_options() {
    let script = syforth(&["completions", "bash"]).success();
    assert!(script.contains("emit") && script.contains("--lowering"));
}

#[test]
fn each_command_is_described_in_its_help_and_in_the_manual() {
    let manual = include_str!("../../docs/commands.md");
    let overview = syforth(&["--help"]).success();
    let commands = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = commands.map_while(|line| line.trim().split_once(' ')).collect();
    assert!(commands.len() > 5);
    for (name, about) in commands.into_iter().filter(|&(name, _)| name != "help") {
        let help = syforth(&[name, "--help"]).success();
        assert!(help.starts_with(about.trim()), "{help}");
        assert!(manual.contains(&format!("`syforth {name} ")), "the manual lacks {name}");
    }
}

#[test]
fn run_warns_that_an_increment_changes_nothing() {
    let ran = sysy(&["run"], "int main() { int i = 3; return ++i; }");
    assert!(ran.failure(3).starts_with("warning: this `++` is two signs"));
}

#[test]
fn a_page_or_a_case_that_exists_is_not_replaced_by_accident() {
    let folder = Folder::new().file("bad.sy", "int main() { return x; }");
    let folder = folder.file("page.html", "mine").file("cases/gen_00001.sy", "mine");
    folder.syforth(&["explain", "bad.sy", "-o", "page.html"]).failure(1);
    folder.syforth(&["gen", "--seed", "1", "--dir", "cases"]).failure(1);
    assert_eq!(["page.html", "cases/gen_00001.sy"].map(|name| folder.read(name)), ["mine"; 2]);
}

#[test]
fn a_byte_order_mark_in_the_input_is_not_read_as_zero() {
    for input in [&b"\xEF\xBB\xBF41"[..], b"\xFF\xFE4\x001\x00"] {
        let run = |read: &str| {
            let folder = Folder::new().file("a.sy", format!("int main() {{ return {read}(); }}"));
            folder.syforth_with_input(&["run", "a.sy"], input)
        };
        assert!(run("getint").failure(1).contains("starts with a byte-order mark"));
        assert!(run("getfloat").failure(1).contains("starts with a byte-order mark"));
        assert_eq!(run("getch").status, i32::from(input[0]));
    }
}

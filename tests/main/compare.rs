//! `syforth compare`.

use serde_json::Value;
use syforth::internal::{Both, first_difference};
use syforth::source::Sources;

use crate::support::{Folder, root, syforth, sysy};

const LOOPS: &str = "\
int odd(int n) { return n % 2 && n > 0; }

int main() {
  int sum = 0;
  for (int i = getint(); i < 6; i = i + 1) {
    if (odd(i)) continue;
    sum = sum + i;
  }
  while (sum < 9) {
    sum = sum + 4;
    putint(sum);
  }
  return sum;
}
";

/// `while`, with the test of its condition the wrong way round.
const WRONG_WHILE: &str = "\
statements set-current
: while ( -- )
   breaks gather  postpone begin  label while.cond
   test  opposite postpone while  label while.body
   body  postpone repeat  breaks land  label while.end ;
forth-wordlist set-current
";

/// The text with the figures that depend on the machine or the encoder cut from each line of a table.
fn without_costs(text: &str) -> String {
    let table = text.lines().find(|line| line.contains("time µs")).unwrap();
    let costs = table.find("code B").unwrap();
    let is_figures = |line: &str| line == table || line.len() + 1 == table.len();
    let cut = |line| if is_figures(line) { str::trim_end(&line[..costs]) } else { line };
    let lines = text.lines().filter(|line| !line.starts_with("starting Forth"));
    lines.map(cut).collect::<Vec<_>>().join("\n")
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_file_gets_its_figures_its_two_irs_and_a_verdict() {
    let text = sysy(&["compare", "--diff", "--run", "--width", "100"], LOOPS).success();
    insta::assert_snapshot!(without_costs(&text));
}

#[test]
fn only_the_single_pass_starts_forth_and_no_function_is_charged_for_it() {
    let file = &json(&sysy(&["compare", "--format", "json"], LOOPS).success())["files"][0];
    let startup = |figures: &Value| figures["startup_microseconds"].as_f64().unwrap();
    assert!(startup(&file["total"]["single_pass"]) > 0.0);
    assert_eq!(startup(&file["total"]["ast"]), 0.0);
    assert_eq!(startup(&file["functions"][0]["single_pass"]), 0.0);
}

#[test]
fn the_json_has_every_figure_for_each_function_and_in_total() {
    let report = json(&sysy(&["compare", "--format", "json"], LOOPS).success());
    let (main, total) = (&report["files"][0]["functions"][1], &report["total"]);
    assert_eq!((&report["agree"], &main["name"]), (&true.into(), &"main".into()));
    for figures in [main, total] {
        for (name, figure) in figures["single_pass"].as_object().unwrap() {
            if name == "startup_microseconds" {
                continue;
            }
            let only_single_pass = name == "backpatches" || name == "deepest_stack";
            assert!(figure.as_f64().unwrap() > 0.0, "{name}");
            assert_eq!(figures["ast"][name].as_f64() == Some(0.0), only_single_pass, "{name}");
        }
    }
}

#[test]
fn a_wrong_branch_in_a_word_is_reported_and_leaves_the_ast_path_alone() {
    let program = LOOPS.replace("sum = sum + 4", "sum = 0");
    let folder = Folder::new().file("prog.sy", program).file("wrong.fs", WRONG_WHILE);
    let compared = ["compare", "--run", "--words", "wrong.fs", "--width", "100", "prog.sy"];
    let ran = folder.syforth_with_input(&[&compared[..], &["--timeout", "0.2"]].concat(), "0");
    assert!(ran.stdout.contains("the AST's program is still running after 0.2 s"), "{ran:?}");

    let folder = folder.file("prog.sy", LOOPS);
    let ran = folder.syforth(&compared);
    assert_eq!(ran.status, 1);
    insta::assert_snapshot!(ran.stdout.split_once("µs more\n").unwrap().1);

    let right = folder.syforth(&["run", "prog.sy"]);
    let run = |lowering| {
        folder.syforth(&["run", "--words", "wrong.fs", "--lowering", lowering, "prog.sy"])
    };
    assert_eq!(run("ast"), right);
    assert_ne!(run("single-pass"), right);
}

#[test]
fn empty_loops_dead_code_and_constant_conditions_are_equivalent() {
    for body in [
        "while (1);",
        "for (;;) { continue; }",
        "do ; while (0);",
        "while (1) { while (1) break; }",
        "return 1; while (getint()) putint(2);",
        "if (0 && getint() || 1) ; else return 2;",
    ] {
        let verdict = sysy(&["compare"], &format!("int main() {{ {body} return 0; }}")).success();
        assert!(verdict.ends_with("the lowerings are equivalent\n"), "{body}");
    }
}

#[test]
fn names_do_not_count_and_everything_else_does() {
    const PROGRAM: &str = "int g, h; int f() { return 1; } int k() { return 1; }
        int main() { int a = 1, b[2]; int c = a; while (a < c) { g = f() - a; putf(\"x\"); } }";
    let differ = |from: &str, to: &str| {
        let mut sources = Sources::default();
        let modules = Both { single_pass: PROGRAM.to_owned(), ast: PROGRAM.replace(from, to) };
        let modules = modules.map(|text| {
            let file = sources.add("prog.sy", text).unwrap();
            syforth::sysy::compile(&mut sources, &file, &Default::default()).module.unwrap()
        });
        let mains =
            modules.as_ref().map(|module| (module, &module.functions[module.main.unwrap()]));
        first_difference(mains, &sources).is_some()
    };
    assert!(!differ("b[", "renamed["));
    assert!(!differ("while", "if (1) {} if (0) putint(1); while"));
    for (from, to) in [
        ("a = 1", "a = 2"),
        ("b[2]", "b[3]"),
        ("a < c", "c < a"),
        ("a < c", "a <= c"),
        ("g = ", "h = "),
        ("f() -", "k() -"),
        ("f() -", "f() +"),
        ("\"x", "\"y"),
        ("while", "if"),
    ] {
        assert!(differ(from, to), "{from} against {to}");
    }
}

#[test]
fn a_folder_gets_a_summary_in_which_a_refusal_by_both_is_agreement() {
    let folder = Folder::new().file("all/a.sy", LOOPS).file("all/deep/bad.sy", "int main() { x; }");
    let summary = folder.syforth(&["compare", "all"]).success();
    assert!(summary.ends_with("2 files: 1 equivalent, 0 different, 1 refused by both\n"));
    assert!(folder.syforth(&["compare", "all/deep/bad.sy"]).failure(1).contains("bad.sy:1:14"));
    let empty = folder.file("none/notes.txt", "");
    assert!(empty.syforth(&["compare", "none"]).failure(1).contains("no program"));
}

#[test]
fn a_statement_that_only_a_word_defines_is_a_difference() {
    let words = "statements set-current  : skip ( -- ) expect ; ;  forth-wordlist set-current";
    let folder =
        Folder::new().file("skip.fs", words).file("a.sy", "int main() { skip; return 0; }");
    let ran = folder.syforth(&["compare", "--words", "skip.fs", "a.sy"]);
    assert_eq!(ran.status, 1);
    assert!(
        ran.stdout.contains("only one lowering accepts it\n  single pass: accepted"),
        "{ran:?}"
    );
}

#[test]
fn our_own_cases_are_equivalent() {
    let cases = root().join("test_case");
    let summary = syforth(&["compare", "--repeat", "1", cases.to_str().unwrap()]).success();
    assert!(summary.contains(" 0 different"), "{summary}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_lack_of_memory_is_blamed_on_neither_lowering() {
    let folder = Folder::new().file("big.sy", "int a[200000000]; int main() { return a[0]; }");
    let ran = folder.shell("ulimit -v 500000; syforth compare --run big.sy");
    assert!(ran.stdout.contains("do not both finish"), "{ran:?}");
    assert_eq!(ran.stdout.matches("is not judged: cannot reserve").count(), 2);
    ran.failure(1);
}

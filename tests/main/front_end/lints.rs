//! The warnings that `check` gives for beginners' mistakes.

use syforth::diagnostic::Code::{self, *};
use syforth::sysy::{Lowering, Options};

use super::compile;
use crate::support::sysy;

fn program(statements: &str) -> String {
    format!("int x, a[10], m[2][3]; float f;\nint main() {{\n  {statements}\n  return 0;\n}}\n")
}

#[track_caller]
fn warnings(statements: &str) -> Vec<Code> {
    let [single_pass, ast] = [Lowering::SinglePass, Lowering::Ast].map(|lowering| {
        let options = Options { lowering, lints: true, ..Options::default() };
        compile(&program(statements), &options).0.diagnostics
    });
    assert_eq!(single_pass, ast);
    single_pass.iter().map(|warning| warning.code).collect()
}

const MISTAKES: [(&str, Code); 15] = [
    ("while (x < 10);\n  {\n    x++;\n  }", EmptyBody),
    ("for (x = 0; x < 3; x++);\n    putint(x);", EmptyBody),
    ("if (x); { x = 0; }", EmptyBody),
    ("while (x < 10);\n  x++;", EmptyBody),
    ("if (0 < x < 10) x = 1;", ChainedComparison),
    ("if (x == a[0] == a[1]) x = 1;", ChainedComparison),
    ("x == 5;", UnusedComparison),
    ("for (x == 0; x; ) x = 0;", UnusedComparison),
    ("a[10] = 1;", SubscriptOutside),
    ("x = m[1][-1];", SubscriptOutside),
    ("f = 1 / 2;", LostFraction),
    ("f = (1 / 2) * (x + 1.0);", LostFraction),
    ("putfloat(x / a[0]);", LostFraction),
    ("putint(2.5);", LostFraction),
    ("int half = 0.5;", LostFraction),
];

#[test]
fn each_mistake_gets_its_warning() {
    for (statements, code) in MISTAKES {
        assert_eq!(warnings(statements), [code], "{statements}");
    }
}

#[test]
fn what_only_looks_like_them_gets_none() {
    for statements in [
        "while (getch() != 10);",
        "while (0);",
        "if (x < 1 > 0 || x != 1 != 0) x = 1;",
        "for (x = 0; a[x]; x++);\n  putint(x);",
        "while (getch())\n    ;\n  { x = 1; }",
        "if (x); else { x = 1; }",
        "do x++; while (x < 3);\n  { x = 0; }",
        "if ((0 < x) < 10 && x < 1 == a[0] < 1) x = 1;",
        "x = x == 5; x + 1;",
        "a[9] = m[1][2];",
        "f = 4 / 2 + 1.0 / 2 + (float) (x / 2); x = x / 2;",
        "x = (int) 2.5 + 2.0 * f; putint(2.0);",
    ] {
        assert_eq!(warnings(statements), [], "{statements}");
    }
}

#[test]
fn check_shows_them_and_run_does_not() {
    let source = program(&[0, 4, 6, 8, 10, 13].map(|at| MISTAKES[at].0).join("\n  "));
    let source = source.replace("int x,", "int x = 10,").replace("a[10] = 1", "if (0) a[10] = 1");
    assert_eq!(sysy(&["run"], &source).stderr, "");
    insta::assert_snapshot!(sysy(&["check"], &source).stderr);
}

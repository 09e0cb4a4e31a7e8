//! The warnings of `check` that follow control flow.

use serde_json::Value;

use crate::support::sysy;

/// The messages for the body of `int f(int n)`, which must be the same in both lowerings.
#[track_caller]
fn warnings(body: &str) -> Vec<String> {
    let source =
        format!("const int DEBUG = 0;\nint f(int n) {{ {body} }}\nint main() {{ return f(1); }}");
    let [single_pass, ast] = ["single-pass", "ast"].map(|lowering| {
        let report =
            sysy(&["check", "--format", "json", "--lowering", lowering], &source).success();
        let report: Value = serde_json::from_str(&report).unwrap();
        let found = report["diagnostics"].as_array().unwrap().iter();
        found.map(|warning| warning["message"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    });
    assert_eq!(single_pass, ast, "{body}");
    single_pass
}

#[test]
fn each_warning_shows_both_parties() {
    let source = "\
int sign(int n) {
  int s;
  if (n > 0) s = 1;
  if (n != 0) {
    return s;
    putint(n);
  }
}
int main() { return sign(1); }
";
    insta::assert_snapshot!(sysy(&["check"], source).failure(0));
}

#[test]
fn a_read_that_may_come_first_is_reported_once() {
    for body in [
        "int x; return x + x;",
        "int x; x = x + 1; return x;",
        "int x; if (n) x = 1; return x;",
        "int x; while (n) { x = 1; n = n - 1; } return x;",
        "int x; while (1) { if (n) break; x = 1; } return x;",
        "while (n) { int x; if (n < 5) putint(x); x = 1; n = n - 1; } return 0;",
        "int x, i = 0; while (i < 9) { if (i) putint(x); if (n) x = 1; i = i + 1; } return 0;",
        "int x, i = 0; while (i < 9) { if (n) x = 1; i = i + 1; } return x;",
        "int x; for (int i = 0; i < n; i = i + x) putint(i); return 0;",
        "int x; if (n && x) return 1; return 0;",
    ] {
        assert_eq!(warnings(body), ["`x` may be read before it is set"], "{body}");
    }
}

#[test]
fn each_stretch_of_dead_code_is_reported_once() {
    for body in [
        "return 1; putint(2); if (n) putint(3); return 4;",
        "return 1; return 2;",
        "return 1; { putint(2); }",
        "return 1; while (n) n = n - 1;",
        "while (n) { break; n = 1; } return 0;",
        "while (n) { continue; n = 1; } return 0;",
        "if (n) return 1; else return 2; putint(3);",
        "while (1) { if (n) return 1; } putint(3);",
        "for (;;) { if (n) return 1; } putint(3);",
        "do { if (n) return 1; } while (1); putint(3);",
    ] {
        assert_eq!(warnings(body), ["unreachable code"], "{body}");
    }
}

#[test]
fn a_path_with_no_return_is_reported() {
    for body in [
        "",
        "if (n) return 1;",
        "while (n) return 1;",
        "while (1) { if (n) break; }",
        "if (0) return 1;",
    ] {
        assert_eq!(warnings(body), ["`f` may end without a `return`"], "{body}");
    }
}

#[test]
fn endless_loops_and_constant_conditions_cause_none() {
    for body in [
        "while (1) { if (n) return 1; }",
        "while (1) { if (n) return 1; } return 0;",
        "while (2 > 1) { return 1; }",
        "while (1 || n) { if (n) return 1; }",
        "for (;;) { if (n) return 1; }",
        "for (;;) { if (n) return 1; } return 0;",
        "do { if (n) return 1; } while (1 || n);",
        "do { if (n) return 1; } while (1);",
        "int x; while (1) { x = getint(); if (x) break; } return x;",
        "int x; do { x = 1; } while (0); return x;",
        "int x; if (1) x = 1; return x;",
        "int x; if (!DEBUG) x = 1; return x;",
        "int x; if (DEBUG) putint(x); return 0;",
        "int x; if (DEBUG && x) putint(1); return 0;",
        "if (1) return 1;",
        "if (1) putint(1); else putint(2); return 0;",
        "if (!DEBUG) return 1; return 2;",
        "while (0) putint(1); return 0;",
        "int go = 1; while (go) { if (n) return 1; }",
        "int x, i = 0; while (i < 10) { x = i; i = i + 1; } return x;",
        "int x, found = 0; if (n) { x = 1; found = 1; } if (found) return x; return 0;",
    ] {
        assert_eq!(warnings(body), [""; 0], "{body}");
    }
}

#[test]
fn sound_code_causes_none() {
    for body in [
        "if (n) return 1; else return 2;",
        "int x; if (n) x = 1; else x = 2; return x;",
        "int x; if (n) return 0; else x = 2; return x;",
        "int x, a[2]; getarray(a); return a[0];",
        "while (n) { if (n > 1) break; else continue; } return 0;",
        "while (n) { return 1; } return 0;",
        "for (int i = 0; i < n; i = i + 1) { if (i) continue; putint(i); } return n && 1;",
    ] {
        assert_eq!(warnings(body), [""; 0], "{body}");
    }
}

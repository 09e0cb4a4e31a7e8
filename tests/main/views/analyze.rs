use serde_json::json as value;

use super::{LOOP, items, json, nested};
use crate::support::sysy;

const BRANCHES: &str = "\
int main() {
  int a = getint(), k = 2, x;
  x = a * k + 1;
  while (a > 0) {
    if (k != 2) k = 3;
    x = x + a * k;
    a = a - 1;
  }
  return x;
}
";

#[test]
fn every_analysis() {
    for name in ["liveness", "reaching", "available", "constants", "use-def", "dominators"] {
        insta::assert_snapshot!(name, sysy(&["analyze", name], BRANCHES).success());
    }
}

#[test]
fn round_by_round() {
    insta::assert_snapshot!(sysy(&["analyze", "liveness", "--steps"], LOOP).success());
}

#[test]
fn json_has_each_round_and_the_bound() {
    let report =
        json(&sysy(&["analyze", "liveness", "--steps", "--format", "json"], LOOP).success());
    let main = &report["functions"][0];
    assert_eq!(main["blocks"][0]["out"], value!(["i", "sum", "n"]));
    assert_eq!(main["rounds"], items(&main["steps"]).len());
    assert_eq!(main["bound"], 3 * items(&main["blocks"]).len() + 2);
}

/// What is available at the end of a function's only block.
fn available_after(statements: &str) -> serde_json::Value {
    let source = format!(
        "int g, a[9]; void h() {{}} void f(int i) {{ {statements} }} int main() {{ return 0; }}"
    );
    let report = sysy(&["analyze", "available", "--function", "f", "--format", "json"], &source);
    json(&report.success())["functions"][0]["blocks"][0]["out"].take()
}

#[test]
fn stores_and_calls_kill_what_they_may_change() {
    let compute = "putint(g + 1); putint(a[i]); putint((i - 1) * 2);";
    let after = |change: &str| available_after(&format!("{compute} {change}"));
    assert_eq!(after(""), value!(["g + 1", "a[i]", "i - 1", "(i - 1) * 2"]));
    assert_eq!(after("i = i - 1;"), value!(["g + 1"]));
    assert_eq!(after("g = 0;"), value!(["a[i]", "i - 1", "(i - 1) * 2"]));
    assert_eq!(after("a[0] = 0;"), value!(["g + 1", "i - 1", "(i - 1) * 2"]));
    assert_eq!(after("getarray(a);"), after("a[0] = 0;"));
    assert_eq!(after("h();"), value!(["i - 1", "(i - 1) * 2"]));
}

#[test]
fn namesakes_are_told_apart() {
    let source = "int main() { int x = 1; { int x = 2; putint(x); } return x; }";
    let report = json(&sysy(&["analyze", "constants", "--format", "json"], source).success());
    assert_eq!(report["functions"][0]["blocks"][0]["out"], value!(["x = 1", "x.1 = 2"]));
}

#[test]
fn a_table_that_would_be_quadratic_is_refused_with_no_output() {
    let ran = sysy(&["analyze", "dominators"], &nested(5000));
    assert_eq!(ran.stdout, "");
    let refusal = ran.failure(1);
    assert!(refusal.contains("`main` is too large") && refusal.contains("--function"), "{refusal}");
}

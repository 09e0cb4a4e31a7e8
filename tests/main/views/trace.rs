use std::collections::BTreeMap;

use serde_json::Value;

use super::{FORTH, LOOP, items, json, nested, widest};
use crate::support::{Folder, sysy};

/// Checks that each orig is resolved exactly once, and that each function ends with no entry.
#[track_caller]
pub fn assert_balanced(trace: &Value, name: &str) {
    let mut resolutions = BTreeMap::new();
    for step in items(&trace["steps"]) {
        let (entry, kind) = (step["entry"]["id"].as_u64(), step["entry"]["kind"].as_str().unwrap());
        match step["action"].as_str().unwrap() {
            "push" if kind.ends_with("orig") => assert!(resolutions.insert(entry, 0).is_none()),
            "push" if kind == "defstart" => assert_eq!(items(&step["stack"]).len(), 1, "{name}"),
            "resolve" => *resolutions.get_mut(&entry).unwrap() += 1,
            "drop" if kind == "defstart" => assert!(items(&step["stack"]).is_empty(), "{name}"),
            _ => {}
        }
    }
    assert!(resolutions.values().all(|&times| times == 1), "{name}: {resolutions:?}");
    assert!(items(&items(&trace["steps"]).last().unwrap()["stack"]).is_empty(), "{name}");
}

#[test]
fn a_loop_with_a_short_circuit_and_a_break() {
    insta::assert_snapshot!(sysy(&["trace"], LOOP).success());
}

#[test]
fn forth_words() {
    let folder = Folder::new().file("prog.fs", FORTH);
    insta::assert_snapshot!(folder.syforth(&["trace", "prog.fs"]).success());
    assert_balanced(
        &json(&folder.syforth(&["trace", "--format", "json", "prog.fs"]).success()),
        "Forth",
    );
}

#[test]
fn all_four_fields() {
    let folder = Folder::new().file("prog.fs", ": t { a } 1 a if 2 { b } then ; : other ;");
    insta::assert_snapshot!(
        folder.syforth(&["trace", "--fields", "--function", "T", "prog.fs"]).success()
    );
}

#[test]
fn json_lists_the_stack_from_the_bottom() {
    let trace = json(&sysy(&["trace", "--format", "json"], LOOP).success());
    assert_balanced(&trace, "the loop");
    let step = items(&trace["steps"]).iter().find(|step| step["word"] == "while").unwrap();
    assert_eq!(
        (&step["line"], &step["column"], &step["action"]),
        (&3.into(), &3.into(), &"push".into())
    );
    let stack = items(&step["stack"]);
    assert_eq!([&stack[0]["kind"], &stack[stack.len() - 1]["kind"]], ["defstart", "dest"]);
}

#[test]
fn an_error_comes_after_the_steps_up_to_it() {
    let ran =
        sysy(&["trace"], "int main() {\n  while (1) {\n    x = 1;\n    if (1) break;\n  }\n}\n");
    assert!(
        ran.stdout.contains("dest(while:2)") && !ran.stdout.contains("break"),
        "{}",
        ran.stdout
    );
    assert!(ran.failure(1).contains("prog.sy:3:5"));

    let ran = Folder::new().file("t.fs", ": t BEGIN IF AGAIN THEN ;").syforth(&["trace", "t.fs"]);
    assert!(ran.stdout.to_lowercase().contains("dest(begin:1) orig(if:1)"), "{}", ran.stdout);
    assert!(ran.failure(1).contains("expected dest"));
}

#[test]
fn a_function_is_traced_even_with_no_main() {
    let ran = sysy(&["trace"], "void f(int n) { if (n) putint(n); }");
    assert!(ran.stdout.contains("resolve b0 → b2"), "{}", ran.stdout);
    assert!(ran.failure(1).contains("no function `main`"));
}

#[test]
fn a_deep_stack_shows_its_top_within_the_width() {
    for width in [60, 80, 120] {
        let trace = sysy(&["trace", "--width", &width.to_string()], &nested(100)).success();
        assert!(widest(&trace) <= width, "{trace}");
        assert!(trace.contains("orig(if:102)") && trace.contains(" more]"));
    }
}

#[test]
fn json_that_would_be_quadratic_is_refused() {
    let refusal = sysy(&["trace", "--format", "json"], &nested(2000)).failure(1);
    assert!(refusal.contains("too large for JSON") && refusal.contains("--function"), "{refusal}");
}

#[test]
fn a_misspelt_function_gets_a_suggestion() {
    assert!(
        sysy(&["trace", "--function", "mian"], LOOP).failure(2).contains("did you mean `main`?")
    );
}

#[test]
fn the_steps_of_a_for_header_follow_its_clauses() {
    let source = "int main() {\nfor (int i = 0; i < 3; i = i + 1) putint(i);\n}";
    let trace = json(&sysy(&["trace", "--format", "json"], source).success());
    let steps = items(&trace["steps"]).iter().filter(|step| step["word"] == "for");
    let mut columns: Vec<_> = steps.map(|step| step["column"].as_u64().unwrap()).collect();
    columns.dedup();
    assert_eq!(columns, [1, 15, 22, 33, 44]);
}

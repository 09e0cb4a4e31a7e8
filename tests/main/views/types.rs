use super::{HOSTILE, LOOP, items, json, widest};
use crate::support::sysy;

const MIXED: &str = "\
const int N = 2;
float scale(float a[], int i) {
  a[i] = a[i] * N; // an int becomes a float
  return -i;
}
int main() {
  float v[N] = {1, 2.5};
  if (!N) scale(v, 1);
  return 0;
}
";

#[test]
fn a_whole_program() {
    insta::assert_snapshot!(sysy(&["types"], MIXED).success());
}

#[test]
fn one_statement() {
    insta::assert_snapshot!(sysy(&["types", "--line", "5"], LOOP).success());
}

#[test]
fn latex() {
    insta::assert_snapshot!(sysy(&["types", "--line", "4", "--format", "latex"], MIXED).success());
}

#[test]
fn an_ill_typed_program_shows_the_way_to_the_failing_premise() {
    let source = "int main() {\n  int a[2];\n  putint(1);\n  while (1)\n    a[0.5] = 1;\n}\n";
    let ran = sysy(&["types"], source);
    insta::assert_snapshot!(ran.stdout);
    assert!(ran.failure(1).contains("prog.sy:5:7"));
}

#[test]
fn json_links_judgments_to_premises_and_contexts() {
    let proofs = json(&sysy(&["types", "--line", "4", "--format", "json"], MIXED).success());
    let at =
        |list: &str, place: &serde_json::Value| &proofs[list][place.as_u64().unwrap() as usize];
    let root = at("judgments", &proofs["roots"][0]);
    assert_eq!([&root["rule"], &root["subject"], &root["type"]], ["Return", "return -i;", "unit"]);
    let premise = at("judgments", &root["premises"][0]);
    assert_eq!([&premise["rule"], &premise["type"]], ["ToFloat", "float"]);
    let context = std::iter::successors(Some(at("assumptions", &root["context"])), |newer| {
        newer["older"].is_u64().then(|| at("assumptions", &newer["older"]))
    });
    assert!(context.into_iter().any(|it| it["name"] == "return" && it["type"] == "float"));
    assert_eq!(items(&proofs["roots"]).len(), 1);
}

#[test]
fn both_lowerings_derive_the_same() {
    assert_eq!(sysy(&["types", "--lowering", "ast"], LOOP), sysy(&["types"], LOOP));
}

#[test]
fn wide_and_deep_trees_are_cut_to_fit() {
    let (sum, signs) = (vec!["x"; 300].join(" + "), "- ".repeat(300));
    let source =
        format!("int main() {{ int x = 1; {} return {sum} + {signs}x; }}", "x = x;".repeat(50));
    for width in [60, 80, 120] {
        let trees = sysy(&["types", "--width", &width.to_string()], &source).success();
        assert!(widest(&trees) <= width, "{trees}");
        assert_eq!(trees.matches(" Arith").count(), 300);
    }
}

#[test]
fn source_text_is_not_latex() {
    let source = r#"int main() { putf("\\input{x} $#_^~&%%"); return 0; }"#;
    let document = sysy(&["types", "--format", "latex"], source).success();
    assert!(!document.contains(r"\input") && !document.contains(['#', '~', '&', '%', '^']));
    assert!(sysy(&["types", "--format", "latex"], HOSTILE).success().is_ascii());
}

#[test]
fn a_line_with_no_statement_is_bad_usage() {
    for line in ["5", "99"] {
        let message = sysy(&["types", "--line", line], MIXED).failure(2);
        assert!(message.contains(&format!("no statement on line {line}")), "{message}");
    }
}

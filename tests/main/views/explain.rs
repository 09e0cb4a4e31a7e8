use serde_json::Value;

use super::browser::Browser;
use super::{FORTH, HOSTILE, LOOP, items, json};
use crate::support::{Folder, sysy};

/// The JSON that a page is drawn from.
fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    json(rest.split_once("</script>").unwrap().0)
}

fn functions(count: usize) -> String {
    let function =
        |at| format!("int f{at}(int n) {{\n  while (n > {at})\n    n = n / 2;\n  return n;\n}}\n");
    (0..count).map(function).collect::<String>() + "int main() { return 0; }\n"
}

#[test]
fn the_steps_of_a_page() {
    let page =
        data(&sysy(&["explain"], "int main() { if (getint()) return 1; return 0; }").success());
    let main = &page["functions"][0];
    let records =
        [&main["entries"], &main["steps"], &main["code"]["blocks"]].into_iter().flat_map(items);
    insta::assert_snapshot!(records.map(|record| format!("{record}\n")).collect::<String>());
}

#[test]
fn source_text_is_not_html() {
    let page = sysy(&["explain"], HOSTILE).success();
    assert_eq!((page.matches("</script").count(), page.matches("<script").count()), (2, 2));
    assert!(!page.contains("<img") && !page.contains("<!--"));
    assert_eq!(data(&page)["source"], HOSTILE.trim_end());
}

#[test]
fn a_page_grows_in_step_with_its_program() {
    let [empty, small, large] =
        [0, 10, 100].map(|it| sysy(&["explain"], &functions(it)).success().len());
    assert!(large - empty < 11 * (small - empty), "{empty}, {small}, {large}");
}

#[test]
fn a_large_program_is_refused_but_one_function_of_it_is_shown() {
    let source = functions(2100);
    let refusal = sysy(&["explain"], &source).failure(1);
    assert!(refusal.contains("10,501 lines") && refusal.contains("--function"), "{refusal}");
    let page = data(&sysy(&["explain", "--function", "f7"], &source).success());
    assert_eq!(page["first"], 36);
    assert_eq!(page["source"], "int f7(int n) {\n  while (n > 7)\n    n = n / 2;\n  return n;\n}");
}

/// The folder must outlive the browser.
fn open(name: &str, source: &str, status: i32) -> (Browser, Folder) {
    let folder = Folder::new().file(name, source);
    folder.syforth(&["explain", name, "-o", "page.html"]).failure(status);
    (Browser::open(&folder.path("page.html")), folder)
}

#[test]
#[ignore = "needs chromium"]
fn stepping_opens_holes_and_fills_them() {
    let (mut page, _folder) = open("prog.sy", LOOP, 0);
    assert_eq!(page.texts("#stack .entry b"), ["defstart"]);

    page.click("#source [data-line='3']");
    assert_eq!(page.text("#source mark"), "while");
    assert_eq!(page.texts("#stack .entry b")[0], "dest");
    assert_eq!(page.text("#ir .hole"), "");

    page.press("ArrowRight");
    assert_eq!(page.text("#source mark"), "&&");
    assert_eq!(page.texts("#stack .entry b")[0], "live-orig1");
    assert_eq!(page.texts("#ir .hole"), ["?1"]);

    let mut filled = Vec::new();
    while page.evaluate("document.getElementById('forward').disabled") == false {
        page.click("#forward");
        if page.text("#caption").contains("is filled with") {
            filled.extend(page.texts("#ir .filled"));
        }
    }
    let trace = json(&sysy(&["trace", "--format", "json"], LOOP).success());
    assert_eq!(
        filled.len(),
        items(&trace["steps"]).iter().filter(|it| it["action"] == "resolve").count()
    );
    assert_eq!(page.text("#ir .hole, #stack .entry:not(.gone)"), "");
    let ir = sysy(&["emit", "ir"], LOOP).success();
    let lines = ir
        .lines()
        .map(str::trim)
        .skip_while(|&line| line != "entry:")
        .take_while(|&line| line != "}");
    assert_eq!(page.texts("#ir > div"), lines.collect::<Vec<_>>());

    page.press("Home");
    assert!(page.text("#counter").starts_with("Step 1 of"));
    page.click("#slider");
    assert!(!page.text("#counter").starts_with("Step 1 of"));
}

#[test]
#[ignore = "needs chromium"]
fn every_view_shows_the_program() {
    let (mut page, _folder) = open("prog.sy", LOOP, 0);
    page.press("2");
    assert!(page.text(".cfg .block").contains("call getint()"));
    page.press("3");
    assert!(page.text("#threaded").contains("; 5: sum = sum + i * 2;"));
    page.press("4");
    assert!(page.text("#caption").contains("equivalent"));
    assert_eq!(page.text("#pairs").matches("call getint()").count(), 2);

    page.press("5");
    page.click("#source [data-line='5']");
    assert_eq!(page.texts(".judgment").last().unwrap(), "Γ1 ⊢ sum = sum + i * 2; : unit");
    assert_eq!(page.texts(".rule-name"), ["Var", "Var", "Var", "Int", "Arith", "Arith", "Assign"]);

    page.press("6");
    assert_eq!(page.texts(".cfg .fact.out")[0], "OUT ∅");
    page.press("End");
    assert_eq!(page.texts(".cfg .fact.out")[0], "OUT i, sum, n");
    assert!(page.text("#caption").contains("the fixed point"));

    let background = "getComputedStyle(document.body).backgroundColor";
    let before = page.evaluate(background);
    page.click("#theme");
    assert_ne!(page.evaluate(background), before);
}

#[test]
#[ignore = "needs chromium"]
fn source_text_stays_text_in_every_view() {
    let (mut page, _folder) = open("prog.sy", HOSTILE, 0);
    assert_eq!(page.text("#source > div"), HOSTILE.trim_end());
    for view in ["1", "2", "3", "4", "5", "6"] {
        page.press(view);
        assert_eq!((page.texts("img").len(), page.texts("script").len()), (0, 2));
    }
    assert_eq!(page.text("head > title"), "prog.sy · syforth");
}

#[test]
#[ignore = "needs chromium"]
fn forth_and_refused_programs_have_the_views_that_apply() {
    let (mut page, _folder) = open("prog.fs", FORTH, 0);
    assert_eq!(page.texts("#tabs button"), ["Compile", "Graph", "Threaded code"]);
    page.click("#source [data-line='3']");
    page.press("ArrowRight");
    assert_eq!(page.text("#source mark"), "do");
    assert!(page.text("#stack").contains("do-dest"));

    let (mut page, _folder) = open("prog.sy", "int main() {\n  return 1.5 % 2;\n}", 1);
    assert_eq!(page.texts("#tabs button"), ["Compile", "Types"]);
    assert!(page.text("#diagnostics").starts_with("Line 2, error"));
    page.press("2");
    assert!(page.text(".failure").contains("must be an int"));
}

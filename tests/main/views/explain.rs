use serde_json::Value;

use super::browser::{Browser, SIZES};
use super::{FORTH, HOSTILE, LOOP, items, json};
use crate::support::{Folder, root, sysy};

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
    let records = [&main["entries"], &main["steps"], &main["blocks"]].into_iter().flat_map(items);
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

#[test]
fn the_last_step_has_the_return_at_a_functions_end() {
    let page =
        data(&sysy(&["explain"], "void f() { putch(10); } int main() { return 0; }").success());
    let function = &page["functions"][0];
    assert_eq!(function["blocks"][0]["exit"], "return");
    assert_eq!(items(&function["steps"]).last().unwrap()["open"], false);
}

#[test]
fn a_page_says_why_its_comments_are_broken() {
    let notes = |source: &[u8]| {
        let page = Folder::new().file("prog.sy", source).syforth(&["explain", "prog.sy"]).success();
        data(&page)["notes"].to_string()
    };
    assert!(notes(b"// \xC4\xE3\xBA\xC3\nint main() { return 0; }").contains("not UTF-8"));
    assert_eq!(notes("// 你好\nint main() { return 0; }".as_bytes()), "[]");
}

#[test]
fn an_error_outside_any_definition_is_a_part_of_its_own() {
    let page = data(&sysy(&["explain"], "int main() { return 0; }\nint x = y;").stdout);
    let parts =
        items(&page["functions"]).iter().map(|it| format!("{} {}", it["name"], it["fails"]));
    assert_eq!(parts.collect::<Vec<_>>(), [r#""main" false"#, r#""(top level)" true"#]);
}

/// The folder must outlive the browser.
fn open(name: &str, source: impl AsRef<[u8]>, status: i32) -> (Browser, Folder) {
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
    for view in ["1", "2", "3", "4", "5", "6", "7"] {
        page.press(view);
        assert_eq!((page.texts("img").len(), page.texts("script").len()), (0, 2));
    }
    assert_eq!(page.text("head > title"), "prog.sy · syforth");
}

#[test]
#[ignore = "needs chromium"]
fn forth_and_refused_programs_have_the_views_that_apply() {
    let (mut page, _folder) = open("prog.fs", FORTH, 0);
    assert_eq!(page.texts("#tabs button"), ["Compile", "Graph", "Threaded code", "Run"]);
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

#[test]
#[ignore = "needs chromium"]
fn a_page_opens_at_the_word_that_failed() {
    let (mut page, folder) = open("prog.fs", ": fine 1 if then ;\n: t BEGIN IF AGAIN THEN ;", 1);
    assert_eq!(page.text("#counter"), "Step 4 of 4");
    assert_eq!(
        (page.text("#source mark"), page.text("#source .related")),
        ("AGAIN".into(), "IF".into())
    );
    assert_eq!(page.text("#remark > div"), folder.syforth(&["check", "prog.fs"]).stderr.trim_end());
    assert_eq!(page.texts("#stack .entry b"), ["live-orig1", "dest", "defstart"]);
    assert_eq!(page.text(".entry.party small"), "hole in BEGIN.1");
    assert_eq!(page.texts("#ir .label"), ["entry:", "BEGIN.1:dest", "IF.2:"]);
    page.press("ArrowLeft");
    assert_eq!(page.text("#source mark"), "IF");
}

#[test]
#[ignore = "needs chromium"]
fn a_click_finds_the_statement_that_fails_and_its_premise() {
    let deep = format!("{}1.5 % 2{}", "x + (".repeat(12), ")".repeat(12));
    let (mut page, _folder) =
        open("prog.sy", format!("int main() {{\nint x = 1; x = {deep};\n}}"), 1);
    page.press("2");
    page.click("#source [data-line='2'] .keyword");
    assert!(page.text("#caption strong").starts_with("Derivation by Decl"));
    page.click("#diagnostics p");
    assert!(page.text("#caption strong").starts_with("Failed derivation by Assign"));
    assert!(page.text(".failure").contains("must be an int"));
}

#[test]
#[ignore = "needs chromium"]
fn the_keys_and_the_address_keep_the_readers_place() {
    let body = "  for (x = 0; x < 9; x = x + 1) putint(x);\n".repeat(20);
    let (mut page, _folder) = open("prog.sy", format!("int main() {{\n  int x;\n{body}}}"), 0);
    for key in ["ArrowRight", "ArrowRight", "]", "["] {
        page.press(key);
    }
    assert!(page.text("#counter").starts_with("Step 3 of"));

    page.press("4");
    assert!(page.text(".key").contains("cannot move code"));
    let scrolled = "document.getElementById('lowerings').scrollTop > 0";
    for (key, is_down) in [("PageDown", true), ("Home", false), ("End", true)] {
        page.press(key);
        assert_eq!(page.evaluate(scrolled), is_down, "{key}");
    }
    page.click("#source [data-line='2']");
    assert_eq!(page.texts("#pairs .lit td")[..2], ["  slot int x", "  slot int x"]);

    page.press("t");
    let theme = page.evaluate("document.documentElement.dataset.theme");
    page.evaluate(
        "location.hash = 'view=0&func=0&step=7&line=0&problem=0&round=0&judgment=-1&level=0'",
    );
    page.reload();
    assert!(page.text("#counter").starts_with("Step 8 of"));
    assert_eq!(page.evaluate("document.documentElement.dataset.theme"), theme);
}

#[test]
#[ignore = "needs chromium and ../shared"]
fn what_a_step_changes_is_in_sight() {
    let source = std::fs::read(root().join("../shared/sysy/functional/64_calculator.sy")).unwrap();
    let (mut page, folder) = open("prog.sy", source, 0);
    for size in SIZES {
        page.resize(size);
        page.visit(&format!("file://{}#func=0", folder.path("page.html").display()));
        let changed = ["#source mark", ".entry.acted", ".entry.gone", "#ir .acted", "#ir .filled"];
        let controls = ["#counter", "#tabs > :last-child"];
        assert!(page.step_in_sight(&[&changed[..], &controls].concat()) > 200);
        page.press("6");
        page.press("Home");
        assert!(page.step_in_sight(&["#facts .changed :is(.new, s)"]) > 2);
        page.press("7");
        assert!(page.step_in_sight(&["#source .lit", "#running .lit", "#frames .new"]) > 20);
    }
}

/// The text of each value that the first variable of the innermost frame takes in turn.
fn values_of_first_variable(run: &Value) -> Vec<String> {
    let at = |table: &str, index: &Value| &run[table][index.as_u64().unwrap() as usize];
    let lists = items(&run["snapshots"]).iter().map(|snapshot| at("lists", &snapshot[0][0][2]));
    let set = lists.filter(|list| !list[0].is_null());
    let mut values: Vec<_> = set.map(|list| at("values", &list[0]).to_string()).collect();
    values.dedup();
    values
}

#[test]
fn a_run_is_recorded_with_its_input() {
    let source = "int main() {\n  int a[2] = {getint()};\n  a[1] = a[0] * 2;\n  putint(a[1]);\n  return 3;\n}";
    let folder = Folder::new().file("prog.sy", source).file("prog.in", "21");
    let ran = folder.syforth(&["explain", "prog.sy", "--input", "prog.in"]);
    assert_eq!(ran.stderr, "");
    let run = &data(&ran.success())["run"];
    assert_eq!(values_of_first_variable(run), [r#"["21","0"]"#, r#"["21","42"]"#]);
    assert_eq!(run["output"], json("[52, 50]"));
    assert_eq!(run["ending"]["summary"], "The program ended with status 3.");
    // Code with no branch has one snapshot for each instruction.
    assert_eq!(items(&run["snapshots"]).len(), items(&run["routines"][0]["instructions"]).len());

    folder.syforth(&["explain", "prog.sy", "--input", "prog.in", "-o", "prog.in"]).failure(2);
    assert_eq!(folder.read("prog.in"), "21");
}

#[test]
fn a_snapshot_has_the_temporaries_that_its_instruction_reads() {
    let source = ": square dup * ;  7 square .";
    let folder = Folder::new().file("prog.fs", source);
    let run = &data(&folder.syforth(&["explain", "prog.fs"]).success())["run"];
    let at = |table: &str, index: &Value| &run[table][index.as_u64().unwrap() as usize];
    let inputs = items(&run["snapshots"]).iter().flat_map(|it| items(at("lists", &it[3])));
    let values: Vec<_> = inputs.map(|value| at("values", value)[0].as_str().unwrap()).collect();
    assert_eq!(values, ["7", "7", "49"]);
}

#[test]
fn a_recording_stops_in_a_deep_recursion() {
    let source = "int f() { return f() + 1; } int main() { return f(); }";
    let ran = sysy(&["explain", "--steps", "100000"], source);
    assert!(ran.stderr.contains("its calls go too deep"), "{}", ran.stderr);
}

#[test]
fn explain_says_when_it_stops_recording() {
    let ran = sysy(&["explain", "--steps", "50"], "int main() { int i = 0; while (1) i = i + 1; }");
    assert!(ran.stderr.contains("recording stopped after 50 instructions"), "{}", ran.stderr);
    let run = &data(&ran.success())["run"];
    assert_eq!(items(&run["snapshots"]).len(), 50);
    assert_eq!(values_of_first_variable(run)[..3], [r#"["0"]"#, r#"["1"]"#, r#"["2"]"#]);
}

#[test]
fn a_recording_ends_at_a_fault() {
    let page = data(&sysy(&["explain"], "int main() {\n  return 1 / getint();\n}").success());
    assert_eq!(page["run"]["ending"]["fault"]["message"], "division by zero");
}

#[test]
fn an_error_after_a_quotation_belongs_to_the_definition_around_it() {
    let folder = Folder::new().file("prog.fs", ": t [: 1 ;] then ;");
    let page = data(&folder.syforth(&["explain", "prog.fs"]).stdout);
    let fails: Vec<_> = items(&page["functions"]).iter().map(|it| &it["fails"]).collect();
    assert_eq!(fails, [true, false]);
}

#[test]
#[ignore = "needs chromium"]
fn of_two_branches_to_one_place_the_taken_one_is_named() {
    for (input, word) in [("0", "&&"), ("9", "while")] {
        let source =
            format!("int main() {{ int i = {input}; while (i > 0 && i < 5) i = 0; return 0; }}");
        let (mut page, _folder) = open("prog.sy", &source, 0);
        page.press("7");
        while page.text("#maker").is_empty() {
            assert_ne!(page.text("#counter"), "The end");
            page.press("ArrowRight");
        }
        assert!(page.text("#caption").contains(&format!("which {word} pushed")));
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_taken_branch_leads_to_the_step_that_made_it() {
    let sysy = "int main() {\n  int i = 2;\n  while (i) {\n    putint(i);\n    i = i - 1;\n  }\n  return 0;\n}";
    let forth = ": t\n  2\n  begin dup while\n    dup 0 .r\n    1-\n  repeat drop ;\nt";
    for (name, source, tab) in [("prog.sy", sysy, "7"), ("prog.fs", forth, "4")] {
        let (mut page, _folder) = open(name, source, 0);
        page.press(tab);
        let mut makers = Vec::new();
        while page.text("#counter") != "The end" {
            if !page.text("#maker").is_empty() {
                page.click("#maker");
                makers.push(page.text("#stack .gone b"));
                page.press(tab);
            }
            page.press("ArrowRight");
        }
        assert_eq!(makers, ["dest", "dest", "live-orig1"], "{name}");
        assert_eq!(page.text("#printed"), "21");
        page.press("Home");
        assert_eq!(page.text("#printed"), "");
    }
}

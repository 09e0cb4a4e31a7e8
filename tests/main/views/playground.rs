//! Drives the playground that `npm --prefix web run build` has made.

use serde_json::json;
use syforth::internal::compare_transcript;
use syforth::internal::{Part, discover};
use syforth::source::decode;

use super::browser::{Browser, SIZES};
use super::{HOSTILE, LOOP};
use crate::support::root;

struct Playground(Browser);

impl Playground {
    fn open() -> Playground {
        let path = root().join("target/playground.html");
        assert!(path.exists(), "build the playground first, with `npm --prefix web run build`");
        let mut page = Playground(Browser::open(&path));
        page.settle();
        page
    }

    /// Waits until the views show the text that is in the editor.
    fn settle(&mut self) {
        self.0.wait_for("document.getElementById('view').ariaBusy == 'false'");
    }

    /// Follows a link to a program.
    fn load(&mut self, language: &str, program: &str, input: &str) {
        let work = json!({ "view": 0, "language": language, "program": program, "input": input });
        self.0.evaluate(&format!(
            "new Promise(done => {{
                addEventListener('hashchange', () => done(), {{ once: true }});
                location.hash = new URLSearchParams({work});
            }})"
        ));
    }

    fn example(&mut self, index: usize) {
        self.0.evaluate(&format!(
            "{{ const list = document.getElementById('examples');
                list.selectedIndex = {index} + 1; list.dispatchEvent(new Event('change')) }}"
        ));
        self.settle();
    }

    /// Types at the end of a line of the program.
    fn append(&mut self, line: usize, text: &str) {
        self.0.click(&format!("#program .cm-line:nth-child({line})"));
        self.0.press("End");
        self.0.type_text(text);
        self.0.wait_for(&format!(
            "document.getElementById('program').textContent.includes({text:?})"
        ));
        self.settle();
    }

    /// Gives the status.
    fn run(&mut self) -> String {
        self.0.click("#run");
        self.0.wait_for("document.getElementById('status').textContent.startsWith('Ended')");
        self.0.text("#status")
    }
}

#[test]
#[ignore = "needs chromium and the playground"]
fn the_views_follow_what_is_typed() {
    let mut page = Playground::open();
    page.load("full", LOOP, "3");
    page.settle();
    page.append(6, " do putint(i); while (0)");
    assert!(page.0.text("#diagnostics").starts_with("Line 6, error"));
    assert!(page.0.text("#remark").contains("expected `;`"));
    assert_eq!(page.0.texts("#program .cm-line.error").len(), 1);

    page.append(6, "; ");
    assert_eq!(page.0.text("#diagnostics"), "");
    assert_eq!(page.0.text("#caption strong"), "do runs BEGIN");
    page.0.press("Escape");
    for (key, panel, text) in [
        ("2", ".cfg", "do.body"),
        ("3", "#threaded", "putint"),
        ("4", "#pairs", "do.cond"),
        ("5", "#proof", "⊢"),
        ("6", "#facts", "do.end"),
        ("7", "#running", "putint"),
    ] {
        page.0.press(key);
        page.settle();
        assert!(page.0.text(panel).contains(text), "{panel}");
    }
    assert_eq!(page.run(), "Ended with status 6.");
    assert_eq!(page.0.text("#output"), "123");

    // With a call in an expression, a checked run runs the program a second time.
    page.load("full", "int main() { putint(getint()); return 0; }", "5");
    page.0.click("#checked");
    assert_eq!((page.run(), page.0.text("#output")), ("Ended with status 0.".into(), "5".into()));
}

#[test]
#[ignore = "needs chromium and the playground"]
fn every_example_runs_and_steps_in_sight() {
    let mut page = Playground::open();
    let mut results = String::new();
    for (index, title) in page.0.texts("#examples option:not([hidden])").iter().enumerate() {
        page.example(index);
        assert_eq!(page.0.text("#diagnostics .error"), "");
        let status = page.run();
        let first =
            page.0.text("#output").lines().next().unwrap()[..].chars().take(40).collect::<String>();
        results += &format!("{title} | {status} | {}\n", first.trim_end());
    }
    insta::assert_snapshot!(results);

    page.0.click("#console summary");
    for size in SIZES {
        page.0.resize(size);
        for (example, key) in [(4, "1"), (1, "1"), (4, "7"), (1, "7")] {
            page.example(example);
            page.0.press(key);
            page.settle();
            page.0.press("Home");
            let changed =
                ["#source mark", ".entry.acted", "#ir .filled", "#running .lit", "#frames .new"];
            let controls = ["#counter", "#run", "#theme", "#tabs > :last-child"];
            assert!(page.0.step_in_sight(&[&changed[..], &controls].concat()) > 5);
        }
    }
}

#[test]
#[ignore = "needs chromium and the playground"]
fn a_link_or_a_reload_keeps_the_work_as_text() {
    let mut page = Playground::open();
    page.load("full", HOSTILE, "");
    page.settle();
    page.append(3, " // 1+1 & #2");
    page.0.reload();
    page.settle();
    let typed = HOSTILE.replace("return 0;", "return 0; // 1+1 & #2");
    assert_eq!(page.0.text("#program .cm-line"), typed);

    page.0.click("#link-button");
    let link = page.0.evaluate("location.href");
    page.example(1);
    page.0.evaluate("history.back()");
    page.0.wait_for("document.getElementById('program').textContent.includes('1+1')");

    let mut page = Playground::open();
    page.0.visit(link.as_str().unwrap());
    page.settle();
    assert_eq!(page.0.text("#program .cm-line"), typed);
    page.run();
    assert!(page.0.text("#output").starts_with("</script><img"));
    for view in ["1", "2", "3", "4", "5", "6", "7"] {
        page.0.press(view);
        page.settle();
        assert_eq!(page.0.texts("img[onerror]").len(), 0);
    }
    assert_eq!(page.0.text("head > title"), "syforth playground");
}

#[test]
#[ignore = "needs chromium and the playground"]
fn a_program_that_runs_away_leaves_the_page_working() {
    let mut page = Playground::open();
    page.load("full", "int main() { putint(42); while (1); }", "");
    page.0.click("#run");
    page.0.wait_for("document.getElementById('output').textContent == '42'");
    page.0.click("#run");
    page.0.wait_for("document.getElementById('status').textContent == 'Stopped.'");

    let nested = format!("int main() {{ return {}1{}; }}", "(".repeat(9000), ")".repeat(9000));
    for (language, program, message) in [
        (
            "full",
            "int f(int n) { return f(n + 1) * f(n); } int main() { return f(0); }",
            "stack is full",
        ),
        ("full", "int a[900000000]; int main() { return a[getint()]; }", "cannot reserve"),
        ("full", "int main() { int a[400000000]; return a[getint()]; }", "stack is full"),
        (
            "full",
            &format!("int main() {{ while (1) putf(\"{}\\n\"); }}", "x".repeat(70)),
            "more than a page can hold",
        ),
        ("full", &nested, "nested too deeply"),
        ("forth", ": flood begin 1 again ; flood", "stack overflow"),
        ("forth", "1000000000000 allot", "data space is full"),
    ] {
        page.load(language, program, "");
        page.run();
        let report = page.0.text("#output .report");
        assert!(report.contains(message), "{report}");
    }

    page.load("forth", ": spin begin again ;\nspin", "");
    page.settle();
    assert!(page.0.text("#remark").contains("loops for ever"));
    page.append(1, " : spin 7 . ;");
    assert_eq!(page.0.text("#diagnostics .error"), "");
    assert_eq!((page.run(), page.0.text("#output")), ("Ended with status 0.".into(), "7 ".into()));
}

#[test]
#[ignore = "needs chromium, the playground and ../shared"]
fn the_cases_pass_in_webassembly() {
    let folders = ["test_case", "../shared/sysy/functional"].map(|folder| root().join(folder));
    let cases = discover(&folders).unwrap().cases;
    assert!(cases.len() > 150);
    let mut page = Playground::open();
    for case in cases {
        let name = case.source.display();
        let program = decode(&std::fs::read(&case.source).unwrap());
        let language = if case.is_forth() { "forth" } else { "full" };
        page.load(language, &program, &decode(&case.input().unwrap()));
        let status = page.run();
        let report = page.0.text("#output .report");
        let output = page.0.text("#output");
        let output = output.strip_suffix(&report).unwrap();

        if let Some(line) = case.read(Part::Error).unwrap() {
            // An empty `.err` names no line.
            let place = format!(":{}", decode(&line).trim());
            assert!(report.contains(&place), "{name}: {report}");
        }
        if let Some(expected) = case.read(Part::Output).unwrap() {
            let status = match status.trim_matches(|it: char| !it.is_ascii_digit()).parse() {
                Ok(number) => number,
                Err(_) if status.contains("fault") => 70,
                Err(_) => 1,
            };
            let expected = String::from_utf8_lossy(&expected);
            let difference = compare_transcript(expected.as_bytes(), output.as_bytes(), status);
            assert_eq!(difference, None, "{name}: {report}");
        }
    }
}

use std::process::Command;

use super::{FORTH, HOSTILE, LOOP, nested};
use crate::support::{Folder, sysy};

#[test]
fn dot() {
    insta::assert_snapshot!(sysy(&["emit", "cfg"], LOOP).success());
}

#[test]
fn svg_is_chosen_by_the_name_of_the_output() {
    let folder =
        Folder::new().file("prog.sy", "int main() { while (getint()) putch(46); return 0; }");
    folder.syforth(&["emit", "cfg", "prog.sy", "-o", "graph.svg"]).success();
    assert_eq!(
        folder.read("graph.svg"),
        folder.syforth(&["emit", "cfg", "--format", "svg", "prog.sy"]).success()
    );
    insta::assert_snapshot!(folder.read("graph.svg"));
}

#[test]
fn source_text_is_not_svg() {
    let folder =
        Folder::new().file("prog.sy", HOSTILE).file("prog.fs", ": <img>&\u{FFFF} begin again ;");
    for file in ["prog.sy", "prog.fs"] {
        let svg = folder.syforth(&["emit", "cfg", "--format", "svg", file]).success();
        assert!(svg.contains("img") && !svg.contains("<img") && !svg.contains("</script"), "{svg}");
        assert!(!svg.contains('\u{FFFF}'));
    }
}

#[test]
fn a_graph_too_large_to_draw_is_still_dot() {
    let refusal = sysy(&["emit", "cfg", "--format", "svg"], &nested(200)).failure(1);
    assert!(
        refusal.contains("`main` is too large to draw") && refusal.contains("Graphviz"),
        "{refusal}"
    );
    assert_eq!(sysy(&["emit", "cfg"], &nested(200)).success().matches("[label=true]").count(), 200);
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_shows_source_text_as_it_is() {
    let forth = format!("{FORTH} : \"\\N&lt; ;");
    let long = format!("int main() {{ putf(\"{}end\"); }}", "x".repeat(17_000));
    let folder =
        Folder::new().file("prog.sy", HOSTILE).file("prog.fs", forth).file("long.sy", long);
    for (file, text) in [
        ("prog.sy", r"&gt; &amp;amp; \\l \&quot;"),
        ("prog.fs", r"&quot;\N&amp;lt;"),
        ("long.sy", "xend"),
    ] {
        folder.syforth(&["emit", "cfg", file, "-o", "graph.dot"]).success();
        let drawn =
            Command::new("dot").arg("-Tsvg").arg(folder.path("graph.dot")).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&drawn.stderr), "");
        let svg = String::from_utf8_lossy(&drawn.stdout);
        assert!(svg.contains(text), "{svg}");
    }
}

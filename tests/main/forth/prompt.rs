//! `syforth repl`, with piped input.

use crate::support::Folder;

#[test]
fn the_prompt_shows_open_structures_and_survives_errors() {
    let input = ": t begin\ndup if\nagain\n1 2\n: sq\ndup * ;\nsq .\n7 . 0 @\n.s\nbye\n9 .\n";
    let ran = Folder::new().syforth_with_input(&["repl"], input);
    assert_eq!(ran.status, 0);
    insta::assert_snapshot!(format!("{}---\n{}", ran.stdout, ran.stderr));
}

#[test]
fn files_are_loaded_first_and_words_may_read_further_lines() {
    let folder = Folder::new().file("lib.fs", ": twice 2 * ;");
    let input = "0 [if]\nskipped\n[then] 4 twice .\n1 2 quit 3\n.s";
    let shown = folder.syforth_with_input(&["repl", "lib.fs"], input).success();
    assert_eq!(shown, "8  ok\n<2> 1 2  ok  <2> 1 2\n");
}

#[test]
fn the_prompt_shows_floats_while_there_are_some() {
    let shown = Folder::new().syforth_with_input(&["repl"], "1.5e 1e-9\n7\nf+ fdrop\n").success();
    assert_eq!(shown, " ok  F:<2> 1.5e 1e-9\n ok  <1> 7  F:<2> 1.5e 1e-9\n ok  <1> 7\n");
}

//! Statements are Forth words, which users can add and change.

use std::fs;

use insta::assert_snapshot;

use crate::support::{Folder, Ran, root};

fn project_file(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

fn run(words: &str, args: &[&str], source: &str) -> Ran {
    let folder = Folder::new().file("words.fs", words).file("prog.sy", source);
    folder.syforth(&[&["run", "--words", "words.fs"], args, &["prog.sy"]].concat())
}

fn with_switch(args: &[&str], statements: &str) -> Ran {
    run(
        &project_file("words/extra/switch.fs"),
        args,
        &format!("int main() {{\n{statements}\nreturn 0; }}"),
    )
}

#[test]
fn changing_one_word_of_sysy_fs_changes_the_program() {
    let words = project_file("words/sysy.fs");
    let changed = words.replace("continues jump-out", "breaks jump-out");
    let program = "int main() {
        for (int i = 0; i < 4; i = i + 1) { if (i == 2) continue; putint(i); }
        return 0;
    }";
    assert_eq!(run(&words, &[], program).success(), "013");
    assert_eq!(run(&changed, &[], program).success(), "01");
    assert_eq!(run(&changed, &["--lowering", "ast"], program).success(), "013");
}

#[test]
fn a_short_circuit_can_be_redefined() {
    let words = ": && ( -- )   opposite postpone if  operand  when-true ;";
    assert_eq!(run(words, &[], "int main() { putint(0 && 1); return 0; }").success(), "1");
}

#[test]
fn the_tutorial_does_what_it_says() {
    let page = project_file("docs/statements.md");
    let blocks = |language: &str| -> Vec<String> {
        let fence = format!("```{language}\n");
        page.split(&fence)
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap().to_owned())
            .collect()
    };
    let printed = run(&blocks("forth").concat(), &[], &blocks("c")[0]).success();
    assert_eq!(blocks("console")[0], format!("$ syforth run --words more.fs demo.sy\n{printed}"));
}

#[test]
fn a_switch_falls_through_breaks_and_lets_continue_pass() {
    let statements = "const int TWO = 2;
        for (int i = 0; i < 6; i = i + 1) {
            switch (i) {
                case 0: putch(97);
                case TWO - 1: putch(98); break;
                default: putch(100);
                case TWO: switch (i) { case 2: putch(99); break; case 5: continue; } break;
                case 3: continue;
            }
            putch(46);
        }
        switch (1) {}
        switch (1) default: putch(33);";
    for level in ["-O0", "-O1"] {
        assert_eq!(with_switch(&[level], statements).success(), "ab.b.c.d.d!");
    }
}

#[test]
fn a_label_belongs_to_the_statement_after_it() {
    let statements = "int x = 1;
        switch (x) case 2: putch(88);
        switch (x) { case 1: if (x == 2) case 3: putch(88); else putch(97); }
        switch (x) { case 1: while (x > 5) default: putch(88); case 2: int y = 98; putch(y); case 3: }";
    assert_eq!(with_switch(&[], statements).success(), "ab");
}

#[test]
fn a_case_may_stand_inside_a_loop() {
    let statements = "int n = 5;
        switch (n % 2) { case 0: do { putint(n); n = n - 1; case 1: putint(n); n = n - 1; } while (n > 0); }";
    assert_eq!(with_switch(&[], statements).success(), "54321");
}

#[test]
fn a_scalar_whose_declaration_is_skipped_is_zero() {
    let program = "void dirty() { int a = 7, b = 7, c = 7, d = 7; putint(a + b + c + d); }
        void skip(int k) { switch (k) { int x = 5, y = 6; case 1: putint(x + y); } }
        int main() { dirty(); skip(1); return 0; }";
    assert_eq!(run(&project_file("words/extra/switch.fs"), &["-O0"], program).success(), "280");
}

#[test]
fn mistakes_in_a_switch() {
    let statements = "int x;\ncase 1: x = 1;\nswitch (1.5) {\ncase 1:\ncase 2 - 1:\ncase x:\ndefault:\ndefault: continue;\n}";
    assert_snapshot!(with_switch(&[], statements).failure(1));
}

#[test]
fn the_tree_refuses_a_users_statement() {
    assert_snapshot!(with_switch(&["--lowering", "ast"], "switch (1) {}").failure(1));
}

#[test]
fn faulty_words_are_named() {
    let definitions = [
        "test postpone if  statement",
        "test postpone if  drop  statement",
        "test postpone begin  statement  postpone then",
        "test postpone if  statement  postpone then  enter-scope",
        "test postpone if  statement  postpone then  leave-scope",
        "test postpone if  expression  swap postpone then  0 equals postpone if postpone then  expect ;",
        "0 @",
        "no-such-word",
    ];
    let program = "int main() {\n  int x = 1;\n  when (x) x + 1;\n  return 0;\n}";
    let refusal = |definition: &str| {
        let words = format!("statements set-current\n: when {definition} ;\n");
        run(&words, &[], program).failure(1)
    };
    assert_snapshot!(definitions.map(refusal).join("\n"));
    assert!(refusal("test statement").starts_with("error: the word `when` compiles a condition"));
    assert!(refusal("expect ! begin accept ? until").starts_with("error: expected `!`"));
}

#[test]
fn parsing_words_need_a_statement() {
    let stderr = run("condition", &[], "int main() { return 0; }").failure(1);
    assert!(stderr.contains("`condition` may run only while a statement is being compiled"));
}

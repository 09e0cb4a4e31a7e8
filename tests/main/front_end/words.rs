//! Statements are Forth words, which users can add and change.

use std::fs;

use insta::assert_snapshot;
use syforth::ir::{Block, Function};
use syforth::sysy::{Dialect, Lowering, Options};

use super::{compile, diagnose, output};
use crate::support::{Folder, Ran, root, sysy};

fn project_file(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

fn run(words: &str, args: &[&str], source: &str) -> Ran {
    let folder = Folder::new().file("words.fs", words).file("prog.sy", source);
    folder.syforth(&[&["run", "--words", "words.fs"], args, &["prog.sy"]].concat())
}

/// Runs statements in `main`, after declarations that they may use.
fn run_in_main(words: &str, args: &[&str], statements: &str) -> Ran {
    let globals =
        "int a[3] = {1, 2, 3}, m[2][2] = {4, 5, 6, 7}; float w[2] = {0.5, 2}; const int N = 2;";
    run(words, args, &format!("{globals}\nint main() {{\n{statements}\nreturn 0; }}"))
}

fn extra_words() -> String {
    ["times", "assert", "foreach"]
        .map(|name| project_file(&format!("words/extra/{name}.fs")))
        .concat()
}

fn prints(statements: &str) -> String {
    output(&format!("int main() {{\n{statements}\nreturn 0; }}"))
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
    assert_eq!(
        run_in_main(&blocks("forth").concat(), &[], "twice a[2]; putint(a[2]);").success(),
        "6"
    );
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
    assert_eq!(prints(statements), "ab.b.c.d.d!");
    // The file that is built in can still be named.
    let words = project_file("words/extra/switch.fs");
    for option in ["-O0", "-O1", "--lowering=ast"] {
        assert_eq!(run_in_main(&words, &[option], statements).success(), "ab.b.c.d.d!");
    }
}

#[test]
fn a_label_belongs_to_the_statement_after_it() {
    let statements = "int x = 1;
        switch (x) case 2: putch(88);
        switch (x) { case 1: if (x == 2) case 3: putch(88); else putch(97); }
        switch (x) { case 1: while (x > 5) default: putch(88); case 2: int y = 98; putch(y); case 3: }";
    assert_eq!(prints(statements), "ab");
}

#[test]
fn a_case_may_stand_inside_a_loop() {
    let statements = "int n = 5;
        switch (n % 2) { case 0: do { putint(n); n = n - 1; case 1: putint(n); n = n - 1; } while (n > 0); }";
    assert_eq!(prints(statements), "54321");
}

#[test]
fn a_scalar_whose_declaration_is_skipped_is_zero() {
    let program = "void dirty() { int a = 7, b = 7, c = 7, d = 7; putint(a + b + c + d); }
        void skip(int k) { switch (k) { int x = 5, y = 6; case 1: putint(x + y); } }
        int main() { dirty(); skip(1); return 0; }";
    for lowering in ["--lowering=single-pass", "--lowering=ast"] {
        assert_eq!(sysy(&["run", "-O0", lowering], program).success(), "280");
    }
    assert_eq!(run("", &["-O0"], program).success(), "280");
}

#[test]
fn mistakes_in_a_switch() {
    let statements = "int x;\ncase 1: x = 1;\nswitch (1.5) {\ncase 1:\ncase 2 - 1:\ncase x:\ndefault:\ndefault: continue;\n}";
    assert_snapshot!(diagnose(
        &format!("int main() {{\n{statements}\nreturn 0; }}"),
        Dialect::Full
    ));
}

#[test]
fn the_tree_refuses_a_users_statement() {
    assert_snapshot!(
        run_in_main(&extra_words(), &["--lowering", "ast"], "times (1) {}").failure(1)
    );
}

#[test]
fn a_dense_switch_is_a_binary_search() {
    let arms: String = (0..200).map(|n| format!("case {}: return {};", n * 37 % 200, n)).collect();
    let program = format!(
        "int f(int n) {{ switch (n) {{ {arms} }} return -1; }}
        int main() {{
            for (int n = 0; n < 200; n++) if (f(n * 37 % 200) != n) putint(n);
            putint(f(-1) + f(200));
            return 0;
        }}"
    );
    assert_eq!(output(&program), "-2");
    for lowering in [Lowering::SinglePass, Lowering::Ast] {
        let module =
            compile(&program, &Options { lowering, ..Options::default() }).0.module.unwrap();
        let function = &module.functions[module.function_named("f").unwrap()];
        assert!(most_branches(function, function.entry()) <= 10);
    }
}

/// The most branches on a path from `block` to a return, where there is no loop.
fn most_branches(function: &Function, block: Block) -> usize {
    let successors = function.terminator(block).successors();
    let here = usize::from(successors.clone().count() > 1);
    here + successors.map(|next| most_branches(function, next)).max().unwrap_or(0)
}

#[test]
fn only_a_program_with_a_switch_loads_its_words() {
    let loads = |program| {
        let sources = compile(program, &Options::default()).1;
        sources.files().iter().any(|file| file.name().ends_with("switch.fs"))
    };
    assert!(loads("int main() { switch (1) {} }") && !loads("int main() { return 0; }"));
}

#[test]
fn times_and_foreach_nest_break_and_continue() {
    let statements = "int n = 2;
        times (n) times (n + 1) { n = 5; putint(n); }
        times (-1) putint(9);
        times (9) { n--; if (n == 3) continue; if (n == 1) break; putint(n); }
        foreach (x : a) foreach (y : m[x % 2]) { if (y == 5) continue; if (x == 3) break; putint(y); }
        foreach (a : a) { a *= 2; putint(a); }
        foreach (f : w) putf(\" %g\", f * a[2]);";
    for option in ["-O0", "-O1", "--checked"] {
        let printed = run_in_main(&extra_words(), &[option], statements).success();
        assert_eq!(printed, "555555555".to_owned() + "42" + "674" + "246" + " 1.5 6");
    }
}

#[test]
fn an_assertion_that_fails_is_a_fault() {
    let statements = "foreach (x : a) { assert (x > 0 && x < 3); putint(x); }";
    let [plain, optimised] =
        ["-O0", "-O1"].map(|level| run_in_main(&extra_words(), &[level], statements));
    assert_eq!((&plain, &*plain.stdout), (&optimised, "12"));
    assert_snapshot!(plain.failure(70));
}

const SWAP_AND_SHOW: &str = r#"statements set-current
    : swap ( -- )
       expect (  any-expression  expect ,  any-expression  expect )  expect ; {: x y :}
       x temporary  y x assign  y assign ;
    : show ( -- )
       s" <%d>" string  any-expression 1 s" half" call  2 s" putf" call drop  expect ; ;
"#;

#[test]
fn a_word_can_assign_and_call() {
    let statements =
        "swap (a[0], w[1]); show a[0] * 4; putf(\"%g\", w[1]); } int half(int n) { return n / 2;";
    assert_eq!(run_in_main(SWAP_AND_SHOW, &[], statements).success(), "<4>1");
}

#[test]
fn what_a_word_computes_is_type_checked() {
    let statements =
        "times (w[0]) ;\nforeach (x : N) ;\nforeach (x : m) ;\nswap (a[0], N);\nshow 1;
        } int sum(int v[]) {\nforeach (x : v) ;\nassert (v);";
    assert_snapshot!(run_in_main(&(extra_words() + SWAP_AND_SHOW), &[], statements).failure(1));
}

#[test]
fn a_statement_in_the_wrong_word_list_gets_a_hint() {
    let words = ": unless test opposite postpone if statement postpone then ;  : putint ;";
    assert_snapshot!(run_in_main(words, &[], "unless (0) putint(1);").failure(1));
    assert_eq!(
        run_in_main(words, &[], "unless (0); } void unless(int n) { putint(n); } int f() {")
            .success(),
        "0"
    );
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
    let too_wide = refusal("expression  4294967297 equals  postpone if  statement  postpone then");
    assert!(too_wide.contains("`equals` may run only with a number that an `int` holds"));
}

#[test]
fn parsing_words_need_a_statement() {
    let stderr = run("condition", &[], "int main() { return 0; }").failure(1);
    assert!(stderr.contains("`condition` may run only while a statement is being compiled"));
}

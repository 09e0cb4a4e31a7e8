//! Words that the standard's suite does not cover, and the commands on Forth files.

use super::{output, run};
use crate::support::{Folder, root, syforth};

#[test]
fn common_words() {
    for (code, expected) in [
        ("1 2 3 -rot . . .", "2 1 3 "),
        ("10 3 bounds . . cell .", "10 13 8 "),
        ("variable v v on v ? v off v ? ' noop v ! v perform", "-1 0 "),
        ("1 1 <= . 1 2 >= .", "-1 0 "),
        ("pad 8 erase -1 pad l! pad l@ . pad @ .", "4294967295 4294967295 "),
        ("utime utime 2swap d- d0< .", "0 "),
        (": t { a b -- c } a b - ; 5 3 t .", "2 "),
        ("-7 2 /mod . . -7. 2 sm/rem . .", "-4 1 -3 -1 "),
        ("#! /usr/bin/env syforth\n1 2 .s", "<2> 1 2 "),
        (": t 2 0 do 2 0 do 1 0 do k . loop loop loop ; t", "0 0 1 1 "),
        ("vocabulary v also v definitions : x 1 . ; x previous [defined] x .", "1 0 "),
        ("[defined] digit . [defined] private .", "0 0 "),
        ("marker m : x ; here m here > . [defined] x . [defined] m .", "-1 0 0 "),
        (": d does> @ 1+ ; : go execute ; create y 5 , ' y go @ . d ' y go .", "5 6 "),
        ("1 62 lshift 6 4 */ 60 rshift . -7 3 2 */ . -1 u.", "6 -11 18446744073709551615 "),
        ("2 3 at-xy", "\x1b[4;3H"),
        ("time&date 2024 > . 1 13 within . 1 32 within .", "-1 -1 -1 "),
    ] {
        assert_eq!(output(code), expected, "{code}");
    }
}

#[test]
fn dump_shows_bytes_and_keeps_the_base() {
    let shown = output(r#"s" Hi!" dump 255 ."#);
    assert_eq!(shown[9..], format!("48 69 21 {}Hi!\n255 ", " ".repeat(39)));
}

#[test]
fn bye_ends_the_program_with_its_output() {
    assert_eq!(output(": t 1 . ['] bye catch 2 . ; t"), "1 ");
    assert_eq!(run("3 (bye)").status, 3);
}

#[test]
fn a_program_reads_standard_input() {
    let code = "pad 3 accept pad swap type key . pad 9 stdin read-line . . . key .";
    let ran = Folder::new().syforth_with_input(&["run", "-e", code], "hello\r\nAbc");
    assert_eq!(ran.success(), "hel65 0 -1 2 -1 ");
}

#[test]
fn a_declaration_of_locals_may_hold_comments_and_span_lines() {
    let source = ": t { a ( first ) b \\ second\n c -- \n } a . b . c . ; 1 2 3 4 t depth .";
    assert_eq!(Folder::new().file("t.fs", source).syforth(&["run", "t.fs"]).success(), "2 3 4 1 ");
}

#[test]
fn a_forgotten_semicolon_is_named_as_the_cause() {
    assert!(run(": t 1 . : u 2 . ;").failure(1).contains("lacks its `;`"));
}

#[test]
fn code_runs_after_the_file() {
    let folder = Folder::new().file("lib.fs", ": twice 2 * ;");
    assert_eq!(folder.syforth(&["run", "lib.fs", "-e", "-4", "-e", "twice ."]).success(), "-8 ");
}

#[test]
fn a_file_as_windows_saves_it_runs_the_same() {
    let source =
        b"\xEF\xBB\xBF\\ \xD6\xD0\r\n: t\t( two\r\nlines ) s\" a\" type ;\r\nt source nip .";
    assert_eq!(Folder::new().file("T.FS", source).syforth(&["run", "T.FS"]).success(), "a14 ");
}

#[test]
fn a_long_chain_of_calls_compiles_and_runs() {
    let source = format!(": w 0 ;\n{} w .", ": w w 1+ ;\n".repeat(3000));
    assert_eq!(Folder::new().file("c.fs", source).syforth(&["run", "c.fs"]).success(), "3000 ");
}

#[test]
fn many_cells_stay_in_order_across_flushes() {
    let pushes: String = (1..=1500).map(|n| format!("{n} ")).collect();
    assert_eq!(output(&format!(": t {pushes} {} ; t .", "- ".repeat(1499))), "-750 ");
}

#[test]
fn emit_ir_shows_the_files_words_with_shuffles_gone() {
    let source = ": spread ( a b -- n ) 2dup < if swap then - ;\n1 .";
    let folder = Folder::new().file("w.fs", source);
    insta::assert_snapshot!(folder.syforth(&["emit", "ir", "w.fs"]).success());
    let threaded = folder.syforth(&["emit", "threaded", "w.fs"]).success();
    assert!(threaded.starts_with("spread:"), "{threaded}");
}

#[test]
fn an_optimised_loop_touches_no_stack() {
    let folder = Folder::new().file("w.fs", ": sq dup * ; : sum 0 100 0 do i sq + loop . ;");
    let ir = folder.syforth(&["emit", "ir", "-O1", "--function", "sum", "w.fs"]).success();
    let (the_loop, _) = ir.rsplit_once("branch").unwrap();
    for instruction in ["peek", "poke", "shift", "require", "call"] {
        assert!(!the_loop.contains(instruction), "{ir}");
    }
}

#[test]
fn see_shows_threaded_code() {
    let shown = syforth(&["run", "-e", ": sq dup * ; see sq see bl"]).success();
    assert!(shown.contains("sq is a colon definition") && shown.contains("return"), "{shown}");
    assert!(shown.contains("bl is the constant 32"), "{shown}");
}

#[test]
fn every_definition_has_its_stack_effect() {
    for entry in walkdir::WalkDir::new(root().join("words")) {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap_or_default();
        for line in text.lines().filter(|line| line.starts_with(": ")) {
            assert!(line.contains("--"), "no stack effect in: {line}");
        }
    }
}

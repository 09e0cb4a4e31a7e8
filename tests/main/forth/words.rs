//! Words that the standard's suite does not cover, and the commands on Forth files.

use super::{check_all, output, run};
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
fn see_shows_source_and_see_code_threaded_code() {
    let shown = output(": sq ( n -- n*n )\n  dup * ; immediate  see sq see bl see tuck");
    let tuck = ": tuck   ( a b -- b a b )                swap over ;";
    assert_eq!(shown, format!(": sq ( n -- n*n )\n  dup * ; immediate\n32 constant bl\n{tuck}\n"));
    assert!(output("defer d ' dup is d see d").contains("It holds ' dup"));
    let code = syforth(&["run", "-e", ": sq dup * ; see-code sq"]).success();
    assert!(code.starts_with("sq:") && code.contains("return"), "{code}");
}

#[test]
#[ignore = "starts Forth 400 times"]
fn each_word_is_found_before_any_other_word_set_is_loaded() {
    use syforth::forth::{Forth, Options};
    let start = || Forth::standard(Default::default(), Options::default()).unwrap();
    let (mut loaded, fresh) = (start(), start());
    loaded.load_word_sets().unwrap();
    let mut late = loaded.visible_names();
    late.retain(|name| fresh.find(name).is_none());
    assert!(late.len() > 300);
    for name in late {
        let mut forth = start();
        let file = forth.add_source("t.fs", format!("parse-name {name} find-name")).unwrap();
        forth.interpret(&file).unwrap();
        assert_ne!(forth.cells(), [0], "{name}");
    }
}

#[test]
fn a_refused_restore_input_leaves_the_rest_of_the_file_to_read() {
    for line in ["1000000000", "-1", "0"] {
        let code = format!(": t 0 {line} 0 source-id 4 restore-input . ;  t 1 .\n2 .");
        assert_eq!(output(&code), "-1 1 2 ", "{code}");
    }
}

#[test]
fn loading_a_word_set_disturbs_nothing() {
    for (code, expected) in [
        ("create row 1 , 2e f, 3 , row 2 cells + ?", "3 "),
        (": pi 3 ; 1e f0< . pi .", "0 3 "),
        (": 2dup 7 ; 1. d. 2. 3. dmax d.", "1 3 "),
        ("hex 10 #tab + . base @ decimal .", "19 16 "),
        (": t { a } a if [ 1 ] literal a umax then ; 5 t .", "5 "),
        ("vocabulary v also v definitions nil constant z previous [defined] z .", "0 "),
        (": x ; nil drop immediate ' x immediate? .", "-1 "),
        ("marker m 3 set-precision m 2e fsqrt f.", "1.41 "),
        ("1 2 <# #s #> 7 dec. type", "7 36893488147419103233"),
    ] {
        assert_eq!(output(code), expected, "{code}");
    }
}

#[test]
fn compilation_semantics_do_not_depend_on_state() {
    check_all(&[
        (r#": p postpone s" ; : t [ p ab" ] type ; t"#, "ab"),
        (r#": p postpone s\" ; : t [ p a\x42" ] type ; t"#, "aB"),
        (r#": p postpone .\" ; : t [ p \103" ] ; t"#, "C"),
        (r#": p postpone abort" ; : t [ p no" ] ; 1 ' t catch . drop"#, "-2 "),
        ("defer d : p postpone is ; : t [ p d ] ; ' 1+ t 1 d .", "2 "),
        (": p postpone action-of ; : t [ p d ] ; t ' 1+ = .", "-1 "),
        (": p postpone to ; : t { a } 4 [ p a ] a ; 0 t .", "4 "),
        (": p postpone does> ; : t create 5 , [ p ] @ ; t x x .", "5 "),
        (r#": now ['] s" execute type ; immediate : t now at once" ;"#, "at once"),
        ("0 value v : set [ ' to compile, ] ; 6 set v v .", "6 "),
        ("' dup ' drop interpret/compile: w 1 2 w . . : t [ 3 ] w ; .", "2 2 1 "),
    ]);
}

#[test]
fn text_that_is_not_utf8_is_refused_outside_comments() {
    for line in
        [".\" X\"", ": t s\" X\" ;", "s\\\" X\"", ".( X)", "char X", ": X ;", ": t c\" X\" ;"]
    {
        let (before, after) = line.split_once('X').unwrap();
        let source = [before.as_bytes(), b"\xD6\xD0", after.as_bytes()].concat();
        let ran = Folder::new().file("t.fs", source).syforth(&["run", "t.fs"]);
        assert!(ran.failure(1).contains("save the file as UTF-8"), "{line}");
    }
    let comments = b"( \xD6\xD0 ) 0 [if] \xD6\xD0 [then] 1 . \\ \xD6\xD0";
    assert_eq!(Folder::new().file("t.fs", comments).syforth(&["run", "t.fs"]).success(), "1 ");
}

#[test]
fn a_marker_frees_its_words_unless_they_are_running() {
    let round = r#": round s" marker m : w 3 0 do i + loop ; 1 w drop ' w m" evaluate ;
        round drop  round round = ."#;
    assert_eq!(output(round), "-1 ", "the token is used again");
    check_all(&[
        (r#"marker m : t m s" : u 2 ; u" evaluate 1 + . ; t"#, "3 "),
        (
            ": old 2 0 do 5 loop + ; marker m : new old 1+ ; new . m : other 9 ; old . other .",
            "11 10 9 ",
        ),
        ("marker m ' old alias also-old also-old . m : other 8 ; old .", "10 10 "),
        (": t [ marker m [: 7 ;] compile, ] ; t . m : other 6 ; other . t .", "7 6 7 "),
    ]);
}

#[test]
fn the_heap_tells_its_blocks_from_other_addresses() {
    check_all(&[
        ("32 allocate . dup free . dup free . 8 + free .", "0 0 -60 -60 "),
        (
            "999 allocate . dup free . free . here free . 0 free . -1 allocate . .",
            "0 0 -60 -60 0 -59 0 ",
        ),
        (
            "8 allocate drop 7 over ! 100 resize . 5000 resize . 4 resize . dup ? free .",
            "0 0 0 7 0 ",
        ),
        ("8 allocate drop dup -1 resize . = . here 8 resize . drop", "-61 -1 -61 "),
        (": t 0 600 0 do i allocate throw dup i -1 fill 15 and or loop ; t .", "0 "),
    ]);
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

//! Mistakes throw their standard codes, and never crash.

use super::{output, reports, run};
use crate::support::Folder;

#[test]
fn catch_gets_each_standard_code() {
    let cases = [
        ("i", -14),
        ("3 >r", -25),
        ("0 @", -9),
        ("1 -8 !", -9),
        ("here -1 0 fill", -9),
        ("0 1 evaluate", -9),
        ("99 execute", -9),
        (":noname 99 execute ; execute", -9),
        ("1 0 /", -10),
        ("1 0 0 um/mod", -10),
        ("1 63 lshift -1 /", -11),
        ("0 1 1 um/mod", -11),
        ("drop drop drop", -4),
        ("-1 pick", -4),
        (":noname begin 1 again ; execute", -3),
        (":noname r> ; execute", -6),
        (":noname recurse 1 ; execute", -5),
        (":noname begin 1 >r again ; execute", -5),
        ("1 62 lshift allot", -8),
        ("nonesuch", -13),
        ("create", -16),
        (":noname 1 base ! 5 . ; catch decimal throw", -17),
        ("' dup >body", -31),
        ("variable v 1 to v", -32),
        ("1 to bl", -32),
        ("99 set-current", -12),
        ("include nowhere.fs", -38),
        ("0 load", -35),
        ("abort", -1),
        (": a [ : b", -29),
        (": a then", -22),
        (": a { w^ x }", -32),
        ("fdrop", -45),
        (":noname begin 1e again ; execute", -44),
        ("0 f@", -9),
        ("9 fpick", -45),
    ];
    let line = |(code, _): &(&str, i32)| format!("s\" {code}\" try\n");
    let source = ": try ['] evaluate catch . 2drop postpone [ ;\n".to_owned();
    let expected: String = cases.iter().map(|(_, code)| format!("{code} ")).collect();
    assert_eq!(output(&(source + &cases.iter().map(line).collect::<String>())), expected);
}

#[test]
fn an_uncaught_exception_shows_the_words_that_were_running() {
    insta::assert_snapshot!(reports(&[
        ": inner 1 0 / ; : outer inner 1 ; : loops 3 0 do outer loop ; loops",
        ": t 1 + + ; 5 t",
        r#": t 1 abort" out of tea" ; t"#,
        r#": t s" 1 dorp" evaluate ; t"#,
        r#": t s" dorp" ['] evaluate catch throw ; t"#,
        ": fact dup if dup 1- fact * then ;",
        ": t if { a } then a ;",
        "defer later later",
        "r>",
        "42 throw",
    ]));
}

#[test]
fn recursion_goes_a_million_deep_and_faults_there() {
    let down = ": down ( x n -- x' ) dup if 1- recurse 1+ else drop 6 swap / then ;";
    let ran = run(&format!("{down} 2 1000000 down . 0 1000000 down"));
    assert_eq!(ran.stdout, "1000003 ");
    let report = ran.failure(70);
    assert!(report.contains("division by zero") && report.contains("1000001 calls"), "{report}");
}

#[test]
fn nesting_without_end_is_a_throw() {
    assert!(run(r#": t s" t" evaluate ; t"#).failure(70).contains("nested more than 1000 deep"));
    let catches = "defer d :noname ['] d catch throw ; is d ' d catch .";
    assert_eq!(output(catches), "-5 ");
    let folder = Folder::new().file("self.fs", "include self.fs");
    assert!(folder.syforth(&["run", "self.fs"]).failure(70).contains("self.fs:1:1"));
}

#[test]
fn a_word_that_was_never_finished_throws() {
    assert_eq!(output(":noname 1 [ over catch . ] ; drop"), "-21 ");
}

#[test]
fn wild_values_in_the_systems_variables_do_no_harm() {
    assert_eq!(output("-1 >in ! 1 .\n2 ."), "2 ");
    assert!(run("0 base ! 1").failure(1).contains("undefined word `1`"));
    assert!(run("0 dp ! 1 ,").failure(70).contains("data space"));
    assert!(run("-1 state ! 1").failure(1).contains("no definition is open"));
}

#[test]
fn an_included_file_is_found_beside_its_includer_and_errors_point_into_it() {
    let folder = Folder::new()
        .file("lib/main.fs", ": go s\" deep/a.fs\" included ;\ngo")
        .file("lib/deep/a.fs", "1 . require b.fs require b.fs\n0 @")
        .file("lib/deep/b.fs", "2 .");
    let ran = folder.syforth(&["run", "lib/main.fs"]);
    assert_eq!(ran.stdout, "1 2 ");
    assert!(ran.failure(70).contains("--> lib/deep/a.fs:2:3"));
    assert!(run("include gone.fs").failure(1).contains("cannot include `gone.fs`"));
}

#[test]
fn with_files_turned_off_no_word_reaches_one() {
    use syforth::forth::{Forth, Options};
    let folder = Folder::new().file("kept.fs", "1");
    let path = folder.path("kept.fs").display().to_string();
    let options = Options { files: false, ..Options::default() };
    let mut forth = Forth::standard(Default::default(), options).unwrap();
    for words in ["included", "delete-file throw", "r/w create-file throw", "2drop 1 block"] {
        let file = forth.add_source("t.fs", format!("s\" {path}\" {words}")).unwrap();
        assert_eq!(forth.interpret(&file).unwrap_err().code(), Some(-37), "{words}");
    }
    assert_eq!(folder.read("kept.fs"), "1");
}

/// Machine code calls these primitives with no suspension, unless they fail.
#[test]
fn a_direct_primitive_fails_at_its_call_and_only_once() {
    let code = r#": wild ." a" 0 1 type ." b" ;  : deep 9 + pick ;
        : guarded try wild iferror . then endtry ;
        : t 2 0 do ['] wild catch . guarded i ['] deep catch . drop loop ; t wild"#;
    let ran = run(code);
    assert_eq!((ran.stdout.as_str(), ran.status), ("a-9 a-9 -4 a-9 a-9 -4 a", 70));
    assert!(ran.stderr.contains(":1:18"), "{}", ran.stderr);
}

#[test]
fn emit_runs_whatever_its_vector_holds_at_the_time() {
    let code = "create vectors  ' (emit) ,  :noname 1+ (emit) ; ,  ' drop ,  ' allot ,  99 ,
        : t 5 0 do  vectors i cells + @ is emit  'a' emit  loop ;
        ' t catch  ' (emit) is emit  .";
    assert_eq!(output(code), "ab-9 ");
}

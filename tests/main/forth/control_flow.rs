//! The control-flow stack: structures, mismatches, locals, warnings and the trace.

use syforth::control::Action;
use syforth::forth::{Options, examine};
use syforth::source::Sources;

use super::{output, reports, run};
use crate::support::Folder;

const ROLLED: &str = r#": t BEGIN dup . IF [ 1 CS-ROLL ] ." true" AGAIN THEN ;"#;

#[test]
fn again_under_an_open_if_expects_a_dest() {
    let error = run(": t BEGIN IF AGAIN THEN ;").failure(1);
    assert!(error.starts_with("error: expected dest, found orig\n --> <command line>:1:14"));
    assert!(error.contains("`[ 1 CS-ROLL ]`"), "{error}");
}

#[test]
fn cs_roll_mends_it() {
    assert_eq!(output(&format!("{ROLLED} 0 1 2 3 4 5 t")), "5 true4 true3 true2 true1 true0 ");
}

#[test]
fn the_mended_loop_prints_all_it_can_before_the_stack_runs_out() {
    let ran = run(&format!("{ROLLED} 1 2 3 4 5 t"));
    assert_eq!(ran.stdout, "5 true4 true3 true2 true1 true");
    assert!(ran.failure(70).starts_with("fault: stack underflow"));
}

#[test]
fn leave_passes_open_ifs_and_cases() {
    assert_eq!(output(": t 5 0 do i 2 = if leave then i . loop 9 . ; t"), "0 1 9 ");
    assert_eq!(output(": t 5 0 do i case 2 of leave endof dup . endcase loop ; t"), "0 1 ");
}

#[test]
fn each_mismatch_shows_both_parties_the_stack_and_the_mend() {
    insta::assert_snapshot!(reports(&[
        ": t BEGIN IF AGAIN THEN ;",
        ": t begin then ;",
        ": t if [ 0 cs-pick ] then then ;",
        ": t begin repeat ;",
        ": t if ;",
        ": t else ;",
        ": t if begin else ;",
        ": t 3 0 do if loop ;",
        ": t scope if endscope ;",
        ": t [ 5 ] ;",
        ": t if [ cs-drop ] ;",
        ": t [ 3 cs-roll ] ;",
        ": t begin leave again ;",
        ": t 1 if",
        "then",
    ]));
}

#[test]
fn an_entry_is_one_cell_that_is_not_zero() {
    let thens = ": thens begin ?dup while postpone then repeat ; immediate";
    assert_eq!(output(&format!("{thens} : t [ 0 ] if if 7 . thens ; 1 1 t 0 t")), "7 ");
    assert_eq!(output(": t [ depth . ] if [ depth . ] begin [ depth . ] again then ;"), "1 2 3 ");
}

#[test]
fn an_entry_of_an_earlier_definition_is_only_a_number() {
    let error = run("variable v : a if [ dup v ! ] then ; : b if [ v @ ] then ;").failure(1);
    assert!(error.starts_with("error: expected orig, found the number"), "{error}");
}

#[test]
fn control_words_work_in_either_state() {
    assert_eq!(output(": t [ ' if execute ] 1 . [ ' then execute ] 2 . ; 0 t 1 t"), "2 1 2 ");
}

#[test]
fn gforths_further_control_words() {
    for (code, expected) in [
        (": t begin 1- dup . dup 3 < yet until dup 0= until ; 5 t", "4 3 2 1 0 "),
        (": t begin dup if 1- dup . but again then ; 3 t", "2 1 0 "),
        (": t begin 1 . [ cs-drop ] ; t", "1 "),
        (": t ?dup-if . then ; 0 t 4 t depth .", "4 0 "),
        (": t case dup 0< ?of 1 endof 0 swap endcase . ; -5 t 5 t", "1 0 "),
        (
            ": gcd case 2dup > ?of tuck - contof 2dup < ?of over - contof endcase ; 48 18 gcd .",
            "6 ",
        ),
        (": t case dup . 1 of endof 2/ next-case ; 8 t", "8 4 2 1 "),
        (": t +do i . loop ; 3 1 t 1 3 t", "1 2 "),
        (": t -do i . 2 -loop ; 0 6 t 6 0 t", "6 4 2 "),
        (": t 9 0 do i 2 > ?leave i . loop ; t", "0 1 2 "),
    ] {
        assert_eq!(output(code), expected, "{code}");
    }
}

#[test]
fn a_local_is_visible_where_its_definition_dominates() {
    let visible = |body: &str| output(&format!("0 constant a : t {body} a . ; 7 1 t")) == "7 ";
    assert!(visible("swap { a } if then"));
    assert!(!visible("if { a } then"));
    assert!(visible("if { a } else exit then"));
    assert!(visible("if { a } else 1 throw unreachable then"));
    assert!(visible("drop begin { a } 1 until"));
    assert!(!visible("drop scope { a } endscope"));
    assert!(!visible("drop 1 0 do i ?leave { a } loop"));
}

#[test]
fn assume_live_gives_a_dead_begin_the_origs_locals() {
    let printed = |hint: &str| {
        let jump_in = "if { a } ahead but then exit";
        let word = format!(": t {jump_in} {hint} begin a . but then 1+ dup until ;");
        output(&format!("0 constant a {word} -1 7 true t"))
    };
    assert_eq!(printed("assume-live"), "7 ");
    assert_eq!(printed(""), "0 ");
}

#[test]
fn check_warns_when_a_dead_begin_assumed_too_much() {
    let folder = Folder::new().file("w.fs", ": t ahead { a } begin but then 0 until ;");
    let warning = folder.syforth(&["check", "w.fs"]).stderr;
    assert!(warning.starts_with("warning: a local may be used before it is defined"), "{warning}");
}

#[test]
fn check_warns_of_unequal_depths_and_a_missing_unloop() {
    let source = ": t 3 0 do exit loop ;\n: u if 1 then ;\n: v begin 1 dup until ;\n";
    let folder = Folder::new().file("w.fs", source);
    let checked = folder.syforth(&["check", "w.fs"]);
    assert_eq!(checked.status, 0);
    insta::assert_snapshot!(checked.stderr);
    assert_eq!(folder.syforth(&["run", "w.fs"]).stderr, "");
}

#[test]
fn check_is_quiet_on_sound_idioms() {
    let source = r#"
        : a ?dup if . then ;
        : b 3 0 do i if unloop exit then loop ;
        : c case 1 of 2 endof 3 swap endcase ;
        : d dup 2 < if drop 1 else dup 1- recurse swap 2 - recurse + then ;
        : e if 1 else abort then  dup abort" no" ;
        : f begin ?dup while 1- repeat ;
        : g 0 ?do i ?leave loop ;"#;
    assert_eq!(Folder::new().file("w.fs", source).syforth(&["check", "w.fs"]).stderr, "");
}

#[test]
fn exit_from_a_counted_loop_is_a_fault() {
    let fault = run(": t 3 0 do exit loop ; t").failure(70);
    assert!(fault.contains("UNLOOP"), "{fault}");
}

#[test]
fn the_trace_has_each_step_with_the_stack_after_it() {
    let mut sources = Sources::default();
    let text = ": t { n } n 0 do n if leave else 1 then drop loop ; : u begin then ;";
    let file = sources.add("t.fs", text.into()).unwrap();
    let examination = examine(&mut sources, &file, Options::default());
    let trace = &examination.trace;
    let rows = trace.steps.iter().map(|step| {
        let mut stack: Vec<_> = trace.stack(step).map(|at| trace.entries[at].entry.kind).collect();
        stack.reverse();
        let entry = trace.entries[step.entry].entry;
        let locals: Vec<_> = trace.locals(step.entry).collect();
        let depth = entry.depth.and_then(|depth| depth.known());
        let (word, action) = (&trace.names[step.word], step.action.name());
        format!("{word:6}{:8}{action:8}{locals:?} {depth:?} {stack:?}\n", step.primitive)
    });
    insta::assert_snapshot!(rows.collect::<String>());
    let resolved = trace.steps.iter().filter(|step| matches!(step.action, Action::Resolve(_)));
    assert_eq!(resolved.count(), trace.entries.iter().filter(|it| it.entry.kind.is_orig()).count());
    assert_eq!(examination.diagnostics.len(), 1);
}

#[test]
fn structures_nest_deeply() {
    let (ifs, thens) = ("dup if ".repeat(5000), "then ".repeat(5000));
    let source = format!(": t 1 0 do {ifs} 7 . leave {thens} loop ; 1 t");
    assert_eq!(Folder::new().file("d.fs", source).syforth(&["run", "d.fs"]).success(), "7 ");
}

#[test]
fn quotations_nest_and_keep_their_own_structures() {
    super::check_all(&[
        (": t [: 1+ [: 2* ;] execute ;] ; 3 t execute .", "8 "),
        (": t { a } 3 0 do [: 2 0 do i . leave loop ;] execute a . loop ; 7 t", "0 7 0 7 0 7 "),
        (": t [: dup if dup . 1- recurse then ;] execute . ; 2 t", "2 1 0 "),
        (": t [: 1 ;] drop ; immediate ' t immediate? . [: 5 ;] execute .", "-1 5 "),
        (": t [: create , does> @ ;] ; 4 t execute x x .", "4 "),
    ]);
}

#[test]
fn the_newer_structures_refuse_a_mismatch() {
    for (code, message) in [
        (": t [: ;", "found an open quotation"),
        (": t ;]", "found no quotation"),
        (": t if [: then ;] ;", "expected orig, found defstart"),
        (": t [: if ;] ;", "close `if` with `THEN`"),
        (": t { a } [: a ;] ;", "cannot see the locals"),
        (": t [: 1", "end it with `;]`"),
        (": t for ;", "close `for` with `NEXT`"),
        (": t next ;", "expected do-dest"),
        (": t try 1 endtry ;", "close `try` with `IFERROR`"),
        (": t iferror then ;", "expected orig"),
        (": t ]] dup ;", "before the `[[`"),
        (": t [[ ;", "no `]]` is open"),
        (": t { f: } ;", "a name must follow"),
        (": t { a b ;", "inside a declaration of locals"),
    ] {
        let report = super::run(code).failure(1);
        assert!(report.contains(message), "{code}\n{report}");
    }
}

#[test]
fn the_trace_follows_the_newer_structures() {
    let source = ": m ]] 1+ [[ ; immediate\n: t 2 for [: try m restore endtry ;] drop next ;";
    let folder = crate::support::Folder::new().file("t.fs", source);
    let trace = folder.syforth(&["trace", "t.fs"]).success();
    for word in ["]]", "for", "[:", "try", "restore", ";]", "next"] {
        assert!(trace.contains(&format!(" {word} ")), "no {word} in\n{trace}");
    }
    folder.syforth(&["explain", "t.fs", "-o", "t.html"]).success();
}

//! Words that reach past their return address.

use super::{check_all, check_with_gforth, run};

const AS_IN_GFORTH: &[(&str, &str)] = &[
    (": ?return if r> drop then ; : b ?return 1 . ; : c 2 0 do i b i . loop ; c", "1 0 1 "),
    (": out2 r> drop r> drop ; : b out2 1 . ; : c b 2 . ; : d c 3 . ; d", "3 "),
    (": ?out2 if 2rdrop then ; : b ?out2 1 . ; : c b 2 . ; : d c 3 . ; 0 d 1 d", "1 2 3 3 "),
    ("0 b", "1 "),
    (": index r> r@ swap >r ; : t 3 0 do index . loop ; t", "0 1 2 "),
    (": limit j ; : t 3 1 do limit . loop ; t", "3 3 "),
    (": push r> swap >r >r ; : pop r> r> swap >r ; : t 1 push 2 push pop . pop . ; t", "2 1 "),
    (": drop1 2r> swap drop >r ; : t 1 >r 2 >r drop1 r> . ; t", "1 "),
    (": stop r> drop unloop ; : t 9 0 do i . i 1 = if stop then loop ; : u t 7 . ; u", "0 1 7 "),
    ("variable a : kept r> a ! r@ a @ >r ; : t 5 >r kept . rdrop ; t", "5 "),
    (": f dup if 1- recurse dup . else r> drop then ; 3 f drop", "0 0 "),
    (": skipper create does> drop r> drop ; skipper s : t s 1 . ; : u t 2 . ; u", "2 "),
    (": t 1 ?return 1 . ; ' t execute ' t catch .", "0 "),
    (": t try 0 restore drop endtry 1 ?return 1 . ; : u t 2 . ; u", "2 "),
    (": t 1 ?return 2e ; : u t fdepth . ; u", "0 "),
    (": t 3 begin dup >r 1- ?dup 0= until r> r> r> . . . ; : u 2 0 do t loop ; u", "3 2 1 3 2 1 "),
];

#[test]
fn leaving_callers_and_reaching_under_the_address_work() {
    check_all(AS_IN_GFORTH);
}

#[test]
#[ignore = "needs Debian's gforth"]
fn gforth_agrees() {
    check_with_gforth(AS_IN_GFORTH);
}

#[test]
fn any_other_use_is_a_located_fault() {
    for code in [
        ": co r> r> swap >r >r ; : gen 1 co 2 co ; : t gen . co . ; t",
        ": index r> r@ swap >r ; : t 3 0 do ['] index execute . loop ; t",
        ": out r> drop ; defer d ' out is d : t 3 0 do d loop ; t",
        ": t 3 0 do ['] i execute . loop ; t",
        ": call >r ; : t ['] dup call ; t",
        ": inline r> dup @ swap cell+ >r ; : t inline [ 5 , ] . ; t",
        ": skip r> cell+ >r ; : t skip 1 . ; t",
        ": t 3 0 do exit loop ; : u t 1 . ; u",
        ": ?return if r> drop then ; : t 3 0 do 1 ?return loop ; : u t 1 . ; u",
    ] {
        let ran = run(code);
        assert!(!ran.stdout.contains('0'), "{code}: {}", ran.stdout);
        assert!(ran.failure(70).contains("<command line>:1:"), "{code}");
    }
}

#[test]
fn a_caller_that_is_not_left_pays_nothing() {
    let source = ": drop1 2r> swap drop >r ; : t 0 100 0 do i >r i + drop1 loop . ;";
    let folder = crate::support::Folder::new().file("t.fs", source);
    let ir = folder.syforth(&["emit", "ir", "-O1", "--function", "t", "t.fs"]).success();
    assert!(!ir.contains("return["), "{ir}");
}

//! Floating point, beyond the standard's suite.

use super::{check_all, check_with_gforth};
use crate::support::Folder;

const AS_IN_GFORTH: &[(&str, &str)] = &[
    (
        "1e f. 1.5e-3 f. 1e20 f. 0e f. -0e f. 1e 3e f/ f.",
        "1. 0.0015 100000000000000000000. 0. -0. 0.333333333333333 ",
    ),
    (
        "123456e fs. 123456e fe. -1e-4 fe.",
        "1.23456000000000E5 123.456000000000E3 -100.000000000000E-6 ",
    ),
    ("2 set-precision 99.9e f. 123456e f. 1e100 fs. 15 set-precision", "100. 120000. 1.0E100 "),
    (
        ": t fdup 7 3 1 f.rdp fdup 7 0 2 f.rdp 5 3 0 f.rdp ; 12.3456789e t -0.00123456e t",
        " 12.346    12.1.2E1 -0.001-1.2E-3-.001",
    ),
    ("1e100 t -1e-20 t 0e t", "1.0E1001.0E1001E100-1.E-20-1.E-20*****  0.0000.000E00.000"),
    // Exact rounding would give each another last digit.
    (
        "703.0407620656315e f. 0.009524673882682695e fs. 0.7046056278520025e 17 15 1 f.rdp",
        "703.040762065632 9.52467388268269E-3 0.704605627852002",
    ),
    ("0e 5 4 1 f.rdp -0e 6 4 0 f.rdp", "0.0E0-0.0E0"),
    ("1e 2e f.s fdrop fdrop", "<2> 1.000000000000E0 2.000000000000E0 "),
    (
        "-2.7e f>s . 2.5e fround f. -7e 2e fmod f. 1e30 f>d d. -1. d>f f.",
        "-2 2. -1. 1000000000000000019884624838656 -1. ",
    ),
    ("0 1 d>f f>d . . 3 s>f 2 fm* f2/ 1/f f**2 f.", "1 0 0.111111111111111 "),
    ("0e 0e f/ fconstant nan : t nan nan f< 0= nan nan f>= nan nan f<> ; t . . .", "-1 0 -1 "),
    (
        ": t { f: x a f: y d: d c: c } x y f- f. a . d d. c . 1e to x x f. ; 5e 1 2e 7. 257 t",
        "3. 1 7 1 1. ",
    ),
    ("1.5e pad sf! pad sf@ f. pad l@ hex . decimal", "1.5 3FC00000 "),
    (": t 1e 2e 3e 9 throw ; 4e ' t catch . fdepth . f.", "9 1 4. "),
    (": f fdup 2e f< ?exit fdup 1e f- recurse fswap 2e f- recurse f+ ; 10e f f.", "55. "),
    ("1e 2e 3e 2 fpick f. 1 2* fpick f. fnip ftuck f. f. f.", "1. 1. 3. 1. 3. "),
];

#[test]
fn floats_compute_and_print() {
    check_all(AS_IN_GFORTH);
    check_all(&[
        ("1e 0e f/ fdup f. fnegate fs. 0e 0e f/ fdup fe. fnegate f.", "inf -inf nan nan "),
        ("1e fvalue x 2e to x 0.5e +to x x f. : t {: | f: y :} 1e +to y y f. ; t", "2.5 1. "),
        ("17 set-precision 0.1e fs.", "1.0000000000000001E-1 "),
        ("2 set-precision 123456e fe.", "120.E3 "),
        (": t 1e f>r 2e fr@ f+ fr> f+ f. ; t", "4. "),
    ]);
}

#[test]
#[ignore = "needs Debian's gforth"]
fn gforth_agrees() {
    check_with_gforth(AS_IN_GFORTH);
}

#[test]
fn a_loop_keeps_its_floats_off_the_stack() {
    let source = ": sq fdup f* ; : sum 0e 100 0 do i s>f sq f+ loop f. ;";
    let folder = Folder::new().file("w.fs", source);
    let ir = folder.syforth(&["emit", "ir", "-O1", "--function", "sum", "w.fs"]).success();
    let (the_loop, _) = ir.split_once("branch").unwrap();
    for instruction in ["peek", "poke", "shift", "require", "call"] {
        assert!(!the_loop.contains(instruction), "{ir}");
    }
}

//! The words that come from gforth, and those of the standard that its suite leaves out.

use super::{check_all, check_with_gforth, run};
use crate::support::Folder;

const AS_IN_GFORTH: &[(&str, &str)] = &[
    // Source
    ("[ifdef] dup 1 . [else] 2 . [then] [IFUNDEF] dup [ifdef] x [then] 3 . [THEN]", "1 "),
    ("3 0 [do] [i] . 2 0 [do] 9 . [loop] [loop] 0 0 [?do] 8 . [loop]", "0 9 9 1 9 9 2 9 9 "),
    (
        "1 [for] [i] . [next] 6 0 [do] [i] . 4 [+loop] 2 [begin] dup . 1- dup 0= [until] drop",
        "1 0 0 4 2 1 ",
    ),
    (": t [ 3 0 ] [do] [i] . [loop] ; t", "0 1 2 "),
    (r#".\" a\tb\101\x42" parse-word xy type 'a . 1.25 dpl ? 2drop"#, "a\tbABxy97 2 "),
    ("\\G a comment\nsourceline# .", "7 "),
    (r#"s" 12 x" ' parse-name execute-parsing type"#, "12"),
    // Defining
    ("' + alias plus 1 2 plus . ' plus ' + = .", "3 -1 "),
    ("defer d ' 1+ is d :noname defers d 2* ; is d 3 d .", "8 "),
    (r#"s" made" nextname 5 constant made . noname create 6 , latestxt execute ?"#, "5 6 "),
    (": f recursive dup if dup 1- f * else 1+ then ; 4 f . user u 1 u ! u ?", "24 1 "),
    ("create c 7 , does> @ 1+ ; c . : t [ 2 3 + ]l ; t .", "8 5 "),
    (
        "struct char% field a cell% field b double% field e end-struct s% 0 b . s% . . s% %size .",
        "8 32 8 32 ",
    ),
    ("1 c, s% %allot 7 and . s% %alloc free .", "0 0 "),
    (
        r#"table constant tb tb set-current : Ab 1 ; forth-wordlist set-current
        s" ab" tb search-wordlist . s" Ab" tb search-wordlist . drop"#,
        "0 -1 ",
    ),
    (r#"here s" ab" string, count type here 1 2 2, 2@ . ."#, "ab2 1 "),
    ("' dup >name name>string type comp' dup nip ' compile, = .", "dup-1 "),
    (": adder constant does> @ + ; 5 adder 5+ 1 5+ .", "6 "),
    (
        r#"s" kept" 2constant s : t 9999 0 do s\" s\" 0123456789abcdef\"" evaluate 2drop loop ; t s type"#,
        "kept",
    ),
    // Control
    ("1 >r 2 3 2>r 2r@ . . 2rdrop r> .", "3 2 1 "),
    (": t 2 for i . next ; t : u ?exit 1 . ; 0 u 1 u", "2 1 0 1 "),
    (": m ]] 2 * 1. d>s + [[ ; immediate : t m ; 4 t .", "9 "),
    (": t try 1 throw 5 . iferror . then 6 . endtry ; t", "1 6 "),
    (": t { a } try 7 to a 2 throw endtry-iferror . a . then ; 0 t", "2 7 "),
    (": t 3 0 do i try dup throw 0 restore . endtry drop loop ; t", "0 1 2 "),
    (": t 0 try 1+ dup 3 < throw iferror drop 1+ dup 3 < throw then endtry . ; t", "3 "),
    (": t try 4 throw endtry-iferror 1+ throw then ; ' t catch .", "5 "),
    (": t try try 1 throw endtry-iferror 1+ throw then endtry-iferror . then ; t", "2 "),
    (": t assert( 1 ) assert3( 0 ) 1 . ; t", "1 "),
    (r#"s" mine" exception dup . ' throw catch . drop"#, "-2051 -2051 "),
    // Text
    (r#"s" aab" 'a' skip type s" abc" 'b' scan type s" abc" s" ab" string-prefix? ."#, "bbc-1 "),
    ("newline . c@ . #tab . #cr . 'q' toupper emit", "1 10 9 13 Q"),
    ("12 0 <<# #s #> 34 0 <<# #s #> type #>> type #>>", "3412"),
    ("255 ' . 16 base-execute 255 hex. hex 10 dec. decimal", "FF $FF 16 "),
    (
        r#"s" ab" save-mem s" cd" append type s" a" s" B" capscompare . s" ab" s" A" capscompare ."#,
        "abcd-1 1 ",
    ),
    (
        r#"s" -$12" s>number? . d. s" x" s>number? . 2drop s\" a\0b" drop cstring>sstring type"#,
        "-1 -18 0 a",
    ),
    (r#"s" ab" pad place s" c" pad +place pad count type"#, "abc"),
    (
        "char é . $20ac xemit $20ac xc-size . $1f600 pad 9 xc!+? . . drop pad xc@ .",
        "233 €3 -1 5 128512 ",
    ),
    (r#"s" a€中" 2dup x\string- type 2dup +x/string type 1- -trailing-garbage type"#, "a€€中a€"),
    (":noname 1+ (emit) ; action-of emit swap is emit 'a' emit is emit 'a' emit", "ba"),
    (r#":noname (type) '!' (emit) ; is type ." hi" ' (type) is type"#, "hi!"),
    // Cells
    (
        "1 2 3 2 maxdepth-.s ! .s clearstack 5 pad c! 3 pad cset 1 pad creset 8 pad ctoggle pad c@ .",
        "<3> 2 3 14 ",
    ),
    ("create x 1e f, 2e f, x 8 x 8 2 v* f. 2e x 8 x 8 2 faxpy x float+ f@ f.", "5. 6. "),
    ("1 2 3 under+ . . -1 1 umin . 1. 2. d<> . nil .", "2 4 1 -1 0 "),
    ("-2 pad w! pad w@ . pad sw@ . -3 pad l! pad sl@ .", "65534 -2 -3 "),
    (
        "0 1 1. d- d. 5. 7. d- d. -7. 2 fm/mod . . 1 1 2 um/mod u. .",
        "18446744073709551615 -2 -4 1 9223372036854775808 1 ",
    ),
    (": kind 2 1 const-does> . . f. ; 1 2 3e kind kept kept", "2 1 3. "),
    (r#": t c" -12" number -1 ?dnegate d. ; t !csp ?csp #tib @ source nip = ."#, "12 -1 "),
    (r#"s" a/b/c.d" 2dup basename type dirname save-mem-dict type"#, "c.da/b/"),
    (r#"2variable m s" abc" save-mem m 2! m free-mem-var m 2@ . ."#, "0 0 "),
    ("also environment max-char . previous k1 k-f1 = .", "255 -1 "),
    ("align 1 c, here constant padding  padding c@ . here 7 and .", "32 0 "),
    ("cputime d+ 0. d>= . k-left . k-f1 k-shift-mask or ekey>fkey nip .", "-1 2147483648 -1 "),
];

const LIBRARIES: &[(&str, &str)] = &[
    ("require random.fs 7 seed ! require random.fs rnd . 100 random .", "1910709284 2 "),
    (
        r#"require string.fs variable a s" to be" a $! s" not " a 0 $ins s" !" a $+! a $@ type"#,
        "not to be!",
    ),
    (r#"a 4 3 $del a bl :noname type ." |" ; $iter 3 a $!len a $@len . a $off"#, "not|be!|3 "),
    ("require mini-oof.fs object class cell var x method show end-class point", ""),
    (":noname x ? ; point defines show  point class cell var y end-class pair", ""),
    (":noname dup [ point :: show ] y ? ; pair defines show", ""),
    ("pair new 3 over x ! 4 over y ! show  require struct.fs", "3 4 "),
];

#[test]
fn gforths_libraries_can_be_included_unless_the_program_has_its_own() {
    check_all(LIBRARIES);
    let folder = Folder::new().file("random.fs", "1 .");
    assert_eq!(folder.syforth(&["run", "-e", "require random.fs"]).success(), "1 ");
}

#[test]
fn the_words_do_what_gforths_do() {
    check_all(AS_IN_GFORTH);
}

#[test]
#[ignore = "needs Debian's gforth"]
fn gforth_agrees() {
    check_with_gforth(AS_IN_GFORTH);
    check_with_gforth(LIBRARIES);
}

#[test]
fn words_that_debians_gforth_lacks() {
    check_all(&[
        ("1 value v 2 +to v : t 3 +to v ; t v . 1. 2value w 2. +to w w d.", "6 3 "),
        (": t { a d: b } 1 +to a 1. +to b a . b d. ; 5 7. t", "6 8 "),
        (": m { a } ]] a 1.5e ( no ) f. + [[ ; : t [ 4 m ] ; 1 t .", "1.5 5 "),
        ("3 [begin] dup [while] dup . 1- [repeat] .", "3 2 1 0 "),
        ("-1 1 umax .", "-1 "),
        ("2 0 [do]\n[i] .\n[loop]", "0 1 "),
        (
            r#"here $e9 xc, here over - type 0 0 <# $4e2d xhold #> type s" XCHAR" environment? . ."#,
            "é中-1 -1 ",
        ),
        (r#"s" a€中" x-width ."#, "4 "),
        (": t try 1 0 / endtry-iferror . then ; t", "-10 "),
    ]);
}

#[test]
fn an_uncaught_exception_has_its_message() {
    assert!(run(r#"s" out of tea" exception throw"#).failure(70).contains("out of tea"));
    assert!(run(": t assert( 1 2 = ) ; t").failure(70).contains("failed assertion"));
    assert_eq!(run(": t ~~ ; 5 t").stderr, "\n<command line>:1:<1> 5 \n");
}

#[test]
fn ekey_reads_a_terminals_sequences() {
    let code = ": t begin ekey dup -1 <> while ekey>fkey if k-left - hex. else . then repeat ; t";
    let ran = Folder::new()
        .syforth_with_input(&["run", "-e", code], "a\x1b[Aé\x1b[3~\x1bOP\x1b[1;5C\x1b");
    assert_eq!(ran.success(), "97 $2 233 $9 $A $20000001 27 ");
}

//! One run reports every independent error, whatever is broken around it.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use syforth::internal::MAX_DIAGNOSTICS;
use syforth::sysy::Dialect::{self, *};
use syforth::sysy::{Lowering, Options};

use super::{compile, diagnose};

fn error_lines(source: &str) -> Vec<u32> {
    diagnose(source, Full);
    let (compilation, sources) = compile(source, &Options::default());
    let line = |span| sources.file(span).unwrap().line(span);
    compilation.diagnostics.iter().map(|it| line(it.primary.span)).collect()
}

#[test]
fn each_broken_line_is_reported_once() {
    let source = "\
int table[-1];                      // !
long grade(int score) { return 1; } // !
int sum(int v[], int n) {
  int total = 0, i = 0              // !
  while (i < n {                    // !
    total |= v[i];                  // !
    total = total + table[i] + grade(i);
    i = j + 1;                      // !
  }
  return total + j;
}
int main() {
  int v[3] = {1, 2, , 3};           // !
  if (sum(v, 3) > 0 &) putint(1);   // !
  else putint(v);                   // !
  continue;                         // !
  return sum(v);                    // !
}";
    let marked = source.lines().zip(1..).filter(|(line, _)| line.ends_with("// !"));
    assert_eq!(error_lines(source), marked.map(|(_, number)| number).collect::<Vec<_>>());
}

#[test]
fn the_errors_shown_are_limited() {
    for broken in ["putint();\n", "1 +;\n", "1；\n"] {
        let source = format!("int main() {{\n{}}}", broken.repeat(5000));
        assert_eq!(error_lines(&source), (2..).take(MAX_DIAGNOSTICS).collect::<Vec<_>>());
        assert!(diagnose(&source, Full).contains("only the first 100 errors are shown"));
    }
}

/// Its tokens stand between spaces.
const SAMPLE: &str = "const int N = 2 , T [ 2 ] [ 2 ] = { { 1 } , 2 , N } ; float g = 1.5 ; int late ( int r [ ] [ N ] ) ;
void show ( float v ) { putf ( \"%f\" , v ) ; return ; }
int main ( ) { int i = 0 , m [ N ] [ T [ 1 ] [ 0 ] ] = { i , ! i } ; const int k = N && i ;
  for ( int j = 0 ; j < N || g ; j = j + 1 ) { if ( ! ( i && j ) ) continue ; else break ; }
  do { while ( i ) i = - i % 2 ; } while ( m [ i ] [ k ] == 1 ) ;
  static char s [ 2 ] = \"a\" ; s [ 0 ] += ( char ) g ; i ++ ; -- i ;
  switch ( s [ i ] ) { case 'a' : case N : break ; default : printf ( \"%s\" , s ) ; }
  show ( late ( m ) * ( i || g ) ) ; return 0 ; }
int late ( int r [ ] [ N ] ) { return r [ 0 ] [ 1 ] / 2 ; }";

const INTRUDERS: [&str; 12] = ["", "", "", "@", "'", "\"", "/*", "#", "；", "é", "0x", "char"];

const DIALECTS: [Dialect; 8] =
    [Full, Full, Full, Sysy2022, Beihang2023, Beihang2024, Beihang2025, Beihang2026];

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// In a debug build, compiling also verifies the IR of whatever is accepted.
    #[test]
    fn the_lowerings_judge_damaged_programs_alike(edits: [(prop::sample::Index, prop::sample::Index); 2], dialect in prop::sample::select(&DIALECTS[..])) {
        let mut tokens: Vec<_> = SAMPLE.split(' ').collect();
        let replacements = [&tokens[..], &INTRUDERS.repeat(8)].concat();
        for (place, replacement) in edits {
            *place.get_mut(&mut tokens) = replacements[replacement.index(replacements.len())];
        }
        let source = tokens.join(" ");
        let [single_pass, ast] = [Lowering::SinglePass, Lowering::Ast].map(|lowering| {
            let options = Options { lowering, dialect, derivations: true, lints: true, trace: true, tree: true, ..Options::default() };
            compile(&source, &options).0.diagnostics
        });
        prop_assert_eq!(single_pass, ast, "{}", source);
    }
}

#[test]
fn recovery_is_the_same_with_every_line_ending() {
    let source = "int f() {\n  f(1 +;\n  x = 1;\nint main() {\n  return y;\n}\n";
    for ending in ["\n", "\r\n", "\r"] {
        assert_eq!(error_lines(&source.replace('\n', ending)), [2, 3, 4, 5], "{ending:?}");
    }
}

#[test]
fn a_stray_else_is_passed_where_a_course_supplies_the_semicolon() {
    for statements in ["main() else return 1;", "else else return 1;", "if (1) else else ;"] {
        let source = format!("int main() {{ {statements} return 0; }}");
        let text = diagnose(&source, Beihang2024);
        assert!(text.contains("this `else` has no `if`"), "{text}");
    }
}

//! Beihang's error task. In each program here, a comment gives the letter that its line must get.

use syforth::internal::error_list;
use syforth::sysy::Dialect::{self, *};
use syforth::sysy::{Lowering, Options};

use super::compile;
use crate::support::{Folder, sysy};

#[track_caller]
fn assert_lists(dialects: &[Dialect], source: &str) {
    let marks =
        source.lines().zip(1..).filter_map(|(line, at)| Some((at, line.split_once("// ")?.1)));
    let expected: String = marks.map(|(line, letter)| format!("{line} {letter}\n")).collect();
    for &dialect in dialects {
        for lowering in [Lowering::SinglePass, Lowering::Ast] {
            for source in [source.to_owned(), source.replace('\n', "\r\n")] {
                let options = Options { dialect, lowering, ..Options::default() };
                let (compilation, sources) = compile(&source, &options);
                let list = error_list(&compilation.diagnostics, &sources.files()[0], dialect);
                assert_eq!(list, expected, "{dialect:?}, {lowering:?}");
            }
        }
    }
}

const EVERY_YEAR: &[Dialect] = &[Beihang2023, Beihang2024, Beihang2025, Beihang2026];

#[test]
fn a_is_a_format_until_2023_and_then_an_operator() {
    assert_lists(
        &[Beihang2023],
        r#"int main() {
          printf("fine: (%d)!\n", 1);
          printf("a & b");      // a
          printf("%c", 1);      // a
          printf("100%");       // a
          printf("\t");         // a
          printf("\");          // a
          printf("é");          // a
          return 0;
        }"#,
    );
    assert_lists(
        &EVERY_YEAR[1..],
        r#"int main() {
          printf("a & b #");
          if (1 & 2 || 3) ;     // a
          if (1 |               // a
              unknown) ;        // c
          return 0;
        }"#,
    );
}

#[test]
fn after_b_the_first_declaration_stays_in_force() {
    assert_lists(
        EVERY_YEAR,
        "const int k = 1;
        int k[2];               // b
        int v;
        void v() {              // b
          break;                // m
        }
        int f(int p) { return p; }
        void f() {              // b
          return 1;             // f
        }
        int f;                  // b
        void g(int q[], int q) {// b
          f(q);                 // e
          int q;                // b
          { int q; f(q); }
        }
        int main() {
          k = 2;                // h
          v = f(1);
          f();                  // d
          return 0;
        }",
    );
}

#[test]
fn c_is_on_every_line_that_uses_the_name() {
    assert_lists(
        EVERY_YEAR,
        "const int k = nowhere;  // c
        int early() {
          late();               // c
          late(1);              // c
          x = x + 1;            // c
          x[0] = 1;             // c
          k = 1;                // h
          putint(1);            // c
          return early();
        }
        void late({ }           // j
        int main() {
          { int inner; }
          late();
          return inner;         // c
        }",
    );
}

#[test]
fn d_e_f_and_l_are_on_the_line_of_their_word() {
    assert_lists(
        EVERY_YEAR,
        r#"int a[2];
        int f(int n, int v[]) { return n; }
        void g() {
          f(1,                  // d
            a, 2);
          f(1,                  // e
            a[0]);
          f(a, a);              // e
          f(g(), a);            // e
          f(f(1, a), a);
          printf("%d %d",       // l
            1);
          printf("%d",          // l
            1, 2);
          printf("%d %d", a);   // l
          return                // f
            1;
        }
        int main() { return 0; }"#,
    );
    assert_lists(
        &[Beihang2023],
        "int m[2][2], v[2];
        void row(int r[]) {}
        void rows(int r[][2]) {}
        int main() {
          row(m[1]); rows(m);
          row(m);               // e
          rows(v);              // e
          rows(m[0]);           // e
          return 0;
        }",
    );
}

#[test]
fn g_looks_only_at_the_last_item() {
    assert_lists(
        EVERY_YEAR,
        "int both(int n) {
          if (n) return 1; else return 2;
        }                       // g
        int inner() { { return 1; }
        }                       // g
        int after() { return 1; ;
        }                       // g
        int no_value() { return; }
        void none() {}
        int main() { return 0; int n;
        }                       // g",
    );
}

#[test]
fn h_and_m_in_loops() {
    assert_lists(
        &EVERY_YEAR[..3],
        "const int k = 1, t[2] = {1, 2};
        int main() {
          int i;
          k = getint();         // h
          t[i] = 1;             // h
          for (k = 0; ; ) break;// h
          for (; ; t[0] = 1)    // h
            if (i) continue;
          if (i) continue;      // m
          { int k; k = 1; }
          return 0;
        }",
    );
}

#[test]
fn a_missing_token_is_supplied_and_its_names_are_declared() {
    assert_lists(
        EVERY_YEAR,
        r#"int a[2 = {1, 2}, b;  // k
        const int k = 1         // i

        int f(int v[, int n) {  // k
          return v[n;           // k
        }
        int g(int n             // j
        {
          return (n + 1;        // j
        }
        void h( {               // j
          if (b) return         // i
          b = 1;
          if (b) return         // i
          printf("b");
          if (b) { return }     // i
          if (b)                // i
          else { if (b) }       // i
          return                // i
          int c;
        }
        int main( {             // j
          int c                 // i
          c = f(a, g(k);        // j
          c                     // i
          h(;                   // j
          f(b, b);              // e
          if (a[c == 1) c = 1   // k
          ;
          if (c                 // j
            c = 2               // i
          else k = 3;           // h
          a[a[0] = g(;          // k
          printf("%d", c;       // j
          return 0              // i
        }"#,
    );
}

#[test]
fn in_2024_only_arrays_of_chars_and_ints_do_not_mix() {
    assert_lists(
        &[Beihang2024],
        r#"char s[2]; int v[2];
        char f(char c, int n) { return n; }
        void g(char t[]) {}
        int main() {
          v[s[0]] = f(1, 'a');
          printf("%c%d %s", 1, 'a');
          g(v);                 // e
          f = 1;                // c
          v(1);                 // c
          char c                // i
          c = getchar(;         // j
          return 0;
        }"#,
    );
}

#[test]
fn in_2026_e_is_every_breach_of_the_types() {
    assert_lists(
        &[Beihang2026],
        r#"char s['a'];          // e
        int v[2] = {1, 'a'};    // e
        int w[2] = "a";         // e
        char t[2] = "abc";
        char f(char c) {
          return 1;             // e
        }
        void g() {}
        int main() {
          char c = 1;           // e
          int n = (int) c, getint, for;
          if (c && n || !c) c = -c % 'a';
          n = c;                // e
          if (c == 1) ;         // e
          n = n % c;            // e
          t[c] = c;             // e
          n[0] = 1;             // e
          f(1);                 // e
          n = f;                // e
          n(1);                 // e
          n = g();              // e
          n = (int) t;          // e
          t = c;                // e
          printf("%d", c);      // e
          printf("%c", n);      // e
          printf("%s", c);      // e
          printf("%s %c", t);   // l
          put_char(n);          // e
          n = get_char();       // e
          get_string(t);        // d
          c = (char n;          // j
          c = (char (n + 1);    // j
          getchar();            // c
          return 0;
        }"#,
    );
}

#[test]
fn in_2026_a_switch_has_its_own_errors() {
    assert_lists(
        &[Beihang2026],
        "int main() {
          switch (1) {
            case 1: break;
            case 'a':           // e
            case 2: continue;   // m
            default:
              switch ('a') { case 'a': default: break }  // i
            case 1:             // n
            default:            // n
              break             // i
            case 3:
          }
          while (1) switch ('a' {  // j
            case '\\0': continue;
            case 0:             // e
            case '\\0':         // n
          }
          break;                // m
          return 0;
        }",
    );
}

#[test]
fn every_error_of_a_long_file_is_listed() {
    let lines = "x = 1; // c\nreturn 0 // i\n".repeat(150);
    assert_lists(&[Beihang2025], &format!("int main() {{\n{lines}}}"));
}

#[test]
fn the_command_prints_the_list_and_keeps_other_errors_apart() {
    let codes = ["check", "--dialect", "beihang2024", "--format", "codes"];
    assert_eq!(sysy(&codes, "int main() { return 0; }").success(), "");
    let ran = sysy(&codes, "int main() {\n  float f\n  return 0;\n}");
    assert_eq!(ran.stdout, "2 i\n");
    assert!(ran.failure(1).starts_with("error: `float` is not in the dialect"));
    assert!(sysy(&["check", "--format", "codes"], "").failure(2).contains("--dialect"));
    let json = sysy(&["check", "--format", "json"], "int main() { return x; }").stdout;
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["diagnostics"][0]["code"], "unknown-name");
}

#[test]
fn the_docs_list_every_code() {
    let read = |path| std::fs::read_to_string(crate::support::root().join(path)).unwrap();
    let page = read("docs/diagnostics.md").replace('-', "");
    let source = read("src/diagnostic/code.rs");
    let variants = source.lines().filter_map(|line| line.trim().strip_suffix(','));
    for variant in variants {
        assert!(page.contains(&format!("`{}`", variant.to_lowercase())), "{variant}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_courses_own_programs_give_the_courses_lists() {
    let folder = crate::support::root().join("../shared/beihang/errors");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "sy")).collect();
    assert!(!programs.is_empty());
    for path in programs {
        // A name starts with the year, as in `y24_`.
        let year = &path.file_name().unwrap().to_str().unwrap()[1..3];
        let dialect = format!("--dialect=beihang20{}", year.max("23"));
        let expected = std::fs::read_to_string(path.with_extension("codes")).unwrap();
        let ran =
            Folder::new().syforth(&["check", &dialect, "--format=codes", path.to_str().unwrap()]);
        assert_eq!(ran.stdout, expected, "{}", path.display());
    }
}

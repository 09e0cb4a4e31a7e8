//! Each message of the front end. Every program here has one fault, and gets one message.

use insta::assert_snapshot;
use syforth::sysy::Dialect::{self, Full, Sysy2022};

use super::diagnose;

/// Statements for the body of `main`, after declarations that they may use.
fn in_main(statements: &[&str]) -> Vec<String> {
    let globals = "const int N = 2, T[2] = {1, 2}; int x, count, a[2], m[2][3]; float y;\n\
                   int twice(int v) { return v + v; }\nvoid rows(int r[][4]) {}\n";
    statements
        .iter()
        .map(|it| format!("{globals}int main() {{\n  {it}\n  return 0;\n}}\n"))
        .collect()
}

#[track_caller]
fn one_each(programs: &[impl AsRef<str>], dialect: Dialect) -> String {
    let diagnose_one = |program: &str| {
        let text = diagnose(program, dialect);
        let is_title = |line: &&str| line.starts_with("error") || line.starts_with("warning");
        assert_eq!(text.lines().filter(is_title).count(), 1, "{program}\n{text}");
        text
    };
    programs.iter().map(|program| diagnose_one(program.as_ref())).collect()
}

#[test]
fn names() {
    let statements = in_main(&[
        "x = coutn + coutn;",
        "x = nowhere;",
        "x = twcie(1);",
        "putchar(65);",
        "x = twice;",
        "x(1);",
        "int k; float k;",
        "{ int inner; } inner = 1;",
        "retrun 0;",
        "retrun (0);",
        "whlie (x) { x = 0; }",
        "whlie (x)\n    x = 0;",
        "while (x) brek;",
        "itn k = 1; k = 2;",
        "while (true) {}",
    ]);
    let programs = [
        "int f() { return 1; }\nint f() { return 2; }\nint main() { return f(); }",
        "int f;\nint f() { return 2; }\nint main() { return 0; }",
        "int f(int p) { int p; return 0; }\nint main() { return 0; }",
        "int f();\nint main() { return f(); }",
        "int mian() { return 0; }",
        "",
        "void main() {}",
    ];
    assert_snapshot!(one_each(&statements, Full) + &one_each(&programs, Full));
}

#[test]
fn types() {
    let statements = in_main(&[
        "x = m[0] + 1;",
        "if (a) ;",
        "x = putint(1);",
        "x = \"text\";",
        "x = y % 2;",
        "x = a[y];",
        "x = x[0];",
        "x = a[0][0];",
        "N = 3;",
        "T[0] = 3;",
        "a = 1;",
        "x + 1 = 2;",
        "x && x = 2;",
        "twice(1, 2);",
        "twice(a);",
        "rows(m);",
        "getarray(x);",
        "putint();",
        "putf(\"%d %d\", 1);",
        "putf(\"%d\", 1, 2);",
        "putf(\"%d\", y);",
        "putf(\"%ld\", 1);",
        "putf(\"%s\", a);",
        "char s[2]; getarray(s);",
        "twice(\"text\");",
        "x = (int) a;",
        "y %= 2;",
        "N++;",
        "return;",
        "break;",
    ]);
    let programs = [
        "void f() { return 1; }\nint main() { return 0; }",
        "int f(int p);\nint f(float p) { return 0; }\nint main() { return 0; }",
        "void putint(float p);\nint main() { return 0; }",
        "int main() { int m[2][3]; return f(m); }\nconst int W = 4;\nint f(int r[][W]) { return 0; }",
    ];
    assert_snapshot!(one_each(&statements, Full) + &one_each(&programs, Full));
}

#[test]
fn declarations() {
    let statements = in_main(&[
        "int v[x]; v[0] = 1;",
        "int v[-1];",
        "int v[1.5];",
        "int v[later()]; } int later() {",
        "int v[T[2]];",
        "int v[100000][100000];",
        "const int c = x; int v[c];",
        "const int c = c + 1;",
        "const int c = 1 / 0;",
        "const int c;",
        "int v[2] = {1, 2, 3, 4};",
        "int v[2][2] = {1, {2, 3}};",
        "int v[2] = {1.5};",
        "int v[2] = 1;",
        "int v = {{1}};",
        "char s[2] = \"abc\";",
        "char s[2][2] = {'a', \"b\"};",
        "static int v = x;",
        "void v;",
        "if (x) int v;",
    ]);
    let programs = [
        "int g, h = g + g;\nint main() { return 0; }",
        "int a[1000000000], b[1000000000];\nint main() { return 0; }",
    ];
    assert_snapshot!(one_each(&statements, Full) + &one_each(&programs, Full));
}

#[test]
fn syntax() {
    let statements = in_main(&[
        "x = 1",
        "x = (1 + 2;",
        "x = 1 +;",
        "if (x > 1 { x = 0; } else { x = 1; }",
        "if x > 1 x = 0; else x = 1;",
        "if (x); { x = 0; } else x = 1;",
        "int v[2] = {1 2}, w; w = v[0];",
        "x = 089;",
        "x = 4294967296;",
        "x = 1x;",
        "putf(\"open);",
        "putf(\"\\q\");",
        "/* open",
        "int inner() { return 1; } x = inner();",
    ]);
    let programs = [
        "int f() {\n  return 1;\nint main() {\n  return f();\n}",
        "int main() {\n  if (1) {\n  return 0;\n}",
        "int main() { return 0; } }",
        "main() { return 0; }",
        "int g;\ng = 1;\nint main() { return 0; }",
        "int f(int p q) { return p + q; }\nint main() { return f(1, 2); }",
        "i\0n\0t\0",
    ];
    assert_snapshot!(one_each(&statements, Full) + &one_each(&programs, Full));
}

#[test]
fn c_that_sysy_lacks() {
    let statements = in_main(&[
        "x = x++;",
        "a[x--] = 1;",
        "x = ++x;",
        "if (x += 2) ;",
        "x = x > 0 ? 1 : 2;",
        "x = x & 1;",
        "x = x << 1;",
        "x = getarray(&x);",
        "y = (double) x;",
        "long long big = 1; big = 2;",
        "int *p; x = p;",
        "x = 'ab';",
        "y = 1.5f;",
        "x = sizeof(int);",
        "if (x = 1) ;",
        "int v[] = {1, 2}; v[0] = 1;",
        "int v[2] = {1, 2,};",
        "case 1: x = 2;",
    ]);
    let programs = [
        "#define SIZE 10\nint v[SIZE];\nint main() { return SIZE; }",
        "double half(int n) { return n / 2; }\nint main() { return half(2); }",
        "int first(int *p) { return p[0]; }\nint main() { int v[1]; return first(v); }",
        "int first(int p[3]) { return p[0]; }\nint main() { return 0; }",
        "struct point { int x; int y; };\nint main() { return 0; }",
    ];
    assert_snapshot!(one_each(&statements, Full) + &one_each(&programs, Full));
}

#[test]
fn habits_of_beginners() {
    let statements = in_main(&[
        "twice(a[]);",
        "x = count = 0;",
        "m[1, 2] = 1;",
        "if (x > 1 and x < 5) x = 0;",
        "if (x) x = 0;\n  elif (count) x = 1;",
    ]);
    let programs =
        ["int f(int n) {\n  if (n) {\n    n = 0;\n  return n;\n}\n\nint main() { return 0; }"];
    assert_snapshot!(one_each(&statements, Full) + &one_each(&programs, Full));
}

#[test]
fn characters_that_look_right() {
    let statements = in_main(&[
        "x = 1；",
        "putint（x);",
        "x ＝ 1;",
        "putf(“hi”);",
        "x =\u{A0}1;",
        "\u{3000}\u{3000}x = 1;",
        "/* 注释 */\tint 总数 = 1;",
        "x = 1 \u{FFFD}\u{FFFD} 2;",
        "putf(\"\u{FFFD}\");",
        "putf(\"\u{FFFD}\\\");",
    ]);
    assert_snapshot!(one_each(&statements, Full));
}

#[test]
fn warnings() {
    let statements = in_main(&["x = x / (N - 2);", "x = 3000000000;", "y = 1e39;"]);
    assert_snapshot!(one_each(&statements, Full));
}

#[test]
fn strict_names_each_extension() {
    let mut programs = in_main(&[
        "x = x < 1;",
        "x = !x;",
        "if ((x || x) && x) ;",
        "for (;;) break;",
        "do x = 0; while (x);",
        "printf(\"hi\");",
        "const int c = x;",
    ]);
    programs.extend(
        [
            "#include <stdio.h>\nint main() { return 0; }",
            "int f();\nint f() { return 0; }\nint main() { return f(); }",
            "int main() { return f(); }\nint f() { return 0; }",
            "int main(void) { return 0; }",
        ]
        .map(str::to_owned),
    );
    for program in &programs {
        assert_eq!(diagnose(program, Full), "");
    }
    assert_snapshot!(one_each(&programs, Sysy2022));
}

#[test]
fn strict_accepts_sysy_2022() {
    let program = "int for(int do) { return do; }
        int main() { if (!for(1) && -!2 < 3 || 0) putf(\"%d\", 1); return 0; }";
    assert_eq!(diagnose(program, Sysy2022), "");
}

#[test]
fn a_slip_in_a_declaration_gets_one_error() {
    let programs = [
        "int f(int a, b) { return a + b; }\nint main() { return f(1, 2); }",
        "int main() { int 2x = 1; }",
    ];
    insta::assert_snapshot!(one_each(&programs, Full));
}

#[test]
fn a_string_for_one_char_is_called_a_string() {
    for dialect in [Full, Dialect::Beihang2024] {
        let text = one_each(&["void f(char c) {} int main() { f(\"a\"); return 0; }"], dialect);
        assert!(text.contains("this is `string`"), "{text}");
    }
}

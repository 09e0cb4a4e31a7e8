//! `run --checked`.

use insta::assert_snapshot;

use crate::support::{Folder, Ran, sysy};

/// The run, which must be the same in both lowerings, optimised or not.
#[track_caller]
fn run(option: &str, source: &str, input: &str) -> Ran {
    let folder = Folder::new().file("prog.sy", source);
    let run = |how| folder.syforth_with_input(&["run", option, how, "prog.sy"], input);
    let ran = run("-O1");
    assert_eq!(run("-O0"), ran);
    assert_eq!(run("--lowering=ast"), ran);
    ran
}

#[track_caller]
fn report(source: &str) -> String {
    run("--checked", source, "").failure(70)
}

/// The first line of the report on `main` with this body, which has these to call.
#[track_caller]
fn message(option: &str, body: &str, input: &str) -> Option<String> {
    let source = format!(
        "int get(int a[], int i) {{ return a[i]; }}
         void set(int a[], int i) {{ a[i] = 1; }}
         int corner(int a[][2], int i) {{ set(a[i], 0); return get(a[i], 1); }}
         int maybe(int n) {{ if (n) return n; }}
         int main() {{ {body} return 0; }}"
    );
    let ran = run(option, &source, input);
    let message = ran.stderr.lines().next().map(|line| line.strip_prefix("fault: ").expect(line));
    assert_eq!(ran.status, if message.is_some() { 70 } else { 0 });
    message.map(str::to_owned)
}

#[track_caller]
fn stops(body: &str, input: &str, expected: &str) {
    assert_eq!(message("--checked", body, input).as_deref(), Some(expected), "{body}");
}

#[track_caller]
fn passes(body: &str, input: &str) {
    assert_eq!(message("--checked", body, input), None, "{body}");
}

#[test]
fn a_scalar_must_be_set_on_the_path_taken() {
    let body = "int x; if (getint()) x = 1; putint(x);";
    passes(body, "1");
    stops(body, "0", "`x` is read before it is set");
    stops("float x = x + 1;", "", "`x` is read before it is set");
}

#[test]
fn a_declaration_reached_again_is_unset_again() {
    let second_round = |declaration, place| {
        format!(
            "for (int i = 0; i < 2; i = i + 1) {{ {declaration}; if (!i) {place} = 1; putint({place}); }}"
        )
    };
    stops(&second_round("int x", "x"), "", "`x` is read before it is set");
    stops(&second_round("int a[2][3]", "a[1][2]"), "", "`a[1][2]` is read before it is set");
}

#[test]
fn elements_are_followed_through_parameters() {
    passes("int a[3][2]; a[2][1] = 5; corner(a, 2); putint(a[2][0]);", "");
    passes("int a[3][2] = {}; corner(a, 2);", "");
    stops("int a[3][2]; a[1][1] = 5; corner(a, 2);", "", "`a[1]` is read before it is set");
}

#[test]
fn an_earlier_call_does_not_set_the_elements_of_a_later_one() {
    assert_snapshot!(report(
        "int visit(int first) {
  int seen[4];
  if (first) seen[3] = 1;
  return seen[3];
}
int main() { return visit(1) + visit(0); }"
    ));
}

#[test]
fn a_subscript_stays_inside_its_own_dimension() {
    stops(
        "int a[2] = {}; a[getint()] = 1;",
        "-1",
        "subscript -1 is outside `a`, which has 2 elements",
    );
    passes("int a[2][3][2] = {}; get(a[0][2], 7);", "");
    stops(
        "int a[2][3][2] = {}; get(a[0][2], 8);",
        "",
        "subscript 8 is outside `a`, which has 8 elements",
    );
    stops(
        "int a[3][2] = {}; corner(a, 3);",
        "",
        "subscript 3 is outside dimension 1 of `a`, whose size is 3",
    );
    assert_snapshot!(report(
        "int grid[3][4];\nint main() {\n  int j = 4;\n  return grid[1][j];\n}"
    ));
}

#[test]
fn the_library_is_held_to_the_same_rules() {
    passes("int a[2][2]; putarray(getarray(a), a); putint(a[1][0]);", "3 1 2 3");
    stops("int a[3]; getarray(a); putint(a[1]);", "1 7", "`a[1]` is read before it is set");
    stops(
        "float a[3]; a[0] = 1; putfarray(2, a);",
        "",
        "element 1 of those printed from `a` was never set",
    );
    stops("int a[2][2]; getarray(a[1]);", "3 1 2 3", "element 4 is outside an array of 4");
    stops(
        "int a[2][2]; putarray(3, a[1]);",
        "",
        "3 elements are to be printed from `a`, which has 2 left",
    );
    stops("const int c[1] = {}; getarray(c);", "1 5", "store into `c`, which is a `const` array");
}

#[test]
fn a_number_must_be_in_the_input() {
    let past_the_end = "a number is read past the end of the input";
    passes("getint(); getfloat(); getch(); getch();", "1 2");
    stops("getint(); getint();", "1\n", past_the_end);
    stops("getfloat();", "", past_the_end);
    stops("int a[3]; getarray(a);", "3 7", past_the_end);
    stops("float a[3]; getfarray(a);", "", past_the_end);
    stops("getchar(); getint();", "1", past_the_end);
    stops("getint();", " x", "a number is read, but the input has `x`");
}

#[test]
fn a_string_is_read_up_to_its_end() {
    passes(r#"char s[4]; s[0] = 'a'; putf("%.1s", s); s[1] = 0; putf("%s", s);"#, "");
    stops(r#"char s[2] = "ab"; putf("%s", s);"#, "", "element 2 is outside an array of 2");
    stops(
        r#"char s[4]; s[0] = 'a'; s[3] = 0; putf("%s", s);"#,
        "",
        "element 1 of those printed from `s` was never set",
    );
}

#[test]
fn a_switch_may_pass_an_initialiser() {
    stops(
        "switch (1) { case 0: int x = 1; case 1: putint(x); }",
        "",
        "`x` is read before it is set",
    );
}

#[test]
fn a_const_array_is_only_read() {
    passes("const int c[2] = {1, 2}; get(c, 1);", "");
    assert_snapshot!(report(
        "const int PRIMES[2] = {2, 3};
void clear(int row[]) { row[0] = 0; }
int main() { clear(PRIMES); return 0; }"
    ));
}

#[test]
fn a_missing_result_matters_only_when_it_is_used() {
    passes("maybe(0); putint(maybe(1));", "");
    assert_eq!(run("--checked", "int main() { }", "").status, 0);
    assert_snapshot!(report(
        "int sign(int n) {\n  if (n > 0) return 1;\n}\nint main() { return sign(0); }"
    ));
}

#[test]
fn a_float_must_fit_the_int_that_it_becomes() {
    let body = "int n = getfloat();";
    passes(body, "-2147483648");
    passes(body, "2147483520");
    stops(body, "2147483648", "the float 2147483600.0 does not fit in an int");
    stops(body, "nan", "the float NaN does not fit in an int");
    stops("int n = 1e10;", "", "the float 10000000000.0 does not fit in an int");
}

#[test]
fn the_least_int_is_not_divided_by_minus_one() {
    let body = |sign| format!("int a = getint(), b = getint(); putint(a {sign} b);");
    passes(&body('/'), "-2147483647 -1");
    stops(&body('/'), "-2147483648 -1", "-2147483648 / -1 overflows an int");
    stops(&body('%'), "-2147483648 -1", "-2147483648 % -1 overflows an int");
    stops("putint((-2147483647 - 1) / -1);", "", "-2147483648 / -1 overflows an int");
}

#[test]
fn overflow_is_reported_only_on_request() {
    passes("putint(getint() + 1);", "2147483647");
    assert_eq!(message("--overflow", "putint(-2147483648);", ""), None);
    let folded = message("--overflow", "putint(2147483647 + 1);", "");
    assert_eq!(folded.unwrap(), "2147483647 + 1 overflows an int");

    type Exact = fn(i32, i32) -> Option<i32>;
    let operators: [(char, Exact); 3] =
        [('+', i32::checked_add), ('-', i32::checked_sub), ('*', i32::checked_mul)];
    let pairs = [
        (i32::MAX, 1),
        (i32::MIN, 1),
        (i32::MIN, -1),
        (-1, i32::MIN),
        (0, i32::MIN),
        (65536, -32768),
        (65536, 65536),
        (5, 0),
    ];
    for (sign, exact) in operators {
        let source =
            format!("int main() {{ int a = getint(), b = getint(); putint(a {sign} b); }}");
        let folder = Folder::new().file("a.sy", source);
        for (a, b) in pairs {
            let ran = folder.syforth_with_input(&["run", "--overflow", "a.sy"], format!("{a} {b}"));
            assert_eq!(ran.stdout.parse().ok(), exact(a, b), "{a} {sign} {b}");
        }
    }
}

#[test]
fn the_call_whose_order_matters_is_named() {
    let source = "int count;
int next() { count = count + 1; return count; }
int main() {
  putint(next() + next()); putch(10);
  putint(getint() - getint()); putch(10);
  putint(next() * next());
  return 0;
}";
    let ran = run("--checked", source, "5 3");
    assert_eq!(ran.stdout, "3\n2\n12");
    assert_snapshot!(ran.failure(70));
    assert_eq!(run("--checked", source, "4 4").success(), "3\n0\n12");
}

#[test]
fn order_is_checked_in_arguments_subscripts_and_assignments() {
    for statement in [
        "putint(minus(next(), next()));",
        "putint(a[next()][next()]);",
        "a[i][0] = next(); putint(a[0][0]);",
        "int b[2] = {next(), next()}; putint(b[0]);",
        "return i + next();",
        "putint(1 / (next() - next() - 1));",
        "if (i == next()) while (1) putch(33);",
    ] {
        let source = format!(
            "int i, a[3][3] = {{0, 1, 2, 3, 4, 5, 6, 7, 8}};
             int next() {{ i = i + 1; return i; }}
             int minus(int a, int b) {{ return a - b; }}
             int main() {{ {statement} return 0; }}"
        );
        let report = sysy(&["run", "--checked"], &source).failure(70);
        assert!(report.contains("depends on the order of evaluation"), "{statement}\n{report}");
    }
}

#[test]
fn a_constant_expression_is_checked_too() {
    let table = "const int t[2][2] = {1, 2, 3, 4};";
    stops("const int x = 1e20;", "", "the float 1e20 does not fit in an int");
    stops("int a[(-2147483647 - 1) % -1 + 1];", "", "-2147483648 % -1 overflows an int");
    stops("putint((-2147483647 - 1) % -1);", "", "-2147483648 % -1 overflows an int");
    let outside = "subscript 3 is outside dimension 2 of `t`, whose size is 2";
    stops(&format!("{table} const int x = t[0][3];"), "", outside);
    passes(&format!("{table} const int x = 0 && t[0][3]; int a[1 || t[0][3]];"), "");
    let wraps = "const int x = 65536 * 65536;";
    passes(wraps, "");
    assert_eq!(message("--overflow", wraps, "").unwrap(), "65536 * 65536 overflows an int");
    assert_snapshot!(report("int limit = 3e9;\nint main() { putint(limit); return 0; }"));
}

#[test]
fn an_array_is_not_read_inside_its_own_initialiser() {
    let body = "if (getint()) { int a[3] = {1, a[0] + 1, 0}; }";
    stops(body, "1", "`a` is read inside its own initialiser");
    passes(body, "0");
    passes("int a[2] = {1, 2}, b[2] = {a[1], a[0]}; putint(a[0] + b[1]);", "");
    stops("int a[3] = {1, get(a, 0)};", "", "`a[0]` is read before it is set");
    stops("int a[2][2] = {{1, 2}, {get(a[0], 1)}};", "", "`a[1]` is read before it is set");
    passes("int a[2] = {1, 2}, b[2] = {get(a, 0)}; putint(get(b, 0) + get(b, 1));", "");
}

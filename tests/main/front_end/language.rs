//! The corners of the language that the front end alone decides.

use syforth::sysy::Dialect::{Full, Sysy2022};

use super::{diagnose, output};
use crate::support::Folder;

fn prints(statements: &str) -> String {
    output(&format!("int main() {{ {statements} return 0; }}"))
}

#[test]
fn a_variable_is_zero_in_its_own_initialiser_each_time() {
    assert_eq!(prints("for (int i = 0; i < 2; i = i + 1) { int x = x + 5; putint(x); }"), "55");
}

#[test]
fn a_local_constant_is_folded_if_it_can_be() {
    let constants = "const int t[2][2] = {1, 2, 3}, z = 0, n = t[1][0] + (z && 1 / z) + !(z || z);";
    assert_eq!(prints(&format!("{constants} int v[n] = {{n}}; putarray(n, v);")), "4: 4 0 0 0\n");
}

#[test]
fn a_local_constant_may_be_computed_when_the_program_runs() {
    let statements = "const int t[2][2] = {1, 2, 3, 4};
        for (int i = 0; i < 2; i = i + 1) {
            const int c = t[1][i], row[4] = {7, c, 9};
            putarray(4, row);
        }";
    assert_eq!(prints(statements), "4: 7 3 9 0\n4: 7 4 9 0\n");
}

#[test]
fn a_short_circuit_in_a_constant_passes_over_its_right_operand() {
    let program = "const int t[1] = {}, z = 0, a = z && 1 / z, b = 2 || t[9];
        int v[a + b];
        int main() { putint(a); putint(b); return 0; }";
    assert_eq!(output(program), "01");
}

#[test]
fn a_later_function_of_the_program_wins_over_the_librarys() {
    let program = "int main() { /* } */ putf(\"}\"); putint(2.5); return 0; }
        // void putch(int c) {
        void putint(float v) { putch(v * 26); }";
    assert_eq!(output(program), "}A");
}

#[test]
fn a_later_function_may_have_dimensions_from_later_constants() {
    let program = "int main() { int m[2][3] = {1, 2, 3, 4}; putint(corner(m)); return 0; }
        const int W[1] = {3};
        int corner(int r[][W[0]]) { return r[1][0]; }";
    assert_eq!(output(program), "4");
}

#[test]
fn a_declared_name_hides_a_statement_until_its_scope_ends() {
    let statements = "{ int do = 1, for[1]; do = 2; for[0] = do; putint(for[0]); }
        do putint(3); while (0);";
    assert_eq!(prints(statements), "23");
}

#[test]
fn literals_reach_the_ends_of_their_ranges() {
    let statements = "putf(\"%d %d %d %f\", -2147483648, 0x80000000, 037777777777, 0x.8p1);";
    assert_eq!(prints(statements), "-2147483648 -2147483648 -1 1.000000");
    assert_eq!(diagnose(&format!("int main() {{ {statements} return 0; }}"), Sysy2022), "");
}

#[test]
fn every_kind_of_line_ending_ends_a_comment() {
    assert_eq!(
        prints("// a\rputint(1); // b\r\nputint(2); /*/ c **/ putint(3); // d\\\nputint(4);"),
        "1234"
    );
}

#[test]
fn doubled_signs_between_operands_are_sysy() {
    assert_eq!(prints("int a = 5, b = 2; putint(a--b); putint(a++b);"), "77");
}

#[test]
fn doubled_signs_count_only_as_a_whole_statement() {
    let statements = "int a = 5, b = 2; ++a; a ++; --b; ++a + 1; a++ + 1; --getch(); b = - -b; putint(a); putint(b);";
    assert_eq!(prints(statements), "71");
}

#[test]
fn no_new_word_is_reserved() {
    let program = "int main() {
            int static = 1, case = 2, default[1] = {3};
            static = static + (char(case)); case = default[0]; switch(static);
            { int char = 5; char = (char) - 1; putint(char); }
            return 0;
        }
        int char(int n) { return n * 10; }
        void switch(int n) { putint(n); }";
    assert_eq!(output(program), "214");
}

#[test]
fn a_scalar_may_have_its_value_in_braces() {
    let statements = "for (int i = 0; i < 2; i++) { int x = {2.5}, y = {}; putint(x + y); y = 9; }";
    assert_eq!(prints(statements), "22");
}

#[test]
fn a_string_in_a_constant_array_that_is_computed_keeps_its_bytes() {
    let program = r#"int first(char s[]) { return s[0]; }
        int main() { const int v[3] = {1, first("A"), 3}; putarray(3, v); return 0; }"#;
    assert_eq!(output(program), "3: 1 65 3\n");
}

#[test]
fn a_huge_precision_gives_zeros() {
    let printed = prints(r#"putf("%.70000f|%.70000e|%70000d", 0.5, 0.5, 1);"#);
    let (zeros, spaces) = ("0".repeat(69_999), " ".repeat(69_999));
    assert!(printed == format!("0.5{zeros}|5.0{zeros}e-01|{spaces}1"));
}

/// Each flag, with some widths and precisions, on the values at which printing is hardest.
#[test]
#[ignore = "needs clang"]
fn conversions_print_as_the_c_library_prints_them() {
    let mut statements = String::from(
        "int v[6] = {0, 1, -1, 255, 2147483647, -2147483648};
        float w[12] = {0, -0.0, 0.5, 2.5, 9.9999995, 999999.5, 0.0001, 0.00001, 1e-45, 3e38, -1.96875, 1.0 / 0};",
    );
    for flags in ["", "-", "+", " ", "#", "0", "+0#", "-0"] {
        for size in ["", "12", ".0", ".1", "14.3", ".160"] {
            for (letters, array, count) in [("diuoxX", 'v', 6), ("fFeEgGaA", 'w', 12)] {
                for letter in letters.chars() {
                    // glibc drops the zeros of `%#g` where rounding adds a digit, as C forbids.
                    let first = if flags.contains('#') && "gG".contains(letter) { 6 } else { 0 };
                    statements += &format!(
                        "for (int i = {first}; i < {count}; i++) putf(\"%{flags}{size}{letter}|\", {array}[i]); putch(10);\n"
                    );
                }
            }
        }
    }
    let folder = Folder::new().file("prog.sy", format!("int main() {{ {statements} return 0; }}"));
    let expected = folder.syforth(&["run", "prog.sy"]).success() + "0\n";
    folder
        .file("prog.out", expected)
        .syforth(&["test", "--via", "llvm", "-O0", "prog.sy"])
        .success();
}

#[test]
fn printf_prints_a_percent_sign_that_starts_no_conversion() {
    assert_eq!(prints(r#"printf("7 % 4 = %d, 100%", 3);"#), "7 % 4 = 3, 100%");
    // C would read `% d`, `% o` and `%%` here. Beihang's reading is the one that fits.
    assert_eq!(prints(r#"printf("100% done, %d% of %d%%d", 1, 2, 3);"#), "100% done, 1% of 2%3");
    assert_eq!(prints(r#"printf("% d%%", 1);"#), " 1%");
    let text = diagnose(r#"int main() { printf("%f"); }"#, Full);
    assert!(text.starts_with("warning: a `%` in this format has no argument"), "{text}");
    let text = diagnose(r#"int main() { printf("%ld", 1); }"#, Full);
    assert!(text.starts_with("error: this format has an unknown conversion"), "{text}");
}

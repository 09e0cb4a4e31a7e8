//! The corners of the language that the front end alone decides.

use syforth::sysy::Dialect::Sysy2022;

use super::{diagnose, output};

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

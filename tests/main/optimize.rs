//! The optimiser: what each pass is for, and that none changes what a program does.

use syforth::internal::generate::{self, Options};

use crate::support::{Folder, Ran, sysy};

fn optimised(function: &str, source: &str) -> String {
    sysy(&["emit", "ir", "-O1", "--function", function], source).success()
}

/// Runs a program at both levels, which must agree in output, faults and status.
#[track_caller]
fn run_both(source: &str, input: &str) -> Ran {
    let folder = Folder::new().file("prog.sy", source);
    let [plain, optimised] =
        ["-O0", "-O1"].map(|level| folder.syforth_with_input(&["run", level, "prog.sy"], input));
    assert_eq!(plain, optimised, "{source}");
    plain
}

const KERNEL: &str = "\
int grid[100][100], scale = 3;
int weight(int v) { if (v < 0) return -v; return v * scale; }
int total(int n, int row) {
  int sum = 0, i = 0;
  while (i < n) {
    sum = sum + weight(grid[row + 1][i]) + n * 2;
    i = i + 1;
  }
  return sum;
}
int main() { getarray(grid); return total(getint(), getint()); }
";

#[test]
fn a_loop_is_rotated_inlined_into_and_hoisted_from() {
    insta::assert_snapshot!(optimised("total", KERNEL));
}

#[test]
fn threaded_code_stands_under_its_source_lines() {
    let listing =
        |level| sysy(&["emit", "threaded", level, "--function", "total"], KERNEL).success();
    insta::assert_snapshot!(listing("-O0") + "\n" + &listing("-O1"));
}

#[test]
fn constants_and_copies_fold_through_branches_and_calls() {
    let source = "int twice(int x) { return x + x; }
        int main() { int a = 3, b = a, unused = b * 9; if (b > 2) b = twice(b); else b = getint(); return b; }";
    assert_eq!(optimised("main", source), "function main() -> int {\nentry:\n  return 6\n}\n");
}

#[test]
fn a_subexpression_and_a_load_are_computed_once() {
    let source = "int f(int a[], int x, int y) { return a[x * y] * (y * x) + a[x * y]; }
        int main() { int a[4]; getarray(a); return f(a, getint(), getint()); }";
    let ir = optimised("f", source);
    assert_eq!((ir.matches("mul").count(), ir.matches("load [").count()), (2, 1), "{ir}");
}

#[test]
fn a_tail_call_becomes_a_jump() {
    let source = "int gcd(int a, int b) { if (b == 0) return a; return gcd(b, a % b); }
        int main() { return gcd(getint(), getint()); }";
    assert!(!optimised("gcd", source).contains("call"));
    assert_eq!(run_both(source, "84 36").status, 12);
}

#[test]
fn variables_that_change_places_each_turn_keep_their_values() {
    let source = "int turn(int n, int a, int b, int c, int d) {
          if (n == 0) return ((a * 10 + b) * 10 + c) * 10 + d;
          return turn(n - 1, b, c, a, a);
        }
        int main() { putint(turn(getint(), 1, 2, 3, 4)); return 0; }";
    for (input, output) in [("0", "1234"), ("1", "2311"), ("5", "3122")] {
        assert_eq!(run_both(source, input).stdout, output);
    }
}

#[test]
fn a_loop_that_only_counts_is_replaced_by_its_result() {
    let source = "int main() { int n = getint(), i = 5, s = 1; while (i < n) { s = s + 7; i = i + 1; } putint(s + i); return 0; }";
    assert!(!sysy(&["emit", "threaded", "-O1"], source).success().contains("repeat"));
    for (input, output) in [("3", "6"), ("6", "14"), ("1000", "7966")] {
        assert_eq!(run_both(source, input).stdout, output);
    }
}

#[test]
fn a_loop_that_adds_many_invariant_terms_is_replaced_too() {
    let names: Vec<String> = ('a'..='l').map(String::from).collect();
    let source = format!(
        "int sum(int {}) {{ int s = 0, n = 0; while (n < 100) {{ s = s + {}; n = n + 1; }} return s; }}
        int main() {{ putint(sum({})); return 0; }}",
        names.join(", int "),
        names.join(" + "),
        ["getint()"; 12].join(", ")
    );
    assert!(!optimised("sum", &source).contains("branch"));
    assert_eq!(run_both(&source, "1 2 3 4 5 6 7 8 9 10 11 12").success(), "7800");
}

#[test]
fn a_local_table_is_filled_once() {
    let source = "int day(int m) { int days[4] = {31, 28, 31}; days[3] = 30; return days[m]; }
        int main() { return day(getint()); }";
    assert!(!optimised("day", source).contains("init"));
    assert_eq!(run_both(source, "3").status, 30);
    assert_eq!(run_both(source, "4").status, 70);
}

#[test]
fn arrays_that_may_be_the_same_are_read_again() {
    let source = "int g[4], k;
        void bump() { k = k + 1; g[1] = g[1] + 1; }
        int f(int a[], int b[], int n) {
          int s = 0, i = 0;
          while (i < n) { a[0] = a[0] + 1; s = s * 3 + b[1] + g[1] + k; k = k + 2; if (i % 3 == 2) bump(); i = i + 1; }
          return s;
        }
        int main() {
          int n = getint(), m[4][1] = {}, own[2] = {};
          putint(f(m[1], m[0], n)); putch(32); putint(f(own, g, n)); putch(32); putint(f(g, g, n));
          return 0;
        }";
    assert_eq!(run_both(source, "4").stdout, "96 479 919");
}

#[test]
fn a_fault_keeps_its_place_its_calls_and_the_output_before_it() {
    let cases = [
        // Not hoisted above the output of the first turn, nor out of a loop that never runs.
        "int a[3]; int main() { int n = getint(), i = 0; while (i < 0 * n) a[0] = 1 / (n - n);
           while (i < n) { putint(i); i = i + a[n]; } return 0; }",
        // Not removed with its unused result.
        "int main() { int a[2] = {}; int unused = 7 / a[getint() - 5]; return 0; }",
        // The first of two in one handler.
        "int a[3], b[2]; int main() { int i = getint(); return a[i] + b[i]; }",
        "int a[3], b[2]; int main() { int i = getint(); a[i] = a[i] + b[i] * i; return 0; }",
        "int a[3], b[9]; int main() { int i = getint(); a[i] = b[i] / (i - 5); return 0; }",
        // Through calls that were inlined, and tail calls that became jumps.
        "int a[3]; int at(int i) { return a[i]; }\nint next(int i) { return at(i + 1) + 1; }\nint main() { return next(getint()); }",
        "int down(int n) { if (n < 100 / n) return down(n - 1); return 0; }\nint main() { return down(getint()) + 1; }",
        "int down(int n) { return 100 / n + down(n - 1); }\nint main() { return down(getint() * 9); }",
        // Out of an array by more than an int can hold.
        "int a[4][4]; int main() { return a[getint() - 5 + 1073741824][0]; }",
    ];
    let faults: Vec<String> = cases
        .iter()
        .map(|source| run_both(source, "5"))
        .map(|ran| format!("output: {:?}\n{}", ran.stdout.clone(), ran.failure(70)))
        .collect();
    insta::assert_snapshot!(faults.join("\n"));
}

#[test]
fn endless_tail_recursion_still_fills_the_stack() {
    let source = "int f(int n) { return f(n + 1); }\nint main() { return f(0); }";
    let fault = sysy(&["run", "-O1"], source).failure(70);
    assert!(fault.contains("prog.sy:1:23") && fault.contains("stack"), "{fault}");
}

/// Generated programs never fault, so some of their subscripts are pushed out of range here.
#[test]
fn generated_programs_fault_alike() {
    let mut faults = 0;
    for seed in 0..12 {
        let program = generate::program(
            seed,
            Options { extensions: true, wrapping: true, ..Options::default() },
        );
        let mut subscripts = 0;
        let spoil = |line: &str| {
            let declares = line.contains("int ") || line.contains("float ");
            subscripts += u64::from(!declares && line.contains('['));
            line.replacen(
                '[',
                if !declares && subscripts % 9 == seed % 9 { "[1000000 + " } else { "[" },
                1,
            ) + "\n"
        };
        faults +=
            usize::from(run_both(&program.lines().map(spoil).collect::<String>(), "").status == 70);
    }
    assert!(faults >= 6, "only {faults} programs faulted");
}

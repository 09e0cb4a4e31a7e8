//! `run --trace` and `run --profile`.

use crate::support::{Folder, Ran, syforth, sysy};

const EVERY_KIND: &str = "\
int g; float h[2];
int fact(int n) {
  if (n <= 1) return 1;
  return n * fact(n - 1);
}
void fill(int m[][2], float k) { m[1][0] = k; }
int main() {
  int a[2][2] = {1, 2, 3}, b[2][20];
  int n = getarray(b[1]), f = fact(2);
  for (int i = 0; i < 3 && n > 0; i = i + 1) {
    if (i == 1) continue;
    if (i == 9) break;
    a[i / 2][i % 2] = i * 10;
  }
  do
    g = g + getfarray(h);
  while (g < 2);
  while (1) {
    if (g) break;
    putint(1);
    putint(2);
  }
  fill(a, g || n);
  putint(a[1][0]);
  return 1 / (g - 2);
}
";

fn watch(options: &[&str]) -> Ran {
    let args = [&["run", "--trace", "--profile", "prog.sy"], options].concat();
    let input = "14 1 2 3 4 5 6 7 8 9 10 11 12 13 14  2 0.5 1.5";
    Folder::new().file("prog.sy", EVERY_KIND).syforth_with_input(&args, input)
}

#[test]
fn each_statement_is_reported_up_to_a_fault() {
    let ran = watch(&[]);
    assert_eq!(ran.stdout, "1");
    insta::assert_snapshot!(ran.failure(70));
}

#[test]
fn the_reports_are_the_same_on_every_path() {
    let usual = watch(&[]);
    for options in [&["-O0"][..], &["--lowering", "ast"], &["--checked"], &["--dynamic", "always"]]
    {
        assert_eq!(watch(options), usual, "{options:?}");
    }
}

#[test]
fn a_statement_of_the_users_own_is_traced() {
    let words = "statements set-current
        : unless ( -- )  test  opposite postpone if  statement  postpone then ;";
    let source = "int main() {\n  int x = 0;\n  unless (x) x = 5;\n  return x;\n}";
    let folder = Folder::new().file("unless.fs", words).file("prog.sy", source);
    let trace = folder.syforth(&["run", "--trace", "--words", "unless.fs", "prog.sy"]).failure(5);
    let lines: Vec<_> =
        trace.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(lines[2..], ["3 unless (x)", "3 x = 5 // x = 5", "4 return x // returns 5"]);
}

#[test]
fn a_hot_loop_is_counted_exactly() {
    let source = "int main() {\n  int i = 0;\n  while (i < 50000)\n    i = i + 1;\n}";
    let profile = sysy(&["run", "--profile"], source).failure(0);
    assert!(profile.contains("50001     3") && profile.contains("50000     4"), "{profile}");
}

#[test]
fn forth_is_pointed_to_the_run_view() {
    assert!(syforth(&["run", "--trace", "-e", "1 ."]).failure(2).contains("explain"));
}

//! `emit llvm` and `build`.

use std::process::Command;

use crate::support::{Folder, Ran, finish, sysy};

const SAMPLE: &str = r#"
int table[2][3] = {{1, 2}, {3}};
float scale = 0.1;

float total(int rows[][3], int count) {
  float sum;
  int i = 0;
  while (i < count && rows[i][0]) {
    sum = sum + rows[i][1] * scale;
    i = i + 1;
  }
  return -sum;
}

int main() {
  int pair[2] = {getint()};
  putf("%d: \"%f\"\n", pair[0] / 2, total(table, 2));
  return total(table, 1) < 0;
}
"#;

/// What C leaves undefined and we do not. Its input keeps LLVM from folding it away.
const EDGES: &str = r#"
int memset[100], exit = 3, huge[100000] = {7, 0, 8};
float rows[1000][1000] = {{1.5}, {}, {0, 2.5}};
int fflush(int n) { if (n) return 5; }
void putfloat(float x) { putch(70); }
int down(int n) { if (n == 0) return 0; int below = down(n - 1); return below % 7 + n % 3; }
int count(int n, int sum) { if (n == 0) return sum; return count(n - 1, sum + n); }

int main() {
  int least = getint(), minus = getint(), i = 0, unset;
  float big = getfloat(), nan = big * big - big * big;
  while (i < 100) { memset[i] = 0; i = i + 1; }
  int high = big, low = -big, none = nan;
  putf("%d %d %d %d\n", least / minus, least % minus, least / -1, least - 1);
  putf("%d %d %d %d %d\n", high, low, none, unset, fflush(0));
  putf("%d %d %d %d\n", nan == nan, nan != nan, nan < 1, !nan);
  putf("%d %d %f %c\n", huge[2], huge[99999], rows[2][1], 64 + exit);
  float third = getfloat();
  putf("%f %f %f\n", (third * 3 - 1) * 1e9, 1 / 0.0, 0.0 / 0.0);
  putf("%d %d %d %d\n", down(1000000), count(1000000, 0), least / 8, minus * 16 % 4);
  putfloat(1);
  return 300;
}
"#;
const EDGES_INPUT: &str = "-2147483648 -1 1e30 0x1.555556p-2";

/// Builds `prog.sy` and runs the executable.
pub fn native(folder: &Folder, options: &[&str], input: &str) -> Ran {
    folder.syforth(&[&["build", "prog.sy", "-o", "prog"], options].concat()).success();
    execute(folder, input)
}

pub fn execute(folder: &Folder, input: &str) -> Ran {
    finish(assert_cmd::Command::new(folder.path("prog")).write_stdin(input))
}

#[track_caller]
fn tool(folder: &Folder, program: &str, args: &[&str]) {
    let ended = Command::new(program).args(args).current_dir(folder.path("")).output().unwrap();
    assert!(ended.status.success(), "{program}: {}", String::from_utf8_lossy(&ended.stderr));
}

#[test]
fn the_text_has_the_familiar_form() {
    insta::assert_snapshot!(sysy(&["emit", "llvm"], SAMPLE).success());
}

#[test]
fn emit_ir_is_emit_llvm() {
    assert_eq!(sysy(&["--emit-ir"], SAMPLE), sysy(&["emit", "llvm"], SAMPLE));
}

#[test]
fn one_function_is_a_piece_of_the_whole() {
    let function = sysy(&["emit", "llvm", "--function", "total"], SAMPLE).success();
    assert!(function.starts_with("define internal float @sy.total(") && function.ends_with("}\n"));
    assert!(sysy(&["emit", "llvm"], SAMPLE).success().contains(&function));
}

#[test]
fn a_huge_array_with_a_few_items_has_a_short_text() {
    let program = "int a[2][200000000] = {{1}, {2}}; int main() { return a[1][0]; }";
    assert!(sysy(&["emit", "llvm"], program).success().len() < 2000);
}

#[test]
fn a_missing_clang_is_told_how_to_install_and_the_output_stays() {
    let folder = Folder::new().file("prog.sy", SAMPLE).file("prog", "old");
    let ran = finish(folder.command().env("PATH", "").args(["build", "prog.sy", "-o", "prog"]));
    let message = ran.failure(1);
    assert!(message.contains("cannot find `clang`") && message.contains("apt install clang"));
    assert_eq!(folder.read("prog"), "old");
}

#[test]
fn build_refuses_forth_and_its_own_input_as_output() {
    let folder = Folder::new().file("prog.sy", SAMPLE).file("prog.fs", "1 .");
    assert!(folder.syforth(&["build", "prog.fs"]).failure(2).contains("only SysY"));
    assert!(folder.syforth(&["build", "prog.sy", "-o", "prog.sy"]).failure(2).contains("input"));
}

#[test]
#[ignore = "needs LLVM 14 and 19"]
fn both_versions_of_llvm_accept_the_text() {
    let long = "x".repeat(2000);
    let names = format!(
        "int main() {{ int {long}a = 1, {long}b = 2, entry = 3; const int main[1] = {{1}}; {{ const int main[1] = {{2}}; return main[entry - 3]; }} }}"
    );
    let items = format!("int main() {{ float a[301] = {{{}getfloat()}}; }}", "0.1, ".repeat(300));
    for (program, level) in
        [SAMPLE, EDGES, &names, &items].iter().flat_map(|it| [(it, "-O0"), (it, "-O1")])
    {
        let name = "50% \"好\".sy";
        let folder = Folder::new().file(name, program);
        folder.syforth(&["emit", "llvm", level, name, "-o", "prog.ll"]).success();
        assert!(!folder.read("prog.ll").contains("nsw"));
        tool(&folder, "llvm-as-14", &["prog.ll"]);
        tool(&folder, "llvm-as-19", &["prog.ll"]);
    }
}

#[test]
#[ignore = "needs clang"]
fn an_executable_keeps_what_we_define() {
    let folder = Folder::new().file("prog.sy", EDGES);
    let interpreted = folder.syforth_with_input(&["run", "prog.sy"], EDGES_INPUT);
    let start = "-2147483648 0 -2147483648 2147483647\n2147483647 -2147483648 0 0 0\n0 1 0 0\n\
                 8 0 2.500000 C\n0.000000 inf";
    assert!(interpreted.stdout.starts_with(start), "{interpreted:?}");
    assert_eq!(native(&folder, &["-O0"], EDGES_INPUT), interpreted);
    assert_eq!(native(&folder, &["-O1"], EDGES_INPUT), interpreted);
}

#[test]
#[ignore = "needs clang"]
fn optimised_ir_gives_the_same_results() {
    let folder = Folder::new();
    folder.syforth(&["gen", "--seed", "80", "--count", "20", "--wrapping", "--dir", "."]).success();
    let compiler = format!("'{}' emit llvm -O1 {{src}} -o {{out}}", crate::support::binary());
    folder.syforth(&["test", "--with", &compiler, "."]).success();
}

#[test]
#[ignore = "needs clang"]
fn the_text_links_against_another_library() {
    let library = "#include <stdio.h>\nint scale = 1;\nint getint(void) { return 42; }\n\
                   void putch(int c) { putchar(c); }\nvoid putint(int n) { printf(\"<%d>\", n); }";
    let program = "int scale = 2, printf[9]; void putch(int c) { putint(c / scale); }\n\
                   int main() { putch(getint()); return 0; }";
    let folder = Folder::new().file("prog.sy", program).file("sylib.c", library);
    folder.syforth(&["--emit-ir", "prog.sy", "-o", "prog.ll"]).success();
    tool(&folder, "clang", &["-O2", "prog.ll", "sylib.c", "-o", "prog"]);
    assert_eq!(execute(&folder, "").success(), "<21>");
}

#[test]
#[ignore = "needs clang"]
fn division_by_zero_stops_an_executable_after_its_output() {
    let program = "int main() {\n  putint(1);\n  int unused = 5 % getint();\n  return 0;\n}";
    let ran = native(&Folder::new().file("prog.sy", program), &[], "0");
    assert_eq!(ran.stdout, "1");
    assert_eq!(ran.failure(70), "fault: division by zero\n --> prog.sy:3\n");
}

#[test]
#[ignore = "needs clang"]
fn gigabytes_of_globals_make_a_small_executable() {
    let program = "int a[260000000] = {1}, b[270000000], last = 2, zero;\n\
                   int main() { int i = getint(); b[i] = 4; zero = zero + i; putint(zero);\n\
                   return a[0] + last + b[269999999]; }";
    let folder = Folder::new().file("prog.sy", program);
    for level in ["-O0", "-O1"] {
        assert_eq!(native(&folder, &[level], "269999999").status, 7);
        assert!(folder.path("prog").metadata().unwrap().len() < 1 << 20);
    }
}

#[test]
#[ignore = "needs clang"]
fn the_native_library_reads_and_prints_as_the_interpreters_does() {
    let program = "int a[4] = {9, 9, 9, 9}; float f[8];\n\
                   int main() { starttime(); putint(getint()); putint(getch());\n\
                   putfarray(getfarray(f), f); putfloat(getfloat()); putint(getch());\n\
                   putarray(getarray(a), a); putint(getch()); stoptime(); return 0; }";
    let folder = Folder::new().file("prog.sy", program);
    folder.syforth(&["build", "prog.sy", "-o", "prog"]).success();
    let inputs = ["", "-x", "99999999999999999999,6 .5 -0x.8p1 1e 2.e+2 -INF nan 1e-45;4 +1 -2"];
    for input in inputs {
        let ran = execute(&folder, input);
        assert_eq!(ran.stdout, folder.syforth_with_input(&["run", "prog.sy"], input).stdout);
        assert!(
            ran.stderr.starts_with("Timer@0002-0004: 0H-0M-") && ran.stderr.contains("\nTOTAL: ")
        );
    }
}

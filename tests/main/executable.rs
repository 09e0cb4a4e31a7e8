//! An executable from `build` stops where `run` does.

use std::fs;

use crate::llvm::{execute, native};
use crate::support::{Folder, Ran, root, sysy};

/// The output, the status, and a fault's message and line.
fn essence(ran: Ran) -> (String, i32, Vec<String>) {
    let without_column = |line: &str| line.trim().split(':').take(2).collect();
    (ran.stdout, ran.status, ran.stderr.lines().take(2).map(without_column).collect())
}

#[test]
#[ignore = "needs clang"]
fn each_faulting_case_faults_alike() {
    let mut count = 0;
    for entry in fs::read_dir(root().join("test_case/faults")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().unwrap() != "sy" || path.ends_with("full_stack.sy") {
            continue;
        }
        let folder = Folder::new().file("prog.sy", fs::read(&path).unwrap());
        let input = fs::read_to_string(path.with_extension("in")).unwrap_or_default();
        let expected = essence(folder.syforth_with_input(&["run", "prog.sy"], &input));
        assert_eq!(expected.1, 70);
        for level in ["-O0", "-O1"] {
            assert_eq!(essence(native(&folder, &[level], &input)), expected, "{}", path.display());
        }
        count += 1;
    }
    assert!(count >= 8);
}

#[test]
#[ignore = "needs clang"]
fn every_kind_of_access_is_checked_against_the_whole_array() {
    let program = "int g[3][2] = {1, 2, 3, 4, 5, 6};
        int at(int row[], int i) { return row[i]; }
        int in(int rows[][2], int r, int i) { return at(rows[r], i); }
        int main() {
          int kind = getint(), r = getint(), i = getint();
          float f[3][2] = {};
          if (kind == 0) putint(g[r][i]);
          if (kind == 1) f[r][i] = 1;
          if (kind == 2) putint(in(g, r, i));
          if (kind == 3) putarray(i, g[r]);
          if (kind == 4) putfarray(i, f[r]);
          if (kind == 5) putint(getarray(g[r]));
          if (kind == 6) putint(getfarray(f[r]));
          putarray(6, g[0]); putfarray(6, f[0]);
          return 0;
        }";
    let folder = Folder::new().file("prog.sy", program);
    folder.syforth(&["build", "prog.sy", "-o", "prog"]).success();
    let mut faults = 0;
    for kind in 0..7 {
        for place in ["0 5", "2 2", "2 3", "-1 2", "1 -3", "3 0", "9 1", "-2147483648 1"] {
            // The input has fewer elements than it promises.
            let input = format!("{kind} {place} 9 7 8 9");
            let expected = essence(folder.syforth_with_input(&["run", "prog.sy"], &input));
            faults += usize::from(expected.1 == 70);
            assert_eq!(essence(execute(&folder, &input)), expected, "{input}");
        }
    }
    assert!((20..50).contains(&faults), "{faults}");
}

#[test]
#[ignore = "needs clang"]
fn unchecked_leaves_the_checks_out() {
    let program = "int a[4]; int main() { a[getint()]; return 3; }";
    let folder = Folder::new().file("prog.sy", program);
    assert_eq!(native(&folder, &[], "4").status, 70);
    assert_eq!(native(&folder, &["--unchecked"], "4").status, 3);
}

#[test]
#[ignore = "needs clang"]
fn a_full_stack_is_a_fault() {
    let program =
        "int dive(int n) { int a[50000]; a[n] = n; return dive(n + 1) % 7 + a[getint()]; }
                   int main() { putint(5); return dive(0); }";
    let ran = native(&Folder::new().file("prog.sy", program), &[], "");
    assert_eq!(ran.stdout, "5");
    assert!(ran.failure(70).starts_with("fault: the call stack is full\n"));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs clang"]
fn a_failed_write_is_an_error() {
    let folder = Folder::new().file("prog.sy", "int main() { putint(1); return 0; }");
    folder.syforth(&["build", "prog.sy", "-o", "prog"]).success();
    let ran = folder.shell("./prog > /dev/full");
    assert_eq!(ran.failure(1), "error: cannot write the output: No space left on device\n");
}

/// Runs of constants, zeros, and items that are computed.
fn long_initialisers() -> String {
    let item = |index: usize| match index % 50 {
        0 | 3 => "x + 1".to_owned(),
        20..25 => "0".to_owned(),
        _ => format!("-{index}"),
    };
    let items = (0..1000).map(item).collect::<Vec<_>>().join(", ");
    format!(
        "int main() {{ int x = getint(), a[1001] = {{{items}}}; float f[1000] = {{{items}}};
           putarray(1001, a); putfarray(1000, f); return 0; }}"
    )
}

#[test]
fn a_long_initialiser_is_not_a_store_for_each_item() {
    let text = sysy(&["emit", "llvm", "--function", "main"], &long_initialisers()).success();
    assert_eq!(text.matches("  store ").count(), 1);
    assert!(text.lines().count() < 1000);
}

#[test]
#[ignore = "needs clang"]
fn a_long_initialiser_has_its_items() {
    let folder = Folder::new().file("prog.sy", long_initialisers());
    assert_eq!(native(&folder, &[], "6"), folder.syforth_with_input(&["run", "prog.sy"], "6"));
}

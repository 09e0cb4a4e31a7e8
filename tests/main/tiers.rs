//! Counters, promotion and machine code: whatever code runs, the result is that of `-O0`.

use std::path::Path;

use syforth::Stop;
use syforth::internal::generate;
use syforth::source::Sources;
use syforth::{Checking, Dynamic, Options, RunOptions};

use crate::support::{Folder, root};

/// The output of a program, and its status or its whole fault. None if it is refused.
/// With no `dynamic`, this is `-O0`.
fn outcome(
    text: &str,
    mut input: &[u8],
    checking: Checking,
    dynamic: Option<Dynamic>,
) -> Option<(String, String)> {
    let mut sources = Sources::default();
    let file = sources.add("prog.sy", text.to_owned()).unwrap();
    let options = Options { optimize: dynamic.is_some(), checking, ..Options::default() };
    let mut program = syforth::compile(&mut sources, &file, &options).ok()?;
    let mut output = Vec::new();
    let options = RunOptions { dynamic: dynamic.unwrap_or_default(), ..RunOptions::default() };
    let ending = match program.run(&mut input, &mut output, &options).ending {
        Ok(status) => status.to_string(),
        Err(Stop::Fault(fault)) => fault.render(&sources),
        Err(other) => panic!("{other}"),
    };
    Some((String::from_utf8_lossy(&output).into_owned(), ending))
}

/// Runs a program in every way, and gives what all of them did.
#[track_caller]
pub fn agreed(text: &str, input: &[u8], seed: u64) -> Option<(String, String)> {
    let expected = outcome(text, input, Checking::Usual, None);
    for dynamic in [Dynamic::Never, Dynamic::Auto, Dynamic::Always, Dynamic::AtRandom { seed }] {
        assert_eq!(
            outcome(text, input, Checking::Usual, Some(dynamic)),
            expected,
            "{dynamic:?}\n{text}"
        );
    }
    expected
}

fn a_folder_agrees(folder: &Path, least_count: usize) {
    let mut count = 0;
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "sy") {
            let text = syforth::source::decode(&std::fs::read(&path).unwrap());
            let input = std::fs::read(path.with_extension("in")).unwrap_or_default();
            // How deep the stack gets before it is full may differ.
            let fills_stack = std::fs::read_to_string(path.with_extension("err"))
                .is_ok_and(|it| it.contains("stack"));
            count += usize::from(!fills_stack && agreed(&text, &input, count as u64).is_some());
        }
    }
    assert!(count >= least_count, "only {count} programs");
}

#[test]
fn the_projects_language_cases_agree() {
    a_folder_agrees(&root().join("test_case/language"), 10);
}

/// A quarter each: plain, faulting, with loops over rows, and with both.
fn generated_programs_agree(seeds: std::ops::Range<u64>) {
    let (count, mut faults) = (seeds.end - seeds.start, 0);
    for seed in seeds {
        let options = generate::Options {
            dialect: generate::Dialect::Full,
            wrapping: true,
            small: true,
            faults: seed % 2 == 1,
            rows: seed % 4 >= 2,
            ..Default::default()
        };
        let (_, ending) = agreed(&generate::program(seed, options), b"", seed).unwrap();
        faults += u64::from(ending.starts_with("fault"));
    }
    assert!(faults >= count / 12, "only {faults} programs faulted");
}

#[test]
fn some_generated_programs_agree() {
    generated_programs_agree(0..12);
}

/// `SYFORTH_SEEDS=20000` makes this a long run, for a build with optimisation.
#[test]
#[ignore = "takes minutes in a debug build"]
fn many_generated_programs_agree() {
    let count = std::env::var("SYFORTH_SEEDS").map_or(100, |count| count.parse().unwrap());
    generated_programs_agree(12..12 + count);
}

#[test]
fn a_hot_loop_is_entered_and_left_with_its_variables_and_arrays() {
    let source = "int g[3];
        int scan(int a[], float by) {
          int own[4] = {1, 2, 3}, i = 0, last = -1;
          float sum = 0;
          while (1) {
            int pair[2] = {i % 4};
            own[pair[0]] = own[pair[0]] + a[i % 3] + pair[1];
            sum = sum + by;
            if (i % 1000 == 7) last = i;
            if (i == getint()) return own[1] + last;
            if (i > 50000) break;
            i = i + 1;
          }
          putfloat(sum); putch(32); putint(last); putch(32); putint(own[3]);
          return i;
        }
        int main() { g[1] = 5; putint(scan(g, 0.5)); putch(32); return scan(g, 0.25); }";
    let input = "-1 ".repeat(40_000) + "40000 " + &"-1 ".repeat(60_000);
    let (output, status) = agreed(source, input.as_bytes(), 1).unwrap();
    assert_eq!((&*output, &*status), ("55679 0x1.86a4p+13 49007 20835", "81"));
}

#[test]
fn recursion_goes_a_million_deep_and_faults_there() {
    let source = "int a[2];
int odd(int n, int end) { if (n == 0) return a[end]; return even(n - 1, end) + 1; }
int even(int n, int end) { return odd(n - 1, end) + 1; }
int down(int n, int end) { if (n == 0) return odd(6, end); return down(n - 1, end) + 1; }
int main() { putint(down(1000000, 1) + odd(1000000, 0)); return down(1000000, getint()); }";
    let (output, fault) = agreed(source, b"2", 2).unwrap();
    assert_eq!(output, "2000006");
    assert!(
        fault.contains("element 2 is outside") && fault.contains("1000001 calls deep"),
        "{fault}"
    );
}

#[test]
fn a_fault_counts_the_tail_calls_of_the_frames_under_it() {
    let source = "int last(int n) { int a[300]; a[n] = 1; putint(n); return a[n]; }
int spin(int n, int i) { if (n == 0) return last(i) + 1; return spin(n - 1, i); }
int main() { int i = 290; while (1) { spin(20000, i); i = i + 1; } return 0; }";
    let (_, fault) = agreed(source, b"", 3).unwrap();
    assert!(fault.contains("`spin` at prog.sy:2:45, 20001 calls deep"), "{fault}");
}

#[test]
fn inlining_puts_no_array_into_a_frame_of_a_mutual_recursion() {
    let source = "int leaf(int n) { int a[250]; a[n % 250] = n; return a[n % 250] - n; }
        int ping(int n) { if (n == 0) return 0; int i = 0; while (i < 2) i = i + 1 + leaf(n); return pong(n - 1) + 1; }
        int pong(int n) { if (n == 0) return 0; int i = 0; while (i < 2) i = i + 1 + leaf(n); return ping(n - 1) + 1; }
        int main() { putint(ping(1200000)); return 0; }";
    assert_eq!(agreed(source, b"", 4).unwrap().0, "1200000");
}

#[test]
fn endless_recursion_fills_the_stack_at_its_call() {
    for body in ["return f(n + 1) + f(n);", "int a[9] = {n}; return f(n + 1) + a[n % 9];"] {
        let source = format!("int f(int n) {{\n{body}\n}}\nint main() {{ return f(0); }}");
        let mut sources = Sources::default();
        let file = sources.add("prog.sy", source).unwrap();
        for dynamic in [Dynamic::Never, Dynamic::Auto, Dynamic::Always] {
            let mut program =
                syforth::compile(&mut sources, &file, &Options::default()).ok().unwrap();
            let options = RunOptions { dynamic, stack_bytes: 8 << 20, ..RunOptions::default() };
            let run = program.run(&mut std::io::empty(), &mut std::io::sink(), &options);
            let Err(Stop::Fault(fault)) = run.ending else { panic!("{dynamic:?}") };
            let fault = fault.render(&sources);
            assert!(
                fault.contains("the call stack is full") && fault.contains("--> prog.sy:2:"),
                "{fault}"
            );
        }
    }
}

#[test]
fn a_checked_run_stops_at_the_same_place() {
    let source = "int main() { int a[100000], i = 0, s = 0;
          while (i < 99999) { a[i] = i; i = i + 1; }
          i = 0; while (i < 100000) { s = (s + a[i]) % 1000; i = i + 1; }
          return s; }";
    let expected = outcome(source, b"", Checking::Undefined, None).unwrap();
    assert!(expected.1.contains("prog.sy:3"), "{}", expected.1);
    for dynamic in [Dynamic::Auto, Dynamic::Always] {
        assert_eq!(outcome(source, b"", Checking::Undefined, Some(dynamic)).unwrap(), expected);
    }
}

#[test]
fn a_function_that_the_quick_encoder_gives_up_on_runs_the_same() {
    for depth in [15, 16, 17, 23] {
        let sum = "x * 3 - (".repeat(depth) + "x" + &")".repeat(depth);
        let program = format!("int main() {{ int x = getint(); putint({sum}); return 0; }}");
        assert_eq!(agreed(&program, b"7", 5).unwrap().0, if depth % 2 == 0 { "7" } else { "14" });
    }
}

#[test]
fn a_value_that_is_used_twice_or_late_runs_the_same() {
    let source = "int a[4], k; int next() { k = k + 1; return k % 4; }
        int main() { int i = 0, x = 3;
          while (i < 30) { a[next()] += x * 2 + (i > 4 && x > 1) * x; x = x + 1; i = i + 1; }
          putarray(4, a); return 0; }";
    assert_eq!(agreed(source, b"", 6).unwrap().0, "4: 372 398 428 352\n");
    let source = "int m[2][2] = {1, 2, 3, 4}; int pick(int row[], int i, float by) { return row[i] * by; }
        int main() { int i = 0, s = 0;
          while (i < 900) {
            switch (i % 5 > 1) { case 0: s += 1; break; case 1: for (int j = 0; j < 2; j++) s += j; }
            switch (i) { case 3: s *= 2; default: i++; case -1: s += pick(m[i % 2], i > 2 && i < 9, i * 0.5); }
          }
          putint(s); return 0; }";
    assert_eq!(agreed(source, b"", 7).unwrap().0, "405930");
}

#[test]
fn a_large_frame_runs_the_same_and_checks_the_stack_for_itself() {
    for length in [8_000, 9_000, 16_300, 20_000] {
        let source = format!(
            "int f(int n) {{ int a[{length}]; a[n] = n; if (n == 0) return 0; return f(n - 1) + a[n]; }}
             int dive(int n) {{ int a[{length}]; a[0] = n; return dive(n + 1) + a[0]; }}
             int main() {{ putint(f(600)); return dive(0); }}"
        );
        let (output, fault) = outcome(&source, b"", Checking::Usual, Some(Dynamic::Auto)).unwrap();
        assert_eq!(output, "180300");
        assert!(fault.contains("the call stack is full"), "{fault}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn under_a_memory_cap_the_inner_interpreter_runs_alone() {
    let source = "int main() { int i = 0, s = 0; while (i < 3000000) { s = (s * 3 + i) % 1009; i = i + 1; } putint(s); return 0; }";
    let folder = Folder::new().file("prog.sy", source);
    let expected = folder.syforth(&["run", "-O0", "prog.sy"]).success();
    let mut shell = assert_cmd::Command::new("sh");
    let script = "ulimit -v 200000; exec \"$0\" run prog.sy";
    shell.current_dir(folder.path("")).args(["-c", script, crate::support::binary()]);
    assert_eq!(crate::support::finish(&mut shell).success(), expected);
}

/// The summary of each promotion of a run with the usual counters.
fn promotions(text: &str) -> Vec<String> {
    let printed = Folder::new().file("prog.sy", text).syforth(&["run", "--promotions", "prog.sy"]);
    printed.stderr.lines().map(|line| line.split(" is now ").next().unwrap().to_owned()).collect()
}

#[test]
fn only_what_is_hot_is_promoted_however_much_else_there_is() {
    let dead: String = (0..1500)
        .map(|n| format!("int f{n}(int a) {{ while (a) a = a - 1; return a; }}"))
        .collect();
    let main =
        |turns| format!("{dead}\nint main() {{ int i = 0;\nwhile (i < {turns}) i = i + 3; }}");
    assert_eq!(promotions(&main(3000)), [""; 0]);
    assert_eq!(promotions(&main(3_000_000)), ["prog.sy:3: a loop of `main`"]);
}

#[test]
fn of_a_deep_nest_of_loops_only_what_the_optimiser_takes_is_promoted() {
    let levels: String =
        (0..60).map(|n| format!("for (int i{n} = 0; i{n} < 1; i{n}++)\n")).collect();
    let text = format!(
        "int main() {{ int s = 1; for (int r = 0; r < 30000; r++)\n{levels} s = s * 3 + r; putint(s); }}"
    );
    // The innermost 24 loops start on line 38.
    let promoted = promotions(&text);
    let line = |summary: &String| summary.split(':').nth(1).unwrap().parse::<u32>().unwrap();
    assert!(!promoted.is_empty() && promoted.iter().map(line).all(|it| it >= 38), "{promoted:?}");
    agreed(&text, b"", 1).unwrap();
}

#[test]
fn a_long_function_is_promoted_early_only_if_little_is_left_of_it() {
    let program = |statement: &str| {
        let body = statement.repeat(1000);
        format!(
            "int f(int a) {{ {body} return a; }}\nint main() {{ int i = 0; while (i < 2000) i = i + 1 + 0 * f(i); }}"
        )
    };
    assert_eq!(promotions(&program("a = a + 1;")), ["prog.sy:1: `f`"]);
    assert_eq!(promotions(&program("a = a * a;")), [""; 0]);
}

#[test]
fn each_tier_can_be_listed() {
    let folder = Folder::new()
        .file("prog.sy", "int main() { int n = getint(); while (n > 9) n = n / 3; return n; }")
        .file("prog.fs", ": shrink ( n -- n ) begin dup 9 > while 3 / repeat ;");
    for file in ["prog.sy", "prog.fs"] {
        let list = |tier| folder.syforth(&["emit", "threaded", "--tier", tier, file]).success();
        assert!(list("first").contains("count 500"));
        assert!(list("optimized").contains("repeat") && !list("optimized").contains("count"));
        assert!(list("machine").contains("bytes of machine code"));
    }
}

#[test]
fn a_store_that_only_a_later_turn_reads_is_kept() {
    let source = "int a[4];
        int f(int n) {
          int i = 0, s = 0;
          while (1) { a[1] = i; if (i * i > n) break; a[2] = s; s = s + a[(i > 3) + 1]; i = i + 1; }
          a[1] = 7;
          return s;
        }
        int main() { putint(f(getint())); }";
    // The first four turns add 0, 1, 2 and 3, and the other six double the sum.
    assert_eq!(agreed(source, b"90", 1).unwrap().0, "384");
}

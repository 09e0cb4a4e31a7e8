//! `syforth reduce`.

use super::*;

/// `<=` decides something only when `i` is 3.
const PROGRAM: &str = "\
int table[4][2] = {{1, 2}, {3, 4}}, unused;
int twice(int n) { return n + n; }
int count(int limit, int row[], float scale) {
  int i = 0, total = 0;
  while (i < 9) {
    if (i <= limit) total = total + row[0] * scale;
    else if (i == 7) break;
    i = i + 1;
  }
  return total;
}
int main() {
  int skipped = getint();
  putint(twice(count(getint(), table[1], 1.5)));
  return 0;
}
";

fn planted(bug: &str) -> Planted {
    Planted::new(bug).file("big.sy", PROGRAM).file("big.in", "12 3 99\n")
}

fn verdict_of(planted: &Planted, file: &str) -> String {
    let ran = planted.run(&["test", file, "--strict", "--overflow", "--timeout", "5"]);
    ran.stdout.lines().next().unwrap().replace(&format!("{file}: "), "")
}

#[test]
fn the_result_is_a_small_sound_case_that_fails_in_the_same_way() {
    for (bug, verdict, cause, most) in
        [("at-most", "wrong output", "<=", 6), ("refusal", "compile failure", "else if", 7)]
    {
        let planted = planted(bug);
        planted.run(&["reduce", "big.sy", "-o", "small.sy"]).success();
        let small = planted.folder.read("small.sy");
        assert!(small.contains(cause) && small.lines().count() <= most, "{small}");
        assert_eq!(verdict_of(&planted, "small.sy"), verdict);
        planted.folder.syforth(&["test", "small.sy"]).success();
        assert_eq!(planted.folder.read("big.sy"), PROGRAM);
    }
}

#[test]
fn a_loop_gives_way_to_the_turn_that_goes_wrong() {
    let source = "int main() {
                    int a[5] = {1, 2, 010, 4, 5}, i = 0, sum = 0;
                    while (i < 5) { sum = sum * 3 + a[i]; i = i + 1; }
                    return sum % 100;
                  }";
    let small = Planted::new("octal").file("a.sy", source).run(&["reduce", "a.sy"]).success();
    assert!(small.contains("010") && !small.contains("while"), "{small}");
}

#[test]
fn a_switch_keeps_its_labels_when_it_leaves_a_loop() {
    let source =
        "int main() { int i = 0; while (i < 3) { switch (i) {\ndefault: putint(1);\n} i++; } }";
    let small = Planted::new("default").file("a.sy", source).run(&["reduce", "a.sy"]).success();
    assert!(small.contains("default:") && !small.contains("while"), "{small}");
}

#[test]
fn a_crash_and_a_time_out_are_reduced() {
    let source =
        "void f(int a[][2]) { while (1) break; }\nint main() { int a[1][2]; f(a); return 0; }";
    let reduced = |bug| {
        let planted = Planted::new(bug).file("a.sy", source);
        planted.run(&["reduce", "a.sy", "--timeout", "1.5"]).success()
    };
    assert_eq!(reduced("crash"), "void f(int a[][2]) {}\nint main() {\n  return 0;\n}\n");
    assert_eq!(reduced("hang"), "int main() {\n  while (1)\n    break;\n  return 0;\n}\n");
}

#[test]
fn the_compiler_sees_only_sound_programs_of_the_same_dialect() {
    let watching = "syforth run --strict --overflow \"$1\" < big.in > /dev/null 2>> complaints
                    exec sh planted.sh at-most \"$1\" \"$2\"";
    let source = PROGRAM.replace("getint()", "3");
    let folder = planted("at-most").file("big.sy", source).file("watching", watching).folder;
    let options = ["--with", "sh watching {src} {out}", "--runner", "syforth run"];
    run(&folder, &[&["reduce", "big.sy"], &options[..]].concat()).success();
    assert_eq!(folder.read("complaints"), "");
}

#[test]
fn input_that_the_bug_needs_stays() {
    let source =
        "int main() { int a[9]; int n = getarray(a); putint(a[n - 1]); putint(n); return 0; }";
    let folder = Folder::new().file("a.sy", source).file("a.in", "3 10 20 -30 40 50\n");
    let folder = folder.file("unsigned", "tr -d - | syforth run \"$1\"");
    let args = ["reduce", "a.sy", "--with", "cat", "--runner", "sh unsigned", "-o", "b.sy"];
    run(&folder, &args).success();
    let input = folder.read("b.in");
    assert!(input.contains("-30") && !input.contains("40") && !input.contains("10"), "{input}");
}

#[test]
fn a_failure_may_need_a_comment_or_the_layout() {
    let source = "int a;\r\nint main() {\r\n  a = 1; \r\n  while (0) {\r\n  /** here **/\r\n  }\r\n\treturn 0;\r\n}";
    let reduced = |pattern: &str| {
        let compiler = format!("! grep -q '{pattern}' && echo ok");
        let folder = Folder::new().file("a.sy", source).file("cc", compiler);
        run(&folder, &["reduce", "a.sy", "--with", "sh cc", "--runner", "true"]).success()
    };
    assert_eq!(reduced("[*][*]/"), "/** here **/\nint main() {\n  return 0;\n}\n");
    let by_lines = reduced("\t");
    assert!(by_lines.contains("\treturn 0;\r\n") && !by_lines.contains("a = 1"), "{by_lines}");
}

#[test]
fn the_longest_time_limit_is_as_good_as_none() {
    let ran = planted("refusal").run(&["reduce", "big.sy", "--timeout", "1e19"]);
    assert!(ran.status == 0 && ran.stdout.contains("else if"), "{ran:?}");
}

#[test]
fn there_is_nothing_to_reduce_unless_a_sound_case_fails() {
    let planted = planted("octal").file("unset.sy", "int main() { int x; return x; }");
    assert!(planted.run(&["reduce", "big.sy"]).failure(1).contains("does not fail"));
    assert!(planted.run(&["reduce", "unset.sy"]).failure(1).contains("before it is set"));
    for own in ["big.sy", "big.in", "big.c"] {
        planted.run(&["reduce", "big.sy", "-o", own]).failure(2);
    }
    assert!(run(&planted.folder, &["reduce", "big.sy"]).failure(2).contains("--with"));
}

/// Reduces the first `count` generated programs that a bug makes fail. Gives the lines of each
/// result, and the runs that it took.
fn reduce_generated(bug: &str, dialect: &str, count: usize) -> Vec<(usize, usize)> {
    let (mut planted, mut results) = (Planted::new(bug), Vec::new());
    if dialect.starts_with("beihang") {
        // The runner must know the dialect too, or it would fail every program.
        *planted.options.last_mut().unwrap() += &format!(" --dialect {dialect}");
    }
    for seed in 0..100 {
        let generate = ["gen", "--seed", &seed.to_string(), "--dialect", dialect];
        std::fs::write(planted.folder.path("a.sy"), planted.folder.syforth(&generate).success())
            .unwrap();
        let ran = planted.run(&["reduce", "a.sy", "--timeout", "3", "--dialect", dialect, "-j2"]);
        let (lines, runs) = (ran.stdout.lines().count(), planted.take_runs());
        if ran.status == 0 {
            println!("{bug}, seed {seed}: {lines} lines, {runs} runs");
            assert!(lines <= 25 && runs <= 300, "{bug}, seed {seed}: {ran:?}");
            results.push((lines, runs));
        }
        if results.len() == count {
            return results;
        }
    }
    panic!("too few programs meet `{bug}`");
}

/// `--nocapture` shows the figures of `docs/reducing.md`.
#[test]
#[ignore = "slow, and needs clang"]
fn generated_programs_end_at_a_few_lines_in_few_runs() {
    let count = std::env::var("SYFORTH_REDUCTIONS").map_or(1, |count| count.parse().unwrap());
    let median_and_most = |mut numbers: Vec<usize>| {
        numbers.sort();
        (numbers[numbers.len() / 2], numbers[numbers.len() - 1])
    };
    let (mut lines, mut runs) = (Vec::new(), Vec::new());
    for (dialect, bugs) in [
        ("sysy2022", "minus at-most continue octal either not refusal crash"),
        ("sysy2022", "else row seventh dead-store"),
        ("sysy2022", "ir-remainder ir-shift ir-zeros ir-subtract"),
        ("beihang2026", "static default"),
        ("full", "compound decrement"),
    ] {
        let results = bugs.split(' ').flat_map(|bug| reduce_generated(bug, dialect, count));
        let (group_lines, group_runs): (Vec<_>, Vec<_>) = results.unzip();
        assert!(median_and_most(group_lines.clone()).0 <= 12, "{bugs}: {group_lines:?}");
        lines.extend(group_lines);
        runs.extend(group_runs);
    }
    let (lines, runs) = (median_and_most(lines), median_and_most(runs));
    println!("the median and the most: {lines:?} lines, {runs:?} runs");
    assert!(lines.0 <= 12);
}

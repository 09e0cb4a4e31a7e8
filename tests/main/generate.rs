//! `syforth gen`, and the whole compiler tested with it.

use crate::support::{Folder, syforth, sysy};

const DIALECTS: [&[&str]; 3] = [&[], &["--extensions"], &["--extensions", "--wrapping"]];

/// A folder with `count` generated cases under `cases`.
fn cases(seed: u32, count: u32, dialect: &[&str]) -> Folder {
    let (folder, seed, count) = (Folder::new(), seed.to_string(), count.to_string());
    let args = ["gen", "--dir", "cases", "--seed", &seed, "--count", &count];
    folder.syforth(&[&args, dialect].concat()).success();
    folder
}

#[test]
fn the_first_line_is_the_command_that_gives_the_program_again() {
    let program = syforth(&["gen", "--wrapping"]).success();
    let command = program.lines().next().unwrap().strip_prefix("// syforth ").unwrap();
    assert_eq!(syforth(&command.split(' ').collect::<Vec<_>>()).success(), program);
}

#[test]
fn seeds_give_different_programs_with_every_construct_among_them() {
    let programs = ["1", "2", "3", "4"].map(|seed| syforth(&["gen", "--seed", seed]).success());
    assert_ne!(programs[0].split_once('\n').unwrap().1, programs[1].split_once('\n').unwrap().1);
    for construct in ["break;", "continue;", "&& f", "|| ", "else if", "[][", "(depth - 1", "0x"] {
        assert!(programs.iter().any(|program| program.contains(construct)), "no `{construct}`");
    }
}

#[test]
fn a_plain_program_is_strict_sysy_with_nothing_undefined() {
    let checked = ["test", "--strict", "--checked", "--overflow", "cases"];
    cases(100, 12, &[]).syforth(&checked).success();
}

#[test]
fn the_lowerings_and_the_optimiser_agree_on_generated_programs() {
    for (dialect, seed) in DIALECTS.into_iter().zip([0, 20, 40]) {
        let folder = cases(seed, 12, dialect);
        let summary = folder.syforth(&["compare", "--run", "--repeat", "1", "cases"]).success();
        assert!(summary.ends_with("12 files: 12 equivalent and alike when run, 0 different\n"));
        folder.syforth(&["test", "-O1", "cases"]).success();
    }
}

#[test]
fn a_long_program_has_about_the_lines_asked_for_and_calls_each_function_once() {
    let folder = Folder::new();
    folder.syforth(&["gen", "--seed", "1", "--lines", "3000", "-o", "long.sy"]).success();
    let program = folder.read("long.sy");
    assert!((3000..3300).contains(&program.lines().count()));
    for name in ["f1(", "f2(", "f30("] {
        assert_eq!(program.matches(name).count(), 2, "{name}");
    }
    assert_eq!(folder.syforth(&["run", "long.sy"]).stderr, "");
}

#[test]
fn what_is_left_out_does_not_appear() {
    for (feature, signs) in [
        ("float", &["float", "."][..]),
        ("arrays", &["["]),
        ("matrices", &["]["]),
        ("globals", &["\nint checksum", "\nconst", "\nint g"]),
        ("calls", &["f1", "mix", "void"]),
        ("recursion", &["depth"]),
        ("loops", &["while", "for"]),
        ("jumps", &["break", "continue"]),
        ("logic", &["&&", "||"]),
        ("hex,float", &["0x"]),
        ("output", &["put"]),
        ("arrays,globals,calls,loops", &["[", "mix", "while"]),
    ] {
        let folder = cases(7, 3, &["--small", "--without", feature]);
        folder.syforth(&["test", "--strict", "--overflow", "cases"]).success();
        let program = syforth(&["gen", "--seed", "1", "--without", feature]).success();
        let (_, code) = program.split_once('\n').unwrap();
        let plain = syforth(&["gen", "--seed", "1", "--extensions"]).success();
        for sign in signs {
            assert!(!code.contains(sign) && plain.contains(sign), "{feature}: `{sign}`");
        }
    }
}

#[test]
fn a_program_that_reads_depends_on_its_input() {
    let folder = cases(3, 4, &["--small", "--input"]);
    folder.syforth(&["test", "--strict", "--overflow", "cases"]).success();
    let input = folder.read("cases/gen_00003.in").replacen(char::is_alphabetic, "?", 1);
    folder.file("cases/gen_00003.in", input).syforth(&["test", "cases"]).failure(1);
}

#[test]
fn programs_with_faults_stop_at_a_subscript_or_a_divisor() {
    let stop = |seed: u32| {
        let program = syforth(&["gen", "--faults", "--seed", &seed.to_string()]).success();
        sysy(&["run", "-O0"], &program).stderr
    };
    let stops: String = (0..12).map(stop).collect();
    assert!(stops.contains("is outside an array") && stops.contains("by zero"), "{stops}");
}

#[test]
fn loops_over_rows_are_defined() {
    let folder = cases(0, 2, &["--small", "--rows", "--wrapping"]);
    assert!(folder.read("cases/gen_00000.sy").contains("float_rows["));
    folder.syforth(&["test", "--checked", "cases"]).success();
}

#[test]
fn a_count_needs_a_folder() {
    assert!(syforth(&["gen", "--count", "2"]).failure(2).contains("--dir"));
}

/// The dialects, and what their programs must have among them.
const COURSES: [(&str, &[&str]); 5] = [
    ("beihang2023", &["for (", "][", "= getint();"]),
    ("beihang2024", &["char ", "= getchar();", "= \""]),
    ("beihang2025", &["static int", "printf("]),
    ("beihang2026", &["switch (", "default:", "(char)", "static ", "get_string(", "put_int("]),
    ("full", &["switch (", "static ", "(float)", " *= ", "++", "--", "char ", "getarray("]),
];

#[test]
fn each_dialect_accepts_its_programs() {
    for (dialect, constructs) in COURSES {
        let options = ["--dialect", dialect, "--input"];
        cases(0, 4, &options)
            .syforth(&["test", "--dialect", dialect, "--overflow", "cases"])
            .success();
        let program =
            |seed: &str| syforth(&[&["gen", "--seed", seed], &options[..]].concat()).success();
        let programs = program("1") + &program("2");
        for construct in constructs {
            assert!(programs.contains(construct), "{dialect} has no `{construct}`");
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn clang_agrees_when_it_compiles_the_programs_as_c() {
    let clang =
        "clang -w -O1 -ffp-contract=off -funsigned-char -include sylib.h -c -x c {src} -o {out}";
    let trapping = "-fsanitize=undefined,float-cast-overflow -fsanitize-trap=all";
    let plain = DIALECTS.map(|options| ("full", options.to_vec()));
    let courses = COURSES.map(|(dialect, _)| (dialect, vec!["--dialect", dialect, "--input"]));
    for (dialect, options) in plain.into_iter().chain(courses) {
        let flags = if options.contains(&"--wrapping") { "-fwrapv" } else { trapping };
        let folder = cases(60, 10, &options);
        folder.syforth(&["sylib", "--dialect", "beihang2026"]).success();
        let compiler = format!("{clang} {flags}");
        folder.syforth(&["test", "cases", "--dialect", dialect, "--with", &compiler]).success();
    }
}

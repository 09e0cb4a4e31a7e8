//! Long files: the quick encoder, and functions that are read a second time.

use std::path::Path;

use syforth::ir::Function;
use syforth::source::Sources;
use syforth::suite::generate;
use syforth::sysy::runtime::{self, Console, Stop};
use syforth::sysy::{self, Options, stream};

use crate::support::{Folder, root};

/// Which functions, by number, are offered to the quick encoder.
type Choice = fn(u32) -> bool;
const NONE: Choice = |_| false;
const ALL: Choice = |_| true;
/// In these, each encoder's code calls the other's.
const MIXTURES: [Choice; 2] = [|number| number % 2 == 0, |number| number % 2 == 1];

/// The output and the status or fault of a program, and the share of its functions that were
/// encoded quickly. Those lose their IR, as in a long file. None if it is refused.
fn outcome(text: &str, mut input: &[u8], quickly: Choice) -> Option<((Vec<u8>, String), f64)> {
    let mut sources = Sources::default();
    let file = sources.add("prog.sy", text.to_owned()).unwrap();
    let mut module = sysy::compile(&mut sources, &file, &Options::default()).module?;
    let mut code = runtime::no_code();
    let mut taken: Vec<_> = module.functions.keys().filter(|func| quickly(func.as_u32())).collect();
    taken.retain(|&func| code.add_quickly(&module, func, &module.functions[func]));
    for &func in &taken {
        let Function { name, span, result, .. } = module.functions[func];
        module.functions[func] = Function::new(name, span, result);
    }
    let share = taken.len() as f64 / module.functions.len() as f64;
    let mut output = Vec::new();
    let run = runtime::run_code(&module, &sources, Console::new(&mut input, &mut output), code);
    let ending = match run.ending {
        Ok(status) => status.to_string(),
        Err(Stop::Fault(fault)) => format!("{} at {:?}", fault.message, fault.primary.span),
        Err(other) => panic!("{other}"),
    };
    Some(((output, ending), share))
}

/// Holds the quick encoder to the full one on every program in a folder.
fn both_encoders_agree(folder: &Path, least_count: usize) {
    let mut shares = Vec::new();
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "sy") {
            let text = syforth::source::decode(&std::fs::read(&path).unwrap());
            let input = std::fs::read(path.with_extension("in")).unwrap_or_default();
            let Some((quick, share)) = outcome(&text, &input, ALL) else { continue };
            for choice in [NONE, MIXTURES[0], MIXTURES[1]] {
                assert!(quick == outcome(&text, &input, choice).unwrap().0, "{}", path.display());
            }
            shares.push(share);
        }
    }
    assert!(shares.len() >= least_count, "only {} programs", shares.len());
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    assert!(mean > 0.9, "the quick encoder took only {mean} of the functions");
}

#[test]
fn quick_code_does_what_full_code_does() {
    both_encoders_agree(&root().join("test_case"), 30);
    for seed in 0..40 {
        let options = generate::Options { extensions: true, wrapping: true, ..Default::default() };
        let program = generate::program(seed, options);
        let (quick, share) = outcome(&program, b"", ALL).unwrap();
        assert_eq!(share, 1.0, "seed {seed}");
        for choice in [NONE, MIXTURES[seed as usize % 2]] {
            assert_eq!(quick, outcome(&program, b"", choice).unwrap().0, "seed {seed}");
        }
    }
}

#[test]
#[ignore = "needs the suites in ../shared"]
fn quick_code_runs_the_shared_programs() {
    for (suite, count) in [("functional", 90), ("pku", 90), ("buaa", 80)] {
        both_encoders_agree(&root().join("../shared/sysy").join(suite), count);
    }
}

#[test]
fn a_function_with_more_live_values_than_temporaries_takes_the_full_encoder() {
    for depth in 10..24 {
        let sum = "x * 3 - (".repeat(depth) + "x" + &")".repeat(depth);
        let program = format!("int main() {{ int x = getint(); putint({sum}); return 0; }}");
        let ((output, _), share) = outcome(&program, b"7", ALL).unwrap();
        assert_eq!(output, if depth % 2 == 0 { &b"7"[..] } else { b"14" }, "depth {depth}");
        assert_eq!(share == 1.0, depth <= 16, "depth {depth}");
    }
}

/// `before`, then `int padding()`, which returns 3000 and is too much to optimise, then `after`.
fn long_file(before: &str, after: &str) -> String {
    let sum = "1".to_owned() + &" + x - x".repeat(10);
    let functions = (0..3000).map(|n| format!("int once{n}(int x) {{ return x + {sum}; }} "));
    let calls = (0..3000).map(|n| format!("x = once{n}(x); "));
    let (functions, calls): (String, String) = (functions.collect(), calls.collect());
    format!("{before}\n{functions}int padding() {{ int x = 0; {calls}return x; }}\n{after}\n")
}

#[test]
fn only_the_functions_that_run_often_keep_their_ir() {
    let hot = "int square(int x) { return x * x; }\nint fall(int n) { if (n) return fall(n - 1) + 1; return 0; }";
    let main =
        "int main() { int i = 0; while (i < 9) i = i + square(2); return fall(i) + padding(); }";
    let mut sources = Sources::default();
    let file = sources.add("prog.sy", long_file(hot, main)).unwrap();
    assert!(stream::suits(&file, &Options::default()));
    let module = stream::compile(&mut sources, &file, &Options::default()).0.module.unwrap();
    let has_body = |name| module.functions[module.function_named(name).unwrap()].has_body();
    assert_eq!(["square", "fall", "once2000", "padding"].map(has_body), [true, true, false, false]);
}

#[test]
fn a_long_file_does_the_same_at_both_levels() {
    let often = "int main() { int i = 0; while (i < 3) { putint(hot(i)); i = i + 1; } return padding() + end(); }";
    let cases = [
        // A second reading sees no later global, and makes a constant array and a string again.
        (
            "int hot(int i) { const int k[3] = {4, 5, 6}; do { putch(46); } while (0); putf(\"<%d>\", i); return k[i]; }",
            format!("int putch = 1, do = 2; int end() {{ return putch + do; }}\n{often}"),
            (".<0>4.<1>5.<2>6", 187, 0),
        ),
        // It warns only once.
        (
            "int hot(int i) { i = ++i; if (i > 5) return 1 / 0; return i; }",
            format!("int end() {{ return 0; }}\n{often}"),
            ("012", 184, 2),
        ),
        // Quick code calls forwards, and passes arrays.
        (
            "int g[2][3] = {1, 2, 3, 4}; int end() { float f[2] = {0.5}; return later(g[1], f, 2); }",
            format!(
                "int later(int a[], float f[], float by) {{ return a[0] * by + f[0] * 2; }}\nint hot(int i) {{ return i; }}\n{often}"
            ),
            ("012", 193, 0),
        ),
        // Optimised code calls quick code.
        (
            "int g[2] = {5, 6}; int hot(int i) { return i; } int end() { return 0; }",
            format!(
                "int mix(int a, int b[], float c, int d) {{ return a * b[1] + c * d{}; }}
                int main() {{ int i = 0; while (i < 3) i = i + 1; return mix(i, g, 0.5, 8); }}",
                " + a - a".repeat(200)
            ),
            ("", 22, 0),
        ),
        // A fault in quick code has its place and its calls.
        (
            "int a[3]; int hot(int i) { return i; }\nint at(int i) { return a[1] + a[i] / i; }",
            format!("int end() {{ return at(padding()) + padding(); }}\n{often}"),
            ("012", 70, 0),
        ),
        // A wrong argument that shows only at the end is reported once.
        (
            "int g[2][3]; int hot(int i) { return later(g); }",
            format!("int later(int a[][4]) {{ return 0; }} int end() {{ return 0; }}\n{often}"),
            ("", 1, 0),
        ),
    ];
    for (before, after, (output, status, warnings)) in cases {
        let folder = Folder::new().file("prog.sy", long_file(before, &after));
        let [plain, streamed] =
            ["-O0", "-O1"].map(|level| folder.syforth(&["run", level, "prog.sy"]));
        assert_eq!(plain, streamed, "{before}");
        let found =
            (&*streamed.stdout, streamed.status, streamed.stderr.matches("warning:").count());
        assert_eq!(found, (output, status, warnings), "{before}\n{}", streamed.stderr);
    }
}

#[test]
#[ignore = "needs the suites in ../shared"]
fn the_shared_programs_do_the_same_in_a_long_file() {
    let padding = long_file("", "").into_bytes();
    let (mut folder, mut count) = (Folder::new(), 0);
    for suite in ["functional", "buaa", "traps"] {
        for entry in walkdir::WalkDir::new(root().join("../shared/sysy").join(suite)) {
            let path = entry.unwrap().into_path();
            if path.extension().is_some_and(|extension| extension == "out") {
                let read = |extension| std::fs::read(path.with_extension(extension));
                folder = folder
                    .file(&format!("{count}.sy"), [read("sy").unwrap(), padding.clone()].concat())
                    .file(&format!("{count}.in"), read("in").unwrap_or_default())
                    .file(&format!("{count}.out"), read("out").unwrap());
                count += 1;
            }
        }
    }
    assert!(count > 180, "only {count} programs");
    folder.syforth(&["test", "--timeout", "120", "."]).success();
}

#[test]
fn a_long_file_with_little_code_is_optimised_whole() {
    let program = "int scale(int x, int by) { putint(x); return x * by; }
        int unused() { return scale(1, 2); }
        int main() { return scale(getint(), 7) + scale(2, 7); }\n";
    let folder = Folder::new().file("prog.sy", program.to_owned() + &"// ...\n".repeat(50_000));
    let ran = folder.syforth_with_input(&["run", "prog.sy"], "5");
    assert_eq!((&*ran.stdout, ran.status), ("52", 49), "{}", ran.stderr);
}

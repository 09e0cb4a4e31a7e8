//! The library's front door.

use syforth::source::Sources;
use syforth::{Checking, Options, Program, RunOptions};

fn compile(text: &str, options: &Options) -> Program {
    let mut sources = Sources::default();
    let file = sources.add("prog.sy", text.to_owned()).unwrap();
    syforth::compile(&mut sources, &file, options).unwrap()
}

/// The output, and then the status or the fault.
fn run(program: &mut Program, input: &str, options: &RunOptions) -> String {
    let mut output = Vec::new();
    let ending = program.run(&mut input.as_bytes(), &mut output, options).ending;
    let ending = ending.map_or_else(|stop| stop.to_string(), |status| status.to_string());
    format!("{} {ending}", String::from_utf8(output).unwrap())
}

#[test]
fn a_program_of_any_length_runs_afresh_each_time() {
    for padding in [0, 1 << 20] {
        let text = "int sum; int unused() { return 1; }
                    int main() { sum = sum + getint(); putint(sum); return 3; }";
        let mut program = compile(&(" ".repeat(padding) + text), &Options::default());
        assert_eq!(run(&mut program, "5", &RunOptions::default()), "5 3");
        assert_eq!(run(&mut program, "6", &RunOptions::default()), "6 3");
    }
}

#[test]
fn each_kind_of_checking_stops_more() {
    let text = "int main() { int unset; if (getint()) putint(unset); return getint() + 1; }";
    let ends = |checking, input| {
        let mut program = compile(text, &Options { checking, ..Options::default() });
        program
            .run(&mut str::as_bytes(input), &mut Vec::new(), &RunOptions::default())
            .ending
            .is_ok()
    };
    assert!(ends(Checking::Usual, "1 0") && !ends(Checking::Undefined, "1 0"));
    assert!(ends(Checking::Undefined, "0 2147483647") && !ends(Checking::Overflow, "0 2147483647"));
}

#[test]
fn the_size_of_the_stack_is_an_option_of_running() {
    let text = "int deep(int n) { if (n == 0) return 0; return deep(n - 1) / 2 + 1; }
                int main() { return deep(getint()); }";
    let mut program = compile(text, &Options::default());
    assert_eq!(run(&mut program, "500000", &RunOptions::default()), " 1");
    let small = RunOptions { stack_bytes: 1 << 20, ..RunOptions::default() };
    assert_eq!(run(&mut program, "500000", &small), " the call stack is full");
}

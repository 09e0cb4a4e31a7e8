//! Generated programs, which must do the same however they are run.
//!
//! `FORTH_SEEDS=0..5000` sets the seeds of the long tests.

use std::cell::RefCell;
use std::io::{self, Write};
use std::ops::Range;
use std::rc::Rc;

use rayon::prelude::*;
use syforth::Dynamic;
use syforth::forth::{Forth, Options};

use super::generator::{Kind, WORDS, program};
use super::gforth;
use crate::support::{Folder, Ran};

#[test]
fn optimising_changes_no_output() {
    for seed in 0..3 {
        assert_eq!(agreed(seed, Kind::Sound).success().matches(" ok").count(), 2 * WORDS + 8);
    }
}

#[test]
fn optimising_moves_no_fault() {
    let reports: String = (0..4).map(|seed| agreed(seed, Kind::Faulting).stderr).collect();
    assert!(reports.matches("stack underflow").count() > 10, "{reports}");
}

#[test]
#[ignore = "slow in a debug build"]
fn many_programs_agree_with_the_plain_level() {
    seeds(200).into_par_iter().for_each(|seed| _ = agreed(seed, kind_of(seed)));
}

#[test]
fn counters_that_run_out_at_random_change_nothing() {
    seeds(6).into_par_iter().for_each(|seed| {
        let text = program(seed, kind_of(seed));
        let plain = transcript(&text, Options { optimize: false, ..Options::default() });
        let options = Options { dynamic: Dynamic::AtRandom { seed }, ..Options::default() };
        assert!(plain.lines().count() >= WORDS, "{plain}");
        assert_eq!(transcript(&text, options), plain, "seed {seed}, on:\n{text}");
    });
}

#[test]
#[ignore = "needs Debian's gforth"]
fn the_output_is_gforths() {
    seeds(200).into_par_iter().for_each(|seed| {
        let folder = Folder::new().file("g.fs", program(seed, Kind::Sound));
        let expected = gforth(&program(seed, Kind::SoundForGforth));
        assert_eq!(folder.syforth(&["run", "g.fs"]).success(), expected, "seed {seed}");
    });
}

fn kind_of(seed: u64) -> Kind {
    if seed.is_multiple_of(2) { Kind::Sound } else { Kind::Faulting }
}

fn seeds(usual_count: u64) -> Range<u64> {
    let Ok(text) = std::env::var("FORTH_SEEDS") else { return 0..usual_count };
    let (first, end) = text.split_once("..").expect("FORTH_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// What the prompt prints and reports for a program, which is the same in each mode.
fn agreed(seed: u64, kind: Kind) -> Ran {
    let (folder, text) = (Folder::new(), program(seed, kind));
    let plain = folder.syforth_with_input(&["repl", "-O0"], &text);
    for mode in ["--dynamic=never", "--dynamic=always"] {
        let ran = folder.syforth_with_input(&["repl", mode], &text);
        assert_eq!(plain, ran, "seed {seed}, {mode}, on:\n{text}");
    }
    plain
}

/// What the library prints for each line in turn, with the report of each uncaught exception.
fn transcript(text: &str, options: Options) -> String {
    let output = SharedOutput::default();
    let options = Options { output: Box::new(output.clone()), ..options };
    let mut forth = Forth::standard(Default::default(), options).unwrap();
    for line in text.lines() {
        if let Err(throw) = forth.interpret_line(line.to_owned()) {
            let report = throw.into_diagnostic().unwrap().render(forth.sources());
            forth.print(report.as_bytes()).unwrap();
            forth.recover(false);
        }
    }
    String::from_utf8(output.0.take()).unwrap()
}

#[derive(Clone, Default)]
struct SharedOutput(Rc<RefCell<Vec<u8>>>);

impl Write for SharedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! Generated programs, which must do the same however they are run.
//!
//! `FORTH_SEEDS=0..5000` sets the seeds of the long tests.

use std::ops::Range;

use rayon::prelude::*;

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
    seeds().into_par_iter().for_each(|seed| {
        agreed(seed, if seed % 2 == 0 { Kind::Sound } else { Kind::Faulting });
    });
}

#[test]
#[ignore = "needs Debian's gforth"]
fn the_output_is_gforths() {
    seeds().into_par_iter().for_each(|seed| {
        let folder = Folder::new().file("g.fs", program(seed, Kind::Sound));
        let expected = gforth(&program(seed, Kind::SoundForGforth));
        assert_eq!(folder.syforth(&["run", "g.fs"]).success(), expected, "seed {seed}");
    });
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("FORTH_SEEDS") else { return 0..200 };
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

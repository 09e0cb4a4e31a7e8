//! The times of repeated runs, and how two sets of them compare.

use std::fmt::{self, Display, Formatter};
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::attempt::Attempt;

/// Times closer than this part of the longer, or this many seconds, are never told apart.
const LEAST_PART: f64 = 0.03;
const LEAST_SECONDS: f64 = 0.001;

/// The runs of one program, in seconds.
#[derive(Debug, Default, Clone)]
pub struct Times {
    /// From start to end.
    pub wall: Vec<f64>,
    /// Between `starttime` and `stoptime`. Empty if the program has no timers.
    pub timers: Vec<f64>,
}

impl Times {
    pub fn add(&mut self, attempt: &Attempt) {
        self.wall.extend(attempt.run_time.map(|time| time.as_secs_f64()));
        self.timers.extend(timers_total(&attempt.remarks));
    }
}

/// The seconds of `TOTAL: 0H-1M-2S-345us`. The competition's library prints that line even for a
/// program with no timers, so a timer's own line must be there too.
fn timers_total(stderr: &str) -> Option<f64> {
    stderr.lines().find(|line| line.starts_with("Timer"))?;
    let total = stderr.lines().find_map(|line| line.strip_prefix("TOTAL:"))?;
    let units = [("H", 3600.0), ("M", 60.0), ("S", 1.0), ("us", 1e-6)];
    let seconds = |(part, (unit, scale)): (&str, (&str, f64))| {
        Some(part.strip_suffix(unit)?.parse::<f64>().ok()? * scale)
    };
    total.trim().split('-').zip(units).map(seconds).sum()
}

/// The times of the cases that passed in an earlier run.
pub struct Baseline(FxHashMap<PathBuf, Times>);

impl Baseline {
    /// Reads the document of `--format json`.
    pub fn parse(json: &str) -> serde_json::Result<Baseline> {
        #[derive(Deserialize)]
        struct Document {
            cases: Vec<Entry>,
        }
        #[derive(Deserialize)]
        struct Entry {
            name: PathBuf,
            verdict: String,
            run_seconds: Option<f64>,
            run_times: Option<Vec<f64>>,
            timer_times: Option<Vec<f64>>,
        }
        let mut entries = serde_json::from_str::<Document>(json)?.cases;
        entries.retain(|entry| entry.verdict == "passed");
        let times = entries.into_iter().map(|entry| {
            let wall = entry.run_times.unwrap_or(entry.run_seconds.into_iter().collect());
            let timers = entry.timer_times.unwrap_or_default();
            (without_dots(&entry.name), Times { wall, timers })
        });
        Ok(Baseline(times.collect()))
    }

    pub fn times_of(&self, case: &Path) -> Option<&Times> {
        self.0.get(&without_dots(case))
    }
}

/// `./a.sy` is `a.sy`.
fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// Our time for a case, beside another's.
#[derive(Debug, Clone, Copy)]
pub struct Comparison {
    /// The medians.
    pub ours: f64,
    pub theirs: f64,
    pub is_of_timers: bool,
    /// Whether the difference is no larger than the runs of either differ among themselves.
    pub is_noise: bool,
}

impl Comparison {
    /// None if either has no time.
    pub fn of(ours: &Times, theirs: &Times) -> Option<Comparison> {
        let is_of_timers = !ours.timers.is_empty() && !theirs.timers.is_empty();
        let summarise = |times: &Times| {
            let mut sorted = if is_of_timers { times.timers.clone() } else { times.wall.clone() };
            sorted.sort_by(f64::total_cmp);
            let spread = sorted.last()? - sorted.first()?;
            let median = (sorted[sorted.len() / 2] + sorted[(sorted.len() - 1) / 2]) / 2.0;
            // A timer counts microseconds, and a ratio needs more than none.
            Some((median.max(1e-6), spread))
        };
        let ((ours, our_spread), (theirs, their_spread)) = (summarise(ours)?, summarise(theirs)?);
        let noise =
            our_spread.max(their_spread).max(LEAST_PART * ours.max(theirs)).max(LEAST_SECONDS);
        Some(Comparison { ours, theirs, is_of_timers, is_noise: (ours - theirs).abs() <= noise })
    }

    /// Below 1 if ours is faster.
    pub fn ratio(self) -> f64 {
        self.ours / self.theirs
    }
}

impl Display for Comparison {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let clock = if self.is_of_timers { "timers" } else { "run" };
        let noise = if self.is_noise { ", within the noise" } else { "" };
        let Comparison { ours, theirs, .. } = self;
        write!(out, "ratio {:.3}: {clock} {ours:.4} s against {theirs:.4} s{noise}", self.ratio())
    }
}

/// None if there are no ratios.
pub fn geometric_mean(comparisons: &[Comparison]) -> Option<f64> {
    if comparisons.is_empty() {
        return None;
    }
    let sum: f64 = comparisons.iter().map(|comparison| comparison.ratio().ln()).sum();
    Some((sum / comparisons.len() as f64).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_total_counts_only_after_a_timer() {
        assert_eq!(timers_total("Timer@0001-0002: x\nTOTAL: 1H-2M-3S-500000us\n"), Some(3723.5));
        assert_eq!(timers_total("TOTAL: 0H-0M-0S-0us\n"), None);
    }

    #[test]
    fn a_difference_within_the_spread_is_noise() {
        let compare = |ours: &[f64], theirs: &[f64]| {
            let times = |wall: &[f64]| Times { wall: wall.to_vec(), timers: Vec::new() };
            Comparison::of(&times(ours), &times(theirs)).unwrap()
        };
        assert!(compare(&[1.0, 1.1, 1.4], &[1.3]).is_noise);
        assert!(compare(&[0.0002], &[0.0004]).is_noise);
        let (half, eightfold) = (compare(&[1.1, 1.0, 0.9], &[2.0]), compare(&[8.0], &[1.0]));
        assert!(!half.is_noise);
        assert!((geometric_mean(&[half, eightfold]).unwrap() - 2.0).abs() < 1e-9);
    }
}

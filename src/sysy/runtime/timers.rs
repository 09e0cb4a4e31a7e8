//! `starttime` and `stoptime`.

use std::fmt::{self, Display, Formatter};

use web_time::{Duration, Instant};

/// What a program timed. It displays as the lines to print at exit, or as nothing.
#[derive(Debug, Default)]
pub struct Timers {
    /// The line of the last `starttime`, and when it ran.
    started: Option<(i32, Instant)>,
    pairs: Vec<Pair>,
}

/// One `starttime` and the `stoptime` after it.
#[derive(Debug)]
struct Pair {
    start_line: i32,
    stop_line: i32,
    elapsed: Duration,
}

impl Timers {
    pub(super) fn start(&mut self, line: i32) {
        self.started = Some((line, Instant::now()));
    }

    /// With no `starttime` before it, there is nothing to time.
    pub(super) fn stop(&mut self, stop_line: i32) {
        if let Some((start_line, since)) = self.started {
            self.pairs.push(Pair { start_line, stop_line, elapsed: since.elapsed() });
        }
    }
}

impl Display for Timers {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for Pair { start_line, stop_line, elapsed } in &self.pairs {
            writeln!(out, "Timer@{start_line:04}-{stop_line:04}: {}", clock(*elapsed))?;
        }
        if !self.pairs.is_empty() {
            writeln!(out, "TOTAL: {}", clock(self.pairs.iter().map(|pair| pair.elapsed).sum()))?;
        }
        Ok(())
    }
}

fn clock(time: Duration) -> String {
    let seconds = time.as_secs();
    let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    format!("{hours}H-{minutes}M-{seconds}S-{}us", time.subsec_micros())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pair_is_listed_before_the_total() {
        let pair = |start_line, micros| Pair {
            start_line,
            stop_line: 12,
            elapsed: Duration::from_micros(micros),
        };
        let timers =
            Timers { started: None, pairs: vec![pair(3, 3_599_900_000), pair(7, 61_100_005)] };
        let expected = "Timer@0003-0012: 0H-59M-59S-900000us\n\
                        Timer@0007-0012: 0H-1M-1S-100005us\n\
                        TOTAL: 1H-1M-1S-5us\n";
        assert_eq!(timers.to_string(), expected);
        assert_eq!(Timers::default().to_string(), "");
    }
}

//! The `syforth` binary, as a program to test.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use super::attempt::{Attempt, Bench, Broken, Outcome, compile_failure};
use super::case::is_forth;
use super::process::Ending;

/// Where the binary is, and the options that it is started with.
pub struct Syforth {
    pub path: PathBuf,
    /// The options of `syforth run` and `syforth build` for SysY.
    pub options: Vec<OsString>,
    /// `--dynamic`, which `run` takes and `build` does not.
    pub dynamic: String,
    /// The option that makes a run a checked one.
    pub checks: &'static str,
    /// The clang of `syforth build`.
    pub cc: PathBuf,
}

impl Syforth {
    /// `syforth run`.
    pub fn plain_run(&self, bench: &Bench) -> Result<Attempt, Broken> {
        self.interpret(bench, None)
    }

    /// `syforth run --checked`, or `--overflow`.
    pub fn checked_run(&self, bench: &Bench) -> Result<Attempt, Broken> {
        self.interpret(bench, Some(self.checks))
    }

    fn interpret(&self, bench: &Bench, checks: Option<&str>) -> Result<Attempt, Broken> {
        let mut run = self.command("run");
        if is_forth(&bench.source) {
            run.args(self.options_named("-O"));
        } else {
            run.args(&self.options).args(checks);
        }
        run.arg(&self.dynamic).arg(&bench.source);
        let mut attempt = Attempt { is_syforth: true, ..bench.run(run)? };
        // A program may end with any status, but only syforth writes diagnostics.
        let complains = attempt.remarks.lines().any(is_headline);
        match attempt.outcome {
            Outcome::Ran(Ending::Exited(1)) if complains => attempt.outcome = Outcome::Refused,
            Outcome::Ran(Ending::Exited(70)) if complains => attempt.outcome = Outcome::Faulted,
            _ => {}
        }
        Ok(attempt)
    }

    /// `syforth build`, and then its executable.
    pub fn build(&self, bench: &Bench) -> Result<Attempt, Broken> {
        let executable = bench.scratch.join("program");
        let mut build = self.command("build");
        build.args(&self.options).arg(&bench.source).arg("-o").arg(&executable);
        build.arg("--cc").arg(&self.cc).env("TMPDIR", &bench.scratch);
        let built = bench.compile(&mut build, None)?;
        match compile_failure(&built) {
            Some(outcome) => Ok(Attempt { is_syforth: true, ..Attempt::not_run(outcome, built) }),
            None => Ok(bench.run(Command::new(executable))?.after(built)),
        }
    }

    /// `syforth check --format codes`, which stands for a Beihang compiler's `error.txt`.
    pub fn list_codes(&self, bench: &Bench) -> Result<Attempt, Broken> {
        let mut check = self.command("check");
        check.arg("--format=codes").args(self.options_named("--dialect")).arg(&bench.source);
        let checked = bench.compile(&mut check, None)?;
        let codes = Some(checked.stdout.clone());
        let outcome = compile_failure(&checked).unwrap_or(Outcome::Refused);
        Ok(Attempt { codes, ..Attempt::not_run(outcome, checked) })
    }

    fn command(&self, command: &str) -> Command {
        let mut syforth = Command::new(&self.path);
        syforth.env("NO_COLOR", "1").arg(command);
        syforth
    }

    fn options_named(&self, name: &str) -> impl Iterator<Item = &OsString> {
        self.options.iter().filter(|option| option.as_encoded_bytes().starts_with(name.as_bytes()))
    }
}

/// The first line of one of syforth's errors or faults, which may have a code after its kind.
fn is_headline(line: &str) -> bool {
    let rest = line.strip_prefix("error").or(line.strip_prefix("fault"));
    rest.is_some_and(|rest| rest.starts_with(": ") || rest.starts_with('['))
}

/// The line of syforth's first error or fault, from its `--> FILE:LINE:COLUMN`.
pub fn line_of_error(stderr: &str) -> Option<u32> {
    let mut lines = stderr.lines().skip_while(|line| !is_headline(line));
    let place = lines.nth(1)?.trim_start().strip_prefix("--> ")?;
    place.rsplit(':').nth(1)?.parse().ok()
}

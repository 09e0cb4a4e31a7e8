//! What a script has of its process: arguments, and commands.

use std::io;
use std::process::{Command, ExitStatus};

#[derive(Debug)]
pub struct Script {
    pub arguments: Vec<Vec<u8>>,
    /// Whether it may run commands.
    pub acts: bool,
}

impl Script {
    pub fn new(mut arguments: Vec<Vec<u8>>, acts: bool) -> Self {
        if arguments.is_empty() {
            arguments.push(b"syforth".to_vec());
        }
        Script { arguments, acts }
    }

    /// Runs a command in the shell, and returns its status as C's `system` does.
    pub fn run(command: &std::ffi::OsStr) -> io::Result<i64> {
        let (shell, option) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };
        Command::new(shell).arg(option).arg(command).status().map(wait_status)
    }
}

#[cfg(unix)]
fn wait_status(status: ExitStatus) -> i64 {
    std::os::unix::process::ExitStatusExt::into_raw(status).into()
}

#[cfg(not(unix))]
fn wait_status(status: ExitStatus) -> i64 {
    i64::from(status.code().unwrap_or(1)) << 8
}

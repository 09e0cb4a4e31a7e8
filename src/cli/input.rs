//! Reading source files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::failure::{Failure, Outcome, reason};
use crate::source::{self, MAX_SOURCE_BYTES, SourceFile, Sources, TooLarge};
use crate::sysy::limits;

/// What diagnostics call standard input.
pub const STDIN: &str = "<stdin>";

/// Reads a file, or standard input for `-`, into `sources`.
pub fn read(sources: &mut Sources, path: &Path) -> Outcome<Arc<SourceFile>> {
    let bytes = read_whole(path)?;
    if limits::may_exhaust_memory(bytes.len()) {
        fail_when_memory_runs_out();
    }
    Ok(sources.add(&name(path), source::into_text(bytes))?)
}

/// Reads what a program will be given as its input. Only its name goes into `sources`, which
/// keeps `-o` from replacing it.
pub fn read_data(sources: &mut Sources, path: &Path) -> Outcome<Vec<u8>> {
    sources.add(&name(path), String::new())?;
    read_whole(path)
}

/// The bytes of a file, or of standard input for `-`.
fn read_whole(path: &Path) -> Outcome<Vec<u8>> {
    let name = name(path);
    match bytes(path) {
        Ok(Some(bytes)) => Ok(bytes),
        Ok(None) => Err(TooLarge(name).into()),
        Err(error) => Err(Failure::error(format!("cannot read `{name}`: {}", reason(&error)))),
    }
}

/// Rust reports an allocation that fails, and aborts. This makes that an ordinary failure.
fn fail_when_memory_runs_out() {
    let always = Arc::new(true.into());
    // If this fails too, the abort is all that is lost.
    _ = signal_hook::flag::register_conditional_shutdown(signal_hook::consts::SIGABRT, 1, always);
}

/// What diagnostics call a file.
pub fn name(path: &Path) -> String {
    if is_standard(path) { STDIN.to_owned() } else { path.display().to_string() }
}

/// Whether a path stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether a file starts with `#!`. A pipe is not looked into, as that would take its bytes.
pub fn is_script(path: &Path) -> bool {
    if path.extension().is_some_and(|extension| extension == "sy") || !path.is_file() {
        return false;
    }
    // This leaves room for a byte-order mark.
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(6).read_to_end(&mut start));
    read.is_ok() && source::decode(&start).starts_with("#!")
}

/// None if it is too long, which is known before more than the limit is read.
fn bytes(path: &Path) -> io::Result<Option<Vec<u8>>> {
    const LIMIT: u64 = MAX_SOURCE_BYTES as u64;
    let mut bytes = Vec::new();
    if is_standard(path) {
        io::stdin().take(LIMIT + 1).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        if length > LIMIT {
            return Ok(None);
        }
        bytes.try_reserve_exact(length as usize)?;
        // A pipe or a device does not tell its length.
        file.take(LIMIT + 1).read_to_end(&mut bytes)?;
    }
    Ok(if bytes.len() as u64 > LIMIT { None } else { Some(bytes) })
}

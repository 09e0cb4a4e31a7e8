//! A test case is a program, with the files beside it that share its name.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use crate::source;

/// `NAME.sy` or `NAME.fs`. `NAME.in` is its input and `NAME.out` its transcript; `NAME.err`
/// holds the line at which it must be refused or, if there is a transcript too, fault.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Case {
    pub source: PathBuf,
}

/// A file or folder that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read `{}`: {cause}", path.display())]
pub struct Unreadable {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// The files among `paths`, and the cases anywhere under the folders, each once and by name.
/// A Forth file in a folder is a case only if it has a `.out` or a `.err`.
pub fn discover(paths: &[PathBuf]) -> Result<Vec<Case>, Unreadable> {
    let mut cases = Vec::new();
    let mut seen = FxHashSet::default();
    for path in paths {
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().unwrap_or(path).to_owned();
                    // The other kind of error is a link back to a folder that is being walked.
                    let Some(cause) = error.into_io_error() else { continue };
                    if paths.contains(&path) || is_sysy(&path) || path.is_dir() {
                        return Err(Unreadable { path, cause });
                    }
                    continue;
                }
            };
            let case = Case { source: entry.path().to_owned() };
            let expects = || case.beside("out").exists() || case.beside("err").exists();
            let is_case =
                entry.depth() == 0 || is_sysy(&case.source) || case.is_forth() && expects();
            if is_case && !entry.file_type().is_dir() && seen.insert(case.source.clone()) {
                cases.push(case);
            }
        }
    }
    Ok(cases)
}

/// Such as `.git`, or the `._NAME.sy` that macOS leaves in an archive.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_sysy(path: &Path) -> bool {
    has_extension(path, &["sy", "sysy"])
}

/// Whether a file's name says that it holds Forth.
pub fn is_forth(path: &Path) -> bool {
    has_extension(path, &["fs", "fth", "fr", "4th", "f"])
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|found| known.iter().any(|one| found.eq_ignore_ascii_case(one)))
}

impl Case {
    pub fn is_forth(&self) -> bool {
        is_forth(&self.source)
    }

    /// The path of the file with this extension, whether or not it exists.
    pub fn beside(&self, extension: &str) -> PathBuf {
        self.source.with_extension(extension)
    }

    /// What the program reads: nothing if there is no `.in`.
    pub fn input(&self) -> Result<Vec<u8>, Unreadable> {
        Ok(self.read("in")?.unwrap_or_default())
    }

    /// The bytes of the file with this extension, if it exists. Programs read and print bytes,
    /// so only a file that a byte-order mark declares to be text is decoded.
    pub fn read(&self, extension: &str) -> Result<Option<Vec<u8>>, Unreadable> {
        let path = self.beside(extension);
        match fs::read(&path) {
            Ok(bytes) if encoding_rs::Encoding::for_bom(&bytes).is_some() => {
                Ok(Some(source::decode(&bytes).into_bytes()))
            }
            Ok(bytes) => Ok(Some(bytes)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Unreadable { path, cause }),
        }
    }
}

//! A test case is a program, with the files beside it that hold its input and its result.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use crate::source;

/// `NAME.sy`, `NAME.c` or `NAME.fs`. `NAME.in` is its input and `NAME.out` its transcript;
/// `NAME.err` holds the line at which it must be refused or, if there is a transcript too, fault.
/// Beihang's cases have other names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Case {
    pub source: PathBuf,
}

/// The files of a case, besides its source.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Input,
    Output,
    Error,
    /// What a Beihang compiler must write to `error.txt`.
    Codes,
}

/// A file or folder that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read `{}`: {cause}", path.display())]
pub struct Unreadable {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// The bytes of a file that must exist.
pub fn read(path: &Path) -> Result<Vec<u8>, Unreadable> {
    fs::read(path).map_err(|cause| Unreadable { path: path.to_owned(), cause })
}

/// What is under some paths.
#[derive(Debug, Default)]
pub struct Found {
    pub cases: Vec<Case>,
    /// Results that belong to no case.
    pub orphans: Vec<PathBuf>,
}

/// The files among `paths`, and the cases anywhere under the folders, each once and by name.
pub fn discover(paths: &[PathBuf]) -> Result<Found, Unreadable> {
    let mut found = Found::default();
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
            if entry.file_type().is_dir() || !seen.insert(case.source.clone()) {
                continue;
            }
            if entry.depth() == 0 || case.is_one() {
                found.cases.push(case);
            } else if is_result(&case.source) {
                found.orphans.push(case.source);
            }
        }
    }
    let results: FxHashSet<_> = found.cases.iter().map(|case| case.path(Part::Output)).collect();
    found.orphans.retain(|path| !results.contains(path));
    Ok(found)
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

/// The `12` of `testfile12.txt`, given `testfile`. It is empty for `testfile.txt`.
fn number_in<'a>(path: &'a Path, prefix: &str) -> Option<&'a str> {
    let number = path.file_name()?.to_str()?.strip_prefix(prefix)?.strip_suffix(".txt")?;
    if number.bytes().all(|byte| byte.is_ascii_digit()) { Some(number) } else { None }
}

/// Whether a file looks like what some case expects. An `a.out` is rather an executable.
fn is_result(path: &Path) -> bool {
    let is_numbered = number_in(path, "output").is_some_and(|number| !number.is_empty());
    let is_named = has_extension(path, &["out"]) || path.ends_with("ans.txt") || is_numbered;
    is_named && !is_executable(path)
}

/// Whether a file starts as a program does on Linux, macOS or Windows.
fn is_executable(path: &Path) -> bool {
    let mut start = [0; 4];
    let is_read = path.is_file()
        && fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read && matches!(&start, b"\x7FELF" | b"\xCF\xFA\xED\xFE" | b"MZ\x90\0")
}

impl Case {
    /// Whether a file that was met in a folder is a case.
    fn is_one(&self) -> bool {
        let expects = || self.path(Part::Output).exists() || self.path(Part::Error).exists();
        if has_extension(&self.source, &["c"]) {
            let is_a_copy = self.source.with_extension("sy").exists();
            return !is_a_copy && (expects() || self.looks_like_sysy());
        }
        is_sysy(&self.source) || self.is_beihang() || self.is_forth() && expects()
    }

    /// A folder may hold C that is no case, such as `sylib.c`.
    fn looks_like_sysy(&self) -> bool {
        let text = source::decode(&fs::read(&self.source).unwrap_or_default());
        text.contains("main") && !text.contains("#include")
    }

    pub fn is_forth(&self) -> bool {
        is_forth(&self.source)
    }

    /// Whether it is `testfile.txt` or `testfileN.txt`, whose result has no exit status.
    pub fn is_beihang(&self) -> bool {
        number_in(&self.source, "testfile").is_some()
    }

    /// The source's path for a command line, where a leading dash would start an option.
    pub fn argument(&self) -> PathBuf {
        let has_dash = self.source.as_os_str().as_encoded_bytes().starts_with(b"-");
        Path::new(if has_dash { "." } else { "" }).join(&self.source)
    }

    /// The path of one of its files, whether or not that exists.
    pub fn path(&self, part: Part) -> PathBuf {
        let sibling = |name: &str| self.source.with_file_name(name);
        // Students' own folders also have `input.txt` and `output.txt` beside `testfile.txt`.
        let either = |usual, other| {
            let (usual, other) = (sibling(usual), sibling(other));
            if other.exists() && !usual.exists() { other } else { usual }
        };
        match (number_in(&self.source, "testfile"), part) {
            (Some(""), Part::Input) => either("in.txt", "input.txt"),
            (Some(""), Part::Output) => either("ans.txt", "output.txt"),
            (Some(number), Part::Input) => sibling(&format!("input{number}.txt")),
            (Some(number), Part::Output) => sibling(&format!("output{number}.txt")),
            (None, Part::Input) => self.source.with_extension("in"),
            (None, Part::Output) => self.source.with_extension("out"),
            (_, Part::Error) => self.source.with_extension("err"),
            (_, Part::Codes) => self.source.with_extension("codes"),
        }
    }

    /// The source and the paths of all its parts.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let parts = [Part::Input, Part::Output, Part::Error, Part::Codes];
        parts.map(|part| self.path(part)).into_iter().chain([self.source.clone()])
    }

    /// What the program reads: nothing if there is no `.in`.
    pub fn input(&self) -> Result<Vec<u8>, Unreadable> {
        Ok(self.given_input()?.unwrap_or_default())
    }

    /// The same, but None if there is no `.in`.
    pub fn given_input(&self) -> Result<Option<Vec<u8>>, Unreadable> {
        Ok(self.read(Part::Input)?.as_deref().map(without_mark))
    }

    /// The bytes of one of its files, if that exists.
    pub fn read(&self, part: Part) -> Result<Option<Vec<u8>>, Unreadable> {
        match read(&self.path(part)) {
            Err(error) if error.cause.kind() == io::ErrorKind::NotFound => Ok(None),
            bytes => bytes.map(Some),
        }
    }
}

/// Programs read and print bytes, so only a file that a byte-order mark declares to be text is
/// decoded.
pub fn without_mark(bytes: &[u8]) -> Vec<u8> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some(_) => source::decode(bytes).into_bytes(),
        None => bytes.to_vec(),
    }
}

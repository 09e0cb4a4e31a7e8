//! Writing cases into a folder, for `gen`, `reduce` and `hunt`.

use std::fs;
use std::path::{Path, PathBuf};

use super::failure::{Failure, Outcome, reason};
use super::output::OutputFile;
use crate::source::Sources;
use crate::suite::case::{Case, Part};
use crate::suite::reference::Specimen;
use crate::suite::verdict::Expected;

pub fn make_folder(folder: &Path) -> Outcome<()> {
    fs::create_dir_all(folder).map_err(|error| {
        Failure::error(format!("cannot make the folder `{}`: {}", folder.display(), reason(&error)))
    })
}

/// Writes a program, what it must print, and its input if it has any or had some before.
pub fn write_case(case: &Case, specimen: &Specimen) -> Outcome<()> {
    let has_input = !specimen.input.is_empty() || case.path(Part::Input).exists();
    let files = files_of(case, specimen.clone(), has_input);
    files.iter().try_for_each(|(path, bytes)| write_file(path, bytes))
}

/// The files that make a program a case, each with its bytes.
pub fn files_of(case: &Case, specimen: Specimen, has_input: bool) -> Vec<(PathBuf, Vec<u8>)> {
    let expected = Expected::of_run(case, &specimen.output, specimen.status);
    let mut files = vec![
        (case.source.clone(), specimen.source),
        (case.path(Part::Output), expected.transcript.unwrap_or_default()),
    ];
    if has_input {
        files.push((case.path(Part::Input), specimen.input));
    }
    files
}

/// Writes these files, or none of them if one exists and holds something else.
pub fn write_new(files: &[(PathBuf, Vec<u8>)]) -> Outcome<()> {
    for (path, bytes) in files {
        if fs::read(path).is_ok_and(|present| present != *bytes) {
            let message = format!("`{}` exists, and holds something else", path.display());
            return Err(Failure::error(message).help("delete it, or name another folder"));
        }
    }
    files.iter().try_for_each(|(path, bytes)| write_file(path, bytes))
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Outcome<()> {
    OutputFile::new(path, &Sources::default())?.write(|out| out.write_all(bytes))
}

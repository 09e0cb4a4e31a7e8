//! The file that `-o` names.
//!
//! A plain file is replaced whole or not at all: a draft is written beside it, and renamed. All
//! else is as with the shell's `>`: links are followed, permissions stay, and a read-only file
//! is refused. A device, a pipe or a stream that is open already is only written to.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::failure::{Failure, Outcome, reason};
use super::input::STDIN;
use super::signals;
use crate::source::Sources;

/// Linux follows no more than this many links either.
const MAX_LINKS: usize = 40;

/// A path that may be written to. Nothing is written until [`OutputFile::write`].
pub struct OutputFile<'a> {
    path: &'a Path,
    is_executable: bool,
}

/// Where a path leads.
enum OutputTarget {
    Stdout,
    Stderr,
    /// Something that renaming would destroy, or part from those who have it open.
    Stream(PathBuf),
    /// A plain file, with its metadata if it exists.
    File(PathBuf, Option<Metadata>),
}

impl<'a> OutputFile<'a> {
    /// Refuses a path that leads, by any name, to one of `sources`.
    pub fn new(path: &'a Path, sources: &Sources) -> Outcome<Self> {
        Self::sparing(path, sources.files().iter().map(|file| file.name()))
    }

    /// Refuses a path that leads, by any name, to one of `inputs`.
    pub fn sparing(path: &'a Path, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Outcome<Self> {
        let output = identity(path);
        if output.is_some() && inputs.into_iter().any(|input| identity(input.as_ref()) == output) {
            let message = format!("`{}` is an input, so it is not overwritten", path.display());
            return Err(Failure::usage(message).help("give the output another name"));
        }
        let file = OutputFile { path, is_executable: false };
        // A refusal is better heard before the work than after it.
        follow(path).map_err(|error| file.cannot_write(error))?;
        Ok(file)
    }

    /// Whoever may read the file may also run it.
    pub fn executable(self) -> Self {
        OutputFile { is_executable: true, ..self }
    }

    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
        let written = follow(self.path).and_then(|target| match target {
            OutputTarget::Stdout => write_buffered(io::stdout().lock(), write),
            OutputTarget::Stderr => write_buffered(io::stderr().lock(), write),
            OutputTarget::Stream(path) => {
                write_buffered(File::options().append(true).open(path)?, write)
            }
            OutputTarget::File(path, old) => self.replace(&path, old, write),
        });
        written.map_err(|error| self.cannot_write(error))
    }

    /// Writes a draft in the same folder, as only there can renaming replace the target at once.
    fn replace(
        &self,
        target: &Path,
        old: Option<Metadata>,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let folder = target.parent().unwrap_or(Path::new(""));
        let create = |path: &Path| create_draft(path, old.as_ref(), self.is_executable);
        let (draft, _guard) = signals::temporary(|| {
            tempfile::Builder::new().prefix(".syforth").make_in(folder, create)
        })?;
        write_buffered(draft.as_file(), write)?;
        Ok(draft.into_temp_path().persist(target)?)
    }

    fn cannot_write(&self, error: io::Error) -> Failure {
        if error.kind() == ErrorKind::BrokenPipe {
            return Failure::ClosedPipe;
        }
        Failure::error(format!("cannot write `{}`: {}", self.path.display(), reason(&error)))
    }
}

/// Lets `write` write to `out` through a buffer, and flushes that.
pub fn write_buffered(
    out: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out)?;
    out.flush()
}

/// What two names of one plain file have in common.
fn identity(path: &Path) -> Option<Handle> {
    if path.as_os_str() == STDIN {
        return Handle::stdin().ok();
    }
    // Opening anything else, such as a named pipe, could block.
    if path.is_file() { Handle::from_path(path).ok() } else { None }
}

/// Follows links one at a time. The last may lead to no file yet, and `/dev/stdout` leads through
/// `/dev/fd` to a file that is not ours to replace.
fn follow(path: &Path) -> io::Result<OutputTarget> {
    let descriptors = fs::canonicalize("/dev/fd").ok();
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let folder = path.parent().unwrap_or(Path::new(""));
        if descriptors.is_some() && fs::canonicalize(folder).ok() == descriptors {
            return Ok(match path.file_name().and_then(|name| name.to_str()) {
                Some("1") => OutputTarget::Stdout,
                Some("2") => OutputTarget::Stderr,
                _ => OutputTarget::Stream(path),
            });
        }
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
            Ok(found) if found.is_dir() => return Err(io::Error::other("it is a folder")),
            Ok(found) if !found.is_file() => return Ok(OutputTarget::Stream(path)),
            Ok(found) if is_read_only(&path, &found) => {
                return Err(io::Error::other("it is read-only"));
            }
            Ok(found) => return Ok(OutputTarget::File(path, Some(found))),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(OutputTarget::File(path, None));
            }
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other("its links lead in a circle"))
}

/// Renaming asks only the folder's permission, so the file's own is asked here. The superuser
/// may open anything, but a file that nobody may write is still meant to stay.
fn is_read_only(path: &Path, metadata: &Metadata) -> bool {
    let opened = OpenOptions::new().write(true).open(path);
    metadata.permissions().readonly()
        || opened.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

/// A new file with the owner and permissions of the `old` one, or else with the usual ones.
#[cfg(unix)]
fn create_draft(path: &Path, old: Option<&Metadata>, is_executable: bool) -> io::Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};

    let create = |mode| File::options().write(true).create_new(true).mode(mode).open(path);
    let Some(old) = old else { return create(if is_executable { 0o777 } else { 0o666 }) };
    let draft = create(0o600)?;
    // Only the superuser may give a file away, and some file systems have no owners or modes.
    _ = fchown(&draft, None, Some(old.gid()));
    _ = fchown(&draft, Some(old.uid()), None);
    let may_run = if is_executable { (old.mode() & 0o444) >> 2 } else { 0 };
    _ = draft.set_permissions(fs::Permissions::from_mode(old.mode() & 0o777 | may_run));
    Ok(draft)
}

#[cfg(not(unix))]
fn create_draft(path: &Path, _old: Option<&Metadata>, _is_executable: bool) -> io::Result<File> {
    File::create_new(path)
}

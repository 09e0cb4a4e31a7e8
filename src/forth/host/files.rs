//! The files that a program has open, and those that it has included.

use std::ffi::OsString;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::buffer::WriteBuffer;
use super::disk::{Disk, Handle, READ};
use crate::forth::options::{OnSignal, Options};
use crate::forth::throw::{self, Throw};
use crate::source::{MAX_SOURCE_BYTES, SourceFile};

/// The standard files, as `file.fs` names them.
pub const STDIN: i64 = 1;
pub const STDOUT: i64 = 2;
pub const STDERR: i64 = 3;

/// So many writes to a file go straight out, and any failure is their own `ior`.
const DIRECT_WRITES: u64 = 128;

/// The open files by their `fileid`, and what `INCLUDED` has to remember.
#[derive(Debug)]
pub struct Files {
    pub disk: Disk,
    open: FxHashMap<i64, OpenFile>,
    last_id: i64,
    on_signal: Option<OnSignal>,
    /// The further folders in which a file to include is looked for.
    pub search_path: Vec<PathBuf>,
    /// The files included, each with the size of the dictionary then.
    included: FxHashMap<PathBuf, usize>,
    /// The text last read under each name, to use again if it has not changed.
    pub texts: FxHashMap<String, Arc<SourceFile>>,
}

/// A file that `OPEN-FILE` or `CREATE-FILE` has opened.
#[derive(Debug)]
pub struct OpenFile {
    pub path: PathBuf,
    pub reader: BufReader<Handle>,
    /// Whether a read has met the end of the file.
    pub at_end: bool,
    /// How many writes have gone straight out.
    writes: u64,
    buffer: Option<WriteBuffer>,
}

impl OpenFile {
    /// The file at the position that has been read up to.
    pub fn for_writing(&mut self) -> io::Result<&mut Handle> {
        if !self.reader.buffer().is_empty() {
            let position = self.reader.stream_position()?;
            self.reader.seek(SeekFrom::Start(position))?;
        }
        Ok(self.reader.get_mut())
    }

    /// After a failure, which is reported once, writes go straight out again.
    fn flush(&mut self) -> io::Result<()> {
        if let Some(buffer) = self.buffer.take() {
            buffer.flush()?;
            self.buffer = Some(buffer);
        }
        Ok(())
    }

    /// The rest of the file, or enough of it to show that it is too long for source.
    pub fn read_source(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader.by_ref().take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Files {
    pub fn new(options: &Options) -> Self {
        let disk = match (options.files, options.acts) {
            (false, _) => Disk::Absent,
            (true, false) => Disk::Shadowed(FxHashMap::default()),
            (true, true) => Disk::Real,
        };
        let (open, search_path, included, texts) = Default::default();
        let on_signal = options.on_signal;
        Files { disk, open, last_id: STDERR, on_signal, search_path, included, texts }
    }

    pub fn unused_id(&mut self) -> i64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn open(&mut self, path: PathBuf, method: i64, creates: bool) -> io::Result<i64> {
        let file = self.open_file(path, method, creates)?;
        let id = self.unused_id();
        self.open.insert(id, file);
        Ok(id)
    }

    fn open_file(&mut self, path: PathBuf, method: i64, creates: bool) -> io::Result<OpenFile> {
        // It may be a file that the program has just written.
        self.flush()?;
        let reader = BufReader::new(self.disk.open(&path, method, creates)?);
        Ok(OpenFile { path, reader, at_end: false, writes: 0, buffer: None })
    }

    pub fn close(&mut self, id: i64) -> io::Result<()> {
        self.open.remove(&id).ok_or_else(|| not_open(id))?.flush()
    }

    /// An open file, with no write pending.
    pub fn get(&mut self, id: i64) -> io::Result<&mut OpenFile> {
        let file = self.open.get_mut(&id).ok_or_else(|| not_open(id))?;
        file.flush()?;
        Ok(file)
    }

    pub fn write(&mut self, id: i64, bytes: &[u8]) -> io::Result<()> {
        let file = self.open.get_mut(&id).ok_or_else(|| not_open(id))?;
        file.for_writing()?;
        if let Some(buffer) = &file.buffer {
            return buffer.write(bytes);
        }
        file.reader.get_mut().write_all(bytes)?;
        file.writes += 1;
        if file.writes == DIRECT_WRITES
            && let (Handle::Real(real), Some(on_signal)) = (file.reader.get_ref(), self.on_signal)
        {
            file.buffer = WriteBuffer::new(real, on_signal);
        }
        Ok(())
    }

    /// Writes what is pending in every file, even if one fails.
    pub fn flush(&mut self) -> io::Result<()> {
        let mut outcome = Ok(());
        for file in self.open.values_mut() {
            outcome = outcome.and(file.flush());
        }
        outcome
    }

    /// Where a file to include is: beside the one that includes it, in the working directory,
    /// or on the search path. If it is nowhere, the first of those places.
    pub fn locate(&self, name: &Path, including: &Path) -> PathBuf {
        let beside = including.parent().unwrap_or(Path::new("")).join(name);
        let others = self.search_path.iter().map(|folder| folder.join(name));
        let mut places = [beside.clone(), name.to_owned()].into_iter().chain(others);
        places.find(|path| self.disk.exists(path)).unwrap_or(beside)
    }

    pub fn was_included(&self, path: &Path) -> bool {
        self.included.contains_key(&identity(path))
    }

    pub fn read_source(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.open_file(path.to_owned(), READ, false)?.read_source()
    }

    /// Notes that a file is included when the dictionary has this many words.
    pub fn note_included(&mut self, path: &Path, words: usize) {
        self.included.entry(identity(path)).or_insert(words);
    }

    /// Lets `REQUIRED` read again what was included after a marker.
    pub fn forget(&mut self, words: usize) {
        self.included.retain(|_, then| *then <= words);
    }
}

fn not_open(id: i64) -> io::Error {
    io::Error::other(format!("{id} is not an open file"))
}

/// What a file word gives for a failure.
pub fn ior(error: &io::Error) -> i64 {
    if error.kind() == io::ErrorKind::NotFound { throw::NO_FILE } else { throw::FILE_IO }
}

/// The exception for a failure.
pub fn failure(error: &io::Error) -> Throw {
    Throw::fault(ior(error), format!("file error: {error}"))
}

/// One name for a file, however the program spells it.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| path::absolute(path)).unwrap_or_default()
}

/// Forth's bytes as a name or a command. Unix takes any bytes.
pub fn os_string(bytes: Vec<u8>) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&bytes).into_owned().into();
}

/// A file's name. As in gforth, `~` is the home folder and `~+` the working one.
pub fn path_of(name: Vec<u8>) -> PathBuf {
    let path = PathBuf::from(os_string(name));
    let expanded = match (path.strip_prefix("~"), path.strip_prefix("~+")) {
        (Ok(rest), _) => std::env::home_dir().map(|home| home.join(rest)),
        (_, Ok(rest)) => std::env::current_dir().ok().map(|here| here.join(rest)),
        _ => None,
    };
    expanded.unwrap_or(path)
}

//! The File word set. A word's failure is its `ior`: -38 for a missing file, else -37.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Primitive, fixed, host};
use crate::diagnostic::Diagnostic;
use crate::forth::{Forth, Throw, throw};
use crate::source::{self, MAX_SOURCE_BYTES, SourceFile, Span};

pub const WORDS: &[Primitive] = &[
    fixed("open-file", 3, 2, |forth| open(forth, false)),
    fixed("create-file", 3, 2, |forth| open(forth, true)),
    fixed("close-file", 1, 1, |forth| {
        let id = forth.pop()?;
        let closed = forth.host.files.close(id);
        forth.reply(if closed { Ok([]) } else { Err(io::ErrorKind::InvalidInput.into()) })
    }),
    fixed("delete-file", 2, 1, |forth| {
        let path = forth.pop_path()?;
        forth.reply(path.and_then(fs::remove_file).map(|()| []))
    }),
    fixed("rename-file", 4, 1, |forth| {
        let (to, from) = (forth.pop_path()?, forth.pop_path()?);
        forth.reply(from.and_then(|from| fs::rename(from, to?)).map(|()| []))
    }),
    fixed("file-status", 2, 2, |forth| {
        let status = forth.pop_path()?.and_then(fs::metadata);
        forth
            .reply(status.map(|it| [if it.permissions().readonly() { READ } else { READ | WRITE }]))
    }),
    fixed("file-position", 1, 3, |forth| {
        on_file(forth, |file, []| Ok([file.reader.stream_position()? as i64, 0]))
    }),
    fixed("reposition-file", 3, 1, |forth| {
        on_file(forth, |file, [at, _]| file.reader.seek(SeekFrom::Start(at as u64)).map(|_| []))
    }),
    fixed("file-size", 1, 3, |forth| {
        on_file(forth, |file, []| Ok([file.reader.get_ref().metadata()?.len() as i64, 0]))
    }),
    fixed("resize-file", 3, 1, |forth| {
        on_file(forth, |file, [size, _]| file.for_writing()?.set_len(size as u64).map(|()| []))
    }),
    fixed("flush-file", 1, 1, |forth| match forth.cells().last() {
        Some(&(STDOUT | STDERR)) => forth.pop().and(forth.flush()).and(forth.push(0)),
        _ => on_file(forth, |_, []| Ok([])),
    }),
    fixed("read-file", 3, 2, |forth| read(forth, |from, to| Ok([read_bytes(from, to)?]))),
    fixed("read-line", 3, 3, |forth| read(forth, read_line)),
    fixed("write-file", 3, 1, write),
    host("include-file", include_file),
    host("included", |forth| included(forth, true)),
    host("required", |forth| included(forth, false)),
];

/// The bits of a file access method, and the standard files, as `file.fs` names them.
const READ: i64 = 1;
const WRITE: i64 = 2;
const STDIN: i64 = 1;
const STDOUT: i64 = 2;
const STDERR: i64 = 3;

#[derive(Debug)]
pub struct Files {
    pub allowed: bool,
    open: FxHashMap<i64, OpenFile>,
    last_id: i64,
    /// The files included, each with the size of the dictionary then.
    included: FxHashMap<PathBuf, usize>,
    /// The text last read under each name, to use again if it has not changed.
    texts: FxHashMap<String, Arc<SourceFile>>,
}

#[derive(Debug)]
struct OpenFile {
    path: PathBuf,
    reader: BufReader<File>,
}

impl OpenFile {
    /// The file at the position that has been read up to.
    fn for_writing(&mut self) -> io::Result<&mut File> {
        if !self.reader.buffer().is_empty() {
            let position = self.reader.stream_position()?;
            self.reader.seek(SeekFrom::Start(position))?;
        }
        Ok(self.reader.get_mut())
    }
}

impl Files {
    pub fn new(allowed: bool) -> Self {
        let (open, included, texts) = Default::default();
        Files { allowed, open, last_id: STDERR, included, texts }
    }

    pub fn unused_id(&mut self) -> i64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn close(&mut self, id: i64) -> bool {
        self.open.remove(&id).is_some()
    }

    /// Lets `REQUIRED` read again what was included after a marker.
    pub fn forget(&mut self, words: usize) {
        self.included.retain(|_, then| *then <= words);
    }

    fn get(&mut self, id: i64) -> io::Result<&mut OpenFile> {
        self.open.get_mut(&id).ok_or_else(|| io::Error::other(format!("{id} is not an open file")))
    }
}

impl Forth {
    /// Pops a file's name. This is the only way to a file, so the ban on files is here.
    fn pop_path(&mut self) -> Result<io::Result<PathBuf>, Throw> {
        let path = PathBuf::from(self.string()?);
        Ok(if self.host.files.allowed { Ok(path) } else { Err(io::ErrorKind::Unsupported.into()) })
    }

    /// Pushes a word's results and its `ior`.
    fn reply<const N: usize>(&mut self, result: io::Result<[i64; N]>) -> Result<(), Throw> {
        self.give(*result.as_ref().unwrap_or(&[0; N]))?;
        let Err(error) = result else { return self.push(0) };
        self.caught = Some(Throw::fault(ior(&error), format!("file error: {error}")));
        self.push(ior(&error))
    }

    fn enter_text(&mut self, path: &Path, from: &[u8], id: i64) -> Result<(), Throw> {
        let (name, text) = (path.to_string_lossy().into_owned(), source::decode(from));
        let file = match self.host.files.texts.get(&name).filter(|file| file.text() == text) {
            Some(file) => Arc::clone(file),
            None => self.add_source(&name, text)?,
        };
        self.enter_lines(&file, id)?;
        self.host.files.texts.insert(name, file);
        Ok(())
    }
}

fn ior(error: &io::Error) -> i64 {
    if error.kind() == io::ErrorKind::NotFound { throw::NO_FILE } else { throw::FILE_IO }
}

/// `( c-addr u fam -- fileid ior )`
fn open(forth: &mut Forth, create: bool) -> Result<(), Throw> {
    let (method, path) = (forth.pop()?, forth.pop_path()?);
    let mut options = OpenOptions::new();
    options.read(method & READ != 0).write(method & WRITE != 0 || create);
    let opened = path.and_then(|path| {
        let reader = BufReader::new(options.create(create).truncate(create).open(&path)?);
        let id = forth.host.files.unused_id();
        forth.host.files.open.insert(id, OpenFile { path, reader });
        Ok([id])
    });
    forth.reply(opened)
}

/// `( operands fileid -- results ior )`
fn on_file<const IN: usize, const OUT: usize>(
    forth: &mut Forth,
    act: impl FnOnce(&mut OpenFile, [i64; IN]) -> io::Result<[i64; OUT]>,
) -> Result<(), Throw> {
    let (id, operands) = (forth.pop()?, forth.take()?);
    let result = forth.host.files.get(id).and_then(|file| act(file, operands));
    forth.reply(result)
}

/// `( c-addr u fileid -- results ior )`
fn read<const N: usize>(
    forth: &mut Forth,
    fill: fn(&mut dyn BufRead, &mut [u8]) -> io::Result<[i64; N]>,
) -> Result<(), Throw> {
    let [address, length, id] = forth.take()?;
    if id == STDIN {
        forth.flush()?;
    }
    let buffer = forth.machine.bytes_mut(address, length)?;
    let result = match id {
        STDIN => fill(&mut forth.host.input, buffer),
        _ => forth.host.files.get(id).and_then(|file| fill(&mut file.reader, buffer)),
    };
    forth.reply(result)
}

fn read_bytes(from: &mut dyn BufRead, mut to: &mut [u8]) -> io::Result<i64> {
    Ok(io::copy(&mut from.take(to.len() as u64), &mut to)? as i64)
}

/// The length of the line, and whether there was one. What does not fit is left to read.
fn read_line(from: &mut dyn BufRead, to: &mut [u8]) -> io::Result<[i64; 2]> {
    if from.fill_buf()?.is_empty() {
        return Ok([0, 0]);
    }
    let mut line = Vec::new();
    from.take(to.len() as u64).read_until(b'\n', &mut line)?;
    if line.last() == Some(&b'\r') && from.fill_buf()?.starts_with(b"\n") {
        from.read_until(b'\n', &mut line)?;
    }
    if line.pop_if(|last| *last == b'\n').is_some() {
        line.pop_if(|last| *last == b'\r');
    }
    to[..line.len()].copy_from_slice(&line);
    Ok([line.len() as i64, -1])
}

/// `WRITE-FILE ( c-addr u fileid -- ior )`
fn write(forth: &mut Forth) -> Result<(), Throw> {
    let [address, length, id] = forth.take()?;
    let bytes = forth.machine.bytes(address, length)?;
    let result = match id {
        STDOUT => Ok(forth.host.print(bytes)?),
        STDERR if forth.host.files.allowed => io::stderr().write_all(bytes),
        _ => forth.host.files.get(id).and_then(|file| file.for_writing()?.write_all(bytes)),
    };
    forth.reply(result.map(|()| []))
}

/// `INCLUDE-FILE ( i*x fileid -- j*x )`
fn include_file(forth: &mut Forth) -> Result<(), Throw> {
    let id = forth.pop()?;
    let file = forth.host.files.get(id);
    let read = file.and_then(|file| Ok((file.path.clone(), read_source(&mut file.reader)?)));
    let (path, text) = read.map_err(|error| Throw::fault(ior(&error), error.to_string()))?;
    forth.enter_text(&path, &text, id)
}

/// `INCLUDED` and `REQUIRED ( i*x c-addr u -- j*x )` look beside the file that is being read,
/// then in the working directory.
fn included(forth: &mut Forth, again: bool) -> Result<(), Throw> {
    let name =
        forth.pop_path()?.map_err(|_| Throw::error(throw::FILE_IO, "files are turned off"))?;
    let including = forth.innermost_file().map_or("", |(_, lines)| lines.file.name());
    let beside = Path::new(including).parent().unwrap_or(Path::new("")).join(&name);
    let path = if beside.exists() || !name.exists() { beside } else { name.clone() };
    let unreadable = |error: io::Error| {
        let message = match error.kind() {
            io::ErrorKind::NotFound => {
                format!("cannot include `{}`: there is no such file", name.display())
            }
            _ => format!("cannot include `{}`: {error}", name.display()),
        };
        let help = format!("it was looked for as `{}`", path.display());
        Throw::with(ior(&error), Diagnostic::error(Span::NONE, message).help(help))
    };
    let identity = path.canonicalize().map_err(unreadable)?;
    if !again && forth.host.files.included.contains_key(&identity) {
        return Ok(());
    }
    let text = File::open(&path).and_then(read_source).map_err(unreadable)?;
    forth.host.files.included.entry(identity).or_insert(forth.dictionary.len());
    let id = forth.host.files.unused_id();
    forth.enter_text(&path, &text, id)
}

fn read_source(from: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

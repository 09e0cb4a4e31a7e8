//! The File word set. A word's failure is its `ior`: -38 for a missing file, else -37.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::table::{Primitive, direct, fixed, host};
use crate::diagnostic::Diagnostic;
use crate::forth::host::{
    Host, OpenFile, READ, STDERR, STDIN, STDOUT, WRITE, failure, ior, path_of,
};
use crate::forth::system::Forth;
use crate::forth::throw::Throw;
use crate::forth::word_sets;
use crate::source::{self, Span};
use crate::threaded::ForthMemory;

pub const WORDS: &[Primitive] = &[
    fixed("open-file", 3, 2, |forth| open(forth, false)),
    fixed("create-file", 3, 2, |forth| open(forth, true)),
    fixed("close-file", 1, 1, |forth| {
        let closed = match forth.pop()? {
            STDIN | STDOUT | STDERR => Ok(()),
            id => forth.host.files.close(id),
        };
        reply(&mut forth.host, &mut forth.machine, closed.map(|()| []))
    }),
    fixed("delete-file", 2, 1, |forth| {
        let path = forth.pop_path()?;
        let deleted = forth.host.files.disk.delete(&path);
        forth.reply_to_change(deleted)
    }),
    fixed("rename-file", 4, 1, |forth| {
        let (to, from) = (forth.pop_path()?, forth.pop_path()?);
        let renamed = forth.host.files.disk.rename(&from, &to);
        forth.reply_to_change(renamed)
    }),
    fixed("file-status", 2, 2, |forth| {
        let path = forth.pop_path()?;
        let writable = forth.host.files.disk.is_writable(&path);
        let method = writable.map(|writable| [if writable { READ | WRITE } else { READ }]);
        reply(&mut forth.host, &mut forth.machine, method)
    }),
    fixed("file-position", 1, 3, |forth| {
        on_file(forth, |file, []| Ok([file.reader.stream_position()? as i64, 0]))
    }),
    fixed("reposition-file", 3, 1, |forth| {
        on_file(forth, |file, [at, _]| {
            file.at_end = false;
            file.reader.seek(SeekFrom::Start(at as u64))?;
            Ok([])
        })
    }),
    fixed("file-size", 1, 3, |forth| {
        on_file(forth, |file, []| Ok([file.reader.get_ref().size()? as i64, 0]))
    }),
    fixed("resize-file", 3, 1, |forth| {
        let [size, _, id] = forth.pop_array()?;
        let resized =
            forth.host.files.get(id).and_then(|file| file.for_writing()?.resize(size as u64));
        forth.reply_to_change(resized)
    }),
    fixed("flush-file", 1, 1, |forth| match forth.cells().last() {
        Some(&(STDOUT | STDERR)) => {
            forth.pop()?;
            forth.host.console.flush()?;
            forth.push(0)
        }
        _ => on_file(forth, |_, []| Ok([])),
    }),
    fixed("file-eof?", 1, 1, |forth| {
        let at_end = match forth.pop()? {
            STDIN => forth.host.console.await_input(false)?.fill_buf().map(<[u8]>::is_empty),
            id => forth.host.files.get(id).map(|file| file.at_end),
        };
        forth.push_flag(at_end.unwrap_or(true))
    }),
    direct("read-file", 3, 2, |host, memory| read(host, memory, read_bytes)),
    direct("read-line", 3, 3, |host, memory| read(host, memory, read_line)),
    direct("write-file", 3, 1, |host, memory| {
        let [address, length, id] = memory.pop_array()?;
        let written = host.write_file(id, memory.bytes(address, length)?)?;
        reply(host, memory, written.map(|()| []))
    }),
    host("include-file", include_file),
    host("included", |forth| included(forth, true)),
    host("required", |forth| included(forth, false)),
    fixed("also-folder", 2, 0, |forth| {
        forth.pop_path().map(|it| forth.host.files.search_path.push(it))
    })
    .private(),
];

impl Forth {
    fn pop_path(&mut self) -> Result<PathBuf, Throw> {
        self.pop_bytes().map(path_of)
    }

    fn reply_to_change(&mut self, result: io::Result<()>) -> Result<(), Throw> {
        if result.is_ok() {
            self.host.note_change();
        }
        reply(&mut self.host, &mut self.machine, result.map(|()| []))
    }

    /// Makes the outer interpreter read a file's text next.
    fn enter_text(&mut self, path: &Path, from: &[u8], id: i64) -> Result<(), Throw> {
        let (name, text) = (path.to_string_lossy().into_owned(), source::decode(from));
        let file = match self.host.files.texts.get(&name) {
            Some(file) if file.text() == text => Arc::clone(file),
            _ => self.add_source(&name, text)?,
        };
        self.enter_lines(&file, id)?;
        self.host.files.texts.insert(name, file);
        Ok(())
    }
}

/// Pushes a word's results and its `ior`.
fn reply<const N: usize>(
    host: &mut Host,
    memory: &mut ForthMemory,
    result: io::Result<[i64; N]>,
) -> Result<(), Throw> {
    memory.push_array(*result.as_ref().unwrap_or(&[0; N]))?;
    let Err(error) = result else { return memory.push_array([0]) };
    // A `THROW` of the `ior` will then say what went wrong.
    host.caught = Some(failure(&error));
    memory.push_array([ior(&error)])
}

/// `( c-addr u fam -- fileid ior )`
fn open(forth: &mut Forth, creates: bool) -> Result<(), Throw> {
    let (method, path) = (forth.pop()?, forth.pop_path()?);
    let opened = forth.host.files.open(path, method, creates);
    if creates && opened.is_ok() {
        forth.host.note_change();
    }
    reply(&mut forth.host, &mut forth.machine, opened.map(|id| [id]))
}

/// `( operands fileid -- results ior )`
fn on_file<const IN: usize, const OUT: usize>(
    forth: &mut Forth,
    act: impl FnOnce(&mut OpenFile, [i64; IN]) -> io::Result<[i64; OUT]>,
) -> Result<(), Throw> {
    let (id, operands) = (forth.pop()?, forth.pop_array()?);
    let result = forth.host.files.get(id).and_then(|file| act(file, operands));
    reply(&mut forth.host, &mut forth.machine, result)
}

/// Reads into a buffer. It returns the word's results, and whether it met the end of the file.
type Fill<const N: usize> = fn(&mut dyn BufRead, &mut [u8]) -> io::Result<([i64; N], bool)>;

/// `( c-addr u fileid -- results ior )`
fn read<const N: usize>(
    host: &mut Host,
    memory: &mut ForthMemory,
    fill: Fill<N>,
) -> Result<(), Throw> {
    let [address, length, id] = memory.pop_array()?;
    let buffer = memory.bytes_mut(address, length)?;
    let mut interpreted = host.inputs.iter_mut().filter_map(|input| input.lines.as_mut());
    let result = if id == STDIN {
        fill(host.console.await_input(false)?, buffer)
    } else if let Some(lines) = interpreted.rfind(|lines| lines.id == id) {
        // A file that is being interpreted has been read whole, and goes on at its next line.
        let text = lines.file.text().as_bytes();
        let mut rest = text.get(lines.next..).unwrap_or_default();
        let result = fill(&mut rest, buffer);
        lines.next = text.len() - rest.len();
        result
    } else {
        host.files.get(id).and_then(|file| {
            fill(&mut file.reader, buffer).inspect(|&(_, at_end)| file.at_end = at_end)
        })
    };
    reply(host, memory, result.map(|(results, _)| results))
}

fn read_bytes(from: &mut dyn BufRead, to: &mut [u8]) -> io::Result<([i64; 1], bool)> {
    let mut length = 0;
    while length < to.len() {
        match from.read(&mut to[length..])? {
            0 => break,
            count => length += count,
        }
    }
    Ok(([length as i64], length < to.len()))
}

/// The length of the line, and whether there was one. What does not fit is left to read.
fn read_line(from: &mut dyn BufRead, to: &mut [u8]) -> io::Result<([i64; 2], bool)> {
    if from.fill_buf()?.is_empty() {
        return Ok(([0, 0], true));
    }
    let mut line = Vec::new();
    from.take(to.len() as u64).read_until(b'\n', &mut line)?;
    if line.last() == Some(&b'\r') && from.fill_buf()?.starts_with(b"\n") {
        from.read_until(b'\n', &mut line)?;
    }
    let is_ended = line.pop_if(|last| *last == b'\n').is_some();
    if is_ended {
        line.pop_if(|last| *last == b'\r');
    }
    to[..line.len()].copy_from_slice(&line);
    Ok(([line.len() as i64, -1], !is_ended && line.len() < to.len()))
}

/// `INCLUDE-FILE ( i*x fileid -- j*x )`
fn include_file(forth: &mut Forth) -> Result<(), Throw> {
    let id = forth.pop()?;
    let read =
        forth.host.files.get(id).and_then(|file| Ok((file.path.clone(), file.read_source()?)));
    let (path, text) = read.map_err(|error| failure(&error))?;
    forth.enter_text(&path, &text, id)
}

/// `INCLUDED` and `REQUIRED ( i*x c-addr u -- j*x )`
fn included(forth: &mut Forth, again: bool) -> Result<(), Throw> {
    let name = forth.pop_path()?;
    let including = forth.innermost_file().map_or("", |(_, lines)| lines.file.name());
    let mut path = forth.host.files.locate(&name, Path::new(including));
    // The program's own file comes before a library of that name.
    let mut library = None;
    if !forth.host.files.disk.exists(&path) {
        library = word_sets::gforth_library(&name);
    }
    if library.is_some() {
        path = Path::new("words/gforth").join(&name);
    }
    if !again && forth.host.files.was_included(&path) {
        return Ok(());
    }
    let text = library.map_or_else(|| forth.host.files.read_source(&path), |text| Ok(text.into()));
    let text = text.map_err(|error| {
        let message = match error.kind() {
            io::ErrorKind::NotFound => {
                format!("cannot include `{}`: there is no such file", name.display())
            }
            _ => format!("cannot include `{}`: {error}", name.display()),
        };
        let help = format!("it was looked for as `{}`", path.display());
        Throw::with(ior(&error), Diagnostic::error(Span::NONE, message).help(help))
    })?;
    forth.host.files.note_included(&path, forth.dictionary.len());
    let id = forth.host.files.unused_id();
    forth.enter_text(&path, &text, id)
}

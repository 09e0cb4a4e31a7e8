//! The only way to the file system.
//!
//! A program that is only being looked at reads the real files, but changes copies in memory.
//! So it can read back what it wrote, and goes the way that it would in a real run.

use std::cell::RefCell;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{self, Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// The bits of a file access method, as `file.fs` has them.
pub const READ: i64 = 1;
pub const WRITE: i64 = 2;

/// The largest copy of a file in memory.
const LARGEST_COPY: u64 = 256 << 20;

/// A file in memory, which all its open handles share.
type Contents = Rc<RefCell<Vec<u8>>>;

/// The file system as the program sees it.
#[derive(Debug)]
pub enum Disk {
    Real,
    /// The files that the program has changed, by absolute path. A deleted one is None.
    Shadowed(FxHashMap<PathBuf, Option<Contents>>),
    /// Every use of a file fails.
    Absent,
}

/// An open file.
#[derive(Debug)]
pub enum Handle {
    Real(File),
    Copy { contents: Contents, position: u64, writes: bool },
}

impl Disk {
    /// If `creates`, the file is made, or emptied.
    pub fn open(&mut self, path: &Path, method: i64, creates: bool) -> io::Result<Handle> {
        let (reads, writes) = (method & READ != 0, method & WRITE != 0 || creates);
        if let Disk::Real = self {
            let mut options = OpenOptions::new();
            options.read(reads).write(writes).create(creates).truncate(creates);
            return options.open(path).map(Handle::Real);
        }
        if !writes && self.changed(path)?.is_none() {
            return File::open(path).map(Handle::Real);
        }
        let contents = if creates { Contents::default() } else { self.copy(path)? };
        self.change(path, Some(Rc::clone(&contents)))?;
        Ok(Handle::Copy { contents, position: 0, writes })
    }

    pub fn delete(&mut self, path: &Path) -> io::Result<()> {
        if let Disk::Real = self {
            return fs::remove_file(path);
        }
        self.is_writable(path)?;
        self.change(path, None)
    }

    pub fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        if let Disk::Real = self {
            return fs::rename(from, to);
        }
        let contents = self.copy(from)?;
        self.change(from, None)?;
        self.change(to, Some(contents))
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.is_writable(path).is_ok()
    }

    /// Fails if there is no such file.
    pub fn is_writable(&self, path: &Path) -> io::Result<bool> {
        Ok(self.changed(path)?.is_some() || !fs::metadata(path)?.permissions().readonly())
    }

    /// What the program has made of a file in memory. It fails if that was to delete it.
    fn changed(&self, path: &Path) -> io::Result<Option<Contents>> {
        match self {
            Disk::Real => Ok(None),
            Disk::Shadowed(changed) => match changed.get(&path::absolute(path)?) {
                Some(None) => Err(ErrorKind::NotFound.into()),
                found => Ok(found.cloned().flatten()),
            },
            Disk::Absent => Err(turned_off()),
        }
    }

    /// A file in memory, where it is read to unless it is there already.
    fn copy(&self, path: &Path) -> io::Result<Contents> {
        if let Some(contents) = self.changed(path)? {
            return Ok(contents);
        }
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        // A device may have no end.
        let length = within_limit(file.metadata()?.len())?;
        file.take(length as u64).read_to_end(&mut bytes)?;
        Ok(Rc::new(RefCell::new(bytes)))
    }

    /// Replaces or deletes a file, in memory alone.
    fn change(&mut self, path: &Path, contents: Option<Contents>) -> io::Result<()> {
        let Disk::Shadowed(changed) = self else { return Err(turned_off()) };
        changed.insert(path::absolute(path)?, contents);
        Ok(())
    }
}

fn turned_off() -> io::Error {
    io::Error::other("files are turned off")
}

fn within_limit(length: u64) -> io::Result<usize> {
    if length > LARGEST_COPY { Err(ErrorKind::FileTooLarge.into()) } else { Ok(length as usize) }
}

impl Handle {
    pub fn size(&self) -> io::Result<u64> {
        match self {
            Handle::Real(file) => Ok(file.metadata()?.len()),
            Handle::Copy { contents, .. } => Ok(contents.borrow().len() as u64),
        }
    }

    pub fn resize(&mut self, size: u64) -> io::Result<()> {
        match self {
            Handle::Real(file) => file.set_len(size),
            Handle::Copy { writes: false, .. } => Err(ErrorKind::PermissionDenied.into()),
            Handle::Copy { contents, .. } => {
                contents.borrow_mut().resize(within_limit(size)?, 0);
                Ok(())
            }
        }
    }
}

/// Acts on a copy at a position, which moves on.
fn at<T>(
    contents: &Contents,
    position: &mut u64,
    act: impl FnOnce(&mut Cursor<&mut Vec<u8>>) -> T,
) -> T {
    let mut bytes = contents.borrow_mut();
    let mut cursor = Cursor::new(&mut *bytes);
    cursor.set_position(*position);
    let result = act(&mut cursor);
    *position = cursor.position();
    result
}

impl Read for Handle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Handle::Real(file) => file.read(buffer),
            Handle::Copy { contents, position, .. } => at(contents, position, |it| it.read(buffer)),
        }
    }
}

impl Seek for Handle {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match self {
            Handle::Real(file) => file.seek(to),
            Handle::Copy { contents, position, .. } => at(contents, position, |it| it.seek(to)),
        }
    }
}

impl Write for Handle {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Handle::Real(file) => file.write(bytes),
            Handle::Copy { writes: false, .. } => Err(ErrorKind::PermissionDenied.into()),
            Handle::Copy { contents, position, .. } => {
                within_limit(position.saturating_add(bytes.len() as u64))?;
                at(contents, position, |it| it.write(bytes))
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

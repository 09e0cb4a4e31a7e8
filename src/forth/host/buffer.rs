//! Gathers the writes to a file that gets many. A signal that ends the process loses none.

use std::any::Any;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::forth::options::OnSignal;

type Shared = Mutex<BufWriter<File>>;

/// The pending bytes of one file, which the thread that takes a signal can reach too.
#[derive(Debug)]
pub struct WriteBuffer {
    writer: Arc<Shared>,
    _flushes_on_signal: Box<dyn Any>,
}

impl WriteBuffer {
    /// None for a pipe or a device, whose reader may be waiting.
    pub fn new(file: &File, on_signal: OnSignal) -> Option<WriteBuffer> {
        if !file.metadata().ok()?.is_file() {
            return None;
        }
        // The clone shares its position with the file.
        let writer = Arc::new(Mutex::new(BufWriter::new(file.try_clone().ok()?)));
        let shared = Arc::clone(&writer);
        let guard = on_signal(Box::new(move || _ = lock(&shared).flush()));
        Some(WriteBuffer { writer, _flushes_on_signal: guard })
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        lock(&self.writer).write_all(bytes)
    }

    pub fn flush(&self) -> io::Result<()> {
        lock(&self.writer).flush()
    }
}

fn lock(writer: &Shared) -> MutexGuard<'_, BufWriter<File>> {
    writer.lock().unwrap_or_else(PoisonError::into_inner)
}

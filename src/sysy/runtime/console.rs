//! A program's input and output, buffered together so that a prompt shows before a read.

use std::io::{Error, ErrorKind, Read, Write};

use encoding_rs::Encoding;

use super::Stop;

const BUFFER_BYTES: usize = 1 << 16;

/// The two streams of a running program.
pub struct Console<'io> {
    input: &'io mut dyn Read,
    /// The bytes that were read last, of which the first `consumed` are gone.
    unread: Vec<u8>,
    consumed: usize,
    input_ended: bool,
    output: &'io mut dyn Write,
    unwritten: Vec<u8>,
    /// The length at which `unwritten` is passed on.
    most_unwritten: usize,
    flushes_lines: bool,
    /// Whether a number that the input lacks stops the program. If not, it reads as 0.
    pub(super) needs_numbers: bool,
    /// Room for the text of a float while it is read.
    pub(super) numeral: String,
}

impl<'io> Console<'io> {
    /// A console that gathers its output, and reads a missing number as 0.
    pub fn new(input: &'io mut dyn Read, output: &'io mut dyn Write) -> Self {
        Console {
            input,
            unread: Vec::new(),
            consumed: 0,
            input_ended: false,
            output,
            unwritten: Vec::new(),
            most_unwritten: BUFFER_BYTES,
            flushes_lines: false,
            needs_numbers: false,
            numeral: String::new(),
        }
    }

    /// Whether to pass on each line at once, as someone at a terminal expects.
    pub fn flushing_lines(self, flushes_lines: bool) -> Self {
        Console { flushes_lines, ..self }
    }

    /// Whether to gather the output, or to pass on each piece as it is printed.
    pub fn buffering(self, buffers: bool) -> Self {
        Console { most_unwritten: if buffers { BUFFER_BYTES } else { 0 }, ..self }
    }

    /// Makes it a fault to read a number where the input has none, as `--checked` does.
    pub fn needing_numbers(self) -> Self {
        Console { needs_numbers: true, ..self }
    }

    /// The next byte, which stays unread; none at the end of the input.
    #[inline]
    pub(super) fn peek(&mut self) -> Result<Option<u8>, Stop> {
        match self.unread.get(self.consumed) {
            Some(&byte) => Ok(Some(byte)),
            None => self.refill(),
        }
    }

    /// Reads the next byte; none at the end of the input.
    #[inline]
    pub(super) fn next_byte(&mut self) -> Result<Option<u8>, Stop> {
        self.next_if(|_| true)
    }

    /// Reads the next byte if it is wanted.
    #[inline]
    pub(super) fn next_if(&mut self, wanted: impl Fn(u8) -> bool) -> Result<Option<u8>, Stop> {
        let byte = self.peek()?.filter(|&byte| wanted(byte));
        self.consumed += usize::from(byte.is_some());
        Ok(byte)
    }

    /// Reads bytes for as long as `take` accepts them.
    #[inline]
    pub(super) fn read_while(&mut self, mut take: impl FnMut(u8) -> bool) -> Result<(), Stop> {
        loop {
            if let Some(taken) = self.unread[self.consumed..].iter().position(|&byte| !take(byte)) {
                self.consumed += taken;
                return Ok(());
            }
            if self.refill()?.is_none() {
                return Ok(());
            }
        }
    }

    /// Some editors start a file with a mark that the user cannot see. As it is no part of a
    /// number, every number after it would be read as 0.
    #[inline]
    pub(super) fn refuse_byte_order_mark(&self) -> Result<(), Stop> {
        if self.consumed == 0 && Encoding::for_bom(&self.unread).is_some() {
            let cause = "it starts with a byte-order mark; save it as UTF-8 with no mark";
            return Err(Stop::Input(Error::other(cause)));
        }
        Ok(())
    }

    /// Replaces the buffer, all of which is consumed, and returns its new first byte.
    #[cold]
    fn refill(&mut self) -> Result<Option<u8>, Stop> {
        if self.input_ended {
            return Ok(None);
        }
        self.flush()?;
        self.unread.resize(BUFFER_BYTES, 0);
        let length = loop {
            match self.input.read(&mut self.unread) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => break result.map_err(Stop::Input)?,
            }
        };
        self.unread.truncate(length);
        (self.consumed, self.input_ended) = (0, length == 0);
        Ok(self.unread.first().copied())
    }

    /// Has `print` add to the output, and passes the output on if it is time to.
    #[inline]
    pub(super) fn write(&mut self, print: impl FnOnce(&mut Vec<u8>)) -> Result<(), Stop> {
        let before = self.unwritten.len();
        print(&mut self.unwritten);
        if self.flushes_lines && self.unwritten[before..].contains(&b'\n') {
            self.flush()
        } else if self.unwritten.len() >= self.most_unwritten {
            self.pass_on()
        } else {
            Ok(())
        }
    }

    #[inline]
    fn pass_on(&mut self) -> Result<(), Stop> {
        let written = self.output.write_all(&self.unwritten);
        self.unwritten.clear();
        written.map_err(Stop::Output)
    }

    #[cold]
    pub(super) fn flush(&mut self) -> Result<(), Stop> {
        self.pass_on()?;
        self.output.flush().map_err(Stop::Output)
    }
}

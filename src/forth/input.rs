//! The input sources, and parsing. The current line is copied to the arena for `SOURCE`.

use std::sync::Arc;

use super::memory::Variable;
use super::origin::{Input, Lines, Origin, Outer};
use super::system::{Forth, Task};
use super::throw::{self, Throw};
use crate::diagnostic::Code;
use crate::ir::Stack;
use crate::source::{self, SourceFile, Span};

/// How deep `EVALUATE`, `INCLUDED` and `LOAD` may nest.
const MOST_INPUTS: usize = 1000;

impl Forth {
    pub(super) fn enter_file(&mut self, file: &Arc<SourceFile>) -> Result<(), Throw> {
        let id = self.files.unused_id();
        self.enter_lines(file, id)
    }

    pub(super) fn enter_lines(&mut self, file: &Arc<SourceFile>, id: i64) -> Result<(), Throw> {
        self.enter(Origin::Lines(Lines { file: Arc::clone(file), id, line: 0, next: 0 }), 0, 0)
    }

    /// Makes the outer interpreter read this next.
    pub(super) fn enter(&mut self, origin: Origin, address: i64, length: i64) -> Result<(), Throw> {
        if self.inputs.len() >= MOST_INPUTS {
            let message = format!("input sources are nested more than {MOST_INPUTS} deep");
            return Err(Throw::fault(throw::RETURNS_FULL, message));
        }
        self.machine.bytes(address, length)?;
        let buffer = self.inputs.last().map_or(self.layout.input.start, |outer| {
            outer.buffer + if outer.address == outer.buffer { outer.length } else { 0 }
        });
        let (position, block) = (self.get(Variable::Position), self.get(Variable::Block));
        let outer = Outer { position, block, word: self.word, span: self.span };
        let (returns, task) = (self.machine.cells(Stack::Return).len(), self.tasks.len());
        self.inputs.push(Input { origin, address, length, buffer, returns, task, outer });
        self.tasks.push(Task::Interpret);
        self.set(Variable::Position, 0);
        self.set(Variable::Block, 0);
        Ok(())
    }

    pub(super) fn leave_input(&mut self) {
        let Some(Input { outer, origin, .. }) = self.inputs.pop() else { return };
        if let Origin::Lines(lines) = origin {
            // Only a file that `INCLUDE-FILE` was given is open, and nothing is pending in it.
            _ = self.files.close(lines.id);
        }
        self.set(Variable::Position, outer.position);
        self.set(Variable::Block, outer.block);
        (self.word, self.span) = (outer.word, outer.span);
    }

    /// The innermost input that has a file.
    pub(super) fn innermost_file(&self) -> Option<(&Input, &Lines)> {
        self.inputs.iter().rev().find_map(|input| match &input.origin {
            Origin::Lines(lines) => Some((input, lines)),
            Origin::Text => None,
        })
    }

    pub(super) fn innermost_file_task(&self) -> Option<usize> {
        self.innermost_file().map(|(input, _)| input.task)
    }

    pub(super) fn lines(&mut self) -> Option<&mut Lines> {
        match &mut self.inputs.last_mut()?.origin {
            Origin::Lines(lines) => Some(lines),
            Origin::Text => None,
        }
    }

    /// Moves to the next line of a file, if there is one.
    pub(super) fn next_line(&mut self) -> Result<bool, Throw> {
        let Some(lines) = self.lines() else { return Ok(false) };
        let file = Arc::clone(&lines.file);
        let rest = file.text().as_bytes().get(lines.next..).unwrap_or_default();
        if rest.is_empty() {
            return Ok(false);
        }
        let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        lines.line = lines.next;
        lines.next += end + if rest[end..].starts_with(b"\r\n") { 2 } else { 1 };
        // The first line of a script names its interpreter.
        let names_interpreter = lines.line == 0 && rest.starts_with(b"#!");
        self.caught = None;
        self.replace_source(if names_interpreter { &[] } else { &rest[..end] })?;
        Ok(true)
    }

    /// `REFILL`: as [`next_line`](Self::next_line), but the prompt reads a further line.
    pub(super) fn refill(&mut self) -> Result<bool, Throw> {
        if self.next_line()? {
            return Ok(true);
        }
        if self.lines().is_none_or(|lines| lines.id != 0) {
            return Ok(false);
        }
        let Some(line) = self.read_prompt_line()? else { return Ok(false) };
        let file = self.add_prompt_line(line)?;
        if let Some(lines) = self.lines() {
            (lines.file, lines.next) = (file, 0);
        }
        self.next_line()
    }

    /// The next line of the program's input, as source text.
    pub fn read_prompt_line(&mut self) -> Result<Option<String>, Throw> {
        Ok(self.console.read_line()?.map(|line| source::decode(&line)))
    }

    pub(super) fn add_prompt_line(&mut self, line: String) -> Result<Arc<SourceFile>, Throw> {
        self.prompt_lines += 1;
        self.add_source(&format!("<input {}>", self.prompt_lines), line + "\n")
    }

    /// Makes a copy of `text` the input, from its start.
    pub(super) fn replace_source(&mut self, text: &[u8]) -> Result<(), Throw> {
        let Some(input) = self.inputs.last_mut() else { return Ok(()) };
        let (address, length) = (input.buffer, text.len() as i64);
        if address + length > self.layout.input.end {
            return Err(Throw::error(throw::STRING_TOO_LONG, "the next line is too long"));
        }
        (input.address, input.length) = (address, length);
        self.set(Variable::Position, 0);
        self.write(address, text)
    }

    /// The address and the bytes of what is left of the line.
    pub(super) fn parse_area(&self) -> (i64, &[u8]) {
        let Some(input) = self.inputs.last() else { return (0, &[]) };
        let position = (self.get(Variable::Position) as u64).min(input.length as u64) as i64;
        let address = input.address + position;
        (address, self.machine.bytes(address, input.length - position).unwrap_or_default())
    }

    /// Moves `>IN` to an address in the line, or to its end.
    pub(super) fn parse_from(&mut self, address: i64) {
        if let Some(input) = self.inputs.last() {
            self.set(Variable::Position, (address - input.address).min(input.length));
        }
    }

    /// The text up to a delimiter, and whether there was one. A space stands for any blank.
    pub(super) fn parse(&mut self, delimiter: u8) -> (i64, i64, bool) {
        let (address, area) = self.parse_area();
        let end = match delimiter {
            b' ' => area.iter().position(|&byte| byte <= b' '),
            _ => memchr::memchr(delimiter, area),
        };
        let length = end.unwrap_or(area.len()) as i64;
        self.parse_from(address + length + 1);
        (address, length, end.is_some())
    }

    /// The next name, which is empty at the end of the line.
    pub(super) fn next_name(&mut self) -> (i64, i64) {
        let (start, area) = self.parse_area();
        let blanks = area.iter().take_while(|&&byte| byte <= b' ').count();
        let length = area[blanks..].iter().take_while(|&&byte| byte > b' ').count() as i64;
        let address = start + blanks as i64;
        self.parse_from(address + length + 1);
        (address, length)
    }

    pub(super) fn expect_name(&mut self) -> Result<(i64, i64), Throw> {
        match self.next_name() {
            (_, 0) => Err(Throw::new(throw::NO_NAME)),
            name => Ok(name),
        }
    }

    /// The next name in the Forth source being read.
    pub fn parse_name(&mut self) -> Result<String, Throw> {
        let (address, length) = self.expect_name()?;
        self.text(address, length)
    }

    /// Pushes a string that the running word has parsed. Programs for gforth keep such strings,
    /// so each place in a file has its own copy. Evaluated text has no places, and no end.
    pub(super) fn push_parsed(&mut self, text: &[u8]) -> Result<(), Throw> {
        let Some(place) = self.lines().map(|lines| lines.file.span().start as usize + lines.line)
        else {
            return self.push_transient(text);
        };
        let key = (place, self.get(Variable::Position), text.len());
        let size = (text.len() + 1).next_multiple_of(16) as i64;
        let Some(address) = self.strings.get(&key).copied().or_else(|| self.heap.reserve(size))
        else {
            return self.push_transient(text);
        };
        self.strings.insert(key, address);
        self.write(address, text)?;
        self.give([address, text.len() as i64])
    }

    /// Refuses text of the current line in which decoding has replaced some bytes. A comment
    /// may hold them, but a string or a name would not be what its file says.
    pub(super) fn expect_utf8(&self, address: i64, length: i64) -> Result<(), Throw> {
        let text = self.machine.bytes(address, length)?;
        let from_file = self.inputs.last().is_some_and(|it| matches!(it.origin, Origin::Lines(_)));
        if !from_file
            || text.is_ascii()
            || memchr::memmem::find(text, "\u{FFFD}".as_bytes()).is_none()
        {
            return Ok(());
        }
        let diagnostic = Code::NotUtf8
            .error(self.span_of(address, length), "this text is not UTF-8")
            .help("save the file as UTF-8, or convert it: `iconv -f GBK -t UTF-8 OLD > NEW`")
            .help("in `S\\\"`, any byte can be written as `\\xHH`");
        Err(Throw::with(throw::BAD_CHARACTER, diagnostic))
    }

    /// Where text in the current line stands in its file.
    pub(super) fn span_of(&self, address: i64, length: i64) -> Span {
        match self.inputs.last() {
            Some(input @ Input { origin: Origin::Lines(lines), .. })
                if (input.address..input.address + input.length).contains(&address) =>
            {
                let start = lines.line + (address - input.address) as usize;
                lines.file.span_of(start..(start + length as usize).min(lines.file.text().len()))
            }
            _ => self.span,
        }
    }
}

//! The input sources, and parsing. The current line is copied to the arena for `SOURCE`.

use std::sync::Arc;

use super::input_source::{Input, Lines, Outer};
use super::memory::{ArenaStr, Variable};
use super::system::{Forth, Task};
use super::throw::{self, Throw};
use crate::diagnostic::Code;
use crate::ir::Stack;
use crate::source::{self, SourceFile, Span};

/// How deep `EVALUATE`, `INCLUDED` and `LOAD` may nest.
const MAX_INPUTS: usize = 1000;

impl Forth {
    pub(super) fn enter_file(&mut self, file: &Arc<SourceFile>) -> Result<(), Throw> {
        let id = self.host.files.unused_id();
        self.enter_lines(file, id)
    }

    pub(super) fn enter_lines(&mut self, file: &Arc<SourceFile>, id: i64) -> Result<(), Throw> {
        let lines = Lines { file: Arc::clone(file), id, line: 0, next: 0 };
        self.enter(Some(lines), ArenaStr::default())
    }

    /// Makes the outer interpreter read this next.
    pub(super) fn enter(&mut self, lines: Option<Lines>, source: ArenaStr) -> Result<(), Throw> {
        if self.host.inputs.len() >= MAX_INPUTS {
            let message = format!("input sources are nested more than {MAX_INPUTS} deep");
            return Err(Throw::fault(throw::RETURNS_FULL, message));
        }
        source.bytes(&self.machine)?;
        // The copies of the lines lie one after another. An evaluated string has none.
        let buffer = self.host.inputs.last().map_or(self.layout.input.start, |outer| {
            if outer.source.address == outer.buffer { outer.source.end() } else { outer.buffer }
        });
        let (position, block) = (self.get(Variable::Position), self.get(Variable::Block));
        let outer = Outer { position, block, word: self.word, span: self.span };
        let (returns, task) = (self.machine.cells(Stack::Return).len(), self.tasks.len());
        self.host.inputs.push(Input { lines, source, buffer, returns, task, outer });
        self.tasks.push(Task::Interpret);
        self.set(Variable::Position, 0);
        self.set(Variable::Block, 0);
        Ok(())
    }

    pub(super) fn leave_input(&mut self) {
        let Some(Input { outer, lines, .. }) = self.host.inputs.pop() else { return };
        if let Some(lines) = lines {
            // Only a file that `INCLUDE-FILE` was given is open, and nothing is pending in it.
            _ = self.host.files.close(lines.id);
        }
        self.set(Variable::Position, outer.position);
        self.set(Variable::Block, outer.block);
        (self.word, self.span) = (outer.word, outer.span);
    }

    /// The innermost input that has a file.
    pub(super) fn innermost_file(&self) -> Option<(&Input, &Lines)> {
        self.host.inputs.iter().rev().find_map(|input| Some((input, input.lines.as_ref()?)))
    }

    /// The current input, if it is a file or the prompt.
    pub(super) fn lines(&mut self) -> Option<&mut Lines> {
        self.host.inputs.last_mut()?.lines.as_mut()
    }

    /// `SOURCE`
    pub(super) fn source(&self) -> ArenaStr {
        self.host.inputs.last().map_or(ArenaStr::default(), |input| input.source)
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
        self.host.caught = None;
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
        Ok(self.host.console.read_line()?.map(|line| source::decode(&line)))
    }

    pub(super) fn add_prompt_line(&mut self, line: String) -> Result<Arc<SourceFile>, Throw> {
        self.prompt_lines += 1;
        self.add_source(&format!("<input {}>", self.prompt_lines), line + "\n")
    }

    /// Makes a copy of `text` the input, from its start.
    pub(super) fn replace_source(&mut self, text: &[u8]) -> Result<(), Throw> {
        let Some(input) = self.host.inputs.last_mut() else { return Ok(()) };
        let (address, length) = (input.buffer, text.len() as i64);
        if address + length > self.layout.input.end {
            return Err(Throw::error(throw::STRING_TOO_LONG, "the next line is too long"));
        }
        input.source = ArenaStr { address, length };
        self.set(Variable::Position, 0);
        self.machine.write(address, text)
    }

    /// The address and the bytes of what is left of the line.
    pub(super) fn parse_area(&self) -> (i64, &[u8]) {
        let ArenaStr { address, length } = self.source();
        // The program can store anything in `>IN`. A negative number counts as past the end.
        let position = (self.get(Variable::Position) as u64).min(length as u64) as i64;
        let start = address + position;
        (start, self.machine.bytes(start, length - position).unwrap_or_default())
    }

    /// Moves `>IN` past some text of the line and its delimiter, or to the end of the line.
    fn skip(&mut self, parsed: ArenaStr) {
        let line = self.source();
        self.set(Variable::Position, (parsed.end() + 1 - line.address).min(line.length));
    }

    /// The text up to a delimiter, and whether there was one. A space stands for any blank.
    pub(super) fn parse(&mut self, delimiter: u8) -> (ArenaStr, bool) {
        let (address, area) = self.parse_area();
        let end = match delimiter {
            b' ' => area.iter().position(|&byte| byte <= b' '),
            _ => memchr::memchr(delimiter, area),
        };
        let text = ArenaStr { address, length: end.unwrap_or(area.len()) as i64 };
        self.skip(text);
        (text, end.is_some())
    }

    /// The next name, which is empty at the end of the line.
    pub(super) fn next_name(&mut self) -> ArenaStr {
        let (start, area) = self.parse_area();
        let blanks = area.iter().take_while(|&&byte| byte <= b' ').count();
        let length = area[blanks..].iter().take_while(|&&byte| byte > b' ').count();
        let name = ArenaStr { address: start + blanks as i64, length: length as i64 };
        self.skip(name);
        name
    }

    pub(super) fn expect_name(&mut self) -> Result<ArenaStr, Throw> {
        let name = self.next_name();
        if name.length == 0 { Err(Throw::new(throw::NO_NAME)) } else { Ok(name) }
    }

    /// The next name in the Forth source being read.
    pub fn parse_name(&mut self) -> Result<String, Throw> {
        let name = self.expect_name()?;
        self.text(name)
    }

    /// Pushes a string that the running word has parsed. Programs for gforth keep such strings,
    /// so each place in a file has its own copy. Evaluated text has no places, and no end.
    pub(super) fn push_parsed(&mut self, text: &[u8]) -> Result<(), Throw> {
        let Some(lines) = self.lines() else { return self.push_transient(text) };
        let key = (lines.place(), self.get(Variable::Position), text.len());
        let size = (text.len() + 1).next_multiple_of(16) as i64;
        let Some(address) =
            self.strings.get(&key).copied().or_else(|| self.host.heap.reserve(size))
        else {
            return self.push_transient(text);
        };
        self.strings.insert(key, address);
        self.machine.write(address, text)?;
        self.push_array([address, text.len() as i64])
    }

    /// Refuses text of the current line in which decoding has replaced some bytes. A comment
    /// may hold them, but a string or a name would not be what its file says.
    pub(super) fn expect_utf8(&mut self, text: ArenaStr) -> Result<(), Throw> {
        let is_from_file = self.lines().is_some();
        let bytes = text.bytes(&self.machine)?;
        let is_whole =
            bytes.is_ascii() || memchr::memmem::find(bytes, "\u{FFFD}".as_bytes()).is_none();
        if is_whole || !is_from_file {
            return Ok(());
        }
        let diagnostic = Code::NotUtf8
            .error(self.span_of(text), "this text is not UTF-8")
            .help("save the file as UTF-8, or convert it: `iconv -f GBK -t UTF-8 OLD > NEW`")
            .help("in `S\\\"`, any byte can be written as `\\xHH`");
        Err(Throw::with(throw::BAD_CHARACTER, diagnostic))
    }

    /// Where text in the current line stands in its file. Other text stands at the running word.
    pub(super) fn span_of(&self, text: ArenaStr) -> Span {
        if let Some(Input { lines: Some(lines), source, .. }) = self.host.inputs.last()
            && (source.address..source.end()).contains(&text.address)
        {
            let start = lines.line + (text.address - source.address) as usize;
            let end = (start + text.length as usize).min(lines.file.text().len());
            return lines.file.span_of(start..end);
        }
        self.span
    }
}

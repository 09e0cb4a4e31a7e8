//! The lines of `--trace`.

use std::io::{self, Write};
use std::ops::Range;

use super::probes::Probe;
use super::statements::Statements;
use crate::ir::{Const, Type};
use crate::threaded::{ArrayArgument, Machine};

/// The column at which a statement's values start.
const VALUES_COLUMN: usize = 44;
/// A statement's further values, and an array's further elements, are only counted.
const MAX_VALUES: usize = 12;
/// Deeper calls are not indented any further.
const DEEPEST_INDENT: usize = 12;

/// Prints a line for each call and each statement.
pub struct Tracer<'a> {
    statements: &'a Statements,
    log: &'a mut dyn Write,
    /// It is held back until the next one starts, since its statement may yet set a value.
    line: Line,
    /// How many calls are running.
    depth: usize,
}

/// A statement or a call, and the values that go after it.
#[derive(Default)]
struct Line {
    text: String,
    /// The statement that `text` shows, if it shows one.
    statement: Option<usize>,
    values: Vec<String>,
    more_values: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(statements: &'a Statements, log: &'a mut dyn Write) -> Self {
        Tracer { statements, log, line: Line::default(), depth: 0 }
    }

    /// Shows what `probe` says, with the arguments that `machine` is passing to it.
    pub fn report(&mut self, probe: &Probe, machine: &mut Machine) -> io::Result<()> {
        match *probe {
            Probe::Start(statement) => self.start_statement(statement),
            Probe::Enter { ref name, line, ref parameters } => {
                self.start_line(line, &call(name, parameters, machine))?;
                self.depth += 1;
                Ok(())
            }
            Probe::Leave { statement, result } => {
                if let (Some(statement), Some(ty)) = (statement, result) {
                    self.add_value(statement, format!("returns {}", number(machine, 1, ty)))?;
                }
                self.depth -= 1;
                self.end_line()
            }
            Probe::Set { statement, ref name, subscripts, ty } => {
                let target = element(name, 1..1 + subscripts, machine);
                let stored = number(machine, 1 + subscripts, ty);
                self.add_value(statement, format!("{target} = {stored}"))
            }
            Probe::Zero { statement, ref name } => {
                self.add_value(statement, format!("{name} = {{0}}"))
            }
            Probe::Read { statement, ref name, subscripts, ty } => {
                let array = element(name, 2..2 + subscripts, machine);
                let read = elements(machine, 2 + subscripts, ty);
                self.add_value(statement, format!("{array} = {{{read}}}"))
            }
        }
    }

    /// Prints the last line, and gives the log back.
    pub fn finish(mut self) -> io::Result<&'a mut dyn Write> {
        self.end_line()?;
        Ok(self.log)
    }

    fn add_value(&mut self, statement: usize, value: String) -> io::Result<()> {
        // After the lines of a function that it called, a statement is shown again.
        if self.line.statement != Some(statement) {
            self.start_statement(statement)?;
        }
        if self.line.values.len() < MAX_VALUES {
            self.line.values.push(value);
        } else {
            self.line.more_values += 1;
        }
        Ok(())
    }

    fn start_statement(&mut self, index: usize) -> io::Result<()> {
        let statement = &self.statements.list[index];
        self.start_line(statement.line, &statement.text)?;
        self.line.statement = Some(index);
        Ok(())
    }

    fn start_line(&mut self, number: u32, text: &str) -> io::Result<()> {
        self.end_line()?;
        let indent = "  ".repeat(self.depth.min(DEEPEST_INDENT));
        self.line.text = format!("{number:>4}  {indent}{text}");
        Ok(())
    }

    fn end_line(&mut self) -> io::Result<()> {
        let Line { text, mut values, more_values, .. } = std::mem::take(&mut self.line);
        if more_values > 0 {
            values.push(format!("and {more_values} more"));
        }
        if !values.is_empty() {
            writeln!(self.log, "{text:VALUES_COLUMN$} // {}", values.join(", "))?;
        } else if !text.is_empty() {
            writeln!(self.log, "{text}")?;
        }
        Ok(())
    }
}

/// `f(n = 3, a[])`.
fn call(name: &str, parameters: &[(String, Type)], machine: &Machine) -> String {
    let (mut shown, mut argument) = (Vec::new(), 0);
    for (name, ty) in parameters {
        if ty.is_pointer() {
            shown.push(format!("{name}[]"));
        } else {
            argument += 1;
            shown.push(format!("{name} = {}", number(machine, argument, *ty)));
        }
    }
    format!("{name}({})", shown.join(", "))
}

/// `a[2][3]`, with these arguments as the subscripts.
fn element(name: &str, arguments: Range<usize>, machine: &Machine) -> String {
    let subscripts = arguments.map(|at| format!("[{}]", machine.int_argument(at)));
    name.to_owned() + &subscripts.collect::<String>()
}

/// `1, 2, 3`, from the probe's pointer and its count.
fn elements(machine: &mut Machine, count_at: usize, ty: Type) -> String {
    let count = machine.int_argument(count_at).max(0) as usize;
    let ArrayArgument { elements, offset } = machine.array_argument(1);
    let read = elements.iter().skip(offset as usize).take(count.min(MAX_VALUES));
    let mut shown: Vec<_> = read.map(|&bits| Const::from_word(ty, bits).to_string()).collect();
    if count > shown.len() {
        shown.push(format!("and {} more", count - shown.len()));
    }
    shown.join(", ")
}

fn number(machine: &Machine, argument: usize, ty: Type) -> Const {
    Const::from_word(ty, machine.int_argument(argument).cast_unsigned())
}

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
const MOST_VALUES: usize = 12;
/// Deeper calls are not indented any further.
const DEEPEST_INDENT: usize = 12;

/// A line is held back until the next one starts, since its statement may yet set a value.
#[derive(Default)]
pub struct Tracer {
    text: String,
    /// The statement that `text` shows, if it shows one.
    statement: Option<usize>,
    values: Vec<String>,
    more_values: usize,
    /// How many calls are running.
    depth: usize,
}

impl Tracer {
    pub fn report(
        &mut self,
        probe: &Probe,
        statements: &Statements,
        machine: &mut Machine,
        log: &mut dyn Write,
    ) -> io::Result<()> {
        let (statement, value) = match probe {
            Probe::Start(statement) => return self.start_statement(*statement, statements, log),
            Probe::Enter { name, line, parameters } => {
                self.start_line(*line, &call(name, parameters, machine), log)?;
                self.depth += 1;
                return Ok(());
            }
            &Probe::Leave { statement, result } => {
                if let (Some(statement), Some(ty)) = (statement, result) {
                    let value = format!("returns {}", number(machine, 1, ty));
                    self.add_value(statement, value, statements, log)?;
                }
                self.depth -= 1;
                return self.end_line(log);
            }
            &Probe::Set { statement, ref name, subscripts, ty } => {
                let stored = number(machine, 1 + subscripts, ty);
                (statement, format!("{} = {stored}", element(name, 1..1 + subscripts, machine)))
            }
            &Probe::Zero { statement, ref name } => (statement, format!("{name} = {{0}}")),
            &Probe::Read { statement, ref name, subscripts, ty } => {
                let array = element(name, 2..2 + subscripts, machine);
                (statement, format!("{array} = {{{}}}", elements(machine, 2 + subscripts, ty)))
            }
        };
        self.add_value(statement, value, statements, log)
    }

    fn add_value(
        &mut self,
        statement: usize,
        value: String,
        statements: &Statements,
        log: &mut dyn Write,
    ) -> io::Result<()> {
        // After the lines of a function that it called, a statement is shown again.
        if self.statement != Some(statement) {
            self.start_statement(statement, statements, log)?;
        }
        if self.values.len() < MOST_VALUES {
            self.values.push(value);
        } else {
            self.more_values += 1;
        }
        Ok(())
    }

    fn start_statement(
        &mut self,
        index: usize,
        statements: &Statements,
        log: &mut dyn Write,
    ) -> io::Result<()> {
        let statement = &statements.list[index];
        self.start_line(statement.line, &statement.text, log)?;
        self.statement = Some(index);
        Ok(())
    }

    fn start_line(&mut self, line: u32, text: &str, log: &mut dyn Write) -> io::Result<()> {
        self.end_line(log)?;
        self.text = format!("{line:>4}  {}{text}", "  ".repeat(self.depth.min(DEEPEST_INDENT)));
        Ok(())
    }

    pub fn end_line(&mut self, log: &mut dyn Write) -> io::Result<()> {
        let Tracer { text, mut values, more_values, .. } =
            std::mem::replace(self, Tracer { depth: self.depth, ..Tracer::default() });
        if more_values > 0 {
            values.push(format!("and {more_values} more"));
        }
        if !values.is_empty() {
            writeln!(log, "{text:VALUES_COLUMN$} // {}", values.join(", "))
        } else if !text.is_empty() {
            writeln!(log, "{text}")
        } else {
            Ok(())
        }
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
    let read = elements.iter().skip(offset as usize).take(count.min(MOST_VALUES));
    let mut shown: Vec<_> = read.map(|&bits| Const::from_word(ty, bits).to_string()).collect();
    if count > shown.len() {
        shown.push(format!("and {} more", count - shown.len()));
    }
    shown.join(", ")
}

fn number(machine: &Machine, argument: usize, ty: Type) -> Const {
    Const::from_word(ty, machine.int_argument(argument).cast_unsigned())
}

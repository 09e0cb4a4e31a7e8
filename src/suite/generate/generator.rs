//! The generator's state, and how it writes lines. The other files add what it writes.

use std::fmt::{Display, Write};

use super::options::{Feature, Options};
use super::random::Random;
use super::range::Range;
use super::scope::{Scope, Variable};
use super::value::Type;

/// A program that is being written. The order in which its methods draw random numbers decides
/// what a seed gives, so it must stay as it is.
pub struct Generator {
    pub options: Options,
    pub random: Random,
    /// The dimensions of arrays and the counts of loops: few, so that they often match.
    pub sizes: [i64; 3],
    /// The range of every int array, so that any of them may stand for a parameter.
    pub elements: Range,
    pub text: String,
    pub input: String,
    pub lines: usize,
    pub indent: usize,
    /// The number in the last name made.
    pub names: usize,
    pub scope: Scope,
    pub functions: Vec<Function>,
    /// The function being written.
    pub body: Body,
}

impl Generator {
    pub fn new(seed: u64, options: Options) -> Generator {
        let mut random = Random::new(seed);
        Generator {
            options,
            sizes: [random.between(1, 4), random.between(3, 6), random.between(5, 12)],
            elements: Range::of_a_variable(&mut random, options.wrapping),
            random,
            text: String::new(),
            input: String::new(),
            lines: 0,
            indent: 0,
            names: 0,
            scope: Scope::default(),
            functions: Vec::new(),
            body: Body::of_main(),
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.options.has(feature)
    }

    /// A new name. No prefix in use makes one of libc's, as `j` and `y` would.
    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn line(&mut self, line: impl Display) {
        self.lines += 1;
        writeln!(self.text, "{:1$}{line}", "", self.indent * 2).expect("a string takes any text");
    }

    /// Opens a brace, and its scope.
    pub fn open(&mut self, head: impl Display) {
        self.line(format!("{head} {{").trim_start());
        self.indent += 1;
        self.scope.enter();
    }

    /// Writes a block of fixed lines.
    pub fn block(&mut self, head: impl Display, lines: &[&str]) {
        self.open(head);
        lines.iter().for_each(|line| self.line(line));
        self.close();
    }

    pub fn close(&mut self) {
        self.close_with("");
    }

    pub fn close_with(&mut self, tail: impl Display) {
        self.scope.leave();
        self.indent -= 1;
        self.line(format_args!("}}{tail}"));
    }

    /// Closes a brace and opens the next on the same line, as around `else`.
    pub fn reopen(&mut self, head: impl Display) {
        self.scope.leave();
        self.indent -= 1;
        self.open(format_args!("}} {head}"));
    }
}

/// A function that has been written, and may be called.
#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub params: Vec<Variable>,
    pub result: Option<(Type, Range)>,
    /// Whether it changes nothing but its own locals.
    pub pure: bool,
    /// About the most statements that a call runs.
    pub cost: i64,
}

/// Where the generator stands in a function.
#[derive(Default)]
pub struct Body {
    pub is_main: bool,
    pub result: Option<(Type, Range)>,
    pub pure: bool,
    pub cost: i64,
    /// The most times that this point is reached in one call.
    pub repeats: i64,
    /// Once these are spent, no statement holds others.
    pub statements_left: i64,
    /// How many calls have been written.
    pub calls: usize,
    /// For each open loop, what must come before a `continue`.
    pub steps: Vec<Option<String>>,
}

impl Body {
    /// The start of `main`.
    pub fn of_main() -> Body {
        Body { is_main: true, cost: 1, repeats: 1, ..Body::default() }
    }
}

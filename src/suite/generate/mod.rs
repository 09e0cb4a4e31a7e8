//! Random SysY programs that end, print checksums, and mean the same to every compiler.
//!
//! Three disciplines keep a program defined:
//!
//! - Every variable has a [`Range`] that holds all its values, and so every expression has
//!   one. Operands are reduced until nothing overflows, no divisor can be zero and no
//!   subscript can leave its dimension.
//! - Between two sequence points there is at most one call with side effects, and beside it
//!   only operands that no call can change.
//! - Loops count to a bound, a recursion counts down, and other calls go to earlier functions.

mod condition;
mod declaration;
mod expression;
mod function;
mod loops;
mod random;
mod range;
mod scope;
mod statement;

use std::fmt::{Display, Write};

use crate::ir::Type;
use function::{Body, Function};
use random::Random;
use range::Range;
use scope::{Role, Scope, Variable};

/// What a program may use. The default is plain SysY 2022.
#[derive(Debug, Default, Clone, Copy)]
pub struct Options {
    /// Also `for`, `do`, and comparisons and logic as values.
    pub extensions: bool,
    /// Let `+`, `-` and `*` overflow, which C defines only under `-fwrapv`.
    pub wrapping: bool,
    /// Write about this many lines, and call each function once: much to compile, little to run.
    pub lines: Option<usize>,
}

/// The program for a seed. It is also a C program, once the library is declared.
pub fn program(seed: u64, options: Options) -> String {
    let mut random = Random::new(seed);
    let mut generator = Generator {
        options,
        sizes: [random.between(1, 4), random.between(3, 6), random.between(5, 12)],
        elements: Range::of_a_variable(&mut random, options.wrapping),
        random,
        text: String::new(),
        lines: 0,
        indent: 0,
        names: 0,
        scope: Scope::default(),
        functions: Vec::new(),
        body: Body::default(),
    };
    generator.line(format_args!("// syforth gen --seed {seed}{}", options.as_flags()));
    generator.program();
    generator.text
}

impl Options {
    fn as_flags(self) -> String {
        let extensions = if self.extensions { " --extensions" } else { "" };
        let wrapping = if self.wrapping { " --wrapping" } else { "" };
        let lines = self.lines.map_or(String::new(), |lines| format!(" --lines {lines}"));
        format!("{extensions}{wrapping}{lines}")
    }
}

/// What every program starts with.
const PRELUDE: &str = "\
int checksum;

void mix(int value) {
  checksum = (checksum * 1021 + value % 1000003 + 1000003) % 1000003;
}

float tame(float x) {
  while (x > 1000 || x < -1000) x = x / 64;
  return x;
}

int millionths(float x) {
  return x * 1000000;
}
";

struct Generator {
    options: Options,
    random: Random,
    /// The dimensions of arrays and the counts of loops: few, so that they often match.
    sizes: [i64; 3],
    /// The range of every int array, so that any of them may stand for a parameter.
    elements: Range,
    text: String,
    lines: usize,
    indent: usize,
    /// The number in the last name made.
    names: usize,
    scope: Scope,
    functions: Vec<Function>,
    /// The function being written.
    body: Body,
}

impl Generator {
    fn program(&mut self) {
        PRELUDE.lines().for_each(|line| self.line(line));
        self.line("");
        self.globals();
        let count = self.random.between(6, 14) as usize;
        // `main` will take a line for each function.
        while match self.options.lines {
            Some(lines) => self.lines + self.functions.len() < lines,
            None => self.functions.len() < count,
        } {
            self.line("");
            self.function();
        }
        self.line("");
        self.main();
    }

    /// Fills the arrays, calls each function, and mixes in what the globals are left with.
    fn main(&mut self) {
        let globals = self.scope.variables(|variable| variable.role == Role::Assignable);
        self.body = Body::default();
        self.open("int main()");
        for array in globals.iter().filter(|global| global.is_array()) {
            if self.random.chance(70) {
                self.fill(array);
            }
        }
        for callee in std::mem::take(&mut self.functions) {
            if self.options.lines.is_some() {
                self.call_and_mix(&callee);
                continue;
            }
            self.count_to(4, |this, _| {
                let noise =
                    Variable::scalar("checksum".into(), Type::Int, Range::natural(1_000_003));
                this.scope.declare(Variable { shared: true, ..noise });
                this.call_and_mix(&callee);
            });
            self.line("putint(checksum);");
            self.line("putch(32);");
        }
        for global in &globals {
            self.each_element(global, |this, element| this.mix(element));
        }
        self.line("putint(checksum);");
        self.line("putch(10);");
        self.line("return checksum % 100;");
        self.close();
    }

    /// A new name. No prefix in use makes one of libc's, as `j` and `y` would.
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn line(&mut self, line: impl Display) {
        self.lines += 1;
        writeln!(self.text, "{:1$}{line}", "", self.indent * 2).expect("a string takes any text");
    }

    /// Opens a brace, and its scope.
    fn open(&mut self, head: impl Display) {
        self.line(format!("{head} {{").trim_start());
        self.indent += 1;
        self.scope.enter();
    }

    fn close(&mut self) {
        self.close_with("");
    }

    fn close_with(&mut self, tail: impl Display) {
        self.scope.leave();
        self.indent -= 1;
        self.line(format_args!("}}{tail}"));
    }

    /// Closes a brace and opens the next on the same line, as around `else`.
    fn reopen(&mut self, head: impl Display) {
        self.scope.leave();
        self.indent -= 1;
        self.open(format_args!("}} {head}"));
    }
}

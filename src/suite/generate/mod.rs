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

mod characters;
mod condition;
mod declaration;
mod expression;
mod extensions;
mod function;
mod library;
mod loops;
mod options;
mod random;
mod range;
mod rows;
mod scope;
mod statement;

use std::fmt::{Display, Write};

pub use crate::sysy::Dialect;
use function::{Body, Function};
pub use options::{Feature, Features, Options};
use random::Random;
use range::Range;
use rows::Kernel;
use scope::{Scope, Type, Variable};

/// A program, and what it reads.
pub struct Generated {
    pub source: String,
    pub input: String,
}

/// The program for a seed. It is also a C program, once the library is declared.
pub fn program(seed: u64, options: Options) -> String {
    with_input(seed, options).source
}

/// The same, with its input, which is empty without [`Options::input`].
pub fn with_input(seed: u64, options: Options) -> Generated {
    let mut random = Random::new(seed);
    let mut generator = Generator {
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
        body: Body::default(),
    };
    generator.line(format_args!("// syforth gen --seed {seed}{options}"));
    generator.program();
    Generated { source: generator.text, input: generator.input }
}

struct Generator {
    options: Options,
    random: Random,
    /// The dimensions of arrays and the counts of loops: few, so that they often match.
    sizes: [i64; 3],
    /// The range of every int array, so that any of them may stand for a parameter.
    elements: Range,
    text: String,
    input: String,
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
    fn has(&self, feature: Feature) -> bool {
        self.options.has(feature)
    }

    fn program(&mut self) {
        if self.has(Feature::Globals) {
            self.line("int checksum;");
            self.line("");
        }
        // Beihang's globals all come before the functions.
        let globals_are_first = self.options.dialect.is_beihang();
        if !globals_are_first {
            self.helpers();
        }
        if self.has(Feature::Globals) {
            self.globals();
        }
        if globals_are_first {
            self.helpers();
        }
        let count = match self.options.small {
            true => self.random.between(1, 3),
            false => self.random.between(6, 14),
        };
        while self.has(Feature::Calls) && self.wants_more(self.functions.len(), count) {
            self.line("");
            self.function();
        }
        let kernels = if self.options.rows { self.kernels() } else { Vec::new() };
        self.line("");
        self.main(count, &kernels);
    }

    /// Whether to write another function, or another block in its place.
    fn wants_more(&self, written: usize, count: i64) -> bool {
        match self.options.lines {
            // `main` will take a line for each function.
            Some(lines) => self.lines + self.functions.len() < lines,
            None => written < count as usize,
        }
    }

    /// The functions that bring values into the checksum.
    fn helpers(&mut self) {
        if self.has_mix_function() {
            self.open("void mix(int value)");
            self.line("checksum = (checksum * 1021 + value % 1000003 + 1000003) % 1000003;");
            self.close();
            self.line("");
        }
        if self.has(Feature::Float) {
            self.open("float tame(float x)");
            let is_large =
                if self.has(Feature::Logic) { "x > 1000 || x < -1000" } else { "x * x > 1000000" };
            match self.has(Feature::Loops) {
                true => self.line(format_args!("while ({is_large}) x = x / 64;")),
                false => self.line(format_args!("if ({is_large}) return 1000 / x;")),
            }
            self.line("return x;");
            self.close();
            self.line("");
            self.open("int millionths(float x)");
            self.line("return x * 1000000;");
            self.close();
            self.line("");
        }
    }

    fn has_mix_function(&self) -> bool {
        self.has(Feature::Globals) && self.has(Feature::Calls)
    }

    /// Fills the arrays, calls each function, and mixes in what the globals are left with.
    /// If there may be no globals they are its locals, and if no functions, it has `count` blocks.
    fn main(&mut self, count: i64, kernels: &[Kernel]) {
        self.body = Body::default();
        self.open("int main()");
        if !self.has(Feature::Globals) {
            self.line("int checksum = 0;");
            self.globals();
        }
        let globals = self.scope.variables(Variable::is_assignable);
        for array in globals.iter().filter(|global| global.is_array()) {
            if self.random.chance(if self.options.small { 20 } else { 70 }) {
                self.fill(array);
            }
        }
        if self.options.input {
            self.read_into(&globals);
        }
        let mut blocks = 0;
        while !self.has(Feature::Calls) && self.wants_more(blocks, count) {
            self.repeat(Self::block_for_a_function);
            blocks += 1;
        }
        for callee in std::mem::take(&mut self.functions) {
            match self.options.lines {
                Some(_) => self.call_and_mix(&callee),
                None => self.repeat(|this| this.call_and_mix(&callee)),
            }
        }
        kernels.iter().for_each(|kernel| self.call_kernel(kernel));
        for global in &globals {
            self.each_element(global, |this, element| this.mix(element));
        }
        self.print_word();
        self.print_checksum('\n');
        match self.options.dialect.is_beihang() {
            true => self.line("return 0;"),
            false => self.line("return checksum % 100;"),
        }
        self.close();
    }

    /// Runs a part of `main` a few times, with the checksum as noise, and prints the checksum.
    fn repeat(&mut self, part: impl FnOnce(&mut Self)) {
        self.count_to(4, |this, _| {
            let noise = Variable::scalar("checksum".into(), Type::Int, Range::natural(1_000_003));
            this.scope.declare(Variable { shared: true, ..noise });
            part(this);
        });
        self.print_checksum(' ');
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

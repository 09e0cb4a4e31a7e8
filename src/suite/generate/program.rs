//! The whole program: its globals, its helper functions and `main`.

use super::generator::{Body, Generator};
use super::options::Feature;
use super::rows::Kernel;
use super::scope::Variable;

impl Generator {
    pub fn program(&mut self) {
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
        let count =
            if self.options.small { self.random.between(1, 3) } else { self.random.between(6, 14) };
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
            let mix = "checksum = (checksum * 1021 + value % 1000003 + 1000003) % 1000003;";
            self.block("void mix(int value)", &[mix]);
            self.line("");
        }
        if self.has(Feature::Float) {
            let is_large =
                if self.has(Feature::Logic) { "x > 1000 || x < -1000" } else { "x * x > 1000000" };
            let shrink = if self.has(Feature::Loops) {
                format!("while ({is_large}) x = x / 64;")
            } else {
                format!("if ({is_large}) return 1000 / x;")
            };
            self.block("float tame(float x)", &[&shrink, "return x;"]);
            self.line("");
            self.block("int millionths(float x)", &["return x * 1000000;"]);
            self.line("");
        }
    }

    pub fn has_mix_function(&self) -> bool {
        self.has(Feature::Globals) && self.has(Feature::Calls)
    }

    /// Fills the arrays, calls each function, and mixes in what the globals are left with.
    /// If there may be no globals they are its locals, and if no functions, it has `count` blocks.
    fn main(&mut self, count: i64, kernels: &[Kernel]) {
        self.body = Body::of_main();
        self.open("int main()");
        if !self.has(Feature::Globals) {
            self.line("int checksum = 0;");
            self.globals();
        }
        let mut globals = self.scope.visible().to_vec();
        globals.retain(Variable::is_assignable);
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
        let status = if self.options.dialect.is_beihang() { "0" } else { "checksum % 100" };
        self.line(format_args!("return {status};"));
        self.close();
    }

    /// Runs a part of `main` a few times, with the checksum as noise, and prints the checksum.
    fn repeat(&mut self, part: impl FnOnce(&mut Self)) {
        self.count_to(4, |this, _| {
            this.scope.declare(Variable::checksum());
            part(this);
        });
        self.print_checksum(' ');
    }
}

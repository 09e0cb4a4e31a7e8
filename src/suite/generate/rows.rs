//! Innermost counted loops over long rows: the loops that a compiler turns into vector code.
//!
//! A kernel takes three rows, which may be the same or may overlap, because a count can run on
//! from one row of a matrix into the next. Ints wrap. A float grows by a small factor at each
//! step at most, and the matrix is filled again before each call, so it stays finite.

use super::generator::Generator;
use super::range::Range;
use super::value::{Expr, Type};

/// The rows of each matrix, and the most elements that a kernel visits.
const ROWS: i64 = 24;
const MOST: i64 = 70;

/// A function of the form `T NAME(T d[], T a[], T b[], int n, T k)`, and the matrix it is given.
pub struct Kernel {
    name: String,
    matrix: String,
    columns: i64,
    ty: Type,
}

impl Generator {
    /// Defines a matrix and two kernels for each type.
    pub fn kernels(&mut self) -> Vec<Kernel> {
        let mut kernels = Vec::new();
        for ty in [Type::Int, Type::Float] {
            let (matrix, columns) = (format!("{ty}_rows"), self.random.pick(&[4, 5, 8, 19, 80]));
            self.line(format_args!("{ty} {matrix}[{ROWS}][{columns}];"));
            for _ in 0..2 {
                let name = self.name("kernel");
                self.kernel(&name, ty);
                kernels.push(Kernel { name, matrix: matrix.clone(), columns, ty });
            }
        }
        kernels
    }

    fn kernel(&mut self, name: &str, ty: Type) {
        self.open(format_args!("{ty} {name}({ty} d[], {ty} a[], {ty} b[], int n, {ty} k)"));
        self.line(format_args!("{ty} sum = 0;"));
        let (start, test, step) = self.random.pick(&[
            ("1", "i < n", '+'),
            ("1", "i < n", '+'),
            ("2", "i <= n - 1", '+'),
            ("n - 1", "i > 0", '-'),
        ]);
        self.line(format_args!("int i = {start};"));
        self.open(format_args!("while ({test})"));
        for _ in 0..self.random.pick(&[1, 1, 1, 2]) {
            let [d, a, b] = ["d", "a", "b"].map(|row| {
                let subscript = self.random.pick(&["i", "i", "i", "i", "i", "i + 1", "i - 1"]);
                format!("{row}[{subscript}]")
            });
            let statement = match self.random.between(0, if ty == Type::Int { 9 } else { 6 }) {
                0 => format!("{d} = k;"),
                1 => format!("{d} = {a};"),
                2 => format!("{d} = {d} * k + {a} * k;"),
                3 => format!("{d} = {d} + {a} * k;"),
                4 => format!("{d} = ({a} - {b}) * k;"),
                5 => format!("sum = sum + {a} * k;"),
                6 => format!("{d} = {b} - {a} * k * k;"),
                7 => format!("sum = sum + {a} * {b};"),
                8 => format!("{d} = {a} * {b} + i;"),
                _ => format!("{d} = {d} + {a} * b[0];"),
            };
            self.line(statement);
        }
        self.line(format_args!("i = i {step} 1;"));
        self.close();
        self.line("return sum;");
        self.close();
    }

    /// Calls a kernel a few times, and mixes in its result and all of its matrix.
    pub fn call_kernel(&mut self, Kernel { name, matrix, columns, ty }: &Kernel) {
        // The last row from which the longest run, and one more element, is inside the matrix.
        let last = (ROWS * columns - MOST - 1) / columns;
        let range = if *ty == Type::Int { Range::INT } else { Range::signed(i64::MAX) };
        for _ in 0..3 {
            let factor = self.random.between(3, 999);
            self.over_matrix(*columns, |this, row, column| {
                let value = format!("({row} * 37 + {column}) * {factor} % 101 - 50");
                this.line(format_args!("{matrix}[{row}][{column}] = {value};"));
            });
            let first = self.random.between(0, last);
            let [a, b] = [(); 2].map(|()| match self.random.percent() {
                0..25 => first,
                25..55 => (first + self.random.pick(&[-1, 1])).clamp(0, last),
                _ => self.random.between(0, last),
            });
            let runs_over = self.options.faults && self.random.chance(5);
            let count = if runs_over { ROWS * columns } else { self.random.between(0, MOST) };
            let k = match ty {
                Type::Int => self.random.between(-9, 9).to_string(),
                _ => format!("{:?}", self.random.between(-5, 5) as f64 / 10.0),
            };
            let rows = [first, a, b].map(|row| format!("{matrix}[{row}]")).join(", ");
            self.mix(Expr::primary(format!("{name}({rows}, {count}, {k})"), *ty, range));
            self.over_matrix(*columns, |this, row, column| {
                this.mix(Expr::primary(format!("{matrix}[{row}][{column}]"), *ty, range));
            });
        }
        self.print_checksum(' ');
    }

    fn over_matrix(&mut self, columns: i64, visit: impl Fn(&mut Self, &str, &str)) {
        self.count_to(ROWS, |this, row| {
            this.count_to(columns, |this, column| visit(this, row, column));
        });
    }
}

//! The kinds of undefined behaviour, and what is said of each. The checker finds them in
//! constants, and `checked` when the program runs.

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{BinOp, Variable};
use crate::source::{Interner, Span, Symbol};

/// A kind of undefined behaviour. Each lists the values that the code reports with it.
#[derive(Debug, Clone, Copy)]
pub enum Check {
    /// The subscripts, if it is an element.
    Unset(Named),
    /// An array is read inside its own initialiser.
    Unfinished(Named),
    /// Which of the printed elements.
    UnsetPrinted(Named),
    /// The subscript, and the size of its dimension.
    Subscript {
        array: Named,
        dimension: usize,
    },
    /// How many elements were to be printed, and how many there are.
    Count(Named),
    /// The array's tag.
    Constant,
    NoResult {
        name: Symbol,
        end: Span,
    },
    /// The float.
    Conversion,
    /// Both operands.
    Overflow(BinOp),
}

/// A check that a constant expression fails. It is worked out before any code could make it.
#[derive(Debug, Clone, Copy)]
pub struct Failed {
    pub check: Check,
    pub span: Span,
    /// Ints, or the bits of a float.
    pub values: [i32; 2],
}

/// What a report says of a variable.
#[derive(Debug, Clone, Copy)]
pub struct Named {
    name: Option<Symbol>,
    span: Span,
    rank: usize,
    is_parameter: bool,
}

impl Named {
    pub fn of(variable: &Variable) -> Named {
        let Variable { name, span, .. } = *variable;
        Named { name, span, rank: variable.dims.len(), is_parameter: variable.ty.is_pointer() }
    }

    fn name(self, names: &Interner) -> &str {
        self.name.map_or("(unnamed)", |name| &names[name])
    }

    fn unset_because(self) -> &'static str {
        if self.is_parameter {
            "the array passed here has no initialiser"
        } else {
            "each time that this is reached, it is unset"
        }
    }
}

impl Check {
    /// Whether only `--overflow` asks for it.
    pub fn is_of_wrapping(self) -> bool {
        matches!(self, Check::Overflow(op) if !op.is_division())
    }

    /// `int` gives each of the values: an int, or the bits of a float.
    pub fn report(
        self,
        span: Span,
        int: impl Fn(usize) -> i32,
        names: &Interner,
        constants: &[Named],
    ) -> Diagnostic {
        let fault = |message: String| Code::UndefinedBehaviour.fault(span, message);
        match self {
            Check::Unset(variable) => {
                let subscripts: String =
                    (0..variable.rank).map(|at| format!("[{}]", int(at))).collect();
                fault(format!("`{}{subscripts}` is read before it is set", variable.name(names)))
                    .related(variable.span, variable.unset_because())
                    .help("assign it first, or give its declaration an initialiser")
            }
            Check::Unfinished(array) => {
                fault(format!("`{}` is read inside its own initialiser", array.name(names)))
                    .related(array.span, "a compiler may set its elements in any order")
                    .help("assign this element after the declaration")
            }
            Check::UnsetPrinted(array) => {
                let (name, index) = (array.name(names), int(0));
                fault(format!("element {index} of those printed from `{name}` was never set"))
                    .related(array.span, array.unset_because())
                    .help("print fewer elements, or give the array an initialiser")
            }
            Check::Subscript { array, dimension } => {
                let (name, index, size) = (array.name(names), int(0), int(1));
                let place = match array.rank {
                    1 => format!("`{name}`, which has {size} elements"),
                    _ => format!("dimension {dimension} of `{name}`, whose size is {size}"),
                };
                let origin = if array.is_parameter && dimension == 1 {
                    "it reaches to the end of the array that was passed"
                } else {
                    "declared here"
                };
                fault(format!("subscript {index} is outside {place}"))
                    .related(array.span, origin)
                    .help(match size {
                        0 => "give the array some elements".to_owned(),
                        _ => format!("keep this subscript from 0 to {}", size - 1),
                    })
            }
            Check::Count(array) => {
                let (name, count, room) = (array.name(names), int(0), int(1));
                fault(format!(
                    "{count} elements are to be printed from `{name}`, which has {room} left"
                ))
                .related(array.span, "declared here")
                .help("pass a smaller count")
            }
            Check::Constant => {
                let array = constants[int(0) as usize - 1];
                fault(format!("store into `{}`, which is a `const` array", array.name(names)))
                    .related(array.span, "declared `const` here")
                    .help("pass a copy, or drop the `const`")
            }
            Check::NoResult { name, end } => {
                fault(format!("the result of `{}` is used, but it returned none", &names[name]))
                    .related(end, "it ended here with no `return`")
                    .help("return a value on every path")
            }
            Check::Conversion => {
                let float = f32::from_bits(int(0).cast_unsigned());
                let help = format!("an int runs from {} to {}", i32::MIN, i32::MAX);
                fault(format!("the float {float:?} does not fit in an int")).help(help)
            }
            Check::Overflow(op) => {
                let (sign, help) = match op {
                    BinOp::Add => ('+', WRAPS),
                    BinOp::Sub => ('-', WRAPS),
                    BinOp::Mul => ('*', WRAPS),
                    BinOp::Div => ('/', TRAPS),
                    _ => ('%', TRAPS),
                };
                fault(format!("{} {sign} {} overflows an int", int(0), int(1))).help(help)
            }
        }
    }
}

const WRAPS: &str = "keep the result in range, or drop `--overflow` if it is meant to wrap";
const TRAPS: &str = "some processors trap on this division, so test for a divisor of -1 first";

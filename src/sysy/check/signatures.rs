//! What is known of the program's functions.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::operand::Operand;
use super::types::{Ty, Types};
use crate::ir::Func;
use crate::source::{Span, Symbol};
use crate::sysy::scalar::{Scalar, signature_text};
use crate::sysy::syntax::Name;

/// The functions defined, and those known to be defined later.
#[derive(Debug, Default)]
pub struct Functions {
    pub signatures: PrimaryMap<Func, Signature>,
    pub by_name: SecondaryMap<Symbol, PackedOption<Func>>,
    /// Whether the later ones have been announced, or are not to be.
    pub looked_ahead: bool,
    pub prototypes: Vec<Signature>,
    /// The types of all their parameters, in runs.
    pub parameters: Vec<Ty>,
    pub early_arguments: Vec<EarlyArgument>,
}

impl Functions {
    pub fn find(&self, name: Symbol) -> Option<Func> {
        self.by_name[name].expand()
    }

    /// Where the function of this name is defined.
    pub fn definition(&self, name: Symbol) -> Option<Span> {
        Some(self.signatures[self.find(name)?].name.span)
    }

    /// The types of a function's parameters.
    pub fn parameters_of(&self, signature: &Signature) -> &[Ty] {
        &self.parameters[signature.run.0..signature.run.1]
    }

    /// Such as `(int, float[]) → void`.
    pub fn type_name(&self, signature: &Signature, types: &Types) -> String {
        let parameters = self.parameters_of(signature).iter().map(|&ty| types.name(ty));
        signature_text(parameters, signature.result)
    }

    pub fn add(&mut self, signature: Signature) {
        self.by_name[signature.name.symbol] = self.signatures.push(signature).into();
    }
}

/// The header of a definition or a prototype.
#[derive(Debug, Clone, Copy)]
pub struct Signature {
    pub name: Name,
    pub result: Option<Scalar>,
    /// The start and the end of its run of [`Functions::parameters`].
    pub run: (usize, usize),
    /// False after a syntax error in the header. Calls are then not checked.
    pub intact: bool,
    /// Whether the definition has been reached. Until then, no dimension is known.
    pub reached: bool,
}

impl Signature {
    /// One with no parameters yet. They are to start at `first`.
    pub fn new(name: Name, result: Option<Scalar>, first: usize) -> Self {
        Signature { name, result, run: (first, first), intact: true, reached: true }
    }
}

/// An array passed to a function before its definition, whose dimensions are checked later.
#[derive(Debug)]
pub struct EarlyArgument {
    pub func: Func,
    /// The name in the call.
    pub written: Name,
    pub position: usize,
    pub argument: Operand,
}

/// The function being read.
#[derive(Debug)]
pub struct Header {
    /// What is known before its parameters are read.
    pub signature: Signature,
    /// Whether a variable has its name already, and stays in force.
    pub is_hidden: bool,
    /// Whether a `switch` in it branches past a declaration, into its scope.
    pub skips_declarations: bool,
    /// The first parameter with no name, which only a prototype may have.
    pub unnamed: Option<Span>,
}

impl Header {
    pub fn new(signature: Signature, is_hidden: bool) -> Self {
        Header { signature, is_hidden, skips_declarations: false, unnamed: None }
    }
}

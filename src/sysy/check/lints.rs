//! Beginners' mistakes that show in the types and constants of a valid program.

use super::checker::Checker;
use super::operand::{Form, Operand};
use super::types::Ty;
use crate::diagnostic::Code;
use crate::ir::{Const, Op, Relation};

impl Checker<'_> {
    /// Remembers a division of ints, in case its result becomes a float.
    #[cold]
    pub(super) fn note_division(&mut self, ty: Ty, left: &Operand, right: &Operand) {
        let is_exact = match (left.as_const(), right.as_const()) {
            (Some(Const::Int(a)), Some(Const::Int(b))) => a.checked_rem(b).unwrap_or(0) == 0,
            _ => false,
        };
        if ty == Ty::Int && !is_exact {
            self.findings.divisions.insert(left.span.to(right.span));
        }
    }

    /// `operand` converts to `to` with no cast to say so.
    #[cold]
    pub(super) fn warn_of_lost_fraction(&mut self, operand: &Operand, to: Ty) {
        let warning = |message: String| Code::LostFraction.warning(operand.span, message);
        if to == Ty::Float && self.findings.divisions.contains(&operand.span) {
            let warning =
                warning("this division drops its fraction before it becomes a `float`".into());
            let help = "make an operand a `float`, as in `1.0 * a / b`";
            self.warning(warning.label("both operands are ints").help(help));
        } else if let Some(Const::Float(float)) = operand.as_const()
            && float.is_finite()
            && float.fract() != 0.0
        {
            let (name, whole) = (self.types.name(to), float.trunc());
            let warning = warning(format!("{float} loses its fraction as `{name}`"));
            let help = "use a `float` here; or if that is meant, write the whole number or a cast";
            self.warning(warning.label(format!("this becomes {}", whole + 0.0)).help(help));
        }
    }

    #[cold]
    pub(super) fn warn_of_subscript(&mut self, array: &Operand, index: &Operand) {
        if let Some(length) = self.types.length(array.ty)
            && let Some(Const::Int(subscript)) = index.as_const()
            && subscript.cast_unsigned() >= length
        {
            let message = format!("subscript {subscript} is outside a dimension of {length}");
            let mut warning = Code::SubscriptOutside.warning(index.span, message);
            if length > 0 {
                warning = warning.help(format!("subscripts run from 0 to {}", length - 1));
            }
            self.warning(self.with_declaration(warning, array));
        }
    }

    /// `value` is a whole statement.
    #[cold]
    pub(super) fn warn_of_unused_comparison(&mut self, value: &Operand) {
        if let Form::Value(result) = value.form
            && let Op::Compare(Relation::Eq, ..) = self.builder.function().ops[result]
        {
            let warning =
                Code::UnusedComparison.warning(value.span, "this compares, and changes nothing");
            self.warning(warning.help("to assign, write `=`"));
        }
    }
}

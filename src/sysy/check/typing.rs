//! The typing rules. Each function judges one construct, given the types of its parts,
//! and emits nothing.
//!
//! `N` ranges over the numbers: `int`, `float` and `char`. Γ holds the names in scope, and under
//! `return` the function's result type. A statement's type is `unit`.
//!
//! Under the strict types of `beihang2026`, ToInt and ToChar never apply.

use super::checker::Checker;
use super::meaning::{Meaning, Storage};
use super::operand::Operand;
use super::types::Ty;
use crate::diagnostic::Code;
use crate::ir::{BinOp, Const};
use crate::source::{Span, Symbol};
use crate::sysy::derivation::Rule;
use crate::sysy::dialect::Feature;
use crate::sysy::scopes::Binding;
use crate::sysy::syntax::{Kind, Name, known};

impl Checker<'_> {
    /// ```text
    /// ─────────── Int    ───────────── Float
    /// Γ ⊢ 1 : int        Γ ⊢ 1. : float
    /// ```
    pub(super) fn rule_number(&mut self, number: Const, span: Span) -> Ty {
        let ty = Ty::of_const(number);
        self.conclude(if ty == Ty::Int { Rule::Int } else { Rule::Float }, span, ty)
    }

    /// ```text
    /// ────────────── Char
    /// Γ ⊢ 'a' : char
    /// ```
    pub(super) fn rule_char(&mut self, span: Span) -> Ty {
        self.conclude(Rule::Char, span, Ty::Char)
    }

    /// ```text
    /// ──────────────── String
    /// Γ ⊢ "…" : string
    /// ```
    pub(super) fn rule_string(&mut self, span: Span) -> Ty {
        self.conclude(Rule::String, span, Ty::String)
    }

    /// ```text
    /// x : T ∈ Γ
    /// ───────── Var
    /// Γ ⊢ x : T
    /// ```
    #[inline(always)]
    pub(super) fn rule_var(&mut self, name: Name) -> Option<(Binding, Ty)> {
        if let Some(binding) = self.scopes.find(name.symbol)
            && let Meaning { storage, ty, .. } = self.scopes[binding].meaning
            && !matches!(storage, Storage::Function)
        {
            return Some((binding, self.conclude(Rule::Var, name.span, ty)));
        }
        self.no_variable(name);
        self.conclude(Rule::Var, name.span, Ty::Error);
        None
    }

    /// ```text
    /// Γ ⊢ a : T[]    Γ ⊢ i : int
    /// ────────────────────────── Index
    ///        Γ ⊢ a[i] : T
    /// ```
    pub(super) fn rule_index(&mut self, array: &Operand, index: &Operand, span: Span) -> Ty {
        let row = match array.ty {
            Ty::Array(shape) => self.types[shape].row,
            _ => self.no_array(array, span),
        };
        let ty = if self.is_int(index, "a subscript") { row } else { Ty::Error };
        self.conclude(Rule::Index, span, ty)
    }

    /// ```text
    /// f : (T₁, …, Tₙ) → R ∈ Γ    Γ ⊢ e₁ : T₁  …  Γ ⊢ eₙ : Tₙ
    /// ────────────────────────────────────────────────────── Call
    ///                 Γ ⊢ f(e₁, …, eₙ) : R
    /// ```
    /// This is the premise for one argument.
    pub(super) fn rule_argument(&mut self, argument: &Operand, wanted: Ty) -> bool {
        if wanted.is_number() && argument.ty.is_number() && !self.dialect.has_strict_types() {
            self.rule_convert(argument, wanted);
        } else if !self.types.fits(argument.ty, wanted) {
            return false;
        }
        true
    }

    /// ```text
    /// Γ ⊢ e : N
    /// ────────── Sign, and likewise +e
    /// Γ ⊢ -e : N
    /// ```
    pub(super) fn rule_sign(&mut self, operand: &Operand, span: Span) -> Ty {
        let ty = self.promoted(operand);
        self.conclude(Rule::Sign, span, ty)
    }

    /// ```text
    ///    Γ ⊢ e : N
    /// ─────────────── Cast
    /// Γ ⊢ (N′) e : N′
    /// ```
    pub(super) fn rule_cast(&mut self, operand: &Operand, to: Ty, span: Span) -> Ty {
        let ty = if self.number(operand).is_number() { to } else { Ty::Error };
        self.conclude(Rule::Cast, span, ty)
    }

    /// ```text
    ///  Γ ⊢ e : N
    /// ──────────── Not
    /// Γ ⊢ !e : int
    /// ```
    pub(super) fn rule_not(&mut self, operand: &Operand, span: Span) -> Ty {
        let ty = truth(self.number(operand));
        self.conclude(Rule::Not, span, ty)
    }

    /// ```text
    /// Γ ⊢ a : N    Γ ⊢ b : N
    /// ────────────────────── Arith, and likewise - * /
    ///     Γ ⊢ a + b : N
    /// ```
    pub(super) fn rule_arith(&mut self, left: &Operand, right: &Operand, span: Span) -> Ty {
        let ty = self.common(left, right);
        self.conclude(Rule::Arith, span, ty)
    }

    /// ```text
    /// Γ ⊢ a : int    Γ ⊢ b : int
    /// ────────────────────────── Rem
    ///      Γ ⊢ a % b : int
    /// ```
    pub(super) fn rule_rem(&mut self, left: &Operand, right: &Operand, span: Span) -> Ty {
        let ty = self.common_integer(left, right);
        self.conclude(Rule::Rem, span, ty)
    }

    /// ```text
    /// Γ ⊢ a : N    Γ ⊢ b : N
    /// ────────────────────── Compare, and likewise <= > >= == !=
    ///    Γ ⊢ a < b : int
    /// ```
    /// Returns `N`.
    pub(super) fn rule_compare(&mut self, left: &Operand, right: &Operand, span: Span) -> Ty {
        let ty = self.common(left, right);
        self.conclude(Rule::Compare, span, truth(ty));
        ty
    }

    /// ```text
    /// Γ ⊢ a : N    Γ ⊢ b : N′
    /// ─────────────────────── Logic, and likewise ||
    ///    Γ ⊢ a && b : int
    /// ```
    /// Each operand has passed [`condition`](Self::condition).
    pub(super) fn rule_logic(&mut self, left: &Operand, right: &Operand, span: Span) -> Ty {
        let holds = left.ty.is_number() && right.ty.is_number();
        self.conclude(Rule::Logic, span, if holds { Ty::Int } else { Ty::Error })
    }

    /// ```text
    ///   Γ ⊢ e : N              Γ ⊢ e : N            Γ ⊢ e : N
    /// ───────────── ToFloat    ─────────── ToInt    ──────────── ToChar
    /// Γ ⊢ e : float            Γ ⊢ e : int          Γ ⊢ e : char
    /// ```
    /// Operators only widen: a char to an int, and either to a float. So do subscripts and the
    /// operands of `%`, which take no float.
    fn rule_convert(&mut self, operand: &Operand, to: Ty) {
        if operand.ty != to {
            self.convert_implicitly(operand, to);
        }
    }

    #[inline(never)]
    fn convert_implicitly(&mut self, operand: &Operand, to: Ty) {
        if self.dialect.has_strict_types() {
            return self.no_conversion(operand, to);
        }
        if self.lints {
            self.warn_of_lost_fraction(operand, to);
        }
        if let Some(recorder) = &mut self.recorder {
            let rule = match to {
                Ty::Float => Rule::ToFloat,
                Ty::Char => Rule::ToChar,
                _ => Rule::ToInt,
            };
            recorder.convert(rule, operand.span, self.types.name(to));
        }
    }

    /// ```text
    /// Γ ⊢ e₁ : N  …  Γ ⊢ eₙ : N    n ≤ k
    /// ────────────────────────────────── List
    ///      Γ ⊢ {e₁, …, eₙ} : N[k]
    /// ```
    /// This is the premise for one item, which may be a float only in an array of floats.
    pub(super) fn rule_item(&mut self, item: &Operand, element: Ty) -> bool {
        match element {
            Ty::Int => self.is_int(item, "an item of an `int` array"),
            Ty::Char if item.ty == Ty::Float => self.is_int(item, "an item of a `char` array"),
            _ => self.converts(item, element),
        }
    }

    /// ```text
    /// Γ ⊢ x : N    Γ ⊢ e : N    x is a variable or an element, and not const
    /// ────────────────────────────────────────────────────────────────────── Assign
    ///                           Γ ⊢ x = e : unit
    /// ```
    pub(super) fn rule_assign(&mut self, target: &Operand, value: &Operand, span: Span) {
        if self.is_target(target) {
            self.converts(value, target.ty);
        }
        self.conclude(Rule::Assign, span, Ty::Unit);
    }

    /// ```text
    /// Γ ⊢ x = x + e : unit
    /// ──────────────────── Update, and likewise -= *= /= %=, and ++ and -- with e = 1
    ///  Γ ⊢ x += e : unit
    /// ```
    /// Returns the type of `x + e`.
    pub(super) fn rule_update(
        &mut self,
        op: BinOp,
        target: &Operand,
        value: &Operand,
        span: Span,
    ) -> Ty {
        let ty = match op {
            _ if !self.is_target(target) => Ty::Error,
            BinOp::Rem => self.common_integer(target, value),
            _ => self.common(target, value),
        };
        self.conclude(Rule::Update, span, Ty::Unit);
        ty
    }

    /// ```text
    /// Γ ⊢ e : T    T is not string
    /// ──────────────────────────── Discard
    ///        Γ ⊢ e; : unit
    /// ```
    pub(super) fn rule_discard(&mut self, value: &Operand, span: Span) {
        if value.ty == Ty::String {
            self.no_number(value);
        } else if let Ty::Array(_) = value.ty {
            self.require(Feature::ArrayAsStatement, span);
        }
        self.conclude(Rule::Discard, span, Ty::Unit);
    }

    /// ```text
    /// ──────────── Empty
    /// Γ ⊢ ; : unit
    /// ```
    pub fn rule_empty(&mut self, span: Span) {
        self.conclude(Rule::Empty, span, Ty::Unit);
    }

    /// ```text
    /// x is new in its scope    Γ, x : T ⊢ e : T
    /// ───────────────────────────────────────── Decl, which adds x : T to Γ
    ///            Γ ⊢ T x = e : unit
    /// ```
    /// This is the first premise, which parameters and functions have too. Returns whether the
    /// new declaration is to be in force. After an error it mostly explains the code that follows
    /// best, but Beihang's error task keeps the first.
    pub(super) fn rule_new_name(&mut self, name: Name) -> bool {
        let Some(earlier) = self.scopes.find_here(name.symbol) else { return true };
        self.declared_twice(name, self.scopes[earlier].name.span);
        !self.dialect.is_beihang()
    }

    /// ```text
    /// return : N ∈ Γ    Γ ⊢ e : N            return : void ∈ Γ
    /// ─────────────────────────── Return     ────────────────── Return
    ///    Γ ⊢ return e; : unit                Γ ⊢ return; : unit
    /// ```
    /// Returns the result type.
    pub(super) fn rule_return(&mut self, value: Option<&Operand>, span: Span) -> Ty {
        let result = self.result_type();
        match (value, result) {
            (None, Ty::Void) => {}
            (Some(value), Ty::Int | Ty::Float | Ty::Char) => _ = self.converts(value, result),
            _ => self.wrong_return(value, result, span),
        }
        result
    }

    /// ```text
    /// inside a loop or switch             inside a loop
    /// ─────────────────────── Break    ──────────────────── Continue
    ///    Γ ⊢ break; : unit             Γ ⊢ continue; : unit
    /// ```
    /// Each lowering knows its own loops, and calls this when the premise fails.
    #[cold]
    pub fn outside_loop(&mut self, word: Span) {
        let message = format!("`{}` is outside any loop", self.text(word));
        let error = Code::OutsideLoop.error(word, message);
        self.error(error.help("to leave the function, use `return`"));
    }

    /// ```text
    /// Γ ⊢ s₁ : unit    Γ₁ ⊢ s₂ : unit  …
    /// ────────────────────────────────── Seq, where Γ₁ is Γ with what s₁ declares
    ///       Γ ⊢ { s₁ s₂ … } : unit
    ///
    /// Γ ⊢ c : N    Γ ⊢ s : unit    Γ ⊢ t : unit
    /// ───────────────────────────────────────── If
    ///        Γ ⊢ if (c) s else t : unit
    ///
    /// Γ ⊢ c : N    Γ ⊢ s : unit
    /// ───────────────────────── While, and likewise Do
    ///  Γ ⊢ while (c) s : unit
    ///
    /// Γ ⊢ i : unit    Γ₁ ⊢ c : N    Γ₁ ⊢ n : unit    Γ₁ ⊢ s : unit
    /// ──────────────────────────────────────────────────────────── For
    ///                 Γ ⊢ for (i; c; n) s : unit
    ///
    /// Γ ⊢ e : int    Γ ⊢ s : unit            Γ ⊢ k : int    Γ ⊢ s : unit    inside a switch
    /// ─────────────────────────── Switch     ────────────────────────────────────────────── Label
    ///   Γ ⊢ switch (e) s : unit                           Γ ⊢ case k: s : unit
    /// ```
    /// The premises of the statement that `word` starts have each been judged.
    pub fn rule_statement(&mut self, word: Symbol, span: Span) {
        if self.recorder.is_some() {
            let rules = [
                (Kind::OpenBrace.symbol(), Rule::Seq),
                (Kind::If.symbol(), Rule::If),
                (Kind::While.symbol(), Rule::While),
                (known::do_(), Rule::Do),
                (known::for_(), Rule::For),
                (known::switch(), Rule::Switch),
                (known::case(), Rule::Label),
                (known::default(), Rule::Label),
                (Kind::Break.symbol(), Rule::Break),
                (Kind::Continue.symbol(), Rule::Continue),
                (Kind::Return.symbol(), Rule::Return),
            ];
            let rule = rules.iter().find(|rule| rule.0 == word).map_or(Rule::Word, |rule| rule.1);
            self.conclude(rule, span, Ty::Unit);
        }
    }

    /// The premise `Γ ⊢ c : N` of a condition.
    pub fn condition(&mut self, operand: Operand) -> Operand {
        if self.number(&operand).is_number() { operand } else { Operand::error(operand.span) }
    }

    /// The premise `Γ ⊢ e : N`. Returns `N`.
    pub(super) fn number(&mut self, operand: &Operand) -> Ty {
        if operand.ty.is_number() { operand.ty } else { self.no_number(operand) }
    }

    /// The same for an operand, where a char widens to an int unless the types are strict.
    pub(super) fn promoted(&mut self, operand: &Operand) -> Ty {
        if operand.ty == Ty::Char && !self.dialect.has_strict_types() {
            self.rule_convert(operand, Ty::Int);
            return Ty::Int;
        }
        self.number(operand)
    }

    /// The premise `Γ ⊢ e : int`, which no float meets.
    pub(super) fn is_int(&mut self, operand: &Operand, role: &str) -> bool {
        match operand.ty {
            Ty::Int => return true,
            Ty::Char => self.convert_implicitly(operand, Ty::Int),
            _ => self.no_int(operand, role),
        }
        operand.ty == Ty::Char
    }

    /// The premise that `x` is a variable or an element, and not const.
    fn is_target(&mut self, target: &Operand) -> bool {
        let is_constant =
            target.variable.expand().is_some_and(|at| self.scopes[at].meaning.constant);
        let holds = !is_constant && target.as_place().is_some();
        if !holds {
            self.no_target(target);
        }
        holds
    }

    /// The premise `Γ ⊢ e : to`, by conversion if need be.
    pub(super) fn converts(&mut self, operand: &Operand, to: Ty) -> bool {
        let holds = self.number(operand).is_number() && to.is_number();
        if holds {
            self.rule_convert(operand, to);
        }
        holds
    }

    /// The premises that two operands have one type `N`, which is `float` if either is.
    fn common(&mut self, left: &Operand, right: &Operand) -> Ty {
        if matches!((left.ty, right.ty), (Ty::Int, Ty::Int)) {
            Ty::Int
        } else {
            self.widen(left, right)
        }
    }

    #[inline(never)]
    fn widen(&mut self, left: &Operand, right: &Operand) -> Ty {
        // With `&` and not `&&`, both operands are reported.
        if !(self.number(left).is_number() & self.number(right).is_number()) {
            return Ty::Error;
        }
        if self.dialect.has_strict_types() {
            return if left.ty == right.ty { left.ty } else { self.mixed_operands(left, right) };
        }
        let ty = if left.ty == Ty::Float || right.ty == Ty::Float { Ty::Float } else { Ty::Int };
        self.rule_convert(left, ty);
        self.rule_convert(right, ty);
        ty
    }

    /// The same for the operands of `%`.
    fn common_integer(&mut self, left: &Operand, right: &Operand) -> Ty {
        for operand in [left, right] {
            if !matches!(operand.ty, Ty::Int | Ty::Char) {
                self.no_int(operand, "an operand of `%`");
                return Ty::Error;
            }
        }
        self.common(left, right)
    }
}

/// The type of a truth value about something of type `ty`.
fn truth(ty: Ty) -> Ty {
    if ty == Ty::Error { ty } else { Ty::Int }
}

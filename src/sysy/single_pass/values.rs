//! The words with which a statement computes. `docs/statements.md` lists them for users.
//!
//! A *value* is a cell that stands for an operand of the checker. If that is a variable or an
//! element, each use of the cell reads it anew, and it can be assigned.

use super::SinglePass;
use super::cells::Held;
use super::words::misuse;
use crate::forth::Throw;
use crate::ir::{Const, Relation};
use crate::sysy::check::Operand;
use crate::sysy::syntax::{self, Name};

impl SinglePass<'_> {
    fn push_value(&mut self, operand: Operand) -> Result<(), Throw> {
        self.forth.push(self.values.add(Held::Operand(operand)))
    }

    fn pop_value(&mut self, word: &str) -> Result<Operand, Throw> {
        match self.values.get(self.forth.pop()?) {
            Some(Held::Operand(operand)) => Ok(self.checker.kept(operand)),
            _ => Err(misuse(word, "only with a value, such as `expression` and `number` give")),
        }
    }

    /// `EXPRESSION ( -- value )` compiles an int expression, and names its result.
    pub(super) fn expression(&mut self) -> Result<(), Throw> {
        let operand = syntax::expression(self);
        let operand = self.settle(operand);
        let value = self.checker.int_operand(operand, "this expression");
        self.push_value(value)
    }

    /// `ANY-EXPRESSION ( -- value )` compiles one of any type. A variable is not read yet.
    pub(super) fn any_expression(&mut self) -> Result<(), Throw> {
        let operand = syntax::expression(self);
        let operand = self.settle(operand);
        self.push_value(operand)
    }

    /// `NEW-NAME ( -- name )` reads a name for `DECLARE`.
    pub(super) fn new_name(&mut self) -> Result<(), Throw> {
        let name = self.parser.name();
        self.forth.push(self.values.add(Held::Name(name)))
    }

    fn pop_int(&mut self, word: &str) -> Result<i32, Throw> {
        let number = self.forth.pop()?.try_into();
        number.map_err(|_| misuse(word, "only with a number that an `int` holds"))
    }

    /// `NUMBER ( n -- value )`
    pub(super) fn number_value(&mut self) -> Result<(), Throw> {
        let (int, span) = (self.pop_int("number")?, self.word_span());
        let value = self.checker.without_judgments(|it| it.literal(Const::Int(int), span));
        self.push_value(value)
    }

    /// `STRING ( c-addr u -- value )`
    pub(super) fn string_value(&mut self) -> Result<(), Throw> {
        let (text, span) = (self.forth.string()?, self.word_span());
        let value = self.checker.without_judgments(|it| it.string(text.into(), span));
        self.push_value(value)
    }

    /// `TEMPORARY ( value -- variable )` makes a variable that the program cannot name.
    pub(super) fn temporary(&mut self) -> Result<(), Throw> {
        let value = self.pop_value("temporary")?;
        let variable = self.checker.new_variable(None, value, self.word_span());
        self.push_value(variable)
    }

    /// `DECLARE ( value name -- variable )` makes one in the innermost scope.
    pub(super) fn declare(&mut self) -> Result<(), Throw> {
        let Some(Held::Name(name)) = self.values.get(self.forth.pop()?) else {
            return Err(misuse("declare", "only with a name from `new-name`"));
        };
        let value = self.pop_value("declare")?;
        if let Some(name) = name {
            self.forth.declare_local(self.parser.text(name.span));
        }
        let variable = self.checker.new_variable(name, value, self.word_span());
        self.push_value(variable)
    }

    /// `ASSIGN ( value variable -- )`
    pub(super) fn assign_value(&mut self) -> Result<(), Throw> {
        let (target, value) = (self.pop_value("assign")?, self.pop_value("assign")?);
        self.checker.without_judgments(|it| it.assign(target, value, target.span));
        Ok(())
    }

    /// `COMPUTE ( value1 value2 c-addr u -- value3 )` applies the operator that is written so.
    pub(super) fn compute(&mut self) -> Result<(), Throw> {
        let Some(op) = syntax::operator(&self.forth.string()?) else {
            return Err(misuse("compute", "only with one of + - * / % < <= > >= == !="));
        };
        let (right, mut left) = (self.pop_value("compute")?, self.pop_value("compute")?);
        self.checker.without_judgments(|checker| {
            checker.load(&mut left);
            checker.binary(op, &mut left, &right);
        });
        self.push_value(left)
    }

    /// `ELEMENT ( array index -- value )`
    pub(super) fn element(&mut self) -> Result<(), Throw> {
        let (index, array) = (self.pop_value("element")?, self.pop_value("element")?);
        let element = self.checker.without_judgments(|it| it.index(array, index, array.span));
        self.push_value(element)
    }

    /// `LENGTH ( array -- value )`
    pub(super) fn length(&mut self) -> Result<(), Throw> {
        let array = self.pop_value("length")?;
        let length = self.checker.length_of(&array);
        self.push_value(length)
    }

    /// `CALL ( value1 … valuen n c-addr u -- value )` calls the function of that name.
    pub(super) fn call_function(&mut self) -> Result<(), Throw> {
        let symbol = self.parser.names().intern(&self.forth.string()?);
        let (name, count) = (Name { symbol, span: self.word_span() }, self.forth.pop()?);
        let mut arguments = Vec::new();
        for _ in 0..count {
            arguments.push(self.pop_value("call")?);
        }
        self.checker.look_ahead_for(name, &mut self.parser);
        let text = &self.parser.names()[symbol];
        let result = self.checker.call_for_word(name, text, arguments.into_iter().rev());
        self.push_value(result)
    }

    /// `IS-TRUE ( value -- )` makes the condition that a value is not zero.
    pub(super) fn is_true(&mut self) -> Result<(), Throw> {
        let value = self.pop_value("is-true")?;
        self.set_condition(value);
        Ok(())
    }

    /// `EQUALS ( value n -- )` makes the condition that a value is a number.
    pub(super) fn equals(&mut self) -> Result<(), Throw> {
        let (number, value) = (self.pop_int("equals")?, self.pop_value("equals")?);
        let value = self.checker.without_judgments(|it| it.int_operand(value, "this value"));
        self.set_comparison(value, Relation::Eq, number);
        Ok(())
    }

    /// `FAULT ( c-addr u -- )` compiles a fault with this message.
    pub(super) fn fault(&mut self) -> Result<(), Throw> {
        let message = self.forth.string()?;
        self.checker.fault(message, self.parser.since(self.word_span()));
        self.forth.unreachable();
        Ok(())
    }
}

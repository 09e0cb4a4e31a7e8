//! The grammar of the statements that the single pass leaves to Forth words.

use super::build::TreeBuilder;
use super::tree::{Body, Control, Expr, For, StmtKind};
use crate::diagnostic::Code;
use crate::sysy::syntax::{self, Kind, known};

impl<'t> TreeBuilder<'_, 't> {
    /// Returns false if the next token starts none of them.
    pub fn control_statement(&mut self) -> bool {
        let first = self.parser.peek();
        let production: fn(&mut Self) -> Control<'t> = match first.kind {
            Kind::OpenBrace => Self::block,
            Kind::If => Self::if_,
            Kind::While => Self::while_,
            Kind::Break => |this| this.ended(Control::Break),
            Kind::Continue => |this| this.ended(Control::Continue),
            Kind::Return => Self::return_,
            _ if first.symbol == known::do_() => Self::do_,
            _ if first.symbol == known::for_() => Self::for_,
            _ if self.has_switch && first.symbol == known::switch() => Self::switch,
            _ if self.has_switch && first.symbol == known::case() => Self::case,
            _ if self.has_switch && first.symbol == known::default() => |this| this.label(None),
            _ if self.foreign_are_like_while && self.foreign.contains(&first.symbol) => {
                Self::while_
            }
            _ if self.foreign.contains(&first.symbol) => {
                let word = &self.parser.names()[first.symbol];
                let error = Code::UnexpectedToken
                    .error(first.span, format!("the AST lowering has no `{word}` statement"))
                    .label("only a words file defines this")
                    .help("Forth words run in the single pass: use `--lowering single-pass`");
                self.parser.halt(error);
                return true;
            }
            _ => return false,
        };
        let word = self.parser.statement_word();
        let control = self.arena.alloc(production(self));
        self.push(StmtKind::Word(word, control), self.parser.since(word.span));
        true
    }

    /// block = "{" block-items
    fn block(&mut self) -> Control<'t> {
        self.declared.enter();
        let items = self.collect(syntax::block_items);
        self.declared.leave();
        Control::Block(items)
    }

    /// if = "if" test statement ("else" statement)?
    fn if_(&mut self) -> Control<'t> {
        Control::If(self.test(), self.body(), self.parser.accept(Kind::Else).then(|| self.body()))
    }

    /// while = "while" test statement
    fn while_(&mut self) -> Control<'t> {
        Control::While(self.test(), self.body())
    }

    /// do = "do" statement "while" test ";"
    fn do_(&mut self) -> Control<'t> {
        let body = self.body();
        self.parser.expect(Kind::While);
        let condition = self.test();
        self.ended(Control::Do(body, condition))
    }

    /// for = "for" "(" loop-setup condition? ";" clauses ")" statement
    fn for_(&mut self) -> Control<'t> {
        self.declared.enter();
        self.parser.expect(Kind::OpenParen);
        let init = self.collect(syntax::loop_setup);
        let mut condition = None;
        if !self.parser.accept(Kind::Semicolon) {
            condition = Some(syntax::condition(self));
            self.parser.expect(Kind::Semicolon);
        }
        let step = self.collect(syntax::clauses);
        self.parser.expect(Kind::CloseParen);
        let body = self.body();
        self.declared.leave();
        Control::For(self.arena.alloc(For { init, condition, step, body }))
    }

    /// switch = "switch" selector statement
    fn switch(&mut self) -> Control<'t> {
        Control::Switch(syntax::selector(self), self.body())
    }

    /// case = "case" case-value label
    fn case(&mut self) -> Control<'t> {
        let value = syntax::case_value(self);
        self.label(Some(value))
    }

    /// label = ":" statement?
    fn label(&mut self, value: Option<&'t Expr<'t>>) -> Control<'t> {
        self.parser.expect_symbol(known::colon());
        Control::Label(value, if self.parser.at_statement() { self.body() } else { &[] })
    }

    /// return = "return" expression? ";"
    fn return_(&mut self) -> Control<'t> {
        let value = syntax::result(self);
        self.ended(Control::Return(value))
    }

    /// test = "(" condition ")"
    fn test(&mut self) -> &'t Expr<'t> {
        self.parser.expect(Kind::OpenParen);
        let condition = syntax::condition(self);
        self.parser.expect(Kind::CloseParen);
        condition
    }

    fn body(&mut self) -> Body<'t> {
        self.collect(syntax::statement)
    }

    fn ended(&mut self, control: Control<'t>) -> Control<'t> {
        self.parser.expect(Kind::Semicolon);
        control
    }
}

//! The words with which Forth drives the parser. `docs/statements.md` lists them for users.

use cranelift_entity::EntityRef;

use super::{SinglePass, Task};
use crate::diagnostic::Code;
use crate::forth::{Client, Throw, Workbench};
use crate::source::{Span, Symbol};
use crate::sysy::limits::MAX_NESTING;
use crate::sysy::options::Options;
use crate::sysy::syntax;

/// Makes two tables in one order: the names of the words, and the methods that serve them.
macro_rules! parsing_words {
    ($($name:literal $method:ident)*) => {
        const NAMES: &[&str] = &[$($name),*];

        impl<'s> SinglePass<'s> {
            const METHODS: [fn(&mut Self) -> Result<(), Throw>; NAMES.len()] = [$(Self::$method),*];
        }
    };
}

parsing_words! {
    "token" token  "(expect)" expect  "(accept)" accept
    "condition" read_condition  "operand" operand
    "statement" inner_statement  "block-items" block_items
    "loop-setup" loop_setup  "clauses" clauses  "result" result
    "enter-scope" enter_scope  "leave-scope" leave_scope
    "yield" yield_  "outside-loop" outside_loop

    "statement-next?" statement_next
    "selector" selector  "case-label" case_label  "default-label" default_label
    "end-labels" end_labels  "is-case" is_case  "below-case" below_case

    "expression" expression  "any-expression" any_expression  "new-name" new_name
    "constant-expression" constant_expression
    "number" number_value  "string" string_value  "temporary" temporary  "declare" declare
    "assign" assign_value  "compute" compute  "element" element  "length" length
    "call" call_function  "is-true" is_true  "equals" equals  "fault" fault  "refuse" refuse
}

/// How many of them `words/sysy.fs` needs. Most programs start sooner without the rest.
const BASIC_WORDS: usize = 14;

impl Client for SinglePass<'_> {
    fn workbench(&mut self) -> Workbench<'_> {
        Workbench {
            forth: &mut self.forth,
            builder: &mut self.checker.builder,
            names: self.parser.names(),
            span: self.site.span,
            condition: &mut self.condition,
        }
    }

    fn serve(&mut self, word: u32) -> Result<(), Throw> {
        if self.parser.is_stuck() || !self.in_function {
            self.may_parse(word as usize)?;
        }
        Self::METHODS[word as usize](self)
    }
}

impl SinglePass<'_> {
    /// Defines the parsing words, loads the words files, and notes the statements that they define.
    pub(super) fn load_words(&mut self, options: &Options) -> Result<(), Throw> {
        let has_switch = self.parser.may_have_switch();
        let needs_all = has_switch || !options.words.is_empty();
        let names = if needs_all { NAMES } else { &NAMES[..BASIC_WORDS] };
        for (name, number) in names.iter().zip(0..) {
            self.forth.client_word(name, number)?;
        }
        let statements = self.forth.wordlist("statements")?;
        if options.unlabelled {
            self.include_text("label", ": label ( \"name\" -- ) token drop ; immediate")?;
        }
        self.include_text("words/sysy.fs", include_str!("../../../words/sysy.fs"))?;
        if has_switch {
            let text = include_str!("../../../words/extra/switch.fs");
            self.include_text("words/extra/switch.fs", text)?;
        }
        if !options.words.is_empty() {
            self.last_own_word = self.forth.words_in(statements).map(|(_, word)| word).last();
        }
        options.words.iter().try_for_each(|file| self.include(file))?;
        for (name, word) in self.forth.words_in(statements) {
            self.statements[self.parser.names().intern(name)] = Some(word);
        }
        self.short_circuits = ["&&", "||"].map(|name| self.forth.find(name));
        self.truth_word = self.forth.find("truth-value");
        Ok(())
    }

    fn include_text(&mut self, name: &str, text: &str) -> Result<(), Throw> {
        let file = self.forth.add_source(name, text.to_owned())?;
        self.include(&file)
    }

    /// Refuses a parsing word outside a function, and ends a word that would never stop.
    #[cold]
    fn may_parse(&mut self, word: usize) -> Result<(), Throw> {
        if !self.in_function && NAMES[word] != "token" {
            return Err(misuse(NAMES[word], "only while a statement is being compiled"));
        }
        // A stuck parser shows no token, so a word that loops until it sees one would not end.
        self.futile_words += 1;
        if self.futile_words > 100 * MAX_NESTING {
            self.parser.give_up();
        }
        if self.parser.has_halted() { Err(Throw::reported()) } else { Ok(()) }
    }

    /// `TOKEN ( "spelling" -- token )`
    fn token(&mut self) -> Result<(), Throw> {
        let spelling = self.forth.parse_name()?;
        let symbol = self.parser.names().intern(&spelling);
        self.forth.push(symbol.index() as i64)
    }

    fn pop_token(&mut self) -> Result<Symbol, Throw> {
        let cell = self.forth.pop()? as usize;
        if cell >= self.parser.names().count() || syntax::is_placeholder(cell) {
            return Err(misuse("(expect)", "only with a cell from `token`"));
        }
        Ok(Symbol::new(cell))
    }

    /// `(EXPECT) ( token -- )`
    fn expect(&mut self) -> Result<(), Throw> {
        let token = self.pop_token()?;
        self.parser.expect_symbol(token);
        // A statement's steps stand at its word until it has read a clause or an inner statement.
        if !matches!(self.site.task, Task::Statement { word, .. } if word == self.site.span) {
            self.site.span = self.parser.previous();
        }
        Ok(())
    }

    /// `(ACCEPT) ( token -- flag )`
    fn accept(&mut self) -> Result<(), Throw> {
        let token = self.pop_token()?;
        let found = self.parser.accept_symbol(token);
        if found {
            self.site.span = self.parser.previous();
        }
        self.forth.push_flag(found)
    }

    /// `STATEMENT-NEXT? ( -- flag )` is false before a declaration or the end of a block.
    fn statement_next(&mut self) -> Result<(), Throw> {
        self.forth.push_flag(self.parser.at_statement())
    }

    /// `CONDITION ( -- )`
    fn read_condition(&mut self) -> Result<(), Throw> {
        let operand = syntax::condition(self);
        self.set_condition(operand);
        Ok(())
    }

    /// `OPERAND ( -- )` reads the right operand of `&&` or `||` as a condition.
    fn operand(&mut self) -> Result<(), Throw> {
        let Task::Logic(op, None) = self.site.task else {
            return Err(misuse("operand", "only once, in `&&` or `||`"));
        };
        let right = syntax::right_operand(self, op);
        self.site.task = Task::Logic(op, Some(self.set_condition(right)));
        Ok(())
    }

    /// `CONSTANT-EXPRESSION ( -- n flag )` works out an int. The flag is false after an error.
    fn constant_expression(&mut self) -> Result<(), Throw> {
        let operand = syntax::constant(self);
        let number = self.checker.int_constant(operand, "this constant");
        self.forth.push(number.unwrap_or(0).into())?;
        self.forth.push_flag(number.is_some())
    }

    /// `STATEMENT ( -- )`
    fn inner_statement(&mut self) -> Result<(), Throw> {
        syntax::statement(self);
        self.site.span = self.parser.previous();
        Ok(())
    }

    /// `BLOCK-ITEMS ( -- )`
    fn block_items(&mut self) -> Result<(), Throw> {
        syntax::block_items(self);
        self.site.span = self.parser.previous();
        Ok(())
    }

    /// `LOOP-SETUP ( -- )`
    fn loop_setup(&mut self) -> Result<(), Throw> {
        syntax::loop_setup(self);
        self.site.span = self.parser.previous();
        Ok(())
    }

    /// `CLAUSES ( -- )`
    fn clauses(&mut self) -> Result<(), Throw> {
        syntax::clauses(self);
        Ok(())
    }

    /// `RESULT ( -- )`
    fn result(&mut self) -> Result<(), Throw> {
        let value = syntax::result(self).map(|value| self.settle(value));
        self.checker.return_(value, self.site.span);
        self.forth.unreachable();
        Ok(())
    }

    /// `ENTER-SCOPE ( -- )`
    fn enter_scope(&mut self) -> Result<(), Throw> {
        if !matches!(self.site.task, Task::Statement { .. }) {
            return Err(misuse("enter-scope", "only in a statement"));
        }
        self.checker.enter_scope();
        Ok(())
    }

    /// `LEAVE-SCOPE ( -- )`
    fn leave_scope(&mut self) -> Result<(), Throw> {
        if !matches!(self.site.task, Task::Statement { scopes, .. } if scopes < self.checker.scope_depth())
        {
            return Err(misuse("leave-scope", "only after the same word's `enter-scope`"));
        }
        self.checker.leave_scope();
        Ok(())
    }

    /// `YIELD ( n -- )` sets the number that `TRUTH-VALUE` gives on this branch.
    fn yield_(&mut self) -> Result<(), Throw> {
        let Task::Truth(slot) = self.site.task else {
            return Err(misuse("yield", "only in `truth-value`"));
        };
        let truth = self.forth.pop()?;
        self.checker.set_truth(slot, truth as i32, self.site.span);
        Ok(())
    }

    /// `OUTSIDE-LOOP ( -- )` reports that the statement needs a loop around it.
    fn outside_loop(&mut self) -> Result<(), Throw> {
        self.checker.outside_loop(self.site.span);
        Ok(())
    }

    /// `REFUSE ( c-addr u -- )` reports an error in the statement read so far, and goes on.
    fn refuse(&mut self) -> Result<(), Throw> {
        let span = self.parser.since(self.word_span());
        let message = self.forth.string()?;
        self.checker.error(Code::RefusedByWord.error(span, message));
        Ok(())
    }
}

/// The error for a word that is run where it may not be.
#[cold]
pub(super) fn misuse(word: &str, rule: &str) -> Throw {
    Throw::diagnosed(Code::FaultyWord.error(Span::NONE, format!("`{word}` may run {rule}")))
}

//! Compiles each construct as it is read, with no tree and no second look.
//!
//! Statements and short circuits are the words of `words/sysy.fs`. Nothing here makes a
//! branch, or knows what shape any statement has.

mod actions;
mod cells;
mod labels;
mod values;
mod words;

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use web_time::{Duration, Instant};

use super::check::{Checker, Operand};
use super::compilation::{Compilation, Statistics};
use super::limits;
use super::options::Options;
use super::skipped::unset_skipped_variables;
use super::syntax::{self, Kind, Logic, Name, Parser};
use crate::control::{Condition, Test};
use crate::diagnostic::{Code, Diagnostic};
use crate::forth::{self, Client, Forth, Throw, Xt};
use crate::ir::{self, Func, Module, Slot};
use crate::source::{SourceFile, Sources, Span, Symbol};
use crate::threaded;
use cells::{Switches, Values};

/// Each function is added to `code` as it ends, if that is given.
pub fn compile(
    sources: &mut Sources,
    file: &Arc<SourceFile>,
    options: &Options,
    code: Option<&mut threaded::Code>,
) -> Compilation {
    let started = Instant::now();
    let mut pass = match SinglePass::load(sources, file, options) {
        Ok(pass) => SinglePass { code, ..pass },
        Err(diagnostic) => return Compilation::refused(*diagnostic),
    };
    // The words that have been loaded so far are counted below, with the rest.
    let starting_time = started.elapsed().saturating_sub(pass.forth.loading_time());
    if options.trace {
        pass.forth.start_trace();
    }
    syntax::program(&mut pass);
    *sources = pass.forth.sources().clone();
    let (trace, statistics) =
        (pass.forth.take_trace().unwrap_or_default(), pass.statistics.unwrap_or_default());
    let (loading_time, ending) = (pass.forth.loading_time(), Instant::now());
    drop(pass.forth);
    let startup_time = starting_time + loading_time + ending.elapsed();
    let mut compilation =
        Compilation { trace, statistics, startup_time, ..pass.checker.finish(pass.parser) };
    if let (Some(module), Some(uses)) = (&mut compilation.module, &pass.uses) {
        match verify(module, uses) {
            Ok(()) => module.functions.values_mut().for_each(unset_skipped_variables),
            Err(error) => {
                compilation.module = None;
                compilation.diagnostics.push(*error);
            }
        }
    }
    compilation
}

/// The names of the statements that `options.words` leave defined; none if there is no such file.
pub fn statement_names(
    sources: &mut Sources,
    file: &Arc<SourceFile>,
    options: &Options,
) -> Result<Vec<String>, Box<Diagnostic>> {
    if options.words.is_empty() {
        return Ok(Vec::new());
    }
    let mut pass = SinglePass::load(sources, file, options)?;
    let defined = pass.statements.iter().filter(|(_, word)| word.is_some());
    Ok(defined.map(|(name, _)| pass.parser.names()[name].to_owned()).collect())
}

/// The parser, the checker and Forth, which call one another as the text is read.
struct SinglePass<'s> {
    parser: Parser<'s>,
    checker: Checker<'s>,
    forth: Forth,
    /// The word that compiles each statement, by its first token.
    statements: SecondaryMap<Symbol, Option<Xt>>,
    /// The words `&&` and `||`, in the order of [`Logic`].
    short_circuits: [Option<Xt>; 2],
    /// The word `truth-value`.
    truth_word: Option<Xt>,
    /// The last word before those of the user's files, if there are any.
    last_own_word: Option<Xt>,

    /// What the innermost running word is compiling.
    site: WordUse,
    /// How many words are running inside one another.
    running: u32,
    /// The condition just compiled. An operand that has branched stands for it.
    condition: Option<Condition>,
    values: Values,
    switches: Switches,
    in_function: bool,
    /// How many parsing words have run since the parser got stuck.
    futile_words: u32,

    /// What takes each function as it ends, if not the module.
    code: Option<&'s mut threaded::Code>,
    statistics: Option<SecondaryMap<Func, Statistics>>,
    /// When the open function began, and Forth's loading time then.
    started: Option<(Instant, Duration)>,
    /// Each statement's word and extent, kept while users' words may build invalid IR.
    uses: Option<Vec<(Symbol, Span)>>,
}

/// One run of a word.
#[derive(Debug, Clone, Copy)]
struct WordUse {
    /// The word's own token. After a clause or an inner statement, the last token read.
    span: Span,
    task: Task,
}

/// What a word was run for.
#[derive(Debug, Clone, Copy)]
enum Task {
    None,
    /// A statement, which may leave no scope that was open at this depth.
    Statement {
        word: Span,
        scopes: usize,
    },
    /// `&&` or `||`, and the right operand once it has been read.
    Logic(Logic, Option<Operand>),
    /// `truth-value`, and where it puts the number.
    Truth(Slot),
}

impl<'s> SinglePass<'s> {
    /// Starts Forth, and loads the words.
    fn load(
        sources: &mut Sources,
        file: &'s SourceFile,
        options: &Options,
    ) -> Result<Self, Box<Diagnostic>> {
        let forth = if options.words.is_empty() {
            Forth::kernel(sources.clone())
        } else {
            Forth::standard(sources.clone(), forth::Options::default())
        };
        let mut pass = SinglePass {
            parser: Parser::new(file, options),
            checker: Checker::new(file, options),
            forth: forth.map_err(explain)?,
            statements: SecondaryMap::new(),
            short_circuits: [None; 2],
            truth_word: None,
            last_own_word: None,
            site: WordUse { span: Span::NONE, task: Task::None },
            running: 0,
            condition: None,
            values: Values::default(),
            switches: Switches::default(),
            in_function: false,
            futile_words: 0,
            code: None,
            statistics: options.statistics.then(SecondaryMap::new),
            started: None,
            uses: (!options.words.is_empty()).then(Vec::new),
        };
        let loaded = pass.load_words(options);
        *sources = pass.forth.sources().clone();
        loaded.map(|()| pass).map_err(explain)
    }

    fn has_errors(&self) -> bool {
        self.checker.has_errors() || self.parser.has_mistakes()
    }

    /// Runs a word, and returns its task as the word left it.
    fn run(&mut self, word: Xt, span: Span, task: Task) -> Task {
        let outer = std::mem::replace(&mut self.site, WordUse { span, task });
        self.running += 1;
        match limits::descend(self.running, || self.execute(word)) {
            Some(Ok(())) => {}
            Some(Err(throw)) => self.abort(throw),
            None => self.parser.halt(limits::out_of_memory(span)),
        }
        self.running -= 1;
        std::mem::replace(&mut self.site, outer).task
    }

    /// A word that has failed once would fail at each use, so nothing more is compiled.
    #[cold]
    fn abort(&mut self, throw: Throw) {
        if let Some(error) = throw.into_diagnostic() {
            self.parser.halt(error.code(Code::FaultyWord));
        }
    }

    /// Compiles the statement that comes next, by running its word.
    fn statement(&mut self, word: Xt) {
        let Name { symbol, span } = self.parser.statement_word();
        let (scopes, had_condition) = (self.checker.scope_depth(), self.condition.is_some());
        self.run(word, span, Task::Statement { word: span, scopes });
        if self.checker.scope_depth() != scopes && !self.parser.has_halted() {
            self.blame(symbol, span, "opens a scope that it does not close");
        }
        let whole = self.parser.since(span);
        self.checker.rule_statement(symbol, whole);
        if let Some(uses) = &mut self.uses {
            uses.push((symbol, whole));
            // An expression with an error in it may have left its condition behind.
            if self.condition.is_some() && !had_condition && !self.has_errors() {
                self.blame(symbol, span, "compiles a condition that nothing tests");
            }
        }
    }

    /// A statement starts with a name that is no statement. If it is no function either, and
    /// the user's Forth defines it, then it went into the wrong word list.
    #[cold]
    fn refuse_misplaced_word(&mut self) {
        let first = self.parser.peek();
        let (name, text) = (first.name(), self.parser.text(first.span));
        if first.kind != Kind::Name || self.forth.find(text) <= self.last_own_word {
            return;
        }
        self.checker.look_ahead_for(name, &mut self.parser);
        if !self.checker.is_function(name) && !self.parser.at_assignment() {
            let message = format!("`{text}` is a Forth word, but not a statement");
            let help = "write `statements set-current` before its definition in the words file";
            self.parser.fail(Code::WrongWordList.error(name.span, message).help(help));
        }
    }

    /// Reports what a word has done wrong, and stops.
    #[cold]
    fn blame(&mut self, word: Symbol, span: Span, fault: &str) {
        let message = format!("the word `{}` {fault}", &self.parser.names()[word]);
        self.parser.halt(Code::FaultyWord.error(span, message).label("while it compiled this"));
    }

    /// Makes an operand the condition that the next `IF` or `UNTIL` tests.
    fn set_condition(&mut self, operand: Operand) -> Operand {
        if operand.has_branched() {
            return operand;
        }
        let operand = self.checker.condition(operand);
        self.condition = Some(Condition::new(match self.checker.test(&operand) {
            (int, true) => Test::Value(int),
            (int, false) => Test::Not(int),
        }));
        operand
    }

    /// An operand that the checker can take: one that has no open branches.
    fn settle(&mut self, operand: Operand) -> Operand {
        if operand.has_branched() { self.truth_value(operand) } else { operand }
    }

    /// Joins the branches of a condition, and gives its 1 or 0.
    #[inline(never)]
    fn truth_value(&mut self, condition: Operand) -> Operand {
        let slot = self.checker.truth_slot(condition.span);
        if let Some(word) = self.truth_word {
            self.run(word, condition.span, Task::Truth(slot));
        }
        self.checker.truth_in(slot, condition)
    }
}

/// The error for words that could not be loaded.
fn explain(throw: Throw) -> Box<Diagnostic> {
    let unexplained = || Code::FaultyWord.error(Span::NONE, "the words could not be loaded");
    Box::new(throw.into_diagnostic().unwrap_or_else(unexplained).code(Code::FaultyWord))
}

/// Blames invalid IR on the word of the innermost statement around it.
fn verify(module: &Module, uses: &[(Symbol, Span)]) -> Result<(), Box<Diagnostic>> {
    let Err(invalid) = ir::verify(module) else { return Ok(()) };
    let around = uses.iter().find(|(_, whole)| whole.contains(invalid.span));
    let culprit = around
        .map_or("a word".to_owned(), |&(word, _)| format!("the word `{}`", &module.names[word]));
    let error = Code::FaultyWord.error(invalid.span, format!("{culprit} builds invalid IR"));
    Err(Box::new(error.label(invalid.reason).help("`syforth trace` shows what each word did")))
}

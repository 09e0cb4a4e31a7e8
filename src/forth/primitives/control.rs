//! The words of the control-flow stack. They emit into the open Forth definition, or
//! else into the client's function, and never look at `STATE`.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::{Action, Primitive, host};
use crate::control::{self, Condition, Control, Kind, Lot, Mismatch, Site, Test};
use crate::forth::{Forth, Throw, throw};
use crate::ir::{Builder, Stack};
use crate::source::{Interner, Span, Symbol};
use crate::threaded::{Fault, Machine};
use ControlWord::*;

const fn word(name: &'static str, word: ControlWord) -> Primitive {
    Primitive::new(name, Action::Control(word))
}

pub const WORDS: &[Primitive] = &[
    word("if", If).compiling(),
    word("ahead", Ahead).compiling(),
    word("then", Then).compiling(),
    word("begin", Begin(Kind::Dest)).compiling(),
    word("again", Again).compiling(),
    word("until", Until(Kind::Dest)).compiling(),
    word("(do)", Begin(Kind::DoDest)),
    word("(loop)", Until(Kind::DoDest)),
    word("cs-pick", Pick),
    word("cs-roll", Roll),
    word("cs-drop", Drop),
    word("scope", Scope).compiling(),
    word("endscope", EndScope).compiling(),
    word("unreachable", Unreachable).immediate(),
    word("assume-live", AssumeLive).immediate(),
    word("gather", Gather),
    word("gather-at", GatherAt),
    word("gathering?", IsGathering),
    word("park", Park),
    word("land", Land),
    word("opposite", Opposite),
    word("when-true", When(true)),
    word("when-false", When(false)),
    word("(label)", Label),
    host("label", label).compiling(),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ControlWord {
    If,
    Ahead,
    Then,
    Begin(Kind),
    Again,
    Until(Kind),
    Pick,
    Roll,
    Drop,
    Scope,
    EndScope,
    Unreachable,
    AssumeLive,
    Gather,
    GatherAt,
    IsGathering,
    Park,
    Land,
    Opposite,
    When(bool),
    Label,
    /// Takes the defstart.
    Finish,
}

/// The client's function, and where in its source it has got to.
pub struct Target<'a> {
    pub builder: &'a mut Builder,
    pub names: &'a mut Interner,
    pub span: Span,
    pub condition: &'a mut Option<Condition>,
}

/// The names given to `LABEL`, and what the client's interner calls them.
#[derive(Debug, Default)]
pub struct Labels {
    names: Vec<Symbol>,
    in_client: SecondaryMap<Symbol, PackedOption<Symbol>>,
}

impl Labels {
    fn find(
        &mut self,
        number: i64,
        own: &Interner,
        client: Option<&mut Interner>,
    ) -> Option<Symbol> {
        let name = *self.names.get(number as usize)?;
        let Some(client) = client else { return Some(name) };
        if self.in_client[name].is_none() {
            self.in_client[name] = client.intern(&own[name]).into();
        }
        self.in_client[name].expand()
    }
}

/// `LABEL ( "name" -- )` compiles code that names the block just opened.
fn label(forth: &mut Forth) -> Result<(), Throw> {
    let name = forth.parse_name()?;
    let (name, _) = forth.intern_name(&name)?;
    forth.compile_literal(forth.host.labels.names.len() as i64)?;
    forth.host.labels.names.push(name);
    forth.compile_primitive("(label)")
}

enum Failure {
    Mismatch(Mismatch),
    Throw(Throw),
}

impl From<Mismatch> for Failure {
    fn from(mismatch: Mismatch) -> Self {
        Failure::Mismatch(mismatch)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Failure::Throw(fault.into())
    }
}

impl Forth {
    pub(in crate::forth) fn control_word(
        &mut self,
        word: ControlWord,
        name: &'static str,
        client: Option<&mut Target>,
    ) -> Result<(), Throw> {
        let client = client.filter(|_| self.definition.is_none() && self.control.is_open());
        let mut flag = None;
        if client.is_none() {
            self.make_room()?;
            if let If | Until(_) = word {
                flag = Some(Condition::new(Test::Value(self.compile_pop())));
            }
        }
        let (builder, names, span, condition, label) = match client {
            Some(it) => (&mut *it.builder, Some(&mut *it.names), it.span, &mut *it.condition, None),
            None => (&mut self.builder, None, self.span, &mut flag, Some(self.word)),
        };
        let mut site = Site { builder, span, word: self.word, label };
        let label = |number| self.host.labels.find(number, &self.code.module.names, names);
        let outcome = run(word, &mut self.control, &mut self.machine, &mut site, condition, label);
        self.observe(name);
        // As after `?DUP` or `FIND`, the depth may depend on the flag.
        if matches!(word, If | Until(_)) && std::mem::take(&mut self.uncertain) {
            self.control.forget_depth();
        }
        outcome.map_err(|failure| match failure {
            Failure::Throw(throw) => throw,
            Failure::Mismatch(mismatch) => {
                let (word, names) = (self.name(self.word), &self.code.module.names);
                let diagnostic = self.control.explain(mismatch, self.cells(), word, span, names);
                Throw::with(throw::MISMATCH, diagnostic)
            }
        })
    }

    /// Hands the trace and the warnings what a primitive has just done.
    #[inline]
    pub(in crate::forth) fn observe(&mut self, primitive: &'static str) {
        if self.control.is_tracing() {
            self.control.observe(primitive, self.machine.cells(Stack::Data));
        }
        if let Some(warnings) = &mut self.warnings {
            warnings.extend(self.control.take_warnings().into_iter().map(|it| it.to_diagnostic()));
        }
    }
}

/// An entry stays on the stack until it has been accepted, so that a mismatch can show it.
#[inline]
fn run(
    word: ControlWord,
    control: &mut Control,
    machine: &mut Machine,
    site: &mut Site,
    condition: &mut Option<Condition>,
    label: impl FnOnce(i64) -> Option<Symbol>,
) -> Result<(), Failure> {
    let operand = match word {
        Pick | Roll | Gather | GatherAt | IsGathering | Park | Land | Label => {
            machine.pop(Stack::Data)?
        }
        _ => 0,
    };
    let lot = if operand == 0 { Lot::Breaks } else { Lot::Continues };
    let top = machine.cells(Stack::Data).last().copied().unwrap_or_default();
    let mut pending = || condition.take().ok_or(Mismatch::NoCondition);
    let change = match word {
        If => Change::Push(control.if_(site, pending()?)),
        Ahead => Change::Push(control.ahead(site)),
        Begin(kind) => Change::Push(control.begin(site, kind)),
        Scope => Change::Push(control.scope(site)),
        IsGathering => Change::Push(-i64::from(control.is_gathering(lot))),
        Then => control.then(site, top).and(Ok(Change::Pop))?,
        Again => control.again(site, top).and(Ok(Change::Pop))?,
        Until(kind) => control.until(site, top, kind, pending()?).and(Ok(Change::Pop))?,
        Drop => control.shuffle(site, control::Action::Drop, top).and(Ok(Change::Pop))?,
        EndScope => control.end_scope(site, top).and(Ok(Change::Pop))?,
        Park => control.park(site, lot, top).and(Ok(Change::Pop))?,
        Finish => control.finish(site, top).and(Ok(Change::Pop))?,
        When(outcome) => {
            let condition = condition.as_mut().ok_or(Mismatch::NoCondition)?;
            control.attach(site, top, condition, outcome).and(Ok(Change::Pop))?
        }
        AssumeLive => control.assume_live(top).and(Ok(Change::None))?,
        GatherAt => control.gather_at(lot, top).and(Ok(Change::None))?,
        Land => control.land(site, lot).and(Ok(Change::None))?,
        Gather => {
            control.gather(lot);
            Change::None
        }
        Unreachable => {
            control.unreachable();
            Change::None
        }
        Opposite => {
            condition.as_mut().ok_or(Mismatch::NoCondition)?.negate();
            Change::None
        }
        Pick => {
            let entry = reach(machine, operand)?[0];
            control.shuffle(site, control::Action::Pick(operand as u32), entry)?;
            Change::Push(entry)
        }
        Roll => {
            let cells = reach(machine, operand)?;
            control.shuffle(site, control::Action::Roll(operand as u32), cells[0])?;
            cells.rotate_left(1);
            Change::None
        }
        Label => {
            let label = label(operand);
            if let Some(block) = site.builder.current() {
                site.builder.function_mut().blocks[block].label = label.into();
            }
            Change::None
        }
    };
    match change {
        Change::Push(cell) => machine.push(Stack::Data, cell)?,
        Change::Pop => drop(machine.pop(Stack::Data)?),
        Change::None => {}
    }
    Ok(())
}

/// What is left to do to the data stack.
enum Change {
    Push(i64),
    Pop,
    None,
}

/// The cell this far below the top, and those above it.
fn reach(machine: &mut Machine, depth: i64) -> Result<&mut [i64], Mismatch> {
    let cells = machine.cells_mut(Stack::Data);
    let at = cells.len().checked_sub((depth as usize).saturating_add(1));
    Ok(&mut cells[at.ok_or(Mismatch::NoEntry)?..])
}

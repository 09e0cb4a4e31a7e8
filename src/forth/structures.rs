//! What each control word does to the control-flow stack, whose entries are data cells.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::throw::Throw;
use crate::control::{self, Condition, Control, Kind, Lot, Mismatch, Site};
use crate::ir::{Builder, Stack};
use crate::source::{Interner, Span, Symbol};
use crate::threaded::{Fault, Machine};
use ControlWord::*;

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
    pub names: Vec<Symbol>,
    in_client: SecondaryMap<Symbol, PackedOption<Symbol>>,
}

impl Labels {
    pub fn find(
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

pub enum Failure {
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

/// An entry stays on the stack until it has been accepted, so that a mismatch can show it.
#[inline]
pub fn run(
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

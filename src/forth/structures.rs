//! What each control word does to the control-flow stack, whose entries are data cells.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::throw::Throw;
use crate::control::{self, Condition, Control, Cursor, Kind, Lot, Mismatch};
use crate::ir::{Builder, Stack};
use crate::source::{Interner, Span, Symbol};
use crate::threaded::{Fault, ForthMemory, Machine};
use ControlWord::*;

/// A primitive of `primitives/control.rs`. [`Control`] has a method for each.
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
pub struct ClientCode<'a> {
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
    /// The label of this number, as a symbol of the client's if there is one.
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

/// Why a control word has failed. A mismatch has yet to be explained.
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

/// `condition` is what `IF` and `UNTIL` test, and `label` looks up the operand of `(LABEL)`.
///
/// An entry stays on the stack until it has been accepted, so that a mismatch can show it.
pub fn run(
    word: ControlWord,
    control: &mut Control,
    machine: &mut Machine,
    cursor: &mut Cursor,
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
    match word {
        If => machine.push(Stack::Data, control.if_(cursor, pending()?))?,
        Ahead => machine.push(Stack::Data, control.ahead(cursor))?,
        Begin(kind) => machine.push(Stack::Data, control.begin(cursor, kind))?,
        Scope => machine.push(Stack::Data, control.scope(cursor))?,
        IsGathering => machine.push(Stack::Data, -i64::from(control.is_gathering(lot)))?,
        Then => control.then(cursor, top)?,
        Again => control.again(cursor, top)?,
        Until(kind) => control.until(cursor, top, kind, pending()?)?,
        Drop => control.shuffle(cursor, control::Action::Drop, top)?,
        EndScope => control.end_scope(cursor, top)?,
        Park => control.park(cursor, lot, top)?,
        Finish => control.finish(cursor, top)?,
        When(outcome) => {
            let condition = condition.as_mut().ok_or(Mismatch::NoCondition)?;
            control.attach(cursor, top, condition, outcome)?;
        }
        AssumeLive => control.assume_live(top)?,
        GatherAt => control.gather_at(lot, top)?,
        Land => control.land(cursor, lot)?,
        Gather => control.gather(lot),
        Unreachable => control.unreachable(),
        Opposite => condition.as_mut().ok_or(Mismatch::NoCondition)?.negate(),
        Pick => {
            let entry = reach(machine, Stack::Data, operand).ok_or(Mismatch::NoEntry)?[0];
            control.shuffle(cursor, control::Action::Pick(operand as u32), entry)?;
            machine.push(Stack::Data, entry)?;
        }
        Roll => {
            let cells = reach(machine, Stack::Data, operand).ok_or(Mismatch::NoEntry)?;
            control.shuffle(cursor, control::Action::Roll(operand as u32), cells[0])?;
            cells.rotate_left(1);
        }
        Label => {
            let label = label(operand);
            if let Some(block) = cursor.builder.current() {
                cursor.builder.function_mut().blocks[block].label = label.into();
            }
        }
    }
    // These have used up the entry on top.
    if matches!(word, Then | Again | Until(_) | Drop | EndScope | Park | Finish | When(_)) {
        machine.pop(Stack::Data)?;
    }
    Ok(())
}

/// The cell this far below the top of a stack, and those above it.
pub fn reach(memory: &mut ForthMemory, stack: Stack, depth: i64) -> Option<&mut [i64]> {
    let cells = memory.cells_mut(stack);
    let at = cells.len().checked_sub(usize::try_from(depth).ok()?.checked_add(1)?)?;
    Some(&mut cells[at..])
}

//! Where origs wait for their loop to end, so that leaving a loop costs the same under
//! any number of open `IF`s.

use super::entry::Origs;
use super::{Action, Control, Cursor, Kind, Mismatch, Parking};
use crate::ir::Block;

/// A place where origs wait for the end of a loop, or of one of its turns.
/// Each lot nests on its own, which lets `continue` pass a `switch`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lot {
    /// For `LEAVE` and `break`.
    Breaks,
    /// For `ENDOF` and `continue`.
    Continues,
}

/// What one open loop has in a lot.
#[derive(Debug)]
pub(super) enum Gathering {
    /// The target comes later.
    Waiting(Origs),
    /// The target is a dest, so an orig is resolved as soon as it is parked.
    At(Block),
}

/// How much was open at some point, to return to after an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mark {
    lots: [u32; 2],
    height: u32,
}

impl Control {
    /// `GATHER ( lot -- )` starts to collect origs for a place that comes later.
    pub fn gather(&mut self, lot: Lot) {
        self.lots[lot as usize].push(Gathering::Waiting(Origs::default()));
    }

    /// `GATHER-AT ( dest lot -- dest )` starts to collect origs for a dest.
    pub fn gather_at(&mut self, lot: Lot, dest: i64) -> Result<(), Mismatch> {
        let (_, target) = self.dest(dest, Kind::Dest)?;
        self.lots[lot as usize].push(Gathering::At(target));
        Ok(())
    }

    /// `GATHERING? ( lot -- flag )`
    pub fn is_gathering(&self, lot: Lot) -> bool {
        !self.lots[lot as usize].is_empty()
    }

    /// `PARK ( orig lot -- )` hands an orig to the innermost gathering.
    pub fn park(&mut self, cursor: &mut Cursor, lot: Lot, orig: i64) -> Result<(), Mismatch> {
        let id = self.expect(orig, Kind::LiveOrig)?;
        if !self.is_gathering(lot) {
            return Err(Mismatch::NoLoop(lot));
        }
        let origs = self.take_origs(orig)?;
        let innermost = match self.lots[lot as usize].pop().ok_or(Mismatch::NoLoop(lot))? {
            Gathering::Waiting(earlier) => {
                self.record(cursor, Action::Park(Parking::Lot(lot)), id);
                Gathering::Waiting(self.append(earlier, origs))
            }
            Gathering::At(target) => {
                self.resolve(cursor, origs, target, |_, _| {});
                Gathering::At(target)
            }
        };
        self.lots[lot as usize].push(innermost);
        Ok(())
    }

    /// `LAND ( lot -- )` ends the innermost gathering. The origs that wait in it branch here.
    pub fn land(&mut self, cursor: &mut Cursor, lot: Lot) -> Result<(), Mismatch> {
        let innermost = self.lots[lot as usize].pop().ok_or(Mismatch::NoLoop(lot))?;
        let Gathering::Waiting(origs) = innermost else { return Ok(()) };
        // A block that has just been opened will do, but nothing may branch to the entry.
        let function = cursor.builder.function();
        let here = match cursor.builder.current() {
            Some(block) if function.insts(block).is_empty() && block != function.entry() => block,
            _ => cursor.open_block(),
        };
        self.arrive(cursor, origs, here);
        Ok(())
    }

    pub fn mark(&self) -> Mark {
        Mark { lots: [0, 1].map(|lot| self.lots[lot].len() as u32), height: self.height }
    }

    /// Whether the same gatherings are open as at `mark`.
    pub fn gathers_as_at(&self, mark: Mark) -> bool {
        self.mark().lots == mark.lots
    }

    /// Drops what was opened since `mark`. The origs are not reported as unresolved.
    pub fn rewind(&mut self, mark: Mark) {
        for (lot, length) in self.lots.iter_mut().zip(mark.lots) {
            lot.truncate(length as usize);
        }
        (self.height, self.damaged) = (mark.height, true);
    }
}

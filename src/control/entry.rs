//! Entries, the cells that stand for them, and lists of origs.

use std::fmt;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, entity_impl};

use super::{Action, Control, Cursor, Depth, Locals, Mismatch};
use crate::ir::{Block, Hole};
use crate::source::{Span, Symbol};

/// The four fields of an entry, and where it came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    /// Which words may take it.
    pub kind: Kind,
    /// Its place in the code.
    pub address: Address,
    /// The locals visible where it was pushed.
    pub(super) locals: Locals,
    /// The stack state where it was pushed. SysY has none.
    pub depth: Option<Depth>,
    /// The word in the source that pushed it.
    pub word: Symbol,
    /// Where that word stands.
    pub span: Span,
}

/// What an entry stands for. The names are gforth's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The start of the definition.
    Defstart,
    /// A forward branch that waits for its target.
    LiveOrig,
    /// The same, for a branch that is never taken.
    DeadOrig,
    /// The target of a branch back.
    Dest,
    /// The start of a counted loop.
    DoDest,
    /// The start of a scope of locals.
    Scopestart,
}

impl Kind {
    /// The name in a trace.
    pub fn name(self) -> &'static str {
        ["defstart", "live-orig", "dead-orig", "dest", "do-dest", "scopestart"][self as usize]
    }

    /// The name in a message, where liveness is beside the point.
    pub(super) fn noun(self) -> &'static str {
        if self.is_orig() { "orig" } else { self.name() }
    }

    /// Whether it is an orig, live or dead.
    pub fn is_orig(self) -> bool {
        matches!(self, Kind::LiveOrig | Kind::DeadOrig)
    }

    pub(super) fn fits(self, wanted: Kind) -> bool {
        self == wanted || self.is_orig() && wanted.is_orig()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The place in the code that an entry remembers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Address {
    /// A defstart, a scopestart, or the orig of a test that always holds.
    None,
    /// The branch that an orig will patch.
    Hole(Hole),
    /// The target that a dest marks.
    Block(Block),
}

/// An entry's place in the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Id(u32);
entity_impl!(Id, "entry");

/// An entry in the table, with its links as an orig.
#[derive(Debug)]
pub(super) struct Record {
    pub entry: Entry,
    pub status: Status,
    /// The next orig of the list that this one is in.
    pub next: PackedOption<Id>,
    /// The end of the list that this orig heads while it is on the stack.
    last: Id,
}

/// How far an orig has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Open,
    /// In a list, and off the stack.
    Taken,
    Resolved,
}

/// Origs that will all get one target, linked through their records.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Origs {
    /// The first and the last.
    ends: Option<(Id, Id)>,
    /// Whether any of them may be taken.
    live: bool,
}

impl Origs {
    pub fn first(&self) -> Option<Id> {
        self.ends.map(|(first, _)| first)
    }
}

/// Handles start here, far from any number or address that a program is likely to hold.
const FIRST_HANDLE: i64 = 0x0C5 << 48;

impl Control {
    /// The entry that a cell stands for.
    pub fn entry(&self, cell: i64) -> Option<Entry> {
        self.id(cell).map(|id| self.records[id].entry)
    }

    pub(super) fn id(&self, cell: i64) -> Option<Id> {
        // A cell below this definition's first handle wraps around to a huge index.
        let index = (cell.wrapping_sub(FIRST_HANDLE) as u64).wrapping_sub(self.retired);
        if index < self.records.len() as u64 { Some(Id::new(index as usize)) } else { None }
    }

    /// Makes an entry, and returns the cell for Forth to push.
    pub(super) fn push(&mut self, cursor: &Cursor, kind: Kind, address: Address) -> i64 {
        let (locals, depth) = (self.visible, self.depth);
        let entry = Entry { kind, address, locals, depth, word: cursor.word, span: cursor.span };
        let last = self.records.next_key();
        let id = self.records.push(Record { entry, status: Status::Open, next: None.into(), last });
        self.grow();
        self.record(cursor, Action::Push, id);
        FIRST_HANDLE + (self.retired + id.index() as u64) as i64
    }

    /// Pushes an orig that also stands for `others`.
    pub(super) fn push_orig(&mut self, cursor: &Cursor, address: Address, others: Origs) -> i64 {
        let live = others.live || !self.dead && address != Address::None;
        let id = self.records.next_key();
        let orig = self.push(cursor, if live { Kind::LiveOrig } else { Kind::DeadOrig }, address);
        if let Some((first, last)) = others.ends {
            (self.records[id].next, self.records[id].last) = (first.into(), last);
        }
        orig
    }

    pub(super) fn grow(&mut self) {
        self.height += 1;
        self.statistics.deepest = self.statistics.deepest.max(self.height);
    }

    /// Forth can copy an entry unseen with `DUP`, so more may be taken than were counted.
    pub(super) fn shrink(&mut self) {
        self.height = self.height.saturating_sub(1);
    }

    pub(super) fn expect(&self, cell: i64, wanted: Kind) -> Result<Id, Mismatch> {
        let fits = |&id: &Id| self.records[id].entry.kind.fits(wanted);
        self.id(cell).filter(fits).ok_or(Mismatch::Expected(wanted))
    }

    /// Takes an orig off the stack, with the list that it heads. This can happen only once.
    pub(super) fn take_origs(&mut self, orig: i64) -> Result<Origs, Mismatch> {
        let id = self.expect(orig, Kind::LiveOrig)?;
        let record = &mut self.records[id];
        if record.status != Status::Open {
            return Err(Mismatch::ResolvedTwice(record.entry));
        }
        record.status = Status::Taken;
        let (last, live) = (record.last, record.entry.kind == Kind::LiveOrig);
        self.shrink();
        Ok(Origs { ends: Some((id, last)), live })
    }

    /// The dest that a cell must stand for, and the block that it marks.
    pub(super) fn dest(&self, dest: i64, kind: Kind) -> Result<(Id, Block), Mismatch> {
        let id = self.expect(dest, kind)?;
        match self.records[id].entry.address {
            Address::Block(target) => Ok((id, target)),
            _ => Err(Mismatch::Expected(kind)),
        }
    }

    /// Joins two lists in constant time.
    pub(super) fn append(&mut self, front: Origs, back: Origs) -> Origs {
        let ends = match (front.ends, back.ends) {
            (Some((first, middle)), Some((next, last))) => {
                self.records[middle].next = next.into();
                Some((first, last))
            }
            (front, back) => front.or(back),
        };
        Origs { ends, live: front.live || back.live }
    }
}

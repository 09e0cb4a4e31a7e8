//! Entries, the cells that stand for them, and lists of origs.

use std::fmt;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, entity_impl};

use super::{Action, Control, Locals, Mismatch, Site};
use crate::ir::{Block, Hole};
use crate::source::{Span, Symbol};

/// The four fields of an entry, and where it came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub kind: Kind,
    pub address: Address,
    /// The locals visible where it was pushed.
    pub locals: Locals,
    /// The stack state where it was pushed. SysY has none.
    pub depth: Option<Depth>,
    /// The word in the source that pushed it.
    pub word: Symbol,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Defstart,
    LiveOrig,
    DeadOrig,
    Dest,
    DoDest,
    Scopestart,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["defstart", "live-orig", "dead-orig", "dest", "do-dest", "scopestart"][self as usize]
    }

    /// The name in a message, where liveness is beside the point.
    pub fn noun(self) -> &'static str {
        if self.is_orig() { "orig" } else { self.name() }
    }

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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Address {
    /// A defstart, a scopestart, or the orig of a test that always holds.
    None,
    /// The branch that an orig will patch.
    Hole(Hole),
    /// The target that a dest marks.
    Block(Block),
}

/// How many cells Forth's stacks have gained.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Depth {
    /// What `data` counts from: 0 for the start of the definition, and another number
    /// after each word whose effect is unknown.
    pub origin: u32,
    pub data: i32,
    /// Counted from the start of the definition.
    pub returns: i32,
}

impl Depth {
    /// The data stack's gain since the definition started, where that is known.
    pub fn known(self) -> Option<i32> {
        if self.origin == 0 { Some(self.data) } else { None }
    }
}

/// An entry's place in the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Id(u32);
entity_impl!(Id, "entry");

#[derive(Debug)]
pub(super) struct Record {
    pub entry: Entry,
    pub status: Status,
    /// The next orig of the list that this one is in.
    pub next: PackedOption<Id>,
    /// The end of the list that this orig heads while it is on the stack.
    last: Id,
}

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
    ends: Option<(Id, Id)>,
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

    /// Starts counting the data stack's depth afresh, after a word of unknown effect.
    pub fn forget_depth(&mut self) {
        if let Some(depth) = &mut self.depth {
            self.origins += 1;
            (depth.origin, depth.data) = (self.origins, 0);
        }
    }

    pub(super) fn id(&self, cell: i64) -> Option<Id> {
        let index = (cell.wrapping_sub(FIRST_HANDLE) as u64).wrapping_sub(self.retired);
        if index < self.records.len() as u64 { Some(Id::new(index as usize)) } else { None }
    }

    pub(super) fn push(&mut self, site: &Site, kind: Kind, address: Address) -> i64 {
        let (locals, depth) = (self.visible, self.depth);
        let entry = Entry { kind, address, locals, depth, word: site.word, span: site.span };
        let last = self.records.next_key();
        let id = self.records.push(Record { entry, status: Status::Open, next: None.into(), last });
        self.grow();
        self.record(site, Action::Push, id);
        FIRST_HANDLE + (self.retired + id.index() as u64) as i64
    }

    /// Pushes an orig that also stands for `others`.
    pub(super) fn push_orig(&mut self, site: &Site, address: Address, others: Origs) -> i64 {
        let live = others.live || !self.dead && address != Address::None;
        let id = self.records.next_key();
        let orig = self.push(site, if live { Kind::LiveOrig } else { Kind::DeadOrig }, address);
        if let Some((first, last)) = others.ends {
            (self.records[id].next, self.records[id].last) = (first.into(), last);
        }
        orig
    }

    pub(super) fn grow(&mut self) {
        self.height += 1;
        self.statistics.deepest = self.statistics.deepest.max(self.height);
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
        self.height = self.height.saturating_sub(1);
        Ok(Origs { ends: Some((id, record.last)), live: record.entry.kind == Kind::LiveOrig })
    }

    pub(super) fn dest(&self, dest: i64, kind: Kind) -> Result<(Id, Block), Mismatch> {
        let id = self.expect(dest, kind)?;
        match self.records[id].entry.address {
            Address::Block(target) => Ok((id, target)),
            _ => Err(Mismatch::Expected(kind)),
        }
    }

    pub(super) fn take_dest(&mut self, dest: i64, kind: Kind) -> Result<(Id, Block), Mismatch> {
        let found = self.dest(dest, kind)?;
        self.height = self.height.saturating_sub(1);
        Ok(found)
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

//! The control-flow stack: origs, dests, and the six primitives that every control
//! structure of both languages is made of.
//!
//! The stack itself is Forth's data stack. An entry is one cell there, a handle into the
//! table kept here, so this module takes and returns cells and leaves the moving to Forth.

mod condition;
mod entry;
mod locals;
mod lots;
mod mismatch;
mod trace;

use cranelift_entity::PrimaryMap;

pub use condition::{Condition, Test};
pub use entry::{Address, Depth, Entry, Kind};
pub use locals::{Local, Locals};
pub use lots::{Lot, Mark};
pub use mismatch::{Mismatch, Warning};
pub use trace::{Action, Definition, Extent, Parking, Step, Trace, Traced};

use crate::ir::{Arm, Block, Builder, Hole, Terminator};
use crate::source::{Span, Symbol};
use entry::{Id, Origs, Record, Status};

/// The entries of the definition being compiled, and what is known at the point reached.
#[derive(Debug, Default)]
pub struct Control {
    records: PrimaryMap<Id, Record>,
    /// How many entries earlier definitions made. Their cells are no longer handles.
    retired: u64,
    lots: [Vec<lots::Gathering>; 2],
    locals: locals::Tree,
    /// The locals visible here.
    visible: Locals,
    /// The depths of Forth's stacks here, if the compiler follows them.
    pub depth: Option<Depth>,
    /// The last [`Depth::origin`] given out.
    origins: u32,
    dead: bool,
    open: bool,
    /// Whether an error cut a control structure short.
    damaged: bool,
    /// How many entries are on the stack.
    height: u32,
    statistics: Statistics,
    warnings: Vec<Warning>,
    trace: Option<Box<trace::Recorder>>,
}

/// A definition that waits for a nested one to end.
#[derive(Debug)]
pub struct Suspended {
    control: Control,
    chapter: Option<trace::Chapter>,
}

impl Suspended {
    pub fn declares(&self, name: Option<Symbol>) -> bool {
        self.control.declared().any(|local| Some(local.name) == name)
    }
}

/// Where a primitive emits, and on whose behalf.
pub struct Site<'a> {
    pub builder: &'a mut Builder,
    pub span: Span,
    /// The word in the source, such as `while`.
    pub word: Symbol,
    /// The name of any block that the primitive opens.
    pub label: Option<Symbol>,
}

/// What compiling one definition took.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Statistics {
    /// Holes filled.
    pub backpatches: u32,
    /// The most entries that were on the stack at once.
    pub deepest: u32,
    /// The size of the table of entries.
    pub bytes: usize,
}

impl Control {
    /// Starts a definition, and returns its defstart.
    pub fn start(&mut self, site: &Site, name: Symbol, depth: Option<Depth>) -> i64 {
        self.abandon();
        (self.open, self.depth) = (true, depth);
        if let Some(recorder) = &mut self.trace {
            recorder.start(name, site.span);
        }
        self.push(site, Kind::Defstart, Address::None)
    }

    /// Ends a definition, in which every orig must have been resolved.
    pub fn finish(&mut self, site: &Site, defstart: i64) -> Result<(), Mismatch> {
        let id = self.expect(defstart, Kind::Defstart)?;
        let unresolved =
            |record: &&Record| record.entry.kind.is_orig() && record.status != Status::Resolved;
        if !self.damaged
            && let Some(record) = self.records.values().find(unresolved)
        {
            return Err(Mismatch::Unresolved(record.entry));
        }
        self.record(site, Action::Drop, id);
        self.open = false;
        Ok(())
    }

    /// What the definition has taken so far.
    pub fn statistics(&self) -> Statistics {
        Statistics { bytes: self.records.len() * size_of::<Record>(), ..self.statistics }
    }

    /// Forgets the definition being compiled.
    pub fn abandon(&mut self) {
        self.keep_locals();
        self.retired += self.records.len() as u64;
        self.records.clear();
        for lot in &mut self.lots {
            lot.clear();
        }
        self.locals.clear();
        (self.visible, self.depth, self.origins) = (Locals::NONE, None, 0);
        (self.open, self.dead, self.damaged, self.height) = (false, false, false, 0);
        self.statistics = Statistics::default();
    }

    /// Sets the open definition aside for one that is nested in it. Its entries count as mere
    /// numbers until it is resumed.
    pub fn suspend(&mut self) -> Suspended {
        let chapter = self.trace.as_mut().map(|recorder| recorder.take_chapter());
        let retired = self.retired + self.records.len() as u64;
        let nested = Control { retired, trace: self.trace.take(), ..Control::default() };
        Suspended { control: std::mem::replace(self, nested), chapter }
    }

    /// Forgets the nested definition, and goes on with the one around it.
    pub fn resume(&mut self, Suspended { control, chapter }: Suspended) {
        self.keep_locals();
        *self = Control { trace: self.trace.take(), ..control };
        if let Some((recorder, chapter)) = self.trace.as_mut().zip(chapter) {
            recorder.continue_chapter(chapter);
        }
    }

    /// Whether a definition is being compiled.
    pub fn is_open(&self) -> bool {
        self.open
    }

    /// Whether no path reaches the code compiled next.
    pub fn is_dead(&self) -> bool {
        self.dead
    }

    /// `UNREACHABLE`
    pub fn unreachable(&mut self) {
        self.dead = true;
    }

    /// `IF ( -- orig )` branches forward when the condition fails. The orig stands for
    /// every branch that the condition has taken to that end.
    pub fn if_(&mut self, site: &mut Site, condition: Condition) -> i64 {
        let Condition { test, on_true, on_false } = condition;
        let next = site.builder.new_block(site.label);
        let (from, arm) = test.branch(site, next, Block::HOLE);
        let address = arm.map_or(Address::None, |arm| Address::Hole(Hole { block: from, arm }));
        site.builder.enter(next, site.span);
        let orig = self.push_orig(site, address, on_false);
        self.dead |= test == Test::Constant(false);
        self.arrive(site, on_true, next);
        orig
    }

    /// `AHEAD ( -- orig )` always branches forward.
    pub fn ahead(&mut self, site: &mut Site) -> i64 {
        let block = site.builder.terminate(Terminator::Jump(Block::HOLE), site.span);
        let hole = Address::Hole(Hole { block, arm: Arm::True });
        let orig = self.push_orig(site, hole, Origs::default());
        self.dead = true;
        orig
    }

    /// `THEN ( orig -- )` makes the orig branch here.
    pub fn then(&mut self, site: &mut Site, orig: i64) -> Result<(), Mismatch> {
        let origs = self.take_origs(orig)?;
        let here = site.open_block();
        self.arrive(site, origs, here);
        Ok(())
    }

    /// `BEGIN ( -- dest )` marks a place to branch back to. `DO` asks for a do-dest.
    pub fn begin(&mut self, site: &mut Site, kind: Kind) -> i64 {
        let here = site.open_block();
        if std::mem::take(&mut self.dead) {
            self.forget_depth();
        }
        self.push(site, kind, Address::Block(here))
    }

    /// `AGAIN ( dest -- )` always branches back.
    pub fn again(&mut self, site: &mut Site, dest: i64) -> Result<(), Mismatch> {
        let (id, target) = self.take_dest(dest, Kind::Dest)?;
        site.builder.terminate(Terminator::Jump(target), site.span);
        self.branch_back(site, id, target);
        self.dead = true;
        Ok(())
    }

    /// `UNTIL ( dest -- )` branches back when the condition fails. `LOOP` takes a do-dest.
    pub fn until(
        &mut self,
        site: &mut Site,
        dest: i64,
        kind: Kind,
        condition: Condition,
    ) -> Result<(), Mismatch> {
        let Condition { test, on_true, on_false } = condition;
        let (id, target) = self.take_dest(dest, kind)?;
        let next = site.builder.new_block(site.label);
        test.branch(site, next, target);
        site.builder.enter(next, site.span);
        self.branch_back(site, id, target);
        self.resolve(site, on_false, target, |_, _| {});
        self.dead |= test == Test::Constant(false);
        self.arrive(site, on_true, next);
        Ok(())
    }

    /// `SCOPE ( -- scopestart )`
    pub fn scope(&mut self, site: &Site) -> i64 {
        self.push(site, Kind::Scopestart, Address::None)
    }

    /// `ENDSCOPE ( scopestart -- )` hides the locals defined since.
    pub fn end_scope(&mut self, site: &Site, scopestart: i64) -> Result<(), Mismatch> {
        let id = self.expect(scopestart, Kind::Scopestart)?;
        self.visible = self.locals.shared(self.visible, self.records[id].entry.locals);
        self.height = self.height.saturating_sub(1);
        self.record(site, Action::Drop, id);
        Ok(())
    }

    /// Notes that `CS-PICK`, `CS-ROLL` or `CS-DROP` moves a cell, which must be an entry.
    pub fn shuffle(&mut self, site: &Site, action: Action, cell: i64) -> Result<(), Mismatch> {
        let id = self.id(cell).ok_or(Mismatch::NoEntry)?;
        match action {
            Action::Pick(_) => self.grow(),
            Action::Drop => self.height = self.height.saturating_sub(1),
            _ => {}
        }
        self.record(site, action, id);
        Ok(())
    }

    /// Resolves origs to the block just opened, whose state is what the paths share.
    fn arrive(&mut self, site: &mut Site, origs: Origs, here: Block) {
        let span = site.span;
        self.resolve(site, origs, here, |control, orig| {
            if std::mem::take(&mut control.dead) {
                (control.visible, control.depth) = (orig.locals, orig.depth);
            } else {
                control.visible = control.locals.shared(control.visible, orig.locals);
                control.join_depth(span, orig);
            }
        });
    }

    /// Fills the holes of a list of origs, and shows each live one to `join`.
    fn resolve(
        &mut self,
        site: &mut Site,
        origs: Origs,
        target: Block,
        mut join: impl FnMut(&mut Self, Entry),
    ) {
        let mut next = origs.first();
        while let Some(id) = next {
            let record = &mut self.records[id];
            record.status = Status::Resolved;
            next = record.next.expand();
            let orig = record.entry;
            if let Address::Hole(hole) = orig.address {
                self.statistics.backpatches += u32::from(site.builder.fill(hole, target));
            }
            if orig.kind == Kind::LiveOrig {
                join(self, orig);
            }
            self.record(site, Action::Resolve(target), id);
        }
    }

    fn branch_back(&mut self, site: &Site, id: Id, target: Block) {
        let dest = self.records[id].entry;
        if !self.dead {
            if self.locals.shared(self.visible, dest.locals) != dest.locals {
                self.warnings.push(Warning::Optimistic { span: site.span, dest });
            }
            self.join_depth(site.span, dest);
        }
        self.record(site, Action::BranchBack(target), id);
    }

    fn join_depth(&mut self, span: Span, other: Entry) {
        let (Some(here), Some(there)) = (self.depth, other.depth) else { return };
        if here.origin == there.origin && here.data != there.data {
            self.warnings.push(Warning::Unequal { span, other, excess: here.data - there.data });
        }
        if (here.origin, here.data) != (there.origin, there.data) {
            self.forget_depth();
        }
    }

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings)
    }
}

impl Site<'_> {
    fn open_block(&mut self) -> Block {
        let block = self.builder.new_block(self.label);
        self.builder.enter(block, self.span);
        block
    }
}

//! The control-flow stack: origs, dests, and the six primitives that every control
//! structure of both languages is made of.
//!
//! The stack itself is Forth's data stack. An entry is one cell there, a handle into the
//! table kept here, so this module takes and returns cells and leaves the moving to Forth.

mod condition;
mod depth;
mod entry;
mod locals;
mod lots;
mod mismatch;
mod trace;

use cranelift_entity::PrimaryMap;

pub use condition::{Condition, Test};
pub use depth::Depth;
pub use entry::{Address, Entry, Kind};
pub(crate) use locals::Local;
pub use lots::Lot;
pub(crate) use mismatch::Mismatch;
pub use trace::{Action, Extent, Parking, Step, Trace, TracedDefinition, TracedEntry};

use crate::diagnostic::Diagnostic;
use crate::ir::{Arm, Block, Builder, Hole, Terminator};
use crate::source::{Span, Symbol};
use entry::{Id, Origs, Record, Status};
use locals::Locals;
use mismatch::Warning;

/// The entries of the definition being compiled, and what is known at the point reached.
#[derive(Debug, Default)]
pub(crate) struct Control {
    /// Every entry of the definition, also those that have left the stack.
    records: PrimaryMap<Id, Record>,
    /// How many entries earlier definitions made. Their cells are no longer handles.
    retired: u64,
    /// The open gatherings of each [`Lot`], innermost last.
    lots: [Vec<lots::Gathering>; 2],
    locals: locals::Tree,
    /// The locals visible here.
    visible: Locals,
    /// The depths of Forth's stacks here, if the compiler follows them.
    pub depth: Option<Depth>,
    /// The last origin that a depth was given.
    origins: u32,
    /// Whether a word of unknown effect was compiled since the last test.
    uncertain: bool,
    dead: bool,
    open: bool,
    /// Whether an error cut a control structure short.
    damaged: bool,
    /// How many entries are on the stack.
    height: u32,
    statistics: Statistics,
    warnings: Vec<Warning>,
    recorder: Option<Box<trace::Recorder>>,
    chapter: trace::Chapter,
}

/// Where a primitive emits, and on whose behalf.
pub(crate) struct Cursor<'a> {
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
    pub fn start(&mut self, cursor: &Cursor, name: Symbol, depth: Option<Depth>) -> i64 {
        self.abandon();
        (self.open, self.depth, self.uncertain) = (true, depth, false);
        if let Some(recorder) = &mut self.recorder {
            self.chapter = recorder.start(name, cursor.span);
        }
        self.push(cursor, Kind::Defstart, Address::None)
    }

    /// Ends a definition, in which every orig must have been resolved.
    pub fn finish(&mut self, cursor: &Cursor, defstart: i64) -> Result<(), Mismatch> {
        let id = self.expect(defstart, Kind::Defstart)?;
        let unresolved =
            |record: &&Record| record.entry.kind.is_orig() && record.status != Status::Resolved;
        if !self.damaged
            && let Some(record) = self.records.values().find(unresolved)
        {
            return Err(Mismatch::Unresolved(record.entry));
        }
        self.record(cursor, Action::Drop, id);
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
    pub fn suspend(&mut self) -> Control {
        let retired = self.retired + self.records.len() as u64;
        let nested = Control { retired, recorder: self.recorder.take(), ..Control::default() };
        std::mem::replace(self, nested)
    }

    /// Forgets the nested definition, and goes on with the one that `suspend` returned.
    pub fn resume(&mut self, outer: Control) {
        self.keep_locals();
        *self = Control { recorder: self.recorder.take(), ..outer };
        if let Some(recorder) = &mut self.recorder {
            recorder.forget_stack();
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
    pub fn if_(&mut self, cursor: &mut Cursor, condition: Condition) -> i64 {
        let Condition { test, on_true, on_false } = condition;
        let next = cursor.builder.new_block(cursor.label);
        let (from, arm) = test.branch(cursor, next, Block::HOLE);
        let address = arm.map_or(Address::None, |arm| Address::Hole(Hole { block: from, arm }));
        cursor.builder.enter(next, cursor.span);
        let orig = self.push_orig(cursor, address, on_false);
        self.dead |= test == Test::Constant(false);
        self.arrive(cursor, on_true, next);
        self.part_depths();
        orig
    }

    /// `AHEAD ( -- orig )` always branches forward.
    pub fn ahead(&mut self, cursor: &mut Cursor) -> i64 {
        let block = cursor.builder.terminate(Terminator::Jump(Block::HOLE), cursor.span);
        let hole = Address::Hole(Hole { block, arm: Arm::True });
        let orig = self.push_orig(cursor, hole, Origs::default());
        self.dead = true;
        orig
    }

    /// `THEN ( orig -- )` makes the orig branch here.
    pub fn then(&mut self, cursor: &mut Cursor, orig: i64) -> Result<(), Mismatch> {
        let origs = self.take_origs(orig)?;
        let here = cursor.open_block();
        self.arrive(cursor, origs, here);
        Ok(())
    }

    /// `BEGIN ( -- dest )` marks a place to branch back to. `DO` asks for a do-dest.
    pub fn begin(&mut self, cursor: &mut Cursor, kind: Kind) -> i64 {
        let here = cursor.open_block();
        // In dead code the loop is entered by a later branch, with a depth that is not known yet.
        if std::mem::take(&mut self.dead) {
            self.forget_depth();
        }
        self.push(cursor, kind, Address::Block(here))
    }

    /// `AGAIN ( dest -- )` always branches back.
    pub fn again(&mut self, cursor: &mut Cursor, dest: i64) -> Result<(), Mismatch> {
        let (id, target) = self.dest(dest, Kind::Dest)?;
        cursor.builder.terminate(Terminator::Jump(target), cursor.span);
        self.branch_back(cursor, id, target);
        self.dead = true;
        Ok(())
    }

    /// `UNTIL ( dest -- )` branches back when the condition fails. `LOOP` takes a do-dest.
    pub fn until(
        &mut self,
        cursor: &mut Cursor,
        dest: i64,
        kind: Kind,
        condition: Condition,
    ) -> Result<(), Mismatch> {
        let Condition { test, on_true, on_false } = condition;
        let (id, target) = self.dest(dest, kind)?;
        let next = cursor.builder.new_block(cursor.label);
        test.branch(cursor, next, target);
        cursor.builder.enter(next, cursor.span);
        self.branch_back(cursor, id, target);
        self.resolve(cursor, on_false, target, |_, _| {});
        self.dead |= test == Test::Constant(false);
        self.arrive(cursor, on_true, next);
        self.part_depths();
        Ok(())
    }

    /// `SCOPE ( -- scopestart )`
    pub fn scope(&mut self, cursor: &Cursor) -> i64 {
        self.push(cursor, Kind::Scopestart, Address::None)
    }

    /// `ENDSCOPE ( scopestart -- )` hides the locals defined since.
    pub fn end_scope(&mut self, cursor: &Cursor, scopestart: i64) -> Result<(), Mismatch> {
        let id = self.expect(scopestart, Kind::Scopestart)?;
        self.visible = self.locals.shared(self.visible, self.records[id].entry.locals);
        self.shrink();
        self.record(cursor, Action::Drop, id);
        Ok(())
    }

    /// Notes that `CS-PICK`, `CS-ROLL` or `CS-DROP` moves a cell, which must be an entry.
    pub fn shuffle(&mut self, cursor: &Cursor, action: Action, cell: i64) -> Result<(), Mismatch> {
        let id = self.id(cell).ok_or(Mismatch::NoEntry)?;
        match action {
            Action::Pick(_) => self.grow(),
            Action::Drop => self.shrink(),
            _ => {}
        }
        self.record(cursor, action, id);
        Ok(())
    }

    /// Resolves origs to the block just opened, whose state is what the paths share.
    fn arrive(&mut self, cursor: &mut Cursor, origs: Origs, here: Block) {
        let span = cursor.span;
        self.resolve(cursor, origs, here, |control, orig| {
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
        cursor: &mut Cursor,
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
                self.statistics.backpatches += u32::from(cursor.builder.fill(hole, target));
            }
            if orig.kind == Kind::LiveOrig {
                join(self, orig);
            }
            self.record(cursor, Action::Resolve(target), id);
        }
    }

    /// Uses up a dest, and checks that this path brings what was assumed there.
    fn branch_back(&mut self, cursor: &Cursor, id: Id, target: Block) {
        self.shrink();
        let dest = self.records[id].entry;
        if !self.dead {
            if self.locals.shared(self.visible, dest.locals) != dest.locals {
                self.warnings.push(Warning::Optimistic { span: cursor.span, dest });
            }
            self.join_depth(cursor.span, dest);
        }
        self.record(cursor, Action::BranchBack(target), id);
    }

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> impl Iterator<Item = Diagnostic> {
        self.warnings.drain(..).map(Warning::to_diagnostic)
    }
}

impl Cursor<'_> {
    fn open_block(&mut self) -> Block {
        let block = self.builder.new_block(self.label);
        self.builder.enter(block, self.span);
        block
    }
}

//! Which locals are visible: those whose definitions dominate the point reached.

use super::{Control, Kind, Mismatch};
use crate::ir::Slot;
use crate::source::Symbol;

/// A set of visible locals: the newest, and through it all that were visible before it.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Locals(u32);

impl Locals {
    /// Any other set is a place in the tree, counted from 1.
    pub const NONE: Locals = Locals(0);
}

/// A local variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Local {
    pub name: Symbol,
    /// None for a local of SysY, which keeps its own scopes.
    pub slot: Option<Slot>,
}

/// Every local of a definition, each with the set that it was added to.
#[derive(Debug, Default, Clone)]
pub(super) struct Tree(Vec<(Local, Locals)>);

impl Tree {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The locals of a set, newest first.
    pub fn iter(&self, mut set: Locals) -> impl Iterator<Item = Local> {
        std::iter::from_fn(move || {
            let local;
            (local, set) = *self.0.get((set.0 as usize).checked_sub(1)?)?;
            Some(local)
        })
    }

    /// The intersection of two sets, which is their common ancestor.
    pub fn shared(&self, mut a: Locals, mut b: Locals) -> Locals {
        while a != b {
            // A local is numbered after its ancestors, so the later one is in one set only.
            (a, b) = (a.min(b), self.0[a.max(b).0 as usize - 1].1);
        }
        a
    }
}

impl Control {
    /// Makes a local visible from here on.
    pub fn declare(&mut self, local: Local) {
        self.locals.0.push((local, self.visible));
        self.visible = Locals(self.locals.0.len() as u32);
    }

    /// The locals visible here, newest first.
    pub fn visible(&self) -> impl Iterator<Item = Local> {
        self.locals.iter(self.visible)
    }

    /// Whether the definition has a local of this name, visible or not.
    pub fn declares(&self, name: Symbol) -> bool {
        self.locals.0.iter().any(|(local, _)| local.name == name)
    }

    /// `ASSUME-LIVE ( orig -- orig )`: a `BEGIN` in dead code will see the orig's locals.
    pub fn assume_live(&mut self, orig: i64) -> Result<(), Mismatch> {
        let id = self.expect(orig, Kind::LiveOrig)?;
        if self.dead {
            self.visible = self.records[id].entry.locals;
        }
        Ok(())
    }
}

//! Stands in for `native` in a build that makes no machine code. Its types have no values.

use std::ops::Range;

use super::frames::Visitor;
use super::link::Linked;
use super::registers::{CodeAndSite, Core};

pub enum Native {}
pub enum Running {}
pub struct Stacks;

impl Native {
    pub fn addresses(&self) -> Range<usize> {
        match *self {}
    }
}

impl Running {
    pub fn resume(&mut self) -> bool {
        match *self {}
    }
}

impl Stacks {
    pub fn new(_: usize) -> Self {
        Stacks
    }

    pub unsafe fn enter(&mut self, _: *mut Core) -> Option<Running> {
        None
    }

    pub fn give_back(&mut self, running: Running) {
        match running {}
    }
}

pub unsafe fn walk(_: &Linked, _: (*const usize, CodeAndSite), _: Visitor) -> Option<()> {
    Some(())
}

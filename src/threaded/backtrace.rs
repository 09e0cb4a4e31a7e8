//! Lists the running calls as the source has them, whatever the optimiser did.

use super::Frame;
use super::object::Site;
use crate::ir::{Func, Module, Slot};
use crate::source::Span;

pub struct Backtrace<'a> {
    module: &'a Module,
    limit: usize,
    frames: Vec<Frame>,
}

impl<'a> Backtrace<'a> {
    pub fn new(module: &'a Module, limit: usize) -> Self {
        Backtrace { module, limit, frames: Vec::new() }
    }

    /// One frame past the limit shows that the last one's recursions are all counted.
    pub fn is_full(&self) -> bool {
        self.frames.len() > self.limit
    }

    /// Adds the next machine frame, which stands at `site`, with the calls inlined there.
    /// `tail_calls` reads a counter from that frame.
    pub fn push(&mut self, func: Func, site: Option<Site>, tail_calls: impl Fn(Slot) -> u32) {
        let function = &self.module.functions[func];
        let mut span = site.map_or(function.span, |site| site.span);
        let mut inline = site.and_then(|site| site.inlined_from.expand());
        while let Some(call) = inline.map(|inline| function.inlines[inline]) {
            self.add(call.callee, span, call.tail_calls.map_or(0, &tail_calls));
            (span, inline) = (call.span, call.parent);
        }
        self.add(func, span, function.tail_calls.map_or(0, &tail_calls));
    }

    fn add(&mut self, func: Func, span: Span, tail_calls: u32) {
        let recursions = u64::from(tail_calls);
        match self.frames.last_mut() {
            Some(inner) if inner.func == func => inner.recursions += 1 + recursions,
            _ => self.frames.push(Frame { func, span, recursions }),
        }
    }

    pub fn finish(mut self) -> Vec<Frame> {
        self.frames.truncate(self.limit);
        self.frames
    }
}

//! Lists the running calls as the source has them, whatever the optimiser did.

use super::Frame;
use super::object::Site;
use super::unit::HiddenCalls;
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

    /// Adds the next machine frame, which stands at `site`, with the calls hidden there.
    /// `read` gives the counter at a place of that frame.
    pub fn push(
        &mut self,
        func: Func,
        site: Option<Site>,
        hidden: Option<&HiddenCalls>,
        read: impl Fn(i32) -> u32,
    ) {
        let mut span = site.map_or(self.module.functions[func].span, |site| site.span);
        let Some(hidden) = hidden else { return self.add(func, span, 0) };
        let tail_calls = |counter: Option<Slot>| {
            let place = hidden.counters.iter().find(|&&(slot, _)| Some(slot) == counter);
            place.map_or(0, |&(_, place)| read(place))
        };
        let mut inline = site.and_then(|site| site.inlined_from.expand());
        while let Some(call) = inline.map(|inline| hidden.inlines[inline]) {
            self.add(call.callee, span, tail_calls(call.tail_calls));
            (span, inline) = (call.span, call.parent);
        }
        self.add(func, span, tail_calls(hidden.tail_calls));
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

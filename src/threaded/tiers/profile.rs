//! What a function's counters have seen, and which of its parts is worth promoting.
//!
//! This is the rule of the ski-rental problem: go on renting until the rent that was paid comes
//! near the price of buying. The rent is the words of threaded code that a loop has run, and the
//! price grows with its size. So no program spends much more on compiling than on running.

use std::ops::Range;

use crate::ir::Func;
use crate::optimize::MAX_LOOP_DEPTH;
use crate::threaded::interpreter::Linked;
use crate::threaded::loops::loop_ranges;
use crate::threaded::object::FIRST_TURNS;
use crate::threaded::shape::Node;

/// A part is promoted once it has run this many times its own size.
const PRICE_OF_A_WORD: u64 = 4000;
/// Any promotion has a fixed cost, which counts as this many more words of size.
const WORDS_OF_A_PROMOTION: u64 = 60;
/// A call counts as this many words that run.
const WORDS_OF_A_CALL: u32 = 40;
/// A *trial* runs only the optimiser, to see how much it leaves. That has a fixed cost in words,
/// and each further word is this many times cheaper than in a promotion.
const WORDS_OF_A_TRIAL: u64 = 600;
const CHEAPNESS_OF_A_TRIAL: u64 = 10;
/// The loop around a hot one is promoted with it if it is at most this many times as large.
const MAX_GROWTH: u64 = 4;
/// An instruction of the IR is about this many words of first code.
const WORDS_OF_AN_INSTRUCTION: u64 = 4;
/// A loop that has begun this many turns will soon begin another.
const SOME_TURNS: u64 = 3;

/// The counters of one function, in the order of the code. The first is that of its entry.
pub struct Profile {
    func: Func,
    counters: Vec<Tally>,
}

/// What is known of one counter.
struct Tally {
    /// The positions of the counter and of the last instruction of its loop.
    first: u32,
    last: u32,
    /// The counter of the loop around it, or of the entry.
    parent: Option<usize>,
    /// The words of one turn, except for those of inner loops. 0 if it heads no loop.
    weight: u32,
    /// The turns that it has counted, and the most that it had left since those were added up.
    turns: u64,
    granted: u32,
    /// Whether it was promoted, or cannot be.
    is_settled: bool,
    has_had_trial: bool,
}

/// What one counter heads: the whole function if it is the first, and else a loop.
pub struct HotPart {
    pub func: Func,
    pub counter: usize,
    pub positions: Range<u32>,
    /// For a trial: the part is given up if the optimiser leaves more instructions than this.
    pub trial: Option<usize>,
}

impl Profile {
    pub fn new(linked: &mut Linked, func: Func) -> Option<Profile> {
        let counter = |&first: &u32| Tally {
            first,
            last: first,
            parent: None,
            weight: 0,
            turns: 0,
            granted: FIRST_TURNS,
            is_settled: true,
            has_had_trial: false,
        };
        let mut counters: Vec<Tally> = linked.counters(func).iter().map(counter).collect();
        let unit = &linked.get(func)?.first;
        (counters.first_mut()?.last, counters[0].is_settled) = (unit.words() as u32, false);
        let mut counter_of_loop = Vec::new();
        for a_loop in loop_ranges(unit.branches().map(|(from, to)| (from.start, to))) {
            let index = counters.binary_search_by_key(&a_loop.first, |it| it.first).ok()?;
            let parent = Some(a_loop.parent.map_or(0, |outer| counter_of_loop[outer]));
            counters[index] = Tally { last: a_loop.last, parent, ..counter(&a_loop.first) };
            counter_of_loop.push(index);
        }

        // The optimiser takes no deeper nest, so only its inner levels are worth a try.
        let mut levels = vec![1; counters.len()];
        for &index in counter_of_loop.iter().rev() {
            counters[index].is_settled = levels[index] > MAX_LOOP_DEPTH;
            let outer = counters[index].parent?;
            levels[outer] = levels[outer].max(levels[index] + 1);
        }

        // Each instruction adds to the weight of the innermost loop around it.
        let (mut inner, mut heads) = (0, counter_of_loop.into_iter().peekable());
        for (position, opcode) in unit.instructions() {
            while counters[inner].last < position
                && let Some(outer) = counters[inner].parent
            {
                inner = outer;
            }
            inner = heads.next_if(|&head| counters[head].first == position).unwrap_or(inner);
            let calls = matches!(opcode.shape().last(), Node::Call | Node::Execute);
            counters[inner].weight += opcode.words() + if calls { WORDS_OF_A_CALL } else { 0 };
        }
        Some(Profile { func, counters })
    }

    /// What to promote, now that this counter has run out; none if it is too soon.
    pub fn choose(&mut self, linked: &mut Linked, hot: usize) -> Option<HotPart> {
        let mut heat = 0;
        for index in self.within(hot) {
            heat += self.add_up(linked, index) * u64::from(self.counters[index].weight);
        }
        let (size, paid_for) = (self.size(hot) + WORDS_OF_A_PROMOTION, heat / PRICE_OF_A_WORD);
        if paid_for < size {
            // The optimiser is much cheaper than Cranelift, and may leave little of a long part.
            // So that gets one early trial.
            let is_due = paid_for >= WORDS_OF_A_TRIAL + size / CHEAPNESS_OF_A_TRIAL;
            if !is_due || std::mem::replace(&mut self.counters[hot].has_had_trial, true) {
                return None;
            }
            let trial = Some((paid_for / WORDS_OF_AN_INSTRUCTION) as usize);
            return Some(HotPart { trial, ..self.part(hot) });
        }
        // If a loop around it will soon turn again and is not much larger, one promotion does
        // for both.
        let mut chosen = hot;
        while let Some(outer) = self.counters[chosen].parent
            && !self.counters[outer].is_settled
            && self.add_up(linked, outer) >= SOME_TURNS
        {
            if self.size(outer) > MAX_GROWTH * size {
                // Entering a loop for a turn or two costs more than it saves.
                let is_short =
                    self.counters[chosen].turns < SOME_TURNS * self.counters[outer].turns;
                return if is_short { None } else { Some(self.part(chosen)) };
            }
            chosen = outer;
        }
        Some(self.part(chosen))
    }

    /// What a counter heads.
    pub fn part(&self, counter: usize) -> HotPart {
        let positions = self.counters[counter].first..self.counters[counter].last + 1;
        HotPart { func: self.func, counter, positions, trial: None }
    }

    /// Notes that a counter's part was promoted, or cannot be. What has run inside it no longer
    /// speaks for another promotion.
    pub fn settle(&mut self, linked: &mut Linked, counter: usize, is_promoted: bool) {
        self.counters[counter].is_settled = true;
        if !is_promoted {
            return;
        }
        for index in self.within(counter) {
            self.add_up(linked, index);
            self.counters[index].turns = 0;
        }
    }

    /// Lets a counter run for this many more turns.
    pub fn grant(&mut self, linked: &mut Linked, counter: usize, turns: u32) {
        self.add_up(linked, counter);
        if let Some(left) = linked.turns_left(self.func, counter) {
            (*left, self.counters[counter].granted) = (turns, turns);
        }
    }

    pub fn is_settled(&self, counter: usize) -> bool {
        self.counters[counter].is_settled
    }

    /// All the turns that a counter has counted.
    fn add_up(&mut self, linked: &mut Linked, index: usize) -> u64 {
        let counter = &mut self.counters[index];
        if let Some(&mut left) = linked.turns_left(self.func, index) {
            counter.turns += u64::from(counter.granted.saturating_sub(left));
            counter.granted = left;
        }
        counter.turns
    }

    /// A counter and those inside its loop.
    fn within(&self, counter: usize) -> Range<usize> {
        counter..self.counters.partition_point(|it| it.first <= self.counters[counter].last)
    }

    fn size(&self, counter: usize) -> u64 {
        (self.counters[counter].last - self.counters[counter].first).into()
    }
}

//! Tiered compilation: every function starts as plain threaded code with counters, and what
//! proves hot is promoted.
//!
//! When a counter runs out, `profile` says whether its loop or function is worth it. If so,
//! `promote` has `lift` turn the code back into IR, and the optimiser improve it in the `workshop`.
//! The result becomes machine code, or else faster threaded code. The counter then leads there.
//! If any step gives up, the first code goes on, so no result depends on one.

mod lift;
mod profile;
mod promote;
mod workshop;

use rustc_hash::FxHashMap;

use super::interpreter::Linked;
use super::object::FIRST_TURNS;
use super::promotion::Promotion;
use super::{Config, Dynamic};
use crate::ir::Func;
use profile::{Choice, Profile};
pub use promote::Promoter;
use promote::{HotPart, LiftedWhole};
use workshop::Workshop;

/// The room after the globals for the constant tables that the optimiser makes.
pub const TABLE_WORDS: u64 = 1 << 14;

/// What a machine keeps from one promotion to the next.
pub struct Tiers {
    dynamic: Dynamic,
    lists_promotions: bool,
    /// Whether anything has been promoted.
    is_hot: bool,
    pub promotions: Vec<Promotion>,
    profiles: FxHashMap<Func, Profile>,
    /// The functions that have had a loop promoted, as IR, since another loop may follow.
    lifted: FxHashMap<Func, LiftedWhole>,
    workshop: Workshop,
    /// The word at which the room for globals ends.
    globals_end: u64,
    #[cfg(feature = "dynamic")]
    backend: super::dynamic::Backend,
}

impl Tiers {
    pub fn new(config: &Config, globals_end: u64) -> Self {
        Tiers {
            dynamic: config.dynamic,
            lists_promotions: config.lists_promotions,
            is_hot: false,
            promotions: Vec::new(),
            profiles: FxHashMap::default(),
            lifted: FxHashMap::default(),
            workshop: Workshop::default(),
            globals_end,
            #[cfg(feature = "dynamic")]
            backend: super::dynamic::Backend::new(
                config.interrupt.is_some(),
                config.lists_promotions,
            ),
        }
    }

    /// Sets the counters of new code, where they are not to wait until it is hot.
    pub fn arm(&mut self, linked: &mut Linked, funcs: impl IntoIterator<Item = Func>) {
        if self.waits_for_heat() {
            return;
        }
        for func in funcs {
            for counter in 0..linked.counters(func).len() {
                if let Some(left) = linked.turns_left(func, counter) {
                    *left = self.random(5) * self.random(5);
                }
            }
        }
    }

    fn waits_for_heat(&self) -> bool {
        matches!(self.dynamic, Dynamic::Auto | Dynamic::Never)
    }

    /// A number below `end`, from a linear congruential generator. It is 0 but in tests.
    fn random(&mut self, end: u32) -> u32 {
        let Dynamic::AtRandom { seed } = &mut self.dynamic else { return 0 };
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (*seed >> 33) as u32 % end
    }

    pub fn forget(&mut self, funcs: &[Func]) {
        for func in funcs {
            self.profiles.remove(func);
            self.lifted.remove(func);
        }
    }
}

impl Promoter<'_> {
    /// Promotes what is worth it, and lets the counter at this position run on.
    #[cold]
    pub fn counter_ran_out(&mut self, func: Func, position: u32) {
        let linked = &mut self.interpreter.linked;
        let hot = linked.counters(func).partition_point(|&counter| counter < position);
        let known = self.tiers.profiles.remove(&func);
        let Some(mut profile) = known.or_else(|| Profile::new(linked, func)) else {
            if let Some(left) = linked.turns_left(func, hot) {
                *left = u32::MAX;
            }
            return;
        };
        let choice = match profile.is_settled(hot) {
            true => None,
            false if self.tiers.waits_for_heat() => profile.choose(linked, hot),
            false => Some(Choice::of(hot)),
        };
        if let Some(choice @ Choice { counter, most_instructions }) = choice {
            let positions = profile.counters[counter].first..profile.counters[counter].last + 1;
            let part = HotPart { func, counter, positions, most_instructions };
            let is_promoted = self.promote(&part).is_some();
            if is_promoted || !choice.is_trial() {
                profile.settle(&mut self.interpreter.linked, counter, is_promoted);
            }
        }
        let turns = if profile.is_settled(hot) { u32::MAX } else { FIRST_TURNS };
        profile.grant(&mut self.interpreter.linked, hot, turns);
        self.tiers.profiles.insert(func, profile);
    }
}

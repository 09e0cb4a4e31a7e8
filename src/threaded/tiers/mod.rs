//! Tiered compilation: every function starts as plain threaded code with counters, and what
//! proves hot is promoted.
//!
//! When a counter runs out, `profile` says whether its loop or function is worth it. If so,
//! `promote` has `lift` turn the code back into IR, and the optimiser improve it in a `scratch` module.
//! The result becomes machine code, or else faster threaded code. The counter then leads there.
//! If any step gives up, the first code goes on, so no result depends on one.

mod lift;
mod profile;
mod promote;
mod scratch;

use rustc_hash::FxHashMap;

use super::interpreter::Linked;
use super::object::FIRST_TURNS;
use super::promotion::Promotion;
use super::{Config, Dynamic};
use crate::ir::Func;
use profile::Profile;
use promote::LiftedWhole;
pub use promote::Promoter;
use scratch::Scratch;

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
    scratch: Scratch,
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
            scratch: Scratch::default(),
            globals_end,
            #[cfg(feature = "dynamic")]
            backend: super::dynamic::Backend::new(
                config.interrupt.is_some(),
                config.lists_promotions,
            ),
        }
    }

    /// Sets the counters of new code, where they are not to wait until it is hot: to 0, or in a
    /// test to a few turns.
    pub fn set_first_counts(&mut self, linked: &mut Linked, funcs: impl IntoIterator<Item = Func>) {
        if self.waits_for_heat() {
            return;
        }
        for func in funcs {
            for counter in 0..linked.counters(func).len() {
                if let Some(left) = linked.turns_left(func, counter) {
                    *left = self.random(5).unwrap_or(0) * self.random(5).unwrap_or(0);
                }
            }
        }
    }

    fn waits_for_heat(&self) -> bool {
        matches!(self.dynamic, Dynamic::Auto | Dynamic::Never)
    }

    /// For [`Dynamic::AtRandom`] alone: a number below `end`, from a linear congruential generator.
    fn random(&mut self, end: u32) -> Option<u32> {
        let Dynamic::AtRandom { seed } = &mut self.dynamic else { return None };
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        Some((*seed >> 33) as u32 % end)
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
        let mut part = None;
        if !profile.is_settled(hot) {
            let waits = self.tiers.waits_for_heat();
            part = if waits { profile.choose(linked, hot) } else { Some(profile.part(hot)) };
        }
        if let Some(part) = part {
            let is_promoted = self.promote(&part).is_some();
            // A part that fails its trial may still get hot enough for a promotion.
            if is_promoted || part.trial.is_none() {
                profile.settle(&mut self.interpreter.linked, part.counter, is_promoted);
            }
        }
        let turns = if profile.is_settled(hot) { u32::MAX } else { FIRST_TURNS };
        profile.grant(&mut self.interpreter.linked, hot, turns);
        self.tiers.profiles.insert(func, profile);
    }
}

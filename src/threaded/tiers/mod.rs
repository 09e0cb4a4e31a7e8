//! Tiered compilation: every function starts as plain threaded code with counters, and what
//! proves hot is promoted.
//!
//! When a counter runs out, `profile` says whether its loop or function is worth it. If so,
//! `lift` turns the code back into IR, the optimiser outlines the loop and improves it, and the
//! result becomes machine code, or else faster threaded code. The counter then leads there.
//! If any step gives up, the first code goes on, so no result depends on one.

mod lift;
mod profile;
mod workshop;

use std::collections::hash_map::Entry;
use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

use super::interpreter::{Interpreter, Linked};
use super::loader::Loader;
use super::object::FIRST_TURNS;
use super::promotion::{NewCode, Promotion};
use super::unit::{Input, Transfer};
use super::{Config, Dynamic};
use crate::ir::{Func, Function, Module, Slot};
use crate::optimize::{self, Outlined, Outliner, Plan, Target};
use lift::{Lifted, lift};
use profile::{Choice, Profile};
use workshop::Workshop;

/// The room after the globals for the constant tables that the optimiser makes.
pub const TABLE_WORDS: u64 = 1 << 14;
/// The callees that a promotion reads may have this many words of code, and twice its own.
const CALLEE_WORDS: usize = 5000;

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

/// What one counter heads: the whole function if it is the first, and else a loop.
struct Part {
    func: Func,
    counter: usize,
    positions: Range<u32>,
    /// It is given up if the optimiser leaves more of it.
    most_instructions: usize,
}

struct LiftedWhole {
    outliner: Outliner,
    positions: Vec<u32>,
    places: PrimaryMap<Slot, u32>,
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
    pub fn arm(&mut self, linked: &mut Linked, funcs: &[Func]) {
        if self.waits_for_heat() {
            return;
        }
        for &func in funcs {
            for counter in 0..linked.counters(func).len() {
                let turns = self.next_turns();
                if let Some(left) = linked.turns_left(func, counter) {
                    *left = turns;
                }
            }
        }
    }

    fn waits_for_heat(&self) -> bool {
        matches!(self.dynamic, Dynamic::Auto | Dynamic::Never)
    }

    fn next_turns(&mut self) -> u32 {
        match self.dynamic {
            Dynamic::Auto | Dynamic::Never => FIRST_TURNS,
            Dynamic::Always => 0,
            Dynamic::AtRandom { .. } => self.random(5) * self.random(5),
        }
    }

    /// A number below `end`, from a linear congruential generator.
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

    /// Promotes what is worth it, and lets the counter at this position run on.
    #[cold]
    pub fn counter_ran_out(
        &mut self,
        interpreter: &mut Interpreter,
        loader: &mut Loader,
        module: &Module,
        func: Func,
        position: u32,
    ) {
        let linked = &mut interpreter.linked;
        let hot = linked.counters(func).partition_point(|&counter| counter < position);
        let Some(mut profile) = self.profiles.remove(&func).or_else(|| Profile::new(linked, func))
        else {
            if let Some(left) = linked.turns_left(func, hot) {
                *left = u32::MAX;
            }
            return;
        };
        let choice = match profile.is_settled(hot) {
            true => None,
            false if self.waits_for_heat() => profile.choose(linked, hot),
            false => Some(Choice::of(hot)),
        };
        if let Some(choice @ Choice { counter, most_instructions }) = choice {
            let positions = profile.counters[counter].first..profile.counters[counter].last + 1;
            let part = Part { func, counter, positions, most_instructions };
            let is_promoted = self.promote(interpreter, loader, module, &part).is_some();
            if is_promoted || !choice.is_trial() {
                profile.settle(&mut interpreter.linked, counter, is_promoted);
            }
        }
        let turns = if profile.is_settled(hot) { u32::MAX } else { FIRST_TURNS };
        profile.grant(&mut interpreter.linked, hot, turns);
        self.profiles.insert(func, profile);
    }

    /// Promotes a whole function now, whether it is hot or not.
    pub fn promote_function(
        &mut self,
        interpreter: &mut Interpreter,
        loader: &mut Loader,
        module: &Module,
        func: Func,
    ) -> Option<&Promotion> {
        let positions = 0..interpreter.linked.get(func)?.first.words() as u32;
        self.promote(
            interpreter,
            loader,
            module,
            &Part { func, counter: 0, positions, most_instructions: usize::MAX },
        )?;
        self.promotions.last()
    }

    fn promote(
        &mut self,
        interpreter: &mut Interpreter,
        loader: &mut Loader,
        module: &Module,
        part: &Part,
    ) -> Option<()> {
        if !std::mem::replace(&mut self.is_hot, true) {
            loader
                .globals
                .places
                .values()
                .for_each(|words| interpreter.prefer_huge_pages(words.clone()));
        }
        let (func, is_loop) = (part.func, part.counter > 0);
        let with_names = self.lists_promotions || cfg!(debug_assertions);
        let (root, transfer) = if is_loop {
            let (function, transfer) = self.outline(module, &interpreter.linked, loader, part)?;
            (self.workshop.open(module, None, function, with_names), Some(transfer))
        } else {
            let mut function = lift(module, &interpreter.linked, &loader.globals, func)?.function;
            loader.describe_arrays(module, func, &mut function);
            (self.workshop.open(module, Some(func), function, with_names), None)
        };
        let budget = CALLEE_WORDS + 2 * part.positions.len();
        self.workshop.lift_callees(module, &interpreter.linked, &loader.globals, budget);
        let target = self.target(interpreter);
        let mut code = None;
        if self.optimize(interpreter, loader, module, root, target).is_some()
            && self.workshop.module.functions[root].all_insts().count() <= part.most_instructions
        {
            code = self.install(interpreter, loader, part, (root, transfer), target);
        }
        self.workshop.close();

        let code = code?;
        interpreter.rebind(|bound| bound == func);
        if self.lists_promotions {
            let sites = &interpreter.linked.get(func)?.first.sites;
            let head = sites.iter().find(|site| site.position == part.positions.start);
            let Function { name, span, .. } = module.functions[func];
            let (name, span) = (module.names[name].to_owned(), head.map_or(span, |site| site.span));
            self.promotions.push(Promotion { name, span, is_loop, code });
        }
        Some(())
    }

    /// Optimises `root` in the workshop, and gives its constant tables their places and values.
    fn optimize(
        &mut self,
        interpreter: &mut Interpreter,
        loader: &mut Loader,
        module: &Module,
        root: Func,
        target: Target,
    ) -> Option<()> {
        if !self.workshop.is_valid() {
            debug_assert!(self.workshop.module.main.is_none(), "SysY was lifted wrongly");
            return None;
        }
        let mut cold = Vec::new();
        for &callee in &self.workshop.funcs[1..] {
            loader.describe_arrays(module, callee, &mut self.workshop.module.functions[callee]);
            let left = interpreter.linked.turns_left(callee, 0).copied();
            if left == Some(FIRST_TURNS) && !self.profiles.contains_key(&callee) {
                cold.push(callee);
            }
        }
        let table_room = (self.globals_end - loader.globals.words.end) as u32 / 2;
        let plan =
            Plan { roots: &[root], cold: &cold, summary: &loader.summary, table_room, target };
        optimize::run_plan(&plan, &mut self.workshop.module, &mut |_, _| {});

        let placed = loader.globals.places.len();
        loader.globals.place(&self.workshop.module);
        for (global, data) in self.workshop.module.globals.iter().skip(placed) {
            interpreter.initialise(loader.globals.places[global].clone(), &data.init).ok()?;
        }
        Some(())
    }

    fn target(&mut self, interpreter: &mut Interpreter) -> Target {
        if self.dynamic == Dynamic::Never || self.random(3) == 1 {
            return Target::Threaded;
        }
        #[cfg(feature = "dynamic")]
        if self.backend.is_usable(interpreter) {
            return Target::Machine;
        }
        let _ = interpreter;
        Target::Threaded
    }

    /// A loop as a function, and how to get into it and out.
    fn outline(
        &mut self,
        module: &Module,
        linked: &Linked,
        loader: &mut Loader,
        part: &Part,
    ) -> Option<(Function, Transfer)> {
        let (func, range) = (part.func, &part.positions);
        if let Entry::Vacant(entry) = self.lifted.entry(func) {
            let Lifted { mut function, positions, places } =
                lift(module, linked, &loader.globals, func)?;
            loader.describe_arrays(module, func, &mut function);
            entry.insert(LiftedWhole { outliner: Outliner::new(function), positions, places });
        }
        let LiftedWhole { outliner, positions, places } = &self.lifted[&func];
        let block_at = |position| positions.partition_point(|&start| start < position) as u32;
        let Outlined { function, inputs, exits } =
            outliner.outline(block_at(range.start)..block_at(range.end))?;

        let description = &linked.get(func)?.first.description;
        let input = |slot: Slot| match &outliner.function.slots[slot] {
            array if array.is_array() => {
                Input::Array(description.arrays[slot.index() - description.params.len()])
            }
            pointer if pointer.ty.is_pointer() => Input::Pointer(places[slot]),
            _ => Input::Number(places[slot]),
        };
        let exits = exits.iter().map(|(block, outputs)| {
            (positions[block.index()], outputs.iter().map(|&slot| places[slot]).collect())
        });
        Some((
            function,
            Transfer { inputs: inputs.into_iter().map(input).collect(), exits: exits.collect() },
        ))
    }

    /// Makes code of the optimised `root`, and leads the part's counter there.
    fn install(
        &mut self,
        interpreter: &mut Interpreter,
        loader: &mut Loader,
        &Part { func, counter, .. }: &Part,
        (root, transfer): (Func, Option<Transfer>),
        target: Target,
    ) -> Option<NewCode> {
        let (module, function) = (&self.workshop.module, &self.workshop.module.functions[root]);
        #[cfg(feature = "dynamic")]
        if target == Target::Machine {
            let (compiled, code) =
                self.backend.compile(interpreter, &loader.globals, module, root)?;
            interpreter.promote_to_native(func, counter, (function, compiled), transfer)?;
            return Some(code);
        }
        let verified = loader.encode(module, function)?;
        interpreter.linked.promote_to_threaded(func, counter, (function, &verified), transfer)?;
        let mut listing = String::new();
        if self.lists_promotions {
            let text = super::disassemble(module, root, &Default::default());
            listing.extend(text.split_inclusive('\n').skip(1));
        }
        Some(NewCode {
            target,
            bytes: 4 * verified.parts().0.words.len(),
            vector_loops: 0,
            listing,
        })
    }
}

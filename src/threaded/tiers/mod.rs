//! Tiered compilation: every function starts as plain threaded code with counters, and what
//! proves hot is promoted.
//!
//! When a counter runs out, `profile` says whether its loop or function is worth it. If so,
//! `lift` turns the code back into IR, the optimiser outlines the loop and improves it, and the
//! result becomes machine code, or else faster threaded code. The counter then leads there.
//! If any step gives up, the first code goes on, so no result depends on one.

mod lift;
mod profile;

use std::collections::hash_map::Entry;
use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

use super::interpreter::{Interpreter, Linked};
use super::loader::Loader;
use super::object::FIRST_TURNS;
use super::unit::{Input, Transfer};
use super::{Config, Dynamic};
use crate::ir::{Callee, Func, Function, Module, Op, Slot, verify_function};
use crate::optimize::{self, Outlined, Outliner, Plan, Target};
use crate::source::Span;
use lift::{Lifted, lift};
use profile::Profile;

/// The room after the globals for the constant tables that the optimiser makes.
pub const TABLE_WORDS: u64 = 1 << 14;
/// The callees that a promotion reads may have this many words of code, and twice its own.
const CALLEE_WORDS: usize = 5000;

/// One loop or function that was promoted.
#[derive(Debug, Clone)]
pub struct Promotion {
    pub func: Func,
    /// The head of the loop; none for the whole function.
    pub head: Option<Span>,
    pub target: Target,
    /// The size of the new code, and that code as text.
    pub bytes: usize,
    pub listing: String,
}

pub struct Tiers {
    dynamic: Dynamic,
    lists_promotions: bool,
    pub promotions: Vec<Promotion>,
    profiles: FxHashMap<Func, Profile>,
    /// The functions that have had a loop promoted, as IR, since another loop may follow.
    lifted: FxHashMap<Func, LiftedWhole>,
    /// What the optimiser works in: the program's globals, and the functions of one promotion.
    workshop: Option<Module>,
    /// The word at which the room for globals ends.
    globals_end: u64,
    #[cfg(feature = "dynamic")]
    backend: super::dynamic::Backend,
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
            promotions: Vec::new(),
            profiles: FxHashMap::default(),
            lifted: FxHashMap::default(),
            workshop: None,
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
            linked.turns_left(func, hot).into_iter().for_each(|left| *left = u32::MAX);
            return;
        };
        let chosen = match self.waits_for_heat() {
            true => profile.choose(linked, hot),
            false => Some(hot).filter(|&hot| !profile.is_settled(hot)),
        };
        if let Some(counter) = chosen {
            let positions = profile.counters[counter].first..profile.counters[counter].last + 1;
            let promoted = self.promote(interpreter, loader, module, func, (counter, positions));
            profile.settle(&mut interpreter.linked, counter, promoted.is_some());
        }
        let turns = if profile.is_settled(hot) { u32::MAX } else { FIRST_TURNS };
        profile.grant(&mut interpreter.linked, hot, turns);
        self.profiles.insert(func, profile);
    }

    /// Promotes the part of a function that a counter heads, which lies at these positions.
    fn promote(
        &mut self,
        interpreter: &mut Interpreter,
        loader: &mut Loader,
        module: &Module,
        func: Func,
        (counter, positions): (usize, Range<u32>),
    ) -> Option<()> {
        let linked = &interpreter.linked;
        let sites = &linked.get(func)?.first.sites;
        let head = sites.iter().find(|site| site.position == positions.start).map(|site| site.span);
        let (function, transfer) = match counter {
            0 => (lift(module, linked, &loader.globals, func)?.function, None),
            _ => {
                let (function, transfer) =
                    self.outline(module, linked, loader, func, &positions)?;
                (function, Some(transfer))
            }
        };
        let head = head.filter(|_| transfer.is_some());
        let target = self.target(interpreter);

        let mut workshop = self.open_workshop(module);
        let root = if transfer.is_some() { workshop.functions.next_key() } else { func };
        let mut used = vec![root];
        set_function(&mut workshop, root, function);
        let budget = CALLEE_WORDS + 2 * positions.len();
        let cold = self.lift_callees(
            &mut interpreter.linked,
            loader,
            module,
            &mut workshop,
            &mut used,
            budget,
        );
        let is_valid = |&func: &Func| {
            let function = &workshop.functions[func];
            let verdict =
                if function.has_body() { verify_function(&workshop, function) } else { Ok(()) };
            debug_assert!(
                verdict.is_ok() || module.main.is_none(),
                "lifting went wrong: {verdict:?}"
            );
            verdict.is_ok()
        };
        let mut made = None;
        if used.iter().all(is_valid) {
            let table_room = (self.globals_end - loader.globals.words.end) as u32 / 2;
            let plan =
                Plan { roots: &[root], cold: &cold, written: &loader.written, table_room, target };
            optimize::run_plan(&plan, &mut workshop, None);
            let subject = Subject { func, counter, root, transfer };
            made = add_tables(interpreter, loader, &workshop)
                .and_then(|()| self.install(interpreter, loader, &workshop, subject, target));
        }
        for func in used {
            let Function { name, span, result, .. } = workshop.functions[func];
            workshop.functions[func] = Function::new(name, span, result);
        }
        self.workshop = Some(workshop);

        let (bytes, listing) = made?;
        interpreter.rebind(|bound| bound == func);
        if self.lists_promotions {
            self.promotions.push(Promotion { func, head, target, bytes, listing });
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

    /// The loop at these positions as a function, and how to get into it and out.
    fn outline(
        &mut self,
        module: &Module,
        linked: &Linked,
        loader: &Loader,
        func: Func,
        range: &Range<u32>,
    ) -> Option<(Function, Transfer)> {
        if let Entry::Vacant(entry) = self.lifted.entry(func) {
            let Lifted { function, positions, places } =
                lift(module, linked, &loader.globals, func)?;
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

    fn open_workshop(&mut self, module: &Module) -> Module {
        let new =
            || Module { globals: module.globals.clone(), main: module.main, ..Module::default() };
        let mut workshop = self.workshop.take().unwrap_or_else(new);
        // A Forth program goes on growing as it runs.
        workshop.imports.clone_from(&module.imports);
        if self.lists_promotions || cfg!(debug_assertions) {
            (workshop.names, workshop.texts) = (module.names.clone(), module.texts.clone());
        }
        // An outlined loop takes the number after the program's last function.
        let mut functions: Vec<Function> = std::mem::take(&mut workshop.functions).into();
        functions.truncate(module.functions.len());
        let later = module.functions.values().skip(functions.len());
        functions.extend(later.map(|function| Function::new(function.name, function.span, None)));
        workshop.functions = functions.into();
        workshop
    }

    /// Lifts what the functions in `used` call, and so on, until `budget` words are spent. Adds
    /// all of those callees to `used`, and gives the ones that have never run.
    fn lift_callees(
        &self,
        linked: &mut Linked,
        loader: &Loader,
        module: &Module,
        workshop: &mut Module,
        used: &mut Vec<Func>,
        mut budget: usize,
    ) -> Vec<Func> {
        let mut is_used: rustc_hash::FxHashSet<Func> = used.iter().copied().collect();
        let (mut cold, mut next) = (Vec::new(), 0);
        while let Some(&caller) = used.get(next) {
            next += 1;
            let calls = workshop.functions[caller].ops.values().filter_map(|op| match *op {
                Op::Call { callee: Callee::Func(callee), .. } => Some(callee),
                _ => None,
            });
            for callee in calls.filter(|&callee| is_used.insert(callee)).collect::<Vec<_>>() {
                used.push(callee);
                let Some(first) = linked.get(callee).map(|loaded| &loaded.first) else { continue };
                let Function { name, span, .. } = module.functions[callee];
                let mut function = Function::new(name, span, first.description.result);
                if let Some(left) = budget.checked_sub(first.words())
                    && let Some(lifted) = lift(module, linked, &loader.globals, callee)
                {
                    (function, budget) = (lifted.function, left);
                }
                workshop.functions[callee] = function;
                let is_untouched =
                    linked.turns_left(callee, 0).is_some_and(|left| *left == FIRST_TURNS);
                if is_untouched && !self.profiles.contains_key(&callee) {
                    cold.push(callee);
                }
            }
        }
        cold
    }

    /// Makes code of an optimised function, and leads the counter there. Gives the size of the
    /// code, and its listing if one is wanted.
    fn install(
        &mut self,
        interpreter: &mut Interpreter,
        loader: &mut Loader,
        workshop: &Module,
        Subject { func, counter, root, transfer }: Subject,
        target: Target,
    ) -> Option<(usize, String)> {
        #[cfg(feature = "dynamic")]
        if target == Target::Machine {
            let compiled = self.backend.compile(interpreter, &loader.globals, workshop, root)?;
            let made = (compiled.bytes(), compiled.listing.clone());
            interpreter.promote_to_native(
                func,
                counter,
                (&workshop.functions[root], compiled),
                transfer,
            )?;
            return Some(made);
        }
        debug_assert_eq!(target, Target::Threaded);
        let function = &workshop.functions[root];
        let verified = loader.encode(workshop, function)?;
        interpreter.linked.promote_to_threaded(func, counter, (function, &verified), transfer)?;
        let listing = match self.lists_promotions {
            true => super::disassemble(workshop, root, &Default::default()),
            false => String::new(),
        };
        Some((4 * verified.parts().0.words.len(), listing))
    }
}

/// The counter that a promotion is for, and its function in the workshop.
struct Subject {
    func: Func,
    counter: usize,
    root: Func,
    transfer: Option<Transfer>,
}

fn set_function(module: &mut Module, func: Func, function: Function) {
    match module.functions.get_mut(func) {
        Some(old) => *old = function,
        None => drop(module.functions.push(function)),
    }
}

/// Gives the constant tables that the optimiser has just made their places and their values.
fn add_tables(interpreter: &mut Interpreter, loader: &mut Loader, workshop: &Module) -> Option<()> {
    let placed = loader.globals.places.len();
    loader.globals.place(workshop);
    for (global, data) in workshop.globals.iter().skip(placed) {
        interpreter.initialise(loader.globals.places[global].clone(), &data.init).ok()?;
    }
    Some(())
}

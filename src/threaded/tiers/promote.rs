//! One promotion: lifts a hot loop or function to IR, optimises it, and installs its new code.

use std::collections::hash_map::Entry;

use cranelift_entity::{EntityRef, PrimaryMap};

use super::Tiers;
use super::lift::{Lifted, lift};
use super::profile::HotPart;
use crate::ir::{Func, Function, Module, Slot};
use crate::optimize::{self, Outlined, Outliner, Plan, Target};
use crate::threaded::interpreter::Interpreter;
use crate::threaded::loader::Loader;
use crate::threaded::object::FIRST_TURNS;
use crate::threaded::promotion::{NewCode, Promotion};
use crate::threaded::unit::{Input, Transfer};
use crate::threaded::{Dynamic, disassemble};

/// The callees that a promotion reads may have this many words of code, and twice its own.
const CALLEE_WORDS: usize = 5000;

/// The parts of a suspended machine, and the program that it runs.
pub struct Promoter<'a> {
    pub tiers: &'a mut Tiers,
    pub interpreter: &'a mut Interpreter,
    pub loader: &'a mut Loader,
    pub module: &'a Module,
}

/// A function whose loops can be outlined. `positions` and `places` are those of [`Lifted`].
pub struct LiftedWhole {
    outliner: Outliner,
    positions: Vec<u32>,
    places: PrimaryMap<Slot, u32>,
}

impl Promoter<'_> {
    /// Promotes a whole function now, whether it is hot or not.
    pub fn promote_function(&mut self, func: Func) -> Option<NewCode> {
        let positions = 0..self.interpreter.linked.get(func)?.first.words() as u32;
        self.promote(&HotPart { func, counter: 0, positions, trial: None })?;
        Some(self.tiers.promotions.pop()?.code)
    }

    /// None if any step gives up. The first code then goes on as it was.
    pub(super) fn promote(&mut self, part: &HotPart) -> Option<()> {
        // A huge page takes long to clear, which pays only in a program that runs for a while.
        if !std::mem::replace(&mut self.tiers.is_hot, true) {
            for words in self.loader.globals.places.values() {
                self.interpreter.memory.prefer_huge_pages(words.clone());
            }
        }
        let (module, func, is_loop) = (self.module, part.func, part.counter > 0);
        let with_names = self.tiers.lists_promotions || cfg!(debug_assertions);
        let (root, transfer) = if is_loop {
            let (function, transfer) = self.outline(part)?;
            (self.tiers.scratch.open(module, None, function, with_names), Some(transfer))
        } else {
            let mut function =
                lift(module, &self.interpreter.linked, &self.loader.globals, func)?.function;
            self.loader.describe_arrays(module, func, &mut function);
            (self.tiers.scratch.open(module, Some(func), function, with_names), None)
        };
        let (budget, target) = (CALLEE_WORDS + 2 * part.positions.len(), self.target());
        self.tiers.scratch.lift_callees(
            module,
            &self.interpreter.linked,
            &self.loader.globals,
            budget,
        );
        let code = match self.optimize(root, target) {
            Some(size) if part.trial.is_none_or(|most| size <= most) => {
                self.install(part, root, transfer, target)
            }
            _ => None,
        };
        self.tiers.scratch.close();

        let code = code?;
        self.interpreter.rebind(|bound| bound == func);
        if self.tiers.lists_promotions {
            let sites = &self.interpreter.linked.get(func)?.first.sites;
            let head = sites.iter().find(|site| site.position == part.positions.start);
            let Function { name, span, .. } = module.functions[func];
            let (name, span) = (module.names[name].to_owned(), head.map_or(span, |site| site.span));
            self.tiers.promotions.push(Promotion { name, span, is_loop, code });
        }
        Some(())
    }

    fn target(&mut self) -> Target {
        // In a test at random, one promotion in three makes threaded code.
        if self.tiers.dynamic == Dynamic::Never || self.tiers.random(3) == Some(1) {
            return Target::Threaded;
        }
        #[cfg(feature = "dynamic")]
        if self.tiers.backend.is_usable(self.interpreter) {
            return Target::Machine;
        }
        Target::Threaded
    }

    /// A loop as a function, and how to get into it and out.
    fn outline(&mut self, part: &HotPart) -> Option<(Function, Transfer)> {
        let (func, linked) = (part.func, &self.interpreter.linked);
        if let Entry::Vacant(entry) = self.tiers.lifted.entry(func) {
            let Lifted { mut function, positions, places } =
                lift(self.module, linked, &self.loader.globals, func)?;
            self.loader.describe_arrays(self.module, func, &mut function);
            entry.insert(LiftedWhole { outliner: Outliner::new(function), positions, places });
        }
        let LiftedWhole { outliner, positions, places } = &self.tiers.lifted[&func];
        let block_at = |position| positions.partition_point(|&start| start < position) as u32;
        let Outlined { function, inputs, exits } =
            outliner.outline(block_at(part.positions.start)..block_at(part.positions.end))?;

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
        let (inputs, exits) = (inputs.into_iter().map(input).collect(), exits.collect());
        Some((function, Transfer { inputs, exits }))
    }

    /// Optimises `root` in the scratch module, and gives its constant tables their places and values.
    /// Says how many instructions are left of it.
    fn optimize(&mut self, root: Func, target: Target) -> Option<usize> {
        let Promoter { tiers, interpreter, loader, module } = self;
        let scratch = &mut tiers.scratch;
        if !scratch.is_valid() {
            // Forth, which has no `main`, can build any IR. SysY's must always pass.
            debug_assert!(module.main.is_none(), "SysY was lifted wrongly");
            return None;
        }
        // What is too much for the optimiser would take Cranelift even longer.
        if !optimize::is_tractable(&scratch.module.functions[root]) {
            return None;
        }
        let mut cold = Vec::new();
        for &callee in &scratch.funcs[1..] {
            loader.describe_arrays(module, callee, &mut scratch.module.functions[callee]);
            let left = interpreter.linked.turns_left(callee, 0).copied();
            if left == Some(FIRST_TURNS) && !tiers.profiles.contains_key(&callee) {
                cold.push(callee);
            }
        }
        // Half of the room is left for later promotions.
        let table_room = (tiers.globals_end - loader.globals.words.end) as u32 / 2;
        let plan =
            Plan { roots: &[root], cold: &cold, summary: &loader.summary, table_room, target };
        optimize::run_plan(&plan, &mut scratch.module, &mut |_, _| {});

        let placed = loader.globals.places.len();
        loader.globals.place(&scratch.module);
        for (global, data) in scratch.module.globals.iter().skip(placed) {
            interpreter
                .memory
                .initialise(loader.globals.places[global].clone(), &data.init)
                .ok()?;
        }
        Some(scratch.module.functions[root].all_insts().count())
    }

    /// Makes code of the optimised `root`, and leads the part's counter there.
    fn install(
        &mut self,
        &HotPart { func, counter, .. }: &HotPart,
        root: Func,
        transfer: Option<Transfer>,
        target: Target,
    ) -> Option<NewCode> {
        let Promoter { tiers, interpreter, loader, .. } = self;
        let (module, function) = (&tiers.scratch.module, &tiers.scratch.module.functions[root]);
        #[cfg(feature = "dynamic")]
        if target == Target::Machine {
            let (compiled, code) =
                tiers.backend.compile(interpreter, &loader.globals, module, root)?;
            interpreter.promote_to_native(func, counter, (function, compiled), transfer)?;
            return Some(code);
        }
        let verified = loader.encode(module, function)?;
        interpreter.linked.promote_to_threaded(func, counter, (function, &verified), transfer)?;
        let (bytes, mut listing) = (4 * verified.parts().0.words.len(), String::new());
        if tiers.lists_promotions {
            listing.extend(
                disassemble(module, root, &Default::default()).split_inclusive('\n').skip(1),
            );
        }
        Some(NewCode { target, bytes, vector_loops: 0, listing })
    }
}

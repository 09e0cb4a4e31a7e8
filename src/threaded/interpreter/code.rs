//! Links verified objects into threaded code, and finds the source of an address.

use std::ops::Range;

use bumpalo::Bump;
use cranelift_entity::SecondaryMap;

use super::Opcode;
use super::registers::{Address, Handler, handler};
use super::statement::Halt;
use crate::ir::{Func, Function, Module, Slot};
use crate::threaded::encode::Encoder;
use crate::threaded::frame::parameters;
use crate::threaded::globals::Globals;
use crate::threaded::object::{ADDRESS_WORDS, Object, Site};
use crate::threaded::quick::QuickEncoder;
use crate::threaded::verify::{Verified, Verifier, WRONG_ARGUMENTS};
use crate::threaded::{ARENA_START, Config, LoadError};

/// All the code of one machine. It can be begun before the program is all compiled.
pub struct Code {
    pub(super) config: Config,
    pub(super) globals: Globals,
    pub(super) linked: Linked,
    encoder: Encoder,
    quick: QuickEncoder,
    object: Object,
    verifier: Verifier,
}

pub struct Linked {
    /// An arena never moves what it holds.
    words: Bump,
    functions: SecondaryMap<Func, Option<Loaded>>,
    sites: Vec<Site>,
    /// For the parameters of functions and the arguments of calls, whether each is a pointer.
    kinds: Vec<bool>,
    /// The calls that lack their callee's address. Nothing runs while there is one.
    open_calls: Vec<Call>,
    /// Where each slot that counts tail calls is in its frame.
    counters: Vec<(Func, Slot, u32)>,
    /// The return address of every activation's first frame.
    pub halt: Address,
}

#[derive(Clone)]
struct Loaded {
    start: *mut u32,
    length: u32,
    extent: u32,
    sites: Range<u32>,
    parameters: Range<u32>,
}

struct Call {
    operand: *mut u32,
    callee: Func,
    arguments: Range<u32>,
}

impl Code {
    pub fn new(config: Config) -> Code {
        let words = Bump::new();
        // The first word is where a call's last operand would be: the place of the result.
        let [low, high] = handler_words(handler::<Halt>);
        let halt = words.alloc([0, low, high]).as_ptr().wrapping_add(1);
        let arena_end = (ARENA_START as u64 + config.arena_bytes as u64).next_multiple_of(64);
        let (functions, sites, kinds, open_calls, counters) = Default::default();
        Code {
            globals: Globals::starting_at(arena_end / 4),
            linked: Linked { words, functions, sites, kinds, open_calls, counters, halt },
            encoder: Encoder::new(config.interrupt.is_some()),
            quick: QuickEncoder::default(),
            object: Object::default(),
            verifier: Verifier::default(),
            config,
        }
    }

    /// Adds `function` as `func` with the least work, so that its IR need not be kept. It
    /// must be fresh from a SysY front end. False if it takes the full encoder after all.
    pub fn add_quickly(&mut self, module: &Module, func: Func, function: &Function) -> bool {
        self.globals.place(module);
        let object = self.quick.encode(function, &self.globals);
        let verified = object.map(|object| self.verifier.verify(function, object, &self.globals));
        debug_assert!(!matches!(verified, Some(Err(_))), "the quick encoder made invalid code");
        matches!(verified, Some(Ok(verified)) if self.linked.add(func, function, &verified).is_ok())
    }

    /// Takes back a function that was added, so that it is loaded from its IR instead.
    pub fn remove(&mut self, func: Func) {
        self.linked.functions[func] = None;
    }

    /// Loads a function and all that any code calls, or else none of them.
    pub(super) fn load(&mut self, module: &Module, func: Func) -> Result<(), LoadError> {
        let (mut batch, earlier_calls) = (Vec::new(), self.linked.open_calls.len());
        let loaded = self.load_from(module, func, &mut batch);
        if loaded.is_err() {
            batch.into_iter().for_each(|func| self.remove(func));
            self.linked.open_calls.truncate(earlier_calls);
        }
        loaded
    }

    fn load_from(
        &mut self,
        module: &Module,
        func: Func,
        batch: &mut Vec<Func>,
    ) -> Result<(), LoadError> {
        let (mut wanted, mut searched) = (Some(func), 0);
        while let Some(func) = wanted {
            if !self.linked.is_loaded(func) {
                batch.push(func);
                self.add(module, func)?;
            }
            wanted = self.linked.open_calls.get(searched).map(|call| call.callee);
            searched += 1;
        }
        self.linked.close_calls().map_err(LoadError::Invalid)
    }

    fn add(&mut self, module: &Module, func: Func) -> Result<(), LoadError> {
        let function = module.functions.get(func).ok_or(LoadError::Invalid("an unknown callee"))?;
        let Code { encoder, globals, object, verifier, .. } = self;
        let verified = encoder
            .encode(module, function)
            .and_then(|assembly| assembly.assemble(function, globals, object))
            .and_then(|()| verifier.verify(function, object, globals));
        self.linked.add(func, function, &verified.map_err(LoadError::Invalid)?)
    }
}

impl Linked {
    pub fn is_loaded(&self, func: Func) -> bool {
        self.functions[func].is_some()
    }

    /// The entry of a loaded function that can be called with no arguments.
    #[inline]
    pub fn entry(&self, func: Func) -> Option<Address> {
        let loaded = self.functions[func].as_ref()?;
        (loaded.parameters.is_empty() && self.open_calls.is_empty()).then_some(loaded.start)
    }

    fn add(&mut self, func: Func, function: &Function, code: &Verified) -> Result<(), LoadError> {
        let (object, addresses) = code.parts();
        let words = self.words.try_alloc_slice_copy(&object.words);
        let start = words.map_err(|_| LoadError::OutOfMemory(4 * object.words.len()))?.as_mut_ptr();
        let word = |at: u32| object.words[at as usize];
        // SAFETY: the verifier found the two words of an address at each of these positions.
        let put =
            |at: u32, address| unsafe { start.add(at as usize).cast::<[u32; 2]>().write(address) };
        for &at in &addresses.handlers {
            let opcode = Opcode::numbered(word(at)).expect("the verifier read it");
            put(at, handler_words(opcode.handler()));
        }
        for &at in &addresses.labels {
            put(at, address_words(start.wrapping_add(word(at) as usize).expose_provenance()));
        }
        let first = self.kinds.len() as u32;
        self.kinds.extend_from_slice(&addresses.passed);
        self.open_calls.extend(addresses.callees.iter().map(|(at, passed)| Call {
            operand: start.wrapping_add(*at as usize),
            callee: Func::from_bits(word(*at)),
            arguments: first + passed.start..first + passed.end,
        }));
        self.counters
            .extend(function.counters().map(|slot| (func, slot, object.frame.slots[slot])));
        self.functions[func] = Some(Loaded {
            start,
            length: object.words.len() as u32,
            extent: object.frame.extent,
            sites: append(&mut self.sites, object.sites.iter().copied()),
            parameters: append(&mut self.kinds, parameters(function).map(|param| param.1)),
        });
        Ok(())
    }

    /// Gives each call its callee's address, if they agree on the arguments.
    fn close_calls(&mut self) -> Result<(), &'static str> {
        let kinds = |run: &Range<u32>| &self.kinds[run.start as usize..run.end as usize];
        for Call { operand, callee, arguments } in &self.open_calls {
            let callee = self.functions[*callee].as_ref();
            let callee = callee.filter(|callee| kinds(&callee.parameters) == kinds(arguments));
            let entry = callee.ok_or(WRONG_ARGUMENTS)?.start.expose_provenance();
            // SAFETY: the verifier found room for an address here, and this code has not run.
            unsafe { operand.cast::<[u32; 2]>().write(address_words(entry)) };
        }
        self.open_calls.clear();
        Ok(())
    }

    /// The function that holds an address, and one site of the instruction there: the one
    /// after `passed` others, or with none given, the last.
    pub fn locate(&self, at: Address, passed: Option<u32>) -> Option<(Func, Option<Site>)> {
        let (func, loaded, position) = self.holder(at)?;
        let sites = &self.sites[loaded.sites.start as usize..loaded.sites.end as usize];
        let index = match passed {
            Some(passed) => {
                sites.partition_point(|site| site.position < position) + passed as usize
            }
            None => sites.partition_point(|site| site.position <= position).wrapping_sub(1),
        };
        Some((func, sites.get(index).copied().filter(Site::has_source)))
    }

    /// The extent of the frame of the function that holds an address.
    pub fn extent(&self, at: Address) -> u32 {
        self.holder(at).map_or(0, |(_, loaded, _)| loaded.extent)
    }

    /// The function that holds an address, and the position in it.
    fn holder(&self, at: Address) -> Option<(Func, &Loaded, u32)> {
        self.functions.iter().find_map(|(func, loaded)| {
            let loaded = loaded.as_ref()?;
            let position = u32::try_from(at.addr().checked_sub(loaded.start.addr())? / 4).ok()?;
            (position < loaded.length).then_some((func, loaded, position))
        })
    }

    /// Where a slot that counts tail calls is in its function's frame.
    pub fn counter(&self, func: Func, slot: Slot) -> Option<u32> {
        self.counters.iter().find(|&&(f, s, _)| (f, s) == (func, slot)).map(|counter| counter.2)
    }
}

/// Gives the run that the items now are.
fn append<T>(all: &mut Vec<T>, items: impl Iterator<Item = T>) -> Range<u32> {
    let first = all.len() as u32;
    all.extend(items);
    first..all.len() as u32
}

fn handler_words(handler: Handler) -> [u32; ADDRESS_WORDS as usize] {
    address_words((handler as *const ()).expose_provenance())
}

/// The words that read back as this address, whatever its width and byte order.
fn address_words(address: usize) -> [u32; ADDRESS_WORDS as usize] {
    let mut bytes = [[0; 4]; 2];
    bytes.as_flattened_mut()[..size_of::<usize>()].copy_from_slice(&address.to_ne_bytes());
    bytes.map(u32::from_ne_bytes)
}

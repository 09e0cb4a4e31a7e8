//! Links verified assemblies into threaded code, and finds the source of an address.

use std::ops::Range;

use bumpalo::Bump;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::registers::{Address, Handler, handler};
use super::statement::Halt;
use crate::ir::{Func, Global, Module, Slot, Value};
use crate::threaded::LoadError;
use crate::threaded::assembly::{ADDRESS_WORDS, Operand};
use crate::threaded::encode::Encoder;
use crate::threaded::verify::{Verified, Verifier};

type Globals = PrimaryMap<Global, Range<u32>>;

/// All the code of one machine.
pub struct Code {
    /// An arena never moves what it holds.
    words: Bump,
    functions: SecondaryMap<Func, Option<Loaded>>,
    /// The position in its function of the instruction that has each site.
    sites: Vec<(u32, PackedOption<Value>)>,
    /// Where each slot that counts tail calls is in its frame.
    counters: Vec<(Func, Slot, u32)>,
    /// The return address of every activation's first frame.
    pub halt: Address,
    encoder: Encoder,
    verifier: Verifier,
    positions: Vec<u32>,
}

#[derive(Clone)]
struct Loaded {
    start: *mut u32,
    length: u32,
    extent: u32,
    sites: Range<u32>,
    has_parameters: bool,
}

impl Code {
    pub fn new(polls: bool) -> Code {
        let words = Bump::new();
        // The first word is where a call's last operand would be: the place of the result.
        let [low, high] = handler_words(handler::<Halt>);
        let halt = words.alloc([0, low, high]).as_ptr().wrapping_add(1);
        Code {
            words,
            functions: SecondaryMap::new(),
            sites: Vec::new(),
            counters: Vec::new(),
            halt,
            encoder: Encoder::new(polls),
            verifier: Verifier::default(),
            positions: Vec::new(),
        }
    }

    pub fn is_loaded(&self, func: Func) -> bool {
        self.functions[func].is_some()
    }

    /// The entry of a loaded function that can be called with no arguments.
    #[inline]
    pub fn entry(&self, func: Func) -> Option<Address> {
        let loaded = self.functions[func].as_ref().filter(|loaded| !loaded.has_parameters)?;
        Some(loaded.start)
    }

    /// Loads a function and all that it calls, or none of them.
    pub fn load(
        &mut self,
        module: &Module,
        func: Func,
        globals: &Globals,
    ) -> Result<(), LoadError> {
        let mut calls = Vec::new();
        let mut batch = Vec::new();
        let mut wanted = Some(func);
        let mut searched = 0;
        while let Some(func) = wanted {
            if !self.is_loaded(func) {
                batch.push(func);
                if let Err(error) = self.link(module, func, globals, &mut calls) {
                    batch.into_iter().for_each(|func| self.functions[func] = None);
                    return Err(error);
                }
            }
            wanted = calls.get(searched).map(|&(_, callee)| callee);
            searched += 1;
        }
        for (operand, callee) in calls {
            let entry =
                self.functions[callee].as_ref().map_or(0, |to| to.start.expose_provenance());
            // SAFETY: `link` left room for an address here, and no code of the batch has run.
            unsafe { operand.cast::<[u32; 2]>().write(address_words(entry)) };
        }
        Ok(())
    }

    /// Adds to `calls` each place that needs a callee's address.
    fn link(
        &mut self,
        module: &Module,
        func: Func,
        globals: &Globals,
        calls: &mut Vec<(*mut u32, Func)>,
    ) -> Result<(), LoadError> {
        let function = &module.functions[func];
        let assembly = self.encoder.encode(module, function).map_err(LoadError::Invalid)?;
        let verified =
            self.verifier.verify(module, function, assembly).map_err(LoadError::Invalid)?;
        assembly.positions(&mut self.positions);
        let length = self.positions[assembly.instructions.len()];
        let words = self.words.try_alloc_slice_fill_copy(length as usize, 0);
        let words = words.map_err(|_| LoadError::OutOfMemory(4 * length as usize))?;
        let start =
            write(&verified, &self.positions, globals, words, calls).map_err(LoadError::Invalid)?;

        let first_site = self.sites.len() as u32;
        let mut sites = assembly.sites.iter();
        for (owner, &at) in assembly.instructions.iter().zip(&self.positions) {
            for &site in sites.by_ref().take(owner.site_count.into()) {
                self.sites.push((at, site));
            }
        }
        self.counters
            .extend(function.counters().map(|slot| (func, slot, assembly.frame.slots[slot])));
        let (sites, has_parameters) =
            (first_site..self.sites.len() as u32, function.param_count > 0);
        self.functions[func] =
            Some(Loaded { start, length, extent: assembly.frame.extent, sites, has_parameters });
        Ok(())
    }

    /// The function that holds an address, and the IR of one site of the instruction
    /// there: the one after `passed` others, or with none given, the last.
    pub fn locate(&self, at: Address, passed: Option<u32>) -> Option<(Func, Option<Value>)> {
        let (func, loaded, position) = self.holder(at)?;
        let sites = &self.sites[loaded.sites.start as usize..loaded.sites.end as usize];
        let index = match passed {
            Some(passed) => sites.partition_point(|site| site.0 < position) + passed as usize,
            None => sites.partition_point(|site| site.0 <= position).wrapping_sub(1),
        };
        Some((func, sites.get(index).and_then(|site| site.1.expand())))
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

/// Writes the handlers' addresses and the operands, and gives the address of the first.
fn write(
    verified: &Verified,
    positions: &[u32],
    globals: &Globals,
    words: &mut [u32],
    calls: &mut Vec<(*mut u32, Func)>,
) -> Result<*mut u32, &'static str> {
    const NO_GLOBAL: &str = "a global that the machine does not have";
    let assembly = verified.assembly();
    let frame = &assembly.frame;
    let start = words.as_mut_ptr();
    let mut at = 0;
    let put = |at: &mut usize, operand: &[u32]| {
        // SAFETY: the operands have the kinds whose sizes gave `words` its length.
        unsafe { start.add(*at).copy_from_nonoverlapping(operand.as_ptr(), operand.len()) };
        *at += operand.len();
    };
    for (_, opcode, operands) in assembly.walk() {
        put(&mut at, &handler_words(opcode.handler()));
        for &operand in operands {
            match operand {
                Operand::Dropped => {}
                Operand::Word(word) | Operand::Number(word) | Operand::Pointer(word) => {
                    put(&mut at, &[word]);
                }
                Operand::NumberArgument(offset) | Operand::PointerArgument(offset) => {
                    put(&mut at, &[frame.size + offset]);
                }
                Operand::Global(global, index) => {
                    let word =
                        globals.get(global).and_then(|words| words.clone().nth(index as usize));
                    put(&mut at, &[word.ok_or(NO_GLOBAL)?]);
                }
                Operand::GlobalArray(global) => {
                    let words = globals.get(global).ok_or(NO_GLOBAL)?;
                    put(&mut at, &[words.start, words.len() as u32]);
                }
                Operand::LocalArray { offset, length } => put(&mut at, &[offset, length]),
                Operand::Label(block) => {
                    let target =
                        start.wrapping_add(positions[assembly.labels[block] as usize] as usize);
                    put(&mut at, &address_words(target.expose_provenance()));
                }
                Operand::Callee(callee) => {
                    calls.push((start.wrapping_add(at), callee));
                    put(&mut at, &[0, 0, frame.size]);
                }
                Operand::Host { import, count, pointers } => {
                    put(&mut at, &[import.as_u32(), count, pointers.into(), frame.size]);
                }
                Operand::FrameSize => put(&mut at, &[frame.size]),
                Operand::Extent => put(&mut at, &[frame.extent]),
                Operand::Reach(depth) => put(&mut at, &[depth as u32]),
            }
        }
    }
    Ok(start)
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

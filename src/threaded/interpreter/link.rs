//! Links verified objects into threaded code, keeps it, and patches its counters.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;

use cranelift_entity::EntityRef;

use super::Opcode;
use super::native::Native;
use super::registers::{Address, Handler, handler, read};
use super::statement::{Enter, Halt, Jump, Pause};
use crate::ir::{Func, Function, Type};
use crate::threaded::object::{ADDRESS_WORDS, Site};
use crate::threaded::shape::{Kind, Node, Shape};
use crate::threaded::unit::{Description, Part, Transfer};
use crate::threaded::verify::{Verified, WRONG_ARGUMENTS};

/// All the code of one machine.
pub struct Linked {
    functions: Vec<Option<Box<Loaded>>>,
    /// Every piece of code, by its first address.
    parts: BTreeMap<usize, Part>,
    /// The functions that were added last, and their calls, which lack the callees' addresses.
    /// Nothing runs while there is one.
    open_functions: Vec<Func>,
    open_calls: Vec<Call>,
    /// For their arguments, whether each is a pointer.
    kinds: Vec<bool>,
    /// A call's last operand, and the instruction that an activation's first frame returns to.
    halt: Box<[u32; 3]>,
    /// Whether every instruction has the handler [`Pause`] in place of its own.
    pub(super) pauses: bool,
}

/// One function's code: what it was loaded as, and what was made of its hot parts.
pub struct Loaded {
    pub first: Unit,
    /// Each is boxed, as an `Enter` instruction holds its address.
    #[allow(clippy::vec_box)]
    pub(super) promoted: Vec<Box<Promoted>>,
    /// The best threaded code to call.
    pub(super) entry: Address,
    /// The address of its machine code, or 0. Other machine code reads this.
    pub(super) native: Cell<usize>,
    /// The positions of the first code's counters, once they were asked for.
    counters: Vec<u32>,
    /// How many linked calls lead here.
    callers: u32,
}

pub struct Promoted {
    pub code: Faster,
    /// For a loop; none for a whole function.
    pub transfer: Option<Transfer>,
    /// The first code: its address, its frame's size, and the type of its result.
    pub start: Address,
    pub frame_size: u32,
    pub result: Option<Type>,
}

pub enum Faster {
    Threaded(Unit),
    Native(Box<Native>),
}

/// A linked object.
pub struct Unit {
    words: *mut [u32],
    /// The handlers' addresses took the place of these.
    opcodes: Box<[Opcode]>,
    pub sites: Box<[Site]>,
    pub description: Description,
}

struct Call {
    operand: *mut u32,
    callee: Func,
    arguments: Range<usize>,
}

impl Linked {
    pub fn new(pauses: bool) -> Self {
        let [low, high] = handler_words(handler::<Halt>);
        let (functions, parts, open_functions, open_calls, kinds) = Default::default();
        let halt = Box::new([0, low, high]);
        Linked { functions, parts, open_functions, open_calls, kinds, halt, pauses }
    }

    pub(super) fn halt(&self) -> Address {
        self.halt.as_ptr().wrapping_add(1)
    }

    #[inline]
    pub fn get(&self, func: Func) -> Option<&Loaded> {
        self.functions.get(func.index())?.as_deref()
    }

    fn get_mut(&mut self, func: Func) -> Option<&mut Loaded> {
        self.functions.get_mut(func.index())?.as_deref_mut()
    }

    /// A loaded function that can be called with no arguments.
    #[inline]
    pub(super) fn callable(&self, func: Func) -> Option<&Loaded> {
        let is_whole = self.open_functions.is_empty();
        self.get(func).filter(|loaded| is_whole && loaded.first.description.params.is_empty())
    }

    /// Adds a function's first code, unless it has some. Its calls stay open.
    pub fn add(&mut self, func: Func, function: &Function, code: &Verified) {
        if self.get(func).is_some() {
            return;
        }
        let first = self.link(Part { func, promotion: None }, function, code);
        let (entry, native, promoted, counters) = (first.start(), Cell::new(0), vec![], vec![]);
        self.open_functions.push(func);
        if self.functions.len() <= func.index() {
            self.functions.resize_with(func.index() + 1, || None);
        }
        self.functions[func.index()] =
            Some(Box::new(Loaded { first, promoted, entry, native, counters, callers: 0 }));
    }

    fn link(&mut self, part: Part, function: &Function, code: &Verified) -> Unit {
        let (object, addresses) = code.parts();
        let mut words: Box<[u32]> = object.words.as_slice().into();
        let opcode = |&at: &u32| Opcode::numbered(words[at as usize]).expect("it was verified");
        let opcodes: Box<[Opcode]> = addresses.handlers.iter().map(opcode).collect();
        for (&at, opcode) in addresses.handlers.iter().zip(&opcodes) {
            let handler = if self.pauses { handler::<Pause> } else { opcode.handler() };
            words[at as usize..][..2].copy_from_slice(&handler_words(handler));
        }
        let words = Box::into_raw(words);
        let (start, word) = (words.cast::<u32>(), |at: u32| object.words[at as usize]);
        for &at in &addresses.labels {
            // SAFETY: the verifier found the two words of an address here.
            unsafe { put(start.add(at as usize), start.wrapping_add(word(at) as usize)) };
        }
        let first = self.kinds.len();
        self.kinds.extend_from_slice(&addresses.passed);
        self.open_calls.extend(addresses.callees.iter().map(|(at, passed)| Call {
            operand: start.wrapping_add(*at as usize),
            callee: Func::from_bits(word(*at)),
            arguments: first + passed.start as usize..first + passed.end as usize,
        }));
        self.parts.insert(start.addr(), part);
        let description = Description::new(function, &object.frame);
        Unit { words, opcodes, sites: object.sites.as_slice().into(), description }
    }

    /// The function that an open call needs.
    pub fn open_callee(&self, index: usize) -> Option<Func> {
        self.open_calls.get(index).map(|call| call.callee)
    }

    /// Gives each call its callee's address, if all agree with their callees on the arguments.
    pub fn close_calls(&mut self) -> Result<(), &'static str> {
        let agrees = |call: &Call| {
            self.get(call.callee).is_some_and(|callee| {
                let wanted = callee.first.description.params.iter().map(|ty| ty.is_pointer());
                wanted.eq(self.kinds[call.arguments.clone()].iter().copied())
            })
        };
        if !self.open_calls.iter().all(agrees) {
            return Err(WRONG_ARGUMENTS);
        }
        for Call { operand, callee, .. } in std::mem::take(&mut self.open_calls) {
            let callee = self.get_mut(callee).expect("it was just found");
            callee.callers += 1;
            // SAFETY: the verifier found room for an address here, and this code has not run.
            unsafe { put(operand, callee.entry) };
        }
        self.open_functions.clear();
        self.kinds.clear();
        Ok(())
    }

    /// Takes back the functions that were added since calls were last closed.
    pub fn take_back_open(&mut self) {
        self.open_calls.clear();
        for func in std::mem::take(&mut self.open_functions) {
            self.remove(func);
        }
    }

    /// Frees functions that no other function calls. False, with nothing done, if one does.
    ///
    /// # Safety
    /// None of them has a frame, or is bound to a token.
    pub(super) unsafe fn forget(&mut self, funcs: &[Func]) -> bool {
        let mut funcs: Vec<Func> =
            funcs.iter().copied().filter(|&f| self.get(f).is_some()).collect();
        funcs.sort_unstable();
        funcs.dedup();
        let callees: Vec<Func> = funcs.iter().flat_map(|&func| self.callees(func)).collect();
        let among_them =
            callees.iter().filter(|callee| funcs.binary_search(callee).is_ok()).count();
        let all: u32 = funcs.iter().filter_map(|&func| self.get(func)).map(|it| it.callers).sum();
        if among_them != all as usize || !self.open_functions.is_empty() {
            return false;
        }
        for callee in callees {
            self.get_mut(callee).expect("a call leads to it").callers -= 1;
        }
        for func in funcs {
            self.remove(func);
        }
        true
    }

    fn remove(&mut self, func: Func) {
        let Some(loaded) = self.functions.get_mut(func.index()).and_then(Option::take) else {
            return;
        };
        self.parts.remove(&loaded.first.start().addr());
        for promoted in &loaded.promoted {
            self.parts.remove(&promoted.code.addresses().start);
        }
    }

    /// The callee of each closed call in all of a function's threaded code.
    fn callees(&self, func: Func) -> Vec<Func> {
        let Some(loaded) = self.get(func) else { return Vec::new() };
        let later = loaded.promoted.iter().filter_map(|promoted| promoted.code.as_unit());
        let units = std::iter::once(&loaded.first).chain(later);
        let calls = units
            .flat_map(|unit| unit.operands_of(Kind::Callee).map(|(_, at)| unit.address_at(at)));
        calls.filter_map(|callee| self.find(callee)).map(|part| part.func).collect()
    }

    /// A function's first code, with its labels and callees as they were before linking.
    pub fn unlink(&self, func: Func) -> Option<Vec<u32>> {
        let unit = &self.get(func)?.first;
        // SAFETY: Code: the unit owns its words, and no handler is running.
        let mut words = unsafe { &*unit.words }.to_vec();
        for (_, at) in unit.operands_of(Kind::Label) {
            words[at] = unit.target_at(at);
        }
        for (_, at) in unit.operands_of(Kind::Callee) {
            words[at] = self.find(unit.address_at(at))?.func.as_u32();
        }
        Some(words)
    }

    /// The code that holds an address.
    pub(super) fn find(&self, address: usize) -> Option<Part> {
        let (_, &part) = self.parts.range(..=address).next_back()?;
        let loaded = self.get(part.func)?;
        let addresses = match part.promotion {
            Some(number) => loaded.promoted[number as usize].code.addresses(),
            None => loaded.first.addresses(),
        };
        if addresses.contains(&address) { Some(part) } else { None }
    }

    /// The threaded code that holds an instruction, and its position there.
    pub(super) fn holder(&self, at: Address) -> Option<(Part, &Unit, u32)> {
        let part = self.find(at.addr())?;
        let unit = match self.promoted(part) {
            Some(promoted) => promoted.code.as_unit()?,
            None => &self.get(part.func)?.first,
        };
        Some((part, unit, ((at.addr() - unit.start().addr()) / 4) as u32))
    }

    pub(super) fn promoted(&self, part: Part) -> Option<&Promoted> {
        Some(&self.get(part.func)?.promoted[part.promotion? as usize])
    }

    /// The positions of the counters in a function's first code. That of its entry is first.
    pub fn counters(&mut self, func: Func) -> &[u32] {
        let Some(loaded) = self.get_mut(func) else { return &[] };
        if loaded.counters.is_empty() {
            let counts = |(_, opcode): &(u32, Opcode)| opcode.shape().last() == Node::Count;
            loaded.counters = loaded.first.instructions().filter(counts).map(|it| it.0).collect();
        }
        &loaded.counters
    }

    /// The turns that a counter has left; none once it has become a way into faster code.
    pub fn turns_left(&mut self, func: Func, counter: usize) -> Option<&mut u32> {
        let instruction = self.counter(func, counter)?;
        // SAFETY: Code: this is a `Count`, whose first operand may be any number.
        Some(unsafe { &mut *instruction.add(ADDRESS_WORDS as usize) })
    }

    fn counter(&mut self, func: Func, counter: usize) -> Option<*mut u32> {
        let position = *self.counters(func).get(counter)?;
        let unit = &self.get(func)?.first;
        let count = Opcode::find(Shape::of(Node::Count))?.handler();
        if unit.address_at(position as usize) != (count as *const ()).addr() {
            return None;
        }
        Some(unit.words.cast::<u32>().wrapping_add(position as usize))
    }

    /// The next promotion of a function.
    pub(super) fn next_part(&self, func: Func) -> Option<Part> {
        Some(Part { func, promotion: Some(self.get(func)?.promoted.len() as u32) })
    }

    /// Makes a counter lead into faster threaded code.
    pub fn promote_to_threaded(
        &mut self,
        func: Func,
        counter: usize,
        (function, code): (&Function, &Verified),
        transfer: Option<Transfer>,
    ) -> Option<()> {
        let part = self.next_part(func)?;
        self.can_enter(func, counter, function, transfer.as_ref())?;
        let unit = self.link(part, function, code);
        let (start, loaded) = (unit.start(), self.get_mut(func)?);
        // Its own calls of itself go straight to it.
        let before = loaded.entry;
        loaded.entry = if transfer.is_none() { start } else { before };
        if self.close_calls().is_err() {
            self.get_mut(func)?.entry = before;
            self.open_calls.clear();
            self.parts.remove(&start.addr());
            return None;
        }
        self.install(part, counter, Faster::Threaded(unit), transfer)
    }

    /// Whether a counter's frame holds what `function` takes.
    pub(super) fn can_enter(
        &mut self,
        func: Func,
        counter: usize,
        function: &Function,
        transfer: Option<&Transfer>,
    ) -> Option<()> {
        self.counter(func, counter)?;
        let first = &self.get(func)?.first.description;
        let wanted = function.params().map(|slot| function.slots[slot].ty);
        let fits = match transfer {
            Some(transfer) => wanted.map(|ty| ty.is_pointer()).eq(transfer.passes_pointers()),
            None => {
                counter == 0
                    && function.result == first.result
                    && wanted.eq(first.params.iter().copied())
            }
        };
        if fits && self.open_functions.is_empty() { Some(()) } else { None }
    }

    /// Replaces a counter with a jump to `code`, or with an instruction that enters it.
    pub(super) fn install(
        &mut self,
        part: Part,
        counter: usize,
        code: Faster,
        transfer: Option<Transfer>,
    ) -> Option<()> {
        let instruction = self.counter(part.func, counter)?;
        self.parts.insert(code.addresses().start, part);
        let Loaded { first, promoted, .. } = self.get_mut(part.func)?;
        let (start, frame_size, result) =
            (first.start(), first.description.size, first.description.result);
        promoted.push(Box::new(Promoted { code, transfer, start, frame_size, result }));
        let promoted: &Promoted = promoted.last()?;
        let (handler, operand): (Handler, Address) = match (&promoted.code, &promoted.transfer) {
            (Faster::Threaded(unit), None) => (handler::<Jump>, unit.start()),
            _ => (handler::<Enter>, std::ptr::from_ref(promoted).cast()),
        };
        // SAFETY: Code: a `Count` has room for an address, and `can_enter` checked the frame.
        unsafe {
            instruction.cast::<[u32; 2]>().write(handler_words(handler));
            put(instruction.add(ADDRESS_WORDS as usize), operand);
        }
        Some(())
    }
}

impl Loaded {
    /// Where an activation starts. Machine code needs a native stack to be set up, which takes
    /// longer than a short function with no loop does as threaded code.
    #[inline]
    pub(super) fn entry_for_host(&self) -> Address {
        const SHORT_WORDS: usize = 100;
        if self.native.get() != 0 && self.counters == [0] && self.first.words() <= SHORT_WORDS {
            // This passes by the `Enter` that the entry's counter has become.
            return self.first.start().wrapping_add(2 * ADDRESS_WORDS as usize);
        }
        self.entry
    }
}

impl Faster {
    pub(super) fn as_unit(&self) -> Option<&Unit> {
        if let Faster::Threaded(unit) = self { Some(unit) } else { None }
    }

    fn addresses(&self) -> Range<usize> {
        match self {
            Faster::Threaded(unit) => unit.addresses(),
            Faster::Native(native) => native.addresses(),
        }
    }
}

impl Unit {
    pub(super) fn start(&self) -> Address {
        self.words.cast()
    }

    /// The size of its code.
    pub fn words(&self) -> usize {
        self.words.len()
    }

    fn addresses(&self) -> Range<usize> {
        self.start().addr()..self.start().addr() + 4 * self.words.len()
    }

    /// Each instruction's position and opcode.
    pub fn instructions(&self) -> impl Iterator<Item = (u32, Opcode)> {
        let mut next = 0;
        self.opcodes.iter().map(move |&opcode| {
            next += opcode.words();
            (next - opcode.words(), opcode)
        })
    }

    /// Each branch's instruction, as a range of positions, and the position that it leads to.
    pub fn branches(&self) -> impl Iterator<Item = (Range<u32>, u32)> {
        self.operands_of(Kind::Label).map(|(instruction, at)| (instruction, self.target_at(at)))
    }

    fn target_at(&self, label: usize) -> u32 {
        ((self.address_at(label) - self.start().addr()) / 4) as u32
    }

    /// Each operand of one kind: the positions of its instruction, and its own.
    fn operands_of(&self, wanted: Kind) -> impl Iterator<Item = (Range<u32>, usize)> {
        self.instructions().flat_map(move |(position, opcode)| {
            let operands = opcode.signature().filter(move |&(_, kind)| kind == wanted);
            let (end, first) = (position + opcode.words(), (position + ADDRESS_WORDS) as usize);
            operands.map(move |(index, _)| (position..end, first + index))
        })
    }

    fn address_at(&self, position: usize) -> usize {
        assert!(position + ADDRESS_WORDS as usize <= self.words.len());
        // SAFETY: those words are the unit's own.
        unsafe { read(self.start().add(position)) }
    }

    /// One site of the instruction at a position: the one after `passed` others, or with none
    /// given, the last.
    pub(super) fn site(&self, position: u32, passed: Option<u32>) -> Option<Site> {
        let index = match passed {
            Some(passed) => {
                self.sites.partition_point(|it| it.position < position) + passed as usize
            }
            None => self.sites.partition_point(|it| it.position <= position).wrapping_sub(1),
        };
        self.sites.get(index).copied().filter(Site::has_source)
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: `link` took this from a box, and Code: nothing leads into it any more.
        drop(unsafe { Box::from_raw(self.words) });
    }
}

/// # Safety
/// `at` has room for an address.
unsafe fn put(at: *mut u32, address: Address) {
    unsafe { at.cast::<[u32; 2]>().write(address_words(address.expose_provenance())) }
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

//! Takes a running call into the faster code of one of its loops, and out again.
//!
//! The loop is a function of its own, and its frame follows that of the call:
//!
//! ```text
//! the call's frame | a spare word, and the address of that frame | the loop's frame
//! ```

use super::link::{Promoted, Unit};
use super::registers::{Core, Header, Pointer, read};
use crate::threaded::frame::{ArgumentPlaces, HEADER_BYTES, NUMBER_BYTES, POINTER_BYTES};
use crate::threaded::frame::{host_argument, place_bytes};
use crate::threaded::object::ADDRESS_WORDS;
use crate::threaded::unit::{Input, Transfer};

/// What the `Enter` instruction that stopped leads to.
///
/// # Safety
/// The saved registers are those of an `Enter`, whose function outlives the reference.
pub unsafe fn entered<'a>(core: *mut Core) -> &'a Promoted {
    unsafe { &*read::<*const Promoted>((*core).active.saved.at.add(ADDRESS_WORDS as usize)) }
}

/// Goes on after the `Enter` that stopped, in the code that holds it.
///
/// # Safety
/// The saved registers are those of an `Enter`.
pub unsafe fn stay(core: *mut Core) {
    let saved = unsafe { &mut (*core).active.saved };
    saved.ip = saved.at.wrapping_add(2 * ADDRESS_WORDS as usize);
}

/// Makes the loop's frame, with its parameters. None if there is no room.
///
/// # Safety
/// The saved registers are those of the `Enter` that leads to `promoted`.
pub unsafe fn make_frame(
    core: *mut Core,
    promoted: &Promoted,
    transfer: &Transfer,
) -> Option<*mut u8> {
    // SAFETY: Frame: the places are verified ones of the outer frame, and the new frame fits.
    unsafe {
        let outer = (*core).active.saved.fp;
        let fp = outer.wrapping_add((promoted.frame_size + HEADER_BYTES) as usize);
        if fp.addr() + transfer.inputs.len() * POINTER_BYTES as usize > (*core).frame_limit {
            return None;
        }
        fp.cast::<*mut u8>().sub(1).write(outer);
        let mut places = ArgumentPlaces::FIRST;
        for (&input, is_pointer) in transfer.inputs.iter().zip(transfer.passes_pointers()) {
            let to = fp.add(places.take(is_pointer) as usize);
            match input {
                Input::Number(place) | Input::Pointer(place) => {
                    to.copy_from(outer.add(place as usize), place_bytes(is_pointer) as usize)
                }
                Input::Array(array) => {
                    let base = ((outer.addr() + array.place as usize - core.addr()) / 4) as u32;
                    to.cast::<Pointer>().write(Pointer { offset: 0, base, length: array.length });
                }
            }
        }
        Some(fp)
    }
}

/// The frame of the call that a loop's frame belongs to.
///
/// # Safety
/// [`make_frame`] made `fp`.
pub unsafe fn outer_frame(fp: *mut u8) -> *mut u8 {
    unsafe { fp.cast::<*mut u8>().sub(1).read() }
}

/// Sets the registers to run a loop's threaded code.
///
/// # Safety
/// The saved registers are those of the `Enter` that leads to `promoted`, which holds `unit`.
pub unsafe fn enter(core: *mut Core, promoted: &Promoted, unit: &Unit) {
    unsafe {
        let frame = promoted.transfer.as_ref().and_then(|it| make_frame(core, promoted, it));
        let Some(fp) = frame else { return stay(core) };
        // A loop never returns. If one did, it would end the activation, and harm nothing.
        let caller = fp.sub(HEADER_BYTES as usize);
        fp.cast::<Header>().write(Header { return_to: (*core).halt, caller });
        let saved = &mut (*core).active.saved;
        (saved.ip, saved.fp) = (unit.start(), fp);
    }
}

/// Gives the outer frame what the loop has set, and sets the registers to go on after the loop.
///
/// # Safety
/// `outer` entered `promoted`, and `arguments` is where that put those of its call of `LEAVE`.
pub unsafe fn leave(core: *mut Core, promoted: &Promoted, outer: *mut u8, arguments: *const u8) {
    let exits = promoted.transfer.as_ref().map_or(&[][..], |transfer| &transfer.exits);
    // SAFETY: Frame: a number fits at each place, and Code: each position starts an instruction.
    unsafe {
        let argument = |index| arguments.add(host_argument(index) as usize);
        let (position, places) = &exits[argument(0).cast::<u32>().read() as usize];
        for (&place, index) in places.iter().zip(1..) {
            outer.add(place as usize).copy_from(argument(index), NUMBER_BYTES as usize);
        }
        let saved = &mut (*core).active.saved;
        (saved.ip, saved.fp) = (promoted.start.add(*position as usize), outer);
    }
}

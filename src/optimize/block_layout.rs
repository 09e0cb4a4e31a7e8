//! Block placement: orders the blocks so that each loop is in one piece and most branches fall
//! through.
//!
//! ```c
//! int f(int a) { int x = 1; if (a) x = getint(); return x; }
//! ```
//! ```text
//! before                      │ after
//! entry:                      │ entry:
//!   %0 = load a               │   %0 = load a
//!   %1 = ne %0, 0             │   %1 = ne %0, 0
//!   branch %1, if.then.1, b3  │   branch %1, if.then.1, b2
//! if.then.1:                  │ if.then.1:
//!   %2 = call getint()        │   %2 = call getint()
//!   store x, %2               │   store x, %2
//!   jump if.end.2             │   jump if.end.3
//! if.end.2:                   │ b2:
//!   %3 = load x               │   store x, 1
//!   return %3                 │   jump if.end.3
//! b3:                         │ if.end.3:
//!   store x, 1                │   %3 = load x
//!   jump if.end.2             │   return %3
//! ```

use cranelift_entity::SecondaryMap;

use crate::analysis::Loops;
use crate::ir::{Block, Function};

/// Reverse postorder, from a search that takes the way out of a loop first, and otherwise
/// the false arm: what is searched first is placed last.
pub fn run(function: &mut Function) {
    let loops = Loops::new(function);
    let mut is_seen = SecondaryMap::<Block, bool>::new();
    let mut path = vec![function.entry()];
    function.layout.clear();
    while let Some(&block) = path.last() {
        let stays =
            |to: &Block| loops.around(block).is_some_and(|a_loop| loops.contains(a_loop, *to));
        // A loop's ways out are all searched from its header, so that they follow all of it.
        let exits =
            loops.headed_by(block).into_iter().flat_map(|a_loop| loops.exits(function, a_loop));
        let successors = function.terminator(block).successors().rev();
        let mut candidates = exits
            .map(|(_, to)| to)
            .chain(successors.clone().filter(|to| !stays(to)))
            .chain(successors);
        if let Some(next) = candidates.find(|&to| !is_seen[to]) {
            is_seen[next] = true;
            path.push(next);
        } else {
            drop(candidates);
            function.layout.extend(path.pop());
        }
    }
    function.layout.reverse();
}

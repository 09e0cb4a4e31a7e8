//! Gives each loop a preheader: one block that leads into it, and nowhere else. What a pass
//! takes out of a loop goes there, and so do the tests before a vector loop.
//!
//! ```c
//! void f(int n) { if (n) do putch(42); while (getch()); }
//! ```
//! ```text
//! before                             │ after
//! entry:                             │ entry:
//!   %0 = load n                      │   %0 = load n
//!   %1 = ne %0, 0                    │   %1 = ne %0, 0
//!   branch %1, do.body.1, if.end.2   │   branch %1, do.body.3, if.end.2
//! do.body.1:                         │ do.body.1:
//!   call putch(42)                   │   call putch(42)
//!   %2 = call getch()                │   %2 = call getch()
//!   %3 = ne %2, 0                    │   %3 = ne %2, 0
//!   branch %3, do.body.1, if.end.2   │   branch %3, do.body.1, if.end.2
//! if.end.2:                          │ if.end.2:
//!   return                           │   return
//!                                    │ do.body.3:
//!                                    │   jump do.body.1
//! ```

use super::edit;
use crate::analysis::Loops;
use crate::ir::{Block, Function, Op, Terminator};

/// Adds the preheaders that are missing, and gives the loops as they then are.
pub fn add(function: &mut Function) -> Loops {
    let loops = Loops::new(function);
    let blocks = function.layout.len();
    for a_loop in &loops.all {
        let outside: Vec<Block> = loops.entries(a_loop.header).collect();
        let only_jumps = |block| matches!(function.terminator(block), Terminator::Jump(_));
        if !matches!(outside[..], [only] if only_jumps(only)) {
            add_preheader(function, a_loop.header, &outside);
        }
    }
    if function.layout.len() == blocks { loops } else { Loops::new(function) }
}

fn add_preheader(function: &mut Function, header: Block, outside: &[Block]) {
    let preheader = edit::new_block(function, header, Terminator::Jump(header));
    for &from in outside {
        edit::retarget(function, from, header, preheader);
    }
    for (value, phi) in function.phis(header).collect::<Vec<_>>() {
        let edges: Vec<_> =
            function.phis[phi].extract_if(.., |edge| outside.contains(&edge.0)).collect();
        let merged = match (&edges[..], function.ops[value]) {
            (&[(_, only)], _) => only,
            (_, Op::Phi(ty, _)) => {
                let merged = Op::Phi(ty, function.phis.push(edges));
                edit::append(function, preheader, merged, function.span_of(value))
            }
            _ => continue,
        };
        function.phis[phi].push((preheader, merged));
    }
}

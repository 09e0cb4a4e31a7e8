//! What a pass may know beyond the function that it rewrites.

use super::calls::CallGraph;
use super::effects::Effects;
use super::plan::Plan;
use crate::ir::{Func, Module};

pub struct Context<'a> {
    /// The function itself has no body here.
    pub module: &'a Module,
    pub func: Func,
    pub effects: &'a Effects,
    pub calls: &'a CallGraph,
    pub plan: &'a Plan<'a>,
}

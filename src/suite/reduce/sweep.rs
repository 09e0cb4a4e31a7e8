//! Dead code elimination on the tree: what cannot reach the output goes, all in one step.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::{Home, Scopes};
use crate::suite::tree::{Id, Kind, Node, ids};

/// Removes the dead code that is not `spared`. Each turn removes a node, so this ends.
pub fn sweep(program: &mut Node, spared: &FxHashSet<Id>) {
    loop {
        let dead = dead_nodes(program);
        let before = program.size();
        program.remove_all(&|node| dead.contains(&node.id) && !spared.contains(&node.id));
        tidy(program);
        if program.size() == before {
            return;
        }
    }
}

/// All that a sweep would remove.
pub fn dead_code(program: &Node) -> FxHashSet<Id> {
    let mut swept = program.clone();
    sweep(&mut swept, &FxHashSet::default());
    &ids(program.walk()) - &ids(swept.walk())
}

/// Removes what a removal leaves behind: empty statements, and declarations of nothing.
pub fn tidy(program: &mut Node) {
    let is_empty = |node: &Node| {
        matches!(node.kind, Kind::Simple | Kind::Block | Kind::Declaration)
            && node.children.is_empty()
    };
    program.edit_all(&mut |node| match node.kind {
        Kind::Block | Kind::Program | Kind::Parameters => {
            // C wants a statement after a label.
            let mut follows_label = false;
            node.children.retain(|child| {
                let is_wanted = follows_label && child.kind == Kind::Simple || !is_empty(child);
                follows_label = child.kind == Kind::Label;
                is_wanted
            });
        }
        Kind::If if node.children.get(2).is_some_and(is_empty) => drop(node.children.pop()),
        Kind::For if is_empty(&node.children[0]) => {
            node.children[0] = Node::leaf(Kind::Clauses, "")
        }
        _ => {}
    });
}

/// What one turn of a sweep removes. Without those nodes, more may be dead.
fn dead_nodes(program: &Node) -> FxHashSet<Id> {
    let scopes = Scopes::of(program);
    let liveness = Liveness::of(program, &scopes);
    let called = called_functions(program);
    let mentioned: FxHashSet<Id> = program.walk().filter_map(|node| scopes.used_by(node)).collect();
    let is_dead = |node: &&Node| match node.kind {
        Kind::Function => !called.contains(node.text.as_str()),
        Kind::Variable => {
            let is_parameter = scopes.is_in(node, Home::Parameter);
            !is_parameter && !mentioned.contains(&node.id) && !liveness.calls_for_effect(node)
        }
        kind => (kind == Kind::Simple || kind.has_body()) && liveness.is_useless(node),
    };
    ids(program.walk().filter(is_dead))
}

/// `main`, and all that it leads to.
fn called_functions(program: &Node) -> FxHashSet<&str> {
    let (mut called, mut work) = (FxHashSet::default(), vec!["main"]);
    while let Some(name) = work.pop() {
        if called.insert(name)
            && let Some(function) = program.function(name)
        {
            work.extend(calls(function));
        }
    }
    called
}

/// The names of the functions that are called in a node.
fn calls(node: &Node) -> impl Iterator<Item = &str> {
    node.all(Kind::Call).map(|call| call.text.as_str())
}

/// Which variables are read, and which functions have no effect. It ignores the order of
/// statements, so it can only keep too much.
struct Liveness<'t> {
    scopes: &'t Scopes<'t>,
    pure: FxHashSet<&'t str>,
    reads: FxHashMap<Id, usize>,
}

impl<'t> Liveness<'t> {
    fn of(program: &'t Node, scopes: &'t Scopes<'t>) -> Self {
        let mut liveness =
            Liveness { scopes, pure: FxHashSet::default(), reads: FxHashMap::default() };
        // A function that calls a later one is not taken to be pure.
        for function in program.functions() {
            let outlives = |place| scopes.variable(place).is_none_or(|found| found.outlives_call());
            let is_pure = |callee| callee == function.text || liveness.pure.contains(callee);
            let mut places = function.walk().filter_map(Node::target);
            if calls(function).all(is_pure) && !places.any(outlives) {
                liveness.pure.insert(&function.text);
            }
        }
        let mut reads = FxHashMap::default();
        liveness.count_reads(program, None, &mut reads);
        Liveness { reads, ..liveness }
    }

    /// A variable that only feeds itself, as in `n = n + 1`, is not read.
    fn count_reads(&self, node: &Node, mut stored: Option<Id>, reads: &mut FxHashMap<Id, usize>) {
        if let Some(place) = node.target()
            && !self.calls_for_effect(node)
        {
            stored = self.scopes.used_by(place.base());
        }
        if let Some(variable) = self.scopes.used_by(node)
            && stored != Some(variable)
        {
            *reads.entry(variable).or_default() += 1;
        }
        node.children.iter().for_each(|child| self.count_reads(child, stored, reads));
    }

    fn calls_for_effect(&self, node: &Node) -> bool {
        calls(node).any(|callee| !self.pure.contains(callee))
    }

    /// Whether a statement goes nowhere else, and stores only what nothing outside it reads.
    fn is_useless(&self, statement: &Node) -> bool {
        if self.calls_for_effect(statement) || jumps_out(statement) {
            return false;
        }
        let mut own_reads = FxHashMap::default();
        self.count_reads(statement, None, &mut own_reads);
        statement.walk().filter_map(Node::target).all(|place| {
            let Some(variable) = self.scopes.variable(place) else { return false };
            let id = variable.node.id;
            !variable.is_borrowed() && own_reads.get(&id) == self.reads.get(&id)
        })
    }
}

/// Whether a statement has a `return`, or a `break` or `continue` that belongs to one around it.
fn jumps_out(statement: &Node) -> bool {
    let has = |word| statement.has(Kind::Jump, word);
    match statement.kind {
        Kind::Jump => true,
        Kind::Headed if statement.text == "switch" => has("return") || has("continue"),
        kind if kind.is_loop() => has("return"),
        _ => statement.children.iter().any(jumps_out),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::tree::parsed;

    #[test]
    fn only_what_reaches_the_output_stays() {
        let mut program = parsed(
            "int seen, unread;
             int twice(int n) { return 2 * n; }
             void fill(int row[]) { row[0] = 1; unread = unread + 1; }
             int main() {
               int a[1], i = 0, sum = twice(3);
               while (i < 9) { sum = sum + i; i = i + 1; if (i > 5) break; }
               { int seen = 2; }
               fill(a);
               seen = a[0];
               putint(seen);
             }",
        )
        .unwrap();
        sweep(&mut program, &FxHashSet::default());
        let expected = "int seen; void fill(int row[]) { row[0] = 1; }
                        int main() { int a[1]; fill(a); seen = a[0]; putint(seen); }";
        assert_eq!(program.to_string(), parsed(expected).unwrap().to_string());
    }
}

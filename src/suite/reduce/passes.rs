//! Which edits to try, and in what order. Each run of the user's compiler is dear, so the edits
//! that remove the most come first.

use rustc_hash::FxHashSet;

use super::edit::Edit;
use super::functions::bare_format;
use super::probe::{Point, expressions_of};
use super::scope::{Home, Scopes, is_truth};
use crate::suite::tree::{Id, Kind, Node, literal_class};

/// An edit, or a number that is still to be found by running the program.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Proposal {
    Edit(Edit),
    /// One of the values that an expression has, by its number. With the first, the rest of the
    /// program mostly goes on as before, so unless the bug is in that expression, the failure stays.
    Value(Point, usize),
    /// Puts other bytes in the place of some of the input, which has this length.
    Input {
        length: usize,
        cut: std::ops::Range<usize>,
        new: &'static str,
    },
}

impl Proposal {
    /// Whether the statements that it takes away are gone, and not only moved or rewritten.
    pub fn only_removes(&self) -> bool {
        matches!(
            self,
            Proposal::Value(..)
                | Proposal::Edit(Edit::Remove(_) | Edit::Hoist { .. } | Edit::Constant(..))
        )
    }
}

/// The one proposal to remove these nodes, or none if there are no nodes.
fn removal<'t>(nodes: impl IntoIterator<Item = &'t Node>) -> Vec<Proposal> {
    let ids: Vec<Id> = nodes.into_iter().map(|node| node.id).collect();
    if ids.is_empty() { Vec::new() } else { vec![Proposal::Edit(Edit::Remove(ids))] }
}

/// All the items of the program at once. Where that fails, [`parts_of`] goes on.
pub fn statements(program: &Node) -> Vec<Proposal> {
    let (main, rest): (Vec<_>, Vec<_>) =
        program.children.iter().partition(|item| item.is(Kind::Function, "main"));
    let in_main = main.into_iter().flat_map(inside);
    in_main.chain(removal(rest)).collect()
}

/// Delta debugging: what cannot go all at once is tried in halves, the later first because it may
/// use the earlier. Of a single node that must stay, the lists inside it are tried.
pub fn parts_of(proposal: &Proposal, program: &Node) -> Vec<Proposal> {
    let Proposal::Edit(Edit::Remove(ids)) = proposal else { return Vec::new() };
    let wanted: FxHashSet<Id> = ids.iter().copied().collect();
    let left: Vec<&Node> = program.walk().filter(|node| wanted.contains(&node.id)).collect();
    if left.len() <= 1 {
        return left.into_iter().flat_map(inside).collect();
    }
    let (earlier, later) = left.split_at(left.len() / 2);
    [removal(later.iter().copied()), removal(earlier.iter().copied())].concat()
}

/// The removals of each outermost list in a node.
fn inside(node: &Node) -> Vec<Proposal> {
    let children = &node.children[..];
    match node.kind {
        Kind::Block | Kind::List | Kind::Parameters | Kind::Clauses => removal(children),
        Kind::Declaration if children.len() > 1 => removal(children),
        Kind::Function | Kind::Declaration | Kind::Variable => {
            children.iter().rev().flat_map(inside).collect()
        }
        Kind::If => children[1..].iter().rev().flat_map(|branch| removal([branch])).collect(),
        kind if kind.is_loop() => {
            let is_body = |child: &&Node| child.kind.is_statement() || child.kind == Kind::Clauses;
            children.iter().rev().filter(is_body).flat_map(|body| loop_body(node, body)).collect()
        }
        Kind::Simple => children.iter().flat_map(inside).collect(),
        Kind::Call if children.len() > 2 && children[0].is_string() => removal(&children[1..]),
        _ => Vec::new(),
    }
}

/// A loop without its step does not end, so that is tried last and alone.
fn loop_body(whole: &Node, body: &Node) -> Vec<Proposal> {
    if !matches!(body.kind, Kind::Block | Kind::Clauses) {
        return removal([body]);
    }
    let is_step = |statement: &&Node| {
        let target = statement.children.first().and_then(Node::target);
        let mut conditions = whole.children.iter().filter(|child| child.kind.is_expression());
        target.is_some_and(|target| {
            conditions.any(|condition| condition.has(Kind::Name, &target.text))
        })
    };
    let (steps, rest): (Vec<_>, Vec<_>) = body.children.iter().partition(is_step);
    [removal(rest), removal(steps)].concat()
}

/// Each statement's value as the program's only output.
pub fn prints(program: &Node) -> Vec<Proposal> {
    let scopes = Scopes::of(program);
    let mut edits = Vec::new();
    let in_functions = program.children.iter().filter_map(Node::body).flat_map(Node::walk);
    for statement in in_functions.filter(|node| node.kind.is_statement()) {
        let mut values: Vec<&Node> = expressions_of(statement).iter().collect();
        // An assignment, or a call with no result, gives way to the values in it.
        if let [outer] = values[..]
            && (outer.kind == Kind::Assign || scopes.type_of(outer).is_none())
        {
            values = outer.children.iter().skip(usize::from(outer.kind == Kind::Assign)).collect();
        }
        // A condition often holds whatever is wrong with its operands.
        if let [condition] = values[..]
            && is_truth(condition)
        {
            values.extend(&condition.children);
        }
        values.retain(|value| value.kind != Kind::Literal);
        let print = |expression| Edit::PrintOnly(Point { statement: statement.id, expression });
        edits.extend(values.iter().map(|value| print(Some(value.id))));
        // What matters of a statement in a branch or a loop may be only that it runs.
        // Any other has four ancestors: itself, a block, a function and the program.
        if statement.kind == Kind::Simple && program.ancestry(statement.id).len() > 4 {
            edits.push(print(None));
        }
    }
    edits.into_iter().map(Proposal::Edit).collect()
}

/// Takes statements out of their loops, branches, braces and functions, and values out of their
/// variables.
pub fn structure(program: &Node) -> Vec<Proposal> {
    let (mut unwraps, mut joins) = (Vec::new(), Vec::new());
    let scopes = Scopes::of(program);
    for node in program.walk() {
        let hoist = |part: &Node| Edit::Hoist { whole: node.id, part: part.id };
        match node.kind {
            kind if kind.has_body() => {
                let bodies = node.children.iter().skip(usize::from(node.kind == Kind::For));
                unwraps.extend(bodies.filter(|child| child.kind.is_statement()).map(hoist));
                if kind.is_loop() {
                    unwraps.push(Edit::Unroll(node.id));
                }
            }
            Kind::Block => {
                unwraps.push(hoist(node));
                if let [only] = &node.children[..] {
                    joins.push(hoist(only));
                }
            }
            Kind::Simple if node.children.iter().any(|child| child.is(Kind::Assign, "=")) => {
                joins.extend([Edit::Forward(node.id), Edit::Initialise(node.id)]);
            }
            Kind::Variable => {
                joins.extend([Edit::Forward(node.id), Edit::Flatten(node.id)]);
                let is_global = scopes.is_in(node, Home::Global);
                if is_global && let Some(initialiser) = node.children.get(1) {
                    joins.push(Edit::Remove(vec![initialiser.id]));
                }
            }
            Kind::Call if program.function(&node.text).is_some() => {
                unwraps.push(Edit::Inline(node.id))
            }
            Kind::Function if node.text != "main" => {
                joins.extend([Edit::MakeMain(node.id), Edit::MakeVoid(node.id)])
            }
            _ => {}
        }
        // Of a statement with calls, one call may be all that matters.
        if node.kind != Kind::Jump {
            let calls = expressions_of(node).iter().flat_map(|part| part.all(Kind::Call));
            unwraps.extend(calls.filter(|call| program.function(&call.text).is_some()).map(hoist));
        }
    }
    unwraps.into_iter().chain(joins).map(Proposal::Edit).collect()
}

/// Each expression as a number, and then as one of its operands, from the outside in.
/// The number is one of its first few `values`, or 1 if there may be none.
pub fn expressions(program: &Node, values: usize) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    expressions_under(program, program, values, &mut proposals);
    proposals
}

/// `statement` is the innermost one around `node`.
fn expressions_under(node: &Node, statement: &Node, values: usize, proposals: &mut Vec<Proposal>) {
    let statement = if node.kind.is_statement() { node } else { statement };
    for (at, child) in node.children.iter().enumerate() {
        let is_place = at == 0 && (node.kind == Kind::Index || node.target().is_some());
        let is_whole_call = node.kind == Kind::Simple && child.kind == Kind::Call;
        let may_shrink = child.kind.is_expression() && child.kind != Kind::Literal;
        if may_shrink && !is_place && !is_whole_call {
            let point = Point { statement: statement.id, expression: Some(child.id) };
            let is_number = child.is(Kind::Prefix, "-") && child.children[0].kind == Kind::Literal;
            // The value of an operation follows from those of its operands, which come next.
            let is_input =
                child.children.is_empty() || child.kind == Kind::Index || is_truth(child);
            if !is_number && values == 0 {
                proposals.push(Proposal::Edit(Edit::Constant(child.id, "1".into())));
            } else if !is_number {
                let count = if is_input { values } else { 1 };
                proposals.extend((0..count).map(|nth| Proposal::Value(point, nth)));
            }
            let hoist =
                |part: &Node| Proposal::Edit(Edit::Hoist { whole: child.id, part: part.id });
            proposals.extend(operands_to_try(child).into_iter().map(hoist));
        }
        expressions_under(child, statement, values, proposals);
    }
}

/// The operands except for numbers, which were tried. A long chain is first cut in half.
fn operands_to_try(node: &Node) -> Vec<&Node> {
    const LONG: usize = 8;
    let chain = std::iter::successors(Some(node), |link| link.children.first());
    let length = chain.clone().take(1 << 12).count();
    let middle = if length > LONG { chain.clone().nth(length / 2) } else { None };
    let operands = node.children.iter().skip(usize::from(node.kind == Kind::Index));
    let is_worth_trying = |operand: &&Node| {
        operand.kind != Kind::Literal
            || node.kind == Kind::Prefix
            || literal_class(&operand.text) != "an int"
    };
    middle.into_iter().chain(operands.filter(is_worth_trying)).collect()
}

/// Smaller numbers, dimensions and strings, and plainer types.
pub fn spelling(program: &Node) -> Vec<Proposal> {
    let mut edits = Vec::new();
    for node in program.walk() {
        let respell = |text: &str| Edit::Respell(node.id, text.to_owned());
        match node.kind {
            Kind::Literal if node.is_string() => {
                edits.push(respell(&bare_format(&node.text, |_| true)))
            }
            Kind::Literal => edits.extend(["1", "2"].map(respell)),
            Kind::Jump => {
                let numbers = node.children.iter().filter(|value| value.kind == Kind::Literal);
                edits.extend(numbers.map(|number| Edit::Respell(number.id, "0".into())));
            }
            Kind::Declaration | Kind::Type => {
                edits.extend(node.text.split_once(' ').map(|(_, rest)| respell(rest)));
                if !node.text.ends_with("void") {
                    edits.push(respell("int"));
                }
            }
            _ => {}
        }
    }
    edits.into_iter().map(Proposal::Edit).collect()
}

/// Cuts out halves, quarters and so on of the input, between its words. In a short one, makes each
/// word smaller.
pub fn input(input: &[u8]) -> Vec<Proposal> {
    const MAX_PIECES: usize = 16;
    let starts_word = |&at: &usize| {
        at == 0 || input[at - 1].is_ascii_whitespace() && !input[at].is_ascii_whitespace()
    };
    let mut bounds: Vec<usize> = (0..input.len()).filter(starts_word).collect();
    let words = bounds.len();
    bounds.push(input.len());
    let proposal = |cut, new| Proposal::Input { length: input.len(), cut, new };
    let (mut proposals, mut pieces) = (Vec::new(), 1);
    while pieces < 2 * words && pieces <= MAX_PIECES {
        let bound = |piece: usize| bounds[piece * words / pieces];
        proposals.extend((0..pieces).rev().map(|at| proposal(bound(at)..bound(at + 1), "")));
        pieces *= 2;
    }
    // The first words are most often the counts of the rest.
    for word in bounds.windows(2).take(MAX_PIECES) {
        let length = input[word[0]..word[1]].trim_ascii_end().len();
        proposals.extend(["1", "2"].map(|new| proposal(word[0]..word[0] + length, new)));
    }
    proposals
}

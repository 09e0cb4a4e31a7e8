//! The ways to make a program smaller.
//!
//! An edit need not keep the program's meaning, nor even leave a program: each result is compiled
//! and run afresh. Edits name their nodes by id, so one can wait its turn while others are made.

use rustc_hash::{FxHashMap, FxHashSet};

use super::functions;
use super::printer::{Printer, prints};
use super::probe::Point;
use super::scope::Scopes;
use super::sweep::{sweep, tidy};
use crate::suite::tree::{Id, Kind, Node, ids};

/// One change to a program.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Edit {
    /// Removes all dead code.
    Sweep,
    /// Removes functions, statements, variables, parameters, items or arguments.
    Remove(Vec<Id>),
    /// Puts a part of a statement or an expression in its place.
    Hoist { whole: Id, part: Id },
    /// Puts two turns of a loop's body in the place of the loop.
    Unroll(Id),
    /// Puts a number in the place of an expression.
    Constant(Id, String),
    /// Prints an expression, or 1, in place of its statement, and nothing else anywhere.
    PrintOnly(Point),
    /// Leaves a `main` that prints one operation, on variables that hold its operands' values.
    Isolate(Id, Vec<Option<String>>),
    /// Puts the value of an initialiser, an assignment or an argument wherever its variable is read.
    Forward(Id),
    /// Makes the value of an assignment its variable's initialiser.
    Initialise(Id),
    /// Puts a function's body in the place of a call.
    Inline(Id),
    /// Makes a function's body that of `main`.
    MakeMain(Id),
    /// Takes a function's result away.
    MakeVoid(Id),
    /// Takes an array's first dimension away.
    Flatten(Id),
    /// Gives a node other text, as a declaration another type.
    Respell(Id, String),
    /// Removes the parentheses that are not needed.
    Unparenthesise,
    /// Gives everything a short name.
    Rename,
}

impl Edit {
    /// None if it does not apply, as when its nodes are gone.
    pub fn apply(&self, original: &Node, printer: Printer) -> Option<Node> {
        let mut program = original.clone();
        match self {
            Edit::Sweep => sweep(&mut program, &FxHashSet::default()),
            Edit::Remove(nodes) => remove(&mut program, nodes),
            &Edit::Hoist { whole, part } => {
                hoist(&mut program, whole, original.find(whole)?.find(part)?.clone())?
            }
            &Edit::Unroll(whole) => {
                let parts = &original.find(whole)?.children;
                let body = parts.iter().rfind(|part| part.kind.is_statement())?;
                let is_block = body.kind == Kind::Block;
                let turn = if is_block { &body.children } else { std::slice::from_ref(body) };
                let turns = turn.iter().cloned().chain(turn.iter().map(Node::duplicate));
                hoist(&mut program, whole, Node::of(Kind::Block, turns.collect()))?
            }
            Edit::Constant(id, number) => *program.find_mut(*id)? = constant(number),
            &Edit::PrintOnly(point) => print_only(original, &mut program, point, printer)?,
            Edit::Isolate(id, operands) => program = isolate(original, *id, operands, printer)?,
            &Edit::Forward(id) => forward(original, &mut program, id)?,
            &Edit::Initialise(id) => {
                let [place, value] = &original.find(id)?.children.first()?.children[..] else {
                    return None;
                };
                let variable = program.find_mut(Scopes::of(original).used_by(place)?)?;
                variable.children.truncate(1);
                variable.children.push(value.duplicate());
                program.remove_all(&|node| node.id == id);
            }
            &Edit::Inline(call) => functions::inline(original, &mut program, call)?,
            &Edit::MakeMain(function) => functions::make_main(original, &mut program, function)?,
            &Edit::MakeVoid(function) => functions::make_void(program.find_mut(function)?),
            &Edit::Flatten(variable) => flatten(original, &mut program, variable)?,
            Edit::Respell(id, text) => program.find_mut(*id)?.text.clone_from(text),
            Edit::Unparenthesise => program.unwrap_all(|node| node.kind == Kind::Parenthesised),
            Edit::Rename => rename(original, &mut program),
        }
        tidy(&mut program);
        Some(program)
    }

    /// Whether it makes a program smaller only through the dead code that it leaves.
    pub fn needs_sweep(&self) -> bool {
        matches!(self, Edit::PrintOnly(_) | Edit::Unroll(_))
    }
}

/// A number, which may have a sign.
fn constant(number: &str) -> Node {
    match number.strip_prefix('-') {
        Some("2147483648") => {
            Node::new(Kind::Binary, "-", vec![constant("-2147483647"), constant("1")])
        }
        Some(magnitude) => Node::new(Kind::Prefix, "-", vec![constant(magnitude)]),
        None => Node::literal(number),
    }
}

/// Removes all of the nodes that can go. What stays is `main`, the `return` that ends a function
/// with a result, and the declarations that the rest of the program needs.
fn remove(program: &mut Node, nodes: &[Id]) {
    let mut doomed: FxHashSet<Id> = nodes.iter().copied().collect();
    for function in program.functions() {
        if function.text == "main" {
            doomed.remove(&function.id);
        }
        if let Some(last) = function.body().and_then(|body| body.children.last())
            && last.kind == Kind::Jump
            && function.result_type().is_some()
        {
            doomed.remove(&last.id);
        }
    }
    spare_declarations(program, &mut doomed);
    functions::detach(program, &mut doomed);
    program.remove_all(&|node| doomed.contains(&node.id));
}

/// A spared declaration may need others, so this goes on until none is added.
fn spare_declarations(program: &Node, doomed: &mut FxHashSet<Id>) {
    let scopes = Scopes::of(program);
    loop {
        let (mut used, before) = (FxHashSet::default(), doomed.len());
        // Find the variables that are used by the nodes that stay.
        let mut work = vec![program];
        while let Some(node) = work.pop() {
            used.extend(scopes.used_by(node));
            work.extend(node.children.iter().filter(|child| !doomed.contains(&child.id)));
        }
        for declaration in program.all(Kind::Declaration) {
            for variable in declaration.children.iter().filter(|it| used.contains(&it.id)) {
                doomed.remove(&declaration.id);
                doomed.remove(&variable.id);
            }
        }
        if doomed.len() == before {
            return;
        }
    }
}

/// Puts `part` in the place of the node `whole`.
fn hoist(program: &mut Node, whole: Id, mut part: Node) -> Option<()> {
    let [old, parent, ..] = program.ancestry(whole)[..] else { return None };
    if old.kind.is_statement() && part.kind.is_expression() {
        *program.find_mut(whole)? = Node::of(Kind::Simple, vec![part]);
        return Some(());
    }
    // Outside its loop, a body has nowhere to jump to.
    if old.kind.is_loop() {
        let jumps = loose_jumps(&part);
        part.remove_all(&|node| jumps.contains(&node.id));
    }
    let declared = |block: &Node| -> FxHashSet<String> {
        let declarations = block.children.iter().filter(|child| child.kind == Kind::Declaration);
        let variables = declarations.flat_map(|found| &found.children);
        variables.map(|variable| variable.text.clone()).collect()
    };
    // A block joins the one around it, unless they declare the same name.
    if part.kind == Kind::Block
        && parent.kind == Kind::Block
        && declared(&part).is_disjoint(&declared(parent))
    {
        return program.splice(whole, part.children);
    }
    *program.find_mut(whole)? = part;
    Some(())
}

/// Each `break`, `continue` and label of a statement that is in no loop or `switch` inside it.
fn loose_jumps(statement: &Node) -> FxHashSet<Id> {
    match statement.kind {
        Kind::Jump if statement.text != "return" => ids([statement]),
        Kind::Label => ids([statement]),
        Kind::Block | Kind::If => statement.children.iter().flat_map(loose_jumps).collect(),
        _ => FxHashSet::default(),
    }
}

/// [`Edit::PrintOnly`]. `main` returns 0 as well, so that the print is the whole result.
fn print_only(original: &Node, program: &mut Node, point: Point, printer: Printer) -> Option<()> {
    let statement = original.find(point.statement)?;
    let print = match point.expression {
        Some(id) => {
            let value = statement.find(id)?;
            printer.print(value.duplicate(), Scopes::of(original).type_of(value)?)
        }
        None => printer.print(constant("1"), "int"),
    };
    program.splice(statement.id, vec![print, statement.clone()])?;
    let mut silenced = vec![statement.id];
    for output in original.walk().filter(|node| prints(original, node) && node.id != statement.id) {
        // An argument may be the call that leads to the new print.
        match output.children[0].children.iter().find(|argument| argument.has_call()) {
            Some(call) => program.find_mut(output.id)?.children = vec![call.clone()],
            None => silenced.push(output.id),
        }
    }
    for exit in original.function("main")?.walk().filter(|node| node.is(Kind::Jump, "return")) {
        if !exit.has_call() {
            program.find_mut(exit.id)?.children = vec![constant("0")];
        }
    }
    remove(program, &silenced);
    Some(())
}

/// [`Edit::Isolate`]. `values` are those of the operands, where they are known.
fn isolate(original: &Node, id: Id, values: &[Option<String>], printer: Printer) -> Option<Node> {
    let (mut operation, scopes) = (original.find(id)?.clone(), Scopes::of(original));
    if !matches!(operation.kind, Kind::Binary | Kind::Prefix | Kind::Literal) {
        return None;
    }
    let (ty, mut body) = (scopes.type_of(&operation)?, Vec::new());
    for ((operand, value), name) in operation.children.iter_mut().zip(values).zip(["a", "b"]) {
        // A compiler may treat a literal in a way of its own.
        if operand.bare().kind != Kind::Literal {
            body.push(Node::declaration(scopes.type_of(operand)?, name, constant(value.as_ref()?)));
            *operand = Node::leaf(Kind::Name, name);
        }
    }
    body.push(printer.print(operation, ty));
    body.push(Node::new(Kind::Jump, "return", vec![constant("0")]));
    let mut main = original.function("main")?.clone();
    main.children[2] = Node::of(Kind::Block, body);
    Some(Node::of(Kind::Program, vec![main]))
}

/// [`Edit::Forward`], which textbooks call forward substitution. The store then goes.
fn forward(original: &Node, program: &mut Node, id: Id) -> Option<()> {
    /// A larger value is not copied more than once.
    const SMALL: usize = 4;
    let (source, scopes) = (original.find(id)?, Scopes::of(original));
    let (variable, value) = match (source.kind, &source.children[..]) {
        (Kind::Variable, [_, value]) => (id, value),
        (Kind::Variable, [_]) => (id, functions::first_argument(original, id)?),
        (Kind::Simple, [assignment]) => {
            (scopes.used_by(assignment.children.first()?)?, assignment.children.get(1)?)
        }
        _ => return None,
    };
    // Only what follows the source counts, up to and with the next store's own operands.
    let (mut reads, mut end) = (FxHashSet::default(), None);
    let targets: FxHashMap<Id, &Node> =
        original.walk().filter_map(|node| Some((node.target()?.id, node))).collect();
    for node in original.walk().skip_while(|node| node.id != id).skip(source.size()) {
        if scopes.used_by(node) == Some(variable) {
            match targets.get(&node.id) {
                Some(store) if end.is_none() => end = Some(store),
                None if end.is_none_or(|store| store.find(node.id).is_some()) => {
                    reads.insert(node.id);
                }
                _ => {}
            }
        }
    }
    if reads.is_empty() || reads.len() > 1 && value.size() > SMALL {
        return None;
    }
    program.replace_all(|node| reads.contains(&node.id), value);
    let is_parameter = source.kind == Kind::Variable && source.children.len() == 1;
    remove(program, &[if is_parameter { original.ancestry(id)[1].id } else { id }]);
    Some(())
}

/// [`Edit::Flatten`]: `a[i][j]` becomes `a[j]`.
fn flatten(original: &Node, program: &mut Node, variable: Id) -> Option<()> {
    let scopes = Scopes::of(original);
    let declarator = program.find_mut(variable)?;
    let is_scalar = declarator.rank().checked_sub(1)? == 0;
    declarator.children[0].children.remove(0);
    // Of the initialiser, the first item or row stays.
    if let Some(list) = declarator.children.get_mut(1) {
        match list.children.first() {
            Some(first) if is_scalar || first.kind == Kind::List => *list = first.clone(),
            None if is_scalar => *list = constant("0"),
            _ => {}
        }
    }
    let is_first = |index: &&Node| scopes.used_by(&index.children[0]) == Some(variable);
    let first_subscripts = ids(original.all(Kind::Index).filter(is_first));
    program.unwrap_all(|node| first_subscripts.contains(&node.id));
    Some(())
}

/// Names that were the same stay the same, so one that hid another still does.
fn rename(original: &Node, program: &mut Node) {
    let mut variables =
        ('a'..='e').chain('i'..='z').map(String::from).chain((1..).map(|n| format!("v{n}")));
    let mut functions = ('f'..='h').map(String::from).chain((1..).map(|n| format!("f{n}")));
    let mut names: FxHashMap<&str, String> = FxHashMap::default();
    for node in original.walk().filter(|node| !node.text.is_empty() && node.text != "main") {
        let fresh: &mut dyn Iterator<Item = String> = match node.kind {
            Kind::Variable => &mut variables,
            Kind::Function if node.body().is_some() => &mut functions,
            _ => continue,
        };
        names.entry(&node.text).or_insert_with(|| fresh.next().expect("the names never run out"));
    }
    program.edit_all(&mut |node| {
        if matches!(node.kind, Kind::Variable | Kind::Function | Kind::Name | Kind::Call)
            && let Some(name) = names.get(node.text.as_str())
        {
            node.text.clone_from(name);
        }
    });
}

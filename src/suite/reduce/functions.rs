//! The edits that change a function and its calls together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::probe::expressions_of;
use super::scope::Scopes;
use crate::suite::tree::{Id, Kind, Node, ids};

/// Prepares for the removal of `doomed`: the call of a function among them becomes a number, and
/// the argument of a parameter among them joins them. So does the conversion of an argument of
/// `printf`.
pub fn detach(program: &mut Node, doomed: &mut FxHashSet<Id>) {
    let mut gone = FxHashSet::default();
    let mut lost_parameters: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for function in program.functions() {
        if doomed.contains(&function.id) {
            gone.insert(function.text.clone());
        }
        let parameters = function.parameters().iter().enumerate();
        let lost = parameters.filter(|(_, parameter)| doomed.contains(&parameter.id));
        lost_parameters.insert(function.text.clone(), lost.map(|(at, _)| at).collect());
    }
    let calls_gone = |node: &Node| node.kind == Kind::Call && gone.contains(&node.text);
    for node in program.walk() {
        let lost = lost_parameters.get(&node.text).map_or(&[][..], Vec::as_slice);
        let list = match node.kind {
            Kind::Simple if node.children.first().is_some_and(calls_gone) => {
                doomed.insert(node.id);
                continue;
            }
            Kind::Function => node.parameters(),
            Kind::Call => &node.children,
            _ => continue,
        };
        doomed.extend(lost.iter().filter_map(|&at| list.get(at)).map(|item| item.id));
    }
    program.edit_all(&mut |node| {
        if calls_gone(node) {
            *node = Node::literal(1);
        } else if node.kind == Kind::Call && node.children.first().is_some_and(Node::is_string) {
            let stays: Vec<bool> =
                node.children[1..].iter().map(|argument| !doomed.contains(&argument.id)).collect();
            if stays.contains(&false) {
                node.children[0].text =
                    bare_format(&node.children[0].text, |at| stays.get(at) == Some(&true));
            }
        }
    });
}

/// A format with only the conversions for which `stays` holds, and none of its other text.
pub fn bare_format(format: &str, stays: impl Fn(usize) -> bool) -> String {
    let format = format.replace("%%", "");
    let conversions = format.split('%').skip(1).filter_map(|rest| {
        let letter = rest.find(|c: char| c.is_ascii_alphabetic())?;
        Some(format!("%{}", &rest[..=letter]))
    });
    let kept = conversions.enumerate().filter(|(at, _)| stays(*at));
    format!("\"{}\"", kept.map(|(_, conversion)| conversion).collect::<String>())
}

/// What the first call from another function passes for a parameter.
pub fn first_argument(program: &Node, variable: Id) -> Option<&Node> {
    let [_, parameter, parameters, function, _] = program.ancestry(variable)[..] else {
        return None;
    };
    if parameters.kind != Kind::Parameters {
        return None;
    }
    let at = parameters.children.iter().position(|child| child.id == parameter.id)?;
    let others = program.children.iter().filter(|item| item.id != function.id);
    others.flat_map(Node::walk).find(|node| node.is(Kind::Call, &function.text))?.children.get(at)
}

/// The body goes before the statement of the call, and the call becomes what it returns last.
pub fn inline(original: &Node, program: &mut Node, call: Id) -> Option<()> {
    let path = original.ancestry(call);
    let statement = path.iter().find(|node| node.kind.is_statement())?;
    let caller = path.iter().find(|node| node.kind == Kind::Function)?;
    let (call, callee) = (path[0], original.function(&path[0].text)?);
    // The body can go before the statement only if that starts with the call's expression.
    let comes_first = expressions_of(statement).iter().any(|found| found.find(call.id).is_some());
    if callee.id == caller.id || !comes_first {
        return None;
    }
    let mut inlined = with_own_names(original, callee, caller);
    let mut statements = Vec::new();
    let mut body = inlined.children.pop()?;
    for (parameter, argument) in inlined.parameters().iter().zip(&call.children) {
        let variable = parameter.children.first()?;
        let name = &variable.text;
        // An array is passed by reference, so the argument stands for it everywhere.
        if variable.rank() > 0 {
            body.replace_all(|node| node.is(Kind::Name, name), argument);
        } else {
            statements.push(Node::declaration(&parameter.text, name, argument.duplicate()));
        }
    }
    let last_return = body.children.pop_if(|last| last.kind == Kind::Jump);
    fit_returns(&mut body, caller.result_type().is_some());
    statements.append(&mut body.children);
    if let Some(result) = last_return.and_then(|mut last| last.children.pop()) {
        let mut rest = (*statement).clone();
        *rest.find_mut(call.id)? = result;
        statements.push(rest);
    }
    program.splice(statement.id, statements)?;
    if !program.has(Kind::Call, &callee.text) {
        program.children.retain(|item| !item.is(Kind::Function, &callee.text));
    }
    Some(())
}

/// Gives each `return` in a body a value, or takes it away, as its new function needs.
fn fit_returns(body: &mut Node, needs_value: bool) {
    body.edit_all(&mut |node| {
        if node.is(Kind::Jump, "return") {
            node.children.resize_with(usize::from(needs_value), || Node::literal(0));
        }
    });
}

/// Its parameters become locals. This is for a bug that needs a function's code, but no call of it.
pub fn make_main(original: &Node, program: &mut Node, function: Id) -> Option<()> {
    let mut function = original.find(function)?.clone();
    program.children.retain(|item| !item.is(Kind::Function, &function.text));
    let mut body = function.children.pop().filter(|body| body.kind == Kind::Block)?;
    let mut parameters = function.children.pop()?.children;
    for variable in parameters.iter_mut().flat_map(|parameter| &mut parameter.children) {
        // A scalar starts at 1, and an array has one row.
        match variable.children[0].children.first_mut() {
            Some(first_dimension) => *first_dimension = Node::literal(1),
            None => variable.children.push(Node::literal(1)),
        }
    }
    body.children.splice(0..0, parameters);
    if body.children.last().is_none_or(|last| last.kind != Kind::Jump) {
        body.children.push(Node::leaf(Kind::Jump, "return"));
    }
    fit_returns(&mut body, true);
    *program.find_mut(original.function("main")?.body()?.id)? = body;
    Some(())
}

/// A copy of `callee` whose variables have no name that `caller` has.
fn with_own_names(program: &Node, callee: &Node, caller: &Node) -> Node {
    let scopes = Scopes::of(program);
    let taken: FxHashSet<&str> =
        caller.walk().chain(callee.walk()).map(|node| node.text.as_str()).collect();
    let clashes: FxHashSet<&str> = caller.walk().map(|node| node.text.as_str()).collect();
    let own = ids(callee.all(Kind::Variable));
    let mut copy = callee.clone();
    copy.edit_all(&mut |node| {
        let is_own = own.contains(&scopes.used_by(node).unwrap_or(node.id));
        if is_own && clashes.contains(node.text.as_str()) {
            while taken.contains(node.text.as_str()) {
                node.text.push('_');
            }
        }
    });
    copy.duplicate()
}

/// Takes a function's result away, and with it the `return` that ends it.
pub fn make_void(function: &mut Node) {
    function.children[0].text = "void".into();
    fit_returns(function, false);
    if let Some(body) = function.children.get_mut(2) {
        body.children.pop_if(|last| last.kind == Kind::Jump);
    }
}

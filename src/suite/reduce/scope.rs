//! Which variable each name in a tree means, and the types of expressions.

use rustc_hash::FxHashMap;

use crate::suite::tree::{Id, Kind, Node, is_float};

/// A declared variable.
#[derive(Debug, Clone, Copy)]
pub struct Variable<'t> {
    pub node: &'t Node,
    /// Such as `const int`.
    pub specifiers: &'t str,
    pub home: Home,
}

/// Where a variable is declared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Global,
    Parameter,
    Local,
}

impl<'t> Variable<'t> {
    pub fn element_type(&self) -> &'t str {
        self.specifiers.rsplit(' ').next().unwrap_or_default()
    }

    /// Whether a store into it is a store into a caller's array.
    pub fn is_borrowed(&self) -> bool {
        self.home == Home::Parameter && self.node.rank() > 0
    }

    /// Whether a store into it can be seen after its function has returned.
    pub fn outlives_call(&self) -> bool {
        self.home == Home::Global || self.is_borrowed() || self.specifiers.contains("static")
    }
}

/// The names of one program, resolved.
pub struct Scopes<'t> {
    program: &'t Node,
    /// By the id of each name that uses a variable, and of the variable itself.
    variables: FxHashMap<Id, Variable<'t>>,
}

/// For each name, the variables that are in scope, the innermost last.
type Visible<'t> = FxHashMap<&'t str, Vec<Variable<'t>>>;

impl<'t> Scopes<'t> {
    pub fn of(program: &'t Node) -> Scopes<'t> {
        let mut scopes = Scopes { program, variables: FxHashMap::default() };
        scopes.resolve(program, Home::Global, &mut Visible::default(), &mut Vec::new());
        scopes
    }

    /// `declared` has the names that the innermost scope must give up at its end.
    fn resolve(
        &mut self,
        node: &'t Node,
        home: Home,
        visible: &mut Visible<'t>,
        declared: &mut Vec<&'t str>,
    ) {
        let outer = declared.len();
        if node.kind == Kind::Name
            && let Some(variable) = visible.get(node.text.as_str()).and_then(|all| all.last())
        {
            self.variables.insert(node.id, *variable);
        }
        for child in &node.children {
            if node.kind == Kind::Declaration {
                let variable = Variable { node: child, specifiers: &node.text, home };
                visible.entry(&child.text).or_default().push(variable);
                declared.push(&child.text);
                self.variables.insert(child.id, variable);
            }
            let home = match child.kind {
                Kind::Parameters => Home::Parameter,
                Kind::Block => Home::Local,
                _ => home,
            };
            self.resolve(child, home, visible, declared);
        }
        if matches!(node.kind, Kind::Function | Kind::Block | Kind::For) {
            for name in declared.drain(outer..) {
                visible.entry(name).or_default().pop();
            }
        }
    }

    /// The variable of a name, an element or a declarator.
    pub fn variable(&self, node: &Node) -> Option<Variable<'t>> {
        self.variables.get(&node.base().id).copied()
    }

    /// Whether a name, an element or a declarator is of a variable that is declared there.
    pub fn is_in(&self, node: &Node, home: Home) -> bool {
        self.variable(node).is_some_and(|variable| variable.home == home)
    }

    /// The variable that a node names, if it is a name.
    pub fn used_by(&self, node: &Node) -> Option<Id> {
        if node.kind == Kind::Name { Some(self.variable(node)?.node.id) } else { None }
    }

    /// `int`, `float` or `char`. None for an array, a string, or a call with no result.
    pub fn type_of(&self, node: &Node) -> Option<&'t str> {
        match node.kind {
            _ if is_truth(node) => Some("int"),
            Kind::Literal if node.is_string() => None,
            Kind::Literal if node.text.starts_with('\'') => Some("char"),
            Kind::Literal => Some(if is_float(&node.text) { "float" } else { "int" }),
            Kind::Name | Kind::Index => {
                let variable = self.variable(node)?;
                let subscripts =
                    std::iter::successors(Some(node), |node| node.children.first()).count() - 1;
                if subscripts == variable.node.rank() {
                    Some(variable.element_type())
                } else {
                    None
                }
            }
            Kind::Call => match self.program.function(&node.text) {
                Some(function) => function.result_type(),
                None if node.text == "getfloat" => Some("float"),
                None if node.text.starts_with("get") => Some("int"),
                None => None,
            },
            Kind::Prefix if node.text.starts_with('(') => {
                ["int", "float", "char"].into_iter().find(|ty| node.text.contains(ty))
            }
            Kind::Prefix | Kind::Parenthesised => self.type_of(&node.children[0]),
            Kind::Binary => {
                let (left, right) =
                    (self.type_of(&node.children[0])?, self.type_of(&node.children[1])?);
                Some(if left == "float" || right == "char" { left } else { right })
            }
            _ => None,
        }
    }
}

/// Whether it is a comparison or logic, which SysY 2022 allows only in a condition.
pub fn is_truth(node: &Node) -> bool {
    let is_operator = matches!(node.kind, Kind::Binary | Kind::Prefix);
    is_operator && node.text.starts_with(['<', '>', '=', '!', '&', '|'])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::tree::parsed;

    #[test]
    fn a_static_function_has_the_type_of_any_other() {
        let text = "static float f() { return 1; } static void g() {} int main() { f(); g(); }";
        let program = parsed(text).unwrap();
        let scopes = Scopes::of(&program);
        let types: Vec<_> = program.all(Kind::Call).map(|call| scopes.type_of(call)).collect();
        assert_eq!(types, [Some("float"), None]);
    }
}

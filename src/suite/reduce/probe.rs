//! Finds where a compiler first goes wrong, by having the program print its own values.
//!
//! Before each statement go prints of the expressions in it. The first line in which the
//! compiler's run differs from ours names a statement. A second run prints every part of that
//! expression, and so names the one operation. Printing can hide an optimiser's bug; then
//! nothing is found.

use rustc_hash::FxHashMap;

use super::printer::Printer;
use super::scope::Scopes;
use crate::suite::tree::{Id, Kind, Node};
use crate::sysy::float;

/// A place at which a value is printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Point {
    pub statement: Id,
    /// None if only reaching the statement is printed.
    pub expression: Option<Id>,
}

/// A program with prints added. Each prints a line `~NUMBER VALUE`, with the number of its point.
pub struct Probed {
    pub program: Node,
    points: Vec<Point>,
}

/// What to print.
#[derive(Clone, Copy)]
pub enum Focus {
    /// Every statement's largest expressions that have no call.
    Statements,
    /// Every part of one expression of one statement, the operands first.
    Parts(Point),
    /// Only that expression, even if it has a call.
    Value(Point),
}

impl Probed {
    pub fn new(program: &Node, printer: Printer, focus: Focus) -> Probed {
        let mut prober = Prober { scopes: Scopes::of(program), printer, focus, points: Vec::new() };
        let (mut before, mut at_end) = (FxHashMap::default(), FxHashMap::default());
        for parent in program.walk().filter(|node| node.kind == Kind::Block || node.kind.has_body())
        {
            for statement in parent.children.iter().filter(|child| child.kind.is_statement()) {
                let is_header = parent.kind == Kind::For && statement.id != parent.children[3].id;
                if is_header || matches!(statement.kind, Kind::Block | Kind::Label) {
                    continue;
                }
                before.insert(statement.id, prober.before(statement));
                // A loop's condition is worked out again after its body.
                let is_while = statement.is(Kind::Headed, "while");
                if is_while && statement.children[1].kind == Kind::Block {
                    at_end.insert(statement.children[1].id, prober.before(statement));
                }
            }
        }
        let mut program = program.clone();
        program.edit_all(&mut |parent| {
            for child in std::mem::take(&mut parent.children) {
                let mut prints = before.remove(&child.id).unwrap_or_default();
                prints.push(child);
                if parent.kind != Kind::Block && prints.len() > 1 {
                    prints = vec![Node::of(Kind::Block, prints)];
                }
                parent.children.extend(prints);
            }
            parent.children.extend(at_end.remove(&parent.id).unwrap_or_default());
        });
        Probed { program, points: prober.points }
    }

    /// The values that a run printed, as SysY spells them.
    pub fn values(output: &[u8]) -> impl DoubleEndedIterator<Item = String> {
        lines(output).filter_map(|line| as_number(parse_line(line)?.1))
    }

    /// Where the compiler's output first differs from ours.
    pub fn first_difference(&self, ours: &[u8], theirs: &[u8]) -> Option<Divergence> {
        let point_of = |line| self.points.get(parse_line(line)?.0).copied();
        let (mut theirs, mut last) = (lines(theirs), None);
        let mut values = FxHashMap::default();
        for our_line in lines(ours) {
            let (point, their_line) = (point_of(our_line), theirs.next().unwrap_or_default());
            if our_line == their_line {
                last = point.or(last);
                if let Some(Point { expression: Some(id), .. }) = point {
                    values.insert(id, parse_line(our_line)?.1);
                }
                continue;
            }
            let point = match point {
                Some(point) if Some(point) == point_of(their_line) => point,
                _ => Point { expression: None, ..last? },
            };
            let values = values.into_iter().filter_map(|(id, value)| Some((id, as_number(value)?)));
            return Some(Divergence { point, values: values.collect() });
        }
        None
    }
}

/// Where two runs part.
pub struct Divergence {
    /// The point whose value is the first to differ. If it is the way through the program that
    /// differs, the last statement that both runs reached.
    pub point: Point,
    /// The value that each printed expression last had before that.
    pub values: FxHashMap<Id, String>,
}

/// A condition that does not hold prints nothing, and a float prints in hexadecimal.
fn as_number(printed: &str) -> Option<String> {
    let (sign, digits) = printed.split_at(usize::from(printed.starts_with('-')));
    match digits {
        "" => Some("0".into()),
        _ if digits.starts_with("0x") => Some(format!("{sign}{:?}", float::parse(digits)?)),
        _ => digits.parse::<u32>().ok().map(|_| printed.to_owned()),
    }
}

fn lines(output: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    output.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end)
}

/// The number and the value of a line that ends with `~NUMBER VALUE`.
fn parse_line(line: &[u8]) -> Option<(usize, &str)> {
    let after_mark = str::from_utf8(&line[memchr::memrchr(b'~', line)? + 1..]).ok()?;
    let (number, value) = after_mark.split_once(' ').unwrap_or((after_mark, ""));
    Some((number.parse().ok()?, value))
}

/// The expressions that a statement works out first, and whose names are in scope before it.
pub fn expressions_of(statement: &Node) -> &[Node] {
    match statement.kind {
        Kind::If | Kind::Headed => &statement.children[..1],
        Kind::Simple | Kind::Jump => &statement.children,
        Kind::Declaration => statement.children.first().map_or(&[], |first| &first.children[1..]),
        _ => &[],
    }
}

/// Makes the prints, and numbers their points.
struct Prober<'t> {
    scopes: Scopes<'t>,
    printer: Printer,
    focus: Focus,
    points: Vec<Point>,
}

impl Prober<'_> {
    /// The prints that go before a statement.
    fn before(&mut self, statement: &Node) -> Vec<Node> {
        let (Focus::Parts(point) | Focus::Value(point)) = self.focus else {
            let expressions = expressions_of(statement).iter();
            let prints: Vec<_> = expressions.flat_map(|it| self.largest(statement, it)).collect();
            return if prints.is_empty() { self.probe(statement, None) } else { prints };
        };
        if point.statement != statement.id {
            return Vec::new();
        }
        match (self.focus, point.expression.and_then(|id| statement.find(id))) {
            (_, None) => Vec::new(),
            (Focus::Parts(_), Some(expression)) => self.parts(statement, expression),
            (_, expression) => self.probe(statement, expression),
        }
    }

    /// The prints of the largest parts of `node` that have no call, and so no side effect.
    fn largest(&mut self, statement: &Node, node: &Node) -> Vec<Node> {
        if node.kind.is_expression() && !node.has_call() && self.scopes.type_of(node).is_some() {
            return self.probe(statement, Some(node));
        }
        let evaluated = match node.kind {
            _ if node.is_short_circuit() => &node.children[..1],
            // What is about to be stored into may not be set yet.
            Kind::Assign => &node.children[1..],
            _ => &node.children[..],
        };
        evaluated.iter().flat_map(|child| self.largest(statement, child)).collect()
    }

    /// The prints of each operand of `node`, and then of `node`.
    fn parts(&mut self, statement: &Node, node: &Node) -> Vec<Node> {
        let mut prints = Vec::new();
        for (at, operand) in node.children.iter().enumerate() {
            let parts = self.parts(statement, operand);
            if at == 0 || !node.is_short_circuit() {
                prints.extend(parts);
                continue;
            }
            // The right operand may be defined only if the left one lets it be evaluated.
            let mut branches = vec![node.children[0].duplicate(), Node::of(Kind::Block, parts)];
            if node.text == "||" {
                branches.insert(1, Node::leaf(Kind::Simple, ""));
            }
            prints.push(Node::of(Kind::If, branches));
        }
        if node.kind != Kind::Parenthesised {
            prints.extend(self.probe(statement, Some(node)));
        }
        prints
    }

    /// The prints of one point. There are none for an expression that is not a number.
    fn probe(&mut self, statement: &Node, expression: Option<&Node>) -> Vec<Node> {
        let mut prints = self.printer.label(self.points.len());
        if let Some(expression) = expression {
            let Some(ty) = self.scopes.type_of(expression) else { return Vec::new() };
            prints.push(self.printer.print(expression.duplicate(), ty));
        }
        prints.push(self.printer.newline());
        let expression = expression.map(|node| node.id);
        self.points.push(Point { statement: statement.id, expression });
        prints
    }
}

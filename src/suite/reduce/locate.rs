//! Runs a program with probes in it, to find the first value that the compiler gets wrong.

use std::time::Duration;

use super::oracle::{Failure, Oracle};
use super::printer::Printer;
use super::probe::{Divergence, Focus, Point, Probed};
use super::scope::{Home, Scopes};
use crate::suite::attempt::Broken;
use crate::suite::reference::Specimen;
use crate::suite::tree::{Kind, Node, literal_class};
use crate::suite::verdict::Verdict;

/// Where the compiler's result for `program` first goes wrong. It takes two runs.
pub(super) fn first_wrong(
    oracle: &Oracle,
    program: &Node,
    specimen: &Specimen,
) -> Result<Option<Divergence>, Broken> {
    /// A program that runs for longer would print too much.
    const LONGEST: Duration = Duration::from_millis(300);
    if specimen.took > LONGEST {
        return Ok(None);
    }
    let reference = &oracle.reference;
    let locate = |focus: Focus| -> Result<Option<Divergence>, Broken> {
        let probed = Probed::new(program, Printer::new(program, reference.dialect()), focus);
        let ours = reference.run_beside(LONGEST, &probed.program.to_string(), &specimen.input);
        let Some(ours) = ours else { return Ok(None) };
        let judged = oracle.judge(&ours, oracle.full_limits())?;
        if judged.verdict != Verdict::WrongOutput {
            return Ok(None);
        }
        Ok(probed.first_difference(&ours.output, &judged.attempt.output))
    };
    let Some(whole) = locate(Focus::Statements)? else { return Ok(None) };
    if whole.point.expression.is_some()
        && let Some(part) = locate(Focus::Parts(whole.point))?
        && part.point.expression.is_some()
    {
        return Ok(Some(part));
    }
    Ok(Some(whole))
}

/// What first goes wrong, in words that are the same for most programs that meet one bug.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Symptom {
    /// An operator or a literal, whose operands are right.
    Operation(String),
    /// A value that went wrong at some earlier time, or a wrong jump.
    Vague(String),
}

impl Symptom {
    /// None if the failure is no wrong result, or if the probes hide it.
    pub fn of(failure: &Failure, oracle: &Oracle) -> Result<Option<Symptom>, Broken> {
        if !matches!(failure.judged.verdict, Verdict::WrongOutput | Verdict::WrongStatus) {
            return Ok(None);
        }
        let Some(program) = oracle.reference.parse(&failure.specimen.text()) else {
            return Ok(None);
        };
        let divergence = first_wrong(oracle, &program, &failure.specimen)?;
        Ok(divergence.and_then(|divergence| Symptom::at(divergence.point, &program)))
    }

    fn at(point: Point, program: &Node) -> Option<Symptom> {
        let Some(expression) = point.expression else {
            let statement = program.find(point.statement)?;
            let what = match statement.kind {
                Kind::Headed | Kind::Jump => &statement.text,
                Kind::If => "if",
                _ if statement.has_call() => "call",
                _ => "statement",
            };
            return Some(Symptom::Vague(format!("the way on from a {what}")));
        };
        let (node, scopes) = (program.find(expression)?, Scopes::of(program));
        let Some(variable) = scopes.variable(node) else {
            let ty = scopes.type_of(node.children.first().unwrap_or(node))?;
            return Some(Symptom::Operation(match node.kind {
                Kind::Literal => literal_class(&node.text).to_owned(),
                Kind::Prefix => format!("`{}` before {ty}", node.text),
                _ => format!("`{}` on {ty}", node.text),
            }));
        };
        let home = match variable.home {
            Home::Global => "global",
            Home::Parameter => "parameter",
            Home::Local => "local",
        };
        let array = if variable.node.rank() > 0 { " array" } else { "" };
        Some(Symptom::Vague(format!("the value of a {home} {}{array}", variable.specifiers)))
    }
}

//! Generates programs, tests a compiler with them, and keeps one small program for each bug.
//!
//! Reducing is dear, so a failure is first sorted by its message or, for a wrong result, by the
//! first value that goes wrong. Only a few of each sort are reduced. Two small programs that are
//! made of the same constructs are then taken to show one bug.

use std::collections::BTreeSet;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::attempt::Broken;
use super::generate;
use super::reduce::locate::Symptom;
use super::reduce::oracle::{Failure, Oracle, Signature};
use super::reduce::reduce;
use super::reduce::scope::Scopes;
use super::reference::Specimen;
use super::tree::{Kind, Node, literal_class};

/// One bug.
pub struct Bug {
    /// The smallest program that shows it.
    pub smallest: Failure,
    /// The seed of the first program that met it, and the `gen` command for that.
    pub seed: u64,
    pub command: String,
    /// How many programs met it.
    pub failures: usize,
    signature: Signature,
    symptom: Option<Symptom>,
    constructs: BTreeSet<String>,
}

/// A generated program that the compiler fails, before it is reduced.
pub struct Catch {
    seed: u64,
    failure: Failure,
    symptom: Option<Symptom>,
}

/// The failures that look alike before they are reduced.
#[derive(Default)]
struct Sort {
    failures: usize,
    /// The bug that the last to be reduced showed.
    bug: usize,
}

/// What a hunt has found so far.
#[derive(Default)]
pub struct Hunt {
    sorts: FxHashMap<(Signature, Option<Symptom>), Sort>,
    pub bugs: Vec<Bug>,
    pub tested: usize,
    pub reductions: usize,
}

/// Tests the compiler with the program of a seed. None if it passes.
pub fn test(
    oracle: &Oracle,
    seed: u64,
    options: generate::Options,
) -> Result<Option<Catch>, Broken> {
    // A generated program is quick, and the user's limit is for the user's compiler.
    let limit = oracle.time_limit.max(Duration::from_secs(60));
    let specimen = oracle.reference.run_generated(seed, options.varied(seed), limit)?;
    let Some(failure) = oracle.failure_on(specimen)? else { return Ok(None) };
    Ok(Some(Catch { seed, symptom: Symptom::of(&failure, oracle)?, failure }))
}

impl Hunt {
    /// Takes in what [`test()`] gave. A failure counts towards a bug, and may be reduced. Gives the
    /// index of that bug if it is new, or now has a smaller program.
    pub fn add(
        &mut self,
        oracle: &Oracle,
        catch: Option<Catch>,
        progress: &dyn Fn(&Specimen),
    ) -> Result<Option<usize>, Broken> {
        self.tested += 1;
        let Some(Catch { seed, failure, symptom }) = catch else { return Ok(None) };
        let signature = failure.signature();
        // One sort may hold several bugs, and the more so the less is known of it. So its first
        // failure is reduced, and then ever fewer: the 4th, 16th and so on, or the 32nd and 1024th.
        let is_precise = signature.has_message() || matches!(symptom, Some(Symptom::Operation(_)));
        let base: usize = if is_precise { 32 } else { 4 };
        let sort = self.sorts.entry((signature.clone(), symptom.clone())).or_default();
        sort.failures += 1;
        if base.pow(sort.failures.ilog(base)) != sort.failures {
            self.bugs[sort.bug].failures += 1;
            return Ok(None);
        }
        self.reductions += 1;
        // A generated program's first line is a comment with the command that gives it.
        let text = failure.specimen.text();
        let command = text.lines().next().unwrap_or_default().trim_start_matches("// ").to_owned();
        let smallest = reduce(oracle, failure, progress)?;
        let program = oracle.reference.parse(&smallest.specimen.text());
        let constructs = program.as_ref().map(constructs).unwrap_or_default();
        let found = Bug { smallest, seed, command, failures: 1, signature, symptom, constructs };
        let Some(index) = self.bugs.iter().position(|known| known.is_like(&found)) else {
            sort.bug = self.bugs.len();
            self.bugs.push(found);
            return Ok(Some(sort.bug));
        };
        sort.bug = index;
        let known = &mut self.bugs[index];
        known.failures += 1;
        if known.smallest.specimen.lines() <= found.smallest.specimen.lines() {
            return Ok(None);
        }
        (known.smallest, known.constructs) = (found.smallest, found.constructs);
        Ok(Some(index))
    }
}

impl Bug {
    /// A program that cannot be made smaller needs each of its constructs. If it has all those of
    /// another and few more, the same bug most likely needs them.
    fn is_like(&self, other: &Bug) -> bool {
        const FEW: usize = 2;
        if self.signature != other.signature {
            return false;
        }
        let (ours, theirs) = (&self.constructs, &other.constructs);
        let is_nested = ours.is_subset(theirs) || theirs.is_subset(ours);
        let has_same_symptom = self.symptom.is_some() && self.symptom == other.symptom;
        let is_close = !ours.is_disjoint(theirs) && ours.len().abs_diff(theirs.len()) <= FEW;
        self.signature.has_message()
            || ours == theirs
            || is_nested && (is_close || has_same_symptom)
    }
}

/// The kinds of things that a program is made of, except for those that any program has.
fn constructs(program: &Node) -> BTreeSet<String> {
    let scopes = Scopes::of(program);
    let mut found = BTreeSet::new();
    for node in program.walk() {
        let text = node.text.as_str();
        found.insert(match node.kind {
            Kind::Binary | Kind::Headed | Kind::Postfix => text.to_owned(),
            Kind::Prefix => format!("{text} before"),
            Kind::Assign | Kind::Jump if text != "=" && text != "return" => text.to_owned(),
            Kind::If if node.children.len() > 2 => "else".into(),
            Kind::Do | Kind::For | Kind::List => format!("{:?}", node.kind),
            Kind::Function if text != "main" => "function".into(),
            Kind::Literal => literal_class(text).into(),
            Kind::Dimensions if !node.children.is_empty() => "array".into(),
            _ => continue,
        });
    }
    for variable in program.walk().filter_map(|node| scopes.variable(node)) {
        found.extend(variable.specifiers.split(' ').map(String::from));
        if variable.node.rank() > 1 {
            found.insert("matrix".into());
        }
    }
    // A variable, local or global, often only keeps a value from being folded.
    found.retain(|construct| !["int", "an int", "a string"].contains(&construct.as_str()));
    found
}

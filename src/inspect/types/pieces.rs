//! Cuts proof trees into pieces that fit a page, as a textbook does: a premise that is too
//! wide is named, as in D2, and derived further down.

use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;

use super::Proofs;
use super::contexts::{Contexts, Legend, mentioned_by};
use crate::inspect::text::{clip, width, wrap};
use crate::sysy::derivation::{Assumption, Judgment, Rule};

/// The space between two premises.
pub const GAP: usize = 3;
/// The most rules on one path through a piece, which also bounds the recursion over it.
const TALLEST: usize = 9;
/// The room that the name of a piece is given.
const NAME_COLUMNS: usize = 5;
/// A longer run of names is written with an ellipsis.
const MAX_NAMES: usize = 6;

/// What a page has room for.
#[derive(Debug, Clone, Copy)]
pub struct Room {
    pub columns: usize,
    pub premises: usize,
}

/// A tree that fits the page, under the name `D` and its number.
pub struct Piece<'a> {
    pub number: usize,
    pub line: u32,
    pub tree: Tree,
    /// The contexts that this piece is the first to mention.
    pub legends: Vec<Legend<'a>>,
}

/// One use of a rule, with all that stands above its bar.
pub struct Tree {
    pub rule: String,
    pub premises: Vec<Premise>,
    pub conclusion: Conclusion,
}

/// `Γ ⊢ subject : ty`, and `⊣ Γ′` after a declaration.
pub struct Conclusion {
    pub context: usize,
    pub subject: String,
    pub ty: Option<String>,
    pub extends: Option<usize>,
}

/// What stands above a bar.
pub enum Premise {
    Tree(Tree),
    /// Other pieces by number. None stands for those left out of a long run.
    Pieces(Vec<Option<usize>>),
    Condition(String),
    /// The lines of the reason why the rule does not apply.
    Failure(Vec<String>),
}

/// Yields the pieces of each tree in preorder.
pub struct Pieces<'a> {
    proofs: &'a Proofs<'a>,
    room: Room,
    contexts: Contexts<'a>,
    plans: SecondaryMap<Judgment, Plan>,
    /// The pieces still to come, the next one last, each with its number.
    waiting: Vec<(Judgment, usize)>,
}

/// The size of a judgment's tree, and whether that is cut off as a piece of its own.
#[derive(Debug, Clone, Copy, Default)]
struct Plan {
    is_cut: bool,
    columns: usize,
    /// How many of them are to the right of the bar.
    overhang: usize,
    height: usize,
    /// How many pieces are cut from above this judgment.
    pieces: usize,
}

impl<'a> Pieces<'a> {
    pub fn new(proofs: &'a Proofs<'a>, room: Room) -> Self {
        let judgments = proofs.judgments(|judgment| shown_premises(proofs, judgment));
        let contexts = Contexts::new(proofs.derivations, &judgments);
        let plans = SecondaryMap::new();
        let mut pieces = Pieces { proofs, room, contexts, plans, waiting: Vec::new() };
        for judgment in judgments {
            pieces.plan(judgment);
        }
        let mut number = 1;
        for &root in &proofs.roots {
            pieces.waiting.push((root, number));
            number += 1 + pieces.plans[root].pieces;
        }
        pieces.waiting.reverse();
        pieces
    }

    /// Measures a judgment whose premises are measured, and cuts the widest until it fits.
    fn plan(&mut self, judgment: Judgment) {
        let rule = self.proofs.data(judgment).rule;
        let label = rule.name().len() + 1;
        let sides = self.sides(judgment);
        let mut premises: Vec<Judgment> = shown_premises(self.proofs, judgment).collect();
        let last = if sides.is_empty() { premises.last().copied() } else { None };
        premises.sort_by_key(|&premise| Reverse(self.plans[premise].columns));

        let widths = premises.iter().map(|&premise| self.plans[premise].columns);
        let mut above: usize = widths.chain(sides.iter().map(side_width)).map(|it| it + GAP).sum();
        // The last premise's rule name hangs over the end of the bar, above this rule's.
        let overhang = |plans: &SecondaryMap<Judgment, Plan>| match last {
            Some(last) if !plans[last].is_cut => plans[last].overhang,
            _ => 0,
        };
        let is_too_wide = |above: usize, plans: &_| {
            above + label.saturating_sub(overhang(plans)) > self.room.columns + GAP
        };
        let cuts_all = premises.len() + sides.len() > self.room.premises
            || (rule == Rule::Seq && is_too_wide(above, &self.plans));
        let mut plan = Plan { height: 1, ..Plan::default() };
        for premise in premises {
            let its = self.plans[premise];
            let is_cut = cuts_all || is_too_wide(above, &self.plans) || its.height == TALLEST;
            if is_cut {
                above = above - its.columns + NAME_COLUMNS;
            } else {
                plan.height = plan.height.max(its.height + 1);
            }
            plan.pieces += its.pieces + usize::from(is_cut);
            self.plans[premise].is_cut = is_cut;
        }
        if cuts_all {
            let sides: usize = sides.iter().map(|side| side_width(side) + GAP).sum();
            above = above.min(MAX_NAMES * (NAME_COLUMNS + GAP) + sides);
        }
        // The bar spans the conclusion, and the premises without what hangs over.
        let hanging = overhang(&self.plans);
        let foot = above.saturating_sub(GAP + hanging);
        let bar = foot.max(width(&self.conclusion(judgment).to_string()));
        plan.columns = (bar + label).max((bar - foot) / 2 + foot + hanging);
        plan.overhang = plan.columns - bar;
        self.plans[judgment] = plan;
    }

    /// `next` is the number of the next piece to be cut, and `mentioned` collects the contexts.
    fn tree(
        &mut self,
        judgment: Judgment,
        next: &mut usize,
        mentioned: &mut Vec<Assumption>,
    ) -> Tree {
        let data = self.proofs.data(judgment);
        mentioned.extend(mentioned_by(data));
        let mut premises = Vec::new();
        for premise in shown_premises(self.proofs, judgment) {
            if !self.plans[premise].is_cut {
                premises.push(Premise::Tree(self.tree(premise, next, mentioned)));
                continue;
            }
            match premises.last_mut() {
                Some(Premise::Pieces(run)) if run.len() == MAX_NAMES => {
                    run[MAX_NAMES - 2..].copy_from_slice(&[None, Some(*next)]);
                }
                Some(Premise::Pieces(run)) => run.push(Some(*next)),
                _ => premises.push(Premise::Pieces(vec![Some(*next)])),
            }
            self.waiting.push((premise, *next));
            *next += 1 + self.plans[premise].pieces;
        }
        premises.extend(self.sides(judgment));
        Tree { rule: data.rule.name(), premises, conclusion: self.conclusion(judgment) }
    }

    /// The premises that are no judgments.
    fn sides(&self, judgment: Judgment) -> Vec<Premise> {
        let data = self.proofs.data(judgment);
        let columns = self.room.columns * 2 / 5;
        let hidden = data.premises.len() - shown_premises(self.proofs, judgment).count();
        let mut sides = Vec::new();
        if hidden > 0 {
            sides.push(Premise::Condition(format!("({hidden} well typed)")));
        }
        if let Some(condition) = &data.condition {
            sides.push(Premise::Condition(clip(condition, columns)));
        }
        if let Some(failure) = &data.failure {
            let words = failure.reason.split(' ').map(|word| clip(word, columns));
            sides.push(Premise::Failure(wrap(words, " ", columns / 2)));
        }
        sides
    }

    fn conclusion(&self, judgment: Judgment) -> Conclusion {
        let data = self.proofs.data(judgment);
        Conclusion {
            context: self.contexts.number(data.context),
            subject: self.proofs.subject(judgment, (self.room.columns * 2 / 5).min(60)),
            ty: data.ty.as_ref().map(|ty| clip(ty, self.room.columns / 4)),
            extends: data.extends.map(|newest| self.contexts.number(Some(newest))),
        }
    }
}

impl<'a> Iterator for Pieces<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        let (judgment, number) = self.waiting.pop()?;
        let earlier = self.waiting.len();
        let mut mentioned = Vec::new();
        let tree = self.tree(judgment, &mut (number + 1), &mut mentioned);
        self.waiting[earlier..].reverse();
        let line = self.proofs.file.line(self.proofs.data(judgment).subject);
        Some(Piece { number, line, tree, legends: self.contexts.define(mentioned) })
    }
}

/// On the way to a failure, the statements that are well typed are left out.
fn shown_premises<'a>(
    proofs: &'a Proofs,
    judgment: Judgment,
) -> impl Iterator<Item = Judgment> + use<'a> {
    let (judgments, data) = (&proofs.derivations.judgments, proofs.data(judgment));
    data.premises.iter().copied().filter(move |&premise| {
        let premise = &judgments[premise];
        data.ty.is_some() || premise.ty.is_none() || !premise.rule.is_statement()
    })
}

fn side_width(side: &Premise) -> usize {
    match side {
        Premise::Condition(text) => width(text),
        Premise::Failure(lines) => lines.iter().map(|line| width(line) + 2).max().unwrap_or(0),
        Premise::Tree(_) | Premise::Pieces(_) => 0,
    }
}

impl std::fmt::Display for Conclusion {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let ty = self.ty.as_deref().unwrap_or("?");
        write!(out, "Γ{} ⊢ {} : {ty}", self.context, self.subject)?;
        self.extends.map_or(Ok(()), |extended| write!(out, " ⊣ Γ{extended}"))
    }
}

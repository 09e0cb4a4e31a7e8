//! Proof trees as a LaTeX document, with the bussproofs package.

use std::io::{self, Write};

use super::Proofs;
use super::contexts::Legend;
use super::pieces::{Conclusion, Pieces, Premise, Room, Tree};
use crate::inspect::text::clip;

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{bussproofs}
\setlength{\parindent}{0pt}
\begin{document}
\small\raggedright\frenchspacing";

/// By the number of premises. bussproofs has no inference with more.
const INFERENCES: [&str; 5] = ["Unary", "Binary", "Trinary", "Quaternary", "Quinary"];

impl Proofs<'_> {
    pub fn write_latex(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{PREAMBLE}")?;
        for piece in Pieces::new(self, Room { columns: 135, premises: INFERENCES.len() }) {
            writeln!(out, "\n\\bigskip${}$, line {}\\nopagebreak", name(piece.number), piece.line)?;
            writeln!(out, "\\begin{{prooftree}}")?;
            write_tree(out, &piece.tree)?;
            writeln!(out, "\\end{{prooftree}}")?;
            for legend in &piece.legends {
                write_legend(out, legend)?;
            }
        }
        writeln!(out, "\n\\end{{document}}")
    }
}

fn write_tree(out: &mut dyn Write, tree: &Tree) -> io::Result<()> {
    if tree.premises.is_empty() {
        writeln!(out, "  \\AxiomC{{}}")?;
    }
    for premise in &tree.premises {
        let axiom = match premise {
            Premise::Tree(tree) => {
                write_tree(out, tree)?;
                continue;
            }
            Premise::Pieces(run) => {
                let names = run.iter().map(|number| number.map_or(r"\cdots".to_owned(), name));
                format!("${}$", names.collect::<Vec<_>>().join(r" \quad "))
            }
            Premise::Condition(condition) => code(condition),
            Premise::Failure(reason) => format!(r"\fbox{{{}}}", code(&reason.join(" "))),
        };
        writeln!(out, "  \\AxiomC{{{axiom}}}")?;
    }
    let inference = INFERENCES[tree.premises.len().saturating_sub(1)];
    writeln!(out, "  \\RightLabel{{\\textsc{{{}}}}}", tree.rule)?;
    writeln!(out, "  \\{inference}InfC{{${}$}}", judgment(&tree.conclusion))
}

fn judgment(Conclusion { context, subject, ty, extends }: &Conclusion) -> String {
    let ty = code(ty.as_deref().unwrap_or("?"));
    let extended = extends.map_or(String::new(), |it| format!(r" \dashv \Gamma_{{{it}}}"));
    format!(r"\Gamma_{{{context}}} \vdash {} : {ty}{extended}", code(subject))
}

fn write_legend(out: &mut dyn Write, legend: &Legend) -> io::Result<()> {
    let base = legend.base.map_or(r"\ldots".to_owned(), |base| format!(r"\Gamma_{{{base}}}"));
    write!(out, r"$\Gamma_{{{}}} = {base}$", legend.number)?;
    for assumption in &legend.assumptions {
        let (name, ty) = (clip(&assumption.name, 40), clip(&assumption.ty, 80));
        write!(out, ", ${} : {}$", code(&name), code(&ty))?;
    }
    writeln!(out, r"\par")
}

fn name(piece: usize) -> String {
    format!(r"\mathcal{{D}}_{{{piece}}}")
}

/// Text in a typewriter font. Every character that TeX would act on is set by its code.
fn code(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' | '{' | '}' | '$' | '&' | '#' | '%' | '_' | '^' | '~' | '`' => {
            format!(r"\symbol{{{}}}", character as u32)
        }
        ' '..='~' => character.to_string(),
        '…' => r"$\ldots$".to_owned(),
        'Γ' => r"$\Gamma$".to_owned(),
        '∈' => r"$\in$".to_owned(),
        '∉' => r"$\notin$".to_owned(),
        '→' => r"$\to$".to_owned(),
        _ => format!("<U+{:04X}>", character as u32),
    };
    format!(r"\texttt{{{}}}", text.chars().map(escape).collect::<String>())
}

//! The words that show a word: as its source, or as threaded code.

use super::table::{Primitive, fixed};
use crate::forth::dictionary::{Behavior, Word, Xt};
use crate::forth::system::{Forth, Runner};
use crate::forth::throw::Throw;
use crate::ir::Const;
use crate::threaded;

pub const WORDS: &[Primitive] = &[
    fixed("xt-see", 1, 0, |forth| {
        let text = forth.pop_xt().map(|xt| source(forth, xt))?;
        forth.host.emit(text.as_bytes())
    }),
    fixed("xt-see-code", 1, 0, see_code),
];

/// What `SEE` prints.
fn source(forth: &Forth, xt: Xt) -> String {
    let Word { name, source, behavior, immediate, storer, .. } = forth.dictionary[xt];
    let name = forth.name(name);
    let mut text = match behavior {
        Behavior::Colon(_) => {
            let written = forth.sources.text(source);
            // Else a defining word or `EVALUATE` made it, and the source is where that ran.
            let is_whole = written.starts_with([':', '[']) && written.ends_with([';', ']']);
            if is_whole { written.to_owned() } else { made_by(forth, xt) }
        }
        Behavior::Constant(Const::Double(float)) => format!("{float:e} fconstant {name}"),
        Behavior::Constant(cell) => format!("{} constant {name}", cell.bits()),
        Behavior::Created { body, does } => {
            let mut text = made_by(forth, xt);
            if let Some(cell) = forth.machine.fetch(body) {
                text += &match forth.dictionary.xt(cell) {
                    Ok(held) if storer.is_some() => {
                        format!("\n\\ It holds ' {}", forth.name(forth.dictionary[held].name))
                    }
                    _ => format!("\n\\ Its body at {body} starts with {cell}"),
                };
            }
            if let Some(func) = does {
                let action = forth.name(forth.code.module.functions[func].name);
                text += &format!("\n\\ It runs `{action}`");
            }
            text
        }
        Behavior::Primitive(import) => match forth.runners[import] {
            Runner::Lowered => format!("\\ {name} is a primitive that is compiled in line"),
            _ => format!("\\ {name} is a primitive that is written in Rust"),
        },
    };
    if immediate && matches!(behavior, Behavior::Colon(_)) {
        text += " immediate";
    }
    text + "\n"
}

/// The line that was being interpreted when a word was defined.
fn made_by(forth: &Forth, xt: Xt) -> String {
    let Word { name, span, .. } = forth.dictionary[xt];
    let line = forth.sources.file(span).map_or("", |file| file.line_text(file.line(span)));
    let place = forth.sources.describe(span).unwrap_or_default();
    format!("\\ {} was defined at {place}\n{}", forth.name(name), line.trim())
}

/// `XT-SEE-CODE ( xt -- )`
fn see_code(forth: &mut Forth) -> Result<(), Throw> {
    let xt = forth.pop_xt()?;
    let func = forth.function_of(xt)?;
    for version in forth.code.versions(func) {
        let text = threaded::disassemble(&forth.code.module, version, &forth.sources);
        forth.host.emit(text.as_bytes())?;
    }
    Ok(())
}

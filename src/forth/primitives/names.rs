//! The words that search and describe the dictionary.

use super::{Action, Primitive, fixed, host};
use crate::forth::dictionary::{Behavior, Wordlist};
use crate::forth::{Forth, Throw, Xt, throw};
use crate::threaded;

/// The most word lists in the search order.
const LONGEST_ORDER: i64 = 16;

pub const WORDS: &[Primitive] = &[
    fixed("find-name", 2, 1, |forth| {
        let [address, length] = forth.take()?;
        let key = forth.key(forth.machine.bytes(address, length)?);
        forth.push(key.and_then(|key| forth.dictionary.find(key)).map_or(0, Xt::cell))
    }),
    fixed("find-name-in", 3, 1, |forth| {
        let (list, [address, length]) = (forth.pop_wordlist()?, forth.take()?);
        let key = forth.key(forth.machine.bytes(address, length)?);
        forth.push(key.and_then(|key| forth.dictionary.search(key, list)).map_or(0, Xt::cell))
    }),
    fixed("older-name", 2, 1, older_name).private(),
    fixed("name>string", 1, 2, |forth| {
        let xt = forth.pop_xt()?;
        let name = forth.name(forth.dictionary[xt].name).to_owned();
        forth.push_transient(name.as_bytes())
    }),
    fixed("immediate?", 1, 1, |forth| {
        forth.pop_xt().and_then(|xt| forth.push_flag(forth.dictionary[xt].immediate))
    }),
    fixed("compile-only?", 1, 1, |forth| {
        forth.pop_xt().and_then(|xt| forth.push_flag(forth.dictionary[xt].compile_only))
    }),
    fixed(">body", 1, 1, |forth| match forth.pop_xt().map(|xt| forth.dictionary[xt].behavior)? {
        Behavior::Created { body, .. } => forth.push(body),
        _ => Err(Throw::new(throw::NOT_CREATED)),
    }),
    fixed("wordlist", 0, 1, |forth| {
        let list = forth.dictionary.add_wordlist();
        forth.push(list.cell())
    }),
    fixed("get-current", 0, 1, |forth| forth.push(forth.dictionary.current.cell())),
    host("get-order", |forth| {
        let order = forth.dictionary.order.clone();
        order.iter().try_for_each(|list| forth.push(list.cell()))?;
        forth.push(order.len() as i64)
    }),
    host("set-order", set_order),
    fixed("#words", 0, 1, |forth| forth.push(forth.dictionary.len() as i64)).private(),
    fixed("forget-words", 1, 0, |forth| {
        let kept = forth.pop()? as usize;
        forth.dictionary.forget(kept);
        forth.host.files.forget(kept);
        Ok(())
    })
    .private(),
    fixed("xt-see", 1, 0, see),
];

impl Forth {
    pub(super) fn pop_xt(&mut self) -> Result<Xt, Throw> {
        self.pop().and_then(|cell| self.dictionary.xt(cell))
    }

    pub(super) fn pop_wordlist(&mut self) -> Result<Wordlist, Throw> {
        self.pop().and_then(|cell| self.dictionary.wordlist(cell))
    }
}

/// `OLDER-NAME ( nt|0 wid -- nt'|0 )` steps through a word list from its newest word.
fn older_name(forth: &mut Forth) -> Result<(), Throw> {
    let (list, cell) = (forth.pop_wordlist()?, forth.pop()?);
    let than = (cell != 0).then(|| forth.dictionary.xt(cell)).transpose()?;
    forth.push(forth.dictionary.older(list, than).map_or(0, Xt::cell))
}

/// `SET-ORDER ( widn ... wid1 n -- )`
fn set_order(forth: &mut Forth) -> Result<(), Throw> {
    forth.dictionary.order = match forth.pop()? {
        -1 => vec![Wordlist::FORTH; 2],
        count @ 0..=LONGEST_ORDER => {
            let lists = (0..count).map(|_| forth.pop_wordlist());
            lists.collect::<Result<Vec<_>, _>>()?.into_iter().rev().collect()
        }
        _ => return Err(Throw::new(throw::ORDER_FULL)),
    };
    Ok(())
}

/// `XT-SEE ( xt -- )` says what a word is, and shows its threaded code.
fn see(forth: &mut Forth) -> Result<(), Throw> {
    let xt = forth.pop_xt()?;
    let word = forth.dictionary[xt];
    let kind = match word.behavior {
        Behavior::Primitive(import) => match forth.code.actions[import] {
            Action::Inline(_) => "a primitive that is compiled in line".to_owned(),
            _ => "a primitive that the host serves".to_owned(),
        },
        Behavior::Colon(_) => "a colon definition".to_owned(),
        Behavior::Constant(cell) => format!("the constant {cell}"),
        Behavior::Created { body, .. } => format!("a created word with its body at {body}"),
    };
    let immediate = if word.immediate { ", immediate" } else { "" };
    let mut text = format!("\\ {} is {kind}{immediate}\n", forth.name(word.name));
    let func = forth.function_of(xt)?;
    for version in forth.code.versions(func) {
        text += &threaded::disassemble(&forth.code.module, version, &forth.sources);
    }
    forth.print(text.as_bytes())
}

//! The words that search the dictionary, and ask about its words.

use super::table::{Primitive, fixed, host};
use crate::forth::dictionary::{Behavior, Word, Wordlist, Xt};
use crate::forth::system::{Forth, Runner};
use crate::forth::throw::{self, Throw};

/// The most word lists in the search order.
const LONGEST_ORDER: i64 = 64;

pub const WORDS: &[Primitive] = &[
    fixed("find-name", 2, 1, |forth| find_name(forth, None)),
    fixed("find-name-in", 3, 1, |forth| {
        forth.pop_wordlist().and_then(|list| find_name(forth, Some(list)))
    }),
    fixed("older-name", 2, 1, older_name).private(),
    fixed("name>string", 1, 2, |forth| {
        let xt = forth.pop_xt()?;
        let name = forth.name(forth.dictionary[xt].name).to_owned();
        forth.push_transient(name.as_bytes())
    }),
    fixed("name>xt", 1, 1, |forth| ask(forth, |word| word.xt.cell())).private(),
    fixed("name>compiler", 1, 1, |forth| ask(forth, |word| word.compiler().map_or(0, Xt::cell)))
        .private(),
    fixed(">storer", 1, 1, |forth| ask(forth, |word| word.storer.expand().map_or(0, Xt::cell)))
        .private(),
    fixed("immediate?", 1, 1, |forth| ask(forth, |word| -i64::from(word.immediate))),
    fixed("compile-only?", 1, 1, |forth| ask(forth, |word| -i64::from(word.compile_only))),
    fixed(">name", 1, 1, |forth| {
        let cell = forth.pop()?;
        let has_name = forth.dictionary.xt(cell).is_ok_and(|xt| forth.dictionary.is_revealed(xt));
        forth.push(if has_name { cell } else { 0 })
    }),
    fixed(">body", 1, 1, body),
    fixed("wordlist", 0, 1, |forth| {
        let list = forth.dictionary.add_wordlist();
        forth.push(list.cell())
    }),
    fixed("table", 0, 1, |forth| {
        forth.code.spend(1)?;
        let list = forth.dictionary.add_table();
        forth.push(list.cell())
    }),
    fixed("get-current", 0, 1, |forth| forth.push(forth.dictionary.context.current.cell())),
    host("get-order", |forth| {
        let order = forth.dictionary.context.order.clone();
        for list in &order {
            forth.push(list.cell())?;
        }
        forth.push(order.len() as i64)
    }),
    host("set-order", set_order),
    // `( nt -- )` forgets a word and all that are newer.
    fixed("forget-from", 1, 0, |forth| forth.pop_xt().map(|xt| forth.forget(xt))).private(),
];

/// `( c-addr u -- nt | 0 )`
fn find_name(forth: &mut Forth, list: Option<Wordlist>) -> Result<(), Throw> {
    let name = forth.pop_str()?;
    let found = forth.find_name(name, list)?;
    forth.push(found.map_or(0, Xt::cell))
}

/// `( nt -- x )`
fn ask(forth: &mut Forth, question: fn(&Word) -> i64) -> Result<(), Throw> {
    let xt = forth.pop_xt()?;
    forth.push(question(&forth.dictionary[xt]))
}

/// `>BODY ( xt -- a-addr )`
fn body(forth: &mut Forth) -> Result<(), Throw> {
    let xt = forth.pop_xt()?;
    match forth.dictionary[xt].behavior {
        Behavior::Created { body, .. } => forth.push(body),
        Behavior::Primitive(import) if let Runner::Vector(vector) = forth.runners[import] => {
            forth.push(vector.address())
        }
        _ => Err(Throw::new(throw::NOT_CREATED)),
    }
}

/// `OLDER-NAME ( nt|0 wid -- nt'|0 )` steps through a word list from its newest word.
fn older_name(forth: &mut Forth) -> Result<(), Throw> {
    let (list, cell) = (forth.pop_wordlist()?, forth.pop()?);
    if list == Wordlist::FORTH {
        forth.load_word_sets()?;
    }
    let than = if cell == 0 { None } else { Some(forth.dictionary.xt(cell)?) };
    forth.push(forth.dictionary.older(list, than).map_or(0, Xt::cell))
}

/// `SET-ORDER ( widn ... wid1 n -- )`
fn set_order(forth: &mut Forth) -> Result<(), Throw> {
    forth.dictionary.context.order = match forth.pop()? {
        -1 => vec![Wordlist::FORTH; 2],
        count @ 0..=LONGEST_ORDER => {
            let lists = (0..count).map(|_| forth.pop_wordlist());
            lists.collect::<Result<Vec<_>, _>>()?.into_iter().rev().collect()
        }
        _ => return Err(Throw::new(throw::ORDER_FULL)),
    };
    Ok(())
}

//! Any bytes as SysY: the lowerings must agree, and what they accept must survive every
//! later stage.
#![no_main]

use std::io;
use std::time::Duration;

use syforth::inspect::compare::{Request, compare};
use syforth::source::{Sources, decode};
use syforth::sysy::runtime::Stop;
use syforth::sysy::runtime::replay::Tape;
use syforth::threaded::LoadError;
use syforth::{ir, llvm, optimize, sysy};

/// A program may rightly run, or print, for ever.
const PATIENCE: Duration = Duration::from_millis(20);
const OUTPUT_BYTES: usize = 1 << 16;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut sources = Sources::default();
    let file = sources.add("fuzz.sy", decode(bytes)).unwrap();
    let options = sysy::Options { strict: bytes.ends_with(b"strict"), ..Default::default() };

    let request = Request { repeats: 1, listings: false, run: None };
    match compare(&sources, &file, &options, request) {
        Ok(comparison) => assert!(comparison.equivalent, "{comparison:#?}"),
        Err(refusal) => assert!(refusal.is_by_both(), "{:#?}", refusal.errors),
    }

    let compilation = sysy::compile(&mut sources, &file, &options);
    for diagnostic in &compilation.diagnostics {
        assert!(!diagnostic.render(&sources).is_empty());
    }
    // This is how a long file is compiled.
    let (streamed, _) = sysy::stream::compile(&mut sources, &file, &options);
    assert_eq!(streamed.diagnostics.len(), compilation.diagnostics.len());
    assert_eq!(streamed.module.is_some(), compilation.module.is_some());
    let Some(mut module) = compilation.module else { return };
    exercise(&module, &sources);
    optimize::optimize(&mut module, None);
    exercise(&module, &sources);
});

fn exercise(module: &ir::Module, sources: &Sources) {
    ir::verify(module).unwrap();
    llvm::text(module, sources).unwrap();
    let run = Tape::new(&mut io::empty()).replay(module, sources, PATIENCE, OUTPUT_BYTES);
    if let Err(Stop::Load(LoadError::Invalid(reason))) = run.ending {
        panic!("{reason}");
    }
}

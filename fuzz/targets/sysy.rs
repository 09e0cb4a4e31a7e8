//! Any bytes as SysY: the lowerings must agree, and what they accept must survive every
//! later stage.
#![no_main]

use std::io;
use std::time::Duration;

use syforth::diagnostic::Diagnostic;
use syforth::inspect::compare::{Request, compare};
use syforth::source::{Sources, decode};
use syforth::sysy::runtime::replay::Tape;
use syforth::sysy::runtime::{STACK_BYTES, Stop};
use syforth::threaded::{Config, LoadError};
use syforth::{Options, Program, ir, llvm, sysy};

/// A program may rightly run, or print, for ever.
const PATIENCE: Duration = Duration::from_millis(20);
const OUTPUT_BYTES: usize = 1 << 16;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut sources = Sources::default();
    let file = sources.add("fuzz.sy", decode(bytes)).unwrap();
    let dialect = match bytes {
        [.., b'2', b'2'] => sysy::Dialect::Sysy2022,
        [.., b'2', b'3'] => sysy::Dialect::Beihang2023,
        [.., b'2', b'4'] => sysy::Dialect::Beihang2024,
        [.., b'2', b'5'] => sysy::Dialect::Beihang2025,
        [.., b'2', b'6'] => sysy::Dialect::Beihang2026,
        _ => sysy::Dialect::Full,
    };
    let options = sysy::Options { dialect, lints: true, ..Default::default() };

    let request = Request { repeats: 1, listings: false, run: None };
    match compare(&sources, &file, &options, request) {
        Ok(comparison) => assert!(comparison.equivalent, "{comparison:#?}"),
        Err(refusal) => assert!(refusal.is_by_both(), "{:#?}", refusal.errors),
    }

    for optimize in [false, true] {
        let front_end = options.clone();
        let options = Options { front_end, optimize, readable: true, ..Options::default() };
        match syforth::compile(&mut sources, &file, &options) {
            Ok(program) => exercise(&program, &sources),
            Err(diagnostics) => return render(&diagnostics, &sources),
        }
    }
    // This is how a long file is compiled.
    assert!(sysy::stream::compile(&mut sources, &file, &options).0.module.is_some());
});

fn render(diagnostics: &[Diagnostic], sources: &Sources) {
    for diagnostic in diagnostics {
        assert!(!diagnostic.render(sources).is_empty());
    }
}

fn exercise(program: &Program, sources: &Sources) {
    render(program.warnings(), sources);
    let module = program.module();
    ir::verify(module).unwrap();
    llvm::text(module, sources).unwrap();
    let config = Config { frame_bytes: STACK_BYTES, ..Config::default() };
    let run = Tape::new(&mut io::empty()).replay(module, sources, config, PATIENCE, OUTPUT_BYTES);
    if let Err(Stop::Load(LoadError::Invalid(reason))) = run.ending {
        panic!("{reason}");
    }
}

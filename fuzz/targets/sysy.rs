//! Any bytes as SysY: the lowerings must agree, and what they accept must survive every
//! later stage.
#![no_main]

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use syforth::diagnostic::Diagnostic;
use syforth::internal::{Config, Request, STACK_BYTES, Tape, compare, llvm_text};
use syforth::source::{SourceFile, Sources, decode};
use syforth::{Checking, Dynamic, LoadError, Options, Program, RunOptions, Stop, ir, sysy};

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
    tiers_agree(&mut sources, &file, options, bytes.len() as u64);
});

/// A sound program does at every tier what it does at `-O0`, whenever its counters run out.
fn tiers_agree(sources: &mut Sources, file: &Arc<SourceFile>, front_end: sysy::Options, seed: u64) {
    let mut outcome = |optimize, checking, dynamic| {
        let front_end = front_end.clone();
        let options = Options { front_end, optimize, checking, ..Options::default() };
        let mut program = syforth::compile(sources, file, &options).unwrap();
        let interrupt = Arc::new(AtomicBool::new(false));
        let options =
            RunOptions { dynamic, interrupt: Some(interrupt.clone()), ..Default::default() };
        let (done, wait) = mpsc::channel::<()>();
        let timer = std::thread::spawn(move || {
            let is_late = wait.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout);
            interrupt.store(is_late, Ordering::Relaxed);
            is_late
        });
        let mut output = Vec::new();
        let run = program.run(&mut io::empty(), &mut output, &options);
        drop(done);
        let ending = run.ending.map_err(|stop| format!("{stop:?}"));
        (!timer.join().unwrap()).then_some((output, ending))
    };
    // An unset element, and the depth at which the stack fills, may differ between tiers.
    if !matches!(outcome(false, Checking::Undefined, Dynamic::Never), Some((_, Ok(_)))) {
        return;
    }
    let Some(expected) = outcome(false, Checking::Usual, Dynamic::Never) else { return };
    for dynamic in [Dynamic::Auto, Dynamic::Always, Dynamic::AtRandom { seed }] {
        if let Some(found) = outcome(true, Checking::Usual, dynamic) {
            assert_eq!(found, expected, "{dynamic:?}");
        }
    }
}

fn render(diagnostics: &[Diagnostic], sources: &Sources) {
    for diagnostic in diagnostics {
        assert!(!diagnostic.render(sources).is_empty());
    }
}

fn exercise(program: &Program, sources: &Sources) {
    render(program.warnings(), sources);
    let module = program.module();
    ir::verify(module).unwrap();
    llvm_text(module, sources).unwrap();
    let config = Config { frame_bytes: STACK_BYTES, ..Config::default() };
    let run = Tape::new(&mut io::empty()).replay(module, sources, config, PATIENCE, OUTPUT_BYTES);
    if let Err(Stop::Load(LoadError::Invalid(reason))) = run.ending {
        panic!("{reason}");
    }
}

//! Any bytes as Forth, with no file within reach. Whatever goes wrong must be an exception, and
//! optimised code and machine code must do what plain code does.
#![no_main]

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use syforth::Dynamic;
use syforth::forth::{Forth, Options};
use syforth::source::{Sources, decode};

/// A program may rightly loop for ever, and may catch an interrupt, so it gets one this often.
const PLAIN_TIME: Duration = Duration::from_millis(20);
const OPTIMISED_TIME: Duration = Duration::from_millis(500);

/// With one of these in a word, a program may see the clock, its own code, or the cells that a
/// caught fault leaves, which hold any values.
const MAY_DIFFER: [&str; 4] = ["time", "see", "catch", "try"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = decode(bytes);
    let plain = transcript(&text, Options { optimize: false, ..Options::default() }, PLAIN_TIME);
    let lower_case = text.to_lowercase();
    let may_differ = MAY_DIFFER.iter().any(|part| lower_case.contains(part));
    let time = if plain.is_some() { OPTIMISED_TIME } else { PLAIN_TIME };
    for dynamic in [Dynamic::Always, Dynamic::AtRandom { seed: bytes.len() as u64 }] {
        let optimised = transcript(&text, Options { dynamic, ..Options::default() }, time);
        if let (Some(plain), Some(optimised), false) = (&plain, &optimised, may_differ) {
            assert_eq!(plain, optimised, "{dynamic:?}");
        }
    }
});

/// What a program prints, with the report of each uncaught exception. None if it was interrupted
/// or filled a stack, as that may happen at any point.
fn transcript(text: &str, options: Options, time: Duration) -> Option<String> {
    let (interrupt, output) = (Arc::new(AtomicBool::new(false)), SharedOutput::default());
    let options = Options {
        output: Box::new(output.clone()),
        files: false,
        interrupt: Some(Arc::clone(&interrupt)),
        ..options
    };
    let mut forth = Forth::standard(Sources::default(), options).unwrap();

    let (running, ended) = mpsc::channel::<()>();
    let watchdog = thread::spawn(move || {
        let mut has_interrupted = false;
        while ended.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout) {
            interrupt.store(true, Ordering::Relaxed);
            has_interrupted = true;
        }
        has_interrupted
    });
    // As at the prompt, the system goes on after an error, in whatever state that left it.
    let mut has_overflowed = false;
    for line in text.lines() {
        if let Err(throw) = forth.interpret_line(line.to_owned()) {
            has_overflowed |= matches!(throw.code(), Some(-3 | -5 | -44));
            if let Some(diagnostic) = throw.into_diagnostic() {
                forth.print(diagnostic.render(forth.sources()).as_bytes()).unwrap();
            }
            forth.recover(false);
        }
    }
    drop(running);
    if watchdog.join().unwrap() || has_overflowed {
        return None;
    }
    Some(String::from_utf8_lossy(&output.0.take()).into_owned())
}

/// Keeps the start of the output.
#[derive(Clone, Default)]
struct SharedOutput(Rc<RefCell<Vec<u8>>>);

impl Write for SharedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut kept = self.0.borrow_mut();
        let room = (1 << 20) - kept.len();
        kept.extend(bytes.iter().take(room));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

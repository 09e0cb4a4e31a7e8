//! Any bytes as Forth, with no file within reach. Whatever goes wrong must be an exception.
#![no_main]

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use syforth::forth::{Forth, Options};
use syforth::source::{Sources, decode};

/// A program may rightly loop for ever, and may catch an interrupt, so it gets one this often.
const PATIENCE: Duration = Duration::from_millis(20);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let interrupt = Arc::new(AtomicBool::new(false));
    let options = Options {
        files: false,
        optimize: !bytes.ends_with(b"\\ plain"),
        interrupt: Some(Arc::clone(&interrupt)),
        ..Options::default()
    };
    let mut forth = Forth::standard(Sources::default(), options).unwrap();

    let (_running, ended) = mpsc::channel::<()>();
    thread::spawn(move || {
        while ended.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
            interrupt.store(true, Ordering::Relaxed);
        }
    });
    // As at the prompt, the system goes on after an error, in whatever state that left it.
    for line in decode(bytes).lines() {
        if let Err(throw) = forth.interpret_line(line.to_owned()) {
            if let Some(diagnostic) = throw.into_diagnostic() {
                assert!(!diagnostic.render(forth.sources()).is_empty());
            }
            forth.recover(false);
        }
    }
});

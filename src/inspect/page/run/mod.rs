//! A run of the inner interpreter, an instruction at a time, for the Run view.
//!
//! The program runs a second time for this, unoptimised, on a machine that pauses before each
//! instruction. `recorder` takes a snapshot at each pause, and `routine` lists the code that ran.

mod recorder;
mod routine;

use std::cell::RefCell;
use std::io::{self, Cursor, Write};
use std::rc::Rc;

use serde::Serialize;

use super::{Page, Remark};
use crate::forth;
use crate::inspect::text::count;
use crate::ir::Module;
use crate::sysy::runtime::{self, Console, Stop};
use recorder::{Limit, Recorder, Snapshots};
use routine::Routines;

/// How many instructions are recorded, unless the user says.
pub const USUAL_STEPS: usize = 5000;

/// All that the Run view shows.
#[derive(Serialize)]
pub struct Recording {
    #[serde(flatten)]
    snapshots: Snapshots,
    output: Vec<u8>,
    ending: Ending,
    /// Whether the recording stopped before the program did.
    #[serde(skip)]
    is_cut: bool,
}

/// How a recording ends, as a sentence.
#[derive(Serialize)]
struct Ending {
    summary: String,
    fault: Option<Remark>,
}

impl Recording {
    /// Runs a page's program on `input`, for at most `steps` instructions of the page's functions.
    /// None for SysY with an error.
    pub fn new(page: &Page, input: &[u8], steps: usize) -> Option<Recording> {
        let module = page.traced.module.as_ref()?;
        let printed = Printed::default();
        let mut recorder = Recorder::new(Routines::of(page, module), steps, printed.clone());
        let mut ending = if page.traced.is_forth() {
            run_forth(page, input, printed.clone(), &mut recorder)
        } else {
            run_sysy(page, module, input, printed.clone(), &mut recorder)
        };
        let Recorder { limit, taken: snapshots, .. } = recorder;
        if let Some(limit) = limit {
            ending = Ending::at_limit(limit, snapshots.count());
        }
        Some(Recording { snapshots, output: printed.0.take(), ending, is_cut: limit.is_some() })
    }

    /// Why the recording stopped, if the program had not ended.
    pub fn cut_short(&self) -> Option<&str> {
        if self.is_cut { Some(&self.ending.summary) } else { None }
    }
}

fn run_sysy(
    page: &Page,
    module: &Module,
    mut input: &[u8],
    mut printed: Printed,
    recorder: &mut Recorder,
) -> Ending {
    let sources = &page.traced.sources;
    let console = Console::new(&mut input, &mut printed).buffering(false);
    let run = runtime::run_stepped(module, sources, console, &mut |machine| {
        recorder.observe(machine, module, sources)
    });
    match run.ending {
        Ok(status) => Ending::with_status(status),
        Err(Stop::Fault(fault)) => Ending::with_fault(Remark::new(&fault, sources)),
        Err(other) => Ending { summary: format!("It cannot run: {other}."), fault: None },
    }
}

fn run_forth(page: &Page, input: &[u8], printed: Printed, recorder: &mut Recorder) -> Ending {
    let options = forth::Options {
        input: Box::new(Cursor::new(input.to_vec())),
        output: Box::new(printed),
        ..forth::Options::default()
    };
    let mut sources = page.traced.sources.clone();
    let ran =
        forth::step_through(&mut sources, &page.traced.file, options, &mut |machine, module| {
            recorder.observe(machine, module, &page.traced.sources)
        });
    match ran.map_err(forth::Throw::into_ending) {
        Err(forth::Ending::Error(error)) => Ending::with_fault(Remark::new(&error, &sources)),
        Err(forth::Ending::Bye(status)) => Ending::with_status(status),
        _ => Ending::with_status(0),
    }
}

impl Ending {
    fn with_status(status: u8) -> Ending {
        Ending { summary: format!("The program ended with status {status}."), fault: None }
    }

    fn with_fault(fault: Remark) -> Ending {
        Ending { summary: "The program stopped here.".to_owned(), fault: Some(fault) }
    }

    fn at_limit(limit: Limit, steps: usize) -> Ending {
        let reason = match limit {
            Limit::Steps => "that is the limit",
            Limit::Size => "its variables and output would make the page too large",
            Limit::Depth => "its calls go too deep",
            Limit::Elsewhere => "it runs too long outside the code on this page",
        };
        let steps = count(steps, "instruction");
        let summary =
            format!("The program goes on, but recording stopped after {steps}: {reason}.");
        Ending { summary, fault: None }
    }
}

/// The program's output. The program writes it, and the recorder reads its length.
#[derive(Clone, Default)]
struct Printed(Rc<RefCell<Vec<u8>>>);

impl Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut all = self.0.borrow_mut();
        // One instruction can print without bound. The recorder stops soon after this is full.
        let room = recorder::MAX_PRINTED.saturating_sub(all.len());
        all.extend_from_slice(&bytes[..bytes.len().min(room)]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

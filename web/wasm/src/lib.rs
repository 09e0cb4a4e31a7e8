//! The compiler as the playground calls it. `playground/wasm.d.ts` declares the same two
//! functions for JavaScript.

use std::io::{self, Cursor, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use syforth::Stop;
use syforth::diagnostic::Diagnostic;
use syforth::forth::{self, Ending, Forth};
use syforth::internal::Traced;
use syforth::internal::{Page, Pictures, Recording, Remark, USUAL_STEPS};
use syforth::source::{SourceFile, Sources};
use syforth::sysy::{self, Dialect};
use syforth::{Checking, RunOptions};
use wasm_bindgen::prelude::*;

/// The data of the views, as JSON. `needs` is the costly part that is wanted, if any, and `func`
/// the function that it is wanted of.
#[wasm_bindgen]
pub fn explain(work: &str, needs: &str, func: usize) -> Result<String, JsError> {
    let work: Work = serde_json::from_str(work)?;
    let (sources, file, front_end) = work.read()?;
    let traced = match &front_end {
        Some(options) => Traced::sysy_in_full(sources, file, options),
        None => Traced::forth(sources, file, work.forth_options(Box::new(io::sink()))),
    };
    let pictures = match needs {
        "graph" => Pictures::GraphOf(func),
        "flow" => Pictures::AnalysesOf(func),
        _ => Pictures::None,
    };
    let page = Page::new(&traced, None);
    let mut recording = None;
    if needs == "run" {
        recording = Recording::new(&page, work.input.as_bytes(), USUAL_STEPS);
    }
    Ok(page.to_json(pictures, recording.as_ref())?)
}

/// Runs the program to its end, and gives its [`Outcome`] as JSON.
#[wasm_bindgen]
pub fn run(work: &str, mut output: Output) -> Result<String, JsError> {
    let work: Work = serde_json::from_str(work)?;
    let (mut sources, file, front_end) = work.read()?;
    let ending = match front_end {
        Some(front_end) => run_sysy(&work, &mut sources, &file, front_end, &mut output),
        None => run_forth(&work, &mut sources, &file, output),
    };
    let outcome = match ending {
        Ok(status) => Outcome::Status(status),
        Err(Failure::Diagnosed(found)) => Outcome::Remark(Remark::new(&found, &sources)),
        Err(Failure::Other(message)) => Outcome::Trouble(message),
    };
    Ok(serde_json::to_string(&outcome)?)
}

/// What the user has typed and chosen.
#[derive(Deserialize)]
struct Work {
    language: Language,
    program: String,
    words: String,
    input: String,
    checked: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Language {
    Forth,
    #[serde(untagged)]
    Sysy(Dialect),
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Status(u8),
    Remark(Remark),
    Trouble(String),
}

enum Failure {
    Diagnosed(Box<Diagnostic>),
    Other(String),
}

impl Work {
    /// The texts as files, and the options for compiling them if they are SysY.
    fn read(&self) -> Result<(Sources, Arc<SourceFile>, Option<sysy::Options>), JsError> {
        let mut sources = Sources::default();
        let Language::Sysy(dialect) = self.language else {
            let file = sources.add("prog.fs", self.program.clone())?;
            return Ok((sources, file, None));
        };
        let mut options = sysy::Options { dialect, ..sysy::Options::default() };
        if !self.words.trim().is_empty() {
            options.words.push(sources.add("words.fs", self.words.clone())?);
        }
        let file = sources.add("prog.sy", self.program.clone())?;
        Ok((sources, file, Some(options)))
    }

    fn forth_options(&self, output: Box<dyn Write>) -> forth::Options {
        let input = Box::new(Cursor::new(self.input.clone()));
        forth::Options { output, input, acts: false, ..forth::Options::default() }
    }
}

fn run_sysy(
    work: &Work,
    sources: &mut Sources,
    file: &Arc<SourceFile>,
    front_end: sysy::Options,
    output: &mut Output,
) -> Result<u8, Failure> {
    let checking = if work.checked { Checking::Undefined } else { Checking::Usual };
    let options = syforth::Options { front_end, checking, ..syforth::Options::default() };
    let mut program = syforth::compile(sources, file, &options).map_err(|found| {
        let error = found.into_iter().find(Diagnostic::is_error);
        Failure::Diagnosed(Box::new(error.expect("a program is refused for an error")))
    })?;
    // What a program prints before it loops for ever must not wait in a buffer.
    let options = RunOptions { buffers: false, ..RunOptions::default() };
    program.run(&mut work.input.as_bytes(), output, &options).ending.map_err(|stop| match stop {
        Stop::Fault(fault) => Failure::Diagnosed(fault),
        other => Failure::Other(other.to_string()),
    })
}

fn run_forth(
    work: &Work,
    sources: &mut Sources,
    file: &Arc<SourceFile>,
    output: Output,
) -> Result<u8, Failure> {
    let started = Forth::standard(sources.clone(), work.forth_options(Box::new(output)));
    let ran = started.and_then(|mut forth| {
        let ran = forth.interpret(file).and(forth.finish());
        sources.clone_from(forth.sources());
        ran
    });
    match ran.map_err(forth::Throw::into_ending) {
        Ok(()) | Err(Ending::Quit) => Ok(0),
        Err(Ending::Bye(status)) => Ok(status),
        Err(Ending::Error(error)) => Err(Failure::Diagnosed(Box::new(error))),
        Err(Ending::Output(error)) => Err(Failure::Other(Stop::Output(error).to_string())),
    }
}

#[wasm_bindgen]
extern "C" {
    /// Takes the program's output.
    pub type Output;

    /// False if there is no room for any more.
    #[wasm_bindgen(method)]
    fn print(this: &Output, bytes: &[u8]) -> bool;
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.print(bytes) {
            return Err(io::Error::other("the program has printed more than a page can hold"));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

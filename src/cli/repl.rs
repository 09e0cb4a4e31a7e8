//! `syforth repl`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::ValueHint;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use super::options::{DynamicOption, OptimizeOption};
use super::{Failure, Outcome, forth, input, output, signals};
use crate::forth::{Ending, Forth, Options, Throw};
use crate::source::Sources;

#[derive(clap::Args)]
pub struct Args {
    /// Forth files to load first
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    optimize: OptimizeOption<true>,
    #[command(flatten)]
    dynamic: DynamicOption,
}

/// How many cells of the stack are shown after each line.
const SHOWN_CELLS: usize = 8;

pub fn main(args: Args) -> Outcome {
    let mut sources = Sources::default();
    let files = args.files.iter().map(|path| input::read(&mut sources, path));
    let files = files.collect::<Outcome<Vec<_>>>()?;
    let mut terminal = io::stdin().is_terminal().then(Terminal::open).transpose()?;
    let interrupt = Arc::new(AtomicBool::new(false));
    signals::interrupt_sets(Arc::clone(&interrupt)).map_err(Failure::error)?;
    let options = Options {
        optimize: args.optimize.is_on(),
        dynamic: args.dynamic.get(),
        interrupt: Some(Arc::clone(&interrupt)),
        ..forth::console()
    };
    let mut forth = forth::start(sources, options)?;
    let mut files = files.iter();
    loop {
        let outcome = if let Some(file) = files.next() {
            forth.interpret(file)
        } else {
            let line = match &mut terminal {
                Some(terminal) => Ok(terminal.read(&mut forth)?),
                None => forth.read_prompt_line(),
            };
            interrupt.store(false, Ordering::Relaxed);
            match line {
                Ok(Some(line)) => forth.interpret_line(line).and_then(|()| acknowledge(&mut forth)),
                Ok(None) => return Ok(ExitCode::SUCCESS),
                Err(throw) => return forth::end(throw, forth.sources()),
            }
        };
        let Err(throw) = outcome.and_then(|()| forth.flush()) else { continue };
        let ending = throw.into_ending();
        forth.recover(matches!(ending, Ending::Quit));
        if let Err(throw) = forth.end_line().and_then(|()| forth.flush()) {
            return forth::end(throw, forth.sources());
        }
        match ending {
            Ending::Error(error) => output::diagnostics([&error], forth.sources()),
            Ending::Quit => {}
            Ending::Bye(status) => return Ok(ExitCode::from(status)),
            Ending::Output(error) => return Err(error.into()),
        }
    }
}

/// Answers a line with `ok` and the stack, or with the control structures that are open.
fn acknowledge(forth: &mut Forth) -> Result<(), Throw> {
    let cells = forth.cells();
    let answer = match forth.open_structures() {
        Some(structures) => format!(" compiling  [ {structures} ]\n"),
        None if cells.is_empty() => " ok\n".to_owned(),
        None => {
            let hidden = cells.len().saturating_sub(SHOWN_CELLS);
            let shown: String = cells[hidden..].iter().map(|cell| format!(" {cell}")).collect();
            format!(" ok  <{}>{}{shown}\n", cells.len(), if hidden > 0 { " …" } else { "" })
        }
    };
    forth.print(answer.as_bytes())
}

/// The line editor, with the history kept between sessions.
struct Terminal {
    editor: Editor<Names, FileHistory>,
    history: Option<PathBuf>,
}

impl Terminal {
    fn open() -> Outcome<Terminal> {
        let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
        let mut editor = Editor::with_config(config.build()).map_err(Failure::error)?;
        let history = std::env::home_dir().map(|home| home.join(".syforth_history"));
        // There is none on the first run, and the prompt works as well without.
        let _ = history.as_ref().map(|path| editor.load_history(path));
        let version = env!("CARGO_PKG_VERSION");
        output::remark(&format!(
            "syforth {version}. Tab completes a word; `bye` or Ctrl-D leaves."
        ));
        Ok(Terminal { editor, history })
    }

    /// None at the end of the input. Ctrl-C drops the line, and any open definition.
    fn read(&mut self, forth: &mut Forth) -> Outcome<Option<String>> {
        let names = forth.visible_names().into_iter().map(str::to_owned).collect();
        self.editor.set_helper(Some(Names(names)));
        loop {
            let compiling = forth.open_structures().is_some();
            match self.editor.readline(if compiling { "| " } else { "> " }) {
                Ok(line) => {
                    let _ = self.history.as_ref().map(|path| self.editor.append_history(path));
                    return Ok(Some(line));
                }
                Err(ReadlineError::Interrupted) => forth.recover(true),
                Err(ReadlineError::Eof) => return Ok(None),
                Err(error) => return Err(Failure::error(format!("cannot read a line: {error}"))),
            }
        }
    }
}

/// The words that can be completed.
struct Names(Vec<String>);

impl Completer for Names {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..at].rfind([' ', '\t', '\n']).map_or(0, |blank| blank + 1);
        let typed = &line[start..at];
        let rests = self.0.iter().filter_map(|name| {
            let (front, rest) = name.split_at_checked(typed.len())?;
            front.eq_ignore_ascii_case(typed).then_some(rest)
        });
        let mut found: Vec<String> = rests.map(|rest| format!("{typed}{rest}")).collect();
        found.sort();
        Ok((start, found))
    }
}

impl rustyline::hint::Hinter for Names {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Names {}
impl rustyline::validate::Validator for Names {}
impl rustyline::Helper for Names {}

//! `syforth repl`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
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
    let mut terminal = if io::stdin().is_terminal() { Some(Terminal::open()?) } else { None };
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
    let ending = loop {
        let outcome = if let Some(file) = files.next() {
            forth.interpret(file)
        } else {
            let line = match &mut terminal {
                Some(terminal) => match terminal.read(&mut forth) {
                    Ok(line) => Ok(line),
                    Err(failure) => return forth::end(&mut forth, None).and(Err(failure)),
                },
                None => forth.read_prompt_line(),
            };
            // A Ctrl-C from before the line was read is not meant for it.
            interrupt.store(false, Ordering::Relaxed);
            match line {
                Ok(Some(line)) => forth.interpret_line(line).and_then(|()| acknowledge(&mut forth)),
                Ok(None) => break None,
                Err(throw) => break Some(throw.into_ending()),
            }
        };
        let Err(throw) = outcome.and_then(|()| forth.flush()) else { continue };
        let ending = throw.into_ending();
        forth.recover(matches!(ending, Ending::Quit));
        // What the line printed comes before the message, which starts a line of its own.
        if let Err(throw) = forth.end_line().and_then(|()| forth.flush()) {
            break Some(throw.into_ending());
        }
        match ending {
            Ending::Error(error) => output::diagnostics([&error], forth.sources()),
            Ending::Quit => {}
            Ending::Bye(_) | Ending::Output(_) => break Some(ending),
        }
    };
    forth::end(&mut forth, ending)
}

/// Answers a line with `ok` and the stack, or with the control structures that are open.
fn acknowledge(forth: &mut Forth) -> Result<(), Throw> {
    let answer = match forth.open_structures() {
        Some(structures) => format!(" compiling  [ {structures} ]\n"),
        None => {
            let cells = top("", forth.cells().iter(), i64::to_string);
            format!(" ok{cells}{}\n", top("F:", forth.floats(), float_literal))
        }
    };
    forth.print(answer.as_bytes())
}

/// The depth of a stack and its top items; nothing if it is empty.
fn top<T>(name: &str, items: impl ExactSizeIterator<Item = T>, show: fn(T) -> String) -> String {
    let depth = items.len();
    if depth == 0 {
        return String::new();
    }
    let hidden = depth.saturating_sub(SHOWN_CELLS);
    let shown: String = items.skip(hidden).map(|item| format!(" {}", show(item))).collect();
    format!("  {name}<{depth}>{}{shown}", if hidden > 0 { " …" } else { "" })
}

/// The shortest text that reads back as this float.
fn float_literal(float: f64) -> String {
    let text = format!("{float:?}");
    if text.contains('e') || !float.is_finite() { text } else { text + "e" }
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
        if let Some(path) = &history {
            _ = editor.load_history(path);
        }
        let version = env!("CARGO_PKG_VERSION");
        output::remark(&format!(
            "syforth {version}. Tab completes a word; `bye` or Ctrl-D leaves."
        ));
        Ok(Terminal { editor, history })
    }

    /// None at the end of the input. Ctrl-C drops the line, and any open definition.
    fn read(&mut self, forth: &mut Forth) -> Outcome<Option<String>> {
        // If this fails, the words of a set that is not loaded yet just do not complete.
        _ = forth.load_word_sets();
        let names = forth.visible_names().into_iter().map(str::to_owned).collect();
        self.editor.set_helper(Some(Names(names)));
        loop {
            let compiling = forth.open_structures().is_some();
            match self.editor.readline(if compiling { "| " } else { "> " }) {
                Ok(line) => {
                    if let Some(path) = &self.history {
                        _ = self.editor.append_history(path);
                    }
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
        let halves = self.0.iter().filter_map(|name| name.split_at_checked(typed.len()));
        let fitting = halves.filter(|(front, _)| front.eq_ignore_ascii_case(typed));
        // What has been typed keeps its letter case.
        let mut found: Vec<String> = fitting.map(|(_, rest)| format!("{typed}{rest}")).collect();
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

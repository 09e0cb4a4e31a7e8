//! The command line: arguments, files and the terminal.
//!
//! Each command is a file with an `Args` and a function `main(Args) -> Outcome`. What they
//! share is in `options`, `input`, `program`, `output`, `destination`, `stdout`, `signals` and
//! `failure`.

mod destination;
mod failure;
mod harness;
mod input;
#[cfg(unix)]
mod keyboard;
mod options;
mod output;
mod program;
mod signals;
mod stdout;
mod view;

mod analyze;
mod build;
mod case_files;
mod check;
mod compare;
mod completions;
mod emit;
mod explain;
mod forth;
mod generate;
mod hunt;
mod reduce;
mod repl;
mod run;
mod sylib;
mod test;
mod trace;
mod types;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};

use crate::source::Sources;
use failure::{Failure, Outcome};

/// A SysY compiler whose statements are Forth words, and a standard Forth
#[derive(Parser)]
#[command(name = "syforth", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
`syforth FILE [ARG…]` is the same as `syforth run FILE -- [ARG…]`.
`syforth --emit-ir FILE` is the same as `syforth emit llvm FILE`.
`-` as FILE reads standard input.";

// Only the chosen command's options are built, which keeps start-up short. A doc comment on
// an `Args` struct would then replace the description here, so those have plain comments.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Compile a program and run it
    Run(run::Args),
    /// Report errors and warnings
    Check(check::Args),
    /// Print one form of a program
    Emit(emit::Args),
    /// Make a native executable, through clang
    Build(build::Args),
    /// Show the control-flow stack, step by step
    Trace(trace::Args),
    /// Show typing derivations as proof trees
    Types(types::Args),
    /// Show a data-flow analysis, block by block
    Analyze(analyze::Args),
    /// Put every view of a program on one HTML page
    Explain(explain::Args),
    /// Run cases against their .in and .out files
    Test(test::Args),
    /// Shrink a case that your compiler fails
    Reduce(reduce::Args),
    /// Test your compiler on random programs, and leave a small case for each bug
    Hunt(hunt::Args),
    /// Write the SysY library as sylib.c and sylib.h
    Sylib(sylib::Args),
    /// Set the single pass against the AST lowering
    Compare(compare::Args),
    /// Print a random program that is free of undefined behaviour
    Gen(generate::Args),
    /// Interactive Forth
    Repl(repl::Args),
    /// Print completions for a shell
    Completions(completions::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let outcome = parse(arguments()).and_then(dispatch);
    signals::give_way();
    outcome.unwrap_or_else(|failure| {
        if let Failure::Error(error) | Failure::Usage(error) = &failure {
            output::diagnostics([&**error], &Sources::default());
        }
        failure.status()
    })
}

fn dispatch(command: Command) -> Outcome {
    match command {
        Command::Run(args) => run::main(args),
        Command::Check(args) => check::main(args),
        Command::Emit(args) => emit::main(args),
        Command::Build(args) => build::main(args),
        Command::Trace(args) => trace::main(args),
        Command::Types(args) => types::main(args),
        Command::Analyze(args) => analyze::main(args),
        Command::Explain(args) => explain::main(args),
        Command::Test(args) => test::main(args),
        Command::Reduce(args) => reduce::main(args),
        Command::Hunt(args) => hunt::main(args),
        Command::Sylib(args) => sylib::main(args),
        Command::Compare(args) => compare::main(args),
        Command::Gen(args) => generate::main(args),
        Command::Repl(args) => repl::main(args),
        Command::Completions(args) => completions::main(args),
    }
}

/// Ends the process itself on bad usage, and after printing the help or the version.
fn parse(mut arguments: Vec<OsString>) -> Outcome<Command> {
    let error = match Cli::try_parse_from(&arguments) {
        Ok(cli) => return Ok(cli.command),
        Err(error) => error,
    };
    match arguments.get(1).map(Path::new) {
        // `syforth FILE ARG…` is how a `#!` line calls us.
        Some(file)
            if error.kind() == ErrorKind::InvalidSubcommand
                && (file.is_file() || file.extension().is_some()) =>
        {
            arguments.insert(1, "run".into());
            arguments.insert(3, "--".into());
            parse(arguments)
        }
        _ if error.use_stderr() => error.exit(),
        // This is the help or the version.
        _ => {
            error.print()?;
            std::process::exit(0)
        }
    }
}

/// The process's arguments, with `--emit-ir` spelt as the command that it stands for.
fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    let names_command =
        || arguments.get(1).and_then(|word| word.to_str()).is_some_and(Command::has_subcommand);
    if let Some(at) = arguments.iter().position(|argument| argument == "--emit-ir")
        && at > 0
        && !names_command()
    {
        arguments.remove(at);
        arguments.splice(1..1, ["emit".into(), "llvm".into()]);
    }
    arguments
}

//! `syforth completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Outcome, output};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read them
    shell: Shell,
}

pub fn main(args: Args) -> Outcome {
    // The generator panics when a write fails, so it gets a buffer and not the pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "syforth", &mut script);
    output::print(|out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}

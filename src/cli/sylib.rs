//! `syforth sylib`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;

use super::Outcome;
use super::case_files::{make_folder, write_new};
use super::output;
use crate::llvm::library;
use crate::sysy::Dialect;

#[derive(clap::Args)]
pub struct Args {
    /// The folder for sylib.c and sylib.h
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath, default_value = ".")]
    output: PathBuf,
    /// From beihang2024 on, `getint` discards the rest of its line
    #[arg(long, value_name = "NAME", env = "SYFORTH_DIALECT", value_enum, default_value_t)]
    dialect: Dialect,
}

pub fn main(args: Args) -> Outcome {
    make_folder(&args.output)?;
    let files = library::files(args.dialect.getint_discards_line());
    // A course's own library has these names, and must not be lost.
    write_new(&files.map(|(name, text)| (args.output.join(name), text.into_bytes())))?;
    output::remark(&format!("wrote sylib.c and sylib.h to `{}`", args.output.display()));
    Ok(ExitCode::SUCCESS)
}

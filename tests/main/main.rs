//! The integration tests, as one binary so that they link once.

mod support;

mod analysis;
mod cases;
mod checked;
mod command_line;
mod compare;
#[cfg(unix)]
mod compilers;
mod executable;
mod forth;
mod front_end;
mod generate;
mod layers;
mod library;
mod llvm;
mod machine;
mod optimize;
#[cfg(unix)]
mod output_file;
mod passes;
#[cfg(unix)]
mod signals;
mod test_command;
mod tiers;
mod vectors;
mod views;
mod warnings;

//! The integration tests, as one binary so that they link once.

mod support;

mod cases;
mod checked;
mod command_line;
mod forth;
mod layers;
mod machine;
mod test_command;

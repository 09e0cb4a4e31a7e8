//! The integration tests, as one binary so that they link once.

mod support;

mod command_line;
mod forth;
mod machine;

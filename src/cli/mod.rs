//! Arguments, files and the terminal.

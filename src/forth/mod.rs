//! The Forth system.

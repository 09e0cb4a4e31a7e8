//! Running and generating test cases.

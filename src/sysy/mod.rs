//! The SysY compiler.

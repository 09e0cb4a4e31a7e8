//! The control-flow stack.

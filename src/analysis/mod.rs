//! Data-flow analyses over the IR.

//! LLVM text from the IR.

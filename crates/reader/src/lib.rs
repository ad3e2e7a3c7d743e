//! Readers for LLVM bitcode and textual IR.
//!
//! Internal to limpid: this interface changes without notice.

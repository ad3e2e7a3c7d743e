//! A compact in-memory form of LLVM IR.
//!
//! Internal to limpid: this interface changes without notice.

pub mod analysis;

//! The target-independent code generator.
//!
//! Internal to limpid: this interface changes without notice.

pub mod mc;
pub mod dag;

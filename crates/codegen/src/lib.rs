//! The target-independent code generator.
//!
//! Internal to limpid: this interface changes without notice.

pub mod dag;
pub mod mc;

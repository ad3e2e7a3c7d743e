//! The AArch64 target.
//!
//! Internal to limpid: this interface changes without notice.

pub mod asm;
pub mod decode;
pub mod encode;
pub mod isa;

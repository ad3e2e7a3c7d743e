//! The AArch64 target.
//!
//! Internal to limpid: this interface changes without notice.

pub mod abi;
pub mod asm;
pub mod decode;
pub mod encode;
mod fast;
pub mod isa;
mod lower;
pub mod machine;

mod subtarget;

pub use subtarget::backend;

//! The x86-64 target.
//!
//! Internal to limpid: this interface changes without notice.

pub mod abi;
pub mod asm;
pub mod decode;
pub mod encode;
pub mod isa;
pub mod lower;
pub mod machine;

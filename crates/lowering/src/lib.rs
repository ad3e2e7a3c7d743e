//! The decisions about IR that both instruction selectors share, so that their code cannot disagree.
//!
//! Internal to limpid: this interface changes without notice.

pub mod abi;
pub mod libcalls;
pub mod stack_protector;
pub mod switch;

mod constant_intrinsics;
mod hooks;

pub use constant_intrinsics::ConstantIntrinsics;
pub use hooks::Hook;

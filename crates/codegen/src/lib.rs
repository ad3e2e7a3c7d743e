//! The target-independent code generator.
//!
//! Internal to limpid: this interface changes without notice.

pub mod abi;
pub mod asm;
pub mod code;
pub mod dag;
pub mod demands;
pub mod fast;
pub mod mc;
pub mod mir;
pub mod passes;
pub mod sched;
pub mod switch;
pub mod target;

mod access;
mod backend;
mod constant_intrinsics;
mod error;
mod options;
mod pipeline;
mod protection;
mod regalloc;
mod stack_protector;
mod tiers;

pub use access::{CallAccess, GlobalAccess};
pub use backend::Backend;
pub use constant_intrinsics::ConstantIntrinsics;
pub use error::{Error, ErrorKind};
pub use options::*;
pub use pipeline::{Job, Mode, Pipeline, pass_names};
pub use protection::{Landing, ReturnSigning, StackGuard};
pub use tiers::{Subtarget, Tiers};

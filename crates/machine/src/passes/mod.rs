//! The passes over machine IR, register allocation aside. [`crate::Pipeline`] lists them in order.

pub(crate) mod allocated;
mod call_clobbers;
mod context;
pub(crate) mod emit;
pub(crate) mod expand_pseudos;
pub(crate) mod finalize_isel;
pub(crate) mod frame;
pub(crate) mod frequency;
pub(crate) mod layout;
pub(crate) mod ssa;
pub(crate) mod value_flow;
pub(crate) mod variables;
pub(crate) mod verify;

pub use context::{Context, FunctionInfo};
pub use emit::{Emitter, FromMachine};
pub use expand_pseudos::swap_by_xor;
pub use frame::{Depths, FrameLayout, FramePlan, FrameWriter, STACK_ALIGN_LOG2, TargetFrame};

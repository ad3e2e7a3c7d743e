//! The passes over machine IR, register allocation aside. [`crate::Pipeline`] lists them in order.

pub(crate) mod allocated;
mod context;
pub(crate) mod emit;
pub(crate) mod frame;
pub(crate) mod frequency;
pub(crate) mod layout;
pub(crate) mod normalize;
mod shrink_wrap;
pub(crate) mod ssa;
pub(crate) mod value_flow;
pub(crate) mod variables;
pub(crate) mod verify;

pub use context::{Context, Traits};
pub use emit::{Emitter, FromMachine};
pub use frame::{FrameLayout, FrameWriter, STACK_ALIGN_LOG2};

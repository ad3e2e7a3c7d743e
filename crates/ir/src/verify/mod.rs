//! The verifier: LLVM's rules for valid IR. Where the versions that are read differ, what any of them allows passes.
//!
//! It trusts only what readers guarantee: that handles are in range, that instructions have the operands that
//! [`Opcode`](crate::Opcode) lists, and that constants are well formed. Debug info is not checked; LLVM too only warns
//! of faults there.

/// Fails with a message unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err($crate::verify::invalid(format_args!($($message)*)));
        }
    };
}

mod attributes;
mod calls;
mod flow;
mod globals;
mod instructions;
mod intrinsics;
mod layout;
mod metadata;
mod operations;
mod overloads;
mod signatures;
mod tbaa;

pub use flow::Verifier;
pub use globals::module;
pub(crate) use intrinsics::identify;
pub use intrinsics::{corrected_name, mistyped};
pub use layout::data_layout;
pub use metadata::named_metadata;
pub use operations::expression;
pub use overloads::{Overload, mangled, overload};

use crate::Invalid;

type Checked = Result<(), Invalid>;

#[cold]
fn invalid(message: std::fmt::Arguments<'_>) -> Invalid {
    Invalid::new(message.to_string())
}

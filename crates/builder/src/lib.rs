//! Builds LLVM IR in memory, in the form that the optimizer and the code generators read. It is `limpid::ir`.
//!
//! A [`Module`] fills the tables of `limpid_ir` directly. A [`FunctionBuilder`] drafts a body in any order; when it is
//! finished, its variables become SSA values, its blocks are laid out, and the verifier checks it.
//!
//! Two things hold throughout. A handle carries its owner's stamp, and is checked before it indexes anything. And a call
//! that fails records its error and returns a handle that nobody owns, so only the first error is ever reported.

/// Fails with a message unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(limpid_ir::Invalid::new(format!($($message)*)));
        }
    };
}

mod attributes;
mod constants;
mod debug;
mod error;
mod function;
mod globals;
mod handles;
mod metadata;
mod module;
mod names;
mod types;

pub use attributes::{Access, Attribute, Slot};
pub use debug::{DebugFile, DebugInfo, DebugScope, DebugType, DebugUnit, DebugVariable, Encoding, Member};
pub use error::Error;
pub use function::{Flags, FunctionBuilder, InlineAsm};
pub use handles::{Block, Function, Global, Metadata, Operand, Type, Value, Variable};
pub use metadata::FlagBehaviour;
pub use module::{Module, into_parts};

type Checked<T = ()> = Result<T, limpid_ir::Invalid>;

/// Where the user's program called the builder.
type Caller = &'static std::panic::Location<'static>;

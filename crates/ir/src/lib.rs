//! A compact in-memory form of LLVM IR.
//!
//! A [`Module`] holds the tables, and is frozen once it is read. Bodies are decoded one at a time into a [`Function`],
//! and a [`Scope`] joins the two. Everything is named by 32-bit handles into flat vectors.
//!
//! Internal to limpid: this interface changes without notice.

pub mod analysis;
pub mod edit;
pub mod fold;
pub mod limits;
pub mod metadata;
pub mod print;
pub mod verify;

mod attributes;
mod bodies;
mod constant;
mod entity;
mod function;
mod instruction;
mod intrinsic;
mod module;
mod opcode;
mod scope;
mod shared_table;
mod text;
mod types;

pub use attributes::*;
pub use bodies::*;
pub use constant::*;
pub use entity::*;
pub use function::*;
pub use instruction::*;
pub use intrinsic::*;
pub use module::*;
pub use opcode::*;
pub use scope::*;
pub use shared_table::*;
pub use text::*;
pub use types::*;

/// Why some IR breaks LLVM's rules or our limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    pub message: String,
}

impl Invalid {
    pub fn new(message: impl Into<String>) -> Invalid {
        Invalid { message: message.into() }
    }
}

impl std::fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Invalid {}

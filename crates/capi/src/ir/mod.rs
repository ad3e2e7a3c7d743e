//! A mutable IR with LLVM's object model: stable handles, use lists, and unique types, constants and metadata.
//!
//! Every object lives in a pool of its context, and is changed through cells. A deleted object is cleared and used
//! again, but its memory stays until the context goes, so a stale handle reads nonsense and never freed memory. The
//! references are `'static` since only the client knows when a context ends: nothing may be touched after that.
//!
//! Anything can be built, also what the verifier will refuse. A context belongs to one thread at a time.

// Handles are hashed by their address, which no cell changes.
#![allow(clippy::mutable_key_type)]

mod attributes;
mod block;
mod builder;
mod clone;
mod constant;
mod context;
mod global;
mod instruction;
mod layout;
mod link;
mod list;
mod lower;
mod module;
mod pool;
mod raise;
mod symbols;
mod types;
mod uses;
mod value;
mod verify;

pub mod fold;
pub mod intrinsics;
pub mod metadata;
pub mod print;

pub use attributes::{AttrList, AttrSet, Attribute, AttributeData, Position, attribute_id, attribute_kind};
pub use builder::Builder;
pub use constant::Shape;
pub use context::{Context, ContextData};
pub use global::{Global, Properties};
pub use instruction::{Bundle, POISON_LANE};
pub use layout::DataLayout;
pub use list::List;
pub use metadata::{Md, Record};
pub use module::{Comdat, Module, ModuleFlag, NamedMetadata};
pub use pool::Handle;
pub use symbols::Text;
pub use types::{Type, TypeKind};
pub use uses::Use;
pub use value::{Kind, Op, Value};

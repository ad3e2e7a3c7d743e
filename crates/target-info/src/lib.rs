//! What a compilation is asked for, which every stage reads: the options, how they reach globals and protect code, the
//! tables of [`demands`], and the error for what cannot be done.
//!
//! Internal to limpid: this interface changes without notice.

pub mod demands;

mod access;
mod error;
mod options;
mod protection;

pub use access::{CallAccess, GlobalAccess, is_bound_locally};
pub use error::{Error, ErrorKind};
pub use options::*;
pub use protection::{Landing, ReturnSigning};

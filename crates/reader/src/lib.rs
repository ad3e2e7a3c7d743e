//! Readers for LLVM bitcode and textual IR.
//!
//! [`read`] tells the two apart by content, and decodes a module's tables. Bodies stay in the input until a
//! [`BodyDecoder`](limpid_ir::BodyDecoder) asks for them.
//!
//! Internal to limpid: this interface changes without notice.

mod bitcode;
mod error;
mod foreign;
mod text;
mod upgrade;

pub use bitcode::{NEWEST_LLVM, OLDEST_LLVM, format};
pub use error::{Error, TextPosition};

use limpid_ir::limits::MAX_INPUT;
use limpid_ir::{Bodies, Module};

/// A module, and its bodies, which borrow the input.
pub struct Parsed<'a> {
    pub module: Module,
    pub bodies: Box<dyn Bodies<Error = Error> + 'a>,
}

/// Reads bitcode or textual IR.
pub fn read(bytes: &[u8]) -> Result<Parsed<'_>, Error> {
    read_over(bytes, &[])
}

/// As [`read`], but the module may point into the input rather than copy its names.
pub fn read_lasting(bytes: &'static [u8]) -> Result<Parsed<'static>, Error> {
    read_over(bytes, bytes)
}

fn read_over<'a>(bytes: &'a [u8], lasting: &'static [u8]) -> Result<Parsed<'a>, Error> {
    if bytes.len() > MAX_INPUT {
        return Err(Error::new(format!("the file is larger than the limit of {MAX_INPUT} bytes")));
    }
    if bitcode::is_bitcode(bytes) {
        return bitcode::read(bytes, lasting);
    }
    if let Some(message) = foreign::by_signature(bytes) {
        return Err(Error::new(message));
    }
    text::read(bytes).map_err(|error| foreign::by_first_word(bytes).map_or(error, Error::new))
}

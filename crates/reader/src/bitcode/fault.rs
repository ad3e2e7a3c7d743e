//! The errors that bitcode can have, built out of line so that the paths that check for them stay small.

use crate::Error;

pub type Result<T> = std::result::Result<T, Error>;

#[cold]
#[inline(never)]
pub fn damage(what: &str) -> Error {
    Error::new(format!("invalid bitcode: {what}"))
}

#[inline(always)]
pub fn malformed<T>(what: &str) -> Result<T> {
    Err(damage(what))
}

/// Something that a later LLVM may have added.
#[cold]
#[inline(never)]
pub fn unknown<T>(what: &str, code: u64) -> Result<T> {
    let (oldest, newest) = (super::OLDEST_LLVM, super::NEWEST_LLVM);
    Err(Error::new(format!(
        "the bitcode has an unknown {what} ({code}); limpid reads that of LLVM {oldest} to {newest}, so try textual IR \
         or an older compiler"
    )))
}

pub trait OrMalformed<T> {
    fn or_malformed(self, what: &str) -> Result<T>;
}

impl<T> OrMalformed<T> for Option<T> {
    #[inline(always)]
    fn or_malformed(self, what: &str) -> Result<T> {
        match self {
            Some(value) => Ok(value),
            None => malformed(what),
        }
    }
}

#[inline(always)]
pub fn ensure(condition: bool, what: &str) -> Result<()> {
    if condition { Ok(()) } else { malformed(what) }
}

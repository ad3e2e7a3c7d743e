//! The forms in which a module comes to the JIT.

use crate::driver::Source;
use crate::{Error, ir};

/// A module: bitcode, textual IR, or an [`ir::Module`]. It is made by `into`.
pub struct Input<'a>(pub(super) Result<Form<'a>, Error>);

pub(super) enum Form<'a> {
    Bytes(&'a [u8]),
    Built(Box<Source<'static>>),
}

impl<'a> Form<'a> {
    pub fn into_source(self) -> Result<Source<'a>, Error> {
        match self {
            Form::Bytes(bytes) => Source::read(bytes),
            Form::Built(source) => Ok(*source),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        match self {
            Form::Bytes(bytes) => Ok(bytes.to_vec()),
            Form::Built(source) => source.to_bitcode(),
        }
    }
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Input<'a> {
    fn from(bytes: &'a T) -> Self {
        Input(Ok(Form::Bytes(bytes.as_ref())))
    }
}

impl From<ir::Module> for Input<'_> {
    fn from(module: ir::Module) -> Self {
        Input(Source::from_builder(module).map(|source| Form::Built(Box::new(source))))
    }
}

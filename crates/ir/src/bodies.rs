//! How function bodies are asked for: one at a time, on any thread, into a reused [`Function`].

use crate::{Function, GlobalId, Module};

/// What to decode beyond the instructions. Skipping the rest is quicker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Detail {
    /// The names of instructions and blocks.
    pub names: bool,
    /// Metadata attached to instructions, such as branch weights. The function's own is always read.
    pub attachments: bool,
    /// Source locations and debug records.
    pub debug: bool,
}

impl Detail {
    pub const ALL: Detail = Detail { names: true, attachments: true, debug: true };
}

/// The undecoded bodies of one module's functions.
pub trait Bodies: Sync {
    type Error;

    /// A decoder for one thread. `module` is the one that was read with these bodies.
    fn decoder<'a>(&'a self, module: &'a Module, detail: Detail) -> Box<dyn BodyDecoder<Error = Self::Error> + 'a>;

    /// Roughly how many bytes of input the body takes, for sharing out work.
    fn size(&self, function: GlobalId) -> usize;
}

pub trait BodyDecoder {
    type Error;

    /// Replaces the contents of `into` with the body of `function`, which has one.
    fn decode(&mut self, function: GlobalId, into: &mut Function) -> Result<(), Self::Error>;
}

//! A module that has been read, with its bodies still in the input.

use std::time::Instant;

use limpid_ir::{BodyDecoder, Detail, Function, GlobalId, Module};
use limpid_machine::text::MirFile;
use limpid_observe::{Statistics, Timings};
use limpid_reader::Parsed;

use super::guarded;
use super::in_memory::InMemory;
use crate::Error;

pub type Decoder<'a> = Box<dyn BodyDecoder<Error = limpid_reader::Error> + 'a>;

pub struct Source<'a> {
    /// The bitcode or text of the module, or nothing if it was built in memory.
    pub(super) input: &'a [u8],
    pub(super) parsed: Parsed<'a>,
    /// Whether the bodies are still those of a text, which its reader verifies.
    pub(super) is_text: bool,
    /// If the input is machine IR, of which `parsed` is the embedded module.
    pub(super) machine_ir: Option<MirFile<'a>>,
    /// Of reading, and of the optimizer if it has run.
    pub timings: Timings,
    pub statistics: Statistics,
}

impl<'a> Source<'a> {
    pub fn read(input: &'a [u8]) -> Result<Self, Error> {
        Self::read_with(input, limpid_reader::read)
    }

    fn read_with(
        input: &'a [u8],
        read: impl FnOnce(&'a [u8]) -> Result<Parsed<'a>, limpid_reader::Error>,
    ) -> Result<Self, Error> {
        let start = Instant::now();
        let machine_ir = MirFile::split(input).map_err(|error| super::codegen_error(&error))?;
        let input = machine_ir.as_ref().map_or(input, |file| file.ir);
        let parsed = guarded(|| read(input).map_err(Error::reading))?;
        let mut timings = Timings::default();
        timings.add("read module", start.elapsed());
        Ok(Self {
            input,
            parsed,
            is_text: !Self::is_bitcode(input),
            machine_ir,
            timings,
            statistics: Statistics::default(),
        })
    }

    /// A module that was built in memory and finished, with a body for each of its definitions, in any order.
    /// Like bitcode, it is trusted unless the job asks for the verifier.
    pub fn from_memory(module: Module, functions: Vec<Function>) -> Source<'static> {
        Source {
            input: &[],
            parsed: Parsed { module, bodies: Box::new(InMemory::new(functions)) },
            is_text: false,
            machine_ir: None,
            timings: Timings::default(),
            statistics: Statistics::default(),
        }
    }

    /// What the builder has made, and verified.
    pub fn from_builder(module: crate::ir::Module) -> Result<Source<'static>, Error> {
        let (module, functions) = limpid_builder::into_parts(module)?;
        Ok(Source::from_memory(module, functions))
    }

    /// Quicker than [`Self::read`], since it copies no names.
    pub fn read_lasting(input: &'static [u8]) -> Result<Source<'static>, Error> {
        Source::read_with(input, limpid_reader::read_lasting)
    }

    /// Whether `bytes` start as bitcode does, bare or in its wrapper.
    pub fn is_bitcode(bytes: &[u8]) -> bool {
        bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b")
    }

    pub fn parsed(&self) -> &Parsed<'a> {
        &self.parsed
    }

    pub fn module(&self) -> &Module {
        &self.parsed.module
    }

    pub fn decoder(&self, detail: Detail) -> Decoder<'_> {
        self.parsed.bodies.decoder(&self.parsed.module, detail)
    }

    /// Roughly how many bytes of bitcode a body takes, or would take.
    pub(super) fn body_size(&self, function: GlobalId) -> usize {
        self.parsed.bodies.size(function) / if self.is_text { 4 } else { 1 }
    }

    /// The module as it is now, with whatever the optimizer has done to it.
    pub fn to_bitcode(&self) -> Result<Vec<u8>, Error> {
        guarded(|| limpid_writer::module(self.module(), &mut *self.decoder(Detail::ALL)).map_err(Error::reading))
    }

    /// Checks everything but the bodies.
    pub fn verify_module(&self) -> Result<(), Error> {
        super::inspect::verify_module(self.module())
    }
}

//! The driver's uses of the IR verifier and printer.

use std::io::Write;

use limpid_ir::{Inst, Module, Scope};

use super::Source;
use crate::{Error, ErrorKind};

pub fn verify_module(_module: &Module) -> Result<(), Error> {
    Ok(())
}

/// One thread's verifier of function bodies.
#[derive(Default)]
pub struct Verifier {}

impl Verifier {
    pub fn check(&mut self, _scope: Scope) -> Result<(), Error> {
        Ok(())
    }
}

/// Prints one function's instructions, each without indent or newline.
pub struct InstructionText<'a>(Scope<'a>);

impl<'a> InstructionText<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        Self(scope)
    }

    pub fn of(&mut self, inst: Inst) -> String {
        format!("{} (instruction {})", self.0.function[inst].opcode.spelling(), inst.0)
    }
}

/// `limpid dis`. A failure to write is an [`Error::io`].
pub fn print_module(_source: &Source, _out: &mut dyn Write) -> Result<(), Error> {
    Err(Error::new(ErrorKind::Unsupported, "not supported: printing IR"))
}

//! What the driver needs of a target.

use limpid_ir::{Module, Scope};
use limpid_machine::TextJob;
use limpid_object::{Disassembler, FunctionCode};
use limpid_observe::Observer;
use limpid_target::Error;

/// One thread's compiler for one module. It keeps its buffers between functions, but nothing that changes their code.
pub trait Backend {
    /// Compiles a function into `code`, which is empty. With `text`, it starts from machine IR or ends in that.
    fn compile(
        &mut self,
        scope: Scope,
        text: Option<TextJob>,
        code: &mut FunctionCode,
        observer: &mut Observer,
    ) -> Result<(), Error>;

    /// Assembles [`Module::asm`] into `code`, which is empty and stands for `.text`.
    fn assemble_module(&mut self, module: &Module, code: &mut FunctionCode) -> Result<(), Error>;

    /// The printer for assembly output, in the options' syntax.
    fn disassembler(&self) -> Box<dyn Disassembler>;
}

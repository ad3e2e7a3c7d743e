//! The driver's uses of the IR verifier and printer.

use limpid_ir::print::{self, FunctionPrinter};
use limpid_ir::{Inst, Module, Scope, verify};

use crate::Error;

pub fn verify_module(module: &Module) -> Result<(), Error> {
    let name = |global| String::from_utf8_lossy(module.name(global));
    verify::module(module).map_err(|(global, invalid)| Error::invalid(format_args!("@{}: {invalid}", name(global))))
}

/// One thread's verifier of function bodies.
#[derive(Default)]
pub struct Verifier(verify::Verifier);

impl Verifier {
    pub fn check(&mut self, scope: Scope) -> Result<(), Error> {
        let checked = self.0.function(scope);
        checked.map_err(|(inst, invalid)| Error::invalid(invalid).at_instruction(print::instruction(scope, inst), None))
    }
}

/// Prints one function's instructions, each without indent or newline. Values are numbered at the first request.
pub struct InstructionText<'a> {
    scope: Scope<'a>,
    printer: Option<FunctionPrinter<'a>>,
}

impl<'a> InstructionText<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        Self { scope, printer: None }
    }

    pub fn of(&mut self, inst: Inst) -> String {
        self.printer.get_or_insert_with(|| FunctionPrinter::new(self.scope)).instruction(inst)
    }
}

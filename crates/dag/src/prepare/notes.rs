//! How a pass that leaves the IR as it is shows its work: as notes beside the instructions.

use limpid_ir::print::FunctionPrinter;
use limpid_ir::{Inst, Scope, Value};
use limpid_observe::events::dag::{AnnotatedIr, AnnotatedLine};

/// What a pass's verifier found wrong.
pub struct Finding {
    pub inst: Inst,
    pub what: &'static str,
}

pub struct Notes<'a> {
    scope: Scope<'a>,
    printer: FunctionPrinter<'a>,
    by_inst: Vec<Vec<String>>,
}

impl<'a> Notes<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        Notes { scope, printer: FunctionPrinter::new(scope), by_inst: vec![Vec::new(); scope.function.insts.len()] }
    }

    /// As the IR spells it.
    pub fn name(&self, value: impl Into<Value>) -> String {
        self.printer.value(value.into())
    }

    pub fn add(&mut self, inst: Inst, note: String) {
        self.by_inst[inst.0 as usize].push(note);
    }

    pub fn into_event(self, pass: &'static str) -> AnnotatedIr {
        let function = self.scope.function;
        let line =
            |inst: Inst, text| AnnotatedLine { inst: inst.0, text, notes: self.by_inst[inst.0 as usize].clone() };
        let arguments = function.args().map(|argument| line(argument, self.printer.typed_value(argument.into())));
        let blocks = function.blocks().map(|block| {
            let lines = function.block_insts(block).map(|inst| line(inst, self.printer.instruction(inst)));
            (self.printer.label(block), lines.collect())
        });
        AnnotatedIr { pass, arguments: arguments.collect(), blocks: blocks.collect() }
    }
}

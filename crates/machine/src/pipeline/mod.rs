//! Runs the passes: everything that happens to a function between instruction selection and its bytes.
//!
//! Timing, `-print-after`, `-stop-after` and `-verify-machineinstrs` hang off the one [`table`].

mod selection;
mod table;

use limpid_ir::Scope;
use limpid_mc::Opcode;
use limpid_mir::{Flow, MBlock, MachineFunction};
use limpid_object::FunctionCode;
use limpid_observe::Observer;
use limpid_observe::events::machine::{Snapshot, SnapshotBlock};
use limpid_target::{Error, Mode, Options};
use rustc_hash::FxHashMap;

use crate::passes::emit::Emission;
use crate::passes::value_flow::ValueFlow;
use crate::passes::verify::{Form, verify, verify_operands};
use crate::passes::{Context, FunctionInfo};
use crate::target::Target;
use crate::text::{self, FunctionText, GlobalNames};
pub use selection::PassSelection;
pub(crate) use selection::Progress;
use table::{Buffers, Run, SELECTION};
pub use table::{PassTable, TargetPass};

/// What to compile, and how.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The IR that was selected from.
    pub scope: Scope<'a>,
    pub options: &'a Options,
    pub target: &'a dyn Target,
    pub mode: Mode,
}

/// What a job that reads or writes machine IR has besides.
pub struct TextJob<'a> {
    pub selection: PassSelection,
    pub names: &'a GlobalNames,
    /// If there is one, it stands in for instruction selection.
    pub input: Option<FunctionText<'a>>,
    /// If there is one, it takes the function in place of its code.
    pub output: Option<&'a mut String>,
}

/// One thread's passes over machine IR.
pub struct Pipeline {
    flow: Flow,
    runner: Runner,
    emission: Emission,
}

struct Runner {
    table: PassTable,
    buffers: Buffers,
    /// By name, once machine IR has been read.
    opcodes: FxHashMap<&'static str, Opcode>,
}

impl Pipeline {
    pub fn new(target: &dyn Target) -> Pipeline {
        let table = PassTable::new(target.passes());
        let runner = Runner { table, buffers: Buffers::default(), opcodes: FxHashMap::default() };
        Pipeline { flow: Flow::default(), runner, emission: Emission::default() }
    }

    /// What inline assembly sees of the module.
    pub fn assembly_context(&mut self) -> &mut Option<Box<limpid_mc::asm::Context>> {
        &mut self.emission.asm_context
    }

    /// Takes `function` from selection to `code`, or as much of that way as `text` says.
    pub fn run(
        &mut self,
        Job { scope, options, target, mode }: Job,
        text: Option<TextJob>,
        function: &mut MachineFunction,
        code: &mut FunctionCode,
        observer: &mut Observer,
    ) -> Result<(), Error> {
        let info = FunctionInfo::of(scope);
        self.flow.invalidate();
        let cx = &mut Context { function, flow: &mut self.flow, target, scope, options, observer, mode, info };
        let passes = text.as_ref().map_or(u64::MAX, |text| text.selection.passes);
        match text {
            Some(TextJob { selection, names, input: Some(input), .. }) => {
                self.runner.resume(cx, selection, input, names)?
            }
            _ => {
                show(cx, SELECTION);
                self.runner.run(cx, passes, &mut ValueFlow::default())?;
            }
        }
        if let Some(TextJob { selection, names, output: Some(output), .. }) = text {
            cx.observer.enter("mir-printer");
            text::write(cx, names, self.runner.table.progress(selection.output), output);
            return Ok(());
        }
        cx.observer.enter("asm-printer");
        self.emission.run(cx, code)
    }
}

impl Runner {
    /// Runs the passes that have a bit in `chosen`.
    fn run(&mut self, cx: &mut Context, chosen: u64, values: &mut ValueFlow) -> Result<(), Error> {
        for (index, pass) in self.table.0.iter().enumerate().skip(1) {
            let is_skipped = pass.is_optimization && (cx.mode != Mode::Optimizing || cx.info.has_asm_goto);
            if is_skipped || chosen >> index & 1 == 0 {
                continue;
            }
            cx.observer.enter(pass.name);
            match pass.run {
                Run::Infallible(run) => run(&mut self.buffers, cx),
                Run::Fallible(run) => run(&mut self.buffers, cx)?,
                Run::Target(run) => run(cx),
            }
            show(cx, pass.name);
            if cx.options.verify_machine_code {
                cx.observer.enter("machineverifier");
                verify(cx, pass.leaves, pass.name)?;
                values.check(cx, pass.leaves, pass.name)?;
            }
        }
        Ok(())
    }

    /// Reads the function and runs the selected passes. They trust their input, so it is always verified.
    fn resume(
        &mut self,
        cx: &mut Context,
        selection: PassSelection,
        input: FunctionText,
        names: &GlobalNames,
    ) -> Result<(), Error> {
        cx.observer.enter("mir-parser");
        if self.opcodes.is_empty() {
            let table = cx.function.table();
            self.opcodes.extend(table.opcodes().map(|opcode| (table.get(opcode).name, opcode)));
        }
        let progress = self.table.progress(selection.input);
        text::read(cx, input, names, &self.opcodes, progress)?;
        let blame_input = |fault: Error| Error::invalid(fault.to_string());
        let mut passes = selection.passes;
        let mut after = selection.input;
        if progress.form.is_none() {
            // Little holds of selection's own output until the first pass has been over it.
            verify_operands(cx, Form::Ssa, SELECTION).map_err(blame_input)?;
            if passes == 0 {
                return Ok(());
            }
            after += 1;
            passes &= !(1 << after);
            self.run(cx, 1 << after, &mut ValueFlow::default())?;
        }
        let last = self.table.0[after];
        verify(cx, last.leaves, last.name).map_err(blame_input)?;
        let is_checked = cx.options.verify_machine_code;
        let mut values = if is_checked { ValueFlow::resume(cx, last.leaves) } else { ValueFlow::default() };
        self.run(cx, passes, &mut values)
    }
}

fn show(cx: &mut Context, pass: &'static str) {
    if !cx.observer.wants_after(pass) {
        return;
    }
    let function = &*cx.function;
    let blocks = cx.with_printer(|printer| {
        let inst = |inst| (printer.inst(inst), function[inst].origin.expand().map(|origin| origin.as_u32()));
        let block = |&block: &MBlock| SnapshotBlock {
            number: block.as_u32(),
            heading: printer.block_heading(block),
            successors: function[block].successors.iter().map(|edge| (edge.to.as_u32(), edge.weight)).collect(),
            insts: function.insts(block).map(inst).collect(),
        };
        function.layout.iter().map(block).collect()
    });
    cx.observer.emit(Snapshot { pass, blocks });
}

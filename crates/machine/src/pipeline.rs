//! The pass table: everything that happens to a function between instruction selection and its bytes.
//!
//! Timing, `-print-after` and `-verify-machineinstrs` hang off this one table.

use limpid_ir::Scope;
use limpid_mc::RegSet;
use limpid_mir::{Flow, MachineFunction};
use limpid_object::FunctionCode;
use limpid_observe::Observer;
use limpid_observe::events::machine::{Snapshot, SnapshotBlock};
use limpid_observe::events::schedule::Phase;
use limpid_target::{Error, Mode, Options};

use crate::passes::value_flow::ValueFlow;
use crate::passes::verify::{Form, verify};
use crate::passes::{self, Context, Traits, allocated, layout, ssa};
use crate::regalloc;
use crate::sched::Scheduler;
use crate::target::Target;

/// The buffers that each pass keeps between functions.
#[derive(Default)]
struct Passes {
    normalizer: passes::normalize::Normalizer,
    estimator: passes::frequency::Estimator,
    stack_coloring: ssa::stack_coloring::StackColoring,
    branch_converter: ssa::branch_conversion::BranchConverter,
    cse: ssa::cse::Cse,
    hoister: ssa::hoist::Hoister,
    sinker: ssa::sink::Sinker,
    scheduler: Scheduler,
    coalescer: regalloc::coalesce::Coalescer,
    allocator: regalloc::Allocator,
    copies: allocated::copies::CopyPropagation,
    tail_merger: allocated::tail_merge::TailMerger,
    branch_folder: allocated::branches::BranchFolder,
    frame: passes::frame::FrameLowering,
    placer: layout::placement::Placer,
    aligner: layout::Aligner,
}

struct Pass {
    /// As `-print-after` spells it: LLVM's name, where LLVM has such a pass.
    name: &'static str,
    is_optimization: bool,
    leaves: Form,
    run: Run,
}

enum Run {
    Sure(fn(&mut Passes, &mut Context)),
    Fallible(fn(&mut Passes, &mut Context) -> Result<(), Error>),
}

const fn needed(name: &'static str, leaves: Form, run: Run) -> Pass {
    Pass { name, is_optimization: false, leaves, run }
}

const fn optional(name: &'static str, leaves: Form, run: fn(&mut Passes, &mut Context)) -> Pass {
    Pass { name, is_optimization: true, leaves, run: Sure(run) }
}

const fn scheduling(name: &'static str, leaves: Form, run: fn(&mut Passes, &mut Context) -> Result<(), Error>) -> Pass {
    Pass { name, is_optimization: true, leaves, run: Fallible(run) }
}

use Form::{Allocated, Final, Framed, Ssa, TwoAddress};
use Run::{Fallible, Sure};

static PASSES: &[Pass] = &[
    needed("finalize-isel", Ssa, Fallible(|p, cx| p.normalizer.run(cx))),
    needed("machine-block-freq", Ssa, Sure(|p, cx| p.estimator.run(cx))),
    needed("stack-coloring", Ssa, Sure(|p, cx| p.stack_coloring.run(cx))),
    optional("x86-cmov-conversion", Ssa, |p, cx| p.branch_converter.run(cx)),
    optional("machine-cse", Ssa, |p, cx| p.cse.run(cx)),
    optional("machine-sink", Ssa, |p, cx| p.sinker.run(cx)),
    optional("machinelicm", Ssa, |p, cx| p.hoister.run(cx)),
    needed("reserve-registers", Ssa, Fallible(|_, cx| passes::frame::reserve_registers(cx))),
    needed("anchor-variables", Ssa, Sure(|_, cx| passes::variables::anchor(cx.function))),
    scheduling("machine-scheduler", Ssa, |p, cx| p.scheduler.run(cx, Phase::PreRa)),
    needed("register-coalescer", TwoAddress, Sure(|p, cx| p.coalescer.run(cx, p.scheduler.take_liveness()))),
    needed("greedy", Allocated, Fallible(|p, cx| p.allocator.run(cx).map(|()| p.scheduler.report_spills(cx)))),
    optional("machine-cp", Allocated, |p, cx| p.copies.run(cx)),
    optional("branch-folder", Allocated, |p, cx| {
        p.branch_folder.run(cx);
        if p.tail_merger.run(cx) {
            p.branch_folder.run(cx);
        }
    }),
    needed("prologepilog", Framed, Fallible(|p, cx| p.frame.run(cx))),
    needed("postrapseudos", Framed, Sure(|_, cx| cx.target.expand_allocated(cx))),
    optional("peephole-opt", Framed, |_, cx| cx.target.polish(cx)),
    scheduling("postmisched", Framed, |p, cx| p.scheduler.run(cx, Phase::PostRa)),
    optional("block-placement", Framed, |p, cx| p.placer.run(cx)),
    optional("tailduplication", Framed, |_, cx| layout::tail_duplication::run(cx)),
    optional("loop-align", Framed, |p, cx| p.aligner.run(cx)),
    needed("fallthrough", Final, Sure(|_, cx| passes::emit::use_fallthrough(cx))),
];

/// The name under which selection's own output is printed.
const SELECTION: &str = "isel";

/// The names that `-print-after` takes, in order.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    std::iter::once(SELECTION).chain(PASSES.iter().map(|pass| pass.name))
}

/// What to compile, and how.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The IR that was selected from.
    pub scope: Scope<'a>,
    pub options: &'a Options,
    pub target: &'a dyn Target,
    pub mode: Mode,
}

/// One thread's passes over machine IR.
#[derive(Default)]
pub struct Pipeline {
    flow: Flow,
    passes: Passes,
    emission: passes::emit::Emission,
}

impl Pipeline {
    /// What inline assembly sees of the module.
    pub fn assembly_context(&mut self) -> &mut Option<Box<limpid_mc::asm::Context>> {
        &mut self.emission.buffer.assembly
    }

    /// Takes `function` from selection to `code`. Returns the registers that the code may leave changed.
    pub fn run(
        &mut self,
        Job { scope, options, target, mode }: Job,
        function: &mut MachineFunction,
        code: &mut FunctionCode,
        observer: &mut Observer,
    ) -> Result<RegSet, Error> {
        let traits = Traits::of(scope);
        let cx = &mut Context { function, flow: &mut self.flow, target, scope, options, observer, mode, traits };
        show(cx, SELECTION);
        let mut values = ValueFlow::default();
        for pass in PASSES {
            if pass.is_optimization && (mode != Mode::Optimizing || cx.traits.has_asm_goto) {
                continue;
            }
            cx.observer.enter(pass.name);
            match pass.run {
                Sure(run) => run(&mut self.passes, cx),
                Fallible(run) => run(&mut self.passes, cx)?,
            }
            show(cx, pass.name);
            if options.verify_machine_code {
                cx.observer.enter("machineverifier");
                verify(cx, pass.leaves, pass.name)?;
                values.check(cx, pass.leaves, pass.name)?;
            }
        }
        cx.observer.enter("asm-printer");
        self.emission.run(cx, code)?;
        Ok(cx.traits.clobbered)
    }
}

fn show(cx: &mut Context, pass: &'static str) {
    if !cx.observer.wants_after(pass) {
        return;
    }
    let function = &*cx.function;
    let blocks = cx.with_printer(|printer| {
        let inst = |inst| (printer.inst(inst), function[inst].origin.expand().map(|origin| origin.as_u32()));
        let block = |&block: &limpid_mir::MBlock| SnapshotBlock {
            number: block.as_u32(),
            heading: printer.block_heading(block),
            successors: function[block].successors.iter().map(|edge| (edge.to.as_u32(), edge.weight)).collect(),
            insts: function.insts(block).map(inst).collect(),
        };
        function.layout.iter().map(block).collect()
    });
    cx.observer.emit(Snapshot { pass, blocks });
}

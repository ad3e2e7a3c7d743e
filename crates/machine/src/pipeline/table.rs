//! The pass table: the passes that every target shares, in order, and where a target's own go among them.

use limpid_observe::events::schedule::Phase;
use limpid_target::Error;

use crate::passes::verify::Form::{self, Allocated, Final, Framed, Ssa, TwoAddress};
use crate::passes::{self, Context, allocated, layout, ssa};
use crate::regalloc;
use crate::sched::Scheduler;
use Run::{Fallible, Infallible};

/// The buffers that each pass keeps between functions.
#[derive(Default)]
pub(super) struct Buffers {
    finalize_isel: passes::finalize_isel::FinalizeIsel,
    frequencies: passes::frequency::BlockFrequencies,
    stack_coloring: ssa::stack_coloring::StackColoring,
    cse: ssa::cse::MachineCse,
    licm: ssa::licm::MachineLicm,
    sink: ssa::sink::MachineSink,
    scheduler: Scheduler,
    coalescer: regalloc::coalesce::Coalescer,
    allocator: regalloc::Allocator,
    copies: allocated::copies::CopyPropagation,
    tail_merger: allocated::tail_merge::TailMerger,
    branch_folder: allocated::branches::BranchFolder,
    frame: passes::frame::PrologEpilogInserter,
    placement: layout::placement::BlockPlacement,
    alignment: layout::LoopAlignment,
}

/// A pass that a target adds to the table.
#[derive(Clone, Copy)]
pub struct TargetPass {
    pub name: &'static str,
    /// The shared pass that it follows, whose form it must keep. Those that follow the same one keep their order.
    after: &'static str,
    is_optimization: bool,
    run: fn(&mut Context),
}

impl TargetPass {
    /// One that runs at every level.
    pub const fn required(name: &'static str, after: &'static str, run: fn(&mut Context)) -> TargetPass {
        TargetPass { name, after, is_optimization: false, run }
    }

    pub const fn optional(name: &'static str, after: &'static str, run: fn(&mut Context)) -> TargetPass {
        TargetPass { name, after, is_optimization: true, run }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pass {
    /// As `-print-after` spells it: LLVM's name, where LLVM has such a pass.
    pub name: &'static str,
    pub is_optimization: bool,
    pub leaves: Form,
    pub run: Run,
}

#[derive(Clone, Copy)]
pub(super) enum Run {
    Infallible(fn(&mut Buffers, &mut Context)),
    Fallible(fn(&mut Buffers, &mut Context) -> Result<(), Error>),
    Target(fn(&mut Context)),
}

const fn required(name: &'static str, leaves: Form, run: Run) -> Pass {
    Pass { name, is_optimization: false, leaves, run }
}

const fn optional(name: &'static str, leaves: Form, run: Run) -> Pass {
    Pass { name, is_optimization: true, leaves, run }
}

/// The name of selection's own output, which is the table's first entry.
pub(super) const SELECTION: &str = "isel";
pub(super) const FREQUENCIES: &str = "machine-block-freq";

static SHARED: &[Pass] = &[
    required(SELECTION, Ssa, Infallible(|_, _| {})),
    required("finalize-isel", Ssa, Fallible(|p, cx| p.finalize_isel.run(cx))),
    required(FREQUENCIES, Ssa, Infallible(|p, cx| p.frequencies.run(cx))),
    required("stack-coloring", Ssa, Infallible(|p, cx| p.stack_coloring.run(cx))),
    optional("machine-cse", Ssa, Infallible(|p, cx| p.cse.run(cx))),
    optional("machine-sink", Ssa, Infallible(|p, cx| p.sink.run(cx))),
    optional("machinelicm", Ssa, Infallible(|p, cx| p.licm.run(cx))),
    required("reserve-registers", Ssa, Fallible(|_, cx| passes::frame::reserve_registers(cx))),
    required("anchor-variables", Ssa, Infallible(|_, cx| passes::variables::anchor(cx.function))),
    optional("machine-scheduler", Ssa, Fallible(|p, cx| p.scheduler.run(cx, Phase::PreRa))),
    required("register-coalescer", TwoAddress, Infallible(|p, cx| p.coalescer.run(cx, p.scheduler.take_liveness()))),
    required("greedy", Allocated, Fallible(|p, cx| p.allocator.run(cx).map(|()| p.scheduler.report_spills(cx)))),
    optional("machine-cp", Allocated, Infallible(|p, cx| p.copies.run(cx))),
    optional("branch-folder", Allocated, Infallible(fold_branches)),
    required("prologepilog", Framed, Fallible(|p, cx| p.frame.run(cx))),
    required("postrapseudos", Framed, Infallible(|_, cx| passes::expand_pseudos::run(cx))),
    optional("postmisched", Framed, Fallible(|p, cx| p.scheduler.run(cx, Phase::PostRa))),
    optional("block-placement", Framed, Infallible(|p, cx| p.placement.run(cx))),
    optional("tailduplication", Framed, Infallible(|_, cx| layout::tail_duplication::run(cx))),
    optional("loop-align", Framed, Infallible(|p, cx| p.alignment.run(cx))),
    required("fallthrough", Final, Infallible(|_, cx| passes::emit::use_fallthrough(cx))),
];

fn fold_branches(buffers: &mut Buffers, cx: &mut Context) {
    buffers.branch_folder.run(cx);
    if buffers.tail_merger.run(cx) {
        buffers.branch_folder.run(cx);
    }
}

/// All passes of one target, in order.
pub struct PassTable(pub(super) Vec<Pass>);

impl PassTable {
    pub fn new(own: &[TargetPass]) -> PassTable {
        let mut passes = Vec::with_capacity(SHARED.len() + own.len());
        for &shared in SHARED {
            passes.push(shared);
            for &TargetPass { name, is_optimization, run, .. } in own.iter().filter(|pass| pass.after == shared.name) {
                passes.push(Pass { name, is_optimization, leaves: shared.leaves, run: Run::Target(run) });
            }
        }
        assert_eq!(passes.len(), SHARED.len() + own.len(), "a target's pass follows a shared one");
        assert!(passes.len() <= u64::BITS as usize, "a selection has a bit for each pass");
        PassTable(passes)
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|pass| pass.name)
    }
}

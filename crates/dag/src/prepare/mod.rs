//! The passes that come before any DAG is built, under the names of LLVM's that do their jobs.
//!
//! LLVM's rewrite the IR. These leave it as it is: each keeps its decisions in a
//! table of its own, which the later passes and the builder read. Timing, `-print-after` and `-verify-machineinstrs`
//! hang off [`PASSES`].
//!
//! A *region* is a run of instructions that is sure to share one DAG: a block, or a piece of one.

mod break_crit_edges;
mod codegenprepare;
mod expansions;
mod function_info;
mod loop_reduce;
mod notes;

use limpid_ir::{Inst, Scope};
use limpid_observe::Observer;
use limpid_target::Error;

pub use codegenprepare::{Logic, Placement};
pub use expansions::{WIDEST_LIBRARY_DIVISION, is_errno_sqrt, needs_loop};
pub use function_info::lifetime_subject;
pub use loop_reduce::{Factor, phi_and_offset, products};

use crate::Lowering;
use break_crit_edges::SplitEdges;
use codegenprepare::{CodeGenPrepare, Input};
use function_info::FunctionInfo;
use loop_reduce::LoopReduce;
use notes::{Finding, Notes};

/// What the passes depend on.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub scope: Scope<'a>,
    pub lowering: &'a dyn Lowering,
    pub optimize: bool,
    pub is_pic: bool,
    /// Whether the stack protector is checked before each return.
    pub checks_guard: bool,
    pub verify: bool,
}

/// The result of each pass, for the last function.
#[derive(Default)]
pub struct Prepared {
    pub info: FunctionInfo,
    pub split_edges: SplitEdges,
    pub loop_reduce: LoopReduce,
    pub codegenprepare: CodeGenPrepare,
}

struct Pass {
    name: &'static str,
    is_optimization: bool,
    run: fn(&mut Prepared, &Context),
    describe: fn(&Prepared, &Context, &mut Notes),
    verify: fn(&Prepared, &Context) -> Result<(), Finding>,
}

static PASSES: [Pass; 3] = [
    Pass {
        name: "break-crit-edges",
        is_optimization: true,
        run: |p, cx| p.split_edges.run(cx.scope, &p.info),
        describe: |p, cx, notes| p.split_edges.describe(cx.scope, notes),
        verify: |p, cx| p.split_edges.verify(cx.scope, &p.info),
    },
    Pass {
        name: "loop-reduce",
        is_optimization: true,
        run: |p, cx| p.loop_reduce.run(cx, &p.info),
        describe: |p, _, notes| p.loop_reduce.describe(notes),
        verify: |p, cx| p.loop_reduce.verify(cx.scope, &p.info),
    },
    Pass {
        name: "codegenprepare",
        is_optimization: false,
        run: |Prepared { info, split_edges, loop_reduce, codegenprepare }, &context| {
            codegenprepare.run(&Input { context, info, split_edges, loop_reduce })
        },
        describe: |p, _, notes| p.codegenprepare.describe(notes),
        verify: |Prepared { info, split_edges, loop_reduce, codegenprepare }, &context| {
            codegenprepare::verify(&Input { context, info, split_edges, loop_reduce }, codegenprepare)
        },
    },
];

/// The names that `-print-after` takes, in order.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

impl Prepared {
    pub fn run(&mut self, context: &Context, observer: &mut Observer) -> Result<(), Error> {
        observer.enter("function-lowering-info");
        self.info.compute(context);
        self.split_edges.clear();
        self.loop_reduce.clear();
        for pass in PASSES.iter().filter(|pass| context.optimize || !pass.is_optimization) {
            observer.enter(pass.name);
            (pass.run)(self, context);
            if observer.wants_after(pass.name) {
                let mut notes = Notes::new(context.scope);
                (pass.describe)(self, context, &mut notes);
                observer.emit(notes.into_event(pass.name));
            }
            if context.verify {
                observer.enter("machineverifier");
                let wrong = |Finding { inst, what }| Error::internal(format!("after {}, {what}", pass.name)).at(inst);
                (pass.verify)(self, context).map_err(wrong)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn placement(&self, inst: Inst) -> Placement {
        self.codegenprepare.placement(inst)
    }

    #[inline]
    pub fn is_used(&self, inst: Inst) -> bool {
        self.info.uses(inst) != 0
    }
}

//! The one table of passes, off which timing, printing, verification and bisection hang, and the standard pipelines.

use limpid_observe::Observer;

use super::{Context, Level};
use crate::body::Body;
use crate::ipo::{self, Unit};
use crate::{combine, loops, memory, scalar, vectorize};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// Returns whether it changed anything.
    Function(fn(&mut Body<'_>, &mut Context<'_>) -> bool),
    /// As `Function`, but it needs callees done before their callers.
    BottomUp(fn(&mut Body<'_>, &mut Context<'_>) -> bool),
    Module(fn(&mut Unit<'_>, &mut Observer)),
    /// As `Module`, but it reads no bodies.
    Declarations(fn(&mut Unit<'_>, &mut Observer)),
}

pub struct Pass {
    /// LLVM's name for it, and then those of LLVM's other passes whose work it does.
    pub names: &'static [&'static str],
    pub summary: &'static str,
    pub(super) kind: Kind,
}

impl Pass {
    pub fn name(&self) -> &'static str {
        self.names[0]
    }

    /// Whether it only tidies up after the others, and seldom gives them more to do.
    pub(super) fn is_cleanup(&self) -> bool {
        matches!(self.name(), "instcombine" | "simplifycfg" | "adce" | "dse")
    }

    /// The pass with this among its names. The error is a message.
    pub fn find(name: &str) -> Result<&'static Pass, String> {
        PASSES.iter().find(|pass| pass.names.contains(&name)).ok_or_else(|| format!("unknown pass name '{name}'"))
    }
}

/// Some of [`PASSES`].
#[derive(Clone, Copy, Default)]
pub(super) struct PassSet(u64);

impl PassSet {
    fn bit(pass: &Pass) -> u64 {
        const { assert!(PASS_COUNT <= 64) };
        1 << PASSES.element_offset(pass).expect("every pass is in the table")
    }

    pub fn contains(self, pass: &Pass) -> bool {
        self.0 & Self::bit(pass) != 0
    }

    pub fn insert(&mut self, pass: &Pass) {
        self.0 |= Self::bit(pass);
    }
}

macro_rules! passes {
    ($($($name:literal)|+ => $kind:ident($run:path), $summary:literal;)*) => {
        const PASS_COUNT: usize = [$($summary),*].len();
        pub static PASSES: &[Pass] = &[$(Pass { names: &[$($name),+], summary: $summary, kind: Kind::$kind($run) }),*];
    };
}

passes! {
    // The module
    "inferattrs" => Declarations(ipo::infer_attrs::run), "Gives C library functions their attributes";
    "globalopt" => Module(ipo::global_opt::run), "Makes constants of internal variables that nothing writes";
    "ipsccp" => Module(ipo::arguments::propagate_constants), "Gives internal functions the constants that all their calls pass";
    "deadargelim" => Module(ipo::arguments::remove_dead), "Removes the arguments that internal functions do not use";
    "globaldce" => Module(ipo::reachability::remove_unreached), "Removes what the exported names do not lead to";
    "elim-avail-extern" => Module(ipo::reachability::drop_available_externally), "Makes declarations of `available_externally` definitions";

    // Up the call graph
    "always-inline" => BottomUp(ipo::inline::run_always), "Inlines what is `alwaysinline`";
    "inline" => BottomUp(ipo::inline::run), "Inlines calls whose cost is below their threshold";
    "function-attrs" => BottomUp(ipo::function_attrs::run), "Infers what a function does to memory and to its arguments";

    // Values
    "mem2reg" => Function(scalar::sroa::mem2reg), "Makes SSA values of variables that are accessed whole";
    "sroa" => Function(scalar::sroa::run), "Cuts aggregates into scalars, and makes SSA values of those";
    "instcombine" | "instsimplify" | "lower-expect" => Function(combine::run), "Folds, combines and numbers values";
    "lower-constant-intrinsics" => Function(combine::hints::lower), "Answers `is.constant` and `objectsize`, and drops `assume`";
    "sink" => Function(combine::sink::run), "Moves an instruction into the one successor that needs it";
    "simplify-libcalls" => Function(scalar::library_calls::run), "Folds calls of the C library, or calls cheaper functions";
    "partially-inline-libcalls" => Function(scalar::library_calls::inline_square_roots), "Calls `sqrt` only where it must set `errno`";
    "adce" | "dce" => Function(scalar::adce::run), "Removes instructions on which no effect depends";

    // Control flow
    "simplifycfg" => Function(scalar::simplifycfg::run), "Folds branches, and merges and bypasses blocks";
    "switch-to-lookup" => Function(scalar::simplifycfg::make_lookup_tables), "Makes tables of switches that choose constants";
    "correlated-propagation" | "sccp" | "constraint-elimination" => Function(scalar::correlated::propagate), "Folds what ranges and dominating conditions decide";
    "jump-threading" => Function(scalar::correlated::thread_jumps), "Does that too, and skips branches that the way into a block decides";
    "tailcallelim" => Function(scalar::tail_calls::eliminate_recursion), "Makes loops of tail recursion";
    "tail-call-marking" => Function(scalar::tail_calls::mark), "Marks `tail` the last calls that cannot see the frame";

    // Memory
    "gvn" | "early-cse" | "newgvn" => Function(memory::gvn::run), "Replaces loads with the values that memory is known to hold";
    "memcpyopt" => Function(memory::memcpyopt::run), "Forwards copies, and removes the temporaries between them";
    "dse" => Function(memory::dse::run), "Removes writes that nothing reads";

    // Loops
    "loop-simplify" => Function(loops::canonical::run), "Gives each loop a preheader, one latch and exit blocks of its own";
    "loop-rotate" => Function(loops::rotate::run), "Moves a loop's test to its bottom, behind a guard";
    "licm" => Function(loops::licm::run), "Moves invariant code out of loops, and keeps their memory in values";
    "reassociate" => Function(loops::reassociate::run), "Regroups an inner loop's addresses and sums, and hoists their invariant parts";
    "simple-loop-unswitch" => Function(loops::unswitch::run), "Moves branches on invariant conditions out of loops";
    "indvars" => Function(loops::indvars::run), "Widens and merges induction variables, and folds what they decide";
    "loop-idiom" => Function(loops::idiom::run), "Makes `memset`, `memcpy` and `memmove` of loops";
    "loop-deletion" => Function(loops::deletion::run), "Removes loops that do nothing";
    "loop-unroll-full" => Function(loops::unroll::run_full), "Unrolls loops of a few iterations, and peels first iterations";
    "loop-unroll" => Function(loops::unroll::run), "Unrolls small inner loops by a factor, too";

    // Vectors
    "loop-vectorize" => Function(vectorize::loops::run), "Runs several iterations of an inner loop at once";
    "slp-vectorizer" => Function(vectorize::slp::run), "Makes vectors of adjacent stores and of long sums";
}

/// A standard pipeline, in the syntax of `-passes`. A pass is skipped if nothing has changed since it last ran.
pub(super) fn standard(level: Level) -> String {
    if level == Level::O0 {
        return "always-inline".to_owned();
    }
    // Each line is passes, and the lowest speed level that runs them.
    let join = |lines: &[(&str, u8)]| {
        lines.iter().filter(|line| line.1 <= level.speed()).map(|line| line.0).collect::<Vec<_>>().join(",")
    };
    let tidy = "instcombine,simplifycfg";
    // What may reveal more calls to inline.
    let values = format!("jump-threading,gvn,{tidy}");
    #[rustfmt::skip]
    let thorough = |threading| join(&[
        ("memcpyopt,sroa,tailcallelim", 1),
        ("licm,loop-rotate,licm<lazy>,simple-loop-unswitch,instcombine<lazy>", 1),
        ("indvars,simple-loop-unswitch<lazy>,loop-idiom,loop-deletion,loop-unroll-full,sroa<lazy>", 1),
        ("gvn<lazy>", 2),
        ("instcombine<lazy>", 1),
        (threading, 1),
        ("memcpyopt<lazy>,dse,licm,loop-deletion,adce,instcombine,simplifycfg", 1),
    ]);
    // A small function is mostly threaded again in its callers.
    let small = thorough("jump-threading<lazy;loops>");
    let large = thorough("jump-threading<lazy>");
    #[rustfmt::skip]
    let late = join(&[
        ("lower-constant-intrinsics,switch-to-lookup,partially-inline-libcalls", 1),
        ("loop-vectorize", 1),
        ("slp-vectorizer", 2),
        ("reassociate,loop-unroll", 1),
        ("instcombine<lazy>,simplifycfg<lazy>,sink,tail-call-marking", 1),
    ]);
    let inline = "inline,sroa,simplify-libcalls,instcombine<lazy>,simplifycfg<lazy>";
    format!(
        "inferattrs,function(sroa,{tidy}),globaldce,globalopt,ipsccp,deadargelim,\
         cgscc({inline},if-small({values}),{inline},if-small({small}),function-attrs),\
         elim-avail-extern,globaldce,function(if-deferred({values},{large}),{late}),globaldce"
    )
}

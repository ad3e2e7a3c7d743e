//! The one table of counters.
//!
//! A counter's group and name are part of the released interface: add rows, and never rename one. Where LLVM has the
//! same counter, the group, name and description are LLVM's.

macro_rules! counters {
    ($($group:literal { $($name:ident: $description:literal,)* })*) => {
        /// A counter with a fixed name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Counter {
            $($(#[doc = $description] $name,)*)*
        }

        /// The group, name and description of each [`Counter`], in its order.
        pub const TABLE: &[(&str, &str, &str)] = &[$($(($group, stringify!($name), $description),)*)*];
    };
}

counters! {
    "globaldce" {
        NumFunctionsRemoved: "Number of functions removed",
        NumVariables: "Number of global variables removed",
    }
    "inline" {
        NumInlined: "Number of functions inlined",
        NumCallsAnalyzed: "Number of call sites analyzed",
    }
    "sroa" {
        NumAllocaPartitions: "Number of alloca partitions formed",
        NumPromoted: "Number of allocas promoted to SSA values",
    }
    "instcombine" {
        NumCombined: "Number of insts combined",
        NumDeadInst: "Number of dead inst eliminated",
    }
    "early-cse" {
        NumCSE: "Number of instructions CSE'd",
    }
    "simplifycfg" {
        NumSimpl: "Number of blocks simplified",
        NumSpeculations: "Number of speculative executed instructions",
        NumLookupTables: "Number of switch instructions turned into lookup tables",
    }
    "adce" {
        NumRemoved: "Number of instructions removed",
    }
    "globalopt" {
        NumMarked: "Number of globals marked constant",
        NumDeleted: "Number of globals deleted",
    }
    "deadargelim" {
        NumArgumentsEliminated: "Number of unread args removed",
    }
    "sccp" {
        NumArgsElimed: "Number of arguments constant propagated",
    }
    "simplify-libcalls" {
        NumSimplified: "Number of library calls simplified",
    }
    "correlated-value-propagation" {
        NumCmps: "Number of comparisons propagated",
    }
    "jump-threading" {
        NumThreads: "Number of jumps threaded",
    }
    "tailcallelim" {
        NumEliminated: "Number of tail calls removed",
    }
    "gvn" {
        NumGVNLoad: "Number of loads deleted",
        NumPRELoad: "Number of loads PRE'd",
    }
    "memcpyopt" {
        NumMemCpyInstr: "Number of memcpy instructions deleted",
    }
    "dse" {
        NumFastStores: "Number of stores deleted",
    }
    "loop-rotate" {
        NumRotated: "Number of loops rotated",
    }
    "licm" {
        NumInvariantsHoisted: "Number of instructions hoisted out of loop",
        NumLoadStorePromoted: "Number of load and store promotions",
    }
    "reassociate" {
        NumReassociated: "Number of insts reassociated",
    }
    "simple-loop-unswitch" {
        NumBranches: "Number of branches unswitched",
    }
    "indvars" {
        NumWidened: "Number of indvars widened",
        NumReplaced: "Number of exit values replaced",
        NumElimCmp: "Number of IV comparisons eliminated",
    }
    "loop-idiom" {
        NumMemSet: "Number of memset's formed from loop stores",
        NumMemCpy: "Number of memcpy's formed from loop load+stores",
    }
    "loop-delete" {
        NumLoopsDeleted: "Number of loops deleted",
    }
    "loop-unroll" {
        NumCompletelyUnrolled: "Number of loops completely unrolled",
        NumUnrolled: "Number of loops unrolled (completely or otherwise)",
    }
    "loop-vectorize" {
        LoopsAnalyzed: "Number of loops analyzed for vectorization",
        LoopsVectorized: "Number of loops vectorized",
    }
    "SLP" {
        NumVectorInstructions: "Number of vector instructions generated",
    }
    "asm-printer" {
        NumFunctions: "Number of functions compiled",
        NumCodeBytes: "Number of bytes of machine code",
        EmittedInsts: "Number of machine instrs printed",
    }
    "isel" {
        NumFastIselSuccess: "Number of instructions fast isel selected",
        NumFastIselFailures: "Number of instructions fast isel failed on",
        NumFastIselBlocks: "Number of blocks selected entirely by fast isel",
        NumDAGBlocks: "Number of blocks selected using DAG",
        NumEntryBlocks: "Number of entry blocks encountered",
    }
    "lower-is-constant-intrinsic" {
        IsConstantIntrinsicsHandled: "Number of 'is.constant' intrinsic calls handled",
        ObjectSizeIntrinsicsHandled: "Number of 'objectsize' intrinsic calls handled",
        NumDeadArms: "Number of branches that their answers decided",
    }
    "dagcombine" {
        NodesCombined: "Number of dag nodes combined",
        NumCombinerCaps: "Number of times the combiner stopped at its limit of work",
    }
    "regalloc" {
        NumSpills: "Number of spills inserted",
        NumReloads: "Number of reloads inserted",
        NumRemats: "Number of rematerialized defs for spilling",
        NumEvicted: "Number of interferences evicted",
        NumSplits: "Number of live ranges split",
        NumFolded: "Number of stack accesses folded into instructions",
        NumRegionSplitsCapped: "Number of functions that ran out of effort for region splitting",
        NumLongRangesCapped: "Number of long live ranges widened or spilled for want of effort",
        NumJoinsCapped: "Number of joins not tried for want of effort",
        NumCopies: "Number of copies left after allocation",
    }
    "machine-cse" {
        NumCSEs: "Number of common subexpression eliminated",
    }
    "machinelicm" {
        NumHoisted: "Number of machine instructions hoisted out of loops",
    }
    "x86-cmov-conversion" {
        NumOfOptimizedCmovGroups: "Number of optimized CMOV-groups",
    }
    "machine-sink" {
        NumSunk: "Number of machine instructions sunk",
    }
    "shrink-wrap" {
        NumShrinkWrapped: "Number of functions whose prologue is not in the entry block",
    }
    "stack-coloring" {
        StackSlotMerged: "Number of stack slot merged.",
    }
    "branch-folder" {
        NumTailMerge: "Number of block tails merged",
    }
    "tailduplication" {
        NumTailDups: "Number of tail duplicated blocks",
    }
    "prologepilog" {
        NumBytesStackSpace: "Number of bytes used for stack in all functions",
    }
    "machine-scheduler" {
        NumClustered: "Number of load/store pairs clustered",
        NumRegionsLeftInOrder: "Number of regions left in source order, since no schedule lowered their pressure",
        NumRegionsCapped: "Number of regions cut short for their length",
        NumMemoryChainsCapped: "Number of memory accesses ordered after all others for want of effort",
        NumInstrsScheduledPreRA: "Number of instructions scheduled by pre-RA scheduler",
        NumInstrsInSourceOrderPreRA: "Number of instructions in source order after pre-RA scheduling",
        NumTopPreRA: "Number of scheduling units chosen from top queue pre-RA",
        NumBotPreRA: "Number of scheduling units chosen from bottom queue pre-RA",
        NumNoCandPreRA: "Number of scheduling units chosen for NoCand heuristic pre-RA",
        NumOnly1PreRA: "Number of scheduling units chosen for Only1 heuristic pre-RA",
        NumPhysRegPreRA: "Number of scheduling units chosen for PhysReg heuristic pre-RA",
        NumRegExcessPreRA: "Number of scheduling units chosen for RegExcess heuristic pre-RA",
        NumRegCriticalPreRA: "Number of scheduling units chosen for RegCritical heuristic pre-RA",
        NumStallPreRA: "Number of scheduling units chosen for Stall heuristic pre-RA",
        NumClusterPreRA: "Number of scheduling units chosen for Cluster heuristic pre-RA",
        NumWeakPreRA: "Number of scheduling units chosen for Weak heuristic pre-RA",
        NumRegMaxPreRA: "Number of scheduling units chosen for RegMax heuristic pre-RA",
        NumResourceReducePreRA: "Number of scheduling units chosen for ResourceReduce heuristic pre-RA",
        NumResourceDemandPreRA: "Number of scheduling units chosen for ResourceDemand heuristic pre-RA",
        NumTopDepthReducePreRA: "Number of scheduling units chosen for TopDepthReduce heuristic pre-RA",
        NumTopPathReducePreRA: "Number of scheduling units chosen for TopPathReduce heuristic pre-RA",
        NumBotHeightReducePreRA: "Number of scheduling units chosen for BotHeightReduce heuristic pre-RA",
        NumBotPathReducePreRA: "Number of scheduling units chosen for BotPathReduce heuristic pre-RA",
        NumNodeOrderPreRA: "Number of scheduling units chosen for NodeOrder heuristic pre-RA",
        NumFirstValidPreRA: "Number of scheduling units chosen for FirstValid heuristic pre-RA",
        NumInstrsScheduledPostRA: "Number of instructions scheduled by post-RA scheduler",
        NumInstrsInSourceOrderPostRA: "Number of instructions in source order after post-RA scheduling",
        NumTopPostRA: "Number of scheduling units chosen from top queue post-RA",
        NumBotPostRA: "Number of scheduling units chosen from bottom queue post-RA",
        NumNoCandPostRA: "Number of scheduling units chosen for NoCand heuristic post-RA",
        NumOnly1PostRA: "Number of scheduling units chosen for Only1 heuristic post-RA",
        NumPhysRegPostRA: "Number of scheduling units chosen for PhysReg heuristic post-RA",
        NumRegExcessPostRA: "Number of scheduling units chosen for RegExcess heuristic post-RA",
        NumRegCriticalPostRA: "Number of scheduling units chosen for RegCritical heuristic post-RA",
        NumStallPostRA: "Number of scheduling units chosen for Stall heuristic post-RA",
        NumClusterPostRA: "Number of scheduling units chosen for Cluster heuristic post-RA",
        NumWeakPostRA: "Number of scheduling units chosen for Weak heuristic post-RA",
        NumRegMaxPostRA: "Number of scheduling units chosen for RegMax heuristic post-RA",
        NumResourceReducePostRA: "Number of scheduling units chosen for ResourceReduce heuristic post-RA",
        NumResourceDemandPostRA: "Number of scheduling units chosen for ResourceDemand heuristic post-RA",
        NumTopDepthReducePostRA: "Number of scheduling units chosen for TopDepthReduce heuristic post-RA",
        NumTopPathReducePostRA: "Number of scheduling units chosen for TopPathReduce heuristic post-RA",
        NumBotHeightReducePostRA: "Number of scheduling units chosen for BotHeightReduce heuristic post-RA",
        NumBotPathReducePostRA: "Number of scheduling units chosen for BotPathReduce heuristic post-RA",
        NumNodeOrderPostRA: "Number of scheduling units chosen for NodeOrder heuristic post-RA",
        NumFirstValidPostRA: "Number of scheduling units chosen for FirstValid heuristic post-RA",
    }
}

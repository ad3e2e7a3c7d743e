//! The lines of LLVM's target-independent code that are known, and that no view shows.

/// How they start, after their indent.
const STARTS: &[&str] = &[
    // The pattern matcher.
    "ISEL: ",
    "===== Instruction selection ",
    "Initial Opcode index to ",
    "Match failed at index ",
    "Continuing at ",
    "Skipped scope entry ",
    "OpcodeSwitch from ",
    "TypeSwitch[",
    "Dropping mem operands",
    // The rest of selection.
    "FastISel is ",
    "FastISel folded load: ",
    "Enabling fast-isel",
    "Total amount of phi nodes to update: ",
    "Node ",
    "Case clusters: ",
    "Peeled one top case in switch stmt",
    "Scale the probablity for one cluster",
    "After scaling: ",
    "Skipping pass ",
    "Changing optimization level for ",
    "Restoring optimization level for ",
    "Before: -O",
    "Found argument copy elision candidate",
    "Eliding argument copy from ",
    "Dropping debug value info for",
    "Dropping dangling debug info for ",
    "Resolved dangling debug info for ",
    "Salvaged debug location info for",
    "changing SDNodeOrder from ",
    "By mapping to:",
    "Last seen at:",
    "DDI(",
    "SDDbgValues:",
    "Byval SDDbgValues:",
    "DbgVal(",
    // The scheduler's graph.
    "From: ",
    "To: ",
    "RegionInstrs: ",
    "ExitSU: ",
    "EntrySU: ",
    "# preds left",
    "# succs left",
    "# weak ",
    "# rdefs left",
    "Successors:",
    "Single Issue ",
    "Parent Cluster Index: ",
    "Macro fuse: ",
    "Bind SU(",
    "Copy Succ SU(",
    "Copy Pred SU(",
    "Num BaseOps: ",
    "Cluster ld/st SU(",
    "Curr cluster length: ",
    "Constraining copy SU(",
    "Local use SU(",
    "Global use SU(",
    "Global memory object and new barrier chain: ",
    "Reducing Stores and Loads maps",
    "Reducing NonAliasStores and NonAliasLoads maps",
    "Missing SUnit",
    // Its pressure tracker.
    "Pressure Diff ",
    "Max Pressure: ",
    "Live In: ",
    "Live Out: ",
    "Live Thru: ",
    "LiveReg: ",
    "Excess PSets: ",
    "UpdateRegPressure: ",
    "to ",
    // Its strategy and its model of the machine.
    "GenericScheduler RegionPolicy: ",
    "Disabled scoreboard hazard recognizer",
    "Using scoreboard hazard recognizer",
    "Subtarget disables ",
    "Critical Path",
    "Cyclic Path: ",
    "Cyclic Critical Path: ",
    "IssueCycles=",
    "ACYCLIC LATENCY LIMIT",
    "Move SU(",
    "Checking pending node SU(",
    "Top Cluster: ",
    "Bot Cluster: ",
    "Try  SU(",
    "Latency limited both directions",
    "RemainingLimit: ",
    "TopQ.A ",
    "BotQ.A ",
    "Ready @",
    "Cycle: ",
    "Retired: ",
    "Executed: ",
    "Critical: ",
    "ExpectedLatency: ",
    "- Latency limited.",
    "- Resource limited.",
    "*** Critical resource ",
    "*** Max MOps ",
    "*** Stall until: ",
    "Resource conflict: ",
    "Bump cycle to ",
    "Rescheduling physreg copy",
    "Fixup kills for ",
    // Around dumps.
    "********** INTERVALS ",
    "********** MACHINEINSTRS ",
    "RegMasks:",
    "*** IR Pass ",
    "Printing <null> Function",
    "===-------",
    // What limpid adds to LLVM's trace of the scheduler.
    "Region ",
    "Estimated cycles: ",
    "Peak pressure ",
];

pub(super) fn is_known(line: &str) -> bool {
    let line = line.trim_ascii_start();
    let Some(first) = line.as_bytes().first() else { return true };
    STARTS.iter().any(|start| start.as_bytes()[0] == *first && line.starts_with(start))
        || is_resource_use(line)
        || is_live_interval(line)
}

/// `SBPort015 +1x4u`
fn is_resource_use(line: &str) -> bool {
    let amounts = line.split_once(" +").and_then(|(_, rest)| rest.strip_suffix('u')?.split_once('x'));
    amounts.is_some_and(|(cycles, units)| cycles.parse::<u32>().and(units.parse::<u32>()).is_ok())
}

/// `%3 [400r,544r:0) 0@400r`, or `%4 EMPTY`.
fn is_live_interval(line: &str) -> bool {
    let Some((_, ranges)) = line.split_once(' ') else { return false };
    let first_slot = ranges.strip_prefix('[').and_then(super::leading_number::<u32>);
    ranges.starts_with("EMPTY") || first_slot.is_some_and(|(_, rest)| rest.starts_with(['B', 'e', 'r', 'd']))
}

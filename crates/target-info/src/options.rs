//! The options that reach the code generator. What is only to be printed is the observer's business, not here.

use std::path::PathBuf;

use limpid_platform::Platform;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum OptLevel {
    O0,
    O1,
    #[default]
    O2,
    O3,
}

/// How one function goes through the DAG and the machine passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Optimizing,
    /// Only what it takes to get correct code.
    Plain,
    /// Plain, for code that the fast tier splices into its own. It is entered with the stack aligned as at a call site,
    /// leaves the frame pointer alone, has no unwind rules, and falls out of its end in place of returning.
    Snippet,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum RelocationModel {
    #[default]
    Static,
    Pic,
}

/// Which functions keep a frame pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FramePointer {
    All,
    NonLeaf,
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AsmSyntax {
    #[default]
    Att,
    Intel,
}

/// The end of a region from which the scheduler picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    TopDown,
    BottomUp,
    Bidirectional,
}

/// `-fast-isel-skip`: instructions that the fast selector must treat as misses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum FastIselSkip {
    #[default]
    Nothing,
    All,
    /// Spelt as in the counters' names: `Add`, `ShuffleVector`.
    Opcodes(Vec<String>),
}

impl FastIselSkip {
    pub fn contains(&self, opcode: &str) -> bool {
        match self {
            Self::Nothing => false,
            Self::All => true,
            Self::Opcodes(names) => names.iter().any(|name| name == opcode),
        }
    }
}

/// The `-misched` flags. `None` leaves the choice to the target and the CPU model.
#[derive(Clone, Debug)]
pub struct SchedulerOptions {
    /// `-enable-misched`.
    pub pre_ra: bool,
    /// `-enable-post-misched`.
    pub post_ra: Option<bool>,
    pub pre_ra_direction: Option<Direction>,
    pub post_ra_direction: Option<Direction>,
    /// `-misched-cutoff`: picks for each function.
    pub cutoff: Option<u32>,
    pub only_function: Option<String>,
    pub only_block: Option<u32>,
    /// `-misched-regpressure`.
    pub register_pressure: bool,
    pub cluster: bool,
    /// `-misched-limit`: the longest list of available nodes.
    pub ready_limit: Option<u32>,
    /// `-verify-misched`.
    pub verify: bool,
}

impl Default for SchedulerOptions {
    fn default() -> Self {
        Self {
            pre_ra: true,
            post_ra: None,
            pre_ra_direction: None,
            post_ra_direction: None,
            cutoff: None,
            only_function: None,
            only_block: None,
            register_pressure: true,
            cluster: true,
            ready_limit: None,
            verify: false,
        }
    }
}

/// `-start-after`, `-stop-after` and `-run-pass`.
#[derive(Clone, Debug, Default)]
pub struct PassRange {
    pub start_after: Option<String>,
    pub stop_after: Option<String>,
    pub only: Vec<String>,
}

impl PassRange {
    /// Whether the output is machine IR.
    pub fn stops_early(&self) -> bool {
        self.stop_after.is_some() || !self.only.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub platform: Platform,
    pub level: OptLevel,
    pub relocation_model: RelocationModel,
    /// `-mcpu`, or empty. `native` is the target's to resolve.
    pub cpu: String,
    /// Every `-mattr`, joined by commas.
    pub features: String,
    /// `-mtune`, which overrides every other choice of scheduling model.
    pub tune_cpu: Option<String>,
    /// `-frame-pointer`. As in `llc`, it applies to functions that have no `"frame-pointer"` attribute.
    pub frame_pointer: Option<FramePointer>,
    /// `-tailcallopt`: `fastcc` behaves as `tailcc`.
    pub guaranteed_tail_calls: bool,
    /// Of assembly output, and of the module's own assembly.
    pub asm_syntax: AsmSyntax,
    /// Where `.include` and `.incbin` look, in order. With none, they are errors.
    pub include_folders: Vec<PathBuf>,
    /// `-function-sections`.
    pub function_sections: bool,
    /// `-fast-isel`. `None` is on at `-O0` and for `optnone` functions.
    pub fast_isel: Option<bool>,
    pub fast_isel_skip: FastIselSkip,
    /// `-verify-machineinstrs`: run the checkers after each pass.
    pub verify_machine_code: bool,
    pub scheduler: SchedulerOptions,
    pub passes: PassRange,
    /// The module flag `PIE Level`: the code is not for a shared library.
    pub executable: bool,
    /// The module flag `RtLibUseGOT`.
    pub libcalls_through_got: bool,
    /// The module flag `cf-protection-branch` or `branch-target-enforcement`: indirect branches land on marks.
    pub branch_protection: bool,
    /// In the medium code model: the size above which a variable may lie anywhere in the address space.
    pub large_data_threshold: Option<u64>,
    /// The module flags `probe-stack` and `stack-probe-size`, for functions that do not say.
    pub probes_stack: bool,
    pub stack_probe_size: Option<u64>,
    /// From the module flags of older IR, for functions that do not say.
    pub return_signing: crate::ReturnSigning,
}

impl Options {
    /// Whether a function goes through the fast selector.
    pub fn uses_fast_isel(&self, optnone: bool) -> bool {
        self.fast_isel.unwrap_or(optnone || self.level == OptLevel::O0)
    }

    pub fn is_pic(&self) -> bool {
        self.relocation_model == RelocationModel::Pic
    }
}

//! The one table of properties: each one's name, meaning and column.
//!
//! The first 49 are LLVM's, in its order and with its quirks, and never change. New columns go at the end.

use std::sync::LazyLock;

use limpid_ir::Opcode;

/// The version of the JSON, CSV and Parquet tables. It changes only if a column's name or meaning does.
pub const FORMAT_VERSION: u32 = 1;

/// A column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Property(u8);

/// The first so many columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Set {
    /// The 9 that LLVM always gives.
    #[default]
    Basic,
    /// The 49 of `-enable-detailed-function-properties`.
    Detailed,
    /// Those and limpid's own.
    Extended,
}

/// What a property's total is divided by, to compare corpora of different sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Per {
    Function,
    Block,
    Instruction,
    Operand,
}

macro_rules! properties {
    ($($constant:ident $name:literal $per:ident $meaning:literal;)*) => {
        const NAMED: &[(&str, Per, &str)] = &[$(($name, Per::$per, $meaning)),*];
        properties!(@number 0; $($constant)*);
    };
    (@number $index:expr; $first:ident $($rest:ident)*) => {
        pub const $first: Property = Property($index);
        properties!(@number $first.0 + 1; $($rest)*);
    };
    (@number $index:expr;) => {};
}

properties! {
    BLOCKS "BasicBlockCount" Function "Blocks that the entry reaches. No property looks inside any other.";
    CONDITIONAL_TARGETS "BlocksReachedFromConditionalInstruction" Block "Edges that leave a conditional br or a switch.";
    USES "Uses" Function "Operands that name the function, and 1 more unless it is internal or private.";
    CALLS_TO_DEFINED "DirectCallsToDefinedFunctions" Instruction "Calls and invokes of a function with a body.";
    LOADS "LoadInstCount" Instruction "Loads, atomic ones too.";
    STORES "StoreInstCount" Instruction "Stores, atomic ones too.";
    MAX_LOOP_DEPTH "MaxLoopDepth" Function "The deepest nesting of natural loops.";
    TOP_LEVEL_LOOPS "TopLevelLoopCount" Function "Natural loops that are in no other.";
    INSTRUCTIONS "TotalInstructionCount" Function "Instructions, without debug records and pseudo-probes.";

    ONE_SUCCESSOR "BasicBlocksWithSingleSuccessor" Block "Blocks that one edge leaves.";
    TWO_SUCCESSORS "BasicBlocksWithTwoSuccessors" Block "Blocks that two edges leave.";
    MANY_SUCCESSORS "BasicBlocksWithMoreThanTwoSuccessors" Block "Blocks that more edges leave.";
    ONE_PREDECESSOR "BasicBlocksWithSinglePredecessor" Block "Blocks that one edge enters, even an unreachable one.";
    TWO_PREDECESSORS "BasicBlocksWithTwoPredecessors" Block "Blocks that two edges enter.";
    MANY_PREDECESSORS "BasicBlocksWithMoreThanTwoPredecessors" Block "Blocks that more edges enter.";
    BIG_BLOCKS "BigBasicBlocks" Block "Blocks by whose end the function has had over 500 instructions.";
    MEDIUM_BLOCKS "MediumBasicBlocks" Block "Other blocks by whose end it has had over 15.";
    SMALL_BLOCKS "SmallBasicBlocks" Block "The remaining blocks.";
    CASTS "CastInstructionCount" Instruction "Casts.";
    FLOAT_RESULTS "FloatingPointInstructionCount" Instruction "Instructions whose result is exactly float.";
    INT_RESULTS "IntegerInstructionCount" Instruction "Instructions whose result is one integer.";
    INT_OPERANDS "ConstantIntOperandCount" Operand "Integer constants, without the cases of a switch.";
    FLOAT_OPERANDS "ConstantFPOperandCount" Operand "Floating-point constants.";
    CONSTANT_OPERANDS "ConstantOperandCount" Operand "Other constants: null, undef, vectors, expressions.";
    INSTRUCTION_OPERANDS "InstructionOperandCount" Operand "Results of instructions.";
    BLOCK_OPERANDS "BasicBlockOperandCount" Operand "Blocks that terminators name.";
    GLOBAL_OPERANDS "GlobalValueOperandCount" Operand "Globals, callees included.";
    ASM_OPERANDS "InlineAsmOperandCount" Operand "Inline assembly.";
    ARGUMENT_OPERANDS "ArgumentOperandCount" Operand "The function's arguments.";
    UNKNOWN_OPERANDS "UnknownOperandCount" Operand "Metadata.";
    CRITICAL_EDGES "CriticalEdgeCount" Block "Edges that are one of several both where they start and where they end.";
    EDGES "ControlFlowEdgeCount" Block "Edges, with repeats.";
    JUMPS "UnconditionalBranchCount" Instruction "br with one target.";
    CONDITIONAL_BRANCHES "ConditionalBranchCount" Instruction "br with two targets.";
    BRANCHES "BranchInstructionCount" Instruction "br of either kind.";
    BRANCH_TARGETS "BranchSuccessorCount" Block "Edges that leave a br.";
    SWITCHES "SwitchInstructionCount" Instruction "Switches.";
    SWITCH_TARGETS "SwitchSuccessorCount" Block "Edges that leave a switch.";
    INTRINSIC_CALLS "IntrinsicCount" Instruction "Calls of llvm.*. This and LLVM's other Call columns leave out invokes.";
    DIRECT_CALLS "DirectCallCount" Instruction "Calls of a constant or of inline assembly.";
    INDIRECT_CALLS "IndirectCallCount" Instruction "Other calls.";
    INT_CALLS "CallReturnsIntegerCount" Instruction "Calls that return an integer.";
    FLOAT_CALLS "CallReturnsFloatCount" Instruction "Calls that return a float of any width.";
    POINTER_CALLS "CallReturnsPointerCount" Instruction "Calls that return a pointer.";
    INT_VECTOR_CALLS "CallReturnsVectorIntCount" Instruction "Calls that return a vector of integers.";
    FLOAT_VECTOR_CALLS "CallReturnsVectorFloatCount" Instruction "Calls that return a vector of floats.";
    POINTER_VECTOR_CALLS "CallReturnsVectorPointerCount" Instruction "Calls that return a vector of pointers.";
    LONG_CALLS "CallWithManyArgumentsCount" Instruction "Calls with over 4 arguments.";
    CALLS_WITH_POINTER "CallWithPointerArgumentCount" Instruction "Calls with a pointer among their arguments.";

    OWN_BIG_BLOCKS "BigBlocksByOwnSize" Block "Blocks of over 500 instructions.";
    OWN_MEDIUM_BLOCKS "MediumBlocksByOwnSize" Block "Other blocks of over 15.";
    OWN_SMALL_BLOCKS "SmallBlocksByOwnSize" Block "The remaining blocks.";
    ANY_FLOAT_RESULTS "AnyFloatInstructionCount" Instruction "Instructions whose result is one float of any width.";
    FLOAT_VECTOR_RESULTS "FloatVectorInstructionCount" Instruction "Instructions whose result is a vector of floats.";
    CALL_SITES "CallSiteCount" Instruction "call, invoke and callbr.";
    DIRECT_CALL_SITES "DirectCallSiteCount" Instruction "Those whose callee is a constant or inline assembly.";
    INDIRECT_CALL_SITES "IndirectCallSiteCount" Instruction "The others.";
}

/// The number of columns: the named ones, and then one for each opcode.
pub const COUNT: usize = NAMED.len() + Opcode::ALL.len();

/// What a narrow table calls the basic properties.
const HEADINGS: [&str; 9] = ["blocks", "cond", "uses", "calls", "loads", "stores", "depth", "loops", "insts"];

impl Property {
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The count of one opcode's instructions.
    #[inline]
    pub fn of_opcode(opcode: Opcode) -> Property {
        Property(NAMED.len() as u8 + opcode as u8)
    }

    /// The property `steps` columns on, in a run such as one, two and many successors.
    #[inline]
    pub(crate) fn plus(self, steps: usize) -> Property {
        Property(self.0 + steps as u8)
    }

    fn row(self) -> (&'static str, Per, &'static str) {
        static OPCODES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
            let row =
                |opcode: &Opcode| (format!("Opcode{}Count", opcode.name()), format!("Each {}.", opcode.spelling()));
            Opcode::ALL.iter().map(row).collect()
        });
        NAMED.get(self.index()).copied().unwrap_or_else(|| {
            let (name, meaning) = &OPCODES[self.index() - NAMED.len()];
            (name, Per::Instruction, meaning)
        })
    }

    pub fn name(self) -> &'static str {
        self.row().0
    }

    pub fn per(self) -> Per {
        self.row().1
    }

    pub fn meaning(self) -> &'static str {
        self.row().2
    }

    /// A short name, if it has one, and else its name.
    pub fn heading(self) -> &'static str {
        HEADINGS.get(self.index()).copied().unwrap_or_else(|| self.name())
    }

    /// The property with this name or heading, in any case.
    pub fn find(name: &str) -> Option<Property> {
        Set::Extended
            .properties()
            .find(|each| [each.name(), each.heading()].iter().any(|own| own.eq_ignore_ascii_case(name)))
    }
}

impl Set {
    pub fn new(detailed: bool, extended: bool) -> Set {
        match (detailed, extended) {
            (_, true) => Set::Extended,
            (true, false) => Set::Detailed,
            (false, false) => Set::Basic,
        }
    }

    /// The smallest set that has `property`.
    pub fn holding(property: Property) -> Set {
        Set::new(property >= ONE_SUCCESSOR, property >= OWN_BIG_BLOCKS)
    }

    pub fn properties(self) -> impl ExactSizeIterator<Item = Property> + Clone {
        let end = match self {
            Set::Basic => ONE_SUCCESSOR.0,
            Set::Detailed => OWN_BIG_BLOCKS.0,
            Set::Extended => COUNT as u8,
        };
        (0..end).map(Property)
    }
}

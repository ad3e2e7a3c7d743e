//! What the DAG's stages ask of a target. Defaults suit a plain load-store machine.

use limpid_mc::{PhysReg, RegSet};
use limpid_target::Error;

use super::graph::{AsmRegisters, Dag, Extension, InlineAsm, MemRef, NodeId, Op, Val, Vals, Vt, VtSet};

/// What the legalizer does with an operation on a legal type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Action {
    /// The selection rules cover it.
    Legal,
    /// Do it in a wider type.
    Promote,
    /// Rewrite it with simpler operations.
    Expand,
    LibCall,
    /// Ask [`Lowering::lower`].
    Custom,
}

/// How far legalization has come, which bounds what a combine may make.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Level {
    /// Anything may be made.
    Initial,
    /// Only legal types may be made.
    LegalTypes,
    /// Only legal operations on legal types may be made.
    Legal,
}

/// `global + base + index * scale + offset`.
#[derive(Clone, Copy, Default, Debug)]
pub struct AddressMode {
    /// A global that `GLOBAL_ADDRESS` can name.
    pub has_global: bool,
    pub has_base: bool,
    /// 0 if there is no index.
    pub scale: i64,
    pub offset: i64,
}

/// What one letter, or one `{name}`, of an inline assembly constraint allows.
#[derive(Clone, Copy, Debug)]
pub enum AsmConstraint {
    /// A register, which carries the value as this legal type.
    Register(AsmRegisters, Vt),
    Memory,
    /// An integer within these bounds.
    Immediate {
        min: i64,
        max: i64,
    },
    /// A pattern of at most this many bits. Unlike an integer, a narrow one is extended with zeros.
    Bits(u32),
    /// An output that is a condition of the flags: see [`Lowering::asm_flag_output`].
    Flags,
    /// A register of a floating-point stack, at this depth or at any: see [`Lowering::asm_with_stack`].
    Stack(Option<u8>),
}

/// An operand of inline assembly that belongs on the floating-point stack. The node has it in memory.
#[derive(Clone, Copy, Debug)]
pub struct StackOperand {
    /// The `N` of its `$N`.
    pub number: usize,
    pub depth: Option<u8>,
    pub vt: Vt,
    pub is_output: bool,
    /// An input that the assembly pops or overwrites.
    pub is_consumed: bool,
}

/// What `llvm.init.trampoline` writes: code that puts a value in the register of `nest`, and jumps to a function.
pub struct Trampoline {
    /// The fixed parts, each an offset, a type and its bits.
    pub code: &'static [(u64, Vt, u64)],
    pub function_offset: u64,
    pub nest_offset: u64,
    /// How many bytes the instruction cache must be told of.
    pub flushed_bytes: i64,
}

/// A target, with the features of the function that is being compiled.
pub trait Lowering {
    /// The rules, and what they need to run.
    fn selection(&self) -> &dyn super::select::Selection;

    fn conventions(&self) -> &dyn super::Conventions;

    /// The types that registers hold.
    fn legal_types(&self) -> VtSet;

    /// The type of scalar booleans. It is legal, and the builder keeps every scalar `i1` in it.
    fn bool_type(&self) -> Vt;

    /// The type of scalar shift amounts. It is legal.
    fn shift_amount_type(&self) -> Vt;

    /// What to do with a generic operation on a legal type.
    fn action(&self, op: Op, vt: Vt) -> Action;

    /// Whether one instruction loads a `memory` and widens it to the legal type `vt`.
    fn has_extending_load(&self, _extension: Extension, vt: Vt, memory: Vt) -> bool {
        vt.is_small_int() && matches!(memory, Vt::I8 | Vt::I16 | Vt::I32)
    }

    /// Whether one instruction stores the low `memory` of the legal type `vt`.
    fn has_truncating_store(&self, vt: Vt, memory: Vt) -> bool {
        vt.is_small_int() && matches!(memory, Vt::I8 | Vt::I16 | Vt::I32)
    }

    /// Rewrites a node whose action is [`Action::Custom`], and gives a value for each of its results. Its own results
    /// mean that it is legal as it is; `None` asks for the generic expansion.
    fn lower(&self, dag: &mut Dag, node: NodeId) -> Result<Option<Vals>, Error>;

    /// The opcodes that [`Lowering::combine`] wants to see, besides the target's own.
    fn combined_ops(&self) -> &'static [Op] {
        &[]
    }

    /// A better form of `node`: the combine's name for dumps, and a value for each result.
    fn combine(&self, _dag: &mut Dag, _node: NodeId, _level: Level) -> Option<(&'static str, Vals)> {
        None
    }

    /// The name in dumps of one of the target's nodes, such as `X86ISD::CMP`.
    fn op_name(&self, op: Op) -> &'static str;

    /// The bits of a target node's integer result, or of each of its lanes, that are always zero.
    fn known_zero_bits(&self, _dag: &Dag, _value: Val) -> u64 {
        0
    }

    /// Whether one instruction can reach this address for an access of type `vt`.
    fn is_legal_address(&self, mode: AddressMode, vt: Vt) -> bool;

    /// Whether a loop is better off stepping a pointer than adding a base and a counter where no address can.
    fn steps_pointers(&self) -> bool {
        false
    }

    /// Whether a shuffle is about as cheap as one instruction, so that two others may be merged into it.
    fn is_cheap_shuffle(&self, _vt: Vt, _mask: &[i32]) -> bool {
        false
    }

    /// The widest type for copying and filling memory.
    fn widest_memory_type(&self) -> Vt {
        Vt::V2I64
    }

    /// Whether a load or store that is wider than its alignment may fault. The target then lowers both with
    /// [`split_misaligned`](super::legalize::split_misaligned).
    fn has_strict_alignment(&self) -> bool {
        false
    }

    /// Whether the target does this atomic operation on this integer type. If not, a read-modify-write becomes a loop
    /// around `ATOMIC_CMP_SWAP`, and the rest become library calls.
    fn has_atomic(&self, op: Op, vt: Vt, result_is_used: bool) -> bool;

    /// Lowers a call of a target intrinsic such as `llvm.x86.sse2.pmadd.wd`, and gives its results. `arguments` and
    /// `results` have the IR's types. `chain` comes after every earlier access; a node with effects must update it.
    fn lower_intrinsic(
        &self,
        dag: &mut Dag,
        name: &str,
        chain: &mut Val,
        arguments: &[Val],
        results: &[Vt],
    ) -> Result<Vals, Error>;

    /// Takes a call's next result from its `Location::Special`. It is called once for each, used or not.
    fn receive_special(&self, _dag: &mut Dag, _chain: &mut Val, _vt: Vt) -> Result<Val, Error> {
        Err(Error::internal("this target has no special locations"))
    }

    /// Puts one of the function's results in its `Location::Special`.
    fn send_special(&self, _dag: &mut Dag, _chain: &mut Val, _value: Val) -> Result<(), Error> {
        Err(Error::internal("this target has no special locations"))
    }

    /// The registers in which a landing pad finds the exception and its selector.
    fn exception_registers(&self) -> [PhysReg; 2];

    /// What a constraint code (`r`, `x`, `Yz`, `{eax}`, `{@ccz}`) means for a value of type `vt`, if it suits it.
    /// The codes that all targets share (`m`, `o`, `i`, `n`, `s`, `X`, `g`, digits) are not asked about.
    fn asm_constraint(&self, code: &str, vt: Vt) -> Option<AsmConstraint>;

    /// For an output `{@ccCOND}`: the text that, appended to the template, leaves the condition as a boolean in the
    /// register that is `$operand`.
    fn asm_flag_output(&self, _code: &str, _operand: usize, _intel_syntax: bool) -> Option<String> {
        None
    }

    /// An AT&T template, with what moves `operands` between their memory and the stack around it.
    fn asm_with_stack(&self, template: &[u8], _operands: &[StackOperand]) -> Vec<u8> {
        template.to_vec()
    }

    fn trampoline(&self) -> &'static Trampoline;

    /// If `name` is a system register: the assembly that reads it into `$0`, or that writes `$0` to it.
    fn system_register_access(&self, _name: &str, _writes: bool) -> Option<InlineAsm> {
        None
    }

    /// The registers that a name in a clobber or in `llvm.read_register` stands for; none for a name that means
    /// nothing to the allocator (`dirflag`, `fpsr`).
    fn named_registers(&self, name: &str) -> RegSet;
}

impl dyn Lowering + '_ {
    #[inline]
    pub fn is_legal_type(&self, vt: Vt) -> bool {
        self.legal_types().contains(vt)
    }

    /// Whether an access is aligned well enough to be one instruction.
    #[inline]
    pub fn allows_access(&self, mem: &MemRef) -> bool {
        mem.align >= mem.vt.bytes() || !self.has_strict_alignment()
    }

    /// Whether the type is legal and the rules cover the operation.
    pub fn is_legal(&self, op: Op, vt: Vt) -> bool {
        self.is_legal_type(vt) && self.action(op, vt) == Action::Legal
    }

    /// Whether the type is legal and the target has its own way to do the operation.
    pub fn is_legal_or_custom(&self, op: Op, vt: Vt) -> bool {
        self.is_legal_type(vt) && matches!(self.action(op, vt), Action::Legal | Action::Custom)
    }
}

//! Machine IR: a function as target instructions over virtual registers.
//!
//! What instruction selection must hand over:
//! - SSA form. A virtual register has one definition, which dominates its uses; it may be created before that. A tied
//!   input is just a use. `PHI`s open a block, with one pair for each predecessor (repeats are harmless).
//! - Block 0 is the entry, and has no predecessors. Nothing falls through: a block ends in an unconditional jump, a
//!   return or a tail call, or has no successors. Conditional branches come directly before the jump.
//! - Physical registers appear only in `COPY`s and constants beside the instruction that needs them, and as that
//!   instruction's operands or implicit registers. They are never live across blocks, except for arguments at the top
//!   of the entry and the exception at the top of a landing pad. The stack and frame pointers may be read anywhere.
//! - The flags are never live across blocks, and nothing that writes them is between a producer and its consumers.
//! - A call lists, after its described operands, a `Use` for each argument register, a `Def` for each result register
//!   and its [`Operand::clobbers`], and last any [`Operand::partial_clobbers`]; a return lists a `Use` for each result
//!   register. Stack arguments are stored at offsets from the stack pointer, between `CALL_FRAME_SETUP` and
//!   `CALL_FRAME_DESTROY`.
//! - An `invoke` is a call with an [`Operand::Unwind`], at most one to a block, whose pad is among the block's
//!   successors. Whatever the pad reads (its `PHI`s' inputs too) is defined before the call.
//! - A jump through a table is in the block that names the table.
//! - An `asm goto` is an `INLINEASM` with [`Operand::Block`]s, which are among the block's successors.

mod effects;
mod flow;
mod frame;
mod function;
mod inst;
mod operand;
mod origins;
mod print;
mod tables;

pub use effects::{DefsUses, OpcodeFacts};
pub use flow::Flow;
pub use frame::{Frame, FrameObject, ObjectData, ObjectKind, Unwind};
pub use function::{BlockData, Edge, MBlock, MachineFunction, RegData};
pub use inst::{InstData, MInst, MemBase, MemFlags, MemRef, Substitution};
pub use operand::{Address, Base, Operand, Reg, RegNames, Symbol, SymbolKind, Via};
pub use origins::{RegOrigin, RegOrigins};
pub use print::{Printer, quoted};
pub use tables::{AsmArgument, ConstantPool, InlineAsm, Variable, VariableValue};

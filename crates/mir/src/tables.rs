//! What a function keeps beside its instructions: constants, inline assembly and source variables.

use std::hash::BuildHasher;

use limpid_mc::{PhysReg, RegSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{FrameObject, MBlock, MInst, Reg, Symbol, SymbolKind, Via};

/// Read-only bytes. Equal constants share an entry.
#[derive(Debug, Default)]
pub struct ConstantPool {
    bytes: Vec<u8>,
    entries: Vec<ConstantEntry>,
    by_hash: FxHashMap<u64, u32>,
}

#[derive(Clone, Copy, Debug)]
struct ConstantEntry {
    start: usize,
    len: usize,
    align_log2: u8,
}

impl ConstantPool {
    pub(super) fn clear(&mut self) {
        for entry in self.entries.drain(..) {
            self.by_hash.remove(&FxBuildHasher.hash_one(&self.bytes[entry.start..][..entry.len]));
        }
        self.bytes.clear();
    }

    /// The symbol of a constant with these bytes and at least this alignment.
    pub fn add(&mut self, bytes: &[u8], align_log2: u8) -> Symbol {
        let fresh = self.entries.len() as u32;
        let mut index = *self.by_hash.entry(FxBuildHasher.hash_one(bytes)).or_insert(fresh);
        if index == fresh || self.bytes(index) != bytes {
            index = fresh;
            self.entries.push(ConstantEntry { start: self.bytes.len(), len: bytes.len(), align_log2 });
            self.bytes.extend_from_slice(bytes);
        }
        let entry = &mut self.entries[index as usize];
        entry.align_log2 = entry.align_log2.max(align_log2);
        Symbol::new(SymbolKind::Constant(index), Via::Direct)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn bytes(&self, index: u32) -> &[u8] {
        let entry = self.entries[index as usize];
        &self.bytes[entry.start..][..entry.len]
    }

    pub fn align_log2(&self, index: u32) -> u8 {
        self.entries[index as usize].align_log2
    }
}

/// The text of an `INLINEASM`, whose last operand is its index in [`super::MachineFunction::inline_asm`].
///
/// The instruction's operands are registers (virtual, or physical with `COPY`s around), addresses, immediates,
/// symbols, blocks and one `Clobbers`, in any order.
#[derive(Clone, Debug, Default)]
pub struct InlineAsm {
    /// As in the IR, with `$0` and `${1:k}` still in it.
    pub template: Vec<u8>,
    pub intel_syntax: bool,
    /// What `$0`, `$1`… stand for.
    pub arguments: Vec<AsmArgument>,
}

#[derive(Clone, Copy, Debug)]
pub struct AsmArgument {
    /// An index into the instruction's operands.
    pub operand: u8,
    /// The bytes of the IR value, which decide a register's default spelling.
    pub size: u8,
    /// If it is a virtual register: those that its constraint allows.
    pub allowed: RegSet,
}

/// What a debug record says a source variable is. It is no use of a register, and never changes the code.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// The record's index among the function's debug records.
    pub record: u32,
    /// The bytes of the value.
    pub size: u8,
    pub value: VariableValue,
}

/// Selection gives one of the first two. A virtual register becomes one of the others before SSA form is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VariableValue {
    /// The address of a frame object.
    Frame(FrameObject),
    Reg(Reg),
    /// What the instruction writes to its first operand.
    ResultOf(MInst),
    /// What is in the register after the instruction.
    After(MInst, PhysReg),
    /// What is in the register when the block starts.
    AtStart(MBlock, Reg),
}

impl VariableValue {
    pub fn rename(&mut self, rename: impl FnOnce(Reg) -> Reg) {
        if let VariableValue::Reg(reg) | VariableValue::AtStart(_, reg) = self {
            *reg = rename(*reg);
        }
    }
}

//! One node of the DAG, and the handles that name nodes and their results.

use super::{Cond, Extension, Op, Ordering, Vt};

/// A node's number in its DAG. Numbers are given in order of creation and never reused within a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct NodeId(pub u32);

impl NodeId {
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The node's first result.
    #[inline]
    pub const fn value(self) -> Val {
        self.result(0)
    }

    #[inline]
    pub const fn result(self, number: usize) -> Val {
        Val(self.0 << Val::RESULT_BITS | number as u32)
    }
}

/// One result of a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Val(pub(super) u32);

impl Val {
    const RESULT_BITS: u32 = 6;
    pub const MAX_RESULTS: usize = 1 << Val::RESULT_BITS;
    pub const MAX_NODES: usize = (1 << (32 - Val::RESULT_BITS)) - 1;
    /// The chain at the start of the block.
    pub const ENTRY: Val = Val(0);
    /// No value, for side tables.
    pub const NONE: Val = Val(u32::MAX);

    #[inline]
    pub const fn node(self) -> NodeId {
        NodeId(self.0 >> Val::RESULT_BITS)
    }

    /// Which of the node's results this is.
    #[inline]
    pub const fn number(self) -> usize {
        self.0 as usize & (Val::MAX_RESULTS - 1)
    }
}

impl From<Val> for NodeId {
    #[inline]
    fn from(value: Val) -> NodeId {
        value.node()
    }
}

impl std::fmt::Debug for Val {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.number() {
            0 => write!(f, "t{}", self.node().0),
            number => write!(f, "t{}:{number}", self.node().0),
        }
    }
}

bitflags::bitflags! {
    /// What the IR promised about an operation. Equal nodes share the promises that both made.
    #[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
    pub struct NodeFlags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        /// The operands of an `OR` share no set bit, so it is also an `ADD`.
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const NNAN = 1 << 5;
        const NINF = 1 << 6;
        const NSZ = 1 << 7;
        const ARCP = 1 << 8;
        const CONTRACT = 1 << 9;
        const AFN = 1 << 10;
        const REASSOC = 1 << 11;
    }
}

/// How a thread-local variable is reached.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TlsModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

/// An operation. Its operands, further result types and uses are read through the `Dag`.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub flags: NodeFlags,
    /// The type of result 0.
    pub vt: Vt,
    /// Payload, as the opcode says.
    pub data: u64,
    /// Payload, as the opcode says. In a node that has a memory reference, it is the reference's index.
    pub aux: u32,
    /// The IR instruction that this node came from, or [`Node::NO_ORIGIN`].
    pub origin: u32,
    /// The place in the block's source order. A replacement takes the place of what it replaces.
    pub order: u32,
    pub(super) first_operand: u32,
    pub(super) operand_count: u16,
    pub(super) result_count: u8,
    pub(super) marks: u8,
    /// Where all result types are in the type pool, if there are several.
    pub(super) first_type: u32,
    pub(super) first_use: u32,
    /// Operand slots that name result 0.
    pub(super) value_uses: u32,
}

impl Node {
    pub const NO_ORIGIN: u32 = u32::MAX;
    pub const MAX_OPERANDS: usize = u16::MAX as usize;
    pub(super) const HAS_MEMORY: u8 = 1;
    pub(super) const HAS_CHAIN: u8 = 2;
    /// An operand changed since the node was entered in the table of equal nodes.
    pub(super) const STALE: u8 = 4;

    #[inline]
    pub fn operand_count(&self) -> usize {
        usize::from(self.operand_count)
    }

    #[inline]
    pub fn result_count(&self) -> usize {
        usize::from(self.result_count)
    }

    #[inline]
    pub fn has_memory(&self) -> bool {
        self.marks & Node::HAS_MEMORY != 0
    }

    /// Whether the last result is a chain.
    #[inline]
    pub fn has_chain(&self) -> bool {
        self.marks & Node::HAS_CHAIN != 0
    }

    /// The condition of a `SETCC` or `SETCCCARRY`.
    #[inline]
    pub fn cond(&self) -> Cond {
        Cond::from_bits(self.data as u8)
    }

    /// The type in `data` of an `ASSERT_*`, `SIGN_EXTEND_INREG` or `FP_TO_*_SAT`.
    #[inline]
    pub fn inner_type(&self) -> Vt {
        Vt::from_raw(self.data as u32)
    }

    /// How a `LOAD` widens what it reads.
    #[inline]
    pub fn extension(&self) -> Extension {
        [Extension::None, Extension::Any, Extension::Sign, Extension::Zero][self.data as usize & 3]
    }

    /// The ordering of an `ATOMIC_FENCE`.
    pub fn ordering(&self) -> Ordering {
        use Ordering::*;
        [NotAtomic, Unordered, Monotonic, Acquire, Release, AcquireRelease, SeqCst][self.data as usize]
    }

    /// The model of a `GLOBAL_TLS_ADDRESS`.
    pub fn tls_model(&self) -> TlsModel {
        use TlsModel::*;
        [GeneralDynamic, LocalDynamic, InitialExec, LocalExec][self.data as usize & 3]
    }
}

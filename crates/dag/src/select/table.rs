//! The tables that `limpid-rulegen` writes. `docs/internals/rules.md` describes the rules that they come from.

use limpid_mc::{Opcode, PhysReg};

use crate::graph::{Op, Vt};

/// A start and a length in one of a [`RuleSet`]'s tables.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span(pub u16, pub u8);

impl Span {
    #[inline]
    pub(super) fn range(self) -> std::ops::Range<usize> {
        usize::from(self.0)..usize::from(self.0) + usize::from(self.1)
    }
}

/// All the rules of a target.
pub struct RuleSet {
    pub names: &'static str,
    /// Those of one operation are adjacent, and end with the one for any type.
    pub groups: &'static [Group],
    pub rules: &'static [Rule],
    pub steps: &'static [Step],
    pub actions: &'static [Action],
}

/// The rules for one operation at one type, best first.
pub struct Group {
    pub op: Op,
    /// The type of the first result, or if that holds no data, of the first operand that does.
    pub ty: Option<Vt>,
    pub rules: Span,
}

pub struct Rule {
    pub name: Span,
    /// Feature bits.
    pub needs: u64,
    pub forbids: u64,
    /// What the root must look like: see [`Rule::guard`].
    pub guard: (u32, u32),
    pub steps: Span,
    pub actions: Span,
}

impl Rule {
    /// A mask and the bits under it, which turn most rules away before their first step: the operations of the root's
    /// first two operands, and its kind of access. Target constants count as constants.
    pub const fn guard(first: Option<Op>, second: Option<Op>, access: Option<Access>) -> (u32, u32) {
        let mut mask = 0;
        let mut bits = 0;
        if let Some(op) = first {
            mask = Rule::OP_MASK;
            bits = Rule::op_bits(op);
        }
        if let Some(op) = second {
            mask = mask | Rule::OP_MASK << Rule::OP_BITS;
            bits = bits | Rule::op_bits(op) << Rule::OP_BITS;
        }
        if let Some(access) = access {
            mask = mask | 3 << (2 * Rule::OP_BITS);
            bits = bits | (access as u32) << (2 * Rule::OP_BITS);
        }
        (mask, bits)
    }

    pub(super) const OP_BITS: u32 = 15;
    const OP_MASK: u32 = (1 << Rule::OP_BITS) - 1;

    #[inline(always)]
    pub(super) const fn op_bits(op: Op) -> u32 {
        (if op.0 == Op::TARGET_CONSTANT.0 { Op::CONSTANT.0 } else { op.0 }) as u32
    }
}

/// How much of a value a load or store moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Whole,
    /// A truncating store, or a load whose high bits are undefined.
    Part,
    ZeroExtended,
    SignExtended,
}

/// One test or move of the matcher. The first field is a slot, which holds a value; slot 0 holds the root.
#[derive(Clone, Copy)]
pub enum Step {
    /// Puts an operand, not counting the chain, in the slot of the last field.
    Operand(u8, u8, u8),
    /// The value is the first result of this operation, and has no other user. A load must be able to move.
    Node(u8, Op),
    /// Likewise, with any number of users.
    SharedNode(u8, Op),
    Type(u8, Vt),
    /// The type in memory, or else the node's inner type.
    NarrowType(u8, Vt),
    Data(u8, u32),
    /// An inner load is of this kind.
    Access(u8, Access),
    Same(u8, u8),
    /// A constant in this range, sign-extended. It becomes an immediate.
    Integer(u8, i64, i64),
    /// The target recognizes the value, and says what operand it becomes.
    Matcher(u8, u8),
    /// Makes the slot the next of the rule's inputs.
    Keep(u8),
}

/// One step of emission. The first kinds push an argument, and the others take all that were pushed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Input(u8),
    /// The result of the rule's n-th `Emit`.
    Temporary(u8),
    Integer(i32),
    Register(PhysReg),
    /// The root's `data`, as an immediate.
    Data,
    /// The root's `aux`, as a block.
    Block,
    /// The address of the jump table that is the root's `aux`.
    Table,
    /// An instruction whose result is a temporary of this type, or of the root's.
    Emit(Opcode, Option<Vt>),
    /// An instruction whose results are the root's.
    Finish(Opcode),
    /// A copy into a physical register.
    Set(PhysReg),
    /// The arguments are the root's results.
    Yield,
}

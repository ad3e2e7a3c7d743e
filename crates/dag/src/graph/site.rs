//! The side records of calls, returns and inline assembly: which register each operand and result is in.

use limpid_mc::{PhysReg, Preserved, RegSet};
use smallvec::SmallVec;

use super::{Dag, NodeId, Op, Val, Vt};

/// The registers of a `CALL`, `TAIL_CALL` or `RETURN`.
#[derive(Clone, Default, Debug)]
pub struct Site {
    /// The register of each of the node's last operands.
    pub inputs: SmallVec<[PhysReg; 16]>,
    /// The register of each result but the chain.
    pub outputs: SmallVec<[PhysReg; 8]>,
    /// The registers that a call leaves as they were.
    pub preserved: Preserved,
    /// The size of the stack arguments. If it is not 0, a `CALLSEQ_START` came before.
    pub stack_bytes: u32,
    /// The stack bytes that the callee (for a `RETURN`, this function) pops.
    pub popped_bytes: u32,
    /// The machine block where an `invoke` lands if the callee unwinds.
    pub landing_pad: Option<u32>,
    pub returns_twice: bool,
}

/// The registers that an operand of inline assembly may have.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AsmRegisters {
    Fixed(PhysReg),
    /// Any register of this set.
    Any(RegSet),
}

/// One `$N` of an inline assembly template. `operand` and `result` index the `INLINEASM` node's.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AsmOperand {
    Output {
        result: u8,
        allowed: AsmRegisters,
        early_clobber: bool,
    },
    Input {
        operand: u16,
        allowed: AsmRegisters,
    },
    /// An input in the register of the output that is `$output`.
    Tied {
        operand: u16,
        output: u8,
    },
    /// The node's operand is the address.
    Memory {
        operand: u16,
    },
    /// The node's operand is a `TARGET_CONSTANT`, `GLOBAL_ADDRESS` or `BLOCK_ADDRESS`.
    Immediate {
        operand: u16,
    },
    /// A machine block that `asm goto` may jump to.
    Label {
        block: u32,
    },
}

/// An `INLINEASM` node's template and operands.
#[derive(Clone, Default, Debug)]
pub struct InlineAsm {
    pub template: Vec<u8>,
    pub intel_syntax: bool,
    pub has_side_effects: bool,
    pub aligns_stack: bool,
    pub clobbers_memory: bool,
    pub clobbers: RegSet,
    pub operands: Vec<AsmOperand>,
    /// The IR type of each `$N`, which gives a register's spelling; the node's own types may be wider.
    pub types: Vec<Vt>,
}

impl Dag {
    pub fn site(&self, node: NodeId) -> &Site {
        &self.sites[self[node].aux as usize]
    }

    /// Makes a `CALL`, `TAIL_CALL`, `RETURN`, or a target's node that has a [`Site`].
    pub fn site_node(&mut self, op: Op, types: &[Vt], operands: &[Val], site: Site) -> NodeId {
        self.sites.push(site);
        self.push_node(op, types, operands, 0, self.sites.len() as u32 - 1)
    }

    pub fn asm(&self, node: NodeId) -> &InlineAsm {
        &self.asms[self[node].aux as usize]
    }

    pub fn asm_node(&mut self, types: &[Vt], operands: &[Val], asm: InlineAsm) -> NodeId {
        self.asms.push(asm);
        self.push_node(Op::INLINEASM, types, operands, 0, self.asms.len() as u32 - 1)
    }
}

//! Lowers vector operations to the instructions of SSE2 through AVX2.
//!
//! What is one instruction is in `rules/vector.rules` and `rules/lanes.rules`. What is several is built here, as nodes
//! that name their instruction, or as simpler generic nodes. The rest is left to the generic expansions, which also
//! halve the 256-bit integer operations that AVX lacks.

mod actions;
mod arithmetic;
mod compare;
mod convert;
mod lanes;
mod saturate;
mod shift;
mod shuffle;

use limpid_dag::{Dag, NodeId, Op, Val, Vals, Vt};
use limpid_mc::Opcode;
use limpid_target::Error;

pub use actions::{action, has_extending_load, is_cheap_shuffle, legal_types};
pub use saturate::saturating_pack;

use super::{X86Lowering, nodes};
use crate::isa::{Features, Row};

/// The lowering of one node.
struct Vectors<'a> {
    dag: &'a mut Dag,
    x86: &'a X86Lowering,
}

/// `None` asks for the generic expansion.
pub fn lower(x86: &X86Lowering, dag: &mut Dag, node: NodeId) -> Result<Option<Vals>, Error> {
    let mut vectors = Vectors { dag, x86 };
    Ok(match vectors.dag.op(node) {
        Op::MLOAD | Op::MSTORE => Some(vectors.masked_access(node)),
        _ => vectors.value(node).map(|value| {
            let value = vectors.dag.bitcast(value, vectors.dag[node].vt);
            Vals::from_slice(&[value])
        }),
    })
}

/// The one of `choices` that is for lanes of `bits` bits, counting from 8.
fn by_width<const N: usize>(bits: u32, choices: [Opcode; N]) -> Opcode {
    choices[bits.ilog2() as usize - 3]
}

/// Whether `op` is one of these instructions, or the 256-bit twin of one.
fn is_any(op: Op, opcodes: &[Opcode]) -> bool {
    opcodes.iter().any(|&opcode| op == Op::machine(opcode.0) || op == Op::machine(Row::of(opcode).wide.0))
}

/// The integer vector of the size of `vt` with lanes of `bits` bits.
fn with_lanes(vt: Vt, bits: u32) -> Vt {
    Vt::int(bits).vector(vt.bits() / bits)
}

impl Vectors<'_> {
    /// The node's result, as any type of its size.
    fn value(&mut self, node: NodeId) -> Option<Val> {
        let op = self.dag[node].op;
        let vt = self.dag[node].vt;
        let a = self.dag.operand(node, 0);
        match op {
            Op::BUILD_VECTOR => self.build(node),
            Op::SCALAR_TO_VECTOR => Some(self.scalar_to_vector(node)),
            Op::EXTRACT_VECTOR_ELT => self.extract(node),
            Op::INSERT_VECTOR_ELT => self.insert(node),
            Op::EXTRACT_SUBVECTOR | Op::INSERT_SUBVECTOR | Op::CONCAT_VECTORS => self.halves(node),
            Op::VECTOR_SHUFFLE => Some(self.shuffle_node(node)),
            Op::SIGN_BITS => Some(self.sign_bits(node)),
            Op::VSELECT => self.select(node),
            Op::SETCC if self.dag.vt(a).is_float() => Some(self.compare_floats(node)),
            _ if (Op::SIGN_EXTEND..=Op::FP_ROUND).contains(&op) => self.convert(node),
            Op::VECREDUCE_ADD => self.sum_bytes(node),
            _ if !self.has_integer_unit(vt) => None,
            Op::SETCC => Some(self.compare_integers(node)),
            Op::SHL | Op::SRL | Op::SRA => Some(self.shift(op, a, self.dag.operand(node, 1))),
            _ => self.arithmetic(node),
        }
    }

    fn has(&self, features: Features) -> bool {
        self.x86.features.contains(features)
    }

    /// Whether there are integer instructions for registers of this size.
    fn has_integer_unit(&self, vt: Vt) -> bool {
        vt.bits() == 128 || self.has(Features::AVX2)
    }

    /// An instruction as it is named. Its operands may have any type that lives in the right registers.
    fn exactly(&mut self, opcode: Opcode, vt: Vt, operands: &[Val]) -> Val {
        // Without its casts, a load can be folded.
        let uncast = |&operand: &Val| {
            let source = self.dag.peek_bitcasts(operand);
            if self.dag.vt(source).is_vector() && self.dag.vt(operand).is_vector() { source } else { operand }
        };
        let operands: Vals = operands.iter().map(uncast).collect();
        super::machine(self.dag, opcode, vt, &operands)
    }

    /// An instruction, or its 256-bit twin if `vt` is so large.
    fn op(&mut self, opcode: Opcode, vt: Vt, operands: &[Val]) -> Val {
        self.exactly(if vt.bits() == 256 { Row::of(opcode).wide } else { opcode }, vt, operands)
    }

    /// As [`Vectors::op`], with an immediate after the operands.
    fn op_imm(&mut self, opcode: Opcode, vt: Vt, operands: &[Val], immediate: u32) -> Val {
        let mut operands = Vals::from_slice(operands);
        operands.push(self.dag.target_constant(Vt::I32, u64::from(immediate & 0xff)));
        self.op(opcode, vt, &operands)
    }

    /// The same register as a type of any size.
    fn reinterpret(&mut self, value: Val, vt: Vt) -> Val {
        if self.dag.vt(value).bits() == vt.bits() {
            self.dag.bitcast(value, vt)
        } else {
            super::reinterpret(self.dag, value, vt)
        }
    }

    /// A constant whose lane `i` is `lane(i)`.
    fn constants(&mut self, vt: Vt, lane: impl Fn(usize) -> u64) -> Val {
        let lanes: Vec<Val> =
            (0..vt.lanes() as usize).map(|index| self.dag.constant(vt.element(), lane(index))).collect();
        self.dag.node(Op::BUILD_VECTOR, vt, &lanes)
    }

    fn zero(&mut self, like: Vt) -> Val {
        let zero = self.dag.zero(with_lanes(like, 32));
        self.dag.bitcast(zero, like)
    }

    /// The lanes of a constant integer vector; undefined ones are `None`.
    fn constant_lanes(&self, value: Val) -> Option<Vec<Option<u64>>> {
        let mask = self.dag.vt(value).mask();
        let lane = |&lane: &Val| self.dag.as_constant(lane).map(|lane| lane & mask);
        (self.dag.op(value) == Op::BUILD_VECTOR && self.dag.is_constant(value))
            .then(|| self.dag.operands(value).iter().map(lane).collect())
    }

    /// The low or high 128 bits.
    fn half(&mut self, value: Val, index: u32) -> Val {
        let lanes = self.dag.vt(value).lanes() / 2;
        self.dag.extract_subvector(value, index * lanes, lanes)
    }
}

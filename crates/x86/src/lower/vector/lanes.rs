//! Moves scalars and 128-bit halves into and out of vectors.

use limpid_dag::{NodeId, Op, Val, Vt};

use super::shuffle::{Mask, UNDEF};
use super::{Vectors, by_width, nodes};
use crate::isa::{Features, op};

impl Vectors<'_> {
    pub(super) fn build(&mut self, node: NodeId) -> Option<Val> {
        let value = node.value();
        let vt = self.dag[node].vt;
        if self.dag.is_constant(value) {
            return (self.dag.is_zero(value) || self.dag.is_all_ones(value)).then_some(value);
        }
        let scalars = self.dag.operands(node).to_vec();
        if let Some(scalar) = self.dag.splat_value(value) {
            let mask: Mask = scalars.iter().map(|&lane| if lane == scalar { 0 } else { UNDEF }).collect();
            let first = self.dag.node(Op::SCALAR_TO_VECTOR, vt, &[scalar]);
            return Some(self.dag.shuffle(first, first, &mask));
        }
        if let Some(shuffled) = self.as_shuffle(vt, &scalars) {
            return Some(shuffled);
        }
        let (low, high) = scalars.split_at(scalars.len() / 2);
        if vt.bits() == 256 {
            let halves = [low, high].map(|half| self.dag.node(Op::BUILD_VECTOR, vt.half(), half));
            return Some(self.dag.concat(&halves));
        }
        let is_variable = |dag: &limpid_dag::Dag, lane: Val| !dag.is_constant(lane) && !dag.is_undef(lane);
        let variables = scalars.iter().filter(|&&lane| is_variable(self.dag, lane)).count();
        let has_insertion = vt.element_bits() == 16 || vt.is_int() && self.has(Features::SSE41);
        Some(match vt.element_bits() {
            8 if !has_insertion => self.build_from_bytes(&scalars),
            _ if has_insertion || variables == 1 => {
                let undefined = self.dag.undef(self.dag.vt(scalars[0]));
                let known: Vec<_> =
                    scalars.iter().map(|&lane| if self.dag.is_constant(lane) { lane } else { undefined }).collect();
                let mut vector = self.dag.node(Op::BUILD_VECTOR, vt, &known);
                for (lane, &scalar) in (0..).zip(&scalars) {
                    if is_variable(self.dag, scalar) {
                        vector = self.insert_lane(vector, scalar, lane);
                    }
                }
                vector
            }
            32 if vt.is_float() && self.has(Features::SSE41) => {
                let undefined = self.dag.undef(vt);
                (0..).zip(&scalars).fold(undefined, |vector, (lane, &scalar)| self.insert_lane(vector, scalar, lane))
            }
            32 => {
                let [low, high] = [low, high].map(|pair| {
                    let [a, b] = [0, 1].map(|index| self.dag.node(Op::SCALAR_TO_VECTOR, vt, &[pair[index]]));
                    self.dag.shuffle(a, b, &[0, 4, UNDEF, UNDEF])
                });
                self.dag.shuffle(low, high, &[0, 1, 4, 5])
            }
            _ => {
                let first = self.dag.node(Op::SCALAR_TO_VECTOR, vt, low);
                self.insert_lane(first, high[0], 1)
            }
        })
    }

    /// The shuffle that gives `scalars`, if they all come out of one or two vectors of type `vt`.
    fn as_shuffle(&mut self, vt: Vt, scalars: &[Val]) -> Option<Val> {
        let mut sources = Vec::new();
        let mut mask = Mask::new();
        for &scalar in scalars {
            if self.dag.is_undef(scalar) {
                mask.push(UNDEF);
                continue;
            }
            let (Op::EXTRACT_VECTOR_ELT, &[source, index]) = (self.dag.op(scalar), self.dag.operands(scalar)) else {
                return None;
            };
            let lane = self.dag.as_constant(index).filter(|_| self.dag.vt(source) == vt)?;
            if !sources.contains(&source) {
                sources.push(source);
            }
            mask.push(lane as i32 + if source == sources[0] { 0 } else { vt.lanes() as i32 });
        }
        (sources.len() <= 2).then(|| self.dag.shuffle(sources[0], sources[sources.len() - 1], &mask))
    }

    /// SSE2 cannot insert bytes, so they are paired in general registers.
    fn build_from_bytes(&mut self, bytes: &[Val]) -> Val {
        let word = |pair: &[Val]| {
            let [low, high] = [pair[0], pair[1]].map(|byte| self.dag.anyext_or_trunc(byte, Vt::I32));
            if self.dag.is_undef(high) {
                return low;
            }
            let low =
                if self.dag.is_undef(low) { self.dag.zero(Vt::I32) } else { self.dag.binary_imm(Op::AND, low, 0xff) };
            let high = self.dag.binary_imm(Op::SHL, high, 8);
            self.dag.binary(Op::OR, low, high)
        };
        let words: Vec<Val> = bytes.chunks(2).map(word).collect();
        self.dag.node(Op::BUILD_VECTOR, Vt::V8I16, &words)
    }

    /// The rules take floats, and integers of 32 and 64 bits.
    pub(super) fn scalar_to_vector(&mut self, node: NodeId) -> Val {
        let vt = self.dag[node].vt;
        let scalar = self.dag.operand(node, 0);
        let register = if vt.is_float() || vt.element_bits() == 64 { vt.element() } else { Vt::I32 };
        if self.dag.vt(scalar) == register {
            return node.value();
        }
        let scalar = self.dag.anyext_or_trunc(scalar, register);
        self.dag.node(Op::SCALAR_TO_VECTOR, vt, &[scalar])
    }

    pub(super) fn extract(&mut self, node: NodeId) -> Option<Val> {
        let result = self.dag[node].vt;
        let [vector, index] = self.dag.args(node);
        let vt = self.dag.vt(vector);
        let lane = self.dag.as_constant(index)? as u32;
        let bits = vt.element_bits();
        let scalar = if vt.bits() == 256 {
            let half = self.half(vector, lane / (vt.lanes() / 2));
            self.dag.extract_lane(half, lane % (vt.lanes() / 2))
        } else if lane == 0 && bits >= 32 {
            // The rules take lane 0 at its own type.
            self.dag.extract_lane(vector, 0)
        } else if lane == 0 {
            let words = self.dag.bitcast(vector, Vt::V4I32);
            self.dag.extract_lane(words, 0)
        } else if vt.is_int() && (bits == 16 || self.has(Features::SSE41)) {
            let opcode = by_width(bits, [op::PEXTRBrri, op::PEXTRWrri, op::PEXTRDrri, op::PEXTRQrri]);
            self.op_imm(opcode, Vt::int(bits.max(32)), &[vector], lane)
        } else if bits == 8 {
            let word = self.op_imm(op::PEXTRWrri, Vt::I32, &[vector], lane / 2);
            self.dag.binary_imm(Op::SRL, word, u64::from(lane % 2 * 8))
        } else {
            let mask: Mask = (0..vt.lanes()).map(|to| if to == 0 { lane as i32 } else { UNDEF }).collect();
            let moved = self.permute(vector, bits, &mask);
            let moved = self.dag.bitcast(moved, vt);
            self.dag.extract_lane(moved, 0)
        };
        Some(self.dag.anyext_or_trunc(scalar, result))
    }

    pub(super) fn insert(&mut self, node: NodeId) -> Option<Val> {
        let [vector, scalar, index] = self.dag.args(node);
        let lane = self.dag.as_constant(index)?;
        Some(self.insert_lane(vector, scalar, lane as u32))
    }

    fn insert_lane(&mut self, vector: Val, scalar: Val, lane: u32) -> Val {
        let vt = self.dag.vt(vector);
        let bits = vt.element_bits();
        let lanes = vt.lanes();
        if self.dag.is_undef(scalar) {
            return vector;
        }
        if lane == 0 && self.dag.is_undef(vector) {
            return self.dag.node(Op::SCALAR_TO_VECTOR, vt, &[scalar]);
        }
        if vt.bits() == 256 {
            let half = self.half(vector, lane / (lanes / 2));
            let half = self.insert_lane(half, scalar, lane % (lanes / 2));
            return self.dag.insert_subvector(vector, half, lane & (lanes / 2));
        }
        match bits {
            _ if vt.is_int() && (bits == 16 || self.has(Features::SSE41)) => {
                // A scalar of the lane's own width may be a load that the instruction can do.
                let scalar = if bits >= 32 { self.dag.anyext_or_trunc(scalar, vt.element()) } else { scalar };
                self.op_imm(
                    by_width(bits, [op::PINSRBrri, op::PINSRWrri, op::PINSRDrri, op::PINSRQrri]),
                    vt,
                    &[vector, scalar],
                    lane,
                )
            }
            32 if self.has(Features::SSE41) => self.op_imm(op::INSERTPSrri, vt, &[vector, scalar], lane << 4),
            64 if lane == 1 && vt.is_float() => self.dag.node(nodes::INSERT_HIGH, vt, &[vector, scalar]),
            8 => {
                let words = self.dag.bitcast(vector, Vt::V8I16);
                let shift = u64::from(lane % 2 * 8);
                let word = self.op_imm(op::PEXTRWrri, Vt::I32, &[words], lane / 2);
                let other = self.dag.binary_imm(Op::AND, word, 0xff00 >> shift);
                let byte = self.dag.anyext_or_trunc(scalar, Vt::I32);
                let byte = self.dag.binary_imm(Op::AND, byte, 0xff);
                let byte = self.dag.binary_imm(Op::SHL, byte, shift);
                let word = self.dag.binary(Op::OR, other, byte);
                self.op_imm(op::PINSRWrri, vt, &[words, word], lane / 2)
            }
            _ => {
                let first = self.dag.node(Op::SCALAR_TO_VECTOR, vt, &[scalar]);
                let mask: Mask = (0..lanes).map(|to| if to == lane { lanes } else { to } as i32).collect();
                self.dag.shuffle(vector, first, &mask)
            }
        }
    }

    pub(super) fn halves(&mut self, node: NodeId) -> Option<Val> {
        let vt = self.dag[node].vt;
        let first = self.dag[node].data as u32;
        let a = self.dag.operand(node, 0);
        let b = self.dag.operand(node, self.dag[node].operand_count() - 1);
        Some(match self.dag.op(node) {
            Op::EXTRACT_SUBVECTOR if first == 0 => self.reinterpret(a, vt),
            Op::EXTRACT_SUBVECTOR if first == vt.lanes() => self.op_imm(op::VEXTRACTF128rri, vt, &[a], 1),
            Op::CONCAT_VECTORS if self.dag.is_undef(b) => self.reinterpret(a, vt),
            Op::CONCAT_VECTORS => {
                let low = self.reinterpret(a, vt);
                self.op_imm(op::VINSERTF128rri, vt, &[low, b], 1)
            }
            Op::INSERT_SUBVECTOR if first == 0 && self.dag.is_undef(a) => self.reinterpret(b, vt),
            Op::INSERT_SUBVECTOR if first.is_multiple_of(vt.lanes() / 2) => {
                self.op_imm(op::VINSERTF128rri, vt, &[a, b], u32::from(first != 0))
            }
            _ => return None,
        })
    }
}

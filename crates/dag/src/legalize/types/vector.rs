//! Nodes with a vector of an illegal type, or with a legal vector and an illegal scalar.

use smallvec::{SmallVec, smallvec};

use super::Types;
use crate::legalize::shape::{Shape, integer_register, is_soft, register_shape};
use crate::legalize::{expand, promote, unroll};
use crate::{Node, NodeId, Op, Val, Vals, Vt};

impl Types<'_> {
    pub(super) fn vector(&mut self, node: NodeId) -> Option<Vals> {
        let Node { op, vt, .. } = self.dag[node];
        let operands = Vals::from_slice(self.dag.operands(node));
        let from = self.dag.vt(operands[0]);
        let index = self.dag.as_constant(operands[operands.len() - 1]).map(|index| index as u32);
        let mut types = operands.iter().map(|&x| self.dag.vt(x)).chain(self.dag.types(node).iter().copied());
        let has_scalars = types.any(|vt| self.shape(vt) == Shape::Scalars);
        let value = match (op, index) {
            (Op::BUILD_VECTOR | Op::SCALAR_TO_VECTOR, _) => self.build(vt, &operands),
            (Op::EXTRACT_VECTOR_ELT, Some(lane)) => self.extract(operands[0], lane, vt),
            (Op::INSERT_VECTOR_ELT, Some(lane)) => self.insert(operands[0], operands[1], lane),
            _ if (Op::VECREDUCE_ADD..=Op::VECREDUCE_UMIN).contains(&op) && self.is_mask(from) => {
                return Some(self.reduce_mask(node));
            }
            _ if has_scalars => {
                return unroll::lanes(self.dag, node).or_else(|| expand::node(self.dag, self.target, node));
            }
            _ if (Op::EXTRACT_SUBVECTOR..=Op::VECTOR_SHUFFLE).contains(&op) => self.rearrange(node, &operands),
            (Op::SIGN_EXTEND | Op::ZERO_EXTEND | Op::ANY_EXTEND | Op::TRUNCATE, _) => self.resize(op, operands[0], vt),
            (Op::VSELECT, _) => {
                let [if_true, if_false] = self.alike([operands[1], operands[2]]);
                let masks = self.mask_parts(operands[0], self.dag.vt(if_true[0]).element_bits());
                let parts: Vals =
                    (0..masks.len()).map(|i| self.dag.select(masks[i], if_true[i], if_false[i])).collect();
                self.join(vt, &parts)
            }
            _ if !unroll::is_lanewise(op) => return expand::node(self.dag, self.target, node),
            _ => return self.compute(node, &operands),
        };
        Some(smallvec![value])
    }

    /// A scalar as an operand for lanes of type `lane` that hold elements of type `element`.
    fn for_lane(&mut self, scalar: Val, element: Vt, lane: Vt) -> Val {
        if !lane.is_int() {
            return scalar;
        }
        let register = integer_register(self.target, lane.bits());
        if self.dag.is_undef(scalar) {
            return self.dag.undef(register);
        }
        let bits = self.dag.bitcast(scalar, self.dag.vt(scalar).to_int());
        if element != Vt::I1 {
            return self.dag.anyext_or_trunc(bits, register);
        }
        let bit = self.dag.anyext_or_trunc(bits, register);
        let bit = self.dag.zero_extend_in_reg(bit, 1);
        self.dag.neg(bit)
    }

    /// A scalar as an element of type `element`, to which it may have to be truncated.
    fn element_parts(&mut self, scalar: Val, element: Vt) -> Vals {
        let scalar = if element.is_int() { self.dag.anyext_or_trunc(scalar, element) } else { scalar };
        self.parts(scalar)
    }

    /// A vector that starts with `scalars`.
    fn build(&mut self, vt: Vt, scalars: &[Val]) -> Val {
        let (part, count) = register_shape(self.target, vt);
        let mut parts: Vals = if part.is_vector() {
            let mut lanes: Vals =
                scalars.iter().map(|&scalar| self.for_lane(scalar, vt.element(), part.element())).collect();
            let undefined = self.dag.undef(self.dag.vt(lanes[0]));
            lanes.resize(lanes.len().next_multiple_of(part.lanes() as usize), undefined);
            lanes.chunks(part.lanes() as usize).map(|lanes| self.dag.node(Op::BUILD_VECTOR, part, lanes)).collect()
        } else {
            scalars.iter().flat_map(|&scalar| self.element_parts(scalar, vt.element())).collect()
        };
        parts.resize(count as usize, self.dag.undef(part));
        self.join(vt, &parts)
    }

    /// Some of a value's registers, without copying the rest.
    fn some_parts(&mut self, value: Val, range: impl Fn(Vt) -> std::ops::Range<u32>) -> Vals {
        let value = self.resolve(value);
        let all: &[Val] =
            if self.dag.op(value) == Op::FROM_REG_PARTS { self.dag.operands(value) } else { &self.parts(value) };
        let range = range(self.dag.vt(all[0]));
        all[range.start as usize..range.end as usize].into()
    }

    fn extract(&mut self, vector: Val, lane: u32, vt: Vt) -> Val {
        let from = self.dag.vt(vector);
        if lane >= from.lanes() {
            return self.dag.undef(vt);
        }
        let scalar = if self.shape(from) == Shape::Scalars {
            let count = register_shape(self.target, from.element()).1;
            let parts = self.some_parts(vector, |_| lane * count..(lane + 1) * count);
            self.join(from.element(), &parts)
        } else {
            let part = self.some_parts(vector, |part| lane / part.lanes()..lane / part.lanes() + 1)[0];
            let own = self.dag.vt(part);
            let register = if own.is_int() { integer_register(self.target, own.element_bits()) } else { vt };
            let index = self.dag.constant(Vt::I64, (lane % own.lanes()).into());
            self.dag.node(Op::EXTRACT_VECTOR_ELT, register, &[part, index])
        };
        if self.dag.vt(scalar) == vt {
            return scalar;
        }
        let bits = self.dag.anyext_or_trunc(scalar, vt.to_int());
        self.dag.bitcast(bits, vt)
    }

    fn insert(&mut self, vector: Val, scalar: Val, lane: u32) -> Val {
        let vt = self.dag.vt(vector);
        let mut parts = self.parts(vector);
        let part = self.dag.vt(parts[0]);
        if lane >= vt.lanes() {
            return self.dag.undef(vt);
        }
        if part.is_vector() {
            let index = (lane / part.lanes()) as usize;
            let scalar = self.for_lane(scalar, vt.element(), part.element());
            parts[index] = self.dag.insert_lane(parts[index], scalar, lane % part.lanes());
        } else {
            let own = self.element_parts(scalar, vt.element());
            parts[lane as usize * own.len()..][..own.len()].copy_from_slice(&own);
        }
        self.join(vt, &parts)
    }

    fn rearrange(&mut self, node: NodeId, sources: &[Val]) -> Val {
        let Node { op, vt, data, .. } = self.dag[node];
        let first = data as u32;
        let last_lanes = self.dag.vt(sources[sources.len() - 1]).lanes();
        let in_sequence = |lane: u32| Some(((lane / last_lanes) as usize, lane % last_lanes));
        match op {
            Op::EXTRACT_SUBVECTOR => self.permute(vt, sources, &|lane| Some((0, first + lane))),
            Op::INSERT_SUBVECTOR => self.permute(vt, sources, &|lane| {
                Some(if (first..first + last_lanes).contains(&lane) { (1, lane - first) } else { (0, lane) })
            }),
            Op::CONCAT_VECTORS => self.permute(vt, sources, &in_sequence),
            _ => {
                let mask = self.dag.shuffle_mask(node).to_vec();
                self.permute(vt, sources, &|lane| in_sequence(mask[lane as usize].try_into().ok()?))
            }
        }
    }

    fn resize(&mut self, op: Op, x: Val, vt: Vt) -> Val {
        let from = self.dag.vt(x);
        let bits = register_shape(self.target, vt).0.element_bits();
        let mut parts = if self.is_mask(vt) {
            self.truncate_to_mask(x)
        } else if self.is_mask(from) {
            self.mask_parts(x, bits)
        } else {
            let mut parts = self.parts(x);
            for part in parts.iter_mut().filter(|_| !from.element_bits().is_power_of_two() || from.element_bits() < 8) {
                *part = match op {
                    Op::SIGN_EXTEND => self.dag.sign_extend_in_reg(*part, from.element_bits()),
                    Op::ZERO_EXTEND => self.dag.zero_extend_in_reg(*part, from.element_bits()),
                    _ => *part,
                };
            }
            self.resize_lanes(&parts, vt.lanes(), bits, op)
        };
        if self.is_mask(from) && op == Op::ZERO_EXTEND {
            parts.iter_mut().for_each(|part| *part = self.dag.zero_extend_in_reg(*part, 1));
        }
        self.join(vt, &parts)
    }

    /// An operation on each lane, none of whose vectors is held as scalars.
    fn compute(&mut self, node: NodeId, operands: &[Val]) -> Option<Vals> {
        let Node { op, vt, data, flags, .. } = self.dag[node];
        let from = self.dag.vt(operands[0]);
        let part = register_shape(self.target, from).0;
        let is_plain = matches!(op, Op::ADD | Op::SUB | Op::MUL | Op::AND | Op::OR | Op::XOR);
        if is_plain {
            let op = match op {
                Op::ADD | Op::SUB if self.is_mask(vt) => Op::XOR,
                Op::MUL if self.is_mask(vt) => Op::AND,
                _ => op,
            };
            let flags = if self.fills_lanes(vt) { flags } else { Default::default() };
            let [a, b] = self.alike([operands[0], operands[1]]);
            let parts: Vals =
                a.into_iter().zip(b).map(|(a, b)| self.dag.make(op, self.dag.vt(a), &[a, b], 0, flags)).collect();
            return Some(smallvec![self.join(vt, &parts)]);
        }
        if is_soft(from) || is_soft(vt) {
            return self.simplify(node);
        }
        if !self.fills_lanes(from) {
            let bits = if self.is_mask(from) { self.common_lane_bits(operands) } else { part.element_bits() };
            return promote::integer(self.dag, node, bits).or_else(|| self.simplify(node));
        }
        if op == Op::SETCC {
            let [a, b] = self.alike([operands[0], operands[1]]);
            let masks: Vals =
                a.into_iter().zip(b).map(|(a, b)| self.dag.make(op, part.to_int(), &[a, b], data, flags)).collect();
            let mask = self.join(vt.with_element(Vt::I1), &masks);
            return Some(smallvec![self.dag.sext_or_trunc(mask, vt)]);
        }
        if let Some(value) = self.convert(op, operands[0], vt) {
            return Some(smallvec![value]);
        }
        let results: SmallVec<[Vt; 2]> = self.dag.types(node).into();
        let same_width = |&vt: &Vt| vt.is_vector() && vt.element_bits() == from.element_bits();
        let is_uniform = results.len() == 1 && same_width(&vt) && operands.iter().all(|&x| same_width(&self.dag.vt(x)));
        // What the target lacks is simplified at this type, so that the spare lanes are never computed one by one.
        let key = if from.is_int() { part } else { part.with_element(vt.element()) };
        // Minima and maxima never come to that, and stay visible to the combiner.
        let is_kept = (Op::SMIN..=Op::UMAX).contains(&op) || self.target.is_legal_or_custom(op, key);
        if !is_uniform || !is_kept {
            return self.simplify(node);
        }
        let columns: SmallVec<[Vals; 3]> = operands.iter().map(|&x| self.parts(x)).collect();
        let parts: Vals = (0..columns[0].len())
            .map(|index| {
                let row: Vals = columns.iter().map(|parts| parts[index]).collect();
                self.dag.make(op, part.with_element(vt.element()), &row, data, flags)
            })
            .collect();
        Some(smallvec![self.join(vt, &parts)])
    }

    /// The conversions between 32- and 64-bit lanes that vector units have.
    fn convert(&mut self, op: Op, x: Val, vt: Vt) -> Option<Val> {
        let low = match (op, self.dag.vt(x).element(), vt.element()) {
            (Op::FP_EXTEND, Vt::F32, Vt::F64) => Op::FP_EXTEND_LOW,
            (Op::SINT_TO_FP, Vt::I32, Vt::F64) => Op::SINT_TO_FP_LOW,
            (Op::FP_ROUND, Vt::F64, Vt::F32) => Op::FP_ROUND_LOW,
            (Op::FP_TO_SINT, Vt::F64, Vt::I32) => Op::FP_TO_SINT_LOW,
            _ => return None,
        };
        let parts = self.parts(x);
        let parts = match vt.element() {
            Vt::F64 => self.widen_lanes(&parts, vt.lanes(), Vt::F64, (op, low)),
            element => self.halve_lanes(&parts, vt.lanes(), element, (op, low)),
        };
        Some(self.join(vt, &parts))
    }
}

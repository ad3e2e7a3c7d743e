//! Changes of the lanes' type: extensions, truncations, and conversions to and from floats.

use limpid_dag::{Cond, NodeId, Op, Val, Vt};

use super::shuffle::{Mask, UNDEF, ZERO};
use super::{Vectors, with_lanes};
use crate::isa::{Features, Row, op};

impl Vectors<'_> {
    pub(super) fn convert(&mut self, node: NodeId) -> Option<Val> {
        let op = self.dag[node].op;
        let vt = self.dag[node].vt;
        let x = self.dag.operand(node, 0);
        let from = self.dag.vt(x);
        let opcode = match (op, from.element(), vt.element()) {
            (Op::SIGN_EXTEND | Op::SIGN_EXTEND_VECTOR_INREG, ..) => return Some(self.extend(x, vt, Op::SIGN_EXTEND)),
            (Op::ZERO_EXTEND | Op::ZERO_EXTEND_VECTOR_INREG, ..) => return Some(self.extend(x, vt, Op::ZERO_EXTEND)),
            (Op::ANY_EXTEND | Op::ANY_EXTEND_VECTOR_INREG, ..) => return Some(self.extend(x, vt, Op::ANY_EXTEND)),
            (Op::TRUNCATE, ..) => {
                let [low, high] = [0, 1].map(|index| {
                    let half = self.half(x, index);
                    self.dag.bitcast(half, vt)
                });
                return Some(self.dag.shuffle(
                    low,
                    high,
                    &(0..vt.lanes() as i32).map(|lane| lane * 2).collect::<Mask>(),
                ));
            }
            (Op::SINT_TO_FP, Vt::I32, Vt::F32) => op::CVTDQ2PSrr,
            (Op::FP_TO_SINT, Vt::F32, Vt::I32) => op::CVTTPS2DQrr,
            (Op::SINT_TO_FP | Op::SINT_TO_FP_LOW, Vt::I32, Vt::F64) => op::CVTDQ2PDrr,
            (Op::FP_TO_SINT | Op::FP_TO_SINT_LOW, Vt::F64, Vt::I32) => op::CVTTPD2DQrr,
            (Op::FP_EXTEND | Op::FP_EXTEND_LOW, ..) => op::CVTPS2PDrr,
            (Op::FP_ROUND | Op::FP_ROUND_LOW, ..) => op::CVTPD2PSrr,
            _ => return None,
        };
        Some(self.exactly(if vt.bits().max(from.bits()) == 256 { Row::of(opcode).wide } else { opcode }, vt, &[x]))
    }

    /// Extends the low lanes of `x` to fill a `vt`.
    fn extend(&mut self, x: Val, vt: Vt, kind: Op) -> Val {
        let x = if self.dag.vt(x).bits() == 256 { self.half(x, 0) } else { x };
        let from = self.dag.vt(x).element_bits();
        let to = vt.element_bits();
        let lanes = vt.lanes() as usize;
        let source = self.dag.vt(x).lanes() as usize;
        if !self.has_integer_unit(vt) {
            let upper: Mask =
                (0..source).map(|lane| if lane < lanes / 2 { (lane + lanes / 2) as i32 } else { UNDEF }).collect();
            let halves = [x, self.dag.shuffle(x, x, &upper)].map(|half| {
                let extended = self.extend(half, vt.half(), kind);
                self.dag.bitcast(extended, vt.half())
            });
            return self.dag.concat(&halves);
        }
        // Unpacking can start from any lanes, so a shuffle that brought them down is folded in.
        let is_moved = self.dag.op(x) == Op::VECTOR_SHUFFLE && self.dag.is_undef(self.dag.operand(x, 1)) && {
            let mask = &self.dag.shuffle_mask(x)[..lanes];
            mask[0] > 0 && mask[0] % lanes as i32 == 0 && mask.iter().zip(mask[0]..).all(|(&lane, next)| lane == next)
        };
        let unpacks = kind != Op::SIGN_EXTEND && is_moved && to == from * 2 && vt.bits() == 128;
        if self.has(Features::SSE41) && !unpacks {
            return self.op(extension(from, to, kind == Op::SIGN_EXTEND), vt, &[x]);
        }
        let (x, first) = if is_moved { (self.dag.operand(x, 0), self.dag.shuffle_mask(x)[0]) } else { (x, 0) };
        let spread = |vectors: &mut Self, to: u32, first: i32, fill: Option<i32>| {
            let scale = (to / from) as usize;
            let lane =
                |lane: usize| fill.filter(|_| !lane.is_multiple_of(scale)).unwrap_or(first + (lane / scale) as i32);
            let spread = vectors.permute(x, from, &(0..source).map(lane).collect::<Mask>());
            vectors.dag.bitcast(spread, with_lanes(vt, to))
        };
        match kind {
            Op::ZERO_EXTEND => spread(self, to, first, Some(ZERO)),
            Op::ANY_EXTEND => spread(self, to, first, Some(UNDEF)),
            _ if self.is_mask(x, from, 0) => spread(self, to, first, None),
            _ if to < 64 => {
                let repeated = spread(self, to, first, None);
                self.dag.binary_imm(Op::SRA, repeated, (to - from).into())
            }
            _ => {
                let words = if from == 32 { x } else { spread(self, 32, first & !3, None) };
                let words = self.dag.binary_imm(Op::SRA, words, (32 - from).into());
                let signs = self.dag.setcc_imm(words, 0, Cond::Lt);
                self.op(if first % 4 == 0 { op::PUNPCKLDQrr } else { op::PUNPCKHDQrr }, vt, &[words, signs])
            }
        }
    }
}

/// The instruction of SSE4.1 that extends lanes.
pub(super) fn extension(from: u32, to: u32, is_signed: bool) -> limpid_mc::Opcode {
    let (zero, sign) = match (from, to) {
        (8, 16) => (op::PMOVZXBWrr, op::PMOVSXBWrr),
        (8, 32) => (op::PMOVZXBDrr, op::PMOVSXBDrr),
        (8, _) => (op::PMOVZXBQrr, op::PMOVSXBQrr),
        (16, 32) => (op::PMOVZXWDrr, op::PMOVSXWDrr),
        (16, _) => (op::PMOVZXWQrr, op::PMOVSXWQrr),
        _ => (op::PMOVZXDQrr, op::PMOVSXDQrr),
    };
    if is_signed { sign } else { zero }
}

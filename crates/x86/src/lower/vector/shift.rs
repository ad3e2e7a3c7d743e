//! Shifts. Before AVX2 every lane shifts by the same amount, and bytes never have an instruction.

use limpid_dag::legalize::Terms;
use limpid_dag::{Cond, Op, Val, Vt};
use limpid_mc::Opcode;

use super::{Vectors, with_lanes};
use crate::isa::{Features, op};

/// The instruction that shifts lanes of `bits` bits by an immediate, by a register's low 64 bits, or lane by lane.
fn instruction(op: Op, bits: u32, form: usize) -> Option<Opcode> {
    let forms: &[Opcode] = match (op, bits) {
        (Op::SHL, 16) => &[op::PSLLWri, op::PSLLWrr],
        (Op::SRL, 16) => &[op::PSRLWri, op::PSRLWrr],
        (Op::SRA, 16) => &[op::PSRAWri, op::PSRAWrr],
        (Op::SHL, 32) => &[op::PSLLDri, op::PSLLDrr, op::VPSLLVDrr],
        (Op::SRL, 32) => &[op::PSRLDri, op::PSRLDrr, op::VPSRLVDrr],
        (Op::SRA, 32) => &[op::PSRADri, op::PSRADrr, op::VPSRAVDrr],
        (Op::SHL, 64) => &[op::PSLLQri, op::PSLLQrr, op::VPSLLVQrr],
        (Op::SRL, 64) => &[op::PSRLQri, op::PSRLQrr, op::VPSRLVQrr],
        _ => &[],
    };
    forms.get(form).copied()
}

impl Vectors<'_> {
    pub(super) fn shift(&mut self, op: Op, x: Val, amounts: Val) -> Val {
        let vt = self.dag.vt(x);
        let bits = vt.element_bits();
        let constant = self.dag.as_splat_constant(amounts).map(|amount| amount.min(bits.into()) as u32);
        if let Some(amount) = constant
            && let Some(shifted) = self.shift_by_constant(op, x, amount)
        {
            return shifted;
        }
        if op == Op::SRA && instruction(op, bits, 0).is_none() {
            // Flipping and subtracting the place that the sign went to extends it.
            let sign = match constant {
                Some(amount) => self.dag.constant(vt, (1u64 << (bits - 1)).checked_shr(amount).unwrap_or(0)),
                None => {
                    let top = self.dag.constant(vt, 1 << (bits - 1));
                    self.dag.binary(Op::SRL, top, amounts)
                }
            };
            let terms = Terms::new(self.dag);
            return ((terms.of(x).binary(Op::SRL, terms.of(amounts)) ^ terms.of(sign)) - terms.of(sign)).val;
        }
        if let Some(count) = self.uniform_count(amounts) {
            return self.shift_by_count(op, x, count);
        }
        if let Some(opcode) = instruction(op, bits, 2).filter(|_| self.has(Features::AVX2)) {
            return self.op(opcode, vt, &[x, amounts]);
        }
        let known = self.constant_lanes(amounts);
        match (op, bits, known) {
            (Op::SHL, ..=32, Some(known)) => {
                let factors = self.constants(vt, |lane| 1 << (known[lane].unwrap_or(0) % u64::from(bits)));
                self.dag.binary(Op::MUL, x, factors)
            }
            (Op::SHL, 32, None) => {
                // An amount in a float's exponent converts to its power of two.
                let terms = Terms::new(self.dag);
                let powers = ((terms.of(amounts) << 23) + 0x3f80_0000).val;
                let factors = self.op(op::CVTTPS2DQrr, vt, &[powers]);
                self.dag.binary(Op::MUL, x, factors)
            }
            (_, 32 | 64, known) => self.shift_each_lane(op, x, amounts, known),
            _ => {
                let terms = Terms::new(self.dag);
                let amounts = terms.of(amounts);
                let steps = (0..bits.ilog2()).map(|bit| 1 << bit);
                steps
                    .fold(terms.of(x), |x, step| {
                        (amounts & step).compare_imm(Cond::Eq, 0).select(x, x.binary_imm(op, step))
                    })
                    .val
            }
        }
    }

    fn shift_by_constant(&mut self, op: Op, x: Val, amount: u32) -> Option<Val> {
        let vt = self.dag.vt(x);
        let bits = vt.element_bits();
        Some(match (op, bits, instruction(op, bits, 0)) {
            (Op::SHL, ..) if amount == 1 => self.dag.binary(Op::ADD, x, x),
            (.., Some(opcode)) => self.op_imm(opcode, vt, &[x], amount),
            (Op::SRA, ..) if amount == bits - 1 => self.dag.setcc_imm(x, 0, Cond::Lt),
            (Op::SRA, ..) => return None,
            _ => {
                let words = self.op_imm(instruction(op, 16, 0)?, vt, &[x], amount);
                self.dag.binary_imm(Op::AND, words, if op == Op::SHL { 0xff << amount } else { 0xff >> amount })
            }
        })
    }

    /// If all lanes of `amounts` are one value, a register with it in the low 64 bits.
    fn uniform_count(&mut self, amounts: Val) -> Option<Val> {
        let scalar = self.uniform_lane(amounts, 0)?;
        let scalar = self.dag.zero_extend_in_reg(scalar, self.dag.vt(amounts).element_bits().min(32));
        Some(self.op(op::MOVDI2PDIrr, Vt::V4I32, &[scalar]))
    }

    /// An `i32` whose low bits every lane of `vector` has.
    fn uniform_lane(&mut self, vector: Val, depth: u32) -> Option<Val> {
        let scalar = match self.dag.op(vector) {
            Op::VECTOR_SHUFFLE => {
                let mut lanes = self.dag.shuffle_mask(vector).iter().copied().filter(|&lane| lane >= 0);
                let lane = lanes.next().filter(|&first| lanes.all(|lane| lane == first))?;
                self.dag.extract_lane(self.dag.operand(vector, 0), lane as u32)
            }
            op @ (Op::AND | Op::XOR | Op::SUB) if depth < 3 => {
                let [a, b] = self.dag.args(vector);
                let a = self.uniform_lane(a, depth + 1)?;
                let b = self.uniform_lane(b, depth + 1)?;
                self.dag.binary(op, a, b)
            }
            _ => self.dag.splat_value(vector)?,
        };
        Some(self.dag.anyext_or_trunc(scalar, Vt::I32))
    }

    fn shift_by_count(&mut self, op: Op, x: Val, count: Val) -> Val {
        let vt = self.dag.vt(x);
        if let Some(opcode) = instruction(op, vt.element_bits(), 1) {
            return self.op(opcode, vt, &[x, count]);
        }
        // Bytes shift as words; a shifted word of ones shows which bits came from the byte beside.
        let words = self.dag.bitcast(x, with_lanes(vt, 16));
        let ones = self.dag.all_ones(with_lanes(vt, 16));
        let [shifted, ones] = [words, ones].map(|words| {
            let shifted = self.shift_by_count(op, words, count);
            self.dag.bitcast(shifted, vt)
        });
        let mask: Vec<_> = (0..vt.lanes() as i32).map(|lane| lane & !1 | i32::from(op == Op::SRL)).collect();
        let kept = self.dag.shuffle(ones, ones, &mask);
        self.dag.binary(Op::AND, shifted, kept)
    }

    /// Shifts the whole register once for each lane, and takes that lane from each.
    fn shift_each_lane(&mut self, op: Op, x: Val, amounts: Val, known: Option<Vec<Option<u64>>>) -> Val {
        let vt = self.dag.vt(x);
        let shifted: Vec<Val> = (0..vt.lanes() as usize)
            .map(|lane| match &known {
                Some(known) => self.dag.binary_imm(op, x, known[lane].unwrap_or(0)),
                None => {
                    let zero = self.zero(vt);
                    let mask: &[i32] = if vt.lanes() == 2 { &[lane as i32, -1] } else { &[lane as i32, 5, -1, -1] };
                    let count = self.dag.shuffle(amounts, zero, mask);
                    self.shift_by_count(op, x, count)
                }
            })
            .collect();
        if let [low, high] = shifted[..] {
            return self.dag.shuffle(low, high, &[0, 3]);
        }
        let low = self.dag.shuffle(shifted[0], shifted[1], &[0, -1, -1, 5]);
        let high = self.dag.shuffle(shifted[2], shifted[3], &[2, -1, -1, 7]);
        self.dag.shuffle(low, high, &[0, 3, 4, 7])
    }
}

//! Products and bit counts that no one instruction gives.

use limpid_dag::{NodeId, Op, Val, Vt};

use super::{Vectors, by_width, is_any, with_lanes};
use crate::isa::{Features, op};

impl Vectors<'_> {
    pub(super) fn arithmetic(&mut self, node: NodeId) -> Option<Val> {
        let op = self.dag[node].op;
        let vt = self.dag[node].vt;
        if op == Op::CTPOP {
            return Some(self.population(self.dag.operand(node, 0)));
        }
        let &[a, b] = self.dag.operands(node) else { return None };
        if op == Op::MUL
            && let Some(product) = self.multiply_by_shifting(a, b)
        {
            return Some(product);
        }
        Some(match (op, vt.element_bits()) {
            (Op::MUL, 32) if self.fits_signed(a, 16) && self.fits_signed(b, 16) => {
                // With one high half cleared, the sum of the two halves' products is that of the low ones.
                let is_clear = [a, b].iter().any(|&x| self.leading_zeros(x) >= 16);
                let b = match (self.dag.op(b), self.dag.operands(b)) {
                    _ if is_clear => b,
                    (Op::SIGN_EXTEND, &[words]) => self.dag.node(Op::ZERO_EXTEND, vt, &[words]),
                    (Op::SIGN_EXTEND_VECTOR_INREG, &[words]) if self.dag.vt(words).element_bits() == 16 => {
                        self.dag.node(Op::ZERO_EXTEND_VECTOR_INREG, vt, &[words])
                    }
                    _ => self.dag.zero_extend_in_reg(b, 16),
                };
                self.op(op::PMADDWDrr, vt, &[a, b])
            }
            (Op::MUL, 32) if self.has(Features::SSE41) => node.value(),
            (Op::MUL, 8) => self.multiply_bytes(a, b),
            (Op::MUL, 32) => {
                let [even, odd] = self.products(op::PMULUDQrr, a, b);
                let [even, odd] = [even, odd].map(|products| self.dag.shuffle(products, products, &[0, 2, -1, -1]));
                self.dag.shuffle(even, odd, &[0, 4, 1, 5])
            }
            (Op::MUL, 64) => self.multiply_quadwords(a, b),
            (Op::MULHS, 32) if !self.has(Features::SSE41) => {
                let mut high = self.dag.binary(Op::MULHU, a, b);
                for (x, y) in [(a, b), (b, a)] {
                    let sign = self.dag.binary_imm(Op::SRA, x, 31);
                    let excess = self.dag.binary(Op::AND, sign, y);
                    high = self.dag.binary(Op::SUB, high, excess);
                }
                high
            }
            (Op::MULHS | Op::MULHU, 32) => {
                let [even, odd] = self.products(if op == Op::MULHS { op::PMULDQrr } else { op::PMULUDQrr }, a, b);
                let lanes = vt.lanes() as i32;
                let mask: Vec<_> = (0..lanes).map(|lane| if lane % 2 == 0 { lane + 1 } else { lane + lanes }).collect();
                self.dag.shuffle(even, odd, &mask)
            }
            _ => return None,
        })
    }

    /// The 64-bit products of the even and of the odd 32-bit lanes.
    fn products(&mut self, multiply: limpid_mc::Opcode, a: Val, b: Val) -> [Val; 2] {
        let vt = self.dag.vt(a);
        let [odd_a, odd_b] = [a, b].map(|x| {
            let is_uniform = self.dag.splat_value(x).is_some() && !self.dag.has_undefined_lanes(x);
            if is_uniform { x } else { self.op_imm(op::PSHUFDri, vt, &[x], 0xf5) }
        });
        [self.op(multiply, vt, &[a, b]), self.op(multiply, vt, &[odd_a, odd_b])]
    }

    fn multiply_bytes(&mut self, a: Val, b: Val) -> Val {
        let words = with_lanes(self.dag.vt(a), 16);
        let [a, b] = [a, b].map(|x| self.dag.bitcast(x, words));
        let even = self.dag.binary(Op::MUL, a, b);
        let even = self.dag.binary_imm(Op::AND, even, 0xff);
        let odd_a = self.dag.binary_imm(Op::SRL, a, 8);
        let odd_b = self.dag.binary_imm(Op::AND, b, 0xff00);
        let odd = self.dag.binary(Op::MUL, odd_a, odd_b);
        self.dag.binary(Op::OR, even, odd)
    }

    fn multiply_quadwords(&mut self, a: Val, b: Val) -> Val {
        let vt = self.dag.vt(a);
        if self.has(Features::SSE41) && self.fits_signed(a, 32) && self.fits_signed(b, 32) {
            return self.op(op::PMULDQrr, vt, &[a, b]);
        }
        let low_a = self.low_words(a);
        let low_b = self.low_words(b);
        let mut crossed = None;
        for (x, y) in [(a, low_b), (b, low_a)] {
            if self.leading_zeros(x) < 32 {
                let high = match self.constant_lanes(x) {
                    Some(lanes) => self.constants(vt, |lane| lanes[lane].unwrap_or(0) >> 32),
                    None => self.dag.binary_imm(Op::SRL, x, 32),
                };
                let product = self.op(op::PMULUDQrr, vt, &[high, y]);
                crossed = Some(crossed.map_or(product, |other| self.dag.binary(Op::ADD, other, product)));
            }
        }
        let low = self.op(op::PMULUDQrr, vt, &[low_a, low_b]);
        crossed.map_or(low, |crossed| {
            let shifted = self.dag.binary_imm(Op::SHL, crossed, 32);
            self.dag.binary(Op::ADD, low, shifted)
        })
    }

    /// `x` without a mask that keeps the low 32 bits of each lane.
    fn low_words(&self, x: Val) -> Val {
        let is_masked =
            self.dag.op(x) == Op::AND && self.dag.as_splat_constant(self.dag.operand(x, 1)) == Some(0xffff_ffff);
        if is_masked { self.dag.operand(x, 0) } else { x }
    }

    /// How many high bits of each lane are plainly zero.
    pub(super) fn leading_zeros(&self, x: Val) -> u32 {
        let bits = self.dag.vt(x).element_bits();
        let shift = by_width(bits.max(16) / 2, [op::PSRLWri, op::PSRLDri, op::PSRLQri]);
        match self.dag.op(x) {
            Op::ZERO_EXTEND_VECTOR_INREG => bits - self.dag.vt(self.dag.operand(x, 0)).element_bits(),
            op if bits > 8 && is_any(op, &[shift]) => self.dag[self.dag.operand(x, 1)].data as u32,
            _ => (self.dag.known_bits(self.x86, x).zero << (64 - bits)).leading_ones(),
        }
    }

    /// Whether each lane is plainly the sign extension of its low `bits` bits.
    fn fits_signed(&self, x: Val, bits: u32) -> bool {
        let spare = self.dag.vt(x).element_bits() - bits;
        match self.dag.op(x) {
            Op::SIGN_EXTEND_VECTOR_INREG => self.dag.vt(self.dag.operand(x, 0)).element_bits() <= bits,
            _ => self.leading_zeros(x) > spare || self.dag.sign_bit_count(self.x86, x) > spare,
        }
    }

    /// A product by one more or less than a power of two.
    fn multiply_by_shifting(&mut self, x: Val, factor: Val) -> Option<Val> {
        let factor = self.dag.as_splat_constant(factor)?;
        let nearby = [(Op::ADD, factor.wrapping_sub(1)), (Op::SUB, factor.wrapping_add(1))];
        let (op, power) = nearby.into_iter().find(|&(_, power)| (power & self.dag.vt(x).mask()).is_power_of_two())?;
        let shifted = self.dag.binary_imm(Op::SHL, x, power.ilog2().into());
        Some(self.dag.binary(op, shifted, x))
    }

    /// Looks each nibble's count up in a register, and sums the bytes of wider lanes.
    fn population(&mut self, x: Val) -> Val {
        let vt = self.dag.vt(x);
        let bytes = with_lanes(vt, 8);
        if vt == bytes {
            let table = self.constants(bytes, |nibble| (nibble % 16).count_ones().into());
            let nibbles = [self.dag.binary_imm(Op::AND, x, 15), self.dag.binary_imm(Op::SRL, x, 4)];
            let [low, high] = nibbles.map(|nibbles| self.op(op::PSHUFBrr, bytes, &[table, nibbles]));
            return self.dag.binary(Op::ADD, low, high);
        }
        let x = self.dag.bitcast(x, bytes);
        let counts = self.dag.unary(Op::CTPOP, x);
        if vt.element_bits() == 64 {
            let zero = self.zero(vt);
            return self.op(op::PSADBWrr, vt, &[counts, zero]);
        }
        let counts = self.dag.bitcast(counts, with_lanes(vt, 16));
        let low = self.dag.binary_imm(Op::SHL, counts, 8);
        let sums = self.dag.binary(Op::ADD, counts, low);
        let sums = self.dag.binary_imm(Op::SRL, sums, 8);
        if vt.element_bits() == 16 {
            return sums;
        }
        let ones = self.dag.constant(with_lanes(vt, 16), 1);
        self.op(op::PMADDWDrr, vt, &[sums, ones])
    }

    pub(super) fn sum_bytes(&mut self, node: NodeId) -> Option<Val> {
        let bytes = Some(self.dag.operand(node, 0)).filter(|&bytes| self.dag.vt(bytes) == Vt::V16I8)?;
        let zero = self.zero(Vt::V2I64);
        let halves = self.op(op::PSADBWrr, Vt::V2I64, &[bytes, zero]);
        let sum = self.dag.node(Op::VECREDUCE_ADD, Vt::I64, &[halves]);
        Some(self.dag.anyext_or_trunc(sum, self.dag[node].vt))
    }
}

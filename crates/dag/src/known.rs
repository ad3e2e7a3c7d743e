//! What is known about the bits of a value, from a few levels of its operands.
//!
//! Only integers with elements of at most 64 bits are analysed; for a vector, a fact holds in every lane. Nothing is
//! inferred from promises such as `nuw`, so the facts hold even for a value that is poison.

use super::{Dag, Extension, Lowering, Op, Val, low_bits, sign_extend};

const MAX_DEPTH: u32 = 5;

/// The bits that are always zero, and those that are always one. Both are clear above the value's width.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct KnownBits {
    pub zero: u64,
    pub one: u64,
}

impl KnownBits {
    fn zeros(zero: u64) -> KnownBits {
        KnownBits { zero, one: 0 }
    }

    /// Of a value that is at most `limit`.
    fn at_most(limit: u64) -> KnownBits {
        KnownBits::zeros(!low_bits(64 - limit.leading_zeros()))
    }

    fn either(self, other: KnownBits) -> KnownBits {
        KnownBits { zero: self.zero & other.zero, one: self.one & other.one }
    }

    fn map(self, change: impl Fn(u64) -> u64) -> KnownBits {
        KnownBits { zero: change(self.zero), one: change(self.one) }
    }
}

impl Dag {
    #[inline]
    pub fn known_bits(&self, lowering: &dyn Lowering, value: Val) -> KnownBits {
        self.known_at(lowering, value, 0)
    }

    /// Whether every bit in `mask` is zero.
    pub fn bits_are_zero(&self, lowering: &dyn Lowering, value: Val, mask: u64) -> bool {
        mask & !self.known_bits(lowering, value).zero == 0
    }

    pub fn is_non_negative(&self, lowering: &dyn Lowering, value: Val) -> bool {
        let bits = self.vt(value).element_bits();
        bits <= 64 && self.bits_are_zero(lowering, value, 1 << (bits - 1))
    }

    /// The constant by which every lane is shifted. A lane with an undefined amount may end up as anything.
    fn shift_amount(&self, shift: Val) -> Option<u64> {
        let amount = self.operand(shift, 1);
        self.as_splat_constant(amount).filter(|_| !self.has_undefined_lanes(amount))
    }

    fn known_at(&self, lowering: &dyn Lowering, value: Val, depth: u32) -> KnownBits {
        let node = &self[value];
        let vt = self.vt(value);
        let bits = vt.element_bits();
        let mask = vt.mask();
        if !vt.is_int() || bits > 64 {
            return KnownBits::default();
        }
        let of = |index: usize| self.known_at(lowering, self.operand(value, index), depth + 1);
        let largest = |index: usize| mask & !of(index).zero;
        let source_bits = || self.vt(self.operand(value, 0)).element_bits();
        let amount = || self.shift_amount(value).filter(|&by| by < bits.into());
        let known = match node.op {
            Op::CONSTANT => KnownBits { zero: !node.data, one: node.data },
            Op::COPY_FROM_REG => KnownBits::zeros(node.data),
            Op::LOAD if node.extension() == Extension::Zero => KnownBits::zeros(!self.mem(value).vt.mask()),
            Op::LOAD => KnownBits::default(),
            Op::SETCC | Op::SETCCCARRY | Op::IS_FPCLASS | Op::PARITY if !vt.is_vector() => KnownBits::at_most(1),
            Op::ASSERT_ZEXT => KnownBits::zeros(!node.inner_type().mask()),
            op if !op.is_generic() => {
                KnownBits::zeros(if op.is_target() { lowering.known_zero_bits(self, value) } else { 0 })
            }
            op if value.number() == 1 => {
                let is_boolean = (Op::SADDO..=Op::SSUBO_CARRY).contains(&op) || op == Op::ATOMIC_CMP_SWAP;
                if is_boolean && !vt.is_vector() { KnownBits::at_most(1) } else { KnownBits::default() }
            }
            Op::CTPOP | Op::CTLZ | Op::CTTZ => KnownBits::at_most(bits.into()),
            Op::SIGN_BITS => KnownBits::zeros(!low_bits(self.vt(self.operand(value, 0)).lanes())),
            _ if depth == MAX_DEPTH => KnownBits::default(),
            Op::AND => {
                let a = of(0);
                let b = of(1);
                KnownBits { zero: a.zero | b.zero, one: a.one & b.one }
            }
            Op::OR => {
                let a = of(0);
                let b = of(1);
                KnownBits { zero: a.zero & b.zero, one: a.one | b.one }
            }
            Op::XOR => {
                let a = of(0);
                let b = of(1);
                KnownBits { zero: a.zero & b.zero | a.one & b.one, one: a.zero & b.one | a.one & b.zero }
            }
            Op::SHL => match amount() {
                Some(by) => {
                    let shifted = of(0).map(|known| known << by);
                    KnownBits { zero: shifted.zero | low_bits(by as u32), ..shifted }
                }
                None => KnownBits::default(),
            },
            Op::SRL => match amount() {
                Some(by) => {
                    let shifted = of(0).map(|known| known >> by);
                    KnownBits { zero: shifted.zero | !(mask >> by), ..shifted }
                }
                None => KnownBits::default(),
            },
            Op::SRA => amount().map_or(KnownBits::default(), |by| of(0).map(|it| (sign_extend(it, bits) >> by) as u64)),
            Op::ADD | Op::MUL => match largest(0) {
                a if a == mask && node.op == Op::ADD => KnownBits::default(),
                a => {
                    let b = largest(1);
                    let (limit, low) = match node.op {
                        Op::ADD => (a.checked_add(b), (a | b).trailing_zeros()),
                        _ => (a.checked_mul(b), a.trailing_zeros() + b.trailing_zeros()),
                    };
                    KnownBits::zeros(limit.map_or(0, |limit| KnownBits::at_most(limit).zero) | low_bits(low))
                }
            },
            Op::UDIV => KnownBits::at_most(largest(0)),
            Op::UREM | Op::UMIN => KnownBits::at_most(largest(0).min(largest(1))),
            Op::UMAX | Op::SMIN | Op::SMAX => of(0).either(of(1)),
            Op::SELECT | Op::VSELECT => match of(2) {
                KnownBits { zero: 0, one: 0 } => KnownBits::default(),
                other => other.either(of(1)),
            },
            Op::ZERO_EXTEND => {
                let inner = of(0);
                KnownBits { zero: inner.zero | !low_bits(source_bits()), ..inner }
            }
            Op::SIGN_EXTEND => of(0).map(|known| sign_extend(known, source_bits()) as u64),
            Op::SIGN_EXTEND_INREG => of(0).map(|known| sign_extend(known, node.inner_type().bits()) as u64),
            Op::ANY_EXTEND | Op::TRUNCATE | Op::ASSERT_SEXT | Op::FREEZE => of(0),
            Op::BUILD_VECTOR => {
                let lane = |&lane: &Val| {
                    self.as_constant(lane).map_or(KnownBits::default(), |it| KnownBits { zero: !it, one: it })
                };
                self.operands(value).iter().map(lane).reduce(KnownBits::either).unwrap_or_default()
            }
            _ => KnownBits::default(),
        };
        known.map(|known| known & mask)
    }

    /// How many of the highest bits of an integer's elements are sure to be equal: at least 1.
    pub fn sign_bit_count(&self, lowering: &dyn Lowering, value: Val) -> u32 {
        self.sign_bits_at(lowering, value, 0)
    }

    fn sign_bits_at(&self, lowering: &dyn Lowering, value: Val, depth: u32) -> u32 {
        let node = &self[value];
        let vt = self.vt(value);
        let bits = vt.element_bits();
        let of = |index: usize| self.sign_bits_at(lowering, self.operand(value, index), depth + 1);
        let source_bits = || self.vt(self.operand(value, 0)).element_bits();
        let amount = || self.shift_amount(value).map(|by| by.min(bits.into()) as u32);
        match node.op {
            Op::ASSERT_SEXT | Op::SIGN_EXTEND_INREG => bits + 1 - node.inner_type().bits(),
            Op::LOAD if node.extension() == Extension::Sign => bits + 1 - self.mem(value).vt.element_bits(),
            Op::SETCC if vt.is_vector() => bits,
            _ if depth == MAX_DEPTH => 1,
            Op::SIGN_EXTEND => bits - source_bits() + of(0),
            Op::TRUNCATE => (of(0) + bits).saturating_sub(source_bits()).max(1),
            Op::SRA => amount().map_or(1, |by| (of(0) + by).min(bits)),
            Op::OR | Op::XOR | Op::SMIN | Op::SMAX => of(0).min(of(1)),
            Op::AND if vt.is_vector() => of(0).min(of(1)),
            Op::SELECT | Op::VSELECT => of(1).min(of(2)),
            _ if bits > 64 => 1,
            _ => {
                let known = self.known_at(lowering, value, depth).map(|known| known << (64 - bits));
                known.zero.leading_ones().max(known.one.leading_ones()).max(1)
            }
        }
    }
}

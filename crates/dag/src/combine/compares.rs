//! Comparisons, and the selects and branches that use them.

use super::{Combine, Rewrite};
use crate::{Cond, Extension, Level, NodeId, Op, Val, Vt, sign_extend};

impl Combine<'_> {
    /// Whether a target gets `value` from the flags: a comparison, or an overflow.
    fn is_test(&self, value: Val) -> bool {
        let op = self.dag.op(value);
        op == Op::SETCC
            || value.number() == 1 && ((Op::SADDO..=Op::SSUBO_CARRY).contains(&op) || op == Op::ATOMIC_CMP_SWAP)
    }

    pub(super) fn setcc(&mut self, node: NodeId) -> Rewrite {
        let [a, b] = self.dag.args(node);
        let vt = self.dag[node].vt;
        let cond = self.dag[node].cond();
        let operand_type = self.dag.vt(a);
        if self.level == Level::Legal || !operand_type.is_small_int() {
            return None;
        }
        let Some(constant) = self.dag.as_constant(b) else { return self.compare_extended(vt, a, b, cond) };
        let bits = operand_type.bits();
        let mask = operand_type.mask();
        let (rule, left, right, cond) = match (cond, constant) {
            (Cond::Ult, 1) | (Cond::Ule, 0) => ("compare-with-zero", a, 0, Cond::Eq),
            (Cond::Ugt, 0) | (Cond::Uge, 1) => ("compare-with-zero", a, 0, Cond::Ne),
            (Cond::Gt, _) if constant == mask && bits > 1 => ("compare-with-zero", a, 0, Cond::Ge),
            (Cond::Lt, 1) if bits > 1 => ("compare-with-zero", a, 0, Cond::Le),
            (Cond::Eq | Cond::Ne, _) => return self.equals_constant(vt, a, constant, cond),
            _ => return self.compare_narrower(vt, a, constant, cond),
        };
        Some((rule, self.compare(vt, left, right, cond)))
    }

    fn compare(&mut self, vt: Vt, x: Val, constant: u64, cond: Cond) -> Val {
        let constant = self.dag.constant(self.dag.vt(x), constant);
        self.dag.setcc_as(vt, x, constant, cond)
    }

    fn equals_constant(&mut self, vt: Vt, x: Val, constant: u64, cond: Cond) -> Rewrite {
        if constant <= 1 && self.is_test(x) {
            let holds = (cond == Cond::Ne) == (constant == 0);
            if holds || self.dag.op(x) == Op::SETCC {
                let test = if holds { x } else { self.inverted(x) };
                return Some(("compare-of-compare", self.dag.zext_or_trunc(test, vt)));
            }
        }
        let op = self.dag.op(x);
        if matches!(op, Op::XOR | Op::SUB | Op::ADD) && self.dag.has_one_use(x) {
            let [a, b] = self.dag.args(x);
            return match (op, self.dag.as_constant(b)) {
                (Op::XOR, Some(1)) if constant == 0 && self.is_boolean(a) => {
                    Some(("compare-of-not", self.compare(vt, a, 0, cond.inverse(false))))
                }
                (Op::XOR, Some(other)) => Some(("compare-undoes-xor", self.compare(vt, a, constant ^ other, cond))),
                (Op::ADD, Some(other)) => {
                    Some(("compare-undoes-add", self.compare(vt, a, constant.wrapping_sub(other), cond)))
                }
                (Op::XOR | Op::SUB, _) if constant == 0 => {
                    Some(("compare-operands", self.dag.setcc_as(vt, a, b, cond)))
                }
                _ => None,
            };
        }
        if let Some((source, mask)) = self.with_constant(Op::AND, x) {
            if mask == constant && mask.is_power_of_two() {
                return Some(("test-one-bit", self.compare(vt, x, 0, cond.inverse(false))));
            }
            let narrow = Vt::int(mask.count_ones());
            if mask == narrow.mask()
                && constant <= mask
                && matches!(narrow, Vt::I8 | Vt::I16 | Vt::I32)
                && self.lowering.is_legal_type(narrow)
                && self.level == Level::Initial
                && self.dag.has_one_use(x)
            {
                let low = self.dag.node(Op::TRUNCATE, narrow, &[source]);
                return Some(("compare-low-part", self.compare(vt, low, constant, cond)));
            }
            if constant == 0 && self.dag.has_one_use(x) {
                return self.test_bits(vt, source, mask, cond);
            }
        }
        // If `x - constant` is needed anyway, it sets the flags, and `x` need not outlive it.
        let is_difference = |value: &Val| {
            self.with_constant(Op::ADD, *value) == Some((x, constant.wrapping_neg() & self.dag.vt(x).mask()))
        };
        let difference = self.dag.uses(x).take(4).map(|slot| slot.user.value()).find(is_difference);
        if let Some(difference) = difference {
            return Some(("compare-difference", self.compare(vt, difference, 0, cond)));
        }
        self.compare_narrower(vt, x, constant, cond)
    }

    /// `(source & mask) cond 0`.
    fn test_bits(&mut self, vt: Vt, source: Val, mask: u64, cond: Cond) -> Rewrite {
        let test = |combine: &mut Self, x: Val, mask: u64| {
            let bits = combine.dag.binary_imm(Op::AND, x, mask);
            combine.compare(vt, bits, 0, cond)
        };
        if mask == 0 {
            return None;
        }
        let shifted = if self.is_single(Op::TRUNCATE, source) { self.dag.operand(source, 0) } else { source };
        if let Some((x, by)) = self.with_constant(Op::SRL, shifted).filter(|_| self.dag.has_one_use(shifted))
            && self.dag.vt(x).is_small_int()
            && by < u64::from(mask.leading_zeros()).saturating_sub(32)
        {
            return Some(("test-without-shifting", test(self, x, mask << by)));
        }
        let byte = mask.trailing_zeros() / 8 * 8;
        if mask >> byte <= 0xff && self.dag.vt(source) != Vt::I8 {
            let load = self.load_part(source, byte, 8, Extension::None, Vt::I8)?;
            return Some(("test-one-byte", test(self, load, mask >> byte)));
        }
        None
    }

    /// Compares the operand of an extension, if the constant is within its range.
    fn compare_narrower(&mut self, vt: Vt, x: Val, constant: u64, cond: Cond) -> Rewrite {
        let op = self.dag.op(x);
        if op == Op::TRUNCATE && !cond.is_signed() {
            // The wide value is at hand, and its extra bits are zero.
            let wide = self.dag.operand(x, 0);
            let is_same = self.dag.vt(x).bits() < 32 && self.dag.vt(wide) == Vt::I32;
            return (is_same && self.dag.bits_are_zero(self.lowering, wide, Vt::I32.mask() & !self.dag.vt(x).mask()))
                .then(|| ("compare-untruncated", self.compare(vt, wide, constant, cond)));
        }
        if !matches!(op, Op::ZERO_EXTEND | Op::SIGN_EXTEND) {
            return None;
        }
        let narrow = self.dag.operand(x, 0);
        let wide_type = self.dag.vt(x);
        let narrow_type = self.dag.vt(narrow);
        let (fits, cond) = match op {
            Op::ZERO_EXTEND => (constant <= narrow_type.mask(), cond.to_unsigned()),
            _ => (sign_extend(constant, wide_type.bits()) == sign_extend(constant, narrow_type.bits()), cond),
        };
        let pays = self.is_test(narrow) || self.dag.has_one_use(x) && self.lowering.is_legal_type(narrow_type);
        (fits && pays).then(|| ("compare-unextended", self.compare(vt, narrow, constant, cond)))
    }

    fn compare_extended(&mut self, vt: Vt, a: Val, b: Val, cond: Cond) -> Rewrite {
        let op = self.dag.op(a);
        if !matches!(op, Op::ZERO_EXTEND | Op::SIGN_EXTEND) || !self.is_single(op, b) || !self.dag.has_one_use(a) {
            return None;
        }
        let x = self.dag.operand(a, 0);
        let y = self.dag.operand(b, 0);
        let cond = if op == Op::ZERO_EXTEND { cond.to_unsigned() } else { cond };
        (self.dag.vt(x) == self.dag.vt(y) && self.lowering.is_legal_type(self.dag.vt(x)))
            .then(|| ("compare-unextended", self.dag.setcc_as(vt, x, y, cond)))
    }

    fn is_boolean(&self, value: Val) -> bool {
        self.dag.bits_are_zero(self.lowering, value, self.dag.vt(value).mask() & !1)
    }

    /// A masked or negated boolean as a comparison, which a target can test without computing the boolean.
    fn as_comparison(&mut self, condition: Val) -> Option<Val> {
        let op = self.dag.op(condition);
        if !matches!(op, Op::AND | Op::XOR) || self.level == Level::Legal {
            return None;
        }
        let (x, constant) = self.with_constant(op, condition)?;
        let vt = self.dag.vt(condition);
        match op {
            Op::AND => Some(self.compare(vt, condition, 0, Cond::Ne)),
            _ => (constant == 1 && !self.is_test(x)).then(|| self.compare(vt, x, 0, Cond::Eq)),
        }
    }

    pub(super) fn branch(&mut self, node: NodeId) -> Rewrite {
        let [chain, condition] = self.dag.args(node);
        let comparison = self.as_comparison(condition)?;
        Some(("branch-on-comparison", self.dag.effect(Op::BRCOND, &[chain, comparison], 0, self.dag[node].aux)))
    }

    pub(super) fn select(&mut self, node: NodeId) -> Rewrite {
        let [condition, a, b] = self.dag.args(node);
        let vt = self.dag[node].vt;
        if self.level == Level::Legal {
            return None;
        }
        if let Some((inner, 1)) = self.with_constant(Op::XOR, condition) {
            return Some(("select-on-not", self.dag.select(inner, b, a)));
        }
        if self.dag.is_undef(a) || self.dag.is_undef(b) {
            return Some(("select-undefined", if self.dag.is_undef(a) { b } else { a }));
        }
        if let (Some(yes), Some(no)) = (self.dag.as_constant(a), self.dag.as_constant(b)) {
            let up = yes.wrapping_sub(no) & vt.mask();
            let down = no.wrapping_sub(yes) & vt.mask();
            let is_cheap = |step: u64, base: u64| step.is_power_of_two() && (base == 0 || step <= 8);
            let can_invert = self.is_single(Op::SETCC, condition) || !self.is_test(condition);
            let (chosen, step, base) = match () {
                _ if is_cheap(up, no) => (condition, up, no),
                _ if is_cheap(down, yes) && can_invert => (self.dag.logical_not(condition), down, yes),
                _ => return None,
            };
            let bit = self.dag.zext_or_trunc(chosen, vt);
            let scaled = self.dag.binary_imm(Op::SHL, bit, step.ilog2().into());
            return Some(("select-is-arithmetic", self.dag.binary_imm(Op::ADD, scaled, base)));
        }
        let comparison = self.as_comparison(condition)?;
        Some(("select-on-comparison", self.dag.make(Op::SELECT, vt, &[comparison, a, b], 0, self.dag[node].flags)))
    }
}

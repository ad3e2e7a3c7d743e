//! Simplifications made as a node is created: constants, identities, and casts of casts.
//!
//! They look at no use counts and ask the target nothing, so they hold at every stage. A commutative operation's
//! constant ends up on the right.

use super::{Cond, Dag, NodeFlags, Op, Val, Vt, low_bits, sign_extend};

/// `a op b` on zero-extended integers of `bits` bits, if it is defined. Bits above the width are left dirty.
fn evaluate(op: Op, a: u64, b: u64, bits: u32) -> Option<u64> {
    let sa = sign_extend(a, bits);
    let sb = sign_extend(b, bits);
    let in_range = b < bits.into();
    let rotate_left = |by: u64| if by == 0 { a } else { a << by | a >> (u64::from(bits) - by) };
    Some(match op {
        Op::ADD => a.wrapping_add(b),
        Op::SUB => a.wrapping_sub(b),
        Op::MUL => a.wrapping_mul(b),
        Op::AND => a & b,
        Op::OR => a | b,
        Op::XOR => a ^ b,
        Op::SHL if in_range => a << b,
        Op::SRL if in_range => a >> b,
        Op::SRA if in_range => (sa >> b) as u64,
        Op::ROTL => rotate_left(b % u64::from(bits)),
        Op::ROTR => rotate_left((u64::from(bits) - b % u64::from(bits)) % u64::from(bits)),
        Op::UDIV => a.checked_div(b)?,
        Op::UREM => a.checked_rem(b)?,
        Op::SDIV => sa.checked_div(sb)? as u64,
        Op::SREM => sa.checked_rem(sb)? as u64,
        Op::MULHU => ((u128::from(a) * u128::from(b)) >> bits) as u64,
        Op::MULHS => ((i128::from(sa) * i128::from(sb)) >> bits) as u64,
        Op::SMIN => sa.min(sb) as u64,
        Op::SMAX => sa.max(sb) as u64,
        Op::UMIN => a.min(b),
        Op::UMAX => a.max(b),
        _ => return None,
    })
}

impl Dag {
    /// A simpler value equal to this operation, if one is evident.
    #[inline]
    pub fn fold(&mut self, op: Op, vt: Vt, operands: &[Val], data: u64, flags: NodeFlags) -> Option<Val> {
        match (op, operands) {
            (_, &[a, b]) if op >= Op::ADD && op <= Op::UMAX => self.fold_integer(op, vt, a, b, flags),
            (Op::SETCC, &[a, b]) => self.fold_setcc(vt, a, b, Cond::from_bits(data as u8), flags),
            (Op::SIGN_EXTEND | Op::ZERO_EXTEND | Op::ANY_EXTEND, &[x]) => self.fold_extend(op, vt, x),
            (Op::TRUNCATE, &[x]) => self.fold_truncate(vt, x),
            _ => self.fold_other(op, vt, operands, data),
        }
    }

    fn fold_integer(&mut self, op: Op, vt: Vt, a: Val, b: Val, flags: NodeFlags) -> Option<Val> {
        let Some(right) = self.as_splat_constant(b) else {
            if op.is_commutative() && self.is_constant(a) && !self.is_constant(b) {
                return Some(self.make(op, vt, &[b, a], 0, flags));
            }
            return match op {
                Op::AND | Op::OR | Op::SMIN | Op::SMAX | Op::UMIN | Op::UMAX if a == b => Some(a),
                Op::SUB | Op::XOR if a == b && !vt.is_vector() => Some(self.zero(vt)),
                Op::SHL | Op::SRL | Op::SRA if self.as_constant(a) == Some(0) => Some(a),
                Op::ADD | Op::SUB | Op::OR | Op::XOR if self.op(b) == Op::WIDE_CONSTANT && self.is_zero(b) => Some(a),
                _ => None,
            };
        };
        if let Some(left) = self.as_constant(a) {
            return evaluate(op, left, right, vt.bits()).map(|value| self.constant(vt, value));
        }
        // A vector constant with undefined lanes cannot stand for the result.
        let is_scalar = !vt.is_vector();
        match (op, right) {
            (Op::ADD | Op::SUB | Op::OR | Op::XOR | Op::SHL | Op::SRL | Op::SRA | Op::ROTL | Op::ROTR, 0) => Some(a),
            (Op::AND | Op::MUL | Op::MULHU | Op::MULHS, 0) if is_scalar => Some(b),
            (Op::MUL | Op::UDIV, 1) => Some(a),
            (Op::AND, _) if right == vt.mask() => Some(a),
            (Op::OR, _) if right == vt.mask() && is_scalar => Some(b),
            (Op::SHL | Op::SRL | Op::SRA, _) if right >= vt.element_bits().into() => Some(self.undef(vt)),
            _ => None,
        }
    }

    fn fold_setcc(&mut self, vt: Vt, a: Val, b: Val, cond: Cond, flags: NodeFlags) -> Option<Val> {
        if vt.is_vector() {
            return None;
        }
        let holds = match (self.as_constant(a), self.as_constant(b)) {
            (Some(left), Some(right)) => cond.evaluate(left, right, self.vt(a).bits()),
            (Some(_), None) => return Some(self.make(Op::SETCC, vt, &[b, a], cond.swapped() as u64, flags)),
            (None, Some(0)) if matches!(cond, Cond::Ult | Cond::Uge) => cond == Cond::Uge,
            _ if a == b && self.vt(a).is_int() => cond.holds_when_equal(),
            _ => return None,
        };
        Some(self.constant(vt, holds.into()))
    }

    fn fold_extend(&mut self, op: Op, vt: Vt, x: Val) -> Option<Val> {
        let inner = self[x];
        match inner.op {
            _ if self.vt(x) == vt => Some(x),
            Op::CONSTANT if op == Op::SIGN_EXTEND => {
                Some(self.signed_constant(vt, sign_extend(inner.data, inner.vt.bits())))
            }
            Op::CONSTANT => Some(self.constant(vt, inner.data)),
            Op::UNDEF if op == Op::ANY_EXTEND => Some(self.undef(vt)),
            Op::UNDEF if !vt.is_vector() => Some(self.zero(vt)),
            _ if vt.is_vector() => None,
            Op::ZERO_EXTEND => Some(self.node(Op::ZERO_EXTEND, vt, &self.args::<1>(x))),
            Op::SIGN_EXTEND if op != Op::ZERO_EXTEND => Some(self.node(Op::SIGN_EXTEND, vt, &self.args::<1>(x))),
            Op::ANY_EXTEND | Op::TRUNCATE if op == Op::ANY_EXTEND => Some(self.anyext_or_trunc(self.operand(x, 0), vt)),
            _ => None,
        }
    }

    fn fold_truncate(&mut self, vt: Vt, x: Val) -> Option<Val> {
        match self.op(x) {
            _ if self.vt(x) == vt => Some(x),
            Op::CONSTANT => Some(self.constant(vt, self[x].data)),
            Op::WIDE_CONSTANT => Some(self.retype_constant(x, vt)),
            Op::UNDEF => Some(self.undef(vt)),
            inner @ (Op::ZERO_EXTEND | Op::SIGN_EXTEND | Op::ANY_EXTEND | Op::TRUNCATE) => {
                let source = self.operand(x, 0);
                (!vt.is_vector() || self.vt(source) == vt).then(|| self.resize(inner, source, vt))
            }
            _ => None,
        }
    }

    /// The low bits of a scalar constant, as another scalar type.
    fn retype_constant(&mut self, x: Val, vt: Vt) -> Val {
        let limbs: smallvec::SmallVec<[u64; 4]> = self.limbs(x).into();
        self.wide_constant(vt, &limbs)
    }

    fn fold_other(&mut self, op: Op, vt: Vt, operands: &[Val], data: u64) -> Option<Val> {
        match (op, operands) {
            (Op::BITCAST, &[x]) => match self.op(x) {
                _ if self.vt(x) == vt => Some(x),
                Op::UNDEF => Some(self.undef(vt)),
                Op::BITCAST => Some(self.bitcast(self.operand(x, 0), vt)),
                Op::CONSTANT | Op::WIDE_CONSTANT | Op::CONSTANT_FP if vt.is_scalar_int() => {
                    Some(self.retype_constant(x, vt))
                }
                _ => None,
            },
            (Op::SELECT, &[condition, a, b]) => match self.as_constant(condition) {
                Some(holds) => Some(if holds != 0 { a } else { b }),
                None => (a == b).then_some(a),
            },
            (Op::SIGN_EXTEND_INREG | Op::ASSERT_ZEXT | Op::ASSERT_SEXT, &[x]) => {
                let bits = Vt::from_raw(data as u32).bits();
                match self.as_constant(x) {
                    _ if bits >= vt.element_bits() => Some(x),
                    Some(value) if op == Op::SIGN_EXTEND_INREG => {
                        Some(self.signed_constant(vt, sign_extend(value, bits)))
                    }
                    value => value.map(|_| x),
                }
            }
            (Op::FREEZE, &[x]) => matches!(self.op(x), Op::CONSTANT | Op::CONSTANT_FP | Op::FREEZE).then_some(x),
            (Op::BSWAP | Op::BITREVERSE | Op::CTPOP | Op::CTLZ | Op::CTTZ | Op::ABS, &[x]) => {
                let value = self.as_constant(x)?;
                let bits = vt.bits();
                let result = match op {
                    Op::BSWAP => value.swap_bytes() >> (64 - bits),
                    Op::BITREVERSE => value.reverse_bits() >> (64 - bits),
                    Op::CTPOP => value.count_ones().into(),
                    Op::CTLZ => (value.leading_zeros() - (64 - bits)).into(),
                    Op::CTTZ => (value | !low_bits(bits)).trailing_zeros().into(),
                    _ => sign_extend(value, bits).unsigned_abs(),
                };
                Some(self.constant(vt, result))
            }
            (Op::FNEG, &[x]) => (self.op(x) == Op::FNEG).then(|| self.operand(x, 0)),
            (Op::EXTRACT_ELEMENT, &[x]) => (self.op(x) == Op::BUILD_PAIR).then(|| self.operand(x, data as usize)),
            (Op::BUILD_VECTOR | Op::CONCAT_VECTORS | Op::SCALAR_TO_VECTOR, _) => match operands {
                &[only] if op == Op::CONCAT_VECTORS => Some(only),
                _ => operands.iter().all(|&part| self.is_undef(part)).then(|| self.undef(vt)),
            },
            (Op::EXTRACT_VECTOR_ELT, &[vector, index]) => {
                let lane = self.as_constant(index);
                if self.is_undef(vector) || lane.is_some_and(|lane| lane >= self.vt(vector).lanes().into()) {
                    return Some(self.undef(vt));
                }
                let lane = lane? as usize;
                let scalar = (self.op(vector) == Op::BUILD_VECTOR).then(|| self.operand(vector, lane))?;
                Some(self.anyext_or_trunc(scalar, vt))
            }
            (Op::INSERT_VECTOR_ELT, &[vector, scalar, index]) => match self.as_constant(index) {
                Some(lane) if lane >= vt.lanes().into() => Some(self.undef(vt)),
                _ => self.is_undef(scalar).then_some(vector),
            },
            (Op::EXTRACT_SUBVECTOR, &[vector]) => match self.op(vector) {
                _ if self.vt(vector) == vt => Some(vector),
                Op::UNDEF => Some(self.undef(vt)),
                Op::CONCAT_VECTORS
                    if self.vt(self.operand(vector, 0)) == vt && data.is_multiple_of(vt.lanes().into()) =>
                {
                    Some(self.operand(vector, data as usize / vt.lanes() as usize))
                }
                Op::INSERT_SUBVECTOR if self[vector].data == data && self.vt(self.operand(vector, 1)) == vt => {
                    Some(self.operand(vector, 1))
                }
                _ => None,
            },
            (Op::INSERT_SUBVECTOR, &[vector, part]) => match self.vt(part) == vt {
                true => Some(part),
                false => self.is_undef(part).then_some(vector),
            },
            _ => None,
        }
    }
}

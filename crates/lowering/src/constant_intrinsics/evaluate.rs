//! What follows from the answers: the integer instructions that they make constant.

use limpid_ir::{Const, Constant, Constants, Inst, IntPredicate, Opcode, Scope, Type, Value, sign_extend};

use super::ConstantIntrinsics;

/// The bits of an integer type of at most 64.
pub(super) fn mask(scope: Scope, ty: Type) -> Option<u64> {
    scope.types().int_bits(ty).filter(|&bits| bits <= 64).map(|bits| u64::MAX >> (64 - bits))
}

/// Whether a constant's value is known before linking.
pub(super) fn is_manifest(constants: Constants, constant: Const) -> bool {
    match constants.get(constant) {
        Constant::Global(_) | Constant::BlockAddress(..) | Constant::DsoLocalEquivalent(_) | Constant::NoCfi(_) => {
            false
        }
        // Nested aggregates may share their members many times over, and are not looked into.
        other => other
            .operands()
            .iter()
            .all(|&part| !matches!(constants.get(part), Constant::Aggregate(_)) && is_manifest(constants, part)),
    }
}

impl ConstantIntrinsics {
    pub(super) fn value(&self, scope: Scope, value: Value) -> Option<u64> {
        value.as_inst().map_or_else(|| scope.as_int(value), |inst| self.known[inst.0 as usize])
    }

    pub(super) fn evaluate(&self, scope: Scope, inst: Inst) -> Option<u64> {
        let data = &scope.function[inst];
        let all_ones = mask(scope, data.ty)?;
        if data.opcode == Opcode::PHI {
            let live = scope.function.incoming(inst).filter(|entry| !self.is_dead[entry.1.0 as usize]);
            let mut values = live.filter(|entry| entry.0 != inst.into()).map(|entry| self.value(scope, entry.0));
            let first = values.next()?;
            return first.filter(|_| values.all(|value| value == first));
        }
        // As in LLVM, what does not depend on an answer is left alone, and so is no constant to `llvm.is.constant`.
        let operands = scope.function.operands_of(data);
        operands.iter().find_map(|operand| self.known[operand.as_inst()?.0 as usize])?;
        let value = |index: usize| self.value(scope, operands[index]);
        let bits = scope.types().int_bits(scope.ty(operands[0])).filter(|&bits| bits <= 64)?;
        let result = match data.opcode {
            Opcode::ZExt | Opcode::Trunc | Opcode::Freeze => value(0)?,
            Opcode::SExt => sign_extend(value(0)?, bits) as u64,
            Opcode::Select => match value(0) {
                Some(condition) => value(if condition != 0 { 1 } else { 2 })?,
                None => value(1).filter(|_| value(1) == value(2))?,
            },
            Opcode::ICmp => compare(data.int_predicate(), value(0), value(1), bits)?.into(),
            opcode if opcode.is_binary() => binary(opcode, value(0), value(1), bits)?,
            _ => return None,
        };
        Some(result & all_ones)
    }
}

/// An unknown operand may be anything in its range. Nothing exceeds the size of an unknown object.
fn compare(predicate: IntPredicate, a: Option<u64>, b: Option<u64>, bits: u32) -> Option<bool> {
    use IntPredicate::*;
    // Turning the sign bit makes a signed order unsigned.
    let bias = if matches!(predicate, Sgt | Sge | Slt | Sle) { 1 << (bits - 1) } else { 0 };
    let range = |value: Option<u64>| value.map_or((0, u64::MAX >> (64 - bits)), |it| (it ^ bias, it ^ bias));
    let less = |(a, b): ((u64, u64), (u64, u64))| if a.1 < b.0 { Some(true) } else { (a.0 >= b.1).then_some(false) };
    match predicate {
        Eq => Some(a? == b?),
        Ne => Some(a? != b?),
        Ult | Slt => less((range(a), range(b))),
        Ugt | Sgt => less((range(b), range(a))),
        Uge | Sge => less((range(a), range(b))).map(|holds| !holds),
        Ule | Sle => less((range(b), range(a))).map(|holds| !holds),
    }
}

/// Bits above the width are left dirty.
fn binary(opcode: Opcode, a: Option<u64>, b: Option<u64>, bits: u32) -> Option<u64> {
    let all_ones = u64::MAX >> (64 - bits);
    match opcode {
        Opcode::And | Opcode::Mul if a == Some(0) || b == Some(0) => return Some(0),
        Opcode::Or if a == Some(all_ones) || b == Some(all_ones) => return Some(all_ones),
        // Whatever the other operand, these are zero or not defined.
        Opcode::Shl | Opcode::LShr | Opcode::AShr | Opcode::UDiv | Opcode::SDiv if a == Some(0) => return Some(0),
        _ => {}
    }
    let a = a?;
    let b = b?;
    let [signed_a, signed_b] = [a, b].map(|value| sign_extend(value, bits));
    Some(match opcode {
        Opcode::Add => a.wrapping_add(b),
        Opcode::Sub => a.wrapping_sub(b),
        Opcode::Mul => a.wrapping_mul(b),
        Opcode::And => a & b,
        Opcode::Or => a | b,
        Opcode::Xor => a ^ b,
        Opcode::UDiv => a.checked_div(b)?,
        Opcode::URem => a.checked_rem(b)?,
        Opcode::SDiv => signed_a.checked_div(signed_b)? as u64,
        Opcode::SRem => signed_a.checked_rem(signed_b)? as u64,
        _ if b >= bits.into() => return None,
        Opcode::Shl => a << b,
        Opcode::LShr => a >> b,
        Opcode::AShr => (signed_a >> b) as u64,
        _ => return None,
    })
}

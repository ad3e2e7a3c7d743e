//! The folding that LLVM does to a constant expression as it reads one, so that text gives the constants that bitcode
//! would have held.

use crate::{Const, ConstExpr, Constant, Opcode, Type, Types, sign_extend};

/// What an expression is equal to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Folded {
    Operand(Const),
    /// The zero of the expression's type.
    Zero,
    New(Constant<'static>),
}

/// Gives the type and value of an operand.
pub type Lookup<'a, 'c> = &'a dyn Fn(Const) -> (Type, Constant<'c>);

/// Whether every bit of a plain constant is zero.
pub fn is_zero(constant: Constant<'_>) -> bool {
    match constant {
        Constant::Zero | Constant::Int(0) | Constant::Float(0) | Constant::WideFloat(0) => true,
        Constant::WideInt(words) => words.iter().all(|&word| word == 0),
        Constant::Data(bytes) => bytes.iter().all(|&byte| byte == 0),
        _ => false,
    }
}

/// Folds a valid expression of type `ty`, if it is equal to something simpler.
pub fn expression(types: &Types, ty: Type, expr: &ConstExpr<'_>, lookup: Lookup<'_, '_>) -> Option<Folded> {
    let (&first, rest) = expr.operands.split_first()?;
    let (first_type, value) = lookup(first);
    match expr.opcode {
        Opcode::GetElementPtr => {
            let stays = ty == first_type && rest.iter().all(|&index| is_zero(lookup(index).1));
            stays.then_some(Folded::Operand(first))
        }
        Opcode::BitCast if ty == first_type => Some(Folded::Operand(first)),
        opcode if opcode.is_cast() => cast(types, opcode, (first_type, value), ty),
        opcode if opcode.is_binary() => match (value, lookup(rest[0]).1) {
            (Constant::Int(left), Constant::Int(right)) => int(types, ty, binary(opcode, left, right)?),
            (_, Constant::Int(0)) if matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Xor) => {
                Some(Folded::Operand(first))
            }
            _ => None,
        },
        _ => None,
    }
}

fn int(types: &Types, ty: Type, value: u64) -> Option<Folded> {
    let bits = types.int_bits(ty).filter(|&bits| bits <= 64)?;
    Some(Folded::New(Constant::Int(value & (u64::MAX >> (64 - bits)))))
}

fn cast(types: &Types, opcode: Opcode, (from, value): (Type, Constant<'_>), to: Type) -> Option<Folded> {
    match (opcode, value) {
        (_, Constant::Poison) => Some(Folded::New(Constant::Poison)),
        (Opcode::AddrSpaceCast, _) => None,
        _ if is_zero(value) => Some(Folded::Zero),
        (Opcode::Trunc | Opcode::ZExt, Constant::Int(value)) | (Opcode::BitCast, Constant::Float(value)) => {
            int(types, to, value)
        }
        (Opcode::SExt, Constant::Int(value)) => int(types, to, sign_extend(value, types.int_bits(from)?) as u64),
        (Opcode::BitCast, Constant::Int(value)) => types.float_kind(to).map(|_| Folded::New(Constant::Float(value))),
        _ => None,
    }
}

fn binary(opcode: Opcode, left: u64, right: u64) -> Option<u64> {
    Some(match opcode {
        Opcode::Add => left.wrapping_add(right),
        Opcode::Sub => left.wrapping_sub(right),
        Opcode::Mul => left.wrapping_mul(right),
        Opcode::And => left & right,
        Opcode::Or => left | right,
        Opcode::Xor => left ^ right,
        _ => return None,
    })
}

//! Floating point: constants are folded in software, to nearest, and identities hold as far as the flags allow.
//!
//! Code with another rounding mode, or that watches exceptions, has constrained intrinsics, which are left alone. As in
//! LLVM, an operation need not quiet a signalling NaN. Nothing subnormal is folded in a function that may flush it.

use std::cmp::Ordering;

use limpid_ir::{Constant, FloatKind, InstData, InstFlags, Intrinsic, Opcode, Type, Value};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Status};

use super::Int;
use crate::body::Body;

/// Runs `$code` with `$format` as the software type of a kind of float.
macro_rules! in_format {
    ($kind:expr, $format:ident => $code:expr) => {
        in_format!($kind, $format, $code, Half Half, BFloat BFloat, Float Single, Double Double, X86Fp80 X87DoubleExtended, Fp128 Quad)
    };
    ($kind:expr, $format:ident, $code:expr, $($name:ident $software:ty),*) => {
        match $kind {
            $(FloatKind::$name => {
                type $format = $software;
                $code
            })*
            FloatKind::PpcFp128 => return None,
        }
    };
}

fn kind_of(body: &Body<'_>, ty: Type) -> Option<FloatKind> {
    body.types().float_kind(body.types().scalar(ty))
}

/// The bits of a float constant, or of the one in each lane.
fn bits_of(body: &Body<'_>, value: Value) -> Option<u128> {
    match body.constant(value)? {
        Constant::Splat(lane) => body.as_float(lane.into()),
        Constant::Zero => Some(0),
        _ => body.as_float(value),
    }
}

fn is_foldable<F: Float>(body: &Body<'_>, number: F) -> bool {
    let flushes = |key| body.attrs().function().string(key).is_some_and(|mode| mode != b"ieee" && mode != b"ieee,ieee");
    !number.is_denormal() || !(flushes("denormal-fp-math") || flushes("denormal-fp-math-f32"))
}

fn constant<F: Float>(body: &mut Body<'_>, ty: Type, number: F) -> Option<Value> {
    is_foldable(body, number).then(|| body.float(ty, number.to_bits()))
}

/// A float of any format, held exactly in the widest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Real(pub Quad);

impl Real {
    /// A float constant, or the one in each lane of a vector.
    pub fn of(body: &Body<'_>, value: Value) -> Option<Real> {
        let bits = bits_of(body, value)?;
        in_format!(kind_of(body, body.ty(value))?, F => {
            let number = F::from_bits(bits);
            is_foldable(body, number).then(|| Real(number.convert(&mut false).value))
        })
    }

    pub fn from_int(number: i32) -> Real {
        Real(Quad::from_i128(number.into()).value)
    }

    /// The nearest constant of a float type, or a splat of it.
    pub fn to_value(self, body: &mut Body<'_>, ty: Type) -> Option<Value> {
        in_format!(kind_of(body, ty)?, F => constant::<F>(body, ty, self.0.convert(&mut false).value))
    }

    /// As [`to_value`](Self::to_value), if that needs no rounding.
    pub fn to_exact_value(self, body: &mut Body<'_>, ty: Type) -> Option<Value> {
        self.to_value(body, ty).filter(|&value| Real::of(body, value) == Some(self))
    }

    /// Rounds towards zero. If that does not fit, the error is the nearest number that does, or zero for a NaN.
    pub fn to_int(self, bits: u32, is_signed: bool) -> Result<Int, Int> {
        let result = match is_signed {
            true => self.0.to_i128(bits as usize).map(|number| Int::from_signed(bits, number)),
            false => self.0.to_u128(bits as usize).map(|number| Int::new(bits, number)),
        };
        match result.status.contains(Status::INVALID_OP) {
            false => Ok(result.value),
            true if self.0.is_nan() => Err(Int::zero(bits)),
            true if self.0.is_negative() => Err(if is_signed { Int::smin(bits) } else { Int::zero(bits) }),
            true => Err(if is_signed { Int::smax(bits) } else { Int::ones(bits) }),
        }
    }
}

pub(super) fn from_int(body: &mut Body<'_>, int: Int, is_signed: bool, ty: Type) -> Option<Value> {
    let is_negative = is_signed && int.is_negative();
    let magnitude = if is_negative { -int } else { int }.get();
    in_format!(kind_of(body, ty)?, F => {
        let number = F::from_u128(magnitude).value;
        constant(body, ty, if is_negative { -number } else { number })
    })
}

fn sign_bit(body: &Body<'_>, ty: Type) -> Option<u128> {
    kind_of(body, ty).filter(|&kind| kind != FloatKind::PpcFp128).map(|kind| 1 << (kind.bits() - 1))
}

pub(super) fn simplify(body: &mut Body<'_>, data: &InstData, operands: &[Value]) -> Option<Value> {
    if operands.iter().any(|&operand| body.is_poison(operand)) {
        return Some(body.poison(data.ty));
    }
    let &[left, right] = operands else {
        let negated = body.def(operands[0], Opcode::FNeg).map(|inner| body.operand(inner, 0));
        return negated.or_else(|| Some(body.float(data.ty, bits_of(body, operands[0])? ^ sign_bit(body, data.ty)?)));
    };
    if data.opcode == Opcode::FCmp {
        return compare(body, data, left, right).map(|answer| body.int(data.ty, answer.into()));
    }
    match (Real::of(body, left), Real::of(body, right)) {
        (Some(left), Some(right)) if data.opcode == Opcode::FRem => {
            Real(left.0.c_fmod(right.0).value).to_value(body, data.ty)
        }
        (Some(_), Some(_)) => arithmetic(body, data.opcode, data.ty, [left, right, right]),
        (None, Some(constant)) => identity(body, data, left, constant),
        (Some(constant), None) if matches!(data.opcode, Opcode::FAdd | Opcode::FMul) => {
            identity(body, data, right, constant)
        }
        _ if left == right && data.flags.contains(InstFlags::NNAN) => match data.opcode {
            Opcode::FSub => Some(body.zero(data.ty)),
            Opcode::FDiv => Real::from_int(1).to_value(body, data.ty),
            _ => None,
        },
        _ => None,
    }
}

/// `Call` stands for a fused multiply-add.
fn arithmetic(body: &mut Body<'_>, opcode: Opcode, ty: Type, operands: [Value; 3]) -> Option<Value> {
    let [left, right, third] = operands.map(|operand| bits_of(body, operand));
    in_format!(kind_of(body, ty)?, F => {
        let [left, right, third] = [left?, right?, third?].map(F::from_bits);
        let result = match opcode {
            Opcode::FAdd => left + right,
            Opcode::FSub => left - right,
            Opcode::FMul => left * right,
            Opcode::FDiv => left / right,
            _ => left.mul_add(right, third),
        };
        constant(body, ty, result.value)
    })
}

fn identity(body: &mut Body<'_>, data: &InstData, value: Value, constant: Real) -> Option<Value> {
    let ignores_sign = data.flags.contains(InstFlags::NSZ);
    let is_converted = value.as_inst().is_some_and(|inst| matches!(body[inst].opcode, Opcode::SIToFP | Opcode::UIToFP));
    match data.opcode {
        Opcode::FAdd | Opcode::FSub if constant.0.is_zero() => {
            // Only adding a positive zero to a negative one changes it, and no integer becomes a negative one.
            let adds_negative = constant.0.is_negative() == (data.opcode == Opcode::FAdd);
            (adds_negative || ignores_sign || is_converted).then_some(value)
        }
        Opcode::FMul | Opcode::FDiv if constant == Real::from_int(1) => Some(value),
        Opcode::FMul if constant.0.is_zero() && ignores_sign && data.flags.contains(InstFlags::NNAN) => {
            Some(body.zero(data.ty))
        }
        _ => None,
    }
}

fn compare(body: &Body<'_>, data: &InstData, left: Value, right: Value) -> Option<bool> {
    const EQUAL: u8 = 1;
    const GREATER: u8 = 2;
    const LESS: u8 = 4;
    const UNORDERED: u8 = 8;
    let is_number = |value: Value| {
        Real::of(body, value).is_some_and(|real| !real.0.is_nan())
            || value.as_inst().is_some_and(|inst| matches!(body[inst].opcode, Opcode::SIToFP | Opcode::UIToFP))
    };
    let mut outcomes = match (Real::of(body, left), Real::of(body, right)) {
        (Some(left), Some(right)) => match left.partial_cmp(&right) {
            Some(Ordering::Equal) => EQUAL,
            Some(Ordering::Greater) => GREATER,
            Some(Ordering::Less) => LESS,
            None => UNORDERED,
        },
        (Some(constant), None) | (None, Some(constant)) if constant.0.is_nan() => UNORDERED,
        _ if left == right => EQUAL | UNORDERED,
        _ => EQUAL | GREATER | LESS | UNORDERED,
    };
    let is_magnitude =
        |inst: limpid_ir::Inst| body[inst].opcode == Opcode::UIToFP || body.intrinsic(inst) == Some(Intrinsic::Fabs);
    let is_never_below = |value: Value, bound: Value| {
        let is_lowest = |Real(real): Real| real.is_infinite() && real.is_negative();
        let is_at_most_zero = |Real(real): Real| real.is_zero() || real.is_negative();
        Real::of(body, value).is_some_and(|Real(real)| is_lowest(Real(-real)))
            || Real::of(body, bound).is_some_and(is_lowest)
            || (value.as_inst().is_some_and(is_magnitude) && Real::of(body, bound).is_some_and(is_at_most_zero))
    };
    if is_never_below(left, right) {
        outcomes &= !LESS;
    }
    if is_never_below(right, left) {
        outcomes &= !GREATER;
    }
    if data.flags.contains(InstFlags::NNAN) || (is_number(left) && is_number(right)) {
        outcomes &= !UNORDERED;
    }
    (data.detail & outcomes == 0 || data.detail & outcomes == outcomes).then_some(data.detail & outcomes != 0)
}

/// The intrinsics whose results IEEE 754 defines exactly.
pub(super) fn intrinsic(body: &mut Body<'_>, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Value> {
    use Intrinsic::*;
    let rounding = |intrinsic| match intrinsic {
        Floor => Some(rustc_apfloat::Round::TowardNegative),
        Ceil => Some(rustc_apfloat::Round::TowardPositive),
        Trunc => Some(rustc_apfloat::Round::TowardZero),
        Round | Lround | Llround => Some(rustc_apfloat::Round::NearestTiesToAway),
        Rint | Nearbyint | Roundeven => Some(rustc_apfloat::Round::NearestTiesToEven),
        _ => None,
    };
    if let Some(inner) = args[0].as_inst() {
        let is_integral = matches!(body[inner].opcode, Opcode::SIToFP | Opcode::UIToFP)
            || body.intrinsic(inner).and_then(rounding).is_some();
        let changes_nothing = match intrinsic {
            Fabs => body.intrinsic(inner) == Some(Fabs) || body[inner].opcode == Opcode::UIToFP,
            Copysign | Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum => args[1] == args[0],
            _ => is_integral && rounding(intrinsic).is_some() && body[inner].ty == ty,
        };
        return changes_nothing.then_some(args[0]);
    }
    let (bits, Real(first)) = (bits_of(body, args[0])?, Real::of(body, args[0])?);
    let result = match intrinsic {
        Fabs => return Some(body.float(ty, bits & !sign_bit(body, ty)?)),
        Copysign => return Some(body.float(ty, bits ^ (bits ^ bits_of(body, args[1])?) & sign_bit(body, ty)?)),
        Fma | Fmuladd => {
            Real::of(body, args[1]).and(Real::of(body, args[2]))?;
            return arithmetic(body, Opcode::Call, ty, [args[0], args[1], args[2]]);
        }
        Sqrt if first.is_nan() || first.is_negative() => return None,
        Sqrt if ty == Type::DOUBLE => return Some(body.float(ty, f64::from_bits(bits as u64).sqrt().to_bits().into())),
        Sqrt if ty == Type::FLOAT => return Some(body.float(ty, f32::from_bits(bits as u32).sqrt().to_bits().into())),
        FptosiSat | FptouiSat => {
            let (Ok(int) | Err(int)) =
                Real(first).to_int(body.lane_bits(ty).filter(|&bits| bits <= 128)?, intrinsic == FptosiSat);
            return Some(int.to_value(body, ty));
        }
        Lround | Llround => {
            let rounded = Real(first.round_to_integral(rounding(intrinsic)?).value);
            return Some(
                rounded.to_int(body.lane_bits(ty).filter(|&bits| bits <= 128)?, true).ok()?.to_value(body, ty),
            );
        }
        IsFpClass => {
            let class = in_format!(kind_of(body, body.ty(args[0]))?, F => class(F::from_bits(bits)));
            return Some(body.int(ty, body.as_int(args[1])? >> class & 1));
        }
        Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum => {
            let second = Real::of(body, args[1])?.0;
            let is_less = first.partial_cmp(&second)?.then(second.is_negative().cmp(&first.is_negative())).is_lt();
            if is_less == matches!(intrinsic, Minnum | Minimum | Minimumnum) { first } else { second }
        }
        _ => first.round_to_integral(rounding(intrinsic)?).value,
    };
    Real(result).to_value(body, ty)
}

/// The bit of `llvm.is.fpclass`'s mask that a number has.
fn class<F: Float>(number: F) -> u32 {
    let magnitude = match () {
        _ if number.is_nan() => return u32::from(!number.is_signaling()),
        _ if number.is_zero() => 0,
        _ if number.is_denormal() => 1,
        _ if number.is_finite() => 2,
        _ => 3,
    };
    if number.is_negative() { 5 - magnitude } else { 6 + magnitude }
}

//! Floating point. Without fast-math flags, each rewrite gives the same bits, but for those of a NaN.

use limpid_ir::{InstData, InstFlags, Intrinsic, Opcode, Type, Value};
use rustc_apfloat::Float;

use super::rewrite::Site;
use crate::simplify::Real;

pub fn combine(site: &mut Site<'_, '_>) -> Option<Value> {
    use Opcode::*;
    let data = site.body[site.inst];
    match (data.opcode, site.body.operands(site.inst)) {
        (FAdd | FMul | FCmp, &[left, right]) if left.as_const().is_some() && right.as_inst().is_some() => {
            Some(site.swap_operands(0))
        }
        (FAdd | FSub | FMul | FDiv, &[left, right]) => arithmetic(site, &data, left, right),
        (FCmp, &[left, right]) => {
            let source = site.source(left, FPExt)?;
            let other = narrowed(site, right, site.body.ty(source))?;
            Some(site.builder().value(data, &[source, other]))
        }
        (FNeg, &[value]) => negation(site, &data, value),
        (FPExt, &[value]) => site.source(value, FPExt).map(|source| site.builder().cast(FPExt, source, data.ty)),
        (FPTrunc, &[value]) => truncation(site, value),
        (SIToFP | UIToFP, &[value]) => from_int(site, &data, value),
        (FPToSI | FPToUI, &[value]) => {
            // A round trip through a float that holds each such integer.
            let inner = value.as_inst().filter(|&inner| matches!(site.body[inner].opcode, SIToFP | UIToFP))?;
            let (source, is_signed) = (site.body.operand(inner, 0), site.body[inner].opcode == SIToFP);
            let precision = match site.body.types().scalar(site.body[inner].ty) {
                Type::FLOAT => f32::MANTISSA_DIGITS,
                Type::DOUBLE => f64::MANTISSA_DIGITS,
                _ => return None,
            };
            (site.facts().width(source)? <= precision).then(|| site.builder().resize(source, data.ty, is_signed))
        }
        _ => None,
    }
}

fn arithmetic(site: &mut Site<'_, '_>, data: &InstData, left: Value, right: Value) -> Option<Value> {
    use Opcode::*;
    let (ty, flags, constant) = (data.ty, data.flags, Real::of(site.body, right).filter(|it| !it.0.is_nan()));
    let is_sign_free = |real: Real| real.0.is_zero() && (real.0.is_negative() || flags.contains(InstFlags::NSZ));
    let (opcode, left, right) = match (data.opcode, site.source(left, FNeg), site.source(right, FNeg), constant) {
        (FSub, ..) if Real::of(site.body, left).is_some_and(is_sign_free) => return Some(negate(site, flags, right)),
        (FMul | FDiv, _, _, Some(constant)) if constant == Real::from_int(-1) => {
            return Some(negate(site, flags, left));
        }
        (FSub, _, _, Some(constant)) => (FAdd, left, Real(-constant.0).to_value(site.body, ty)?),
        (FAdd, _, Some(right), _) => (FSub, left, right),
        (FAdd, Some(left), _, _) => (FSub, right, left),
        (FSub, _, Some(right), _) => (FAdd, left, right),
        (FMul | FDiv, Some(left), Some(right), _) => (data.opcode, left, right),
        (FMul | FDiv, Some(left), _, Some(constant)) => (data.opcode, left, Real(-constant.0).to_value(site.body, ty)?),
        (FDiv, _, _, Some(divisor)) if divisor.0.is_finite_non_zero() => {
            let inverse = Real::from_int(1).0 / divisor.0;
            let value = match flags.contains(InstFlags::ARCP) {
                true => Real(inverse.value).to_value(site.body, ty),
                false if inverse.status == rustc_apfloat::Status::OK => {
                    Real(inverse.value).to_exact_value(site.body, ty)
                }
                false => None,
            };
            (FMul, left, value.filter(|&it| Real::of(site.body, it).is_some_and(|it| it.0.is_finite_non_zero()))?)
        }
        (FAdd | FMul, _, _, Some(_)) => {
            let needed = InstFlags::REASSOC | InstFlags::NSZ;
            let inner =
                site.body.def(left, data.opcode).filter(|&inner| (site.body[inner].flags & flags).contains(needed))?;
            let (data, first) = (data.with_flags(flags & site.body[inner].flags), site.body.operand(inner, 0));
            let constants = [site.body.operand(inner, 1), right];
            let folded = crate::simplify::simplify(site.body, &data, &constants);
            let folded = folded.filter(|&it| Real::of(site.body, it).is_some_and(|it| it.0.is_finite_non_zero()))?;
            return Some(site.builder().value(data, &[first, folded]));
        }
        _ => return None,
    };
    Some(site.builder().flagged(opcode, flags, left, right))
}

fn negate(site: &mut Site<'_, '_>, flags: InstFlags, value: Value) -> Value {
    let data = InstData::new(Opcode::FNeg, site.ty()).with_flags(flags);
    site.builder().value(data, &[value])
}

fn negation(site: &mut Site<'_, '_>, data: &InstData, value: Value) -> Option<Value> {
    let inner = value.as_inst().filter(|&inner| site.body.has_one_use(inner))?;
    let (inner, &[left, right]) = (site.body[inner], site.body.operands(inner)) else { return None };
    let operands = match inner.opcode {
        Opcode::FSub if data.flags.contains(InstFlags::NSZ) => [right, left],
        Opcode::FMul | Opcode::FDiv => [left, Real(-Real::of(site.body, right)?.0).to_value(site.body, data.ty)?],
        _ => return None,
    };
    Some(site.builder().value(inner.with_flags(inner.flags & data.flags), &operands))
}

/// The value of the narrower type `ty` that `value` is exactly.
fn narrowed(site: &mut Site<'_, '_>, value: Value, ty: Type) -> Option<Value> {
    match site.source(value, Opcode::FPExt) {
        Some(source) => (site.body.ty(source) == ty).then_some(source),
        None => Real::of(site.body, value)?.to_exact_value(site.body, ty),
    }
}

/// A `double` has more than twice the digits of a `float`, so rounding one operation twice changes nothing.
fn truncation(site: &mut Site<'_, '_>, value: Value) -> Option<Value> {
    use Intrinsic::*;
    let (ty, types) = (site.ty(), site.body.types());
    let inner = value.as_inst().filter(|&inner| site.body.has_one_use(inner))?;
    if (types.scalar(site.body[inner].ty), types.scalar(ty)) != (Type::DOUBLE, Type::FLOAT) {
        return None;
    }
    // The narrow result may be infinite where the wide one is not.
    let (opcode, flags) = (site.body[inner].opcode, site.body[inner].flags - InstFlags::NINF);
    match (opcode, site.body.operands(inner), site.body.intrinsic(inner)) {
        (Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FDiv, &[left, right], _) => {
            let (left, right) = (narrowed(site, left, ty)?, narrowed(site, right, ty)?);
            Some(site.builder().flagged(opcode, flags, left, right))
        }
        (Opcode::Call, &[_, argument], Some(intrinsic @ (Fabs | Sqrt | Floor | Ceil | Trunc | Round | Rint))) => {
            let argument = narrowed(site, argument, ty)?;
            Some(site.builder().intrinsic(intrinsic, &[ty], ty, &[argument]))
        }
        _ => None,
    }
}

fn from_int(site: &mut Site<'_, '_>, data: &InstData, value: Value) -> Option<Value> {
    // Every target converts signed integers at least as well.
    let is_signable =
        data.opcode == Opcode::UIToFP && (data.flags.contains(InstFlags::NNEG) || site.facts().is_non_negative(value));
    let source = match site.source(value, Opcode::SExt) {
        _ if is_signable => value,
        Some(source) if data.opcode == Opcode::SIToFP && site.facts().width(source)? >= 32 => source,
        _ => return None,
    };
    Some(site.builder().cast(Opcode::SIToFP, source, data.ty))
}

pub fn intrinsic(site: &mut Site<'_, '_>) -> Option<Value> {
    if !matches!(site.body.intrinsic(site.inst), Some(Intrinsic::Fabs | Intrinsic::Copysign)) {
        return None;
    }
    // Neither looks at the sign of its first argument.
    let inner = site.operand(1).as_inst()?;
    match site.body.intrinsic(inner) {
        Some(Intrinsic::Fabs | Intrinsic::Copysign) => Some(site.body.operand(inner, 1)),
        _ => site.source(inner.into(), Opcode::FNeg),
    }
    .map(|magnitude| site.set_operand(1, magnitude))
}

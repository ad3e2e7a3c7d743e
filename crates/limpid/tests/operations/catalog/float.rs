//! Operations on floating-point numbers and vectors of them.

use std::cmp::Ordering;

use fastrand::Rng;
use num_bigint::BigUint;

use super::integer::clamp;
use super::{Evaluate, Operation, total, widths};
use crate::float::{FORMATS, Format};
use crate::value::{Lane, Scalar, Type, Value, ones, power, signed, wrap};

/// In the order of the IR's encoding: bit 0 accepts equal, then greater, less and unordered.
const PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"];

/// An operation on each lane that treats all quiet NaNs alike.
fn numeric(format: Format, lane: impl Fn(&[BigUint]) -> Lane + 'static) -> Evaluate {
    let exact = total(lane);
    Box::new(move |operands| {
        let close =
            |value: &Value| value.iter().map(|lane| format.operand(lane).map_or(Lane::Any, Lane::Bits)).collect();
        exact(&operands.iter().map(close).collect::<Vec<_>>())
    })
}

pub(super) fn add(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type, format: Format) {
    let computed = |name| numeric(format, move |x| format.compute(name, x));
    let intrinsic = |name, count| Operation::intrinsic(name, &[ty], &vec![ty; count], ty, computed(name));
    all.extend(["fadd", "fsub", "fmul", "fdiv", "frem"].map(|name| Operation::binary(name, ty, ty, computed(name))));
    for name in ["sqrt", "canonicalize", "floor", "ceil", "trunc", "round", "rint", "nearbyint", "roundeven"] {
        all.push(intrinsic(name, 1));
    }
    all.extend(["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"].map(|name| intrinsic(name, 2)));
    all.extend(["fma", "fmuladd"].map(|name| intrinsic(name, 3)));
    signs(all, ty, format);
    tests(all, rng, ty, format);
    casts(all, rng, ty, format);
    exponents(all, ty, format);
    if ty.length.is_some() {
        reductions(all, ty, format);
    }
}

fn signs(all: &mut Vec<Operation>, ty: Type, format: Format) {
    let top = format.bits() - 1;
    let negate = total(move |x| Lane::Bits(&x[0] ^ power(top)));
    all.push(Operation::new("fneg", &[ty], ty, format!("$r = fneg {ty} $0"), negate));
    all.push(Operation::intrinsic("fabs", &[ty], &[ty], ty, total(move |x| Lane::Bits(&x[0] & ones(top)))));
    let copy = total(move |x| Lane::Bits((&x[0] & ones(top)) | (&x[1] & power(top))));
    all.push(Operation::intrinsic("copysign", &[ty], &[ty, ty], ty, copy));
}

fn tests(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type, format: Format) {
    for (accepted, name) in PREDICATES.into_iter().enumerate() {
        let evaluate = numeric(format, move |x| {
            let outcome = match format.compare(&x[0], &x[1]) {
                Some(Ordering::Equal) => 1,
                Some(Ordering::Greater) => 2,
                Some(Ordering::Less) => 4,
                None => 8,
            };
            Lane::truth(accepted & outcome != 0)
        });
        all.push(Operation::binary(&format!("fcmp {name}"), ty, ty.mask(), evaluate));
    }
    for classes in [3, 504, 516, 1 << rng.u32(..10), rng.u32(..1024), rng.u32(..1024)] {
        let evaluate = total(move |x| Lane::truth((classes >> format.class(&x[0])) & 1 != 0));
        all.push(Operation::intrinsic("is.fpclass", &[ty], &[ty], ty.mask(), evaluate).with_immediate("i32", classes));
    }
}

fn casts(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type, format: Format) {
    for to in FORMATS.into_iter().filter(|to| to.bits() != format.bits()) {
        let name = if to.bits() < format.bits() { "fptrunc" } else { "fpext" };
        all.push(Operation::cast(
            name,
            ty,
            ty.with(Scalar::Float(to)),
            numeric(format, move |x| format.convert(&x[0], to)),
        ));
    }
    let fitting = move |bits: &BigUint, is_signed, width| {
        let integer = format.to_integer(bits).filter(|integer| clamp(integer.clone(), is_signed, width) == *integer);
        integer.map_or(Lane::Any, |integer| Lane::Bits(wrap(integer, width)))
    };
    for width in widths(rng, ty) {
        let result = ty.with(Scalar::Int(width));
        for (name, is_signed) in [("fptosi", true), ("fptoui", false)] {
            all.push(Operation::cast(name, ty, result, numeric(format, move |x| fitting(&x[0], is_signed, width))));
            let saturate = numeric(format, move |x| {
                Lane::Bits(wrap(clamp(format.to_integer(&x[0]).unwrap_or_default(), is_signed, width), width))
            });
            all.push(Operation::intrinsic(&format!("{name}.sat"), &[result, ty], &[ty], result, saturate));
        }
    }
    for (name, rounding, width) in [("lrint", "rint", 32), ("llrint", "rint", 64), ("lround", "round", 64)] {
        let result = ty.with(Scalar::Int(width));
        let evaluate = numeric(format, move |x| {
            format.compute(rounding, x).bits().map_or(Lane::Any, |rounded| fitting(rounded, true, width))
        });
        all.push(Operation::intrinsic(name, &[result, ty], &[ty], result, evaluate));
    }
}

fn exponents(all: &mut Vec<Operation>, ty: Type, format: Format) {
    let exponent = ty.with(Scalar::Int(32));
    let pair = [ty, exponent];
    let scale = total(move |x| format.scale(&x[0], i32::try_from(signed(&x[1], 32)).expect("32 bits")));
    all.push(Operation::intrinsic("ldexp", &pair, &pair, ty, scale));
    let fraction = numeric(format, move |x| format.split(&x[0]).0);
    let power =
        numeric(format, move |x| format.split(&x[0]).1.map_or(Lane::Any, |power| Lane::Bits(wrap(power.into(), 32))));
    for (field, evaluate) in [fraction, power].into_iter().enumerate() {
        all.push(Operation::intrinsic("frexp", &pair, &[ty], pair[field], evaluate).field_of(pair, field));
    }
}

fn reductions(all: &mut Vec<Operation>, ty: Type, format: Format) {
    let fold = |step: &'static str| -> Evaluate {
        Box::new(move |operands| {
            let lanes = operands.iter().rev().flatten().cloned();
            let folded = lanes.reduce(|a, b| match (format.operand(&a), format.operand(&b)) {
                (Some(a), Some(b)) => format.compute(step, &[a, b]),
                _ => Lane::Any,
            });
            Some(Vec::from_iter(folded))
        })
    };
    let element = ty.element();
    for (name, step) in [("fmin", "minnum"), ("fmax", "maxnum"), ("fminimum", "minimum"), ("fmaximum", "maximum")] {
        all.push(Operation::intrinsic(&format!("vector.reduce.{name}"), &[ty], &[ty], element, fold(step)));
    }
    for step in ["fadd", "fmul"] {
        let mut ordered =
            Operation::intrinsic(&format!("vector.reduce.{step}"), &[ty], &[element, ty], element, fold(step));
        ordered.text = ordered.text.replace("$1", "$v").replace("$0", "$1").replace("$v", "$0");
        ordered.operands.reverse();
        all.push(ordered);
    }
}

//! Runs of instructions that a back end is apt to recognize as one, and masks that meet values of other widths.

use fastrand::Rng;
use num_bigint::{BigInt, BigUint};

use super::{Domain, Operation, pick, total};
use crate::float::Format;
use crate::value::{Lane, Scalar, Type, ones, power, signed, wrap};

fn splat(ty: Type, value: impl Into<BigInt>) -> String {
    ty.literal(&vec![Lane::Bits(wrap(value.into(), ty.scalar.bits())); ty.lanes()])
}

pub(super) fn add(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type) {
    match ty.scalar {
        Scalar::Int(1) => masks(all, rng, ty),
        Scalar::Int(bits @ ..=64) => {
            widened(all, rng, ty, bits);
            clamps(all, ty, bits);
            uniform_shifts(all, ty, bits);
            for (name, factor) in [("mul", 9u8), ("mul", 15), ("udiv", 7)] {
                let text = format!("$r = {name} {ty} $0, {}", splat(ty, factor));
                let factor = BigUint::from(factor) & ones(bits);
                let lane = move |x: &BigUint| if name == "mul" { (x * &factor) & ones(bits) } else { x / &factor };
                all.push(Operation::new(name, &[ty], ty, text, total(move |x| Lane::Bits(lane(&x[0])))));
            }
        }
        Scalar::Int(_) => {}
        Scalar::Float(format) => extrema(all, ty, format),
    }
}

fn masks(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type) {
    let floats = [Format::Single, Format::Double, Format::Half].map(Scalar::Float);
    for scalar in [8, 16, 32, 64, 13].map(Scalar::Int).into_iter().chain(floats) {
        let (other, bits) = (ty.with(scalar), scalar.bits());
        let text = format!("$r = select {ty} $0, {other} $1, {other} $2");
        let choose = total(|x| Lane::Bits(x[if x[0].bit(0) { 1 } else { 2 }].clone()));
        all.push(Operation::new("select", &[ty, other, other], other, text, choose));
        if scalar != Scalar::Int(bits) {
            continue;
        }
        let text = format!("$r.sum = add {other} $1, $2\n$r = select {ty} $0, {other} $1, {other} $r.sum");
        let add = total(move |x| Lane::Bits(if x[0].bit(0) { x[1].clone() } else { (&x[1] + &x[2]) & ones(bits) }));
        all.push(Operation::new("select", &[ty, other, other], other, text, add));
        let name = pick(rng, &["and", "or", "xor"]);
        let text = format!("$r.less = icmp ult {other} $1, $2\n$r = {name} {ty} $0, $r.less");
        let merge = total(move |x| {
            let count = u8::from(x[0].bit(0)) + u8::from(x[1] < x[2]);
            Lane::truth(matches!((name, count), ("and" | "or", 2) | ("or" | "xor", 1)))
        });
        all.push(Operation::new(name, &[ty, other, other], ty, text, merge));
    }
}

/// Arithmetic on two operands that were first extended to twice their width.
fn widened(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type, bits: u32) {
    let wide = ty.with(Scalar::Int(bits * 2));
    for extend in ["zext", "sext"] {
        let mut push = |name, result: Type, steps: String, exact: Box<dyn Fn(BigInt, BigInt) -> BigInt>| {
            let cast = if result == wide { "bitcast" } else { "trunc" };
            let start = format!("$r.a = {extend} {ty} $0 to {wide}\n$r.b = {extend} {ty} $1 to {wide}");
            let text = format!("{start}\n{steps}\n$r = {cast} {wide} $r.all to {result}");
            let number = move |x: &BigUint| if extend == "sext" { signed(x, bits) } else { x.clone().into() };
            let evaluate = total(move |x| Lane::Bits(wrap(exact(number(&x[0]), number(&x[1])), result.scalar.bits())));
            all.push(Operation::new(name, &[ty, ty], result, text, evaluate));
        };
        push("widening.mul", wide, format!("$r.all = mul {wide} $r.a, $r.b"), Box::new(|a, b| a * b));
        let (one, by) = (splat(wide, 1), pick(rng, &[bits, bits, bits + bits / 2, bits - 1]));
        let steps =
            format!("$r.c = add {wide} $r.a, {one}\n$r.d = add {wide} $r.c, $r.b\n$r.all = lshr {wide} $r.d, {one}");
        push("average", ty, steps, Box::new(|a, b| (a + b + 1) >> 1));
        let steps = format!("$r.c = mul {wide} $r.a, $r.b\n$r.all = lshr {wide} $r.c, {}", splat(wide, by));
        push("high.mul", ty, steps, Box::new(move |a, b| (wrap(a * b, bits * 2) >> by).into()));
        let call = format!("call {wide} @llvm.abs.{}({wide} $r.c, i1 false)", wide.suffix());
        let steps = format!("$r.c = sub {wide} $r.a, $r.b\n$r.all = {call}");
        push("distance", wide, steps, Box::new(|a, b| (a - b).into_parts().1.into()));
    }
}

fn clamps(all: &mut Vec<Operation>, ty: Type, bits: u32) {
    let (half, suffix) = (bits / 2, ty.suffix());
    let narrow = ty.with(Scalar::Int(half));
    let signed_range = [-BigInt::from(power(half - 1)), ones(half - 1).into()];
    for (minimum, [low, high]) in [("smin", signed_range), ("umin", [BigInt::ZERO, ones(half).into()])] {
        let text = format!(
            "$r.low = call {ty} @llvm.smax.{suffix}({ty} $0, {ty} {})\n\
             $r.both = call {ty} @llvm.{minimum}.{suffix}({ty} $r.low, {ty} {})\n$r = trunc {ty} $r.both to {narrow}",
            splat(ty, low.clone()),
            splat(ty, high.clone()),
        );
        let evaluate = total(move |x| Lane::Bits(wrap(signed(&x[0], bits).clamp(low.clone(), high.clone()), half)));
        all.push(Operation::new("clamp", &[ty], narrow, text, evaluate));
    }
}

/// Shifts by one amount, which another block spreads over the lanes.
fn uniform_shifts(all: &mut Vec<Operation>, ty: Type, bits: u32) {
    let (element, Some(lanes)) = (ty.element(), ty.length) else { return };
    for name in ["shl", "lshr", "ashr", "fshl"] {
        let shift = match name {
            "fshl" => format!("call {ty} @llvm.fshl.{}({ty} $0, {ty} $0, {ty} $r.by)", ty.suffix()),
            _ => format!("{name} {ty} $0, $r.by"),
        };
        let text = format!(
            "$r.one = insertelement {ty} poison, {element} $1, i32 0\n\
             $r.by = shufflevector {ty} $r.one, {ty} poison, <{lanes} x i32> zeroinitializer\n\
             br label $r.next\n$r.next:\n$r = {shift}"
        );
        let evaluate = Box::new(move |x: &[Vec<Lane>]| {
            let by = u32::try_from(x[1][0].bits()?).ok().filter(|&by| by < bits)?;
            let lane = |x: &BigUint| match name {
                "shl" => (x << by) & ones(bits),
                "lshr" => x >> by,
                "ashr" => wrap(signed(x, bits) >> by, bits),
                _ => ((x << by) & ones(bits)) | (x >> (bits - by)),
            };
            Some(x[0].iter().map(|own| own.bits().map_or(Lane::Any, |own| Lane::Bits(lane(own)))).collect())
        });
        all.push(Operation::new(name, &[ty, element], ty, text, evaluate).limiting(1, Domain::Below(bits)));
    }
}

/// One of two operands, by their comparison. Which it is shows with NaNs and zeros.
fn extrema(all: &mut Vec<Operation>, ty: Type, format: Format) {
    for name in ["olt", "ogt", "ole", "oge", "ult", "ugt", "ule", "uge"] {
        let text = format!("$r.test = fcmp {name} {ty} $0, $1\n$r = select {} $r.test, {ty} $0, {ty} $1", ty.mask());
        let evaluate = total(move |x| {
            let holds = format.compare(&x[0], &x[1]).map_or(name.starts_with('u'), |order| match &name[1..] {
                "lt" => order.is_lt(),
                "gt" => order.is_gt(),
                "le" => order.is_le(),
                _ => order.is_ge(),
            });
            Lane::Bits(x[usize::from(!holds)].clone())
        });
        all.push(Operation::new("select", &[ty, ty], ty, text, evaluate));
    }
}

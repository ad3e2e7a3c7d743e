//! Intrinsics that few programs use: fixed point, the maths library's, and those that vectorizers make.

use fastrand::Rng;
use num_bigint::{BigInt, BigUint, Sign};

use super::integer::clamp;
use super::{Domain, Operation, by_lane, total};
use crate::float::Format;
use crate::value::{Lane, Scalar, Type, Value, ones, signed, wrap};

pub(super) fn add(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type) {
    match ty.scalar {
        Scalar::Int(bits @ 2..=128) if ty.lanes() <= 4 => fixed_point(all, rng, ty, bits),
        Scalar::Int(_) => {}
        Scalar::Float(format) => library(all, ty, format),
    }
    if let Some(lanes) = ty.length {
        vectors(all, rng, ty, lanes);
    }
}

fn fixed_point(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type, bits: u32) {
    for name in ["smul", "umul", "sdiv", "udiv"] {
        for saturates in [false, true] {
            let (scale, is_signed) = (rng.u32(..bits), name.starts_with('s'));
            let evaluate = by_lane(None, move |x| {
                let [a, b] = [0, 1].map(|at| if is_signed { signed(&x[at], bits) } else { x[at].clone().into() });
                let (top, bottom) =
                    if name.ends_with("mul") { (a * b, BigInt::from(1) << scale) } else { (a << scale, b) };
                if bottom.sign() == Sign::NoSign {
                    return None;
                }
                // The direction of rounding is open; limpid rounds down.
                let rounded_up = (&top % &bottom).sign() != Sign::NoSign && top.sign() != bottom.sign();
                let result = top / bottom - i32::from(rounded_up);
                let clamped = clamp(result.clone(), is_signed, bits);
                Some(if saturates || clamped == result { Lane::Bits(wrap(clamped, bits)) } else { Lane::Any })
            });
            let name = format!("{name}.fix{}", if saturates { ".sat" } else { "" });
            let operation = Operation::intrinsic(&name, &[ty], &[ty, ty], ty, evaluate);
            all.push(operation.with_immediate("i32", scale).limiting(1, Domain::NotZero));
        }
    }
    let carryless = total(move |x| {
        let rows = (0..bits).filter(|&bit| x[1].bit(bit.into())).map(|bit| &x[0] << bit);
        Lane::Bits(rows.fold(BigUint::ZERO, |product, row| product ^ row) & ones(bits))
    });
    all.push(Operation::intrinsic("clmul", &[ty], &[ty, ty], ty, carryless));
}

/// Functions without an exact evaluation are checked at small integers, to two bits after the point. That is enough
/// to show that the right function gets the right arguments.
fn library(all: &mut Vec<Operation>, ty: Type, format: Format) {
    type Function = fn(f64, i32) -> f64;
    let functions: [(&str, Function); 19] = [
        ("sin", |x, _| x.sin()),
        ("cos", |x, _| x.cos()),
        ("tan", |x, _| x.tan()),
        ("asin", |x, _| x.asin()),
        ("acos", |x, _| x.acos()),
        ("atan", |x, _| x.atan()),
        ("sinh", |x, _| x.sinh()),
        ("cosh", |x, _| x.cosh()),
        ("tanh", |x, _| x.tanh()),
        ("exp", |x, _| x.exp()),
        ("exp2", |x, _| x.exp2()),
        ("exp10", |x, _| 10f64.powf(x)),
        ("log", |x, _| x.ln()),
        ("log2", |x, _| x.log2()),
        ("log10", |x, _| x.log10()),
        ("pow", |x, _| x * x),
        ("atan2", |x, _| x.atan2(2.0)),
        ("powi", f64::powi),
        ("sincos", |x, _| x.cos()),
    ];
    let (small, words, suffix) = (ty.with(Scalar::Int(2)), ty.with(Scalar::Int(32)), ty.suffix());
    let constant = |value: i32| ty.literal(&vec![format.nearest(&value.into()); ty.lanes()]);
    for (name, function) in functions {
        let call = match name {
            "sincos" => format!(
                "$r.both = call {{ {ty}, {ty} }} @llvm.sincos.{suffix}({ty} $r.x)\n\
                 $r.y = extractvalue {{ {ty}, {ty} }} $r.both, 1"
            ),
            "powi" => format!("$r.y = call {ty} @llvm.powi.{suffix}.i32({ty} $r.x, i32 $1)"),
            "pow" | "atan2" => format!("$r.y = call {ty} @llvm.{name}.{suffix}({ty} $r.x, {ty} {})", constant(2)),
            _ => format!("$r.y = call {ty} @llvm.{name}.{suffix}({ty} $r.x)"),
        };
        let text = format!(
            "$r.bits = bitcast {ty} $0 to {0}\n$r.small = trunc {0} $r.bits to {small}\n\
             $r.x = uitofp {small} $r.small to {ty}\n{call}\n$r.z = fmul {ty} $r.y, {1}\n$r = fptosi {ty} $r.z to {words}",
            ty.with(Scalar::Int(format.bits())),
            constant(4),
        );
        let evaluate = Box::new(move |x: &[Value]| {
            let exponent = i32::try_from(x[1][0].bits()?).ok()?;
            let lane = |lane: &Lane| {
                let x = f64::from(u8::try_from(lane.bits()? & ones(2)).ok()?);
                let scaled = 4.0 * function(x, exponent);
                let is_clear = scaled.abs() < 40.0 && (scaled - scaled.round()).abs() > 0.15 || name.starts_with("pow");
                is_clear.then(|| Lane::Bits(wrap((scaled as i32).into(), 32)))
            };
            Some(x[0].iter().map(|own| lane(own).unwrap_or(Lane::Any)).collect())
        });
        all.push(Operation::new(name, &[ty, Type::int(32)], words, text, evaluate).limiting(1, Domain::Below(4)));
    }
    let whole = total(move |x| format.compute("trunc", x));
    all.push(Operation::intrinsic("modf", &[ty], &[ty], ty, whole).field_of([ty, ty], 1));
}

fn vectors(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type, lanes: u32) {
    let (mask, double, count) = (ty.mask(), Type { length: Some(2 * lanes), ..ty }, lanes as usize);
    let selected = |mask: &Value| mask.iter().map(|lane| Some(lane.bits()?.bit(0))).collect::<Option<Vec<_>>>();
    let compress = Box::new(move |x: &[Value]| {
        let mut packed: Value =
            x[0].iter().zip(selected(&x[1])?).filter(|pair| pair.1).map(|pair| pair.0.clone()).collect();
        packed.extend_from_slice(&x[2][packed.len()..]);
        Some(packed)
    });
    all.push(Operation::intrinsic("experimental.vector.compress", &[ty], &[ty, mask, ty], ty, compress));
    let last = Box::new(move |x: &[Value]| {
        Some(vec![selected(&x[1])?.iter().rposition(|&is| is).map_or(&x[2][0], |at| &x[0][at]).clone()])
    });
    let operands = [ty, mask, ty.element()];
    all.push(Operation::intrinsic("experimental.vector.extract.last.active", &[ty], &operands, ty.element(), last));
    let interleave = Box::new(move |x: &[Value]| Some((0..2 * count).map(|at| x[at % 2][at / 2].clone()).collect()));
    all.push(Operation::intrinsic("vector.interleave2", &[double], &[ty, ty], double, interleave));
    let offset = rng.usize(..count);
    let splice = Box::new(move |x: &[Value]| Some(x.concat()[offset..][..count].to_vec()));
    all.push(
        Operation::intrinsic("vector.splice.left", &[ty], &[ty, ty], ty, splice).with_immediate("i32", offset as u32),
    );
    if lanes.is_multiple_of(2) {
        let half = Type { length: Some(lanes / 2), ..ty };
        let odd = Box::new(|x: &[Value]| Some(x[0].iter().skip(1).step_by(2).cloned().collect()));
        all.push(Operation::intrinsic("vector.deinterleave2", &[ty], &[ty], half, odd).field_of([half, half], 1));
        let high = Box::new(move |x: &[Value]| Some(x[0][count / 2..].to_vec()));
        all.push(
            Operation::intrinsic("vector.extract", &[half, ty], &[ty], half, high).with_immediate("i64", lanes / 2),
        );
        let insert = Box::new(move |x: &[Value]| Some([&x[0][..count / 2], &x[1]].concat()));
        all.push(
            Operation::intrinsic("vector.insert", &[ty, half], &[ty, half], ty, insert)
                .with_immediate("i64", lanes / 2),
        );
    }
    if ty == mask {
        let zeros = Box::new(move |x: &[Value]| {
            Some(vec![Lane::Bits(selected(&x[0])?.iter().take_while(|&&is| !is).count().into())])
        });
        let word = Type::int(32);
        all.push(
            Operation::intrinsic("experimental.cttz.elts", &[word, ty], &[ty], word, zeros).with_immediate("i1", 0),
        );
    }
}

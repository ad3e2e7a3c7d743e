//! Operations on integers and vectors of them.

use fastrand::Rng;
use num_bigint::{BigInt, BigUint};

use super::{Domain, Operation, by_lane, total, widths};
use crate::float::FORMATS;
use crate::value::{Lane, Scalar, Type, ones, power, signed, wrap};

const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/// The number that `value` stands for in an operation whose name starts with `s` or `u`.
fn number(name: &str, value: &BigUint, bits: u32) -> BigInt {
    if name.starts_with('s') { signed(value, bits) } else { value.clone().into() }
}

pub(super) fn clamp(value: BigInt, is_signed: bool, bits: u32) -> BigInt {
    if is_signed {
        value.clamp(-BigInt::from(power(bits - 1)), ones(bits - 1).into())
    } else {
        value.clamp(BigInt::ZERO, ones(bits).into())
    }
}

/// The unbounded result of a binary operation.
fn exact(name: &str, a: BigInt, b: BigInt) -> BigInt {
    match name {
        "add" => a + b,
        "sub" => a - b,
        "mul" => a * b,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "min" => a.min(b),
        "max" => a.max(b),
        "div" => a / b,
        "rem" => a % b,
        "shl" => a << amount(b.magnitude()),
        _ => panic!("no evaluation of {name}"),
    }
}

fn wrapping(name: &str, a: &BigUint, b: &BigUint, bits: u32) -> BigUint {
    let operation = if name.ends_with("min") || name.ends_with("max") { &name[1..] } else { name };
    wrap(exact(operation, number(name, a, bits), number(name, b, bits)), bits)
}

fn amount(value: &BigUint) -> u32 {
    u32::try_from(value).unwrap_or(u32::MAX)
}

pub(super) fn add(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type, bits: u32) {
    arithmetic(all, ty, bits);
    shifts(all, ty, bits);
    bit_counts(all, ty, bits);
    comparisons(all, ty, bits);
    casts(all, rng, ty, bits);
    if ty.length.is_some() {
        for name in ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"] {
            let evaluate = Box::new(move |operands: &[Vec<Lane>]| {
                let lanes: Option<Vec<_>> = operands[0].iter().map(|lane| lane.bits().cloned()).collect();
                let folded = lanes.and_then(|lanes| lanes.into_iter().reduce(|a, b| wrapping(name, &a, &b, bits)));
                Some(vec![folded.map_or(Lane::Any, Lane::Bits)])
            });
            all.push(Operation::intrinsic(&format!("vector.reduce.{name}"), &[ty], &[ty], ty.element(), evaluate));
        }
    }
}

fn arithmetic(all: &mut Vec<Operation>, ty: Type, bits: u32) {
    let plain = |name| total(move |x| Lane::Bits(wrapping(name, &x[0], &x[1], bits)));
    all.extend(["add", "sub", "mul", "and", "or", "xor"].map(|name| Operation::binary(name, ty, ty, plain(name))));
    all.extend(
        ["smin", "smax", "umin", "umax"].map(|name| Operation::intrinsic(name, &[ty], &[ty, ty], ty, plain(name))),
    );
    let unbounded =
        move |name: &str, x: &[BigUint]| exact(&name[1..4], number(name, &x[0], bits), number(name, &x[1], bits));
    for name in ["sdiv", "udiv", "srem", "urem"] {
        let evaluate = by_lane(None, move |x| {
            let overflows = name.starts_with('s') && x[0] == power(bits - 1) && x[1] == ones(bits);
            (x[1] != BigUint::ZERO && !overflows).then(|| Lane::Bits(wrap(unbounded(name, x), bits)))
        });
        all.push(Operation::binary(name, ty, ty, evaluate).limiting(1, Domain::NotZero));
    }
    for name in ["sadd.sat", "uadd.sat", "ssub.sat", "usub.sat", "sshl.sat", "ushl.sat"] {
        let shifts = name.contains("shl");
        let evaluate = total(move |x| {
            if shifts && amount(&x[1]) >= bits {
                return Lane::Any;
            }
            Lane::Bits(wrap(clamp(unbounded(name, x), name.starts_with('s'), bits), bits))
        });
        let domain = if shifts { Domain::Below(bits) } else { Domain::Edges };
        all.push(Operation::intrinsic(name, &[ty], &[ty, ty], ty, evaluate).limiting(1, domain));
    }
    for name in ["sadd", "uadd", "ssub", "usub", "smul", "umul"] {
        let pair = [ty, ty.mask()];
        let value = total(move |x| Lane::Bits(wrap(unbounded(name, x), bits)));
        let flag = total(move |x| {
            let result = unbounded(name, x);
            Lane::truth(clamp(result.clone(), name.starts_with('s'), bits) != result)
        });
        for (field, evaluate) in [value, flag].into_iter().enumerate() {
            let call = Operation::intrinsic(&format!("{name}.with.overflow"), &[ty], &[ty, ty], pair[field], evaluate);
            all.push(call.field_of(pair, field));
        }
    }
    let absolute = total(move |x| Lane::Bits(signed(&x[0], bits).into_parts().1));
    all.push(Operation::intrinsic("abs", &[ty], &[ty], ty, absolute).with_immediate("i1", 0));
}

fn shifts(all: &mut Vec<Operation>, ty: Type, bits: u32) {
    for name in ["shl", "lshr", "ashr"] {
        let evaluate = total(move |x| match (name, amount(&x[1])) {
            (_, by) if by >= bits => Lane::Any,
            ("shl", by) => Lane::Bits((&x[0] << by) & ones(bits)),
            ("lshr", by) => Lane::Bits(&x[0] >> by),
            (_, by) => Lane::Bits(wrap(signed(&x[0], bits) >> by, bits)),
        });
        all.push(Operation::binary(name, ty, ty, evaluate).limiting(1, Domain::Below(bits)));
    }
    for name in ["fshl", "fshr"] {
        let funnel = move |high: &BigUint, low: &BigUint, by: &BigUint| {
            let by = amount(&(by % bits));
            Lane::Bits((((high << bits) | low) >> if name == "fshl" { bits - by } else { by }) & ones(bits))
        };
        all.push(Operation::intrinsic(name, &[ty], &[ty; 3], ty, total(move |x| funnel(&x[0], &x[1], &x[2]))));
        let mut rotate = Operation::intrinsic(name, &[ty], &[ty; 3], ty, total(move |x| funnel(&x[0], &x[0], &x[1])));
        rotate.text = rotate.text.replace("$1", "$0").replace("$2", "$1");
        rotate.operands.pop();
        all.push(rotate);
    }
}

fn bit_counts(all: &mut Vec<Operation>, ty: Type, bits: u32) {
    let unary = |name, evaluate| Operation::intrinsic(name, &[ty], &[ty], ty, evaluate);
    all.push(unary("ctpop", total(|x| Lane::Bits(x[0].count_ones().into()))));
    for (name, zero_is_poison) in [("ctlz", false), ("ctlz", true), ("cttz", false), ("cttz", true)] {
        let evaluate = total(move |x| match x[0].trailing_zeros() {
            None if zero_is_poison => Lane::Any,
            Some(zeros) if name == "cttz" => Lane::Bits(zeros.into()),
            _ => Lane::Bits((u64::from(bits) - x[0].bits()).into()),
        });
        all.push(unary(name, evaluate).with_immediate("i1", zero_is_poison.into()));
    }
    let reverse = |unit: u32| {
        total(move |x| {
            Lane::Bits(
                (0..bits / unit).fold(BigUint::ZERO, |out, at| (out << unit) | ((&x[0] >> (at * unit)) & ones(unit))),
            )
        })
    };
    all.push(unary("bitreverse", reverse(1)));
    if bits.is_multiple_of(16) {
        all.push(unary("bswap", reverse(8)));
    }
}

fn comparisons(all: &mut Vec<Operation>, ty: Type, bits: u32) {
    let order = move |name: &str, x: &[BigUint]| number(name, &x[0], bits).cmp(&number(name, &x[1], bits));
    for name in PREDICATES {
        let evaluate = total(move |x| {
            let order = order(name, x);
            Lane::truth(match &name[name.len() - 2..] {
                "eq" => order.is_eq(),
                "ne" => order.is_ne(),
                "lt" => order.is_lt(),
                "le" => order.is_le(),
                "gt" => order.is_gt(),
                _ => order.is_ge(),
            })
        });
        all.push(Operation::binary(&format!("icmp {name}"), ty, ty.mask(), evaluate));
    }
    for (name, width) in [("scmp", 8), ("ucmp", 8), ("scmp", 2), ("ucmp", 32)] {
        let result = ty.with(Scalar::Int(width));
        let evaluate = total(move |x| Lane::Bits(wrap((order(name, x) as i8).into(), width)));
        all.push(Operation::intrinsic(name, &[result, ty], &[ty, ty], result, evaluate));
    }
}

fn casts(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type, bits: u32) {
    for width in widths(rng, ty) {
        let names: &[_] = if width < bits { &["trunc"] } else { &["zext", "sext"] };
        for &name in names.iter().filter(|_| width != bits) {
            let evaluate = total(move |x| Lane::Bits(wrap(number(name, &x[0], bits), width)));
            all.push(Operation::cast(name, ty, ty.with(Scalar::Int(width)), evaluate));
        }
    }
    for format in FORMATS {
        for name in ["sitofp", "uitofp"] {
            let evaluate = total(move |x| format.nearest(&number(name, &x[0], bits)));
            all.push(Operation::cast(name, ty, ty.with(Scalar::Float(format)), evaluate));
        }
    }
}

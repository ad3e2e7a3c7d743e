//! The operations that only compute, on whole values: how poison and frozen lanes spread, and how lanes move.

use std::hash::{DefaultHasher, Hash, Hasher};

use ethnum::U256;

use super::integer::Outcome;
use super::{Undefined, float, integer};
use crate::program::{Flags, Instruction, Op};
use crate::value::{Lane, Type, Value, ones};

const PROMISES: Flags = Flags::all().difference(Flags::VOLATILE.union(Flags::TAIL).union(Flags::RECKLESS));

fn frozen(recipe: impl Hash) -> Lane {
    let mut hasher = DefaultHasher::new();
    recipe.hash(&mut hasher);
    Lane::Frozen(hasher.finish())
}

/// Takes back the promises that were `broken`, and returns whether the result is still worth anything.
pub fn survives(flags: &mut Flags, broken: Flags) -> bool {
    if !flags.contains(Flags::RECKLESS) {
        flags.remove(broken);
    }
    !flags.intersects(broken)
}

fn on_known(op: &Op, operands: &[U256], from: Type, to: Type) -> Outcome {
    let bits = from.lane_bits();
    match *op {
        Op::Plain(name) | Op::Intrinsic(name) if from.is_float() && to.is_float() => {
            float::operation(name, operands, bits)
        }
        Op::Cast(name) | Op::Intrinsic(name) if from.is_float() || to.is_float() => {
            float::cast(name, operands[0], bits, to.lane_bits())
        }
        Op::Plain(name) => integer::binary(name, operands[0], operands[1], bits),
        Op::Intrinsic(name) => integer::intrinsic(name, operands, bits),
        Op::Cast(name) => integer::cast(name, operands[0], bits, to.lane_bits()),
        Op::Compare(predicate) if from.is_float() => float::compare(predicate, operands[0], operands[1], bits),
        // Only places within one object have an order.
        Op::Compare(_) if from == Type::POINTER && (operands[0] ^ operands[1]) >> 32u32 != 0 => None,
        Op::Compare(predicate) => integer::compare(predicate, operands[0], operands[1], bits),
        _ => unreachable!("the operation works lane by lane"),
    }
}

/// An operation on lanes of which some are frozen and none is poison.
fn on_frozen(op: &Op, lanes: &[Lane], from: Type, to: Type) -> Lane {
    match *op {
        _ if !from.is_int() || !to.is_int() => Lane::Poison,
        Op::Plain("xor" | "sub") if lanes[0] == lanes[1] => Lane::Known(U256::ZERO),
        Op::Plain("shl" | "lshr" | "ashr") | Op::Intrinsic("ushl.sat" | "sshl.sat")
            if lanes[1].known().is_none_or(|by| by >= U256::from(from.lane_bits())) =>
        {
            Lane::Poison
        }
        _ => frozen((op, lanes, from.scalar, to.scalar)),
    }
}

fn lane_by_lane(op: &Op, flags: &mut Flags, operands: &[Value], from: Type, to: Type) -> Result<Value, Undefined> {
    let mut known = Vec::with_capacity(3);
    let lane = |at: usize| {
        let lanes = || operands.iter().map(|value| value[at]);
        if let Op::Plain(name @ ("udiv" | "sdiv" | "urem" | "srem")) = *op {
            let divisor = operands[1][at].known().ok_or(Undefined)?;
            if !integer::can_divide(name, operands[0][at].known(), divisor, from.lane_bits()) {
                return Err(Undefined);
            }
        }
        known.clear();
        known.extend(lanes().filter_map(Lane::known));
        Ok(if known.len() == operands.len() {
            let outcome = on_known(op, &known, from, to).filter(|outcome| survives(flags, outcome.1));
            outcome.map_or(Lane::Poison, |outcome| Lane::Known(outcome.0 & ones(to.lane_bits())))
        } else if lanes().any(|lane| lane == Lane::Poison) || !survives(flags, PROMISES) {
            Lane::Poison
        } else {
            on_frozen(op, &lanes().collect::<Vec<_>>(), from, to)
        })
    };
    (0..to.lanes()).map(lane).collect()
}

fn bitcast(value: &[Lane], from: Type, to: Type) -> Value {
    let (old, new) = (from.lane_bits(), to.lane_bits());
    let lane = |start: u32| {
        let mut bits = U256::ZERO;
        let sources = start / old..=(start + new - 1) / old;
        for index in sources.clone() {
            let Lane::Known(part) = value[index as usize] else {
                let parts: Vec<Lane> = sources.map(|index| value[index as usize]).collect();
                return if parts.contains(&Lane::Poison) { Lane::Poison } else { frozen((parts, start, old, new)) };
            };
            bits |= if index * old >= start { part << (index * old - start) } else { part >> (start - index * old) };
        }
        Lane::Known(bits & ones(new))
    };
    (0..to.lanes() as u32).map(|index| lane(index * new)).collect()
}

fn select(condition: Lane, a: Lane, b: Lane, ty: Type) -> Lane {
    match condition {
        Lane::Known(holds) => [b, a][holds.as_usize()],
        Lane::Frozen(_) if a != Lane::Poison && b != Lane::Poison && ty != Type::POINTER => frozen((condition, a, b)),
        _ => Lane::Poison,
    }
}

/// The results of an instruction that touches no memory. `types` are those of its last operand and its first result.
pub fn evaluate(
    instruction: &mut Instruction,
    operands: &[Value],
    [from, to]: [Type; 2],
    freezes: &mut u64,
) -> Result<Vec<Value>, Undefined> {
    let Instruction { op, flags, .. } = instruction;
    let index = |value: &Value| {
        value[0].known().filter(|&index| index < U256::from(operands[0].len() as u32)).map(U256::as_usize)
    };
    Ok(vec![match &*op {
        Op::Copy => operands[0].clone(),
        Op::Input(value) => value.clone(),
        Op::Cast("bitcast") => bitcast(&operands[0], from, to),
        Op::Freeze => {
            let fix = |&lane: &Lane| {
                *freezes += 1;
                if lane == Lane::Poison { Lane::Frozen(*freezes) } else { lane }
            };
            operands[0].iter().map(fix).collect()
        }
        Op::Select => {
            let lane = |at: usize| select(operands[0][at % operands[0].len()], operands[1][at], operands[2][at], to);
            (0..to.lanes()).map(lane).collect()
        }
        Op::Extract => to.splat(index(&operands[1]).map_or(Lane::Poison, |at| operands[0][at])),
        Op::Insert => match index(&operands[2]) {
            Some(at) => {
                (0..to.lanes()).map(|lane| if lane == at { operands[1][0] } else { operands[0][lane] }).collect()
            }
            None => to.splat(Lane::Poison),
        },
        Op::Shuffle(mask) => {
            let lane = |at: usize| operands[at / from.lanes()][at % from.lanes()];
            mask.iter().map(|source| source.map_or(Lane::Poison, lane)).collect()
        }
        &Op::Reduce(name) => {
            let step =
                if name.ends_with("min") || name.ends_with("max") { Op::Intrinsic(name) } else { Op::Plain(name) };
            let mut lanes = operands.iter().flat_map(|value| value.iter()).map(|&lane| to.splat(lane));
            let first = lanes.next().expect("a vector has lanes");
            lanes.try_fold(first, |sum, lane| lane_by_lane(&step, flags, &[sum, lane], to, to))?
        }
        Op::Intrinsic(name) if name.ends_with("with.overflow") => {
            let overflows = |(a, b): (&Lane, &Lane)| match (*a, *b) {
                (Lane::Known(a), Lane::Known(b)) => Lane::Known(integer::overflows(name, a, b, to.lane_bits()).into()),
                _ => Lane::Poison,
            };
            let overflow = operands[0].iter().zip(operands[1].iter()).map(overflows).collect();
            return Ok(vec![lane_by_lane(op, flags, operands, from, to)?, overflow]);
        }
        _ => lane_by_lane(op, flags, operands, from, to)?,
    }])
}

//! Lanes: `extractelement`, `insertelement`, `shufflevector`, and folding any other operation lane by lane.

use limpid_ir::{Constant, InstData, Intrinsic, Opcode, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::{View, without_rules};
use crate::body::Body;

/// A longer vector is left alone.
const MOST_LANES: u32 = 256;
/// How many inserts and shuffles a lane is followed through.
const MOST_STEPS: usize = 32;

/// The length of a vector that is neither scalable nor very long.
#[inline]
pub fn lane_count(body: &Body<'_>, ty: Type) -> Option<u32> {
    match *body.types().kind(ty) {
        TypeKind::Vector { len, scalable: false, .. } if len <= MOST_LANES => Some(len),
        _ => None,
    }
}

fn mask_lane(body: &Body<'_>, mask: Value, lane: u32) -> Option<u32> {
    body.constants().int_lane(mask.to_const(), lane as usize).map(|lane| lane as u32)
}

/// The lanes that a shuffle's mask picks. `None` is a poison lane.
pub fn mask_lanes(body: &Body<'_>, mask: Value) -> Option<SmallVec<[Option<u32>; 16]>> {
    Some((0..lane_count(body, body.ty(mask))?).map(|lane| mask_lane(body, mask, lane)).collect())
}

/// The scalar that is in every lane of a vector.
pub fn splat_value(body: &mut Body<'_>, vector: Value) -> Option<Value> {
    let is_splat = match body.def(vector, Opcode::ShuffleVector) {
        Some(shuffle) => body.is_zero(body.operand(shuffle, 2)),
        None => matches!(body.constant(vector), Some(Constant::Splat(_) | Constant::Zero)),
    };
    is_splat.then(|| find_lane(body, vector, 0))?
}

fn find_lane(body: &mut Body<'_>, mut vector: Value, mut lane: u32) -> Option<Value> {
    for _ in 0..MOST_STEPS {
        let Some(inst) = vector.as_inst() else { return body.member(vector, lane.into()) };
        match (body[inst].opcode, body.operands(inst)) {
            (Opcode::InsertElement, &[_, element, place]) if body.as_int(place)? == u64::from(lane) => {
                return Some(element);
            }
            (Opcode::InsertElement, &[before, _, _]) => vector = before,
            (Opcode::ShuffleVector, &[first, second, mask]) => {
                let len = lane_count(body, body.ty(first))?;
                let Some(from) = mask_lane(body, mask, lane) else {
                    return Some(body.poison(body.types().scalar(body.ty(first))));
                };
                (vector, lane) = if from < len { (first, from) } else { (second, from - len) };
            }
            _ => return None,
        }
    }
    None
}

pub(super) fn extract(body: &mut Body<'_>, vector: Value, lane: Value) -> Option<Value> {
    let (ty, len) = (body.types().scalar(body.ty(vector)), lane_count(body, body.ty(vector))?);
    match body.as_int(lane) {
        Some(lane) if lane < len.into() => find_lane(body, vector, lane as u32),
        Some(_) => Some(body.poison(ty)),
        None => splat_value(body, vector),
    }
}

fn lanes(body: &mut Body<'_>, constant: Value) -> Option<SmallVec<[Value; 16]>> {
    constant.as_const()?;
    (0..lane_count(body, body.ty(constant))?).map(|lane| body.member(constant, lane.into())).collect()
}

pub(super) fn insert(body: &mut Body<'_>, vector: Value, element: Value, lane: Value) -> Option<Value> {
    let (ty, index) = (body.ty(vector), body.as_int(lane)?);
    if index >= lane_count(body, ty)?.into() {
        return Some(body.poison(ty));
    }
    let is_there = body.def(element, Opcode::ExtractElement).is_some_and(|extract| {
        body.operand(extract, 0) == vector && body.as_int(body.operand(extract, 1)) == Some(index)
    });
    if is_there || body.is_poison(element) {
        return Some(vector);
    }
    element.as_const()?;
    let mut lanes = lanes(body, vector)?;
    lanes[index as usize] = element;
    Some(body.aggregate(ty, &lanes))
}

pub(super) fn shuffle(body: &mut Body<'_>, ty: Type, first: Value, second: Value, mask: Value) -> Option<Value> {
    let (mask, len) = (mask_lanes(body, mask)?, lane_count(body, body.ty(first))?);
    for (source, start) in [(first, 0), (second, len)].into_iter().filter(|_| mask.len() == len as usize) {
        if mask.iter().zip(start..).all(|(lane, own)| lane.is_none_or(|lane| lane == own)) {
            return Some(source);
        }
    }
    let element = body.types().scalar(ty);
    let pick = |lane: &Option<u32>| match *lane {
        Some(lane) if lane < len => body.member(first, lane.into()),
        Some(lane) => body.member(second, (lane - len).into()),
        None => Some(body.poison(element)),
    };
    let lanes: SmallVec<[Value; 16]> = mask.iter().map(pick).collect::<Option<_>>()?;
    Some(body.aggregate(ty, &lanes))
}

/// Folds an operation on constant vectors as one on each lane. Operands that are no vectors serve every lane.
pub(super) fn by_lane(
    body: &mut Body<'_>,
    data: &InstData,
    intrinsic: Option<Intrinsic>,
    operands: &[Value],
) -> Option<Value> {
    let len = lane_count(body, data.ty)?;
    let is_lanewise = intrinsic.is_none_or(|it| (Intrinsic::Abs..=Intrinsic::ArithmeticFence).contains(&it));
    if !is_lanewise || data.opcode == Opcode::BitCast {
        return None;
    }
    let mut scalar = *data;
    scalar.ty = body.types().scalar(data.ty);
    let fold = |lane: u32| {
        let pick =
            |&it: &Value| if body.types().is_vector(body.ty(it)) { body.member(it, lane.into()) } else { Some(it) };
        let operands: SmallVec<[Value; 4]> = operands.iter().map(pick).collect::<Option<_>>()?;
        let view = View::new(body, &scalar, intrinsic, &operands);
        without_rules(body, &scalar, intrinsic, view.as_ref(), &operands)
    };
    let lanes: SmallVec<[Value; 16]> = (0..len).map(fold).collect::<Option<_>>()?;
    Some(body.aggregate(data.ty, &lanes))
}

/// Folds a reduction of a constant vector, from `start` if it has one. `step` is the operation on two scalars.
pub(super) fn reduce(
    body: &mut Body<'_>,
    start: Option<Value>,
    vector: Value,
    step: impl Fn(&mut Body<'_>, Value, Value) -> Option<Value>,
) -> Option<Value> {
    let mut all = start.into_iter().chain(lanes(body, vector)?);
    let first = all.next().filter(|first| first.as_const().is_some())?;
    all.try_fold(first, |result, lane| step(body, result, lane))
}

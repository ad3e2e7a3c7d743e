//! Chains of `insertelement`, `extractelement`, `shufflevector` and `bitcast`.

use limpid_ir::{Opcode, Type, Value};
use smallvec::SmallVec;

use super::rewrite::Site;
use crate::simplify::{lane_count, mask_lanes, splat_value};

type Mask = SmallVec<[Option<u32>; 16]>;

pub fn bitcast(site: &mut Site<'_, '_>) -> Option<Value> {
    let (source, ty) = (site.source(site.operand(0), Opcode::BitCast)?, site.ty());
    let is_opaque = ty == Type::X86_AMX || site.body.ty(source) == Type::X86_AMX;
    (!is_opaque).then(|| site.builder().cast(Opcode::BitCast, source, ty))
}

fn constant_lane(site: &Site<'_, '_>, vector: Value, lane: Value) -> Option<u32> {
    let len = lane_count(site.body, site.body.ty(vector))?;
    site.body.as_int(lane).filter(|&lane| lane < len.into()).map(|lane| lane as u32)
}

pub fn extract(site: &mut Site<'_, '_>) -> Option<Value> {
    let (vector, ty) = (site.operand(0), site.ty());
    let (inner, lane) = (vector.as_inst()?, constant_lane(site, vector, site.operand(1))?);
    if site.body.ty(site.operand(1)) != Type::I64 {
        return Some(site.builder().extract_element(vector, lane));
    }
    let mut data = site.body[inner];
    match (data.opcode, site.body.operands(inner)) {
        (Opcode::InsertElement, &[before, _, other]) if constant_lane(site, vector, other)? != lane => {
            Some(site.builder().extract_element(before, lane))
        }
        (Opcode::ShuffleVector, &[first, second, mask]) => {
            let (from, len) =
                (mask_lanes(site.body, mask)?[lane as usize]?, lane_count(site.body, site.body.ty(first))?);
            Some(site.builder().extract_element(if from < len { first } else { second }, from % len))
        }
        // One lane of a number that was only cast to be taken apart.
        (Opcode::BitCast, &[source]) if site.body.int_bits(site.body.ty(source)).is_some_and(|bits| bits <= 64) => {
            let bits = site.body.types().bits(ty) as u32;
            let (shifted, int) =
                (site.builder().with_int(Opcode::LShr, source, (lane * bits).into()), site.body.int_type(bits));
            let piece = site.builder().resize(shifted, int, false);
            Some(site.builder().cast(Opcode::BitCast, piece, ty))
        }
        // One lane of an operation, where an operand has that lane at hand.
        (opcode, &[left, right]) if opcode.is_binary() && site.body.has_one_use(inner) => {
            let is_at_hand = |site: &mut Site<'_, '_>, operand: Value| {
                operand.as_const().is_some()
                    || splat_value(site.body, operand).is_some()
                    || site
                        .body
                        .def(operand, Opcode::InsertElement)
                        .is_some_and(|insert| site.body.as_int(site.body.operand(insert, 2)) == Some(lane.into()))
            };
            (is_at_hand(site, left) || is_at_hand(site, right)).then(|| {
                let operands = [left, right].map(|operand| site.builder().extract_element(operand, lane));
                data.ty = ty;
                site.builder().value(data, &operands)
            })
        }
        _ => None,
    }
}

/// At the end of a chain of inserts: makes it a broadcast or a shuffle, if that is what it is.
pub fn insert(site: &mut Site<'_, '_>) -> Option<Value> {
    let (ty, body) = (site.ty(), &*site.body);
    let len = lane_count(body, ty)?;
    let own = constant_lane(site, site.inst.into(), site.operand(2))?;
    if let Some(next) = body.only_user(site.inst).filter(|&user| body[user].opcode == Opcode::InsertElement) {
        return (constant_lane(site, next.into(), body.operand(next, 2)) == Some(own)).then(|| site.operand(0));
    }
    let mut elements: SmallVec<[Option<Value>; 16]> = smallvec::smallvec![None; len as usize];
    let (mut rest, mut count) = (Value::from(site.inst), 0);
    while let Some(insert) =
        body.def(rest, Opcode::InsertElement).filter(|&it| count < len && (count == 0 || body.has_one_use(it)))
    {
        let Some(lane) = constant_lane(site, rest, body.operand(insert, 2)) else { break };
        elements[lane as usize].get_or_insert(body.operand(insert, 1));
        rest = body.operand(insert, 0);
        count += 1;
    }
    if len > 1 && elements.iter().all(|&element| element == elements[0]) {
        return Some(site.builder().broadcast(elements[0]?, len));
    }
    let mut sources: SmallVec<[Value; 2]> = SmallVec::new();
    let pick = |(element, own): (&Option<Value>, u32)| {
        let (source, lane) = match *element {
            None if body.is_poison(rest) => return Some(None),
            None => (rest, own),
            Some(element) => {
                let extract = body.def(element, Opcode::ExtractElement)?;
                let source = Some(body.operand(extract, 0)).filter(|&source| body.ty(source) == ty)?;
                (source, constant_lane(site, source, body.operand(extract, 1))?)
            }
        };
        sources.extend((!sources.contains(&source)).then_some(source));
        let place = sources.iter().take(2).position(|&known| known == source)?;
        Some(Some(place as u32 * len + lane))
    };
    let mask: Mask = elements.iter().zip(0..).map(pick).collect::<Option<_>>()?;
    Some(site.builder().shuffle(sources[0], sources.get(1).copied(), &mask))
}

pub fn shuffle(site: &mut Site<'_, '_>) -> Option<Value> {
    let (first, second, mask) = (site.operand(0), site.operand(1), mask_lanes(site.body, site.operand(2))?);
    let len = lane_count(site.body, site.body.ty(first))?;
    let takes = |from_second: bool| mask.iter().flatten().any(|&lane| (lane >= len) == from_second);
    if !site.body.is_poison(second) && (first == second || !takes(false) || !takes(true)) {
        let lanes: Mask = mask.iter().map(|lane| lane.map(|lane| lane % len)).collect();
        return Some(site.builder().shuffle(if takes(false) { first } else { second }, None, &lanes));
    }
    let inner = first.as_inst().filter(|_| site.body.is_poison(second))?;
    let mask: Mask = mask.iter().map(|lane| lane.filter(|&lane| lane < len)).collect();
    match (site.body[inner].opcode, site.body.operands(inner)) {
        (Opcode::InsertElement, &[before, _, lane]) if !mask.contains(&Some(constant_lane(site, first, lane)?)) => {
            Some(site.set_operand(0, before))
        }
        // A target may have no good code for a mask that the program did not write, so only simple ones are made.
        (Opcode::ShuffleVector, &[left, right, inner_mask]) => {
            let inner_mask = mask_lanes(site.body, inner_mask)?;
            let lanes: Mask = mask.iter().map(|&lane| inner_mask[lane? as usize]).collect();
            let start = lanes[0]?;
            let follows =
                |step: u32| lanes.iter().zip(0..).all(|(lane, index)| lane.is_none_or(|it| it == start + index * step));
            let is_part = mask.iter().zip(0..).all(|(lane, index)| lane.is_none_or(|lane| lane == index))
                && mask.len() <= len as usize
                && site.body.has_one_use(inner);
            (follows(0) || (follows(1) && start.is_multiple_of(lanes.len() as u32)) || is_part)
                .then(|| site.builder().shuffle(left, Some(right), &lanes))
        }
        _ => None,
    }
}

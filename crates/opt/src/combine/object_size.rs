//! Answers `llvm.objectsize`. The checks of `_FORTIFY_SOURCE` rest on it, and each "unknown" turns one of them off.

use limpid_ir::{AttrKind, Inst, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use crate::analysis::{object_size, strip_offset, underlying_object};
use crate::body::Body;

/// Through how many selects and phis a constant bound is sought, and through how many levels a size is computed.
const MOST_MERGES: u32 = 32;
const MOST_LEVELS: u32 = 3;
const MOST_ENTRIES: usize = 16;

/// The answer, if the pointer is a constant offset into one object of constant size.
pub(super) fn exact(body: &mut Body<'_>, call: Inst) -> Option<Value> {
    let left = constant_room(body, body.operand(call, 1), 0, false, &mut 0)?;
    as_result(body, call, left)
}

/// The best answer that there is, which may be computed at run time if the call allows that.
pub(super) fn lower(body: &mut Body<'_>, call: Inst) -> Value {
    let (pointer, ty) = (body.operand(call, 1), body[call].ty);
    let wants_least = !body.is_zero(body.operand(call, 2));
    let is_dynamic = body.operands(call).get(4).is_some_and(|&flag| !body.is_zero(flag));
    if is_dynamic && ty == Type::I64 && is_computable(body, pointer, MOST_LEVELS) {
        let (start, size) = extent(body, pointer, call);
        let mut builder = body.before(call);
        let [address, start] = [pointer, start].map(|it| builder.cast(Opcode::PtrToInt, it, ty));
        let offset = builder.binary(Opcode::Sub, address, start);
        return builder.intrinsic(Intrinsic::USubSat, &[ty], ty, &[size, offset]);
    }
    let mut merges = MOST_MERGES;
    let bound = constant_room(body, pointer, 0, wants_least, &mut merges).and_then(|left| as_result(body, call, left));
    bound.unwrap_or_else(|| body.signed_int(ty, if wants_least { 0 } else { -1 }))
}

fn as_result(body: &mut Body<'_>, call: Inst, left: u64) -> Option<Value> {
    (left.checked_shr(body.int_bits(body[call].ty)?).unwrap_or(0) == 0).then(|| body.int(body[call].ty, left))
}

/// The values that a select or phi chooses between.
fn choices(body: &Body<'_>, value: Value) -> Option<SmallVec<[Value; 4]>> {
    let merge = value.as_inst()?;
    match body[merge].opcode {
        Opcode::Select => Some(body.operands(merge)[1..].into()),
        Opcode::PHI if body.incoming(merge).len() <= MOST_ENTRIES => {
            Some(body.incoming(merge).map(|it| it.0).collect())
        }
        _ => None,
    }
}

/// The least or the most bytes that are left from `offset` past the pointer. It passes at most `merges` selects and phis.
fn constant_room(body: &Body<'_>, pointer: Value, offset: i64, wants_least: bool, merges: &mut u32) -> Option<u64> {
    let (object, inner) = strip_offset(body, pointer);
    let offset = offset.checked_add(inner)?;
    if let Some((unit, counts)) = size_factors(body, object) {
        let size = counts.iter().try_fold(unit, |size, &count| size.checked_mul(body.as_int(count)?))?;
        return Some(u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset)));
    }
    *merges = merges.checked_sub(1)?;
    // The choice is between pointers, or between indices.
    let gep = body.as_gep(object);
    let mut rooms = choices(body, gep.map_or(object, |gep| gep.1))?.into_iter().map(|choice| {
        let Some((base, _, stride)) = gep else { return constant_room(body, choice, offset, wants_least, merges) };
        let step = body.as_signed(choice)?.checked_mul(stride as i64)?;
        constant_room(body, base, offset.checked_add(step)?, wants_least, merges)
    });
    let first = rooms.next()??;
    rooms.try_fold(first, |known, room| Some(if wants_least { known.min(room?) } else { known.max(room?) }))
}

/// The size of an object, as a constant and the unsigned values that multiply it.
fn size_factors(body: &Body<'_>, object: Value) -> Option<(u64, SmallVec<[Value; 2]>)> {
    if let Some(size) = object_size(body, object) {
        return Some((size, SmallVec::new()));
    }
    let inst = object.as_inst()?;
    if body[inst].opcode == Opcode::Alloca {
        return Some((body.types().alloc_size(body[inst].source_type), body.operands(inst).into()));
    }
    let call = body[inst].opcode.is_call().then(|| body.call(inst))?;
    let lists = [call.site_attrs(), call.callee_attrs()];
    let places = lists.iter().find_map(|list| list.function().int(AttrKind::AllocSize))?;
    let places = [(places >> 32) as u32, places as u32].into_iter().filter(|&place| place != u32::MAX);
    Some((1, places.map(|place| call.args().get(place as usize).copied()).collect::<Option<_>>()?))
}

fn is_computable(body: &Body<'_>, pointer: Value, merges: u32) -> bool {
    let object = underlying_object(body, pointer);
    let is_early = |(value, from)| underlying_object(body, value) != Value::from(body.terminator(from));
    body.ty(object) == Type::PTR
        && match choices(body, object) {
            Some(choices) => {
                // The size of what an `invoke` returns could only be computed on its edge.
                merges > 0
                    && body.def(object, Opcode::PHI).is_none_or(|phi| body.incoming(phi).all(is_early))
                    && choices.iter().all(|&choice| is_computable(body, choice, merges - 1))
            }
            None => size_factors(body, object).is_some(),
        }
}

/// Computes, just before `before`, the start and the size of the object that a [computable](is_computable) pointer
/// leads into.
fn extent(body: &mut Body<'_>, pointer: Value, before: Inst) -> (Value, Value) {
    let object = underlying_object(body, pointer);
    if let Some(select) = body.def(object, Opcode::Select) {
        let [first, second] = [1, 2].map(|index| extent(body, body.operand(select, index), before));
        let (condition, mut builder) = (body.operand(select, 0), body.before(before));
        return (builder.select(condition, first.0, second.0), builder.select(condition, first.1, second.1));
    }
    if let Some(phi) = body.def(object, Opcode::PHI) {
        let [starts, sizes] = [Type::PTR, Type::I64].map(|ty| body.insert_phi(body.block_of(phi), ty));
        for (value, from) in body.incoming(phi).collect::<SmallVec<[_; 4]>>() {
            let (start, size) = extent(body, value, body.terminator(from));
            body.add_incoming(starts, start, from);
            body.add_incoming(sizes, size, from);
        }
        return (starts.into(), sizes.into());
    }
    let (unit, counts) = size_factors(body, object).expect("the size is computable");
    let (unit, mut builder) = (body.int(Type::I64, unit), body.before(before));
    let multiply = |size, count| {
        let count = builder.resize(count, Type::I64, false);
        builder.binary(Opcode::Mul, count, size)
    };
    (object, counts.into_iter().fold(unit, multiply))
}

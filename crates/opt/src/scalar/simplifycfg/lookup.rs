//! A switch that only chooses constants becomes arithmetic, a shift of a bit map, or a load from a table.

use limpid_ir::{Align, Block, Constant, Inst, InstFlags, IntPredicate, Opcode, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::dead_ends::is_dead_end;
use crate::body::{Body, Builder, low_mask};
use crate::transform::cfg;

const LEAST_DENSITY_PERCENT: u64 = 40;
const FEWEST_CASES: usize = 3;

/// How one phi's value follows from the index.
enum Mapping {
    Same(Value),
    Linear { first: u64, step: u64 },
    Bitmap(u64),
    Table(Vec<Value>),
}

/// Only with `makes_tables` may it use memory, which hides the values from later passes.
pub(super) fn convert(body: &mut Body<'_>, block: Block, makes_tables: bool) -> bool {
    let switch = body.terminator(block);
    if body[switch].opcode != Opcode::Switch || body.cases(switch).len() < FEWEST_CASES {
        return false;
    }
    let (value, default) = (body.operand(switch, 0), body.operand(switch, 1).to_block());
    // Where an edge ends up, and the block from which it enters there.
    let arrival = |target: Block| match body.jump_target(target) {
        Some(join) if body.first(target) == body.terminator(target) => (join, target),
        _ => (target, block),
    };
    let join = arrival(body.operand(switch, 3).to_block()).0;
    if !body.has_phis(join) || body.cases(switch).any(|case| arrival(case.1).0 != join || body.as_int(case.0).is_none())
    {
        return false;
    }
    let keys = || body.cases(switch).filter_map(|case| body.as_signed(case.0));
    let (low, high) = (keys().min().unwrap_or(0), keys().max().unwrap_or(0));
    let (count, size) = (keys().count() as u64, high.abs_diff(low).saturating_add(1));
    let (is_total, default_arrival) = (is_dead_end(body, default), Some(arrival(default)).filter(|it| it.0 == join));
    if size > count * 100 / LEAST_DENSITY_PERCENT || (size > count && !is_total && default_arrival.is_none()) {
        return false;
    }
    let mut sources = vec![default_arrival.filter(|_| !is_total).map(|it| it.1); size as usize];
    for (key, target) in body.cases(switch) {
        sources[body.as_signed(key).unwrap_or(low).abs_diff(low) as usize] = Some(arrival(target).1);
    }
    let makes_tables = makes_tables && body.attrs().function().string("no-jump-tables") != Some(b"true");
    let mapping = |phi: Inst| {
        let by_block: rustc_hash::FxHashMap<Block, Value> =
            body.incoming(phi).map(|(value, from)| (from, value)).collect();
        let values: Vec<Option<Value>> = sources.iter().map(|source| source.map(|it| by_block[&it])).collect();
        Some((
            phi,
            Mapping::of(body, body[phi].ty, &values)
                .filter(|it| makes_tables || matches!(it, Mapping::Same(_) | Mapping::Linear { .. }))?,
        ))
    };
    let Some(mappings) = body.phis(join).map(mapping).collect::<Option<SmallVec<[_; 2]>>>() else { return false };

    let (ty, lookup, loc) = (body.ty(value), body.add_block(), body.loc(switch));
    let index = body.before(switch).with_int(Opcode::Add, value, low.wrapping_neg());
    let jump = body.append_to(lookup, loc).jump(join);
    sources.sort_unstable();
    sources.dedup();
    for source in sources.into_iter().flatten().filter(|&source| source != block) {
        cfg::forget_assignments(body, source, jump);
    }
    for (phi, mapping) in mappings {
        let result_type = body[phi].ty;
        let result = mapping.build(&mut body.before(jump), index, result_type);
        body.add_incoming(phi, result, lookup);
    }
    if is_total || body.int_bits(ty).is_some_and(|bits| size - 1 == low_mask(bits)) {
        body.set_jump(block, lookup);
    } else {
        let size = body.int(ty, size);
        let is_within = body.before(switch).icmp(IntPredicate::Ult, index, size);
        body.set_branch(block, is_within, lookup, default);
    }
    true
}

impl Mapping {
    /// A value of `None` is never looked up.
    fn of(body: &Body<'_>, ty: Type, values: &[Option<Value>]) -> Option<Mapping> {
        let given = || {
            (0u64..)
                .zip(values)
                .filter_map(|(index, value)| Some((index, (*value)?)))
                .filter(|it| !body.is_undef_or_poison(it.1))
        };
        let Some((first_index, first)) = given().next() else { return values[0].map(Mapping::Same) };
        if values.iter().flatten().all(|&value| value == first) {
            return Some(Mapping::Same(first));
        }
        if let Some(bits) = body.int_bits(ty).filter(|&bits| bits <= 64) {
            let numbers: Vec<(u64, u64)> =
                given().map(|(index, value)| Some((index, body.as_int(value)?))).collect::<Option<_>>()?;
            let step = numbers
                .windows(2)
                .find(|pair| pair[1].0 == pair[0].0 + 1)
                .map_or(0, |pair| pair[1].1.wrapping_sub(pair[0].1));
            let first = numbers[0].1.wrapping_sub(first_index.wrapping_mul(step));
            if numbers
                .iter()
                .all(|&(index, number)| first.wrapping_add(index.wrapping_mul(step)) & low_mask(bits) == number)
            {
                return Some(Mapping::Linear { first, step });
            }
            if values.len() as u64 * u64::from(bits) <= 64 {
                return Some(Mapping::Bitmap(
                    numbers.iter().fold(0, |map, &(index, number)| map | number << (index * u64::from(bits))),
                ));
            }
        }
        let can_initialize = |value: Value| {
            let base = body.split_address(value).map_or(value, |split| split.0);
            match body.constant(base) {
                Some(Constant::Global(global)) => {
                    body.module.globals.get(global).is_some_and(|global| global.tls.is_none())
                }
                other => matches!(other, Some(Constant::Int(_) | Constant::Float(_) | Constant::Zero)),
            }
        };
        let is_scalar =
            matches!(body.types().kind(ty), TypeKind::Int(..=64) | TypeKind::Float(_) | TypeKind::Pointer { .. });
        let entry = |value: &Option<Value>| value.filter(|&value| !body.is_undef_or_poison(value)).unwrap_or(first);
        (is_scalar && given().all(|it| can_initialize(it.1)))
            .then(|| Mapping::Table(values.iter().map(entry).collect()))
    }

    fn build(self, builder: &mut Builder<'_, '_>, index: Value, ty: Type) -> Value {
        match self {
            Mapping::Same(value) => value,
            Mapping::Linear { first, step } => {
                let index = builder.resize(index, ty, false);
                let scaled = builder.with_int(Opcode::Mul, index, step as i64);
                builder.with_int(Opcode::Add, scaled, first as i64)
            }
            Mapping::Bitmap(map) => {
                let (index, map) = (builder.resize(index, Type::I64, false), builder.body.int(Type::I64, map));
                let shift = builder.with_int(Opcode::Mul, index, builder.body.types().bits(ty) as i64);
                let shifted = builder.binary(Opcode::LShr, map, shift);
                builder.resize(shifted, ty, false)
            }
            Mapping::Table(values) => {
                let body = &mut *builder.body;
                let (array, align): (_, Align) = (
                    body.intern_type(TypeKind::Array { element: ty, len: values.len() as u64 }),
                    body.types().align(ty),
                );
                let table = body.aggregate(array, &values);
                let table = body.address_of(body.program.add_constant(body, table, align));
                let index = builder.resize(index, Type::I64, false);
                let entry = builder.gep(
                    table,
                    index,
                    builder.body.types().alloc_size(ty),
                    InstFlags::INBOUNDS | InstFlags::NUSW,
                );
                builder.load(ty, entry, align).into()
            }
        }
    }
}

//! The ranges of an `alloca` that instructions read and write.

use limpid_ir::{Inst, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use crate::analysis::Effects;
use crate::body::Body;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Load(Type),
    Store(Type),
    /// A `memset`.
    Fill,
    /// A `memcpy` or `memmove` from elsewhere.
    CopyIn,
    CopyOut,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slice {
    pub start: u64,
    pub end: u64,
    pub inst: Inst,
    pub kind: Kind,
}

impl Slice {
    /// The type of a load or store.
    pub fn ty(&self) -> Option<Type> {
        if let Kind::Load(ty) | Kind::Store(ty) = self.kind { Some(ty) } else { None }
    }

    pub fn writes(&self) -> bool {
        matches!(self.kind, Kind::Store(_) | Kind::Fill | Kind::CopyIn)
    }
}

/// Why an `alloca` has no slices yet.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    /// Structures or arrays are loaded or stored whole.
    Aggregates,
    User(Inst),
}

#[derive(Default)]
pub(super) struct Slices {
    /// Sorted by start.
    pub slices: Vec<Slice>,
    /// The `alloca` and each pointer into it, after the one that it derives from, with its offset.
    pub pointers: Vec<(Inst, i64)>,
    pub markers: Vec<Inst>,
    /// Accesses of no bytes, or wholly outside.
    pub idle: Vec<Inst>,
}

impl Slices {
    pub fn collect(&mut self, body: &Body<'_>, alloca: Inst, size: u64) -> Result<(), Obstacle> {
        self.slices.clear();
        self.markers.clear();
        self.idle.clear();
        self.pointers.clear();
        self.pointers.push((alloca, 0));
        let mut next = 0;
        while let Some(&(pointer, offset)) = self.pointers.get(next) {
            next += 1;
            for each in body.uses(pointer) {
                self.add(body, each.user, body.operand_index(each), offset, size).ok_or(Obstacle::User(each.user))?;
            }
        }
        if self.slices.iter().filter_map(Slice::ty).any(|ty| body.types().is_aggregate(ty)) {
            return Err(Obstacle::Aggregates);
        }
        self.slices.sort_unstable_by_key(|slice| (slice.start, slice.inst));
        Ok(())
    }

    fn add(&mut self, body: &Body<'_>, inst: Inst, operand: usize, offset: i64, size: u64) -> Option<()> {
        use Intrinsic::*;
        let data = &body[inst];
        let length = || body.as_int(body.operand(inst, 3)).filter(|_| Effects::ARGS.contains(body.effects(inst)));
        let (kind, length) = match (data.opcode, body.intrinsic(inst), operand) {
            (Opcode::GetElementPtr, _, 0) => {
                let (_, index, stride) = body.as_gep(inst.into())?;
                self.pointers.push((inst, offset.checked_add(body.as_signed(index)?.checked_mul(stride as i64)?)?));
                return Some(());
            }
            (Opcode::Load, _, 0) | (Opcode::Store, _, 1) if data.is_simple_access() => {
                let ty = Some(body.accessed_type(inst)).filter(|&ty| body.types()[ty].sized)?;
                (if operand == 0 { Kind::Load(ty) } else { Kind::Store(ty) }, body.types().store_size(ty))
            }
            (Opcode::Call, Some(LifetimeStart | LifetimeEnd), _) => {
                self.markers.push(inst);
                return Some(());
            }
            (Opcode::Call, Some(Memset), 1) => (Kind::Fill, length()?),
            (Opcode::Call, Some(Memcpy | Memmove), 1 | 2) => {
                let other = body.operand(inst, 3 - operand);
                let bases = std::iter::successors(Some(other), |&pointer| Some(body.as_gep(pointer)?.0));
                let is_elsewhere = body.ty(other) == Type::PTR && bases.last() != Some(self.pointers[0].0.into());
                (if operand == 1 { Kind::CopyIn } else { Kind::CopyOut }, length().filter(|_| is_elsewhere)?)
            }
            _ => return None,
        };
        match u64::try_from(offset) {
            Ok(start) if length > 0 && start < size => {
                let end = start.checked_add(length).filter(|&end| end <= size)?;
                self.slices.push(Slice { start, end, inst, kind });
            }
            Err(_) if offset.unsigned_abs() < length => return None,
            _ => self.idle.push(inst),
        }
        Some(())
    }

    /// Makes each load and store of an aggregate one for each member, unless there are too many. Returns whether it did.
    pub fn split_aggregates(&self, body: &mut Body<'_>) -> bool {
        const MOST_MEMBERS: usize = 64;
        let types = body.types();
        let whole = || {
            self.slices.iter().filter_map(|slice| Some((slice.inst, slice.ty().filter(|&ty| types.is_aggregate(ty))?)))
        };
        let is_large =
            |ty| types.member_count(ty) > MOST_MEMBERS as u64 || types.leaves(ty).nth(MOST_MEMBERS).is_some();
        if whole().any(|(_, ty)| is_large(ty)) {
            return false;
        }
        for (inst, ty) in whole() {
            let (pointer, align) = (body.pointer_operand(inst), body[inst].align());
            let members: SmallVec<[(Type, u64); 8]> = (0..).map_while(|index| types.member(ty, index)).collect();
            let is_load = body[inst].opcode == Opcode::Load;
            let mut value: Value = if is_load { body.poison(ty) } else { body.operand(inst, 0) };
            let mut builder = body.before(inst);
            for (index, (member_type, offset)) in (0..).zip(members) {
                let address = builder.offset(pointer, offset as i64);
                if is_load {
                    let member = builder.load(member_type, address, align.at_offset(offset));
                    value = builder.insert_value(value, member.into(), index);
                } else {
                    let member = builder.extract_value(value, index);
                    builder.store(member, address, align.at_offset(offset));
                }
            }
            if is_load {
                body.replace_all_uses(inst, value);
            }
            body.erase(inst);
        }
        true
    }
}

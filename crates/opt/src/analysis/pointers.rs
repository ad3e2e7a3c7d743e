//! What a pointer is made of, which object it points into, and how much of that may be read.

use limpid_ir::{Align, AttrKind, AttrSet, Block, Inst, InstFlags, Intrinsic, Linkage, Opcode, Type, Value};
use smallvec::SmallVec;

use crate::body::{Body, Builder};

/// How many instructions a walk towards a pointer's base may pass.
const MOST_STEPS: usize = 10;

/// A pointer as `base + offset + Σ index × scale`, all modulo 2⁶⁴.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Value,
    pub offset: i64,
    /// Each `i64` index once, with its scale, sorted by index.
    pub terms: SmallVec<[(Value, i64); 2]>,
}

impl Address {
    pub fn of(body: &Body<'_>, pointer: Value) -> Address {
        let mut address = Address { base: pointer, offset: 0, terms: SmallVec::new() };
        for _ in 0..MOST_STEPS {
            let Some((base, index, stride)) = body.as_gep(address.base) else { break };
            address.base = base;
            address.add(body, index, stride as i64, 3);
        }
        if let Some((base, offset, _)) = body.split_address(address.base) {
            address.base = base;
            address.offset = address.offset.wrapping_add(offset);
        }
        address
    }

    fn add(&mut self, body: &Body<'_>, index: Value, scale: i64, depth: u32) {
        if let Some(constant) = body.as_int(index) {
            self.offset = self.offset.wrapping_add(scale.wrapping_mul(constant as i64));
            return;
        }
        if let Some(inst) = index.as_inst().filter(|&inst| depth > 0 && body[inst].opcode.is_binary())
            && let &[left, right] = body.operands(inst)
            && let Some(constant) = body.as_int(right)
        {
            match body[inst].opcode {
                Opcode::Or if !body[inst].flags.contains(InstFlags::DISJOINT) => {}
                Opcode::Add | Opcode::Or => {
                    self.add(body, right, scale, 0);
                    return self.add(body, left, scale, depth - 1);
                }
                Opcode::Shl if constant < 64 => return self.add(body, left, scale << constant, depth - 1),
                Opcode::Mul => return self.add(body, left, scale.wrapping_mul(constant as i64), depth - 1),
                _ => {}
            }
        }
        match self.terms.binary_search_by_key(&index.bits(), |term| term.0.bits()) {
            Ok(known) => self.terms[known].1 = self.terms[known].1.wrapping_add(scale),
            Err(place) => self.terms.insert(place, (index, scale)),
        }
    }

    /// The base and the indices.
    pub fn parts(&self) -> impl Iterator<Item = Value> {
        std::iter::once(self.base).chain(self.terms.iter().map(|term| term.0))
    }

    /// What it is on the edge from `from` to `block`; `None` if that block computes a part of it.
    pub fn translated(&self, body: &Body<'_>, block: Block, from: Block) -> Option<Address> {
        let is_here = |part: Value| {
            part.as_inst().filter(|&it| body[it].opcode != Opcode::Argument && body.block_of(it) == block)
        };
        if self.parts().filter_map(is_here).any(|inst| body[inst].opcode != Opcode::PHI) {
            return None;
        }
        let mut address = match is_here(self.base) {
            Some(phi) => Address::of(body, body.incoming_value(phi, from)),
            None => Address { base: self.base, offset: 0, terms: SmallVec::new() },
        };
        address.offset = address.offset.wrapping_add(self.offset);
        for &(index, scale) in &self.terms {
            address.add(body, body.translate(index, block, from), scale, 3 * u32::from(is_here(index).is_some()));
        }
        Some(address)
    }

    /// Makes the instructions that compute it.
    pub fn build(&self, builder: &mut Builder<'_, '_>) -> Value {
        let offset = builder.body.signed_int(Type::I64, self.offset);
        self.terms.iter().chain(&[(offset, 1)]).fold(self.base, |pointer, &(index, scale)| match scale {
            1..=0xffff => builder.gep(pointer, index, scale as u64, InstFlags::empty()),
            _ => {
                let scaled = builder.with_int(Opcode::Mul, index, scale);
                builder.gep(pointer, scaled, 1, InstFlags::empty())
            }
        })
    }

    /// How many bytes past this address `other` is, if that is constant.
    #[inline]
    pub fn distance_to(&self, other: &Address) -> Option<i64> {
        (self.base == other.base && self.terms == other.terms).then(|| other.offset.wrapping_sub(self.offset))
    }
}

/// The pointer without its constant offsets, and their sum.
#[inline]
pub fn strip_offset(body: &Body<'_>, mut pointer: Value) -> (Value, i64) {
    let mut sum = 0i64;
    for _ in 0..MOST_STEPS {
        let Some((base, index, stride)) = body.as_gep(pointer) else { break };
        let Some(index) = body.as_int(index) else { break };
        pointer = base;
        sum = sum.wrapping_add(index.wrapping_mul(stride) as i64);
    }
    body.split_address(pointer).map_or((pointer, sum), |(base, offset, _)| (base, sum.wrapping_add(offset)))
}

fn strip_indices(body: &Body<'_>, mut pointer: Value) -> Value {
    for _ in 0..MOST_STEPS {
        match pointer.as_inst() {
            Some(inst) if body[inst].opcode == Opcode::GetElementPtr => pointer = body.operand(inst, 0),
            Some(inst) if body.intrinsic(inst) == Some(Intrinsic::ThreadLocalAddress) => {
                pointer = body.operand(inst, 1)
            }
            _ => break,
        }
    }
    body.split_address(pointer).map_or(pointer, |split| split.0)
}

/// What a pointer is based on, seen through offsets, and through phis and selects that agree on it.
pub fn underlying_object(body: &Body<'_>, pointer: Value) -> Value {
    const MOST_MERGES: usize = 6;
    const MOST_ENTRIES: usize = 8;
    let is_merge = |value: Value| value.as_inst().filter(|&it| matches!(body[it].opcode, Opcode::PHI | Opcode::Select));
    let start = strip_indices(body, pointer);
    let Some(first) = is_merge(start) else { return start };
    let mut merges: SmallVec<[Inst; MOST_MERGES]> = smallvec::smallvec![first];
    let (mut found, mut next) = (None, 0);
    while let Some(&merge) = merges.get(next) {
        next += 1;
        let operands = &body.operands(merge)[usize::from(body[merge].opcode == Opcode::Select)..];
        if operands.len() > 2 * MOST_ENTRIES {
            return start;
        }
        for &operand in operands.iter().filter(|operand| operand.as_block().is_none()) {
            let object = strip_indices(body, operand);
            match is_merge(object) {
                Some(merge) if merges.contains(&merge) => {}
                Some(merge) if merges.len() < MOST_MERGES => merges.push(merge),
                None if *found.get_or_insert(object) == object => {}
                _ => return start,
            }
        }
    }
    found.unwrap_or(start)
}

/// The attributes of the argument that `value` is.
pub(super) fn argument_attrs<'p>(body: &Body<'p>, value: Value) -> Option<&'p AttrSet> {
    body.def(value, Opcode::Argument).map(|arg| body.attrs().param(arg.0 as usize))
}

/// Whether `inst` is a call that returns memory to which nothing else points, as `malloc` does.
pub fn is_noalias_call(body: &Body<'_>, inst: Inst) -> bool {
    body[inst].opcode.is_call() && {
        let call = body.call(inst);
        call.site_attrs().result().has(AttrKind::NoAlias)
            || call.callee_attrs().result().has(AttrKind::NoAlias)
            || body.program.summary_of_call(call, body.rank).is_some_and(|summary| summary.returns_noalias)
    }
}

/// The exact size of an `alloca`, a `byval` argument or a variable that no other definition can replace.
pub fn object_size(body: &Body<'_>, object: Value) -> Option<u64> {
    if let Some(attrs) = argument_attrs(body, object) {
        return attrs.ty(AttrKind::ByVal).map(|ty| body.types().alloc_size(ty));
    }
    if let Some(inst) = object.as_inst() {
        return body.static_alloca_size(inst);
    }
    let id = body.as_global(object)?;
    let is_exact = body.module[id].as_variable().is_some() && body.program.has_known_definition(id);
    is_exact.then(|| body.types().alloc_size(body.module[id].value_type))
}

/// The alignment that a pointer certainly has.
pub fn known_alignment(body: &Body<'_>, pointer: Value) -> Align {
    let address = Address::of(body, pointer);
    let align =
        address.terms.iter().fold(base_alignment(body, address.base), |align, term| align.at_offset(term.1 as u64));
    align.at_offset(address.offset as u64)
}

fn base_alignment(body: &Body<'_>, base: Value) -> Align {
    let stated = match (base.as_inst(), body.as_global(base)) {
        (Some(inst), _) if body[inst].opcode == Opcode::Alloca => Some(body[inst].align()),
        (Some(_), _) => argument_attrs(body, base).and_then(AttrSet::align),
        (_, Some(global)) => body.module[global].as_variable().and(body.module[global].align),
        _ => None,
    };
    stated.unwrap_or_default()
}

/// Whether `size` bytes can be loaded at `pointer` with this alignment, anywhere that the pointer is defined.
pub fn is_dereferenceable(body: &Body<'_>, pointer: Value, size: u64, align: Align) -> bool {
    let (base, offset) = strip_offset(body, pointer);
    let extent = match (argument_attrs(body, base), body.as_global(base)) {
        (Some(attrs), _) => attrs.int(AttrKind::Dereferenceable).or_else(|| object_size(body, base)),
        (_, Some(global)) => Some(&body.module[global])
            .filter(|global| {
                global.as_variable().is_some() && global.linkage != Linkage::ExternWeak && global.tls.is_none()
            })
            .map(|global| body.types().store_size(global.value_type)),
        _ => object_size(body, base),
    };
    let end = u64::try_from(offset).ok().and_then(|offset| offset.checked_add(size));
    body.ty(pointer) == Type::PTR
        && end.zip(extent).is_some_and(|(end, extent)| end <= extent)
        && base_alignment(body, base).at_offset(offset as u64) >= align
}

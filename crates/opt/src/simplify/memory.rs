//! Reads the initializers of constant variables.

use limpid_ir::{Const, Constant, Constants, Type, TypeKind, Value};
use smallvec::SmallVec;

use crate::analysis::strip_offset;
use crate::body::Body;

/// The value of type `ty` that lies `offset` bytes past `pointer`, if that is in a constant variable.
pub fn load_from_constant(body: &mut Body<'_>, pointer: Value, offset: i64, ty: Type) -> Option<Value> {
    pointer.as_const()?;
    let (base, start) = strip_offset(body, pointer);
    let initializer = body.program.constant_initializer(body.as_global(base)?)?;
    let constants = Constants::of_module(body.module);
    let offset = u64::try_from(start.checked_add(offset)?).ok()?;
    let (types, size) = (body.types(), body.types().store_size(ty));
    let is_within = types[ty].sized && offset.checked_add(size)? <= types.alloc_size(constants.ty(initializer));
    is_within.then(|| read(body, constants, initializer, offset, ty))?
}

fn read(
    body: &mut Body<'_>,
    constants: Constants<'_>,
    mut constant: Const,
    mut offset: u64,
    ty: Type,
) -> Option<Value> {
    const LARGEST: u64 = 64;
    let (types, size) = (body.types(), body.types().store_size(ty));
    if size > LARGEST {
        return None;
    }
    while offset != 0 || constants.ty(constant) != ty {
        let holds_all =
            |&(member, start): &(Const, u64)| offset - start + size <= types.store_size(constants.ty(member));
        let Some((member, start)) = member_at(constants, constant, offset).filter(holds_all) else { break };
        constant = member;
        offset -= start;
    }
    match constants.get(constant) {
        _ if offset == 0 && constants.ty(constant) == ty => Some(body.import(constants, constant)),
        Constant::Zero => Some(body.zero(ty)),
        Constant::Undef | Constant::Poison => Some(body.undef(ty)),
        _ => {
            let mut bytes: SmallVec<[u8; 16]> = smallvec::smallvec![0; size as usize];
            copy_bytes(constants, constant, offset, &mut bytes)?;
            from_bytes(body, ty, &bytes)
        }
    }
}

/// The last member of a structure or array that starts at or before `offset`, and where.
fn member_at(constants: Constants<'_>, aggregate: Const, offset: u64) -> Option<(Const, u64)> {
    let Constant::Aggregate(members) = constants.get(aggregate) else { return None };
    let (types, ty) = (&constants.module.types, constants.ty(aggregate));
    let index = match *types.kind(ty) {
        TypeKind::Array { element, .. } => offset.checked_div(types.alloc_size(element))?,
        TypeKind::Struct(_) => types[ty].offsets.partition_point(|&start| start <= offset).checked_sub(1)? as u64,
        _ => return None,
    };
    Some((*members.get(index as usize)?, types.member(ty, index)?.1))
}

/// Fills `out`, which is zeroed, with the constant's bytes from `offset` on. Padding and `undef` stay zero.
fn copy_bytes(constants: Constants<'_>, constant: Const, offset: u64, out: &mut [u8]) -> Option<()> {
    let mut copy =
        |bytes: &[u8]| out.iter_mut().zip(bytes.iter().skip(offset as usize)).for_each(|(to, from)| *to = *from);
    match constants.get(constant) {
        Constant::Zero | Constant::Undef | Constant::Poison => {}
        Constant::Int(bits) | Constant::Float(bits) => copy(&bits.to_le_bytes()),
        Constant::WideFloat(bits) => copy(&bits.to_le_bytes()),
        Constant::WideInt(words) => copy(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>()),
        Constant::Data(bytes) => copy(bytes),
        Constant::Aggregate(_) => {
            for (at, byte) in (offset..).zip(out) {
                let (member, start) = member_at(constants, constant, at)?;
                if at - start < constants.module.types.store_size(constants.ty(member)) {
                    copy_bytes(constants, member, at - start, std::slice::from_mut(byte))?;
                }
            }
        }
        _ => return None,
    }
    Some(())
}

/// The integer, float or vector of those that memory holds as `bytes`; or a null pointer.
pub fn from_bytes(body: &mut Body<'_>, ty: Type, bytes: &[u8]) -> Option<Value> {
    let types = body.types();
    let number = || (bytes.len() <= 16).then(|| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)));
    match *types.kind(ty) {
        TypeKind::Int(_) => Some(body.wide_int(ty, number()?)),
        TypeKind::Float(_) => Some(body.float(ty, number()?)),
        TypeKind::Pointer { address_space: 0 } if number() == Some(0) => Some(body.zero(ty)),
        TypeKind::Vector { element, .. } if types.bits(element).is_multiple_of(8) => {
            let lanes =
                bytes.chunks_exact(types.bits(element) as usize / 8).map(|lane| from_bytes(body, element, lane));
            let lanes: SmallVec<[Value; 16]> = lanes.collect::<Option<_>>()?;
            Some(body.aggregate(ty, &lanes))
        }
        _ => None,
    }
}

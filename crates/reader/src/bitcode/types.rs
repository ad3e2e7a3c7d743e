//! The type table.
//!
//! Typed pointers become opaque here. With them, a type could be listed before a structure that it holds by value, so
//! such a type waits until the table has been read.

use super::cursor::Cursor;
use super::fault::{OrMalformed, Result, ensure, unknown};
use super::fields::Fields;
use super::format::type_code::*;
use super::stream::{Block, Record};
use limpid_ir::{FunctionType, StructType, TargetType, Type, TypeKind, Types, limits};

enum Slot {
    Built(Type),
    Waiting { code: u32, operands: Vec<u64>, name: Vec<u8> },
}

pub fn read<'a>(
    types: &Types,
    mut block: Block,
    cursor: &mut Cursor<'a>,
    record: &mut Record<'a>,
) -> Result<Vec<Type>> {
    let (mut slots, mut name) = (Vec::new(), Vec::new());
    while let Some(code) = block.next_record(cursor, record)? {
        let operands = record.operands();
        match code {
            COUNT => {}
            NAME => name = record.bytes(0),
            _ if parts(code, operands).iter().all(|&part| built(&slots, part).is_some()) => {
                slots.push(Slot::Built(build(types, &slots, code, operands, &mut name)?));
            }
            _ => {
                let name = if matches!(code, NAMED_STRUCT | TARGET) { std::mem::take(&mut name) } else { Vec::new() };
                slots.push(Slot::Waiting { code, operands: operands.to_vec(), name });
            }
        }
    }
    (0..slots.len() as u64).map(|number| resolve(types, &mut slots, number, 0)).collect()
}

fn built(slots: &[Slot], number: u64) -> Option<Type> {
    if let Slot::Built(ty) = *slots.get(number as usize)? { Some(ty) } else { None }
}

/// The operands that name the types which this one holds.
fn parts(code: u32, operands: &[u64]) -> &[u64] {
    let rest = operands.get(1..).unwrap_or_default();
    match code {
        ARRAY | VECTOR => rest.get(..1).unwrap_or_default(),
        LITERAL_STRUCT | NAMED_STRUCT | FUNCTION => rest,
        TARGET => operands.first().and_then(|&count| rest.get(..count as usize)).unwrap_or_default(),
        _ => &[],
    }
}

fn resolve(types: &Types, slots: &mut [Slot], number: u64, depth: u32) -> Result<Type> {
    let (code, operands, mut name) = match slots.get(number as usize).or_malformed("no such type")? {
        Slot::Built(ty) => return Ok(*ty),
        Slot::Waiting { code, operands, name } => (*code, operands.clone(), name.clone()),
    };
    ensure(depth <= limits::MAX_NESTING, "a type contains itself, or nests deeper than the limit")?;
    for &part in parts(code, &operands) {
        resolve(types, slots, part, depth + 1)?;
    }
    let ty = build(types, slots, code, &operands, &mut name)?;
    slots[number as usize] = Slot::Built(ty);
    Ok(ty)
}

fn build(types: &Types, slots: &[Slot], code: u32, operands: &[u64], name: &mut Vec<u8>) -> Result<Type> {
    let mut fields = Fields(operands);
    let part = |number| built(slots, number).or_malformed("no such type");
    let all = |numbers: &[u64]| numbers.iter().map(|&number| part(number)).collect::<Result<Box<[Type]>>>();
    let narrow = |number: u64| number.min(u32::MAX.into()) as u32;
    let kind = match code {
        VOID => return Ok(Type::VOID),
        FLOAT => return Ok(Type::FLOAT),
        DOUBLE => return Ok(Type::DOUBLE),
        LABEL => return Ok(Type::LABEL),
        HALF => return Ok(Type::HALF),
        X86_FP80 => return Ok(Type::X86_FP80),
        FP128 => return Ok(Type::FP128),
        PPC_FP128 => return Ok(Type::PPC_FP128),
        METADATA => return Ok(Type::METADATA),
        TOKEN => return Ok(Type::TOKEN),
        BFLOAT => return Ok(Type::BFLOAT),
        X86_AMX => return Ok(Type::X86_AMX),
        // `x86_mmx`, which LLVM 20 replaced in the same way.
        X86_MMX => TypeKind::Vector { element: Type::I64, len: 1, scalable: false },
        // An integer, or one of LLVM 23's byte types, which are compiled as integers.
        INTEGER | BYTE => TypeKind::Int(narrow(fields.next()?)),
        TYPED_POINTER => return Ok(types.pointer(narrow(operands.get(1).copied().unwrap_or(0)))?),
        POINTER => TypeKind::Pointer { address_space: narrow(fields.next()?) },
        OPAQUE => TypeKind::Struct(StructType {
            name: Some(std::mem::take(name).into()),
            fields: Box::default(),
            packed: false,
            opaque: true,
        }),
        ARRAY => TypeKind::Array { len: fields.next()?, element: part(fields.next()?)? },
        VECTOR => TypeKind::Vector {
            len: narrow(fields.next()?),
            element: part(fields.next()?)?,
            scalable: fields.or_zero() != 0,
        },
        LITERAL_STRUCT | NAMED_STRUCT => TypeKind::Struct(StructType {
            name: (code == NAMED_STRUCT).then(|| std::mem::take(name).into()),
            packed: fields.next()? != 0,
            fields: all(fields.0)?,
            opaque: false,
        }),
        FUNCTION => TypeKind::Function(FunctionType {
            variadic: fields.next()? != 0,
            result: part(fields.next()?)?,
            params: all(fields.0)?,
        }),
        TARGET => {
            let count = fields.next()?;
            let types = all(fields.take(count)?)?;
            let integers = fields.0.iter().map(|&integer| narrow(integer)).collect();
            TypeKind::Target(Box::new(TargetType { name: std::mem::take(name).into(), types, integers }))
        }
        _ => return unknown("type", code.into()),
    };
    Ok(types.intern(kind)?)
}

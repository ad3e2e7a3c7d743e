//! The type table. A type comes after its parts.

use crate::abbreviations;
use crate::numbering::Memo;
use crate::stream::Block;
use limpid_ir::{FloatKind, Type, TypeKind, Types};
use limpid_reader::format::type_code as code;

pub struct TypeTable<'a> {
    types: &'a Types,
    order: Vec<Type>,
    numbers: Memo,
}

impl<'a> TypeTable<'a> {
    pub fn new(types: &'a Types) -> Self {
        TypeTable { types, order: Vec::new(), numbers: Memo::default() }
    }

    pub fn count(&self) -> usize {
        self.order.len()
    }

    #[inline]
    pub fn number(&mut self, ty: Type) -> u64 {
        self.numbers.get(ty.0 as usize).unwrap_or_else(|| self.add(ty)).into()
    }

    /// Recursion is bounded by the limit on nesting.
    #[cold]
    fn add(&mut self, ty: Type) -> u32 {
        self.types.kind(ty).for_each_part(|part| _ = self.number(part));
        let number = self.order.len() as u32;
        self.order.push(ty);
        self.numbers.set(ty.0 as usize, number);
        number
    }

    pub fn write(&mut self, module: &mut Block) {
        let format = abbreviations::types(self.count());
        let mut block = module.enter(&format);
        block.record(code::COUNT, &[self.count() as u64]);
        let mut record = Vec::new();
        for index in 0..self.count() {
            let kind = self.types.kind(self.order[index]);
            let name = match kind {
                TypeKind::Struct(structure) => structure.name.as_deref().unwrap_or_default(),
                TypeKind::Target(target) => &target.name,
                _ => &[],
            };
            if !name.is_empty() {
                block.text(code::NAME, &[], name);
            }
            let (code, first) = code_and_first_operand(kind);
            record.clear();
            record.extend(first);
            kind.for_each_part(|part| record.push(self.number(part)));
            match kind {
                TypeKind::Vector { scalable: true, .. } => record.push(1),
                TypeKind::Target(target) => record.extend(target.integers.iter().map(|&integer| u64::from(integer))),
                _ => {}
            }
            block.record(code, &record);
        }
        block.end();
    }
}

fn code_and_first_operand(kind: &TypeKind) -> (u32, Option<u64>) {
    match *kind {
        TypeKind::Void => (code::VOID, None),
        TypeKind::Label => (code::LABEL, None),
        TypeKind::Metadata => (code::METADATA, None),
        TypeKind::Token => (code::TOKEN, None),
        TypeKind::X86Amx => (code::X86_AMX, None),
        TypeKind::Float(FloatKind::Half) => (code::HALF, None),
        TypeKind::Float(FloatKind::BFloat) => (code::BFLOAT, None),
        TypeKind::Float(FloatKind::Float) => (code::FLOAT, None),
        TypeKind::Float(FloatKind::Double) => (code::DOUBLE, None),
        TypeKind::Float(FloatKind::X86Fp80) => (code::X86_FP80, None),
        TypeKind::Float(FloatKind::Fp128) => (code::FP128, None),
        TypeKind::Float(FloatKind::PpcFp128) => (code::PPC_FP128, None),
        TypeKind::Int(bits) => (code::INTEGER, Some(bits.into())),
        TypeKind::Pointer { address_space } => (code::POINTER, Some(address_space.into())),
        TypeKind::Vector { len, .. } => (code::VECTOR, Some(len.into())),
        TypeKind::Array { len, .. } => (code::ARRAY, Some(len)),
        TypeKind::Struct(ref structure) if structure.opaque => (code::OPAQUE, Some(0)),
        TypeKind::Struct(ref structure) => {
            let code = if structure.name.is_some() { code::NAMED_STRUCT } else { code::LITERAL_STRUCT };
            (code, Some(structure.packed.into()))
        }
        TypeKind::Function(ref function) => (code::FUNCTION, Some(function.variadic.into())),
        TypeKind::Target(ref target) => (code::TARGET, Some(target.types.len() as u64)),
    }
}

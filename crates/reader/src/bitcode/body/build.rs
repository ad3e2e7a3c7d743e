//! Checks and appends the common instructions, however their records were stored.

use super::super::fault::{OrMalformed, Result, ensure, malformed};
use super::super::fields::{self, alignment, fast_math, flag, shape};
use super::super::format::alloca_bit;
use super::super::tables::Typed;
use super::Body;
use super::operands::WRONG_TYPE;
use crate::Error;
use limpid_ir::{
    Access, Align, FloatPredicate, Function, GepWalk, Inst, InstData, InstFlags, IntPredicate, Opcode, Scope, Type,
    TypeKind, Value, limits,
};

impl Body<'_> {
    /// Appends an instruction whose operands are in the pool from `start` on.
    #[inline(always)]
    pub fn push_since(&mut self, function: &mut Function, data: InstData, start: usize) -> Inst {
        let inst = function.push_with_operands_since(data, start);
        if data.ty != Type::VOID {
            self.values.push(Typed { value: inst.into(), ty: data.ty });
        }
        inst
    }

    #[inline(always)]
    pub fn push<const N: usize>(
        &mut self,
        function: &mut Function,
        data: InstData,
        operands: [Value; N],
    ) -> Result<()> {
        let start = function.operand_pool.len();
        function.operand_pool.extend_from_slice(&operands);
        self.push_since(function, data, start);
        Ok(())
    }

    /// Checks that an argument or the result of an instruction can be of this type.
    #[inline(always)]
    pub fn check_value_type(&self, ty: Type) -> Result<()> {
        if (Type::I1..=Type::PPC_FP128).contains(&ty) { Ok(()) } else { self.check_uncommon_type(ty) }
    }

    #[inline(never)]
    fn check_uncommon_type(&self, ty: Type) -> Result<()> {
        if self.types.store_size(ty) > limits::MAX_VALUE_SIZE {
            return Err(Error::new(format!("a value is larger than the limit of {} bytes", limits::MAX_VALUE_SIZE)));
        }
        match self.types.kind(ty) {
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Function(_) => malformed(WRONG_TYPE),
            TypeKind::Struct(structure) if structure.opaque => malformed(WRONG_TYPE),
            _ => Ok(()),
        }
    }

    /// How a value of type `ty` is accessed through `pointer`.
    #[inline(always)]
    pub fn access(&self, pointer: Typed, ty: Type, align: u64) -> Result<Access> {
        ensure(self.types.is_pointer(pointer.ty), WRONG_TYPE)?;
        self.check_value_type(ty)?;
        Ok(Access::plain(self.align_or_natural(align, ty)?))
    }

    #[inline(always)]
    pub fn align_or_natural(&self, encoded: u64, ty: Type) -> Result<Align> {
        Ok(alignment(encoded)?.unwrap_or_else(|| self.types.align(ty)))
    }

    #[inline(always)]
    pub fn load(
        &mut self,
        function: &mut Function,
        pointer: Typed,
        ty: Type,
        access: Access,
        volatile: u64,
    ) -> Result<()> {
        let data = InstData::new(Opcode::Load, ty).with_access(access);
        self.push(function, data.with_flags(flag(volatile, InstFlags::VOLATILE)), [pointer.value])
    }

    #[inline(always)]
    pub fn store(
        &mut self,
        function: &mut Function,
        pointer: Typed,
        value: Typed,
        access: Access,
        volatile: u64,
    ) -> Result<()> {
        let data = InstData::new(Opcode::Store, Type::VOID).with_access(access);
        self.push(function, data.with_flags(flag(volatile, InstFlags::VOLATILE)), [value.value, pointer.value])
    }

    #[inline(always)]
    pub fn binary(&mut self, function: &mut Function, left: Typed, right: Value, code: u64, flags: u64) -> Result<()> {
        let (opcode, flags) = fields::binary(self.types, left.ty, code, flags)?;
        self.push(function, InstData::new(opcode, left.ty).with_flags(flags), [left.value, right])
    }

    #[inline(always)]
    pub fn cast(&mut self, function: &mut Function, operand: Typed, ty: u64, code: u64, flags: u64) -> Result<()> {
        let ty = self.tables.ty(ty)?;
        let opcode = fields::cast(self.types, code, operand.ty, ty)?;
        let flags = match opcode {
            _ if flags == 0 => InstFlags::empty(),
            Opcode::Trunc => fields::wrap_flags(flags),
            Opcode::ZExt | Opcode::UIToFP => flag(flags & 1, InstFlags::NNEG),
            Opcode::FPTrunc | Opcode::FPExt => fast_math(flags),
            _ => InstFlags::empty(),
        };
        self.push(function, InstData::new(opcode, ty).with_flags(flags), [operand.value])
    }

    #[inline(always)]
    pub fn compare(
        &mut self,
        function: &mut Function,
        left: Typed,
        right: Value,
        predicate: u64,
        flags: u64,
    ) -> Result<()> {
        let (lanes, scalar) = shape(self.types, left.ty);
        let decoded = match scalar {
            TypeKind::Int(_) | TypeKind::Pointer { .. } => IntPredicate::from_code(predicate)
                .map(|predicate| (Opcode::ICmp, predicate as u8, flag(flags & 1, InstFlags::SAMESIGN))),
            TypeKind::Float(_) => {
                FloatPredicate::from_code(predicate).map(|predicate| (Opcode::FCmp, predicate as u8, fast_math(flags)))
            }
            _ => None,
        };
        let (opcode, detail, flags) = decoded.or_malformed("a comparison does not apply to its operands' type")?;
        let ty = if lanes.is_none() { Type::I1 } else { self.types.with_element(left.ty, Type::I1)? };
        self.push(function, InstData::new(opcode, ty).with_detail(detail).with_flags(flags), [left.value, right])
    }

    #[inline(always)]
    pub fn jump(&mut self, function: &mut Function, target: u64) -> Result<()> {
        self.push(function, InstData::new(Opcode::Br, Type::VOID), [self.successor(target)?])
    }

    #[inline(always)]
    pub fn branch(&mut self, function: &mut Function, if_true: u64, if_false: u64, condition: u64) -> Result<()> {
        let condition = self.numbered(self.absolute(condition), Type::I1)?;
        let operands = [condition, self.successor(if_true)?, self.successor(if_false)?];
        self.push(function, InstData::new(Opcode::Br, Type::VOID), operands)
    }

    #[inline(always)]
    pub fn ret(&mut self, function: &mut Function, value: Option<Typed>) -> Result<()> {
        ensure(value.map_or(Type::VOID, |value| value.ty) == self.result, "a function returns the wrong type")?;
        let data = InstData::new(Opcode::Ret, Type::VOID);
        match value {
            Some(value) => {
                self.check_value_type(value.ty)?;
                self.push(function, data, [value.value])
            }
            None => self.push(function, data, []),
        }
    }

    #[inline(always)]
    pub fn alloca(&mut self, function: &mut Function, mut fields: fields::Fields) -> Result<()> {
        let [ty, count_type, count, packed] = fields.array()?;
        let (ty, count_type) = (self.tables.ty(ty)?, self.tables.ty(count_type)?);
        if !self.types[ty].sized {
            self.check_uncommon_type(ty)?;
        }
        ensure(count_type == Type::I32 || self.types.int_bits(count_type).is_some(), WRONG_TYPE)?;
        let count = self.numbered(count as u32, count_type)?;
        let align = self.align_or_natural(packed & 31 | packed >> 3 & 0xe0, ty)?;
        let flags = flag(packed & alloca_bit::INALLOCA, InstFlags::INALLOCA)
            | flag(packed & alloca_bit::SWIFTERROR, InstFlags::SWIFTERROR);
        let data = InstData::new(Opcode::Alloca, self.types.pointer(fields.or_zero() as u32)?).with_source_type(ty);
        self.push(function, data.with_flags(flags).with_access(Access::plain(align)), [count])
    }

    /// The commonest `getelementptr`, which names a field through a known pointer. False if this is another.
    #[inline(always)]
    pub fn field_address(
        &mut self,
        function: &mut Function,
        flags: u64,
        source: u64,
        distances: [u64; 3],
    ) -> Result<bool> {
        let [Some(base), Some(first), Some(field)] =
            [self.known(distances[0]), self.known(distances[1]), self.known(distances[2])]
        else {
            return Ok(false);
        };
        let (source, constants) = (self.tables.ty(source)?, Scope::new(self.module, function).constants());
        if base.ty != Type::PTR || constants.field_offset(source, &[first.value, field.value]).is_none() {
            return Ok(false);
        }
        let data = InstData::new(Opcode::GetElementPtr, Type::PTR).with_source_type(source);
        self.push(function, data.with_flags(fields::gep_flags(flags)), [base.value, first.value, field.value])?;
        Ok(true)
    }

    /// A `getelementptr`.
    #[inline(always)]
    pub fn address(
        &mut self,
        function: &mut Function,
        flags: u64,
        source: u64,
        mut fields: fields::Fields,
    ) -> Result<()> {
        let (source, start) = (self.tables.ty(source)?, function.operand_pool.len());
        let base = self.typed(&mut fields)?;
        ensure(base.ty == Type::PTR || self.types.is_pointer(self.types.scalar(base.ty)), WRONG_TYPE)?;
        let mut ty = base.ty;
        function.operand_pool.push(base.value);
        while !fields.is_empty() {
            let index = self.typed(&mut fields)?;
            if !(Type::I1..=Type::I64).contains(&index.ty) {
                ty = self.address_type(ty, index.ty)?;
            }
            function.operand_pool.push(index.value);
        }
        let indices = &function.operand_pool[start + 1..];
        let constants = Scope::new(self.module, function).constants();
        if indices.len() > 1 && constants.field_offset(source, indices).is_none() {
            let mut walk = GepWalk::new(constants, source);
            ensure(indices.iter().all(|&index| walk.step(index).is_some()), "an address names no field")?;
        }
        let data = InstData::new(Opcode::GetElementPtr, ty).with_source_type(source);
        self.push_since(function, data.with_flags(fields::gep_flags(flags)), start);
        Ok(())
    }

    /// The type of an address of type `ty` after an index of type `index`, either of which may be a vector.
    #[inline(never)]
    fn address_type(&self, ty: Type, index: Type) -> Result<Type> {
        match (shape(self.types, ty).0, shape(self.types, index)) {
            (_, (None, TypeKind::Int(_))) => Ok(ty),
            (None, (_, TypeKind::Int(_))) => Ok(self.types.with_element(index, ty)?),
            (lanes, (index_lanes, TypeKind::Int(_))) if lanes == index_lanes => Ok(ty),
            _ => malformed(WRONG_TYPE),
        }
    }
}

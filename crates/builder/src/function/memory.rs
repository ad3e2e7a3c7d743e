//! The instructions that make addresses and use them.

use limpid_ir as ir;
use limpid_ir::{Access, Align, AtomicOrdering, InstData, InstFlags, Opcode, RmwOp};
use smallvec::SmallVec;

use super::FunctionBuilder;
use super::draft::{Cursor, Part};
use crate::{Checked, Operand, Type, Value};

/// # Memory
///
/// An access has its type's alignment, and an atomic one its size, until
/// [`set_alignment`](Self::set_alignment) says otherwise.
impl FunctionBuilder<'_> {
    /// A slot in the frame. It goes in the entry block, wherever it is asked for, so a loop does not grow the stack.
    #[track_caller]
    pub fn alloca(&self, ty: Type) -> Value {
        self.build("alloca", |cursor| {
            let (data, one) = (alloca(cursor, ty)?, cursor.tables.int(ir::Type::I32, 1)?);
            cursor.push_to(ir::Block::ENTRY, Part::Head, data, &[one.into()])
        })
    }

    /// Room for `count` values on the stack, anew each time that this place is reached, until the function returns.
    #[track_caller]
    pub fn dynamic_alloca(&self, ty: Type, count: impl Into<Operand>) -> Value {
        let count = count.into();
        self.build("alloca", |cursor| {
            let count = cursor.operand(count, None)?;
            cursor.push(alloca(cursor, ty)?, &[count.raw])
        })
    }

    #[track_caller]
    pub fn load(&self, ty: Type, address: impl Into<Value>) -> Value {
        self.atomic_load(ty, address, AtomicOrdering::NotAtomic)
    }

    #[track_caller]
    pub fn store(&self, value: impl Into<Operand>, address: impl Into<Value>) -> Value {
        self.atomic_store(value, address, AtomicOrdering::NotAtomic)
    }

    /// `getelementptr`: the first index counts whole values of `ty` from `base`, and each further one goes into a member.
    #[track_caller]
    pub fn gep(&self, ty: Type, base: impl Into<Value>, indices: &[Value]) -> Value {
        self.address_of(ty, base.into(), indices, InstFlags::empty())
    }

    /// The address of element `index` of the array of `element`s at `base`. It must lie within that, or at its end.
    #[track_caller]
    pub fn element_address(&self, element: Type, base: impl Into<Value>, index: impl Into<Operand>) -> Value {
        let index = index.into();
        let index = self.build("getelementptr", |cursor| cursor.operand(index, Some(ir::Type::I64)));
        self.address_of(element, base.into(), &[index], InstFlags::INBOUNDS | InstFlags::NUSW)
    }

    /// The address of a field of the structure at `base`.
    #[track_caller]
    pub fn field_address(&self, structure: Type, base: impl Into<Value>, field: u32) -> Value {
        let indices = [self.int(Type::I32, 0), self.int(Type::I32, field)];
        self.address_of(structure, base.into(), &indices, InstFlags::INBOUNDS | InstFlags::NUSW | InstFlags::NUW)
    }

    #[track_caller]
    pub fn atomic_load(&self, ty: Type, address: impl Into<Value>, ordering: AtomicOrdering) -> Value {
        let address = address.into();
        self.build("load", |cursor| {
            let (ty, address) = (cursor.tables.sized(ty)?, cursor.value(address)?);
            cursor.push(InstData::new(Opcode::Load, ty).with_access(access(cursor, ty, ordering)), &[address.raw])
        })
    }

    #[track_caller]
    pub fn atomic_store(
        &self,
        value: impl Into<Operand>,
        address: impl Into<Value>,
        ordering: AtomicOrdering,
    ) -> Value {
        let (value, address) = (value.into(), address.into());
        self.build("store", |cursor| {
            let (value, address) = (cursor.operand(value, None)?, cursor.value(address)?);
            let data = InstData::new(Opcode::Store, ir::Type::VOID).with_access(access(cursor, value.ty, ordering));
            cursor.push(data, &[value.raw, address.raw])
        })
    }

    /// Changes memory in one step, and gives what was there.
    #[track_caller]
    pub fn atomic_rmw(
        &self,
        operation: RmwOp,
        address: impl Into<Value>,
        value: impl Into<Operand>,
        ordering: AtomicOrdering,
    ) -> Value {
        let (address, value) = (address.into(), value.into());
        self.build("atomicrmw", |cursor| {
            let (address, value) = (cursor.value(address)?, cursor.operand(value, None)?);
            let data = InstData::new(Opcode::AtomicRMW, value.ty).with_detail(operation as u8);
            cursor.push(data.with_access(access(cursor, value.ty, ordering)), &[address.raw, value.raw])
        })
    }

    /// Stores `new` if memory holds `expected`. Gives a structure of what was there, and whether it stored.
    #[track_caller]
    pub fn cmpxchg(
        &self,
        address: impl Into<Value>,
        expected: impl Into<Operand>,
        new: impl Into<Operand>,
        success: AtomicOrdering,
        failure: AtomicOrdering,
    ) -> Value {
        let (address, expected, new) = (address.into(), expected.into(), new.into());
        self.build("cmpxchg", |cursor| {
            let (address, (expected, new)) = (cursor.value(address)?, cursor.pair(expected, new)?);
            let ty = cursor.tables.ir.types.literal_struct(&[expected.ty, ir::Type::I1], false)?;
            let access = Access { failure_ordering: failure, ..access(cursor, expected.ty, success) };
            let data = InstData::new(Opcode::AtomicCmpXchg, ty).with_access(access);
            cursor.push(data, &[address.raw, expected.raw, new.raw])
        })
    }

    #[track_caller]
    pub fn fence(&self, ordering: AtomicOrdering) -> Value {
        self.build("fence", |cursor| {
            let access = access(cursor, ir::Type::I8, ordering);
            cursor.push(InstData::new(Opcode::Fence, ir::Type::VOID).with_access(access), &[])
        })
    }

    /// Copies `size` bytes between places that do not overlap.
    #[track_caller]
    pub fn memcpy(&self, to: impl Into<Value>, from: impl Into<Value>, size: impl Into<Operand>) -> Value {
        self.fill("memcpy", to.into(), from.into().into(), size.into())
    }

    /// Copies `size` bytes between places that may overlap.
    #[track_caller]
    pub fn memmove(&self, to: impl Into<Value>, from: impl Into<Value>, size: impl Into<Operand>) -> Value {
        self.fill("memmove", to.into(), from.into().into(), size.into())
    }

    #[track_caller]
    pub fn memset(&self, to: impl Into<Value>, byte: impl Into<Operand>, size: impl Into<Operand>) -> Value {
        self.fill("memset", to.into(), byte.into(), size.into())
    }

    #[track_caller]
    fn fill(&self, intrinsic: &str, to: Value, source: Operand, size: Operand) -> Value {
        let source = self.build("call", |cursor| cursor.operand(source, Some(ir::Type::I8)));
        let size = self.build("call", |cursor| cursor.operand(size, Some(ir::Type::I64)));
        self.intrinsic(intrinsic, &[to, source, size, self.bool(false)])
    }

    #[track_caller]
    fn address_of(&self, ty: Type, base: Value, indices: &[Value], flags: InstFlags) -> Value {
        self.build("getelementptr", |cursor| {
            let (types, mut result, mut operands) = (&cursor.tables.ir.types, base.ty, SmallVec::<[_; 4]>::new());
            for &operand in [&base].into_iter().chain(indices) {
                operands.push(cursor.value(operand)?.raw);
                if types.is_vector(operand.ty) {
                    result = types.with_element(operand.ty, types.scalar(base.ty))?;
                }
            }
            let data = InstData::new(Opcode::GetElementPtr, result).with_source_type(cursor.tables.sized(ty)?);
            cursor.push(data.with_flags(flags), &operands)
        })
    }
}

fn alloca(cursor: &Cursor<'_>, ty: Type) -> Checked<InstData> {
    let ty = cursor.tables.sized(ty)?;
    let access = Access::plain(cursor.tables.ir.types.align(ty));
    Ok(InstData::new(Opcode::Alloca, ir::Type::PTR).with_source_type(ty).with_access(access))
}

#[inline]
fn access(cursor: &Cursor<'_>, ty: ir::Type, ordering: AtomicOrdering) -> Access {
    let types = &cursor.tables.ir.types;
    let size = Align::from_bytes(types.store_size(ty)).filter(|_| ordering != AtomicOrdering::NotAtomic);
    Access { ordering, ..Access::plain(size.unwrap_or(types.align(ty))) }
}

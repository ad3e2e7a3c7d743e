//! Types, and their layout in memory.

use limpid_ir as ir;
use limpid_ir::{StructType, TypeKind};

use crate::module::Tables;
use crate::{Checked, Module, Type};

/// # Types
///
/// Equal types have equal handles, but each named structure is a type of its own.
impl Module {
    /// An integer of any width.
    #[track_caller]
    pub fn int_type(&self, bits: u32) -> Type {
        self.edit(|tables| tables.intern_type(TypeKind::Int(bits)))
    }

    /// A pointer into another address space than [`Type::PTR`]'s.
    #[track_caller]
    pub fn pointer_type(&self, address_space: u32) -> Type {
        self.edit(|tables| tables.intern_type(TypeKind::Pointer { address_space }))
    }

    #[track_caller]
    pub fn array_type(&self, element: Type, len: u64) -> Type {
        self.edit(|tables| tables.intern_type(TypeKind::Array { element: tables.ty(element)?, len }))
    }

    #[track_caller]
    pub fn vector_type(&self, element: Type, len: u32) -> Type {
        self.edit(|tables| tables.intern_type(TypeKind::Vector { element: tables.ty(element)?, len, scalable: false }))
    }

    /// A structure that is laid out as in C.
    #[track_caller]
    pub fn struct_type(&self, fields: &[Type]) -> Type {
        self.edit(|tables| tables.structure(None, fields, false))
    }

    /// A structure without padding.
    #[track_caller]
    pub fn packed_struct_type(&self, fields: &[Type]) -> Type {
        self.edit(|tables| tables.structure(None, fields, true))
    }

    /// A structure that is printed by its name, which gets a suffix if it is taken. Pointers have no element type, so
    /// no structure has to name itself.
    #[track_caller]
    pub fn named_struct_type(&self, name: &str, fields: &[Type]) -> Type {
        self.edit(|tables| tables.structure(Some(name), fields, false))
    }

    #[track_caller]
    pub fn function_type(&self, result: Type, params: &[Type]) -> Type {
        self.edit(|tables| tables.function_type(result, params, false))
    }

    /// The type of a function that takes any further arguments after `params`, as `printf` does.
    #[track_caller]
    pub fn variadic_function_type(&self, result: Type, params: &[Type]) -> Type {
        self.edit(|tables| tables.function_type(result, params, true))
    }

    /// The bytes from one array element to the next: C's `sizeof`.
    #[track_caller]
    pub fn size_of(&self, ty: Type) -> u64 {
        self.edit(|tables| Ok(tables.ir.types.alloc_size(tables.sized(ty)?)))
    }

    /// The alignment in bytes.
    #[track_caller]
    pub fn align_of(&self, ty: Type) -> u64 {
        self.edit(|tables| Ok(tables.ir.types.align(tables.sized(ty)?).bytes()))
    }

    /// Where a structure's field or an array's element starts, in bytes.
    #[track_caller]
    pub fn offset_of(&self, aggregate: Type, index: u64) -> u64 {
        self.edit(|tables| Ok(tables.member(tables.ty(aggregate)?, index)?.1))
    }

    /// The type of a structure's field or an array's element.
    #[track_caller]
    pub fn member_type(&self, aggregate: Type, index: u64) -> Type {
        self.edit(|tables| Ok(tables.type_handle(tables.member(tables.ty(aggregate)?, index)?.0)))
    }

    /// A type as textual IR spells it, such as `<4 x i32>`; `None` if it belongs to another module.
    pub fn type_name(&self, ty: Type) -> Option<String> {
        let tables = self.0.borrow();
        tables.ty(ty).ok().map(|ty| tables.spell(ty))
    }
}

impl Tables {
    fn intern_type(&self, kind: TypeKind) -> Checked<Type> {
        Ok(self.type_handle(self.ir.types.intern(kind)?))
    }

    fn type_list(&self, types: &[Type]) -> Checked<Box<[ir::Type]>> {
        types.iter().map(|&ty| self.ty(ty)).collect()
    }

    fn structure(&mut self, name: Option<&str>, fields: &[Type], packed: bool) -> Checked<Type> {
        require!(name.is_none_or(|name| !name.is_empty() && !name.contains('\0')), "a structure cannot have this name");
        let name = name.map(|name| self.struct_names.take(name.as_bytes()).unwrap_or_else(|| name.as_bytes().into()));
        self.intern_type(TypeKind::Struct(StructType { name, fields: self.type_list(fields)?, packed, opaque: false }))
    }

    pub fn function_type(&self, result: Type, params: &[Type], variadic: bool) -> Checked<Type> {
        let (result, params) = (self.ty(result)?, self.type_list(params)?);
        self.intern_type(TypeKind::Function(ir::FunctionType { result, params, variadic }))
    }

    /// A type that values and memory can have.
    #[inline]
    pub fn sized(&self, ty: Type) -> Checked<ir::Type> {
        let ty = self.ty(ty)?;
        require!(self.ir.types[ty].sized, "no value has the type '{}'", self.spell(ty));
        Ok(ty)
    }

    pub fn member(&self, aggregate: ir::Type, index: u64) -> Checked<(ir::Type, u64)> {
        let missing = || ir::Invalid::new(format!("'{}' has no member {index}", self.spell(aggregate)));
        self.ir.types.member(aggregate, index).ok_or_else(missing)
    }
}

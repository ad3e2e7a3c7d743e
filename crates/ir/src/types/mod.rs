//! Types, interned in one table for each module.
//!
//! A type is built after the types that it contains, so it is complete, with its layout, from the start. Pointers are
//! opaque, so no type contains itself.

mod data_layout;
mod layout;

pub use data_layout::DataLayout;
pub use layout::{Leaf, Leaves};

use crate::{Align, Invalid, SharedTable, Type, limits};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            FloatKind::Half | FloatKind::BFloat => 16,
            FloatKind::Float => 32,
            FloatKind::Double => 64,
            FloatKind::X86Fp80 => 80,
            FloatKind::Fp128 | FloatKind::PpcFp128 => 128,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Int(u32),
    Float(FloatKind),
    Pointer { address_space: u32 },
    Vector { element: Type, len: u32, scalable: bool },
    Array { element: Type, len: u64 },
    Struct(StructType),
    Function(FunctionType),
    Target(Box<TargetType>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// `None` for a literal structure. A named one equals only itself; its name is empty if it is merely numbered.
    pub name: Option<Box<[u8]>>,
    pub fields: Box<[Type]>,
    pub packed: bool,
    pub opaque: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub params: Box<[Type]>,
    pub variadic: bool,
}

/// `target("name", types…, integers…)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: Box<[u8]>,
    pub types: Box<[Type]>,
    pub integers: Box<[u32]>,
}

#[derive(Debug)]
pub struct TypeData {
    pub kind: TypeKind,
    /// Whether the type has a fixed size in memory. The sizes are zero if not.
    pub sized: bool,
    pub align: Align,
    /// The bytes that a store writes.
    pub store_size: u64,
    /// The bytes from one array element to the next.
    pub alloc_size: u64,
    /// Where each field of a structure starts.
    pub offsets: Box<[u64]>,
    depth: u32,
}

macro_rules! primitive_types {
    ($($index:literal $name:ident = $kind:expr;)*) => {
        impl Type {
            $(pub const $name: Type = Type($index);)*
        }
        /// These are never hashed, so that an empty module is cheap to make.
        static PRIMITIVE_KINDS: &[TypeKind] = &[$($kind),*];
    };
}

primitive_types! {
    0 VOID = TypeKind::Void;
    1 I1 = TypeKind::Int(1);
    2 I8 = TypeKind::Int(8);
    3 I16 = TypeKind::Int(16);
    4 I32 = TypeKind::Int(32);
    5 I64 = TypeKind::Int(64);
    6 PTR = TypeKind::Pointer { address_space: 0 };
    7 I128 = TypeKind::Int(128);
    8 FLOAT = TypeKind::Float(FloatKind::Float);
    9 DOUBLE = TypeKind::Float(FloatKind::Double);
    10 HALF = TypeKind::Float(FloatKind::Half);
    11 BFLOAT = TypeKind::Float(FloatKind::BFloat);
    12 X86_FP80 = TypeKind::Float(FloatKind::X86Fp80);
    13 FP128 = TypeKind::Float(FloatKind::Fp128);
    14 PPC_FP128 = TypeKind::Float(FloatKind::PpcFp128);
    15 LABEL = TypeKind::Label;
    16 METADATA = TypeKind::Metadata;
    17 TOKEN = TypeKind::Token;
    18 X86_AMX = TypeKind::X86Amx;
}

#[derive(Debug)]
pub struct Types {
    table: SharedTable<TypeData>,
    interned: Mutex<FxHashMap<TypeKind, Type>>,
    has_address_spaces: AtomicBool,
    data_layout: DataLayout,
}

impl Default for Types {
    fn default() -> Types {
        let mut types = Types {
            table: SharedTable::with_capacity(PRIMITIVE_KINDS.len() + 8),
            interned: Mutex::default(),
            has_address_spaces: false.into(),
            data_layout: DataLayout::default(),
        };
        for kind in PRIMITIVE_KINDS {
            let data = layout::lay_out(&types, kind.clone(), 0).expect("primitive types are valid");
            types.table.push(data);
        }
        types
    }
}

impl std::ops::Index<Type> for Types {
    type Output = TypeData;

    #[inline]
    fn index(&self, ty: Type) -> &TypeData {
        self.table.get(ty.0)
    }
}

impl Types {
    /// The type of this kind, after checking that LLVM and our limits allow it. A named structure is always new.
    ///
    /// This takes a lock: code that asks for each instruction keeps its own cache.
    pub fn intern(&self, kind: TypeKind) -> Result<Type, Invalid> {
        if matches!(&kind, TypeKind::Struct(StructType { name: Some(_), .. })) {
            return self.add(kind);
        }
        if let Some(index) = PRIMITIVE_KINDS.iter().position(|primitive| *primitive == kind) {
            return Ok(Type(index as u32));
        }
        let mut interned = self.interned.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&ty) = interned.get(&kind) {
            return Ok(ty);
        }
        let ty = self.add(kind.clone())?;
        interned.insert(kind, ty);
        Ok(ty)
    }

    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    /// Lays out the types so far again, and all later ones, by `data_layout`. They keep their numbers.
    pub fn set_data_layout(&mut self, data_layout: DataLayout) -> Result<(), Invalid> {
        if self.data_layout == data_layout {
            return Ok(());
        }
        self.data_layout = data_layout;
        let old = std::mem::take(&mut self.table);
        for data in (0..old.len() as u32).map(|index| old.get(index)) {
            self.table.push_shared(layout::lay_out(self, data.kind.clone(), data.depth)?);
        }
        self.settle();
        Ok(())
    }

    /// Whether any type so far is a pointer into another address space than the first.
    #[inline]
    pub fn has_address_spaces(&self) -> bool {
        self.has_address_spaces.load(Ordering::Relaxed)
    }

    fn add(&self, kind: TypeKind) -> Result<Type, Invalid> {
        self.check(&kind)?;
        if matches!(kind, TypeKind::Pointer { address_space: 1.. }) {
            self.has_address_spaces.store(true, Ordering::Relaxed);
        }
        let mut depth = 0;
        kind.for_each_part(|part| depth = depth.max(self[part].depth + 1));
        if depth > limits::MAX_NESTING {
            return Err(Invalid::new(format!("types nest deeper than the limit of {}", limits::MAX_NESTING)));
        }
        Ok(Type(self.table.push_shared(layout::lay_out(self, kind, depth)?)))
    }

    fn check(&self, kind: &TypeKind) -> Result<(), Invalid> {
        use TypeKind::*;
        let is_member = |&ty: &Type| !matches!(self.kind(ty), Void | Label | Metadata | Token | Function(_));
        let problem: String = match kind {
            Int(0) => "an integer type needs at least one bit".into(),
            Int(bits) if *bits > limits::MAX_INT_BITS => {
                format!("an integer type is wider than the limit of {} bits", limits::MAX_INT_BITS)
            }
            Pointer { address_space } if *address_space >= 1 << 24 => "an address space must fit 24 bits".into(),
            Vector { len: 0, .. } => "a vector needs at least one element".into(),
            Vector { len, .. } if *len > limits::MAX_VECTOR_LEN => {
                format!("a vector is longer than the limit of {} elements", limits::MAX_VECTOR_LEN)
            }
            Vector { element, .. }
                if !matches!(self.kind(*element), Int(_) | Float(_) | Pointer { .. } | Target(_)) =>
            {
                "invalid vector element type".into()
            }
            Array { element, .. } if !is_member(element) => "invalid array element type".into(),
            Struct(structure) if !structure.fields.iter().all(is_member) => "invalid structure field type".into(),
            Function(function) if matches!(self.kind(function.result), Label | Metadata | Function(_)) => {
                "invalid function result type".into()
            }
            Function(function) if function.params.iter().any(|&ty| matches!(self.kind(ty), Void | Function(_))) => {
                "invalid function parameter type".into()
            }
            _ => return Ok(()),
        };
        Err(Invalid::new(problem))
    }

    /// Makes every type so far as quick to look up as can be. A reader calls this after the module's tables.
    pub fn settle(&mut self) {
        self.table.settle();
    }

    #[inline]
    pub fn int(&self, bits: u32) -> Result<Type, Invalid> {
        match bits {
            1 => Ok(Type::I1),
            8 => Ok(Type::I8),
            16 => Ok(Type::I16),
            32 => Ok(Type::I32),
            64 => Ok(Type::I64),
            128 => Ok(Type::I128),
            _ => self.intern(TypeKind::Int(bits)),
        }
    }

    pub fn pointer(&self, address_space: u32) -> Result<Type, Invalid> {
        if address_space == 0 { Ok(Type::PTR) } else { self.intern(TypeKind::Pointer { address_space }) }
    }

    pub fn vector(&self, element: Type, len: u32) -> Result<Type, Invalid> {
        self.intern(TypeKind::Vector { element, len, scalable: false })
    }

    pub fn array(&self, element: Type, len: u64) -> Result<Type, Invalid> {
        self.intern(TypeKind::Array { element, len })
    }

    pub fn literal_struct(&self, fields: &[Type], packed: bool) -> Result<Type, Invalid> {
        self.intern(TypeKind::Struct(StructType { name: None, fields: fields.into(), packed, opaque: false }))
    }

    pub fn function(&self, result: Type, params: &[Type], variadic: bool) -> Result<Type, Invalid> {
        self.intern(TypeKind::Function(FunctionType { result, params: params.into(), variadic }))
    }

    /// `element`, or a vector of it with the shape of `ty` if that is a vector: the result of a compare, for one.
    #[inline]
    pub fn with_element(&self, ty: Type, element: Type) -> Result<Type, Invalid> {
        match *self.kind(ty) {
            TypeKind::Vector { len, scalable, .. } => self.intern(TypeKind::Vector { element, len, scalable }),
            _ => Ok(element),
        }
    }

    /// The number of types so far.
    pub fn count(&self) -> usize {
        self.table.len()
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> &TypeKind {
        &self[ty].kind
    }

    #[inline]
    pub fn store_size(&self, ty: Type) -> u64 {
        self[ty].store_size
    }

    #[inline]
    pub fn alloc_size(&self, ty: Type) -> u64 {
        self[ty].alloc_size
    }

    #[inline]
    pub fn align(&self, ty: Type) -> Align {
        self[ty].align
    }

    #[inline]
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Int(bits) = *self.kind(ty) { Some(bits) } else { None }
    }

    #[inline]
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = *self.kind(ty) { Some(kind) } else { None }
    }

    #[inline]
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Pointer { address_space } = *self.kind(ty) { Some(address_space) } else { None }
    }

    #[inline]
    pub fn is_pointer(&self, ty: Type) -> bool {
        ty == Type::PTR || self.address_space(ty).is_some()
    }

    #[inline]
    pub fn is_vector(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Vector { .. })
    }

    #[inline]
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array { .. } | TypeKind::Struct(_))
    }

    /// A vector's element type, or else `ty` itself.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Type {
        if let TypeKind::Vector { element, .. } = *self.kind(ty) { element } else { ty }
    }

    /// The width of an integer, float, pointer or vector, and zero for anything else.
    pub fn bits(&self, ty: Type) -> u64 {
        match *self.kind(ty) {
            TypeKind::Int(bits) => bits.into(),
            TypeKind::Float(kind) => kind.bits().into(),
            TypeKind::Pointer { .. } => self.store_size(ty) * 8,
            TypeKind::Vector { element, len, .. } => self.bits(element) * u64::from(len),
            _ => 0,
        }
    }

    #[inline]
    pub fn as_function(&self, ty: Type) -> Option<&FunctionType> {
        if let TypeKind::Function(function) = self.kind(ty) { Some(function) } else { None }
    }

    /// The number of fields or elements of a structure, array or vector, and zero for anything else.
    pub fn member_count(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            TypeKind::Struct(structure) => structure.fields.len() as u64,
            TypeKind::Array { len, .. } => *len,
            TypeKind::Vector { len, .. } => (*len).into(),
            _ => 0,
        }
    }

    /// The type and byte offset of a structure's field or an array's element; `None` if there is no such member.
    #[inline]
    pub fn member(&self, ty: Type, index: u64) -> Option<(Type, u64)> {
        let data = &self[ty];
        match &data.kind {
            TypeKind::Struct(structure) => Some((*structure.fields.get(index as usize)?, data.offsets[index as usize])),
            &TypeKind::Array { element, len } if index < len => Some((element, index * self.alloc_size(element))),
            _ => None,
        }
    }
}

impl TypeKind {
    /// Visits the types that this one is directly made of.
    pub fn for_each_part(&self, mut visit: impl FnMut(Type)) {
        match self {
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => visit(*element),
            TypeKind::Struct(structure) => structure.fields.iter().copied().for_each(visit),
            TypeKind::Function(function) => {
                visit(function.result);
                function.params.iter().copied().for_each(visit);
            }
            TypeKind::Target(target) => target.types.iter().copied().for_each(visit),
            _ => {}
        }
    }
}

//! Types. All but identified structures are unique within their context.

use std::cell::{Cell, RefCell};

use hashbrown::HashTable;
use limpid_ir::{Align, FloatKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pool::{Handle, Pool, hash};
use super::{Context, Text};

pub type Type = Handle<TypeData>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Int(u32),
    Float(FloatKind),
    /// Holds the address space.
    Pointer(u32),
    Vector {
        len: u32,
        scalable: bool,
    },
    Array(u64),
    Struct {
        packed: bool,
    },
    /// A structure that equals only itself. It may have a name, and gets its body later.
    Identified,
    Function {
        variadic: bool,
    },
    Target,
}

pub struct TypeData {
    pub context: Context,
    pub kind: TypeKind,
    members: Cell<&'static [Type]>,
    /// Of an identified structure or a target's type.
    pub name: Text,
    /// Of a target's type.
    pub integers: Box<[u32]>,
    /// Whether an identified structure is packed, once it has a body.
    body: Cell<Option<bool>>,
    /// The stamp of the last lowering that met it, and what it became there.
    pub(super) lowered: Cell<(u64, limpid_ir::Type)>,
    /// The data layout that last measured this structure, and the size and alignment of its fields.
    pub(super) measured: Cell<Option<(u64, u64, Align)>>,
}

#[derive(Default)]
pub(super) struct TypeTables {
    pool: Pool<TypeData>,
    members: Pool<Type>,
    /// The commonest types, which need no hashing.
    common: [Cell<Option<Type>>; 7],
    unique: RefCell<HashTable<Type>>,
    named: RefCell<FxHashMap<Box<[u8]>, Type>>,
    next_suffix: Cell<u32>,
}

impl Context {
    #[inline]
    pub fn ty(self, kind: TypeKind, members: &[Type]) -> Type {
        let index = match kind {
            TypeKind::Void => 0,
            TypeKind::Label => 1,
            TypeKind::Pointer(0) => 2,
            TypeKind::Int(1) => 3,
            TypeKind::Int(8) => 4,
            TypeKind::Int(32) => 5,
            TypeKind::Int(64) => 6,
            _ => return self.unique_type(kind, members, b"", &[]),
        };
        self.types.common[index].get().unwrap_or_else(|| {
            let ty = self.new_type(kind, &[], b"", &[]);
            self.types.common[index].set(Some(ty));
            ty
        })
    }

    pub fn void(self) -> Type {
        self.ty(TypeKind::Void, &[])
    }

    #[inline]
    pub fn int(self, bits: u32) -> Type {
        self.ty(TypeKind::Int(bits), &[])
    }

    pub fn float(self, kind: FloatKind) -> Type {
        self.ty(TypeKind::Float(kind), &[])
    }

    pub fn pointer(self, address_space: u32) -> Type {
        self.ty(TypeKind::Pointer(address_space), &[])
    }

    pub fn structure(self, fields: &[Type], packed: bool) -> Type {
        self.ty(TypeKind::Struct { packed }, fields)
    }

    pub fn target_type(self, name: &[u8], types: &[Type], integers: &[u32]) -> Type {
        self.unique_type(TypeKind::Target, types, name, integers)
    }

    /// A new structure without a body. A name that is taken gets a number.
    pub fn identified_struct(self, name: &[u8]) -> Type {
        let mut named = self.types.named.borrow_mut();
        let mut unique = name.to_vec();
        while named.contains_key(&*unique) {
            let suffix = self.types.next_suffix.replace(self.types.next_suffix.get() + 1);
            unique = [name, format!(".{suffix}").as_bytes()].concat();
        }
        let ty = self.new_type(TypeKind::Identified, &[], &unique, &[]);
        if !name.is_empty() {
            named.insert(unique.into(), ty);
        }
        ty
    }

    pub fn find_struct(self, name: &[u8]) -> Option<Type> {
        self.types.named.borrow().get(name).copied()
    }

    fn unique_type(self, kind: TypeKind, members: &[Type], name: &[u8], integers: &[u32]) -> Type {
        let is_same =
            |ty: &Type| ty.kind == kind && ty.members() == members && *ty.name == *name && *ty.integers == *integers;
        let mut unique = self.types.unique.borrow_mut();
        let entry = unique.entry(hash((kind, members)), is_same, |ty| hash((ty.kind, ty.members())));
        *entry.or_insert_with(|| self.new_type(kind, members, name, integers)).get()
    }

    fn new_type(self, kind: TypeKind, members: &[Type], name: &[u8], integers: &[u32]) -> Type {
        let tables = &self.0.types;
        tables.pool.add(TypeData {
            context: self,
            kind,
            members: Cell::new(if members.is_empty() { &[] } else { tables.members.add_all(members.iter().copied()) }),
            name: Text::new(name),
            integers: integers.into(),
            body: None.into(),
            lowered: Cell::new((0, limpid_ir::Type::VOID)),
            measured: None.into(),
        })
    }
}

impl Type {
    /// The element, the fields, or a function's result and then its parameters.
    #[inline]
    pub fn members(self) -> &'static [Type] {
        self.members.get()
    }

    pub fn array(self, len: u64) -> Type {
        self.context.ty(TypeKind::Array(len), &[self])
    }

    pub fn vector(self, len: u32, scalable: bool) -> Type {
        self.context.ty(TypeKind::Vector { len, scalable }, &[self])
    }

    /// The type of a function that returns this type.
    pub fn function(self, params: &[Type], variadic: bool) -> Type {
        let members: smallvec::SmallVec<[Type; 8]> = std::iter::once(self).chain(params.iter().copied()).collect();
        self.context.ty(TypeKind::Function { variadic }, &members)
    }

    pub fn result(self) -> Type {
        self.members().first().copied().unwrap_or(self)
    }

    pub fn params(self) -> &'static [Type] {
        self.members().get(1..).unwrap_or_default()
    }

    pub fn is_variadic(self) -> bool {
        self.kind == TypeKind::Function { variadic: true }
    }

    pub fn set_body(self, fields: &[Type], packed: bool) -> Result<(), String> {
        let mut pending = fields.to_vec();
        let mut seen = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            if ty == self {
                return Err(format!("the structure '{}' contains itself", self.name.escape_ascii()));
            } else if !ty.members().is_empty() && seen.insert(ty) {
                pending.extend(ty.members());
            }
        }
        self.define(fields, packed);
        Ok(())
    }

    /// Sets a body that is known not to contain this structure.
    pub(super) fn define(self, fields: &[Type], packed: bool) {
        self.members.set(self.context.0.types.members.add_all(fields.iter().copied()));
        self.body.set(Some(packed));
        self.measured.set(None);
        self.context.touch_body();
    }

    pub fn is_void(self) -> bool {
        self.kind == TypeKind::Void
    }

    pub fn is_struct(self) -> bool {
        matches!(self.kind, TypeKind::Struct { .. } | TypeKind::Identified)
    }

    pub fn is_function(self) -> bool {
        matches!(self.kind, TypeKind::Function { .. })
    }

    pub fn is_opaque(self) -> bool {
        self.kind == TypeKind::Identified && self.body.get().is_none()
    }

    pub fn is_packed(self) -> bool {
        self.kind == TypeKind::Struct { packed: true } || self.body.get() == Some(true)
    }

    pub fn is_sized(self) -> bool {
        match self.kind {
            TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_) | TypeKind::X86Amx => true,
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token => false,
            TypeKind::Function { .. } | TypeKind::Target => false,
            _ if self.measured.get().is_some() => true,
            _ => !self.is_opaque() && self.members().iter().all(|member| member.is_sized()),
        }
    }

    pub fn int_bits(self) -> Option<u32> {
        if let TypeKind::Int(bits) = self.kind { Some(bits) } else { None }
    }

    pub fn float_kind(self) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = self.kind { Some(kind) } else { None }
    }

    /// Of a pointer, or of a vector of them.
    pub fn address_space(self) -> Option<u32> {
        if let TypeKind::Pointer(space) = self.scalar().kind { Some(space) } else { None }
    }

    /// A vector's length, and whether it is scalable.
    #[inline]
    pub fn lanes(self) -> Option<(u32, bool)> {
        if let TypeKind::Vector { len, scalable } = self.kind { Some((len, scalable)) } else { None }
    }

    /// The length of a vector that is not scalable.
    pub fn fixed_lanes(self) -> Option<u32> {
        self.lanes().filter(|lanes| !lanes.1).map(|lanes| lanes.0)
    }

    pub fn is_scalable(self) -> bool {
        self.lanes().is_some_and(|lanes| lanes.1)
    }

    /// A vector's element, or else this type.
    #[inline]
    pub fn scalar(self) -> Type {
        if self.lanes().is_some() { self.members()[0] } else { self }
    }

    /// This type, or a vector of it if `other` is one.
    #[inline]
    pub fn shaped_like(self, other: Type) -> Type {
        other.lanes().map_or(self, |(len, scalable)| self.vector(len, scalable))
    }

    /// The width of an integer or float, or of a vector of them; zero for any other type.
    pub fn bits(self) -> u64 {
        match self.kind {
            TypeKind::Int(bits) => bits.into(),
            TypeKind::Float(kind) => kind.bits().into(),
            TypeKind::Vector { len, .. } => self.scalar().bits() * u64::from(len),
            _ => 0,
        }
    }

    /// The number of fields, elements or lanes.
    pub fn member_count(self) -> u64 {
        match self.kind {
            TypeKind::Array(len) => len,
            TypeKind::Vector { len, .. } => len.into(),
            _ if self.is_struct() => self.members().len() as u64,
            _ => 0,
        }
    }

    pub fn member(self, index: u64) -> Option<Type> {
        (index < self.member_count()).then(|| self.members()[if self.is_struct() { index as usize } else { 0 }])
    }
}

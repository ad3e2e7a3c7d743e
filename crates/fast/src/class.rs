//! How values of each type are held.

use limpid_ir::{Type, TypeKind, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An integer of at most 64 bits, or a pointer.
    Int,
    /// `float` or `double`.
    Float,
    /// Anything else. It is in the frame, unless it is one of the [`vectors`](crate::vectors) that fill a register.
    Memory,
}

/// How values of a type are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(4))]
pub struct Class {
    pub kind: Kind,
    /// The power of two of bytes that holds it in its home. Zero for `Memory`.
    pub size: u8,
    pub bits: u8,
}

impl Class {
    pub const WORD: Class = Class::int(64);
    /// How a vector that fills a register is moved to and from one.
    pub(crate) const VECTOR: Class = Class { kind: Kind::Float, size: 16, bits: 128 };
    const MEMORY: Class = Class { kind: Kind::Memory, size: 0, bits: 0 };

    pub const fn int(bits: u8) -> Class {
        Class { kind: Kind::Int, size: bits.div_ceil(8).next_power_of_two(), bits }
    }

    #[inline]
    pub fn of(types: &Types, ty: Type) -> Class {
        const PRIMITIVE: [Class; 10] = {
            let mut classes = [Class::MEMORY; 10];
            classes[Type::I1.0 as usize] = Class::int(1);
            classes[Type::I8.0 as usize] = Class::int(8);
            classes[Type::I16.0 as usize] = Class::int(16);
            classes[Type::I32.0 as usize] = Class::int(32);
            classes[Type::I64.0 as usize] = Class::WORD;
            classes[Type::PTR.0 as usize] = Class::WORD;
            classes[Type::FLOAT.0 as usize] = Class { kind: Kind::Float, size: 4, bits: 32 };
            classes[Type::DOUBLE.0 as usize] = Class { kind: Kind::Float, size: 8, bits: 64 };
            classes
        };
        PRIMITIVE.get(ty.0 as usize).copied().unwrap_or_else(|| Class::of_other(types, ty))
    }

    #[inline(never)]
    fn of_other(types: &Types, ty: Type) -> Class {
        match types.kind(ty) {
            TypeKind::Int(..=64) | TypeKind::Pointer { .. } => Class::int(types.bits(ty) as u8),
            _ => Class::MEMORY,
        }
    }

    /// Whether the value fills its `size` bytes, as the machine's own integers do.
    #[inline]
    pub fn is_native(self) -> bool {
        self.bits == self.size * 8
    }

    /// Whether the type is one of the machine's own integers or floats, or a plain pointer.
    #[inline]
    pub(crate) fn is_native_type(ty: Type) -> bool {
        (Type::I8..=Type::DOUBLE).contains(&ty) & (ty != Type::I128)
    }

    /// The size at which arithmetic on it is done: 4 or 8.
    #[inline]
    pub fn working_size(self) -> u8 {
        self.size.max(4)
    }
}

/// Whether `ty` is a vector of `size` bytes, whose lanes are the machine's own scalars.
pub fn is_vector_of(types: &Types, ty: Type, size: u8) -> bool {
    matches!(*types.kind(ty), TypeKind::Vector { element, scalable: false, .. } if Class::is_native_type(element))
        && types.store_size(ty) == u64::from(size)
}

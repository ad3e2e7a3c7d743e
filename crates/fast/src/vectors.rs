//! Vectors that fill one register.
//!
//! They are of kind `Memory`, so all that works on a value's bytes works on them. But one that its own block alone uses
//! starts in a register, and moves to a home only when something asks for its bytes. It is never in both.

use limpid_lowering::abi::{Part, Location};
use limpid_mc::PhysReg;

use super::values::Flags;
use super::{Class, FastTarget, Kind, Selector};
use limpid_ir::{Inst, Type, TypeKind, Types, Value};

impl Class {
    /// How such a vector is moved to and from a register.
    pub(super) const VECTOR: Class = Class { kind: Kind::Float, size: 16, bits: 128 };
}

/// Whether `ty` is a vector of `size` bytes, whose lanes are the machine's own scalars.
pub(super) fn is_vector_of(types: &Types, ty: Type, size: u8) -> bool {
    matches!(*types.kind(ty), TypeKind::Vector { element, scalable: false, .. } if Class::is_native_type(element))
        && types.store_size(ty) == u64::from(size)
}

impl<T: FastTarget> Selector<'_, T> {
    pub(super) fn fills_vector_register(&self, ty: Type) -> bool {
        is_vector_of(self.scope.types(), ty, Class::VECTOR.size)
    }

    /// The register that holds a value of kind `Memory`, if one does.
    pub(super) fn vector_register(&mut self, value: Value) -> Option<PhysReg> {
        self.value(value.as_inst()?).register
    }

    /// The register in which a value of type `ty` is passed, if it is a vector that fills it.
    pub(super) fn passing_register(&self, ty: Type, parts: &[Part]) -> Option<PhysReg> {
        let &[Part { location: Location::Reg(register), .. }] = parts else { return None };
        self.fills_vector_register(ty).then_some(register)
    }

    /// As [`Self::define`], for a vector that fills its register.
    pub(super) fn define_vector(&mut self, inst: Inst, register: PhysReg) {
        if self.value(inst).flags.contains(Flags::NON_LOCAL) {
            let home = Self::frame_address(self.define_memory(inst));
            T::store(self, home, Class::VECTOR.size, register);
        } else if self.is_used(inst) {
            self.occupy(inst, register);
        }
    }
}

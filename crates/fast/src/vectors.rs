//! Vectors that fill one register.
//!
//! They are of kind `Memory`, so all that works on a value's bytes works on them. But one that its own block alone uses
//! starts in a register, and moves to a home only when something asks for its bytes. It is never in both.

use limpid_ir::{Inst, Type, Value};
use limpid_lowering::abi::{Location, Part};
use limpid_mc::PhysReg;

use crate::class::{Class, is_vector_of};
use crate::selector::Selector;
use crate::target::FastTarget;

pub fn fills_vector_register<T: FastTarget>(s: &Selector<T>, ty: Type) -> bool {
    is_vector_of(s.scope.types(), ty, Class::VECTOR.size)
}

/// The register that holds a value of kind `Memory`, if one does.
pub fn vector_register<T: FastTarget>(s: &mut Selector<T>, value: Value) -> Option<PhysReg> {
    s.value(value.as_inst()?).register()
}

/// The register in which a value of type `ty` is passed, if it is a vector that fills it.
pub fn passing_register<T: FastTarget>(s: &Selector<T>, ty: Type, parts: &[Part]) -> Option<PhysReg> {
    let &[Part { location: Location::Reg(register), .. }] = parts else { return None };
    fills_vector_register(s, ty).then_some(register)
}

/// As [`Selector::define`], for a vector that fills its register.
pub fn define_vector<T: FastTarget>(s: &mut Selector<T>, inst: Inst, register: PhysReg) {
    if s.value(inst).is_non_local() {
        let home = T::frame_address(s.define_memory(inst));
        T::store(s, home, Class::VECTOR.size, register);
    } else if s.is_used(inst) {
        s.occupy(inst, register);
    }
}

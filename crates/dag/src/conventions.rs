//! The part of a target's calling conventions that takes code: variable argument lists, and tail calls that move the stack.

use limpid_lowering::abi::{Abi, CallLayout};
use limpid_mc::PhysReg;
use limpid_target::Error;
use smallvec::SmallVec;

use super::{Dag, Val, Vt};

/// The argument registers that a variadic function's named arguments leave over, and where it saves them.
#[derive(Clone, Default, Debug)]
pub struct SaveArea {
    pub size: u64,
    /// Where the area is among the incoming stack arguments, if it is not a slot of the function's own.
    pub incoming_offset: Option<i64>,
    /// Each register, with its type and its offset in the area.
    pub registers: SmallVec<[(PhysReg, Vt, u64); 16]>,
}

/// What `va_start` points a list at.
#[derive(Clone, Copy, Debug)]
pub struct UnnamedArguments {
    /// The start of the [`SaveArea`].
    pub saved: Val,
    /// Just past the named stack arguments.
    pub stack: Val,
}

/// In each method, `layout` is that of the function being compiled, and `chain` is updated.
pub trait Conventions: Abi {
    /// The register in which a variadic call passes the number of vector registers that it uses.
    fn vector_count_register(&self, _call: &CallLayout) -> Option<PhysReg> {
        None
    }

    /// The bytes of return address below the stack arguments, which a tail call moves along with them.
    fn return_address_size(&self) -> u32 {
        0
    }

    /// With `has_vectors` false, the function may not touch the vector registers.
    fn save_area(&self, layout: &CallLayout, has_vectors: bool) -> Result<SaveArea, Error>;

    fn va_list_size(&self, layout: &CallLayout) -> u64;

    fn va_start(&self, dag: &mut Dag, chain: &mut Val, layout: &CallLayout, list: Val, arguments: UnnamedArguments);

    /// Steps `list` over an argument of type `vt`, and gives the argument's address.
    fn va_arg(&self, dag: &mut Dag, chain: &mut Val, layout: &CallLayout, list: Val, vt: Vt) -> Result<Val, Error>;
}

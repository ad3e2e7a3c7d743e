//! The part of a target's calling conventions that takes code: `va_arg`, and tail calls that move the stack.

use limpid_ir::CallingConv;
use limpid_lowering::abi::{Abi, CallLayout};
use limpid_mc::PhysReg;
use limpid_target::Error;

use super::{Dag, MemRef, Val, Vt};

/// A `va_list` in memory, whose fields are read and written in order.
pub struct VaList<'a> {
    pub address: Val,
    pub chain: &'a mut Val,
}

impl VaList<'_> {
    pub fn read(&mut self, dag: &mut Dag, vt: Vt, field: u32) -> Val {
        let address = dag.offset_address(self.address, field.into());
        let value = dag.load(*self.chain, address, MemRef::new(vt, vt.bytes()));
        *self.chain = dag.chain_of(value);
        value
    }

    pub fn write(&mut self, dag: &mut Dag, value: Val, field: u32) {
        let address = dag.offset_address(self.address, field.into());
        let vt = dag.vt(value);
        *self.chain = dag.store(*self.chain, value, address, MemRef::new(vt, vt.bytes()));
    }
}

pub trait Conventions: Abi {
    /// The register in which a variadic call passes the number of vector registers that it uses.
    fn vector_count_register(&self, _call: &CallLayout) -> Option<PhysReg> {
        None
    }

    /// The bytes of return address below the stack arguments, which a tail call moves along with them.
    fn return_address_size(&self) -> u32 {
        0
    }

    /// The type in which a variadic function saves its vector registers, if it does, when no vector type is legal.
    fn scalar_save_type(&self) -> Option<Vt> {
        None
    }

    /// Steps `list` over an argument of type `vt`, and gives the argument's address.
    fn va_arg(&self, dag: &mut Dag, conv: CallingConv, list: VaList, vt: Vt) -> Result<Val, Error>;
}

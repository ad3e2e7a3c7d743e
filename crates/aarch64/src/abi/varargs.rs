//! Variable argument lists.
//!
//! A `va_list` has the next argument on the stack and, for each register file, the end of its saved registers and the
//! negative offset from there of the next one. The integer registers are saved first.

use limpid_dag::{Cond, Conventions, Dag, Op, VaList, Val, Vt};
use limpid_ir::CallingConv;
use limpid_lowering::abi::{Assignment, SavedRegister, VaListField, VarArgs};
use limpid_mc::PhysReg;
use limpid_target::Error;
use smallvec::{SmallVec, smallvec};

use super::{AArch64Abi, ARGUMENT_REGISTERS};
use crate::isa::reg::{v, x};

/// What the list has for one register file.
struct RegisterFile {
    /// The offsets of its two fields.
    top_field: u32,
    offset_field: u32,
    /// The bytes for each register, and where they end in the save area.
    step: u32,
    end: u32,
    register: fn(u8) -> PhysReg,
}

pub(super) const VA_LIST_SIZE: u32 = 32;
const STACK_FIELD: u32 = 0;
const INTS: RegisterFile = RegisterFile { top_field: 8, offset_field: 24, step: 8, end: 64, register: x };
const VECTORS: RegisterFile = RegisterFile { top_field: 16, offset_field: 28, step: 16, end: 192, register: v };

impl RegisterFile {
    /// The bytes that the registers from this number on take.
    fn size_from(&self, number: u8) -> u32 {
        self.step * u32::from(ARGUMENT_REGISTERS - number)
    }

    fn saved(&self, used: u8) -> impl Iterator<Item = SavedRegister> {
        let saved =
            |number| SavedRegister { register: (self.register)(number), offset: self.end - self.size_from(number) };
        (used..ARGUMENT_REGISTERS).map(saved)
    }
}

pub(super) fn describe(named: &Assignment) -> VarArgs {
    let mut fields: SmallVec<_> = smallvec![(STACK_FIELD, VaListField::StackArguments)];
    for (file, used) in [(INTS, named.int_regs), (VECTORS, named.vector_regs)] {
        fields.push((file.top_field, VaListField::InSaveArea(file.end)));
        fields.push((file.offset_field, VaListField::I32(-(file.size_from(used) as i32))));
    }
    VarArgs {
        save_area_size: VECTORS.end,
        incoming_offset: None,
        int_registers: INTS.saved(named.int_regs).collect(),
        vector_registers: VECTORS.saved(named.vector_regs).collect(),
        fields,
    }
}

impl Conventions for AArch64Abi {
    fn scalar_save_type(&self) -> Option<Vt> {
        Some(Vt::F128)
    }

    fn va_arg(&self, dag: &mut Dag, _: CallingConv, mut list: VaList, vt: Vt) -> Result<Val, Error> {
        let file = if vt.is_scalar_int() { INTS } else { VECTORS };
        let size = u64::from(vt.bytes().next_power_of_two().max(8));
        if size > 16 {
            return Err(Error::unsupported(format!("va_arg of the type {vt}")));
        }
        let round_up = |dag: &mut Dag, value, size: u64| {
            let padded = dag.binary_imm(Op::ADD, value, size - 1);
            dag.binary_imm(Op::AND, padded, !(size - 1))
        };
        let step = size.max(file.step.into());
        let stack = list.read(dag, Vt::PTR, STACK_FIELD);
        let top = list.read(dag, Vt::PTR, file.top_field);
        let offset = list.read(dag, Vt::I32, file.offset_field);
        let offset = round_up(dag, offset, step);
        let on_stack = round_up(dag, stack, size);
        let is_saved = dag.setcc_imm(offset, 0, Cond::Lt);
        let stepped = dag.binary_imm(Op::ADD, offset, step);
        let after = dag.binary_imm(Op::ADD, on_stack, size);
        let next_offset = dag.select(is_saved, stepped, offset);
        let next_on_stack = dag.select(is_saved, stack, after);
        list.write(dag, next_offset, file.offset_field);
        list.write(dag, next_on_stack, STACK_FIELD);
        let wide = dag.sext_or_trunc(offset, Vt::PTR);
        let in_area = dag.binary(Op::ADD, top, wide);
        Ok(dag.select(is_saved, in_area, on_stack))
    }
}

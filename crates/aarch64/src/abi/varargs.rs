//! Variable argument lists.
//!
//! A `va_list` has the next argument on the stack and, for each register file, the end of its saved registers and the
//! negative offset from there of the next one. Both tiers save the integer registers and then the vector registers.

use limpid_dag::{Cond, Conventions, Dag, MemRef, Op, SaveArea, UnnamedArguments, Val, Vt};
use limpid_lowering::abi::{CallLayout, Assignment};
use limpid_target::Error;

use super::{AArch64Abi, ARGUMENT_REGISTERS};
use crate::isa::reg::{v, x};

/// What the list has for one register file.
pub(crate) struct RegisterFile {
    /// The offsets of its two fields.
    pub top_field: u32,
    pub offset_field: u32,
    /// The bytes for each register, and where they end in the save area.
    pub step: i32,
    pub end: i32,
}

impl RegisterFile {
    /// From the end of the saved registers back to that with this number.
    pub fn offset_of(&self, number: u8) -> i32 {
        -self.step * i32::from(ARGUMENT_REGISTERS - number)
    }
}

/// The layout of a `va_list`, whose first field is the stack's, and of the save area.
pub(crate) struct VaList;

impl VaList {
    pub const SIZE: u32 = 32;
    pub const INTS: RegisterFile = RegisterFile { top_field: 8, offset_field: 24, step: 8, end: 64 };
    pub const VECTORS: RegisterFile = RegisterFile { top_field: 16, offset_field: 28, step: 16, end: 192 };

    /// Each file, with how many of its registers the named arguments take.
    pub fn files(assignment: &Assignment) -> [(RegisterFile, u8); 2] {
        [(VaList::INTS, assignment.int_regs), (VaList::VECTORS, assignment.vector_regs)]
    }
}

fn read(dag: &mut Dag, chain: &mut Val, vt: Vt, list: Val, field: u32) -> Val {
    let address = dag.offset_address(list, field.into());
    let value = dag.load(*chain, address, MemRef::new(vt, vt.bytes()));
    *chain = dag.chain_of(value);
    value
}

fn write(dag: &mut Dag, chain: &mut Val, value: Val, list: Val, field: u32) {
    let (address, vt) = (dag.offset_address(list, field.into()), dag.vt(value));
    *chain = dag.store(*chain, value, address, MemRef::new(vt, vt.bytes()));
}

impl Conventions for AArch64Abi {
    fn save_area(&self, layout: &CallLayout, has_vectors: bool) -> Result<SaveArea, Error> {
        let location = |file: RegisterFile, number| (file.end + file.offset_of(number)) as u64;
        let ints = (layout.assignment.int_regs..ARGUMENT_REGISTERS).map(|n| (x(n), Vt::I64, location(VaList::INTS, n)));
        let whole = if has_vectors { Vt::V4F32 } else { Vt::F128 };
        let vectors = (layout.assignment.vector_regs..ARGUMENT_REGISTERS).map(|n| (v(n), whole, location(VaList::VECTORS, n)));
        let registers = ints.chain(vectors).collect();
        Ok(SaveArea { size: VaList::VECTORS.end as u64, incoming_offset: None, registers })
    }

    fn va_list_size(&self, _: &CallLayout) -> u64 {
        VaList::SIZE.into()
    }

    fn va_start(&self, dag: &mut Dag, chain: &mut Val, layout: &CallLayout, list: Val, arguments: UnnamedArguments) {
        write(dag, chain, arguments.stack, list, 0);
        for (file, used) in VaList::files(&layout.assignment) {
            let top = dag.offset_address(arguments.saved, file.end.into());
            let offset = dag.constant(Vt::I32, (file.offset_of(used) as u32).into());
            write(dag, chain, top, list, file.top_field);
            write(dag, chain, offset, list, file.offset_field);
        }
    }

    fn va_arg(&self, dag: &mut Dag, chain: &mut Val, _: &CallLayout, list: Val, vt: Vt) -> Result<Val, Error> {
        let file = if vt.is_scalar_int() { VaList::INTS } else { VaList::VECTORS };
        let size = u64::from(vt.bytes().next_power_of_two().max(8));
        if size > 16 {
            return Err(Error::unsupported(format!("va_arg of the type {vt}")));
        }
        let round_up = |dag: &mut Dag, value, size: u64| {
            let padded = dag.binary_imm(Op::ADD, value, size - 1);
            dag.binary_imm(Op::AND, padded, !(size - 1))
        };
        let step = size.max(file.step as u64);
        let (stack, top) = (read(dag, chain, Vt::PTR, list, 0), read(dag, chain, Vt::PTR, list, file.top_field));
        let offset = read(dag, chain, Vt::I32, list, file.offset_field);
        let (offset, on_stack) = (round_up(dag, offset, step), round_up(dag, stack, size));
        let is_saved = dag.setcc_imm(offset, 0, Cond::Lt);
        let (stepped, after) = (dag.binary_imm(Op::ADD, offset, step), dag.binary_imm(Op::ADD, on_stack, size));
        let (next_offset, next_on_stack) = (dag.select(is_saved, stepped, offset), dag.select(is_saved, stack, after));
        write(dag, chain, next_offset, list, file.offset_field);
        write(dag, chain, next_on_stack, list, 0);
        let wide = dag.sext_or_trunc(offset, Vt::PTR);
        let in_area = dag.binary(Op::ADD, top, wide);
        Ok(dag.select(is_saved, in_area, on_stack))
    }
}

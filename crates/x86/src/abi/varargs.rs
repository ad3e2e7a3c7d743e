//! Variable argument lists.
//!
//! A System V `va_list` is `{ i32 next integer, i32 next vector, ptr next on the stack, ptr saved registers }`, where
//! the first two are offsets into the saved registers. A Windows one is a pointer that walks over 8-byte slots.

use limpid_dag::{Cond, Conventions, Dag, Op, VaList, Val, Vt};
use limpid_ir::CallingConv;
use limpid_lowering::abi::{Assignment, CallLayout, SavedRegister, VaListField, VarArgs};
use limpid_mc::PhysReg;
use limpid_target::Error;
use smallvec::smallvec;

use super::{INT_ARGS, VECTOR_ARG_COUNT, WIN64_INT_ARGS, X86Abi, xmm};
use crate::isa::reg::RAX;

const INT_AREA: u64 = 8 * INT_ARGS.len() as u64;
const WHOLE_AREA: u64 = INT_AREA + 16 * VECTOR_ARG_COUNT as u64;
const STACK_FIELD: u32 = 8;
const SAVED_FIELD: u32 = 16;

fn is_windows(conv: CallingConv) -> bool {
    conv == CallingConv::WIN64
}

pub(super) fn va_list_size(conv: CallingConv) -> u32 {
    if is_windows(conv) { 8 } else { 24 }
}

pub(super) fn describe(conv: CallingConv, named: &Assignment) -> Result<VarArgs, Error> {
    if conv == CallingConv::PRESERVE_NONE {
        // Its registers are not those that a `va_list` has room for.
        return Err(Error::unsupported("reading the unnamed arguments of a preserve_nonecc function"));
    }
    let int_offset = |index: u8| 8 * u32::from(index);
    let vector_offset = |index: u8| INT_AREA as u32 + 16 * u32::from(index);
    let unnamed_ints = |all: &[PhysReg]| {
        let saved = all.iter().zip(0..).map(|(&register, index)| SavedRegister { register, offset: int_offset(index) });
        saved.skip(named.int_regs.into()).collect()
    };
    if is_windows(conv) {
        let first = match usize::from(named.int_regs) < WIN64_INT_ARGS.len() {
            true => VaListField::InSaveArea(int_offset(named.int_regs)),
            false => VaListField::StackArguments,
        };
        return Ok(VarArgs {
            save_area_size: 32,
            incoming_offset: Some(0),
            int_registers: unnamed_ints(&WIN64_INT_ARGS),
            fields: smallvec![(0, first)],
            ..VarArgs::default()
        });
    }
    let saved_vector = |index| SavedRegister { register: xmm(index), offset: vector_offset(index) };
    Ok(VarArgs {
        save_area_size: WHOLE_AREA as u32,
        incoming_offset: None,
        int_registers: unnamed_ints(&INT_ARGS),
        vector_registers: (named.vector_regs..VECTOR_ARG_COUNT).map(saved_vector).collect(),
        fields: smallvec![
            (0, VaListField::I32(int_offset(named.int_regs) as i32)),
            (4, VaListField::I32(vector_offset(named.vector_regs) as i32)),
            (STACK_FIELD, VaListField::StackArguments),
            (SAVED_FIELD, VaListField::InSaveArea(0)),
        ],
    })
}

impl Conventions for X86Abi {
    fn vector_count_register(&self, call: &CallLayout) -> Option<PhysReg> {
        (call.signature.variadic && !is_windows(call.signature.conv)).then_some(RAX)
    }

    fn return_address_size(&self) -> u32 {
        8
    }

    fn va_arg(&self, dag: &mut Dag, conv: CallingConv, mut list: VaList, vt: Vt) -> Result<Val, Error> {
        let size = u64::from(vt.bytes().next_power_of_two().max(8));
        if size > if is_windows(conv) { 8 } else { 16 } {
            return Err(Error::unsupported(format!("va_arg of the type {vt}")));
        }
        let stack_field = if is_windows(conv) { 0 } else { STACK_FIELD };
        let stack = list.read(dag, Vt::PTR, stack_field);
        let padded = dag.binary_imm(Op::ADD, stack, size - 8);
        let mut address = if size == 8 { stack } else { dag.binary_imm(Op::AND, padded, !(size - 1)) };
        let mut next_on_stack = dag.binary_imm(Op::ADD, address, size);
        if !is_windows(conv) && vt != Vt::F80 {
            let (field, step, end) = if vt.is_scalar_int() { (0, size, INT_AREA) } else { (4, 16, WHOLE_AREA) };
            let offset = list.read(dag, Vt::I32, field);
            let saved = list.read(dag, Vt::PTR, SAVED_FIELD);
            let is_saved = dag.setcc_imm(offset, end - step, Cond::Ule);
            let wide = dag.zext_or_trunc(offset, Vt::PTR);
            let stepped = dag.binary_imm(Op::ADD, offset, step);
            let in_area = dag.binary(Op::ADD, saved, wide);
            let next_offset = dag.select(is_saved, stepped, offset);
            list.write(dag, next_offset, field);
            address = dag.select(is_saved, in_area, address);
            next_on_stack = dag.select(is_saved, stack, next_on_stack);
        }
        list.write(dag, next_on_stack, stack_field);
        Ok(address)
    }
}

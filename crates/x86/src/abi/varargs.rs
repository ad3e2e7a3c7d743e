//! Variable argument lists in the selection DAG.
//!
//! A System V `va_list` is `{ i32 next integer, i32 next vector, ptr next on the stack, ptr saved registers }`, where
//! the first two are offsets into the saved registers. A Windows one is a pointer that walks over 8-byte slots.

use limpid_dag::{Cond, Conventions, Dag, MemRef, Op, SaveArea, UnnamedArguments, Val, Vt};
use limpid_ir::CallingConv;
use limpid_lowering::abi::CallLayout;
use limpid_mc::PhysReg;
use limpid_target::Error;

use super::{INT_ARGS, VECTOR_ARG_COUNT, WIN64_INT_ARGS, X86Abi, xmm};
use crate::isa::reg::RAX;

const INT_AREA: u64 = 8 * INT_ARGS.len() as u64;
const WHOLE_AREA: u64 = INT_AREA + 16 * VECTOR_ARG_COUNT as u64;
const STACK_FIELD: i64 = 8;
const SAVED_FIELD: i64 = 16;

fn is_windows(layout: &CallLayout) -> bool {
    layout.signature.conv == CallingConv::WIN64
}

fn read(dag: &mut Dag, chain: &mut Val, vt: Vt, list: Val, field: i64) -> Val {
    let address = dag.offset_address(list, field);
    let value = dag.load(*chain, address, MemRef::new(vt, vt.bytes()));
    *chain = dag.chain_of(value);
    value
}

fn write(dag: &mut Dag, chain: &mut Val, value: Val, list: Val, field: i64) {
    let (address, vt) = (dag.offset_address(list, field), dag.vt(value));
    *chain = dag.store(*chain, value, address, MemRef::new(vt, vt.bytes()));
}

impl Conventions for X86Abi {
    fn vector_count_register(&self, call: &CallLayout) -> Option<PhysReg> {
        (call.signature.variadic && !is_windows(call)).then_some(RAX)
    }

    fn return_address_size(&self) -> u32 {
        8
    }

    fn save_area(&self, layout: &CallLayout, has_vectors: bool) -> Result<SaveArea, Error> {
        if layout.signature.conv == CallingConv::PRESERVE_NONE {
            // Its registers are not those that a `va_list` has room for.
            return Err(Error::unsupported("reading the unnamed arguments of a preserve_nonecc function"));
        }
        let ints = |all: &'static [PhysReg]| {
            all.iter()
                .zip(0..)
                .skip(layout.assignment.int_regs.into())
                .map(|(&register, index)| (register, Vt::I64, 8 * index))
        };
        if is_windows(layout) {
            return Ok(SaveArea { size: 32, incoming_offset: Some(0), registers: ints(&WIN64_INT_ARGS).collect() });
        }
        let vectors = (layout.assignment.vector_regs..VECTOR_ARG_COUNT).filter(|_| has_vectors);
        let vectors = vectors.map(|number| (xmm(number), Vt::V4F32, INT_AREA + 16 * u64::from(number)));
        Ok(SaveArea { size: WHOLE_AREA, incoming_offset: None, registers: ints(&INT_ARGS).chain(vectors).collect() })
    }

    fn va_list_size(&self, layout: &CallLayout) -> u64 {
        if is_windows(layout) { 8 } else { 24 }
    }

    fn va_start(&self, dag: &mut Dag, chain: &mut Val, layout: &CallLayout, list: Val, arguments: UnnamedArguments) {
        let (ints, vectors) = (u64::from(layout.assignment.int_regs), u64::from(layout.assignment.vector_regs));
        if is_windows(layout) {
            let first = if ints < 4 { dag.offset_address(arguments.saved, 8 * ints as i64) } else { arguments.stack };
            return write(dag, chain, first, list, 0);
        }
        let offsets = [8 * ints, INT_AREA + 16 * vectors].map(|offset| dag.constant(Vt::I32, offset));
        for (value, field) in
            [(offsets[0], 0), (offsets[1], 4), (arguments.stack, STACK_FIELD), (arguments.saved, SAVED_FIELD)]
        {
            write(dag, chain, value, list, field);
        }
    }

    fn va_arg(&self, dag: &mut Dag, chain: &mut Val, layout: &CallLayout, list: Val, vt: Vt) -> Result<Val, Error> {
        let size = u64::from(vt.bytes().next_power_of_two().max(8));
        if size > if is_windows(layout) { 8 } else { 16 } {
            return Err(Error::unsupported(format!("va_arg of the type {vt}")));
        }
        let stack_field = if is_windows(layout) { 0 } else { STACK_FIELD };
        let stack = read(dag, chain, Vt::PTR, list, stack_field);
        let padded = dag.binary_imm(Op::ADD, stack, size - 8);
        let mut address = if size == 8 { stack } else { dag.binary_imm(Op::AND, padded, !(size - 1)) };
        let mut next_on_stack = dag.binary_imm(Op::ADD, address, size);
        if !is_windows(layout) && vt != Vt::F80 {
            let (field, step, end) = if vt.is_scalar_int() { (0, size, INT_AREA) } else { (4, 16, WHOLE_AREA) };
            let (offset, saved) =
                (read(dag, chain, Vt::I32, list, field), read(dag, chain, Vt::PTR, list, SAVED_FIELD));
            let is_saved = dag.setcc_imm(offset, end - step, Cond::Ule);
            let (wide, stepped) = (dag.zext_or_trunc(offset, Vt::PTR), dag.binary_imm(Op::ADD, offset, step));
            let in_area = dag.binary(Op::ADD, saved, wide);
            let next_offset = dag.select(is_saved, stepped, offset);
            write(dag, chain, next_offset, list, field);
            (address, next_on_stack) =
                (dag.select(is_saved, in_area, address), dag.select(is_saved, stack, next_on_stack));
        }
        write(dag, chain, next_on_stack, list, stack_field);
        Ok(address)
    }
}

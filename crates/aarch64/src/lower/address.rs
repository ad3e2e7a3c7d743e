//! Finds the address of an access: a base plus either an offset or an index, which may be extended and scaled.
//!
//! An address may also be a symbol or a stack slot, with any offset. Those that no instruction can hold are reached
//! through `x16` when they are encoded.

use limpid_dag::select::{Context, register};
use limpid_dag::{AddressMode, Dag, NodeFlags, Op, Val, Vt};
use limpid_ir::{Align, GlobalId};
use limpid_mir::{Address, FrameObject, Symbol, Via};

use super::nodes;
use crate::encode::Mem;
use crate::isa::reg;
use crate::machine::IndexMode;

/// A symbol plus this much is still within the reach of `adrp`.
const MAX_SYMBOL_OFFSET: u64 = 1 << 20;
/// Leaves room in the displacement for a stack slot's own offset.
const MAX_FRAME_OFFSET: u64 = 1 << 30;

pub fn is_legal(mode: AddressMode, vt: Vt) -> bool {
    let size = vt.bytes().next_power_of_two().min(16);
    match mode {
        AddressMode { has_global: true, .. } => {
            !mode.has_base && mode.scale == 0 && mode.offset.unsigned_abs() < MAX_SYMBOL_OFFSET
        }
        AddressMode { scale: 0, .. } | AddressMode { scale: 1, has_base: false, .. } => {
            Mem::reaches(mode.offset, size as u8)
        }
        _ => mode.has_base && mode.offset == 0 && (mode.scale == 1 || mode.scale == i64::from(size)),
    }
}

fn as_sum(dag: &Dag, value: Val) -> Option<[Val; 2]> {
    let is_sum = dag.op(value) == Op::ADD || dag.op(value) == Op::OR && dag[value].flags.contains(NodeFlags::DISJOINT);
    is_sum.then(|| dag.args(value))
}

/// A pointer as something plus a constant.
fn split(dag: &Dag, pointer: Val) -> (Val, i64) {
    as_sum(dag, pointer).and_then(|[base, offset]| Some((base, dag.as_signed(offset)?))).unwrap_or((pointer, 0))
}

/// The address that a stack slot or a symbol, with or without an offset, stands for.
pub fn of_place(context: &mut Context, value: Val) -> Option<Address> {
    let dag = context.dag;
    let (base, offset) = split(dag, value);
    match dag.op(base) {
        Op::FRAME_INDEX if offset.unsigned_abs() < MAX_FRAME_OFFSET => {
            Some(Address::frame(FrameObject::from_u32(dag[base].aux), offset as i32))
        }
        Op::STACK_POINTER if offset.unsigned_abs() < MAX_FRAME_OFFSET => {
            Some(Address::register(reg::SP, offset as i32))
        }
        nodes::TLS_LOCAL if offset == 0 => {
            let symbol = Some(Symbol::global(GlobalId::from_u32(dag[base].aux), Via::TpOff));
            Some(Address { symbol, ..Address::register(register(dag.operand(base, 0)), 0) })
        }
        _ => {
            let (symbol, own_offset) = context.symbol(base)?;
            let fits = offset == 0 || offset.wrapping_add(own_offset).unsigned_abs() < MAX_SYMBOL_OFFSET;
            Some(Address::pc_relative(symbol, i32::try_from(offset.wrapping_add(own_offset)).ok().filter(|_| fits)?))
        }
    }
}

/// The address through which the context's access reaches `pointer`.
pub fn of_access(context: &mut Context, pointer: Val) -> Address {
    let dag = context.dag;
    let access = context.access.expect("the address belongs to an access");
    let size = access.vt.bytes().next_power_of_two();
    let (base, offset) = split(dag, pointer);
    // The low bits of a symbol fit an access only if it is aligned. The access's own word for that will not do: one
    // that never runs may be wrong, and the program must still link.
    let is_named = match dag.op(base) {
        Op::GLOBAL_ADDRESS => {
            let global = &context.module[GlobalId::from_u32(dag[base].aux)];
            let align =
                global.as_variable().map(|_| global.align.unwrap_or(context.module.types.align(global.value_type)));
            let offset = dag[base].data.wrapping_add_signed(offset);
            (align.map_or(1, Align::bytes) | offset).is_multiple_of(size.into())
        }
        op => op == Op::CONSTANT_POOL && access.align >= size,
    };
    if (is_named || matches!(dag.op(base), Op::FRAME_INDEX | Op::STACK_POINTER))
        && let Some(address) = of_place(context, pointer)
    {
        return address;
    }
    if offset != 0 && Mem::reaches(offset, size as u8) {
        return Address::register(register(base), offset as i32);
    }
    let Some([a, b]) = as_sum(dag, pointer) else { return Address::register(register(pointer), 0) };
    let [first, second] = [(a, b), (b, a)].map(|(base, index)| indexed(dag, base, index, size));
    if (second.scale, second.mode) > (first.scale, first.mode) { second } else { first }
}

pub fn of_prefetch(dag: &Dag, pointer: Val) -> Address {
    let (base, offset) =
        Some(split(dag, pointer)).filter(|&(_, offset)| Mem::reaches(offset, 8)).unwrap_or((pointer, 0));
    Address::register(register(base), offset as i32)
}

fn indexed(dag: &Dag, base: Val, mut index: Val, size: u32) -> Address {
    let mut scale = 1;
    if dag.op(index) == Op::SHL && dag.as_constant(dag.operand(index, 1)) == Some(size.ilog2().into()) {
        index = dag.operand(index, 0);
        scale = size as u8;
    }
    let mode = match dag.op(index) {
        Op::SIGN_EXTEND if dag.vt(dag.operand(index, 0)) == Vt::I32 => IndexMode::Signed,
        Op::SIGN_EXTEND_INREG if dag[index].inner_type() == Vt::I32 => IndexMode::Signed,
        Op::ZERO_EXTEND if dag.vt(dag.operand(index, 0)) == Vt::I32 => IndexMode::Unsigned,
        Op::AND if dag.as_constant(dag.operand(index, 1)) == Some(u32::MAX.into()) => IndexMode::Unsigned,
        _ => IndexMode::Whole,
    };
    let index = if mode == IndexMode::Whole { index } else { dag.operand(index, 0) };
    Address { index: Some(register(index)), scale, mode: mode as u8, ..Address::register(register(base), 0) }
}

/// Where the address that `leaf` stands for is stored.
pub fn of_entry(context: &mut Context, leaf: Val) -> Option<Address> {
    let node = &context.dag[leaf];
    let symbol = match node.op {
        Op::GLOBAL_GOT_ADDRESS => Symbol::global(GlobalId::from_u32(node.aux), Via::Got),
        nodes::TLS_GOT_OFFSET => Symbol::global(GlobalId::from_u32(node.aux), Via::GotTpOff),
        _ => context.symbol(leaf)?.0.with_via(Via::Got),
    };
    Some(Address::pc_relative(symbol, 0))
}

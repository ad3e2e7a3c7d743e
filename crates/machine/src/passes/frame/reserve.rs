//! Decides, before allocation, which registers the frame takes for itself.

use limpid_ir::AttrKind;
use limpid_mc::{InstrFlags, PhysReg, RegSet};
use limpid_mir::MachineFunction;
use limpid_target::{Error, FramePointer, Mode};

use super::STACK_ALIGN_LOG2;
use crate::passes::Context;

pub fn reserve_registers(cx: &mut Context) -> Result<(), Error> {
    let function = &*cx.function;
    let registers = cx.function.registers();
    let attributes = cx.scope.attrs().function();
    let policy = match attributes.string("frame-pointer") {
        Some(b"all") => FramePointer::All,
        Some(b"non-leaf" | b"non-leaf-no-reserve") => FramePointer::NonLeaf,
        Some(_) => FramePointer::None,
        None if attributes.string("no-frame-pointer-elim") == Some(b"true") => FramePointer::All,
        None if attributes.string("no-frame-pointer-elim-non-leaf").is_some() => FramePointer::NonLeaf,
        None => cx.options.frame_pointer.unwrap_or(FramePointer::None),
    };
    let realigns = wanted_alignment(cx).is_some()
        || function.frame.objects.values().any(|object| object.align_log2 > STACK_ALIGN_LOG2);
    let info = &mut cx.info;
    info.reserved = RegSet::of(&[registers.stack_pointer]);
    let spare = |can_restore: bool| {
        let (named, clobbered) = named_registers(function);
        let order = registers.bank(registers.type_banks.integer).allocation_order.iter().rev().copied();
        let unnamed = order.filter(|&register| register != registers.frame_pointer && !named.contains(register));
        let is_kept = |&register: &PhysReg| !clobbered.contains(register);
        let spare = match can_restore {
            true => unnamed.min_by_key(|register| !is_kept(register)),
            false => unnamed.filter(is_kept).find(|&register| function.frame.preserved.contains(register)),
        };
        spare.ok_or_else(|| Error::unsupported("an over-aligned frame with no register left to address it"))
    };
    if cx.mode == Mode::Snippet {
        info.reserved.insert(registers.frame_pointer);
        info.frame_pointer = if realigns { Some(spare(false)?) } else { None };
    } else if !info.is_naked {
        let is_needed = realigns || info.has_dynamic_stack || function.frame.needs_frame_pointer;
        if is_needed || policy == FramePointer::All || policy == FramePointer::NonLeaf && info.has_calls {
            info.frame_pointer = Some(registers.frame_pointer);
        }
        if realigns && info.has_dynamic_stack {
            info.base_pointer = Some(spare(true)?);
        }
        if matches!(attributes.string("frame-pointer"), Some(b"reserved" | b"non-leaf")) {
            info.reserved.insert(registers.frame_pointer);
        }
    }
    info.reserved |= info.frame_pointer.into_iter().chain(info.base_pointer).collect();
    Ok(())
}

/// The alignment that the function's attributes demand, whatever its caller did.
pub(super) fn wanted_alignment(cx: &Context) -> Option<u8> {
    let attributes = cx.scope.attrs().function();
    let explicit = attributes.int(AttrKind::StackAlignment).map(|bytes| bytes.trailing_zeros() as u8);
    let forced = attributes.string("stackrealign").map(|_| STACK_ALIGN_LOG2);
    explicit.max(forced).filter(|_| cx.mode != Mode::Snippet)
}

/// The physical registers that the code reads or writes, and those that its calls destroy.
fn named_registers(function: &MachineFunction) -> (RegSet, RegSet) {
    let mut named = RegSet::EMPTY;
    let mut clobbered = RegSet::EMPTY;
    for inst in function.layout.iter().flat_map(|&block| function.insts(block)) {
        named |= function.read_registers(inst);
        if function[inst].is(InstrFlags::CALL) {
            clobbered |= function.written_registers(inst);
            named |= function.operands(inst).iter().filter_map(|operand| operand.def()?.as_physical()).collect();
        } else {
            named |= function.written_registers(inst);
        }
    }
    (named, clobbered)
}

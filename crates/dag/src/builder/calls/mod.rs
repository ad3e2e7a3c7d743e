//! Calls of the IR's functions.

pub mod arguments;
pub mod builtins;
pub mod libcalls;
mod parts;
mod tail_calls;

use limpid_ir::{Align, AttrKind, Call, CallingConv, Constant, InstData, Opcode, TailKind, Type, Value};
use limpid_lowering::abi::{Assignment, CallLayout, Part};
use limpid_mir::MBlock;
use limpid_target::demands::Verdict;
use limpid_target::{CallAccess, Error, demands};
use smallvec::SmallVec;

use super::{Builder, Result, aggregates, bytes, memory};
use crate::call::{Carriers, Outgoing, stack_argument};
use crate::{Op, Site, Val, Vt};
use arguments::FunctionEntry;

#[derive(Default)]
pub struct CallLowering {
    layout: CallLayout,
}

impl CallLowering {
    pub fn lower(
        &mut self,
        cx: &mut Builder,
        entry: &mut FunctionEntry,
        call: Call,
        data: &InstData,
        landing_pad: Option<MBlock>,
    ) -> Result<()> {
        for bundle in cx.function.bundles_of(call.inst) {
            let tag = &cx.function.text[bundle.tag.range()];
            // LLVM has no code for a tag that it does not know, either.
            if !matches!(demands::BUNDLES.verdict(tag), Some(Verdict::Ignored(_))) {
                return Err(Error::unsupported(format!("the operand bundle \"{}\"", tag.escape_ascii())));
            }
        }
        let layout = &mut self.layout;
        layout.of_call(cx.lowering.conventions(), cx.scope, call.inst)?;
        if landing_pad.is_some() && data.calling_conv != CallingConv::C {
            // The unwinder restores only what the C convention preserves.
            let unwinder = &mut *cx.libcall_layout;
            unwinder.of_library_call(cx.lowering.conventions(), cx.types, Type::VOID, &[])?;
            layout.assignment.preserved = layout.assignment.preserved.intersection(unwinder.assignment.preserved);
        }
        emit(cx, entry, layout, call, data, landing_pad)
    }
}

fn callee(cx: &mut Builder, call: Call) -> Result<Val> {
    let module = cx.scope.module;
    let direct = call.global.or_else(|| match cx.scope.constant(call.callee.as_const()?) {
        Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global) => Some(global),
        _ => None,
    });
    match direct.filter(|&global| module[global].tls.is_none()) {
        Some(global) if cx.options.call_access(module, global) == CallAccess::Plt => {
            Ok(cx.dag.global_address(global.0, 0))
        }
        Some(global) => Ok(cx.dag.leaf(Op::GLOBAL_GOT_ADDRESS, Vt::PTR, 0, global.0)),
        None => Ok(memory::mem_operand(cx, call.callee, 1)?.0),
    }
}

pub fn emit(
    cx: &mut Builder,
    entry: &mut FunctionEntry,
    layout: &CallLayout,
    call: Call,
    data: &InstData,
    pad: Option<MBlock>,
) -> Result<()> {
    let assignment = &layout.assignment;
    let is_musttail = data.opcode == Opcode::Call && data.tail_kind() == TailKind::MustTail;
    let is_tail = is_musttail
        || tail_calls::returned_by_tail_call(cx, call.inst).is_some_and(|is_returned| {
            cx.layout.assignment.can_hand_return_to(assignment, is_returned) && !call.has_attr(AttrKind::ReturnsTwice)
        });
    if is_musttail {
        check_musttail(cx, call, assignment)?;
        libcalls::call_hook(cx, cx.exit_hook)?;
    }
    let callee = callee(cx, call)?;
    let mut carriers = Carriers::new();
    let mut site = Site::default();
    for (index, &argument) in call.args().iter().enumerate() {
        if let Some(pointee) = layout.signature.params[index].byval.filter(|_| assignment.args[index].is_indirect) {
            carriers.push(copy_for_callee(cx, argument, pointee)?);
        } else if assignment.args[index].byval.is_none() {
            parts::split_into_parts(cx, argument, assignment.parts_of(index), &mut carriers)?;
        }
    }
    let mut result_memory = None;
    if let Some(register) = assignment.result_pointer {
        let pointer = match entry.result_pointer().filter(|_| is_tail) {
            Some(own) => cx.read_registers(own, Vt::PTR, 0),
            None => {
                let slot = aggregates::slot_for(cx, data.ty)?;
                result_memory.insert(aggregates::slot_memory(cx, slot, data.ty)).0
            }
        };
        site.inputs.push(register);
        carriers.push(pointer);
    }
    if is_musttail && layout.signature.variadic {
        for &(register, vt, kept) in entry.forwarded() {
            site.inputs.push(register);
            carriers.push(cx.read_registers(kept, vt, 0));
        }
    } else if let Some(register) = cx.lowering.conventions().vector_count_register(layout) {
        site.inputs.push(register);
        carriers.push(cx.dag.constant(Vt::I32, assignment.vector_regs.into()));
    }
    if is_tail {
        return tail_calls::emit(cx, Outgoing { assignment, callee, carriers: &carriers, site }, call.args());
    }

    if assignment.stack_size != 0 {
        open_call_sequence(cx, call, assignment)?;
    }
    site.landing_pad = pad.map(MBlock::as_u32);
    site.returns_twice = call.has_attr(AttrKind::ReturnsTwice);
    let types: SmallVec<[Vt; 4]> =
        assignment.result.iter().map(|part| parts::carrier_type(cx, part)).collect::<Result<_>>()?;
    let mut chain = cx.ordered_chain();
    let results =
        Outgoing { assignment, callee, carriers: &carriers, site }.call(cx.dag, cx.lowering, &mut chain, &types)?;
    cx.chain.set_root(chain);
    match result_memory {
        _ if !cx.prepared.is_used(call.inst) => Ok(()),
        Some(memory) => aggregates::load_aggregate(cx, call.inst, memory, 0),
        None => parts::define_from_parts(cx, call.inst, &assignment.result, &results),
    }
}

/// The address of a copy of what a `byval` argument points at.
fn copy_for_callee(cx: &mut Builder, pointer: Value, (size, align): (u64, Align)) -> Result<Val> {
    let copy = cx.temporary(size.max(1).next_multiple_of(16), align.bytes().max(16))?;
    let from = memory::mem_operand(cx, pointer, 1)?;
    bytes::copy_bytes(cx, copy, from, size)?;
    Ok(copy.0)
}

/// Refuses a `musttail` call whose arguments would not outlive the epilogue.
fn check_musttail(cx: &Builder, call: Call, assignment: &Assignment) -> Result<()> {
    if assignment.has_indirect_arguments() {
        return Err(Error::unsupported("a musttail call with an argument that is passed by reference"));
    }
    let own = &cx.layout.assignment;
    let is_restored = |part: &Part| part.register().is_some_and(|register| own.preserved.contains(register));
    let mut incoming = cx.function.args().map(Value::from);
    for (index, &argument) in call.args().iter().enumerate() {
        if incoming.next() != Some(argument) && assignment.parts_of(index).iter().any(is_restored) {
            return Err(Error::unsupported("a musttail call that changes an argument in a callee-saved register"));
        }
    }
    Ok(())
}

fn open_call_sequence(cx: &mut Builder, call: Call, assignment: &Assignment) -> Result<()> {
    if assignment.stack_align.bytes() > 16 {
        // An object that is as aligned makes the frame realign the stack pointer.
        cx.new_slot(1, assignment.stack_align.log2())?;
    }
    cx.effect(Op::CALLSEQ_START, None, assignment.stack_size.into(), 0);
    let start = cx.chain.root();
    for (argument, &pointer) in assignment.args.iter().zip(call.args()) {
        if let Some(copy) = argument.byval {
            let to = stack_argument(cx.dag, start, Vt::I8, copy.offset);
            let from = memory::mem_operand(cx, pointer, 1)?;
            bytes::copy_bytes(cx, to, from, copy.size.into())?;
        }
    }
    Ok(())
}

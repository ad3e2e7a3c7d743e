//! Calls: which form each takes, and the order of its steps.

pub mod arguments;
mod attrs;
mod layouts;
pub mod passing;
pub mod varargs;

use limpid_ir::{AttrKind, AttrListId, Call, Inst, InstData, InstFlags, Opcode, TailKind, Type, Value};
use limpid_lowering::abi::{Assignment, CallLayout};
use limpid_lowering::libcalls::Libcall;
use limpid_object::{CallSite, PadId};
use limpid_target::Error;
use smallvec::SmallVec;

use crate::operands::Callee;
use crate::selector::{Assumptions, Selector, Stop};
use crate::target::FastTarget;
use crate::values::Source;
use crate::{memory, protector};
use attrs::{CallAttrs, Summaries};
use layouts::{Layout, LayoutCache, LayoutKey};

/// One call that is ready to be emitted.
struct Request<'a> {
    callee: Callee,
    /// The callee's address, if it is `Indirect`.
    pointer: Option<Value>,
    args: &'a [Value],
    variadic: bool,
    result: Option<Inst>,
    pad: Option<PadId>,
    /// The `call` instruction and its mark, if it is one.
    tail: Option<(Inst, TailKind)>,
}

#[derive(Default)]
pub struct CallLowering {
    attrs: Summaries,
    layouts: LayoutCache,
    emitter: CallEmitter,
}

impl CallLowering {
    pub fn start_function(&mut self) {
        self.emitter.tail_call_position = None;
    }

    /// Whether a tail call in the block at `position` has left the function.
    #[inline]
    pub fn has_left(&self, position: u32) -> bool {
        self.emitter.tail_call_position == Some(position)
    }

    /// What most calls come to: a direct one of a known layout, with all in registers. False if this is another.
    #[inline(never)]
    pub fn try_plain_call<T: FastTarget>(
        &mut self,
        s: &mut Selector<T>,
        inst: Inst,
        data: &InstData,
        operands: &[Value],
        pad: Option<PadId>,
    ) -> bool {
        let Some((&callee, args)) = operands.split_first() else { return false };
        let Some(id) = s.scope.as_global(callee) else { return false };
        let global = &s.scope.module[id];
        let Some(decl) = global.as_function().filter(|decl| decl.intrinsic.is_none()) else { return false };
        let is_jump = matches!(data.tail_kind(), TailKind::Tail | TailKind::MustTail);
        if is_jump || data.flags.contains(InstFlags::HAS_BUNDLES) || global.value_type != data.source_type {
            return false;
        }
        let attrs = self.attrs.summarize(&s.scope.module.attributes, [data.attrs(), decl.attrs]);
        let CallAttrs { layout: attrs, returns_twice: false } = attrs else { return false };
        let layout = self.layouts.known(&LayoutKey::of_call(s.target, data, attrs));
        let Some(Layout { assignment, registers: Some(registers), is_plain: true }) = layout else { return false };
        s.state.frame.has_calls = true;
        passing::pass_in_registers(s, args, registers);
        emit_call_instruction(s, Callee::Global(id), None, false, pad);
        if data.ty != Type::VOID {
            passing::receive(s, inst, &assignment.result);
        }
        true
    }

    pub fn call_function<'a, T: FastTarget>(
        &mut self,
        s: &mut Selector<'a, T>,
        call: Call<'a>,
        data: &InstData,
        pad: Option<PadId>,
    ) {
        let CallAttrs { layout: attrs, returns_twice } = self.attrs.summarize(
            &s.scope.module.attributes,
            [data.attrs(), call.decl.map(|decl| decl.attrs).unwrap_or_default()],
        );
        if returns_twice && !s.assumed.returns_twice {
            s.stop.get_or_insert(Stop::Restart(Assumptions { returns_twice, ..s.assumed }));
        }
        if data.flags.contains(InstFlags::HAS_BUNDLES) {
            s.hand_over("operand-bundle");
        }
        if s.options.branch_protection && call.global.is_none() && call.has_attr(AttrKind::NoCfCheck) {
            s.hand_over("untracked-call");
        }
        let global = call.global.filter(|&global| s.scope.module[global].tls.is_none());
        let request = Request {
            callee: global.map_or(Callee::Indirect, Callee::Global),
            pointer: global.is_none().then_some(call.callee),
            args: call.args(),
            variadic: call.signature().variadic,
            result: (data.ty != Type::VOID).then_some(call.inst),
            pad,
            tail: pad.is_none().then(|| (call.inst, data.tail_kind())),
        };
        let key = (!request.variadic).then(|| LayoutKey::of_call(s.target, data, attrs));
        self.layouts.with_layout(
            s,
            key,
            |layout, s| layout.of_call(s.target.abi(), s.scope, call.inst),
            |s, layout| self.emitter.emit(s, &request, layout),
        );
        if returns_twice {
            T::mark_landing(s);
        }
    }

    /// Calls a C function with operands as its arguments.
    pub fn call_library<T: FastTarget>(
        &mut self,
        s: &mut Selector<T>,
        libcall: Libcall,
        result: Option<Inst>,
        args: &[Value],
    ) {
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| s.scope.ty(arg)).collect();
        let result_type = result.map_or(Type::VOID, |inst| s.scope.function[inst].ty);
        let callee = Callee::Library(libcall);
        let request = Request { callee, pointer: None, args, variadic: false, result, pad: None, tail: None };
        self.layouts.with_layout(
            s,
            None,
            |layout, s| layout.of_library_call(s.target.abi(), s.scope.types(), result_type, &types),
            |s, layout| self.emitter.emit(s, &request, layout),
        );
    }

    /// Runs `emit` with the locations of the function's own arguments and result.
    pub fn with_own_layout<T: FastTarget>(
        &mut self,
        s: &mut Selector<T>,
        emit: impl FnOnce(&mut Selector<T>, &Assignment),
    ) {
        let decl = s.scope.decl();
        let ty = s.scope.module[s.scope.function.id].value_type;
        let attrs = self.attrs.summarize(&s.scope.module.attributes, [decl.attrs, AttrListId::default()]).layout;
        let key = LayoutKey { subtarget: s.target.subtarget_key(), ty, attrs, conv: decl.calling_conv };
        self.layouts.with_layout(
            s,
            Some(key),
            |layout, s| layout.of_function(s.target.abi(), s.scope),
            |s, layout| emit(s, &layout.assignment),
        );
    }
}

/// Emits the calls that are not plain, once their layout is known.
#[derive(Default)]
struct CallEmitter {
    own_layout: CallLayout,
    sources: Vec<Source>,
    /// The last block that a tail call has ended.
    tail_call_position: Option<u32>,
}

impl CallEmitter {
    fn emit<T: FastTarget>(
        &mut self,
        s: &mut Selector<T>,
        request: &Request,
        Layout { assignment, registers, .. }: &Layout,
    ) {
        let is_in_registers = assignment.stack_size == 0 && assignment.result_pointer.is_none();
        let tail = match request.tail {
            Some((call, TailKind::Tail)) => is_in_registers && self.can_return_for_caller(s, call, assignment),
            // A variadic `musttail` call passes on the caller's own arguments.
            Some((_, TailKind::MustTail)) if !is_in_registers || request.variadic => {
                return s.hand_over("musttail-with-stack");
            }
            mark => matches!(mark, Some((_, TailKind::MustTail))),
        };
        if request.args.len() != assignment.args.len() {
            return s.fail(Error::invalid("a call has the wrong number of arguments"));
        }
        let frame = &mut s.state.frame;
        frame.has_calls = true;
        if assignment.stack_size != 0 {
            frame.outgoing = frame.outgoing.max(assignment.stack_size);
            frame.outgoing_align = frame.outgoing_align.max(assignment.stack_align);
            passing::copy_byval_arguments(s, request.args, assignment);
        }
        match registers {
            Some(registers) if request.pointer.is_none() => passing::pass_in_registers(s, request.args, registers),
            _ => passing::pass_arguments(s, &mut self.sources, request.args, request.pointer, assignment),
        }
        let result_home = assignment.result_pointer.zip(request.result).map(|(register, inst)| {
            let ty = s.scope.function[inst].ty;
            let size = s.scope.types().store_size(ty);
            let align = s.scope.types().align(ty);
            // The callee may count on the type's alignment, which a home lacks.
            if align.bytes() > 16 {
                s.hand_over("over-aligned-result");
            }
            let slot = (s.state.frame.temp_slot(size as u32 + 8) + 15) & !15;
            T::load_address(s, register, T::frame_address(slot));
            slot
        });
        if tail {
            self.tail_call_position = Some(s.position);
            protector::check(s);
        }
        emit_call_instruction(s, request.callee, request.variadic.then_some(assignment.vector_regs), tail, request.pad);
        match (request.result, result_home) {
            (Some(inst), Some(slot)) => {
                memory::load_value(s, inst, s.class(s.scope.function[inst].ty), T::frame_address(slot))
            }
            (Some(inst), None) => passing::receive(s, inst, &assignment.result),
            (None, _) => {}
        }
    }

    /// Whether a return follows the call, and wants nothing that the callee's own return does not do.
    ///
    /// Front ends of functional languages count on `llc` making such calls jumps, which it does at every level.
    #[inline(never)]
    fn can_return_for_caller<T: FastTarget>(&mut self, s: &mut Selector<T>, call: Inst, callee: &Assignment) -> bool {
        let next = &s.scope.function[s.scope.next_with_code(call.0 + 1)];
        let returned = s.scope.function.operands_of(next).first();
        let own = &mut self.own_layout;
        next.opcode == Opcode::Ret
            && returned.is_none_or(|&returned| returned == call.into())
            && s.scope.attrs().function().string("disable-tail-calls") != Some(b"true")
            && own.of_function(s.target.abi(), s.scope).is_ok()
            && own.assignment.can_hand_return_to(callee, returned.is_some())
    }
}

/// The call instruction itself.
#[inline(always)]
fn emit_call_instruction<T: FastTarget>(
    s: &mut Selector<T>,
    callee: Callee,
    vector_args: Option<u8>,
    tail: bool,
    pad: Option<PadId>,
) {
    let start = s.code.offset();
    T::call(s, callee, vector_args, tail);
    if let Some(pad) = pad {
        let end = s.code.offset();
        s.code.code.exceptions.call_sites.push(CallSite { start, end, pad });
    }
    s.state.registers.unlock_all();
}

//! Calls: which form each takes, and the order of its steps.

use super::call_attrs::{CallAttrs, Summaries};
use super::layouts::{Layout, Layouts};
use super::selector::{Assumptions, Stop};
use super::{FastTarget, Selected, Selector, Source};
use limpid_lowering::libcalls::Libcall;
use limpid_ir::{AttrKind, AttrListId, Call, GlobalId, Inst, InstData, InstFlags, Opcode, TailKind, Type, Value};
use limpid_lowering::abi::{CallLayout, Assignment};
use limpid_object::{CallSite, PadId};
use limpid_target::Error;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Global(GlobalId),
    Library(Libcall),
    /// The address is in the target's `call_target` register.
    Indirect,
}

#[derive(Default)]
pub(super) struct CallState {
    /// Taken out while a call is emitted.
    pub layouts: Option<Box<Layouts>>,
    attrs: Summaries,
    own_layout: CallLayout,
    pub sources: Vec<Source>,
}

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

impl<'a, T: FastTarget> Selector<'a, T> {
    #[inline(always)]
    pub(super) fn call(&mut self, inst: Inst, data: &'a InstData, operands: &[Value]) -> Selected {
        self.check_stack_guard_before(inst);
        if self.try_plain_call(inst, data, operands, None) { Ok(()) } else { self.any_call(inst, data) }
    }

    /// What most calls come to: a direct one of a known layout, with all in registers. False if this is another.
    #[inline(never)]
    fn try_plain_call(&mut self, inst: Inst, data: &InstData, operands: &[Value], pad: Option<PadId>) -> bool {
        let Some((&callee, args)) = operands.split_first() else { return false };
        let Some(id) = self.scope.as_global(callee) else { return false };
        let global = &self.scope.module[id];
        let Some(decl) = global.as_function().filter(|decl| decl.intrinsic.is_none()) else { return false };
        let is_jump = matches!(data.tail_kind(), TailKind::Tail | TailKind::MustTail);
        if is_jump || data.flags.contains(InstFlags::HAS_BUNDLES) || global.value_type != data.source_type {
            return false;
        }
        let CallAttrs { layout: attrs, returns_twice: false } = self.call_attrs([data.attrs(), decl.attrs]) else {
            return false;
        };
        let Some(layouts) = self.state.calls.layouts.take() else { return false };
        let layout = layouts.known.get(&self.layout_key(data, attrs)).filter(|layout| layout.is_plain);
        if let Some(Layout { assignment, registers: Some(registers), .. }) = layout {
            self.state.frame.has_calls = true;
            self.pass_in_registers(args, registers);
            self.transfer_to(Callee::Global(id), None, false, pad);
            if data.ty != Type::VOID {
                self.receive(inst, &assignment.result);
            }
        }
        let is_done = layout.is_some();
        self.state.calls.layouts = Some(layouts);
        is_done
    }

    /// The call instruction itself.
    #[inline(always)]
    fn transfer_to(&mut self, callee: Callee, vector_args: Option<u8>, tail: bool, pad: Option<PadId>) {
        let start = self.code.offset();
        T::call(self, callee, vector_args, tail);
        if let Some(pad) = pad {
            let end = self.code.offset();
            self.code.code.exceptions.call_sites.push(CallSite { start, end, pad });
        }
        self.state.registers.locked = 0;
    }

    #[inline(never)]
    fn any_call(&mut self, inst: Inst, data: &'a InstData) -> Selected {
        let call = self.scope.call(inst);
        if let Some(intrinsic) = call.intrinsic() {
            return self.intrinsic(inst, intrinsic, call.args());
        }
        if call.global.is_none() && call.inline_asm().is_some() {
            return Err("inline-asm");
        }
        self.call_function(call, data, None);
        Ok(())
    }

    pub(super) fn invoke(&mut self, inst: Inst, data: &'a InstData, operands: &[Value]) {
        let &[ref operands @ .., normal, unwind] = operands else { unreachable!("an invoke has two successors") };
        self.check_stack_guard_before(inst);
        let pad = Some(self.pad_for(unwind.to_block()));
        if !self.try_plain_call(inst, data, operands, pad) {
            let call = self.scope.call(inst);
            if call.intrinsic().is_some() || call.inline_asm().is_some() {
                return self.hand_over("invoke-of-intrinsic-or-asm");
            }
            self.call_function(call, data, pad);
        }
        if self.state.control.stubs.is_empty() {
            return self.take_edge(normal.to_block());
        }
        let label = self.edge_label(normal.to_block());
        T::jump(self, label);
        self.emit_stubs(true);
    }

    fn call_function(&mut self, call: Call<'a>, data: &InstData, pad: Option<PadId>) {
        let CallAttrs { layout: attrs, returns_twice } =
            self.call_attrs([data.attrs(), call.decl.map(|decl| decl.attrs).unwrap_or_default()]);
        if returns_twice && !self.assumed.returns_twice {
            self.stop.get_or_insert(Stop::Restart(Assumptions { returns_twice, ..self.assumed }));
        }
        if data.flags.contains(InstFlags::HAS_BUNDLES) {
            self.hand_over("operand-bundle");
        }
        if self.options.branch_protection && call.global.is_none() && call.has_attr(AttrKind::NoCfCheck) {
            self.hand_over("untracked-call");
        }
        let global = call.global.filter(|&global| self.scope.module[global].tls.is_none());
        let request = Request {
            callee: global.map_or(Callee::Indirect, Callee::Global),
            pointer: global.is_none().then_some(call.callee),
            args: call.args(),
            variadic: call.signature().variadic,
            result: (data.ty != Type::VOID).then_some(call.inst),
            pad,
            tail: pad.is_none().then(|| (call.inst, data.tail_kind())),
        };
        let key = (!request.variadic).then(|| self.layout_key(data, attrs));
        self.with_layout(
            key,
            |layout, s| layout.of_call(s.target.abi(), s.scope, call.inst),
            |s, layout| s.emit_call(&request, layout),
        );
        if returns_twice {
            T::mark_landing(self);
        }
    }

    /// Whether a return follows the call, and wants nothing that the callee's own return does not do.
    ///
    /// Front ends of functional languages count on `llc` making such calls jumps, which it does at every level.
    #[inline(never)]
    fn can_return_for_caller(&mut self, call: Inst, callee: &Assignment) -> bool {
        let next = &self.scope.function[self.scope.next_with_code(call.0 + 1)];
        let returned = self.scope.function.operands_of(next).first();
        let own = &mut self.state.calls.own_layout;
        next.opcode == Opcode::Ret
            && returned.is_none_or(|&returned| returned == call.into())
            && self.scope.attrs().function().string("disable-tail-calls") != Some(b"true")
            && own.of_function(self.target.abi(), self.scope).is_ok()
            && own.assignment.can_hand_return_to(callee, returned.is_some())
    }

    #[inline]
    pub(super) fn call_attrs(&mut self, lists: [AttrListId; 2]) -> CallAttrs {
        self.state.calls.attrs.summarize(&self.scope.module.attributes, lists)
    }

    /// Calls a C function with operands as its arguments.
    pub fn call_library(&mut self, libcall: Libcall, result: Option<Inst>, args: &[Value]) {
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.scope.ty(arg)).collect();
        let result_type = result.map_or(Type::VOID, |inst| self.scope.function[inst].ty);
        let callee = Callee::Library(libcall);
        let request = Request { callee, pointer: None, args, variadic: false, result, pad: None, tail: None };
        self.with_layout(
            None,
            |layout, s| layout.of_library_call(s.target.abi(), s.scope.types(), result_type, &types),
            |s, layout| s.emit_call(&request, layout),
        );
    }

    fn emit_call(&mut self, request: &Request, Layout { assignment, registers, .. }: &Layout) {
        let is_in_registers = assignment.stack_size == 0 && assignment.result_pointer.is_none();
        let tail = match request.tail {
            Some((call, TailKind::Tail)) => is_in_registers && self.can_return_for_caller(call, assignment),
            // A variadic `musttail` call passes on the caller's own arguments.
            Some((_, TailKind::MustTail)) if !is_in_registers || request.variadic => {
                return self.hand_over("musttail-with-stack");
            }
            mark => matches!(mark, Some((_, TailKind::MustTail))),
        };
        if request.args.len() != assignment.args.len() {
            return self.fail(Error::invalid("a call has the wrong number of arguments"));
        }
        let frame = &mut self.state.frame;
        frame.has_calls = true;
        if assignment.stack_size != 0 {
            frame.outgoing = frame.outgoing.max(assignment.stack_size);
            frame.outgoing_align = frame.outgoing_align.max(assignment.stack_align);
            self.copy_byval_arguments(request.args, assignment);
        }
        match registers {
            Some(registers) if request.pointer.is_none() => self.pass_in_registers(request.args, registers),
            _ => self.pass_arguments(request.args, request.pointer, assignment),
        }
        let result_home = assignment.result_pointer.zip(request.result).map(|(register, inst)| {
            let ty = self.scope.function[inst].ty;
            let (size, align) = (self.scope.types().store_size(ty), self.scope.types().align(ty));
            // The callee may count on the type's alignment, which a home lacks.
            if align.bytes() > 16 {
                self.hand_over("over-aligned-result");
            }
            let slot = (self.state.frame.temp_slot(size as u32 + 8) + 15) & !15;
            T::load_address(self, register, Self::frame_address(slot));
            slot
        });
        if tail {
            self.state.control.has_left = true;
            self.check_stack_guard();
        }
        self.transfer_to(request.callee, request.variadic.then_some(assignment.vector_regs), tail, request.pad);
        match (request.result, result_home) {
            (Some(inst), Some(slot)) => {
                self.load_value(inst, self.class(self.scope.function[inst].ty), Self::frame_address(slot))
            }
            (Some(inst), None) => self.receive(inst, &assignment.result),
            (None, _) => {}
        }
    }
}

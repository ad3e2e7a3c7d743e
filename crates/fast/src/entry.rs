//! Entering and leaving a function: its arguments, allocas, stack guard and result.

use limpid_lowering::libcalls::Libcall;
use limpid_lowering::abi::{Location, Assignment};
use limpid_lowering::stack_protector;
use limpid_mc::PhysReg;
use limpid_platform::StackGuard;
use limpid_target::Error;

use super::layouts::LayoutKey;
use super::values::Flags;
use super::{Address, Callee, Class, FastTarget, Frame, Kind, Selector, Source};
use limpid_ir::{Align, AttrKind, AttrListId, Block, CallingConv, Inst, InstData, Opcode, Value};

const STACK_ALIGN: Align = Align::from_log2(4);
/// Allocas of up to this size come first, where their offsets are shortest to encode.
const SMALL_ALLOCA: u64 = 16;

impl<T: FastTarget> Selector<'_, T> {
    pub fn frame(&mut self) -> &mut Frame {
        &mut self.state.frame
    }

    /// Runs `emit` with the places of the function's own arguments and result.
    fn with_own_layout(&mut self, emit: impl FnOnce(&mut Self, &Assignment)) {
        let (decl, ty) = (self.scope.decl(), self.scope.module[self.scope.function.id].value_type);
        let attrs = self.call_attrs([decl.attrs, AttrListId::default()]).layout;
        let key = LayoutKey { subtarget: self.target.subtarget_key(), ty, attrs, conv: decl.calling_conv };
        self.with_layout(
            Some(key),
            |layout, s| layout.of_function(s.target.abi(), s.scope),
            |s, layout| emit(s, &layout.assignment),
        );
    }

    pub(super) fn enter(&mut self) {
        let (conv, attrs) = (self.scope.decl().calling_conv, self.scope.attrs().function());
        if !matches!(conv, CallingConv::C | CallingConv::FAST | CallingConv::X86_64_SYSV) {
            return self.hand_over("calling-convention");
        }
        if attrs.has(AttrKind::Naked) || attrs.has(AttrKind::StackAlignment) {
            return self.hand_over("frame-attribute");
        }
        let is_hooked = self.state.hooked.entry(self.scope.attrs().function_id());
        if *is_hooked.or_insert_with(|| limpid_lowering::Hook::is_wanted(attrs)) {
            return self.hand_over("profiling");
        }
        self.place_allocas();
        self.with_own_layout(Self::receive_arguments);
        if let Some(slot) = self.state.frame.stack_guard {
            T::load_stack_guard(self, T::REGISTERS.int_scratch);
            T::store(self, Self::frame_address(slot), 8, T::REGISTERS.int_scratch);
        }
        self.end_instruction();
        self.code.code.prologue_end = self.code.offset();
    }

    fn receive_arguments(&mut self, assignment: &Assignment) {
        if self.scope.signature().variadic {
            self.save_unnamed_arguments(assignment);
        }
        if let Some(register) = assignment.result_pointer.or_else(|| self.sret_register(assignment)) {
            let slot = self.state.frame.new_slot(8);
            T::store(self, Self::frame_address(slot), 8, register);
            self.state.frame.result_pointer = Some(slot);
        }
        for (arg, argument) in self.scope.function.args().zip(&assignment.args) {
            let parts = &assignment.parts[argument.parts.range()];
            match (argument.byval, parts) {
                (Some(copy), _) => self.define_frame_address(arg, T::INCOMING_OFFSET + copy.offset as i32),
                _ if !self.is_used(arg) => {}
                (None, &[part])
                    if let Location::Stack(offset) = part.location
                        && self.class_of(arg.into()).kind != Kind::Memory =>
                {
                    let value = self.value(arg);
                    value.home = T::INCOMING_OFFSET + offset as i32;
                    value.flags |= Flags::IN_HOME;
                }
                (None, _) => self.receive(arg, parts),
            }
        }
    }

    /// The register of the `sret` argument, if the function must return it.
    fn sret_register(&mut self, assignment: &Assignment) -> Option<PhysReg> {
        assignment.returned_pointer?;
        let attrs = self.scope.attrs();
        let index = (0..assignment.args.len()).find(|&index| attrs.param(index).has(AttrKind::StructRet))?;
        let Location::Reg(register) = assignment.parts_of(index).first()?.location else {
            self.hand_over("calling-convention");
            return None;
        };
        Some(register)
    }

    /// The size of an alloca that has a constant count.
    #[inline(always)]
    fn alloca_size(&self, data: &InstData) -> Option<u64> {
        let count = self.scope.as_int(self.scope.function.operands_of(data)[0])?;
        let ty = &self.scope.types()[data.source_type];
        ty.sized.then(|| ty.alloc_size.saturating_mul(count))
    }

    /// Gives each static alloca its offset. An over-aligned one gets room to be aligned at run time.
    fn place_allocas(&mut self) {
        let guarded = stack_protector::is_needed(self.scope);
        if guarded {
            if self.options.platform.stack_guard == StackGuard::OpenBsd {
                self.hand_over("stack-guard");
            }
            self.state.frame.stack_guard = Some(self.state.frame.reserve(8, Align::from_log2(3)));
        }
        let (function, mut later) = (self.scope.function, std::mem::take(&mut self.state.later_allocas));
        let entry = function.block_range(Block::ENTRY);
        for (index, data) in entry.clone().zip(&function.insts[entry.start as usize..entry.end as usize]) {
            if data.opcode == Opcode::Alloca
                && let Some(size) = self.alloca_size(data)
            {
                let early = !guarded && size <= SMALL_ALLOCA;
                if early { self.place_alloca(Inst(index), data.align(), size) } else { later.push((Inst(index), size)) }
            }
        }
        if guarded {
            stack_protector::find_exposures(self.scope, &mut self.state.exposures);
            later.sort_by_key(|(inst, _)| std::cmp::Reverse(self.state.exposures[inst.0 as usize]));
        }
        for (inst, size) in later.drain(..) {
            self.place_alloca(inst, function[inst].align(), size);
        }
        self.state.later_allocas = later;
    }

    #[inline(always)]
    fn place_alloca(&mut self, inst: Inst, align: Align, size: u64) {
        if align <= STACK_ALIGN {
            let offset = self.state.frame.reserve(size.max(1), align);
            self.define_frame_address(inst, offset);
        } else {
            let slack = align.bytes() - STACK_ALIGN.bytes();
            let offset = self.state.frame.reserve(size.max(1).saturating_add(slack), STACK_ALIGN);
            self.value(inst).home = offset.wrapping_add(slack as i32);
        }
    }

    #[inline]
    pub(super) fn alloca(&mut self, inst: Inst, data: &InstData, count: Value) {
        if !self.scope.types()[data.source_type].sized {
            self.fail(Error::unsupported("an alloca of a type that has no fixed size"));
        } else if !self.value(inst).flags.contains(Flags::FRAME_ADDRESS) {
            self.compute_alloca(inst, data, count);
        }
    }

    #[inline(never)]
    fn compute_alloca(&mut self, inst: Inst, data: &InstData, count: Value) {
        let register;
        if self.state.control.position == 0 && self.alloca_size(data).is_some() {
            register = self.temp(Kind::Int);
            let highest = Self::frame_address(self.value(inst).home);
            T::load_address(self, register, highest);
            T::align_down(self, register, data.align());
        } else {
            let class = self.class_of(count);
            if class.kind != Kind::Int {
                return self.hand_over("wide-integer");
            }
            register = self.take_extended(count, class, false, 8);
            T::multiply_imm(self, register, self.scope.types().alloc_size(data.source_type));
            (self.state.frame.has_dynamic_allocas, self.state.frame.has_calls) = (true, true);
            T::grow_stack(self, register, data.align().max(STACK_ALIGN), self.assumed.outgoing as i32);
        }
        self.define(inst, register, false);
    }

    /// Uses no register but the integer scratch one, unless the guard has been overwritten.
    #[inline]
    pub(super) fn check_stack_guard(&mut self) {
        if let Some(slot) = self.state.frame.stack_guard {
            self.state.frame.has_calls = true;
            let cond = T::stack_guard_differs(self, slot);
            self.only_if(cond, |s| T::call(s, Callee::Library(Libcall::StackCheckFail), None, false));
        }
    }

    #[inline(always)]
    pub(super) fn check_stack_guard_before(&mut self, call: Inst) {
        if self.state.frame.stack_guard.is_some() && stack_protector::throws(self.scope, call) {
            self.check_stack_guard();
        }
    }

    pub(super) fn ret(&mut self, value: Option<Value>) {
        if self.state.control.has_left {
            return;
        }
        if value.is_some() || self.state.frame.result_pointer.is_some() {
            self.with_own_layout(|s, assignment| s.send_result(value, assignment));
        }
        self.check_stack_guard();
        T::ret(self);
    }

    fn send_result(&mut self, value: Option<Value>, assignment: &Assignment) {
        let pointer = self.state.frame.result_pointer.map(Source::Frame);
        match (value, pointer.filter(|_| assignment.result_pointer.is_some())) {
            (Some(value), Some(pointer)) => {
                let register = self.temp(Kind::Int);
                self.load_source(register, pointer, Class::WORD);
                self.store_value(Address::at(register, 0), value);
            }
            (Some(value), None) if self.is_passed_as_bytes(value, &assignment.result) => {
                let home = self.take_memory(value);
                // The first part on the x87 stack must be pushed last.
                for part in assignment.result.iter().rev() {
                    self.send(part, Source::Frame(home.wrapping_add_unsigned(part.piece.offset)));
                }
            }
            (Some(value), None) => {
                let source = self.take(value);
                assignment.result.iter().for_each(|part| self.send(part, source));
            }
            (None, _) => {}
        }
        if let Some((register, pointer)) = assignment.returned_pointer.zip(pointer) {
            self.load_source(register, pointer, Class::WORD);
        }
    }
}

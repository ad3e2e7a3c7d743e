//! Calls: arguments to their places, the call, and the result from its places.

use super::call_attrs::{CallAttrs, Summaries};
use super::registers::members;
use super::selector::{Assumptions, Stop};
use super::{Address, Class, FastTarget, Kind, Selected, Selector, Source};
use crate::Error;
use crate::abi::{CallLayout, Extension, Param, Part, PartKind, Place, Places, Signature};
use crate::mc::PhysReg;
use limpid_ir::{
    AttrKind, AttrListId, Call, CallingConv, GlobalId, Inst, InstData, InstFlags, Opcode, TailKind, Type, Types, Value,
};
use limpid_object::{CallSite, PadId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Global(GlobalId),
    Library(&'static str),
    /// The address is in the target's `call_target` register.
    Indirect,
}

/// All that the layout of a call or definition with a fixed number of arguments depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct LayoutKey {
    pub subtarget: u64,
    pub ty: Type,
    /// [`CallAttrs::layout`].
    pub attrs: u64,
    pub conv: CallingConv,
}

impl Hash for LayoutKey {
    /// Few keys differ only in what this leaves out.
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.attrs ^ u64::from(self.ty.0).rotate_left(10));
    }
}

/// Where a call's arguments and result go.
pub(super) struct Layout {
    pub places: Places,
    /// Each argument's register and class, if each goes whole and unextended into one.
    registers: Option<SmallVec<[(PhysReg, Class); MAX_PLAIN_ARGUMENTS]>>,
    /// Those registers and the result's are all that there is to a call.
    is_plain: bool,
}

const MAX_PLAIN_ARGUMENTS: usize = 8;

impl Layout {
    fn new(types: &Types, signature: &Signature, places: Places) -> Layout {
        let register = |(index, param): (usize, &Param)| match (places.parts_of(index), Class::of(types, param.ty)) {
            (&[Part { place: Place::Reg(register), extension: Extension::None, .. }], class)
                if class.kind != Kind::Memory && index < MAX_PLAIN_ARGUMENTS =>
            {
                Some((register, class))
            }
            _ => None,
        };
        let registers: Option<SmallVec<_>> = signature.params.iter().enumerate().map(register).collect();
        let is_plain =
            registers.is_some() && !signature.variadic && places.stack_size == 0 && places.result_pointer.is_none();
        Layout { places, registers, is_plain }
    }
}

/// Layouts are memoised, since a module calls few signatures many times.
#[derive(Default)]
pub(super) struct Layouts {
    known: FxHashMap<LayoutKey, Layout>,
    latest: CallLayout,
    /// The last that had no key.
    passing: Option<Layout>,
}

#[derive(Default)]
pub(super) struct CallState {
    /// Taken out while a call is emitted.
    pub layouts: Option<Box<Layouts>>,
    attrs: Summaries,
    sources: Vec<Source>,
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
    /// `Tail` if it is to be a jump where the arguments' places allow.
    tail: TailKind,
}

impl<'a, T: FastTarget> Selector<'a, T> {
    #[inline(always)]
    pub(super) fn call(&mut self, inst: Inst, data: &'a InstData, operands: &[Value]) -> Selected {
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
        if let Some(Layout { places, registers: Some(registers), .. }) = layout {
            self.state.frame.has_calls = true;
            self.pass_in_registers(args, registers);
            self.transfer_to(Callee::Global(id), None, false, pad);
            if data.ty != Type::VOID {
                self.receive(inst, &places.result);
            }
        }
        let is_done = layout.is_some();
        self.state.calls.layouts = Some(layouts);
        is_done
    }

    #[inline(always)]
    fn layout_key(&self, call: &InstData, attrs: u64) -> LayoutKey {
        LayoutKey { subtarget: self.target.subtarget_key(), ty: call.source_type, attrs, conv: call.calling_conv }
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
        let global = call.global.filter(|&global| self.scope.module[global].tls.is_none());
        let request = Request {
            callee: global.map_or(Callee::Indirect, Callee::Global),
            pointer: global.is_none().then_some(call.callee),
            args: call.args(),
            variadic: call.signature().variadic,
            result: (data.ty != Type::VOID).then_some(call.inst),
            pad,
            tail: match data.tail_kind() {
                TailKind::MustTail if pad.is_none() => TailKind::MustTail,
                TailKind::Tail if pad.is_none() && self.can_return_for_caller(call, data) => TailKind::Tail,
                _ => TailKind::None,
            },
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
    fn can_return_for_caller(&self, call: Call, data: &InstData) -> bool {
        let (next, own) = (&self.scope.function[self.scope.next_with_code(call.inst.0 + 1)], self.scope.attrs());
        let is_scalar = self.class(data.ty).kind != Kind::Memory;
        let extends_alike = |kind| !own.result().has(kind) || call.site_attrs().result().has(kind);
        next.opcode == Opcode::Ret
            && match self.scope.function.operands_of(next).first() {
                Some(&returned) => {
                    returned == call.inst.into()
                        && (is_scalar || data.calling_conv == self.scope.decl().calling_conv)
                        && [AttrKind::ZExt, AttrKind::SExt].into_iter().all(extends_alike)
                }
                None => is_scalar || data.ty == Type::VOID,
            }
            && self.state.frame.result_pointer.is_none()
            && own.function().string("disable-tail-calls") != Some(b"true")
    }

    #[inline]
    pub(super) fn call_attrs(&mut self, lists: [AttrListId; 2]) -> CallAttrs {
        self.state.calls.attrs.summarize(&self.scope.module.attributes, lists)
    }

    /// Calls a C function with operands as its arguments.
    pub fn call_library(&mut self, name: &'static str, result: Option<Inst>, args: &[Value]) {
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.scope.ty(arg)).collect();
        let result_type = result.map_or(Type::VOID, |inst| self.scope.function[inst].ty);
        let callee = Callee::Library(name);
        let request = Request { callee, pointer: None, args, variadic: false, result, pad: None, tail: TailKind::None };
        self.with_layout(
            None,
            |layout, s| layout.of_library_call(s.target.abi(), s.scope.types(), result_type, &types),
            |s, layout| s.emit_call(&request, layout),
        );
    }

    /// Runs `emit` with the layout that is memoised under `key`, or else that `compute` gives.
    #[inline(always)]
    pub(super) fn with_layout(
        &mut self,
        key: Option<LayoutKey>,
        compute: impl FnOnce(&mut CallLayout, &Self) -> Result<(), Error>,
        emit: impl FnOnce(&mut Self, &Layout),
    ) {
        let mut layouts = self.state.calls.layouts.take().unwrap_or_default();
        let layout = match key.and_then(|key| layouts.known.get(&key)) {
            None => self.add_layout(&mut layouts, key, compute),
            known => known,
        };
        if let Some(layout) = layout {
            emit(self, layout);
        }
        self.state.calls.layouts = Some(layouts);
    }

    #[inline(never)]
    fn add_layout<'l>(
        &mut self,
        layouts: &'l mut Layouts,
        key: Option<LayoutKey>,
        compute: impl FnOnce(&mut CallLayout, &Self) -> Result<(), Error>,
    ) -> Option<&'l Layout> {
        if let Some(old) = layouts.passing.take() {
            layouts.latest.places = old.places;
        }
        compute(&mut layouts.latest, self).map_err(|error| self.fail(error)).ok()?;
        if !Self::is_ordinary(&layouts.latest.places) {
            self.hand_over("calling-convention");
            return None;
        }
        let CallLayout { signature, places } = &mut layouts.latest;
        let layout = Layout::new(self.scope.types(), signature, std::mem::take(places));
        Some(match key {
            Some(key) => layouts.known.entry(key).or_insert(layout),
            None => layouts.passing.insert(layout),
        })
    }

    /// Whether only the usual registers are used or changed, and the caller removes the arguments.
    fn is_ordinary(places: &Places) -> bool {
        let usable = (T::REGISTERS.int | T::REGISTERS.vector) & !(1 << T::REGISTERS.call_target.0);
        let is_usual = |part: &Part| !matches!(part.place, Place::Reg(register) if usable >> register.0 & 1 == 0);
        places.callee_pops == 0
            && !places.has_indirect_arguments()
            && !places.joins_registers
            && places.parts.iter().chain(&places.result).all(|part| is_usual(part) && !part.has_wider_lanes())
            && T::REGISTERS.pinnable.iter().all(|&register| places.preserved.contains(register))
    }

    fn emit_call(&mut self, request: &Request, Layout { places, registers, .. }: &Layout) {
        let tail = request.tail != TailKind::None && places.stack_size == 0 && places.result_pointer.is_none();
        // A variadic `musttail` call passes on the caller's own arguments.
        if request.tail == TailKind::MustTail && (!tail || request.variadic) {
            return self.hand_over("musttail-with-stack");
        }
        if request.args.len() != places.args.len() {
            return self.fail(Error::invalid("a call has the wrong number of arguments"));
        }
        let frame = &mut self.state.frame;
        frame.has_calls = true;
        if places.stack_size != 0 {
            frame.outgoing = frame.outgoing.max(places.stack_size);
            frame.outgoing_align = frame.outgoing_align.max(places.stack_align);
            self.copy_byval_arguments(request.args, places);
        }
        match registers {
            Some(registers) if request.pointer.is_none() => self.pass_in_registers(request.args, registers),
            _ => self.pass_arguments(request, places),
        }
        let result_home = places.result_pointer.zip(request.result).map(|(register, inst)| {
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
        self.transfer_to(request.callee, request.variadic.then_some(places.vector_regs), tail, request.pad);
        match (request.result, result_home) {
            (Some(inst), Some(slot)) => {
                self.load_value(inst, self.class(self.scope.function[inst].ty), Self::frame_address(slot))
            }
            (Some(inst), None) => self.receive(inst, &places.result),
            (None, _) => {}
        }
    }

    fn copy_byval_arguments(&mut self, args: &[Value], places: &Places) {
        for (&arg, copy) in args.iter().zip(&places.args).filter_map(|(arg, place)| Some((arg, place.byval?))) {
            let from = self.take_address(arg);
            self.copy_bytes(Address::at(T::REGISTERS.stack, copy.offset as i32), from, copy.size);
            self.state.registers.locked = 0;
        }
    }

    /// What [`Self::pass_arguments`] comes to for most calls.
    #[inline(always)]
    pub(super) fn pass_in_registers(&mut self, args: &[Value], registers: &[(PhysReg, Class)]) {
        // With no value in a register that a call changes, each argument can go straight to its own.
        if self.state.registers.occupied == 0 {
            for (&arg, &(to, class)) in args.iter().zip(registers) {
                let source = self.take(arg);
                self.load_source(to, source, class);
            }
        } else {
            self.shuffle_into_registers(args, registers);
        }
    }

    #[inline(never)]
    fn shuffle_into_registers(&mut self, args: &[Value], registers: &[(PhysReg, Class)]) {
        let (mut sources, mut moves) = ([Source::Imm(0); MAX_PLAIN_ARGUMENTS], Moves::default());
        for ((&arg, &(to, _)), source) in args.iter().zip(registers).zip(&mut sources) {
            *source = self.take(arg);
            if let Source::Reg(from) = source {
                moves.add(to, std::mem::replace(from, to));
            }
        }
        self.spill_all();
        self.emit_moves(&mut moves);
        for (&(to, class), &source) in registers.iter().zip(&sources) {
            self.load_source(to, source, class);
        }
    }

    /// Takes the arguments, saves what outlives the call, and fills the argument registers and slots.
    #[inline(never)]
    fn pass_arguments(&mut self, request: &Request, places: &Places) {
        let mut sources = std::mem::take(&mut self.state.calls.sources);
        sources.clear();
        let mut moves = Moves::default();
        for (&arg, place) in request.args.iter().zip(&places.args) {
            let parts = &places.parts[place.parts.range()];
            if parts.is_empty() {
                continue;
            }
            let whole =
                if self.is_passed_as_bytes(arg, parts) { Source::Frame(self.take_memory(arg)) } else { self.take(arg) };
            for part in parts {
                let source = match (whole, part.place) {
                    (Source::Frame(home), _) => Source::Frame(home.wrapping_add_unsigned(part.piece.offset)),
                    (Source::Reg(from), Place::Reg(to)) => {
                        moves.add(to, from);
                        Source::Reg(to)
                    }
                    _ => whole,
                };
                if !matches!(part.place, Place::Reg(_)) {
                    self.send(part, source);
                }
                sources.push(source);
            }
        }
        let mut pointer = request.pointer.map(|pointer| self.take(pointer));
        if let Some(Source::Reg(from)) = pointer.take_if(|source| matches!(source, Source::Reg(_))) {
            moves.add(T::REGISTERS.call_target, from);
        }
        self.spill_all();
        self.emit_moves(&mut moves);
        for (part, &source) in places.parts.iter().zip(&sources) {
            if matches!(part.place, Place::Reg(_)) {
                self.send(part, source);
            }
        }
        if let Some(source) = pointer {
            self.load_source(T::REGISTERS.call_target, source, Class::WORD);
        }
        self.state.calls.sources = sources;
    }

    /// Whether the parts of an argument or result are to be read from its home.
    #[inline]
    pub(super) fn is_passed_as_bytes(&mut self, value: Value, parts: &[Part]) -> bool {
        self.class_of(value).kind == Kind::Memory
            && self.vector_register(value).and_then(|_| self.passing_register(self.scope.ty(value), parts)).is_none()
    }

    /// Performs register copies as if at once.
    #[inline(always)]
    fn emit_moves(&mut self, moves: &mut Moves) {
        match members(moves.pending).next() {
            None => {}
            Some(only) if moves.pending == 1 << only.0 => T::copy(self, only, moves.from[only.index()]),
            Some(_) => self.emit_several_moves(moves),
        }
    }

    fn emit_several_moves(&mut self, moves: &mut Moves) {
        while moves.pending != 0 {
            let read = members(moves.pending).fold(0u64, |read, to| read | 1 << moves.from[to.index()].0);
            let ready = moves.pending & !read;
            for to in members(ready) {
                T::copy(self, to, moves.from[to.index()]);
            }
            moves.pending &= !ready;
            // Only cycles are left: open one through a scratch register.
            if let (0, Some(first)) = (ready, members(moves.pending).next()) {
                let is_int = T::REGISTERS.int >> first.0 & 1 != 0;
                let scratch = if is_int { T::REGISTERS.int_scratch } else { T::REGISTERS.vector_scratch };
                T::copy(self, scratch, first);
                moves.from.iter_mut().filter(|from| **from == first).for_each(|from| *from = scratch);
            }
        }
    }

    /// Puts one part in its place, using no other register than the scratch ones.
    #[inline]
    pub(super) fn send(&mut self, part: &Part, source: Source) {
        let size = part.piece.size.next_power_of_two();
        let is_int = part.piece.kind == PartKind::Int;
        let class = Class { kind: if is_int { Kind::Int } else { Kind::Float }, size, bits: part.piece.bits };
        let extension = part.extension != Extension::None;
        let (signed, extended_size) = (part.extension == Extension::Sign, part.extended_size.max(4));
        match (part.place, source) {
            (Place::Reg(to), _) if extension => self.load_extended(to, source, class, signed, extended_size),
            (Place::Reg(to), _) => {
                self.load_source(to, source, Class { size: size.max(2 - u8::from(is_int)), ..class })
            }
            (Place::Stack(offset), _) => {
                let (to, scratch) = (Address::at(T::REGISTERS.stack, offset as i32), T::REGISTERS.int_scratch);
                match source {
                    _ if extension => {
                        self.load_extended(scratch, source, class, signed, extended_size);
                        T::store(self, to, extended_size, scratch);
                    }
                    Source::Frame(from) => self.copy_bytes(to, Self::frame_address(from), size.into()),
                    _ => self.store_source(to, source, class),
                }
            }
            (_, Source::Frame(from)) => T::send_special(self, part, Self::frame_address(from)),
            _ => unreachable!("only a value in memory has a special part"),
        }
    }

    /// Defines an argument or a call's result from its parts.
    #[inline(always)]
    pub(super) fn receive(&mut self, inst: Inst, parts: &[Part]) {
        let class = self.class(self.scope.function[inst].ty);
        match parts {
            [Part { place: Place::Reg(register), .. }, ..] if class.kind != Kind::Memory => {
                self.define(inst, *register, false)
            }
            _ => self.receive_in_memory(inst, parts),
        }
    }

    #[inline(never)]
    fn receive_in_memory(&mut self, inst: Inst, parts: &[Part]) {
        if let Some(register) = self.passing_register(self.scope.function[inst].ty, parts) {
            return self.define_vector(inst, register);
        }
        let home = Self::frame_address(self.define_memory(inst));
        for part in parts {
            let (to, size, bits) = (home.plus(part.piece.offset), u32::from(part.piece.size), part.piece.bits);
            // In memory, the bits above an odd width are zero.
            let is_odd = bits % 8 != 0;
            let scratch = T::REGISTERS.int_scratch;
            match part.place {
                Place::Reg(register) => {
                    if is_odd {
                        T::extend(self, register, Source::Reg(register), Class::int(bits), false, 8);
                    }
                    self.store_register(to, size, register);
                }
                Place::Stack(offset) => {
                    let from = T::INCOMING_OFFSET + offset as i32;
                    if is_odd {
                        T::extend(self, scratch, Source::Frame(from), Class::int(bits), false, 8);
                        self.store_register(to, size, scratch);
                    } else {
                        self.copy_bytes(to, Self::frame_address(from), size);
                    }
                }
                Place::X87(_) => T::receive_special(self, part, to),
            }
        }
    }
}

/// Copies between registers that have not been made yet.
struct Moves {
    /// The registers that are still to be written.
    pending: u64,
    from: [PhysReg; 64],
}

impl Default for Moves {
    fn default() -> Moves {
        Moves { pending: 0, from: [PhysReg(0); 64] }
    }
}

impl Moves {
    #[inline]
    fn add(&mut self, to: PhysReg, from: PhysReg) {
        self.pending |= u64::from(to != from) << to.0;
        self.from[to.index()] = from;
    }
}

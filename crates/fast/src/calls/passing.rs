//! Arguments and results on their way to and from the locations that a layout gives them.

use limpid_ir::{Inst, Value};
use limpid_lowering::abi::{Assignment, Extension, Location, Part, PartKind};
use limpid_mc::PhysReg;

use super::layouts::MAX_PLAIN_ARGUMENTS;
use crate::class::{Class, Kind};
use crate::operands::Address;
use crate::registers::members;
use crate::selector::Selector;
use crate::target::FastTarget;
use crate::values::Source;
use crate::{address, bytes, vectors};

pub fn copy_byval_arguments<T: FastTarget>(s: &mut Selector<T>, args: &[Value], assignment: &Assignment) {
    for (&arg, copy) in args.iter().zip(&assignment.args).filter_map(|(arg, location)| Some((arg, location.byval?))) {
        let from = address::take_address(s, arg);
        bytes::copy_bytes(s, Address::at(T::REGISTERS.stack, copy.offset as i32), from, copy.size);
        s.state.registers.unlock_all();
    }
}

/// What [`pass_arguments`] comes to for most calls.
#[inline(always)]
pub fn pass_in_registers<T: FastTarget>(s: &mut Selector<T>, args: &[Value], registers: &[(PhysReg, Class)]) {
    // With no value in a register that a call changes, each argument can go straight to its own.
    if s.state.registers.is_empty() {
        for (&arg, &(to, class)) in args.iter().zip(registers) {
            let source = s.take(arg);
            s.load_source(to, source, class);
        }
    } else {
        shuffle_into_registers(s, args, registers);
    }
}

#[inline(never)]
fn shuffle_into_registers<T: FastTarget>(s: &mut Selector<T>, args: &[Value], registers: &[(PhysReg, Class)]) {
    let mut sources = [Source::Imm(0); MAX_PLAIN_ARGUMENTS];
    let mut moves = Moves::default();
    for ((&arg, &(to, _)), source) in args.iter().zip(registers).zip(&mut sources) {
        *source = s.take(arg);
        if let Source::Reg(from) = source {
            moves.add(to, std::mem::replace(from, to));
        }
    }
    s.spill_all();
    emit_moves(s, &mut moves);
    for (&(to, class), &source) in registers.iter().zip(&sources) {
        s.load_source(to, source, class);
    }
}

/// Takes the arguments, saves what outlives the call, and fills the argument registers and slots.
/// `pointer` is the callee's address, if the call is indirect.
#[inline(never)]
pub fn pass_arguments<T: FastTarget>(
    s: &mut Selector<T>,
    sources: &mut Vec<Source>,
    args: &[Value],
    pointer: Option<Value>,
    assignment: &Assignment,
) {
    sources.clear();
    let mut moves = Moves::default();
    for (&arg, location) in args.iter().zip(&assignment.args) {
        let parts = &assignment.parts[location.parts.range()];
        if parts.is_empty() {
            continue;
        }
        let whole =
            if is_passed_as_bytes(s, arg, parts) { Source::Frame(bytes::take_memory(s, arg)) } else { s.take(arg) };
        for part in parts {
            let source = match (whole, part.location) {
                (Source::Frame(home), _) => Source::Frame(home.wrapping_add_unsigned(part.piece.offset)),
                (Source::Reg(from), Location::Reg(to)) => {
                    moves.add(to, from);
                    Source::Reg(to)
                }
                _ => whole,
            };
            if !matches!(part.location, Location::Reg(_)) {
                send(s, part, source);
            }
            sources.push(source);
        }
    }
    let mut pointer = pointer.map(|pointer| s.take(pointer));
    if let Some(Source::Reg(from)) = pointer.take_if(|source| matches!(source, Source::Reg(_))) {
        moves.add(T::REGISTERS.call_target, from);
    }
    s.spill_all();
    emit_moves(s, &mut moves);
    for (part, &source) in assignment.parts.iter().zip(&*sources) {
        if matches!(part.location, Location::Reg(_)) {
            send(s, part, source);
        }
    }
    if let Some(source) = pointer {
        s.load_source(T::REGISTERS.call_target, source, Class::WORD);
    }
}

/// Whether the parts of an argument or result are to be read from its home.
#[inline]
pub fn is_passed_as_bytes<T: FastTarget>(s: &mut Selector<T>, value: Value, parts: &[Part]) -> bool {
    s.class_of(value).kind == Kind::Memory
        && vectors::vector_register(s, value)
            .and_then(|_| vectors::passing_register(s, s.scope.ty(value), parts))
            .is_none()
}

/// Performs register copies as if at once.
#[inline(always)]
fn emit_moves<T: FastTarget>(s: &mut Selector<T>, moves: &mut Moves) {
    match members(moves.pending).next() {
        None => {}
        Some(only) if moves.pending == 1 << only.0 => T::copy(s, only, moves.from[only.index()]),
        Some(_) => emit_several_moves(s, moves),
    }
}

fn emit_several_moves<T: FastTarget>(s: &mut Selector<T>, moves: &mut Moves) {
    while moves.pending != 0 {
        let read = members(moves.pending).fold(0u64, |read, to| read | 1 << moves.from[to.index()].0);
        let ready = moves.pending & !read;
        for to in members(ready) {
            T::copy(s, to, moves.from[to.index()]);
        }
        moves.pending &= !ready;
        // Only cycles are left: open one through a scratch register.
        if let (0, Some(first)) = (ready, members(moves.pending).next()) {
            let is_int = T::REGISTERS.int >> first.0 & 1 != 0;
            let scratch = if is_int { T::REGISTERS.int_scratch } else { T::REGISTERS.vector_scratch };
            T::copy(s, scratch, first);
            moves.from.iter_mut().filter(|from| **from == first).for_each(|from| *from = scratch);
        }
    }
}

/// Puts one part in its location, using no other register than the scratch ones.
#[inline]
pub fn send<T: FastTarget>(s: &mut Selector<T>, part: &Part, source: Source) {
    let size = part.piece.size.next_power_of_two();
    let is_int = part.piece.kind == PartKind::Int;
    let class = Class { kind: if is_int { Kind::Int } else { Kind::Float }, size, bits: part.piece.bits };
    let extension = part.extension != Extension::None;
    let signed = part.extension == Extension::Sign;
    let extended_size = part.extended_size.max(4);
    match (part.location, source) {
        (Location::Reg(to), _) if extension => s.load_extended(to, source, class, signed, extended_size),
        (Location::Reg(to), _) => s.load_source(to, source, Class { size: size.max(2 - u8::from(is_int)), ..class }),
        (Location::Stack(offset), _) => {
            let to = Address::at(T::REGISTERS.stack, offset as i32);
            let scratch = T::REGISTERS.int_scratch;
            match source {
                _ if extension => {
                    s.load_extended(scratch, source, class, signed, extended_size);
                    T::store(s, to, extended_size, scratch);
                }
                Source::Frame(from) => bytes::copy_bytes(s, to, T::frame_address(from), size.into()),
                _ => s.store_source(to, source, class),
            }
        }
        (_, Source::Frame(from)) => T::send_special(s, part, T::frame_address(from)),
        _ => unreachable!("only a value in memory has a special part"),
    }
}

/// Defines an argument or a call's result from its parts.
#[inline(always)]
pub fn receive<T: FastTarget>(s: &mut Selector<T>, inst: Inst, parts: &[Part]) {
    let class = s.class(s.scope.function[inst].ty);
    match parts {
        [Part { location: Location::Reg(register), .. }, ..] if class.kind != Kind::Memory => {
            s.define(inst, *register, false)
        }
        _ => receive_in_memory(s, inst, parts),
    }
}

#[inline(never)]
fn receive_in_memory<T: FastTarget>(s: &mut Selector<T>, inst: Inst, parts: &[Part]) {
    if let Some(register) = vectors::passing_register(s, s.scope.function[inst].ty, parts) {
        return vectors::define_vector(s, inst, register);
    }
    let home = T::frame_address(s.define_memory(inst));
    for part in parts {
        let to = home.plus(part.piece.offset);
        let size = u32::from(part.piece.size);
        let bits = part.piece.bits;
        // In memory, the bits above an odd width are zero.
        let is_odd = bits % 8 != 0;
        let scratch = T::REGISTERS.int_scratch;
        match part.location {
            Location::Reg(register) => {
                if is_odd {
                    T::extend(s, register, Source::Reg(register), Class::int(bits), false, 8);
                }
                bytes::store_register(s, to, size, register);
            }
            Location::Stack(offset) => {
                let from = T::INCOMING_OFFSET + offset as i32;
                if is_odd {
                    T::extend(s, scratch, Source::Frame(from), Class::int(bits), false, 8);
                    bytes::store_register(s, to, size, scratch);
                } else {
                    bytes::copy_bytes(s, to, T::frame_address(from), size);
                }
            }
            Location::Special(_) => T::receive_special(s, part, to),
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

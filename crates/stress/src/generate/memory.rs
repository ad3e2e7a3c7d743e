//! Pointers, and accesses that overlap each other: in globals, in slots, and on a stack that grows and shrinks.

use super::Builder;
use crate::program::{Flags, Initial, Op, Var};
use crate::value::{Scalar, Type};

#[derive(Clone, Copy)]
pub struct Pointer {
    pub var: Var,
    /// So many bytes from it on are sure to be there.
    pub room: usize,
    pub align: usize,
    pub is_writable: bool,
}

impl Builder<'_> {
    pub(super) fn slot(&mut self, size: usize, is_scoped: bool) -> Pointer {
        let align = self.pick(&[1, 4, 8, 8, 8, 16, 16, 16, 16, 16, 32, 64]);
        let var = self.variable(Type::POINTER, Initial::Slot { size, align, is_scoped });
        Pointer { var, room: size, align, is_writable: true }
    }

    fn slot_size(&mut self) -> usize {
        self.pick(&[4, 8, 8, 16, 16, 24, 32, 40, 64, 100, 160, 300])
    }

    /// Gives new memory its contents, and lets later statements use it.
    fn fill(&mut self, pointer: Pointer) {
        let size = self.size(Type::I64, pointer.room);
        let (name, source) = match self.chance(75) {
            true => ("memcpy", self.address(pointer.room, false).var),
            false => ("memset", self.operand(Type::I8, 50)),
        };
        self.emit(Op::Bytes(name), &[], &[pointer.var, source, size], Flags::empty(), 16);
        self.pointers.push(pointer);
    }

    pub(super) fn filled_slot(&mut self) {
        let size = self.slot_size();
        let slot = self.slot(size, false);
        self.fill(slot);
    }

    /// A pointer with at least `size` bytes of room, if there is one; else the table or `@memory`.
    pub(super) fn base(&mut self, size: usize, writes: bool) -> Pointer {
        let fits = |pointer: &&Pointer| pointer.room >= size && (pointer.is_writable || !writes);
        let found: Vec<Pointer> = self.pointers.iter().filter(fits).copied().collect();
        match found.last() {
            Some(&newest) if self.chance(40) => newest,
            Some(_) => self.pick(&found),
            None => self.pointers[usize::from(!writes)],
        }
    }

    pub(super) fn offset(&mut self, base: Var, index: Var, stride: usize) -> Var {
        let flags = self.promises(Flags::INBOUNDS | Flags::NUW);
        self.flagged(Op::Offset(stride), Type::POINTER, &[base, index], flags)
    }

    pub(super) fn address(&mut self, size: usize, writes: bool) -> Pointer {
        let base = self.base(size, writes);
        let spare = base.room.saturating_sub(size);
        let (var, reach, step) = match self.rng.u8(..10) {
            0..3 => return base,
            3 => {
                let (other, condition) = (self.base(size, writes), self.condition(Type::I1));
                let var = self.compute(Op::Select, Type::POINTER, &[condition, base.var, other.var]);
                let is_writable = base.is_writable && other.is_writable;
                return Pointer {
                    var,
                    room: base.room.min(other.room),
                    align: base.align.min(other.align),
                    is_writable,
                };
            }
            4 | 5 => {
                let stride = self.pick(&[1, 1, 2, 4, 8, 3, 12, 16]);
                let (count, ty) =
                    ((spare / stride + 1).min(8), self.pick(&[Type::I64, Type::I64, Type::I32, Type::I8]));
                let mut index = self.below(ty, count as u32, 0);
                if ty != Type::I64 && self.chance(70) {
                    index = self.cast(index, Scalar::Int(64));
                }
                (self.offset(base.var, index, stride), (count - 1) * stride, stride)
            }
            _ => {
                let unit = self.pick(&[1, size.next_power_of_two().min(16), 4]);
                let bytes = self.rng.usize(..=spare.min(40)) / unit * unit;
                let index = self.size(Type::I64, bytes);
                (self.offset(base.var, index, 1), bytes, bytes)
            }
        };
        let pointer =
            Pointer { var, room: base.room - reach, align: 1 << (base.align | step).trailing_zeros(), ..base };
        if self.chance(50) {
            self.pointers.push(pointer);
        }
        pointer
    }

    fn access_flags(&mut self) -> (Flags, usize) {
        (if self.chance(5) { Flags::VOLATILE } else { Flags::empty() }, self.pick(&[1, 8, 32, 32]))
    }

    pub(super) fn load_from(&mut self, ty: Type, pointer: Var) -> Var {
        let (result, (flags, align)) = (self.temporary(ty), self.access_flags());
        self.emit(Op::Load, &[result], &[pointer], flags, align);
        result
    }

    pub(super) fn store_to(&mut self, value: Var, pointer: Var) {
        let (flags, align) = self.access_flags();
        self.emit(Op::Store, &[], &[value, pointer], flags, align);
    }

    pub(super) fn load(&mut self, ty: Type) -> Var {
        let pointer = self.address(ty.bytes(), false);
        self.load_from(ty, pointer.var)
    }

    /// Some statements, one level down.
    pub(super) fn nested(&mut self, most: usize) {
        self.depth += 1;
        let count = self.rng.usize(..=most);
        self.statements(count);
        self.depth -= 1;
    }

    pub(super) fn access(&mut self, ty: Type) {
        let result = match self.rng.u8(..12) {
            _ if !ty.has_plain_bytes() => self.local_variable(ty),
            0 => self.local_variable(ty),
            1 if self.depth < 3 => return self.pointer_through_memory(),
            2 if ty.is_vector() => return self.masked_access(ty),
            2 | 3 if ty.is_int() && ty.bits() <= 64 => return self.neighbours(ty.element()),
            4 => {
                let pointer = self.address(ty.bytes(), true).var;
                let old = self.load_from(ty, pointer);
                let (other, name) = (self.operand(ty, 50), self.pick(&["add", "sub", "and", "or", "xor"]));
                let new = self.promising(if ty.is_int() { name } else { "fadd" }, old, other);
                self.store_to(new, pointer);
                if self.chance(70) {
                    return;
                }
                self.pick(&[old, new])
            }
            5..8 => self.load(ty),
            _ => {
                let (value, pointer) = (self.operand(ty, 20), self.address(ty.bytes(), true));
                return self.store_to(value, pointer.var);
            }
        };
        self.offer(result);
    }

    /// A slot that is used as a front end uses one for a variable.
    fn local_variable(&mut self, ty: Type) -> Var {
        let (slot, value) = (self.slot(ty.bytes(), false).var, self.operand(ty, 20));
        self.store_to(value, slot);
        if self.chance(50) {
            let (condition, end) = (self.condition(Type::I1), self.label());
            let other = self.operand(ty, 30);
            self.branch(condition, end);
            self.store_to(other, slot);
            self.place(end);
        }
        self.load_from(ty, slot)
    }

    fn pointer_through_memory(&mut self) {
        let (pointer, slot) = (self.address(1, false), self.slot(8, false).var);
        self.store_to(pointer.var, slot);
        self.nested(2);
        let var = self.load_from(Type::POINTER, slot);
        self.pointers.push(Pointer { var, ..pointer });
    }

    fn masked_access(&mut self, ty: Type) {
        let writes = self.chance(50);
        let (pointer, value) = (self.address(ty.bytes(), writes).var, self.operand(ty, 30));
        let mask = if self.chance(20) { self.constant(ty.mask()) } else { self.condition(ty.mask()) };
        if writes {
            return self.emit(Op::MaskedStore, &[], &[value, pointer, mask], Flags::empty(), 4);
        }
        let result = self.temporary(ty);
        self.emit(Op::MaskedLoad, &[result], &[pointer, mask, value], Flags::empty(), 4);
        self.offer(result);
    }

    /// Narrow accesses side by side, which may be merged into a wide one.
    fn neighbours(&mut self, ty: Type) {
        let (count, writes) = (self.pick(&[2, 2, 3, 4]), self.chance(50));
        let (base, wide) =
            (self.address(ty.bytes() * count, writes).var, Type::int(ty.bits() * count.next_power_of_two() as u32));
        let mut whole = if writes { self.operand(wide, 40) } else { self.number(wide, 0u8) };
        let (is_reversed, intruder) = (self.chance(30), self.rng.usize(..12));
        for at in 0..count {
            let index = self.size(Type::I64, if is_reversed { count - 1 - at } else { at });
            let (pointer, shift) = (self.offset(base, index, ty.bytes()), ty.bits() * at as u32);
            if writes {
                let part = self.with_number("lshr", whole, shift);
                let part = if self.chance(25) { self.constant(ty) } else { self.cast(part, ty.scalar) };
                self.store_to(part, pointer);
            } else {
                let part = self.load_from(ty, pointer);
                let part = self.compute(Op::Cast("zext"), wide, &[part]);
                let part = self.with_number("shl", part, shift);
                whole = if at == 0 { part } else { self.promising("or", whole, part) };
            }
            if at == intruder {
                let (value, pointer) = (self.value(ty), self.address(ty.bytes(), true));
                self.store_to(value, pointer.var);
            }
        }
        if !writes {
            self.offer(whole);
        }
    }

    pub(super) fn copy_or_fill(&mut self) {
        let most = self.pick(&[8, 20, 40, 140, 256]);
        let size = self.rng.usize(..=most);
        let name = self.pick(&["memcpy", "memmove", "memmove", "memset"]);
        let to = self.address(size, true).var;
        let source = if name == "memset" { self.operand(Type::I8, 50) } else { self.address(size, false).var };
        let ty = self.pick(&[Type::I64, Type::I64, Type::I32]);
        let size = if self.chance(20) { self.below(ty, size as u32 + 1, 0) } else { self.size(ty, size) };
        let (flags, align) = self.access_flags();
        self.emit(Op::Bytes(name), &[], &[to, source, size], flags, align);
    }

    /// A fill whose size is not known, and which therefore is a call.
    pub(super) fn fill_by_call(&mut self) {
        let operands = [self.address(8, true).var, self.constant(Type::I8), self.below(Type::I64, 8, 0)];
        self.effect(Op::Bytes("memset"), &operands);
    }

    /// Works with new memory for a while, and reads from it last of all.
    fn work_with(&mut self, pointer: Pointer) {
        let known = self.pointers.len();
        self.fill(pointer);
        self.nested(4);
        let bytes = self.pick(&[1, 2, 4]);
        let index = self.rng.usize(..=pointer.room - bytes);
        let index = self.size(Type::I64, index);
        let place = self.offset(pointer.var, index, 1);
        let value = self.load_from(Type::int(bytes as u32 * 8), place);
        self.offer(value);
        self.pointers.truncate(known);
    }

    pub(super) fn scoped_slot(&mut self) {
        let size = self.slot_size();
        let slot = self.slot(size, true);
        self.effect(Op::Lifetime { slot: slot.var, starts: true }, &[]);
        self.work_with(slot);
        self.effect(Op::Lifetime { slot: slot.var, starts: false }, &[]);
    }

    pub(super) fn dynamic_stack(&mut self) {
        let saved = self.chance(70).then(|| self.compute(Op::StackSave, Type::POINTER, &[]));
        let (room, ty) = (self.slot_size(), self.pick(&[Type::I64, Type::I32]));
        let extra = self.below(ty, 128, 10);
        let size = self.with_number("add", extra, room as u32);
        let (var, align) = (self.temporary(Type::POINTER), self.pick(&[1, 8, 16, 16, 32, 128]));
        self.emit(Op::Alloca, &[var], &[size], Flags::empty(), align);
        let pointer = Pointer { var, room, align, is_writable: true };
        self.work_with(pointer);
        match saved {
            Some(saved) => self.effect(Op::StackRestore, &[saved]),
            None => self.pointers.push(pointer),
        }
    }
}

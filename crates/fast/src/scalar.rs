//! Arithmetic, casts, compares and selects: the part of each that is the same on every machine.

use super::values::Flags;
use super::{Cause, Class, FastTarget, Kind, Selected, Selector, Source};
use limpid_ir::{FloatPredicate, Inst, InstData, Opcode, Type, TypeKind, Value};

impl<T: FastTarget> Selector<'_, T> {
    /// Why an operation on this type misses.
    pub fn type_cause(&self, ty: Type) -> Cause {
        match self.scope.types().kind(ty) {
            TypeKind::Vector { .. } => "vector-type",
            TypeKind::Int(65..) => "wide-integer",
            TypeKind::Int(_) => "odd-integer",
            TypeKind::Pointer { .. } => "address-space",
            TypeKind::Float(_) => "float-type",
            _ => "aggregate-type",
        }
    }


    #[inline]
    pub(super) fn binary(&mut self, inst: Inst, data: &InstData, left: Value, right: Value) -> Selected {
        let class = self.class(data.ty);
        match class.kind {
            Kind::Int => T::int_binary(self, inst, data.opcode, class, left, right),
            Kind::Float if data.opcode == Opcode::FRem => return self.wide(inst, data.ty),
            Kind::Float => T::float_binary(self, inst, data.opcode, class, left, right),
            Kind::Memory => return self.wide(inst, data.ty),
        }
        Ok(())
    }

    pub(super) fn negate(&mut self, inst: Inst, data: &InstData, value: Value) -> Selected {
        let class = self.class(data.ty);
        if class.kind != Kind::Float {
            return self.wide(inst, data.ty);
        }
        T::float_negate(self, inst, class, value);
        Ok(())
    }

    /// Defines `inst` as the same bits as `value`, which is held the same way.
    pub fn rename(&mut self, inst: Inst, value: Value) {
        let class = self.class_of(value);
        if class.kind == Kind::Memory {
            if self.vector_register(value).is_some() && self.fills_vector_register(self.scope.function[inst].ty) {
                let register = self.take_scratch(value, Class::VECTOR);
                return self.define_vector(inst, register);
            }
            self.define_copy(inst, value);
        } else if let Source::FrameAddress(offset) = self.peek(value) {
            self.define_frame_address(inst, offset);
        } else {
            let clean = self.is_clean(value);
            let register = self.take_scratch(value, class);
            self.define(inst, register, clean);
        }
    }

    #[inline]
    pub(super) fn cast(&mut self, inst: Inst, data: &InstData, value: Value) -> Selected {
        use Opcode::*;
        let from_type = self.scope.ty(value);
        let (to, from) = (self.class(data.ty), self.class(from_type));
        match (data.opcode, to.kind, from.kind) {
            (AddrSpaceCast, ..) if to != Class::WORD || from != Class::WORD => return Err("address-space"),
            (BitCast, ..) if to != from => self.reinterpret(inst, to, value),
            (BitCast, ..) => self.rename(inst, value),
            (_, Kind::Int, Kind::Int) if to.bits == from.bits => self.rename(inst, value),
            (_, Kind::Int, Kind::Int) if to.bits < from.bits => {
                let register = self.take_scratch(value, from);
                self.define(inst, register, false);
            }
            (opcode, Kind::Int, Kind::Int) => {
                let signed = opcode == SExt;
                let register = self.take_extended(value, from, signed, to.working_size());
                self.define(inst, register, !signed || to.bits == 32);
            }
            (Trunc, Kind::Int, _) => {
                let (low_word, register) = (self.take_memory(value), self.temp(Kind::Int));
                T::load(self, register, to.size, Self::frame_address(low_word));
                self.define(inst, register, to.is_native());
            }
            (ZExt, _, Kind::Int) if data.ty == Type::I128 => {
                let low = self.take_extended(value, from, false, 8);
                let home = Self::frame_address(self.define_memory(inst));
                T::store(self, home, 8, low);
                T::store_imm(self, home.plus(8), 8, 0);
            }
            (_, Kind::Memory, _) => return self.wide(inst, data.ty),
            (_, _, Kind::Memory) => return self.wide(inst, from_type),
            (opcode, ..) => return T::convert(self, inst, opcode, to, from, value),
        }
        Ok(())
    }

    /// A `bitcast` between types that are held in different ways.
    fn reinterpret(&mut self, inst: Inst, to: Class, value: Value) {
        let from = self.class_of(value);
        if from.kind == Kind::Memory {
            let address = Self::frame_address(self.take_memory(value));
            self.load_value(inst, to, address);
        } else if to.kind == Kind::Memory {
            let home = Self::frame_address(self.define_memory(inst));
            self.store_value(home, value);
        } else {
            let (source, register) = (self.take_reg(value, from), self.temp(to.kind));
            T::copy(self, register, source);
            self.define(inst, register, false);
        }
    }

    #[inline]
    pub(super) fn compare(&mut self, inst: Inst, data: &InstData, operands: &[Value]) -> Selected {
        let ty = self.scope.ty(operands[0]);
        let class = self.class(ty);
        if class.kind == Kind::Memory {
            return self.wide(inst, ty);
        }
        if class.kind == Kind::Float && matches!(data.float_predicate(), FloatPredicate::True | FloatPredicate::False) {
            self.discard(operands);
            self.define_imm(inst, (data.float_predicate() == FloatPredicate::True).into());
            return Ok(());
        }
        let function = self.scope.function;
        let tests_it = |user: &InstData| {
            user.opcode == Opcode::Br || user.opcode == Opcode::Select && function.operands_of(user)[0] == inst.into()
        };
        if self.folding_user(inst).is_some_and(tests_it) {
            self.value(inst).flags |= Flags::DEFERRED;
        } else {
            let cond = self.emit_compare(data, class, operands);
            self.define_cond(inst, cond);
        }
        Ok(())
    }

    pub fn define_imm(&mut self, inst: Inst, bits: u64) {
        let register = self.temp(Kind::Int);
        T::load_imm(self, register, bits);
        self.define(inst, register, true);
    }

    /// Defines an `i1` from the flags.
    pub fn define_cond(&mut self, inst: Inst, cond: T::Cond) {
        let register = self.late_temp(Kind::Int);
        T::set(self, cond, register);
        self.define(inst, register, true);
    }

    #[inline]
    fn emit_compare(&mut self, data: &InstData, class: Class, operands: &[Value]) -> T::Cond {
        if data.opcode == Opcode::ICmp {
            T::compare_int(self, data.int_predicate(), class, operands[0], operands[1])
        } else {
            T::compare_float(self, data.float_predicate(), class, operands[0], operands[1])
        }
    }

    /// Takes an `i1` as flags, together with the compare that waited for this.
    #[inline]
    pub(super) fn take_cond(&mut self, value: Value) -> T::Cond {
        match value.as_inst() {
            Some(inst) if self.value(inst).flags.contains(Flags::DEFERRED) => {
                let (data, operands) = (&self.scope.function[inst], self.scope.function.operands(inst));
                self.emit_compare(data, self.class_of(operands[0]), operands)
            }
            _ => T::test(self, value),
        }
    }

    /// `select`.
    pub(super) fn choose(&mut self, inst: Inst, data: &InstData, operands: &[Value]) -> Selected {
        let (condition, if_true, if_false) = (operands[0], operands[1], operands[2]);
        if self.scope.ty(condition) != Type::I1 {
            return Err("vector-type");
        }
        let class = self.class(data.ty);
        if class.kind == Kind::Memory {
            let from = Self::frame_address(self.take_memory(if_true));
            let home = self.define_copy(inst, if_false);
            let cond = self.take_cond(condition);
            self.only_if(cond, |s| s.copy_value(Self::frame_address(home), from, data.ty));
            return Ok(());
        }
        let (other, result) = (self.take_reg(if_true, class), self.take_scratch(if_false, class));
        let cond = self.take_cond(condition);
        if class.kind == Kind::Int {
            T::copy_if(self, cond, result, other);
        } else {
            self.only_if(cond, |s| T::copy(s, result, other));
        }
        self.define(inst, result, false);
        Ok(())
    }

    /// Emits code that runs if `cond` holds. It must not take or define anything.
    pub fn only_if(&mut self, cond: T::Cond, emit: impl FnOnce(&mut Self)) {
        let done = self.code.new_label();
        T::branch(self, T::invert(cond), done);
        emit(self);
        self.code.bind(done);
    }
}

//! Results that one register cannot hold: an `i128`, which is two words in its home, a result with its overflow, and
//! what the runtime library computes. A target only gives the steps that go through its carry flag.

use limpid_ir::{Constant, Inst, IntPredicate, Intrinsic, Opcode, Type, Value};
use limpid_lowering::libcalls::Libcall;
use limpid_mc::PhysReg;

use super::{Class, FastTarget, Kind, Selected, Selector, Source};

/// An operation on one word of a wide integer. `Add` and `Sub` leave their carry to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordOp {
    Add,
    AddWithCarry,
    Sub,
    SubWithBorrow,
    And,
    Or,
    Xor,
}

impl<T: FastTarget> Selector<'_, T> {
    /// Arithmetic, a compare or a conversion that no one instruction does. `ty` is the type that makes it so.
    pub(super) fn wide(&mut self, inst: Inst, ty: Type) -> Selected {
        if self.scope.types().is_vector(ty) {
            return Err("vector-type");
        }
        let data = &self.scope.function[inst];
        let operands = self.scope.function.operands_of(data);
        let from = self.scope.ty(operands[0]);
        if let Some(libcall) = Libcall::of_instruction(data.opcode, from, data.ty) {
            self.call_library(libcall, Some(inst), operands);
            return Ok(());
        }
        match (data.opcode, operands) {
            (Opcode::SExt, &[value]) if data.ty == Type::I128 && self.class(from).kind == Kind::Int => {
                let low = self.take_extended(value, self.class(from), true, 8);
                let high = T::sign_word(self, low);
                self.define_words(inst, [low, high]);
            }
            (Opcode::ICmp, &[left, right]) if from == Type::I128 => {
                self.compare_i128(inst, data.int_predicate(), left, right)
            }
            (opcode, &[left, right]) if from == Type::I128 => {
                let words = self.binary_i128(opcode, left, right);
                self.define_words(inst, words);
            }
            _ => {
                let culprit = if self.class(from).kind == Kind::Memory { from } else { data.ty };
                return T::wide_float(self, inst).unwrap_or_else(|| Err(self.type_cause(culprit)));
            }
        }
        Ok(())
    }

    fn binary_i128(&mut self, opcode: Opcode, left: Value, right: Value) -> [PhysReg; 2] {
        let steps = match opcode {
            Opcode::Add => [WordOp::Add, WordOp::AddWithCarry],
            Opcode::Sub => [WordOp::Sub, WordOp::SubWithBorrow],
            Opcode::And => [WordOp::And; 2],
            Opcode::Or => [WordOp::Or; 2],
            Opcode::Xor => [WordOp::Xor; 2],
            Opcode::Mul => return T::multiply_words(self, left, right),
            _ => return T::shift_words(self, opcode, left, right),
        };
        let (left, right) = T::take_word_operands(self, left, right);
        for word in 0..2 {
            T::word_op(self, steps[word], left[word], right[word]);
        }
        left
    }

    fn compare_i128(&mut self, inst: Inst, mut predicate: IntPredicate, mut left: Value, mut right: Value) {
        use IntPredicate::*;
        // After a subtraction with borrow, the zero flag speaks of the high word alone.
        if matches!(predicate, Ugt | Ule | Sgt | Sle) {
            predicate = predicate.swapped();
            std::mem::swap(&mut left, &mut right);
        }
        let (left, right) = T::take_word_operands(self, left, right);
        let cond = T::compare_words(self, predicate, left, right);
        self.define_cond(inst, cond);
    }

    /// Takes the low and the high word of an `i128` where they are.
    pub fn take_words(&mut self, value: Value) -> [Source; 2] {
        if let Some(Constant::WideInt(&[low, high])) = value.as_const().map(|constant| self.scope.constant(constant)) {
            return [Source::Imm(low), Source::Imm(high)];
        }
        let home = self.take_memory(value);
        [Source::Frame(home), Source::Frame(home + 8)]
    }

    /// Takes the low and the high word of an `i128` in registers that may be changed.
    pub fn take_word_registers(&mut self, value: Value) -> [PhysReg; 2] {
        self.take_words(value).map(|word| {
            let register = self.temp(Kind::Int);
            self.load_source(register, word, Class::WORD);
            register
        })
    }

    fn define_words(&mut self, inst: Inst, [low, high]: [PhysReg; 2]) {
        let home = Self::frame_address(self.define_memory(inst));
        T::store(self, home, 8, low);
        T::store(self, home.plus(8), 8, high);
    }

    /// `llvm.sadd.with.overflow` and its like, on the machine's own integers.
    pub(super) fn with_overflow(&mut self, inst: Inst, intrinsic: Intrinsic, left: Value, right: Value) {
        use Intrinsic::*;
        let opcode = match intrinsic {
            SAddWithOverflow | UAddWithOverflow => Opcode::Add,
            SSubWithOverflow | USubWithOverflow => Opcode::Sub,
            _ => Opcode::Mul,
        };
        let signed = matches!(intrinsic, SAddWithOverflow | SSubWithOverflow | SMulWithOverflow);
        let class = self.class_of(left);
        let (result, overflow) = T::overflowing(self, opcode, signed, class, [left, right]);
        self.define_with_flag(inst, class, result, overflow);
    }

    /// Defines a `{ iN, i1 }` from a register and the flags.
    pub fn define_with_flag(&mut self, inst: Inst, class: Class, value: PhysReg, flag: T::Cond) {
        let home = Self::frame_address(self.define_memory(inst));
        T::store(self, home, class.size, value);
        T::set_byte(self, flag, T::REGISTERS.int_scratch);
        T::store(self, home.plus(class.size.into()), 1, T::REGISTERS.int_scratch);
    }
}

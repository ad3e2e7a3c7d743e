//! Results that one register cannot hold: an `i128`, which is two words in its home, a result with its overflow, and
//! what the runtime library computes. A target only gives the steps that go through its carry flag.

use limpid_ir::{Constant, Inst, IntPredicate, Intrinsic, Opcode, Type, Value};
use limpid_lowering::libcalls::Libcall;
use limpid_mc::PhysReg;

use crate::bytes;
use crate::calls::CallLowering;
use crate::class::{Class, Kind};
use crate::operands::WordOp;
use crate::selector::{Selected, Selector};
use crate::target::FastTarget;
use crate::values::Source;

/// Arithmetic, a compare or a conversion that no one instruction does. `ty` is the type that makes it so.
pub fn select<T: FastTarget>(s: &mut Selector<T>, calls: &mut CallLowering, inst: Inst, ty: Type) -> Selected {
    if s.scope.types().is_vector(ty) {
        return Err("vector-type");
    }
    let data = &s.scope.function[inst];
    let operands = s.scope.function.operands_of(data);
    let from = s.scope.ty(operands[0]);
    if let Some(libcall) = Libcall::of_instruction(data.opcode, from, data.ty, &s.options.platform) {
        calls.call_library(s, libcall, Some(inst), operands);
        return Ok(());
    }
    match (data.opcode, operands) {
        (Opcode::SExt, &[value]) if data.ty == Type::I128 && s.class(from).kind == Kind::Int => {
            let low = s.take_extended(value, s.class(from), true, 8);
            let high = T::sign_word(s, low);
            define_words(s, inst, [low, high]);
        }
        (Opcode::ICmp, &[left, right]) if from == Type::I128 => {
            compare_i128(s, inst, data.int_predicate(), left, right)
        }
        (opcode, &[left, right]) if from == Type::I128 => {
            let words = binary_i128(s, opcode, left, right);
            define_words(s, inst, words);
        }
        _ => {
            let culprit = if s.class(from).kind == Kind::Memory { from } else { data.ty };
            return T::wide_float(s, inst).unwrap_or_else(|| Err(s.type_cause(culprit)));
        }
    }
    Ok(())
}

fn binary_i128<T: FastTarget>(s: &mut Selector<T>, opcode: Opcode, left: Value, right: Value) -> [PhysReg; 2] {
    let steps = match opcode {
        Opcode::Add => [WordOp::Add, WordOp::AddWithCarry],
        Opcode::Sub => [WordOp::Sub, WordOp::SubWithBorrow],
        Opcode::And => [WordOp::And; 2],
        Opcode::Or => [WordOp::Or; 2],
        Opcode::Xor => [WordOp::Xor; 2],
        Opcode::Mul => return T::multiply_words(s, left, right),
        _ => return T::shift_words(s, opcode, left, right),
    };
    let (left, right) = T::take_word_operands(s, left, right);
    for word in 0..2 {
        T::word_op(s, steps[word], left[word], right[word]);
    }
    left
}

fn compare_i128<T: FastTarget>(
    s: &mut Selector<T>,
    inst: Inst,
    mut predicate: IntPredicate,
    mut left: Value,
    mut right: Value,
) {
    use IntPredicate::*;
    // After a subtraction with borrow, the zero flag speaks of the high word alone.
    if matches!(predicate, Ugt | Ule | Sgt | Sle) {
        predicate = predicate.swapped();
        std::mem::swap(&mut left, &mut right);
    }
    let (left, right) = T::take_word_operands(s, left, right);
    let cond = T::compare_words(s, predicate, left, right);
    s.define_cond(inst, cond);
}

/// Takes the low and the high word of an `i128` where they are.
pub fn take_words<T: FastTarget>(s: &mut Selector<T>, value: Value) -> [Source; 2] {
    if let Some(Constant::WideInt(&[low, high])) = value.as_const().map(|constant| s.scope.constant(constant)) {
        return [Source::Imm(low), Source::Imm(high)];
    }
    let home = bytes::take_memory(s, value);
    [Source::Frame(home), Source::Frame(home + 8)]
}

/// Takes the low and the high word of an `i128` in registers that may be changed.
pub fn take_word_registers<T: FastTarget>(s: &mut Selector<T>, value: Value) -> [PhysReg; 2] {
    take_words(s, value).map(|word| {
        let register = s.temp(Kind::Int);
        s.load_source(register, word, Class::WORD);
        register
    })
}

fn define_words<T: FastTarget>(s: &mut Selector<T>, inst: Inst, [low, high]: [PhysReg; 2]) {
    let home = T::frame_address(s.define_memory(inst));
    T::store(s, home, 8, low);
    T::store(s, home.plus(8), 8, high);
}

/// `llvm.sadd.with.overflow` and its like, on the machine's own integers.
pub fn with_overflow<T: FastTarget>(s: &mut Selector<T>, inst: Inst, intrinsic: Intrinsic, left: Value, right: Value) {
    use Intrinsic::*;
    let opcode = match intrinsic {
        SAddWithOverflow | UAddWithOverflow => Opcode::Add,
        SSubWithOverflow | USubWithOverflow => Opcode::Sub,
        _ => Opcode::Mul,
    };
    let signed = matches!(intrinsic, SAddWithOverflow | SSubWithOverflow | SMulWithOverflow);
    let class = s.class_of(left);
    let (result, overflow) = T::overflowing(s, opcode, signed, class, [left, right]);
    s.define_with_flag(inst, class, result, overflow);
}

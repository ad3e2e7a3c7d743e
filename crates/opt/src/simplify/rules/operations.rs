//! Instructions as rules see them: a compare is named by its predicate, and an intrinsic is an operation like any
//! other. The last argument of `abs`, `ctlz` and `cttz`, which makes one input poison, is the flag `nsw`.

use limpid_ir::{InstData, InstFlags, IntPredicate, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::Op;
use crate::body::{Body, Builder};
use crate::simplify::Int;

/// What an operation is in the IR.
enum Spelling {
    Opcode(Opcode),
    Predicate(IntPredicate),
    Intrinsic(Intrinsic),
}

macro_rules! spellings {
    (opcodes: $($opcode:ident)*; predicates: $($predicate:ident)*; intrinsics: $($intrinsic:ident)*;) => {
        impl Op {
            #[inline]
            fn of(data: &InstData, intrinsic: impl FnOnce() -> Option<Intrinsic>) -> Op {
                match data.opcode {
                    $(Opcode::$opcode => Op::$opcode,)*
                    Opcode::ICmp => match data.int_predicate() {
                        $(IntPredicate::$predicate => Op::$predicate,)*
                    },
                    Opcode::Call => match intrinsic() {
                        $(Some(Intrinsic::$intrinsic) => Op::$intrinsic,)*
                        _ => Op::Other,
                    },
                    _ => Op::Other,
                }
            }

            #[inline]
            fn spelling(self) -> Option<Spelling> {
                match self {
                    $(Op::$opcode => Some(Spelling::Opcode(Opcode::$opcode)),)*
                    $(Op::$predicate => Some(Spelling::Predicate(IntPredicate::$predicate)),)*
                    $(Op::$intrinsic => Some(Spelling::Intrinsic(Intrinsic::$intrinsic)),)*
                    _ => None,
                }
            }
        }
    };
}

spellings! {
    opcodes: Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor Trunc ZExt SExt Select;
    predicates: Eq Ne Ugt Uge Ult Ule Sgt Sge Slt Sle;
    intrinsics: SMax SMin UMax UMin Abs Ctlz Cttz Ctpop Fshl Fshr SCmp UCmp UAddSat SAddSat USubSat SSubSat;
}

impl Op {
    #[inline]
    pub fn predicate(self) -> Option<IntPredicate> {
        if let Some(Spelling::Predicate(predicate)) = self.spelling() { Some(predicate) } else { None }
    }

    /// The operation that gives the same for swapped operands.
    #[inline]
    pub fn swapped(self) -> Option<Op> {
        use Op::*;
        match self {
            Add | Mul | And | Or | Xor | SMax | SMin | UMax | UMin | UAddSat | SAddSat => Some(self),
            _ => Some([Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self.predicate()? as usize]),
        }
    }

    fn has_poison_argument(self) -> bool {
        matches!(self, Op::Abs | Op::Ctlz | Op::Cttz)
    }
}

/// The operation that gives a value, or which kind of constant it is. A null pointer is `Zero`.
#[inline(always)]
pub(super) fn kind(body: &Body<'_>, value: Value) -> Op {
    if let Some(inst) = value.as_inst() {
        return Op::of(&body[inst], || body.intrinsic(inst));
    }
    if value == View::ABSENT {
        return Op::Other;
    }
    constant_kind(body, value)
}

fn constant_kind(body: &Body<'_>, value: Value) -> Op {
    match Int::of(body, value) {
        // No small number is special at a common width.
        Some(int) if (2..127).contains(&int.get()) && int.bits() >= 8 => Op::Number,
        Some(int) if int.is_zero() => Op::Zero,
        Some(int) if int.bits() == 1 => Op::True,
        Some(int) if int == 1 => Op::One,
        Some(int) if int.is_ones() => Op::AllOnes,
        Some(int) if int.is_smin() => Op::Min,
        Some(int) if int.is_smax() => Op::Max,
        Some(_) => Op::Number,
        None if body.is_zero(value) && body.ty(value) == Type::PTR => Op::Zero,
        None => Op::Other,
    }
}

#[derive(Clone, Copy)]
pub struct View {
    pub op: Op,
    pub flags: InstFlags,
    pub operands: [Value; 3],
}

impl View {
    /// Stands for the operands that an operation lacks.
    pub const ABSENT: Value = Value::index(0);

    #[inline]
    pub fn of(body: &Body<'_>, value: Value) -> Option<View> {
        let inst = value.as_inst()?;
        View::new(body, &body[inst], body.intrinsic(inst), body.operands(inst))
    }

    #[inline]
    pub fn new(body: &Body<'_>, data: &InstData, intrinsic: Option<Intrinsic>, operands: &[Value]) -> Option<View> {
        let (op, mut flags) = (Op::of(data, || intrinsic), data.flags);
        if op == Op::Other {
            return None;
        }
        let operands = match operands[usize::from(data.opcode == Opcode::Call)..] {
            [only] => [only, View::ABSENT, View::ABSENT],
            [only, poisons] if op.has_poison_argument() => {
                flags.set(InstFlags::NSW, !body.is_zero(poisons));
                [only, View::ABSENT, View::ABSENT]
            }
            [first, second] => [first, second, View::ABSENT],
            // One condition for all lanes does not work lane by lane.
            [first, _, _] if op == Op::Select && body.types().is_vector(data.ty) && body.ty(first) == Type::I1 => {
                return None;
            }
            [first, second, third] => [first, second, third],
            _ => return None,
        };
        Some(View { op, flags, operands })
    }

    /// With a constant on the right, where the patterns expect it.
    #[inline]
    pub fn canonical(mut self) -> View {
        if self.operands[0].as_const().is_some()
            && self.operands[1].as_inst().is_some()
            && let Some(swapped) = self.op.swapped()
        {
            self.op = swapped;
            self.operands.swap(0, 1);
        }
        self
    }

    #[inline]
    pub fn present_operands(&self) -> &[Value] {
        &self.operands
            [..3 - usize::from(self.operands[2] == View::ABSENT) - usize::from(self.operands[1] == View::ABSENT)]
    }

    #[inline]
    pub(super) fn last_operand(&self) -> Value {
        self.operands[self.present_operands().len() - 1]
    }

    pub fn build(self, builder: &mut Builder<'_, '_>, ty: Type) -> Value {
        let operands = self.present_operands();
        match self.op.spelling() {
            Some(Spelling::Opcode(opcode)) => builder.value(InstData::new(opcode, ty).with_flags(self.flags), operands),
            Some(Spelling::Predicate(predicate)) => builder.icmp(predicate, operands[0], operands[1]),
            Some(Spelling::Intrinsic(intrinsic)) => {
                let mut args: SmallVec<[Value; 4]> = operands.into();
                if self.op.has_poison_argument() {
                    args.push(builder.body.bool(self.flags.contains(InstFlags::NSW)));
                }
                let overloads = [ty, builder.body.ty(operands[0])];
                let count = if matches!(self.op, Op::SCmp | Op::UCmp) { 2 } else { 1 };
                builder.intrinsic(intrinsic, &overloads[..count], ty, &args)
            }
            None => builder.resize(operands[0], ty, self.op == Op::SFit),
        }
    }
}

//! The instructions and intrinsics that work on each lane alone.

use limpid_ir::{Inst, InstData, InstFlags, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::lane_bits;
use crate::body::{Body, Builder};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Operation {
    pub opcode: Opcode,
    pub intrinsic: Option<Intrinsic>,
    pub predicate: u8,
    pub flags: InstFlags,
    /// The type of a lane of the result, and of the last operand.
    pub ty: Type,
    pub from: Type,
}

/// How many of its arguments an intrinsic takes lane by lane.
fn arity(intrinsic: Intrinsic) -> Option<usize> {
    use Intrinsic::*;
    match intrinsic {
        Abs | Bitreverse | Bswap | Ctlz | Cttz | Ctpop | FptosiSat | FptouiSat => Some(1),
        Fabs | Sqrt | Floor | Ceil | Trunc | Rint | Nearbyint | Round | Roundeven => Some(1),
        SMax | SMin | UMax | UMin | SAddSat | UAddSat | SSubSat | USubSat => Some(2),
        Copysign | Minnum | Maxnum | Minimum | Maximum => Some(2),
        Fshl | Fshr | Fma | Fmuladd => Some(3),
        _ => None,
    }
}

impl Operation {
    pub fn new(opcode: Opcode, ty: Type) -> Operation {
        Operation { opcode, intrinsic: None, predicate: 0, flags: InstFlags::empty(), ty, from: ty }
    }

    pub fn call(intrinsic: Intrinsic, ty: Type) -> Operation {
        Operation { intrinsic: Some(intrinsic), ..Operation::new(Opcode::Call, ty) }
    }

    pub fn cast(opcode: Opcode, from: Type, ty: Type) -> Operation {
        Operation { from, ..Operation::new(opcode, ty) }
    }

    /// What `inst` does, and to which operands.
    pub fn of<'b>(body: &'b Body<'_>, inst: Inst) -> Option<(Operation, &'b [Value])> {
        use Opcode::*;
        let (data, intrinsic) = (&body[inst], body.intrinsic(inst));
        let operands = match data.opcode {
            Call => body.call_args(inst).get(..arity(intrinsic?)?).filter(|_| body.effects(inst).is_empty())?,
            FRem | AddrSpaceCast | PtrToAddr => return None,
            FNeg | ICmp | FCmp | Select | Freeze => body.operands(inst),
            opcode if opcode.is_binary() || opcode.is_cast() => body.operands(inst),
            _ => return None,
        };
        let (ty, from) = (data.ty, body.ty(*operands.last()?));
        lane_bits(ty).and(lane_bits(from))?;
        let predicate = if data.opcode == Call { 0 } else { data.detail };
        Some((Operation { opcode: data.opcode, intrinsic, predicate, flags: data.flags, ty, from }, operands))
    }

    /// Without the flags that promise that integers do not wrap.
    pub fn wrapping(self) -> Operation {
        Operation { flags: self.flags & InstFlags::FAST, ..self }
    }

    /// Whether the first two operands may change places.
    pub fn is_commutative(self) -> bool {
        use Intrinsic::*;
        use Opcode::{Add, And, FAdd, FMul, Mul, Or, Xor};
        matches!(self.opcode, Add | Mul | And | Or | Xor | FAdd | FMul)
            || matches!(self.intrinsic, Some(SMax | SMin | UMax | UMin | SAddSat | UAddSat | Fma | Fmuladd))
    }

    /// Applies it to scalars, or to vectors of one length.
    pub fn emit(self, builder: &mut Builder<'_, '_>, operands: &[Value]) -> Value {
        let from = builder.body.ty(operands[operands.len() - 1]);
        let ty = builder.body.with_element(from, self.ty);
        let Some(intrinsic) = self.intrinsic else {
            let data = InstData::new(self.opcode, ty).with_detail(self.predicate).with_flags(self.flags);
            return builder.value(data, operands);
        };
        let mut args: SmallVec<[Value; 3]> = operands.into();
        if matches!(intrinsic, Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz) {
            args.push(builder.body.bool(false));
        }
        let is_conversion = matches!(intrinsic, Intrinsic::FptosiSat | Intrinsic::FptouiSat);
        flagged_intrinsic(builder, intrinsic, &[ty, from][..1 + usize::from(is_conversion)], ty, &args, self.flags)
    }
}

/// A call of an intrinsic, with those of `flags` that are for fast math.
pub(super) fn flagged_intrinsic(
    builder: &mut Builder<'_, '_>,
    intrinsic: Intrinsic,
    overloads: &[Type],
    result: Type,
    args: &[Value],
    flags: InstFlags,
) -> Value {
    let first_new = builder.body.inst_limit();
    let value = builder.intrinsic(intrinsic, overloads, result, args);
    if let Some(call) = value.as_inst().filter(|call| call.0 as usize >= first_new) {
        builder.body.update(call, |data| data.with_flags(flags & InstFlags::FAST));
    }
    value
}

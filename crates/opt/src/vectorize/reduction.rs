//! The operations whose operands may be combined in any order.

use limpid_ir::{InstFlags, Intrinsic, Opcode, Type, Value};

use super::operation::{Operation, flagged_intrinsic};
use crate::body::{Body, Builder};

/// Combines two partial results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reducer(pub Operation);

impl Reducer {
    /// `None` unless the operation is commutative, and associative but for rounding and NaNs.
    pub fn of(operation: Operation) -> Option<Reducer> {
        let reducer = Reducer(operation.wrapping());
        reducer.horizontal().map(|_| reducer)
    }

    fn horizontal(self) -> Option<Intrinsic> {
        use Intrinsic::*;
        Some(match (self.0.opcode, self.0.intrinsic) {
            (Opcode::Add, _) => VectorReduceAdd,
            (Opcode::Mul, _) => VectorReduceMul,
            (Opcode::And, _) => VectorReduceAnd,
            (Opcode::Or, _) => VectorReduceOr,
            (Opcode::Xor, _) => VectorReduceXor,
            (Opcode::FAdd, _) => VectorReduceFAdd,
            (Opcode::FMul, _) => VectorReduceFMul,
            (_, Some(SMax)) => VectorReduceSMax,
            (_, Some(SMin)) => VectorReduceSMin,
            (_, Some(UMax)) => VectorReduceUMax,
            (_, Some(UMin)) => VectorReduceUMin,
            (_, Some(Maxnum)) => VectorReduceFMax,
            (_, Some(Minnum)) => VectorReduceFMin,
            _ => return None,
        })
    }

    /// Whether its flags let the order change.
    pub fn may_reorder(self) -> bool {
        let needed = match self.0.intrinsic {
            _ if !super::is_float(self.0.ty) => InstFlags::empty(),
            Some(_) => InstFlags::REASSOC | InstFlags::NNAN | InstFlags::NSZ,
            None => InstFlags::REASSOC,
        };
        self.0.flags.contains(needed)
    }

    /// The one that can stand for both.
    pub fn merged(self, other: Reducer) -> Option<Reducer> {
        let flags = self.0.flags & other.0.flags;
        (self.horizontal() == other.horizontal()).then_some(Reducer(Operation { flags, ..self.0 }))
    }

    /// The scalar that changes nothing; `None` where an operand may be repeated instead.
    pub fn identity(self, body: &mut Body<'_>) -> Option<Value> {
        let ty = self.0.ty;
        let mut float = |value: f32| match ty {
            Type::FLOAT => body.float(ty, value.to_bits().into()),
            _ => body.float(ty, f64::from(value).to_bits().into()),
        };
        Some(match self.0.opcode {
            Opcode::FAdd if self.0.flags.contains(InstFlags::NSZ) => float(0.0),
            Opcode::FAdd => float(-0.0),
            Opcode::FMul => float(1.0),
            Opcode::Add | Opcode::Or | Opcode::Xor => body.int(ty, 0),
            Opcode::Mul => body.int(ty, 1),
            Opcode::And => body.signed_int(ty, -1),
            _ => return None,
        })
    }

    /// Combines all lanes of some vectors of one type.
    pub fn reduce(self, builder: &mut Builder<'_, '_>, vectors: &[Value]) -> Value {
        let vector = vectors[1..].iter().fold(vectors[0], |all, &next| self.0.emit(builder, &[all, next]));
        let has_start = matches!(self.0.opcode, Opcode::FAdd | Opcode::FMul);
        let args: Vec<Value> = self.identity(builder.body).filter(|_| has_start).into_iter().chain([vector]).collect();
        let (intrinsic, ty) = (self.horizontal().expect("it is a reducer"), builder.body.ty(vector));
        flagged_intrinsic(builder, intrinsic, &[ty], self.0.ty, &args, self.0.flags)
    }
}

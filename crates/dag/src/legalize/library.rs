//! Turns a scalar operation into a call of libgcc or the C library.

use limpid_ir::Type;
use limpid_lowering::libcalls::{FloatFormat, FloatFunction, Libcall};
use limpid_platform::Platform;
use limpid_target::Error;
use smallvec::smallvec;

use super::Terms;
use crate::{Cond, Dag, Lowering, NodeId, Op, Val, Vals, Vt, library_call};

/// A function in the format of `vt`, if the library has that.
fn in_format(function: FloatFunction, vt: Vt, platform: &Platform) -> Option<Libcall> {
    let ty = match vt {
        Vt::F32 => Type::FLOAT,
        Vt::F64 => Type::DOUBLE,
        Vt::F80 => Type::X86_FP80,
        Vt::F128 => Type::FP128,
        _ => return None,
    };
    Some(Libcall::Float(function, FloatFormat::of(ty, platform)?))
}

/// The function that takes and returns just what the node does, by the format of the first operand.
fn float_function(op: Op) -> Option<FloatFunction> {
    Some(match op {
        Op::FADD => FloatFunction::Add,
        Op::FSUB => FloatFunction::Sub,
        Op::FMUL => FloatFunction::Mul,
        Op::FDIV => FloatFunction::Div,
        Op::FPOWI => FloatFunction::Powi,
        Op::FREM => FloatFunction::Fmod,
        Op::FMA => FloatFunction::Fma,
        Op::FSQRT => FloatFunction::Sqrt,
        Op::FMINNUM => FloatFunction::Fmin,
        Op::FMAXNUM => FloatFunction::Fmax,
        Op::FCEIL => FloatFunction::Ceil,
        Op::FFLOOR => FloatFunction::Floor,
        Op::FTRUNC => FloatFunction::Trunc,
        Op::FRINT => FloatFunction::Rint,
        Op::FNEARBYINT => FloatFunction::Nearbyint,
        Op::FROUND => FloatFunction::Round,
        Op::FROUNDEVEN => FloatFunction::Roundeven,
        Op::FSIN => FloatFunction::Sin,
        Op::FCOS => FloatFunction::Cos,
        Op::FTAN => FloatFunction::Tan,
        Op::FASIN => FloatFunction::Asin,
        Op::FACOS => FloatFunction::Acos,
        Op::FATAN => FloatFunction::Atan,
        Op::FATAN2 => FloatFunction::Atan2,
        Op::FSINH => FloatFunction::Sinh,
        Op::FCOSH => FloatFunction::Cosh,
        Op::FTANH => FloatFunction::Tanh,
        Op::FPOW => FloatFunction::Pow,
        Op::FEXP => FloatFunction::Exp,
        Op::FEXP2 => FloatFunction::Exp2,
        Op::FEXP10 => FloatFunction::Exp10,
        Op::FLOG => FloatFunction::Log,
        Op::FLOG2 => FloatFunction::Log2,
        Op::FLOG10 => FloatFunction::Log10,
        _ => return None,
    })
}

fn conversion(op: Op, from: Vt, to: Vt, platform: &Platform) -> Option<Libcall> {
    let (integer, float) = if from.is_int() { (from, to) } else { (to, from) };
    let function = match (op, integer) {
        (Op::SINT_TO_FP, Vt::I32) => FloatFunction::FromI32,
        (Op::SINT_TO_FP, Vt::I64) => FloatFunction::FromI64,
        (Op::SINT_TO_FP, Vt::I128) => FloatFunction::FromI128,
        (Op::UINT_TO_FP, Vt::I32) => FloatFunction::FromU32,
        (Op::UINT_TO_FP, Vt::I64) => FloatFunction::FromU64,
        (Op::UINT_TO_FP, Vt::I128) => FloatFunction::FromU128,
        (Op::FP_TO_SINT, Vt::I32) => FloatFunction::ToI32,
        (Op::FP_TO_SINT, Vt::I64) => FloatFunction::ToI64,
        (Op::FP_TO_SINT, Vt::I128) => FloatFunction::ToI128,
        (Op::FP_TO_UINT, Vt::I32) => FloatFunction::ToU32,
        (Op::FP_TO_UINT, Vt::I64) => FloatFunction::ToU64,
        (Op::FP_TO_UINT, Vt::I128) => FloatFunction::ToU128,
        (Op::FP_EXTEND, Vt::F128) => FloatFunction::ToF128,
        (Op::FP_ROUND, _) if from == Vt::F128 => return in_format(FloatFunction::FromF128, to, platform),
        _ => return None,
    };
    in_format(function, float, platform)
}

struct Caller<'a> {
    dag: &'a mut Dag,
    target: &'a dyn Lowering,
}

/// `None` if no library has the operation at this type.
pub fn call(dag: &mut Dag, target: &dyn Lowering, node: NodeId) -> Result<Option<Vals>, Error> {
    Caller { dag, target }.node(node).transpose()
}

impl Caller<'_> {
    /// Calls a function without side effects. An `i128` travels as two halves.
    fn pure(&mut self, libcall: Libcall, operands: &[Val], result: Vt) -> Result<Val, Error> {
        let mut arguments = Vals::new();
        for &operand in operands {
            match self.dag.vt(operand) {
                Vt::I128 => arguments
                    .extend([0, 1].map(|half| self.dag.node_with(Op::EXTRACT_ELEMENT, Vt::I64, &[operand], half))),
                _ => arguments.push(operand),
            }
        }
        if result != Vt::I128 {
            return Ok(library_call(self.dag, self.target, libcall, None, &arguments, &[result])?[0]);
        }
        let halves = library_call(self.dag, self.target, libcall, None, &arguments, &[Vt::I64; 2])?;
        Ok(self.dag.node(Op::BUILD_PAIR, Vt::I128, &halves[..2]))
    }

    /// Calls a function of `x` that returns `returned` and writes `written` through pointers; gives both in turn.
    fn with_outputs(&mut self, libcall: Libcall, x: Val, returned: &[Vt], written: &[Vt]) -> Result<Vals, Error> {
        let slots: Vec<_> = written.iter().map(|_| self.dag.stack_temporary(16, 16)).collect();
        let arguments: Vals = [x].into_iter().chain(slots.iter().map(|slot| slot.0)).collect();
        let mut results = library_call(self.dag, self.target, libcall, Some(Val::ENTRY), &arguments, returned)?;
        let chain = results.remove(returned.len());
        results.extend(
            slots.iter().zip(written).map(|(&(address, mem), &vt)| self.dag.load(chain, address, mem.part(vt, 0))),
        );
        Ok(results)
    }

    fn node(&mut self, node: NodeId) -> Option<Result<Vals, Error>> {
        let op = self.dag[node].op;
        let vt = self.dag[node].vt;
        let operands = Vals::from_slice(self.dag.operands(node));
        let x = *operands.first()?;
        let from = self.dag.vt(x);
        let platform = &{ self.dag.platform };
        let value = match op {
            Op::SDIV if vt == Vt::I128 => self.pure(Libcall::SDivI128, &operands, vt),
            Op::UDIV if vt == Vt::I128 => self.pure(Libcall::UDivI128, &operands, vt),
            Op::SREM if vt == Vt::I128 => self.pure(Libcall::SRemI128, &operands, vt),
            Op::UREM if vt == Vt::I128 => self.pure(Libcall::URemI128, &operands, vt),
            Op::SETCC if from == Vt::F128 => {
                self.compare(&operands, self.dag[node].cond()).map(|holds| self.dag.zext_or_trunc(holds, vt))
            }
            Op::LRINT | Op::LROUND => {
                let libcall = in_format(
                    if op == Op::LRINT { FloatFunction::Lrint } else { FloatFunction::Lround },
                    from,
                    platform,
                )?;
                self.pure(libcall, &operands, Vt::I64).map(|long| self.dag.sext_or_trunc(long, vt))
            }
            Op::FLDEXP => {
                let terms = Terms::new(self.dag);
                let mut exponent = terms.of(operands[1]);
                if exponent.bits() > 32 {
                    exponent = exponent.binary_imm(Op::SMIN, 1 << 30).binary(Op::SMAX, -exponent.constant(1 << 30));
                }
                let exponent = exponent.sext(32).val;
                self.pure(in_format(FloatFunction::Ldexp, from, platform)?, &[x, exponent], vt)
            }
            // A half is passed in the low bits of the register that a float would have.
            Op::FP16_TO_FP => {
                let bits = self.dag.anyext_or_trunc(x, Vt::I32);
                let half = self.dag.bitcast(bits, Vt::F32);
                self.pure(in_format(FloatFunction::FromF16, vt, platform)?, &[half], vt)
            }
            Op::FP_TO_FP16 => self.pure(in_format(FloatFunction::ToF16, from, platform)?, &[x], Vt::F32).map(|half| {
                let bits = self.dag.bitcast(half, Vt::I32);
                self.dag.anyext_or_trunc(bits, vt)
            }),
            Op::FFREXP => {
                let exponent = self.dag.types(node)[1];
                let results = self.with_outputs(in_format(FloatFunction::Frexp, from, platform)?, x, &[vt], &[Vt::I32]);
                return Some(
                    results.map(|results| smallvec![results[0], self.dag.sext_or_trunc(results[1], exponent)]),
                );
            }
            Op::FMODF => {
                return Some(self.with_outputs(in_format(FloatFunction::Modf, from, platform)?, x, &[vt], &[vt]));
            }
            Op::FSINCOS if !platform.has_sincos() => {
                let sin = in_format(FloatFunction::Sin, from, platform)?;
                let cos = in_format(FloatFunction::Cos, from, platform)?;
                return Some([sin, cos].into_iter().map(|libcall| self.pure(libcall, &[x], vt)).collect());
            }
            Op::FSINCOS => {
                return Some(self.with_outputs(in_format(FloatFunction::Sincos, from, platform)?, x, &[], &[vt, vt]));
            }
            _ => {
                let libcall = float_function(op).map_or_else(
                    || conversion(op, from, vt, platform),
                    |function| in_format(function, from, platform),
                )?;
                self.pure(libcall, &operands, vt)
            }
        };
        Some(value.map(|value| smallvec![value]))
    }

    /// Each of libgcc's comparisons gives an integer that relates to zero as its name says, and not so for a NaN.
    fn compare(&mut self, operands: &[Val], cond: Cond) -> Result<Val, Error> {
        let (libcall, test) = match cond {
            Cond::Oeq => (Libcall::OeqF128, Cond::Eq),
            Cond::Ogt => (Libcall::OgtF128, Cond::Gt),
            Cond::Oge => (Libcall::OgeF128, Cond::Ge),
            Cond::Olt => (Libcall::OltF128, Cond::Lt),
            Cond::Ole => (Libcall::OleF128, Cond::Le),
            Cond::Uno => (Libcall::UnoF128, Cond::Ne),
            Cond::Ueq => {
                let unordered = self.compare(operands, Cond::Uno)?;
                let equal = self.compare(operands, Cond::Oeq)?;
                return Ok(self.dag.binary(Op::OR, unordered, equal));
            }
            _ => {
                let opposite = self.compare(operands, cond.inverse(true))?;
                return Ok(self.dag.logical_not(opposite));
            }
        };
        let order = self.pure(libcall, operands, Vt::I32)?;
        Ok(self.dag.setcc_imm(order, 0, test))
    }
}

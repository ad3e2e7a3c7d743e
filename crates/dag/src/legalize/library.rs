//! Turns a scalar operation into a call of libgcc or the C library.

use limpid_target::Error;
use smallvec::smallvec;

use super::Terms;
use crate::{Cond, Dag, Lowering, NodeId, Op, Val, Vals, Vt, library_call};

/// A function's name for `f32`, `f64`, `f80` and `f128`.
type Names = [&'static str; 4];

macro_rules! libm {
    ($name:literal) => {
        [concat!($name, "f"), $name, concat!($name, "l"), concat!($name, "f128")]
    };
}

macro_rules! libgcc {
    ($before:literal, $after:literal) => {
        [
            concat!("__", $before, "sf", $after),
            concat!("__", $before, "df", $after),
            concat!("__", $before, "xf", $after),
            concat!("__", $before, "tf", $after),
        ]
    };
}

fn named_for(names: Names, vt: Vt) -> Option<&'static str> {
    [Vt::F32, Vt::F64, Vt::F80, Vt::F128].iter().position(|&format| format == vt).map(|index| names[index])
}

/// The function that takes and returns just what the node does, by the format of the first operand.
fn float_function(op: Op) -> Option<Names> {
    Some(match op {
        Op::FADD => libgcc!("add", "3"),
        Op::FSUB => libgcc!("sub", "3"),
        Op::FMUL => libgcc!("mul", "3"),
        Op::FDIV => libgcc!("div", "3"),
        Op::FPOWI => libgcc!("powi", "2"),
        Op::FREM => libm!("fmod"),
        Op::FMA => libm!("fma"),
        Op::FSQRT => libm!("sqrt"),
        Op::FMINNUM => libm!("fmin"),
        Op::FMAXNUM => libm!("fmax"),
        Op::FCEIL => libm!("ceil"),
        Op::FFLOOR => libm!("floor"),
        Op::FTRUNC => libm!("trunc"),
        Op::FRINT => libm!("rint"),
        Op::FNEARBYINT => libm!("nearbyint"),
        Op::FROUND => libm!("round"),
        Op::FROUNDEVEN => libm!("roundeven"),
        Op::FSIN => libm!("sin"),
        Op::FCOS => libm!("cos"),
        Op::FTAN => libm!("tan"),
        Op::FASIN => libm!("asin"),
        Op::FACOS => libm!("acos"),
        Op::FATAN => libm!("atan"),
        Op::FATAN2 => libm!("atan2"),
        Op::FSINH => libm!("sinh"),
        Op::FCOSH => libm!("cosh"),
        Op::FTANH => libm!("tanh"),
        Op::FPOW => libm!("pow"),
        Op::FEXP => libm!("exp"),
        Op::FEXP2 => libm!("exp2"),
        Op::FEXP10 => libm!("exp10"),
        Op::FLOG => libm!("log"),
        Op::FLOG2 => libm!("log2"),
        Op::FLOG10 => libm!("log10"),
        _ => return None,
    })
}

fn conversion(op: Op, from: Vt, to: Vt) -> Option<&'static str> {
    let (integer, float) = if from.is_int() { (from, to) } else { (to, from) };
    let names = match (op, integer) {
        (Op::SINT_TO_FP, Vt::I32) => libgcc!("floatsi", ""),
        (Op::SINT_TO_FP, Vt::I64) => libgcc!("floatdi", ""),
        (Op::SINT_TO_FP, Vt::I128) => libgcc!("floatti", ""),
        (Op::UINT_TO_FP, Vt::I32) => libgcc!("floatunsi", ""),
        (Op::UINT_TO_FP, Vt::I64) => libgcc!("floatundi", ""),
        (Op::UINT_TO_FP, Vt::I128) => libgcc!("floatunti", ""),
        (Op::FP_TO_SINT, Vt::I32) => libgcc!("fix", "si"),
        (Op::FP_TO_SINT, Vt::I64) => libgcc!("fix", "di"),
        (Op::FP_TO_SINT, Vt::I128) => libgcc!("fix", "ti"),
        (Op::FP_TO_UINT, Vt::I32) => libgcc!("fixuns", "si"),
        (Op::FP_TO_UINT, Vt::I64) => libgcc!("fixuns", "di"),
        (Op::FP_TO_UINT, Vt::I128) => libgcc!("fixuns", "ti"),
        (Op::FP_EXTEND, Vt::F128) => libgcc!("extend", "tf2"),
        (Op::FP_ROUND, _) if from == Vt::F128 => return named_for(libgcc!("trunctf", "2"), to),
        _ => return None,
    };
    named_for(names, float)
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
    fn pure(&mut self, name: &'static str, operands: &[Val], result: Vt) -> Result<Val, Error> {
        let mut arguments = Vals::new();
        for &operand in operands {
            match self.dag.vt(operand) {
                Vt::I128 => arguments
                    .extend([0, 1].map(|half| self.dag.node_with(Op::EXTRACT_ELEMENT, Vt::I64, &[operand], half))),
                _ => arguments.push(operand),
            }
        }
        if result != Vt::I128 {
            return Ok(library_call(self.dag, self.target, name, None, &arguments, &[result])?[0]);
        }
        let halves = library_call(self.dag, self.target, name, None, &arguments, &[Vt::I64; 2])?;
        Ok(self.dag.node(Op::BUILD_PAIR, Vt::I128, &halves[..2]))
    }

    /// Calls a function of `x` that returns `returned` and writes `written` through pointers; gives both in turn.
    fn with_outputs(&mut self, name: &'static str, x: Val, returned: &[Vt], written: &[Vt]) -> Result<Vals, Error> {
        let slots: Vec<_> = written.iter().map(|_| self.dag.stack_temporary(16, 16)).collect();
        let arguments: Vals = [x].into_iter().chain(slots.iter().map(|slot| slot.0)).collect();
        let mut results = library_call(self.dag, self.target, name, Some(Val::ENTRY), &arguments, returned)?;
        let chain = results.remove(returned.len());
        results.extend(
            slots.iter().zip(written).map(|(&(address, mem), &vt)| self.dag.load(chain, address, mem.part(vt, 0))),
        );
        Ok(results)
    }

    fn node(&mut self, node: NodeId) -> Option<Result<Vals, Error>> {
        let (op, vt) = (self.dag[node].op, self.dag[node].vt);
        let operands = Vals::from_slice(self.dag.operands(node));
        let x = *operands.first()?;
        let from = self.dag.vt(x);
        let value = match op {
            Op::SDIV if vt == Vt::I128 => self.pure("__divti3", &operands, vt),
            Op::UDIV if vt == Vt::I128 => self.pure("__udivti3", &operands, vt),
            Op::SREM if vt == Vt::I128 => self.pure("__modti3", &operands, vt),
            Op::UREM if vt == Vt::I128 => self.pure("__umodti3", &operands, vt),
            Op::SETCC if from == Vt::F128 => {
                self.compare(&operands, self.dag[node].cond()).map(|holds| self.dag.zext_or_trunc(holds, vt))
            }
            Op::LRINT | Op::LROUND => {
                let name = named_for(if op == Op::LRINT { libm!("lrint") } else { libm!("lround") }, from)?;
                self.pure(name, &operands, Vt::I64).map(|long| self.dag.sext_or_trunc(long, vt))
            }
            Op::FLDEXP => {
                let terms = Terms::new(self.dag);
                let mut exponent = terms.of(operands[1]);
                if exponent.bits() > 32 {
                    exponent = exponent.binary_imm(Op::SMIN, 1 << 30).binary(Op::SMAX, -exponent.constant(1 << 30));
                }
                let exponent = exponent.sext(32).val;
                self.pure(named_for(libm!("ldexp"), from)?, &[x, exponent], vt)
            }
            // A half is passed in the low bits of the register that a float would have.
            Op::FP16_TO_FP => {
                let bits = self.dag.anyext_or_trunc(x, Vt::I32);
                let half = self.dag.bitcast(bits, Vt::F32);
                self.pure(named_for(libgcc!("extendhf", "2"), vt)?, &[half], vt)
            }
            Op::FP_TO_FP16 => self.pure(named_for(libgcc!("trunc", "hf2"), from)?, &[x], Vt::F32).map(|half| {
                let bits = self.dag.bitcast(half, Vt::I32);
                self.dag.anyext_or_trunc(bits, vt)
            }),
            Op::FFREXP => {
                let exponent = self.dag.types(node)[1];
                let results = self.with_outputs(named_for(libm!("frexp"), from)?, x, &[vt], &[Vt::I32]);
                return Some(
                    results.map(|results| smallvec![results[0], self.dag.sext_or_trunc(results[1], exponent)]),
                );
            }
            Op::FMODF => return Some(self.with_outputs(named_for(libm!("modf"), from)?, x, &[vt], &[vt])),
            Op::FSINCOS => return Some(self.with_outputs(named_for(libm!("sincos"), from)?, x, &[], &[vt, vt])),
            _ => {
                let name =
                    float_function(op).map_or_else(|| conversion(op, from, vt), |names| named_for(names, from))?;
                self.pure(name, &operands, vt)
            }
        };
        Some(value.map(|value| smallvec![value]))
    }

    /// Each of libgcc's comparisons gives an integer that relates to zero as its name says, and not so for a NaN.
    fn compare(&mut self, operands: &[Val], cond: Cond) -> Result<Val, Error> {
        let (name, test) = match cond {
            Cond::Oeq => ("__eqtf2", Cond::Eq),
            Cond::Ogt => ("__gttf2", Cond::Gt),
            Cond::Oge => ("__getf2", Cond::Ge),
            Cond::Olt => ("__lttf2", Cond::Lt),
            Cond::Ole => ("__letf2", Cond::Le),
            Cond::Uno => ("__unordtf2", Cond::Ne),
            Cond::Ueq => {
                let (unordered, equal) = (self.compare(operands, Cond::Uno)?, self.compare(operands, Cond::Oeq)?);
                return Ok(self.dag.binary(Op::OR, unordered, equal));
            }
            _ => {
                let opposite = self.compare(operands, cond.inverse(true))?;
                return Ok(self.dag.logical_not(opposite));
            }
        };
        let order = self.pure(name, operands, Vt::I32)?;
        Ok(self.dag.setcc_imm(order, 0, test))
    }
}

//! Instructions that only compute a scalar or a vector from their operands.

use limpid_ir::{Constant, FloatPredicate, GepStep, GepWalk, InstData, InstFlags, IntPredicate, Opcode, Type, Value};
use limpid_target::Error;
use smallvec::SmallVec;

use super::plan::Factor;
use super::{Builder, Result};
use crate::{Cond, NodeFlags, Op, Val, Vt};

/// The promises of an instruction, as a node keeps them.
#[inline]
pub(super) fn node_flags(flags: InstFlags) -> NodeFlags {
    const _: () = assert!(InstFlags::NUW.bits() >> 8 == NodeFlags::NUW.bits() as u32);
    const _: () = assert!(InstFlags::NNEG.bits() >> 8 == NodeFlags::NNEG.bits() as u32);
    const _: () = assert!(InstFlags::REASSOC.bits() << 4 == NodeFlags::REASSOC.bits() as u32);
    NodeFlags::from_bits_retain((flags.bits() >> 8 & 0x1f | (flags.bits() & 0xfe) << 4) as u16)
}

fn binary_op(opcode: Opcode) -> Op {
    match opcode {
        Opcode::Add => Op::ADD,
        Opcode::Sub => Op::SUB,
        Opcode::Mul => Op::MUL,
        Opcode::UDiv => Op::UDIV,
        Opcode::SDiv => Op::SDIV,
        Opcode::URem => Op::UREM,
        Opcode::SRem => Op::SREM,
        Opcode::Shl => Op::SHL,
        Opcode::LShr => Op::SRL,
        Opcode::AShr => Op::SRA,
        Opcode::And => Op::AND,
        Opcode::Or => Op::OR,
        Opcode::Xor => Op::XOR,
        Opcode::FAdd => Op::FADD,
        Opcode::FSub => Op::FSUB,
        Opcode::FMul => Op::FMUL,
        Opcode::FDiv => Op::FDIV,
        _ => Op::FREM,
    }
}

fn integer_cond(predicate: IntPredicate) -> Cond {
    use Cond::*;
    [Eq, Ne, Ugt, Uge, Ult, Ule, Gt, Ge, Lt, Le][predicate as usize]
}

impl Builder<'_> {
    /// The held value of a pure instruction or a constant expression.
    pub(super) fn pure(&mut self, data: &InstData, operands: &[Value]) -> Result<Val> {
        let flags = node_flags(data.flags);
        match (data.opcode, operands) {
            (Opcode::GetElementPtr, _) => self.element_pointer(data, operands),
            (Opcode::ICmp, &[a, b]) => {
                let cond = integer_cond(data.int_predicate());
                // A held `true` is 1, but a signed `i1` is -1.
                let is_reversed = cond.is_signed() && self.scope.ty(a) == Type::I1;
                let (a, b) = (self.value(a)?, self.value(b)?);
                let vt = self.held_vt(data.ty)?;
                Ok(self.dag.setcc_as(vt, a, b, if is_reversed { cond.swapped() } else { cond }))
            }
            (opcode, &[a, amount]) if opcode.is_binary() => {
                let (a, mut b) = (self.value(a)?, self.value(amount)?);
                if matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr) {
                    b = self.show_if_uniform(amount, b);
                }
                Ok(if data.ty == Type::I1 {
                    self.boolean_binary(opcode, a, b)
                } else {
                    self.binary(opcode, a, b, flags)
                })
            }
            (opcode, &[source]) if opcode.is_cast() => self.cast(data, source),
            (Opcode::Select, &[condition, a, b]) => {
                let (condition, a, b) = (self.value(condition)?, self.value(a)?, self.value(b)?);
                Ok(match (self.dag.as_constant(a), self.dag.as_constant(b)) {
                    (_, Some(0)) if data.ty == Type::I1 => self.dag.binary(Op::AND, condition, a),
                    (Some(1), _) if data.ty == Type::I1 => self.dag.binary(Op::OR, condition, b),
                    _ => {
                        let op = if self.dag.vt(condition).is_vector() { Op::VSELECT } else { Op::SELECT };
                        self.dag.make(op, self.dag.vt(a), &[condition, a, b], 0, flags)
                    }
                })
            }
            (Opcode::FCmp, &[a, b]) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.float_compare(data.ty, data.float_predicate(), a, b, flags)
            }
            (Opcode::FNeg, &[x]) => {
                let x = self.value(x)?;
                Ok(self.dag.make(Op::FNEG, self.dag.vt(x), &[x], 0, flags))
            }
            (Opcode::Freeze, &[x]) => {
                let x = self.value(x)?;
                Ok(self.freeze(x))
            }
            (Opcode::ExtractElement, &[vector, index]) => {
                let (vector, index) = (self.value(vector)?, self.lane_index(index)?);
                let lane = self.dag.node(Op::EXTRACT_VECTOR_ELT, self.dag.vt(vector).element(), &[vector, index]);
                Ok(self.hold(lane))
            }
            (Opcode::InsertElement, &[vector, scalar, index]) => {
                let operands = [self.value(vector)?, self.exact(scalar)?, self.lane_index(index)?];
                Ok(self.dag.node(Op::INSERT_VECTOR_ELT, self.vt(data.ty)?, &operands))
            }
            (Opcode::ShuffleVector, &[a, b, mask]) => {
                let (a, b, constants) = (self.value(a)?, self.value(b)?, self.scope.constants());
                let lane = |index| constants.int_lane(mask.to_const(), index as usize).map_or(-1, |lane| lane as i32);
                let mask: SmallVec<[i32; 32]> = (0..self.vt(data.ty)?.lanes()).map(lane).collect();
                Ok(self.shuffle(a, b, &mask))
            }
            (opcode, _) => Err(Error::unsupported(format!("{} in a constant expression", opcode.spelling()))),
        }
    }

    /// `value`, which `source` is, as a splat if another block made it one: a shift by one amount is cheaper.
    #[inline]
    pub(super) fn show_if_uniform(&mut self, source: Value, value: Val) -> Val {
        let vt = self.dag.vt(value);
        if !vt.is_vector() || !matches!(self.dag.op(value), Op::COPY_FROM_REG | Op::FROM_REG_PARTS) {
            return value;
        }
        let shuffle = source.as_inst().filter(|&inst| self.function[inst].opcode == Opcode::ShuffleVector);
        if !shuffle.is_some_and(|shuffle| self.scope.shuffle_mask(shuffle).all(|lane| lane == Some(0))) {
            return value;
        }
        let first = self.dag.extract_lane(value, 0);
        self.dag.splat(vt, first)
    }

    #[inline]
    fn binary(&mut self, opcode: Opcode, a: Val, mut b: Val, flags: NodeFlags) -> Val {
        let vt = self.dag.vt(a);
        if matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr) {
            b = self.dag.zext_or_trunc(b, self.dag.shift_type(vt));
        }
        self.dag.make(binary_op(opcode), vt, &[a, b], 0, flags)
    }

    /// With one bit, the only defined divisor is 1 and the only defined shift is by 0.
    fn boolean_binary(&mut self, opcode: Opcode, a: Val, b: Val) -> Val {
        match opcode {
            Opcode::And | Opcode::Mul => self.dag.binary(Op::AND, a, b),
            Opcode::Or => self.dag.binary(Op::OR, a, b),
            Opcode::Xor | Opcode::Add | Opcode::Sub => self.dag.binary(Op::XOR, a, b),
            Opcode::URem | Opcode::SRem => self.dag.zero(self.dag.bool_type),
            _ => a,
        }
    }

    pub(super) fn float_compare(
        &mut self,
        ty: Type,
        predicate: FloatPredicate,
        a: Val,
        b: Val,
        flags: NodeFlags,
    ) -> Result<Val> {
        let vt = self.held_vt(ty)?;
        Ok(match predicate {
            FloatPredicate::False => self.dag.zero(vt),
            FloatPredicate::True => self.dag.constant(vt, 1),
            _ => self.dag.make(Op::SETCC, vt, &[a, b], predicate as u64, flags),
        })
    }

    pub(super) fn freeze(&mut self, x: Val) -> Val {
        let vt = self.dag.vt(x);
        self.machine.has_freeze = true;
        match self.dag.op(x) {
            Op::UNDEF => self.dag.zero(vt),
            // No combine reasons through these from what the IR promised, and each is computed once.
            Op::SETCC | Op::COPY_FROM_REG | Op::CALL => x,
            _ => self.dag.unary(Op::FREEZE, x),
        }
    }

    fn lane_index(&mut self, index: Value) -> Result<Val> {
        let index = self.value(index)?;
        Ok(self.dag.zext_or_trunc(index, Vt::I64))
    }

    fn cast(&mut self, data: &InstData, source: Value) -> Result<Val> {
        let (x, vt) = (self.value(source)?, self.vt(data.ty)?);
        let from = self.scope.ty(source);
        let op = match data.opcode {
            Opcode::Trunc | Opcode::PtrToInt | Opcode::PtrToAddr if vt == Vt::I1 => return Ok(self.low_bit(x)),
            Opcode::SExt | Opcode::SIToFP if from == Type::I1 => {
                let wide = self.dag.zext_or_trunc(x, if vt.is_int() { vt } else { Vt::I32 });
                let negated = self.dag.neg(wide);
                return Ok(if vt.is_int() { negated } else { self.dag.node(Op::SINT_TO_FP, vt, &[negated]) });
            }
            Opcode::AddrSpaceCast if self.types.address_space(self.types.scalar(from)) == Some(270) => {
                return Ok(self.dag.sext_or_trunc(x, vt));
            }
            Opcode::ZExt if from != Type::I1 => Op::ZERO_EXTEND,
            Opcode::ZExt | Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr | Opcode::AddrSpaceCast => {
                return Ok(self.dag.zext_or_trunc(x, vt));
            }
            Opcode::BitCast => {
                let x = self.exact(source)?;
                let cast = self.dag.bitcast(x, vt);
                return Ok(self.hold(cast));
            }
            Opcode::Trunc => Op::TRUNCATE,
            Opcode::SExt => Op::SIGN_EXTEND,
            Opcode::FPToUI => Op::FP_TO_UINT,
            Opcode::FPToSI => Op::FP_TO_SINT,
            Opcode::UIToFP if data.flags.contains(InstFlags::NNEG) => Op::SINT_TO_FP,
            Opcode::UIToFP => Op::UINT_TO_FP,
            Opcode::SIToFP => Op::SINT_TO_FP,
            Opcode::FPTrunc => Op::FP_ROUND,
            _ => Op::FP_EXTEND,
        };
        let cast = self.dag.make(op, vt, &[x], 0, node_flags(data.flags));
        Ok(self.hold(cast))
    }

    /// The constant offset is added last, where an address can take it.
    fn element_pointer(&mut self, data: &InstData, operands: &[Value]) -> Result<Val> {
        let (vt, constants) = (self.vt(data.ty)?, self.scope.constants());
        let base = self.value(operands[0])?;
        let (mut address, mut offset, mut is_indexed) = (self.broadcast(base, vt), 0i64, false);
        let mut walk = GepWalk::new(constants, data.source_type);
        for &index in &operands[1..] {
            let size = match walk.step(index).ok_or_else(|| Error::invalid("a getelementptr has a bad index"))? {
                GepStep::Field(field) => {
                    offset = offset.wrapping_add(field as i64);
                    continue;
                }
                GepStep::Scaled(size) => size,
            };
            let count = index.as_const().and_then(|index| match constants.get(index) {
                Constant::Zero => Some(0),
                _ => constants.as_index(index),
            });
            if let Some(count) = count {
                offset = offset.wrapping_add(count.wrapping_mul(size as i64));
                continue;
            }
            if vt == Vt::PTR
                && !std::mem::replace(&mut is_indexed, true)
                && let Some(element) = self.reduced_product(Some(operands[0]), index, Factor::Constant(size))?
            {
                address = element;
                continue;
            }
            if vt == Vt::PTR
                && let Some(scaled) = self.reduced_product(None, index, Factor::Constant(size))?
            {
                address = self.dag.binary(Op::ADD, address, scaled);
                continue;
            }
            let index = self.exact(index)?;
            let index = self.dag.sext_or_trunc(index, self.dag.vt(index).with_element(vt.element()));
            let index = self.broadcast(index, vt);
            let scaled = match size {
                1 => index,
                _ if size.is_power_of_two() => self.dag.binary_imm(Op::SHL, index, size.ilog2().into()),
                _ => self.dag.binary_imm(Op::MUL, index, size),
            };
            address = self.dag.binary(Op::ADD, address, scaled);
        }
        Ok(self.add_offset(address, offset))
    }

    fn broadcast(&mut self, value: Val, vt: Vt) -> Val {
        if vt.is_vector() && !self.dag.vt(value).is_vector() { self.dag.splat(vt, value) } else { value }
    }

    /// A shuffle whose result may have any number of lanes.
    pub(super) fn shuffle(&mut self, a: Val, b: Val, mask: &[i32]) -> Val {
        let (from, to) = (self.dag.vt(a).lanes() as i32, mask.len() as i32);
        if from == to {
            return self.dag.shuffle(a, b, mask);
        }
        // Whether the defined lanes of `part` count up from `start`.
        let runs_from = |part: &[i32], start: i32| part.iter().zip(start..).all(|(&lane, it)| lane < 0 || lane == it);
        let undef = self.dag.undef(self.dag.vt(a));
        if to % from == 0 {
            let source = |part: &[i32]| match part {
                _ if part.iter().all(|&lane| lane < 0) => Some(undef),
                _ => [(0, a), (from, b)].into_iter().find(|&(start, _)| runs_from(part, start)).map(|(_, it)| it),
            };
            if let Some(parts) = mask.chunks(from as usize).map(source).collect::<Option<SmallVec<[Val; 4]>>>() {
                return self.dag.concat(&parts);
            }
        }
        if to < from && from % to == 0 {
            // If at most two aligned pieces of the result's size are read, shuffle just those.
            let mut pieces: SmallVec<[i32; 4]> = mask.iter().filter(|&&lane| lane >= 0).map(|lane| lane / to).collect();
            pieces.sort_unstable();
            pieces.dedup();
            if let [low, .., high] | [low @ high] = pieces[..]
                && pieces.len() <= 2
            {
                let [first, second] = [low, high].map(|piece| {
                    let source = if piece * to < from { a } else { b };
                    self.dag.extract_subvector(source, (piece * to % from) as u32, to as u32)
                });
                let place = |&lane: &i32| if lane < 0 { -1 } else { lane % to + if lane / to == low { 0 } else { to } };
                return self.dag.shuffle(first, second, &mask.iter().map(place).collect::<SmallVec<[i32; 32]>>());
            }
        }
        let lanes = from.max(to);
        let [a, b] = [a, b].map(|source| self.dag.resize_vector(source, lanes as u32));
        let mut wide: SmallVec<[i32; 32]> =
            mask.iter().map(|&it| if it >= from { it - from + lanes } else { it }).collect();
        wide.resize(lanes as usize, -1);
        let shuffled = self.dag.shuffle(a, b, &wide);
        self.dag.resize_vector(shuffled, to as u32)
    }
}

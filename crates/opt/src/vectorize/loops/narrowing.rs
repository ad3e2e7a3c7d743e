//! Computes in narrower lanes than the scalar code does: where only the low bits are needed, and where the operands are
//! small. This undoes C's promotion of `char` and `short`.

use limpid_ir::{Inst, IntPredicate, Intrinsic, Opcode, Type, Value};
use smallvec::SmallVec;

use super::Refusal;
use super::plan::{Id, Planner};
use crate::analysis::Facts;
use crate::vectorize::operation::Operation;
use crate::vectorize::{bits, int_type};

impl Planner<'_, '_, '_> {
    /// The low bits of `inst` as `ty`, if there is a better way than to compute it as it stands.
    pub fn narrow(&mut self, inst: Inst, ty: Type) -> Result<Option<Id>, Refusal> {
        use Opcode::*;
        let body = self.body;
        let is_integer = |operation: &Operation| {
            let is_number = matches!(operation.from, Type::I8 | Type::I16 | Type::I32 | Type::I64);
            (is_number || matches!(operation.opcode, ZExt | SExt)) && !self.phis.partial.contains(&inst)
        };
        let Some((operation, operands)) = Operation::of(body, inst).filter(|it| is_integer(&it.0)) else {
            return Ok(None);
        };
        let (wanted, own) = (bits(ty), bits(operation.from));
        let is_partial = ty != operation.ty;
        let amount = operands.get(1).and_then(|&amount| body.as_int(amount)).filter(|&amount| amount < own.into());
        let amount = amount.map(|amount| amount as u32);
        let at = |width: u32| Operation { ty: int_type(width), from: int_type(width), ..operation.wrapping() };
        Ok(Some(match (operation.opcode, amount) {
            (Trunc, _) if wanted > 1 => self.lanes(operands[0], ty)?,
            (ZExt | SExt, _) if wanted <= own => self.lanes(operands[0], ty)?,
            (ZExt | SExt, _) => {
                let source = self.whole(operands[0])?;
                self.resize(source, ty, operation.opcode == SExt)
            }
            (Add | Sub | Mul | And | Or | Xor, _) if is_partial => self.apply(at(wanted), operands)?,
            (Shl, Some(amount)) if is_partial && amount < wanted => self.apply(at(wanted), operands)?,
            (Select, _) if is_partial => {
                let ids = [self.whole(operands[0])?, self.lanes(operands[1], ty)?, self.lanes(operands[2], ty)?];
                self.compute(at(wanted), &ids)
            }
            (LShr | AShr, Some(amount)) => {
                // Either the whole operand fits, or the bits that end up in the result do.
                let whole = self.width_for(&operands[..1], operation.opcode == AShr).max(lane_for(amount + 1));
                let (width, opcode) = match lane_for(wanted + amount) {
                    enough if enough < whole => (enough, LShr),
                    _ => (whole, operation.opcode),
                };
                if width >= own {
                    return Ok(None);
                }
                let shifted = self.apply(Operation { opcode, ..at(width) }, operands)?;
                self.resize(shifted, ty, opcode == AShr)
            }
            _ => return self.narrow_exactly(operation, operands, ty),
        }))
    }

    /// An operation that needs all the bits of its operands.
    fn narrow_exactly(&mut self, operation: Operation, operands: &[Value], ty: Type) -> Result<Option<Id>, Refusal> {
        use Intrinsic::*;
        let (unsigned, signed) = match (operation.opcode, operation.intrinsic) {
            (Opcode::ICmp, _) | (_, Some(SMin | SMax | UMin | UMax)) => {
                (self.width_for(operands, false), self.width_for(operands, true))
            }
            (Opcode::UDiv | Opcode::URem, _) if self.body.as_int(operands[1]).is_some() => {
                (self.width_for(operands, false), u32::MAX)
            }
            (_, Some(Abs)) => (u32::MAX, self.width_for(operands, true)),
            _ => return Ok(None),
        };
        // Sign extension keeps both orders. Numbers that were zero-extended have the unsigned one.
        let (width, is_signed) = (unsigned.min(signed), signed <= unsigned);
        if width >= bits(operation.from) {
            return Ok(None);
        }
        let mut narrow = Operation { from: int_type(width), ..operation.wrapping() };
        if operation.opcode == Opcode::ICmp {
            if !is_signed && IntPredicate::ALL[usize::from(narrow.predicate)].is_signed() {
                narrow.predicate -= IntPredicate::Sgt as u8 - IntPredicate::Ugt as u8;
            }
            return self.apply(narrow, operands).map(Some);
        }
        narrow.ty = narrow.from;
        narrow.intrinsic = match operation.intrinsic {
            Some(SMin) if !is_signed => Some(UMin),
            Some(SMax) if !is_signed => Some(UMax),
            other => other,
        };
        let result = self.apply(narrow, operands)?;
        Ok(Some(self.resize(result, ty, is_signed && operation.intrinsic != Some(Abs))))
    }

    fn apply(&mut self, operation: Operation, operands: &[Value]) -> Result<Id, Refusal> {
        let ids = operands.iter().map(|&operand| self.lanes(operand, operation.from));
        let ids = ids.collect::<Result<SmallVec<[Id; 2]>, _>>()?;
        Ok(self.compute(operation, &ids))
    }

    pub fn resize(&mut self, id: Id, ty: Type, is_signed: bool) -> Id {
        let from = self.plan.nodes[id].ty;
        let opcode = match bits(from).cmp(&bits(ty)) {
            std::cmp::Ordering::Equal => return id,
            std::cmp::Ordering::Greater => Opcode::Trunc,
            std::cmp::Ordering::Less if is_signed => Opcode::SExt,
            std::cmp::Ordering::Less => Opcode::ZExt,
        };
        self.compute(Operation::cast(opcode, from, ty), &[id])
    }

    /// The narrowest lane that holds each of these integers.
    fn width_for(&self, values: &[Value], is_signed: bool) -> u32 {
        let facts = Facts::new(self.body);
        let needed = |&value: &Value| {
            let own = bits(self.body.ty(value));
            match is_signed {
                true => own + 1 - facts.sign_bits(value),
                false => own - facts.known_bits(value).map_or(0, |known| known.leading_zeros()),
            }
        };
        lane_for(values.iter().map(needed).max().unwrap_or(0))
    }

    /// Whether the machines multiply as cheaply as at half the width.
    pub fn has_half_width_factors(&self, product: Inst) -> bool {
        let factors = self.body.operands(product);
        match self.body[product].ty {
            Type::I32 => self.width_for(factors, true) <= 16,
            Type::I64 => self.width_for(factors, false) <= 32,
            _ => false,
        }
    }
}

fn lane_for(bits: u32) -> u32 {
    bits.next_power_of_two().max(8)
}

//! Constant expressions, including those that LLVM has since dropped.

use super::super::fault::{OrMalformed, Result, ensure, unknown};
use super::super::fields::{self, Fields};
use super::super::format::constant_code::*;
use super::super::tables::{Tables, Typed};
use super::{ConstantReader, Pools};
use limpid_ir::{Const, ConstExpr, Constant, FloatPredicate, InstFlags, IntPredicate, Opcode, Type};

impl ConstantReader {
    pub(super) fn expression(
        &mut self,
        pools: &mut Pools,
        tables: &Tables,
        values: &[Typed],
        code: u32,
        ty: Type,
        mut fields: Fields,
    ) -> Result<Const> {
        let types = &pools.module.types;
        let (mut flags, mut detail, mut source_type) = (InstFlags::empty(), 0, Type::VOID);
        let mut gather = |numbers: &[u64]| self.gather(pools, values, numbers.iter().copied());
        let opcode = match code {
            BINARY => {
                let [operation, left, right] = fields.array()?;
                gather(&[left, right])?;
                let opcode;
                (opcode, flags) = fields::binary(types, ty, operation, fields.or_zero())?;
                opcode
            }
            CAST => {
                let [operation, from, operand] = fields.array()?;
                gather(&[operand])?;
                // The check at the block's end compares the operand with this, and clears it.
                source_type = tables.ty(from)?;
                fields::cast(types, operation, source_type, ty)?
            }
            OLD_GEP | OLD_INBOUNDS_GEP | OLD_INRANGE_GEP | INRANGE_GEP | GEP => {
                source_type = tables.ty(fields.next()?)?;
                flags = fields::gep_flags(match code {
                    OLD_GEP | OLD_INBOUNDS_GEP => (code == OLD_INBOUNDS_GEP).into(),
                    OLD_INRANGE_GEP => fields.next()? & 1,
                    _ => fields.next()?,
                });
                // `inrange` only limits what the optimizer may assume.
                if code == INRANGE_GEP {
                    let bits = fields.next()?;
                    fields.range(bits, &mut Vec::new())?;
                }
                ensure(!fields.is_empty() && fields.0.len().is_multiple_of(2), "an address has no base")?;
                self.gather(pools, values, fields.0.iter().copied().skip(1).step_by(2))?;
                Opcode::GetElementPtr
            }
            SELECT => gather(&fields.array::<3>()?).map(|()| Opcode::Select)?,
            EXTRACT_ELEMENT => {
                let [_, vector, _, index] = fields.array()?;
                gather(&[vector, index]).map(|()| Opcode::ExtractElement)?
            }
            INSERT_ELEMENT => {
                let [vector, element, _, index] = fields.array()?;
                gather(&[vector, element, index]).map(|()| Opcode::InsertElement)?
            }
            SHUFFLE | RESIZING_SHUFFLE => {
                fields.take((code == RESIZING_SHUFFLE).into())?;
                gather(&fields.array::<3>()?).map(|()| Opcode::ShuffleVector)?
            }
            COMPARE => {
                let [_, left, right, predicate] = fields.array()?;
                gather(&[left, right])?;
                let integer = IntPredicate::from_code(predicate).map(|predicate| (Opcode::ICmp, predicate as u8));
                let float = FloatPredicate::from_code(predicate).map(|predicate| (Opcode::FCmp, predicate as u8));
                let opcode;
                (opcode, detail) = integer.or(float).or_malformed("no such predicate")?;
                opcode
            }
            UNARY => gather(&[fields.array::<2>()?[1]]).map(|()| Opcode::FNeg)?,
            _ => return unknown("constant", code.into()),
        };
        let expr = ConstExpr { opcode, flags, detail, source_type, operands: &self.operands };
        Ok(pools.own.push(ty, Constant::Expr(expr)))
    }
}

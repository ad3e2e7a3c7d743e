//! Checks the constants that are made of others, once all of a block's are known: their operands' types, and that they
//! neither contain themselves nor nest past the limit. Casts and addresses that only typed pointers needed are folded.

use super::super::fault::{OrMalformed, Result, ensure, malformed};
use super::super::fields::shape;
use super::{ConstantReader, Pools};
use crate::Error;
use limpid_ir::{Const, ConstExpr, Constant, Opcode, Type, TypeKind, limits};

/// How big a constant is as a tree.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    depth: u16,
    /// How many operators an expression has when what it shares is written out.
    operators: u16,
}

const WRONG_TYPE: &str = "a constant's operand has the wrong type";

impl ConstantReader {
    #[inline(never)]
    pub(super) fn finish(&mut self, pools: &mut Pools) -> Result<()> {
        for &(handle, ty) in &self.splats {
            let (scalar_type, mut words) = (pools.own.ty(handle), Vec::new());
            let scalar = match pools.own.get(handle) {
                Constant::Int(value) => Constant::Int(value),
                Constant::Float(bits) => Constant::Float(bits),
                Constant::WideFloat(bits) => Constant::WideFloat(bits),
                other => {
                    if let Constant::WideInt(wide) = other {
                        words.extend_from_slice(wide);
                    }
                    Constant::WideInt(&words)
                }
            };
            let lane = pools.own.push(scalar_type, scalar);
            pools.own.replace(handle, ty, Constant::Splat(lane));
        }
        self.extents.resize(pools.own.len(), Extent::default());
        for index in 0..self.composites.len() {
            self.visit(pools, self.composites[index], 0)?;
        }
        Ok(())
    }

    /// Checks a constant after its operands. The recursion ends at the limit on nesting, which also catches cycles.
    fn visit(&mut self, pools: &mut Pools, constant: Const, nesting: u32) -> Result<Extent> {
        if !pools.is_own(constant) {
            return Ok(pools.outer_extents.get(constant.position()).copied().unwrap_or_default());
        }
        let mut extent = self.extents[constant.position()];
        let (count, is_expression) = match pools.own.get(constant) {
            _ if extent.depth != 0 => return Ok(extent),
            Constant::Aggregate(operands) | Constant::PtrAuth(operands) => (operands.len(), false),
            Constant::Expr(expr) => (expr.operands.len(), true),
            Constant::InlineAsm(_) => return malformed("a constant is made of inline assembly"),
            _ => return Ok(extent),
        };
        let too_deep = || Error::new(format!("constants nest deeper than the limit of {}", limits::MAX_NESTING));
        if nesting > limits::MAX_NESTING {
            return Err(too_deep());
        }
        for index in 0..count {
            let operand = pools.own.get(constant).operands()[index];
            let inner = self.visit(pools, operand, nesting + 1)?;
            extent.depth = extent.depth.max(inner.depth);
            extent.operators = extent.operators.saturating_add(inner.operators);
        }
        extent.depth += 1;
        extent.operators = if is_expression { extent.operators.saturating_add(1) } else { 0 };
        if u32::from(extent.depth) > limits::MAX_NESTING {
            return Err(too_deep());
        }
        if extent.operators > limits::MAX_EXPRESSION_OPERATORS {
            let limit = limits::MAX_EXPRESSION_OPERATORS;
            return Err(Error::new(format!("a constant expression has more operators than the limit of {limit}")));
        }
        self.extents[constant.position()] = extent;
        let ty = pools.own.ty(constant);
        match pools.own.get(constant) {
            Constant::Aggregate(members) => check_aggregate(pools, ty, members)?,
            Constant::Expr(expr) => {
                check_expression(pools, ty, expr)?;
                self.simplify(pools, constant, ty);
            }
            _ => {}
        }
        Ok(extent)
    }

    fn simplify(&mut self, pools: &mut Pools, constant: Const, ty: Type) {
        let Constant::Expr(expr) = pools.own.get(constant) else { return };
        let is_zero = |&index: &Const| pools.get(index) == Constant::Int(0);
        let is_identity = pools.ty(expr.operands[0]) == ty
            && (expr.opcode == Opcode::BitCast
                || expr.opcode == Opcode::GetElementPtr && expr.operands[1..].iter().all(is_zero));
        let expr = match pools.get(expr.operands[0]) {
            Constant::Global(global) if is_identity => {
                return pools.own.replace(constant, ty, Constant::Global(global));
            }
            Constant::Expr(inner) if is_identity => inner,
            _ if expr.opcode.is_cast() => ConstExpr { source_type: Type::VOID, ..expr },
            _ => return,
        };
        self.operands.clear();
        self.operands.extend_from_slice(expr.operands);
        let ConstExpr { opcode, flags, detail, source_type, .. } = expr;
        let expr = ConstExpr { opcode, flags, detail, source_type, operands: &self.operands };
        pools.own.replace(constant, ty, Constant::Expr(expr));
    }
}

fn check_aggregate(pools: &Pools, ty: Type, members: &[Const]) -> Result<()> {
    let given = members.iter().map(|&member| pools.ty(member));
    let fits = match pools.module.types.kind(ty) {
        TypeKind::Struct(structure) => !structure.opaque && given.eq(structure.fields.iter().copied()),
        TypeKind::Array { element, .. } | TypeKind::Vector { element, scalable: false, .. } => {
            pools.module.types.member_count(ty) == members.len() as u64 && { given }.all(|given| given == *element)
        }
        _ => false,
    };
    ensure(fits, WRONG_TYPE)
}

fn check_expression(pools: &Pools, ty: Type, expr: ConstExpr) -> Result<()> {
    let types = &pools.module.types;
    let operand = |index: usize| pools.ty(expr.operands[index]);
    let is_int = |ty| types.int_bits(ty).is_some();
    let is_float = |ty| types.float_kind(types.scalar(ty)).is_some();
    let fits = match expr.opcode {
        Opcode::GetElementPtr => return check_address(pools, ty, expr),
        Opcode::FNeg => operand(0) == ty && is_float(ty),
        Opcode::Select => {
            operand(1) == ty && operand(2) == ty && [Type::I1, types.with_element(ty, Type::I1)?].contains(&operand(0))
        }
        Opcode::ICmp | Opcode::FCmp => {
            operand(0) == operand(1)
                && types.bits(operand(0)) != 0
                && is_float(operand(0)) == (expr.opcode == Opcode::FCmp)
                && types.with_element(operand(0), Type::I1)? == ty
        }
        Opcode::ExtractElement => types.is_vector(operand(0)) && types.scalar(operand(0)) == ty && is_int(operand(1)),
        Opcode::InsertElement => {
            types.is_vector(ty) && operand(0) == ty && operand(1) == types.scalar(ty) && is_int(operand(2))
        }
        Opcode::ShuffleVector => {
            types.is_vector(ty)
                && types.is_vector(operand(0))
                && operand(0) == operand(1)
                && types.scalar(operand(0)) == types.scalar(ty)
                && types.with_element(ty, Type::I32)? == operand(2)
        }
        opcode if opcode.is_cast() => operand(0) == expr.source_type,
        _ => operand(0) == ty && operand(1) == ty,
    };
    ensure(fits, WRONG_TYPE)
}

fn check_address(pools: &Pools, ty: Type, expr: ConstExpr) -> Result<()> {
    let types = &pools.module.types;
    let (lanes, pointer) = shape(types, ty);
    let (mut reached, mut any_lanes) = (expr.source_type, None);
    for (position, &operand) in expr.operands.iter().enumerate() {
        let (own_lanes, scalar) = shape(types, pools.ty(operand));
        any_lanes = any_lanes.or(own_lanes);
        let fits = if position == 0 { scalar == pointer } else { matches!(scalar, TypeKind::Int(_)) };
        ensure(fits && (own_lanes.is_none() || own_lanes == lanes), WRONG_TYPE)?;
        if position < 2 {
            continue;
        }
        reached = match *types.kind(reached) {
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => element,
            _ => {
                let field = match pools.get(operand) {
                    Constant::Splat(lane) => pools.holding(lane).as_int(lane),
                    Constant::Zero => Some(0),
                    Constant::Data(&[a, b, c, d, ..]) => Some(u32::from_le_bytes([a, b, c, d]).into()),
                    _ => pools.holding(operand).as_int(operand),
                };
                field.and_then(|field| types.member(reached, field)).or_malformed("an address names no field")?.0
            }
        };
    }
    ensure(matches!(pointer, TypeKind::Pointer { .. }) && any_lanes == lanes, WRONG_TYPE)
}

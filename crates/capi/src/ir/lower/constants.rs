//! Constants. Those of a body go into its own pool, as a reader would put them.

use limpid_ir::{self as dense, Const, ConstExpr, ConstPool, Constant, limits};

use super::{Lowered, Lowering};
use crate::ir::{Kind, Value};

impl Lowering {
    pub(super) fn module_constant(&mut self, value: Value) -> Lowered<Const> {
        self.constant(value, None, 0)
    }

    /// `local` is the pool of the body that uses it.
    pub(super) fn constant(&mut self, value: Value, mut local: Option<&mut ConstPool>, depth: u32) -> Lowered<Const> {
        let ty = self.ty(value.ty())?;
        let (stamp, lowered) = value.lowered.get();
        if !value.is_constant() {
            return Err(format!("'{}' is no constant", value.as_operand()));
        } else if stamp == self.stamp || (stamp == self.body_stamp && local.is_some()) {
            return Ok(lowered.to_const());
        } else if value.is_global() {
            return self.declare(value);
        } else if depth > limits::MAX_NESTING {
            return Err(format!("constants nest deeper than the limit of {}", limits::MAX_NESTING));
        }
        let mut operands = Vec::new();
        if matches!(value.kind(), Kind::Aggregate | Kind::Expr | Kind::PtrAuth) {
            for part in value.parts() {
                operands.push(self.constant(part, local.as_deref_mut(), depth + 1)?);
            }
        }
        let first = || value.operand(0).expect("the constant has an operand");
        let words;
        let constant = match value.kind() {
            Kind::Int if value.ty().bits() <= 64 => Constant::Int(value.bits.get()),
            Kind::Int => {
                words = value.words();
                Constant::WideInt(&words)
            }
            Kind::Float if value.ty().bits() <= 64 => Constant::Float(value.bits.get()),
            Kind::Float => Constant::WideFloat(value.low_bits()),
            Kind::Zero => Constant::Zero,
            Kind::Undef => Constant::Undef,
            Kind::Poison => Constant::Poison,
            Kind::Data => Constant::Data(value.bytes()),
            Kind::Aggregate if value.ty().is_scalable() => Constant::Splat(operands[0]),
            Kind::Aggregate if !has_its_members(value) => {
                return Err(format!("the members of this constant do not fit its type: {value}"));
            }
            Kind::Aggregate => Constant::Aggregate(&operands),
            Kind::PtrAuth => Constant::PtrAuth(&operands),
            Kind::DsoLocalEquivalent => Constant::DsoLocalEquivalent(self.global_id(first())?),
            Kind::NoCfi => Constant::NoCfi(self.global_id(first())?),
            Kind::BlockAddress => self.block_address(first())?,
            _ => {
                let (op, source_type) = (value.op(), self.ty(value.source_type())?);
                let expr = ConstExpr {
                    opcode: op.opcode,
                    flags: op.flags,
                    detail: op.detail,
                    source_type,
                    operands: &operands,
                };
                let constants = dense::Constants::new(&self.out, local.as_deref().unwrap_or(&self.out.constants));
                let lookup = |operand| (constants.ty(operand), constants.get(operand));
                dense::verify::expression(&self.out.types, ty, &expr, &lookup)
                    .map_err(|it| format!("{it}: {value}"))?;
                Constant::Expr(expr)
            }
        };
        let stamp = if local.is_some() { self.body_stamp } else { self.stamp };
        let handle = local.unwrap_or(&mut self.out.constants).push(ty, constant);
        value.lowered.set((stamp, handle.into()));
        Ok(handle)
    }

    fn block_address(&mut self, block: Value) -> Lowered<Constant<'static>> {
        let function = block.parent().ok_or("'blockaddress' names a block that is in no function")?;
        if !self.addressed_blocks.contains_key(&block) {
            self.addressed_blocks.extend(function.children.iter().zip((0..).map(dense::Block)));
        }
        Ok(Constant::BlockAddress(self.global_id(function)?, self.addressed_blocks[&block]))
    }
}

fn has_its_members(aggregate: Value) -> bool {
    let ty = aggregate.ty();
    let fits = |(index, member): (u64, Option<Value>)| member.map(Value::ty) == ty.member(index);
    aggregate.operand_count() as u64 == ty.member_count() && (0..).zip(aggregate.operands()).all(fits)
}

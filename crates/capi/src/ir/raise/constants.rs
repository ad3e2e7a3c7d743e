//! Constants. Recursion is bounded by the limit on their nesting.

use limpid_ir::{self as dense, Const, Constant, Constants, GlobalId, Opcode};

use super::Raising;
use crate::ir::{Kind, Op, Shape, Value, fold};

impl Raising<'_> {
    pub(super) fn module_constant(&mut self, id: Const) -> Value {
        self.constant(Constants::of_module(self.source), id)
    }

    /// Any constant but inline assembly and a function's own metadata, which only instructions have.
    pub(super) fn constant(&mut self, constants: Constants<'_>, id: Const) -> Value {
        if let Some(known) = self.constants[usize::from(id.is_local())][id.position()] {
            return known;
        }
        let (ty, constant) = (self.ty(constants.ty(id)), constants.get(id));
        let parts: Vec<Value> = constant.operands().iter().map(|&part| self.constant(constants, part)).collect();
        let value = match constant {
            Constant::Int(bits) | Constant::Float(bits) => ty.number(bits),
            Constant::WideInt(words) => ty.number_from_words(words),
            Constant::WideFloat(bits) => ty.big_number(&bits.into()),
            Constant::Zero => ty.null(),
            Constant::Undef => ty.undef(),
            Constant::Poison | Constant::InlineAsm(_) | Constant::LocalMetadata(_) => ty.poison(),
            Constant::Global(global) => self.globals[global.0 as usize],
            Constant::Aggregate(_) => ty.aggregate(&parts),
            Constant::Data(bytes) => ty.data(bytes),
            Constant::Splat(_) => ty.splat(parts[0]),
            Constant::Expr(expr) => {
                let source_type = (expr.opcode == Opcode::GetElementPtr).then(|| self.ty(expr.source_type));
                fold::expression(
                    Op::new(expr.opcode).with_flags(expr.flags).with_detail(expr.detail),
                    ty,
                    source_type,
                    &parts,
                )
            }
            Constant::BlockAddress(function, block) => {
                Shape::new(Kind::BlockAddress, ty, &[self.block(function, block)]).intern()
            }
            Constant::DsoLocalEquivalent(global) => {
                Shape::new(Kind::DsoLocalEquivalent, ty, &[self.globals[global.0 as usize]]).intern()
            }
            Constant::NoCfi(global) => Shape::new(Kind::NoCfi, ty, &[self.globals[global.0 as usize]]).intern(),
            Constant::PtrAuth(_) => Shape::new(Kind::PtrAuth, ty, &parts).intern(),
            Constant::Metadata(node) => self.metadata(node).as_value(),
        };
        self.constants[usize::from(id.is_local())][id.position()] = Some(value);
        value
    }

    /// A block that is in no function until that one's body is raised.
    pub(super) fn block(&mut self, function: GlobalId, block: dense::Block) -> Value {
        let blocks = self.blocks.entry(function).or_default();
        blocks.resize_with(blocks.len().max(block.0 as usize + 1), || self.context.block(b""));
        blocks[block.0 as usize]
    }
}

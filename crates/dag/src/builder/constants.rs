//! IR constants as nodes.

use limpid_lowering::libcalls::Libcall;
use limpid_ir::{Const, Constant, GlobalId, InstData, Type, Value};
use limpid_target::{Error, GlobalAccess, is_bound_locally};
use smallvec::SmallVec;

use super::{Builder, Result, library_call};
use crate::{Op, Val, Vt};

/// The farthest that an offset is folded into a symbol, so that the sum stays in reach of its relocation.
const MAX_SYMBOL_OFFSET: u64 = 1 << 20;

impl Builder<'_> {
    /// A scalar or vector constant, as it is held.
    pub(super) fn constant(&mut self, constant: Const) -> Result<Val> {
        let constants = self.scope.constants();
        let ty = constants.ty(constant);
        let vt = self.held_vt(ty)?;
        Ok(match constants.get(constant) {
            Constant::Int(bits) | Constant::Float(bits) => self.dag.constant(vt, bits),
            Constant::Global(global) | Constant::NoCfi(global) | Constant::DsoLocalEquivalent(global) => {
                let address = self.global_address(global)?;
                self.dag.zext_or_trunc(address, vt)
            }
            Constant::Zero => self.dag.zero(vt),
            Constant::Undef | Constant::Poison if ty == Type::I1 => self.dag.zero(vt),
            Constant::Undef | Constant::Poison => self.dag.undef(vt),
            Constant::WideInt(limbs) => self.dag.wide_constant(vt, limbs),
            Constant::WideFloat(bits) => self.dag.float_from_bits(vt, bits),
            Constant::Splat(lane) => {
                let lane = self.exact(lane.into())?;
                self.dag.splat(vt, lane)
            }
            Constant::Aggregate(lanes) => {
                let lanes: Result<SmallVec<[Val; 16]>> = lanes.iter().map(|&lane| self.exact(lane.into())).collect();
                self.dag.node(Op::BUILD_VECTOR, vt, &lanes?)
            }
            Constant::Data(bytes) => self.constant_from_bytes(vt, bytes),
            Constant::Expr(expression) => {
                let data = InstData::new(expression.opcode, ty).with_flags(expression.flags);
                let data = data.with_detail(expression.detail).with_source_type(expression.source_type);
                let operands: SmallVec<[Value; 4]> = expression.operands.iter().map(|&it| it.into()).collect();
                self.pure(&data, &operands)?
            }
            Constant::BlockAddress(function, block) => self.dag.leaf(Op::BLOCK_ADDRESS, vt, block.0.into(), function.0),
            Constant::PtrAuth(_) => return Err(Error::unsupported("ptrauth constants")),
            Constant::InlineAsm(_) | Constant::Metadata(_) | Constant::LocalMetadata(_) => {
                return Err(Error::invalid("inline assembly or metadata is used as a value"));
            }
        })
    }

    /// A scalar or vector whose elements are whole bytes, at most eight, from its memory image.
    pub(super) fn constant_from_bytes(&mut self, vt: Vt, bytes: &[u8]) -> Val {
        let element = vt.element();
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
        let lanes = bytes.chunks_exact(element.bytes() as usize).take(vt.lanes() as usize);
        let lanes: SmallVec<[Val; 16]> = lanes.map(|lane| self.dag.constant(element, number(lane))).collect();
        if vt.is_vector() { self.dag.node(Op::BUILD_VECTOR, vt, &lanes) } else { lanes[0] }
    }

    pub(super) fn global_address(&mut self, global: GlobalId) -> Result<Val> {
        let module = self.scope.module;
        Ok(match self.options.access(module, global) {
            GlobalAccess::Direct => self.dag.global_address(global.0, 0),
            GlobalAccess::Large => {
                self.dag.leaf(Op::GLOBAL_LARGE_ADDRESS, Vt::PTR, self.options.is_pic().into(), global.0)
            }
            GlobalAccess::Got => self.dag.leaf(Op::GLOBAL_GOT_ADDRESS, Vt::PTR, 0, global.0),
            GlobalAccess::ThreadLocal(model) => self.dag.leaf(Op::GLOBAL_TLS_ADDRESS, Vt::PTR, model as u64, global.0),
            GlobalAccess::EmulatedThreadLocal => {
                let op = if is_bound_locally(&module[global]) { Op::GLOBAL_ADDRESS } else { Op::GLOBAL_GOT_ADDRESS };
                let control = self.dag.leaf(op, Vt::PTR, 0, global.0);
                library_call(self.dag, self.lowering, Libcall::EmutlsGetAddress, None, &[control], &[Vt::PTR])?[0]
            }
        })
    }

    /// `address + offset`, with the offset folded into a symbol or into an earlier offset.
    pub(super) fn add_offset(&mut self, address: Val, offset: i64) -> Val {
        let node = self.dag[address];
        let total = (node.data as i64).wrapping_add(offset);
        if node.op == Op::GLOBAL_ADDRESS && total.unsigned_abs() < MAX_SYMBOL_OFFSET {
            return self.dag.global_address(node.aux, total);
        }
        self.dag.offset_address(address, offset)
    }
}

//! Where each IR value is: a node of the current DAG, virtual registers, or a stack slot.
//!
//! A scalar `i1` is *held* in the target's boolean type, as 0 or 1. [`Builder::exact`] gives it its own type.

use limpid_ir::{FloatKind, Inst, Type, TypeKind, Value, ValueKind};
use limpid_target::Error;

use super::plan::Fate;
use super::{Builder, Result};
use crate::legalize::register_shape;
use crate::{Op, Val, Vals, Vt};

/// Where a value is for the DAGs that did not compute it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Nowhere,
    /// Consecutive virtual registers, from this one on.
    Registers(u32),
    /// A register that holds the value extended, as its [`Fate`] says.
    Extended(u32),
    /// The value is this stack slot's address.
    SlotAddress(u32),
    /// A large aggregate, which is in this stack slot.
    Slot(u32),
}

#[derive(Clone, Copy)]
pub struct Binding {
    /// The DAG that `value` and `first_leaf` belong to.
    pub epoch: u32,
    pub value: Val,
    /// Where a small aggregate's values start in the list of leaves.
    pub first_leaf: u32,
    pub home: Home,
    /// The bits of an integer in a register that are always zero.
    pub known_zero: u64,
}

impl Binding {
    pub const NONE: Binding = Binding { epoch: 0, value: Val::NONE, first_leaf: 0, home: Home::Nowhere, known_zero: 0 };
}

impl Builder<'_> {
    /// The DAG's type for a scalar or vector.
    #[inline]
    pub(super) fn vt(&self, ty: Type) -> Result<Vt> {
        const USUAL: [Vt; 9] = [Vt::I1, Vt::I8, Vt::I16, Vt::I32, Vt::I64, Vt::PTR, Vt::I128, Vt::F32, Vt::F64];
        USUAL.get(ty.0.wrapping_sub(Type::I1.0) as usize).map_or_else(|| self.unusual_vt(ty), |&vt| Ok(vt))
    }

    fn unusual_vt(&self, ty: Type) -> Result<Vt> {
        Ok(match *self.types.kind(ty) {
            TypeKind::Int(bits) => Vt::int(bits),
            TypeKind::Pointer { .. } => Vt::int(self.types.bits(ty) as u32),
            TypeKind::Float(FloatKind::Half) => Vt::F16,
            TypeKind::Float(FloatKind::BFloat) => Vt::BF16,
            TypeKind::Float(FloatKind::X86Fp80) => Vt::F80,
            TypeKind::Float(FloatKind::Fp128) => Vt::F128,
            TypeKind::Float(_) => return Err(Error::unsupported("the type ppc_fp128")),
            TypeKind::Vector { scalable: true, .. } => return Err(Error::unsupported("scalable vectors")),
            TypeKind::Vector { element, len, .. } => {
                let element = self.vt(element)?;
                // Half the most that a type can have, so that widening always has room.
                let (lanes, bits) = (Vt::MAX_LANES.div_ceil(2), Vt::MAX_LANE_BITS.div_ceil(2));
                if len > lanes || element.bits() > bits {
                    return Err(Error::limit(format!(
                        "computing on a vector of over {lanes} lanes, or {bits} bits a lane"
                    )));
                }
                element.vector(len)
            }
            TypeKind::Token => return Err(Error::unsupported("values of type token")),
            TypeKind::X86Amx => return Err(Error::unsupported("the type x86_amx")),
            TypeKind::Target(_) => return Err(Error::unsupported("target extension types")),
            _ => return Err(Error::invalid("an operand's type is not a scalar or a vector")),
        })
    }

    /// The type that a value of type `ty` is held in.
    #[inline]
    pub(super) fn held_vt(&self, ty: Type) -> Result<Vt> {
        if ty == Type::I1 { Ok(self.dag.bool_type) } else { self.vt(ty) }
    }

    /// A scalar or vector operand, as it is held.
    #[inline]
    pub(super) fn value(&mut self, value: Value) -> Result<Val> {
        match value.kind() {
            ValueKind::Inst(inst) => {
                let binding = &self.tables.bindings[inst.0 as usize];
                if binding.epoch == self.epoch { Ok(binding.value) } else { self.import(inst) }
            }
            ValueKind::Const(constant) => self.constant(constant),
            _ => Err(Error::invalid("a label is used as a value")),
        }
    }

    /// A scalar or vector operand in its own type, even if that is `i1`.
    pub(super) fn exact(&mut self, value: Value) -> Result<Val> {
        let held = self.value(value)?;
        Ok(if self.scope.ty(value) == Type::I1 { self.dag.node(Op::TRUNCATE, Vt::I1, &[held]) } else { held })
    }

    pub(super) fn exact_all(&mut self, values: &[Value]) -> Result<Vals> {
        values.iter().map(|&value| self.exact(value)).collect()
    }

    /// The inverse of [`Builder::exact`].
    #[inline]
    pub(super) fn hold(&mut self, exact: Val) -> Val {
        if self.dag.vt(exact) == Vt::I1 { self.low_bit(exact) } else { exact }
    }

    /// The lowest bit of an integer, as a boolean.
    pub(super) fn low_bit(&mut self, integer: Val) -> Val {
        let resized = self.dag.anyext_or_trunc(integer, self.dag.bool_type);
        self.dag.binary_imm(Op::AND, resized, 1)
    }

    /// Brings a value of another region into this DAG.
    fn import(&mut self, inst: Inst) -> Result<Val> {
        let data = &self.function[inst];
        let Binding { home, known_zero, .. } = self.tables.bindings[inst.0 as usize];
        let value = match home {
            Home::Registers(first) if data.ty == Type::I1 => {
                self.read_registers(first, self.dag.bool_type, self.dag.bool_type.mask() & !1)
            }
            Home::Registers(first) => self.read_registers(first, self.vt(data.ty)?, known_zero),
            Home::Extended(register) => {
                let ((extend, wide), vt) = (extension(self.plan[inst].fate), self.vt(data.ty)?);
                let mut extended = self.read_registers(register, wide, known_zero);
                if extend == Op::SIGN_EXTEND {
                    extended = self.dag.node_with(Op::ASSERT_SEXT, wide, &[extended], vt.raw().into());
                }
                self.dag.node(Op::TRUNCATE, vt, &[extended])
            }
            Home::SlotAddress(slot) => self.dag.frame_index(slot),
            _ if self.plan[inst].fate.contains(Fate::SUNK) => self.pure(data, self.function.operands_of(data))?,
            _ => return Err(undefined_use()),
        };
        self.bind(inst, value);
        Ok(value)
    }

    #[inline]
    pub(super) fn bind(&mut self, inst: Inst, value: Val) {
        let binding = &mut self.tables.bindings[inst.0 as usize];
        (binding.epoch, binding.value) = (self.epoch, value);
    }

    /// Gives a scalar or vector instruction its held value, and exports it if need be.
    #[inline]
    pub(super) fn define(&mut self, inst: Inst, value: Val) {
        self.bind(inst, value);
        if self.plan[inst].fate.contains(Fate::EXPORTED) {
            self.give_home(inst, value);
        }
    }

    fn give_home(&mut self, inst: Inst, mut value: Val) {
        let fate = self.plan[inst].fate;
        let is_extended = fate.intersects(Fate::ZERO_EXTENDED | Fate::SIGN_EXTENDED);
        if is_extended {
            let (extend, wide) = extension(fate);
            value = self.dag.node(extend, wide, &[value]);
        }
        let (first, known_zero) = (self.export(value), self.known_zero(value));
        let binding = &mut self.tables.bindings[inst.0 as usize];
        binding.home = if is_extended { Home::Extended(first) } else { Home::Registers(first) };
        binding.known_zero = known_zero;
    }

    /// As [`Builder::define`], for a value in its own type.
    pub(super) fn define_exact(&mut self, inst: Inst, value: Val) {
        let held = self.hold(value);
        self.define(inst, held);
    }

    pub(super) fn known_zero(&self, value: Val) -> u64 {
        if self.optimize && self.dag.vt(value).is_small_int() {
            self.dag.known_bits(self.lowering, value).zero
        } else {
            0
        }
    }

    /// The legal type of the registers that carry a `vt`, and their number.
    #[inline]
    pub(super) fn shape(&self, vt: Vt) -> (Vt, u32) {
        if self.legal_types.contains(vt) { (vt, 1) } else { register_shape(self.lowering, vt) }
    }

    /// New consecutive registers for a `vt`; returns the first.
    pub(super) fn new_registers(&mut self, vt: Vt) -> u32 {
        let (part, count) = self.shape(vt);
        let (class, size) = self.lowering.register_for(part);
        let first = self.machine.reg_count() as u32;
        for _ in 0..count {
            self.machine.add_reg(class, size);
        }
        first
    }

    /// Puts a value in registers that later DAGs can read, and returns the first.
    pub(super) fn export(&mut self, value: Val) -> u32 {
        let node = &self.dag[value];
        if node.op == Op::COPY_FROM_REG {
            return node.aux;
        }
        let first = self.new_registers(self.dag.vt(value));
        self.write_registers(first, value);
        first
    }

    /// Defines the registers from `first` on, and returns their number.
    pub(super) fn write_registers(&mut self, first: u32, value: Val) -> u32 {
        let vt = self.dag.vt(value);
        let (part_type, count) = self.shape(vt);
        for index in 0..count {
            let part = match count {
                1 if part_type == vt => value,
                1 if vt.is_scalar_int() => self.dag.anyext_or_trunc(value, part_type),
                _ => self.dag.node_with(Op::REG_PART, part_type, &[value], index.into()),
            };
            let copy = self.dag.effect(Op::COPY_TO_REG, &[Val::ENTRY, part], 0, first + index);
            self.tables.exports.push(copy);
        }
        count
    }

    /// Reads a `vt` from the registers from `first` on.
    pub(super) fn read_registers(&mut self, first: u32, vt: Vt, known_zero: u64) -> Val {
        match self.shape(vt) {
            (part, 1) if part == vt => self.dag.leaf(Op::COPY_FROM_REG, vt, known_zero, first),
            (part, 1) if vt.is_scalar_int() => {
                let wide = self.dag.leaf(Op::COPY_FROM_REG, part, known_zero, first);
                self.dag.anyext_or_trunc(wide, vt)
            }
            (part, count) => {
                let parts: Vals =
                    (first..first + count).map(|it| self.dag.leaf(Op::COPY_FROM_REG, part, 0, it)).collect();
                self.dag.node(Op::FROM_REG_PARTS, vt, &parts)
            }
        }
    }
}

/// How a value that is exported extended is, and to which type.
fn extension(fate: Fate) -> (Op, Vt) {
    let extend = if fate.contains(Fate::SIGN_EXTENDED) { Op::SIGN_EXTEND } else { Op::ZERO_EXTEND };
    (extend, if fate.contains(Fate::WIDE) { Vt::I64 } else { Vt::I32 })
}

#[cold]
pub(super) fn undefined_use() -> Error {
    Error::invalid("an instruction does not dominate all its uses")
}

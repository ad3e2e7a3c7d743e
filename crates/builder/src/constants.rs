//! Constants. All are in the module's pool, in the forms that the readers give them.

use limpid_ir as ir;
use limpid_ir::fold::{self, Folded};
use limpid_ir::{Const, ConstExpr, Constant, FloatKind, InstFlags, Opcode, TypeKind, verify};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};
use rustc_hash::FxHashMap;

use crate::handles::OperandKind;
use crate::module::Tables;
use crate::{Checked, Module, Operand, Type, Value};

/// The most operators in a constant expression, with the parts that it shares written out. This bounds its depth too.
const MAX_OPERATORS: u32 = 128;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    /// Of an integer, sign-extended; or of a float.
    Bits(u128),
    Zero,
    Poison,
    Splat(Const),
}

#[derive(Default)]
pub(crate) struct ConstantCache {
    /// With one handle for each number, a variable that is always given the same one needs no phi.
    interned: FxHashMap<(ir::Type, Key), Const>,
    operator_counts: FxHashMap<Const, u32>,
}

/// # Constants
///
/// Where the type is a vector, a number fills every lane.
impl Module {
    /// An integer, which must fit `ty` as either a signed or an unsigned number.
    #[track_caller]
    pub fn int(&self, ty: Type, value: impl Into<i128>) -> Value {
        let value = value.into();
        self.make(|tables| tables.int(tables.ty(ty)?, value))
    }

    /// An integer of any width from its words, lowest first, truncated or extended with zeros.
    #[track_caller]
    pub fn wide_int(&self, ty: Type, words: &[u64]) -> Value {
        self.make(|tables| {
            let ty = tables.ty(ty)?;
            require!(tables.ir.types.int_bits(ty).is_some(), "'{}' is no integer type", tables.spell(ty));
            Ok(tables.ir.constants.push_words(&tables.ir.types, ty, words, false))
        })
    }

    /// An `i1`.
    #[track_caller]
    pub fn bool(&self, value: bool) -> Value {
        self.int(Type::I1, value)
    }

    /// The float of type `ty` that is nearest to `value`.
    #[track_caller]
    pub fn float(&self, ty: Type, value: f64) -> Value {
        self.make(|tables| tables.float(tables.ty(ty)?, value))
    }

    /// A float with exactly these bits.
    #[track_caller]
    pub fn float_from_bits(&self, ty: Type, bits: u128) -> Value {
        self.make(|tables| tables.float_from_bits(tables.ty(ty)?, bits))
    }

    /// The null pointer.
    #[track_caller]
    pub fn null(&self) -> Value {
        self.zero(Type::PTR)
    }

    /// A pointer with this address, such as that of a host's object for code that runs in the same process.
    #[track_caller]
    pub fn address(&self, address: u64) -> Value {
        self.const_int_to_ptr(self.int(Type::I64, address))
    }

    /// The value of any type whose bits are all zero.
    #[track_caller]
    pub fn zero(&self, ty: Type) -> Value {
        self.make(|tables| Ok(tables.zero(tables.sized(ty)?)))
    }

    /// The value to start a structure or a vector from, before its members are inserted.
    #[track_caller]
    pub fn poison(&self, ty: Type) -> Value {
        self.make(|tables| Ok(tables.poison(tables.sized(ty)?)))
    }

    #[track_caller]
    pub fn undef(&self, ty: Type) -> Value {
        self.make(|tables| {
            let ty = tables.sized(ty)?;
            Ok(tables.ir.constants.push(ty, Constant::Undef))
        })
    }

    /// An array of `i8`. No zero is added: see [`c_string`](Self::c_string).
    #[track_caller]
    pub fn bytes(&self, bytes: &[u8]) -> Value {
        self.make(|tables| tables.bytes(bytes))
    }

    /// A structure, array or vector of constants.
    #[track_caller]
    pub fn aggregate(&self, ty: Type, members: &[Value]) -> Value {
        self.make(|tables| {
            let members: Vec<Const> = members.iter().map(|&member| tables.constant(member)).collect::<Checked<_>>()?;
            tables.aggregate(tables.sized(ty)?, &members)
        })
    }

    /// A constant `getelementptr`: the address of a part of a global.
    #[track_caller]
    pub fn const_gep(&self, ty: Type, base: impl Into<Value>, indices: &[Value]) -> Value {
        let base = base.into();
        self.expression(Opcode::GetElementPtr, base.ty(), ty, &[&[base], indices].concat())
    }

    #[track_caller]
    pub fn const_ptr_to_int(&self, pointer: impl Into<Value>, ty: Type) -> Value {
        self.expression(Opcode::PtrToInt, ty, Type::VOID, &[pointer.into()])
    }

    #[track_caller]
    pub fn const_int_to_ptr(&self, value: Value) -> Value {
        self.expression(Opcode::IntToPtr, Type::PTR, Type::VOID, &[value])
    }

    #[track_caller]
    pub fn const_trunc(&self, value: Value, ty: Type) -> Value {
        self.expression(Opcode::Trunc, ty, Type::VOID, &[value])
    }

    #[track_caller]
    pub fn const_add(&self, left: Value, right: Value) -> Value {
        self.expression(Opcode::Add, left.ty(), Type::VOID, &[left, right])
    }

    /// With two addresses as integers, a relative pointer.
    #[track_caller]
    pub fn const_sub(&self, left: Value, right: Value) -> Value {
        self.expression(Opcode::Sub, left.ty(), Type::VOID, &[left, right])
    }

    #[track_caller]
    fn expression(&self, opcode: Opcode, result: Type, source_type: Type, operands: &[Value]) -> Value {
        self.make(|tables| {
            let operands: Vec<Const> = operands.iter().map(|&it| tables.constant(it)).collect::<Checked<_>>()?;
            let (flags, source_type) = (InstFlags::empty(), tables.ty(source_type)?);
            tables.expression(
                tables.ty(result)?,
                ConstExpr { opcode, flags, detail: 0, source_type, operands: &operands },
            )
        })
    }

    #[track_caller]
    #[inline]
    fn make(&self, work: impl FnOnce(&mut Tables) -> Checked<Const>) -> Value {
        self.edit(|tables| work(tables).map(|constant| tables.constant_handle(constant)))
    }
}

impl Tables {
    /// The value of an operand. A number gets the type `wanted` if that is of its kind.
    #[inline]
    pub fn typed(&mut self, operand: Operand, wanted: Option<ir::Type>) -> Checked<Value> {
        let types = &self.ir.types;
        let constant = match operand.0 {
            OperandKind::Value(value) => return Ok(value),
            OperandKind::Int(value, own) => {
                self.int(wanted.filter(|&ty| types.int_bits(types.scalar(ty)).is_some()).unwrap_or(own), value)?
            }
            OperandKind::Float(value, own) => {
                self.float(wanted.filter(|&ty| types.float_kind(types.scalar(ty)).is_some()).unwrap_or(own), value)?
            }
        };
        Ok(self.constant_handle(constant))
    }

    #[inline]
    fn intern(&mut self, ty: ir::Type, key: Key, make: impl FnOnce(&mut ir::Module) -> Const) -> Const {
        *self.constants.interned.entry((ty, key)).or_insert_with(|| make(&mut self.ir))
    }

    pub fn int(&mut self, ty: ir::Type, value: i128) -> Checked<Const> {
        let lane = self.ir.types.scalar(ty);
        let bits = self.ir.types.int_bits(lane).unwrap_or(0);
        require!(bits > 0, "'{}' is no integer type", self.spell(ty));
        require!(bits >= 128 || value >> bits == 0 || value >> (bits - 1) == -1, "{value} does not fit an i{bits}");
        let unused = 128u32.saturating_sub(bits);
        let value = value << unused >> unused;
        let constant = self.intern(lane, Key::Bits(value as u128), |module| match i64::try_from(value) {
            Ok(value) => module.constants.push_int(&module.types, lane, value),
            Err(_) => {
                module.constants.push_words(&module.types, lane, &[value as u64, (value >> 64) as u64], value < 0)
            }
        });
        Ok(self.in_every_lane(ty, constant))
    }

    fn float(&mut self, ty: ir::Type, value: f64) -> Checked<Const> {
        fn rounded<T: Float>(value: f64) -> u128
        where
            Double: FloatConvert<T>,
        {
            let converted: T = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
            converted.to_bits()
        }
        let bits = match self.ir.types.float_kind(self.ir.types.scalar(ty)) {
            Some(FloatKind::Half) => rounded::<Half>(value),
            Some(FloatKind::BFloat) => rounded::<BFloat>(value),
            Some(FloatKind::Float) => rounded::<Single>(value),
            Some(FloatKind::X86Fp80) => rounded::<X87DoubleExtended>(value),
            Some(FloatKind::Fp128) => rounded::<Quad>(value),
            _ => value.to_bits().into(),
        };
        self.float_from_bits(ty, bits)
    }

    fn float_from_bits(&mut self, ty: ir::Type, bits: u128) -> Checked<Const> {
        let lane = self.ir.types.scalar(ty);
        let width = self.ir.types.float_kind(lane).map_or(0, FloatKind::bits);
        require!(width > 0, "'{}' is no floating-point type", self.spell(ty));
        require!(bits.unbounded_shr(width) == 0, "'{}' has only {width} bits", self.spell(lane));
        let value = if width <= 64 { Constant::Float(bits as u64) } else { Constant::WideFloat(bits) };
        let constant = self.intern(lane, Key::Bits(bits), |module| module.constants.push(lane, value));
        Ok(self.in_every_lane(ty, constant))
    }

    fn in_every_lane(&mut self, ty: ir::Type, lane: Const) -> Const {
        if ty == self.ir.constants.ty(lane) {
            lane
        } else if fold::is_zero(self.ir.constants.get(lane)) {
            self.zero(ty)
        } else {
            self.intern(ty, Key::Splat(lane), |module| module.constants.push(ty, Constant::Splat(lane)))
        }
    }

    pub fn zero(&mut self, ty: ir::Type) -> Const {
        let is_number = matches!(self.ir.types.kind(ty), TypeKind::Int(_) | TypeKind::Float(_));
        let key = if is_number { Key::Bits(0) } else { Key::Zero };
        self.intern(ty, key, |module| module.constants.push_zero(&module.types, ty))
    }

    pub fn poison(&mut self, ty: ir::Type) -> Const {
        self.intern(ty, Key::Poison, |module| module.constants.push(ty, Constant::Poison))
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Checked<Const> {
        let most = ir::limits::MAX_INITIALIZED_DATA;
        require!(bytes.len() as u64 <= most, "a constant is larger than the limit of {most} bytes");
        let (ty, data) = (self.ir.types.array(ir::Type::I8, bytes.len() as u64)?, Constant::Data(bytes));
        Ok(if fold::is_zero(data) { self.zero(ty) } else { self.ir.constants.push(ty, data) })
    }

    pub fn aggregate(&mut self, ty: ir::Type, members: &[Const]) -> Checked<Const> {
        let (types, pool) = (&self.ir.types, &self.ir.constants);
        require!(types.is_aggregate(ty) || types.is_vector(ty), "'{}' has no members", self.spell(ty));
        let count = types.member_count(ty);
        require!(count == members.len() as u64, "'{}' has {count} members, not {}", self.spell(ty), members.len());
        for (index, &member) in (0..).zip(members) {
            let (wanted, given) = (types.member(ty, index).map_or(types.scalar(ty), |it| it.0), pool.ty(member));
            require!(wanted == given, "member {index} should be '{}', not '{}'", self.spell(wanted), self.spell(given));
        }
        let values = || members.iter().map(|&member| pool.get(member));
        if values().all(fold::is_zero) {
            return Ok(self.zero(ty));
        }
        let word = |value| if let Constant::Int(word) | Constant::Float(word) = value { Some(word) } else { None };
        if !matches!(types.kind(ty), TypeKind::Struct(_))
            && let bits @ (8 | 16 | 32 | 64) = types.bits(pool.ty(members[0]))
            && let Some(words) = values().map(word).collect::<Option<Vec<u64>>>()
        {
            let bytes: Vec<u8> =
                words.iter().flat_map(|it| it.to_le_bytes().into_iter().take(bits as usize / 8)).collect();
            return Ok(self.ir.constants.push(ty, Constant::Data(&bytes)));
        }
        Ok(self.ir.constants.push(ty, Constant::Aggregate(members)))
    }

    fn expression(&mut self, ty: ir::Type, expr: ConstExpr<'_>) -> Checked<Const> {
        let (types, pool, counts) = (&self.ir.types, &self.ir.constants, &self.constants.operator_counts);
        require!(
            expr.operands.iter().all(|&it| !types.is_vector(pool.ty(it))),
            "a constant expression takes no vectors"
        );
        let lookup = &|constant| (pool.ty(constant), pool.get(constant));
        verify::expression(types, ty, &expr, lookup)?;
        let operators = 1 + expr.operands.iter().filter_map(|operand| counts.get(operand)).sum::<u32>();
        require!(operators <= MAX_OPERATORS, "a constant expression is past the limit of {MAX_OPERATORS} operators");
        Ok(match fold::expression(types, ty, &expr, lookup) {
            Some(Folded::Operand(operand)) => operand,
            Some(Folded::Zero) => self.zero(ty),
            Some(Folded::New(constant)) => self.ir.constants.push(ty, constant),
            None => {
                let constant = self.ir.constants.push(ty, Constant::Expr(expr));
                self.constants.operator_counts.insert(constant, operators);
                constant
            }
        })
    }
}

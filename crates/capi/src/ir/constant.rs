//! Constants. Each exists once in its context, in the normal form that LLVM gives it.

use std::cell::RefCell;

use hashbrown::HashTable;
use limpid_ir::{FloatKind, InlineAsm, sign_extend};
use num_bigint::{BigInt, BigUint};

use super::pool::{Pool, hash};
use super::{Context, Kind, Op, Type, TypeKind, Value, fold};

#[derive(Default)]
pub(super) struct ConstantTables {
    /// Each with its hash.
    unique: RefCell<HashTable<(u64, Value)>>,
    bytes: Pool<u8>,
}

/// All that tells one constant from another.
#[derive(Clone, Copy, Hash)]
pub struct Shape<'a> {
    kind: Kind,
    ty: Type,
    op: Option<Op>,
    source_type: Option<Type>,
    bits: u64,
    bytes: &'a [u8],
    operands: &'a [Value],
}

impl<'a> Shape<'a> {
    #[inline]
    pub fn new(kind: Kind, ty: Type, operands: &'a [Value]) -> Shape<'a> {
        Shape { kind, ty, op: None, source_type: None, bits: 0, bytes: &[], operands }
    }

    pub fn expression(op: Op, ty: Type, source_type: Option<Type>, operands: &'a [Value]) -> Shape<'a> {
        Shape { op: Some(op), source_type, ..Shape::new(Kind::Expr, ty, operands) }
    }

    /// That of a constant that has operands, with others in their place.
    fn of(constant: Value, operands: &'a [Value]) -> Shape<'a> {
        let op = (constant.kind() == Kind::Expr).then(|| constant.op());
        Shape { op, source_type: constant.own_source_type(), ..Shape::new(constant.kind(), constant.ty(), operands) }
    }

    #[inline]
    fn find(&self, key: u64) -> Option<Value> {
        let is_same = |&(other_key, other): &(u64, Value)| {
            other_key == key
                && (other.kind(), other.ty(), other.bits.get()) == (self.kind, self.ty, self.bits)
                && self.op.is_none_or(|op| op == other.op())
                && other.own_source_type() == self.source_type
                && (self.bytes.is_empty() || other.bytes() == self.bytes)
                && other.operands().eq(self.operands.iter().copied().map(Some))
        };
        self.ty.context.constants.unique.borrow().find(key, is_same).map(|entry| entry.1)
    }

    /// The constant that is exactly this, with no folding.
    #[inline]
    pub fn intern(self) -> Value {
        let key = hash(self);
        self.find(key).unwrap_or_else(|| self.create(key))
    }

    fn create(self, key: u64) -> Value {
        let value = Value::new(self.kind, self.ty, self.op.unwrap_or(Op::none()), self.source_type);
        value.bits.set(self.bits);
        value.init_operands(self.operands.iter().copied().map(Some));
        if !self.bytes.is_empty() {
            let stored = self.ty.context.0.constants.bytes.add_all(self.bytes.iter().copied().chain([0]));
            value.extra_mut().bytes = &stored[..self.bytes.len()];
        }
        value.enter(key);
        value
    }
}

impl Type {
    pub fn undef(self) -> Value {
        Shape::new(Kind::Undef, self, &[]).intern()
    }

    pub fn poison(self) -> Value {
        Shape::new(Kind::Poison, self, &[]).intern()
    }

    pub fn null(self) -> Value {
        match self.kind {
            TypeKind::Int(_) | TypeKind::Float(_) => self.number(0),
            _ => Shape::new(Kind::Zero, self, &[]).intern(),
        }
    }

    pub fn all_ones(self) -> Value {
        self.big_number(&BigInt::from(-1))
    }

    /// The integer or float with these low bits. In a vector it is in every lane.
    #[inline]
    pub fn number(self, bits: u64) -> Value {
        let (kind, width) = match self.kind {
            TypeKind::Int(width @ 1..=64) => (Kind::Int, width),
            TypeKind::Float(kind) if kind.bits() <= 64 => (Kind::Float, kind.bits()),
            _ => return self.big_number(&bits.into()),
        };
        Shape { bits: bits & (u64::MAX >> (64 - width)), ..Shape::new(kind, self, &[]) }.intern()
    }

    /// The integer or float with the low bits of `value` in two's complement. In a vector it is in every lane.
    pub fn big_number(self, value: &BigInt) -> Value {
        if self.lanes().is_some() {
            return self.splat(self.scalar().big_number(value));
        }
        let width = self.bits();
        let low = (value & ((BigInt::from(1) << width) - 1u32)).into_parts().1;
        match width {
            0 if low.bits() == 0 && value.bits() == 0 => Shape::new(Kind::Zero, self, &[]).intern(),
            0 => self.poison(),
            1..=64 => self.number(low.iter_u64_digits().next().unwrap_or(0)),
            _ => {
                let mut bytes = low.to_bytes_le();
                bytes.resize(width.div_ceil(64) as usize * 8, 0);
                let kind = if self.int_bits().is_some() { Kind::Int } else { Kind::Float };
                Shape { bytes: &bytes, ..Shape::new(kind, self, &[]) }.intern()
            }
        }
    }

    /// The number with these words, lowest first.
    pub fn number_from_words(self, words: &[u64]) -> Value {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.big_number(&BigUint::from_bytes_le(&bytes).into())
    }

    /// The vector of this type with `lane` in every lane.
    pub fn splat(self, lane: Value) -> Value {
        self.aggregate(&vec![lane; self.fixed_lanes().unwrap_or(1) as usize])
    }

    /// The array, structure or vector of this type with these members.
    pub fn aggregate(self, members: &[Value]) -> Value {
        if members.iter().all(|member| member.is_null()) {
            return self.null();
        }
        for kind in [Kind::Poison, Kind::Undef] {
            if members.iter().all(|member| member.kind() == kind) {
                return Shape::new(kind, self, &[]).intern();
            }
        }
        let is_number =
            |member: &Value| matches!(member.kind(), Kind::Int | Kind::Float) && Some(member.ty()) == self.member(0);
        match self.data_element_size() {
            Some(size) if members.len() as u64 == self.member_count() && members.iter().all(is_number) => {
                let bytes = members.iter().flat_map(|member| member.bits.get().to_le_bytes().into_iter().take(size));
                self.data(&bytes.collect::<Vec<u8>>())
            }
            _ => Shape::new(Kind::Aggregate, self, members).intern(),
        }
    }

    /// The size of an element, if constants of this type can be [`Kind::Data`].
    pub fn data_element_size(self) -> Option<usize> {
        let is_sequence = matches!(self.kind, TypeKind::Array(_) | TypeKind::Vector { scalable: false, .. });
        let element = self.members().first().filter(|_| is_sequence)?;
        let is_number = matches!(element.kind, TypeKind::Int(_) | TypeKind::Float(_));
        (is_number && matches!(element.bits(), 8 | 16 | 32 | 64)).then(|| element.bits() as usize / 8)
    }

    pub fn data(self, bytes: &[u8]) -> Value {
        if bytes.iter().all(|&byte| byte == 0) {
            return self.null();
        }
        Shape { bytes, ..Shape::new(Kind::Data, self, &[]) }.intern()
    }

    /// Inline assembly of this function type.
    pub fn inline_asm(self, asm: &InlineAsm) -> Value {
        let flags = [asm.side_effects, asm.align_stack, asm.intel_syntax, asm.can_unwind];
        let flags = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u64::from(flag));
        let bytes = &[&*asm.text, b"\0", &asm.constraints].concat();
        let shape = Shape::new(Kind::InlineAsm, self.context.pointer(0), &[]);
        Shape { source_type: Some(self), bits: (asm.text.len() as u64) << 4 | flags, bytes, ..shape }.intern()
    }
}

impl Context {
    pub fn bool(self, value: bool) -> Value {
        self.int(1).number(value.into())
    }

    pub fn string(self, text: &[u8], is_terminated: bool) -> Value {
        let bytes = [text, if is_terminated { b"\0" } else { b"" }].concat();
        self.int(8).array(bytes.len() as u64).data(&bytes)
    }
}

impl Value {
    /// Of data, or of a number of more than 64 bits.
    pub fn bytes(self) -> &'static [u8] {
        self.extra().map_or(&[], |extra| extra.bytes)
    }

    /// The low 64 bits of an integer.
    #[inline]
    pub fn as_int(self) -> Option<u64> {
        (self.kind() == Kind::Int).then(|| self.low_bits() as u64)
    }

    /// The same, sign-extended if the integer is narrower.
    pub fn as_signed(self) -> Option<i64> {
        Some(sign_extend(self.as_int()?, self.ty().int_bits()?.min(64)))
    }

    /// Of an integer or float.
    #[inline]
    pub fn low_bits(self) -> u128 {
        self.bytes().first_chunk().map_or(self.bits.get().into(), |&low| u128::from_le_bytes(low))
    }

    /// The bits of an integer or float, as a number that is not negative.
    pub fn unsigned(self) -> BigInt {
        if self.bytes().is_empty() { self.bits.get().into() } else { BigUint::from_bytes_le(self.bytes()).into() }
    }

    pub fn signed(self) -> BigInt {
        let (value, width) = (self.unsigned(), self.ty().bits());
        if value.bit(width - 1) { value - (BigInt::from(1) << width) } else { value }
    }

    /// The words of an integer or float, lowest first.
    pub fn words(self) -> Vec<u64> {
        match self.bytes().as_chunks().0 {
            [] => vec![self.bits.get()],
            words => words.iter().map(|&word| u64::from_le_bytes(word)).collect(),
        }
    }

    pub fn as_float(self) -> Option<(FloatKind, u128)> {
        Some((self.ty().float_kind().filter(|_| self.kind() == Kind::Float)?, self.low_bits()))
    }

    /// The text and constraints of inline assembly. A zero follows each.
    pub fn asm_strings(self) -> (&'static [u8], &'static [u8]) {
        let (text, rest) = self.bytes().split_at((self.bits.get() >> 4) as usize);
        (text, rest.get(1..).unwrap_or_default())
    }

    pub fn as_inline_asm(self) -> InlineAsm {
        let (text, constraints) = self.asm_strings();
        let [side_effects, align_stack, intel_syntax, can_unwind] = [1, 2, 4, 8].map(|bit| self.bits.get() & bit != 0);
        InlineAsm {
            text: text.into(),
            constraints: constraints.into(),
            side_effects,
            align_stack,
            intel_syntax,
            can_unwind,
        }
    }

    #[inline]
    pub fn is_null(self) -> bool {
        match self.kind() {
            Kind::Int | Kind::Float => self.bits.get() == 0 && self.bytes().iter().all(|&byte| byte == 0),
            kind => kind == Kind::Zero,
        }
    }

    pub fn is_all_ones(self) -> bool {
        let lane = self.splat_lane().unwrap_or(self);
        matches!(lane.kind(), Kind::Int | Kind::Float) && lane.signed() == BigInt::from(-1)
    }

    /// Whether it is `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        matches!(self.kind(), Kind::Undef | Kind::Poison)
    }

    /// A member of a constant array, structure or vector.
    pub fn element(self, index: u64) -> Option<Value> {
        let ty = self.ty().member(index)?;
        match self.kind() {
            Kind::Zero => Some(ty.null()),
            Kind::Undef => Some(ty.undef()),
            Kind::Poison => Some(ty.poison()),
            Kind::Aggregate if self.ty().is_scalable() => self.operand(0),
            Kind::Aggregate => self.operand(index as usize),
            Kind::Data => Some(ty.number(self.data_element(index))),
            _ => None,
        }
    }

    /// The bits of one element of data.
    pub fn data_element(self, index: u64) -> u64 {
        let size = self.ty().members()[0].bits() as usize / 8;
        self.bytes()[index as usize * size..][..size].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    /// What a constant vector has in every lane, if they are all the same.
    pub fn splat_lane(self) -> Option<Value> {
        let first = self.ty().lanes().and_then(|_| self.element(0))?;
        let is_splat = match self.kind() {
            Kind::Data => (1..self.ty().member_count()).all(|index| self.data_element(index) == first.bits.get()),
            _ => self.operands().all(|lane| lane == Some(first)),
        };
        is_splat.then_some(first)
    }

    /// The operands of a constant, none of which is null.
    pub fn parts(self) -> Vec<Value> {
        self.operands().flatten().collect()
    }

    /// This constant with other operands, folded if it can be.
    pub fn with_parts(self, parts: &[Value]) -> Value {
        match self.kind() {
            Kind::Aggregate => self.ty().aggregate(parts),
            Kind::Expr => fold::expression(self.op(), self.ty(), self.own_source_type(), parts),
            _ => Shape::of(self, parts).intern(),
        }
    }

    fn enter(self, key: u64) {
        self.context().constants.unique.borrow_mut().insert_unique(key, (key, self), |entry| entry.0);
    }

    fn withdraw(self) {
        let key = hash(Shape::of(self, &self.parts()));
        if let Ok(entry) = self.context().0.constants.unique.borrow_mut().find_entry(key, |entry| entry.1 == self) {
            entry.remove();
        }
    }

    /// Deletes a constant that has operands.
    pub(super) fn destroy_constant(self) {
        self.withdraw();
        self.release();
    }

    /// As in LLVM, the constant keeps its handle unless it becomes one that exists, or folds.
    pub(super) fn replace_constant_operand(self, old: Value, new: Value) {
        let parts: Vec<Value> = self.operands().flatten().map(|part| if part == old { new } else { part }).collect();
        let shape = Shape::of(self, &parts);
        let key = hash(shape);
        let existed = shape.find(key).is_some();
        let replacement = self.with_parts(&parts);
        if existed || shape.find(key) != Some(replacement) {
            self.replace_all_uses_with(replacement);
            return self.destroy_constant();
        }
        replacement.destroy_constant();
        self.withdraw();
        let slots = (0..parts.len()).filter_map(|index| self.operand_use(index));
        slots.filter(|slot| slot.value() == Some(old)).for_each(|slot| slot.set(Some(new)));
        self.enter(key);
    }
}

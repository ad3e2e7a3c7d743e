//! Interned constants: within one body, two constants are equal exactly when their handles are.
//!
//! A global's address keeps its handle in the module's pool, and all else is in the body's own. A vector is `Zero`,
//! `Undef`, `Poison`, a `Splat` or an `Aggregate`, the first that fits. A `getelementptr` of one pointer is a single
//! offset in bytes.

use limpid_ir::{
    Block, Const, ConstExpr, ConstPool, Constant, Constants, GepStep, GepWalk, GlobalId, InstFlags, Md, Module, Opcode,
    Type, TypeKind, Value, sign_extend,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Body;

/// The low `bits` bits, for `bits` from 1 to 64.
#[inline]
pub fn low_mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

#[derive(Default)]
pub(super) struct Interner {
    /// Constants that one word describes, by their type, form and that word.
    scalars: FxHashMap<(Type, u8, u64), Const>,
    /// The others, by their type and a hash of their parts.
    compounds: FxHashMap<(Type, u64), SmallVec<[Const; 1]>>,
}

impl Interner {
    pub fn clear(&mut self) {
        // Clearing takes time in proportion to the capacity, which one large function would set for all.
        self.scalars.clear();
        self.scalars.shrink_to(256);
        self.compounds.clear();
        self.compounds.shrink_to(64);
    }

    #[inline]
    fn intern(&mut self, pool: &mut ConstPool, ty: Type, constant: Constant<'_>) -> Const {
        let (form, word) = match constant {
            Constant::Int(word) | Constant::Float(word) => (0, word),
            Constant::Zero => (1, 0),
            Constant::Undef => (2, 0),
            Constant::Poison => (3, 0),
            Constant::Splat(lane) => (4, lane.0.into()),
            Constant::Global(GlobalId(global)) => (5, global.into()),
            Constant::Metadata(Md(node)) => (6, node.into()),
            Constant::BlockAddress(GlobalId(function), Block(block)) => {
                (7, u64::from(function) << 32 | u64::from(block))
            }
            _ => return self.intern_compound(pool, ty, constant),
        };
        *self.scalars.entry((ty, form, word)).or_insert_with(|| pool.push(ty, constant))
    }

    fn intern_compound(&mut self, pool: &mut ConstPool, ty: Type, constant: Constant<'_>) -> Const {
        use std::hash::BuildHasher;
        let hasher = rustc_hash::FxBuildHasher;
        let hash = match constant {
            Constant::WideInt(words) => hasher.hash_one(words),
            Constant::WideFloat(bits) => hasher.hash_one(bits),
            Constant::Data(bytes) => hasher.hash_one(bytes),
            Constant::InlineAsm(asm) => hasher.hash_one(asm),
            _ => hasher.hash_one((constant.operands(), constant.global())),
        };
        let bucket = self.compounds.entry((ty, hash)).or_default();
        bucket.iter().copied().find(|&known| pool.get(known) == constant).unwrap_or_else(|| {
            let new = pool.push(ty, constant);
            bucket.push(new);
            new
        })
    }
}

/// The bytes that a constant `getelementptr` of one pointer adds.
pub fn gep_offset(constants: Constants<'_>, expr: &ConstExpr<'_>) -> Option<i64> {
    let mut walk = GepWalk::new(constants, expr.source_type);
    expr.operands[1..].iter().try_fold(0i64, |sum, &index| match walk.step(index.into())? {
        GepStep::Field(offset) => Some(sum.wrapping_add(offset as i64)),
        GepStep::Scaled(size) => Some(sum.wrapping_add(constants.as_index(index)?.wrapping_mul(size as i64))),
    })
}

/// The width of an integer type, without a lookup for the common ones.
#[inline]
pub fn int_bits(module: &Module, ty: Type) -> Option<u32> {
    match [0, 1, 8, 16, 32, 64, 0].get(ty.0 as usize) {
        Some(0) => None,
        Some(&bits) => Some(bits),
        None => module.types.int_bits(ty),
    }
}

/// Making constants.
impl Body<'_> {
    /// A constant that is in its normal form already.
    #[inline]
    pub fn intern(&mut self, ty: Type, constant: Constant<'_>) -> Value {
        self.interner.intern(&mut self.function.constants, ty, constant).into()
    }

    /// `value`, truncated or zero-extended to an integer type, or a splat of that.
    #[inline]
    pub fn int(&mut self, ty: Type, value: u64) -> Value {
        match int_bits(self.module, ty) {
            Some(bits @ ..=64) => self.intern(ty, Constant::Int(value & low_mask(bits))),
            _ => self.extended_int(ty, value.into(), false),
        }
    }

    /// `value`, truncated or sign-extended to an integer type, or a splat of that.
    #[inline]
    pub fn signed_int(&mut self, ty: Type, value: i64) -> Value {
        match int_bits(self.module, ty) {
            Some(..=64) => self.int(ty, value as u64),
            _ => self.extended_int(ty, i128::from(value) as u128, value < 0),
        }
    }

    /// `value`, truncated or zero-extended to an integer type, or a splat of that.
    pub fn wide_int(&mut self, ty: Type, value: u128) -> Value {
        self.extended_int(ty, value, false)
    }

    fn extended_int(&mut self, ty: Type, value: u128, negative: bool) -> Value {
        let types = &self.module.types;
        let lane_type = types.scalar(ty);
        let bits = types.bits(lane_type) as usize;
        let fill = std::iter::repeat(if negative { u64::MAX } else { 0 });
        let mut words: SmallVec<[u64; 2]> =
            [value as u64, (value >> 64) as u64].into_iter().chain(fill).take(bits.div_ceil(64)).collect();
        words[(bits - 1) / 64] &= u64::MAX >> (bits.next_multiple_of(64) - bits);
        let lane = self.intern(lane_type, if bits <= 64 { Constant::Int(words[0]) } else { Constant::WideInt(&words) });
        if lane_type == ty { lane } else { self.splat(ty, lane) }
    }

    #[inline]
    pub fn bool(&mut self, value: bool) -> Value {
        self.intern(Type::I1, Constant::Int(value.into()))
    }

    /// The float with these bits, or a splat of it.
    pub fn float(&mut self, ty: Type, bits: u128) -> Value {
        let lane_type = self.types().scalar(ty);
        let is_wide = self.types().bits(lane_type) > 64;
        let lane =
            self.intern(lane_type, if is_wide { Constant::WideFloat(bits) } else { Constant::Float(bits as u64) });
        if lane_type == ty { lane } else { self.splat(ty, lane) }
    }

    /// The value of any type whose bits are all zero.
    pub fn zero(&mut self, ty: Type) -> Value {
        match self.types().kind(ty) {
            TypeKind::Int(_) => self.int(ty, 0),
            TypeKind::Float(_) => self.float(ty, 0),
            _ => self.intern(ty, Constant::Zero),
        }
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern(ty, Constant::Undef)
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.intern(ty, Constant::Poison)
    }

    pub fn address_of(&mut self, global: GlobalId) -> Value {
        match self.module.globals.get(global) {
            Some(global) => global.address.into(),
            None => self.intern(Type::PTR, Constant::Global(global)),
        }
    }

    /// The vector of type `ty` with the constant `lane` in every lane.
    pub fn splat(&mut self, ty: Type, lane: Value) -> Value {
        let constant = match self.constants().get(lane.to_const()) {
            Constant::Undef => Constant::Undef,
            Constant::Poison => Constant::Poison,
            constant if limpid_ir::fold::is_zero(constant) => Constant::Zero,
            _ => Constant::Splat(lane.to_const()),
        };
        self.intern(ty, constant)
    }

    /// The vector, array or structure of these constants.
    pub fn aggregate(&mut self, ty: Type, members: &[Value]) -> Value {
        if self.types().is_vector(ty) && members.iter().all(|&member| member == members[0]) {
            return self.splat(ty, members[0]);
        }
        if members.iter().all(|&member| self.is_zero(member)) {
            return self.intern(ty, Constant::Zero);
        }
        if members.iter().all(|&member| self.is_poison(member)) {
            return self.poison(ty);
        }
        let members: SmallVec<[Const; 16]> = members.iter().map(|member| member.to_const()).collect();
        self.intern(ty, Constant::Aggregate(&members))
    }

    /// A mask for `shufflevector`. `None` is a poison lane.
    pub fn shuffle_mask(&mut self, lanes: &[Option<u32>]) -> Value {
        let ty = self.vector_type(Type::I32, lanes.len() as u32);
        let lane = |lane: &Option<u32>| match *lane {
            Some(lane) => self.int(Type::I32, lane.into()),
            None => self.poison(Type::I32),
        };
        let lanes: SmallVec<[Value; 16]> = lanes.iter().map(lane).collect();
        self.aggregate(ty, &lanes)
    }

    /// A lane, element or field of a constant; `None` if it is an expression or has no such member.
    pub fn member(&mut self, constant: Value, index: u64) -> Option<Value> {
        let (types, ty) = (self.types(), self.ty(constant));
        let member_type = match *types.kind(ty) {
            TypeKind::Vector { element, len, scalable: false } if index < len.into() => element,
            _ => types.member(ty, index)?.0,
        };
        Some(match self.constant(constant)? {
            Constant::Zero => self.zero(member_type),
            Constant::Undef => self.undef(member_type),
            Constant::Poison => self.poison(member_type),
            Constant::Splat(lane) => lane.into(),
            Constant::Aggregate(members) => members[index as usize].into(),
            Constant::Data(bytes) => {
                let bits = data_element(bytes, types.store_size(member_type), index);
                self.scalar_with_bits(member_type, bits)
            }
            _ => return None,
        })
    }

    fn scalar_with_bits(&mut self, ty: Type, bits: u64) -> Value {
        self.intern(ty, if self.types().float_kind(ty).is_some() { Constant::Float(bits) } else { Constant::Int(bits) })
    }

    /// The address `offset` bytes past a constant pointer.
    pub fn offset_address(&mut self, pointer: Value, offset: i64, flags: InstFlags) -> Value {
        let (base, inner, inner_flags) = self.split_address(pointer).unwrap_or((pointer, 0, flags));
        let offset = offset.wrapping_add(inner);
        if offset == 0 || self.is_poison(base) {
            return base;
        }
        let in_bounds = InstFlags::INBOUNDS | InstFlags::NUSW;
        let flags = if (flags & inner_flags).contains(InstFlags::INBOUNDS) { in_bounds } else { InstFlags::empty() };
        let operands = &[base.to_const(), self.signed_int(Type::I64, offset).to_const()];
        let expr = ConstExpr { opcode: Opcode::GetElementPtr, flags, detail: 0, source_type: Type::I8, operands };
        self.intern(self.ty(pointer), Constant::Expr(expr))
    }

    /// The base, offset and flags of a constant `getelementptr`.
    #[inline]
    pub fn split_address(&self, pointer: Value) -> Option<(Value, i64, InstFlags)> {
        // Only a global's address is in the module's pool.
        pointer.as_const().filter(|constant| constant.is_local())?;
        match self.constant(pointer)? {
            Constant::Expr(ConstExpr {
                opcode: Opcode::GetElementPtr,
                source_type: Type::I8,
                flags,
                operands: &[base, offset],
                ..
            }) if self.ty(pointer) == Type::PTR => Some((base.into(), self.as_signed(offset.into())?, flags)),
            _ => None,
        }
    }

    /// What a constant of the module, or of another function, is in this one.
    #[inline]
    pub fn import(&mut self, from: Constants<'_>, constant: Const) -> Value {
        match from.as_global(constant) {
            Some(global) if !constant.is_local() && constant.0 == global.0 => constant.into(),
            Some(global) => self.address_of(global),
            None if let Some(number) = from.as_int(constant) => self.intern(from.ty(constant), Constant::Int(number)),
            None => self.import_value(from, constant),
        }
    }

    fn folded(&mut self, ty: Type, constant: Constant<'_>) -> Value {
        if let Constant::Expr(expr) = constant
            && (expr.opcode.is_cast() || expr.opcode.is_binary())
        {
            let operands: SmallVec<[Value; 2]> = expr.operands.iter().map(|&operand| operand.into()).collect();
            if let Some(simpler) =
                crate::simplify::simplify(self, &limpid_ir::InstData::new(expr.opcode, ty), &operands)
            {
                return simpler;
            }
        }
        self.intern(ty, constant)
    }

    fn import_value(&mut self, from: Constants<'_>, constant: Const) -> Value {
        let (types, ty) = (self.types(), from.ty(constant));
        match from.get(constant) {
            Constant::Splat(lane) => {
                let lane = self.import(from, lane);
                self.splat(ty, lane)
            }
            Constant::Aggregate(members) => {
                let members: SmallVec<[Value; 8]> = members.iter().map(|&member| self.import(from, member)).collect();
                self.aggregate(ty, &members)
            }
            Constant::Data(bytes) if types.is_vector(ty) => {
                let element = types.scalar(ty);
                let lane =
                    |index| self.scalar_with_bits(element, data_element(bytes, types.store_size(element), index));
                let lanes: SmallVec<[Value; 16]> = (0..types.member_count(ty)).map(lane).collect();
                self.aggregate(ty, &lanes)
            }
            Constant::Expr(expr)
                if expr.opcode == Opcode::GetElementPtr
                    && ty == Type::PTR
                    && let Some(offset) = gep_offset(from, &expr) =>
            {
                let base = self.import(from, expr.operands[0]);
                self.offset_address(base, offset, expr.flags)
            }
            other => {
                let operands: SmallVec<[Const; 4]> =
                    other.operands().iter().map(|&operand| self.import(from, operand).to_const()).collect();
                self.folded(ty, other.with_operands(&operands))
            }
        }
    }
}

fn data_element(bytes: &[u8], size: u64, index: u64) -> u64 {
    bytes[(index * size) as usize..][..size as usize].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// Reading constants. Each answers `None` or `false` for a value that is no constant.
impl Body<'_> {
    #[inline]
    pub fn constants(&self) -> Constants<'_> {
        Constants::new(self.module, &self.function.constants)
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Option<Constant<'_>> {
        Some(self.constants().get(value.as_const()?))
    }

    /// A scalar integer of at most 64 bits, zero-extended.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<u64> {
        self.function.constants.as_int(value.as_const().filter(|constant| constant.is_local())?)
    }

    /// A scalar integer of at most 64 bits, sign-extended.
    #[inline]
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        Some(sign_extend(self.as_int(value)?, int_bits(self.module, self.ty(value))?))
    }

    /// A scalar integer of at most 128 bits, zero-extended.
    pub fn as_wide_int(&self, value: Value) -> Option<u128> {
        match self.constant(value)? {
            Constant::Int(value) => Some(value.into()),
            Constant::WideInt(&[low, high]) => Some(u128::from(high) << 64 | u128::from(low)),
            _ => None,
        }
    }

    /// As [`as_int`](Self::as_int), or the one value in every lane of a vector of such integers.
    #[inline]
    pub fn as_int_or_splat(&self, value: Value) -> Option<u64> {
        let constant = value.as_const()?;
        self.as_int(value).or_else(|| match self.constants().get(constant) {
            Constant::Splat(lane) => self.as_int(lane.into()),
            Constant::Zero => self.lane_bits(self.ty(value)).filter(|&bits| bits <= 64).map(|_| 0),
            _ => None,
        })
    }

    /// The bits of a scalar float.
    pub fn as_float(&self, value: Value) -> Option<u128> {
        match self.constant(value)? {
            Constant::Float(bits) => Some(bits.into()),
            // An x87 encoding whose integer bit contradicts its exponent is left to the processor.
            Constant::WideFloat(bits) if self.ty(value) == Type::X86_FP80 => {
                ((bits >> 63 & 1 == 1) == (bits >> 64 & 0x7fff != 0)).then_some(bits)
            }
            Constant::WideFloat(bits) => Some(bits),
            _ => None,
        }
    }

    #[inline]
    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        self.constants().as_global(value.as_const()?)
    }

    /// Whether all bits are zero: `0`, `0.0`, `null` or `zeroinitializer`.
    #[inline]
    pub fn is_zero(&self, value: Value) -> bool {
        self.constant(value).is_some_and(limpid_ir::fold::is_zero)
    }

    #[inline]
    pub fn is_poison(&self, value: Value) -> bool {
        matches!(self.constant(value), Some(Constant::Poison))
    }

    #[inline]
    pub fn is_undef_or_poison(&self, value: Value) -> bool {
        matches!(self.constant(value), Some(Constant::Undef | Constant::Poison))
    }
}

//! The instructions whose results depend on their operands alone.

use limpid_ir as ir;
use limpid_ir::{Const, FloatPredicate, InstData, IntPredicate, Opcode};
use smallvec::SmallVec;

use super::FunctionBuilder;
use super::draft::Cursor;
use crate::{Checked, Operand, Type, Value};

macro_rules! binary {
    ($($method:ident $opcode:ident $doc:literal;)*) => {$(
        #[doc = $doc]
        #[track_caller]
        pub fn $method(&self, left: impl Into<Operand>, right: impl Into<Operand>) -> Value {
            self.binary(Opcode::$opcode, left.into(), right.into())
        }
    )*};
}

macro_rules! casts {
    ($($method:ident $opcode:ident $doc:literal;)*) => {$(
        #[doc = $doc]
        #[track_caller]
        pub fn $method(&self, value: impl Into<Operand>, to: Type) -> Value {
            self.cast(Opcode::$opcode, value.into(), to)
        }
    )*};
}

/// # Arithmetic, comparisons and casts
///
/// Each works on vectors too, lane by lane.
impl FunctionBuilder<'_> {
    binary! {
        add Add "The sum, which wraps around.";
        sub Sub "The difference, which wraps around.";
        mul Mul "The product, which wraps around.";
        udiv UDiv "The unsigned quotient. To divide by zero is undefined.";
        sdiv SDiv "The signed quotient, rounded toward zero. To divide by zero, or the lowest number by -1, is undefined.";
        urem URem "The remainder of [`udiv`](Self::udiv).";
        srem SRem "The remainder of [`sdiv`](Self::sdiv), with the sign of `left`.";
        shl Shl "Shifts left. A count that is not below the width gives poison.";
        lshr LShr "Shifts zeros in from the left.";
        ashr AShr "Shifts copies of the sign in from the left.";
        and And "Bitwise and.";
        or Or "Bitwise or.";
        xor Xor "Bitwise exclusive or.";
        fadd FAdd "The floating-point sum.";
        fsub FSub "The floating-point difference.";
        fmul FMul "The floating-point product.";
        fdiv FDiv "The floating-point quotient.";
        frem FRem "C's `fmod`.";
    }

    /// `sub 0, value`.
    #[track_caller]
    pub fn neg(&self, value: Value) -> Value {
        self.sub(0, value)
    }

    /// `xor value, -1`.
    #[track_caller]
    pub fn not(&self, value: Value) -> Value {
        self.xor(value, -1)
    }

    /// Flips the sign of a float.
    #[track_caller]
    pub fn fneg(&self, value: Value) -> Value {
        self.cast(Opcode::FNeg, value.into(), value.ty())
    }

    /// `value`, or if that is poison, some fixed value.
    #[track_caller]
    pub fn freeze(&self, value: Value) -> Value {
        self.cast(Opcode::Freeze, value.into(), value.ty())
    }

    /// Compares integers or pointers, and gives an `i1`.
    #[track_caller]
    pub fn icmp(&self, predicate: IntPredicate, left: impl Into<Operand>, right: impl Into<Operand>) -> Value {
        self.compare(Opcode::ICmp, predicate as u8, left.into(), right.into())
    }

    /// Compares floats, and gives an `i1`.
    #[track_caller]
    pub fn fcmp(&self, predicate: FloatPredicate, left: impl Into<Operand>, right: impl Into<Operand>) -> Value {
        self.compare(Opcode::FCmp, predicate as u8, left.into(), right.into())
    }

    #[track_caller]
    pub fn select(&self, condition: Value, if_true: impl Into<Operand>, if_false: impl Into<Operand>) -> Value {
        let (if_true, if_false) = (if_true.into(), if_false.into());
        self.build("select", |cursor| {
            let (condition, (if_true, if_false)) = (cursor.value(condition)?, cursor.pair(if_true, if_false)?);
            cursor.push(InstData::new(Opcode::Select, if_true.ty), &[condition.raw, if_true.raw, if_false.raw])
        })
    }

    casts! {
        trunc Trunc "Keeps the low bits of an integer.";
        zext ZExt "Widens an integer with zeros.";
        sext SExt "Widens an integer with its sign.";
        fptrunc FPTrunc "Rounds a float to a narrower type.";
        fpext FPExt "Widens a float.";
        fptoui FPToUI "A float as an unsigned integer, rounded toward zero; poison if it does not fit.";
        fptosi FPToSI "A float as a signed integer, rounded toward zero; poison if it does not fit.";
        uitofp UIToFP "The float that is nearest to an unsigned integer.";
        sitofp SIToFP "The float that is nearest to a signed integer.";
        ptrtoint PtrToInt "A pointer as an integer, from which `inttoptr` can make it again.";
        ptrtoaddr PtrToAddr "A pointer's address alone.";
        inttoptr IntToPtr "An integer as a pointer.";
        bitcast BitCast "The same bits as another type.";
        addrspacecast AddrSpaceCast "A pointer into another address space.";
    }

    #[track_caller]
    fn binary(&self, opcode: Opcode, left: Operand, right: Operand) -> Value {
        self.build(opcode.spelling(), |cursor| {
            let (left, right) = cursor.pair(left, right)?;
            cursor.push(InstData::new(opcode, left.ty), &[left.raw, right.raw])
        })
    }

    #[track_caller]
    fn compare(&self, opcode: Opcode, predicate: u8, left: Operand, right: Operand) -> Value {
        self.build(opcode.spelling(), |cursor| {
            let (left, right) = cursor.pair(left, right)?;
            let ty = cursor.tables.ir.types.with_element(left.ty, ir::Type::I1)?;
            cursor.push(InstData::new(opcode, ty).with_detail(predicate), &[left.raw, right.raw])
        })
    }

    #[track_caller]
    pub(super) fn cast(&self, opcode: Opcode, value: Operand, to: Type) -> Value {
        self.build(opcode.spelling(), |cursor| {
            let value = cursor.operand(value, None)?;
            cursor.push(InstData::new(opcode, cursor.tables.sized(to)?), &[value.raw])
        })
    }
}

/// # Vectors, structures and arrays
impl FunctionBuilder<'_> {
    #[track_caller]
    pub fn extract_element(&self, vector: Value, index: impl Into<Operand>) -> Value {
        let index = index.into();
        self.build("extractelement", |cursor| {
            let (vector, index) = (cursor.value(vector)?, cursor.operand(index, None)?);
            let data = InstData::new(Opcode::ExtractElement, cursor.tables.ir.types.scalar(vector.ty));
            cursor.push(data, &[vector.raw, index.raw])
        })
    }

    #[track_caller]
    pub fn insert_element(&self, vector: Value, element: impl Into<Operand>, index: impl Into<Operand>) -> Value {
        let (element, index) = (element.into(), index.into());
        self.build("insertelement", |cursor| {
            let lane = cursor.tables.ir.types.scalar(cursor.value(vector)?.ty);
            let operands = [vector.raw, cursor.operand(element, Some(lane))?.raw, cursor.operand(index, None)?.raw];
            cursor.push(InstData::new(Opcode::InsertElement, vector.ty), &operands)
        })
    }

    /// A vector with a lane for each entry of `mask`, which counts through both operands. A negative one gives poison.
    #[track_caller]
    pub fn shuffle_vector(&self, first: Value, second: Value, mask: &[i32]) -> Value {
        self.build("shufflevector", |cursor| {
            let (first, second, tables) = (cursor.value(first)?, cursor.value(second)?, &mut *cursor.tables);
            let (types, len) = (&tables.ir.types, mask.len().try_into().unwrap_or(u32::MAX));
            let (ty, mask_type) = (types.vector(types.scalar(first.ty), len)?, types.vector(ir::Type::I32, len)?);
            let lane = |&lane: &i32| match lane {
                ..0 => Ok(tables.poison(ir::Type::I32)),
                _ => tables.int(ir::Type::I32, lane.into()),
            };
            let lanes: Vec<Const> = mask.iter().map(lane).collect::<Checked<_>>()?;
            let mask = tables.aggregate(mask_type, &lanes)?;
            cursor.push(InstData::new(Opcode::ShuffleVector, ty), &[first.raw, second.raw, mask.into()])
        })
    }

    /// A member of a structure or an array. Further indices go into nested ones.
    #[track_caller]
    pub fn extract_value(&self, aggregate: Value, indices: &[u32]) -> Value {
        self.build("extractvalue", |cursor| {
            let (member, mut operands) = member_path(cursor, aggregate, indices)?;
            operands.insert(0, aggregate.raw);
            cursor.push(InstData::new(Opcode::ExtractValue, member), &operands)
        })
    }

    /// A copy of `aggregate` with one member replaced.
    #[track_caller]
    pub fn insert_value(&self, aggregate: Value, member: impl Into<Operand>, indices: &[u32]) -> Value {
        let member = member.into();
        self.build("insertvalue", |cursor| {
            let (ty, mut operands) = member_path(cursor, aggregate, indices)?;
            operands.insert_from_slice(0, &[aggregate.raw, cursor.operand(member, Some(ty))?.raw]);
            cursor.push(InstData::new(Opcode::InsertValue, aggregate.ty), &operands)
        })
    }
}

/// The type that `indices` lead to, and them as operands.
fn member_path(
    cursor: &Cursor<'_>,
    aggregate: Value,
    indices: &[u32],
) -> Checked<(ir::Type, SmallVec<[ir::Value; 4]>)> {
    let mut ty = cursor.value(aggregate)?.ty;
    require!(!indices.is_empty(), "at least one index is needed");
    for &index in indices {
        require!(index <= ir::Value::MAX_INDEX, "an index is past the limit of {}", ir::Value::MAX_INDEX);
        ty = cursor.tables.member(ty, index.into())?.0;
    }
    Ok((ty, indices.iter().map(|&index| ir::Value::index(index)).collect()))
}

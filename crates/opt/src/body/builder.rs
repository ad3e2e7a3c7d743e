//! Adds instructions at one place and with one source location. An instruction that [`simplify`] finds equal to a
//! constant or to an existing value is not made.

use limpid_ir::verify::mangled;
use limpid_ir::{
    Access, Align, AttrListId, Block, CallingConv, GlobalId, Inst, InstData, InstFlags, IntPredicate, Intrinsic,
    Opcode, Type, Value,
};
use smallvec::SmallVec;

use super::{At, Body, Loc};
use crate::simplify::simplify;

pub struct Builder<'b, 'p> {
    pub body: &'b mut Body<'p>,
    pub at: At,
    pub loc: Loc,
}

impl<'p> Body<'p> {
    /// A builder that inserts before `inst`, with its location.
    #[inline]
    pub fn before(&mut self, inst: Inst) -> Builder<'_, 'p> {
        Builder { at: At::Before(inst), loc: self.loc(inst), body: self }
    }

    /// A builder that inserts before a block's terminator, with its location.
    pub fn before_terminator(&mut self, block: Block) -> Builder<'_, 'p> {
        self.before(self.terminator(block))
    }

    /// A builder that appends to a block which lacks its terminator.
    pub fn append_to(&mut self, block: Block, loc: Loc) -> Builder<'_, 'p> {
        Builder { at: At::End(block), loc, body: self }
    }

    /// Adds a static `alloca`.
    pub fn add_alloca(&mut self, ty: Type, align: Align) -> Inst {
        let data = InstData::new(Opcode::Alloca, Type::PTR).with_source_type(ty).with_access(Access::plain(align));
        let one = self.int(Type::I32, 1);
        self.insert(At::Before(self.first(Block::ENTRY)), data, &[one], Loc::NONE)
    }
}

impl Builder<'_, '_> {
    /// An instruction without effects, or the value that it equals.
    #[inline]
    pub fn value(&mut self, data: InstData, operands: &[Value]) -> Value {
        simplify(self.body, &data, operands).unwrap_or_else(|| self.inst(data, operands).into())
    }

    #[inline]
    pub fn inst(&mut self, data: InstData, operands: &[Value]) -> Inst {
        self.body.insert(self.at, data, operands, self.loc)
    }

    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.flagged(opcode, InstFlags::empty(), left, right)
    }

    pub fn flagged(&mut self, opcode: Opcode, flags: InstFlags, left: Value, right: Value) -> Value {
        self.value(InstData::new(opcode, self.body.ty(left)).with_flags(flags), &[left, right])
    }

    /// A binary operation whose right operand is this number, sign-extended or truncated.
    pub fn with_int(&mut self, opcode: Opcode, left: Value, right: i64) -> Value {
        let right = self.body.signed_int(self.body.ty(left), right);
        self.binary(opcode, left, right)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.with_int(Opcode::Xor, value, -1)
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let ty = self.body.with_element(self.body.ty(left), Type::I1);
        self.value(InstData::new(Opcode::ICmp, ty).with_detail(predicate as u8), &[left, right])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.value(InstData::new(Opcode::Select, self.body.ty(if_true)), &[condition, if_true, if_false])
    }

    pub fn freeze(&mut self, value: Value) -> Value {
        self.value(InstData::new(Opcode::Freeze, self.body.ty(value)), &[value])
    }

    /// `value` itself, if it has the type already.
    pub fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.body.ty(value) == ty { value } else { self.value(InstData::new(opcode, ty), &[value]) }
    }

    /// Truncates or extends an integer, or a vector of them.
    pub fn resize(&mut self, value: Value, ty: Type, is_signed: bool) -> Value {
        let opcode = match self.body.lane_bits(self.body.ty(value)) > self.body.lane_bits(ty) {
            true => Opcode::Trunc,
            false if is_signed => Opcode::SExt,
            false => Opcode::ZExt,
        };
        self.cast(opcode, value, ty)
    }

    /// The same bits as another type of that width. Neither is an aggregate, and pointers are in address space 0.
    pub fn reinterpret(&mut self, mut value: Value, ty: Type) -> Value {
        let (types, from) = (self.body.types(), self.body.ty(value));
        if from == ty {
            return value;
        }
        if types.scalar(from) == Type::PTR {
            let int = self.body.with_element(from, Type::I64);
            value = self.cast(Opcode::PtrToInt, value, int);
        }
        if types.scalar(ty) != Type::PTR {
            return self.cast(Opcode::BitCast, value, ty);
        }
        let int = self.body.with_element(ty, Type::I64);
        value = self.cast(Opcode::BitCast, value, int);
        self.cast(Opcode::IntToPtr, value, ty)
    }

    /// `pointer + index * stride`, for an `i64` index.
    pub fn gep(&mut self, pointer: Value, index: Value, stride: u64, flags: InstFlags) -> Value {
        let (index, stride) = match self.body.as_int(index) {
            Some(constant) if stride != 1 => (self.body.int(Type::I64, constant.wrapping_mul(stride)), 1),
            _ => (index, stride),
        };
        let data = InstData::new(Opcode::GetElementPtr, self.body.ty(pointer)).with_flags(flags);
        let data = data.with_source_type(self.body.stride_type(stride));
        self.value(data, &[pointer, index])
    }

    /// The address `offset` bytes past `pointer`, within the same object.
    pub fn offset(&mut self, pointer: Value, offset: i64) -> Value {
        let offset = self.body.signed_int(Type::I64, offset);
        self.gep(pointer, offset, 1, InstFlags::INBOUNDS | InstFlags::NUSW)
    }

    pub fn load(&mut self, ty: Type, pointer: Value, align: Align) -> Inst {
        self.inst(InstData::new(Opcode::Load, ty).with_access(Access::plain(align)), &[pointer])
    }

    pub fn store(&mut self, value: Value, pointer: Value, align: Align) -> Inst {
        self.inst(InstData::new(Opcode::Store, Type::VOID).with_access(Access::plain(align)), &[value, pointer])
    }

    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Value {
        let (ty, _) = self.body.types().member(self.body.ty(aggregate), index.into()).expect("the member exists");
        self.value(InstData::new(Opcode::ExtractValue, ty), &[aggregate, Value::index(index)])
    }

    pub fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Value {
        let data = InstData::new(Opcode::InsertValue, self.body.ty(aggregate));
        self.value(data, &[aggregate, member, Value::index(index)])
    }

    pub fn extract_element(&mut self, vector: Value, lane: u32) -> Value {
        let (ty, lane) = (self.body.types().scalar(self.body.ty(vector)), self.body.int(Type::I64, lane.into()));
        self.value(InstData::new(Opcode::ExtractElement, ty), &[vector, lane])
    }

    pub fn insert_element(&mut self, vector: Value, element: Value, lane: u32) -> Value {
        let lane = self.body.int(Type::I64, lane.into());
        self.value(InstData::new(Opcode::InsertElement, self.body.ty(vector)), &[vector, element, lane])
    }

    /// `second` is poison if it is left out.
    pub fn shuffle(&mut self, first: Value, second: Option<Value>, lanes: &[Option<u32>]) -> Value {
        let from = self.body.ty(first);
        let ty = self.body.vector_type(self.body.types().scalar(from), lanes.len() as u32);
        let operands = [first, second.unwrap_or_else(|| self.body.poison(from)), self.body.shuffle_mask(lanes)];
        self.value(InstData::new(Opcode::ShuffleVector, ty), &operands)
    }

    /// A vector with `value` in each of `len` lanes.
    pub fn broadcast(&mut self, value: Value, len: u32) -> Value {
        let ty = self.body.vector_type(self.body.ty(value), len);
        if value.as_const().is_some() {
            return self.body.splat(ty, value);
        }
        let poison = self.body.poison(ty);
        let first = self.insert_element(poison, value, 0);
        self.shuffle(first, None, &vec![Some(0); len as usize])
    }

    pub fn jump(&mut self, target: Block) -> Inst {
        self.inst(InstData::new(Opcode::Br, Type::VOID), &[target.into()])
    }

    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> Inst {
        self.inst(InstData::new(Opcode::Br, Type::VOID), &[condition, if_true.into(), if_false.into()])
    }

    pub fn unreachable(&mut self) -> Inst {
        self.inst(InstData::new(Opcode::Unreachable, Type::VOID), &[])
    }

    /// A call of a function in the C convention.
    pub fn call(&mut self, callee: GlobalId, args: &[Value]) -> Inst {
        let (data, operands) = self.call_parts(callee, args);
        self.inst(data, &operands)
    }

    fn call_parts(&mut self, callee: GlobalId, args: &[Value]) -> (InstData, SmallVec<[Value; 6]>) {
        let module = self.body.module;
        let data = InstData::new(Opcode::Call, module.function_type(callee).result);
        let data = data.with_call(module[callee].value_type, CallingConv::C, AttrListId::default());
        (data, std::iter::once(self.body.address_of(callee)).chain(args.iter().copied()).collect())
    }

    /// The declaration of an intrinsic. `overloads` are the types that end its name.
    fn declare(&mut self, intrinsic: Intrinsic, overloads: &[Type], result: Type, args: &[Value]) -> GlobalId {
        let key = (intrinsic, SmallVec::from_slice(overloads));
        if let Some(&known) = self.body.declaration_cache.get(&key) {
            return known;
        }
        let types = self.body.types();
        let suffix: String = overloads.iter().map(|&ty| format!(".{}", mangled(types, ty))).collect();
        let params: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.body.ty(arg)).collect();
        let ty = types.function(result, &params, false).expect("the signature is valid");
        let name = format!("llvm.{}{suffix}", intrinsic.stem());
        let declaration = self.body.program.declare(&name, ty, AttrListId::default());
        self.body.declaration_cache.insert(key, declaration);
        declaration
    }

    /// A call of an intrinsic that has no effects, or the value that it equals. `overloads` are the types that end its
    /// name: for most, the result's.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, overloads: &[Type], result: Type, args: &[Value]) -> Value {
        let callee = self.declare(intrinsic, overloads, result, args);
        let (data, operands) = self.call_parts(callee, args);
        self.value(data, &operands)
    }

    /// A call of an intrinsic that has effects.
    pub fn intrinsic_call(&mut self, intrinsic: Intrinsic, overloads: &[Type], result: Type, args: &[Value]) -> Inst {
        let callee = self.declare(intrinsic, overloads, result, args);
        self.call(callee, args)
    }

    /// `llvm.lifetime.start` or `llvm.lifetime.end`.
    pub fn lifetime(&mut self, marker: Intrinsic, alloca: Inst) -> Inst {
        let callee = self.declare(marker, &[Type::PTR], Type::VOID, &[alloca.into()]);
        // Before LLVM 22 a size came first, and the module may have declared it so.
        let args = [self.body.signed_int(Type::I64, -1), alloca.into()];
        self.call(callee, &args[2 - self.body.module.function_type(callee).params.len()..])
    }

    /// `llvm.memcpy` or `llvm.memmove`, with each pointer's alignment.
    pub fn transfer(&mut self, kind: Intrinsic, to: (Value, Align), from: (Value, Align), size: Value) -> Inst {
        let args = [to.0, from.0, size, self.body.bool(false)];
        let call = self.intrinsic_call(kind, &[Type::PTR, Type::PTR, self.body.ty(size)], Type::VOID, &args);
        self.set_alignments(call, to.1, from.1)
    }

    pub fn memset(&mut self, to: (Value, Align), byte: Value, size: Value) -> Inst {
        let args = [to.0, byte, size, self.body.bool(false)];
        let call = self.intrinsic_call(Intrinsic::Memset, &[Type::PTR, self.body.ty(size)], Type::VOID, &args);
        self.set_alignments(call, to.1, Align::ONE)
    }

    fn set_alignments(&mut self, call: Inst, first: Align, second: Align) -> Inst {
        let attrs = self.body.program.alignment_attrs(first, second);
        self.body.update(call, |data| data.with_call(data.source_type, data.calling_conv, attrs));
        call
    }
}

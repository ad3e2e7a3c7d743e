//! A function seen together with its module: what every question about an operand needs.

use crate::{
    AttrKind, AttrList, AttrSet, Const, ConstPool, Constant, Function, FunctionDecl, FunctionType, GlobalId, InlineAsm,
    Inst, Intrinsic, Module, Opcode, Type, TypeKind, Types, Value, sign_extend,
};

/// Constants of the module, and of one function if there is one.
#[derive(Clone, Copy)]
pub struct Constants<'a> {
    pub module: &'a Module,
    local: &'a ConstPool,
}

impl<'a> Constants<'a> {
    /// For constants outside any function, such as initializers.
    pub fn of_module(module: &'a Module) -> Constants<'a> {
        Constants { module, local: &module.constants }
    }

    /// For constants of the module and of a function whose pool is `local`.
    #[inline]
    pub fn new(module: &'a Module, local: &'a ConstPool) -> Constants<'a> {
        Constants { module, local }
    }

    #[inline]
    fn pool(self, constant: Const) -> &'a ConstPool {
        if constant.is_local() { self.local } else { &self.module.constants }
    }

    #[inline]
    pub fn get(self, constant: Const) -> Constant<'a> {
        self.pool(constant).get(constant)
    }

    #[inline]
    pub fn ty(self, constant: Const) -> Type {
        self.pool(constant).ty(constant)
    }

    /// The value of an integer of at most 64 bits, zero-extended.
    #[inline]
    pub fn as_int(self, constant: Const) -> Option<u64> {
        self.pool(constant).as_int(constant)
    }

    #[inline]
    pub fn as_global(self, constant: Const) -> Option<GlobalId> {
        self.pool(constant).as_global(constant)
    }

    /// The low 64 bits of an integer of any width, sign-extended if it is narrower: an index's value.
    #[inline]
    pub fn as_index(self, constant: Const) -> Option<i64> {
        if let Some(value) = self.as_int(constant) {
            return Some(sign_extend(value, self.module.types.int_bits(self.ty(constant))?));
        }
        if let Constant::WideInt(words) = self.get(constant) { Some(words[0] as i64) } else { None }
    }

    /// The offset that a `getelementptr` adds, if it has the commonest form: it names one field of a structure.
    #[inline]
    pub fn field_offset(self, source_type: Type, indices: &[Value]) -> Option<u64> {
        let &[first, field] = indices else { return None };
        let offset = self.module.types[source_type].offsets.get(self.as_int(field.as_const()?)? as usize)?;
        (self.as_int(first.as_const()?)? == 0).then_some(*offset)
    }

    /// One lane of a vector of integers of at most 64 bits, zero-extended; `None` if it is not a plain number.
    pub fn int_lane(self, vector: Const, lane: usize) -> Option<u64> {
        match self.get(vector) {
            Constant::Zero => Some(0),
            Constant::Splat(scalar) => self.as_int(scalar),
            Constant::Aggregate(lanes) => self.as_int(lanes[lane]),
            Constant::Data(bytes) => {
                let types = &self.module.types;
                let size = types.store_size(types.scalar(self.ty(vector))) as usize;
                Some(bytes[lane * size..][..size].iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

impl<'a> Scope<'a> {
    #[inline]
    pub fn new(module: &'a Module, function: &'a Function) -> Scope<'a> {
        Scope { module, function }
    }

    #[inline]
    pub fn types(self) -> &'a Types {
        &self.module.types
    }

    #[inline]
    pub fn constants(self) -> Constants<'a> {
        Constants { module: self.module, local: &self.function.constants }
    }

    #[inline]
    pub fn constant(self, constant: Const) -> Constant<'a> {
        self.constants().get(constant)
    }

    pub fn name(self) -> &'a [u8] {
        self.module.name(self.function.id)
    }

    #[inline]
    pub fn decl(self) -> &'a FunctionDecl {
        self.module.function(self.function.id)
    }

    #[inline]
    pub fn signature(self) -> &'a FunctionType {
        self.module.function_type(self.function.id)
    }

    /// The function's own attributes.
    #[inline]
    pub fn attrs(self) -> AttrList<'a> {
        self.module.attributes.list(self.decl().attrs)
    }

    #[inline]
    pub fn ty(self, value: Value) -> Type {
        match (value.as_inst(), value.as_const()) {
            (Some(inst), _) => self.function[inst].ty,
            (_, Some(constant)) => self.constants().ty(constant),
            _ if value.as_block().is_some() => Type::LABEL,
            _ => Type::I32,
        }
    }

    /// The value of a constant integer of at most 64 bits, zero-extended.
    #[inline]
    pub fn as_int(self, value: Value) -> Option<u64> {
        self.constants().as_int(value.as_const()?)
    }

    #[inline]
    pub fn as_global(self, value: Value) -> Option<GlobalId> {
        self.constants().as_global(value.as_const()?)
    }

    /// For each lane of a `shufflevector`'s result, the lane of its operands that it takes, or `None` for any.
    pub fn shuffle_mask(self, shuffle: Inst) -> impl Iterator<Item = Option<u32>> {
        let mask = self.function.operands(shuffle)[2].to_const();
        let lanes = self.types().member_count(self.function[shuffle].ty) as usize;
        (0..lanes).map(move |lane| self.constants().int_lane(mask, lane).map(|index| index as u32))
    }

    /// The type and byte offset of the member that `extractvalue` or `insertvalue` indices name.
    pub fn member_at(self, aggregate: Type, indices: &[Value]) -> Option<(Type, u64)> {
        indices.iter().try_fold((aggregate, 0), |(ty, base), index| {
            let (member, offset) = self.types().member(ty, index.to_index().into())?;
            Some((member, base + offset))
        })
    }

    #[inline(always)]
    pub fn call(self, inst: Inst) -> Call<'a> {
        let data = &self.function[inst];
        let callee = self.function.operands_of(data)[0];
        let global = self.as_global(callee);
        let decl = global.map(|global| &self.module[global]).filter(|global| global.value_type == data.source_type);
        Call { scope: self, inst, callee, global, decl: decl.and_then(|global| global.as_function()) }
    }

    /// The first instruction from `start` on that is neither a phi nor a call that only describes the program.
    pub fn next_with_code(self, start: u32) -> Inst {
        let has_code = |&inst: &Inst| match self.function[inst].opcode {
            Opcode::Call => !self.call(inst).intrinsic().is_some_and(Intrinsic::is_marker),
            opcode => opcode != Opcode::PHI,
        };
        (start..).map(Inst).find(has_code).expect("a block ends in a terminator")
    }
}

/// One step of a `getelementptr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepStep {
    /// Adds the offset of a structure's field.
    Field(u64),
    /// Adds the index, sign-extended or truncated to 64 bits, times this many bytes.
    Scaled(u64),
}

/// Follows a `getelementptr`'s indices through the type that it indexes.
pub struct GepWalk<'a> {
    constants: Constants<'a>,
    ty: Type,
    first: bool,
}

impl<'a> GepWalk<'a> {
    #[inline]
    pub fn new(constants: Constants<'a>, source_type: Type) -> GepWalk<'a> {
        GepWalk { constants, ty: source_type, first: true }
    }

    /// What the next index adds; `None` if it cannot index the type reached so far.
    #[inline]
    pub fn step(&mut self, index: Value) -> Option<GepStep> {
        let types = &self.constants.module.types;
        if !std::mem::take(&mut self.first) {
            match *types.kind(self.ty) {
                TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => self.ty = element,
                _ => {
                    let index = index.as_const()?;
                    let field = self.constants.as_int(index).or_else(|| self.constants.int_lane(index, 0))?;
                    let (ty, offset) = types.member(self.ty, field)?;
                    self.ty = ty;
                    return Some(GepStep::Field(offset));
                }
            }
        }
        Some(GepStep::Scaled(types.alloc_size(self.ty)))
    }

    /// The type that the indices so far point at.
    pub fn ty(&self) -> Type {
        self.ty
    }
}

/// A `call`, `invoke` or `callbr`.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    scope: Scope<'a>,
    pub inst: Inst,
    pub callee: Value,
    /// The callee, if it is any global.
    pub global: Option<GlobalId>,
    /// The callee, if it is a function that is called with its own type.
    pub decl: Option<&'a FunctionDecl>,
}

impl<'a> Call<'a> {
    #[inline]
    pub fn args(self) -> &'a [Value] {
        self.scope.function.call_args(self.inst)
    }

    #[inline]
    pub fn signature(self) -> &'a FunctionType {
        let ty = self.scope.function[self.inst].source_type;
        self.scope.types().as_function(ty).expect("a call has a function type")
    }

    #[inline]
    pub fn intrinsic(self) -> Option<Intrinsic> {
        self.decl?.intrinsic
    }

    pub fn inline_asm(self) -> Option<&'a InlineAsm> {
        if let Constant::InlineAsm(asm) = self.scope.constant(self.callee.as_const()?) { Some(asm) } else { None }
    }

    /// The attributes written at the call.
    #[inline]
    pub fn site_attrs(self) -> AttrList<'a> {
        self.scope.module.attributes.list(self.scope.function[self.inst].attrs())
    }

    /// The attributes of `decl`, or none.
    #[inline]
    pub fn callee_attrs(self) -> AttrList<'a> {
        self.scope.module.attributes.list(self.decl.map(|decl| decl.attrs).unwrap_or_default())
    }

    /// Whether the call or its callee has this function attribute.
    #[inline]
    pub fn has_attr(self, kind: AttrKind) -> bool {
        self.site_attrs().function().has(kind) || self.callee_attrs().function().has(kind)
    }

    /// The function that `-ftrap-function` puts in place of this trap.
    pub fn trap_function(self) -> Option<&'a [u8]> {
        self.site_attrs().function().string("trap-func-name").filter(|name| !name.is_empty())
    }

    /// An argument's attributes: the call's if they have `kind`, or else the callee's if they do.
    pub fn param_with(self, index: usize, kind: AttrKind) -> Option<&'a AttrSet> {
        [self.site_attrs(), self.callee_attrs()].into_iter().map(|list| list.param(index)).find(|set| set.has(kind))
    }
}

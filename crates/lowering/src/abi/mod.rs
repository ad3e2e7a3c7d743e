//! Where arguments and results go. Both tiers ask here, so they cannot disagree.
//!
//! A value is cut into [`Part`]s, each with one register or stack slot. The cutting is LLVM's and is shared
//! ([`pieces`]); a target's [`Abi`] then assigns the locations.

mod breakdown;
mod pieces;
mod sibling;
mod varargs;

pub use breakdown::{Breakdown, VectorRules, VectorShape};
pub use pieces::{Piece, pieces};
pub use varargs::{SavedRegister, VaListField, VarArgs};

use limpid_mc::{PhysReg, Preserved};
use limpid_target::Error;

use limpid_ir::{Align, AttrKind, AttrList, Block, CallingConv, Inst, Scope, Span, Type, Types, limits};

/// What a part's bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    /// An integer, a pointer, or one word of a wide integer. It may be a lane of a vector that no register can hold.
    Int,
    /// A scalar float for a vector register.
    Float,
    /// A vector, or a run of its lanes. It may be shorter than its register.
    Vector,
    /// An 80-bit float, which no bank holds.
    Extended,
}

/// Where one part is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Reg(PhysReg),
    /// An offset from the stack pointer as it is just before the call.
    Stack(u32),
    /// One outside the banks, which the target numbers and alone can reach, such as a place on a stack of registers.
    /// Only results go there. They are sent last first, and the caller must receive them all, in order.
    Special(u8),
}

/// What the bits above an integer part hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extension {
    #[default]
    None,
    Zero,
    Sign,
    /// The sender clears them, but the receiver does not rely on that: LLVM's tail calls break the promise.
    Bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub piece: Piece,
    pub location: Location,
    /// The sender extends `piece.bits` to `extended_size` bytes, and the receiver may rely on no more than that.
    pub extension: Extension,
    pub extended_size: u8,
    /// The location holds the address of a copy of the piece, which the caller makes.
    pub is_indirect: bool,
}

impl Part {
    /// An integer is extended to fill its register's type, and to at least `least_size` bytes.
    #[inline]
    pub fn new(piece: Piece, location: Location, extension: Extension, least_size: u8) -> Part {
        let extended_size = piece.register_size.max(least_size);
        let has_spare_bits = piece.kind == PartKind::Int && piece.bits < extended_size * 8;
        let extension = if has_spare_bits { extension } else { Extension::None };
        Part { piece, location, extension, extended_size, is_indirect: false }
    }

    #[inline]
    pub fn register(&self) -> Option<PhysReg> {
        if let Location::Reg(register) = self.location { Some(register) } else { None }
    }
}

/// One argument as the caller and callee both see it.
#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub ty: Type,
    /// An [`AttrKind::bit`] for each attribute.
    pub attrs: u128,
    /// The size and alignment of what a `byval` pointer points at.
    pub byval: Option<(u64, Align)>,
    /// The value of `alignstack`.
    pub stack_align: Option<Align>,
}

impl Param {
    pub fn plain(ty: Type) -> Param {
        Param { ty, attrs: 0, byval: None, stack_align: None }
    }

    #[inline]
    pub fn has(&self, kind: AttrKind) -> bool {
        self.attrs & kind.bit() != 0
    }

    #[inline]
    pub fn extension(&self) -> Extension {
        if self.has(AttrKind::SExt) {
            Extension::Sign
        } else if self.has(AttrKind::ZExt) {
            Extension::Zero
        } else {
            Extension::None
        }
    }

    /// The first of `lists` to have an attribute gives its value.
    fn with_attrs(types: &Types, ty: Type, index: usize, lists: &[AttrList]) -> Result<Param, Error> {
        let sets = || lists.iter().map(|list| list.param(index));
        let mut param = Param { attrs: sets().fold(0, |attrs, set| attrs | set.kinds()), ..Param::plain(ty) };
        if param.attrs & RARE_ATTRS == 0 {
            return Ok(param);
        }
        if param.has(AttrKind::InAlloca) || param.has(AttrKind::Preallocated) || param.has(AttrKind::SwiftError) {
            return Err(Error::unsupported("an inalloca, preallocated or swifterror argument"));
        }
        param.stack_align = sets().find_map(|set| Align::from_bytes(set.int(AttrKind::StackAlignment)?));
        if let Some(pointee) = sets().find_map(|set| set.ty(AttrKind::ByVal)) {
            let align = param.stack_align.or_else(|| sets().find_map(|set| set.align()));
            param.byval = Some((types.alloc_size(pointee), align.unwrap_or(types.align(pointee))));
        }
        Ok(param)
    }
}

const RARE_ATTRS: u128 = AttrKind::ByVal.bit()
    | AttrKind::StackAlignment.bit()
    | AttrKind::InAlloca.bit()
    | AttrKind::Preallocated.bit()
    | AttrKind::SwiftError.bit();

/// The attributes of a result or parameter that can change where it goes or what it holds.
pub const ABI_ATTRS: u128 = RARE_ATTRS
    | AttrKind::SExt.bit()
    | AttrKind::ZExt.bit()
    | AttrKind::StructRet.bit()
    | AttrKind::InReg.bit()
    | AttrKind::Nest.bit()
    | AttrKind::SwiftSelf.bit()
    | AttrKind::SwiftAsync.bit();

/// What an [`Abi`] is asked about.
#[derive(Clone, Debug)]
pub struct Signature {
    pub conv: CallingConv,
    pub result: Param,
    /// For a call, every argument; for a definition, the named ones.
    pub params: Vec<Param>,
    pub variadic: bool,
    /// How many of `params` the function's type names.
    pub named: usize,
}

impl Signature {
    /// Whether the callee removes its stack arguments, so that any call in tail position can be a jump.
    pub fn callee_pops(&self, guaranteed_tail_calls: bool) -> bool {
        !self.variadic && (self.conv == CallingConv::TAIL || self.conv == CallingConv::FAST && guaranteed_tail_calls)
    }
}

impl Default for Signature {
    fn default() -> Signature {
        Signature { conv: CallingConv::C, result: Param::plain(Type::VOID), params: vec![], variadic: false, named: 0 }
    }
}

/// A `byval` argument: the caller copies `size` bytes to `offset`, and the callee's pointer is to that copy.
#[derive(Clone, Copy, Debug)]
pub struct StackCopy {
    pub offset: u32,
    pub size: u32,
    pub align: Align,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Argument {
    /// In [`Assignment::parts`]. A `byval` argument has none. Two parts may hold the same bytes: both must be filled.
    pub parts: Span,
    pub byval: Option<StackCopy>,
    /// It is a `byval` whose one part is the address of the copy, which the caller makes.
    pub is_indirect: bool,
}

/// An [`Abi`]'s answer: what LLVM's `CCState` holds once a call is analysed.
#[derive(Clone, Debug, Default)]
pub struct Assignment {
    pub args: Vec<Argument>,
    /// The parts of all arguments, in order.
    pub parts: Vec<Part>,
    /// Empty if the result is `void`, has no bytes, or is returned in memory.
    pub result: Vec<Part>,
    /// If the result does not fit in registers: where the caller passes the address that it is stored to.
    pub result_pointer: Option<PhysReg>,
    /// Where the callee hands back `result_pointer` or its `sret` argument, if it must.
    pub returned_pointer: Option<PhysReg>,
    /// The bytes of stack that arguments take, not rounded up.
    pub stack_size: u32,
    /// The strictest alignment of anything passed on the stack. Above 16, the caller realigns its frame.
    pub stack_align: Align,
    /// The bytes that the callee removes from the stack as it returns.
    pub callee_pops: u32,
    /// How many integer and vector argument registers are used up, for `va_start` and variadic calls.
    pub int_regs: u8,
    pub vector_regs: u8,
    /// Some parts stand for halves of one register, which only the target's machine passes can join.
    pub joins_registers: bool,
    /// What the callee leaves as it was. No register of the result is among that.
    pub preserved: Preserved,
}

impl Assignment {
    #[inline]
    pub fn parts_of(&self, argument: usize) -> &[Part] {
        &self.parts[self.args[argument].parts.range()]
    }

    /// The offset of the first unnamed argument on the stack.
    pub fn unnamed_stack_offset(&self) -> u32 {
        self.stack_size.next_multiple_of(8)
    }

    pub fn has_indirect_arguments(&self) -> bool {
        self.args.iter().any(|argument| argument.is_indirect) || self.parts.iter().any(|part| part.is_indirect)
    }

    /// Fills `result` with the parts that `assign` adds for each piece, or returns `false` if it runs out of registers.
    #[inline]
    pub fn assign_result(
        &mut self,
        types: &Types,
        ty: Type,
        rules: &impl VectorRules,
        mut assign: impl FnMut(Piece, &mut Vec<Part>) -> Option<()>,
    ) -> bool {
        let fits = pieces(types, ty, rules, |piece| assign(piece, &mut self.result).ok_or(())).is_ok();
        if !fits {
            self.result.clear();
        }
        fits
    }

    /// Reserves stack for an argument, and returns its offset.
    pub fn take_stack(&mut self, size: u64, align: Align) -> Result<u32, Error> {
        let offset = align.round_up(self.stack_size.into());
        if offset + size > limits::MAX_FRAME_SIZE {
            let limit = limits::MAX_FRAME_SIZE;
            return Err(Error::limit(format!("arguments take more stack than the limit of {limit} bytes")));
        }
        Assignment::check_part_count(self.parts.len())?;
        self.stack_size = (offset + size) as u32;
        self.stack_align = self.stack_align.max(align);
        Ok(offset as u32)
    }

    /// Reserves stack for a `byval` argument, in whole words.
    pub fn take_stack_copy(&mut self, size: u64, align: Align) -> Result<StackCopy, Error> {
        let align = align.max(Align::from_log2(3));
        let offset = self.take_stack(size.max(1).next_multiple_of(8), align)?;
        Ok(StackCopy { offset, size: size as u32, align })
    }

    /// Refuses one more part than `count`, if that is too many.
    pub fn check_part_count(count: usize) -> Result<(), Error> {
        let limit = limits::MAX_ARGUMENT_PARTS;
        if count >= limit {
            return Err(Error::limit(format!("arguments are passed in more pieces than the limit of {limit}")));
        }
        Ok(())
    }

    fn clear(&mut self) {
        self.joins_registers = false;
        self.args.clear();
        self.parts.clear();
        self.result.clear();
        self.result_pointer = None;
        self.returned_pointer = None;
        self.stack_size = 0;
        self.stack_align = Align::ONE;
        self.callee_pops = 0;
        self.int_regs = 0;
        self.vector_regs = 0;
    }
}

/// A target's calling conventions, for one subtarget.
pub trait Abi {
    /// Fills `assignment`, which is empty.
    fn assign(&self, types: &Types, signature: &Signature, assignment: &mut Assignment) -> Result<(), Error>;

    /// How a variadic function finds its unnamed arguments, given where its named ones are.
    fn varargs(&self, conv: CallingConv, named: &Assignment) -> Result<VarArgs, Error>;

    fn va_list_size(&self, conv: CallingConv) -> u32;
}

/// A signature with its assignment. One is reused for call after call.
#[derive(Clone, Debug, Default)]
pub struct CallLayout {
    pub signature: Signature,
    pub assignment: Assignment,
}

impl CallLayout {
    /// Lays out the arguments and result of the function in `scope`.
    pub fn of_function(&mut self, abi: &dyn Abi, scope: Scope) -> Result<(), Error> {
        let ty = scope.signature();
        let attrs = scope.attrs();
        self.start(scope.decl().calling_conv, ty.result, attrs.result().kinds());
        self.signature.variadic = ty.variadic;
        self.signature.named = ty.params.len();
        for (index, &param) in ty.params.iter().enumerate() {
            self.signature.params.push(Param::with_attrs(scope.types(), param, index, &[attrs])?);
        }
        self.compute(abi, scope.types())
    }

    /// Lays out a `call` or `invoke`.
    pub fn of_call(&mut self, abi: &dyn Abi, scope: Scope, inst: Inst) -> Result<(), Error> {
        let call = scope.call(inst);
        let ty = call.signature();
        let lists = [call.site_attrs(), call.callee_attrs()];
        let result_attrs = lists[0].result().kinds() | lists[1].result().kinds();
        self.start(scope.function[inst].calling_conv, ty.result, result_attrs);
        self.signature.variadic = ty.variadic;
        self.signature.named = ty.params.len();
        for (index, &arg) in call.args().iter().enumerate() {
            self.signature.params.push(Param::with_attrs(scope.types(), scope.ty(arg), index, &lists)?);
        }
        self.compute(abi, scope.types())
    }

    /// Lays out a call of a C function that the IR does not declare, such as `memcpy`.
    pub fn of_library_call(&mut self, abi: &dyn Abi, types: &Types, result: Type, args: &[Type]) -> Result<(), Error> {
        self.start(CallingConv::C, result, 0);
        self.signature.variadic = false;
        self.signature.named = args.len();
        self.signature.params.extend(args.iter().map(|&ty| Param::plain(ty)));
        self.compute(abi, types)
    }

    /// Lays out the body that wraps one missed instruction. It is a C function whatever its scope's declaration says.
    pub fn of_snippet(&mut self, abi: &dyn Abi, scope: Scope) -> Result<(), Error> {
        let function = scope.function;
        let args: Vec<Type> = function.args().map(|arg| function[arg].ty).collect();
        let returned = function.operands(function.terminator(Block::ENTRY)).first();
        self.of_library_call(abi, scope.types(), returned.map_or(Type::VOID, |&value| scope.ty(value)), &args)
    }

    fn start(&mut self, conv: CallingConv, result: Type, attrs: u128) {
        self.signature.conv = conv;
        self.signature.result = Param { attrs, ..Param::plain(result) };
        self.signature.params.clear();
    }

    /// Fills `assignment` from `signature`.
    pub fn compute(&mut self, abi: &dyn Abi, types: &Types) -> Result<(), Error> {
        for param in self.signature.params.iter().chain([&self.signature.result]) {
            check_value_type(types, param.ty)?;
        }
        let is_swift = |param: &Param| param.has(AttrKind::SwiftSelf) || param.has(AttrKind::SwiftAsync);
        if self.signature.conv == CallingConv::PRESERVE_NONE && self.signature.params.iter().any(is_swift) {
            return Err(Error::unsupported("a swiftself or swiftasync argument under preserve_nonecc"));
        }
        self.assignment.clear();
        abi.assign(types, &self.signature, &mut self.assignment)
    }
}

/// Refuses a type that cannot be held as a value: one with no fixed size, or past the limit.
pub fn check_value_type(types: &Types, ty: Type) -> Result<(), Error> {
    if !types[ty].sized && ty != Type::VOID {
        return Err(Error::unsupported("a value of a type with no fixed size, such as a scalable vector"));
    }
    if types.store_size(ty) > limits::MAX_VALUE_SIZE {
        return Err(Error::limit(format!("a value is larger than the limit of {} bytes", limits::MAX_VALUE_SIZE)));
    }
    Ok(())
}

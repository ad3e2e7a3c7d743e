//! Constants, in one pool for the module and one for each function.
//!
//! A function's constants may name the module's, never the reverse. Readers guarantee that no constant contains
//! itself or nests past [`MAX_NESTING`](crate::limits::MAX_NESTING). Constants are not interned.

use crate::{Block, Const, GlobalId, InstFlags, Md, Opcode, Span, Type, TypeKind, Types, Value};

/// A constant, borrowed from its pool.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    /// An integer of at most 64 bits, zero-extended.
    Int(u64),
    /// A wider integer: exactly as many words as its width needs, lowest first, zero-extended.
    WideInt(&'a [u64]),
    /// The bits of a float of at most 64 bits.
    Float(u64),
    /// The bits of a wider float, as they lie in memory.
    WideFloat(u128),
    /// `null`, `none` or `zeroinitializer`. A scalar integer or float is never this.
    Zero,
    Undef,
    Poison,
    /// The address of a global.
    Global(GlobalId),
    /// The members of a structure, array or vector.
    Aggregate(&'a [Const]),
    /// The memory image of an array or vector of 8-, 16-, 32- or 64-bit integers or floats.
    Data(&'a [u8]),
    /// A vector with this scalar in every lane.
    Splat(Const),
    Expr(ConstExpr<'a>),
    BlockAddress(GlobalId, Block),
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    /// The operands of `ptrauth (…)`.
    PtrAuth(&'a [Const]),
    InlineAsm(&'a InlineAsm),
    /// An operand of type `metadata`.
    Metadata(Md),
    /// An operand of type `metadata` that wraps an instruction or a function's own constant. It is not a use.
    LocalMetadata(Value),
}

/// A constant expression. The operands lie as [`Opcode`] describes, with indices as `i32` constants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConstExpr<'a> {
    pub opcode: Opcode,
    pub flags: InstFlags,
    /// A compare's predicate.
    pub detail: u8,
    /// The type that a `getelementptr` indexes, and otherwise `void`.
    pub source_type: Type,
    pub operands: &'a [Const],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub text: Box<[u8]>,
    pub constraints: Box<[u8]>,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_syntax: bool,
    pub can_unwind: bool,
}

#[derive(Clone, Copy, Debug)]
enum Stored {
    Int(u64),
    WideInt(Span),
    Float(u64),
    WideFloat(u32),
    Zero,
    Undef,
    Poison,
    Global(GlobalId),
    Aggregate(Span),
    Data(Span),
    Splat(Const),
    Expr(u32),
    BlockAddress(GlobalId, Block),
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    PtrAuth(Span),
    InlineAsm(u32),
    Metadata(Md),
    LocalMetadata(Value),
}

#[derive(Clone, Copy, Debug)]
struct StoredExpr {
    opcode: Opcode,
    detail: u8,
    flags: InstFlags,
    source_type: Type,
    operands: Span,
}

#[derive(Clone, Debug)]
pub struct ConstPool {
    /// [`Const::LOCAL`] in a function's pool, and zero in the module's.
    tag: u32,
    entries: Vec<(Type, Stored)>,
    /// Each of the first constants, up to this many, is the address of the global with its own number.
    leading_globals: u32,
    members: Vec<Const>,
    words: Vec<u64>,
    bytes: Vec<u8>,
    exprs: Vec<StoredExpr>,
    asms: Vec<InlineAsm>,
}

impl ConstPool {
    pub fn for_module() -> ConstPool {
        let (entries, members, words, bytes, exprs, asms) = Default::default();
        ConstPool { tag: 0, entries, leading_globals: 0, members, words, bytes, exprs, asms }
    }

    pub fn for_function() -> ConstPool {
        ConstPool { tag: Const::LOCAL, ..Self::for_module() }
    }

    pub fn clear(&mut self) {
        self.truncate(0);
        self.members.clear();
        self.words.clear();
        self.bytes.clear();
        self.exprs.clear();
        self.asms.clear();
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Forgets the constants from position `len` on, to which nothing may refer.
    pub fn truncate(&mut self, len: usize) {
        self.entries.truncate(len);
        self.leading_globals = self.leading_globals.min(len as u32);
    }

    /// The operation of each expression that was ever added.
    #[inline]
    pub fn expression_opcodes(&self) -> impl Iterator<Item = Opcode> {
        self.exprs.iter().map(|expr| expr.opcode)
    }

    #[inline]
    pub fn has_inline_asm(&self) -> bool {
        !self.asms.is_empty()
    }

    pub fn reserve(&mut self, more: usize) {
        self.entries.reserve(more);
    }

    /// The handle of the constant that is, or will be, at `position`.
    #[inline]
    pub fn handle(&self, position: usize) -> Const {
        Const(position as u32 | self.tag)
    }

    pub fn handles(&self) -> impl Iterator<Item = Const> + use<> {
        let tag = self.tag;
        (0..self.entries.len() as u32).map(move |position| Const(position | tag))
    }

    #[inline(always)]
    pub fn push(&mut self, ty: Type, constant: Constant<'_>) -> Const {
        let stored = self.store(constant);
        self.entries.push((ty, stored));
        self.handle(self.entries.len() - 1)
    }

    /// Overwrites a constant, such as one that stood in for a forward reference.
    pub fn replace(&mut self, handle: Const, ty: Type, constant: Constant<'_>) {
        self.entries[handle.position()] = (ty, self.store(constant));
        self.leading_globals = self.leading_globals.min(handle.position() as u32);
    }

    /// Adds the address of a global to a module's pool.
    pub(crate) fn push_global(&mut self, ty: Type, global: GlobalId) -> Const {
        let handle = self.push(ty, Constant::Global(global));
        self.leading_globals += u32::from(handle.0 == global.0 && global.0 == self.leading_globals);
        handle
    }

    /// Adds the zero of `ty`, in its normal form.
    pub fn push_zero(&mut self, types: &Types, ty: Type) -> Const {
        match *types.kind(ty) {
            TypeKind::Int(_) => self.push_int(types, ty, 0),
            TypeKind::Float(kind) if kind.bits() <= 64 => self.push(ty, Constant::Float(0)),
            TypeKind::Float(_) => self.push(ty, Constant::WideFloat(0)),
            _ => self.push(ty, Constant::Zero),
        }
    }

    /// Adds `value`, truncated or sign-extended to the integer type `ty`.
    #[inline]
    pub fn push_int(&mut self, types: &Types, ty: Type, value: i64) -> Const {
        match types.int_bits(ty) {
            Some(bits @ ..=64) => self.push(ty, Constant::Int(value as u64 & (u64::MAX >> (64 - bits)))),
            _ => self.push_words(types, ty, &[value as u64], value < 0),
        }
    }

    /// Adds an integer of type `ty` from its low words, extended with ones if `negative` and with zeros if not.
    pub fn push_words(&mut self, types: &Types, ty: Type, low_words: &[u64], negative: bool) -> Const {
        let bits = types.bits(ty).max(1) as usize;
        let fill = std::iter::repeat(if negative { u64::MAX } else { 0 });
        let mut words: Vec<u64> = low_words.iter().copied().chain(fill).take(bits.div_ceil(64)).collect();
        words[(bits - 1) / 64] &= u64::MAX >> (bits.next_multiple_of(64) - bits);
        self.push(ty, if bits <= 64 { Constant::Int(words[0]) } else { Constant::WideInt(&words) })
    }

    #[inline(always)]
    fn store(&mut self, constant: Constant<'_>) -> Stored {
        match constant {
            Constant::Int(value) => Stored::Int(value),
            Constant::WideInt(words) => Stored::WideInt(Span::push(&mut self.words, words)),
            Constant::Float(bits) => Stored::Float(bits),
            Constant::WideFloat(bits) => {
                Stored::WideFloat(Span::push(&mut self.words, &[bits as u64, (bits >> 64) as u64]).start)
            }
            Constant::Zero => Stored::Zero,
            Constant::Undef => Stored::Undef,
            Constant::Poison => Stored::Poison,
            Constant::Global(global) => Stored::Global(global),
            Constant::Aggregate(members) => Stored::Aggregate(Span::push(&mut self.members, members)),
            Constant::Data(bytes) => Stored::Data(Span::push(&mut self.bytes, bytes)),
            Constant::Splat(lane) => Stored::Splat(lane),
            Constant::Expr(ConstExpr { opcode, flags, detail, source_type, operands }) => {
                let operands = Span::push(&mut self.members, operands);
                self.exprs.push(StoredExpr { opcode, detail, flags, source_type, operands });
                Stored::Expr(self.exprs.len() as u32 - 1)
            }
            Constant::BlockAddress(function, block) => Stored::BlockAddress(function, block),
            Constant::DsoLocalEquivalent(global) => Stored::DsoLocalEquivalent(global),
            Constant::NoCfi(global) => Stored::NoCfi(global),
            Constant::PtrAuth(operands) => Stored::PtrAuth(Span::push(&mut self.members, operands)),
            Constant::InlineAsm(asm) => {
                self.asms.push(asm.clone());
                Stored::InlineAsm(self.asms.len() as u32 - 1)
            }
            Constant::Metadata(node) => Stored::Metadata(node),
            Constant::LocalMetadata(value) => Stored::LocalMetadata(value),
        }
    }

    #[inline]
    pub fn ty(&self, handle: Const) -> Type {
        self.entries[handle.position()].0
    }

    /// The value of an integer of at most 64 bits, zero-extended. Quicker than [`get`](Self::get).
    #[inline]
    pub fn as_int(&self, handle: Const) -> Option<u64> {
        if let Stored::Int(value) = self.entries[handle.position()].1 { Some(value) } else { None }
    }

    /// The global whose address this is. Quicker than [`get`](Self::get).
    #[inline]
    pub fn as_global(&self, handle: Const) -> Option<GlobalId> {
        // This spares each call a miss in the cache.
        if handle.0 < self.leading_globals {
            return Some(GlobalId(handle.0));
        }
        if let Stored::Global(global) = self.entries[handle.position()].1 { Some(global) } else { None }
    }

    #[inline]
    pub fn get(&self, handle: Const) -> Constant<'_> {
        debug_assert_eq!(handle.0 & Const::LOCAL, self.tag, "the constant is in another pool");
        match self.entries[handle.position()].1 {
            Stored::Int(value) => Constant::Int(value),
            Stored::WideInt(words) => Constant::WideInt(&self.words[words.range()]),
            Stored::Float(bits) => Constant::Float(bits),
            Stored::WideFloat(start) => {
                let word = |index: usize| u128::from(self.words[start as usize + index]);
                Constant::WideFloat(word(0) | word(1) << 64)
            }
            Stored::Zero => Constant::Zero,
            Stored::Undef => Constant::Undef,
            Stored::Poison => Constant::Poison,
            Stored::Global(global) => Constant::Global(global),
            Stored::Aggregate(members) => Constant::Aggregate(&self.members[members.range()]),
            Stored::Data(bytes) => Constant::Data(&self.bytes[bytes.range()]),
            Stored::Splat(lane) => Constant::Splat(lane),
            Stored::Expr(index) => {
                let StoredExpr { opcode, detail, flags, source_type, operands } = self.exprs[index as usize];
                let operands = &self.members[operands.range()];
                Constant::Expr(ConstExpr { opcode, flags, detail, source_type, operands })
            }
            Stored::BlockAddress(function, block) => Constant::BlockAddress(function, block),
            Stored::DsoLocalEquivalent(global) => Constant::DsoLocalEquivalent(global),
            Stored::NoCfi(global) => Constant::NoCfi(global),
            Stored::PtrAuth(operands) => Constant::PtrAuth(&self.members[operands.range()]),
            Stored::InlineAsm(index) => Constant::InlineAsm(&self.asms[index as usize]),
            Stored::Metadata(node) => Constant::Metadata(node),
            Stored::LocalMetadata(value) => Constant::LocalMetadata(value),
        }
    }
}

impl<'a> Constant<'a> {
    /// This constant, made of other [`operands`](Self::operands).
    pub fn with_operands(self, operands: &'a [Const]) -> Constant<'a> {
        match self {
            Constant::Aggregate(_) => Constant::Aggregate(operands),
            Constant::PtrAuth(_) => Constant::PtrAuth(operands),
            Constant::Splat(_) => Constant::Splat(operands[0]),
            Constant::Expr(expr) => Constant::Expr(ConstExpr { operands, ..expr }),
            plain => plain,
        }
    }

    /// The global that this constant names directly.
    pub fn global(&self) -> Option<GlobalId> {
        match *self {
            Constant::Global(global) | Constant::BlockAddress(global, _) => Some(global),
            Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global) => Some(global),
            _ => None,
        }
    }

    /// The constants that this one is directly made of.
    pub fn operands(&self) -> &[Const] {
        match self {
            Constant::Aggregate(operands) | Constant::PtrAuth(operands) => operands,
            Constant::Expr(expr) => expr.operands,
            Constant::Splat(lane) => std::slice::from_ref(lane),
            _ => &[],
        }
    }
}

/// Sign-extends the low `bits` bits of `value`, for `bits` from 1 to 64.
#[inline]
pub fn sign_extend(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

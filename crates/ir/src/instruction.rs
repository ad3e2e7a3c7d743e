//! One instruction, in 32 bytes. Its operands are in the function's pool.

use crate::{
    Align, AtomicOrdering, AttrListId, CallingConv, FloatPredicate, IntPredicate, Opcode, RmwOp, Span, TailKind, Type,
};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct InstFlags: u32 {
        // The fast-math flags have their positions in bitcode.
        const NNAN = 1 << 1;
        const NINF = 1 << 2;
        const NSZ = 1 << 3;
        const ARCP = 1 << 4;
        const CONTRACT = 1 << 5;
        const AFN = 1 << 6;
        const REASSOC = 1 << 7;
        const FAST = 0xfe;

        const NUW = 1 << 8;
        const NSW = 1 << 9;
        const EXACT = 1 << 10;
        const DISJOINT = 1 << 11;
        const NNEG = 1 << 12;
        const SAMESIGN = 1 << 13;
        const INBOUNDS = 1 << 14;
        const NUSW = 1 << 15;
        const VOLATILE = 1 << 16;
        const WEAK = 1 << 17;
        const INALLOCA = 1 << 18;
        const SWIFTERROR = 1 << 19;
        /// A landing pad that is entered for every exception.
        const CLEANUP = 1 << 20;
        /// A call with entries in [`Function::bundles`](crate::Function::bundles).
        const HAS_BUNDLES = 1 << 21;
        /// A `catchswitch` that does not unwind to the caller.
        const HAS_UNWIND_BLOCK = 1 << 22;
    }
}

impl InstFlags {
    /// The flags that may follow an opcode in text.
    pub fn allowed_on(opcode: Opcode) -> InstFlags {
        use Opcode::*;
        match opcode {
            Add | Sub | Mul | Shl | Trunc => InstFlags::NUW | InstFlags::NSW,
            UDiv | SDiv | LShr | AShr => InstFlags::EXACT,
            Or => InstFlags::DISJOINT,
            ZExt => InstFlags::NNEG,
            UIToFP => InstFlags::NNEG | InstFlags::FAST,
            ICmp => InstFlags::SAMESIGN,
            GetElementPtr => InstFlags::INBOUNDS | InstFlags::NUSW | InstFlags::NUW,
            FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp | FPTrunc | FPExt | SIToFP | PHI | Select | Call => {
                InstFlags::FAST
            }
            Alloca => InstFlags::INALLOCA | InstFlags::SWIFTERROR,
            Load | Store | AtomicRMW => InstFlags::VOLATILE,
            AtomicCmpXchg => InstFlags::WEAK | InstFlags::VOLATILE,
            _ => InstFlags::empty(),
        }
    }
}

/// How a load, store, atomic or fence touches memory, and how an `alloca` is aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub ordering: AtomicOrdering,
    /// The ordering of a `cmpxchg` that fails.
    pub failure_ordering: AtomicOrdering,
    /// [`SINGLE_THREAD`](Self::SINGLE_THREAD), [`SYSTEM`](Self::SYSTEM), or an index into the module's `sync_scopes`.
    pub sync_scope: u8,
}

impl Access {
    pub const SINGLE_THREAD: u8 = 0;
    pub const SYSTEM: u8 = 1;

    /// An access that is not atomic.
    #[inline]
    pub fn plain(align: Align) -> Access {
        let ordering = AtomicOrdering::NotAtomic;
        Access { align, ordering, failure_ordering: ordering, sync_scope: Self::SYSTEM }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// With a size that is a power of two, indexing is one shift.
#[repr(align(16))]
pub struct InstData {
    pub opcode: Opcode,
    /// An [`IntPredicate`], [`FloatPredicate`], [`RmwOp`] or [`TailKind`], `as u8`.
    pub detail: u8,
    pub calling_conv: CallingConv,
    pub flags: InstFlags,
    /// The result's type, which is `void` if there is none.
    pub ty: Type,
    /// What a `getelementptr` indexes, what an `alloca` holds, or a call's function type; otherwise `void`.
    pub source_type: Type,
    pub operands: Span,
    /// A call's attributes, or a packed [`Access`].
    extra: u32,
}

impl InstData {
    #[inline]
    pub fn new(opcode: Opcode, ty: Type) -> InstData {
        InstData {
            opcode,
            detail: 0,
            calling_conv: CallingConv::C,
            flags: InstFlags::empty(),
            ty,
            source_type: Type::VOID,
            operands: Span::EMPTY,
            extra: 0,
        }
    }

    #[inline]
    pub fn with_detail(self, detail: u8) -> InstData {
        InstData { detail, ..self }
    }

    #[inline]
    pub fn with_flags(self, flags: InstFlags) -> InstData {
        InstData { flags, ..self }
    }

    #[inline]
    pub fn with_source_type(self, source_type: Type) -> InstData {
        InstData { source_type, ..self }
    }

    #[inline]
    pub fn with_access(self, access: Access) -> InstData {
        let bytes = [access.align.log2(), access.ordering as u8, access.failure_ordering as u8, access.sync_scope];
        InstData { extra: u32::from_le_bytes(bytes), ..self }
    }

    #[inline]
    pub fn with_call(self, function_type: Type, calling_conv: CallingConv, attrs: AttrListId) -> InstData {
        InstData { source_type: function_type, calling_conv, extra: attrs.0, ..self }
    }

    /// Only for `alloca`, `load`, `store`, `fence`, `cmpxchg` and `atomicrmw`.
    #[inline]
    pub fn access(&self) -> Access {
        let [align, ordering, failure_ordering, sync_scope] = self.extra.to_le_bytes();
        Access {
            align: Align::from_log2(align),
            ordering: AtomicOrdering::ALL[usize::from(ordering)],
            failure_ordering: AtomicOrdering::ALL[usize::from(failure_ordering)],
            sync_scope,
        }
    }

    /// The `align` of [`access`](Self::access).
    #[inline]
    pub fn align(&self) -> Align {
        Align::from_log2(self.extra as u8)
    }

    /// Whether a load or store is atomic.
    #[inline]
    pub fn is_atomic(&self) -> bool {
        self.extra & 0xff00 != 0
    }

    /// Whether a load or store is neither atomic nor volatile.
    #[inline]
    pub fn is_simple_access(&self) -> bool {
        !self.is_atomic() && !self.flags.contains(InstFlags::VOLATILE)
    }

    /// The attributes at a call site. The callee may have more.
    #[inline]
    pub fn attrs(&self) -> AttrListId {
        debug_assert!(self.opcode.is_call());
        AttrListId(self.extra)
    }

    #[inline]
    pub fn int_predicate(&self) -> IntPredicate {
        IntPredicate::ALL[usize::from(self.detail)]
    }

    #[inline]
    pub fn float_predicate(&self) -> FloatPredicate {
        FloatPredicate::ALL[usize::from(self.detail)]
    }

    #[inline]
    pub fn rmw_op(&self) -> RmwOp {
        RmwOp::ALL[usize::from(self.detail)]
    }

    #[inline]
    pub fn tail_kind(&self) -> TailKind {
        TailKind::ALL[usize::from(self.detail)]
    }
}

//! The intrinsics, recognised by name.

mod listed;

pub(crate) use listed::{Listed, listed};

/// The first part of the name of each target's own intrinsics.
const TARGET_PREFIXES: &[&str] = &["x86.", "aarch64."];

macro_rules! intrinsics {
    ($($name:ident $spelling:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Intrinsic {
            $($name,)*
            /// `llvm.experimental.constrained.*`; the function's name says which.
            Constrained,
            /// One of a target's own, such as `llvm.x86.*`, whose signature is known; the function's name says which.
            Target,
            /// Any other function named `llvm.*`.
            Unknown,
            /// One that is declared with a type that it cannot have. As in LLVM, only a call of it is an error.
            Mistyped,
        }

        impl Intrinsic {
            fn from_stem(stem: &str) -> Option<Intrinsic> {
                match stem {
                    $($spelling => Some(Intrinsic::$name),)*
                    "experimental.constrained" => Some(Intrinsic::Constrained),
                    _ => None,
                }
            }

            /// The name without `llvm.` and without type suffixes.
            pub fn stem(self) -> &'static str {
                [$($spelling,)* "experimental.constrained", "target", "unknown", "mistyped"][self as usize]
            }
        }
    };
}

intrinsics! {
    // Integers
    Abs "abs", SMax "smax", SMin "smin", UMax "umax", UMin "umin", SCmp "scmp", UCmp "ucmp", Bitreverse "bitreverse",
    Bswap "bswap", Ctlz "ctlz", Cttz "cttz", Ctpop "ctpop", Fshl "fshl", Fshr "fshr", Clmul "clmul", Ptrmask "ptrmask",
    SAddWithOverflow "sadd.with.overflow", UAddWithOverflow "uadd.with.overflow", SSubWithOverflow "ssub.with.overflow",
    USubWithOverflow "usub.with.overflow", SMulWithOverflow "smul.with.overflow", UMulWithOverflow "umul.with.overflow",
    SAddSat "sadd.sat", UAddSat "uadd.sat", SSubSat "ssub.sat", USubSat "usub.sat", SShlSat "sshl.sat",
    UShlSat "ushl.sat", SMulFix "smul.fix", UMulFix "umul.fix", SMulFixSat "smul.fix.sat", UMulFixSat "umul.fix.sat",
    SDivFix "sdiv.fix", UDivFix "udiv.fix", SDivFixSat "sdiv.fix.sat", UDivFixSat "udiv.fix.sat",
    // Floating point
    Fabs "fabs", Copysign "copysign", Sqrt "sqrt", Fma "fma", Fmuladd "fmuladd", Floor "floor", Ceil "ceil",
    Trunc "trunc", Rint "rint", Nearbyint "nearbyint", Round "round", Roundeven "roundeven", Lround "lround",
    Llround "llround", Lrint "lrint", Llrint "llrint", Minnum "minnum", Maxnum "maxnum", Minimum "minimum",
    Maximum "maximum", Minimumnum "minimumnum", Maximumnum "maximumnum", Sin "sin", Cos "cos", Tan "tan", Asin "asin",
    Acos "acos", Atan "atan", Atan2 "atan2", Sinh "sinh", Cosh "cosh", Tanh "tanh", Sincos "sincos",
    Sincospi "sincospi", Modf "modf", Pow "pow", Powi "powi", Exp "exp", Exp2 "exp2", Exp10 "exp10", Log "log",
    Log2 "log2", Log10 "log10", Ldexp "ldexp", Frexp "frexp", Canonicalize "canonicalize", IsFpClass "is.fpclass",
    FptosiSat "fptosi.sat", FptouiSat "fptoui.sat", FptruncRound "fptrunc.round", ConvertFromFp16 "convert.from.fp16",
    ConvertToFp16 "convert.to.fp16", ArithmeticFence "arithmetic.fence",
    // The floating-point environment
    GetRounding "get.rounding", SetRounding "set.rounding", GetFpenv "get.fpenv", SetFpenv "set.fpenv",
    ResetFpenv "reset.fpenv", GetFpmode "get.fpmode", SetFpmode "set.fpmode", ResetFpmode "reset.fpmode",
    // Vectors
    VectorReduceAdd "vector.reduce.add", VectorReduceMul "vector.reduce.mul", VectorReduceAnd "vector.reduce.and",
    VectorReduceOr "vector.reduce.or", VectorReduceXor "vector.reduce.xor", VectorReduceSMax "vector.reduce.smax",
    VectorReduceSMin "vector.reduce.smin", VectorReduceUMax "vector.reduce.umax", VectorReduceUMin "vector.reduce.umin",
    VectorReduceFAdd "vector.reduce.fadd", VectorReduceFMul "vector.reduce.fmul", VectorReduceFMax "vector.reduce.fmax",
    VectorReduceFMin "vector.reduce.fmin", VectorReduceFMaximum "vector.reduce.fmaximum",
    VectorReduceFMinimum "vector.reduce.fminimum", VectorPartialReduceAdd "vector.partial.reduce.add",
    VectorExtract "vector.extract", VectorInsert "vector.insert", VectorReverse "vector.reverse",
    VectorSpliceLeft "vector.splice.left", VectorSpliceRight "vector.splice.right",
    VectorInterleave2 "vector.interleave2", VectorDeinterleave2 "vector.deinterleave2", StepVector "stepvector",
    Vscale "vscale", GetActiveLaneMask "get.active.lane.mask", CttzElts "experimental.cttz.elts",
    VectorCompress "experimental.vector.compress", VectorExtractLastActive "experimental.vector.extract.last.active",
    // Memory
    Memcpy "memcpy", MemcpyInline "memcpy.inline", Memmove "memmove", Memset "memset", MemsetInline "memset.inline",
    MemcpyElementUnorderedAtomic "memcpy.element.unordered.atomic",
    MemmoveElementUnorderedAtomic "memmove.element.unordered.atomic",
    MemsetElementUnorderedAtomic "memset.element.unordered.atomic", MemsetPattern "experimental.memset.pattern",
    MaskedLoad "masked.load", MaskedStore "masked.store", MaskedGather "masked.gather", MaskedScatter "masked.scatter",
    MaskedExpandLoad "masked.expandload", MaskedCompressStore "masked.compressstore", Prefetch "prefetch",
    LoadRelative "load.relative", ClearCache "clear_cache", ThreadLocalAddress "threadlocal.address",
    ThreadPointer "thread.pointer",
    // The stack and the machine
    VaStart "va_start", VaEnd "va_end", VaCopy "va_copy", StackSave "stacksave", StackRestore "stackrestore",
    StackAddress "stackaddress", GetDynamicAreaOffset "get.dynamic.area.offset", FrameAddress "frameaddress",
    ReturnAddress "returnaddress", AddressOfReturnAddress "addressofreturnaddress", Sponentry "sponentry",
    StackGuard "stackguard", StackProtector "stackprotector", ReadRegister "read_register",
    ReadVolatileRegister "read_volatile_register", WriteRegister "write_register", ReadCycleCounter "readcyclecounter",
    ReadSteadyCounter "readsteadycounter", InitTrampoline "init.trampoline", AdjustTrampoline "adjust.trampoline",
    Trap "trap", DebugTrap "debugtrap", UbsanTrap "ubsantrap",
    // Exceptions
    EhTypeIdFor "eh.typeid.for", EhSjljSetjmp "eh.sjlj.setjmp", EhSjljLongjmp "eh.sjlj.longjmp",
    EhUnwindInit "eh.unwind.init", EhDwarfCfa "eh.dwarf.cfa", EhReturn "eh.return",
    CallbrLandingpad "callbr.landingpad",
    // Hints and questions for the optimizer
    Assume "assume", Expect "expect", ExpectWithProbability "expect.with.probability", LifetimeStart "lifetime.start",
    LifetimeEnd "lifetime.end", InvariantStart "invariant.start", InvariantEnd "invariant.end",
    LaunderInvariantGroup "launder.invariant.group", StripInvariantGroup "strip.invariant.group",
    NoaliasScopeDecl "experimental.noalias.scope.decl", WidenableCondition "experimental.widenable.condition",
    AllowRuntimeCheck "allow.runtime.check", AllowUbsanCheck "allow.ubsan.check", IsConstant "is.constant",
    ObjectSize "objectsize", Annotation "annotation", VarAnnotation "var.annotation", PtrAnnotation "ptr.annotation",
    CodeviewAnnotation "codeview.annotation", SsaCopy "ssa.copy", DoNothing "donothing", SideEffect "sideeffect",
    PseudoProbe "pseudoprobe", FakeUse "fake.use", TypeTest "type.test", PublicTypeTest "public.type.test",
    // Debug information
    DbgDeclare "dbg.declare", DbgValue "dbg.value", DbgAssign "dbg.assign", DbgLabel "dbg.label",
}

impl Intrinsic {
    /// What a function of this name is; `None` unless the name starts with `llvm.`.
    pub fn from_name(name: &[u8]) -> Option<Intrinsic> {
        let name = String::from_utf8_lossy(name.strip_prefix(b"llvm.")?);
        if TARGET_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            let is_known = listed(&name).is_some_and(|row| row.suits_registers());
            return Some(if is_known { Intrinsic::Target } else { Intrinsic::Unknown });
        }
        // The longest stem wins: `memcpy.inline.p0.p0.i64` is no `memcpy`.
        let mut stems = std::iter::successors(Some(&*name), |stem| Some(stem.rsplit_once('.')?.0));
        Some(stems.find_map(Self::from_stem).unwrap_or(Intrinsic::Unknown))
    }

    /// Whether a call only describes the program: it makes no code, and needs no operand to be computed.
    #[inline]
    pub fn is_marker(self) -> bool {
        use Intrinsic::*;
        matches!(self, Assume | LifetimeStart | LifetimeEnd | InvariantEnd | NoaliasScopeDecl | VarAnnotation)
            || matches!(self, CodeviewAnnotation | DoNothing | SideEffect | PseudoProbe | FakeUse)
            || matches!(self, DbgDeclare | DbgValue | DbgAssign | DbgLabel)
    }
}

#[cfg(test)]
mod tests {
    use super::Intrinsic;

    #[test]
    fn the_longest_stem_names_an_intrinsic() {
        assert_eq!(Intrinsic::from_name(b"llvm.memcpy.p0.p0.i64"), Some(Intrinsic::Memcpy));
        assert_eq!(Intrinsic::from_name(b"llvm.memcpy.inline.p0.p0.i64"), Some(Intrinsic::MemcpyInline));
        assert_eq!(Intrinsic::from_name(b"llvm.x86.sse2.pause"), Some(Intrinsic::Target));
        assert_eq!(Intrinsic::from_name(b"llvm.x86.sse2.unheard.of"), Some(Intrinsic::Unknown));
        assert_eq!(Intrinsic::from_name(b"llvm.memcpyish"), Some(Intrinsic::Unknown));
        assert_eq!(Intrinsic::from_name(b"memcpy"), None);
    }
}

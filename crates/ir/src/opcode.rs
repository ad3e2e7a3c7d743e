//! The instruction set: opcodes with their operand layouts, and the small enums that refine them.

/// Calls `$callback!` with one `Name "spelling",` for each instruction, so that other tables can follow this one.
#[macro_export]
macro_rules! for_each_opcode {
    ($callback:ident) => {
        $callback! {
            Ret "ret", Br "br", Switch "switch", IndirectBr "indirectbr", Invoke "invoke", Resume "resume",
            Unreachable "unreachable", CleanupRet "cleanupret", CatchRet "catchret", CatchSwitch "catchswitch",
            CallBr "callbr",
            FNeg "fneg",
            Add "add", FAdd "fadd", Sub "sub", FSub "fsub", Mul "mul", FMul "fmul", UDiv "udiv", SDiv "sdiv",
            FDiv "fdiv", URem "urem", SRem "srem", FRem "frem", Shl "shl", LShr "lshr", AShr "ashr", And "and",
            Or "or", Xor "xor",
            Alloca "alloca", Load "load", Store "store", GetElementPtr "getelementptr", Fence "fence",
            AtomicCmpXchg "cmpxchg", AtomicRMW "atomicrmw",
            Trunc "trunc", ZExt "zext", SExt "sext", FPToUI "fptoui", FPToSI "fptosi", UIToFP "uitofp",
            SIToFP "sitofp", FPTrunc "fptrunc", FPExt "fpext", PtrToInt "ptrtoint", PtrToAddr "ptrtoaddr",
            IntToPtr "inttoptr", BitCast "bitcast", AddrSpaceCast "addrspacecast",
            CleanupPad "cleanuppad", CatchPad "catchpad",
            ICmp "icmp", FCmp "fcmp", PHI "phi", Call "call", Select "select", VAArg "va_arg",
            ExtractElement "extractelement", InsertElement "insertelement", ShuffleVector "shufflevector",
            ExtractValue "extractvalue", InsertValue "insertvalue", LandingPad "landingpad", Freeze "freeze",
        }
    };
}

macro_rules! define_opcodes {
    ($($name:ident $spelling:literal,)*) => {
        /// What an instruction does. The names are LLVM's.
        ///
        /// Operands lie in the order of the textual form, and so:
        ///
        /// | Opcode | Operands |
        /// |---|---|
        /// | `Br` | block; or condition, block if true, block if false |
        /// | `Switch` | value, default block, then a constant and a block for each case |
        /// | `Call` | callee, arguments |
        /// | `Invoke` | callee, arguments, normal block, unwind block |
        /// | `CallBr` | callee, arguments, default block, indirect blocks |
        /// | `PHI` | a value and a block for each incoming edge |
        /// | `Alloca` | element count |
        /// | `Store` | value, pointer |
        /// | `ShuffleVector` | two vectors, the constant mask |
        /// | `ExtractValue`, `InsertValue` | aggregate, (value,) plain indices |
        /// | `LandingPad` | a constant for each clause: a filter if it is an array, and otherwise a catch |
        /// | `CleanupPad`, `CatchPad` | parent, arguments |
        /// | `CleanupRet` | pad, and the unwind block unless it unwinds to the caller |
        /// | `CatchSwitch` | parent, handler blocks, and the unwind block if it has `HAS_UNWIND_BLOCK` |
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Opcode {
            $($name,)*
            /// A function's argument. It is in no block, and not in [`Opcode::ALL`].
            Argument,
        }

        impl Opcode {
            /// Every instruction, each at the index `opcode as usize`.
            pub const ALL: &[Opcode] = &[$(Opcode::$name),*];

            /// The name in LLVM's counters, such as `GetElementPtr`.
            pub fn name(self) -> &'static str {
                [$(stringify!($name),)* "Argument"][self as usize]
            }

            /// The keyword in textual IR, such as `getelementptr`.
            pub fn spelling(self) -> &'static str {
                [$($spelling,)* "argument"][self as usize]
            }
        }
    };
}

for_each_opcode!(define_opcodes);

impl Opcode {
    #[inline]
    pub const fn is_terminator(self) -> bool {
        self as u8 <= Opcode::CallBr as u8
    }

    #[inline]
    pub const fn is_binary(self) -> bool {
        Opcode::Add as u8 <= self as u8 && self as u8 <= Opcode::Xor as u8
    }

    #[inline]
    pub const fn is_cast(self) -> bool {
        Opcode::Trunc as u8 <= self as u8 && self as u8 <= Opcode::AddrSpaceCast as u8
    }

    /// `call`, `invoke` or `callbr`.
    #[inline]
    pub fn is_call(self) -> bool {
        matches!(self, Opcode::Call | Opcode::Invoke | Opcode::CallBr)
    }

    /// Whether the result depends on the operands alone, so that an unused one can be dropped.
    #[inline]
    pub fn is_pure(self) -> bool {
        use Opcode::*;
        self.is_binary()
            || self.is_cast()
            || matches!(self, FNeg | GetElementPtr | ICmp | FCmp | Select | Freeze)
            || (ExtractElement <= self && self <= InsertValue)
    }
}

/// Defines an enum with a spelling for each variant, numbered from `$first` as bitcode numbers it.
macro_rules! spelled_enum {
    ($(#[$doc:meta])* $name:ident from $first:literal { $($variant:ident $spelling:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum $name { $($variant),* }

        impl $name {
            /// Every variant, each at the index `variant as usize`.
            pub const ALL: &[$name] = &[$($name::$variant),*];

            pub fn spelling(self) -> &'static str {
                [$($spelling),*][self as usize]
            }

            pub fn from_spelling(word: &[u8]) -> Option<$name> {
                Self::ALL.iter().copied().find(|variant| variant.spelling().as_bytes() == word)
            }

            /// The variant that bitcode gives this number.
            #[inline]
            pub fn from_code(code: u64) -> Option<$name> {
                Self::ALL.get(code.wrapping_sub($first) as usize).copied()
            }
        }
    };
}

spelled_enum! {
    IntPredicate from 32 {
        Eq "eq", Ne "ne", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Sgt "sgt", Sge "sge", Slt "slt", Sle "sle",
    }
}

spelled_enum! {
    /// As a number, bits 0 to 3 say whether equal, greater, less and unordered operands make it true.
    FloatPredicate from 0 {
        False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
        Uno "uno", Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", True "true",
    }
}

spelled_enum! {
    AtomicOrdering from 0 {
        NotAtomic "", Unordered "unordered", Monotonic "monotonic", Acquire "acquire", Release "release",
        AcqRel "acq_rel", SeqCst "seq_cst",
    }
}

spelled_enum! {
    /// The operation of an `atomicrmw`.
    RmwOp from 0 {
        Xchg "xchg", Add "add", Sub "sub", And "and", Nand "nand", Or "or", Xor "xor", Max "max", Min "min",
        UMax "umax", UMin "umin", FAdd "fadd", FSub "fsub", FMax "fmax", FMin "fmin", UIncWrap "uinc_wrap",
        UDecWrap "udec_wrap", USubCond "usub_cond", USubSat "usub_sat", FMaximum "fmaximum", FMinimum "fminimum",
    }
}

spelled_enum! {
    TailKind from 0 { None "", Tail "tail", MustTail "musttail", NoTail "notail" }
}

spelled_enum! {
    TlsModel from 1 {
        GeneralDynamic "generaldynamic", LocalDynamic "localdynamic", InitialExec "initialexec", LocalExec "localexec",
    }
}

spelled_enum! {
    Visibility from 0 { Default "default", Hidden "hidden", Protected "protected" }
}

spelled_enum! {
    DllStorage from 0 { Default "", Import "dllimport", Export "dllexport" }
}

spelled_enum! {
    UnnamedAddr from 0 { None "", Global "unnamed_addr", Local "local_unnamed_addr" }
}

spelled_enum! {
    ComdatKind from 1 {
        Any "any", ExactMatch "exactmatch", Largest "largest", NoDeduplicate "nodeduplicate", SameSize "samesize",
    }
}

impl IntPredicate {
    /// The predicate that is true exactly when this one is false.
    #[inline]
    pub fn inverse(self) -> IntPredicate {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The predicate that gives the same answer for swapped operands.
    #[inline]
    pub fn swapped(self) -> IntPredicate {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        self >= IntPredicate::Sgt
    }
}

impl FloatPredicate {
    /// The predicate that is true exactly when this one is false.
    pub fn inverse(self) -> FloatPredicate {
        Self::ALL[self as usize ^ 15]
    }

    /// The predicate that gives the same answer for swapped operands.
    pub fn swapped(self) -> FloatPredicate {
        let bits = self as usize;
        Self::ALL[bits & 9 | (bits & 2) << 1 | (bits & 4) >> 1]
    }
}

/// A calling convention, by LLVM's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingConv(pub u16);

impl CallingConv {
    pub const C: CallingConv = CallingConv(0);
    pub const FAST: CallingConv = CallingConv(8);
    pub const COLD: CallingConv = CallingConv(9);
    pub const PRESERVE_MOST: CallingConv = CallingConv(14);
    pub const PRESERVE_ALL: CallingConv = CallingConv(15);
    pub const TAIL: CallingConv = CallingConv(18);
    pub const PRESERVE_NONE: CallingConv = CallingConv(21);
    pub const X86_64_SYSV: CallingConv = CallingConv(78);
    pub const WIN64: CallingConv = CallingConv(79);
    pub const AARCH64_VECTOR_PCS: CallingConv = CallingConv(97);

    /// The conventions that have a keyword on our targets. Any other is written `cc N`.
    pub const KEYWORDS: &[(u16, &str)] = &[
        (0, "ccc"),
        (8, "fastcc"),
        (9, "coldcc"),
        (10, "ghccc"),
        (13, "anyregcc"),
        (14, "preserve_mostcc"),
        (15, "preserve_allcc"),
        (16, "swiftcc"),
        (17, "cxx_fast_tlscc"),
        (18, "tailcc"),
        (19, "cfguard_checkcc"),
        (20, "swifttailcc"),
        (21, "preserve_nonecc"),
        (64, "x86_stdcallcc"),
        (65, "x86_fastcallcc"),
        (70, "x86_thiscallcc"),
        (77, "intel_ocl_bicc"),
        (78, "x86_64_sysvcc"),
        (79, "win64cc"),
        (80, "x86_vectorcallcc"),
        (83, "x86_intrcc"),
        (92, "x86_regcallcc"),
        (97, "aarch64_vector_pcs"),
        (98, "aarch64_sve_vector_pcs"),
        (107, "graalcc"),
    ];
}

impl std::fmt::Display for CallingConv {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match Self::KEYWORDS.iter().find(|(number, _)| *number == self.0) {
            Some((_, keyword)) => formatter.write_str(keyword),
            None => write!(formatter, "cc {}", self.0),
        }
    }
}

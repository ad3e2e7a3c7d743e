//! The attributes that have a keyword, with their numbers in bitcode. Those that LLVM has retired are kept as they are.

/// What an attribute carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttrForm {
    Flag,
    Int,
    Type,
    Range,
    RangeList,
}

macro_rules! attribute_kinds {
    ($($code:literal $name:ident $spelling:literal $form:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum AttrKind { $($name = $code),* }

        impl AttrKind {
            pub fn from_code(code: u64) -> Option<AttrKind> {
                match code {
                    $($code => Some(AttrKind::$name),)*
                    _ => None,
                }
            }

            pub fn from_spelling(word: &str) -> Option<AttrKind> {
                match word {
                    $($spelling => Some(AttrKind::$name),)*
                    _ => None,
                }
            }

            pub fn spelling(self) -> &'static str {
                match self { $(AttrKind::$name => $spelling),* }
            }

            pub fn form(self) -> AttrForm {
                match self { $(AttrKind::$name => AttrForm::$form),* }
            }
        }
    };
}

impl AttrKind {
    /// This kind's bit in a mask of kinds.
    #[inline]
    pub const fn bit(self) -> u128 {
        1 << self as u8
    }
}

attribute_kinds! {
    1 Alignment "align" Int;
    2 AlwaysInline "alwaysinline" Flag;
    3 ByVal "byval" Type;
    4 InlineHint "inlinehint" Flag;
    5 InReg "inreg" Flag;
    6 MinSize "minsize" Flag;
    7 Naked "naked" Flag;
    8 Nest "nest" Flag;
    9 NoAlias "noalias" Flag;
    10 NoBuiltin "nobuiltin" Flag;
    11 NoCapture "nocapture" Flag;
    12 NoDuplicate "noduplicate" Flag;
    13 NoImplicitFloat "noimplicitfloat" Flag;
    14 NoInline "noinline" Flag;
    15 NonLazyBind "nonlazybind" Flag;
    16 NoRedZone "noredzone" Flag;
    17 NoReturn "noreturn" Flag;
    18 NoUnwind "nounwind" Flag;
    19 OptimizeForSize "optsize" Flag;
    20 ReadNone "readnone" Flag;
    21 ReadOnly "readonly" Flag;
    22 Returned "returned" Flag;
    23 ReturnsTwice "returns_twice" Flag;
    24 SExt "signext" Flag;
    25 StackAlignment "alignstack" Int;
    26 StackProtect "ssp" Flag;
    27 StackProtectReq "sspreq" Flag;
    28 StackProtectStrong "sspstrong" Flag;
    29 StructRet "sret" Type;
    30 SanitizeAddress "sanitize_address" Flag;
    31 SanitizeThread "sanitize_thread" Flag;
    32 SanitizeMemory "sanitize_memory" Flag;
    33 UWTable "uwtable" Int;
    34 ZExt "zeroext" Flag;
    35 Builtin "builtin" Flag;
    36 Cold "cold" Flag;
    37 OptimizeNone "optnone" Flag;
    38 InAlloca "inalloca" Type;
    39 NonNull "nonnull" Flag;
    40 JumpTable "jumptable" Flag;
    41 Dereferenceable "dereferenceable" Int;
    42 DereferenceableOrNull "dereferenceable_or_null" Int;
    43 Convergent "convergent" Flag;
    44 SafeStack "safestack" Flag;
    45 ArgMemOnly "argmemonly" Flag;
    46 SwiftSelf "swiftself" Flag;
    47 SwiftError "swifterror" Flag;
    48 NoRecurse "norecurse" Flag;
    49 InaccessibleMemOnly "inaccessiblememonly" Flag;
    50 InaccessibleMemOrArgMemOnly "inaccessiblemem_or_argmemonly" Flag;
    51 AllocSize "allocsize" Int;
    52 WriteOnly "writeonly" Flag;
    53 Speculatable "speculatable" Flag;
    54 StrictFP "strictfp" Flag;
    55 SanitizeHWAddress "sanitize_hwaddress" Flag;
    56 NoCfCheck "nocf_check" Flag;
    57 OptForFuzzing "optforfuzzing" Flag;
    58 ShadowCallStack "shadowcallstack" Flag;
    59 SpeculativeLoadHardening "speculative_load_hardening" Flag;
    60 ImmArg "immarg" Flag;
    61 WillReturn "willreturn" Flag;
    62 NoFree "nofree" Flag;
    63 NoSync "nosync" Flag;
    64 SanitizeMemTag "sanitize_memtag" Flag;
    65 Preallocated "preallocated" Type;
    66 NoMerge "nomerge" Flag;
    67 NullPointerIsValid "null_pointer_is_valid" Flag;
    68 NoUndef "noundef" Flag;
    69 ByRef "byref" Type;
    70 MustProgress "mustprogress" Flag;
    71 NoCallback "nocallback" Flag;
    72 Hot "hot" Flag;
    73 NoProfile "noprofile" Flag;
    74 VScaleRange "vscale_range" Int;
    75 SwiftAsync "swiftasync" Flag;
    76 NoSanitizeCoverage "nosanitize_coverage" Flag;
    77 ElementType "elementtype" Type;
    78 DisableSanitizerInstrumentation "disable_sanitizer_instrumentation" Flag;
    79 NoSanitizeBounds "nosanitize_bounds" Flag;
    80 AllocAlign "allocalign" Flag;
    81 AllocatedPointer "allocptr" Flag;
    82 AllocKind "allockind" Int;
    83 PresplitCoroutine "presplitcoroutine" Flag;
    84 FnRetThunkExtern "fn_ret_thunk_extern" Flag;
    85 SkipProfile "skipprofile" Flag;
    86 Memory "memory" Int;
    87 NoFPClass "nofpclass" Int;
    88 OptimizeForDebugging "optdebug" Flag;
    89 Writable "writable" Flag;
    90 CoroDestroyOnlyWhenComplete "coro_only_destroy_when_complete" Flag;
    91 DeadOnUnwind "dead_on_unwind" Flag;
    92 Range "range" Range;
    93 SanitizeNumericalStability "sanitize_numerical_stability" Flag;
    94 Initializes "initializes" RangeList;
    95 HybridPatchable "hybrid_patchable" Flag;
    96 SanitizeRealtime "sanitize_realtime" Flag;
    97 SanitizeRealtimeBlocking "sanitize_realtime_blocking" Flag;
    98 CoroElideSafe "coro_elide_safe" Flag;
    99 NoExt "noext" Flag;
    100 NoDivergenceSource "nodivergencesource" Flag;
    101 SanitizeType "sanitize_type" Flag;
    102 Captures "captures" Int;
    103 DeadOnReturn "dead_on_return" Flag;
    104 SanitizeAllocToken "sanitize_alloc_token" Flag;
    105 NoCreateUndefOrPoison "nocreateundeforpoison" Flag;
}

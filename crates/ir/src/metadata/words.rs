//! The words that text uses for the numbers in debug info: `DW_TAG_member`, `DIFlagPrototyped` and so on.

use std::fmt::{self, Write};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::FieldType;

/// The bits of a node's `flags`.
pub mod flags {
    pub const ACCESS: u64 = 3;
    pub const PRIVATE: u64 = 1;
    pub const PROTECTED: u64 = 2;
    pub const FORWARD_DECLARATION: u64 = 1 << 2;
    pub const VIRTUAL: u64 = 1 << 5;
    pub const ARTIFICIAL: u64 = 1 << 6;
    pub const EXPLICIT: u64 = 1 << 7;
    pub const PROTOTYPED: u64 = 1 << 8;
    pub const OBJECT_POINTER: u64 = 1 << 10;
    pub const VECTOR: u64 = 1 << 11;
    pub const STATIC_MEMBER: u64 = 1 << 12;
    pub const LVALUE_REFERENCE: u64 = 1 << 13;
    pub const RVALUE_REFERENCE: u64 = 1 << 14;
    pub const EXPORT_SYMBOLS: u64 = 1 << 15;
    pub const BIT_FIELD: u64 = 1 << 19;
    pub const NO_RETURN: u64 = 1 << 20;
    pub const PASS_BY_VALUE: u64 = 1 << 22;
    pub const PASS_BY_REFERENCE: u64 = 1 << 23;
    pub const ENUM_CLASS: u64 = 1 << 24;
    pub const BIG_ENDIAN: u64 = 1 << 27;
    pub const LITTLE_ENDIAN: u64 = 1 << 28;
}

/// The bits of a subprogram's `spFlags`.
pub mod subprogram_flags {
    pub const VIRTUALITY: u64 = 3;
    pub const LOCAL: u64 = 1 << 2;
    pub const DEFINITION: u64 = 1 << 3;
    pub const OPTIMIZED: u64 = 1 << 4;
    pub const MAIN: u64 = 1 << 8;
    pub const DELETED: u64 = 1 << 9;
}

/// The operations that LLVM adds to DWARF's in a `DIExpression`.
pub mod operations {
    pub const FRAGMENT: u64 = 0x1000;
    pub const CONVERT: u64 = 0x1001;
    pub const TAG_OFFSET: u64 = 0x1002;
    pub const ENTRY_VALUE: u64 = 0x1003;
    pub const IMPLICIT_POINTER: u64 = 0x1004;
    pub const ARG: u64 = 0x1005;
    pub const EXTRACT_BITS_SEXT: u64 = 0x1006;
    pub const EXTRACT_BITS_ZEXT: u64 = 0x1007;
}

/// Flags of several bits come before the single bits that they cover.
#[rustfmt::skip]
const FLAGS: &[(u64, &str)] = &[
    (3, "Public"), (1, "Private"), (2, "Protected"), (3 << 16, "VirtualInheritance"), (1 << 16, "SingleInheritance"),
    (2 << 16, "MultipleInheritance"), (1 << 2 | 1 << 5, "IndirectVirtualBase"), (1 << 2, "FwdDecl"),
    (1 << 3, "AppleBlock"), (1 << 4, "ReservedBit4"), (1 << 5, "Virtual"), (1 << 6, "Artificial"), (1 << 7, "Explicit"),
    (1 << 8, "Prototyped"), (1 << 9, "ObjcClassComplete"), (1 << 10, "ObjectPointer"), (1 << 11, "Vector"),
    (1 << 12, "StaticMember"), (1 << 13, "LValueReference"), (1 << 14, "RValueReference"), (1 << 15, "ExportSymbols"),
    (1 << 18, "IntroducedVirtual"), (1 << 19, "BitField"), (1 << 20, "NoReturn"),
    (1 << 22, "TypePassByValue"), (1 << 23, "TypePassByReference"), (1 << 24, "EnumClass"), (1 << 25, "Thunk"),
    (1 << 26, "NonTrivial"), (1 << 27, "BigEndian"), (1 << 28, "LittleEndian"), (1 << 29, "AllCallsDescribed"),
    (1 << 30, "NameIsSimplified"),
];

#[rustfmt::skip]
const SUBPROGRAM_FLAGS: &[(u64, &str)] = &[
    (1, "Virtual"), (2, "PureVirtual"), (1 << 2, "LocalToUnit"), (1 << 3, "Definition"), (1 << 4, "Optimized"),
    (1 << 5, "Pure"), (1 << 6, "Elemental"), (1 << 7, "Recursive"), (1 << 8, "MainSubprogram"), (1 << 9, "Deleted"),
    (1 << 11, "ObjCDirect"),
];

#[rustfmt::skip]
const OPERATIONS: &[(u64, &str)] = &[
    (0x1000, "DW_OP_LLVM_fragment"), (0x1001, "DW_OP_LLVM_convert"), (0x1002, "DW_OP_LLVM_tag_offset"),
    (0x1003, "DW_OP_LLVM_entry_value"), (0x1004, "DW_OP_LLVM_implicit_pointer"), (0x1005, "DW_OP_LLVM_arg"),
    (0x1006, "DW_OP_LLVM_extract_bits_sext"), (0x1007, "DW_OP_LLVM_extract_bits_zext"),
];

/// The words of a field type that gimli lacks or spells differently.
#[rustfmt::skip]
fn own_words(ty: FieldType) -> &'static [(u64, &'static str)] {
    match ty {
        FieldType::Tag => &[(0x4300, "DW_TAG_LLVM_ptrauth_type"), (0x6000, "DW_TAG_LLVM_annotation")],
        FieldType::Language => &[
            (0x32, "DW_LANG_C_sharp"), (0x33, "DW_LANG_Mojo"), (0x31, "DW_LANG_Assembly"), (0x30, "DW_LANG_HIP"),
            (0x34, "DW_LANG_GLSL"), (0x35, "DW_LANG_GLSL_ES"), (0x36, "DW_LANG_HLSL"), (0x37, "DW_LANG_OpenCL_CPP"),
            (0x38, "DW_LANG_CPP_for_OpenCL"), (0x39, "DW_LANG_SYCL"), (0x3d, "DW_LANG_Metal"), (0x40, "DW_LANG_Ruby"),
            (0x41, "DW_LANG_Move"), (0x42, "DW_LANG_Hylo"),
        ],
        FieldType::LanguageName => &[
            (1, "DW_LNAME_Ada"), (3, "DW_LNAME_C"), (4, "DW_LNAME_C_plus_plus"), (6, "DW_LNAME_Crystal"),
            (7, "DW_LNAME_D"), (9, "DW_LNAME_Fortran"), (0xa, "DW_LNAME_Go"), (0xb, "DW_LNAME_Haskell"),
            (0xd, "DW_LNAME_Julia"), (0xe, "DW_LNAME_Kotlin"), (0x11, "DW_LNAME_ObjC"),
            (0x12, "DW_LNAME_ObjC_plus_plus"), (0x13, "DW_LNAME_OCaml"), (0x19, "DW_LNAME_Rust"),
            (0x1a, "DW_LNAME_Swift"), (0x1c, "DW_LNAME_Zig"), (0x1d, "DW_LNAME_Assembly"),
        ],
        FieldType::CallingConvention => &[
            (0xb1, "DW_CC_BORLAND_stdcall"), (0xb2, "DW_CC_BORLAND_pascal"), (0xb3, "DW_CC_BORLAND_msfastcall"),
            (0xb5, "DW_CC_BORLAND_thiscall"), (0xc0, "DW_CC_LLVM_vectorcall"), (0xc1, "DW_CC_LLVM_Win64"),
            (0xc2, "DW_CC_LLVM_X86_64SysV"), (0xc3, "DW_CC_LLVM_AAPCS"), (0xc4, "DW_CC_LLVM_AAPCS_VFP"),
            (0xc5, "DW_CC_LLVM_IntelOclBicc"), (0xc8, "DW_CC_LLVM_Swift"), (0xc9, "DW_CC_LLVM_PreserveMost"),
            (0xca, "DW_CC_LLVM_PreserveAll"), (0xcb, "DW_CC_LLVM_X86RegCall"), (0xcd, "DW_CC_LLVM_PreserveNone"),
            (0xcf, "DW_CC_LLVM_SwiftTail"),
        ],
        FieldType::Macinfo => &[
            (1, "DW_MACINFO_define"), (2, "DW_MACINFO_undef"), (3, "DW_MACINFO_start_file"), (4, "DW_MACINFO_end_file"),
        ],
        FieldType::EnumKind => &[(0, "DW_APPLE_ENUM_KIND_Closed"), (1, "DW_APPLE_ENUM_KIND_Open")],
        FieldType::EmissionKind => {
            &[(0, "NoDebug"), (1, "FullDebug"), (2, "LineTablesOnly"), (3, "DebugDirectivesOnly")]
        }
        FieldType::NameTableKind => &[(0, "Default"), (1, "GNU"), (2, "None"), (3, "Apple")],
        FieldType::ChecksumKind => &[(1, "CSK_MD5"), (2, "CSK_SHA1"), (3, "CSK_SHA256")],
        FieldType::FixedPointKind => &[(0, "Binary"), (1, "Decimal"), (2, "Rational")],
        FieldType::Bool => &[(0, "false"), (1, "true")],
        _ => &[],
    }
}

fn find_word(words: &[(u64, &'static str)], value: u64) -> Option<&'static str> {
    words.iter().find(|word| word.0 == value).map(|word| word.1)
}

fn find_value(words: &[(u64, &str)], word: &[u8]) -> Option<u64> {
    words.iter().find(|entry| entry.1.as_bytes() == word).map(|entry| entry.0)
}

impl FieldType {
    fn word(self, value: u64) -> Option<&'static str> {
        find_word(own_words(self), value).or_else(|| match self {
            Self::Tag => gimli::DwTag(value.try_into().ok()?).static_string(),
            Self::Encoding => gimli::DwAte(value.try_into().ok()?).static_string(),
            Self::Language => gimli::DwLang(value.try_into().ok()?).static_string(),
            Self::CallingConvention => gimli::DwCc(value.try_into().ok()?).static_string(),
            _ => None,
        })
    }

    fn flag_words(self) -> Option<(&'static str, &'static [(u64, &'static str)])> {
        match self {
            Self::Flags => Some(("DIFlag", FLAGS)),
            Self::SubprogramFlags => Some(("DISPFlag", SUBPROGRAM_FLAGS)),
            _ => None,
        }
    }

    /// The number that one word stands for in a field of this type. Flags are one word each, to be or-ed together.
    pub fn parse_word(self, word: &[u8]) -> Option<u64> {
        static STANDARD: LazyLock<FxHashMap<&[u8], (FieldType, u64)>> = LazyLock::new(|| {
            let types = [FieldType::Tag, FieldType::Encoding, FieldType::Language, FieldType::CallingConvention];
            let values = || (0..0x100).chain(0x4080..0x4300).chain(0x8000..0x8f00).chain([0xb000]);
            let words = |ty: FieldType| values().filter_map(move |n| Some((ty.word(n)?.as_bytes(), (ty, n))));
            types.into_iter().flat_map(words).collect()
        });
        if let Some((prefix, words)) = self.flag_words() {
            let word = word.strip_prefix(prefix.as_bytes())?;
            return if word == b"Zero" { Some(0) } else { find_value(words, word) };
        }
        find_value(own_words(self), word).or_else(|| STANDARD.get(word).filter(|e| e.0 == self).map(|e| e.1))
    }

    /// Spells an integer operand of a field of this type.
    pub fn write(self, out: &mut dyn Write, value: u64) -> fmt::Result {
        if let Some((prefix, words)) = self.flag_words() {
            let (mut rest, mut separator) = (value, "");
            for &(bits, word) in words {
                if rest & bits == bits {
                    write!(out, "{separator}{prefix}{word}")?;
                    rest &= !bits;
                    separator = " | ";
                }
            }
            return if rest != 0 || value == 0 { write!(out, "{separator}{rest}") } else { Ok(()) };
        }
        match self.word(value) {
            Some(word) => out.write_str(word),
            None if matches!(self, Self::Signed | Self::Bound) => write!(out, "{}", value as i64),
            None => write!(out, "{value}"),
        }
    }
}

/// The name of an operation of a `DIExpression`.
pub fn operation_name(operation: u64) -> Option<&'static str> {
    find_word(OPERATIONS, operation).or_else(|| gimli::DwOp(operation.try_into().ok()?).static_string())
}

/// The number that a word in a `DIExpression` stands for: an operation, or the encoding of a conversion.
pub fn parse_expression_word(word: &[u8]) -> Option<u64> {
    static WORDS: LazyLock<FxHashMap<&[u8], u64>> = LazyLock::new(|| {
        let values = (0..0x100).chain(OPERATIONS.iter().map(|entry| entry.0));
        values.filter_map(|value| Some((operation_name(value)?.as_bytes(), value))).collect()
    });
    WORDS.get(word).copied().or_else(|| FieldType::Encoding.parse_word(word))
}

/// How many integers follow an operation in a `DIExpression`.
pub fn operation_arity(operation: u64) -> usize {
    use operations::*;
    match operation {
        FRAGMENT | CONVERT | EXTRACT_BITS_SEXT | EXTRACT_BITS_ZEXT => 2,
        TAG_OFFSET | ENTRY_VALUE | ARG => 1,
        0x100.. => 0,
        _ => match gimli::DwOp(operation as u8) {
            gimli::DW_OP_bregx => 2,
            gimli::DW_OP_constu | gimli::DW_OP_consts | gimli::DW_OP_plus_uconst => 1,
            gimli::DW_OP_deref_size | gimli::DW_OP_regx => 1,
            other => usize::from((gimli::DW_OP_breg0..=gimli::DW_OP_breg31).contains(&other)),
        },
    }
}

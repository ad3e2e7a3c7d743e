//! The numbers of the bitcode format, which the reader and the writer share. They are those of `LLVMBitCodes.h`.

use limpid_ir::{Linkage, Opcode};

pub const MAGIC: &[u8] = b"BC\xc0\xde";
/// The width of abbreviation ids outside any block.
pub const TOP_ID_WIDTH: u32 = 2;

pub const END_BLOCK: u64 = 0;
pub const ENTER_BLOCK: u64 = 1;
pub const DEFINE_ABBREVIATION: u64 = 2;
pub const PLAIN_RECORD: u64 = 3;
pub const FIRST_ABBREVIATION: u64 = 4;

/// How one number of an abbreviated record is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Literal(u64),
    Fixed(u8),
    Vbr(u8),
    Char6,
}

/// What follows an abbreviated record's scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    None,
    Array(Scalar),
    Blob,
}

pub const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

macro_rules! codes {
    ($($(#[$doc:meta])* $module:ident: $ty:ty { $($name:ident $code:literal)* })*) => {$(
        $(#[$doc])*
        pub mod $module {
            $(pub const $name: $ty = $code;)*
        }
    )*};
}

codes! {
    /// Of an operand, in the definition of an abbreviation.
    encoding: u64 { FIXED 1 VBR 2 ARRAY 3 CHAR6 4 BLOB 5 }
    block_id: u32 {
        INFO 0 MODULE 8 ATTRIBUTE_LISTS 9 ATTRIBUTE_GROUPS 10 CONSTANTS 11 FUNCTION 12 IDENTIFICATION 13 NAMES 14
        METADATA 15 ATTACHMENTS 16 TYPES 17 BUNDLE_TAGS 21 METADATA_KINDS 22 STRING_TABLE 23 SYNC_SCOPES 26
    }
    /// The records of the blocks that have only one or two kinds.
    small_code: u32 {
        SET_BLOCK 1 PRODUCER 1 EPOCH 2 STRING_TABLE 1 BUNDLE_TAG 1 SYNC_SCOPE 1 VALUE_NAME 1 BLOCK_NAME 2
        ATTRIBUTE_LIST 2 ATTRIBUTE_GROUP 3 METADATA_KIND 6 ATTACHMENT 11
    }
    module_code: u32 {
        VERSION 1 TRIPLE 2 DATA_LAYOUT 3 ASM 4 SECTION 5 VARIABLE 7 FUNCTION 8 COLLECTOR 11 COMDAT 12 ALIAS 14
        SOURCE_FILENAME 16 IFUNC 18
    }
    type_code: u32 {
        COUNT 1 VOID 2 FLOAT 3 DOUBLE 4 LABEL 5 OPAQUE 6 INTEGER 7 TYPED_POINTER 8 HALF 10 ARRAY 11 VECTOR 12
        X86_FP80 13 FP128 14 PPC_FP128 15 METADATA 16 X86_MMX 17 LITERAL_STRUCT 18 NAME 19 NAMED_STRUCT 20 FUNCTION 21
        TOKEN 22 BFLOAT 23 X86_AMX 24 POINTER 25 TARGET 26 BYTE 27
    }
    /// What comes before each attribute in a group.
    attribute_form: u64 { FLAG 0 INT 1 KEY 3 KEY_AND_VALUE 4 TYPE 6 RANGE 7 RANGE_LIST 8 }
    constant_code: u32 {
        SET_TYPE 1 NULL 2 UNDEF 3 INTEGER 4 WIDE_INTEGER 5 FLOAT 6 AGGREGATE 7 STRING 8 C_STRING 9 BINARY 10 CAST 11
        OLD_GEP 12 SELECT 13 EXTRACT_ELEMENT 14 INSERT_ELEMENT 15 SHUFFLE 16 COMPARE 17 RESIZING_SHUFFLE 19
        OLD_INBOUNDS_GEP 20 BLOCK_ADDRESS 21 DATA 22 OLD_INRANGE_GEP 24 UNARY 25 POISON 26 DSO_LOCAL_EQUIVALENT 27
        OLD_INLINE_ASM 28 NO_CFI 29 INLINE_ASM 30 INRANGE_GEP 31 GEP 32 PTR_AUTH 33 LONG_PTR_AUTH 34 BYTE 35
        WIDE_BYTE 36
    }
    cast_code: u64 {
        TRUNC 0 ZEXT 1 SEXT 2 FP_TO_UI 3 FP_TO_SI 4 UI_TO_FP 5 SI_TO_FP 6 FP_TRUNC 7 FP_EXT 8 PTR_TO_INT 9 INT_TO_PTR 10
        BIT_CAST 11 ADDR_SPACE_CAST 12 PTR_TO_ADDR 13
    }
    /// The codes of debug-info nodes are in their schema.
    metadata_code: u32 {
        VALUE 2 TUPLE 3 NAME 4 DISTINCT_TUPLE 5 NAMED 10 STRINGS 35 GLOBAL_ATTACHMENT 36 INDEX_OFFSET 38 INDEX 39
    }
    function_code: u32 {
        DECLARE_BLOCKS 1 BINARY 2 CAST 3 EXTRACT_ELEMENT 6 INSERT_ELEMENT 7 SHUFFLE 8 RET 10 BR 11 SWITCH 12 INVOKE 13
        UNREACHABLE 15 PHI 16 ALLOCA 19 LOAD 20 VA_ARG 23 EXTRACT_VALUE 26 INSERT_VALUE 27 COMPARE 28 SELECT 29
        INDIRECT_BR 31 SAME_LOCATION 33 CALL 34 LOCATION 35 FENCE 36 RESUME 39 LOAD_ATOMIC 41 GEP 43 STORE 44
        STORE_ATOMIC 45 CMPXCHG 46 LANDING_PAD 47 CLEANUP_RET 48 CATCH_RET 49 CATCH_PAD 50 CLEANUP_PAD 51
        CATCH_SWITCH 52 BUNDLE 55 UNARY 56 CALL_BR 57 FREEZE 58 ATOMIC_RMW 59 BLOCK_ADDRESS_USERS 60 DEBUG_VALUE 61
        DEBUG_DECLARE 62 DEBUG_ASSIGN 63 DEBUG_BARE_VALUE 64 DEBUG_LABEL 65 DEBUG_DECLARE_VALUE 66
    }
    /// The bits beside a call's convention.
    call_bit: u64 {
        TAIL 0x1 INVOKE_HAS_TYPE 0x2000 MUST_TAIL 0x4000 HAS_TYPE 0x8000 NO_TAIL 0x1_0000 HAS_FAST_MATH 0x2_0000
    }
    /// The bits beside an `alloca`'s alignment.
    alloca_bit: u64 { INALLOCA 0x20 HAS_TYPE 0x40 SWIFTERROR 0x80 }
}

/// Comes before an operand of a bundle that is metadata.
pub const BUNDLED_METADATA: u64 = 0x8000_0000;
/// The position of a function's own attributes. The result's is 0, and the parameters' follow.
pub const FUNCTION_POSITION: u32 = u32::MAX;
/// Where the version of its encoding is, in the number of `memory(…)`.
pub const MEMORY_VERSION_SHIFT: u32 = 56;
/// Set in a compile unit's language if that is one of DWARF 6's names.
pub const VERSIONED_LANGUAGE: u64 = 1 << 63;

pub const LINKAGES: [(u64, Linkage); 11] = [
    (0, Linkage::External),
    (19, Linkage::LinkOnceOdr),
    (9, Linkage::Private),
    (3, Linkage::Internal),
    (2, Linkage::Appending),
    (7, Linkage::ExternWeak),
    (8, Linkage::Common),
    (12, Linkage::AvailableExternally),
    (16, Linkage::WeakAny),
    (17, Linkage::WeakOdr),
    (18, Linkage::LinkOnceAny),
];

/// The binary operators, by their numbers. The operands' type says which table applies.
pub const INTEGER_OPERATORS: [Opcode; 13] = {
    use Opcode::*;
    [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor]
};
pub const FLOAT_OPERATORS: [Option<Opcode>; 7] = {
    use Opcode::*;
    [Some(FAdd), Some(FSub), Some(FMul), None, Some(FDiv), None, Some(FRem)]
};

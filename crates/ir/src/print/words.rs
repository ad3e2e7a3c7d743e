//! The words of textual IR that stand for numbers. The printer and the reader of text share them.

use crate::InstFlags;

/// A word for each value. Where values are masks, one of several bits comes before those that it covers.
pub type Words = &'static [(u64, &'static str)];

pub fn value(words: &[(u64, &str)], word: &[u8]) -> Option<u64> {
    words.iter().find(|entry| entry.1.as_bytes() == word).map(|entry| entry.0)
}

pub(super) fn word(words: Words, value: u64) -> &'static str {
    words.iter().find(|entry| entry.0 == value).map_or("", |entry| entry.1)
}

/// The fewest words whose masks make up `mask`.
pub(super) fn cover(words: Words, mut mask: u64) -> Vec<&'static str> {
    let mut take = |bits: u64| (bits != 0 && mask & bits == bits).then(|| mask &= !bits).is_some();
    words.iter().filter(|entry| take(entry.0)).map(|entry| entry.1).collect()
}

macro_rules! flags {
    ($($flag:ident $word:literal)*) => {
        /// In the order in which they are printed.
        pub(super) const FLAGS: &[(InstFlags, &[u8])] = &[$((InstFlags::$flag, $word)),*];

        /// The flag that a word after an opcode stands for.
        #[inline]
        pub fn flag(word: &[u8]) -> Option<InstFlags> {
            match word {
                $($word => Some(InstFlags::$flag),)*
                _ => None,
            }
        }
    };
}

flags! {
    INALLOCA b"inalloca" SWIFTERROR b"swifterror" WEAK b"weak" VOLATILE b"volatile" FAST b"fast" REASSOC b"reassoc"
    NNAN b"nnan" NINF b"ninf" NSZ b"nsz" ARCP b"arcp" CONTRACT b"contract" AFN b"afn" INBOUNDS b"inbounds" NUSW b"nusw"
    NUW b"nuw" NSW b"nsw" EXACT b"exact" DISJOINT b"disjoint" NNEG b"nneg" SAMESIGN b"samesign"
}

pub const UNWIND_TABLES: Words = &[(1, "sync"), (2, "async")];

pub const ALLOCATION_KINDS: Words =
    &[(1, "alloc"), (2, "realloc"), (4, "free"), (8, "uninitialized"), (16, "zeroed"), (32, "aligned")];

#[rustfmt::skip]
pub const FLOAT_CLASSES: Words = &[
    (1023, "all"), (3, "nan"), (1, "snan"), (2, "qnan"), (516, "inf"), (4, "ninf"), (512, "pinf"), (96, "zero"),
    (32, "nzero"), (64, "pzero"), (144, "sub"), (16, "nsub"), (128, "psub"), (264, "norm"), (8, "nnorm"),
    (256, "pnorm"),
];

/// The bits of `memory(…)`: two for each location.
pub const ALL_MEMORY: u64 = 0xfff;
/// The location that has no name, and whose access is written first.
pub const OTHER_MEMORY: u64 = 3 << 6;

#[rustfmt::skip]
pub const MEMORY_LOCATIONS: Words = &[
    (3, "argmem"), (3 << 2, "inaccessiblemem"), (3 << 4, "errnomem"), (3 << 8, "target_mem0"), (3 << 10, "target_mem1"),
    (15 << 8, "target_mem"),
];

pub const MEMORY_ACCESSES: Words = &[(0, "none"), (1, "read"), (2, "write"), (3, "readwrite")];

pub const CAPTURES: Words =
    &[(0, "none"), (3, "address"), (1, "address_is_null"), (12, "provenance"), (4, "read_provenance")];

pub const CODE_MODELS: Words = &[(1, "tiny"), (2, "small"), (3, "kernel"), (4, "medium"), (5, "large")];

#[rustfmt::skip]
pub const SANITIZER_BITS: Words = &[
    (1, "no_sanitize_address"), (2, "no_sanitize_hwaddress"), (4, "sanitize_memtag"), (8, "sanitize_address_dyninit"),
];

/// The calling conventions of other targets, which are read by name and printed by number.
#[rustfmt::skip]
pub const FOREIGN_CONVENTIONS: &[(u16, &str)] = &[
    (12, "webkit_jscc"), (66, "arm_apcscc"), (67, "arm_aapcscc"), (68, "arm_aapcs_vfpcc"), (69, "msp430_intrcc"),
    (71, "ptx_kernel"), (72, "ptx_device"), (75, "spir_func"), (76, "spir_kernel"), (81, "hhvmcc"), (82, "hhvm_ccc"),
    (84, "avr_intrcc"), (85, "avr_signalcc"), (87, "amdgpu_vs"), (88, "amdgpu_gs"), (89, "amdgpu_ps"),
    (90, "amdgpu_cs"), (91, "amdgpu_kernel"), (93, "amdgpu_hs"), (95, "amdgpu_ls"), (96, "amdgpu_es"),
    (100, "amdgpu_gfx"), (102, "aarch64_sme_preservemost_from_x0"), (103, "aarch64_sme_preservemost_from_x2"),
    (104, "amdgpu_cs_chain"), (105, "amdgpu_cs_chain_preserve"), (106, "m68k_rtdcc"), (110, "riscv_vector_cc"),
    (111, "aarch64_sme_preservemost_from_x1"), (124, "amdgpu_gfx_whole_wave"), (125, "cheriot_compartmentcallcc"),
    (126, "cheriot_compartmentcalleecc"), (127, "cheriot_librarycallcc"),
];

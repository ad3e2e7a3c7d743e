//! Which instruction set extensions a function may use, from `-mcpu`, `-mattr` and its own attributes.

use limpid_mc::Opcode;

use super::Row;

bitflags::bitflags! {
    /// The extensions that change the code we make. Others are accepted and have no effect.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Features: u32 {
        const X87 = 1 << 0;
        const SSE = 1 << 1;
        const SSE2 = 1 << 2;
        const SSE3 = 1 << 3;
        const SSSE3 = 1 << 4;
        const SSE41 = 1 << 5;
        const SSE42 = 1 << 6;
        const AVX = 1 << 7;
        const AVX2 = 1 << 8;
        const FMA = 1 << 9;
        const F16C = 1 << 10;
        /// It and the two extensions of it decide how vectors are passed, and are used for nothing else.
        const AVX512F = 1 << 11;
        const POPCNT = 1 << 12;
        const CRC32 = 1 << 13;
        const CX16 = 1 << 14;
        const LZCNT = 1 << 15;
        const BMI = 1 << 16;
        const BMI2 = 1 << 17;
        const MOVBE = 1 << 18;
        const ADX = 1 << 19;
        const PRFCHW = 1 << 20;
        const AES = 1 << 21;
        const PCLMUL = 1 << 22;
        const SHA = 1 << 23;
        const GFNI = 1 << 24;
        const VAES = 1 << 25;
        const VPCLMULQDQ = 1 << 26;
        const AVX512BW = 1 << 27;
        const AVX512VL = 1 << 28;
        /// No extension, but whether the function passes vectors in 512-bit registers: see `abi::uses_zmm`.
        const ZMM = 1 << 29;
    }
}

/// Each feature's name, and what it directly implies. A feature comes after all that it implies.
const FEATURES: [(&str, Features, Features); 29] = {
    use Features as F;
    const NONE: Features = F::empty();
    [
        ("x87", F::X87, NONE),
        ("sse", F::SSE, NONE),
        ("sse2", F::SSE2, F::SSE),
        ("sse3", F::SSE3, F::SSE2),
        ("ssse3", F::SSSE3, F::SSE3),
        ("sse4.1", F::SSE41, F::SSSE3),
        ("sse4.2", F::SSE42, F::SSE41),
        ("avx", F::AVX, F::SSE42),
        ("avx2", F::AVX2, F::AVX),
        ("fma", F::FMA, F::AVX),
        ("f16c", F::F16C, F::AVX),
        ("avx512f", F::AVX512F, F::AVX2.union(F::FMA).union(F::F16C)),
        ("avx512bw", F::AVX512BW, F::AVX512F),
        ("avx512vl", F::AVX512VL, F::AVX512F),
        ("popcnt", F::POPCNT, NONE),
        ("crc32", F::CRC32, NONE),
        ("cx16", F::CX16, NONE),
        ("lzcnt", F::LZCNT, NONE),
        ("bmi", F::BMI, NONE),
        ("bmi2", F::BMI2, NONE),
        ("movbe", F::MOVBE, NONE),
        ("adx", F::ADX, NONE),
        ("prfchw", F::PRFCHW, NONE),
        ("aes", F::AES, F::SSE2),
        ("pclmul", F::PCLMUL, F::SSE2),
        ("sha", F::SHA, F::SSE2),
        ("gfni", F::GFNI, F::SSE2),
        ("vaes", F::VAES, F::AES.union(F::AVX2)),
        ("vpclmulqdq", F::VPCLMULQDQ, F::PCLMUL.union(F::AVX)),
    ]
};

/// Processors, the one that each builds on, and what it adds.
const CPUS: &[(&str, &str, &str)] = &[
    ("x86-64 generic k8 opteron athlon64 athlon-fx", "", ""),
    ("nocona k8-sse3 opteron-sse3 athlon64-sse3", "", "+sse3,+cx16"),
    ("core2", "", "+ssse3,+cx16"),
    ("atom bonnell", "core2", "+movbe"),
    ("penryn", "core2", "+sse4.1"),
    ("x86-64-v2 nehalem corei7", "core2", "+sse4.2,+popcnt,+crc32"),
    ("westmere", "nehalem", "+pclmul"),
    ("silvermont slm", "westmere", "+movbe,+prfchw"),
    ("goldmont goldmont-plus", "silvermont", "+aes,+sha"),
    ("tremont", "goldmont", "+gfni"),
    ("sandybridge corei7-avx", "westmere", "+avx"),
    ("ivybridge core-avx-i", "sandybridge", "+f16c"),
    ("x86-64-v3", "nehalem", "+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+movbe"),
    ("x86-64-v4", "x86-64-v3", "+avx512bw,+avx512vl"),
    ("haswell core-avx2", "x86-64-v3", "+pclmul"),
    ("broadwell", "haswell", "+adx,+prfchw"),
    ("skylake", "broadwell", "+aes"),
    ("skylake-avx512 skx cascadelake cooperlake", "skylake", "+avx512bw,+avx512vl"),
    ("knl knm", "skylake", "+avx512f"),
    ("cannonlake", "skx", "+sha"),
    ("alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake pantherlake", "znver3", "+gfni"),
    ("gracemont sierraforest grandridge clearwaterforest wildcatlake", "alderlake", ""),
    ("icelake-client icelake-server rocketlake tigerlake", "alderlake", "+avx512bw,+avx512vl"),
    ("sapphirerapids emeraldrapids", "tigerlake", ""),
    ("graniterapids graniterapids-d diamondrapids novalake znver4 znver5", "tigerlake", ""),
    ("amdfam10 barcelona", "nocona", "+popcnt,+lzcnt,+prfchw"),
    ("btver1", "amdfam10", "+ssse3"),
    ("bdver1", "sandybridge", "+aes,+lzcnt,+prfchw"),
    ("btver2", "bdver1", "+bmi,+f16c,+movbe"),
    ("bdver2 bdver3", "bdver1", "+bmi,+f16c,+fma"),
    ("bdver4", "bdver2", "+avx2,+bmi2,+movbe"),
    ("znver1 znver2", "skylake", "+sha"),
    ("znver3", "znver2", "+vaes,+vpclmulqdq"),
];

impl Default for Features {
    fn default() -> Self {
        Features::BASELINE
    }
}

impl Features {
    /// What every x86-64 processor has.
    pub const BASELINE: Features = Features::X87.union(Features::SSE).union(Features::SSE2);

    /// The features of a function, with `llc`'s precedence: its `target-cpu` wins over `-mcpu`, and `-mattr` wins over
    /// its `target-features`. Any of them may be empty. An unknown processor counts as the baseline.
    pub fn resolve(mcpu: &[u8], mattr: &[u8], target_cpu: &[u8], target_features: &[u8]) -> Features {
        let cpu = if target_cpu.is_empty() { mcpu } else { target_cpu };
        Features::of_cpu(cpu).unwrap_or_default().with_changes(target_features).with_changes(mattr)
    }

    /// `None` for an unknown name.
    pub fn of_cpu(name: &[u8]) -> Option<Features> {
        match name {
            b"" => Some(Features::BASELINE),
            b"native" => Some(Features::of_host()),
            _ => {
                let (_, base, more) = CPUS.iter().find(|cpu| cpu.0.split(' ').any(|known| known.as_bytes() == name))?;
                Some(Features::of_cpu(base.as_bytes())?.with_changes(more.as_bytes()))
            }
        }
    }

    #[cfg(target_arch = "x86_64")]
    fn of_host() -> Features {
        macro_rules! detect {
            ($($name:tt $feature:ident)*) => {
                Features::BASELINE $(| if is_x86_feature_detected!($name) { Features::$feature } else { Features::empty() })*
            };
        }
        detect! {
            "sse3" SSE3 "ssse3" SSSE3 "sse4.1" SSE41 "sse4.2" SSE42 "sse4.2" CRC32 "avx" AVX "avx2" AVX2 "fma" FMA
            "f16c" F16C "avx512f" AVX512F "popcnt" POPCNT "cmpxchg16b" CX16 "lzcnt" LZCNT "bmi1" BMI "bmi2" BMI2
            "movbe" MOVBE "adx" ADX "aes" AES "pclmulqdq" PCLMUL "sha" SHA "gfni" GFNI "vaes" VAES
            "vpclmulqdq" VPCLMULQDQ "avx512bw" AVX512BW "avx512vl" AVX512VL
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn of_host() -> Features {
        Features::BASELINE
    }

    /// Applies a list such as `+avx2,-fma` from left to right.
    pub fn with_changes(self, list: &[u8]) -> Features {
        list.split(|&byte| byte == b',').fold(self, |features, change| match change {
            [b'-', name @ ..] => features.without(named(name)),
            [b'+', name @ ..] | name => features.with(named(name) | implied_by_unused(name)),
        })
    }

    fn with(self, mut added: Features) -> Features {
        for &(_, feature, implied) in FEATURES.iter().rev() {
            if added.contains(feature) {
                added |= implied;
            }
        }
        self | added
    }

    fn without(self, mut removed: Features) -> Features {
        for &(_, feature, implied) in &FEATURES {
            if removed.intersects(implied) {
                removed |= feature;
            }
        }
        self - removed
    }

    /// `opcode`, or its VEX twin where AVX is on.
    #[inline]
    pub fn form_of(self, opcode: Opcode) -> Opcode {
        if self.contains(Features::AVX) && !opcode.is_generic() { Row::of(opcode).vex } else { opcode }
    }

    /// Whether `opcode` may be used.
    #[inline]
    pub fn allow(self, opcode: Opcode) -> bool {
        opcode.is_generic() || self.contains(Row::of(opcode).requires)
    }

    /// The names of the features, as `-mattr` spells them.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        FEATURES.iter().filter(move |entry| self.contains(entry.1)).map(|entry| entry.0)
    }
}

fn named(name: &[u8]) -> Features {
    FEATURES.iter().find(|entry| entry.0.as_bytes() == name).map_or(Features::empty(), |entry| entry.1)
}

/// What an extension that we never use still brings with it.
fn implied_by_unused(name: &[u8]) -> Features {
    match name {
        b"avx512vbmi" | b"avx512vbmi2" | b"avx512bitalg" | b"avx512bf16" | b"avx512fp16" => Features::AVX512BW,
        _ if name.starts_with(b"avx10") => Features::AVX512BW | Features::AVX512VL,
        _ if name.starts_with(b"avx512") => Features::AVX512F,
        _ if name.starts_with(b"avxvnni") => Features::AVX2,
        b"avxifma" | b"avxneconvert" | b"sha512" | b"sm4" => Features::AVX2,
        b"fma4" | b"xop" | b"sm3" => Features::AVX,
        b"sse4a" => Features::SSE3,
        _ => Features::empty(),
    }
}

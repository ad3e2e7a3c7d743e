//! Which extensions a function may use, from `-mcpu`, `-mattr` and its own attributes. NEON is always there.

use limpid_mc::Opcode;

use super::Row;

bitflags::bitflags! {
    /// The extensions that change the code we make. Others are accepted and have no effect.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Features: u16 {
        /// No access may be wider than its alignment.
        const STRICT_ALIGN = 1 << 13;
        const FIX_CORTEX_A53_835769 = 1 << 14;
        const CRC = 1 << 0;
        const LSE = 1 << 1;
        const RDM = 1 << 2;
        const RCPC = 1 << 3;
        const DOTPROD = 1 << 4;
        const FULLFP16 = 1 << 5;
        const AES = 1 << 6;
        const SHA2 = 1 << 7;
        const SHA3 = 1 << 8;
        /// RCPC3 and LSE128, which only assembly uses.
        const WIDE_ATOMICS = 1 << 9;
        /// An aligned `ldp` or `stp` of two words is atomic.
        const LSE2 = 1 << 10;
        /// `-neon`, which changes how vectors are passed.
        const NO_NEON = 1 << 15;
    }
}

const V81: Features = Features::CRC.union(Features::LSE).union(Features::RDM);
const V83: Features = V81.union(Features::RCPC);
const V84: Features = V83.union(Features::DOTPROD).union(Features::LSE2);
const CRYPTO: Features = Features::AES.union(Features::SHA2);

const NAMES: &[(&str, Features)] = &[
    ("crc", Features::CRC),
    ("lse", Features::LSE),
    ("lse2", Features::LSE2),
    ("rdm", Features::RDM),
    ("rcpc", Features::RCPC),
    ("dotprod", Features::DOTPROD),
    ("fullfp16", Features::FULLFP16),
    ("aes", Features::AES),
    ("sha2", Features::SHA2),
    ("sha3", Features::SHA3),
    ("crypto", CRYPTO),
    ("strict-align", Features::STRICT_ALIGN),
    ("fix-cortex-a53-835769", Features::FIX_CORTEX_A53_835769),
];

const CPUS: [(&str, Features); 5] = [
    (" generic native", Features::empty()),
    ("cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73", CRYPTO.union(Features::CRC)),
    (
        "cortex-a55 cortex-a65 cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-x1 neoverse-e1 neoverse-n1",
        V84.difference(Features::LSE2).union(CRYPTO).union(Features::FULLFP16),
    ),
    ("neoverse-v1 ampere1 apple-m1 apple-m2 apple-m3 apple-m4", V84.union(CRYPTO).union(Features::FULLFP16)),
    (
        "cortex-a510 cortex-a520 cortex-a710 cortex-a715 cortex-a720 cortex-x2 cortex-x3 cortex-x4 neoverse-n2 \
         neoverse-n3 neoverse-v2 neoverse-v3",
        V84.union(Features::FULLFP16),
    ),
];

impl Features {
    /// The features of a function, with `llc`'s precedence: its `target-cpu` wins over `-mcpu`, and `-mattr` wins over
    /// its `target-features`. Any of them may be empty. An unknown processor counts as the baseline.
    pub fn resolve(mcpu: &[u8], mattr: &[u8], target_cpu: &[u8], target_features: &[u8]) -> Features {
        let own = Features::of_cpu(if target_cpu.is_empty() { mcpu } else { target_cpu }).unwrap_or_default();
        [target_features, mattr].iter().flat_map(|list| list.split(|&byte| byte == b',')).fold(own, Features::changed)
    }

    /// `None` for an unknown name.
    pub fn of_cpu(name: &[u8]) -> Option<Features> {
        CPUS.iter().find(|cpu| cpu.0.split(' ').any(|known| known.as_bytes() == name)).map(|cpu| cpu.1)
    }

    /// After one change, such as `+lse`.
    pub fn changed(self, change: &[u8]) -> Features {
        let named =
            |name| NAMES.iter().find(|entry| entry.0.as_bytes() == name).map(|entry| entry.1).unwrap_or_default();
        match change.strip_prefix(b"+").unwrap_or(change) {
            b"-neon" => self | Features::NO_NEON,
            b"neon" => self - Features::NO_NEON,
            [b'-', name @ ..] => self - named(name),
            b"v8.1a" | b"v8.2a" => self | V81,
            b"v8.3a" => self | V83,
            [b'v', b'8', b'.', ..] | [b'v', b'9', ..] => self | V84,
            name => self | named(name),
        }
    }

    /// Whether `opcode` may be used.
    #[inline]
    pub fn allow(self, opcode: Opcode) -> bool {
        opcode.is_generic() || self.contains(Row::of(opcode).requires)
    }
}

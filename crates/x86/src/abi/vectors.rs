//! Which registers vectors are passed in. That depends on the function's features and, with AVX-512, on its tuning.

use limpid_ir::AttrSet;
use limpid_lowering::abi::{Breakdown, Piece, VectorRules, VectorShape};
use limpid_target::Options;

use super::X86Abi;
use crate::isa::Features;

/// The processors that LLVM tunes to avoid 512-bit registers.
const PREFER_256_BITS: &str = "x86-64-v4 skx skylake-avx512 skylake_avx512 cascadelake cooperlake cannonlake \
    icelake-client icelake_client icelake-server icelake_server rocketlake tigerlake sapphirerapids emeraldrapids \
    graniterapids graniterapids-d graniterapids_d diamondrapids";

/// LLVM's `useAVX512Regs`: a function that prefers narrower vectors has no 512-bit ones, unless it says that it needs
/// them. It needs them if it does not say.
pub fn uses_zmm(features: Features, options: &Options, attrs: &AttrSet) -> bool {
    if !features.contains(Features::AVX512VL) {
        return features.contains(Features::AVX512F);
    }
    let width = |key| str::from_utf8(attrs.string(key)?).ok()?.parse::<u32>().ok();
    let preferred = width("prefer-vector-width").filter(|&bits| bits != 0);
    width("min-legal-vector-width").is_none_or(|bits| bits > 256)
        || preferred.map_or_else(|| !is_tuned_for_narrow_vectors(options, attrs), |bits| bits >= 512)
}

fn is_tuned_for_narrow_vectors(options: &Options, attrs: &AttrSet) -> bool {
    let named = ["tune-cpu", "target-cpu"].into_iter().find_map(|key| attrs.string(key));
    let cpu = named.unwrap_or(options.cpu.as_bytes());
    let by_cpu = cpu == b"native" && host_is_intel() || PREFER_256_BITS.split(' ').any(|name| name.as_bytes() == cpu);
    let lists = [attrs.string("target-features").unwrap_or_default(), options.features.as_bytes()];
    let setting = |name: &[u8]| {
        let mut changes = lists.iter().flat_map(|list| list.split(|&byte| byte == b','));
        changes.rfind(|change| change.get(1..) == Some(name)).map(|change| change[0] == b'+')
    };
    setting(b"prefer-128-bit") == Some(true) || setting(b"prefer-256-bit").unwrap_or(by_cpu)
}

#[cfg(target_arch = "x86_64")]
fn host_is_intel() -> bool {
    std::arch::x86_64::__cpuid(0).ebx.to_le_bytes() == *b"Genu"
}

#[cfg(not(target_arch = "x86_64"))]
fn host_is_intel() -> bool {
    false
}

impl VectorRules for X86Abi {
    fn break_down(&self, vector: VectorShape) -> Option<Breakdown> {
        let widest = match self.features {
            features if features.contains(Features::ZMM) => 64,
            features if features.contains(Features::AVX) => 32,
            _ => 16,
        };
        let sizes = 2 * widest - 16;
        match (vector.lanes, vector.lane_bits) {
            (..8, _) if vector.has_16_bit_floats() => vector.in_registers_of(16),
            (64, 1) => {
                self.features.contains(Features::AVX512BW).then_some(Breakdown { size: widest as u8, lane_size: 1 })
            }
            // LLVM has a name for `<64 x i4>`, and does not promote the types that it has names for, masks aside.
            (1, _) | (64, 4) => None,
            _ => vector.widened(sizes).or_else(|| vector.promoted(sizes)).or_else(|| vector.split(sizes)),
        }
    }
}

/// The low and the high half of what travels in one 512-bit register: see `machine::zmm`.
pub(super) fn halves(piece: Piece) -> [Piece; 2] {
    let lanes = 32 / (piece.size / piece.lanes);
    let low = Piece { size: 32, register_size: 32, lanes, ..piece };
    let high = Piece {
        offset: piece.offset + 32,
        size: piece.size - 32,
        first_lane: piece.first_lane + u32::from(lanes),
        lanes: piece.lanes - lanes,
        ..low
    };
    [low, high]
}

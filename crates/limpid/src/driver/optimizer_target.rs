//! Tells the optimizer what the back ends know of processors.

use limpid_aarch64::isa::Features as AArch64Features;
use limpid_ir::{AttrSet, Module};
use limpid_opt::target::{Target, VectorIsa, VectorUnit};
use limpid_platform::Arch;
use limpid_x86::isa::Features as X86Features;

use super::{Job, target};

pub fn describe(job: &Job, module: &Module) -> Target {
    let unknown = Target { cpu: job.codegen.cpu.clone(), features: job.codegen.features.clone(), ..Target::default() };
    match target::arch(job, module) {
        Some(Arch::X86_64) => Target {
            vector_unit: Some(x86_vector_unit),
            has_feature: Some(x86_has_feature),
            loop_buffer: Some(28),
            ..unknown
        },
        Some(Arch::AArch64) => {
            Target { vector_unit: Some(aarch64_vector_unit), has_feature: Some(aarch64_has_feature), ..unknown }
        }
        None => unknown,
    }
}

/// What a back end's `Features::resolve` makes of the flags and a function's attributes.
fn features<T>(target: &Target, attrs: &AttrSet, resolve: impl Fn(&[u8], &[u8], &[u8], &[u8]) -> T) -> T {
    let [cpu, features] = ["target-cpu", "target-features"].map(|key| attrs.string(key).unwrap_or_default());
    resolve(target.cpu.as_bytes(), target.features.as_bytes(), cpu, features)
}

// A feature that a back end has never heard of changes nothing either, so it must be known or in the baseline.

fn x86_has_feature(target: &Target, attrs: &AttrSet, feature: &[u8]) -> bool {
    let features = features(target, attrs, X86Features::resolve);
    let is_baseline = matches!(feature, b"+sse" | b"+sse2" | b"+cmov" | b"+cx8" | b"+fxsr" | b"+mmx" | b"+x87");
    features.with_changes(feature) == features
        && (is_baseline || !X86Features::empty().with_changes(feature).is_empty())
}

fn aarch64_has_feature(target: &Target, attrs: &AttrSet, feature: &[u8]) -> bool {
    let features = features(target, attrs, AArch64Features::resolve);
    let is_baseline = matches!(feature, b"+neon" | b"+fp-armv8" | b"+v8a");
    features.changed(feature) == features && (is_baseline || !AArch64Features::empty().changed(feature).is_empty())
}

fn x86_vector_unit(target: &Target, attrs: &AttrSet) -> Option<VectorUnit> {
    let features = features(target, attrs, X86Features::resolve);
    let levels = [
        (X86Features::AVX2, VectorIsa::Avx2),
        (X86Features::AVX, VectorIsa::Avx),
        (X86Features::SSE42, VectorIsa::Sse42),
        (X86Features::SSE41, VectorIsa::Sse41),
        (X86Features::SSSE3, VectorIsa::Ssse3),
        (X86Features::SSE2, VectorIsa::Sse2),
    ];
    let (_, isa) = levels.into_iter().find(|level| features.contains(level.0))?;
    Some(VectorUnit { isa, has_fma: features.contains(X86Features::FMA), is_strictly_aligned: false })
}

fn aarch64_vector_unit(target: &Target, attrs: &AttrSet) -> Option<VectorUnit> {
    let features = features(target, attrs, AArch64Features::resolve);
    let is_strictly_aligned = features.contains(AArch64Features::STRICT_ALIGN);
    let unit = VectorUnit { isa: VectorIsa::Neon, has_fma: true, is_strictly_aligned };
    (!features.contains(AArch64Features::NO_NEON)).then_some(unit)
}

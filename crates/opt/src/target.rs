//! What the optimizer is told of the machine. The back ends know the processors, and are asked through [`Target`].

use limpid_ir::AttrSet;

/// The default has no vectors.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// `-mcpu` and `-mattr`.
    pub cpu: String,
    pub features: String,
    pub vector_unit: Option<FindVectorUnit>,
    pub has_feature: Option<HasFeature>,
    /// The instructions that the processor's loop buffer holds, if it pays to unroll small loops to fill that.
    pub loop_buffer: Option<u64>,
}

/// Whether a function with these attributes has a feature, such as `+sse2`, by its processor or through another.
pub type HasFeature = fn(&Target, &AttrSet, &[u8]) -> bool;

/// The vector unit of a function with these attributes, if it has one.
pub type FindVectorUnit = fn(&Target, &AttrSet) -> Option<VectorUnit>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorUnit {
    pub isa: VectorIsa,
    pub has_fma: bool,
    /// No access may be wider than its alignment.
    pub is_strictly_aligned: bool,
}

/// Each can do about all that those before it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VectorIsa {
    Sse2,
    Ssse3,
    Sse41,
    Sse42,
    Avx,
    Avx2,
    Neon,
}

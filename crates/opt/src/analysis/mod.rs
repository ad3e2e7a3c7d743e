//! What passes ask about a body. Every walk is capped, and answers "unknown" at its cap.

pub mod evolution;

mod alias;
mod effects;
mod facts;
mod flow;
mod known_bits;
mod pointers;
mod range;
mod shape;
mod tbaa;

pub use alias::{AliasAnalysis, AliasResult, Location, ModRef};
pub use effects::{Effects, ParamFacts, effects_of, is_movable, is_pure, is_speculatable, param_facts};
pub use facts::{FactCache, Facts, is_object};
pub use flow::Flow;
pub use known_bits::KnownBits;
pub use limpid_ir::analysis::Loop;
pub use pointers::{
    Address, is_dereferenceable, is_noalias_call, known_alignment, object_size, strip_offset, underlying_object,
};
pub use range::Range;
pub use shape::{Exit, Shape};

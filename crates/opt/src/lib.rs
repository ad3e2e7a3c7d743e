//! The optimizer: LLVM IR in, better LLVM IR out.
//!
//! | Folder | Job |
//! |---|---|
//! | `pipeline` | The table of passes, the standard pipelines, and running them on many threads |
//! | `body` | A function while passes change it |
//! | `analysis` | What passes ask: order, dominance, loops, effects, aliasing |
//! | `simplify` | What an instruction equals, without making another |
//! | `combine` | Folding, combining and numbering values, in one walk |
//! | `transform` | Changes that several passes make |
//! | `scalar` | The passes over one function |
//! | `memory` | The passes over its loads, stores and copies |
//! | `loops` | The passes over loops, and what they share |
//! | `vectorize` | The vectorizers, and what vectors cost on the machine that `target` describes |
//! | `ipo` | The passes over a module, and the inliner |
//!
//! The output does not depend on the number of threads, nor on what is watched. So the numbers of types, attribute
//! lists, metadata and globals that are made while threads run must never decide an order.
//!
//! Internal to limpid: this interface changes without notice.

pub mod analysis;
pub mod body;
pub mod ipo;
pub mod loops;
pub mod pipeline;
pub mod simplify;
pub mod target;
pub mod transform;

mod combine;
mod memory;
mod scalar;
mod vectorize;

pub use pipeline::{Error, FunctionReport, Level, Optimized, Options, Pipeline, optimize};

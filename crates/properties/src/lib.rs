//! LLVM's function properties, for one module or a corpus, and kept exact while calls are inlined.
//!
//! - [`table`] defines every property, and `count` says what one instruction or block adds to them.
//! - [`analyse`] sums those over each function of a module.
//! - [`Inliner`] inlines calls, and its updater corrects the sums by what changed.
//! - `corpus` finds modules in files and folders, and `report` writes their rows.
//!
//! Internal to limpid: this interface changes without notice.

mod analysis;
#[cfg(feature = "corpus")]
pub mod corpus;
mod count;
mod inline;
#[cfg(feature = "report")]
pub mod report;
pub mod table;
mod update;
mod uses;

pub use analysis::{Rows, analyse, analyse_function};
pub use count::{Counts, Thresholds};
pub use inline::{CallSite, Inliner, Refusal};
pub use table::{Property, Set};

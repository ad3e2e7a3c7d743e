//! The HTML report of one compilation, and the comparison of two.
//!
//! This side turns counters, events and profiles into JSON, whose shape `web/types.js` describes. The page's own
//! modules, in `web/`, draw it. A report is one file that loads nothing; a live page asks its server for the same JSON.
//!
//! Internal to limpid: this interface changes without notice.

pub mod diff;
pub mod heat;

mod assembly;
mod detail;
mod history;
mod ir;
mod names;
mod overview;
mod page;
mod sources;
mod summary;

pub use assembly::{AssemblyLine, assembly};
pub use detail::{Traced, detail};
pub use history::{annotate, history};
pub use names::Names;
pub use overview::{Notice, Report};
pub use page::{Page, live_page};
pub use sources::Sources;
pub use summary::{Summary, choose};

//! The HTML report of one compilation, and the comparison of two.
//!
//! This side turns counters and events into JSON, whose shape `web/types.js` describes. The page's own modules, in
//! `web/`, draw it. A report is one file that loads nothing.
//!
//! Internal to limpid: this interface changes without notice.

pub mod diff;

mod detail;
mod history;
mod ir;
mod names;
mod page;
mod sources;
mod summary;

pub use detail::detail;
pub use history::{annotate, history};
pub use page::{Page, Report};
pub use sources::Sources;
pub use summary::{Summary, choose};

//! What an unwinder reads: `.eh_frame`, and each function's exception table.
//!
//! Every pointer in them is a 32-bit distance, so one form serves static and position-independent code alike.

mod eh_frame;
mod lsda;

use gimli::constants::{DW_EH_PE_indirect, DW_EH_PE_pcrel, DW_EH_PE_sdata4};

pub(crate) use eh_frame::EhFrameWriter;
pub(crate) use lsda::LsdaWriter;

/// The distance to the thing itself.
pub(crate) const DIRECT: u8 = DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0;
/// The distance to a pointer to the thing, which may be in another shared object.
pub(crate) const INDIRECT: u8 = DW_EH_PE_indirect.0 | DIRECT;

//! What each of the DAG's stages is given.

use limpid_ir::Scope;
use limpid_mir::{MBlock, MachineFunction};
use limpid_observe::Observer;

use super::{Dag, Lowering, VtSet};

/// One DAG on its way.
pub(super) struct Job<'a> {
    pub scope: Scope<'a>,
    pub lowering: &'a dyn Lowering,
    pub dag: &'a mut Dag,
    pub machine: &'a mut MachineFunction,
    pub block: MBlock,
    pub observer: &'a mut Observer,
    /// The legal types, with chains and flags.
    pub legal_types: VtSet,
    pub optimize: bool,
    pub verify: bool,
}

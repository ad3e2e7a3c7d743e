//! Takes one built DAG through combining, legalization and selection.

use limpid_ir::Scope;
use limpid_mir::{MBlock, MachineFunction};
use limpid_observe::{Counter, Observer, Topic};
use limpid_target::Error;

use super::combine::Combiner;
use super::legalize::Legalizer;
use super::select::Selector;
use super::{Dag, Level, Lowering, VtSet, dump, verify};

/// The buffers of every stage.
#[derive(Default)]
pub(super) struct Stages {
    combiner: Combiner,
    legalizer: Legalizer,
    pub selector: Selector,
}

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

impl Job<'_> {
    /// Shows the DAG to whoever asked, as it is after `stage`.
    #[inline]
    fn checkpoint(&mut self, stage: &'static str, level: Level) -> Result<(), Error> {
        if self.observer.wants(Topic::DAG) {
            dump::graph(self, stage);
        }
        if self.verify {
            let finding = verify::check(self.dag, self.lowering, level);
            finding.map_err(|finding| Error::internal(format!("the {stage} selection DAG is wrong: {finding}")))?;
        }
        Ok(())
    }

    fn has_legal_types(&self) -> bool {
        self.dag.types_seen().is_subset_of(self.legal_types)
    }
}

/// Gives the frame the stack slots that the DAG's stages have asked for.
pub(super) fn adopt_temporaries(dag: &mut Dag, machine: &mut MachineFunction) {
    for temporary in dag.temporaries.drain(..) {
        machine.frame.add_local(temporary.size, temporary.align.ilog2() as u8);
    }
    dag.first_temporary = machine.frame.objects.len() as u32;
}

impl Stages {
    /// Combines the nodes from `first` on, and whatever their changes touch.
    fn combine(&mut self, job: &mut Job, level: Level, first: usize) -> Result<(), Error> {
        if !job.optimize {
            job.dag.remove_dead_nodes();
            return Ok(());
        }
        job.observer.enter("dag-combine");
        self.combiner.keeps_log = job.observer.wants(Topic::RULES);
        let outcome = self.combiner.run(job.dag, job.lowering, level, first);
        job.observer.add(Counter::NodesCombined, outcome.combined);
        job.observer.add(Counter::NumCombinerCaps, outcome.was_capped.into());
        if self.combiner.keeps_log {
            dump::combines(job, &self.combiner.log);
        }
        // A new vector constant's lanes may have an illegal type.
        if level == Level::LegalTypes && !job.has_legal_types() {
            self.legalizer.types(job.dag, job.lowering)?;
        }
        Ok(())
    }

    pub fn run(&mut self, job: &mut Job) -> Result<(), Error> {
        job.checkpoint("Initial", Level::Initial)?;
        self.combine(job, Level::Initial, 0)?;
        job.checkpoint("Optimized lowered", Level::Initial)?;

        job.observer.enter("dag-legalize");
        if !job.has_legal_types() {
            job.dag.recount_types();
        }
        let changed = !job.has_legal_types() && self.legalizer.types(job.dag, job.lowering)?;
        job.checkpoint("Type-legalized", Level::LegalTypes)?;
        if changed {
            self.combine(job, Level::LegalTypes, 0)?;
            job.checkpoint("Optimized type-legalized", Level::LegalTypes)?;
            job.observer.enter("dag-legalize");
        }
        if job.dag.types_seen().has_vectors() && self.legalizer.vectors(job.dag, job.lowering)? {
            job.checkpoint("Vector-legalized", Level::LegalTypes)?;
            job.checkpoint("Vector/type-legalized", Level::LegalTypes)?;
            self.combine(job, Level::LegalTypes, 0)?;
            job.checkpoint("Optimized vector-legalized", Level::LegalTypes)?;
            job.observer.enter("dag-legalize");
        }
        let first_new = job.dag.node_count();
        let changed = self.legalizer.operations(job.dag, job.lowering)?;
        job.checkpoint("Legalized", Level::Legal)?;
        if changed {
            self.combine(job, Level::Legal, first_new)?;
        }
        job.checkpoint("Optimized legalized", Level::Legal)?;

        job.observer.enter("dag-select");
        adopt_temporaries(job.dag, job.machine);
        self.selector.keeps_log = job.observer.wants(Topic::DAG);
        self.selector.run(job.scope.module, job.dag, job.lowering.selection(), job.machine, job.block)?;
        if self.selector.keeps_log {
            dump::selected(job, &self.selector);
        }
        Ok(())
    }
}

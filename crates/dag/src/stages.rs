//! Takes one built DAG through combining, legalization and selection.

use limpid_mir::MachineFunction;
use limpid_observe::{Counter, Topic};
use limpid_target::Error;

use super::combine::Combiner;
use super::job::Job;
use super::legalize::Legalizer;
use super::select::Selector;
use super::{Dag, Level, NodeId, Val, dump, verify};

/// The buffers of every stage.
#[derive(Default)]
pub(super) struct Stages {
    combiner: Combiner,
    legalizer: Legalizer,
    pub selector: Selector,
    /// What the combiner has put in place of each node, if the registers' values are wanted.
    pub replaced: Vec<(NodeId, Val)>,
}

/// Shows the DAG to whoever asked, as it is after `stage`.
#[inline]
fn checkpoint(job: &mut Job, stage: &'static str, level: Level) -> Result<(), Error> {
    if job.observer.wants(Topic::DAG) {
        dump::graph(job, stage);
    }
    if job.verify {
        let finding = verify::check(job.dag, job.lowering, level);
        finding.map_err(|finding| Error::internal(format!("the {stage} selection DAG is wrong: {finding}")))?;
    }
    Ok(())
}

fn has_legal_types(job: &Job) -> bool {
    job.dag.types_seen().is_subset_of(job.legal_types)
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
        self.combiner.keeps_log = job.observer.wants(Topic::RULES.union(Topic::VALUES));
        let outcome = self.combiner.run(job.dag, job.lowering, level, first);
        job.observer.add(Counter::NodesCombined, outcome.combined);
        job.observer.add(Counter::NumCombinerCaps, outcome.was_capped.into());
        if self.combiner.keeps_log {
            self.report_combines(job);
        }
        // A new vector constant's lanes may have an illegal type.
        if level == Level::LegalTypes && !has_legal_types(job) {
            self.legalizer.types(job.dag, job.lowering)?;
        }
        Ok(())
    }

    #[cold]
    fn report_combines(&mut self, job: &mut Job) {
        if job.observer.wants(Topic::RULES) {
            dump::combines(job, &self.combiner.log);
        }
        if job.observer.wants(Topic::VALUES) {
            self.replaced.extend(self.combiner.log.iter().map(|fired| (fired.node, fired.replacement)));
        }
    }

    pub fn run(&mut self, job: &mut Job) -> Result<(), Error> {
        checkpoint(job, "Initial", Level::Initial)?;
        self.combine(job, Level::Initial, 0)?;
        checkpoint(job, "Optimized lowered", Level::Initial)?;

        job.observer.enter("dag-legalize");
        if !has_legal_types(job) {
            job.dag.recount_types();
        }
        let changed = !has_legal_types(job) && self.legalizer.types(job.dag, job.lowering)?;
        checkpoint(job, "Type-legalized", Level::LegalTypes)?;
        if changed {
            self.combine(job, Level::LegalTypes, 0)?;
            checkpoint(job, "Optimized type-legalized", Level::LegalTypes)?;
            job.observer.enter("dag-legalize");
        }
        if job.dag.types_seen().has_vectors() && self.legalizer.vectors(job.dag, job.lowering)? {
            checkpoint(job, "Vector-legalized", Level::LegalTypes)?;
            checkpoint(job, "Vector/type-legalized", Level::LegalTypes)?;
            self.combine(job, Level::LegalTypes, 0)?;
            checkpoint(job, "Optimized vector-legalized", Level::LegalTypes)?;
            job.observer.enter("dag-legalize");
        }
        let first_new = job.dag.node_count();
        let changed = self.legalizer.operations(job.dag, job.lowering)?;
        checkpoint(job, "Legalized", Level::Legal)?;
        if changed {
            self.combine(job, Level::Legal, first_new)?;
        }
        checkpoint(job, "Optimized legalized", Level::Legal)?;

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

//! What one thread's passes share, from one function to the next.

use limpid_ir::Inst;
use limpid_ir::metadata::Field;
use limpid_observe::events::fast::SourceLocation;
use limpid_observe::events::optimizer::{Remark, RemarkKind};
use limpid_observe::{Observer, Topic};

use super::Options;
use crate::analysis::{AliasAnalysis, Flow};
use crate::body::Body;
use crate::ipo::{Summary, inline};
use crate::transform::ssa::SsaUpdater;

pub struct Context<'o> {
    pub options: &'o Options,
    /// When a pass starts, the order is up to date.
    pub flow: Flow,
    pub alias: AliasAnalysis,
    pub ssa: SsaUpdater,
    pub observer: Observer,
    /// The name of the pass that is running.
    pub(super) pass: &'static str,
    pub(crate) summary: Option<Summary>,
    pub(crate) inliner: inline::State,
    pub(crate) gvn: crate::memory::gvn::Tables,
    pub(crate) combiner: crate::combine::State,
    pub(crate) sroa: crate::scalar::sroa::Sroa,
    pub(crate) correlated: crate::scalar::correlated::State,
    pub(crate) vector_costs: crate::vectorize::cost::Cache,
}

impl<'o> Context<'o> {
    pub(super) fn new(options: &'o Options) -> Context<'o> {
        let mut observer = Observer::default();
        observer.interest = options.interest.clone();
        Context {
            options,
            flow: Flow::default(),
            alias: AliasAnalysis::default(),
            ssa: SsaUpdater::default(),
            observer,
            pass: "",
            summary: None,
            inliner: Default::default(),
            gvn: Default::default(),
            combiner: Default::default(),
            sroa: Default::default(),
            correlated: Default::default(),
            vector_costs: Default::default(),
        }
    }

    /// Whether anyone listens to remarks. Nothing else may depend on this.
    #[inline]
    pub fn wants_remarks(&self) -> bool {
        self.observer.wants(Topic::REMARKS)
    }

    /// Makes a remark of the running pass about an instruction. `write` runs only if anyone listens.
    #[inline]
    pub fn remark(
        &mut self,
        body: &Body<'_>,
        inst: Inst,
        kind: RemarkKind,
        name: &'static str,
        write: impl FnOnce(&mut Remark),
    ) {
        if self.wants_remarks() {
            let mut remark =
                Remark { kind, pass: self.pass, name, location: source_location(body, inst), args: Vec::new() };
            write(&mut remark);
            self.observer.emit(remark);
        }
    }
}

pub fn source_location(body: &Body<'_>, inst: Inst) -> Option<SourceLocation> {
    let location = body.debug.location(body.loc(inst))?;
    let file = body.module.metadata.node(location.scope).node(Field::File)?.string(Field::Filename);
    Some(SourceLocation {
        file: String::from_utf8_lossy(file).into_owned(),
        line: location.line,
        column: location.column,
    })
}

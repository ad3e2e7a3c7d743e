//! The handle of a module that has been added.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use limpid_jit::{Arguments, Pin, Session, UnitId};

use super::link_error;
use super::record::{Record, lock};
use super::resident::Resident;
use crate::driver::Job;
use crate::{Error, ErrorKind};

/// A module in a [`Jit`](super::Jit). Dropping this leaves the module there.
pub struct Module {
    pub(super) session: Arc<Session>,
    pub(super) unit: UnitId,
    pub(super) record: Arc<Mutex<Record>>,
    pub(super) resident: Option<Arc<Resident>>,
    /// The input, and how it was compiled.
    #[cfg_attr(not(feature = "explorer"), expect(dead_code))]
    pub(super) explained: Option<(Vec<u8>, Job)>,
}

impl Module {
    /// Links the module and runs its constructors, as a lookup of one of its symbols would.
    pub fn link(&self) -> Result<(), Error> {
        self.initialize(Arguments::NONE)
    }

    pub(crate) fn initialize(&self, arguments: Arguments) -> Result<(), Error> {
        // SAFETY: the caller of `add` has vouched for the constructors.
        self.pin().map(|pin| unsafe { pin.initialize(arguments) })
    }

    pub(crate) fn pin(&self) -> Result<Pin, Error> {
        let pin = self.session.link(self.unit).map_err(link_error)?;
        pin.ok_or_else(|| Error::new(ErrorKind::Link, "the module has gone with its JIT"))
    }

    /// Frees the module's names at once. Its destructors run and its memory goes when no [`Symbol`](super::Symbol) and
    /// no other module uses it any more.
    pub fn remove(self) {
        self.session.remove(self.unit);
    }

    /// Compiles these functions again, with the optimizer at `O2`, and sends all later calls to the new code. Threads
    /// may be running them meanwhile. Their addresses and the module's data stay as they are.
    ///
    /// The module must be [recompilable](super::Options::recompilable) or lazy. Returns how many functions were
    /// replaced: one that takes the address of a block is not.
    pub fn recompile(&self, functions: &[&str]) -> Result<usize, Error> {
        self.recompile_some(Some(functions))
    }

    /// As [`Module::recompile`], for every function.
    pub fn recompile_all(&self) -> Result<usize, Error> {
        self.recompile_some(None)
    }

    fn recompile_some(&self, functions: Option<&[&str]>) -> Result<usize, Error> {
        let refusal = || Error::option("only a module that was added as recompilable or lazy can be recompiled");
        let resident = self.resident.as_ref().ok_or_else(refusal)?;
        resident.recompile(self.pin()?.stubs(), functions)
    }

    /// The counters that are not zero, under the names that `-stats-json` gives them, summed over all that has been
    /// compiled so far.
    pub fn counters(&self) -> BTreeMap<String, u64> {
        lock(&self.record).statistics.rows().into_iter().map(|row| (row.key(), row.value)).collect()
    }

    /// The optimizer's remarks and the fast selector's misses so far, if the [options](super::Options::remarks) ask
    /// for them.
    pub fn remarks(&self) -> Vec<String> {
        lock(&self.record).remarks.clone()
    }

    pub fn warnings(&self) -> Vec<String> {
        lock(&self.record).warnings.clone()
    }

    /// The HTML page of `limpid explain`, for the code that the module's options give. The module must be
    /// [explainable](super::Options::explainable).
    #[cfg(feature = "explorer")]
    pub fn explain(&self) -> Result<String, Error> {
        use crate::driver::Loading;

        let refusal = || Error::option("only a module that was added as explainable can be explained");
        let (input, job) = self.explained.as_ref().ok_or_else(refusal)?;
        let loading = job.loading.map(|it| if it == Loading::Lazy { Loading::LazyAtOnce } else { it });
        let flags =
            format!("--jit -{:?}{}", job.codegen.level, if job.optimizer.is_enabled { " -optimize" } else { "" });
        let job = Job { loading, watch: Default::default(), ..job.clone() };
        crate::explorer::explain(input, "JIT module", &job, &Default::default(), &flags).map(|(page, _)| page)
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Module").field(&self.unit).finish()
    }
}

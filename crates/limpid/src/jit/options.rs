//! How the JIT compiles a module, and whom it tells.

use limpid_jit::Tools;
use limpid_observe::Topic;

use crate::driver::{Job, Loading};
use crate::{Error, OptLevel};

/// The default compiles every function at once, at `O0`, for this machine's processor.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) job: Job,
    pub(super) tools: Tools,
    pub(super) is_explainable: bool,
    is_lazy: bool,
    is_recompilable: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl Options {
    pub fn new() -> Self {
        Self::of_job(crate::Options::new().opt_level(OptLevel::O0).job)
    }

    pub(crate) fn of_job(job: Job) -> Self {
        Self { job, tools: Tools::default(), is_explainable: false, is_lazy: false, is_recompilable: false }.settled()
    }

    fn settled(mut self) -> Self {
        self.job.set_loading(match (self.is_lazy, self.is_recompilable) {
            // Only a whole module has debug info.
            (true, _) if !self.tools.debugger => Loading::Lazy,
            (false, false) => Loading::Whole,
            _ => Loading::Replaceable,
        });
        self
    }

    pub fn opt_level(self, level: OptLevel) -> Self {
        Self { job: crate::Options { job: self.job }.opt_level(level).job, ..self }
    }

    /// Whether the optimizer runs first, at the same level.
    pub fn optimize(mut self, on: bool) -> Self {
        self.job.optimizer.is_enabled = on;
        self
    }

    /// Applies one of `limpid llc`'s flags that bear on the code, such as `-mcpu=x86-64`.
    pub fn flag(mut self, flag: &str) -> Result<Self, Error> {
        crate::flags::apply_one(&mut self.job, flag)?;
        Ok(self.settled())
    }

    /// Whether each function is compiled on its first call. If that fails, the process aborts with the error.
    /// A lazy module is also [recompilable](Self::recompilable).
    pub fn lazy(self, on: bool) -> Self {
        Self { is_lazy: on, ..self }.settled()
    }

    /// Whether [`Module::recompile`](super::Module::recompile) may be used. Each call then takes one more jump, and the
    /// module's IR stays in memory.
    pub fn recompilable(self, on: bool) -> Self {
        Self { is_recompilable: on, ..self }.settled()
    }

    /// Whether gdb is told of the code: its functions, and the lines and variables that the module's debug info has.
    /// Nothing is then compiled lazily.
    pub fn debugger(mut self, on: bool) -> Self {
        self.tools.debugger = on;
        self.settled()
    }

    /// Whether each function is listed in `/tmp/perf-PID.map`, from which perf takes its name.
    pub fn perf_map(mut self, on: bool) -> Self {
        self.tools.perf_map = on;
        self
    }

    /// Whether [`Module::remarks`](super::Module::remarks) are recorded.
    pub fn remarks(mut self, on: bool) -> Self {
        self.job.watch.unfiltered.set(Topic::REMARKS | Topic::MISSES, on);
        self
    }

    /// Whether a copy of the module is kept for [`Module::explain`](super::Module::explain).
    #[cfg(feature = "explorer")]
    pub fn explainable(self, on: bool) -> Self {
        Self { is_explainable: on, ..self }
    }
}

//! The JIT.

use std::collections::BTreeMap;
use std::sync::RwLock;

use limpid::jit;
use pyo3::prelude::*;

use crate::error;

#[pyclass(frozen, module = "limpid._native")]
pub struct Jit(jit::Jit);

/// `None` once it has been removed.
#[pyclass(frozen, module = "limpid._native")]
pub struct JitModule(RwLock<Option<jit::Module>>);

/// Keeps its code in memory.
#[pyclass(frozen, module = "limpid._native")]
pub struct Symbol(jit::Symbol);

#[pymethods]
impl Jit {
    #[new]
    fn new(flags: Vec<String>, switches: BTreeMap<String, bool>) -> PyResult<Self> {
        let is_on = |name: &str| switches.get(name) == Some(&true);
        let options = jit::Options::new()
            .lazy(is_on("lazy"))
            .recompilable(is_on("recompilable"))
            .debugger(is_on("debugger"))
            .perf_map(is_on("perf_map"))
            .remarks(is_on("explain"))
            .explainable(is_on("explain"));
        let options = flags.iter().try_fold(options, |options, flag| options.flag(flag)).map_err(error)?;
        Ok(Self(jit::Jit::with_options(options)))
    }

    fn add(&self, py: Python<'_>, module: &[u8]) -> PyResult<JitModule> {
        // SAFETY: as with `ctypes`, the caller answers for the native code that it runs.
        let module = py.detach(|| unsafe { self.0.add(module) }).map_err(error)?;
        Ok(JitModule(RwLock::new(Some(module))))
    }

    fn define(&self, name: &str, address: usize) -> PyResult<()> {
        self.0.define(name, address as *const ()).map_err(error)
    }

    fn load_library(&self, path: std::path::PathBuf) -> PyResult<()> {
        // SAFETY: as above.
        unsafe { self.0.load_library(path) }.map_err(error)
    }

    fn lookup(&self, py: Python<'_>, name: &str) -> PyResult<Symbol> {
        py.detach(|| self.0.lookup(name)).map(Symbol).map_err(error)
    }
}

impl JitModule {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&jit::Module) -> Result<T, limpid::Error> + Send,
    ) -> PyResult<T> {
        py.detach(|| match &*self.0.read().map_err(error)? {
            Some(module) => work(module).map_err(error),
            None => Err(error("the module has been removed")),
        })
    }
}

#[pymethods]
impl JitModule {
    fn link(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, jit::Module::link)
    }

    fn remove(&self, py: Python<'_>) -> PyResult<()> {
        py.detach(|| {
            let module = self.0.write().map_err(error)?.take();
            module.into_iter().for_each(jit::Module::remove);
            Ok(())
        })
    }

    fn recompile(&self, py: Python<'_>, functions: Vec<String>) -> PyResult<usize> {
        let names: Vec<&str> = functions.iter().map(String::as_str).collect();
        self.with(py, |module| if names.is_empty() { module.recompile_all() } else { module.recompile(&names) })
    }

    fn counters(&self, py: Python<'_>) -> PyResult<BTreeMap<String, u64>> {
        self.with(py, |module| Ok(module.counters()))
    }

    fn remarks(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |module| Ok(module.remarks()))
    }

    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |module| Ok(module.warnings()))
    }

    fn explain(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, jit::Module::explain)
    }
}

#[pymethods]
impl Symbol {
    #[getter]
    fn address(&self) -> usize {
        self.0.address() as usize
    }
}

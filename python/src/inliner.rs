//! The inliner and its updater.

use std::collections::HashMap;

use limpid_ir::GlobalId;
use limpid_properties::Set;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

use crate::error;
use crate::tables::{Columns, Limits, thresholds};

/// A direct call of a function that has a body.
#[pyclass(frozen, module = "limpid")]
pub struct CallSite {
    site: limpid_properties::CallSite,
    #[pyo3(get)]
    caller: String,
    #[pyo3(get)]
    callee: String,
}

#[pymethods]
impl CallSite {
    fn __repr__(&self) -> String {
        format!("<CallSite {} of {:?} in {:?}>", self.site.call.0, self.callee, self.caller)
    }
}

#[pyclass(module = "limpid._native")]
pub struct Inliner {
    inliner: limpid_properties::Inliner,
    functions: HashMap<String, GlobalId>,
}

impl Inliner {
    fn name(&self, function: GlobalId) -> String {
        String::from_utf8_lossy(self.inliner.module().name(function)).into_owned()
    }

    fn function(&self, name: &str) -> PyResult<GlobalId> {
        self.functions.get(name).copied().ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }
}

#[pymethods]
impl Inliner {
    #[new]
    fn new(py: Python<'_>, module: &[u8], limits: Limits) -> PyResult<Self> {
        let open = || limpid_properties::Inliner::new(limpid_reader::read(module)?, thresholds(limits));
        let mut this = Inliner { inliner: py.detach(open).map_err(error)?, functions: HashMap::new() };
        this.functions = this.inliner.module().definitions().map(|function| (this.name(function), function)).collect();
        Ok(this)
    }

    fn call_sites(&self, caller: Option<&str>) -> PyResult<Vec<CallSite>> {
        let callers: Vec<GlobalId> = match caller {
            Some(name) => vec![self.function(name)?],
            None => self.inliner.module().definitions().collect(),
        };
        let sites = callers.into_iter().flat_map(|caller| self.inliner.call_sites(caller));
        Ok(sites
            .map(|site| CallSite { site, caller: self.name(site.caller), callee: self.name(site.callee) })
            .collect())
    }

    fn refusal(&self, site: &CallSite) -> Option<&'static str> {
        self.inliner.check(site.site).err().map(|refusal| refusal.0)
    }

    fn inline(&mut self, py: Python<'_>, site: &CallSite) -> PyResult<()> {
        py.detach(|| self.inliner.inline(site.site)).map_err(error)
    }

    fn inline_small_callees(&mut self, py: Python<'_>, max_size: usize) -> usize {
        py.detach(|| self.inliner.inline_small_callees(max_size))
    }

    /// The value of every column.
    fn values(&mut self, py: Python<'_>, function: &str) -> PyResult<Vec<u32>> {
        let function = self.function(function)?;
        Ok(py.detach(|| self.inliner.properties(function)).map_or_else(Vec::new, |counts| counts.0.to_vec()))
    }

    fn columns(&mut self, py: Python<'_>, name: String, detailed: bool, extended: bool) -> Columns {
        let set = Set::new(detailed, extended);
        let mut columns = Columns::new(set);
        py.detach(|| columns.add(name, &self.inliner.rows(set)));
        columns
    }

    fn to_text(&self, py: Python<'_>) -> String {
        py.detach(|| self.inliner.to_text())
    }
}

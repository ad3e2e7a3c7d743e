//! `limpid._native`: plain values in and out. The Python beside it makes Arrow tables of them, and is the interface.
//!
//! Every function that does real work releases the GIL meanwhile.

mod inliner;
#[cfg(all(target_os = "linux", target_env = "gnu", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod jit;
mod tables;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

pyo3::create_exception!(limpid, Error, PyValueError, "A module is not valid, or what was asked cannot be done to it.");

fn error(cause: impl ToString) -> PyErr {
    Error::new_err(cause.to_string())
}

/// `flags` are spelled as for `limpid llc`.
#[pyfunction]
fn compile<'py>(py: Python<'py>, module: &[u8], flags: Vec<String>) -> PyResult<(Bound<'py, PyBytes>, Vec<String>)> {
    let options = flags.iter().try_fold(limpid::Options::new(), |options, flag| options.flag(flag)).map_err(error)?;
    let output = py.detach(|| limpid::compile(module, &options)).map_err(error)?;
    Ok((PyBytes::new(py, &output.bytes), output.warnings))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("Error", module.py().get_type::<Error>())?;
    module.add("FORMAT_VERSION", limpid_properties::table::FORMAT_VERSION)?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(compile, module)?)?;
    module.add_function(wrap_pyfunction!(tables::analyse, module)?)?;
    module.add_function(wrap_pyfunction!(tables::columns, module)?)?;
    #[cfg(all(target_os = "linux", target_env = "gnu", any(target_arch = "x86_64", target_arch = "aarch64")))]
    module.add_class::<jit::Jit>()?;
    module.add_class::<inliner::CallSite>()?;
    module.add_class::<inliner::Inliner>()
}

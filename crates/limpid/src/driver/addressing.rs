//! Settles where data lies and how code reaches it: the data layout, the code model and the kind of thread-locals.

use limpid_ir::{Module, Type};
use limpid_object::Machine;
use limpid_target::Options;

use super::{CodeModel, Job};
use crate::{Error, ErrorKind};

/// The values of the module flag `Code Model`.
const SMALL: u64 = 1;
const MEDIUM: u64 = 3;

/// The first API level at which Android's loader has ELF's thread-locals.
const ANDROID_WITH_TLS: u32 = 29;

fn unsupported(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}

pub fn resolve(job: &Job, module: &Module, triple: &str, options: &mut Options) -> Result<(), Error> {
    check_layout(module)?;
    options.large_data_threshold = large_data_threshold(job, module, options.machine)?;
    options.emulated_tls = job.emulated_tls.unwrap_or_else(|| triple.split('-').any(emulates_tls));
    options.tls_descriptors = job.tls_descriptors.unwrap_or_else(|| triple.contains("-fuchsia"));
    Ok(())
}

/// Types have the module's alignments. Its byte order and pointer sizes must be the target's.
fn check_layout(module: &Module) -> Result<(), Error> {
    let types = &module.types;
    let scalars =
        [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::HALF, Type::FLOAT, Type::DOUBLE, Type::PTR];
    let need = if types.data_layout().is_foreign() {
        "little-endian IR with 64-bit pointers"
    } else if scalars.iter().any(|&ty| types.alloc_size(ty) != types.store_size(ty)) {
        "scalars that are aligned to at most their size"
    } else {
        return Ok(());
    };
    let layout = String::from_utf8_lossy(module.text(module.data_layout));
    Err(unsupported(format!("the data layout {layout:?} is another target's: limpid needs {need}")))
}

fn large_data_threshold(job: &Job, module: &Module, machine: Machine) -> Result<Option<u64>, Error> {
    let model = match (job.code_model, module.int_flag("Code Model")) {
        (_, Some(model)) if model != SMALL && model != MEDIUM => {
            return Err(unsupported(
                "the module asks for a code model other than small or medium, which is not supported",
            ));
        }
        (Some(model), _) => model,
        (None, Some(MEDIUM)) => CodeModel::Medium,
        (None, _) => CodeModel::Small,
    };
    match (model, machine) {
        (CodeModel::Small, _) => Ok(None),
        (CodeModel::Medium, Machine::X86_64) => {
            Ok(job.large_data_threshold.or(module.int_flag("Large Data Threshold")).or(Some(0)))
        }
        (CodeModel::Medium, _) => Err(unsupported("only x86-64 has a medium code model")),
    }
}

/// Whether a part of a triple names a system whose loader has no thread-locals.
fn emulates_tls(part: &str) -> bool {
    match part.strip_prefix("android") {
        Some(version) => version.split('.').next().and_then(|it| it.parse().ok()).unwrap_or(0) < ANDROID_WITH_TLS,
        None => ["openbsd", "ohos", "liteos"].iter().any(|name| part.starts_with(name)),
    }
}

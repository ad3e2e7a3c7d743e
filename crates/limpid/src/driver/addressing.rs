//! Settles where data lies and how code reaches it: the data layout and the code model.

use limpid_ir::{Module, Type};
use limpid_platform::Arch;
use limpid_target::Options;

use super::{CodeModel, Job};
use crate::{Error, ErrorKind};

/// The values of the module flag `Code Model`.
const SMALL: u64 = 1;
const MEDIUM: u64 = 3;

fn unsupported(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}

pub fn resolve(job: &Job, module: &Module, options: &mut Options) -> Result<(), Error> {
    check_layout(module)?;
    options.large_data_threshold = large_data_threshold(job, module, options.platform.arch)?;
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

fn large_data_threshold(job: &Job, module: &Module, arch: Arch) -> Result<Option<u64>, Error> {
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
    match (model, arch) {
        (CodeModel::Small, _) => Ok(None),
        (CodeModel::Medium, Arch::X86_64) => {
            Ok(job.large_data_threshold.or(module.int_flag("Large Data Threshold")).or(Some(0)))
        }
        (CodeModel::Medium, _) => Err(unsupported("only x86-64 has a medium code model")),
    }
}

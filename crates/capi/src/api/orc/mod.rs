//! Orc.h, on the sessions of `limpid_jit`.
//!
//! One [`Jit`] is the LLJIT, its execution session and each of its layers. All work happens on the thread that looks a
//! symbol up, which waits for whatever a client does asynchronously.

mod dylibs;
mod generators;
pub mod layers;
mod lazy;
mod machines;
mod modules;
mod responsibilities;
mod session;
pub mod symbols;
mod units;

use std::sync::Arc;

use limpid_jit::Error;

pub use dylibs::{LLVMOrcJITDylibRef, LLVMOrcResourceTrackerRef};
pub use layers::{LLVMOrcIRTransformLayerRef, LLVMOrcObjectLayerRef, LLVMOrcObjectTransformLayerRef};
pub use machines::LLVMOrcJITTargetMachineBuilderRef;
pub use modules::{LLVMOrcThreadSafeModuleRef, declaration_of, symbol_name};
pub use session::{Jit, LLVMOrcExecutionSessionRef};
pub use symbols::{LLVMOrcExecutorAddress, LLVMOrcSymbolStringPoolEntryRef};
pub use units::Disposable;

pub fn client_error(text: String) -> Error {
    Error::Client(Arc::from(Box::<dyn std::error::Error + Send + Sync>::from(text)))
}

/// In LLVM's words where clients may look for them.
fn describe(error: Error) -> String {
    let shown = |name: &[u8]| {
        String::from_utf8_lossy(name.strip_prefix(limpid_jit::THREAD_LOCAL_PREFIX).unwrap_or(name)).into_owned()
    };
    match error {
        Error::Unresolved(names) => {
            format!("Symbols not found: [ {} ]", names.iter().map(|name| shown(name)).collect::<Vec<_>>().join(", "))
        }
        Error::Duplicate(name) => format!("Duplicate definition of symbol '{}'", shown(&name)),
        other => other.to_string(),
    }
}

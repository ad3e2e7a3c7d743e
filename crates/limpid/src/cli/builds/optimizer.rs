//! Whose optimizer a module of a build gets. Ours takes the front end's IR before any pass, so whatever only LLVM's
//! passes do must be noticed: here in the IR, and by `flags` and `cargo::invocation` on the command line.

use limpid_ir::{Detail, Function, Intrinsic, Scope};

use super::setting;
use crate::Error;
use crate::driver::{Source, guarded};

const OPTIMIZER: &str = "LIMPID_OPTIMIZER";

/// The families of intrinsics that LLVM's passes lower.
const LOWERED: [&str; 9] = [
    "llvm.coro.",
    "llvm.matrix.",
    "llvm.instrprof.",
    "llvm.type.",
    "llvm.public.type.",
    "llvm.alloc.token.",
    "llvm.allow.",
    "llvm.objc.",
    "llvm.experimental.widenable.",
];
/// The attributes that ask LLVM's passes to instrument a function.
const INSTRUMENTED: [&str; 2] = ["instrument-function-entry", "instrument-function-exit"];

/// Whether the environment leaves the optimizing to limpid.
pub fn is_ours() -> Result<bool, Error> {
    match setting(OPTIMIZER) {
        Some(name) if name == "llvm" => Ok(false),
        Some(name) if name != "limpid" => {
            Err(Error::option(format!("{OPTIMIZER} is {name:?}, but must be limpid or llvm")))
        }
        _ => Ok(true),
    }
}

/// Whether a module from before any pass has something that only LLVM's passes handle.
pub fn needs_llvm(source: &Source) -> Result<bool, Error> {
    let module = source.module();
    let declares = |start: &str| module.globals.keys().any(|id| module.name(id).starts_with(start.as_bytes()));
    let is_instrumented = |id| {
        let attrs = module.attributes.list(module.function(id).attrs).function();
        INSTRUMENTED.iter().any(|name| attrs.string(name).is_some())
    };
    Ok(LOWERED.into_iter().any(declares)
        || module.definitions().any(is_instrumented)
        || declares("llvm.objectsize.") && guarded(|| asks_for_dynamic_size(source))?)
}

/// `_FORTIFY_SOURCE=3` checks against sizes that are computed at run time. LLVM follows more pointers for those.
fn asks_for_dynamic_size(source: &Source) -> Result<bool, Error> {
    let mut decoder = source.decoder(Detail::default());
    let mut function = Function::default();
    for id in source.module().definitions() {
        decoder.decode(id, &mut function).map_err(Error::reading)?;
        let scope = Scope::new(source.module(), &function);
        let calls = function.body().filter(|&inst| function[inst].opcode.is_call()).map(|inst| scope.call(inst));
        let mut sizes = calls.filter(|call| call.intrinsic() == Some(Intrinsic::ObjectSize));
        if sizes.any(|call| call.args().get(3).is_some_and(|&is_dynamic| scope.as_int(is_dynamic) != Some(0))) {
            return Ok(true);
        }
    }
    Ok(false)
}

//! The writer of bitcode, in the format of LLVM 22.
//!
//! Types, attributes, constants and metadata are numbered in the order of their first use, never by their handles, and
//! only what is reachable is written. So the bytes do not depend on which thread added what to the module's tables.
//! The module and its bodies are taken to have passed the verifier.
//!
//! Internal to limpid: this interface changes without notice.

mod abbreviations;
mod attributes;
mod body;
mod constants;
mod fields;
mod globals;
mod metadata;
mod module;
mod numbering;
mod stream;
mod types;

use limpid_ir::{BodyDecoder, Function, GlobalId, Invalid, Module};

/// A whole module. `decoder` should decode [`Detail::ALL`](limpid_ir::Detail::ALL).
pub fn module<E: From<Invalid>>(module: &Module, decoder: &mut dyn BodyDecoder<Error = E>) -> Result<Vec<u8>, E> {
    let mut bodies = Vec::new();
    let mut function = Function::default();
    for id in module.definitions() {
        decoder.decode(id, &mut function)?;
        bodies.push(function.clone());
    }
    Ok(part(module, &|_| true, &bodies)?)
}

/// The globals for which `keeps` is true. `bodies` has the body of each function among them that has one, in any order.
///
/// Where metadata names a global that is left out it gets null, and a debug record gets poison, as when LLVM deletes
/// one. It is an error for anything else to name one.
pub fn part<'a>(
    module: &'a Module,
    keeps: &dyn Fn(GlobalId) -> bool,
    bodies: impl IntoIterator<Item = &'a Function>,
) -> Result<Vec<u8>, Invalid> {
    let globals = globals::in_file_order(module, keeps);
    let mut bodies: Vec<&Function> = bodies.into_iter().filter(|body| keeps(body.id)).collect();
    bodies.sort_by_key(|body| body.id);
    let definitions = module.definitions().filter(|&id| keeps(id));
    assert!(definitions.eq(bodies.iter().map(|body| body.id)), "each definition has one body");
    module::write(module, &globals, &bodies)
}

//! Processor features that are more than a permission to use some instructions.
//!
//! Ignoring a permission only costs speed. Ignoring a demand, such as for retpolines or for leaving a register alone,
//! would give a program other than the one that was asked for, so a demand that is not implemented is refused.

use std::collections::BTreeSet;

use limpid_codegen::Options;
use limpid_ir::Module;
use limpid_object::Machine;

use crate::{Error, ErrorKind};

/// Whole entries of a feature list, or with a final dash, the start of some.
const DEMANDS: &[&str] = &[
    "+soft-float",
    "+retpoline",
    "+retpoline-",
    "+lvi-",
    "+seses",
    "+harden-sls-",
    "+reserve-",
    "+call-saved-",
    "+execute-only",
    "-sse",
    "-sse2",
    "-fp-armv8",
];

pub fn check(module: &Module, options: &Options, warnings: &mut Vec<String>) -> Result<(), Error> {
    refuse_demands(&options.features)?;
    let mut seen = BTreeSet::new();
    for id in module.definitions().filter(|&id| module[id].is_emitted()) {
        let attrs = module.attributes.list(module.function(id).attrs);
        if seen.insert(attrs.function_id()) {
            let list = String::from_utf8_lossy(attrs.function().string("target-features").unwrap_or_default());
            refuse_demands(&list).map_err(|error| error.in_function(module.name(id)))?;
        }
    }
    if options.machine == Machine::X86_64 {
        let none = limpid_x86::isa::Features::empty();
        let is_unknown = |entry: &&str| none.with_changes(entry.as_bytes()) == none;
        let unknown: Vec<&str> =
            options.features.split(',').filter(|it| it.starts_with('+')).filter(is_unknown).collect();
        if !unknown.is_empty() {
            warnings.push(format!("ignoring features that are unknown or never used: {}", unknown.join(",")));
        }
    }
    Ok(())
}

fn refuse_demands(list: &str) -> Result<(), Error> {
    let is_demand = |entry: &&str| DEMANDS.iter().any(|it| entry == it || it.ends_with('-') && entry.starts_with(it));
    match list.split(',').find(is_demand) {
        Some(entry) => Err(Error::new(ErrorKind::Unsupported, format!("not supported: the target feature {entry}"))),
        None => Ok(()),
    }
}

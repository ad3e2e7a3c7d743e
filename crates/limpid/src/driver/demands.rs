//! What flags, attributes and module flags demand of the code, beyond what its instructions say.
//!
//! Ignoring a permission, such as to use some instructions, only costs speed. Ignoring a demand, such as for tracing
//! sleds or retpolines, would give a program other than the one asked for, so one that is not implemented is refused.

use std::collections::BTreeSet;

use limpid_codegen::Options;
use limpid_ir::{AttrKind, AttrSet, Module};
use limpid_object::Machine;

use crate::{Error, ErrorKind};

/// Whole entries of a feature list, or with a final dash, the start of some.
const FEATURES: &[&str] = &[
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

/// Function attributes, each with the flag of clang's that adds it.
const ATTRIBUTES: &[(&str, &str)] = &[
    ("fentry-call", "-mfentry"),
    ("function-instrument", "-fxray-instrument"),
    ("xray-instruction-threshold", "-fxray-instrument"),
    ("patchable-function", "-fms-hotpatch"),
    ("patchable-function-entry", "-fpatchable-function-entry"),
    ("patchable-function-prefix", "-fpatchable-function-entry"),
    ("zero-call-used-regs", "-fzero-call-used-regs"),
    ("split-stack", "-fsplit-stack"),
    ("use-soft-float", "-msoft-float"),
    ("no_caller_saved_registers", "the attribute no_caller_saved_registers"),
    ("sign-return-address-key", "-mbranch-protection=pac-ret+b-key"),
    ("branch-protection-pauth-lr", "-mbranch-protection=pac-ret+pc"),
    ("ptrauth-returns", "-fptrauth-returns"),
    ("ptrauth-indirect-gotos", "-fptrauth-indirect-gotos"),
];

const KEYWORD_ATTRIBUTES: &[(AttrKind, &str, &str)] = &[
    (AttrKind::FnRetThunkExtern, "fn_ret_thunk_extern", "-mfunction-return"),
    (AttrKind::SafeStack, "safestack", "-fsanitize=safe-stack"),
    (AttrKind::ShadowCallStack, "shadowcallstack", "-fsanitize=shadow-call-stack"),
    (AttrKind::SpeculativeLoadHardening, "speculative_load_hardening", "-mspeculative-load-hardening"),
];

/// The values with which an attribute asks for nothing.
const OFF: &[&[u8]] = &[b"false", b"0", b"none", b"skip", b"xray-never", b"a_key"];

const MODULE_FLAGS: &[(&str, &str)] = &[
    ("stack-protector-guard", "-mstack-protector-guard"),
    ("stack-protector-guard-reg", "-mstack-protector-guard-reg"),
    ("stack-protector-guard-offset", "-mstack-protector-guard-offset"),
    ("stack-protector-guard-symbol", "-mstack-protector-guard-symbol"),
    ("override-stack-alignment", "-mstack-alignment"),
    ("kcfi", "-fsanitize=kcfi"),
    ("sign-return-address-with-bkey", "-mbranch-protection=pac-ret+b-key"),
    ("branch-protection-pauth-lr", "-mbranch-protection=pac-ret+pc"),
];

pub fn check(module: &Module, options: &Options, warnings: &mut Vec<String>) -> Result<(), Error> {
    check_features(&options.features)?;
    check_module_flags(module, options.machine)?;
    let mut seen = BTreeSet::new();
    for id in module.definitions().filter(|&id| module[id].is_emitted()) {
        let attrs = module.attributes.list(module.function(id).attrs);
        if seen.insert(attrs.function_id()) {
            check_attributes(attrs.function()).map_err(|error| error.in_function(module.name(id)))?;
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

fn refusal(kind: &str, name: &str, source: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("not supported: the {kind} {name}, which comes from {source}"))
}

fn check_module_flags(module: &Module, machine: Machine) -> Result<(), Error> {
    let usual_guard: &[u8] = if machine == Machine::X86_64 { b"tls" } else { b"global" };
    for &(name, source) in MODULE_FLAGS {
        let Some(value) = module.metadata.module_flag(name) else { continue };
        let is_usual = match name {
            "stack-protector-guard" => value.as_string() == Some(usual_guard),
            "stack-protector-guard-offset" => machine == Machine::X86_64 && module.metadata_int(value) == Some(0x28),
            "override-stack-alignment" => matches!(module.metadata_int(value), Some(0 | 16)),
            _ => module.metadata_int(value) == Some(0),
        };
        if !is_usual {
            return Err(refusal("module flag", name, source));
        }
    }
    Ok(())
}

fn check_attributes(attrs: &AttrSet) -> Result<(), Error> {
    let strings =
        ATTRIBUTES.iter().copied().filter(|(name, _)| attrs.string(name).is_some_and(|it| !OFF.contains(&it)));
    let keywords = KEYWORD_ATTRIBUTES.iter().filter(|row| attrs.has(row.0)).map(|&(_, name, source)| (name, source));
    match strings.chain(keywords).next() {
        Some((name, source)) => Err(refusal("attribute", name, source)),
        None => check_features(&String::from_utf8_lossy(attrs.string("target-features").unwrap_or_default())),
    }
}

fn check_features(list: &str) -> Result<(), Error> {
    let is_demand = |entry: &&str| FEATURES.iter().any(|it| entry == it || it.ends_with('-') && entry.starts_with(it));
    // No code uses `x18`.
    match list.split(',').filter(|&entry| entry != "+reserve-x18").find(is_demand) {
        Some(entry) => Err(Error::new(ErrorKind::Unsupported, format!("not supported: the target feature {entry}"))),
        None => Ok(()),
    }
}

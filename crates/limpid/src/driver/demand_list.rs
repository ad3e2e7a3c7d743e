//! `-print-demands`: what limpid does with each name that a module's triple, flags and attributes hold.

use std::collections::BTreeSet;

use limpid_ir::AttrSet;
use limpid_platform::Component;
use limpid_target::demands::{ATTRIBUTES, CALLEE_ATTRIBUTES, MODULE_FLAGS, NAMED_METADATA, Verdict};

use super::demands::{feature_table, feature_verdict, features, module_flags, name_and_value};
use super::{Job, Source, target};

/// A line for each, sorted. It is made before anything is refused, so that it shows every refusal at once.
pub fn list_demands(source: &Source, job: &Job) -> String {
    let module = source.module();
    let mut lines = BTreeSet::new();
    let mut add = |kind: &str, name: &[u8], value: &[u8], verdict: Option<Verdict>| {
        let outcome = match verdict {
            Some(verdict) if let Some(source) = verdict.refusal(value) => format!("refused; it comes from {source}"),
            Some(Verdict::Ignored(reason)) => format!("ignored; {reason}"),
            Some(_) => "honoured".to_owned(),
            None => "ignored; LLVM's back end does not know it either".to_owned(),
        };
        lines.insert(format!("{kind} {}: {outcome}\n", name.escape_ascii()));
    };
    for (text, component) in Component::of_triple(&target::triple(job, module)) {
        match component {
            Some(it) => add(
                it.kind.noun(),
                it.name.as_bytes(),
                b"",
                Some(it.refusal().map_or(Verdict::Honoured, Verdict::Refused)),
            ),
            None => add("system", text.as_bytes(), b"", Some(Verdict::Refused("a triple that limpid does not know"))),
        }
    }
    for (key, value) in module_flags(module) {
        add(MODULE_FLAGS.kind, key, &value, MODULE_FLAGS.verdict(key));
    }
    for named in &module.metadata.named {
        add(NAMED_METADATA.kind, &named.name, b"", NAMED_METADATA.verdict(&named.name));
    }
    let attributes: BTreeSet<_> = module.attributes.sets().flat_map(AttrSet::attrs).map(name_and_value).collect();
    for &(name, value) in &attributes {
        let row = if name.starts_with(b"no-builtin-") { b"no-builtins" } else { name };
        add(ATTRIBUTES.kind, name, value, ATTRIBUTES.verdict(row).or_else(|| CALLEE_ATTRIBUTES.verdict(row)));
    }
    if let Some(arch) = target::arch(job, module) {
        let lists =
            attributes.iter().filter(|attribute| attribute.0 == b"target-features").map(|attribute| attribute.1);
        for (sign, name) in lists.chain([job.codegen.features.as_bytes()]).flat_map(features) {
            add(feature_table(arch).kind, &[&[sign], name].concat(), b"", feature_verdict(arch, sign, name));
        }
    }
    lines.into_iter().collect()
}

//! Refuses what a module or a flag demands and limpid cannot do, by the tables of [`limpid_target::demands`].
//!
//! Only the entries that can refuse are looked for, once for each distinct set of attributes.

use std::borrow::Cow;
use std::sync::LazyLock;

use limpid_ir::{Attr, AttrSet, GlobalId, Module, Scope};
use limpid_platform::Arch;
use limpid_target::Options;
use limpid_target::demands::{
    ATTACHMENTS, ATTRIBUTES, CALLEE_ATTRIBUTES, MODULE_FLAGS, NAMED_METADATA, Table, Verdict,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Error, ErrorKind};

/// The bit of a variable's `sanitizer_bits` for `sanitize_memtag`.
const TAGGED: u8 = 1 << 2;

/// The entries of a table that can refuse.
struct Refusals {
    kind: &'static str,
    verdicts: FxHashMap<&'static [u8], Verdict>,
}

/// They are made once, since a JIT's modules take less time to compile than this does.
static OF_MODULES: LazyLock<[Refusals; 3]> =
    LazyLock::new(|| [&ATTRIBUTES, &MODULE_FLAGS, &NAMED_METADATA].map(Refusals::of));
static OF_FEATURES: LazyLock<[Refusals; Arch::ALL.len()]> =
    LazyLock::new(|| Arch::ALL.map(feature_table).map(Refusals::of));
static OF_CALLEES: LazyLock<Refusals> = LazyLock::new(|| Refusals::of(&CALLEE_ATTRIBUTES));
static OF_ATTACHMENTS: LazyLock<Refusals> = LazyLock::new(|| Refusals::of(&ATTACHMENTS));

impl Refusals {
    fn of(table: &Table) -> Refusals {
        let verdicts = table.refusing().map(|(name, verdict)| (name.as_bytes(), verdict)).collect();
        Refusals { kind: table.kind, verdicts }
    }

    fn check(&self, name: &[u8], value: &[u8]) -> Result<(), Error> {
        match self.verdicts.get(name).and_then(|verdict| verdict.refusal(value)) {
            Some(source) => Err(refusal(self.kind, name, source)),
            None => Ok(()),
        }
    }

    fn check_attributes(&self, attrs: &AttrSet) -> Result<(), Error> {
        attrs.attrs().iter().map(name_and_value).try_for_each(|(name, value)| self.check(name, value))
    }

    /// Of the entries about one feature, the last counts.
    fn check_features(&self, lists: [&[u8]; 2]) -> Result<(), Error> {
        let mut seen = FxHashSet::default();
        let entries = lists.into_iter().flat_map(features).rev().filter(|&(_, name)| seen.insert(name));
        let mut signed = Vec::new();
        for (sign, name) in entries {
            signed.clear();
            signed.push(sign);
            signed.extend_from_slice(name);
            self.check(&signed, b"")?;
        }
        Ok(())
    }
}

fn refusal(kind: &str, name: &[u8], source: &str) -> Error {
    let name = name.escape_ascii();
    Error::new(ErrorKind::Unsupported, format!("not supported: the {kind} {name}, which comes from {source}"))
}

pub(super) fn name_and_value(attr: &Attr) -> (&[u8], &[u8]) {
    match attr {
        Attr::String(name, value) => (name, value),
        _ => (attr.kind().map_or("", |kind| kind.spelling()).as_bytes(), b""),
    }
}

/// The sign and the name of each entry of a list such as `+avx2,-fma`.
pub(super) fn features(list: &[u8]) -> impl DoubleEndedIterator<Item = (u8, &[u8])> {
    list.split(|&byte| byte == b',').filter_map(|entry| match entry {
        [] => None,
        [sign @ (b'+' | b'-'), name @ ..] => Some((*sign, name)),
        name => Some((b'+', name)),
    })
}

pub(super) fn feature_table(arch: Arch) -> &'static Table {
    match arch {
        Arch::X86_64 => &limpid_x86::isa::FEATURE_DEMANDS,
        Arch::AArch64 => &limpid_aarch64::isa::FEATURE_DEMANDS,
    }
}

/// The verdict on one entry of a list of features.
pub(super) fn feature_verdict(arch: Arch, sign: u8, name: &[u8]) -> Option<Verdict> {
    let is_about = |entry: &(&str, Verdict)| entry.0.trim_start_matches(['+', '-']).as_bytes() == name;
    let (entry, verdict) = feature_table(arch).entries().find(is_about)?;
    Some(if entry.len() > name.len() && entry.as_bytes()[0] != sign { Verdict::Honoured } else { verdict })
}

/// Each module flag's key, and its value if that is a string or a number.
pub(super) fn module_flags(module: &Module) -> impl Iterator<Item = (&[u8], Cow<'_, [u8]>)> {
    module.metadata.named("llvm.module.flags").filter_map(|flag| {
        let key = flag.element(1)?.as_string()?;
        let value = flag.element(2)?;
        let number = module.metadata_int(value).map(|number| number.to_string().into_bytes().into());
        Some((key, number.unwrap_or(value.as_string().unwrap_or_default().into())))
    })
}

/// Checks all but the bodies, and the attributes of calls.
pub fn check(module: &Module, options: &Options, warnings: &mut Vec<String>) -> Result<(), Error> {
    let [attributes, flags, named] = &*OF_MODULES;
    let features = &OF_FEATURES[options.platform.arch as usize];
    features.check_features([b"", options.features.as_bytes()])?;
    module_flags(module).try_for_each(|(key, value)| flags.check(key, &value))?;
    module.metadata.named.iter().filter(|it| !it.nodes.is_empty()).try_for_each(|it| named.check(&it.name, b""))?;
    let mut seen_sets = FxHashSet::default();
    let mut seen_features = FxHashSet::default();
    for (id, global) in module.globals.iter().filter(|(_, global)| global.is_emitted()) {
        check_global(module, id)?;
        let Some(function) = global.as_function() else { continue };
        let attrs = module.attributes.list(function.attrs);
        if seen_sets.insert(attrs.function_id()) {
            let in_function = |error: Error| error.in_function(module.name(id));
            attributes.check_attributes(attrs.function()).map_err(in_function)?;
            let own = attrs.function().string("target-features").unwrap_or_default();
            if seen_features.insert(own) {
                features.check_features([own, options.features.as_bytes()]).map_err(in_function)?;
            }
        }
    }
    warn_of_idle_features(options, warnings);
    Ok(())
}

#[inline]
fn check_global(module: &Module, id: GlobalId) -> Result<(), Error> {
    if !module.text(module[id].partition).is_empty() {
        return Err(refusal("partition of", module.name(id), "-fsymbol-partition"));
    }
    if module[id].as_variable().is_some_and(|variable| variable.sanitizer_bits & TAGGED != 0) {
        return Err(refusal("memory tag of", module.name(id), "-fsanitize=memtag-globals"));
    }
    Ok(())
}

fn warn_of_idle_features(options: &Options, warnings: &mut Vec<String>) {
    let none = limpid_x86::isa::Features::empty();
    let is_idle = |&(sign, name): &(u8, &[u8])| match options.platform.arch {
        Arch::X86_64 if sign == b'+' => none.with_changes(name) == none,
        arch => feature_verdict(arch, sign, name).is_none(),
    };
    let idle = features(options.features.as_bytes()).filter(is_idle);
    let idle: Vec<String> = idle.map(|(sign, name)| format!("{}{}", char::from(sign), name.escape_ascii())).collect();
    if !idle.is_empty() {
        warnings.push(format!("ignoring features that are unknown or never used: {}", idle.join(",")));
    }
}

/// Checks the attributes of declarations and calls. It comes last, since textual bodies add their own as they are read.
pub fn check_callees(module: &Module) -> Result<(), Error> {
    let refusals = &*OF_CALLEES;
    let attrs = module.attributes.sets().flat_map(AttrSet::attrs).filter(|attr| attr.kind().is_none());
    // The order of the sets must not choose the error.
    let first = attrs.map(name_and_value).filter(|&(name, value)| refusals.check(name, value).is_err()).min();
    first.map_or(Ok(()), |(name, value)| refusals.check(name, value))
}

/// Checks the attachments of compiled functions.
#[derive(Default)]
pub struct AttachmentKinds {
    /// The kinds that are known to be harmless, by their numbers in one module.
    allowed: Vec<bool>,
}

impl AttachmentKinds {
    /// Gives the words of the function's `!func_sanitize`, if it has that.
    #[inline]
    pub fn check(&mut self, Scope { module, function }: Scope) -> Result<Option<[u32; 2]>, Error> {
        let own = function.own_attachments.iter().map(|attachment| attachment.0);
        for kind in own.chain(function.attachments.iter().map(|attachment| attachment.kind)) {
            if self.allowed.get(kind as usize) != Some(&true) {
                OF_ATTACHMENTS.check(module.metadata.kind_name(kind), b"")?;
                self.allowed.resize(self.allowed.len().max(kind as usize + 1), false);
                self.allowed[kind as usize] = true;
            }
        }
        let is_signature = |kind| module.metadata.kind_name(kind) == b"func_sanitize";
        let Some(&(_, node)) = function.own_attachments.iter().find(|it| is_signature(it.0)) else {
            return Ok(None);
        };
        let word = |index| module.metadata_int(module.metadata.node(node).element(index)?);
        match [word(0), word(1)] {
            [Some(magic), Some(hash)] => Ok(Some([magic as u32, hash as u32])),
            _ => Err(refusal("old form of", b"!func_sanitize", "-fsanitize=function before clang 17")),
        }
    }
}

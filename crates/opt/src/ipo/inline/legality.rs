//! Whether a call may be inlined without changing what the program does, and what the caller then takes on.

use limpid_ir::{
    Attr, AttrKind, AttrSet, AttrSetId, GlobalId, Inst, InstFlags, Intrinsic, Module, Opcode, Scope, TailKind, Type,
};
use rustc_hash::FxHashMap;

use crate::body::{Body, Properties, Stored};

type Verdict<T = ()> = Result<T, &'static str>;

fn first_of(reasons: &[(bool, &'static str)]) -> Verdict {
    reasons.iter().find(|reason| reason.0).map_or(Ok(()), |reason| Err(reason.1))
}

/// What holds for a callee, whoever calls it.
pub(crate) struct Callee {
    pub(super) properties: Properties,
    refusal: Verdict,
    /// The type of its landing pads.
    exception_type: Option<Type>,
    /// Whether it passes or returns vectors in a way that depends on the caller's features.
    passes_wide_vectors: bool,
    is_recursive: bool,
    pub(super) has_dynamic_allocas: bool,
    pub(super) has_cycles: bool,
    pub(super) is_vector_heavy: bool,
    pub(super) stack_bytes: u64,
    pub(super) copied: u64,
}

impl Callee {
    fn of(module: &Module, stored: &Stored) -> Callee {
        let (function, scope) = (&stored.function, Scope::new(module, &stored.function));
        let (attrs, types) = (scope.attrs(), scope.types());
        let special = AttrKind::InAlloca.bit() | AttrKind::Preallocated.bit() | AttrKind::SwiftError.bit();
        let refusal = first_of(&[
            (!stored.is_canonical, "the optimizer leaves the callee as it is"),
            (!stored.labels.is_empty(), "blockaddress used"),
            (attrs.function().has(AttrKind::ReturnsTwice), "returns twice"),
            (attrs.value_kinds() & special != 0, "an argument is inalloca, preallocated or swifterror"),
            (scope.decl().prologue.is_some(), "the callee has prologue data"),
        ]);
        let mut callee = Callee {
            properties: Properties::of(function),
            refusal,
            exception_type: None,
            passes_wide_vectors: false,
            is_recursive: false,
            has_dynamic_allocas: false,
            has_cycles: function.blocks().any(|block| function.successors(block).any(|to| to <= block)),
            is_vector_heavy: false,
            stack_bytes: 0,
            copied: 0,
        };
        let mut vectors = 0;
        for inst in function.body() {
            let data = &function[inst];
            vectors += usize::from(data.ty.0 > Type::X86_AMX.0 && types.is_vector(data.ty));
            match data.opcode {
                Opcode::IndirectBr => callee.refusal = Err("contains indirect branches"),
                Opcode::LandingPad => callee.exception_type = Some(data.ty),
                Opcode::Alloca => {
                    match scope.as_int(function.operands(inst)[0]).filter(|_| inst.0 < function.block_ends[0]) {
                        Some(count) => {
                            callee.stack_bytes = callee
                                .stack_bytes
                                .saturating_add(count.saturating_mul(types.alloc_size(data.source_type)));
                        }
                        None => callee.has_dynamic_allocas = true,
                    }
                }
                Opcode::Call | Opcode::Invoke => callee.note_call(scope, inst),
                _ => {}
            }
        }
        callee.is_vector_heavy = vectors > callee.properties.instructions / 10;
        callee
    }

    fn note_call(&mut self, scope: Scope<'_>, inst: Inst) {
        use Intrinsic::*;
        let (call, data, types) = (scope.call(inst), &scope.function[inst], scope.types());
        let names_frame = matches!(call.intrinsic(), Some(VaStart | AddressOfReturnAddress | Sponentry | EhSjljSetjmp))
            || matches!(call.intrinsic(), Some(EhReturn | EhUnwindInit | EhDwarfCfa | StackProtector | Unknown));
        self.refusal = self.refusal.and(first_of(&[
            (names_frame, "has an intrinsic that may depend on its frame"),
            (call.has_attr(AttrKind::ReturnsTwice), "exposes returns-twice function calls"),
            (call.has_attr(AttrKind::NoDuplicate), "has a call that is noduplicate"),
            (data.flags.contains(InstFlags::HAS_BUNDLES), "has a call with operand bundles"),
            (data.opcode == Opcode::Call && data.tail_kind() == TailKind::MustTail, "has a musttail call"),
        ]));
        self.is_recursive |= call.global == Some(scope.function.id);
        if call.intrinsic().is_none() && call.inline_asm().is_none() {
            let holds_wide = |ty: Type| {
                types.store_size(ty) > 16 && types.leaves(ty).take(64).any(|leaf| types.store_size(leaf.ty) > 16)
            };
            self.passes_wide_vectors |= holds_wide(data.ty) || call.args().iter().any(|&arg| holds_wide(scope.ty(arg)));
        }
    }
}

/// What the function attributes of a caller and a callee say together.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    /// Even for `alwaysinline`.
    meaning: Verdict,
    compatibility: Verdict,
    has_same_features: bool,
    /// The caller's, afterwards.
    merged: AttrSetId,
}

pub(super) type Pairs = FxHashMap<(AttrSetId, AttrSetId), Pair>;

fn pair(body: &Body<'_>, pairs: &mut Pairs, callee: &Stored) -> Pair {
    let attributes = &body.module.attributes;
    let key = (body.attrs().function_id(), attributes.list(callee.attrs).function_id());
    *pairs.entry(key).or_insert_with(|| {
        use AttrKind::*;
        let (outer, inner) = (attributes.set(key.0), attributes.set(key.1));
        let differs = |kinds: &[AttrKind]| kinds.iter().any(|&kind| outer.has(kind) != inner.has(kind));
        let strings_differ = |keys: &[&str]| keys.iter().any(|key| outer.string(key) != inner.string(key));
        let target = &body.program.options.target;
        let has_feature = |needed: &[u8]| {
            enabled_features(outer).any(|feature| feature == needed)
                || target.has_feature.is_some_and(|has| has(target, outer, &[b"+", needed].concat()))
        };
        let has_features = enabled_features(inner).all(has_feature)
            && disabled_features(inner).all(|banned| enabled_features(outer).all(|feature| feature != banned))
            && disabled_features(outer).all(|banned| disabled_features(inner).any(|feature| feature == banned));
        let has_cpu = inner
            .string("target-cpu")
            .is_none_or(|cpu| matches!(cpu, b"x86-64" | b"generic") || outer.string("target-cpu") == Some(cpu));
        let sanitizers = [SanitizeAddress, SanitizeThread, SanitizeMemory, SanitizeHWAddress, SanitizeMemTag];
        let returns = ["sign-return-address", "sign-return-address-key", "zero-call-used-regs"];
        Pair {
            meaning: first_of(&[
                (outer.has(Naked), "the caller is naked"),
                (inner.has(StrictFP) != outer.has(StrictFP), "the functions differ in strictfp"),
            ]),
            compatibility: first_of(&[
                (!has_features || !has_cpu, "conflicting target features"),
                (differs(&sanitizers) || differs(&[SafeStack, ShadowCallStack, NoProfile]), "conflicting attributes"),
                (
                    strings_differ(&returns) || strings_differ(&["denormal-fp-math", "use-soft-float"]),
                    "conflicting attributes",
                ),
                (inner.has(NullPointerIsValid) && !outer.has(NullPointerIsValid), "nullptr definitions incompatible"),
                (no_builtins(inner).any(|attr| !outer.attrs().contains(attr)), "the callee is without builtins"),
            ]),
            has_same_features: !strings_differ(&["target-features", "target-cpu"]),
            merged: merged(body.module, key.0, inner),
        }
    })
}

fn features(attrs: &AttrSet, sign: u8) -> impl Iterator<Item = &[u8]> {
    let list = attrs.string("target-features").unwrap_or_default();
    list.split(|&byte| byte == b',').filter_map(move |feature| feature.strip_prefix(&[sign]))
}

fn enabled_features(attrs: &AttrSet) -> impl Iterator<Item = &[u8]> {
    features(attrs, b'+')
}

fn disabled_features(attrs: &AttrSet) -> impl Iterator<Item = &[u8]> {
    features(attrs, b'-')
}

fn no_builtins(attrs: &AttrSet) -> impl Iterator<Item = &Attr> {
    attrs.attrs().iter().filter(|attr| matches!(attr, Attr::String(key, _) if key.starts_with(b"no-builtin")))
}

/// The caller takes on the callee's hardening and restrictions, and keeps only the promises that both make.
fn merged(module: &Module, caller: AttrSetId, inner: &AttrSet) -> AttrSetId {
    use AttrKind::*;
    const PROTECTORS: [AttrKind; 3] = [StackProtectReq, StackProtectStrong, StackProtect];
    const PROMISES: [&str; 5] =
        ["no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math", "unsafe-fp-math", "approx-func-fp-math"];
    let outer = module.attributes.set(caller);
    let number = |set: &AttrSet, key| str::from_utf8(set.string(key)?).ok()?.parse::<u64>().ok();
    let string = |key: &str, value: &[u8]| Attr::String(key.as_bytes().into(), value.into());
    // A caller without a protector has asked for none.
    let protector = PROTECTORS.into_iter().find(|&kind| outer.has(kind) || inner.has(kind));
    let protector = protector.filter(|_| PROTECTORS.iter().any(|&kind| outer.has(kind)));
    let stays = |attr: &&Attr| match attr {
        Attr::Flag(MustProgress) => inner.has(MustProgress),
        Attr::Flag(kind) => !PROTECTORS.contains(kind),
        Attr::String(key, _) if **key == *b"min-legal-vector-width" => inner.string("min-legal-vector-width").is_some(),
        Attr::String(key, _) => !PROMISES.iter().any(|it| **key == *it.as_bytes()) || inner.attrs().contains(attr),
        _ => true,
    };
    let mut attrs: Vec<Attr> = outer.attrs().iter().filter(stays).cloned().collect();
    let inherited =
        [NoImplicitFloat, SpeculativeLoadHardening, NullPointerIsValid].into_iter().filter(|&kind| inner.has(kind));
    attrs.extend(inherited.chain(protector).map(Attr::Flag));
    for key in
        ["probe-stack", "no-jump-tables", "stack-probe-size"].into_iter().filter(|key| outer.string(key).is_none())
    {
        attrs.extend(inner.string(key).map(|value| string(key, value)));
    }
    for (key, choose) in [("min-legal-vector-width", u64::max as fn(u64, u64) -> u64), ("stack-probe-size", u64::min)] {
        let both = number(outer, key).zip(number(inner, key));
        attrs.extend(both.map(|(outer, inner)| string(key, choose(outer, inner).to_string().as_bytes())));
    }
    module.attributes.intern_set(attrs)
}

pub(super) fn check<'p>(
    body: &Body<'p>,
    pairs: &mut Pairs,
    inst: Inst,
    id: GlobalId,
    is_always: bool,
) -> Verdict<(&'p Stored, &'p Callee)> {
    let (module, call, data) = (body.module, body.call(inst), &body[inst]);
    let is_noinline = if is_always {
        call.site_attrs().function().has(AttrKind::NoInline)
    } else {
        call.has_attr(AttrKind::NoInline)
    };
    first_of(&[
        (is_noinline, "noinline function attribute"),
        (!body.program.has_known_definition(id), "interposable"),
    ])?;
    let finished = body.program.finished(id, body.rank).ok_or("recursive")?;
    let stored = finished.stored.as_deref().ok_or("the callee has an error")?;
    let (callee, pair) = (
        finished.callee.get_or_init(|| Callee { copied: finished.copied, ..Callee::of(module, stored) }),
        pair(body, pairs, stored),
    );
    callee.refusal.and(pair.meaning).and(if is_always { Ok(()) } else { pair.compatibility })?;
    let personality = |constant| module.constants.get(constant);
    let pad = body.successors(body.block_of(inst)).next_back().filter(|_| data.opcode == Opcode::Invoke);
    let is_odd_copy = |(index, &arg)| call.param_with(index, AttrKind::ByVal).is_some() && body.ty(arg) != Type::PTR;
    first_of(&[
        (callee.is_recursive, "recursive"),
        (callee.has_dynamic_allocas && !is_always, "dynamic alloca"),
        (callee.passes_wide_vectors && !pair.has_same_features && !is_always, "its calls would change their ABI"),
        (data.calling_conv != module.function(id).calling_conv, "the call has the wrong calling convention"),
        (data.opcode == Opcode::Call && data.tail_kind() == TailKind::MustTail, "the call is musttail"),
        (data.flags.contains(InstFlags::HAS_BUNDLES), "the call has operand bundles"),
        (call.args().iter().enumerate().any(is_odd_copy), "a byval argument is in another address space"),
        (module.text(module.function(id).gc) != module.text(module.function(body.id()).gc), "incompatible GC"),
        (
            body.personality.zip(stored.personality).is_some_and(|(a, b)| personality(a) != personality(b)),
            "incompatible personality",
        ),
        (
            pad.zip(callee.exception_type).is_some_and(|(pad, ty)| body[body.first_non_phi(pad)].ty != ty),
            "the landing pads differ in type",
        ),
    ])?;
    Ok((stored, callee))
}

/// Gives the caller what it needs to hold the callee's code.
pub(super) fn adopt_attributes(body: &mut Body<'_>, pairs: &mut Pairs, callee: &Stored) {
    let (merged, list) = (pair(body, pairs, callee).merged, body.attrs());
    if merged != list.function_id() {
        body.attr_list = body.module.attributes.intern_list(merged, list.result_id(), list.param_ids());
    }
    body.personality = body.personality.or(callee.personality);
}

pub(super) fn has_same_features(body: &Body<'_>, pairs: &mut Pairs, callee: &Stored) -> bool {
    pair(body, pairs, callee).has_same_features
}

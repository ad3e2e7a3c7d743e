//! What an instruction may do besides giving its value. A body keeps the answer for each of its instructions.

use limpid_ir::{
    AtomicOrdering, AttrKind, AttrSet, Call, Inst, InstData, InstFlags, Intrinsic, Opcode, TailKind, Value,
};

use super::is_dereferenceable;
use crate::body::{Body, low_mask};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effects: u16 {
        /// Memory that its pointer operands lead into.
        const READS_ARGS = 1;
        const WRITES_ARGS = 1 << 1;
        /// Memory that the module cannot name, such as the allocator's.
        const READS_HIDDEN = 1 << 2;
        const WRITES_HIDDEN = 1 << 3;
        /// Any other memory.
        const READS_OTHER = 1 << 4;
        const WRITES_OTHER = 1 << 5;
        const MAY_UNWIND = 1 << 6;
        /// It may run for ever, exit or trap.
        const MAY_NOT_RETURN = 1 << 7;
        /// It stays where it is, even if unused: an argument, a terminator, a `landingpad`, an `llvm.assume`.
        const PINNED = 1 << 8;
        /// It certainly does not return, though it may unwind.
        const NEVER_RETURNS = 1 << 9;
        /// It must not be copied, nor made to depend on other conditions: `convergent`, `noduplicate`, `returns_twice`.
        const NO_DUPLICATE = 1 << 10;
        /// `errno`, which is an `int` that a load or store may name too.
        const READS_ERRNO = 1 << 11;
        const WRITES_ERRNO = 1 << 12;
        /// A later call may come back to it, as `longjmp` does to `setjmp`.
        const RETURNS_TWICE = 1 << 13;

        const READS = Self::READS_ARGS.bits() | Self::READS_HIDDEN.bits() | Self::READS_OTHER.bits() | Self::READS_ERRNO.bits();
        const WRITES = Self::WRITES_ARGS.bits() | Self::WRITES_HIDDEN.bits() | Self::WRITES_OTHER.bits() | Self::WRITES_ERRNO.bits();
        const MEMORY = Self::READS.bits() | Self::WRITES.bits();
        const ARGS = Self::READS_ARGS.bits() | Self::WRITES_ARGS.bits();
        const HIDDEN = Self::READS_HIDDEN.bits() | Self::WRITES_HIDDEN.bits();
        /// What a function of which nothing is known may do.
        const UNKNOWN = Self::MEMORY.bits() | Self::MAY_UNWIND.bits() | Self::MAY_NOT_RETURN.bits();
    }
}

impl Effects {
    #[inline]
    pub fn may_read(self) -> bool {
        self.intersects(Effects::READS)
    }

    #[inline]
    pub fn may_write(self) -> bool {
        self.intersects(Effects::WRITES)
    }

    /// Whether the next instruction, or a successor, is certain to run once this one does.
    #[inline]
    pub fn always_continues(self) -> bool {
        !self.intersects(Effects::MAY_UNWIND | Effects::MAY_NOT_RETURN)
    }

    /// Whether the instruction can go once its value is unused.
    #[inline]
    pub fn is_removable(self) -> bool {
        Effects::READS.contains(self)
    }

    /// The most that a function with these attributes may do.
    pub fn of_attributes(attrs: &AttrSet) -> Effects {
        let mut effects = Effects::UNKNOWN;
        if let Some(memory) = attrs.int(AttrKind::Memory) {
            // Two bits each: arguments, inaccessible, errno, other, and the target's.
            let hidden = (memory >> 2 | memory >> 8 | memory >> 10) & 3;
            let allowed = memory & 3 | hidden << 2 | (memory >> 6 & 3) << 4 | (memory >> 4 & 3) << 11;
            effects &= !Effects::MEMORY | Effects::from_bits_retain(allowed as u16);
        }
        for (kind, excluded) in [
            (AttrKind::NoUnwind, Effects::MAY_UNWIND),
            (AttrKind::WillReturn, Effects::MAY_NOT_RETURN),
            (AttrKind::ReadNone, Effects::MEMORY),
            (AttrKind::ReadOnly, Effects::WRITES),
        ] {
            effects.set(excluded & effects, !attrs.has(kind));
        }
        effects
    }

    /// The value of a `memory` attribute that allows these effects.
    pub fn to_memory_attribute(self) -> u64 {
        let bits = u64::from(self.bits());
        let (hidden, other) = (bits >> 2 & 3, bits >> 4 & 3);
        bits & 3 | hidden << 2 | (other | bits >> 11 & 3) << 4 | other << 6 | other << 8 | other << 10
    }
}

bitflags::bitflags! {
    /// What a function does not do with a pointer argument.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ParamFacts: u8 {
        /// No pointer that is based on it outlives the call, in memory or in the result. Its address may.
        const NO_CAPTURE = 1;
        const NO_READ = 2;
        const NO_WRITE = 4;
        /// Nothing depends on its address either.
        const NO_ADDRESS = 8;
    }
}

impl ParamFacts {
    pub fn of_attributes(attrs: &AttrSet) -> ParamFacts {
        const PROVENANCE: u64 = 0xcc;
        let captures = if attrs.has(AttrKind::NoCapture) { Some(0) } else { attrs.int(AttrKind::Captures) };
        let mut facts = ParamFacts::empty();
        facts.set(ParamFacts::NO_CAPTURE, captures.is_some_and(|captures| captures & PROVENANCE == 0));
        facts.set(ParamFacts::NO_ADDRESS, captures == Some(0));
        facts.set(ParamFacts::NO_READ, attrs.has(AttrKind::ReadNone) || attrs.has(AttrKind::WriteOnly));
        facts.set(ParamFacts::NO_WRITE, attrs.has(AttrKind::ReadNone) || attrs.has(AttrKind::ReadOnly));
        facts
    }
}

/// What a call does not do with its argument `index`.
pub fn param_facts(body: &Body<'_>, inst: Inst, index: usize) -> ParamFacts {
    use Intrinsic::*;
    let uncaptured = ParamFacts::NO_CAPTURE | ParamFacts::NO_ADDRESS;
    match (body.intrinsic(inst), index) {
        (Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline), 0) | (Some(LifetimeStart | LifetimeEnd), _) => {
            return uncaptured | ParamFacts::NO_READ;
        }
        (Some(Memcpy | MemcpyInline | Memmove | Prefetch), _) => return uncaptured | ParamFacts::NO_WRITE,
        (Some(ObjectSize | IsConstant), _) => return ParamFacts::all(),
        _ => {}
    }
    let call = body.call(inst);
    let (site, callee) = (call.site_attrs().param(index), call.callee_attrs().param(index));
    // What the callee does, it does to its copy.
    if site.has(AttrKind::ByVal) || callee.has(AttrKind::ByVal) {
        return uncaptured | ParamFacts::NO_WRITE;
    }
    let inferred = body.program.summary_of_call(call, body.rank).and_then(|summary| summary.params.get(index).copied());
    ParamFacts::of_attributes(site) | ParamFacts::of_attributes(callee) | inferred.unwrap_or_default()
}

#[inline]
pub fn effects_of(body: &Body<'_>, inst: Inst) -> (Effects, Option<Intrinsic>) {
    let data = &body[inst];
    let effects = match data.opcode {
        Opcode::Load => access_effects(data, Effects::READS_ARGS),
        Opcode::Store => access_effects(data, Effects::WRITES_ARGS),
        Opcode::Call | Opcode::Invoke | Opcode::CallBr => return call_effects(body, inst),
        Opcode::Fence | Opcode::AtomicCmpXchg | Opcode::AtomicRMW | Opcode::VAArg => Effects::MEMORY,
        Opcode::Resume => Effects::PINNED | Effects::MAY_UNWIND,
        Opcode::LandingPad => Effects::PINNED,
        opcode if opcode.is_terminator() => Effects::PINNED,
        _ => Effects::empty(),
    };
    (effects, None)
}

#[inline]
fn access_effects(data: &InstData, plain: Effects) -> Effects {
    if data.is_simple_access() {
        return plain;
    }
    let volatile = Effects::ARGS | Effects::HIDDEN | Effects::MAY_NOT_RETURN;
    let effects = if data.flags.contains(InstFlags::VOLATILE) { volatile } else { plain };
    if data.access().ordering > AtomicOrdering::Unordered { effects | Effects::MEMORY } else { effects }
}

fn call_effects(body: &Body<'_>, inst: Inst) -> (Effects, Option<Intrinsic>) {
    let (data, call) = (&body[inst], body.call(inst));
    let known = call.intrinsic().and_then(|intrinsic| intrinsic_effects(body, intrinsic, call.args()));
    let mut effects = known.unwrap_or_else(|| declared_effects(body, call));
    if data.flags.contains(InstFlags::HAS_BUNDLES) {
        effects |= Effects::MEMORY;
    }
    if data.opcode != Opcode::Call || data.tail_kind() == TailKind::MustTail {
        effects |= Effects::PINNED;
    }
    (effects, call.intrinsic())
}

fn declared_effects(body: &Body<'_>, call: Call<'_>) -> Effects {
    let (site, callee) = (call.site_attrs(), call.callee_attrs());
    let mut effects = Effects::of_attributes(site.function()) & Effects::of_attributes(callee.function());
    if let Some(summary) = body.program.summary_of_call(call, body.rank) {
        effects = effects & summary.effects | summary.effects & Effects::NEVER_RETURNS;
    }
    if let Some(asm) = call.inline_asm() {
        effects.set(Effects::MAY_UNWIND & effects, asm.can_unwind);
        if asm.side_effects {
            effects |= Effects::MEMORY | Effects::MAY_NOT_RETURN;
        }
    }
    let kinds = site.function().kinds() | callee.function().kinds();
    let has = |kind: AttrKind| kinds & kind.bit() != 0;
    if (site.value_kinds() | callee.value_kinds()) & AttrKind::ByVal.bit() != 0 {
        effects |= Effects::READS_ARGS;
    }
    if has(AttrKind::StrictFP) {
        effects |= Effects::HIDDEN;
    }
    if has(AttrKind::NoReturn) {
        effects |= Effects::NEVER_RETURNS;
    }
    if effects.contains(Effects::NEVER_RETURNS) {
        effects |= Effects::MAY_NOT_RETURN;
    }
    if has(AttrKind::Convergent) || has(AttrKind::NoDuplicate) || has(AttrKind::ReturnsTwice) {
        effects |= Effects::NO_DUPLICATE;
    }
    effects.set(Effects::RETURNS_TWICE, has(AttrKind::ReturnsTwice));
    effects
}

/// Whether an intrinsic's result depends on its arguments alone.
fn is_arithmetic(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    (Abs..=ArithmeticFence).contains(&intrinsic)
        || (VectorReduceAdd..=VectorExtractLastActive).contains(&intrinsic)
        || matches!(
            intrinsic,
            Expect | ExpectWithProbability | IsConstant | ObjectSize | ThreadLocalAddress | EhTypeIdFor
        )
}

/// Hand-written IR declares intrinsics without attributes, so the common ones are known here.
fn intrinsic_effects(body: &Body<'_>, intrinsic: Intrinsic, args: &[Value]) -> Option<Effects> {
    use Intrinsic::*;
    let plain = |effects| if body.is_zero(args[3]) { effects } else { Effects::MEMORY | Effects::MAY_NOT_RETURN };
    Some(match intrinsic {
        _ if is_arithmetic(intrinsic) => Effects::empty(),
        DoNothing => Effects::empty(),
        Memcpy | MemcpyInline | Memmove => plain(Effects::ARGS),
        Memset | MemsetInline => plain(Effects::WRITES_ARGS),
        LifetimeStart | LifetimeEnd => Effects::WRITES_ARGS,
        MaskedLoad | MaskedExpandLoad => Effects::READS_ARGS,
        MaskedStore | MaskedCompressStore => Effects::WRITES_ARGS,
        Assume => Effects::PINNED,
        Prefetch => Effects::READS_ARGS | Effects::HIDDEN,
        Constrained | SideEffect | GetRounding | SetRounding => Effects::HIDDEN,
        // Their results depend on what `alloca`s have run, or they do what no attribute can say.
        StackSave | StackRestore | GetDynamicAreaOffset | StackAddress | VaStart | VaEnd | VaCopy => Effects::MEMORY,
        EhSjljSetjmp => Effects::MEMORY | Effects::MAY_NOT_RETURN | Effects::NO_DUPLICATE | Effects::RETURNS_TWICE,
        Trap | UbsanTrap => Effects::MEMORY | Effects::MAY_NOT_RETURN | Effects::NEVER_RETURNS,
        _ => return None,
    })
}

/// Whether `inst` has no effects and its value depends on its operands alone, so that equal ones are one.
#[inline]
pub fn is_pure(body: &Body<'_>, inst: Inst) -> bool {
    let opcode = body[inst].opcode;
    opcode.is_pure() || (opcode == Opcode::Call && body.effects(inst).is_empty())
}

/// Whether a pass may move or copy `inst` at all, given that its operands and effects allow it.
#[inline]
pub fn is_movable(body: &Body<'_>, inst: Inst) -> bool {
    !body.effects(inst).intersects(Effects::PINNED | Effects::NO_DUPLICATE)
        && !matches!(body[inst].opcode, Opcode::PHI | Opcode::Alloca)
        && body[inst].ty != limpid_ir::Type::TOKEN
}

/// Whether `inst` can run where it did not, without undefined behaviour or any effect. For a load, that says nothing of
/// whether it gives the same value there.
pub fn is_speculatable(body: &Body<'_>, inst: Inst) -> bool {
    use Intrinsic::*;
    let data = &body[inst];
    let divisor = || body.as_int_or_splat(body.operand(inst, 1)).filter(|&divisor| divisor != 0);
    match data.opcode {
        Opcode::UDiv | Opcode::URem => divisor().is_some(),
        Opcode::SDiv | Opcode::SRem => divisor().is_some_and(|it| Some(it) != body.lane_bits(data.ty).map(low_mask)),
        Opcode::Load => {
            let size = body.types().store_size(data.ty);
            data.is_simple_access() && is_dereferenceable(body, body.operand(inst, 0), size, data.align())
        }
        Opcode::Call if body.effects(inst).is_empty() => match body.intrinsic(inst) {
            Some(SDivFix | UDivFix | SDivFixSat | UDivFixSat) => false,
            Some(intrinsic) if is_arithmetic(intrinsic) => true,
            _ => body.intrinsic(inst).is_some() && body.call(inst).has_attr(AttrKind::Speculatable),
        },
        opcode => opcode.is_pure(),
    }
}

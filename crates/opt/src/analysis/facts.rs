//! What holds for a value wherever it is used: its known bits and bounds, and whether it may be zero or poison.
//!
//! But for [`Facts::is_well_defined`], each answer holds only if the value is not poison.

use std::cell::Cell;

use limpid_ir::metadata::kinds;
use limpid_ir::{
    Attr, AttrKind, AttrSet, Constant, GlobalKind, Inst, InstFlags, Intrinsic, Linkage, Opcode, Type, Value,
};

use super::{KnownBits, Range, known_alignment};
use crate::body::Body;
use crate::simplify::{Int, Op, View};

/// How many instructions deep a question goes.
const DEEPEST: u32 = 5;
/// Nothing is known of a phi with more entries.
const MOST_ENTRIES: usize = 8;

/// The known bits of the last few instructions that were asked about, so that a walk pays once for each. It must be
/// cleared when an instruction loses a flag or an attachment, or changes its value.
pub struct FactCache {
    /// The key is the instruction's number above the generation.
    entries: Box<[Cell<(u64, u128, u128)>]>,
    generation: u32,
}

impl Default for FactCache {
    fn default() -> FactCache {
        FactCache { entries: vec![Cell::default(); FactCache::SIZE].into(), generation: 1 }
    }
}

impl FactCache {
    const SIZE: usize = 256;

    pub fn clear(&mut self) {
        match self.generation.checked_add(1) {
            Some(next) => self.generation = next,
            None => *self = FactCache::default(),
        }
    }

    #[inline]
    fn slot(&self, inst: Inst) -> (&Cell<(u64, u128, u128)>, u64) {
        (&self.entries[inst.0 as usize % FactCache::SIZE], u64::from(inst.0) << 32 | u64::from(self.generation))
    }
}

#[derive(Clone, Copy)]
pub struct Facts<'a, 'p> {
    pub body: &'a Body<'p>,
    cache: Option<&'a FactCache>,
    depth: u32,
    trusts_phis: bool,
}

/// Bits and bounds.
impl<'a, 'p> Facts<'a, 'p> {
    #[inline]
    pub fn new(body: &'a Body<'p>) -> Facts<'a, 'p> {
        Facts { body, cache: None, depth: 0, trusts_phis: true }
    }

    /// For a body that is being built, whose phis may still lack entries.
    #[inline]
    pub fn without_phis(body: &'a Body<'p>) -> Facts<'a, 'p> {
        Facts { trusts_phis: false, ..Facts::new(body) }
    }

    #[inline]
    pub fn cached(body: &'a Body<'p>, cache: &'a FactCache) -> Facts<'a, 'p> {
        Facts { cache: Some(cache), ..Facts::new(body) }
    }

    #[inline]
    fn deeper(self) -> Option<Self> {
        (self.depth < DEEPEST).then_some(Facts { depth: self.depth + 1, ..self })
    }

    /// The entries of a phi, with the facts by which to look just one step into them.
    fn entries(self, phi: Inst) -> Option<(Self, impl Iterator<Item = Value> + use<'a, 'p>)> {
        let entries = self.body.incoming(phi);
        let facts = Facts { depth: (self.depth + 1).max(DEEPEST - 1), ..self };
        (self.trusts_phis && entries.len() <= MOST_ENTRIES && self.depth < DEEPEST)
            .then(|| (facts, entries.map(|entry| entry.0).filter(move |&value| value != phi.into())))
    }

    /// The width of an integer of at most 128 bits, of the lanes of a vector of those, or of a pointer.
    #[inline]
    pub fn width(self, value: Value) -> Option<u32> {
        let ty = self.body.ty(value);
        if ty == Type::PTR { Some(64) } else { self.body.lane_bits(ty).filter(|&bits| bits <= 128) }
    }

    /// `None` if the value has no [`width`](Self::width).
    #[inline]
    pub fn known_bits(self, value: Value) -> Option<KnownBits> {
        Some(self.bits_of(value, self.width(value)?))
    }

    pub fn is_non_negative(self, value: Value) -> bool {
        self.known_bits(value).is_some_and(KnownBits::is_non_negative)
    }

    fn bits_of(self, value: Value, bits: u32) -> KnownBits {
        let Some(inst) = value.as_inst() else { return self.constant_bits(value, bits) };
        let slot = self.cache.map(|cache| cache.slot(inst));
        if let Some((entry, key)) = slot
            && let (known, zeros, ones) = entry.get()
            && known == key
        {
            return KnownBits { zeros: Int::new(bits, zeros), ones: Int::new(bits, ones) };
        }
        let known = self.compute_bits(inst, bits).unwrap_or(KnownBits::unknown(bits));
        // An answer from further down may have been cut short.
        if let Some((entry, key)) = slot.filter(|_| self.depth == 0) {
            entry.set((key, known.zeros.get(), known.ones.get()));
        }
        known
    }

    #[inline]
    fn constant_bits(self, value: Value, bits: u32) -> KnownBits {
        let of_lane = |lane: Value| Int::of(self.body, lane).map_or(KnownBits::unknown(bits), KnownBits::constant);
        Int::of(self.body, value).map(KnownBits::constant).unwrap_or_else(|| match self.body.constant(value) {
            Some(Constant::Zero) => KnownBits::constant(Int::zero(bits)),
            Some(Constant::Aggregate(lanes)) => {
                lanes.iter().fold(of_lane(lanes[0].into()), |known, &lane| known.either(of_lane(lane.into())))
            }
            _ if self.body.ty(value) == Type::PTR => self.pointer_bits(value),
            _ => KnownBits::unknown(bits),
        })
    }

    fn pointer_bits(self, pointer: Value) -> KnownBits {
        KnownBits::with_trailing_zeros(64, known_alignment(self.body, pointer).log2().into())
    }

    fn compute_bits(self, inst: Inst, bits: u32) -> Option<KnownBits> {
        let (body, data) = (self.body, &self.body[inst]);
        if data.ty == Type::PTR {
            return Some(self.pointer_bits(inst.into()));
        }
        let Some(view) = View::of(body, inst.into()) else {
            return match data.opcode {
                Opcode::PHI => self.phi_bits(inst, bits),
                Opcode::PtrToInt => Some(self.deeper()?.known_bits(body.operand(inst, 0))?.zfit(bits)),
                Opcode::ExtractElement => Some(self.deeper()?.bits_of(body.operand(inst, 0), bits)),
                _ => stated_range(body, inst).map(KnownBits::of_range),
            };
        };
        let (facts, [first, second, third]) = (self.deeper()?, view.operands);
        let (known, has) = (|value| facts.bits_of(value, bits), |flag| view.flags.contains(flag));
        Some(match view.op {
            Op::ZExt if has(InstFlags::NNEG) => {
                let source = facts.known_bits(first)?;
                source.both(KnownBits::at_most(Int::smax(source.bits()))).zfit(bits)
            }
            Op::ZExt | Op::Trunc => facts.known_bits(first)?.zfit(bits),
            Op::SExt => facts.known_bits(first)?.sfit(bits),
            Op::Select => Some(known(third)).filter(|known| !known.is_unknown())?.either(known(second)),
            Op::Ctlz | Op::Cttz => KnownBits::at_most(Int::new(bits, (bits - u32::from(has(InstFlags::NSW))).into())),
            Op::Ctpop => KnownBits::at_most(Int::new(bits, bits.into())),
            Op::Abs if has(InstFlags::NSW) => KnownBits::at_most(Int::smax(bits)),
            Op::Abs | Op::Fshl | Op::Fshr | Op::SCmp | Op::UCmp => return None,
            op if op.predicate().is_some() => return None,
            op => KnownBits::binary(op, view.flags, known(first), known(second)),
        })
    }

    fn phi_bits(self, phi: Inst, bits: u32) -> Option<KnownBits> {
        let (facts, mut entries) = self.entries(phi)?;
        if let &[first, _, second, _] = self.body.operands(phi)
            && let Some(known) = facts
                .recurrence_bits(phi, first, second, bits)
                .or_else(|| facts.recurrence_bits(phi, second, first, bits))
        {
            return Some(known);
        }
        let first = facts.bits_of(entries.next()?, bits);
        entries.try_fold(first, |known, value| (!known.is_unknown()).then(|| known.either(facts.bits_of(value, bits))))
    }

    /// For a phi of `start` and of `next`, if that is a step from the phi.
    fn recurrence_bits(self, phi: Inst, start: Value, next: Value, bits: u32) -> Option<KnownBits> {
        let next = View::of(self.body, next).filter(|next| next.operands[0] == phi.into())?;
        let start = self.bits_of(start, bits);
        match next.op {
            Op::LShr | Op::UDiv | Op::And => Some(KnownBits::at_most(start.umax())),
            Op::Add | Op::Mul | Op::Shl => {
                let step = self.deeper()?.bits_of(next.operands[1], bits);
                let zeros = start.trailing_zeros().min(if next.op == Op::Add { step.trailing_zeros() } else { bits });
                let keeps_sign =
                    next.flags.contains(InstFlags::NSW) && start.is_non_negative() && step.is_non_negative();
                let most = if keeps_sign { Int::smax(bits) } else { Int::ones(bits) };
                Some(KnownBits::at_most(most).both(KnownBits::with_trailing_zeros(bits, zeros)))
            }
            _ => None,
        }
    }

    /// How many bits at the top certainly equal the sign, which is one of them.
    pub fn sign_bits(self, value: Value) -> u32 {
        let Some(known) = self.known_bits(value) else { return 1 };
        // Only a sign that is not known can have copies that are not.
        let is_open = !known.is_negative() && !known.is_non_negative();
        let copies = value.as_inst().filter(|_| is_open).and_then(|inst| self.sign_copies(inst, known.bits()));
        known.sign_bits().max(copies.unwrap_or(1))
    }

    fn sign_copies(self, inst: Inst, bits: u32) -> Option<u32> {
        // Each step asks for known bits again, so these go only half as deep.
        let facts = self.deeper()?.deeper()?;
        let View { op, operands: [first, second, third], .. } = View::of(self.body, inst.into())?;
        let count = || Int::of(self.body, second).map(Int::count);
        let least =
            |left, right| Some(facts.sign_bits(right)).filter(|&it| it > 1).map(|it| it.min(facts.sign_bits(left)));
        match op {
            Op::SExt | Op::Trunc => (facts.sign_bits(first) + bits).checked_sub(self.width(first)?),
            Op::AShr => Some((facts.sign_bits(first) + count().unwrap_or(0)).min(bits)),
            Op::Shl => facts.sign_bits(first).checked_sub(count()?),
            Op::And | Op::Or | Op::Xor | Op::SMin | Op::SMax => least(first, second),
            Op::Add | Op::Sub => Some(least(first, second)? - 1),
            Op::Mul => (facts.sign_bits(first) + facts.sign_bits(second)).checked_sub(bits + 1),
            Op::Select => least(second, third),
            Op::SRem => Some(facts.sign_bits(second)),
            Op::SCmp | Op::UCmp => Some(bits - 1),
            _ => None,
        }
    }

    /// A range that holds an integer, where its own instruction gives one that known bits cannot express.
    pub fn range(self, value: Value) -> Option<Range> {
        let Some(view) = View::of(self.body, value) else { return stated_range(self.body, value.as_inst()?) };
        let bits = self.width(value).filter(|&bits| bits <= 64)?;
        let (zero, [source, second, _]) = (Int::zero(bits), view.operands);
        let (first, last) = match (view.op, Int::of(self.body, second)) {
            (Op::SExt, _) => self.width(source).map(|from| (Int::smin(from).sfit(bits), Int::smax(from).sfit(bits)))?,
            (Op::ZExt, _) => {
                let (low, high) = self.deeper()?.range(source)?.unsigned();
                return Some(Range::new(bits, low, high));
            }
            (Op::SCmp | Op::UCmp, _) => (zero - 1, zero + 1),
            (Op::Ctlz | Op::Cttz | Op::Ctpop, _) => (zero, zero + bits),
            (Op::Add, Some(offset)) => {
                let (facts, known) = (self.deeper()?, self.known_bits(source)?);
                let of_bits = Range::new(bits, known.umin().word(), known.umax().word());
                return Some(facts.range(source).unwrap_or(of_bits).shifted(offset.word()));
            }
            (Op::URem, Some(divisor)) => (zero, divisor - 1),
            (Op::SRem, Some(divisor)) if divisor.is_positive() => (-divisor + 1, divisor - 1),
            (Op::UDiv, Some(divisor)) => (zero, !zero / divisor),
            (Op::AShr, Some(count)) => (Int::smin(bits).ashr(count), Int::smax(bits).ashr(count)),
            (Op::UMin, Some(most)) => (zero, most),
            (Op::UMax, Some(least)) => (least, !zero),
            (Op::SMin, Some(most)) => (Int::smin(bits), most),
            (Op::SMax, Some(least)) => (least, Int::smax(bits)),
            _ => return None,
        };
        Some(Range::new(bits, first.word(), last.word()))
    }
}

/// Zero and poison.
impl Facts<'_, '_> {
    /// Whether an integer is not zero in any lane, or a pointer is not null.
    pub fn is_non_zero(self, value: Value) -> bool {
        match self.body.ty(value) {
            Type::PTR => self.is_non_null(value),
            _ => self.known_bits(value).is_some_and(|known| !known.ones.is_zero() || self.is_made_non_zero(value)),
        }
    }

    fn is_made_non_zero(self, value: Value) -> bool {
        let (body, Some(inst), Some(facts)) = (self.body, value.as_inst(), self.deeper().and_then(Facts::deeper))
        else {
            return false;
        };
        let (is, has) =
            (|index| facts.is_non_zero(body.operand(inst, index)), |flags| body[inst].flags.intersects(flags));
        match body[inst].opcode {
            Opcode::ZExt | Opcode::SExt => is(0),
            Opcode::PtrToInt => body[inst].ty == Type::I64 && is(0),
            Opcode::Or => is(1) || is(0),
            Opcode::Add => has(InstFlags::NUW) && (is(1) || is(0)),
            Opcode::Shl | Opcode::Trunc => has(InstFlags::NUW | InstFlags::NSW) && is(0),
            Opcode::LShr | Opcode::AShr | Opcode::UDiv | Opcode::SDiv => has(InstFlags::EXACT) && is(0),
            Opcode::Mul => has(InstFlags::NUW | InstFlags::NSW) && is(1) && is(0),
            Opcode::Select => is(1) && is(2),
            Opcode::PHI => self.entries(inst).is_some_and(|(facts, mut all)| all.all(|it| facts.is_non_zero(it))),
            _ if body.intrinsic(inst) == Some(Intrinsic::UMax) => is(2) || is(1),
            _ => self.range(value).is_some_and(|range| !range.contains(0)),
        }
    }

    fn is_non_null(self, pointer: Value) -> bool {
        let body = self.body;
        let objects_are = || !body.has_attr(AttrKind::NullPointerIsValid);
        let Some(inst) = pointer.as_inst() else {
            let base = body.split_address(pointer).filter(|split| split.2.contains(InstFlags::INBOUNDS));
            return body.as_global(base.map_or(pointer, |split| split.0)).is_some_and(|id| is_object(body, id));
        };
        let is = |index| self.deeper().is_some_and(|facts| facts.is_non_zero(body.operand(inst, index)));
        let flags = body[inst].flags;
        match body[inst].opcode {
            Opcode::Alloca => objects_are(),
            Opcode::Load => body.attachment(inst, kinds::NONNULL).is_some(),
            Opcode::GetElementPtr => {
                (flags.contains(InstFlags::NUW) || (flags.contains(InstFlags::INBOUNDS) && objects_are()))
                    && (body
                        .as_gep(pointer)
                        .is_some_and(|gep| gep.2 != 0 && body.as_int(gep.1).is_some_and(|it| it != 0))
                        || is(0))
            }
            Opcode::IntToPtr => body.ty(body.operand(inst, 0)) == Type::I64 && is(0),
            Opcode::Select => is(1) && is(2),
            Opcode::PHI => self.entries(inst).is_some_and(|(facts, mut all)| all.all(|it| facts.is_non_null(it))),
            _ if body.intrinsic(inst) == Some(Intrinsic::ThreadLocalAddress) => is(1),
            _ => value_attrs(body, inst).any(|attrs| {
                attrs.has(AttrKind::NonNull)
                    || ((attrs.has(AttrKind::Dereferenceable) || attrs.has(AttrKind::ByVal)) && objects_are())
            }),
        }
    }

    /// Whether `condition` is poison whenever `value` is.
    pub fn implies_poison(self, value: Value, condition: Value) -> bool {
        let (body, Some(facts)) = (self.body, self.deeper().and_then(Facts::deeper)) else { return false };
        let spreads = |&inst: &Inst| {
            body[inst].opcode.is_binary() || body[inst].opcode.is_cast() || body[inst].opcode == Opcode::ICmp
        };
        let operands = |value: Value| value.as_inst().filter(spreads).map_or(&[][..], |inst| body.operands(inst));
        let is_scalar = !body.types().is_vector(body.ty(value));
        (is_scalar && operands(condition).iter().any(|&it| it == value || operands(it).contains(&value)))
            || self.is_well_defined(value)
            || value.as_inst().is_some_and(|inst| {
                is_total(body, inst) && body.operands(inst).iter().all(|&it| facts.implies_poison(it, condition))
            })
    }

    /// Whether no part of a value is undef or poison.
    pub fn is_well_defined(self, value: Value) -> bool {
        use Opcode::*;
        let body = self.body;
        let Some(inst) = value.as_inst() else {
            return match body.constant(value) {
                Some(Constant::Undef | Constant::Poison) => false,
                Some(Constant::Expr(_)) => body.split_address(value).is_some_and(|split| split.2.is_empty()),
                constant => {
                    constant.is_none_or(|it| it.operands().iter().all(|&part| self.is_well_defined(part.into())))
                }
            };
        };
        match body[inst].opcode {
            Freeze | Alloca => true,
            Load => body.attachment(inst, kinds::NOUNDEF).is_some(),
            PHI => self.entries(inst).is_some_and(|(facts, mut all)| all.all(|it| facts.is_well_defined(it))),
            Argument | Call | Invoke => value_attrs(body, inst)
                .any(|attrs| attrs.has(AttrKind::NoUndef) || attrs.has(AttrKind::Dereferenceable)),
            _ => {
                let facts = self.deeper().filter(|_| is_total(body, inst));
                facts.is_some_and(|facts| body.operands(inst).iter().rev().all(|&it| facts.is_well_defined(it)))
            }
        }
    }
}

/// Whether an instruction is undef or poison only if an operand is.
fn is_total(body: &Body<'_>, inst: Inst) -> bool {
    use Opcode::*;
    !body.has_poison_flags(inst)
        && match body[inst].opcode {
            Shl | LShr | AShr => Int::of(body, body.operand(inst, 1)).is_some_and(|count| count < count.bits()),
            FPToUI | FPToSI | ExtractElement | InsertElement | ShuffleVector => false,
            opcode => opcode.is_pure(),
        }
}

/// Whether a global is a variable or a function that the program certainly has.
pub fn is_object(body: &Body<'_>, id: limpid_ir::GlobalId) -> bool {
    let global = &body.module[id];
    matches!(global.kind, GlobalKind::Function(_) | GlobalKind::Variable(_)) && global.linkage != Linkage::ExternWeak
}

/// The attributes of an argument, or of a call's result.
fn value_attrs<'a>(body: &'a Body<'_>, inst: Inst) -> impl Iterator<Item = &'a AttrSet> {
    let sets = match body[inst].opcode {
        Opcode::Argument => [Some(body.attrs().param(inst.0 as usize)), None],
        Opcode::Call | Opcode::Invoke => {
            let call = body.call(inst);
            [Some(call.site_attrs().result()), Some(call.callee_attrs().result())]
        }
        _ => [None, None],
    };
    sets.into_iter().flatten()
}

/// What `!range` or the attribute `range` says of an integer of at most 64 bits.
fn stated_range(body: &Body<'_>, inst: Inst) -> Option<Range> {
    let (first, end) = match body.attachment(inst, kinds::RANGE) {
        Some(node) => {
            // Several ranges ascend, so the first's start and the last's end take in all.
            let mut bounds = body.module.metadata.node(node).elements().map(|bound| body.module.metadata_int(bound));
            (bounds.next()??, bounds.next_back()??)
        }
        None if !body[inst].opcode.is_call() && body[inst].opcode != Opcode::Argument => return None,
        None => value_attrs(body, inst).find_map(|attrs| match attrs.get(AttrKind::Range)? {
            Attr::Ranges { words, .. } if words.len() == 2 => Some((words[0], words[1])),
            _ => None,
        })?,
    };
    let bits = body.lane_bits(body[inst].ty)?;
    Some(Range::new(bits, first, end.wrapping_sub(1)))
}

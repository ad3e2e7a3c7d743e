//! Alias analysis: constant distances, distinct objects, escapes, `noalias`, memory effects, TBAA and scopes.
//!
//! Both sides of a query are taken from one iteration of each loop: a value equals itself. To ask across a back edge,
//! one side must be invariant in that loop, or be given as [`Location::anywhere`].

use limpid_ir::metadata::kinds;
use limpid_ir::{AttrKind, GlobalKind, Inst, InstFlags, Intrinsic, Md, Module, Opcode, Type, UnnamedAddr, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pointers::argument_attrs;
use super::{Address, Effects, ParamFacts, is_noalias_call, object_size, param_facts, tbaa, underlying_object};
use crate::body::Body;

/// Some bytes of memory.
#[derive(Clone, Debug)]
pub struct Location {
    /// Once it is translated, only the base.
    pub pointer: Value,
    pub address: Address,
    /// What the pointer is based on.
    pub object: Value,
    /// `None` for any bytes of the object, before the pointer or after it.
    pub size: Option<u64>,
    pub tbaa: Option<Md>,
    scopes: Option<Md>,
    noalias: Option<Md>,
}

impl Location {
    pub fn new(body: &Body<'_>, pointer: Value, size: Option<u64>) -> Location {
        let address = Address::of(body, pointer);
        let object = underlying_object(body, address.base);
        Location { pointer, address, object, size, tbaa: None, scopes: None, noalias: None }
    }

    /// What a `load`, `store`, `cmpxchg` or `atomicrmw` accesses.
    pub fn of_access(body: &Body<'_>, inst: Inst) -> Location {
        let ty = &body.types()[body.accessed_type(inst)];
        Location::new(body, body.pointer_operand(inst), ty.sized.then_some(ty.store_size)).tagged(body, inst)
    }

    /// What a call may access through its pointer argument `index`.
    pub fn of_argument(body: &Body<'_>, call: Inst, index: usize) -> Location {
        use Intrinsic::*;
        let args = body.call_args(call);
        match body.intrinsic(call) {
            Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline) => {
                Location::new(body, args[index], body.as_int(args[2])).tagged(body, call)
            }
            _ => Location::new(body, args[index], None),
        }
    }

    fn tagged(mut self, body: &Body<'_>, inst: Inst) -> Location {
        for (kind, node) in body.attachments(inst) {
            match kind {
                kinds::TBAA => self.tbaa = Some(node),
                kinds::ALIAS_SCOPE => self.scopes = Some(node),
                kinds::NOALIAS => self.noalias = Some(node),
                _ => {}
            }
        }
        self
    }

    /// The same kind of access at another pointer.
    pub fn at(&self, body: &Body<'_>, pointer: Value) -> Location {
        Location {
            tbaa: self.tbaa,
            scopes: self.scopes,
            noalias: self.noalias,
            ..Location::new(body, pointer, self.size)
        }
    }

    /// The same kind of access on the edge from `from` to `block`; `None` if the address is not defined there yet.
    pub fn translated(&self, body: &Body<'_>, block: limpid_ir::Block, from: limpid_ir::Block) -> Option<Location> {
        let address = self.address.translated(body, block, from)?;
        let object =
            if address.base == self.address.base { self.object } else { underlying_object(body, address.base) };
        Some(Location { pointer: address.base, address, object, ..*self })
    }

    /// Whether nothing writes it while the function runs.
    pub fn is_constant(&self, body: &Body<'_>) -> bool {
        is_constant(body, self)
    }

    /// Whether every byte of `other` is one of these, and if so how far in it starts.
    pub fn offset_of(&self, other: &Location) -> Option<u64> {
        let offset = u64::try_from(self.address.distance_to(&other.address)?).ok()?;
        (offset.checked_add(other.size?)? <= self.size?).then_some(offset)
    }

    /// The same kind of access, anywhere in the object.
    pub fn anywhere(self) -> Location {
        Location { size: None, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AliasResult {
    No,
    May,
    /// They overlap, and the second starts so many bytes after the first.
    At(i64),
}

bitflags::bitflags! {
    /// Whether an instruction may read or write a location.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ModRef: u8 {
        const REF = 1;
        const MOD = 2;
    }
}

#[derive(Default)]
pub struct AliasAnalysis {
    /// By object. A pass that makes a pointer escape, or merges objects, calls [`forget`](Self::forget).
    escapes: FxHashMap<Inst, bool>,
    /// Holds for the whole module.
    tags: FxHashMap<(Md, Md), bool>,
}

impl AliasAnalysis {
    /// Drops what was learnt of the body. The pipeline calls this after each change.
    pub fn forget(&mut self) {
        if !self.escapes.is_empty() {
            self.escapes = FxHashMap::default();
        }
    }

    pub fn alias(&mut self, body: &Body<'_>, first: &Location, second: &Location) -> AliasResult {
        if first.size == Some(0) || second.size == Some(0) {
            return AliasResult::No;
        }
        if let (true, Some(first_size), Some(second_size)) =
            (first.address.base == second.address.base, first.size, second.size)
        {
            let distance = second.address.offset.wrapping_sub(first.address.offset);
            if first.address.terms == second.address.terms {
                let overlaps =
                    if distance < 0 { distance.unsigned_abs() < second_size } else { (distance as u64) < first_size };
                return if overlaps { AliasResult::At(distance) } else { AliasResult::No };
            }
            // Indices move the addresses by multiples of this, even if they wrap.
            let scales =
                first.address.terms.iter().chain(&second.address.terms).fold(1 << 62, |all, term| all | term.1);
            let period = 1u64 << scales.trailing_zeros();
            let phase = distance as u64 & (period - 1);
            if phase >= first_size && period - phase >= second_size {
                return AliasResult::No;
            }
        }
        let is_apart = self.tags_differ(body.module, first, second)
            || (first.object != second.object
                && (self.excludes(body, first, second) || self.excludes(body, second, first)));
        if is_apart { AliasResult::No } else { AliasResult::May }
    }

    #[inline]
    pub fn may_alias(&mut self, body: &Body<'_>, first: &Location, second: &Location) -> bool {
        self.alias(body, first, second) != AliasResult::No
    }

    fn tags_differ(&mut self, module: &Module, first: &Location, second: &Location) -> bool {
        let types_differ = first.tbaa.zip(second.tbaa).is_some_and(|(left, right)| {
            left != right && !*self.tags.entry((left, right)).or_insert_with(|| tbaa::may_alias(module, left, right))
        });
        types_differ
            || scopes_exclude(module, first.scopes, second.noalias)
            || scopes_exclude(module, second.scopes, first.noalias)
    }

    /// Whether `other`, which is based on another value, cannot be in the object of `one`.
    fn excludes(&mut self, body: &Body<'_>, one: &Location, other: &Location) -> bool {
        let (mine, theirs) = (Origin::of(body, one.object), Origin::of(body, other.object));
        let is_distinct = match (mine, theirs) {
            (Origin::Local(_), Origin::Local(_) | Origin::Variable | Origin::Outside) => true,
            (Origin::Local(object), Origin::Loaded) => !self.escapes(body, object),
            // An `Outside` constant may be an expression that holds the variable.
            (Origin::Variable, Origin::Loaded | Origin::Outside) if other.object.as_inst().is_some() => {
                body.as_global(one.object).is_some_and(|variable| body.program.is_only_named(variable))
            }
            (Origin::Variable, Origin::Variable) => {
                // The linker may merge constants, which no one writes.
                let is_mergeable =
                    |it| body.as_global(it).is_some_and(|it| body.module[it].unnamed_addr != UnnamedAddr::None);
                !(is_mergeable(one.object)
                    && is_mergeable(other.object)
                    && is_constant(body, one)
                    && is_constant(body, other))
            }
            _ => false,
        };
        is_distinct || other.size.is_some_and(|size| object_size(body, one.object).is_some_and(|whole| whole < size))
    }

    /// What `inst` may do to the location. An atomic or a fence counts as whatever other threads may do meanwhile.
    pub fn mod_ref(&mut self, body: &Body<'_>, inst: Inst, location: &Location) -> ModRef {
        let effects = body.effects(inst);
        let through_args = ModRef::from_bits_truncate(effects.bits() as u8);
        let mut elsewhere = ModRef::from_bits_truncate((effects.bits() >> 4) as u8);
        let errno = ModRef::from_bits_truncate((effects.bits() >> 11) as u8);
        if !elsewhere.contains(errno) && may_be_errno(body, location) {
            elsewhere |= errno;
        }
        let mut result = ModRef::empty();
        if !elsewhere.is_empty() && !self.is_private(body, location.object) {
            result = elsewhere;
        }
        if !result.contains(through_args) {
            result |= through_args & self.through_operands(body, inst, location);
        }
        if result.contains(ModRef::MOD) && is_constant(body, location) { result - ModRef::MOD } else { result }
    }

    /// Whether `inst` may change what the location holds.
    #[inline]
    pub fn may_write(&mut self, body: &Body<'_>, inst: Inst, location: &Location) -> bool {
        body.effects(inst).intersects(Effects::WRITES - Effects::HIDDEN)
            && self.mod_ref(body, inst, location).contains(ModRef::MOD)
    }

    #[inline]
    pub fn may_read(&mut self, body: &Body<'_>, inst: Inst, location: &Location) -> bool {
        body.effects(inst).intersects(Effects::READS - Effects::HIDDEN)
            && self.mod_ref(body, inst, location).contains(ModRef::REF)
    }

    fn through_operands(&mut self, body: &Body<'_>, inst: Inst, location: &Location) -> ModRef {
        match body[inst].opcode {
            Opcode::Load | Opcode::Store | Opcode::AtomicCmpXchg | Opcode::AtomicRMW => {
                let accessed = Location::of_access(body, inst);
                if self.may_alias(body, location, &accessed) { ModRef::all() } else { ModRef::empty() }
            }
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
                let mut result = ModRef::empty();
                for (index, &arg) in body.call_args(inst).iter().enumerate() {
                    let (types, ty) = (body.types(), body.ty(arg));
                    if !types.is_pointer(types.scalar(ty)) {
                        continue;
                    }
                    if ty != Type::PTR || self.may_alias(body, location, &Location::of_argument(body, inst, index)) {
                        let facts = param_facts(body, inst, index);
                        result.set(ModRef::REF - result, !facts.contains(ParamFacts::NO_READ));
                        result.set(ModRef::MOD - result, !facts.contains(ParamFacts::NO_WRITE));
                    }
                }
                result
            }
            Opcode::Fence => ModRef::empty(),
            _ => ModRef::all(),
        }
    }

    /// Whether, while the function runs, the object is reached only through pointers that visibly derive from it.
    pub fn is_private(&mut self, body: &Body<'_>, object: Value) -> bool {
        matches!(Origin::of(body, object), Origin::Local(object) if !self.escapes(body, object))
    }

    /// Whether a pointer that is based on `object` may be stored, made an integer or kept by a callee, anywhere.
    /// Beside a `setjmp` all objects count as escaped: through a `longjmp`, any call may lead to the code that uses them.
    pub fn escapes(&mut self, body: &Body<'_>, object: Inst) -> bool {
        body.calls_returns_twice() || *self.escapes.entry(object).or_insert_with(|| may_escape(body, object))
    }
}

/// Where a pointer's object came from.
#[derive(Clone, Copy)]
enum Origin {
    /// An `alloca`, a `noalias` call, or a `noalias` or `byval` argument: nothing else points there at first.
    Local(Inst),
    Variable,
    /// Another argument or constant, which exists before any local object does.
    Outside,
    /// Out of memory, a call or an integer, where only an escaped pointer can be.
    Loaded,
    Unknown,
}

impl Origin {
    fn of(body: &Body<'_>, object: Value) -> Origin {
        let Some(inst) = object.as_inst() else {
            let is_variable = |global| matches!(body.module[global].kind, GlobalKind::Variable(_));
            return if body.as_global(object).is_some_and(is_variable) { Origin::Variable } else { Origin::Outside };
        };
        match body[inst].opcode {
            Opcode::Alloca => Origin::Local(inst),
            Opcode::Argument => match argument_attrs(body, object) {
                Some(attrs) if attrs.has(AttrKind::NoAlias) || attrs.has(AttrKind::ByVal) => Origin::Local(inst),
                _ => Origin::Outside,
            },
            Opcode::Call | Opcode::Invoke if is_noalias_call(body, inst) => Origin::Local(inst),
            // These return addresses within the frame, and so within its `alloca`s.
            Opcode::Call if body.intrinsic(inst).is_some() => Origin::Unknown,
            Opcode::Call | Opcode::Invoke | Opcode::Load | Opcode::IntToPtr | Opcode::ExtractValue => Origin::Loaded,
            _ => Origin::Unknown,
        }
    }
}

fn may_be_errno(body: &Body<'_>, location: &Location) -> bool {
    location.size.is_none_or(|size| size <= 4)
        && !matches!(Origin::of(body, location.object), Origin::Local(_))
        && !body.as_global(location.object).is_some_and(|variable| body.program.is_only_named(variable))
}

/// Whether nothing writes the location while the function runs.
fn is_constant(body: &Body<'_>, location: &Location) -> bool {
    match argument_attrs(body, location.object) {
        Some(attrs) => attrs.has(AttrKind::NoAlias) && attrs.has(AttrKind::ReadOnly),
        None => body
            .as_global(location.object)
            .and_then(|it| body.module[it].as_variable())
            .is_some_and(|it| it.is_constant),
    }
}

fn may_escape(body: &Body<'_>, object: Inst) -> bool {
    const MOST_USES: usize = 1000;
    const MOST_MERGES: usize = 32;
    let mut pointers: SmallVec<[Inst; 16]> = smallvec::smallvec![object];
    let mut merges: SmallVec<[Inst; 8]> = SmallVec::new();
    let mut visited = 0;
    while let Some(pointer) = pointers.pop() {
        for each in body.uses(pointer) {
            let (data, index) = (&body[each.user], body.operand_index(each));
            visited += 1;
            let is_harmless = match data.opcode {
                _ if visited > MOST_USES || data.flags.contains(InstFlags::VOLATILE) => false,
                // Returning it lets no one at it while this function runs.
                Opcode::Load | Opcode::ICmp | Opcode::Ret => true,
                Opcode::Store => index == 1,
                Opcode::AtomicCmpXchg | Opcode::AtomicRMW => index == 0,
                Opcode::GetElementPtr if data.ty == Type::PTR => {
                    pointers.push(each.user);
                    true
                }
                Opcode::PHI | Opcode::Select => {
                    if !merges.contains(&each.user) {
                        merges.push(each.user);
                        pointers.push(each.user);
                    }
                    merges.len() <= MOST_MERGES
                }
                Opcode::Call | Opcode::Invoke => {
                    index > 0 && param_facts(body, each.user, index - 1).contains(ParamFacts::NO_CAPTURE)
                }
                _ => false,
            };
            if !is_harmless {
                return true;
            }
        }
    }
    false
}

/// Whether, in some domain, `noalias` lists every one of `scopes`.
fn scopes_exclude(module: &Module, scopes: Option<Md>, noalias: Option<Md>) -> bool {
    let Some((scopes, noalias)) = scopes.zip(noalias) else { return false };
    let (scopes, noalias) = (module.metadata.node(scopes), module.metadata.node(noalias));
    noalias.elements().any(|excluded| {
        let mut in_domain = scopes.elements().filter(|scope| scope.operand(1) == excluded.operand(1)).peekable();
        in_domain.peek().is_some() && in_domain.all(|scope| noalias.elements().any(|it| it.id() == scope.id()))
    })
}

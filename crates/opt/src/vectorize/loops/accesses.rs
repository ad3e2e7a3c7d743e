//! How the addresses of a loop's loads and stores move, and which of them interleave.

use limpid_ir::{Align, Inst, Intrinsic, Opcode, Type, Value};

use super::legality::Step;
use super::{Refusal, refusal};
use crate::analysis::evolution::{Evolution, Linear};
use crate::analysis::is_dereferenceable;
use crate::body::Body;
use crate::vectorize::element_size;

const MOST_ACCESSES: usize = 100;
const LARGEST_FACTOR: i64 = 8;
/// Below this, sums and products of offsets and steps cannot overflow.
const FARTHEST: u128 = 1 << 30;

/// An address that is `start + step × iteration`, from which accesses have constant offsets.
pub(super) struct Stream {
    pub base: Value,
    pub start: Linear,
    pub step: Linear,
}

impl Stream {
    pub fn constant_step(&self) -> Option<i64> {
        small(&self.step)
    }
}

pub(super) fn small(sum: &Linear) -> Option<i64> {
    sum.as_constant().map(|it| it as i64).filter(|it| u128::from(it.unsigned_abs()) < FARTHEST)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pattern {
    /// A load is done once before the loop, and a store once after it.
    Invariant,
    Consecutive,
    Reversed,
    /// A member of the group with this number.
    Interleaved(usize),
    /// Lane by lane.
    Strided,
    /// Lane by lane, from `base + index × stride`.
    Gathered {
        base: Value,
        index: Value,
        stride: u64,
    },
}

pub(super) struct Access {
    pub inst: Inst,
    pub is_store: bool,
    /// The vector loop does it in iterations that lack it.
    pub is_speculated: bool,
    pub ty: Type,
    pub size: i64,
    /// Every pattern but a gather has one.
    pub stream: Option<usize>,
    pub offset: i64,
    pub pattern: Pattern,
    /// The access at whose place the vector loop does it: a group's first load or last store, and otherwise itself.
    pub place: usize,
}

/// Accesses of one type that are done as one wide access and shuffles.
pub(super) struct Group {
    /// The access for each element of a step. The first is there, and for stores all are.
    pub members: Vec<Option<usize>>,
}

#[derive(Default)]
pub(super) struct Memory {
    pub streams: Vec<Stream>,
    /// In the order of an iteration.
    pub accesses: Vec<Access>,
    pub groups: Vec<Group>,
    /// `!noalias` then speaks of one iteration alone.
    pub declares_scopes: bool,
}

impl Memory {
    pub fn of(body: &Body<'_>, evolution: &mut Evolution<'_>, steps: &[Step]) -> Result<Memory, Refusal> {
        let mut memory = Memory::default();
        for &step in steps {
            memory.declares_scopes |= body.intrinsic(step.inst) == Some(Intrinsic::NoaliasScopeDecl);
            if matches!(body[step.inst].opcode, Opcode::Load | Opcode::Store) {
                memory.add(body, evolution, step)?;
            }
        }
        let is_unsafe = |access: &&Access| access.is_speculated && !memory.cannot_trap(body, evolution, access);
        if let Some(access) = memory.accesses.iter().find(is_unsafe) {
            return Err(refusal("NoCFGForSelect", "a load that may trap is conditionally executed", access.inst));
        }
        memory.find_groups();
        Ok(memory)
    }

    /// Whether a group ends in a gap, which its last iteration must not read.
    pub fn reads_ahead(&self) -> bool {
        self.groups.iter().any(|group| group.members.last() == Some(&None))
    }

    fn add(&mut self, body: &Body<'_>, evolution: &mut Evolution<'_>, step: Step) -> Result<(), Refusal> {
        let (inst, place) = (step.inst, self.accesses.len());
        if place == MOST_ACCESSES {
            return Err(refusal("LoopTooLarge", "the loop has too many loads and stores", None));
        }
        let (pointer, ty, is_store) =
            (body.pointer_operand(inst), body.accessed_type(inst), body[inst].ty == Type::VOID);
        let size = element_size(ty).expect("the type was checked");
        let (stream, offset, pattern) = match self.locate(body, evolution, pointer) {
            Some((stream, offset)) => {
                let pattern = match self.streams[stream].constant_step() {
                    Some(0) => Pattern::Invariant,
                    Some(step) if step == size => Pattern::Consecutive,
                    Some(step) if step == -size => Pattern::Reversed,
                    _ => Pattern::Strided,
                };
                (Some(stream), offset, pattern)
            }
            None => {
                let gep = body.as_gep(pointer).filter(|gep| !is_store && evolution.shape.is_invariant(body, gep.0));
                let why = "cannot identify array bounds";
                let (base, index, stride) = gep.ok_or(refusal("CantIdentifyArrayBounds", why, inst))?;
                (None, 0, Pattern::Gathered { base, index, stride })
            }
        };
        let is_speculated = step.is_conditional;
        self.accesses.push(Access { inst, is_store, is_speculated, ty, size, stream, offset, pattern, place });
        Ok(())
    }

    /// A pointer's stream, and its offset from that.
    fn locate(&mut self, body: &Body<'_>, evolution: &mut Evolution<'_>, pointer: Value) -> Option<(usize, i64)> {
        let address = evolution.recurrence(body, pointer).filter(|_| body.ty(pointer) == Type::PTR)?;
        let base = crate::analysis::strip_offset(body, evolution.base(body, pointer)?).0;
        evolution.recurrence(body, base)?;
        let known = self.streams.iter().enumerate().find_map(|(index, stream)| {
            let is_alike = stream.base == base && stream.step == address.step;
            Some((index, small(&(&address.start - &stream.start)).filter(|_| is_alike)?))
        });
        known.or_else(|| {
            self.streams.push(Stream { base, start: address.start, step: address.step });
            Some((self.streams.len() - 1, 0))
        })
    }

    /// Whether each iteration touches the load's bytes anyway, or they all lie in an object of known size.
    fn cannot_trap(&self, body: &Body<'_>, evolution: &mut Evolution<'_>, load: &Access) -> bool {
        let Some(stream) = load.stream.map(|stream| &self.streams[stream]) else { return false };
        let covers = |other: &Access| {
            !other.is_speculated
                && (other.stream, other.offset) == (load.stream, load.offset)
                && other.size >= load.size
        };
        let mut extent = || {
            let first = small(&(&stream.start - &evolution.recurrence(body, stream.base)?.start))? + load.offset;
            let step = stream.constant_step()?;
            let count = if step == 0 { 0 } else { i64::try_from(evolution.max_count()?).ok()? };
            let last = first.checked_add(step.checked_mul(count)?)?;
            (first.min(last) >= 0).then(|| first.max(last) as u64 + load.size as u64)
        };
        self.accesses.iter().any(covers)
            || extent().is_some_and(|size| is_dereferenceable(body, stream.base, size, Align::ONE))
    }

    fn find_groups(&mut self) {
        let mut order: Vec<usize> = (0..self.accesses.len()).collect();
        order.sort_by_key(|&index| self.accesses[index].offset);
        for &first in &order {
            let leader = &self.accesses[first];
            let Some(step) = leader.stream.and_then(|stream| self.streams[stream].constant_step()) else { continue };
            let factor = step / leader.size;
            if step % leader.size != 0 || !(2..=LARGEST_FACTOR).contains(&factor) {
                continue;
            }
            let member = |element: i64| {
                order.iter().copied().find(|&index| {
                    let it = &self.accesses[index];
                    (it.pattern, it.is_speculated, it.offset)
                        == (Pattern::Strided, false, leader.offset + element * it.size)
                        && (it.stream, it.ty, it.is_store) == (leader.stream, leader.ty, leader.is_store)
                })
            };
            let members: Vec<Option<usize>> = (0..factor).map(member).collect();
            let present = members.iter().flatten().copied();
            let is_dense = match leader.is_store {
                true => !members.contains(&None),
                false => factor <= 4 || 2 * present.clone().count() >= members.len(),
            };
            let place = if leader.is_store { present.clone().max() } else { present.clone().min() };
            let Some(place) = place.filter(|_| is_dense && members[0] == Some(first)) else { continue };
            for index in present {
                self.accesses[index].pattern = Pattern::Interleaved(self.groups.len());
                self.accesses[index].place = place;
            }
            self.groups.push(Group { members });
        }
    }
}

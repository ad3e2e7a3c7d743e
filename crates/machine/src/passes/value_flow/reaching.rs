//! Reaching definitions that see through moves: whose results a location may hold, and how many of their bytes.
//!
//! A set of definitions is kept as a Bloom filter, so that the cost does not grow with the set. Equal sets give equal
//! filters, so this may overlook a fault but never invents one.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use limpid_ir::analysis::Cfg;
use limpid_mc::PhysReg;
use limpid_mir::{FrameObject, MInst, Substitution};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::outline::{Kind, Location, Outline, Step};

/// The filter that holds one result of one instruction.
pub fn fingerprint(inst: u32, result: u32) -> u128 {
    let hash = FxBuildHasher.hash_one(FxBuildHasher.hash_one((inst, result)));
    (0..4).fold(0, |bits, part| bits | 1 << (hash >> (part * 16) & 127))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Value {
    pub sources: u128,
    /// The low bytes that every path keeps.
    pub width: u8,
}

impl Value {
    fn whole(inst: u32, result: u32) -> Option<Value> {
        Some(Value { sources: fingerprint(inst, result), width: u8::MAX })
    }

    /// Nothing is known of a location that is undefined on some path.
    fn either(a: Option<Value>, b: Option<Value>) -> Option<Value> {
        a.zip(b).map(|(a, b)| Value { sources: a.sources | b.sources, width: a.width.min(b.width) })
    }
}

#[derive(Clone, Copy)]
pub struct Read {
    pub location: Location,
    pub value: Option<Value>,
}

pub type Reads = SmallVec<[Read; 3]>;

impl Read {
    pub fn meet(&mut self, other: Read) {
        self.value = Value::either(self.value, other.value);
    }
}

/// The instructions that stand for each other across one pass.
pub struct Classes {
    leaders: Vec<MInst>,
    is_fused: Vec<bool>,
}

impl Classes {
    pub fn new(count: usize, substitutions: &[Substitution]) -> Classes {
        let mut leaders: Vec<MInst> = (0..count as u32).map(MInst::from_u32).collect();
        let mut is_fused = vec![false; count];
        let root = |leaders: &mut [MInst], inst: MInst| {
            let mut at = inst.as_u32() as usize;
            while leaders[at].as_u32() as usize != at {
                leaders[at] = leaders[leaders[at].as_u32() as usize];
                at = leaders[at].as_u32() as usize;
            }
            at
        };
        for &substitution in substitutions {
            let (a, b, fuses) = match substitution {
                Substitution::Duplicate { original, copy } => (original, copy, false),
                Substitution::Shared { kept, removed } => (kept, removed, false),
                Substitution::Fused(a, b) => (a, b, true),
                Substitution::Argument(_) => continue,
            };
            let a = root(&mut leaders, a);
            let b = root(&mut leaders, b);
            leaders[b] = leaders[a];
            is_fused[a] |= is_fused[b] || fuses;
        }
        for at in (0..count).filter(|_| !substitutions.is_empty()) {
            leaders[at] = MInst::from_u32(root(&mut leaders, MInst::from_u32(at as u32)) as u32);
        }
        Classes { leaders, is_fused }
    }

    /// How many instructions there are.
    pub fn count(&self) -> usize {
        self.leaders.len()
    }

    pub fn leader(&self, inst: MInst) -> MInst {
        self.leaders[inst.as_u32() as usize]
    }

    /// The results of a fused class are not told apart.
    pub fn is_fused(&self, leader: MInst) -> bool {
        self.is_fused[leader.as_u32() as usize]
    }
}

#[derive(Clone, PartialEq)]
struct State {
    /// By register number.
    registers: Vec<Option<Value>>,
    /// Sorted.
    slots: Vec<(FrameObject, Value)>,
}

impl State {
    fn get(&self, location: Location) -> Option<Value> {
        match location {
            Location::Register(register) => self.registers[register.index()],
            Location::Slot(slot) => self.slots.binary_search_by_key(&slot, |it| it.0).ok().map(|at| self.slots[at].1),
        }
    }

    fn set(&mut self, location: Location, value: Option<Value>) {
        match location {
            Location::Register(register) => self.registers[register.index()] = value,
            Location::Slot(slot) => match (self.slots.binary_search_by_key(&slot, |it| it.0), value) {
                (Ok(at), Some(value)) => self.slots[at].1 = value,
                (Ok(at), None) => _ = self.slots.remove(at),
                (Err(at), Some(value)) => self.slots.insert(at, (slot, value)),
                (Err(_), None) => {}
            },
        }
    }

    /// Returns whether anything changed.
    fn meet(&mut self, other: &State) -> bool {
        let mut changed = false;
        for (own, &theirs) in self.registers.iter_mut().zip(&other.registers) {
            let both = Value::either(*own, theirs);
            changed |= std::mem::replace(own, both) != both;
        }
        self.slots.retain_mut(|(slot, own)| {
            let both = Value::either(Some(*own), other.get(Location::Slot(*slot)));
            changed |= both != Some(*own);
            both.map(|both| *own = both).is_some()
        });
        changed
    }

    fn run(&mut self, step: &Step, classes: &Classes) {
        let cut = |value: Option<Value>, width: u8| value.map(|it| Value { width: it.width.min(width), ..it });
        match step.kind {
            Kind::Move(width) => self.set(step.writes[0], cut(self.get(step.reads[0]), width)),
            Kind::Swap(width) => {
                let [a, b] = [0, 1].map(|at| cut(self.get(step.reads[at]), width));
                self.set(step.writes[0], b);
                self.set(step.writes[1], a);
            }
            Kind::Undefine => step.writes.iter().for_each(|&location| self.set(location, None)),
            Kind::Compute => {
                let class = classes.leader(step.inst);
                for register in step.clobbers.iter() {
                    self.registers.get_mut(register.index()).into_iter().for_each(|value| *value = None);
                }
                for register in step.implicit_writes.iter() {
                    self.registers[register.index()] = Value::whole(class.as_u32(), !u32::from(register.0));
                }
                for (result, &location) in (0..).zip(&step.writes) {
                    self.set(location, Value::whole(class.as_u32(), if classes.is_fused(class) { 0 } else { result }));
                }
            }
        }
    }
}

/// Visits each reachable instruction that is no move, with what it reads.
pub fn solve<'a>(outline: &'a Outline, classes: &Classes, mut visit: impl FnMut(&'a Step, Reads)) {
    let mut cfg = Cfg::default();
    cfg.compute(outline.blocks.len(), |block, out| out.extend_from_slice(&outline.blocks[block as usize].successors));
    let count = (outline.registers | outline.flags).iter().last().map_or(0, PhysReg::index) + 1;
    let mut entry = State { registers: vec![None; count], slots: Vec::new() };
    for register in outline.registers.iter() {
        entry.registers[register.index()] = Value::whole(u32::MAX, register.0.into());
    }
    let mut entering = vec![None; outline.blocks.len()];
    entering[0] = Some(entry);
    let mut work = BTreeSet::from([0]);
    let mut last = 0;
    // Whole sweeps, since going back at once would take a sweep for each definition that a loop adds.
    while let Some(&rank) = work.range(last..).next().or(work.first()) {
        work.remove(&rank);
        last = rank + 1;
        let index = cfg.reverse_postorder()[rank as usize] as usize;
        let Some(mut state) = entering[index].clone() else { continue };
        outline.blocks[index].steps.iter().for_each(|step| state.run(step, classes));
        for &successor in &outline.blocks[index].successors {
            let changed = match &mut entering[successor as usize] {
                Some(known) => known.meet(&state),
                unseen => unseen.replace(state.clone()).is_none(),
            };
            work.extend(cfg.rpo_index(successor).filter(|_| changed));
        }
    }
    for (block, state) in outline.blocks.iter().zip(entering) {
        let Some(mut state) = state else { continue };
        for step in &block.steps {
            if step.kind == Kind::Compute {
                visit(step, step.reads.iter().map(|&location| Read { location, value: state.get(location) }).collect());
            }
            state.run(step, classes);
        }
    }
}

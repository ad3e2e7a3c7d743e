//! The vector loop's body as a list of recipes, which holds for any width. It is priced, and then emitted.
//!
//! Accesses are taken in their order, and all else when something first needs it. So what only computes addresses or
//! tests an exit gets no recipe, and the users of a first-order recurrence come after the value that it passes on.

use limpid_ir::{Block, Inst, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::accesses::{Memory, Pattern};
use super::phis::{Kind, Phis, not_a_reduction};
use super::{Refusal, refusal};
use crate::analysis::Flow;
use crate::analysis::evolution::{Evolution, Recurrence};
use crate::body::{Body, Loc};
use crate::vectorize::cost::Known;
use crate::vectorize::operation::Operation;
use crate::vectorize::{bits, is_float, lane_bits};

const DEEPEST: u32 = 100;

/// An index into [`Plan::nodes`].
pub(super) type Id = usize;

/// The numbers are those of phis, accesses and groups.
#[derive(Clone, Debug)]
pub(super) enum Recipe {
    Broadcast(Value),
    /// An integer constant, truncated to the node's type.
    Int(u64),
    Induction(Recurrence),
    Accumulator(usize),
    /// The operand moved up by one lane, behind the last lane of the vector before.
    Previous(usize),
    Compute(Operation, Known),
    /// A gather's operand is its index, with the extension that it still needs.
    Load(usize, Option<Opcode>),
    Store(usize),
    LoadGroup(usize),
    /// One member of the operand, which loads the group.
    Member {
        group: usize,
        element: u32,
    },
    StoreGroup(usize),
}

pub(super) struct Node {
    pub recipe: Recipe,
    pub operands: SmallVec<[Id; 3]>,
    /// Of one lane.
    pub ty: Type,
    /// How wide a lane is in a register. A mask's lanes are as wide as what was compared.
    pub bits: u32,
    /// It is computed before the loop.
    pub is_invariant: bool,
    pub is_live: bool,
    pub loc: Loc,
}

#[derive(Default)]
pub(super) struct Plan {
    /// Each after its operands.
    pub nodes: Vec<Node>,
    /// For each phi but the inductions, its value for the next iteration.
    pub carried: Vec<Option<Id>>,
    /// Each store to an invariant address, with its value unless that is invariant or carried.
    pub sunk: Vec<(Inst, Option<Id>)>,
}

impl Plan {
    pub fn live(&self) -> impl Iterator<Item = (Id, &Node)> + Clone {
        self.nodes.iter().enumerate().filter(|(_, node)| node.is_live)
    }

    fn mark_live(&mut self) {
        for &id in self.carried.iter().chain(self.sunk.iter().map(|it| &it.1)).flatten() {
            self.nodes[id].is_live = true;
        }
        for id in (0..self.nodes.len()).rev() {
            let (before, rest) = self.nodes.split_at_mut(id);
            let node = &mut rest[0];
            node.is_live |= matches!(node.recipe, Recipe::Store(_) | Recipe::StoreGroup(_));
            node.operands.iter().for_each(|&operand| before[operand].is_live |= node.is_live);
        }
    }
}

pub(super) struct Planner<'a, 'p, 's> {
    pub body: &'a Body<'p>,
    flow: &'a Flow,
    pub evolution: &'a mut Evolution<'s>,
    pub phis: &'a Phis,
    pub plan: Plan,
    /// A value's lanes as a type that may be narrower than its own. `None` while they are being planned.
    values: FxHashMap<(Value, Type), Option<Id>>,
    /// The lanes that reach the second block, of those that reach the first.
    masks: FxHashMap<(Block, Block), Option<Id>>,
    depth: u32,
    loc: Loc,
}

pub(super) fn build(
    body: &Body<'_>,
    flow: &Flow,
    evolution: &mut Evolution<'_>,
    phis: &Phis,
    memory: &Memory,
) -> Result<Plan, Refusal> {
    let (plan, values, masks) = Default::default();
    let mut planner = Planner { body, flow, evolution, phis, plan, values, masks, depth: 0, loc: Loc::NONE };
    for index in (0..memory.accesses.len()).filter(|&index| memory.accesses[index].place == index) {
        planner.access(memory, index)?;
    }
    for phi in &phis.all {
        let next = if matches!(phi.kind, Kind::Induction(_)) { None } else { Some(planner.whole(phi.next)?) };
        planner.plan.carried.push(next);
    }
    planner.plan.mark_live();
    Ok(planner.plan)
}

impl Planner<'_, '_, '_> {
    pub fn add(&mut self, recipe: Recipe, ty: Type, operands: &[Id]) -> Id {
        let nodes = &self.plan.nodes;
        let is_invariant = match recipe {
            Recipe::Broadcast(_) | Recipe::Int(_) => true,
            Recipe::Compute(..) => operands.iter().all(|&operand| nodes[operand].is_invariant),
            _ => false,
        };
        let varying = operands.iter().map(|&operand| &nodes[operand]).find(|operand| !operand.is_invariant);
        let bits = if ty == Type::I1 { varying.map_or(8, |operand| operand.bits) } else { bits(ty) };
        let (operands, loc) = (operands.into(), self.loc);
        self.plan.nodes.push(Node { recipe, operands, ty, bits, is_invariant, is_live: false, loc });
        self.plan.nodes.len() - 1
    }

    pub fn compute(&mut self, operation: Operation, operands: &[Id]) -> Id {
        let last = &self.plan.nodes[operands[operands.len() - 1]];
        let known = match last.recipe {
            Recipe::Int(constant) if constant.is_power_of_two() => Known::PowerOfTwo,
            Recipe::Int(_) => Known::Constant,
            _ if last.is_invariant => Known::Uniform,
            _ => Known::Nothing,
        };
        self.add(Recipe::Compute(operation, known), operation.ty, operands)
    }

    fn access(&mut self, memory: &Memory, index: usize) -> Result<(), Refusal> {
        let (body, access) = (self.body, &memory.accesses[index]);
        self.loc = body.loc(access.inst);
        let stored = |index: usize| body.operand(memory.accesses[index].inst, 0);
        match (access.is_store, access.pattern) {
            (true, Pattern::Invariant) => {
                let is_known =
                    self.evolution.shape.is_invariant(body, stored(index)) || self.phis.is_carried(stored(index));
                let value = if is_known { None } else { Some(self.whole(stored(index))?) };
                self.plan.sunk.push((access.inst, value));
            }
            (true, Pattern::Interleaved(group)) => {
                let members = memory.groups[group].members.iter().flatten();
                let values = members.map(|&member| self.whole(stored(member))).collect::<Result<Vec<_>, _>>()?;
                self.add(Recipe::StoreGroup(group), access.ty, &values);
            }
            (true, _) => {
                let value = self.whole(stored(index))?;
                self.add(Recipe::Store(index), access.ty, &[value]);
            }
            (false, Pattern::Interleaved(group)) => {
                let all = self.add(Recipe::LoadGroup(group), access.ty, &[]);
                for (element, member) in (0..).zip(&memory.groups[group].members) {
                    if let &Some(member) = member {
                        let id = self.add(Recipe::Member { group, element }, access.ty, &[all]);
                        self.values.insert((memory.accesses[member].inst.into(), access.ty), Some(id));
                    }
                }
            }
            (false, pattern) => {
                let id = match pattern {
                    Pattern::Gathered { index: subscript, .. } => {
                        let extension = body.def(subscript, Opcode::ZExt).or(body.def(subscript, Opcode::SExt));
                        let lanes = self.whole(extension.map_or(subscript, |it| body.operand(it, 0)))?;
                        self.add(Recipe::Load(index, extension.map(|it| body[it].opcode)), access.ty, &[lanes])
                    }
                    _ => self.add(Recipe::Load(index, None), access.ty, &[]),
                };
                self.plan.nodes[id].is_invariant = pattern == Pattern::Invariant;
                self.values.insert((access.inst.into(), access.ty), Some(id));
            }
        }
        Ok(())
    }

    pub fn whole(&mut self, value: Value) -> Result<Id, Refusal> {
        self.lanes(value, self.body.ty(value))
    }

    /// The value in each lane; of an integer, as many low bits as `ty` has.
    pub fn lanes(&mut self, value: Value, ty: Type) -> Result<Id, Refusal> {
        match self.values.get(&(value, ty)) {
            Some(&Some(known)) => return Ok(known),
            Some(None) => return Err(not_a_reduction(value.as_inst().expect("only instructions form cycles"))),
            None if self.depth == DEEPEST => return Err(refusal("LoopTooLarge", "an expression is too deep", None)),
            None if lane_bits(self.body.ty(value)).is_none() => {
                return Err(refusal(
                    "CantVectorizeType",
                    "instruction return type cannot be vectorized",
                    value.as_inst(),
                ));
            }
            None => {}
        }
        self.values.insert((value, ty), None);
        let inside = value.as_inst().filter(|_| !self.evolution.shape.is_invariant(self.body, value));
        let outer_loc = self.loc;
        self.loc = inside.map_or(outer_loc, |inst| self.body.loc(inst));
        self.depth += 1;
        let id = match (inside, self.body.as_int(value)) {
            (Some(inst), _) => self.widen(inst, ty)?,
            (None, Some(constant)) => self.add(Recipe::Int(constant), ty, &[]),
            (None, None) => self.add(Recipe::Broadcast(value), ty, &[]),
        };
        self.depth -= 1;
        self.loc = outer_loc;
        self.values.insert((value, ty), Some(id));
        Ok(id)
    }

    fn widen(&mut self, inst: Inst, ty: Type) -> Result<Id, Refusal> {
        let (body, opcode) = (self.body, self.body[inst].opcode);
        let is_header_phi = opcode == Opcode::PHI && body.block_of(inst) == self.evolution.shape.header;
        if (is_header_phi || opcode == Opcode::Mul)
            && ty != Type::PTR
            && !is_float(ty)
            && let Some(recurrence) = self.evolution.recurrence(body, inst.into())
        {
            return Ok(self.add(Recipe::Induction(recurrence), ty, &[]));
        }
        if opcode == Opcode::PHI && !is_header_phi {
            return self.blend(inst, ty);
        }
        if let Some(narrow) = self.narrow(inst, ty)? {
            return Ok(narrow);
        }
        if ty != body[inst].ty {
            let whole = self.whole(inst.into())?;
            return Ok(self.resize(whole, ty, false));
        }
        let cannot = |why| refusal("CantVectorizeInstruction", why, inst);
        if let Some(index) = self.phis.all.iter().position(|phi| phi.inst == inst) {
            return Ok(match self.phis.all[index].kind {
                Kind::Induction(_) => return Err(cannot("an address is used as data")),
                Kind::Reduction(_) | Kind::AnyOf(_) => self.add(Recipe::Accumulator(index), ty, &[]),
                Kind::Previous => {
                    let next = self.whole(self.phis.all[index].next)?;
                    self.add(Recipe::Previous(index), ty, &[next])
                }
            });
        }
        let (operation, operands) = Operation::of(body, inst).ok_or(cannot(match opcode {
            Opcode::Load => "a value from the iteration before is needed ahead of the load that gives it",
            Opcode::GetElementPtr => "an address is used as data",
            Opcode::Call => "call instruction cannot be vectorized",
            _ => "instruction cannot be vectorized",
        }))?;
        let ids = operands.iter().map(|&operand| self.whole(operand)).collect::<Result<SmallVec<[Id; 3]>, _>>()?;
        if opcode == Opcode::Mul && self.has_half_width_factors(inst) {
            return Ok(self.add(Recipe::Compute(operation.wrapping(), Known::HalfWidth), ty, &ids));
        }
        Ok(self.compute(if self.phis.partial.contains(&inst) { operation.wrapping() } else { operation }, &ids))
    }

    /// A phi inside the loop, as selects.
    fn blend(&mut self, phi: Inst, ty: Type) -> Result<Id, Refusal> {
        let block = self.body.block_of(phi);
        let root = self.flow.idom(block).expect("the header dominates it");
        let mut entries: SmallVec<[(Value, Block); 4]> = self.body.incoming(phi).collect();
        // The last to be reached has the longest condition, and needs none.
        entries.sort_unstable_by_key(|entry| std::cmp::Reverse(self.flow.rpo_index(entry.1)));
        let mut result = self.lanes(entries[0].0, ty)?;
        for &(value, from) in &entries[1..] {
            let value = self.lanes(value, ty)?;
            result = match self.edge_mask(root, from, block)? {
                Some(mask) => self.compute(Operation::new(Opcode::Select, ty), &[mask, value, result]),
                None => value,
            };
        }
        Ok(result)
    }

    /// The lanes that take an edge, of those that reach `root`. `None` is all of them.
    fn edge_mask(&mut self, root: Block, from: Block, to: Block) -> Result<Option<Id>, Refusal> {
        let reached = self.block_mask(root, from)?;
        let shape = self.evolution.shape;
        let stays = |branch: &(Value, Block, Block)| {
            branch.1 != branch.2 && shape.contains(branch.1) && shape.contains(branch.2)
        };
        let Some((condition, if_true, _)) = self.body.conditional_branch(from).filter(stays) else {
            return Ok(reached);
        };
        let mut taken = self.whole(condition)?;
        if to != if_true {
            let all = self.add(Recipe::Int(1), Type::I1, &[]);
            taken = self.compute(Operation::new(Opcode::Xor, Type::I1), &[taken, all]);
        }
        // The condition may be poison in lanes that do not get here, which an `and` would pass on.
        let none = self.add(Recipe::Int(0), Type::I1, &[]);
        let both = |reached| self.compute(Operation::new(Opcode::Select, Type::I1), &[reached, taken, none]);
        Ok(Some(reached.map_or(taken, both)))
    }

    fn block_mask(&mut self, root: Block, block: Block) -> Result<Option<Id>, Refusal> {
        if block == root {
            return Ok(None);
        }
        if let Some(&known) = self.masks.get(&(root, block)) {
            return Ok(known);
        }
        let mut froms: SmallVec<[Block; 4]> = self.body.predecessors(block).into();
        froms.sort_unstable();
        let mut mask = self.edge_mask(root, froms[0], block)?;
        for &from in &froms[1..] {
            let both = mask.zip(self.edge_mask(root, from, block)?);
            mask = both.map(|(first, second)| self.compute(Operation::new(Opcode::Or, Type::I1), &[first, second]));
        }
        self.masks.insert((root, block), mask);
        Ok(mask)
    }
}

//! Prices a plan at each width, and chooses the width and the interleave count.

use limpid_ir::{Opcode, Type};

use super::accesses::Pattern;
use super::legality::Step;
use super::phis::Kind;
use super::plan::{Node, Recipe};
use super::{Candidate, Hints, Refusal, refusal};
use crate::analysis::evolution::Evolution;
use crate::body::Body;
use crate::target::VectorIsa;
use crate::vectorize::cost::{self, Costs};
use crate::vectorize::int_type;
use crate::vectorize::operation::Operation;

/// A loop that may run any number of times up to this is not worth a second copy.
const TINY_TRIP_COUNT: u64 = 15;
/// The cost of a body beyond which counting and branching do not matter.
const SMALL_BODY: u32 = 40;

#[derive(Clone, Copy, Debug)]
pub(super) struct Factor {
    pub width: u32,
    pub interleave: u32,
}

impl Factor {
    /// How many iterations one of the vector loop does.
    pub fn step(self) -> u32 {
        self.width * self.interleave
    }
}

/// The factor of the main vector loop, and that of a second one for the iterations that it leaves.
pub(super) fn choose(
    body: &Body<'_>,
    evolution: &Evolution<'_>,
    steps: &[Step],
    candidate: &Candidate,
    costs: Costs,
    hints: Hints,
) -> Result<(Factor, Option<Factor>), Refusal> {
    let refuse = |name, why| Err(refusal(name, why, None));
    let (dependences, pricer) = (&candidate.dependences, Pricer { candidate, costs });
    let available = |count: u64| count.saturating_add(1).saturating_sub(candidate.held_back);
    let exact = candidate.count.as_constant().map(|count| available(count as u64));
    let most = exact.or(evolution.max_count().map(available)).unwrap_or(u64::MAX);
    if most < 2 || (exact.is_none() && most <= TINY_TRIP_COUNT && !hints.is_forced) {
        return refuse("LowTripCount", "the loop runs only a few times");
    }
    let Some((narrowest, widest)) = pricer.lane_widths() else {
        return refuse("VectorizationNotBeneficial", "the loop computes nothing but inductions and invariants");
    };
    let mut limit = dependences.safe_width.min(1 << most.ilog2().min(16));
    if hints.saves_size {
        if !dependences.checks.is_empty() {
            return refuse("CantVersionLoopWithOptForSize", "runtime pointer checks are needed, and size comes first");
        }
        let Some(exact) = exact.filter(|exact| exact % 2 == 0 && candidate.held_back == 0) else {
            return refuse("NoTailLoopWithOptForSize", "a scalar remainder loop is needed, and size comes first");
        };
        limit = limit.min(1 << exact.trailing_zeros().min(16));
    }
    if !hints.is_forced && dependences.forwarding_width < 2 {
        return refuse("UnsafeDep", "a dependence would prevent store-to-load forwarding");
    }
    let useful = (costs.width / narrowest).min(4 * costs.width / widest).min(dependences.forwarding_width.max(2));

    // Costs are for a number of iterations: all of them, or else so many that setting up does not matter.
    let scalar = scalar_cost(body, steps);
    let trips = most.min(1 << 12);
    let total = |width: u32| {
        let left = if exact.is_some() { trips % u64::from(width) } else { 0 };
        (trips - left) * u64::from(pricer.iteration(width)) / u64::from(width) + left * scalar + pricer.setup(width)
    };
    let mut best = (2, total(2));
    for width in (2..=limit.min(useful).ilog2()).map(|log| 1 << log) {
        // Wider vectors leave more to the scalar loop, and must earn that.
        let cost = total(width);
        if cost + cost / 16 < best.1 {
            best = (width, cost);
        }
    }
    if !hints.is_forced && best.1 + best.1 / 8 >= trips * scalar {
        return refuse("VectorizationNotBeneficial", "the cost-model indicates that vectorization is not beneficial");
    }
    let width = hints.width.map_or(best.0, |width| width.min(limit));
    let interleave = match hints.interleave {
        Some(count) => count,
        None if hints.saves_size => 1,
        None => pricer.interleave(width, exact, most),
    };
    let main = Factor { width, interleave: interleave.min(1 << (most / u64::from(width)).ilog2().min(16)) };
    let width = width.min((main.step() / 8).max(8));
    let has_epilogue = main.step() >= (4 * width).max(16)
        && exact.is_none_or(|exact| exact % u64::from(main.step()) >= width.into())
        && u64::from(2 * pricer.iteration(width)) <= u64::from(width) * scalar;
    Ok((main, has_epilogue.then_some(Factor { width, interleave: 1 })))
}

/// One iteration, without the loop's own counting, which unrolling would hide.
fn scalar_cost(body: &Body<'_>, steps: &[Step]) -> u64 {
    /// With its share of mispredictions.
    const BRANCH: u32 = 2;
    let halves = |step: &Step| {
        let is_branch = body[step.inst].opcode == Opcode::Br && body.operands(step.inst).len() > 1;
        let cost = if is_branch { BRANCH } else { cost::of_scalar(body, step.inst) };
        if step.is_conditional { cost } else { 2 * cost }
    };
    (steps.iter().map(halves).sum::<u32>() / 2).saturating_sub(BRANCH + 1).max(1).into()
}

struct Pricer<'c> {
    candidate: &'c Candidate,
    costs: Costs,
}

impl Pricer<'_> {
    fn in_loop(&self) -> impl Iterator<Item = &Node> + Clone {
        self.candidate.plan.live().map(|it| it.1).filter(|node| !node.is_invariant)
    }

    fn lane_widths(&self) -> Option<(u32, u32)> {
        let widths = self.in_loop().filter(|node| node.ty != Type::I1).map(|node| node.bits);
        widths.clone().min().zip(widths.max())
    }

    fn registers(&self, node: &Node, width: u32) -> u32 {
        self.costs.registers(if node.ty == Type::I1 { int_type(node.bits) } else { node.ty }, width)
    }

    /// The registers that hold reductions.
    fn accumulators(&self, width: u32) -> u32 {
        let nodes = self.in_loop().filter(|node| matches!(node.recipe, Recipe::Accumulator(_)));
        nodes.map(|node| self.registers(node, width)).sum()
    }

    /// One vector iteration. Vectors of several registers that do not fit are spilled.
    fn iteration(&self, width: u32) -> u32 {
        let spilled = self.pressure(width).saturating_sub(self.costs.register_count());
        self.in_loop().map(|node| self.node(node, width)).sum::<u32>() + 2 * spilled
    }

    /// The most registers that varying values take at once.
    fn pressure(&self, width: u32) -> u32 {
        let plan = &self.candidate.plan;
        let mut is_needed = vec![false; plan.nodes.len()];
        let (mut now, mut most) = (0, 0);
        for (id, node) in plan.nodes.iter().enumerate().rev().filter(|(_, node)| node.is_live && !node.is_invariant) {
            now -= if is_needed[id] { self.registers(node, width) } else { 0 };
            for &operand in node.operands.iter().filter(|&&operand| !plan.nodes[operand].is_invariant) {
                if !std::mem::replace(&mut is_needed[operand], true) {
                    now += self.registers(&plan.nodes[operand], width);
                }
            }
            most = most.max(now);
        }
        most + self.accumulators(width)
    }

    fn node(&self, node: &Node, width: u32) -> u32 {
        let (costs, memory, nodes) = (self.costs, &self.candidate.memory, &self.candidate.plan.nodes);
        let factor = |group: usize| memory.groups[group].members.len() as u32;
        match node.recipe {
            Recipe::Broadcast(_) | Recipe::Int(_) | Recipe::Accumulator(_) => 0,
            Recipe::Induction(_) => self.registers(node, width),
            Recipe::Previous(_) => self.registers(node, width) * if costs.isa == VectorIsa::Neon { 1 } else { 2 },
            Recipe::Compute(operation, known) => {
                let masks =
                    node.operands.iter().map(|&it| &nodes[it]).filter(|it| it.ty == Type::I1 && !it.is_invariant);
                let resizing: u32 = masks.map(|mask| costs.resizing(mask.bits, node.bits, width)).sum();
                let is_logic = (operation.ty, operation.from) == (Type::I1, Type::I1);
                let operation = if is_logic { Operation::new(Opcode::And, int_type(node.bits)) } else { operation };
                resizing + costs.operation(operation, known, width)
            }
            Recipe::Load(access, _) | Recipe::Store(access) => match memory.accesses[access].pattern {
                Pattern::Consecutive => costs.access(node.ty, width),
                Pattern::Reversed => costs.access(node.ty, width) + costs.shuffle(node.ty, width),
                Pattern::Gathered { .. } => {
                    width * (1 + costs.lane_move(node.ty) + costs.lane_move(nodes[node.operands[0]].ty))
                }
                _ => width * (1 + costs.lane_move(node.ty)),
            },
            Recipe::LoadGroup(group) => costs.access(node.ty, width * factor(group)),
            Recipe::Member { group, .. } => costs.interleaving(node.ty, width, factor(group)),
            Recipe::StoreGroup(group) => {
                let shuffles = factor(group) * costs.interleaving(node.ty, width, factor(group));
                costs.access(node.ty, width * factor(group)) + shuffles
            }
        }
    }

    /// What is done once, before the loop and after it.
    fn setup(&self, width: u32) -> u64 {
        let Candidate { phis, dependences, plan, .. } = self.candidate;
        let ending = |kind: &Kind| match *kind {
            Kind::Induction(_) => 0,
            Kind::Reduction(reducer) => self.costs.reduction(reducer, width),
            Kind::AnyOf(_) | Kind::Previous => 4,
        };
        let broadcasts = plan.live().filter(|it| matches!(it.1.recipe, Recipe::Broadcast(_))).count() as u32;
        let checks: u32 = dependences.checks.iter().map(|check| check.cost()).sum();
        (2 * broadcasts + checks + phis.all.iter().map(|phi| ending(&phi.kind)).sum::<u32>()).into()
    }

    /// Copies of the body hide the loop's counting, and give a reduction several chains.
    fn interleave(&self, width: u32, exact: Option<u64>, most: u64) -> u32 {
        let (cost, accumulators) = (self.iteration(width), self.accumulators(width));
        let largest = if matches!(self.costs.isa, VectorIsa::Avx | VectorIsa::Avx2) { 4 } else { 2 };
        let suits = |&count: &u32| {
            let step = u64::from(count * width);
            count * cost <= SMALL_BODY
                && count * accumulators <= self.costs.register_count() / 2
                && exact.map_or(most >= 4 * step, |exact| exact % step < width.into() || exact >= 8 * step)
        };
        [4, 2].into_iter().filter(|&count| count <= largest).find(suits).unwrap_or(1)
    }
}

//! Which of a tree's scalars would go, and what that gains.
//!
//! A scalar that is needed outside the tree is taken out of its vector if that is ready in time. Otherwise it stays,
//! with all that it needs.

use limpid_ir::{Inst, Opcode, Value};
use limpid_observe::Counter;
use rustc_hash::FxHashSet;

use super::tree::{Kind, Node, Tree};
use crate::body::Body;
use crate::pipeline::Context;
use crate::vectorize::cost::{self, Costs, Known};
use crate::vectorize::is_float;

/// More uses than this are not looked at.
const MOST_USES: usize = 16;

pub(super) struct Price {
    /// Of the vectors, less that of the scalars that go.
    pub cost: i32,
    /// The scalars that go, and what the caller replaces.
    gone: FxHashSet<Inst>,
    /// Those that are still used, each with its node and lane.
    extracted: Vec<(Inst, usize, u32)>,
}

impl Price {
    /// `replaced` are the users of the root bundle, which end at `root`. The code that replaces them needs `kept`.
    pub fn of(body: &Body<'_>, costs: Costs, tree: &Tree, root: Inst, replaced: &[Inst], kept: &[Value]) -> Price {
        let inserted = tree.nodes.iter().filter(|node| !node.replaces_scalars()).flat_map(|node| &node.scalars);
        let kept: FxHashSet<Value> = inserted.chain(kept).copied().collect();
        let mut price = Price { cost: 0, gone: replaced.iter().copied().collect(), extracted: Vec::new() };
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            price.cost += vector_cost(body, costs, node) as i32;
            let scalars = (0..).zip(&node.scalars).filter(|it| node.replaces_scalars() && !kept.contains(it.1));
            for (lane, inst) in scalars.filter_map(|(lane, scalar)| Some((lane, scalar.as_inst()?))) {
                if price.gone.contains(&inst) || body.users(inst).nth(MOST_USES).is_some() {
                    continue;
                }
                let is_late = |user: Inst| {
                    body.block_of(user) != body.block_of(root)
                        || body[user].opcode == Opcode::PHI
                        || body.comes_before(root, user)
                };
                let mut others = body.users(inst).filter(|user| !price.gone.contains(user)).peekable();
                if others.peek().is_some() {
                    if !matches!(node.kind, Kind::Compute(..) | Kind::Alternate(..)) || !others.all(is_late) {
                        continue;
                    }
                    let is_free = lane == 0 && is_float(body[inst].ty);
                    price.cost += if is_free { 0 } else { costs.lane_move(body[inst].ty) as i32 };
                    price.extracted.push((inst, index, lane));
                }
                price.gone.insert(inst);
                price.cost -=
                    if matches!(node.kind, Kind::Extracted(..)) { 1 } else { cost::of_scalar(body, inst) as i32 };
            }
        }
        price
    }

    /// Makes the tree's vectors before `root`, and returns the last. Erasing what is replaced then erases the scalars.
    pub fn commit(&self, body: &mut Body<'_>, cx: &mut Context<'_>, tree: &Tree, root: Inst) -> Value {
        let vectors = tree.emit(body, root);
        for &(inst, node, lane) in &self.extracted {
            let scalar = body.before(root).extract_element(vectors[node], lane);
            // Where a lane folds to an operand, that is the scalar itself.
            if scalar != inst.into() {
                body.replace_uses_if(inst, scalar, |_, each| !self.gone.contains(&each.user));
            }
        }
        cx.observer.add(Counter::NumVectorInstructions, vectors.len() as u64 + 1);
        cx.alias.forget();
        vectors[vectors.len() - 1]
    }
}

fn vector_cost(body: &Body<'_>, costs: Costs, node: &Node) -> u32 {
    let (ty, len) = (body.ty(node.scalars[0]), node.scalars.len() as u32);
    match node.kind {
        Kind::Constant => 0,
        Kind::Splat => 1 + u32::from(!is_float(ty)),
        Kind::Gather => {
            let inserted = node.scalars.iter().filter(|&&it| it.as_inst().is_some() || body.as_global(it).is_some());
            (inserted.count() as u32 * costs.lane_move(ty)).saturating_sub(u32::from(is_float(ty))).max(1)
        }
        Kind::Extracted(_, ref mask) if (0..).zip(mask).all(|(lane, &source)| source == Some(lane)) => 0,
        Kind::Extracted(..) => costs.shuffle(ty, len),
        Kind::Load { ref mask, .. } => costs.access(ty, len) + mask.as_ref().map_or(0, |_| costs.shuffle(ty, len)),
        Kind::Compute(operation, known) => costs.operation(operation, known, len),
        Kind::Alternate([first, _], _) => 2 * costs.operation(first, Known::Nothing, len) + costs.shuffle(ty, len),
    }
}

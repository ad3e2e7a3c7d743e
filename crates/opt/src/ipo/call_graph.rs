//! The order in which a bottom-up stage takes functions.
//!
//! A function comes after those that it calls or names, except along the edges that a depth-first search finds to
//! close a cycle. Names give way before calls do. Among the rest, functions are ordered by height, so that neighbours
//! in the order seldom wait for each other.

use limpid_ir::{GlobalId, Scope};

use super::Unit;
use super::reachability::for_each_reference;

/// A function's place in the bottom-up order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(pub(crate) u32);

impl Rank {
    /// Has nothing before it.
    pub const FIRST: Rank = Rank(0);
}

const NONE: u32 = u32::MAX;

pub(crate) struct CallGraph {
    /// The functions that have bodies, by rank.
    pub order: Vec<GlobalId>,
    /// By rank: the ranks of those that wait for it, and for how many it waits.
    pub dependents: Vec<Vec<u32>>,
    pub dependency_counts: Vec<u32>,
    /// By global.
    ranks: Vec<u32>,
    /// By global: the calls of it, and two for each other use.
    uses: Vec<u32>,
    /// By global: whether it makes or takes a call that closes a cycle.
    closes_cycle: Vec<bool>,
}

/// By global: the functions that it calls, and then those that it only names.
struct Edges {
    targets: Vec<u32>,
    /// Where its calls start, where its names do, and where they end.
    bounds: Vec<[u32; 3]>,
}

impl CallGraph {
    pub fn new(unit: &Unit<'_>) -> CallGraph {
        let count = unit.module.globals.len();
        let mut uses = vec![0; count];
        let edges = Edges::of(unit, &mut uses);
        let definitions: Vec<u32> = unit.stored().map(|(id, _)| id.0).collect();
        let postorder = edges.postorder(&edges.postorder(&definitions, 2), 1);
        let mut heights = vec![NONE; count];
        let mut dependencies = Vec::new();
        let mut closes_cycle = vec![false; count];
        for &function in &postorder {
            for &callee in edges.targets(function, 1).iter().filter(|&&callee| heights[callee as usize] == NONE) {
                closes_cycle[function as usize] = true;
                closes_cycle[callee as usize] = true;
            }
            let earlier = edges.targets(function, 2).iter().filter(|&&target| heights[target as usize] != NONE);
            dependencies.extend(earlier.clone().map(|&target| (target, function)));
            heights[function as usize] = earlier.map(|&target| heights[target as usize] + 1).max().unwrap_or(0);
        }
        let mut order: Vec<GlobalId> = postorder.into_iter().map(GlobalId).collect();
        order.sort_by_key(|function| heights[function.0 as usize]);
        let mut ranks = vec![NONE; count];
        (0..).zip(&order).for_each(|(rank, function)| ranks[function.0 as usize] = rank);
        let (mut dependents, mut dependency_counts) = (vec![Vec::new(); order.len()], vec![0; order.len()]);
        for (earlier, later) in dependencies {
            dependents[ranks[earlier as usize] as usize].push(ranks[later as usize]);
            dependency_counts[ranks[later as usize] as usize] += 1;
        }
        CallGraph { order, dependents, dependency_counts, ranks, uses, closes_cycle }
    }

    #[inline]
    pub fn rank(&self, function: GlobalId) -> Option<Rank> {
        self.ranks.get(function.0 as usize).filter(|&&rank| rank != NONE).map(|&rank| Rank(rank))
    }

    /// Whether the function is known to lie on a cycle of calls.
    pub fn is_recursive(&self, function: GlobalId) -> bool {
        self.closes_cycle[function.0 as usize]
    }

    /// Whether, when the stage began, one call was the module's only use of the function.
    pub fn is_called_once(&self, function: GlobalId) -> bool {
        self.uses[function.0 as usize] == 1
    }
}

impl Edges {
    fn of(unit: &Unit<'_>, uses: &mut [u32]) -> Edges {
        let module = &*unit.module;
        let mut edges = Edges { targets: Vec::new(), bounds: vec![[0; 3]; uses.len()] };
        let mut last_source = vec![NONE; uses.len()];
        for (id, stored) in unit.stored() {
            let scope = Scope::new(module, &stored.function);
            let mut add = |targets: &mut Vec<u32>, target: GlobalId| {
                let is_new = std::mem::replace(&mut last_source[target.0 as usize], id.0) != id.0;
                targets.extend((is_new && unit.bodies[target.0 as usize].is_some()).then_some(target.0));
            };
            let start = edges.targets.len() as u32;
            for data in scope.function.insts.iter().filter(|data| data.opcode.is_call()) {
                if let Some(callee) = scope.as_global(scope.function.operands_of(data)[0]) {
                    uses[callee.0 as usize] = uses[callee.0 as usize].wrapping_sub(1);
                    add(&mut edges.targets, callee);
                }
            }
            let middle = edges.targets.len() as u32;
            for_each_reference(module, stored, |global| {
                uses[global.0 as usize] = uses[global.0 as usize].wrapping_add(2);
                add(&mut edges.targets, global);
            });
            edges.bounds[id.0 as usize] = [start, middle, edges.targets.len() as u32];
        }
        unit.for_each_named_outside_bodies(|global| uses[global.0 as usize] += 2);
        edges
    }

    /// With `depth` 1 the calls, and with 2 the names as well.
    fn targets(&self, function: u32, depth: usize) -> &[u32] {
        let bounds = self.bounds[function as usize];
        &self.targets[bounds[0] as usize..bounds[depth] as usize]
    }

    fn postorder(&self, roots: &[u32], depth: usize) -> Vec<u32> {
        let mut is_seen = vec![false; self.bounds.len()];
        let mut order = Vec::with_capacity(roots.len());
        let mut path = Vec::new();
        for &root in roots {
            if !std::mem::replace(&mut is_seen[root as usize], true) {
                path.push((root, self.targets(root, depth).iter()));
            }
            while let Some((function, targets)) = path.last_mut() {
                match targets.find(|&&target| !std::mem::replace(&mut is_seen[target as usize], true)) {
                    Some(&target) => path.push((target, self.targets(target, depth).iter())),
                    None => {
                        order.push(*function);
                        path.pop();
                    }
                }
            }
        }
        order
    }
}

//! `sroa`: scalar replacement of aggregates. Each static `alloca` whose address goes nowhere is cut into partitions,
//! and each partition that fits a register becomes SSA values.

mod frontiers;
mod partition;
mod promote;
mod rewrite;
mod slices;
mod speculate;

use limpid_ir::{Block, Inst, Opcode};
use limpid_observe::Counter;
use limpid_observe::events::optimizer::RemarkKind;

use crate::body::Body;
use crate::pipeline::Context;
use promote::Promoter;
use slices::{Obstacle, Slices};

/// The static `alloca`s, last first.
fn allocas(body: &Body<'_>) -> impl Iterator<Item = Inst> {
    let is_static = |&inst: &Inst| body[inst].opcode == Opcode::Alloca && body.static_alloca_size(inst).is_some();
    body.insts_backwards(Block::ENTRY).filter(is_static)
}

/// `mem2reg`: only the `alloca`s that are loaded and stored whole, as one type.
pub fn mem2reg(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    let mut promoter = Promoter::default();
    let allocas: Vec<Inst> = allocas(body).collect();
    allocas.into_iter().rev().fold(false, |changed, alloca| promoter.promote(body, cx, alloca) | changed)
}

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    // Promoting an `alloca` that held another's address frees that one, which takes another round.
    const MOST_ROUNDS: usize = 8;
    if !body.has_any(Opcode::Alloca) {
        return false;
    }
    let mut sroa = std::mem::take(&mut cx.sroa);
    sroa.promoter.start_function();
    sroa.work.extend(allocas(body));
    let mut changed = false;
    for round in 1..=MOST_ROUNDS {
        let progressed = sroa.round(body, cx);
        changed |= progressed;
        if !progressed || round == MOST_ROUNDS {
            break;
        }
        sroa.stuck.sort_unstable();
        sroa.stuck.dedup_by_key(|stuck| stuck.0);
        sroa.work.extend(sroa.stuck.drain(..).rev().map(|stuck| stuck.0));
    }
    for (alloca, user) in sroa.stuck.drain(..) {
        if let Some(user) = user.filter(|&user| !body.is_erased(alloca) && !body.is_erased(user)) {
            cx.remark(body, user, RemarkKind::Missed, "AllocaStays", |remark| {
                remark.text("a variable of ").arg("Bytes", body.static_alloca_size(alloca).unwrap_or(0));
                remark.text(" bytes stays in memory because of this ").arg("Inst", body[user].opcode.spelling());
            });
        }
    }
    cx.sroa = sroa;
    changed
}

/// Kept from one run to the next, for its memory.
#[derive(Default)]
pub(crate) struct Sroa {
    work: Vec<Inst>,
    /// What could not be cut further, with the instruction that prevents it, if one does.
    stuck: Vec<(Inst, Option<Inst>)>,
    promoter: Promoter,
    slices: Slices,
}

impl Sroa {
    fn round(&mut self, body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
        // The simple ones first, since they hold the addresses of the others.
        let count = self.work.len();
        self.work.reverse();
        self.work.retain(|&alloca| !body.is_erased(alloca) && !self.promoter.promote(body, cx, alloca));
        self.work.reverse();
        let mut changed = self.work.len() != count;
        while let Some(alloca) = self.work.pop() {
            if !body.is_erased(alloca) {
                changed |= self.promoter.promote(body, cx, alloca) || self.split(body, cx, alloca);
            }
        }
        changed
    }

    fn split(&mut self, body: &mut Body<'_>, cx: &mut Context<'_>, alloca: Inst) -> bool {
        let size = body.static_alloca_size(alloca).expect("the alloca is static");
        let mut changed = false;
        while let Err(obstacle) = self.slices.collect(body, alloca, size) {
            let is_removed = match obstacle {
                Obstacle::Aggregates => self.slices.split_aggregates(body),
                Obstacle::User(user) => speculate::loads_through(body, user),
            };
            if !is_removed {
                self.stuck.push((alloca, if let Obstacle::User(user) = obstacle { Some(user) } else { None }));
                return changed;
            }
            changed = true;
        }
        let Some(partitions) = partition::plan(body, &self.slices.slices, size) else {
            self.stuck.push((alloca, None));
            return changed;
        };
        cx.observer.add(Counter::NumAllocaPartitions, partitions.len() as u64);
        rewrite::apply(body, alloca, &self.slices, partitions, &mut self.work);
        true
    }
}

//! Makes SSA values of an `alloca` that is only loaded and stored whole, as one type.

use limpid_ir::metadata::{DebugRecord, RecordKind};
use limpid_ir::{Block, Inst, InstData, Intrinsic, Opcode, Type, Value};
use limpid_observe::Counter;
use smallvec::SmallVec;

use super::frontiers::Frontiers;
use crate::analysis::Flow;
use crate::body::{Body, Expression, variable_bits};
use crate::pipeline::Context;

#[derive(Default)]
pub(super) struct Promoter {
    /// The loads, stores and lifetime markers, by block and position.
    accesses: Vec<(Block, u32, Inst)>,
    /// The loads that no store precedes in their block.
    exposed: Vec<Inst>,
    /// What blocks leave in the variable.
    definitions: Vec<(Block, Value)>,
    /// How many blocks the walks for all variables have passed.
    work: usize,
    /// Once that is too many. Promoting changes no edge.
    frontiers: Option<Option<Frontiers>>,
}

impl Promoter {
    pub fn start_function(&mut self) {
        self.work = 0;
        self.frontiers = None;
    }

    /// Returns whether it could.
    pub fn promote(&mut self, body: &mut Body<'_>, cx: &mut Context<'_>, alloca: Inst) -> bool {
        let Some(ty) = self.collect(body, alloca) else { return false };
        self.accesses.iter_mut().for_each(|access| access.1 = body.position(access.2));
        self.accesses.sort_unstable();
        let variables = variables(body, alloca, ty);
        self.forward_within_blocks(body, &mut cx.flow, ty);
        self.define(body, ty, &variables);
        self.find_exposed_values(body, cx, ty);
        for &load in &self.exposed {
            body.replace_and_erase(load, body.operand(load, 0));
        }
        for &phi in cx.ssa.new_phis.iter().filter(|_| !variables.is_empty()) {
            let before = body.insertion_point(body.block_of(phi));
            variables.iter().for_each(|&record| body.debug.add_record_first(before, record, &[phi.into()]));
        }
        body.erase(alloca);
        cx.observer.count(Counter::NumPromoted);
        true
    }

    /// The type of the accesses, if the `alloca` can be promoted.
    fn collect(&mut self, body: &Body<'_>, alloca: Inst) -> Option<Type> {
        self.accesses.clear();
        let mut only_type = None;
        for user in body.users(alloca) {
            let is_whole = match body[user].opcode {
                Opcode::Store if body.operand(user, 0) == alloca.into() => false,
                Opcode::Load | Opcode::Store => {
                    let ty = body.accessed_type(user);
                    body[user].is_simple_access() && *only_type.get_or_insert(ty) == ty
                }
                Opcode::Call => matches!(body.intrinsic(user), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)),
                _ => false,
            };
            if !is_whole {
                return None;
            }
            self.accesses.push((body.block_of(user), 0, user));
        }
        Some(only_type.unwrap_or(Type::I8)).filter(|&ty| !body.types().is_aggregate(ty))
    }

    /// What a store or `lifetime.start` leaves in the variable.
    fn written(body: &mut Body<'_>, inst: Inst, ty: Type) -> Option<Value> {
        match body[inst].opcode {
            // Poison would spread to the neighbours of a part, when a wider load is put together.
            Opcode::Store if !body.is_poison(body.operand(inst, 0)) => Some(body.operand(inst, 0)),
            Opcode::Store => Some(body.undef(ty)),
            _ => (body.intrinsic(inst) == Some(Intrinsic::LifetimeStart)).then(|| body.undef(ty)),
        }
    }

    /// Replaces all but the exposed loads.
    fn forward_within_blocks(&mut self, body: &mut Body<'_>, flow: &mut Flow, ty: Type) {
        self.exposed.clear();
        // What one block alone stores holds in all that it dominates, which spares a walk over the graph.
        let mut stores = self.accesses.iter().filter(|access| body[access.2].opcode == Opcode::Store);
        let last_store = stores.next_back().filter(|last| stores.next().is_none_or(|first| first.0 == last.0));
        for accesses in self.accesses.chunk_by(|left, right| left.0 == right.0) {
            let block = accesses[0].0;
            let reaches = |&&(home, ..): &&(Block, u32, Inst)| {
                home != block
                    && (home == Block::ENTRY || {
                        flow.update_dominators(body);
                        flow.dominates(home, block)
                    })
            };
            let mut held = last_store.filter(reaches).and_then(|store| Self::written(body, store.2, ty));
            for &(_, _, inst) in accesses {
                match (body[inst].opcode, held) {
                    (Opcode::Load, Some(value)) => body.replace_and_erase(inst, value),
                    (Opcode::Load, None) => {
                        held = Some(inst.into());
                        self.exposed.push(inst);
                    }
                    _ => held = Self::written(body, inst, ty).or(held),
                }
            }
        }
    }

    /// Erases the stores and markers, and notes what each block leaves in the variable.
    fn define(&mut self, body: &mut Body<'_>, ty: Type, variables: &[DebugRecord]) {
        self.definitions.clear();
        for &(block, _, inst) in &self.accesses {
            if body[inst].opcode == Opcode::Load {
                continue;
            }
            if let Some(value) = Self::written(body, inst, ty) {
                variables.iter().for_each(|&record| _ = body.debug.add_record(inst, record, &[value]));
                self.definitions.push((block, value));
            }
            body.erase(inst);
        }
    }

    /// A load's value may be another of these loads, so each holds its value as an operand until all are known.
    /// The new phis are left with the updater.
    fn find_exposed_values(&mut self, body: &mut Body<'_>, cx: &mut Context<'_>, ty: Type) {
        const MOST_WORK_PER_INSTRUCTION: usize = 8;
        let hold = |body: &mut Body<'_>, load, value| body.rewrite(load, InstData::new(Opcode::Freeze, ty), &[value]);
        cx.ssa.start(body, ty);
        if self.exposed.is_empty() {
            return;
        }
        if self.frontiers.is_none() && self.work > MOST_WORK_PER_INSTRUCTION * body.inst_count() {
            self.frontiers = Some(Frontiers::compute(body, &mut cx.flow));
        }
        if let Some(Some(frontiers)) = &self.frontiers {
            let mut variable = frontiers.variable(ty, &self.definitions);
            for &load in &self.exposed {
                let value = variable.value_at_start(body, &cx.flow, body.block_of(load));
                hold(body, load, value);
            }
            cx.ssa.new_phis = variable.finish(body, &cx.flow);
            return;
        }
        let work = cx.ssa.work;
        self.definitions.iter().for_each(|&(block, value)| cx.ssa.define(block, value));
        for &load in &self.exposed {
            let value = cx.ssa.value_at_start(body, body.block_of(load));
            hold(body, load, value);
        }
        self.work += cx.ssa.work - work;
    }
}

/// A `#dbg_value` for each variable that lives in the `alloca` and that a value of this type describes.
fn variables(body: &Body<'_>, alloca: Inst, ty: Type) -> SmallVec<[DebugRecord; 2]> {
    let metadata = &body.module.metadata;
    let is_covered = |record: &DebugRecord| match Expression::of(metadata, record) {
        Some(expression) if expression.operations.is_empty() => {
            let bits =
                expression.fragment.map(|fragment| fragment.1).or_else(|| variable_bits(metadata, record.variable));
            bits.is_some_and(|bits| bits <= 8 * body.types().alloc_size(ty))
        }
        Some(expression) => expression.operations[..] == [Expression::DEREF],
        None => false,
    };
    let records = body.debug.users(alloca).into_iter().map(|id| *body.debug.record(id));
    let declared = records.filter(|record| record.kind == RecordKind::Declare && is_covered(record));
    declared.map(|record| DebugRecord { kind: RecordKind::Value, ..record }).collect()
}

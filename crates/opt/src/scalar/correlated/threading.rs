//! Jump threading: where the way into a block decides the way out, that way gets a copy of the block of its own.

use limpid_ir::{Block, Inst, Intrinsic, Opcode, Value};
use smallvec::SmallVec;

use super::facts::Facts;
use super::transfer::range_of;
use crate::analysis::Flow;
use crate::body::Body;
use crate::pipeline::Context;
use crate::transform::clone::{ValueMap, can_copy};
use crate::transform::{cfg, ssa::SsaUpdater};

/// The instructions that may be copied to skip one branch.
const BUDGET: u32 = 6;
const MOST_BLOCKS: usize = 4;

/// Blocks that follow each other, each with the successor that it leads on to.
type Path = SmallVec<[(Block, Block); 2]>;

/// The same, with the index of the operand that leads on.
type Edges = SmallVec<[(Block, usize); 2]>;

pub(super) struct Threader {
    /// By block: what copying it costs, once that is known.
    costs: Vec<Option<u32>>,
    budget: u32,
    /// Each path with the block from which it starts.
    found: Vec<(Path, Block)>,
}

impl Threader {
    pub fn new(body: &Body<'_>) -> Threader {
        let budget = if body.optimizes_for_size() { BUDGET / 2 } else { BUDGET };
        Threader { costs: vec![None; body.block_limit()], budget, found: Vec::new() }
    }

    fn cost(&mut self, body: &Body<'_>, flow: &Flow, block: Block) -> u32 {
        const NEVER: u32 = 1000;
        const MOST_INSTRUCTIONS: usize = 48;
        let Some(cost) = self.costs.get_mut(block.0 as usize) else { return NEVER };
        *cost.get_or_insert_with(|| {
            let terminator = body.terminator(block);
            let is_long = body.insts(block).nth(MOST_INSTRUCTIONS).is_some()
                || body.predecessors(block).len() > super::MOST_PREDECESSORS;
            // A copy of a loop's header would give the loop a second entry.
            if !matches!(body[terminator].opcode, Opcode::Br | Opcode::Switch) || is_long || flow.starts_cycle(block) {
                return NEVER;
            }
            let cost = |inst: Inst| match body[inst].opcode {
                Opcode::PHI | Opcode::Br | Opcode::Switch | Opcode::ExtractValue | Opcode::Freeze | Opcode::Trunc => 0,
                Opcode::ICmp if body.only_user(inst) == Some(terminator) => 0,
                Opcode::GetElementPtr if body.operand(inst, 1).as_const().is_some() => 0,
                Opcode::Call => body.intrinsic(inst).map_or(4, |it| 2 * u32::from(!Intrinsic::is_marker(it))),
                Opcode::LandingPad => NEVER,
                _ => 1,
            };
            if can_copy(body, block) { body.insts(block).map(cost).sum() } else { NEVER }
        })
    }

    /// Follows the edge from `from` to `block` for as long as the facts, which hold on it, decide the branches.
    pub fn explore(&mut self, body: &Body<'_>, flow: &Flow, facts: &mut Facts, from: Block, mut block: Block) {
        if body.only_predecessor(block).is_some() {
            return;
        }
        let (mut path, mut decided, mut spent, mut previous) = (Path::new(), 0, 0, from);
        // The values that the path's phis, and members of those, stand for.
        let mut stand_ins: SmallVec<[(Value, Value); 8]> = SmallVec::new();
        while path.len() < MOST_BLOCKS {
            spent += self.cost(body, flow, block);
            let terminator = body.terminator(block);
            let is_jump = body.operands(terminator).len() == 1;
            if spent > self.budget || (is_jump && decided == 0 && !body.has_phis(block)) {
                break;
            }
            for inst in body.insts(block).take_while(|&inst| inst != terminator) {
                let stand_in = |value| stand_ins.iter().find(|it| it.0 == value).map_or(value, |it| it.1);
                let value = match body[inst].opcode {
                    Opcode::PHI => Some(body.incoming_value(inst, previous)),
                    Opcode::ExtractValue => member(body, stand_in(body.operand(inst, 0)), &body.operands(inst)[1..]),
                    _ => None,
                };
                match value.map(stand_in) {
                    // Each use of `undef` may see another value.
                    Some(value) if !body.is_undef_or_poison(value) => stand_ins.push((inst.into(), value)),
                    Some(_) => {}
                    None => range_of(body, facts, inst, stand_in).into_iter().for_each(|range| facts.set(inst, range)),
                }
            }
            let condition = body.operand(terminator, 0);
            let condition = stand_ins.iter().find(|it| it.0 == condition).map_or(condition, |it| it.1);
            let Some(index) = (if is_jump { Some(0) } else { taken_operand(body, facts, terminator, condition) })
            else {
                break;
            };
            previous = std::mem::replace(&mut block, body.operand(terminator, index).to_block());
            path.push((previous, block));
            if !is_jump {
                decided = path.len();
                spent = spent.saturating_sub(self.budget / 2);
            }
        }
        path.truncate(decided);
        if decided > 0 && cfg::can_redirect(body, from) {
            self.found.push((path, from));
        }
    }

    /// Makes the copies, and returns for how many paths.
    pub fn apply(mut self, body: &mut Body<'_>, cx: &mut Context<'_>) -> u64 {
        let mut groups: rustc_hash::FxHashMap<Path, usize> = Default::default();
        // An edge is named by its operand from here on, since threading it changes where it leads.
        let mut order: Vec<(Edges, SmallVec<[Block; 2]>)> = Vec::new();
        for (path, from) in self.found.drain(..) {
            let index = *groups.entry(path).or_insert_with_key(|path| {
                let operand = |&(block, next): &(Block, Block)| {
                    let operands = (!body.is_erased_block(block)).then(|| body.operands(body.terminator(block)))?;
                    Some((block, operands.iter().position(|&operand| operand == next.into())?))
                };
                order.push((path.iter().map_while(operand).collect(), SmallVec::new()));
                order.len() - 1
            });
            order[index].1.push(from);
        }
        let mut count = 0;
        // Mending a value takes a walk to its furthest use, so many that live long would take quadratic time.
        const WORK_PER_INSTRUCTION: usize = 32;
        let most_work = cx.ssa.work + WORK_PER_INSTRUCTION * body.inst_count();
        for (path, mut sources) in order {
            if cx.ssa.work > most_work {
                break;
            }
            let Some(&(mut expected, _)) = path.first() else { continue };
            sources.retain(|from| body.predecessors(expected).contains(from));
            for (block, index) in path {
                if sources.is_empty() || block != expected {
                    break;
                }
                expected = body.operand(body.terminator(block), index).to_block();
                sources = smallvec::smallvec![thread(body, &mut cx.ssa, &sources, block, expected)];
                count += 1;
            }
        }
        count
    }
}

/// The member of a constant, or of a chain of `insertvalue`s.
fn member(body: &Body<'_>, mut aggregate: Value, indices: &[Value]) -> Option<Value> {
    const MOST_INSERTS: usize = 4;
    for _ in 0..MOST_INSERTS {
        if let (Some(limpid_ir::Constant::Aggregate(members)), &[index]) = (body.constant(aggregate), indices) {
            return Some(members[index.to_index() as usize].into());
        }
        match *body.operands(body.def(aggregate, Opcode::InsertValue)?) {
            [_, member, index] if [index] == indices => return Some(member),
            [rest, _, _] if indices.len() == 1 => aggregate = rest,
            _ => return None,
        }
    }
    None
}

/// The index of the operand to which a `br` or `switch` leads.
fn taken_operand(body: &Body<'_>, facts: &Facts, terminator: Inst, condition: Value) -> Option<usize> {
    let range = facts.range(body, condition).filter(|range| !range.is_full())?;
    if body[terminator].opcode == Opcode::Br {
        return Some(2 - range.as_single()? as usize);
    }
    match body.cases(terminator).position(|case| body.as_int(case.0).is_none_or(|key| range.contains(key))) {
        Some(case) => range.as_single().map(|_| 3 + 2 * case),
        None => Some(1),
    }
}

/// Leads `sources` through a copy of `block` that jumps to `target`, and returns the copy.
fn thread(body: &mut Body<'_>, ssa: &mut SsaUpdater, sources: &[Block], block: Block, target: Block) -> Block {
    let from = match *sources {
        [only] => only,
        _ => cfg::split_predecessors(body, block, sources).expect("the edges can be redirected"),
    };
    let (copy, terminator, mut map) = (body.add_block(), body.terminator(block), ValueMap::default());
    body.for_each_phi(block, |body, phi| map.insert(phi, body.remove_incoming(phi, from).expect("it has an entry")));
    let jump = body.append_to(copy, body.loc(terminator)).jump(target);
    let loop_id = body.attachment(terminator, limpid_ir::metadata::kinds::LOOP);
    body.attach(jump, limpid_ir::metadata::kinds::LOOP, loop_id);
    let originals: SmallVec<[Inst; 16]> = body.insts(block).collect();
    for &inst in &originals {
        map.copy_records(body, inst, jump);
        if body[inst].opcode == Opcode::PHI || inst == terminator {
            continue;
        }
        let limit = body.inst_limit();
        if let Some(new) =
            map.copy(body, inst, crate::body::At::Before(jump)).as_inst().filter(|new| new.0 as usize >= limit)
        {
            body.debug.move_records(jump, new);
        }
    }
    body.for_each_phi(target, |body, phi| body.add_incoming(phi, map.get(body.incoming_value(phi, block)), copy));
    body.redirect(from, block, copy);
    for &inst in originals.iter().filter(|&&inst| inst != terminator) {
        ssa.reconcile(body, inst, [(copy, map.get(inst))], |other| other == block);
    }
    copy
}

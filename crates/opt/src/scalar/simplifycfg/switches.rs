//! Switches that are simpler as branches, and chains of tests that are simpler as a switch.

use limpid_ir::{Block, InstData, IntPredicate, Opcode, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::dead_ends::is_dead_end;
use crate::body::{Body, low_mask};
use crate::transform::{cfg, weights};

/// Makes a branch of a switch that has two targets and tests one range, or that tests a `select` of constants.
pub(super) fn to_branch(body: &mut Body<'_>, block: Block) -> bool {
    let switch = body.terminator(block);
    let (Opcode::Switch, &[value, default, ..]) = (body[switch].opcode, body.operands(switch)) else { return false };
    if let Some(select) = body.def(value, Opcode::Select)
        && let [Some(if_true), Some(if_false)] =
            [1, 2].map(|index| cfg::known_successor(body, switch, body.operand(select, index)))
    {
        body.set_branch(block, body.operand(select, 0), if_true, if_false);
        body.erase_if_dead(value);
        return true;
    }
    let Some(bits) = body.int_bits(body.ty(value)).filter(|&bits| bits <= 64) else { return false };
    let mut targets: SmallVec<[Block; 3]> = SmallVec::new();
    let is_covered = bits < 32 && body.cases(switch).len() == 1 << bits;
    let has_default = !is_covered && !is_dead_end(body, default.to_block());
    for target in body.cases(switch).map(|case| case.1).chain(has_default.then_some(default.to_block())) {
        if !targets.contains(&target) {
            targets.push(target);
        }
        if targets.len() > 2 {
            return false;
        }
    }
    let &[first, second] = &targets[..] else {
        body.set_jump(block, targets.first().copied().unwrap_or(default.to_block()));
        body.erase_if_dead(value);
        return true;
    };
    let range_of = |target: Block| {
        let values = || body.cases(switch).filter(|case| case.1 == target).filter_map(|case| body.as_int(case.0));
        let (low, high) = (values().min()?, values().max()?);
        (high - low == values().count() as u64 - 1 && !(has_default && target == default.to_block()))
            .then_some((low, high))
    };
    let candidates = [(first, second), (second, first)]
        .into_iter()
        .filter_map(|(inside, outside)| Some((range_of(inside)?, inside, outside)));
    let Some(((low, high), inside, outside)) = candidates.min_by_key(|((low, high), ..)| (high - low, *low)) else {
        return false;
    };
    let weights = weights::get(body, switch).map(|all| {
        let sum = |target| all.iter().zip(body.successors(block)).filter(|it| it.1 == target).map(|it| it.0).sum();
        [sum(inside), sum(outside)]
    });
    let (ty, mut builder) = (body.ty(value), body.before(switch));
    let condition = if low == high {
        let low = builder.body.int(ty, low);
        builder.icmp(IntPredicate::Eq, value, low)
    } else {
        let (offset, count) =
            (builder.with_int(Opcode::Add, value, low.wrapping_neg() as i64), (high - low + 1) & low_mask(bits));
        let count = builder.body.int(ty, count);
        builder.icmp(IntPredicate::Ult, offset, count)
    };
    body.set_branch(block, condition, inside, outside);
    weights.into_iter().for_each(|weights| weights::set(body, switch, &weights));
    true
}

/// A terminator that compares one value with constants.
struct Test {
    value: Value,
    cases: SmallVec<[(Value, Block); 4]>,
    default: Block,
    /// How many instructions before the terminator serve it alone.
    length: usize,
}

impl Test {
    fn of(body: &Body<'_>, block: Block) -> Option<Test> {
        let terminator = body.terminator(block);
        if body.attachments(terminator).next().is_some() {
            return None;
        }
        if let (Opcode::Switch, &[value, default, ..]) = (body[terminator].opcode, body.operands(terminator)) {
            return Some(Test {
                value,
                cases: body.cases(terminator).collect(),
                default: default.to_block(),
                length: 0,
            });
        }
        let (condition, if_true, if_false) = body.conditional_branch(block)?;
        [(true, if_true, if_false), (false, if_false, if_true)].into_iter().find_map(|(sense, target, default)| {
            let mut test = Test { value: condition, cases: SmallVec::new(), default, length: 0 };
            test.gather(body, block, condition, sense, target, 0).map(|()| test)
        })
    }

    /// Adds the values for which `condition` equals `sense`.
    fn gather(
        &mut self,
        body: &Body<'_>,
        block: Block,
        condition: Value,
        sense: bool,
        target: Block,
        depth: u32,
    ) -> Option<()> {
        const MOST_LEVELS: u32 = 16;
        let inst = condition
            .as_inst()
            .filter(|&inst| body.has_one_use(inst) && body.block_of(inst) == block && depth < MOST_LEVELS)?;
        self.length += 1;
        let parts = match (body[inst].opcode, body.operands(inst)) {
            (Opcode::ICmp, &[value, constant]) if body.as_int(constant).is_some() => {
                let predicate = if sense { body[inst].int_predicate() } else { body[inst].int_predicate().inverse() };
                (predicate == IntPredicate::Eq && (self.cases.is_empty() || self.value == value)).then_some(())?;
                self.value = value;
                self.cases.push((constant, target));
                return Some(());
            }
            (Opcode::Or, &[left, right]) if sense => [left, right],
            (Opcode::And, &[left, right]) if !sense => [left, right],
            (Opcode::Select, &[left, decided, right]) if sense && body.as_int(decided) == Some(1) => [left, right],
            (Opcode::Select, &[left, right, decided]) if !sense && body.as_int(decided) == Some(0) => [left, right],
            _ => return None,
        };
        parts.into_iter().try_for_each(|part| self.gather(body, block, part, sense, target, depth + 1))
    }
}

/// Makes one switch of the tests of a value that start in `block` and go on where each fails.
pub(super) fn from_chain(body: &mut Body<'_>, block: Block) -> bool {
    const FEWEST_CASES: usize = 3;
    let terminator = body.terminator(block);
    let is_switch = body[terminator].opcode == Opcode::Switch;
    let continues =
        |next: Block| body.only_predecessor(next).is_some() && !body.is_address_taken(next) && next != block;
    if is_switch
        && !body.successors(block).next().is_some_and(|next| continues(next) && body.insts(next).nth(8).is_none())
    {
        return false;
    }
    if let Some((condition, if_true, if_false)) = body.conditional_branch(block)
        && let Some(compare) = body.def(condition, Opcode::ICmp)
    {
        let next = match body[compare].int_predicate() {
            IntPredicate::Eq => if_false,
            IntPredicate::Ne => if_true,
            _ => return false,
        };
        if body.operands(body.first(next)).first() != Some(&body.operand(compare, 0)) {
            return false;
        }
    }
    let Some(mut test) = Test::of(body, block) else { return false };
    // Each target with the block whose entries in its phis count.
    let mut sources: SmallVec<[(Block, Block); 8]> = test.cases.iter().map(|case| (case.1, block)).collect();
    let mut chain: SmallVec<[Block; 8]> = SmallVec::new();
    while continues(test.default) && sources.iter().all(|source| source.0 != test.default) {
        let link = test.default;
        let Some(next) = Test::of(body, link)
            .filter(|next| next.value == test.value && body.insts(link).nth(next.length + 1).is_none())
        else {
            break;
        };
        let agrees = |target: Block| {
            let known = sources.iter().find(|source| body.has_phis(target) && source.0 == target);
            known.is_none_or(|source| {
                body.phis(target).all(|phi| body.incoming_value(phi, source.1) == body.incoming_value(phi, link))
            })
        };
        if sources.len() > super::MOST_PREDECESSORS || !body.successors(link).all(agrees) {
            break;
        }
        sources.extend(next.cases.iter().map(|case| (case.1, link)));
        test.cases.extend(next.cases);
        test.default = next.default;
        chain.push(link);
    }
    if test.cases.len() < FEWEST_CASES || (is_switch && chain.is_empty()) {
        return false;
    }
    sources.push((test.default, chain.last().copied().unwrap_or(block)));
    let mut seen = FxHashSet::default();
    test.cases.retain(|case| seen.insert(case.0));
    let mut entered: FxHashSet<Block> = body.successors(block).collect();
    let mut operands = vec![test.value, test.default.into()];
    operands.extend(test.cases.iter().flat_map(|&(value, target)| [value, target.into()]));
    for (target, source) in sources {
        if operands.contains(&target.into()) && entered.insert(target) {
            body.copy_incoming(target, source, block);
        }
    }
    let condition = body.operand(terminator, 0);
    body.set_terminator(block, InstData::new(Opcode::Switch, Type::VOID), &operands);
    chain.iter().for_each(|&link| cfg::forget_assignments(body, link, terminator));
    body.erase_blocks(&chain);
    body.erase_if_dead(condition);
    true
}

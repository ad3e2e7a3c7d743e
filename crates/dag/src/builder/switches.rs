//! Switches: a binary search down to a few clusters, which are then tested in turn, the likeliest first.

use std::ops::Range;

use limpid_ir::{Block, Inst, Opcode, Value};
use limpid_lowering::switch::{BitTest, Case, Cluster, ClusterKind, Clusters, Strategy};
use limpid_mir::MBlock;
use smallvec::SmallVec;

use super::{Builder, Result, control};
use crate::{Cond, Op, Val, Vt, sign_extend};

/// The most clusters that are tested one after another.
const MAX_IN_TURN: usize = 3;

/// What all the tests of one switch share.
struct Switch<'a> {
    clusters: &'a Clusters,
    /// The register of the value, and its type.
    register: u32,
    vt: Vt,
    known_zero: u64,
    /// The value as a node, and the epoch of its DAG.
    first: (Val, u32),
    default: Block,
    default_is_unreachable: bool,
}

/// Clusters that remain to be told apart in a block, where the value is known to be from `low` to `high`.
struct Search {
    block: MBlock,
    clusters: Range<usize>,
    low: i64,
    high: i64,
    default_weight: u64,
}

fn scaled(weights: [u64; 2]) -> [u32; 2] {
    let excess = (weights[0] | weights[1]).max(1).ilog2().saturating_sub(31);
    weights.map(|weight| (weight >> excess).max(1) as u32)
}

#[derive(Default)]
pub struct SwitchLowering {
    clusters: Clusters,
}

impl SwitchLowering {
    pub fn lower(&mut self, cx: &mut Builder, inst: Inst, operands: &[Value]) -> Result<()> {
        let value = cx.value(operands[0])?;
        let default = operands[1].to_block();
        let cases = &operands[2..];
        let own = cx.dag.vt(value);
        if !own.is_small_int() {
            return wide_switch(cx, value, default, cases);
        }
        // A narrow value is widened once, unless there are too few cases to index anything by it.
        let vt = if cx.legal_types.contains(own) && (own.bits() >= 32 || cases.len() <= 4) {
            own
        } else {
            Vt::int(own.bits().next_power_of_two().max(32))
        };
        let value = cx.dag.zext_or_trunc(value, vt);
        let weights = control::branch_weights(cx, inst, cases.len() / 2 + 1);
        let weight = |index: usize| weights.as_ref().map_or(16, |weights| u64::from(weights[index]));
        let case = |(pair, index): (&[Value], usize)| Case {
            value: sign_extend(cx.scope.as_int(pair[0]).unwrap_or(0), vt.bits()),
            target: pair[1].to_block(),
            weight: weight(index),
        };
        let jump_tables = cx.scope.attrs().function().string("no-jump-tables") != Some(b"true");
        let clusters = &mut self.clusters;
        clusters.build(cases.chunks_exact(2).zip(1..).map(case), default, Strategy { jump_tables, bit_tests: true });

        let is_one_test = matches!(clusters.clusters[..], [] | [Cluster { kind: ClusterKind::Range(_), .. }]);
        let first_instruction = cx.function.block_insts(default).find(|&it| cx.function[it].opcode != Opcode::PHI);
        let switch = Switch {
            clusters,
            register: if is_one_test { 0 } else { cx.export(value) },
            vt,
            known_zero: cx.known_zero(value),
            first: (value, cx.values.epoch()),
            default,
            default_is_unreachable: first_instruction.is_some_and(|it| cx.function[it].opcode == Opcode::Unreachable),
        };
        let largest = vt.mask() & !switch.known_zero;
        let sign = 1 << (vt.bits() - 1);
        let low = if largest & sign == 0 { 0 } else { sign_extend(sign, vt.bits()) };
        let default_weight = if switch.default_is_unreachable { 0 } else { weight(0) };
        let all = 0..clusters.clusters.len();
        let mut work =
            vec![Search { block: cx.mblock, clusters: all, low, high: (largest & !sign) as i64, default_weight }];
        while let Some(search) = work.pop() {
            cx.start_block(search.block);
            match search.clusters.len() {
                0 => jump_to(cx, default)?,
                1..=MAX_IN_TURN => test_in_turn(cx, &switch, &search)?,
                _ => work.extend(split_at_pivot(cx, &switch, &search)?),
            }
        }
        Ok(())
    }
}

fn jump_to(cx: &mut Builder, block: Block) -> Result<()> {
    let target = cx.target(block);
    cx.jump(target)
}

fn switched_value(cx: &mut Builder, switch: &Switch) -> Val {
    match switch.first {
        (value, epoch) if epoch == cx.values.epoch() => value,
        _ => cx.read_registers(switch.register, switch.vt, switch.known_zero),
    }
}

/// Splits a search where its weight is even, and gives the halves, the upper first.
fn split_at_pivot(cx: &mut Builder, switch: &Switch, search: &Search) -> Result<[Search; 2]> {
    let clusters = &switch.clusters.clusters[search.clusters.clone()];
    let total: u64 = clusters.iter().map(|cluster| cluster.weight).sum();
    let mut count = 1;
    let mut below = clusters[0].weight;
    while count + 1 < clusters.len() && 2 * below + clusters[count].weight <= total {
        below += clusters[count].weight;
        count += 1;
    }
    let pivot = clusters[count].low;
    let middle = search.clusters.start + count;
    let default_weight = search.default_weight / 2;
    let lower = Search {
        block: cx.new_block(),
        clusters: search.clusters.start..middle,
        high: pivot - 1,
        default_weight,
        ..*search
    };
    let upper =
        Search { block: cx.new_block(), clusters: middle..search.clusters.end, low: pivot, default_weight, ..*search };
    let value = switched_value(cx, switch);
    let is_lower = cx.dag.setcc_imm(value, pivot as u64, Cond::Lt);
    cx.branch(is_lower, [lower.block, upper.block], scaled([below + default_weight, total - below + default_weight]))?;
    Ok([upper, lower])
}

fn test_in_turn(cx: &mut Builder, switch: &Switch, search: &Search) -> Result<()> {
    let mut clusters: SmallVec<[Cluster; MAX_IN_TURN]> = switch.clusters.clusters[search.clusters.clone()].into();
    let is_gapless = clusters.windows(2).all(|pair| pair[0].high + 1 == pair[1].low);
    let covers_all = is_gapless && clusters[0].low <= search.low && search.high <= clusters[clusters.len() - 1].high;
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.weight));
    let mut rest = clusters.iter().map(|cluster| cluster.weight).sum::<u64>() + search.default_weight;
    for (index, cluster) in clusters.iter().enumerate() {
        rest -= cluster.weight;
        let is_last = index + 1 == clusters.len();
        let miss = match is_last {
            true => (!covers_all && !switch.default_is_unreachable).then(|| cx.target(switch.default)),
            false => Some(cx.new_block()),
        };
        test_cluster(cx, switch, cluster, miss.map(|miss| (miss, scaled([cluster.weight, rest]))))?;
        if let Some(next) = miss.filter(|_| !is_last) {
            cx.start_block(next);
        }
    }
    Ok(())
}

/// Dispatches the values of one cluster. Any other goes to `miss`, if there can be another.
fn test_cluster(cx: &mut Builder, switch: &Switch, cluster: &Cluster, miss: Option<(MBlock, [u32; 2])>) -> Result<()> {
    let value = switched_value(cx, switch);
    // Bit tests that fit a word as they are need no subtraction, if the values below them go to the default too.
    let is_last = miss.is_none_or(|(miss, _)| miss == cx.target(switch.default));
    let is_low = cluster.low > 0 && cluster.high < 64;
    let starts_at_zero = matches!(cluster.kind, ClusterKind::Bits(_)) && is_low && is_last;
    let base = if starts_at_zero { 0 } else { cluster.low };
    let extent = cluster.high.wrapping_sub(base) as u64;
    let offset = |builder: &mut Builder| builder.dag.binary_imm(Op::ADD, value, base.wrapping_neg() as u64);
    if let ClusterKind::Range(target) = cluster.kind {
        let Some((miss, weights)) = miss else { return jump_to(cx, target) };
        let is_inside = if extent == 0 {
            cx.dag.setcc_imm(value, base as u64, Cond::Eq)
        } else {
            let offset = offset(cx);
            cx.dag.setcc_imm(offset, extent, Cond::Ule)
        };
        let target = cx.target(target);
        return cx.branch(is_inside, [target, miss], weights);
    }
    let offset = offset(cx);
    let mut index = cx.dag.zext_or_trunc(offset, Vt::I64);
    if let Some((miss, weights)) = miss {
        let register = cx.export(index);
        let inside = cx.new_block();
        let is_inside = cx.dag.setcc_imm(offset, extent, Cond::Ule);
        cx.branch(is_inside, [inside, miss], weights)?;
        cx.start_block(inside);
        index = cx.read_registers(register, Vt::I64, 0);
    }
    match cluster.kind {
        ClusterKind::Table(entries) => jump_through_table(cx, index, &switch.clusters.table_entries[entries.range()]),
        ClusterKind::Bits(tests) => {
            let shift = cluster.low.wrapping_sub(base) as u32;
            let other = cx.target(switch.default);
            test_bits(cx, index, &switch.clusters.bit_tests[tests.range()], shift, other)
        }
        ClusterKind::Range(_) => unreachable!("ranges are done above"),
    }
}

fn jump_through_table(cx: &mut Builder, index: Val, entries: &[Block]) -> Result<()> {
    let table: Vec<MBlock> = entries.iter().map(|&entry| cx.target(entry)).collect();
    let mut targets = table.clone();
    targets.sort_unstable();
    targets.dedup();
    targets.into_iter().for_each(|target| cx.add_edge(target, 1));
    cx.machine.add_jump_table(table);
    cx.end_with(Op::BR_JT, Some(index), cx.machine.jump_tables.len() as u32 - 1)
}

fn test_bits(cx: &mut Builder, mut index: Val, tests: &[BitTest], shift: u32, other: MBlock) -> Result<()> {
    let register = cx.export(index);
    let mut rest: u64 = tests.iter().map(|test| test.weight).sum::<u64>() + 16;
    for (number, test) in tests.iter().enumerate() {
        rest -= test.weight;
        let mask = test.mask << shift;
        let passes = if mask.is_power_of_two() {
            cx.dag.setcc_imm(index, mask.ilog2().into(), Cond::Eq)
        } else {
            let mask = cx.dag.constant(Vt::I64, mask);
            let shifted = cx.dag.shift(Op::SRL, mask, index);
            let bit = cx.dag.binary_imm(Op::AND, shifted, 1);
            cx.dag.setcc_imm(bit, 0, Cond::Ne)
        };
        let next = if number + 1 == tests.len() { other } else { cx.new_block() };
        let target = cx.target(test.target);
        cx.branch(passes, [target, next], scaled([test.weight, rest]))?;
        if next != other {
            cx.start_block(next);
            index = cx.read_registers(register, Vt::I64, 0);
        }
    }
    Ok(())
}

/// A switch on more than 64 bits compares with each case in turn.
fn wide_switch(cx: &mut Builder, value: Val, default: Block, cases: &[Value]) -> Result<()> {
    let vt = cx.dag.vt(value);
    let register = cx.export(value);
    let mut value = value;
    for pair in cases.chunks_exact(2) {
        let case = cx.value(pair[0])?;
        let next = cx.new_block();
        let is_equal = cx.dag.setcc(value, case, Cond::Eq);
        let target = cx.target(pair[1].to_block());
        cx.branch(is_equal, [target, next], [0; 2])?;
        cx.start_block(next);
        value = cx.read_registers(register, vt, 0);
    }
    jump_to(cx, default)
}

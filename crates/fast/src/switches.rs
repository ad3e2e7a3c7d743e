//! Switches: a binary search down to a few clusters, which are then tested in turn.

use limpid_ir::{Block, Constant, Inst, IntPredicate, Value};
use limpid_lowering::switch::{Case, Cluster, ClusterKind, Clusters, Strategy};
use limpid_mc::PhysReg;
use limpid_mc::code::Label;

use crate::bytes;
use crate::class::{Class, Kind};
use crate::edges::Edges;
use crate::selector::Selector;
use crate::target::FastTarget;
use crate::values::Source;

/// So few clusters are tested one after another.
const MAX_LINEAR_CLUSTERS: usize = 4;

#[derive(Default)]
pub struct SwitchLowering {
    clusters: Clusters,
    table: Vec<Label>,
}

impl SwitchLowering {
    pub fn lower<T: FastTarget>(&mut self, s: &mut Selector<T>, edges: &mut Edges, inst: Inst, operands: &[Value]) {
        let class = s.class_of(operands[0]);
        let default = operands[1].to_block();
        if class.kind == Kind::Memory {
            test_wide_cases(s, edges, inst, operands[0]);
            return edges.take_edge(s, default);
        }
        let function = s.scope.function;
        let constants = s.scope.constants();
        let cases = function
            .cases(inst)
            .filter_map(|(value, target)| Some(Case { value: constants.as_index(value)?, target, weight: 1 }));
        let no_tables = s.scope.attrs().function().string("no-jump-tables") == Some(b"true");
        let mut clusters = std::mem::take(&mut self.clusters);
        clusters.build(cases, default, Strategy { jump_tables: !no_tables, bit_tests: false });
        let size = class.working_size();
        let value = s.take_extended(operands[0], class, true, size);
        self.search(s, edges, &clusters, &clusters.clusters, (value, size), default);
        self.clusters = clusters;
        edges.take_edge(s, default);
    }

    /// Branches to the case that `value` is in, and goes on if it is in none of `run`.
    fn search<T: FastTarget>(
        &mut self,
        s: &mut Selector<T>,
        edges: &mut Edges,
        all: &Clusters,
        run: &[Cluster],
        (value, size): (PhysReg, u8),
        default: Block,
    ) {
        if run.len() > MAX_LINEAR_CLUSTERS {
            let (below, above) = run.split_at(run.len() / 2);
            let upper_half = s.code.new_label();
            let cond = T::compare_imm(s, IntPredicate::Sge, value, size, above[0].low);
            T::branch(s, cond, upper_half);
            self.search(s, edges, all, below, (value, size), default);
            let otherwise = edges.edge_label(s, default);
            T::jump(s, otherwise);
            s.code.bind(upper_half);
            return self.search(s, edges, all, above, (value, size), default);
        }
        for cluster in run {
            let next = s.code.new_label();
            match cluster.kind {
                ClusterKind::Range(block) => {
                    let mut predicate = IntPredicate::Eq;
                    if cluster.low != cluster.high {
                        let cond = T::compare_imm(s, IntPredicate::Slt, value, size, cluster.low);
                        T::branch(s, cond, next);
                        predicate = IntPredicate::Sle;
                    }
                    let cond = T::compare_imm(s, predicate, value, size, cluster.high);
                    let label = edges.edge_label(s, block);
                    T::branch(s, cond, label);
                }
                ClusterKind::Table(entries) => {
                    let mut table = std::mem::take(&mut self.table);
                    table.clear();
                    table.extend(all.table_entries[entries.range()].iter().map(|&block| edges.edge_label(s, block)));
                    T::jump_table(s, value, size, cluster.low, &table, next);
                    self.table = table;
                }
                ClusterKind::Bits(_) => unreachable!("no bit tests were asked for"),
            }
            s.code.bind(next);
        }
    }
}

/// Compares an integer of more than 64 bits with each case, a word at a time.
#[cold]
fn test_wide_cases<T: FastTarget>(s: &mut Selector<T>, edges: &mut Edges, inst: Inst, value: Value) {
    let bits = s.scope.types().bits(s.scope.ty(value));
    let home = bytes::take_memory(s, value);
    let word = s.temp(Kind::Int);
    for (case, block) in s.scope.function.cases(inst) {
        let Constant::WideInt(words) = s.scope.constant(case) else { continue };
        let next = s.code.new_label();
        for (index, &expected) in (0..).zip(words) {
            let class = Class::int((bits - index as u64 * 64).min(64) as u8);
            T::extend(s, word, Source::Frame(home + index * 8), class, false, 8);
            let cond = T::compare_imm(s, IntPredicate::Ne, word, 8, expected as i64);
            T::branch(s, cond, next);
        }
        let label = edges.edge_label(s, block);
        T::jump(s, label);
        s.code.bind(next);
    }
}

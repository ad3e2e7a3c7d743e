//! Groups a switch's cases into ranges, jump tables and bit tests. Both tiers search the groups with a binary tree.
//!
//! Values are compared as signed numbers, sign-extended from the switch's width. The work is n log n in the cases.

use limpid_ir::{Block, Span};

/// A jump table needs at least this many ranges.
const MIN_TABLE_RANGES: usize = 4;
/// At least one entry in this many of a jump table is a case.
const MAX_TABLE_SPARSENESS: u128 = 10;
/// A bit test handles at most this many destinations.
const MAX_BIT_TEST_TARGETS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub value: i64,
    pub target: Block,
    pub weight: u64,
}

/// The values `low + n`, for each bit `n` of `mask`, go to `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitTest {
    pub mask: u64,
    pub target: Block,
    pub weight: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClusterKind {
    /// Every value goes to one block.
    Range(Block),
    /// In [`Clusters::table_entries`]: a block for each value from `low` on, with the default in the holes.
    Table(Span),
    /// In [`Clusters::bit_tests`], the likeliest first. A value that passes none goes to the default.
    Bits(Span),
}

/// The values from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cluster {
    pub low: i64,
    pub high: i64,
    pub kind: ClusterKind,
    pub weight: u64,
}

impl Cluster {
    /// `high - low`, which always fits.
    pub fn extent(&self) -> u64 {
        self.high.wrapping_sub(self.low) as u64
    }

    fn target(&self) -> Block {
        let ClusterKind::Range(target) = self.kind else { unreachable!("only ranges are grouped") };
        target
    }
}

/// Which groupings are wanted.
#[derive(Clone, Copy, Debug)]
pub struct Strategy {
    pub jump_tables: bool,
    pub bit_tests: bool,
}

/// A reusable buffer of one switch's clusters.
#[derive(Debug, Default)]
pub struct Clusters {
    /// Disjoint, in ascending order.
    pub clusters: Vec<Cluster>,
    pub table_entries: Vec<Block>,
    pub bit_tests: Vec<BitTest>,
    cases: Vec<Case>,
    ranges: Vec<Cluster>,
}

impl Clusters {
    /// Cases that go to `default` are dropped. Of two cases with one value, which is not valid IR, one is kept.
    pub fn build(&mut self, cases: impl Iterator<Item = Case>, default: Block, strategy: Strategy) {
        self.cases.clear();
        self.cases.extend(cases.filter(|case| case.target != default));
        self.cases.sort_unstable_by_key(|case| (case.value, case.target));
        self.cases.dedup_by_key(|case| case.value);
        self.merge_ranges();
        self.clusters.clear();
        self.table_entries.clear();
        self.bit_tests.clear();
        let ranges = std::mem::take(&mut self.ranges);
        if strategy.jump_tables {
            self.split_until_dense(&ranges, default, strategy);
        } else {
            self.add_sparse(&ranges, strategy);
        }
        self.ranges = ranges;
    }

    fn merge_ranges(&mut self) {
        self.ranges.clear();
        for &Case { value, target, weight } in &self.cases {
            match self.ranges.last_mut() {
                Some(last) if last.target() == target && last.high + 1 == value => {
                    last.high = value;
                    last.weight = last.weight.saturating_add(weight);
                }
                _ => self.ranges.push(Cluster { low: value, high: value, kind: ClusterKind::Range(target), weight }),
            }
        }
    }

    /// Takes the whole switch as one table if it is dense, and otherwise each longest run whose prefixes all are.
    fn split_until_dense(&mut self, ranges: &[Cluster], default: Block, strategy: Strategy) {
        let dense = |first: &Cluster, last: &Cluster, cases: u128| {
            u128::from(last.high.wrapping_sub(first.low) as u64) < cases * MAX_TABLE_SPARSENESS
        };
        let count = |range: &Cluster| u128::from(range.extent()) + 1;
        let mut start = 0;
        let mut sparse_start = 0;
        while start < ranges.len() {
            let first = &ranges[start];
            let len = if start == 0 && dense(first, &ranges[ranges.len() - 1], ranges.iter().map(count).sum()) {
                ranges.len()
            } else {
                let mut cases = 0;
                let stays_dense = |range: &&Cluster| {
                    cases += count(range);
                    dense(first, range, cases)
                };
                ranges[start..].iter().take_while(stays_dense).count()
            };
            let run = &ranges[start..start + len];
            if len < MIN_TABLE_RANGES {
                start += 1;
                continue;
            }
            self.add_sparse(&ranges[sparse_start..start], strategy);
            if strategy.bit_tests && bit_test_len(run) == len {
                self.add_bit_tests(run);
            } else {
                self.add_table(run, default);
            }
            start += len;
            sparse_start = start;
        }
        self.add_sparse(&ranges[sparse_start..], strategy);
    }

    fn add_sparse(&mut self, mut ranges: &[Cluster], strategy: Strategy) {
        while let Some(&first) = ranges.first() {
            let len = if strategy.bit_tests { bit_test_len(ranges) } else { 0 };
            if len > 0 {
                self.add_bit_tests(&ranges[..len]);
            } else {
                self.clusters.push(first);
            }
            ranges = &ranges[len.max(1)..];
        }
    }

    fn add_table(&mut self, run: &[Cluster], default: Block) {
        let start = self.table_entries.len();
        for range in run {
            let first = start + range.low.wrapping_sub(run[0].low) as usize;
            self.table_entries.resize(first, default);
            self.table_entries.resize(first + range.extent() as usize + 1, range.target());
        }
        self.add_group(run, ClusterKind::Table(Span::since(&self.table_entries, start)));
    }

    fn add_bit_tests(&mut self, run: &[Cluster]) {
        let start = self.bit_tests.len();
        for range in run {
            let mask = (u64::MAX >> (63 - range.extent())) << range.low.wrapping_sub(run[0].low);
            match self.bit_tests[start..].iter_mut().find(|test| test.target == range.target()) {
                Some(test) => {
                    test.mask |= mask;
                    test.weight = test.weight.saturating_add(range.weight);
                }
                None => self.bit_tests.push(BitTest { mask, target: range.target(), weight: range.weight }),
            }
        }
        self.bit_tests[start..].sort_by_key(|test| std::cmp::Reverse((test.weight, test.mask.count_ones())));
        self.add_group(run, ClusterKind::Bits(Span::since(&self.bit_tests, start)));
    }

    fn add_group(&mut self, run: &[Cluster], kind: ClusterKind) {
        let weight = run.iter().fold(0u64, |sum, range| sum.saturating_add(range.weight));
        self.clusters.push(Cluster { low: run[0].low, high: run[run.len() - 1].high, kind, weight });
    }
}

/// How many leading ranges one group of bit tests should take: none unless it saves enough compares.
fn bit_test_len(ranges: &[Cluster]) -> usize {
    let mut targets = smallvec::SmallVec::<[Block; MAX_BIT_TEST_TARGETS + 1]>::new();
    let mut compares = 0;
    let mut best = 0;
    for (index, range) in ranges.iter().enumerate() {
        if !targets.contains(&range.target()) {
            targets.push(range.target());
        }
        if range.high.wrapping_sub(ranges[0].low) as u64 >= 64 || targets.len() > MAX_BIT_TEST_TARGETS {
            break;
        }
        compares += if range.extent() == 0 { 1 } else { 2 };
        if compares >= [3, 5, 6][targets.len() - 1] {
            best = index + 1;
        }
    }
    best
}

#[cfg(test)]
mod tests;

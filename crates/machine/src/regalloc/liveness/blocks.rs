//! Follows registers from block to block, a *batch* of up to 64 at a time, each a bit of one word.
//!
//! Only the blocks in which some register of the batch is live are looked at, so nothing is a set for each block.
//! Between batches all sets are empty.

use limpid_ir::analysis::Cfg;

use super::{Access, BlockRange};

pub(super) const BATCH: usize = u64::BITS as usize;

#[derive(Clone, Copy, Default)]
struct Sets {
    live_in: u64,
    live_out: u64,
    defined: u64,
}

/// A bit for each of 64 ranks.
#[derive(Clone, Copy, Default)]
struct Marks {
    /// Its sets are not empty.
    touched: u64,
    /// Its predecessors have yet to hear of its `live_in`.
    pending: u64,
}

#[derive(Default)]
pub(super) struct Blocks {
    /// By rank, and one more.
    sets: Vec<Sets>,
    marks: Vec<Marks>,
    /// The marks that may have bits set.
    lowest: usize,
    end: usize,
    predecessors: Vec<u32>,
    first_predecessor: Vec<u32>,
    /// For each register of the batch, in order: the first position of each block where a stretch of its life starts,
    /// which is even, and the last position of each block where one ends, which is odd.
    pub borders: Vec<Vec<u32>>,
}

impl Blocks {
    pub fn reset(&mut self, cfg: &Cfg, ranks: &[u32]) {
        let order = cfg.reverse_postorder();
        self.predecessors.clear();
        self.first_predecessor.clear();
        for &block in order {
            self.first_predecessor.push(self.predecessors.len() as u32);
            let ranks = cfg.predecessors(block).iter().map(|&from| ranks[from as usize]);
            ranks.filter(|&rank| rank != u32::MAX).for_each(|rank| self.predecessors.push(rank));
        }
        self.first_predecessor.push(self.predecessors.len() as u32);
        self.sets.resize(self.sets.len().max(order.len() + 1), Sets::default());
        self.marks.resize(self.sets.len().div_ceil(64), Marks::default());
        self.borders.resize(BATCH, Vec::new());
        self.lowest = usize::MAX;
        self.end = 0;
    }

    /// The ranks of a block's predecessors.
    #[inline]
    pub fn predecessors(&self, rank: usize) -> &[u32] {
        &self.predecessors[self.first_predecessor[rank] as usize..self.first_predecessor[rank + 1] as usize]
    }

    /// Notes what a block does with the register that is `member` of the batch. Each register's come in order.
    #[inline]
    pub fn note(&mut self, member: usize, rank: usize, access: Access) {
        let given = |wanted| u64::from(access.intersects(wanted)) << member;
        let sets = &mut self.sets[rank];
        let needed = given(Access::READ | Access::LIVE_OUT) & !sets.defined;
        sets.live_in |= needed;
        sets.live_out |= given(Access::LIVE_OUT);
        sets.defined |= given(Access::WRITE);
        let marks = &mut self.marks[rank / 64];
        marks.touched |= 1 << (rank % 64);
        marks.pending |= u64::from(needed != 0) << (rank % 64);
        self.lowest = self.lowest.min(rank / 64);
        self.end = self.end.max(rank / 64 + 1);
    }

    /// Walks back from the uses to the definitions, the last block first. Returns the steps taken, or forgets the
    /// batch if they would be more than `limit`.
    pub fn follow(&mut self, limit: usize) -> Option<usize> {
        let sets = &mut self.sets[..];
        let marks = &mut self.marks[..];
        let mut above = self.end;
        let mut steps = 0;
        while above > self.lowest && steps <= limit {
            steps += 1;
            let pending = &mut marks[above - 1].pending;
            let Some(bit) = pending.checked_ilog2() else {
                above -= 1;
                continue;
            };
            *pending ^= 1 << bit;
            let rank = (above - 1) * 64 + bit as usize;
            let live = sets[rank].live_in;
            let edges = self.first_predecessor[rank] as usize..self.first_predecessor[rank + 1] as usize;
            for from in self.predecessors[edges].iter().map(|&from| from as usize) {
                let sets = &mut sets[from];
                sets.live_out |= live;
                let new = live & !(sets.defined | sets.live_in);
                if new != 0 {
                    sets.live_in |= new;
                    let marks = &mut marks[from / 64];
                    marks.touched |= 1 << (from % 64);
                    marks.pending |= 1 << (from % 64);
                    above = above.max(from / 64 + 1);
                    self.lowest = self.lowest.min(from / 64);
                    self.end = self.end.max(above);
                }
            }
        }
        if above > self.lowest {
            self.empty_sets(|_, _, _, _| {});
            return None;
        }
        Some(steps)
    }

    /// Ends a batch that has been followed, and lists its borders. Returns their number.
    pub fn list_borders(&mut self, spans: &[BlockRange]) -> usize {
        let mut carried = 0;
        let mut count = 0;
        self.empty_sets(|borders, rank, sets, next| {
            let mut add = |mut members: u64, position: u32| {
                while members != 0 {
                    borders[members.trailing_zeros() as usize].push(position);
                    members = members & (members - 1);
                    count += 1;
                }
            };
            let span = &spans[rank];
            add(sets.live_in & !carried, span.start);
            add(sets.live_out & !next.live_in, span.end - 1);
            carried = sets.live_out & next.live_in;
        });
        count
    }

    /// Shows `visit` each block whose sets are not empty, with those of the next rank.
    #[inline]
    fn empty_sets(&mut self, mut visit: impl FnMut(&mut [Vec<u32>], usize, Sets, Sets)) {
        for word in std::mem::replace(&mut self.lowest, usize::MAX)..std::mem::take(&mut self.end) {
            let mut bits = std::mem::take(&mut self.marks[word]).touched;
            while bits != 0 {
                let rank = word * 64 + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                visit(&mut self.borders[..BATCH], rank, std::mem::take(&mut self.sets[rank]), self.sets[rank + 1]);
            }
        }
    }
}

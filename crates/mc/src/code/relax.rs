//! Branch relaxation: every branch gets its short form if that reaches, and its long form otherwise.
//!
//! Branches start short and only grow, so the search ends. Each round is linear; to bound their number, a search that
//! has not settled after a few rounds judges the rest against a layout in which everything is as large as it can be.

use super::buffer::{CodeBuffer, FragmentKind, UNBOUND, padding_size};

const EXACT_ROUNDS: usize = 12;

impl CodeBuffer {
    /// Chooses each branch's form and each gap's size, and moves labels and tables to match.
    pub fn relax(&mut self) {
        self.sizes.clear();
        self.sizes.extend(self.fragments.iter().map(|fragment| match fragment.kind {
            FragmentKind::Branch { kind, .. } => u32::from(kind.short_size),
            FragmentKind::Align { .. } => 0,
        }));
        for _ in 0..EXACT_ROUNDS {
            self.lay_out(false);
            if !self.grow_branches() {
                return self.apply_layout();
            }
        }
        self.lay_out(true);
        self.grow_branches();
        self.lay_out(false);
        self.apply_layout();
    }

    /// Sets `shifts[n]` to how far the code after the first `n` fragments moves.
    fn lay_out(&mut self, worst_case: bool) {
        self.shifts.clear();
        self.shifts.push(0);
        let mut shift = 0;
        for (fragment, size) in self.fragments.iter().zip(&mut self.sizes) {
            let new_size = match fragment.kind {
                FragmentKind::Branch { kind, .. } if worst_case => kind.long_size.into(),
                FragmentKind::Branch { .. } => *size,
                FragmentKind::Align { log2, max_skip, .. } if worst_case => max_skip.min((1 << log2) - 1),
                FragmentKind::Align { log2, max_skip, .. } => {
                    *size = padding_size(i64::from(fragment.offset) + shift, log2, max_skip);
                    *size
                }
            };
            shift += i64::from(new_size) - i64::from(fragment.size);
            self.shifts.push(shift);
        }
    }

    fn grow_branches(&mut self) -> bool {
        let mut grew = false;
        for (index, (fragment, size)) in self.fragments.iter().zip(&mut self.sizes).enumerate() {
            let FragmentKind::Branch { kind, label, .. } = fragment.kind else { continue };
            let target = self.labels[label.0 as usize];
            let to = i64::from(target.offset) + self.shifts[target.fragments as usize];
            let distance = to - (i64::from(fragment.offset) + self.shifts[index]);
            if *size != u32::from(kind.long_size) && !(kind.short_reach.0..=kind.short_reach.1).contains(&distance) {
                *size = kind.long_size.into();
                grew = true;
            }
        }
        grew
    }

    fn apply_layout(&mut self) {
        if self.shifts.iter().all(|&shift| shift == 0) {
            return;
        }
        self.move_bytes();
        for label in self.labels.iter_mut().filter(|label| label.offset != UNBOUND.offset) {
            label.offset = (i64::from(label.offset) + self.shifts[label.fragments as usize]) as u32;
        }
        let (fragments, shifts) = (std::mem::take(&mut self.fragments), std::mem::take(&mut self.shifts));
        let moved = |offset: u32| {
            let before = fragments.partition_point(|fragment| fragment.offset + fragment.size <= offset);
            (i64::from(offset) + shifts[before]) as u32
        };
        self.move_tables(None, moved, moved);
        self.fragments = fragments;
        self.shifts = shifts;
        for ((fragment, &size), &shift) in self.fragments.iter_mut().zip(&self.sizes).zip(&self.shifts) {
            fragment.offset = (i64::from(fragment.offset) + shift) as u32;
            fragment.size = size;
        }
    }

    fn move_bytes(&mut self) {
        let moved = &mut self.code.bytes;
        moved.clear();
        let mut from = 0;
        for (fragment, &size) in self.fragments.iter().zip(&self.sizes) {
            moved.extend_from_slice(&self.bytes[from..fragment.offset as usize]);
            moved.resize(moved.len() + size as usize, 0);
            from = (fragment.offset + fragment.size) as usize;
        }
        moved.extend_from_slice(&self.bytes[from..self.len]);
        let moved = std::mem::take(moved);
        self.len = 0;
        self.put_bytes(&moved);
        self.code.bytes = moved;
    }
}

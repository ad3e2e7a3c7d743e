//! Control-flow analyses over any graph whose nodes are `0..n`, with node 0 the entry.
//!
//! IR and machine IR share them. Each analysis owns its buffers, so computing it again for the next function does not
//! allocate. None recurses, and none is worse than O(m log n).

mod cfg;
mod counting_sort;
mod dominators;
mod lengauer_tarjan;
mod loops;
#[cfg(test)]
mod tests;

pub use cfg::Cfg;
pub use counting_sort::CountingSort;
pub use dominators::Dominators;
pub use loops::{Loop, Loops};

/// "No node" in the dense tables.
const NONE: u32 = u32::MAX;

fn some(index: u32) -> Option<u32> {
    (index != NONE).then_some(index)
}

/// Makes `table` hold `len` copies of `value`, keeping its allocation.
fn reset(table: &mut Vec<u32>, len: usize, value: u32) {
    table.clear();
    table.resize(len, value);
}

/// A list of numbers for each key, stored back to back.
#[derive(Clone, Debug, Default)]
struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    #[inline]
    fn get(&self, key: u32) -> &[u32] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }

    /// Lists for each key the keys in whose lists `other` has it, in ascending order.
    fn invert(&mut self, other: &Lists) {
        let mut sort = CountingSort::for_keys(
            &mut self.starts,
            &mut self.items,
            other.starts.len() - 1,
            other.items.iter().copied(),
        );
        for (owner, range) in (0..).zip(other.starts.windows(2)) {
            for &key in &other.items[range[0] as usize..range[1] as usize] {
                sort.push(key, owner);
            }
        }
    }
}

//! Control-flow analyses over any graph whose nodes are `0..n`, with node 0 the entry.
//!
//! IR and machine IR share them. Each analysis owns its buffers, so computing it again for the next function does not
//! allocate. None recurses, and none is worse than O(m log n).

mod cfg;
mod dominators;
mod loops;
#[cfg(test)]
mod tests;

pub use cfg::Cfg;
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

    /// Groups `(key, item)` pairs by key, keeping their order.
    fn group(&mut self, keys: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) {
        // Counts sit two places up, so that filling moves each list's cursor onto the next list's start.
        reset(&mut self.starts, keys + 2, 0);
        pairs.clone().for_each(|(key, _)| self.starts[key as usize + 2] += 1);
        for key in 2..keys + 2 {
            self.starts[key] += self.starts[key - 1];
        }
        reset(&mut self.items, self.starts[keys + 1] as usize, 0);
        pairs.for_each(|(key, item)| {
            let cursor = &mut self.starts[key as usize + 1];
            self.items[*cursor as usize] = item;
            *cursor += 1;
        });
    }
}

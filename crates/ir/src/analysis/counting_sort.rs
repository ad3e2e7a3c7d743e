//! Groups items by small integer keys, in linear time and in buffers that the caller reuses.

/// A stable counting sort that is being filled. Once every item is pushed, those of key `k` are
/// `items[starts[k]..starts[k + 1]]`.
pub struct CountingSort<'a, T> {
    /// This is `starts[1..]`, so that filling moves each key's cursor onto the next key's start.
    cursors: &'a mut [u32],
    items: &'a mut [T],
}

impl<'a, T: Clone + Default> CountingSort<'a, T> {
    /// Makes room for an item for each of `keys`, which are below `key_count`.
    #[inline]
    pub fn for_keys(
        starts: &'a mut Vec<u32>,
        items: &'a mut Vec<T>,
        key_count: usize,
        keys: impl Iterator<Item = u32>,
    ) -> Self {
        starts.clear();
        starts.resize(key_count + 1, 0);
        let counts = &mut starts[1..];
        keys.for_each(|key| counts[key as usize] += 1);
        Self::from_counts(counts, items)
    }

    /// Makes room for this many items of each key in turn.
    #[inline]
    pub fn for_counts(starts: &'a mut Vec<u32>, items: &'a mut Vec<T>, counts: impl Iterator<Item = u32>) -> Self {
        starts.clear();
        starts.push(0);
        starts.extend(counts);
        Self::from_counts(&mut starts[1..], items)
    }

    #[inline]
    fn from_counts(counts: &'a mut [u32], items: &'a mut Vec<T>) -> Self {
        let mut total = 0;
        for count in &mut *counts {
            total += std::mem::replace(count, total);
        }
        items.resize(total as usize, T::default());
        CountingSort { cursors: counts, items }
    }

    #[inline]
    pub fn push(&mut self, key: u32, item: T) {
        let cursor = &mut self.cursors[key as usize];
        self.items[*cursor as usize] = item;
        *cursor += 1;
    }
}

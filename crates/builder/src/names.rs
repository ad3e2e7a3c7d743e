//! Makes names unique, as text and bitcode need them.

use rustc_hash::FxHashMap;

/// The names that are taken, each with the last suffix that was tried on it.
#[derive(Default)]
pub(crate) struct Names(FxHashMap<Box<[u8]>, u32>);

impl Names {
    /// Takes `name`; or if that is taken, returns the one that it took in its place, such as `name.1`.
    pub fn take(&mut self, name: &[u8]) -> Option<Box<[u8]>> {
        let Some(&last) = self.0.get(name) else {
            self.0.insert(name.into(), 0);
            return None;
        };
        let suffixed = |suffix: u32| (suffix, [name, format!(".{suffix}").as_bytes()].concat().into_boxed_slice());
        let (suffix, free) = (last + 1..).map(suffixed).find(|(_, it)| !self.0.contains_key(it))?;
        *self.0.get_mut(name)? = suffix;
        self.0.insert(free.clone(), 0);
        Some(free)
    }
}

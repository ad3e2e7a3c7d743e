//! Attributes of functions, calls, results and parameters.
//!
//! Sets and lists are interned, also through a shared reference, since textual bodies spell out their calls'
//! attributes. Asking whether a set has a kind is one bit test.

mod kinds;

pub use kinds::{AttrForm, AttrKind};

use crate::{Align, AttrListId, AttrSetId, SharedTable, Type};
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attr {
    Flag(AttrKind),
    /// The number is encoded as in LLVM 22's bitcode; alignments are in bytes.
    Int(AttrKind, u64),
    Type(AttrKind, Type),
    /// Half-open ranges of `bits`-wide integers: a lower and an upper bound for each, every bound as
    /// `bits.div_ceil(64)` words, lowest first and zero-extended.
    Ranges {
        kind: AttrKind,
        bits: u32,
        words: Box<[u64]>,
    },
    /// A key and its value, which may be empty.
    String(Box<[u8]>, Box<[u8]>),
}

impl Attr {
    pub fn kind(&self) -> Option<AttrKind> {
        match *self {
            Attr::Flag(kind) | Attr::Int(kind, _) | Attr::Type(kind, _) | Attr::Ranges { kind, .. } => Some(kind),
            Attr::String(..) => None,
        }
    }

    fn key(&self) -> (bool, Option<AttrKind>, &[u8]) {
        match self {
            Attr::String(key, _) => (true, None, key),
            _ => (false, self.kind(), &[]),
        }
    }
}

/// Attributes sorted by kind and then by key, with at most one of each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrSet {
    kinds: u128,
    /// A [`key_bit`] for each string attribute. Most keys that are asked for are absent.
    keys: u64,
    attrs: Box<[Attr]>,
}

/// A hash that folds to a constant for a literal key.
#[inline(always)]
fn key_bit(key: &[u8]) -> u64 {
    let ends = key.first().zip(key.last()).map_or(0, |(&first, &last)| usize::from(first) * 5 + usize::from(last));
    1 << ((key.len() * 11 + ends) % 64)
}

impl AttrSet {
    #[inline]
    pub fn has(&self, kind: AttrKind) -> bool {
        self.kinds & kind.bit() != 0
    }

    /// A [`bit`](AttrKind::bit) for each kind that is present.
    #[inline]
    pub fn kinds(&self) -> u128 {
        self.kinds
    }

    pub fn attrs(&self) -> &[Attr] {
        &self.attrs
    }

    pub fn is_empty(&self) -> bool {
        self.attrs.is_empty()
    }

    #[inline]
    pub fn get(&self, kind: AttrKind) -> Option<&Attr> {
        self.has(kind).then(|| &self.attrs[(self.kinds & (kind.bit() - 1)).count_ones() as usize])
    }

    pub fn int(&self, kind: AttrKind) -> Option<u64> {
        if let Attr::Int(_, value) = *self.get(kind)? { Some(value) } else { None }
    }

    pub fn ty(&self, kind: AttrKind) -> Option<Type> {
        if let Attr::Type(_, ty) = *self.get(kind)? { Some(ty) } else { None }
    }

    /// The value of `align`.
    pub fn align(&self) -> Option<Align> {
        Align::from_bytes(self.int(AttrKind::Alignment)?)
    }

    #[inline]
    pub fn string(&self, key: &str) -> Option<&[u8]> {
        if self.keys & key_bit(key.as_bytes()) == 0 { None } else { self.find_string(key) }
    }

    #[inline(never)]
    fn find_string(&self, key: &str) -> Option<&[u8]> {
        self.attrs[self.kinds.count_ones() as usize..].iter().find_map(|attr| match attr {
            Attr::String(name, value) if **name == *key.as_bytes() => Some(&**value),
            _ => None,
        })
    }

    /// The value of a string attribute that holds a number.
    #[inline]
    pub fn number(&self, key: &str) -> Option<u64> {
        let text = str::from_utf8(self.string(key)?).ok()?;
        text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16)).ok()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct ListData {
    function: AttrSetId,
    result: AttrSetId,
    params: Box<[AttrSetId]>,
    /// Every kind that the result or some parameter has.
    value_kinds: u128,
}

/// The attributes of a function or call.
#[derive(Clone, Copy)]
pub struct AttrList<'a> {
    attributes: &'a Attributes,
    data: &'a ListData,
}

impl<'a> AttrList<'a> {
    #[inline]
    pub fn function(self) -> &'a AttrSet {
        self.attributes.set(self.data.function)
    }

    #[inline]
    pub fn result(self) -> &'a AttrSet {
        self.attributes.set(self.data.result)
    }

    #[inline]
    pub fn param(self, index: usize) -> &'a AttrSet {
        self.attributes.set(self.data.params.get(index).copied().unwrap_or_default())
    }

    pub fn function_id(self) -> AttrSetId {
        self.data.function
    }

    pub fn result_id(self) -> AttrSetId {
        self.data.result
    }

    /// The parameters' sets, without any empty ones at the end.
    pub fn param_ids(self) -> &'a [AttrSetId] {
        &self.data.params
    }

    /// A [`bit`](AttrKind::bit) for each kind that the result or some parameter has.
    #[inline]
    pub fn value_kinds(self) -> u128 {
        self.data.value_kinds
    }
}

/// The empty set.
impl Default for AttrSetId {
    fn default() -> AttrSetId {
        AttrSetId(0)
    }
}

/// The list with no attributes.
impl Default for AttrListId {
    fn default() -> AttrListId {
        AttrListId(0)
    }
}

/// A table whose entry 0 is the default value.
#[derive(Debug)]
struct Interner<T> {
    table: SharedTable<T>,
    indices: Mutex<FxHashMap<T, u32>>,
}

impl<T: Clone + Default + Eq + Hash> Default for Interner<T> {
    fn default() -> Self {
        let mut interner = Interner { table: SharedTable::default(), indices: Mutex::default() };
        interner.table.push(T::default());
        interner
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    fn intern(&self, item: T) -> u32 {
        if item == *self.table.get(0) {
            return 0;
        }
        let mut indices = self.indices.lock().unwrap_or_else(PoisonError::into_inner);
        *indices.entry(item).or_insert_with_key(|item| self.table.push_shared(item.clone()))
    }
}

#[derive(Debug, Default)]
pub struct Attributes {
    sets: Interner<AttrSet>,
    lists: Interner<ListData>,
}

impl Attributes {
    /// Of two attributes with one kind or key, the later wins. This takes a lock.
    pub fn intern_set(&self, mut attrs: Vec<Attr>) -> AttrSetId {
        attrs.reverse();
        attrs.sort_by(|left, right| left.key().cmp(&right.key()));
        attrs.dedup_by(|later, earlier| later.key() == earlier.key());
        let kinds = attrs.iter().filter_map(Attr::kind).fold(0, |kinds, kind| kinds | kind.bit());
        let strings = attrs.iter().map(Attr::key).filter(|key| key.0);
        let keys = strings.fold(0, |keys, (.., key)| keys | key_bit(key));
        AttrSetId(self.sets.intern(AttrSet { kinds, keys, attrs: attrs.into() }))
    }

    /// This takes a lock.
    pub fn intern_list(&self, function: AttrSetId, result: AttrSetId, params: &[AttrSetId]) -> AttrListId {
        AttrListId(self.lists.intern(self.new_list(function, result, params)))
    }

    /// Adds a list without looking for an equal one, as suits a file that has each only once.
    pub fn push_list(&mut self, function: AttrSetId, result: AttrSetId, params: &[AttrSetId]) -> AttrListId {
        self.sets.table.settle();
        let list = self.new_list(function, result, params);
        AttrListId(self.lists.table.push(list))
    }

    fn new_list(&self, function: AttrSetId, result: AttrSetId, params: &[AttrSetId]) -> ListData {
        let used = params.iter().rposition(|&set| set != AttrSetId::default()).map_or(0, |last| last + 1);
        let value_kinds = params.iter().fold(self.set(result).kinds, |kinds, &set| kinds | self.set(set).kinds);
        ListData { function, result, params: params[..used].into(), value_kinds }
    }

    #[inline]
    pub fn set(&self, id: AttrSetId) -> &AttrSet {
        self.sets.table.get(id.0)
    }

    #[inline]
    pub fn list(&self, id: AttrListId) -> AttrList<'_> {
        AttrList { attributes: self, data: self.lists.table.get(id.0) }
    }

    /// Every set so far. The order of those that textual bodies added depends on thread timing.
    pub fn sets(&self) -> impl Iterator<Item = &AttrSet> {
        (0..self.sets.table.len() as u32).map(|index| self.sets.table.get(index))
    }

    /// Makes what was interned through a shared reference as quick to read as the rest.
    pub fn settle(&mut self) {
        self.sets.table.settle();
        self.lists.table.settle();
    }
}

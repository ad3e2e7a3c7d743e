//! What a call's attributes mean for its code, in one word.
//!
//! Most attributes are facts for the optimizer, and nearly every callee has a list of its own. Calls that differ only in
//! those get the same word, and so share a memoised layout.

use limpid_ir::{AttrKind, AttrList, AttrListId, Attributes};
use limpid_lowering::abi::ABI_ATTRS;

/// Each of these has a field in the word, with a bit for the result and one for each of the first parameters.
const COMMON: [AttrKind; 3] = [AttrKind::ZExt, AttrKind::SExt, AttrKind::StructRet];
const FIELD_BITS: usize = 20;
const RETURNS_TWICE: u64 = 1 << 61;
const IS_KNOWN: u64 = 1 << 62;
/// The fields do not say all that matters.
const IS_RARE: u64 = 1 << 63;

pub struct CallAttrs {
    /// Equal only for attributes that put arguments and results in the same locations.
    pub layout: u64,
    pub returns_twice: bool,
}

/// By list: its word, or zero until that is needed.
#[derive(Default)]
pub struct Summaries(Vec<u64>);

impl Summaries {
    /// `lists` are the call's own and its callee's.
    #[inline]
    pub fn summarize(&mut self, attributes: &Attributes, lists: [AttrListId; 2]) -> CallAttrs {
        let word = self.word(attributes, lists[0]) | self.word(attributes, lists[1]);
        let identities = IS_RARE | u64::from(lists[0].0) << 32 | u64::from(lists[1].0);
        CallAttrs {
            layout: if word & IS_RARE == 0 { word } else { identities },
            returns_twice: word & RETURNS_TWICE != 0,
        }
    }

    #[inline]
    fn word(&mut self, attributes: &Attributes, id: AttrListId) -> u64 {
        self.0.get(id.0 as usize).copied().filter(|&word| word != 0).unwrap_or_else(|| self.learn(attributes, id))
    }

    #[inline(never)]
    fn learn(&mut self, attributes: &Attributes, id: AttrListId) -> u64 {
        let list = attributes.list(id);
        let index = id.0 as usize;
        self.0.resize(self.0.len().max(index + 1), 0);
        self.0[index] =
            IS_KNOWN | fields(list) | if list.function().has(AttrKind::ReturnsTwice) { RETURNS_TWICE } else { 0 };
        self.0[index]
    }
}

fn fields(list: AttrList) -> u64 {
    let kinds = list.value_kinds() & ABI_ATTRS;
    if kinds == 0 {
        return 0;
    }
    let count = list.param_ids().len();
    if COMMON.iter().fold(kinds, |rest, kind| rest & !kind.bit()) != 0 || count >= FIELD_BITS {
        return IS_RARE;
    }
    let mut word = 0;
    for (position, set) in
        (0..count).map(|index| list.param(index)).enumerate().chain([(FIELD_BITS - 1, list.result())])
    {
        for (field, &kind) in COMMON.iter().enumerate() {
            word |= u64::from(set.has(kind)) << (field * FIELD_BITS + position);
        }
    }
    word
}

//! Attributes.

use super::words::{self, cover, word};
use super::writer::{Printer, Writer};
use crate::{Attr, AttrKind, AttrSet, AttrSetId};

impl Printer<'_> {
    /// Each attribute, after a space.
    pub fn attributes(&mut self, set: &AttrSet, in_group: bool) {
        for attr in set.attrs() {
            self.put(" ");
            self.put(attr.kind().map_or("", AttrKind::spelling));
            match attr {
                Attr::Flag(_) => {}
                Attr::Int(AttrKind::Alignment | AttrKind::StackAlignment, bytes) if in_group => put!(self, "={bytes}"),
                &Attr::Int(kind, value) => self.attribute_number(kind, value),
                &Attr::Type(_, ty) => {
                    self.put("(");
                    self.ty(ty);
                    self.put(")");
                }
                Attr::Ranges { kind, bits, words } => self.ranges(*kind, *bits, words),
                Attr::String(key, value) => {
                    self.string(key);
                    if !value.is_empty() {
                        self.put("=");
                        self.string(value);
                    }
                }
            }
        }
    }
}

impl Writer {
    /// A reference to the group that holds a set, after a space.
    pub fn attribute_group(&mut self, set: AttrSetId) {
        if self.is_module && set != AttrSetId::default() {
            let number = self.groups.number(set);
            put!(self, " #{number}");
        }
    }

    /// What follows the keyword of an attribute that holds a number.
    pub fn attribute_number(&mut self, kind: AttrKind, value: u64) {
        let (high, low) = (value >> 32, value as u32);
        match kind {
            AttrKind::Alignment => put!(self, " {value}"),
            AttrKind::UWTable if value == 1 => self.put("(sync)"),
            AttrKind::UWTable => {}
            AttrKind::AllocSize if low == u32::MAX => put!(self, "({high})"),
            AttrKind::AllocSize | AttrKind::VScaleRange => put!(self, "({high},{low})"),
            AttrKind::AllocKind => put!(self, "(\"{}\")", cover(words::ALLOCATION_KINDS, value).join(",")),
            AttrKind::NoFPClass => put!(self, "({})", cover(words::FLOAT_CLASSES, value).join(" ")),
            AttrKind::Memory => put!(self, "({})", memory_effects(value).join(", ")),
            AttrKind::Captures => {
                let spell = |bits| if bits == 0 { "none".into() } else { cover(words::CAPTURES, bits).join(", ") };
                match (value >> 4, value & 15) {
                    (other, returned) if other == returned => put!(self, "({})", spell(other)),
                    (0, returned) => put!(self, "(ret: {})", spell(returned)),
                    (other, returned) => put!(self, "({}, ret: {})", spell(other), spell(returned)),
                }
            }
            _ => put!(self, "({value})"),
        }
    }

    pub fn ranges(&mut self, kind: AttrKind, bits: u32, words: &[u64]) {
        let (is_list, bound) = (kind != AttrKind::Range, bits.div_ceil(64) as usize);
        if is_list {
            self.put("(")
        } else {
            put!(self, "(i{bits} ")
        }
        for (index, range) in words.chunks_exact(2 * bound).enumerate() {
            self.separate(index);
            self.put(if is_list { "(" } else { "" });
            self.integer(&range[..bound], bits);
            self.put(", ");
            self.integer(&range[bound..], bits);
            self.put(if is_list { ")" } else { "" });
        }
        self.put(")");
    }
}

/// The access to most memory, and then each location that differs.
fn memory_effects(effects: u64) -> Vec<String> {
    let access = |mask: u64| word(words::MEMORY_ACCESSES, (effects & mask) >> mask.trailing_zeros());
    let usual = access(words::OTHER_MEMORY);
    let single = words::MEMORY_LOCATIONS.iter().filter(|(mask, _)| mask.count_ones() == 2);
    let differing = single.filter(|(mask, _)| access(*mask) != usual);
    let mut parts: Vec<String> = differing.map(|(mask, name)| format!("{name}: {}", access(*mask))).collect();
    if usual != "none" || parts.is_empty() {
        parts.insert(0, usual.into());
    }
    parts
}

//! Attributes, encoded as bitcode encodes them.

use limpid_ir::print::words;
use limpid_ir::{Attr, AttrForm, AttrKind, AttrListId, AttrSetId};

use super::lexer::Kind;
use super::parser::{Parser, Result, fault};
use super::types::primitive;

/// Attributes of LLVM 23 that only advise the optimizer. They are read and dropped.
const DROPPED: &[&[u8]] = &[b"denormal_fpenv", b"flatten", b"noipa", b"nooutline"];

/// In bytes of text.
const LONGEST_REMEMBERED: usize = 128;

fn kind_of(word: &[u8]) -> Option<AttrKind> {
    match word {
        b"" => None,
        // Most attributes in a file are this one.
        b"noundef" => Some(AttrKind::NoUndef),
        _ => AttrKind::from_spelling(str::from_utf8(word).ok()?),
    }
}

impl Parser<'_> {
    /// The attributes of a parameter or result.
    #[inline]
    pub fn value_attributes(&mut self) -> Result<AttrSetId> {
        if !matches!(self.token.kind, Kind::Word | Kind::String) || primitive(self.token.word()).is_some() {
            return Ok(AttrSetId::default());
        }
        // A module spells the same few lists over and over.
        let (start, input) = (self.token.offset, self.input);
        let near = &input[start..input.len().min(start + LONGEST_REMEMBERED)];
        let text = memchr::memchr2(b'%', b',', near).map(|len| &near[..=len]).filter(|text| text.ends_with(b"%"));
        if let Some((text, &set)) = text.and_then(|text| self.spelled_sets.get_key_value(text)) {
            self.jump(start + text.len() - 1);
            return Ok(set);
        }
        self.attrs.clear();
        while self.attribute()? {}
        let set = self.intern_attrs();
        if let Some(text) = text.filter(|text| start + text.len() - 1 == self.token.offset) {
            self.spelled_sets.insert(text, set);
        }
        Ok(set)
    }

    /// The attributes of a function, call or variable, with its groups. An `align` among them is left to the caller.
    pub fn function_attributes(&mut self) -> Result<AttrSetId> {
        self.attrs.clear();
        // The usual case, a lone group, is not copied.
        let mut groups = smallvec::SmallVec::<[AttrSetId; 2]>::new();
        loop {
            if self.token.kind == Kind::AttributeGroup {
                // As in LLVM, a group that is never defined is empty.
                let number = self.take().number;
                groups.extend(self.symbols.attribute_groups.get(&number).and_then(|group| group.1.get()).copied());
            } else if self.token.word() == b"align" || !self.attribute()? {
                break;
            }
        }
        if self.attrs.is_empty() && groups.len() <= 1 {
            return Ok(groups.pop().unwrap_or_default());
        }
        self.attrs.extend(groups.iter().flat_map(|&group| self.attributes.set(group).attrs()).cloned());
        Ok(self.intern_attrs())
    }

    /// The braces of `attributes #N = { … }`.
    pub fn attribute_group(&mut self) -> Result<AttrSetId> {
        self.attrs.clear();
        self.expect(b'{')?;
        while self.attribute()? {}
        if !self.eat(b'}') {
            return Err(self.expected("an attribute or '}'"));
        }
        Ok(self.intern_attrs())
    }

    fn intern_attrs(&mut self) -> AttrSetId {
        if self.attrs.is_empty() {
            return AttrSetId::default();
        }
        self.set_cache.get(&self.attrs).copied().unwrap_or_else(|| {
            let set = self.attributes.intern_set(self.attrs.clone());
            self.set_cache.insert(self.attrs.clone(), set);
            set
        })
    }

    /// The list of `sets`: the function's, the result's, and then each parameter's.
    pub fn intern_attribute_list(&mut self, sets: &[AttrSetId]) -> AttrListId {
        self.list_cache.get(sets).copied().unwrap_or_else(|| {
            let list = self.attributes.intern_list(sets[0], sets[1], &sets[2..]);
            self.list_cache.insert(sets.into(), list);
            list
        })
    }

    /// Reads one attribute into `attrs`, if one is next.
    fn attribute(&mut self) -> Result<bool> {
        let attr = if self.token.kind == Kind::String {
            let key = self.string()?.into();
            Attr::String(key, if self.eat(b'=') { self.string()?.into() } else { Box::default() })
        } else if let Some(kind) = kind_of(self.token.word()) {
            self.advance();
            match kind.form() {
                AttrForm::Flag if kind == AttrKind::DeadOnReturn && self.at(b'(') => {
                    self.skip_group()?;
                    return Ok(true);
                }
                AttrForm::Flag => Attr::Flag(kind),
                AttrForm::Int => Attr::Int(kind, self.attribute_number(kind)?),
                AttrForm::Type => Attr::Type(kind, self.bracketed(Self::ty)?),
                AttrForm::Range => self.bracketed(|parser| parser.range(kind))?,
                AttrForm::RangeList => self.range_list(kind)?,
            }
        } else if DROPPED.contains(&self.token.word()) {
            self.advance();
            if self.at(b'(') {
                self.skip_group()?;
            }
            return Ok(true);
        } else {
            return Ok(false);
        };
        self.attrs.push(attr);
        Ok(true)
    }

    fn attribute_number(&mut self, kind: AttrKind) -> Result<u64> {
        match kind {
            AttrKind::Alignment | AttrKind::StackAlignment => {
                self.eat(b'=');
                Ok(if self.at(b'(') { self.bracketed(Self::alignment) } else { self.alignment() }?.bytes())
            }
            AttrKind::UWTable if !self.at(b'(') => Ok(2),
            AttrKind::UWTable => self.bracketed(|parser| parser.word_of("'sync' or 'async'", words::UNWIND_TABLES)),
            AttrKind::AllocSize | AttrKind::VScaleRange => self.bracketed(|parser| {
                let first: u32 = parser.unsigned()?;
                let implied = if kind == AttrKind::AllocSize { u32::MAX } else { first };
                let second = if parser.eat(b',') { parser.unsigned()? } else { implied };
                Ok(u64::from(first) << 32 | u64::from(second))
            }),
            AttrKind::AllocKind => self.bracketed(Self::allocation_kinds),
            AttrKind::Memory => self.memory_effects(),
            AttrKind::NoFPClass => self.bracketed(Self::float_classes),
            AttrKind::Captures => self.captures(),
            _ => {
                let offset = self.token.offset;
                Some(self.bracketed(Self::unsigned)?)
                    .filter(|&it| it > 0)
                    .ok_or_else(|| fault(offset, "this cannot be 0"))
            }
        }
    }

    fn word_of(&mut self, what: &str, table: &[(u64, &str)]) -> Result<u64> {
        self.keyword(what, |word| words::value(table, word))
    }

    fn allocation_kinds(&mut self) -> Result<u64> {
        let offset = self.token.offset;
        let kinds = self.string()?;
        let mut kinds = kinds.split(|&byte| byte == b',').map(|word| words::value(words::ALLOCATION_KINDS, word));
        kinds.try_fold(0, |all, kind| Some(all | kind?)).ok_or_else(|| fault(offset, "unknown kind of allocation"))
    }

    fn float_classes(&mut self) -> Result<u64> {
        if self.token.kind == Kind::Int {
            return self.unsigned();
        }
        let mut mask = 0;
        while mask == 0 || !self.at(b')') {
            mask |= self.word_of("a class of float", words::FLOAT_CLASSES)?;
        }
        Ok(mask)
    }

    /// Reads `name:`, which may have a space before its colon, if it is next.
    fn prefix_label(&mut self) -> Option<&[u8]> {
        if self.token.kind == Kind::Word && self.peek().kind == Kind::Punct(b':') {
            let name = self.take().text;
            self.advance();
            return Some(name);
        }
        (self.token.kind == Kind::Label).then(|| self.take().text)
    }

    /// Two bits of access for each location.
    fn memory_effects(&mut self) -> Result<u64> {
        if self.peek().kind == Kind::Punct(b')') {
            return Err(fault(self.token.offset, "'memory' needs at least one access, such as 'none'"));
        }
        let mut effects = 0;
        self.list(b'(', b')', |parser| {
            let offset = parser.token.offset;
            let mask = match parser.prefix_label() {
                None => words::ALL_MEMORY,
                Some(name) => {
                    words::value(words::MEMORY_LOCATIONS, name).ok_or_else(|| fault(offset, "no such memory"))?
                }
            };
            let access = parser.word_of("'none', 'read', 'write' or 'readwrite'", words::MEMORY_ACCESSES)?;
            effects = effects & !mask | (access * (mask / 3));
            Ok(())
        })?;
        Ok(effects)
    }

    /// Four bits for what the result captures, below four for everything else.
    fn captures(&mut self) -> Result<u64> {
        if self.peek().kind == Kind::Punct(b')') {
            return Err(fault(self.token.offset, "'captures' needs at least one word, such as 'none'"));
        }
        let (mut other, mut returned) = (0, None);
        self.list(b'(', b')', |parser| {
            let offset = parser.token.offset;
            match parser.prefix_label() {
                Some(b"ret") if returned.is_none() => returned = Some(0),
                Some(_) => return Err(fault(offset, "expected one 'ret:' at most")),
                None => {}
            }
            *returned.as_mut().unwrap_or(&mut other) |= parser.word_of("what is captured", words::CAPTURES)?;
            Ok(())
        })?;
        Ok(other << 4 | returned.unwrap_or(other))
    }

    fn range(&mut self, kind: AttrKind) -> Result<Attr> {
        let offset = self.token.offset;
        let ty = self.ty()?;
        let bits = self.types.int_bits(ty).ok_or_else(|| fault(offset, "a range needs an integer type"))?;
        let mut words = Vec::new();
        self.bounds(bits, &mut words)?;
        Ok(Attr::Ranges { kind, bits, words: words.into() })
    }

    fn range_list(&mut self, kind: AttrKind) -> Result<Attr> {
        let mut words = Vec::new();
        self.list(b'(', b')', |parser| parser.bracketed(|parser| parser.bounds(64, &mut words)))?;
        Ok(Attr::Ranges { kind, bits: 64, words: words.into() })
    }

    fn bounds(&mut self, bits: u32, words: &mut Vec<u64>) -> Result<()> {
        for is_upper in [false, true] {
            if is_upper {
                self.expect(b',')?;
            }
            let bound = self.big_int()?.ok_or_else(|| self.expected("an integer"))?;
            let mask = |index: u32| u64::MAX >> (64 * (index + 1)).saturating_sub(bits);
            words.extend((0..bits.div_ceil(64)).map(|index| bound.word(index as usize) & mask(index)));
        }
        Ok(())
    }
}

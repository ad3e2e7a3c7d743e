//! A data layout, for any target. An empty one has LLVM's defaults, which are no real target's.

use limpid_ir::Align;

use super::pool::hash;
use super::{Text, Type, TypeKind, Value};

/// One part of the string, such as `i64:32:64`.
#[derive(Clone, Copy)]
struct Rule {
    letter: u8,
    /// A width in bits, or a pointer's address space.
    key: u64,
    bits: u64,
    abi: Align,
    preferred: Align,
}

const fn rule(letter: u8, key: u64, bits: u64, abi_log2: u8, preferred_log2: u8) -> Rule {
    Rule { letter, key, bits, abi: Align::from_log2(abi_log2), preferred: Align::from_log2(preferred_log2) }
}

/// Floats and vectors that have no rule are aligned to their size.
const DEFAULTS: &[Rule] = &[
    rule(b'i', 8, 8, 0, 0),
    rule(b'i', 16, 16, 1, 1),
    rule(b'i', 32, 32, 2, 2),
    rule(b'i', 64, 64, 2, 3),
    rule(b'p', 0, 64, 3, 3),
    rule(b'a', 0, 0, 0, 3),
];

#[derive(Clone, Default)]
pub struct DataLayout {
    pub text: Text,
    pub is_big_endian: bool,
    pub alloca_space: u32,
    pub program_space: u32,
    pub globals_space: u32,
    /// The last in the string comes first.
    rules: Vec<Rule>,
    /// Tells apart what structures remember of different layouts.
    id: u64,
}

impl DataLayout {
    pub fn parse(text: &[u8]) -> Result<DataLayout, String> {
        limpid_ir::verify::data_layout(text).map_err(|invalid| invalid.message)?;
        let mut layout = DataLayout { text: Text::new(text), id: hash(text), ..DataLayout::default() };
        for part in String::from_utf8_lossy(text).split('-').filter(|part| !part.is_empty()) {
            let fields = part.trim_start_matches(char::is_alphabetic).split(':');
            let numbers: Vec<u64> = fields.map(|field| field.parse().unwrap_or(0)).collect();
            let (letter, key) = (part.as_bytes()[0], numbers[0]);
            let (bits, aligns) = match (letter, &numbers[1..]) {
                (b'p', [bits, aligns @ ..]) => (*bits, aligns),
                (b'i' | b'f' | b'v' | b'a', aligns) => (key, aligns),
                _ => (0, &[][..]),
            };
            let align = |bits: u64| Align::from_bytes(bits / 8).unwrap_or(Align::ONE);
            match (letter, aligns) {
                (b'e' | b'E', _) => layout.is_big_endian = letter == b'E',
                (b'A', _) => layout.alloca_space = key as u32,
                (b'P', _) => layout.program_space = key as u32,
                (b'G', _) => layout.globals_space = key as u32,
                (_, &[abi, ref rest @ ..]) => {
                    let preferred = align(rest.first().copied().unwrap_or(abi));
                    layout.rules.insert(0, Rule { letter, key, bits, abi: align(abi), preferred });
                }
                _ => {}
            }
        }
        Ok(layout)
    }

    fn rules(&self, letter: u8) -> impl Iterator<Item = &Rule> {
        self.rules.iter().chain(DEFAULTS).filter(move |rule| rule.letter == letter)
    }

    fn find(&self, letter: u8, key: u64) -> Option<&Rule> {
        self.rules(letter).find(|rule| rule.key == key)
    }

    fn pointer(&self, space: u32) -> &Rule {
        self.find(b'p', space.into()).or_else(|| self.find(b'p', 0)).expect("a default")
    }

    /// The rule of the narrowest integer that is at least as wide, or else of the widest.
    fn integer(&self, bits: u64) -> &Rule {
        let distance = |rule: &&Rule| (rule.key < bits, rule.key.abs_diff(bits));
        self.find(b'i', bits).or_else(|| self.rules(b'i').min_by_key(distance)).expect("a default")
    }

    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).bits as u32
    }

    pub fn size_in_bits(&self, ty: Type) -> u64 {
        match ty.kind {
            TypeKind::Pointer(space) => self.pointer(space).bits,
            TypeKind::Label => self.pointer(0).bits,
            TypeKind::X86Amx => 8192,
            TypeKind::Vector { len, .. } => self.size_in_bits(ty.scalar()) * u64::from(len),
            TypeKind::Array(len) => self.alloc_size(ty.members()[0]).wrapping_mul(len).wrapping_mul(8),
            TypeKind::Struct { .. } | TypeKind::Identified => self.measure(ty).0.wrapping_mul(8),
            _ => ty.bits(),
        }
    }

    pub fn store_size(&self, ty: Type) -> u64 {
        self.size_in_bits(ty).div_ceil(8)
    }

    pub fn alloc_size(&self, ty: Type) -> u64 {
        self.abi_align(ty).round_up(self.store_size(ty))
    }

    pub fn abi_align(&self, ty: Type) -> Align {
        self.align(ty, false)
    }

    pub fn preferred_align(&self, ty: Type) -> Align {
        self.align(ty, true)
    }

    /// The smallest power of two that holds a value.
    pub fn natural_align(&self, ty: Type) -> Align {
        Align::from_bytes(self.store_size(ty).next_power_of_two()).unwrap_or(Align::from_log2(Align::MAX_LOG2))
    }

    fn align(&self, ty: Type, is_preferred: bool) -> Align {
        let pick = |rule: &Rule| if is_preferred { rule.preferred } else { rule.abi };
        let exact = |letter| self.find(letter, self.size_in_bits(ty)).map_or_else(|| self.natural_align(ty), pick);
        match ty.kind {
            TypeKind::Int(bits) => pick(self.integer(bits.into())),
            TypeKind::Pointer(space) => pick(self.pointer(space)),
            TypeKind::Label => pick(self.pointer(0)),
            TypeKind::Float(_) => exact(b'f'),
            TypeKind::Vector { .. } => exact(b'v'),
            TypeKind::X86Amx => Align::from_log2(6),
            TypeKind::Array(_) => self.align(ty.members()[0], is_preferred),
            _ if !ty.is_struct() || (ty.is_packed() && !is_preferred) => Align::ONE,
            _ => self.measure(ty).1.max(self.find(b'a', 0).map_or(Align::ONE, pick)),
        }
    }

    pub fn preferred_align_of_global(&self, variable: Value) -> Align {
        let (ty, global) = (variable.source_type(), variable.global());
        let preferred = self.preferred_align(ty);
        match global.align {
            Some(own) if own >= preferred || !global.section.is_empty() => own,
            Some(own) => own.max(self.abi_align(ty)),
            None if !variable.is_declaration() && self.size_in_bits(ty) > 128 => preferred.max(Align::from_log2(4)),
            None => preferred,
        }
    }

    /// Where each field of a structure starts.
    pub fn field_offsets(&self, ty: Type) -> Vec<u64> {
        let mut offsets = Vec::new();
        self.place_fields(ty, |offset| offsets.push(offset));
        offsets
    }

    /// A structure's size, and the largest alignment of its fields.
    fn measure(&self, ty: Type) -> (u64, Align) {
        if let Some((_, size, align)) = ty.measured.get().filter(|known| known.0 == self.id) {
            return (size, align);
        }
        let (size, align) = self.place_fields(ty, drop);
        if ty.is_sized() {
            ty.measured.set(Some((self.id, size, align)));
        }
        (size, align)
    }

    fn place_fields(&self, ty: Type, mut place: impl FnMut(u64)) -> (u64, Align) {
        let (mut size, mut align) = (0, Align::ONE);
        for &field in ty.members() {
            let field_align = if ty.is_packed() { Align::ONE } else { self.abi_align(field) };
            let offset = field_align.round_up(size);
            place(offset);
            size = offset.wrapping_add(self.alloc_size(field));
            align = align.max(field_align);
        }
        (align.round_up(size), align)
    }
}

//! The symbol table. It lasts through all passes, so each symbol also has what the pass before found out about it.

use limpid_object::image::{Binding, SymbolType, Visibility};
use limpid_object::{AsmRole, AsmSymbol, NameId, Target};
use rustc_hash::FxHashMap;

use super::context::Defined;
use super::template::UNIQUE_ID;
use super::{AsmError, Assembler, Value, quoted};
use crate::code::{Label, Referent, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SymbolId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Position {
    pub section: usize,
    pub offset: u32,
    /// Labels of one fragment have nothing between them that can change its size.
    pub fragment: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Definition {
    #[default]
    None,
    Label(Position),
    Equal(Value),
}

#[derive(Debug, Default)]
pub(super) struct Symbol {
    /// A made-up name has a zero byte, which no written one has.
    name: Vec<u8>,
    definition: Definition,
    expected: Definition,
    /// The symbol stands for an operand of the inline assembly.
    operand: Option<Referent>,
    label: Option<Label>,
    name_id: Option<NameId>,
    pub binding: Option<Binding>,
    pub visibility: Option<Visibility>,
    pub has_variant_pcs: bool,
    pub ty: Option<SymbolType>,
    pub size: Option<u64>,
    pub role: AsmRole,
    /// The constant that an earlier text gave it.
    inherited: Option<i64>,
}

impl Symbol {
    /// Makes it global, unless it is so in another way.
    pub fn export(&mut self) {
        self.binding = self.binding.filter(|&had| had != Binding::Local).or(Some(Binding::Global));
    }

    fn is_global(&self) -> bool {
        self.binding.is_some_and(|binding| binding != Binding::Local) || self.ty == Some(SymbolType::IFunc)
    }
}

#[derive(Debug, Default)]
pub(super) struct Symbols {
    all: Vec<Symbol>,
    by_name: FxHashMap<Vec<u8>, SymbolId>,
    /// How often each numeric label, and under the empty name `.`, has been defined in this pass.
    counts: FxHashMap<Vec<u8>, u32>,
    /// Labels that were used from another section, by the name under which they stand in relocations for now.
    elsewhere: FxHashMap<NameId, SymbolId>,
    /// What earlier texts of the module defined.
    inherited: Defined,
}

impl Symbols {
    pub fn inheriting(inherited: Defined) -> Symbols {
        Symbols { inherited, ..Symbols::default() }
    }

    pub fn into_inherited(self) -> Defined {
        self.inherited
    }

    pub fn get(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.all[id.0 as usize]
    }

    pub fn named(&mut self, name: &[u8]) -> SymbolId {
        *self.by_name.entry(name.to_vec()).or_insert_with(|| {
            let inherited = self.inherited.get(name).copied().flatten();
            self.all.push(Symbol { name: name.to_vec(), inherited, ..Symbol::default() });
            SymbolId(self.all.len() as u32 - 1)
        })
    }

    pub fn add_operand(&mut self, name: &[u8], referent: Referent) {
        let id = self.named(name);
        self.get(id).operand = Some(referent);
    }

    /// The next or the last label numbered `digits`.
    pub fn numbered(&mut self, digits: &[u8], next: bool) -> SymbolId {
        let count = self.counts.get(digits).copied().unwrap_or(0) + u32::from(next);
        self.named(&[digits, &[0], &count.to_le_bytes()].concat())
    }

    pub fn advance(&mut self, digits: &[u8]) -> SymbolId {
        *self.counts.entry(digits.to_vec()).or_default() += 1;
        self.numbered(digits, false)
    }

    pub fn is_defined(&self, name: &[u8]) -> bool {
        self.by_name.get(name).is_some_and(|id| self.all[id.0 as usize].definition != Definition::None)
            || self.inherited.contains_key(name)
    }

    pub fn value(&mut self, id: SymbolId) -> Value {
        let symbol = self.get(id);
        if let (Definition::None, Some(number)) = (symbol.definition, symbol.inherited) {
            return Value::of(number);
        }
        match (symbol.definition, symbol.expected) {
            (Definition::Equal(value), _) | (Definition::None, Definition::Equal(value))
                if !symbol.is_global() || value.symbol.is_none() =>
            {
                value
            }
            _ => Value { symbol: Some(id), ..Value::default() },
        }
    }

    pub fn expected_position(&self, id: SymbolId) -> Option<Position> {
        match self.all[id.0 as usize].expected {
            Definition::Label(place) => Some(place),
            _ => None,
        }
    }
}

impl Assembler<'_> {
    pub(super) fn define_label(&mut self, name: &[u8]) -> Result<(), AsmError> {
        let is_numeric = name.iter().all(u8::is_ascii_digit);
        let id = if is_numeric { self.symbols.advance(name) } else { self.symbols.named(name) };
        if self.symbols.get(id).definition != Definition::None {
            return Err(format!("{} is already defined", quoted(name)));
        }
        self.place_here(id);
        Ok(())
    }

    /// A nameless label at the next byte.
    pub(super) fn current_location(&mut self) -> SymbolId {
        let id = self.symbols.advance(b"");
        self.place_here(id);
        id
    }

    pub(super) fn place_here(&mut self, id: SymbolId) {
        let section = self.sections.current;
        let fragment = self.buffer().fragment_count();
        let stays = self.symbols.expected_position(id).is_some_and(|place| place.section == section);
        let label = self.symbols.get(id).label.filter(|_| stays).unwrap_or_else(|| self.buffer().new_label());
        self.buffer().bind(label);
        let symbol = self.symbols.get(id);
        symbol.label = Some(label);
        symbol.definition = Definition::Label(Position { section, offset: 0, fragment });
    }

    pub(super) fn equate(&mut self, name: &[u8], value: Value) -> Result<(), AsmError> {
        let id = self.symbols.named(name);
        let symbol = self.symbols.get(id);
        if matches!(symbol.definition, Definition::Label(_)) || value.symbol == Some(id) {
            return Err(format!("{} cannot be given this value", quoted(name)));
        }
        symbol.definition = Definition::Equal(value);
        Ok(())
    }

    /// `to - from`, if that is sure to be a constant.
    pub(super) fn distance(&self, from: SymbolId, to: SymbolId) -> Option<i64> {
        if from == to {
            return Some(0);
        }
        let start = self.symbols.expected_position(from)?;
        let end = self.symbols.expected_position(to)?;
        // A function's code is laid out later, with more around it.
        let settled = start.fragment == end.fragment || start.section != 0 || !self.is_inline;
        self.trial_distance(from, to).filter(|_| settled)
    }

    /// `to - from` in the last trial pass.
    pub(super) fn trial_distance(&self, from: SymbolId, to: SymbolId) -> Option<i64> {
        let from = self.symbols.expected_position(from)?;
        let to = self.symbols.expected_position(to)?;
        (from.section == to.section).then(|| i64::from(to.offset) - i64::from(from.offset))
    }

    /// The current buffer's label for a symbol of the current section.
    pub(super) fn local_label(&mut self, id: SymbolId) -> Option<Label> {
        let symbol = self.symbols.get(id);
        match (symbol.operand, symbol.definition, symbol.expected, symbol.label) {
            (Some(Referent::Label(label)), ..) if self.sections.current == 0 => {
                Some(if self.is_final { label } else { self.buffer().new_label() })
            }
            (_, Definition::Label(place), _, label) | (_, Definition::None, Definition::Label(place), label)
                if place.section == self.sections.current =>
            {
                let label = label.unwrap_or_else(|| self.buffer().new_label());
                self.symbols.get(id).label = Some(label);
                Some(label)
            }
            _ => None,
        }
    }

    /// What `value`, less its number, refers to from the current section.
    pub fn referent(&mut self, value: Value) -> Result<Option<Referent>, AsmError> {
        if value.origin.is_some() {
            return Err("the distance between these symbols is not a constant".into());
        }
        let Some(id) = value.symbol else { return Ok(None) };
        // The linker must see the name of a symbol that can be replaced, or whose table entry is wanted.
        let by_name = self.symbols.get(id).is_global() || value.modifier != 0 && self.is_exported(id);
        if !by_name && let Some(label) = self.local_label(id) {
            return Ok(Some(label.into()));
        }
        let symbol = self.symbols.get(id);
        let is_here = !by_name && (symbol.operand.is_some() || symbol.expected != Definition::None);
        match symbol.operand {
            Some(Referent::Target(target)) => return Ok(Some(target.into())),
            _ if is_here || !symbol.name.contains(&0) => {}
            _ => return Err("a numeric label is used but never defined".into()),
        }
        let name = self.name_id(id);
        self.symbols.elsewhere.extend(is_here.then_some((name, id)));
        Ok(Some(Target::External(name).into()))
    }

    fn name_id(&mut self, id: SymbolId) -> NameId {
        let symbol = self.symbols.get(id);
        *symbol.name_id.get_or_insert_with(|| self.main.code.add_name(&symbol.name))
    }

    /// Whether the object's symbol table gets it. Other texts of the module may use a `.L` label of this one.
    fn is_exported(&mut self, id: SymbolId) -> bool {
        let symbol = self.symbols.get(id);
        let is_private = symbol.name.contains(&0)
            || symbol.operand.is_some()
            || symbol.name.windows(UNIQUE_ID.len()).any(|part| part == UNIQUE_ID);
        symbol.is_global() || !is_private
    }

    /// Ends a trial pass whose buffers are relaxed. Returns whether it found what the one before did.
    pub(super) fn settle_symbols(&mut self) -> bool {
        let mut settled = true;
        for symbol in &mut self.symbols.all {
            if let (Definition::Label(place), Some(label)) = (&mut symbol.definition, symbol.label) {
                let buffer =
                    if place.section == 0 { &*self.main } else { &self.sections.others[place.section - 1].buffer };
                place.offset = buffer.label_offset(label).unwrap_or(0);
            }
            settled &= symbol.definition == symbol.expected;
            symbol.expected = std::mem::take(&mut symbol.definition);
            symbol.label = None;
            symbol.name_id = None;
        }
        self.symbols.counts.clear();
        self.symbols.elsewhere.clear();
        settled
    }

    /// Where a symbol is, as the entry at `site` must say it. `first_section` numbers the first of the other sections.
    fn locate(&mut self, id: SymbolId, site: Site, first_section: usize) -> (Target, i64) {
        let symbol = self.symbols.get(id);
        match (symbol.operand, symbol.definition, symbol.label) {
            (Some(referent), ..) => (self.main.target_at(site, referent), 0),
            (_, Definition::Label(Position { section: 0, .. }), Some(label)) => {
                (self.main.target_at(site, label.into()), 0)
            }
            (_, Definition::Label(Position { section, .. }), Some(label)) => {
                let offset = self.sections.others[section - 1].buffer.label_offset(label).unwrap_or(0);
                (Target::Section((first_section + section - 1) as u32, offset), 0)
            }
            _ => (Target::External(self.name_id(id)), 0),
        }
    }

    /// A target in the section that a symbol is in.
    pub(super) fn section_of(&mut self, id: SymbolId, first_section: usize) -> Target {
        let symbol = self.symbols.get(id);
        match (symbol.operand, symbol.definition) {
            (Some(Referent::Target(target)), _) => target,
            (Some(Referent::Label(_)), _) | (_, Definition::Label(Position { section: 0, .. })) => Target::Code,
            (_, Definition::Label(Position { section, .. })) => {
                Target::Section((first_section + section - 1) as u32, 0)
            }
            _ => Target::External(self.name_id(id)),
        }
    }

    /// The target and extra addend that a relocation against `target` must finally have.
    pub(super) fn final_target(&mut self, target: Target, site: Site, first_section: usize) -> (Target, i64) {
        match target {
            Target::External(name) => match self.symbols.elsewhere.get(&name) {
                Some(&id) => self.locate(id, site, first_section),
                None => (target, 0),
            },
            _ => (target, 0),
        }
    }

    /// Hands the symbols that were defined or described to the object writer.
    pub(super) fn export_symbols(&mut self, first_section: usize) -> Result<(), AsmError> {
        for id in (0..self.symbols.all.len() as u32).map(SymbolId) {
            if !self.is_exported(id) {
                continue;
            }
            let site = Site::Symbol(self.main.code.symbols.len());
            let symbol = self.symbols.get(id);
            let Symbol { binding, visibility, mut ty, mut size, mut role, has_variant_pcs, .. } = *symbol;
            let is_described = binding.is_some() || visibility.is_some() || ty.is_some() || size.is_some();
            let value = match symbol.definition {
                Definition::Label(_) | Definition::Equal(_) if role != AsmRole::Plain => {
                    return Err(format!("the common symbol {} is also defined", quoted(&symbol.name)));
                }
                Definition::Label(_) => Some(self.locate(id, site, first_section)),
                Definition::Equal(Value { symbol: Some(other), origin: None, number, .. }) => {
                    ty = ty.max(self.symbols.get(other).ty);
                    size = size.or(self.symbols.get(other).size);
                    let (target, offset) = self.locate(other, site, first_section);
                    Some((target, offset.wrapping_add(number)))
                }
                // A function's statements may each give a local name another value.
                Definition::Equal(Value { symbol: None, origin: None, number, .. })
                    if symbol.is_global() || !self.is_inline =>
                {
                    role = AsmRole::Absolute(number);
                    None
                }
                Definition::Equal(_) if symbol.is_global() => {
                    return Err(format!("the global symbol {} must be an address or a number", quoted(&symbol.name)));
                }
                Definition::None if is_described || has_variant_pcs => None,
                _ => continue,
            };
            let name = self.name_id(id);
            self.main.code.symbols.push(AsmSymbol {
                name,
                value,
                role,
                binding,
                visibility,
                ty,
                size,
                has_variant_pcs,
            });
        }
        Ok(())
    }

    /// The symbols that this text defines and a later one could name, each with its value if that is a constant.
    pub(super) fn definitions(&mut self) -> Vec<(Vec<u8>, Option<i64>)> {
        let ids = (0..self.symbols.all.len() as u32).map(SymbolId);
        let definition = |id| {
            let is_exported = self.is_exported(id);
            let symbol = self.symbols.get(id);
            match symbol.definition {
                Definition::Label(_) if is_exported => Some((symbol.name.clone(), None)),
                Definition::Equal(value) if is_exported => Some((symbol.name.clone(), value.constant())),
                _ => None,
            }
        };
        ids.filter_map(definition).collect()
    }
}

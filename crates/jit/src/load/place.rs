//! Copies an image to its pages, and applies each relocation that needs nothing from outside.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use cranelift_entity::{EntityRef, SecondaryMap};
use limpid_object::RelocKind;
use limpid_object::image::{
    self, Definition, Image, Section, SectionFlags, SectionType, Symbol, SymbolId, SymbolType, Visibility,
};

use super::jumps::{self, STUB_SIZE, THUNK_SIZE};
use super::layout::{self, Layout};
use super::memory::{Allocator, Memory};
use super::relocate::{self, Addresses, Need};
use super::stubs::{FirstCall, Record, Stub, Stubs};
use super::{Binding, Fixup, Import, Object, Structors, unfit};
use crate::{Declaration, Error, Name, Strength, THREAD_LOCAL_PREFIX, Tools, runtime};

/// The priority of an array of constructors that names none.
const LAST_PRIORITY: i32 = 65536;

/// What the loader knows of a symbol.
#[derive(Clone, Copy, Default)]
struct Slot {
    /// `None` for a symbol that is not for other objects to see.
    strength: Option<Strength>,
    is_used: bool,
    needs_got_entry: bool,
    needs_stub: bool,
    address: Option<usize>,
    got_entry: Option<usize>,
    import: Option<u32>,
}

/// Hands out the room for the loader's own code and data.
struct Extras {
    code: usize,
    got: usize,
    records: usize,
}

fn take(cursor: &mut usize, size: usize) -> usize {
    std::mem::replace(cursor, *cursor + size)
}

struct Placer<'a, 'm> {
    image: &'a Image<'m>,
    is_part: bool,
    layout: Layout,
    memory: Memory,
    slots: SecondaryMap<SymbolId, Slot>,
    extras: Extras,
    object: Object,
}

/// How an image is put into memory.
#[derive(Clone, Default)]
pub struct Placement {
    pub tools: Tools,
    pub allocator: Option<Arc<dyn Allocator>>,
    /// Whether [`Object::take_names`] will be used.
    pub keeps_names: bool,
}

impl Object {
    /// The image must be for this machine. Afterwards it is good for nothing else.
    pub fn place(image: &mut Image, tools: Tools) -> Result<Object, Error> {
        Object::place_with(image, &Placement { tools, ..Placement::default() })
    }

    pub fn place_with(image: &mut Image, placement: &Placement) -> Result<Object, Error> {
        place(image, placement, false)
    }

    /// A part calls its own functions directly. Any other use of their names means their stubs.
    pub(super) fn place_part(image: &mut Image, tools: Tools) -> Result<Object, Error> {
        place(image, &Placement { tools, ..Placement::default() }, true)
    }

    /// Nothing but a stub for each name. `source` knows each by its position.
    pub fn lazy_functions(names: &[Name], source: Arc<dyn FirstCall>) -> Result<Object, Error> {
        let mut image = Image::empty(Default::default());
        let section = image.section(&b".text"[..], image::SectionSpec::TEXT);
        for name in names {
            let offset = image.sections[section].align(4, 0);
            image.sections[section].grow_to(offset + image::STUB_SIZE, 0);
            let symbol =
                image.symbols.push(Symbol { definition: Definition::At(section, offset), ..Symbol::external(&**name) });
            image.stubs.push(image::EntryStub { symbol, body: None });
        }
        let mut object = Object::place(&mut image, Tools::default())?;
        object.set_first_call(source);
        Ok(object)
    }
}

fn place(image: &mut Image, placement: &Placement, is_part: bool) -> Result<Object, Error> {
    let slots = survey(image, is_part);
    layout::allocate_commons(image);
    let mut placer = Placer::new(image, slots, is_part, placement.allocator.as_ref())?;
    placer.copy_sections();
    placer.locate_symbols(placement.keeps_names || !image.stubs.is_empty())?;
    placer.apply_relocations()?;
    placer.write_entry_stubs(placement.tools)?;
    placer.find_structors();
    let Placer { layout, memory, object, .. } = placer;
    let description = placement.tools.describe(image, &|section| layout.sections[section])?;
    Ok(Object { memory: Some(memory), unwind_tables: layout.unwind_tables, description, ..object })
}

fn strength(image: &Image, symbol: &Symbol) -> Option<Strength> {
    let is_in_comdat = |section: &Section| section.spec.group.is_some_and(|group| image.groups[group].is_comdat);
    match symbol.definition {
        Definition::Undefined | Definition::Alias(..) => None,
        // Sharing the pointers to personalities would only tie modules together.
        _ if symbol.is_local() || symbol.name.starts_with(b"DW.ref.") => None,
        Definition::Common { .. } => Some(Strength::Common(symbol.size)),
        Definition::At(section, _) if is_in_comdat(&image.sections[section]) => Some(Strength::Weak),
        _ if symbol.binding == image::Binding::Global => Some(Strength::Strong),
        _ => Some(Strength::Weak),
    }
}

/// Whether other objects decide the symbol's address.
fn is_import(symbol: &Symbol, slot: &Slot, is_part: bool) -> bool {
    match slot.strength {
        Some(strength) => is_part || strength != Strength::Strong,
        None => symbol.definition == Definition::Undefined,
    }
}

/// Finds out what each symbol needs.
fn survey(image: &Image, is_part: bool) -> SecondaryMap<SymbolId, Slot> {
    let mut slots = SecondaryMap::<SymbolId, Slot>::new();
    slots.resize(image.symbols.len());
    for (id, symbol) in &image.symbols {
        slots[id].strength = strength(image, symbol);
    }
    let loaded = image.sections.values().filter(|section| section.spec.has(SectionFlags::ALLOC));
    for relocation in loaded.flat_map(|section| &section.relocations) {
        let slot = &mut slots[relocation.symbol];
        let need = relocate::need(relocation.kind);
        slot.is_used = true;
        slot.needs_stub |= need == Need::Stub && is_import(&image.symbols[relocation.symbol], slot, is_part);
        slot.needs_got_entry |= slot.needs_stub || need == Need::GotEntry;
    }
    slots
}

impl<'a, 'm> Placer<'a, 'm> {
    fn new(
        image: &'a Image<'m>,
        slots: SecondaryMap<SymbolId, Slot>,
        is_part: bool,
        allocator: Option<&Arc<dyn Allocator>>,
    ) -> Result<Self, Error> {
        let mut code_size = 0;
        let mut got_size = 0;
        let mut records = image.stubs.len();
        for (symbol, slot) in image.symbols.values().zip(slots.values()) {
            let is_ifunc = symbol.ty == SymbolType::IFunc;
            let has_thunk = symbol.definition == Definition::Undefined && runtime::takes_handle(&symbol.name).is_some();
            code_size += STUB_SIZE * (usize::from(slot.needs_stub) + usize::from(is_ifunc));
            code_size += THUNK_SIZE * usize::from(has_thunk);
            got_size += 8 * usize::from(slot.needs_got_entry);
            records += usize::from(is_ifunc);
        }
        let mut layout = Layout::new(image, code_size + got_size, records * size_of::<Record>())?;
        let memory = Memory::new(&mut layout, allocator)?;
        let extras =
            Extras { code: layout.sealed_extra, got: layout.sealed_extra + code_size, records: layout.writable_extra };
        let object = Object { got: extras.got, handle: memory.identity(), ..Object::default() };
        Ok(Placer { image, is_part, layout, memory, slots, extras, object })
    }

    fn copy_sections(&mut self) {
        for (id, section) in &self.image.sections {
            if let Some(start) = self.layout.sections[id] {
                self.memory.at(start)[..section.bytes.len()].copy_from_slice(&section.bytes);
            }
        }
    }

    fn write_stub(&mut self, address: usize, pointer: usize, name: &[u8]) -> Result<(), Error> {
        jumps::write_stub(self.memory.at(address), address, pointer).map_err(|_| unfit(RelocKind::PcRel32, name))
    }

    /// What a linker would define.
    fn linker_symbol(&mut self, name: &[u8]) -> Option<usize> {
        let bounds = |prefix: &[u8]| self.layout.bounds(self.image, name.strip_prefix(prefix)?);
        match name {
            b"_GLOBAL_OFFSET_TABLE_" => Some(self.object.got),
            b"__dso_handle" if !self.is_part => {
                self.object.uses_handle = true;
                Some(self.object.handle)
            }
            _ => bounds(b"__start_").map(|it| it.start).or(bounds(b"__stop_").map(|it| it.end)),
        }
    }

    fn own_address(&mut self, symbol: &Symbol) -> Result<Option<usize>, Error> {
        let address = match symbol.definition {
            Definition::At(section, offset) => {
                self.layout.sections[section].map(|start| start.wrapping_add(offset as usize))
            }
            Definition::Absolute(value) => Some(value as usize),
            Definition::Undefined => self.linker_symbol(&symbol.name),
            Definition::Alias(..) | Definition::Common { .. } => None,
        };
        let Some(resolver) = address.filter(|_| symbol.ty == SymbolType::IFunc) else { return Ok(address) };
        let stub = take(&mut self.extras.code, STUB_SIZE);
        let pointer = take(&mut self.extras.records, size_of::<Record>());
        self.write_stub(stub, pointer, &symbol.name)?;
        self.object.ifuncs.push((pointer, resolver));
        Ok(Some(stub))
    }

    /// How a symbol that this object lacks is sought, if it is at all.
    fn undefined_binding(&mut self, symbol: &Symbol, is_used: bool) -> Option<Binding> {
        let may_be_used = !self.image.stubs.is_empty() && !symbol.is_local() && !symbol.name.starts_with(b"llvm.");
        if !is_used && !may_be_used {
            return None;
        }
        if *symbol.name == *b"__emutls_get_address" {
            return Some(Binding::Provided(runtime::thread_local_address as *const () as usize));
        }
        if let Some(function) = runtime::takes_handle(&symbol.name).filter(|_| !self.is_part) {
            let thunk = take(&mut self.extras.code, THUNK_SIZE);
            let handle = self.object.handle;
            jumps::write_thunk(self.memory.at(thunk), function, handle);
            self.object.uses_handle = true;
            return Some(Binding::Provided(thunk));
        }
        Some(match symbol.binding {
            image::Binding::Weak => Binding::Weak,
            _ if is_used => Binding::Required,
            _ => Binding::IfNeeded,
        })
    }

    fn locate_symbols(&mut self, keeps_names: bool) -> Result<(), Error> {
        for (id, symbol) in &self.image.symbols {
            let mut slot = self.slots[id];
            let mut name: Option<Name> = None;
            let mut name = || name.get_or_insert_with(|| (*symbol.name).into()).clone();
            slot.address = self.own_address(symbol)?;
            slot.got_entry = slot.needs_got_entry.then(|| take(&mut self.extras.got, 8));
            let binding = match slot.address {
                None if symbol.definition == Definition::Undefined => self.undefined_binding(symbol, slot.is_used),
                Some(own) if slot.strength.is_some() && is_import(symbol, &slot, self.is_part) => {
                    Some(Binding::Preemptible(own))
                }
                _ => None,
            };
            if let Some(binding) = binding {
                let stub = slot.needs_stub.then(|| take(&mut self.extras.code, STUB_SIZE));
                if let Some((stub, entry)) = stub.zip(slot.got_entry) {
                    self.write_stub(stub, entry, &symbol.name)?;
                }
                slot.import = Some(self.object.imports.len() as u32);
                self.object.imports.push(Import { name: name(), binding, got_entry: slot.got_entry, stub });
            }
            self.slots[id] = slot;
            let Some(address) = slot.address else { continue };
            if let Some(entry) = slot.got_entry {
                self.memory.at(entry)[..8].copy_from_slice(&address.to_le_bytes());
            }
            if let Some(strength) = slot.strength {
                let is_hidden = matches!(symbol.visibility, Visibility::Hidden | Visibility::Internal);
                self.object.exports.push((Declaration { name: name(), strength, is_hidden }, address));
            }
            if keeps_names && !symbol.name.is_empty() {
                self.object.scope.insert(name(), address);
            }
            if symbol.name.starts_with(THREAD_LOCAL_PREFIX) {
                self.object.thread_locals.push(address);
            }
        }
        Ok(())
    }

    fn apply_relocations(&mut self) -> Result<(), Error> {
        for (id, section) in &self.image.sections {
            let Some(start) = self.layout.sections[id] else { continue };
            for &image::Relocation { offset: at, kind, symbol: target, addend } in &section.relocations {
                let field = start + at as usize;
                let symbol = &self.image.symbols[target];
                let slot = self.slots[target];
                let is_own_call = relocate::need(kind) == Need::Stub && slot.strength == Some(Strength::Strong);
                let address = match (kind, slot.import) {
                    (RelocKind::None, _) => continue,
                    _ if kind.is_thread_local() => None,
                    (RelocKind::Size32 | RelocKind::Size64, _) => slot.address.map(|_| symbol.size as usize),
                    (_, Some(import)) if !is_own_call => {
                        self.object.fixups.push(Fixup { address: field, kind, import, addend });
                        continue;
                    }
                    _ => slot.address,
                };
                let unfit = || unfit(kind, &symbol.name);
                let got_entry = slot.got_entry.unwrap_or(0);
                let at = Addresses {
                    field,
                    symbol: address.ok_or_else(unfit)?,
                    got: self.object.got,
                    got_entry,
                    stub: None,
                };
                relocate::apply(kind, self.memory.at(field), addend, at).map_err(|_| unfit())?;
            }
        }
        Ok(())
    }

    /// Fills the room that the image has left at its functions' entries.
    fn write_entry_stubs(&mut self, tools: Tools) -> Result<(), Error> {
        if self.image.stubs.is_empty() {
            return Ok(());
        }
        let mut stubs = Stubs { tools, ..Stubs::default() };
        let mut written = Vec::with_capacity(self.image.stubs.len());
        for entry in &self.image.stubs {
            let name = &*self.image.symbols[entry.symbol].name;
            let Some(address) = self.slots[entry.symbol].address else { continue };
            let stub = Stub { address, record: take(&mut self.extras.records, size_of::<Record>()) };
            self.write_stub(address, stub.record, name)?;
            stubs.by_name.insert(name.into(), stub);
            written.push((entry, stub));
        }
        let stubs = Arc::new(stubs);
        for (entry, Stub { address, record }) in written {
            let target = entry.body.map_or(jumps::waiting_target(address), |body| address + body as usize);
            let contents = Record {
                target: AtomicUsize::new(target),
                trampoline: jumps::trampoline(),
                stubs: Arc::as_ptr(&stubs),
                symbol: entry.symbol.index(),
            };
            // SAFETY: the layout has aligned room for it.
            unsafe { self.memory.at(record).as_mut_ptr().cast::<Record>().write(contents) };
        }
        self.object.stubs = Some(stubs);
        Ok(())
    }

    fn find_structors(&mut self) {
        for (id, section) in &self.image.sections {
            let numbered = || {
                let digits = layout::name_of(section).rsplit(|&byte| byte == b'.').next()?;
                str::from_utf8(digits).ok()?.parse().ok()
            };
            let priority = match section.spec.ty {
                SectionType::PreinitArray => -1,
                SectionType::InitArray | SectionType::FiniArray => numbered().unwrap_or(LAST_PRIORITY),
                _ => continue,
            };
            let Some(start) = self.layout.sections[id] else { continue };
            self.object.structors.push(Structors {
                is_destructor: section.spec.ty == SectionType::FiniArray,
                priority,
                pointers: start..start + section.size() as usize,
                key: section.spec.group.and_then(|group| self.slots[self.image.groups[group].signature].import),
            });
        }
        self.object.structors.sort_by_key(|structors| structors.priority);
    }
}

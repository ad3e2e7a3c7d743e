//! Modules, with their comdats and named metadata.

use std::cell::{Cell, RefCell};

use limpid_ir::ComdatKind;
use rustc_hash::FxHashMap;

use super::metadata::Md;
use super::pool::Handle;
use super::symbols::Symbols;
use super::{Context, DataLayout, Kind, List, Text, Value};

pub type Module = Handle<ModuleData>;
pub type Comdat = Handle<ComdatData>;
pub type NamedMetadata = Handle<NamedMetadataData>;

pub struct ModuleData {
    pub context: Context,
    pub identifier: RefCell<Text>,
    pub source_filename: RefCell<Text>,
    pub triple: RefCell<Text>,
    pub layout: RefCell<DataLayout>,
    /// Each line ends with a newline.
    pub asm: RefCell<Text>,
    pub variables: List,
    pub functions: List,
    pub aliases: List,
    pub ifuncs: List,
    pub named_metadata: RefCell<Vec<NamedMetadata>>,
    pub(super) symbols: RefCell<Symbols>,
    pub(super) comdats: RefCell<FxHashMap<Text, Comdat>>,
}

pub struct ComdatData {
    pub name: RefCell<Text>,
    pub kind: Cell<ComdatKind>,
}

pub struct NamedMetadataData {
    pub module: Cell<Module>,
    pub name: RefCell<Text>,
    nodes: RefCell<Vec<Md>>,
}

/// One entry of `!llvm.module.flags`.
#[derive(Clone, Copy)]
pub struct ModuleFlag {
    pub behavior: u64,
    /// A string.
    pub key: Md,
    pub value: Md,
}

pub(super) const FLAGS: &[u8] = b"llvm.module.flags";

impl Module {
    pub fn new(context: Context, identifier: &[u8]) -> Module {
        let pool = &context.0.modules;
        let module = pool.reuse().unwrap_or_else(|| {
            pool.add(ModuleData {
                context,
                identifier: RefCell::default(),
                source_filename: RefCell::default(),
                triple: RefCell::default(),
                layout: RefCell::default(),
                asm: RefCell::default(),
                variables: List::default(),
                functions: List::default(),
                aliases: List::default(),
                ifuncs: List::default(),
                named_metadata: RefCell::default(),
                symbols: RefCell::default(),
                comdats: RefCell::default(),
            })
        });
        module.identifier.replace(Text::new(identifier));
        module.source_filename.replace(Text::new(identifier));
        module
    }

    /// Gives all that the module holds back to its context.
    pub fn dispose(self) {
        self.symbols.take();
        self.globals().for_each(Value::drop_definition);
        self.globals().for_each(Value::delete_global);
        self.remove_named_metadata(|_| true);
        self.comdats.take().into_values().for_each(|comdat| self.context.comdats.release(comdat));
        self.triple.take();
        self.layout.take();
        self.asm.take();
        self.context.modules.release(self);
        self.context.touch_tables();
    }

    pub fn list(self, kind: Kind) -> &'static List {
        match kind {
            Kind::Function => &self.0.functions,
            Kind::Variable => &self.0.variables,
            Kind::Alias => &self.0.aliases,
            _ => &self.0.ifuncs,
        }
    }

    /// Variables, aliases, ifuncs and then functions, as they are printed.
    pub fn globals(self) -> impl Iterator<Item = Value> {
        self.variables.iter().chain(self.aliases.iter()).chain(self.ifuncs.iter()).chain(self.functions.iter())
    }

    pub fn find(self, name: &[u8]) -> Option<Value> {
        self.symbols.borrow().find(name)
    }

    pub fn append_asm(self, text: &[u8]) {
        let newline: &[u8] = if text.is_empty() || text.ends_with(b"\n") { b"" } else { b"\n" };
        self.asm.replace_with(|old| Text::new(&[old, text, newline].concat()));
    }

    /// The comdat of this name, which is added if there is none.
    pub fn comdat(self, name: &[u8]) -> Comdat {
        let pool = &self.context.0.comdats;
        *self.comdats.borrow_mut().entry(Text::new(name)).or_insert_with(|| {
            let blank = || pool.add(ComdatData { name: RefCell::default(), kind: ComdatKind::Any.into() });
            let comdat = pool.reuse().unwrap_or_else(blank);
            comdat.name.replace(Text::new(name));
            comdat.kind.set(ComdatKind::Any);
            comdat
        })
    }

    /// This module's comdat with the name and kind of another module's.
    pub(super) fn copy_comdat(self, other: Comdat) -> Comdat {
        let comdat = self.comdat(&other.name.borrow());
        comdat.kind.set(other.kind.get());
        comdat
    }

    pub fn find_named(self, name: &[u8]) -> Option<NamedMetadata> {
        self.named_metadata.borrow().iter().copied().find(|named| **named.name.borrow() == *name)
    }

    /// The named metadata of this name, which is added if there is none.
    pub fn named(self, name: &[u8]) -> NamedMetadata {
        self.find_named(name).unwrap_or_else(|| {
            let pool = &self.context.0.named_metadata;
            let blank =
                || NamedMetadataData { module: self.into(), name: RefCell::default(), nodes: RefCell::default() };
            let named = pool.reuse().unwrap_or_else(|| pool.add(blank()));
            named.module.set(self);
            named.name.replace(Text::new(name));
            self.named_metadata.borrow_mut().push(named);
            named
        })
    }

    /// Returns whether there was any.
    pub fn remove_named_metadata(self, is_removed: impl Fn(&[u8]) -> bool) -> bool {
        let mut all = self.named_metadata.borrow_mut();
        let before = all.len();
        for named in all.extract_if(.., |named| is_removed(&named.name.borrow())) {
            named.set_nodes(Vec::new());
            self.context.named_metadata.release(named);
        }
        all.len() < before
    }

    pub fn flags(self) -> Vec<ModuleFlag> {
        self.find_named(FLAGS).map_or(Vec::new(), NamedMetadata::nodes).into_iter().filter_map(ModuleFlag::of).collect()
    }

    pub fn flag(self, key: &[u8]) -> Option<Md> {
        Some(self.flags().into_iter().find(|flag| *flag.key.text == *key)?.value)
    }

    pub fn add_flag(self, flag: ModuleFlag) {
        self.named(FLAGS).push(flag.node());
    }
}

impl ModuleFlag {
    /// The behavior of a flag whose values may differ between modules that are linked.
    pub(super) const WARNING: u64 = 2;

    pub(super) fn of(node: Md) -> Option<ModuleFlag> {
        Some(ModuleFlag {
            behavior: node.element(0)?.value()?.as_int()?,
            key: node.element(1)?,
            value: node.element(2)?,
        })
    }

    pub(super) fn node(self) -> Md {
        let context = self.key.context;
        context.tuple([context.int(32).number(self.behavior).as_metadata(), self.key, self.value].map(Some))
    }
}

impl NamedMetadata {
    pub fn nodes(self) -> Vec<Md> {
        self.nodes.borrow().iter().map(|node| node.resolved()).collect()
    }

    pub fn push(self, node: Md) {
        self.nodes.borrow_mut().push(node);
        node.context.touch_tables();
    }

    pub(super) fn set_nodes(self, nodes: Vec<Md>) {
        self.nodes.replace(nodes);
        self.module.get().context.touch_tables();
    }
}

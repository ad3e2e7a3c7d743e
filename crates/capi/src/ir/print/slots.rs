//! The numbers of unnamed values and structures, of attribute groups and of metadata.
//!
//! One value is printed with the numbers that LLVM would give it, which depend on its whole module. Each table is made
//! only when it is asked, and is kept until something changes, so printing every value in turn is not quadratic.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use limpid_ir::metadata::NodeKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{AttrSet, AttributeData, Kind, Md, Module, Position, Type, TypeKind, Value};

/// Things numbered in the order in which they were first seen.
pub(super) struct Numbering<T> {
    pub order: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Numbering { order: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn get(&self, item: T) -> Option<usize> {
        self.numbers.get(&item).copied()
    }

    /// Returns whether it is new, both here and in the table that this one continues.
    fn add(&mut self, item: T, earlier: &Self) -> bool {
        let is_new = earlier.get(item).or(self.get(item)).is_none();
        if is_new {
            self.numbers.insert(item, earlier.order.len() + self.order.len());
            self.order.push(item);
        }
        is_new
    }
}

impl<T: Copy + Eq + Hash> FromIterator<T> for Numbering<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let (mut numbering, none) = (Self::default(), Self::default());
        items.into_iter().for_each(|item| _ = numbering.add(item, &none));
        numbering
    }
}

#[derive(Default)]
pub(super) struct Tables {
    globals: Numbering<Value>,
    pub groups: Numbering<AttrSet>,
    pub nodes: Numbering<Md>,
}

impl Tables {
    /// All that is outside the bodies.
    fn of_module(module: Module) -> Tables {
        let mut tables = Tables {
            globals: module.globals().filter(|global| !global.has_name()).collect(),
            groups: module.globals().filter_map(|global| global.attribute_set(Position::FUNCTION)).collect(),
            nodes: Numbering::default(),
        };
        let attached =
            module.variables.iter().chain(module.ifuncs.iter()).flat_map(Value::attachments).map(|each| each.1);
        let named: Vec<Md> = module.named_metadata.borrow().iter().flat_map(|named| named.nodes()).collect();
        attached.chain(named).for_each(|node| tables.add_node(node, &Tables::default()));
        tables
    }

    fn of_everything(module: Module) -> Tables {
        let mut tables = Tables::of_module(module);
        module.functions.iter().for_each(|function| tables.add_function(function, &Tables::default()));
        tables
    }

    fn add_function(&mut self, function: Value, earlier: &Tables) {
        function.attachments().into_iter().for_each(|(_, node)| self.add_node(node, earlier));
        for inst in function.instructions() {
            let records = inst.records().into_iter().map(|record| record.fields());
            let nodes = records.flat_map(|it| [it.values, it.variable, it.location]).flatten();
            let nodes =
                nodes.chain(metadata_operands(inst)).chain(inst.all_attachments().into_iter().map(|each| each.1));
            nodes.for_each(|node| self.add_node(node, earlier));
            inst.attribute_set(Position::FUNCTION).inspect(|&set| _ = self.groups.add(set, &earlier.groups));
        }
    }

    /// Numbers a node, and then each node that it refers to, depth first.
    fn add_node(&mut self, root: Md, earlier: &Tables) {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if node.is_node() && node.kind != NodeKind::Expression && self.nodes.add(node, &earlier.nodes) {
                pending.extend(node.references().into_iter().rev().flatten());
            }
        }
    }
}

fn metadata_operands(inst: Value) -> impl Iterator<Item = Md> {
    inst.operands().flatten().filter(|operand| operand.kind() == Kind::Metadata).map(Value::as_metadata)
}

/// The identified structures that a module uses, in the order in which LLVM finds them.
#[derive(Default)]
pub(super) struct Structs {
    pub named: Vec<Type>,
    pub unnamed: Numbering<Type>,
}

#[derive(Default)]
struct StructFinder {
    found: Structs,
    types: FxHashSet<Type>,
    constants: FxHashSet<Value>,
    nodes: FxHashSet<Md>,
}

impl StructFinder {
    fn run(module: Module) -> Structs {
        let mut finder = StructFinder::default();
        for global in module.globals() {
            finder.ty(global.source_type());
            finder.attributes(global);
            global.operands().flatten().for_each(|operand| finder.value(operand));
            for inst in global.instructions() {
                finder.ty(inst.ty());
                inst.operands().flatten().for_each(|operand| finder.value(operand));
                if !inst.opcode().is_call() {
                    finder.ty(inst.source_type());
                }
                finder.attributes(inst);
                inst.attachments().into_iter().for_each(|(_, node)| finder.metadata(node));
                inst.records().into_iter().flat_map(|record| record.values()).flatten().for_each(|it| finder.value(it));
            }
        }
        module.named_metadata.borrow().iter().flat_map(|named| named.nodes()).for_each(|node| finder.metadata(node));
        finder.found
    }

    fn ty(&mut self, root: Type) {
        if !self.types.insert(root) {
            return;
        }
        let mut pending = vec![root];
        while let Some(ty) = pending.pop() {
            match ty.kind {
                TypeKind::Identified if ty.name.is_empty() => _ = self.found.unnamed.add(ty, &Numbering::default()),
                TypeKind::Identified => self.found.named.push(ty),
                _ => {}
            }
            pending.extend(ty.members().iter().rev().filter(|&&member| self.types.insert(member)));
        }
    }

    fn attributes(&mut self, owner: Value) {
        for attribute in owner.attributes.get().iter().flat_map(|list| list.iter().flatten()).flat_map(|set| set.iter())
        {
            if let AttributeData::Type(_, ty) = **attribute {
                self.ty(ty);
            }
        }
    }

    fn value(&mut self, value: Value) {
        if value.kind() == Kind::Metadata {
            self.metadata(value.as_metadata());
        } else if value.is_constant() && !value.is_global() && self.constants.insert(value) {
            self.ty(value.ty());
            self.ty(value.source_type());
            value.parts().into_iter().for_each(|part| self.value(part));
        }
    }

    fn metadata(&mut self, root: Md) {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            match node.value() {
                Some(value) => self.value(value),
                None if self.nodes.insert(node) => pending.extend(node.references().into_iter().rev().flatten()),
                None => {}
            }
        }
    }
}

/// The last table of one sort: what it is of, and the revision at which it was made.
struct Cached<K, T>(RefCell<Option<(K, u64, Rc<T>)>>);

impl<K, T> Default for Cached<K, T> {
    fn default() -> Self {
        Cached(None.into())
    }
}

impl<K: Copy + Eq, T> Cached<K, T> {
    fn get(&self, key: K, revision: u64, make: impl FnOnce(K) -> T) -> Rc<T> {
        let mut last = self.0.borrow_mut();
        last.take_if(|last| last.0 != key || last.1 != revision);
        last.get_or_insert_with(|| (key, revision, Rc::new(make(key)))).2.clone()
    }
}

#[derive(Default)]
pub(in crate::ir) struct SlotCache {
    locals: Cached<Value, Numbering<Value>>,
    module: Cached<Module, Tables>,
    /// It continues `module`.
    function: Cached<Value, Tables>,
    everything: Cached<Module, Tables>,
    structs: Cached<Module, Structs>,
}

/// Where the text that is being printed stands.
#[derive(Default)]
pub(super) struct Slots {
    module: Option<Module>,
    function: Option<Value>,
    /// Whether the functions before this one have taken their numbers.
    has_all_nodes: bool,
    has_all_groups: bool,
}

impl Slots {
    pub fn of_module(module: Module) -> Slots {
        Slots { module: Some(module), function: None, has_all_nodes: true, has_all_groups: true }
    }

    pub fn around(value: Value) -> Slots {
        let (module, function) = match value.kind() {
            Kind::Metadata => (value.users().find_map(Value::module), None),
            Kind::Function => (value.module(), Some(value)),
            _ => (value.module(), value.function()),
        };
        let has_all_nodes =
            matches!(value.kind(), Kind::Metadata | Kind::Function) || metadata_operands(value).any(Md::is_node);
        Slots { module, function, has_all_nodes, has_all_groups: false }
    }

    pub fn with_all_nodes(self) -> Slots {
        Slots { has_all_nodes: true, ..self }
    }

    pub fn has_module(&self) -> bool {
        self.module.is_some()
    }

    pub fn everything(module: Module) -> Rc<Tables> {
        module.context.slots.everything.get(module, module.context.revision.get(), Tables::of_everything)
    }

    pub fn structs(module: Module) -> Rc<Structs> {
        module.context.slots.structs.get(module, module.context.revision.get(), StructFinder::run)
    }

    fn outside_bodies(module: Module) -> Rc<Tables> {
        module.context.slots.module.get(module, module.context.table_revision.get(), Tables::of_module)
    }

    fn find(&self, has_all: bool, find: impl Fn(&Tables) -> Option<usize>) -> Option<usize> {
        let module = self.module?;
        let earlier = Self::outside_bodies(module);
        find(&earlier).or_else(|| {
            if has_all {
                return find(&Self::everything(module));
            }
            find(&module.context.slots.function.get(self.function?, module.context.revision.get(), |function| {
                let mut tables = Tables::default();
                tables.add_function(function, &earlier);
                tables
            }))
        })
    }

    pub fn node(&self, node: Md) -> Option<usize> {
        self.find(self.has_all_nodes, |tables| tables.nodes.get(node))
    }

    pub fn group(&self, set: AttrSet) -> Option<usize> {
        self.find(self.has_all_groups, |tables| tables.groups.get(set))
    }

    pub fn unnamed_struct(&self, ty: Type) -> Option<usize> {
        Self::structs(self.module?).unnamed.get(ty)
    }

    /// Of a global, argument, block or instruction that has no name.
    pub fn value(value: Value) -> Option<usize> {
        if value.is_global() {
            return Self::outside_bodies(value.module()?).globals.get(value);
        }
        let context = value.context();
        let number = |function: Value| {
            let body = function.children.iter().flat_map(|block| [block].into_iter().chain(block.children.iter()));
            function.args().iter().copied().chain(body).filter(|it| !it.has_name() && !it.ty().is_void()).collect()
        };
        context.slots.locals.get(value.function()?, context.revision.get(), number).get(value)
    }
}

//! Functions, variables, aliases and ifuncs.
//!
//! A variable's operand is its initializer, if it has one, and that of an alias or ifunc is its target. A function has
//! no operands, or else its personality, prefix and prologue, each of which may be null.

use std::cell::{Ref, RefMut};

use limpid_ir::{Align, DllStorage, Linkage, TlsModel, UnnamedAddr, Visibility};

use super::symbols::Symbols;
use super::{Comdat, Kind, Module, Op, Text, Type, Value, intrinsics};

#[derive(Default)]
pub struct Global {
    pub(super) module: Option<Module>,
    args: Vec<Value>,
    /// The names within a function.
    pub(super) symbols: Symbols,
    properties: Properties,
}

/// As in [`limpid_ir::Global`] and [`limpid_ir::Variable`].
#[derive(Clone)]
pub struct Properties {
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dll_storage: DllStorage,
    pub unnamed_addr: UnnamedAddr,
    pub tls: Option<TlsModel>,
    pub dso_local: bool,
    pub align: Option<Align>,
    pub section: Text,
    pub partition: Text,
    pub gc: Text,
    pub comdat: Option<Comdat>,
    pub is_constant: bool,
    pub externally_initialized: bool,
    pub code_model: u8,
    pub sanitizer_bits: u8,
}

impl Default for Properties {
    fn default() -> Properties {
        Properties {
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: DllStorage::Default,
            unnamed_addr: UnnamedAddr::None,
            tls: None,
            dso_local: false,
            align: None,
            section: Text::default(),
            partition: Text::default(),
            gc: Text::default(),
            comdat: None,
            is_constant: false,
            externally_initialized: false,
            code_model: 0,
            sanitizer_bits: 0,
        }
    }
}

impl Properties {
    pub fn is_implicitly_dso_local(&self) -> bool {
        self.linkage.is_local() || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }

    pub fn set_linkage(&mut self, linkage: Linkage) {
        if linkage.is_local() {
            self.visibility = Visibility::Default;
            self.dll_storage = DllStorage::Default;
        }
        self.linkage = linkage;
        self.dso_local |= self.is_implicitly_dso_local();
    }

    pub fn set_visibility(&mut self, visibility: Visibility) {
        self.visibility = visibility;
        self.dso_local |= self.is_implicitly_dso_local();
    }
}

impl Module {
    /// An external global that holds a `ty`, and has no operands yet.
    pub fn add_global(self, kind: Kind, ty: Type, address_space: u32, name: &[u8]) -> Value {
        let global = Value::new(kind, self.context.pointer(address_space), Op::none(), Some(ty));
        let argument = |(index, &param): (usize, &Type)| {
            let argument = Value::new(Kind::Argument, param, Op::none(), None);
            argument.parent.set(Some(global));
            argument.bits.set(index as u64);
            argument
        };
        let params = if kind == Kind::Function { ty.params() } else { &[] };
        let args = params.iter().enumerate().map(argument).collect();
        global.global.replace(Some(Box::new(Global { args, ..Global::default() })));
        global.name.replace(Text::new(name));
        self.adopt(global);
        global
    }

    /// Declares a function. An intrinsic gets its attributes.
    pub fn add_function(self, ty: Type, name: &[u8]) -> Value {
        let function = self.add_global(Kind::Function, ty, self.layout.borrow().program_space, name);
        if let Some(intrinsic) = intrinsics::lookup(name) {
            function.set_attributes(intrinsic.attributes(ty));
        }
        function
    }

    /// Whatever global has this name, or else a new declaration.
    pub fn find_or_add_function(self, ty: Type, name: &[u8]) -> Value {
        self.find(name).unwrap_or_else(|| self.add_function(ty, name))
    }

    /// Appends a global that is in no module.
    pub(super) fn adopt(self, global: Value) {
        global.global_data_mut().module = Some(self);
        self.list(global.kind()).insert(global, None);
        global.register_name();
        global.touch();
    }
}

impl Value {
    /// The positions of a function's operands.
    pub const PERSONALITY: usize = 0;
    pub const PREFIX: usize = 1;
    pub const PROLOGUE: usize = 2;

    pub(super) fn global_data_mut(self) -> RefMut<'static, Global> {
        RefMut::map(self.0.global.borrow_mut(), |global| &mut **global.get_or_insert_default())
    }

    /// A value that is no global has the defaults.
    pub fn global(self) -> Ref<'static, Properties> {
        if self.global.borrow().is_none() {
            self.global_data_mut();
        }
        Ref::map(self.0.global.borrow(), |global| &global.as_ref().expect("it was just made").properties)
    }

    pub fn global_mut(self) -> RefMut<'static, Properties> {
        RefMut::map(self.global_data_mut(), |global| &mut global.properties)
    }

    pub fn args(self) -> Ref<'static, [Value]> {
        Ref::map(self.0.global.borrow(), |global| global.as_ref().map_or(&[][..], |global| &global.args))
    }

    /// An argument's position.
    pub fn arg_index(self) -> usize {
        self.bits.get() as usize
    }

    /// All of a function's instructions.
    pub fn instructions(self) -> impl Iterator<Item = Value> {
        self.children.iter().flat_map(|block| block.children.iter())
    }

    pub fn is_declaration(self) -> bool {
        match self.kind() {
            Kind::Function => self.children.is_empty(),
            Kind::Variable => self.operand(0).is_none(),
            _ => false,
        }
    }

    /// Sets a variable's initializer, or the target of an alias or ifunc.
    pub fn set_initializer(self, initializer: Option<Value>) {
        self.free_operands();
        self.init_operands(initializer.into_iter().map(Some));
        self.touch();
    }

    pub fn set_function_operand(self, index: usize, operand: Option<Value>) {
        if self.operand_count() == 0 && operand.is_some() {
            self.init_operands([None; 3].into_iter());
        }
        self.set_operand(index, operand);
    }

    /// Deletes a global's body, operands and attachments.
    pub(super) fn drop_definition(self) {
        // With the names gone at once, none has to be looked up.
        self.global_data_mut().symbols = Symbols::default();
        self.instructions().for_each(Value::free_operands);
        self.children.iter().for_each(Value::delete_block);
        let args = self.args().to_vec();
        args.into_iter().for_each(Value::register_name);
        self.free_operands();
        self.remove_attachments(|_| true);
        self.touch();
    }

    pub fn remove_from_module(self) {
        if let Some(module) = self.module() {
            self.unregister_name();
            module.list(self.kind()).remove(self);
            self.global_data_mut().module = None;
            self.touch();
        }
    }

    pub fn delete_global(self) {
        let args = std::mem::take(&mut self.global_data_mut().args);
        self.drop_definition();
        self.remove_from_module();
        args.into_iter().for_each(Value::release);
        self.release();
    }
}

//! A module's tables: everything but the bodies of its functions, which a reader decodes on demand.

use crate::metadata::Metadata;
use crate::{
    Align, AttrListId, AttrSetId, Attributes, CallingConv, ComdatId, ComdatKind, Const, ConstPool, DllStorage,
    FunctionType, GlobalId, Intrinsic, Md, Span, TlsModel, Type, Types, UnnamedAddr, Visibility,
};
use cranelift_entity::PrimaryMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linkage {
    External,
    AvailableExternally,
    LinkOnceAny,
    LinkOnceOdr,
    WeakAny,
    WeakOdr,
    Appending,
    Internal,
    Private,
    ExternWeak,
    Common,
}

impl Linkage {
    pub const SPELLINGS: &[(Linkage, &str)] = &[
        (Linkage::External, "external"),
        (Linkage::AvailableExternally, "available_externally"),
        (Linkage::LinkOnceAny, "linkonce"),
        (Linkage::LinkOnceOdr, "linkonce_odr"),
        (Linkage::WeakAny, "weak"),
        (Linkage::WeakOdr, "weak_odr"),
        (Linkage::Appending, "appending"),
        (Linkage::Internal, "internal"),
        (Linkage::Private, "private"),
        (Linkage::ExternWeak, "extern_weak"),
        (Linkage::Common, "common"),
    ];

    pub fn spelling(self) -> &'static str {
        Self::SPELLINGS[self as usize].1
    }

    /// Whether no other object can name the symbol.
    #[inline]
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Internal | Linkage::Private)
    }

    /// Whether the linker may choose another definition, or none.
    pub fn is_weak_for_linker(self) -> bool {
        use Linkage::*;
        matches!(self, LinkOnceAny | LinkOnceOdr | WeakAny | WeakOdr | ExternWeak | Common)
    }
}

#[derive(Clone, Debug, Default)]
pub struct FunctionDecl {
    pub has_body: bool,
    pub calling_conv: CallingConv,
    pub attrs: AttrListId,
    /// Set by [`Module::finish`] for every function named `llvm.*`.
    pub intrinsic: Option<Intrinsic>,
    pub personality: Option<Const>,
    pub prefix: Option<Const>,
    pub prologue: Option<Const>,
    pub gc: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub initializer: Option<Const>,
    pub is_constant: bool,
    pub externally_initialized: bool,
    pub attrs: AttrSetId,
    /// Bitcode's number: 0 for none, then tiny, small, kernel, medium and large.
    pub code_model: u8,
    /// Bitcode's bits: `no_sanitize_address`, `no_sanitize_hwaddress`, `sanitize_memtag`, `sanitize_address_dyninit`.
    pub sanitizer_bits: u8,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Function(FunctionDecl),
    Variable(Variable),
    Alias(Const),
    /// Holds the resolver.
    IFunc(Const),
}

/// A global. Its spans are in [`Module::text`], and empty for what it lacks.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: Span,
    pub kind: GlobalKind,
    /// A function's type, or the type of what a variable holds.
    pub value_type: Type,
    /// The constant that is this global's address; its type has the address space. Set by [`Module::add_global`].
    pub address: Const,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dll_storage: DllStorage,
    pub unnamed_addr: UnnamedAddr,
    pub tls: Option<TlsModel>,
    pub dso_local: bool,
    pub align: Option<Align>,
    pub section: Span,
    pub partition: Span,
    pub comdat: Option<ComdatId>,
}

impl Global {
    /// An external global with every default.
    pub fn new(name: Span, value_type: Type, kind: GlobalKind) -> Global {
        Global {
            name,
            kind,
            value_type,
            address: Const(0),
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: DllStorage::Default,
            unnamed_addr: UnnamedAddr::None,
            tls: None,
            dso_local: false,
            align: None,
            section: Span::EMPTY,
            partition: Span::EMPTY,
            comdat: None,
        }
    }

    #[inline]
    pub fn as_function(&self) -> Option<&FunctionDecl> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    #[inline]
    pub fn as_variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    /// Whether the module has neither a body nor an initializer for it.
    #[inline]
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(function) => !function.has_body,
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }

    /// Whether the object file defines it.
    #[inline]
    pub fn is_emitted(&self) -> bool {
        !self.is_declaration() && self.linkage != Linkage::AvailableExternally
    }
}

#[derive(Clone, Debug)]
pub struct Comdat {
    pub name: Span,
    pub kind: ComdatKind,
}

/// Metadata attached to a variable or a function's declaration. A definition's is in its body.
#[derive(Clone, Copy, Debug)]
pub struct GlobalAttachment {
    pub global: GlobalId,
    pub kind: u32,
    pub node: Md,
}

#[derive(Debug)]
pub struct Module {
    pub source_filename: Span,
    pub triple: Span,
    pub data_layout: Span,
    /// Module-level assembly, each line ended by a newline.
    pub asm: Vec<u8>,
    /// The bytes of every name and string that a [`Span`] in the module's tables refers to.
    pub text: crate::Text,
    pub types: Types,
    pub attributes: Attributes,
    pub constants: ConstPool,
    /// In file order within each kind.
    pub globals: PrimaryMap<GlobalId, Global>,
    pub comdats: PrimaryMap<ComdatId, Comdat>,
    pub metadata: Metadata,
    /// Sorted by global.
    pub attachments: Vec<GlobalAttachment>,
    /// The names of synchronization scopes, by [`Access::sync_scope`](crate::Access::sync_scope).
    pub sync_scopes: Vec<Box<[u8]>>,
    /// What [`Module::declare_late`] added, each with its name.
    late_globals: boxcar::Vec<(Global, Box<[u8]>)>,
}

impl Default for Module {
    fn default() -> Module {
        Module {
            source_filename: Span::EMPTY,
            triple: Span::EMPTY,
            data_layout: Span::EMPTY,
            asm: Vec::new(),
            text: Default::default(),
            types: Types::default(),
            attributes: Attributes::default(),
            constants: ConstPool::for_module(),
            globals: PrimaryMap::new(),
            comdats: PrimaryMap::new(),
            metadata: Metadata::default(),
            attachments: Vec::new(),
            sync_scopes: vec![(*b"singlethread").into(), [].into()],
            late_globals: boxcar::Vec::new(),
        }
    }
}

impl std::ops::Index<GlobalId> for Module {
    type Output = Global;

    #[inline]
    fn index(&self, global: GlobalId) -> &Global {
        self.globals.get(global).unwrap_or_else(|| &self.late_global(global).0)
    }
}

impl Module {
    pub fn add_text(&mut self, bytes: &[u8]) -> Span {
        self.text.add(bytes)
    }

    /// Adds a global, and the constant of type `pointer_type` that is its address.
    pub fn add_global(&mut self, mut global: Global, pointer_type: Type) -> GlobalId {
        global.address = self.constants.push_global(pointer_type, self.globals.next_key());
        self.globals.push(global)
    }

    /// Adds a declaration through a shared reference, as the optimizer must. It can be looked up, but it is not among
    /// `globals`, it has no `address`, and its id depends on thread timing.
    pub fn declare_late(&self, global: Global, name: &[u8]) -> GlobalId {
        GlobalId((self.globals.len() + self.late_globals.push((global, name.into()))) as u32)
    }

    /// Removes what [`declare_late`](Self::declare_late) added, in the order of the ids.
    pub fn take_late_globals(&mut self) -> Vec<(Global, Box<[u8]>)> {
        std::mem::take(&mut self.late_globals).into_iter().collect()
    }

    #[cold]
    fn late_global(&self, global: GlobalId) -> &(Global, Box<[u8]>) {
        &self.late_globals[global.0 as usize - self.globals.len()]
    }

    /// Derives what the file only implies, and readies the tables for sharing. A reader calls this last.
    pub fn finish(&mut self) {
        for id in self.globals.keys() {
            let intrinsic = self[id].as_function().and_then(|_| crate::verify::identify(self, id));
            let global = &mut self.globals[id];
            let hidden = global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
            global.dso_local |= global.linkage.is_local() || hidden;
            if let GlobalKind::Function(function) = &mut global.kind {
                function.intrinsic = intrinsic;
            }
        }
        self.attachments.sort_by_key(|attachment| attachment.global);
        self.types.settle();
        self.attributes.settle();
    }

    #[inline]
    pub fn text(&self, span: Span) -> &[u8] {
        self.text.get(span)
    }

    /// Empty if the global is only numbered. A first byte of 1 asks that the rest be the symbol as it stands.
    #[inline]
    pub fn name(&self, global: GlobalId) -> &[u8] {
        self.globals.get(global).map_or_else(|| &*self.late_global(global).1, |global| self.text(global.name))
    }

    /// Searches all globals: not for use in a loop.
    pub fn find_global(&self, name: &[u8]) -> Option<GlobalId> {
        self.globals.keys().find(|&global| self.name(global) == name)
    }

    /// The functions that have a body, in file order.
    pub fn definitions(&self) -> impl Iterator<Item = GlobalId> {
        self.globals.keys().filter(|&global| self[global].as_function().is_some_and(|function| function.has_body))
    }

    /// The declaration of a global that is known to be a function.
    #[inline]
    pub fn function(&self, global: GlobalId) -> &FunctionDecl {
        self[global].as_function().expect("the global is a function")
    }

    /// The type of a global that is known to be a function.
    #[inline]
    pub fn function_type(&self, global: GlobalId) -> &FunctionType {
        self.types.as_function(self[global].value_type).expect("a function has a function type")
    }

    pub fn attachments_of(&self, global: GlobalId) -> impl Iterator<Item = &GlobalAttachment> {
        let start = self.attachments.partition_point(|attachment| attachment.global < global);
        self.attachments[start..].iter().take_while(move |attachment| attachment.global == global)
    }
}

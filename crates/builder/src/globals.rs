//! Globals: declaring them, their properties, and the lists of constructors and of what must be kept.

use limpid_ir as ir;
use limpid_ir::{
    Align, CallingConv, ComdatId, ComdatKind, Const, FunctionDecl, GlobalId, GlobalKind, Invalid, Linkage, TlsModel,
    UnnamedAddr, Visibility, verify,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::module::Tables;
use crate::{Caller, Checked, Function, Global, Module, Type, Value};

/// A stem, the result's type if the caller gave one, and the arguments' types.
type IntrinsicKey = (Box<str>, Option<ir::Type>, SmallVec<[ir::Type; 4]>);

#[derive(Default)]
pub(crate) struct Symbols {
    by_name: FxHashMap<Box<str>, GlobalId>,
    /// By global.
    notes: Vec<Notes>,
    comdats: FxHashMap<Box<str>, ComdatId>,
    intrinsics: FxHashMap<IntrinsicKey, GlobalId>,
    /// The entries of `llvm.global_ctors` and its like.
    special_lists: Vec<(&'static str, Vec<Const>)>,
}

struct Notes {
    declared_at: Caller,
    /// What the user asked for. The module's own flag is also set by what the linkage implies.
    dso_local: bool,
    is_called: bool,
}

impl Symbols {
    pub fn declared_at(&self, id: GlobalId) -> Caller {
        self.notes[id.0 as usize].declared_at
    }

    #[inline]
    pub fn note_call(&mut self, id: GlobalId) {
        self.notes[id.0 as usize].is_called = true;
    }
}

/// # Globals
///
/// A global is external until its linkage is set, or private if its name is empty. Declaring a name again, with the same
/// type, gives the same global.
impl Module {
    /// Declares a function. [`define`](Self::define) gives it a body.
    #[track_caller]
    pub fn declare_function(&self, name: &str, result: Type, params: &[Type]) -> Function {
        self.declare_function_of_type(name, self.function_type(result, params))
    }

    /// Declares a function by its type, which may be variadic.
    #[track_caller]
    pub fn declare_function_of_type(&self, name: &str, ty: Type) -> Function {
        self.edit(|tables| {
            let ty = tables.ty(ty)?;
            require!(tables.ir.types.as_function(ty).is_some(), "'{}' is no function type", tables.spell(ty));
            tables.declare(name, ty, GlobalKind::Function(FunctionDecl::default())).map(Function)
        })
    }

    /// Declares a variable, which is defined elsewhere unless it gets an [initializer](Self::set_initializer).
    #[track_caller]
    pub fn declare_global(&self, name: &str, ty: Type) -> Global {
        self.edit(|tables| tables.declare(name, tables.sized(ty)?, GlobalKind::Variable(ir::Variable::default())))
    }

    /// Defines a variable.
    #[track_caller]
    pub fn define_global(&self, name: &str, initializer: Value) -> Global {
        let global = self.declare_global(name, initializer.ty());
        self.set_initializer(global, initializer);
        global
    }

    /// Defines a variable that is never written.
    #[track_caller]
    pub fn define_constant(&self, name: &str, initializer: Value) -> Global {
        let global = self.define_global(name, initializer);
        self.set_constant(global, true);
        global
    }

    /// The address of a private, constant copy of `text` with a zero byte after it.
    #[track_caller]
    pub fn c_string(&self, text: impl AsRef<[u8]>) -> Value {
        let global = self.define_constant("", self.bytes(&[text.as_ref(), &[0]].concat()));
        self.set_unnamed_addr(global, UnnamedAddr::Global);
        self.set_global_alignment(global, 1);
        global.into()
    }

    /// Defines another name for `target`: a global of this module, or an address within one. `ty` is the type of the
    /// function or the variable that is there.
    #[track_caller]
    pub fn define_alias(&self, name: &str, ty: Type, target: impl Into<Value>) -> Global {
        let target = target.into();
        self.edit(|tables| tables.declare(name, tables.ty(ty)?, GlobalKind::Alias(tables.constant(target)?)))
    }

    /// Defines a function of type `ty` whose address the loader asks of `resolver`.
    #[track_caller]
    pub fn define_ifunc(&self, name: &str, ty: Type, resolver: Function) -> Global {
        self.edit(|tables| tables.declare(name, tables.ty(ty)?, GlobalKind::IFunc(tables.constant(resolver.into())?)))
    }

    /// The global of any kind that has this name.
    pub fn find_global(&self, name: &str) -> Option<Global> {
        let tables = self.0.borrow();
        tables.symbols.by_name.get(name).map(|&id| tables.global_handle(id))
    }

    pub fn find_function(&self, name: &str) -> Option<Function> {
        self.find_global(name).filter(|global| self.0.borrow().ir[global.id].as_function().is_some()).map(Function)
    }

    /// A function's type, or the type of what a variable holds.
    #[track_caller]
    pub fn value_type(&self, global: impl Into<Global>) -> Type {
        let global = global.into();
        self.edit(|tables| Ok(tables.type_handle(tables.ir[tables.global(global)?].value_type)))
    }

    /// Makes a declared variable a definition. The initializer may hold the variable's own address.
    #[track_caller]
    pub fn set_initializer(&self, global: Global, initializer: Value) {
        self.edit(|tables| {
            let (value, ty) = (tables.constant(initializer)?, tables.ir[tables.global(global)?].value_type);
            require!(
                initializer.ty == ty,
                "the variable holds '{}', not '{}'",
                tables.spell(ty),
                tables.spell(initializer.ty)
            );
            let variable = tables.variable_mut(global)?;
            require!(variable.initializer.is_none(), "this variable is already defined");
            variable.initializer = Some(value);
            Ok(())
        })
    }

    /// Whether a variable is never written.
    #[track_caller]
    pub fn set_constant(&self, global: Global, is_constant: bool) {
        self.edit(|tables| tables.variable_mut(global).map(|variable| variable.is_constant = is_constant))
    }

    /// Gives each thread its own copy of a variable. `GeneralDynamic` is right wherever the code ends up.
    #[track_caller]
    pub fn set_thread_local(&self, global: Global, model: TlsModel) {
        self.change(global, |global| {
            require!(matches!(global.kind, GlobalKind::Variable(_) | GlobalKind::Alias(_)), "this is no variable");
            global.tls = Some(model);
            Ok(())
        })
    }

    #[track_caller]
    pub fn set_linkage(&self, global: impl Into<Global>, linkage: Linkage) {
        self.set(global.into(), |global| global.linkage = linkage)
    }

    #[track_caller]
    pub fn set_visibility(&self, global: impl Into<Global>, visibility: Visibility) {
        self.set(global.into(), |global| global.visibility = visibility)
    }

    /// Says that its address does not matter, so that it may be merged with an equal one.
    #[track_caller]
    pub fn set_unnamed_addr(&self, global: impl Into<Global>, unnamed_addr: UnnamedAddr) {
        self.set(global.into(), |global| global.unnamed_addr = unnamed_addr)
    }

    /// Whether it will be in the same executable or shared library as this module, and cannot be replaced.
    #[track_caller]
    pub fn set_dso_local(&self, global: impl Into<Global>, is_local: bool) {
        let global = global.into();
        self.edit(|tables| {
            let id = tables.global(global)?;
            tables.symbols.notes[id.0 as usize].dso_local = is_local;
            tables.ir.globals[id].dso_local = is_local;
            Ok(())
        })
    }

    #[track_caller]
    pub fn set_global_alignment(&self, global: impl Into<Global>, bytes: u64) {
        self.change(global.into(), |global| {
            global.align = Some(alignment(bytes)?);
            require_object(global)
        })
    }

    #[track_caller]
    pub fn set_section(&self, global: impl Into<Global>, section: &str) {
        let section = self.0.borrow_mut().ir.add_text(section.as_bytes());
        self.change(global.into(), |global| {
            global.section = section;
            require_object(global)
        })
    }

    /// Puts a definition in the comdat group `name`, of which the linker keeps one copy.
    #[track_caller]
    pub fn set_comdat(&self, global: impl Into<Global>, name: &str, kind: ComdatKind) {
        let global = global.into();
        self.edit(|tables| {
            let (id, module) = (tables.global(global)?, &mut tables.ir);
            require!(!name.is_empty() && !name.contains('\0'), "a comdat cannot have this name");
            let comdat = *tables.symbols.comdats.entry(name.into()).or_insert_with(|| {
                let name = module.add_text(name.as_bytes());
                module.comdats.push(ir::Comdat { name, kind })
            });
            require!(module.comdats[comdat].kind == kind, "the comdat {name:?} is of another kind");
            module.globals[id].comdat = Some(comdat);
            require_object(&module[id])
        })
    }

    /// Sets a function's convention, before it is called or defined. Direct calls take it from here.
    #[track_caller]
    pub fn set_calling_conv(&self, function: Function, convention: CallingConv) {
        self.edit(|tables| {
            let id = tables.global(function.0)?;
            let (is_called, decl) = (tables.symbols.notes[id.0 as usize].is_called, tables.function_mut(id));
            let is_free = !is_called && !decl.has_body || decl.calling_conv == convention;
            require!(is_free, "set a function's calling convention before it is called or defined");
            decl.calling_conv = valid_convention(convention)?;
            Ok(())
        })
    }

    /// Has a `void()` function run when the program or the JIT's module starts. Lower priorities run first, and 65535
    /// is the usual one.
    #[track_caller]
    pub fn add_constructor(&self, function: Function, priority: u16) {
        self.edit(|tables| tables.add_structor("llvm.global_ctors", function, priority))
    }

    /// The same for its end. Higher priorities run first.
    #[track_caller]
    pub fn add_destructor(&self, function: Function, priority: u16) {
        self.edit(|tables| tables.add_structor("llvm.global_dtors", function, priority))
    }

    /// Keeps a named global that nothing seems to use, through the optimizer and the linker: `llvm.used`.
    #[track_caller]
    pub fn keep(&self, global: impl Into<Global>) {
        let global = global.into();
        self.edit(|tables| {
            require!(!tables.ir.name(tables.global(global)?).is_empty(), "only a global with a name can be kept");
            tables.add_to_special_list("llvm.used", global.address.raw.to_const());
            Ok(())
        })
    }

    #[track_caller]
    fn set(&self, global: Global, set: impl FnOnce(&mut ir::Global)) {
        self.change(global, |global| {
            set(global);
            Ok(())
        })
    }

    #[track_caller]
    fn change(&self, global: Global, change: impl FnOnce(&mut ir::Global) -> Checked) {
        self.edit(|tables| {
            let id = tables.global(global)?;
            tables.ir.globals[id].dso_local = tables.symbols.notes[id.0 as usize].dso_local;
            change(&mut tables.ir.globals[id])
        })
    }
}

fn require_object(global: &ir::Global) -> Checked {
    let is_object = matches!(global.kind, GlobalKind::Function(_) | GlobalKind::Variable(_));
    require!(is_object, "only a function or a variable has this property");
    Ok(())
}

pub(crate) fn alignment(bytes: u64) -> Checked<Align> {
    Align::from_bytes(bytes)
        .ok_or_else(|| Invalid::new(format!("an alignment is a power of two up to 2^32, not {bytes}")))
}

pub(crate) fn valid_convention(convention: CallingConv) -> Checked<CallingConv> {
    require!(convention.0 < 1 << 10, "there is no calling convention {}", convention.0);
    Ok(convention)
}

impl Tables {
    fn declare(&mut self, name: &str, ty: ir::Type, kind: GlobalKind) -> Checked<Global> {
        require!(!name.starts_with("llvm."), "the name {name:?} is reserved; `intrinsic` declares what it calls");
        let is_function = self.ir.types.as_function(ty).is_some();
        require!(is_function || self.ir.types[ty].sized, "a global cannot have the type '{}'", self.spell(ty));
        require!(is_function || !matches!(kind, GlobalKind::IFunc(_)), "an ifunc needs a function type");
        let Some(&id) = self.symbols.by_name.get(name) else {
            let id = self.add_global(name, ty, kind);
            return Ok(self.global_handle(id));
        };
        let known = &self.ir[id];
        let is_same_kind = matches!(
            (&known.kind, kind),
            (GlobalKind::Function(_), GlobalKind::Function(_)) | (GlobalKind::Variable(_), GlobalKind::Variable(_))
        );
        require!(
            is_same_kind && known.value_type == ty,
            "{name:?} is already declared, as '{}'",
            self.spell(known.value_type)
        );
        Ok(self.global_handle(id))
    }

    fn add_global(&mut self, name: &str, ty: ir::Type, kind: GlobalKind) -> GlobalId {
        let linkage = if name.is_empty() { Linkage::Private } else { Linkage::External };
        let global = ir::Global { linkage, ..ir::Global::new(self.ir.add_text(name.as_bytes()), ty, kind) };
        let id = self.ir.add_global(global, ir::Type::PTR);
        self.symbols.notes.push(Notes { declared_at: self.caller, dso_local: false, is_called: false });
        if !name.is_empty() {
            self.symbols.by_name.insert(name.into(), id);
        }
        id
    }

    /// The declaration of an intrinsic for these arguments.
    pub fn intrinsic(
        &mut self,
        name: &str,
        result: Option<ir::Type>,
        args: SmallVec<[ir::Type; 4]>,
    ) -> Checked<GlobalId> {
        let key: IntrinsicKey = (name.strip_prefix("llvm.").unwrap_or(name).into(), result, args);
        if let Some(&id) = self.symbols.intrinsics.get(&key) {
            return Ok(id);
        }
        let overload = verify::overload(&self.ir.types, &key.0, result, &key.2)?;
        let ty = self.ir.types.intern(ir::TypeKind::Function(overload.function))?;
        let id = self.symbols.by_name.get(&*overload.name).copied().unwrap_or_else(|| {
            let decl = FunctionDecl { intrinsic: Some(overload.intrinsic), ..FunctionDecl::default() };
            self.add_global(&overload.name, ty, GlobalKind::Function(decl))
        });
        require!(self.ir[id].value_type == ty, "'{}' is already declared with another type", overload.name);
        self.symbols.intrinsics.insert(key, id);
        Ok(id)
    }

    pub fn function_mut(&mut self, id: GlobalId) -> &mut FunctionDecl {
        let GlobalKind::Function(decl) = &mut self.ir.globals[id].kind else {
            unreachable!("the handle is a function's")
        };
        decl
    }

    fn variable_mut(&mut self, global: Global) -> Checked<&mut ir::Variable> {
        let id = self.global(global)?;
        match &mut self.ir.globals[id].kind {
            GlobalKind::Variable(variable) => Ok(variable),
            _ => Err(Invalid::new("this global is no variable")),
        }
    }

    fn add_structor(&mut self, list: &'static str, function: Function, priority: u16) -> Checked {
        let signature = self.ir.function_type(self.global(function.0)?);
        let is_plain = signature.result == ir::Type::VOID && signature.params.is_empty();
        require!(is_plain, "a constructor or destructor takes and returns nothing");
        let fields =
            [self.int(ir::Type::I32, priority.into())?, self.constant(function.into())?, self.zero(ir::Type::PTR)];
        let ty = self.ir.types.literal_struct(&[ir::Type::I32, ir::Type::PTR, ir::Type::PTR], false)?;
        self.aggregate(ty, &fields).map(|entry| self.add_to_special_list(list, entry))
    }

    fn add_to_special_list(&mut self, name: &'static str, entry: Const) {
        match self.symbols.special_lists.iter_mut().find(|list| list.0 == name) {
            Some((_, entries)) => entries.push(entry),
            None => self.symbols.special_lists.push((name, vec![entry])),
        }
    }

    pub fn write_special_lists(&mut self) -> Checked {
        for (name, entries) in self.symbols.special_lists.clone() {
            let ty = self.ir.types.array(self.ir.constants.ty(entries[0]), entries.len() as u64)?;
            let initializer = Some(self.aggregate(ty, &entries)?);
            let kind = GlobalKind::Variable(ir::Variable { initializer, ..ir::Variable::default() });
            let id = self.symbols.by_name.get(name).copied().unwrap_or_else(|| self.add_global(name, ty, kind.clone()));
            let section = self.ir.add_text(if name == "llvm.used" { b"llvm.metadata" } else { b"" });
            let global = &mut self.ir.globals[id];
            *global = ir::Global { kind, value_type: ty, linkage: Linkage::Appending, section, ..global.clone() };
        }
        Ok(())
    }
}

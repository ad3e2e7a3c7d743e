//! Raises a module from the dense form: one that was read, or one that was lowered and then optimized.

mod body;
mod constants;

use limpid::driver::Source;
use limpid_ir::{self as dense, Attr, AttrListId, AttrSetId, Detail, Function, GlobalId, GlobalKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lower::{Lowering, Options};
use super::metadata::{self, Graph, Operand, Original, Storage};
use super::{
    AttrList, AttrSet, AttributeData, Context, DataLayout, Kind, Md, Module, Properties, Text, Type, TypeKind, Value,
};

struct Raising<'a> {
    source: &'a dense::Module,
    module: Module,
    context: Context,
    types: Vec<Option<Type>>,
    globals: Vec<Value>,
    /// Of the module's pool, and of the current function's.
    constants: [Vec<Option<Value>>; 2],
    nodes: FxHashMap<dense::Md, Md>,
    attributes: FxHashMap<AttrListId, Option<AttrList>>,
    attachment_kinds: FxHashMap<u32, u32>,
    /// By function. A `blockaddress` may need them before the body is raised.
    blocks: FxHashMap<GlobalId, Vec<Value>>,
}

impl Module {
    /// A new module with all that `source` has.
    pub fn raise(context: Context, identifier: &[u8], source: &Source) -> Result<Module, String> {
        let module = Module::new(context, identifier);
        let mut raising = Raising::new(module, source.module());
        raising.header().and_then(|()| raising.everything(source)).inspect_err(|_| module.dispose())?;
        Ok(module)
    }

    /// Lowers the module, lets `change` work on that, and raises the result in its place. The globals that remain keep
    /// their handles, as do their arguments, structures and metadata. If `change` fails, nothing has changed.
    pub fn transform(self, change: impl FnOnce(&mut Source<'static>) -> Result<(), String>) -> Result<(), String> {
        // Globals are known again by their names.
        let unnamed: Vec<Value> = self.globals().filter(|global| !global.has_name()).collect();
        unnamed.iter().for_each(|global| global.set_name(b"__unnamed"));
        let names: Vec<Text> = unnamed.iter().map(|global| global.name_text().clone()).collect();
        let result = self.transform_named(change);
        names.iter().filter_map(|name| self.find(name)).for_each(|global| global.set_name(b""));
        result
    }

    fn transform_named(self, change: impl FnOnce(&mut Source<'static>) -> Result<(), String>) -> Result<(), String> {
        let mut lowering = Lowering::new(self, Options { names: true, debug: true });
        let bodies = lowering.everything()?;
        let mut source = Source::from_memory(lowering.out, bodies);
        change(&mut source)?;
        let mut raising = Raising::new(self, source.module());
        lowering.structs.into_iter().for_each(|(id, ty)| raising.types[id.0 as usize] = Some(ty));
        raising.nodes = (0..).map(dense::Md).zip(lowering.nodes).collect();
        self.globals().for_each(Value::drop_definition);
        raising.everything(&source)
    }
}

impl Value {
    /// As [`Module::transform`], for one function, at a cost that does not grow with its module. `change` sees other
    /// globals as declarations, and may add some but remove none. That would mislead it about an alias, and about blocks
    /// whose addresses others hold, so a function with those stays as it is.
    pub fn transform_function(
        self,
        change: impl FnOnce(&mut Source<'static>) -> Result<(), String>,
    ) -> Result<(), String> {
        let module =
            self.module().filter(|_| self.kind() == Kind::Function).ok_or("this is no function of a module")?;
        let mut lowering = Lowering::new(module, Options { names: true, debug: true });
        let Some(body) = lowering.one_function(self)? else { return Ok(()) };
        let is_alias = |global: &Value| matches!(global.kind(), Kind::Alias | Kind::IFunc);
        if lowering.globals.iter().any(is_alias) || self.users().any(|user| user.kind() == Kind::BlockAddress) {
            return Ok(());
        }
        for (id, original) in (0..).map(GlobalId).zip(&lowering.globals).skip(1) {
            if original.global().linkage.is_local() {
                // A name that the optimizer cannot take for the C library's.
                lowering.out.globals[id].name = lowering.out.add_text(&[&[1], &*original.name()].concat());
            }
            let global = &mut lowering.out.globals[id];
            if original.global().linkage == dense::Linkage::ExternWeak {
                global.linkage = dense::Linkage::ExternWeak;
            }
            if let GlobalKind::Function(decl) = &mut global.kind {
                decl.has_body = false;
            }
        }
        let mut source = Source::from_memory(lowering.out, vec![body]);
        change(&mut source)?;
        let dense = source.module();
        let mut function = Function::default();
        let detail = Detail { names: !module.context.discards_names.get(), ..Detail::ALL };
        source.decoder(detail).decode(GlobalId(0), &mut function).map_err(|error| error.to_string())?;

        let mut raising = Raising::new(module, dense);
        lowering.structs.into_iter().for_each(|(id, ty)| raising.types[id.0 as usize] = Some(ty));
        raising.nodes = (0..).map(dense::Md).zip(lowering.nodes).collect();
        raising.globals = lowering.globals;
        // The passes saw only what the function names, and may have taken another global for the C library's.
        for (id, global) in dense.globals.iter().skip(raising.globals.len()).filter(|it| it.1.is_declaration()) {
            let ty = raising.ty(global.value_type);
            if module.find(dense.name(id)).is_some_and(|it| it.global().linkage.is_local() || it.source_type() != ty) {
                return Ok(());
            }
        }
        let mut added = Vec::new();
        for (id, global) in dense.globals.iter().skip(raising.globals.len()) {
            let kind = if global.as_function().is_some() { Kind::Function } else { Kind::Variable };
            let known = module.find(dense.name(id)).filter(|_| global.is_declaration());
            added.extend(known.is_none().then_some(id));
            let ty = raising.ty(global.value_type);
            raising.globals.push(known.unwrap_or_else(|| module.add_global(kind, ty, 0, dense.name(id))));
        }
        self.drop_definition();
        added.into_iter().chain([GlobalId(0)]).for_each(|id| raising.describe(id));
        raising.body(&function);
        Ok(())
    }
}

impl<'a> Raising<'a> {
    fn new(module: Module, source: &'a dense::Module) -> Self {
        Raising {
            source,
            module,
            context: module.context,
            types: vec![None; source.types.count()],
            globals: Vec::new(),
            constants: [vec![None; source.constants.len()], Vec::new()],
            nodes: FxHashMap::default(),
            attributes: FxHashMap::default(),
            attachment_kinds: FxHashMap::default(),
            blocks: FxHashMap::default(),
        }
    }

    fn text(&self, span: dense::Span) -> Text {
        Text::new(self.source.text(span))
    }

    fn header(&mut self) -> Result<(), String> {
        let (source, module) = (self.source, self.module);
        if !source.source_filename.is_empty() {
            module.source_filename.replace(self.text(source.source_filename));
        }
        module.triple.replace(self.text(source.triple));
        module.layout.replace(DataLayout::parse(source.text(source.data_layout))?);
        module.append_asm(&source.asm);
        Ok(())
    }

    fn everything(&mut self, bodies: &Source) -> Result<(), String> {
        let source = self.source;
        self.declare_globals();
        source.globals.keys().for_each(|id| self.describe(id));
        for named in &source.metadata.named {
            let nodes = named.nodes.iter().map(|&node| self.metadata(node)).collect();
            self.module.named(&named.name).set_nodes(nodes);
        }
        let mut decoder = bodies.decoder(Detail { names: !self.context.discards_names.get(), ..Detail::ALL });
        let mut function = Function::default();
        for id in source.definitions() {
            decoder.decode(id, &mut function).map_err(|error| error.to_string())?;
            self.body(&function);
        }
        Ok(())
    }

    /// Finds or adds each global, and deletes any other that the module has.
    fn declare_globals(&mut self) {
        let (source, module) = (self.source, self.module);
        for (id, global) in &source.globals {
            let kind = match global.kind {
                GlobalKind::Function(_) => Kind::Function,
                GlobalKind::Variable(_) => Kind::Variable,
                GlobalKind::Alias(_) => Kind::Alias,
                GlobalKind::IFunc(_) => Kind::IFunc,
            };
            let (name, ty) = (source.name(id), self.ty(global.value_type));
            let space = source.types.address_space(source.constants.ty(global.address)).unwrap_or(0);
            self.globals.push(match module.find(name) {
                Some(old) if old.kind() == kind && old.source_type() == ty => old,
                other => {
                    other.inspect(|old| old.set_name(b""));
                    let new = module.add_global(kind, ty, space, name);
                    other.inspect(|old| old.replace_all_uses_with(new));
                    new
                }
            });
        }
        let kept: FxHashSet<Value> = self.globals.iter().copied().collect();
        module.globals().filter(|global| !kept.contains(global)).for_each(Value::delete_global);
    }

    fn describe(&mut self, id: GlobalId) {
        let source = self.source;
        let (global, value) = (&source[id], self.globals[id.0 as usize]);
        let comdat = global.comdat.map(|comdat| &source.comdats[comdat]).map(|comdat| {
            let raised = self.module.comdat(source.text(comdat.name));
            raised.kind.set(comdat.kind);
            raised
        });
        let mut own = Properties {
            linkage: global.linkage,
            visibility: global.visibility,
            dll_storage: global.dll_storage,
            unnamed_addr: global.unnamed_addr,
            tls: global.tls,
            dso_local: global.dso_local,
            align: global.align,
            section: self.text(global.section),
            partition: self.text(global.partition),
            comdat,
            ..Properties::default()
        };
        match &global.kind {
            GlobalKind::Function(decl) => {
                own.gc = self.text(decl.gc);
                value.update_op(|op| op.calling_conv = decl.calling_conv);
                // As in LLVM, an intrinsic has the attributes of today's, whatever the file says.
                let intrinsic =
                    super::intrinsics::lookup(source.name(id)).and_then(|it| it.attributes(value.source_type()));
                value.set_attributes(intrinsic.or_else(|| self.attribute_list(decl.attrs)));
                for (index, operand) in [decl.personality, decl.prefix, decl.prologue].into_iter().enumerate() {
                    value.set_function_operand(index, operand.map(|operand| self.module_constant(operand)));
                }
            }
            GlobalKind::Variable(variable) => {
                own.is_constant = variable.is_constant;
                own.externally_initialized = variable.externally_initialized;
                own.code_model = variable.code_model;
                own.sanitizer_bits = variable.sanitizer_bits;
                value.set_attributes(self.context.attribute_list(vec![self.attribute_set(variable.attrs)]));
                value.set_initializer(variable.initializer.map(|initializer| self.module_constant(initializer)));
            }
            &GlobalKind::Alias(target) | &GlobalKind::IFunc(target) => {
                value.set_initializer(Some(self.module_constant(target)))
            }
        }
        *value.global_mut() = own;
        source.attachments_of(id).for_each(|each| self.attach(value, each.kind, each.node));
    }

    fn attach(&mut self, owner: Value, kind: u32, node: dense::Md) {
        let number = || self.context.metadata_kind(self.source.metadata.kind_name(kind));
        let kind = *self.attachment_kinds.entry(kind).or_insert_with(number);
        owner.add_attachment(kind, self.metadata(node));
    }

    fn ty(&mut self, id: dense::Type) -> Type {
        use dense::TypeKind as Dense;
        if let Some(&Some(known)) = self.types.get(id.0 as usize) {
            return known;
        }
        let (context, kind) = (self.context, self.source.types.kind(id));
        let mut members = Vec::new();
        kind.for_each_part(|part| members.push(self.ty(part)));
        let plain = |kind| context.ty(kind, &members);
        let ty = match *kind {
            Dense::Void => plain(TypeKind::Void),
            Dense::Label => plain(TypeKind::Label),
            Dense::Metadata => plain(TypeKind::Metadata),
            Dense::Token => plain(TypeKind::Token),
            Dense::X86Amx => plain(TypeKind::X86Amx),
            Dense::Int(bits) => plain(TypeKind::Int(bits)),
            Dense::Float(kind) => plain(TypeKind::Float(kind)),
            Dense::Pointer { address_space } => plain(TypeKind::Pointer(address_space)),
            Dense::Vector { len, scalable, .. } => plain(TypeKind::Vector { len, scalable }),
            Dense::Array { len, .. } => plain(TypeKind::Array(len)),
            Dense::Function(ref function) => plain(TypeKind::Function { variadic: function.variadic }),
            Dense::Target(ref target) => context.target_type(&target.name, &members, &target.integers),
            Dense::Struct(dense::StructType { name: None, packed, .. }) => plain(TypeKind::Struct { packed }),
            Dense::Struct(dense::StructType { name: Some(ref name), packed, opaque, .. }) => {
                let ty = context.identified_struct(name);
                if !opaque {
                    ty.define(&members, packed);
                }
                ty
            }
        };
        // Decoding a body may add types.
        self.types.resize(self.types.len().max(id.0 as usize + 1), None);
        self.types[id.0 as usize] = Some(ty);
        ty
    }

    fn attribute_set(&mut self, id: AttrSetId) -> Option<AttrSet> {
        let (context, source) = (self.context, self.source);
        let raise = |attr: &Attr| {
            context.attribute(match *attr {
                Attr::Flag(kind) => AttributeData::Enum(kind, 0),
                Attr::Int(kind, value) => AttributeData::Enum(kind, value),
                Attr::Type(kind, ty) => AttributeData::Type(kind, self.ty(ty)),
                Attr::Ranges { kind, bits, ref words } => AttributeData::Ranges(kind, bits, words.clone()),
                Attr::String(ref key, ref value) => AttributeData::String(Text::new(key), Text::new(value)),
            })
        };
        context.attribute_set(source.attributes.set(id).attrs().iter().map(raise).collect())
    }

    fn attribute_list(&mut self, id: AttrListId) -> Option<AttrList> {
        if let Some(&known) = self.attributes.get(&id) {
            return known;
        }
        let list = self.source.attributes.list(id);
        let sets = [list.function_id(), list.result_id()].into_iter().chain(list.param_ids().iter().copied());
        let raised = self.context.attribute_list(sets.map(|set| self.attribute_set(set)).collect());
        self.attributes.insert(id, raised);
        raised
    }

    fn metadata(&mut self, id: dense::Md) -> Md {
        metadata::copy(self, self.context, id)
    }
}

impl Graph for Raising<'_> {
    type Id = dense::Md;

    fn read(&mut self, id: dense::Md) -> Original<dense::Md> {
        use dense::metadata::{NodeKind, Operand as Dense};
        let node = self.source.metadata.node(id);
        if let Some(text) = node.as_string() {
            return Original::Leaf(self.context.metadata_string(text));
        } else if let Some(constant) = node.as_value() {
            return Original::Leaf(self.module_constant(constant).as_metadata());
        }
        let operands = node.operands().map(|operand| match operand {
            Dense::Null => Operand::Null,
            Dense::Int(value) => Operand::Int(value),
            Dense::Node(id) => Operand::Node(id),
        });
        let kind =
            if matches!(node.kind(), NodeKind::Undefined | NodeKind::Local) { NodeKind::Tuple } else { node.kind() };
        Original::Node(kind, if node.is_distinct() { Storage::Distinct } else { Storage::Uniqued }, operands.collect())
    }

    fn copies(&mut self) -> &mut FxHashMap<dense::Md, Md> {
        &mut self.nodes
    }
}

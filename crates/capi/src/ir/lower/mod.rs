//! Lowers a module to the dense form that the rest of limpid works on.
//!
//! The result keeps what a reader guarantees: blocks are whole, operands exist and belong to their function, and
//! constants are well formed. What breaks that is an error here. All else is left to the verifier.
//!
//! Each object is marked with a stamp and with what it became, so nothing is hashed for an instruction.

mod body;
mod constants;
mod metadata;

use limpid_ir::{self as dense, Attr, AttrListId, AttrSetId, Function, GlobalId, GlobalKind, Span};
use rustc_hash::FxHashMap;

use super::{AttrList, AttrSet, AttributeData, Comdat, Kind, Md, Module, Position, Type, TypeKind, Value};

type Lowered<T> = Result<T, String>;

#[derive(Clone, Copy)]
pub(super) struct Options {
    /// Whether arguments, blocks and instructions keep their names.
    pub names: bool,
    pub debug: bool,
}

pub(super) struct Lowering {
    module: Module,
    options: Options,
    pub out: dense::Module,
    /// Marks types, metadata, globals and the constants of the module's pool.
    stamp: u64,
    /// Marks what belongs to the function that is being lowered.
    body_stamp: u64,
    /// By their ids.
    pub globals: Vec<Value>,
    pub nodes: Vec<Md>,
    /// How many of `nodes` have their contents.
    defined_nodes: usize,
    pub structs: Vec<(dense::Type, Type)>,
    attributes: FxHashMap<AttrList, AttrListId>,
    comdats: FxHashMap<Comdat, dense::ComdatId>,
    attachment_kinds: FxHashMap<u32, u32>,
    /// The blocks of the functions that a `blockaddress` names.
    addressed_blocks: FxHashMap<Value, dense::Block>,
}

impl Module {
    /// The module's tables, and a body for each definition. They borrow nothing from this module.
    pub fn lower(self, names: bool) -> Result<(dense::Module, Vec<Function>), String> {
        let mut lowering = Lowering::new(self, Options { names, debug: true });
        let bodies = lowering.everything()?;
        lowering.imply_debug_version()?;
        Ok((lowering.out, bodies))
    }
}

impl Lowering {
    pub fn new(module: Module, options: Options) -> Lowering {
        Lowering {
            module,
            options,
            out: dense::Module::default(),
            stamp: module.context.new_stamp(),
            body_stamp: u64::MAX,
            globals: Vec::new(),
            nodes: Vec::new(),
            defined_nodes: 0,
            structs: Vec::new(),
            attributes: FxHashMap::default(),
            comdats: FxHashMap::default(),
            attachment_kinds: FxHashMap::default(),
            addressed_blocks: FxHashMap::default(),
        }
    }

    pub fn everything(&mut self) -> Lowered<Vec<Function>> {
        let module = self.module;
        self.header()?;
        for global in module.globals() {
            self.declare(global)?;
        }
        for global in module.globals() {
            self.describe(global).map_err(|error| in_global(global, &error))?;
        }
        self.named_metadata()?;
        let definitions = module.functions.iter().filter(|function| !function.is_declaration());
        let bodies = definitions.map(|function| self.body(function)).collect::<Lowered<_>>()?;
        self.finish()?;
        Ok(bodies)
    }

    /// One function, with the id 0. The globals that it names are only declared.
    pub fn one_function(&mut self, function: Value) -> Lowered<Option<Function>> {
        self.header()?;
        self.declare(function)?;
        self.describe(function)?;
        let body = (!function.is_declaration()).then(|| self.body(function)).transpose()?;
        self.finish()?;
        Ok(body)
    }

    fn header(&mut self) -> Lowered<()> {
        let (module, out) = (self.module, &mut self.out);
        let layout = &module.layout.borrow().text;
        out.source_filename = out.add_text(&module.source_filename.borrow());
        out.triple = out.add_text(&module.triple.borrow());
        out.data_layout = out.add_text(layout);
        out.asm = module.asm.borrow().to_vec();
        out.sync_scopes.extend(module.context.own_sync_scopes());
        if !layout.is_empty() {
            out.types.set_data_layout(dense::DataLayout::parse(layout)).map_err(|invalid| invalid.message)?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Lowered<()> {
        self.define_nodes()?;
        self.out.finish();
        Ok(())
    }

    #[inline]
    fn ty(&mut self, ty: Type) -> Lowered<dense::Type> {
        match ty.lowered.get() {
            (stamp, lowered) if stamp == self.stamp && ty.context == self.module.context => Ok(lowered),
            _ => self.new_type(ty, 0),
        }
    }

    fn new_type(&mut self, ty: Type, depth: u32) -> Lowered<dense::Type> {
        use dense::TypeKind as Dense;
        if ty.context != self.module.context {
            return Err(format!("the type '{ty}' belongs to another context"));
        } else if let (stamp, lowered) = ty.lowered.get()
            && stamp == self.stamp
        {
            return Ok(lowered);
        } else if depth > dense::limits::MAX_NESTING {
            return Err(format!("types nest deeper than the limit of {}", dense::limits::MAX_NESTING));
        }
        let members: Box<[_]> =
            ty.members().iter().map(|&member| self.new_type(member, depth + 1)).collect::<Lowered<_>>()?;
        let kind = match ty.kind {
            TypeKind::Void => Dense::Void,
            TypeKind::Label => Dense::Label,
            TypeKind::Metadata => Dense::Metadata,
            TypeKind::Token => Dense::Token,
            TypeKind::X86Amx => Dense::X86Amx,
            TypeKind::Int(bits) => Dense::Int(bits),
            TypeKind::Float(kind) => Dense::Float(kind),
            TypeKind::Pointer(address_space) => Dense::Pointer { address_space },
            TypeKind::Vector { len, scalable } => Dense::Vector { element: members[0], len, scalable },
            TypeKind::Array(len) => Dense::Array { element: members[0], len },
            TypeKind::Struct { .. } | TypeKind::Identified => Dense::Struct(dense::StructType {
                name: (ty.kind == TypeKind::Identified).then(|| (*ty.name).into()),
                fields: members,
                packed: ty.is_packed(),
                opaque: ty.is_opaque(),
            }),
            TypeKind::Function { variadic } => {
                Dense::Function(dense::FunctionType { result: members[0], params: members[1..].into(), variadic })
            }
            TypeKind::Target => Dense::Target(Box::new(dense::TargetType {
                name: (*ty.name).into(),
                types: members,
                integers: ty.integers.clone(),
            })),
        };
        let lowered = self.out.types.intern(kind).map_err(|invalid| format!("{invalid}: {ty}"))?;
        ty.lowered.set((self.stamp, lowered));
        if ty.kind == TypeKind::Identified {
            self.structs.push((lowered, ty));
        }
        Ok(lowered)
    }

    fn attribute_set(&mut self, set: Option<AttrSet>) -> Lowered<AttrSetId> {
        let mut attrs = Vec::new();
        for attribute in set.iter().flat_map(|set| set.iter()) {
            attrs.push(match *attribute.0 {
                AttributeData::Enum(kind, value) => match kind.form() {
                    dense::AttrForm::Flag => Attr::Flag(kind),
                    dense::AttrForm::Int if kind == dense::AttrKind::UWTable && value == 0 => continue,
                    dense::AttrForm::Int => Attr::Int(kind, value),
                    _ => return Err(format!("the attribute '{}' needs a type or a range", kind.spelling())),
                },
                AttributeData::Type(kind, ty) if kind.form() == dense::AttrForm::Type => Attr::Type(kind, self.ty(ty)?),
                AttributeData::Type(kind, _) => {
                    return Err(format!("the attribute '{}' takes no type", kind.spelling()));
                }
                AttributeData::Unknown(_) => continue,
                AttributeData::Ranges(kind, bits, ref words) => Attr::Ranges { kind, bits, words: words.clone() },
                AttributeData::String(ref key, ref value) => Attr::String((**key).into(), (**value).into()),
            });
        }
        Ok(self.out.attributes.intern_set(attrs))
    }

    fn attribute_list(&mut self, owner: Value) -> Lowered<AttrListId> {
        let Some(list) = owner.attributes.get() else { return Ok(AttrListId::default()) };
        if let Some(&known) = self.attributes.get(&list) {
            return Ok(known);
        }
        let mut sets = list.iter().map(|&set| self.attribute_set(set)).collect::<Lowered<Vec<_>>>()?;
        sets.resize(sets.len().max(2), AttrSetId::default());
        let id = self.out.attributes.intern_list(sets[0], sets[1], &sets[2..]);
        self.attributes.insert(list, id);
        Ok(id)
    }

    fn text(&mut self, text: &[u8]) -> Span {
        if text.is_empty() { Span::EMPTY } else { self.out.add_text(text) }
    }

    /// Adds a global as an external declaration, with what its users may ask of it.
    fn declare(&mut self, global: Value) -> Lowered<dense::Const> {
        if global.module() != Some(self.module) {
            return Err(format!("'{}' belongs to another module, or to none", global.as_operand()));
        }
        let kind = match global.kind() {
            Kind::Function if !global.source_type().is_function() => {
                return Err(in_global(global, "a function needs a function type"));
            }
            Kind::Function => GlobalKind::Function(dense::FunctionDecl {
                has_body: !global.is_declaration(),
                calling_conv: global.op().calling_conv,
                attrs: self.attribute_list(global)?,
                ..dense::FunctionDecl::default()
            }),
            _ => GlobalKind::Variable(dense::Variable::default()),
        };
        let mut declaration = dense::Global::new(self.text(&global.name()), self.ty(global.source_type())?, kind);
        declaration.tls = global.global().tls;
        let pointer = self.ty(global.ty())?;
        let id = self.out.add_global(declaration, pointer);
        global.lowered.set((self.stamp, self.out[id].address.into()));
        self.globals.push(global);
        Ok(self.out[id].address)
    }

    fn global_id(&mut self, global: Value) -> Lowered<GlobalId> {
        let address = self.module_constant(global)?;
        self.out.constants.as_global(address).ok_or_else(|| format!("'{}' is no global", global.as_operand()))
    }

    /// Adds the rest of what a declared global says, but for its body.
    fn describe(&mut self, global: Value) -> Lowered<()> {
        let (id, own) = (self.global_id(global)?, global.global());
        let mut operands = [None; 3];
        for (lowered, operand) in operands.iter_mut().zip(global.operands()) {
            *lowered = operand.map(|operand| self.module_constant(operand)).transpose()?;
        }
        let target = || operands[0].ok_or("an alias or ifunc needs a target");
        let kind = match global.kind() {
            Kind::Function => {
                let [personality, prefix, prologue] = operands;
                let gc = self.text(&own.gc);
                GlobalKind::Function(dense::FunctionDecl {
                    personality,
                    prefix,
                    prologue,
                    gc,
                    ..self.out.function(id).clone()
                })
            }
            Kind::Variable => GlobalKind::Variable(dense::Variable {
                initializer: operands[0],
                is_constant: own.is_constant,
                externally_initialized: own.externally_initialized,
                attrs: self.attribute_set(global.attribute_set(Position::FUNCTION))?,
                code_model: own.code_model,
                sanitizer_bits: own.sanitizer_bits,
            }),
            Kind::Alias => GlobalKind::Alias(target()?),
            _ => GlobalKind::IFunc(target()?),
        };
        self.out.globals[id] = dense::Global {
            kind,
            linkage: own.linkage,
            visibility: own.visibility,
            dll_storage: own.dll_storage,
            unnamed_addr: own.unnamed_addr,
            dso_local: own.dso_local,
            align: own.align,
            section: self.text(&own.section),
            partition: self.text(&own.partition),
            comdat: own.comdat.map(|comdat| self.comdat(comdat)),
            ..self.out[id].clone()
        };
        if global.kind() != Kind::Function || global.is_declaration() {
            for (kind, node) in self.attachments(global) {
                self.out.attachments.push(dense::GlobalAttachment { global: id, kind, node });
            }
        }
        Ok(())
    }

    fn comdat(&mut self, comdat: Comdat) -> dense::ComdatId {
        let out = &mut self.out;
        *self.comdats.entry(comdat).or_insert_with(|| {
            let name = out.add_text(&comdat.name.borrow());
            out.comdats.push(dense::Comdat { name, kind: comdat.kind.get() })
        })
    }
}

pub(super) fn in_global(global: Value, error: &str) -> String {
    let kind = if global.kind() == Kind::Function { "function " } else { "" };
    format!("in {kind}{}: {error}", global.as_operand())
}

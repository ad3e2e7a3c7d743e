//! Debug info: the nodes that describe a source program. Each kind has its own handle, so most mistakes do not compile.

use limpid_ir as ir;
use limpid_ir::metadata::{Field, FieldType, NewNode, NodeKind, Operand, flags, kinds, subprogram_flags};
use limpid_ir::{GlobalAttachment, GlobalId, Invalid, Md};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::handles::Outcome;
use crate::module::Tables;
use crate::{Checked, FlagBehaviour, Function, Global, Metadata, Module};

/// DWARF's `DW_TAG_…`.
mod tags {
    pub const ARRAY: u64 = 0x01;
    pub const ENUMERATION: u64 = 0x04;
    pub const MEMBER: u64 = 0x0d;
    pub const POINTER: u64 = 0x0f;
    pub const STRUCTURE: u64 = 0x13;
    pub const TYPEDEF: u64 = 0x16;
    pub const UNION: u64 = 0x17;
    pub const CONST: u64 = 0x26;
}

/// What a compile unit says of itself.
#[derive(Clone, Copy, Debug)]
pub struct DebugUnit<'a> {
    /// The main source file, and the folder that it is relative to.
    pub file: &'a str,
    pub directory: &'a str,
    /// The compiler's name and version.
    pub producer: &'a str,
    /// The `DW_LANG_…` word whose syntax a debugger is to use. The default is `DW_LANG_C11`.
    pub language: &'a str,
    pub is_optimized: bool,
}

impl Default for DebugUnit<'_> {
    fn default() -> Self {
        DebugUnit { file: "", directory: "", producer: "", language: "DW_LANG_C11", is_optimized: false }
    }
}

/// How the bits of a basic type are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    Boolean = 2,
    Float = 4,
    Signed = 5,
    SignedChar = 6,
    Unsigned = 7,
    UnsignedChar = 8,
    Utf = 0x10,
}

/// A field of a structure or a union, `offset` bytes from its start.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub name: &'a str,
    pub ty: DebugType,
    pub offset: u64,
}

/// A source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugFile(Metadata);

/// A type of the source language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugType {
    node: Metadata,
    bits: u64,
}

/// A file, a namespace, a function or a block within a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugScope {
    pub(crate) node: Metadata,
    file: Md,
    /// The function that it is, or is part of.
    pub(crate) function: Option<GlobalId>,
}

/// A local variable or a parameter of the source program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugVariable {
    pub(crate) node: Md,
    pub(crate) scope: DebugScope,
    pub(crate) line: u32,
}

impl From<DebugFile> for DebugScope {
    fn from(file: DebugFile) -> DebugScope {
        DebugScope { node: file.0, file: file.0.raw, function: None }
    }
}

impl Outcome for DebugFile {
    const FAILED: Self = DebugFile(Metadata::FAILED);
}

impl Outcome for DebugType {
    const FAILED: Self = DebugType { node: Metadata::FAILED, bits: 0 };
}

impl Outcome for DebugScope {
    const FAILED: Self = DebugScope { node: Metadata::FAILED, file: Md(0), function: None };
}

impl Outcome for DebugVariable {
    const FAILED: Self = DebugVariable { node: Md(0), scope: DebugScope::FAILED, line: 0 };
}

#[derive(Default)]
pub(crate) struct DebugTables {
    /// For each unit, the tuple of its global variables, and what that is to hold.
    globals: Vec<(Md, Vec<Operand>)>,
    pub subprograms: FxHashMap<GlobalId, Md>,
    parameters: FxHashSet<(GlobalId, u16)>,
}

/// Describes the source of a module to debuggers: one compile unit. Sizes and offsets are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct DebugInfo<'m> {
    module: &'m Module,
    unit: Metadata,
    /// In [`DebugTables::globals`].
    index: usize,
    file: DebugFile,
    is_optimized: bool,
}

/// # Debug info
impl Module {
    /// Starts a compile unit. It needs no finishing, and the module flags that go with it are added.
    #[track_caller]
    pub fn debug_info(&self, unit: DebugUnit<'_>) -> DebugInfo<'_> {
        let file = self.edit(|tables| tables.file(unit.file, unit.directory));
        let index = self.0.borrow().debug.globals.len();
        let node = self.edit(|tables| {
            let language = FieldType::Language.parse_word(unit.language.as_bytes());
            let language = language.ok_or_else(|| Invalid::new(format!("there is no language {:?}", unit.language)))?;
            let globals = tables.ir.metadata.reserve();
            tables.debug.globals.push((globals, Vec::new()));
            let fields = [
                (Field::Language, Operand::Int(language)),
                (Field::File, Operand::Node(tables.metadata(file.0)?)),
                (Field::Producer, tables.text(unit.producer)),
                (Field::IsOptimized, Operand::Int(unit.is_optimized.into())),
                (Field::EmissionKind, Operand::Int(1)),
                (Field::Globals, Operand::Node(globals)),
            ];
            let node = tables.distinct(NodeKind::CompileUnit, &fields);
            tables.named_list("llvm.dbg.cu").push(node.raw);
            Ok(node)
        });
        DebugInfo { module: self, unit: node, index, file, is_optimized: unit.is_optimized }
    }
}

impl DebugInfo<'_> {
    /// The unit's own file.
    pub fn main_file(&self) -> DebugFile {
        self.file
    }

    #[track_caller]
    pub fn file(&self, name: &str, directory: &str) -> DebugFile {
        self.module.edit(|tables| tables.file(name, directory))
    }

    /// A number, a character or a truth value.
    #[track_caller]
    pub fn basic_type(&self, name: &str, size: u64, encoding: Encoding) -> DebugType {
        self.module.edit(|tables| {
            let bits = in_bits(size)?;
            let fields = [
                (Field::Name, tables.text(name)),
                (Field::Size, Operand::Int(bits)),
                (Field::Encoding, Operand::Int(encoding as u64)),
            ];
            Ok(DebugType { node: tables.uniqued(NodeKind::BasicType, &fields), bits })
        })
    }

    /// A pointer to `pointee`, or to nothing in particular.
    #[track_caller]
    pub fn pointer_type(&self, pointee: Option<DebugType>) -> DebugType {
        self.module.edit(|tables| tables.derived(tags::POINTER, pointee, 64, &[(Field::Size, Operand::Int(64))]))
    }

    /// Another name for a type.
    #[track_caller]
    pub fn typedef(&self, name: &str, ty: DebugType) -> DebugType {
        self.module.edit(|tables| {
            let name = tables.text(name);
            tables.derived(tags::TYPEDEF, Some(ty), ty.bits, &[(Field::Name, name)])
        })
    }

    #[track_caller]
    pub fn const_type(&self, ty: DebugType) -> DebugType {
        self.module.edit(|tables| tables.derived(tags::CONST, Some(ty), ty.bits, &[]))
    }

    #[track_caller]
    pub fn array_type(&self, element: DebugType, len: u32) -> DebugType {
        self.module.edit(|tables| {
            let bits = in_bits((element.bits / 8).saturating_mul(len.into()))?;
            let range = tables.uniqued(NodeKind::Subrange, &[(Field::Count, Operand::Int(len.into()))]);
            let fields = [
                (Field::Tag, Operand::Int(tags::ARRAY)),
                (Field::BaseType, tables.debug_type(Some(element))?),
                (Field::Size, Operand::Int(bits)),
                (Field::Elements, tables.list(&[Operand::Node(range.raw)])),
            ];
            Ok(DebugType { node: tables.uniqued(NodeKind::CompositeType, &fields), bits })
        })
    }

    /// Names for the values of the integer type `base`.
    #[track_caller]
    pub fn enum_type(&self, name: &str, base: DebugType, values: &[(&str, i64)]) -> DebugType {
        self.module.edit(|tables| {
            let enumerator = |&(name, value): &(&str, i64)| {
                let fields = [
                    (Field::Name, tables.text(name)),
                    (Field::Value, Operand::Int(value as u64)),
                    (Field::HighBits, Operand::Int((value >> 63) as u64)),
                ];
                Operand::Node(tables.uniqued(NodeKind::Enumerator, &fields).raw)
            };
            let enumerators: Vec<Operand> = values.iter().map(enumerator).collect();
            let fields = [
                (Field::Tag, Operand::Int(tags::ENUMERATION)),
                (Field::Name, tables.text(name)),
                (Field::BaseType, tables.debug_type(Some(base))?),
                (Field::Size, Operand::Int(base.bits)),
                (Field::Elements, tables.list(&enumerators)),
            ];
            Ok(DebugType { node: tables.uniqued(NodeKind::CompositeType, &fields), bits: base.bits })
        })
    }

    /// A structure. Its [members](Self::set_members) come afterwards, so that they can point to it.
    #[track_caller]
    pub fn struct_type(&self, name: &str, size: u64) -> DebugType {
        self.module.edit(|tables| tables.record(tags::STRUCTURE, name, size))
    }

    /// A union, in the same way.
    #[track_caller]
    pub fn union_type(&self, name: &str, size: u64) -> DebugType {
        self.module.edit(|tables| tables.record(tags::UNION, name, size))
    }

    #[track_caller]
    pub fn set_members(&self, record: DebugType, members: &[Member<'_>]) {
        self.module.edit(|tables| {
            let node = tables.ir.metadata.node(tables.metadata(record.node)?);
            let list = node.get(Field::Elements).as_node().filter(|_| node.is_distinct());
            let list = list.ok_or_else(|| Invalid::new("only a structure or a union has members"))?;
            let member = |member: &Member<'_>| {
                let fields = [
                    (Field::Name, tables.text(member.name)),
                    (Field::Scope, Operand::Node(record.node.raw)),
                    (Field::Size, Operand::Int(member.ty.bits)),
                    (Field::Offset, Operand::Int(in_bits(member.offset)?)),
                ];
                Ok(Operand::Node(tables.derived(tags::MEMBER, Some(member.ty), 0, &fields)?.node.raw))
            };
            let operands = &members.iter().map(member).collect::<Checked<Vec<Operand>>>()?;
            tables.ir.metadata.define(list, NewNode::Operands { kind: NodeKind::Tuple, distinct: false, operands });
            Ok(())
        })
    }

    /// The type of a function, which returns nothing if `result` is `None`.
    #[track_caller]
    pub fn function_type(&self, result: Option<DebugType>, params: &[DebugType]) -> DebugType {
        self.module.edit(|tables| {
            let types = [result].into_iter().chain(params.iter().copied().map(Some));
            let types = types.map(|ty| tables.debug_type(ty)).collect::<Checked<Vec<Operand>>>()?;
            let fields = [(Field::Types, tables.list(&types))];
            Ok(DebugType { node: tables.uniqued(NodeKind::SubroutineType, &fields), bits: 0 })
        })
    }

    /// A namespace or a module of the source, within a file or another namespace.
    #[track_caller]
    pub fn namespace(&self, parent: impl Into<DebugScope>, name: &str) -> DebugScope {
        let parent = parent.into();
        self.module.edit(|tables| {
            let fields = [(Field::Name, tables.text(name)), (Field::Scope, tables.outer_scope(parent)?)];
            Ok(DebugScope { node: tables.uniqued(NodeKind::Namespace, &fields), ..parent })
        })
    }

    /// Describes a function, before it is finished, and returns the scope of its body.
    #[track_caller]
    pub fn subprogram(
        &self,
        function: Function,
        parent: impl Into<DebugScope>,
        name: &str,
        line: u32,
        ty: DebugType,
    ) -> DebugScope {
        let parent = parent.into();
        self.module.edit(|tables| {
            let (id, ty) = (tables.global(function.0)?, tables.metadata(ty.node)?);
            require!(tables.ir.metadata.node(ty).kind() == NodeKind::SubroutineType, "a function type is needed here");
            require!(!tables.ir.function(id).has_body, "describe a function before it is finished");
            require!(!tables.debug.subprograms.contains_key(&id), "this function is already described");
            let local = if tables.ir[id].linkage.is_local() { subprogram_flags::LOCAL } else { 0 };
            let optimized = if self.is_optimized { subprogram_flags::OPTIMIZED } else { 0 };
            let fields = [
                (Field::Name, tables.text(name)),
                (Field::LinkageName, tables.linkage_name(id, name)),
                (Field::Scope, tables.outer_scope(parent)?),
                (Field::File, Operand::Node(parent.file)),
                (Field::Line, Operand::Int(line.into())),
                (Field::ScopeLine, Operand::Int(line.into())),
                (Field::Type, Operand::Node(ty)),
                (Field::Flags, Operand::Int(flags::PROTOTYPED)),
                (Field::SpFlags, Operand::Int(subprogram_flags::DEFINITION | local | optimized)),
                (Field::Unit, Operand::Node(tables.metadata(self.unit)?)),
            ];
            let node = tables.distinct(NodeKind::Subprogram, &fields);
            tables.debug.subprograms.insert(id, node.raw);
            Ok(DebugScope { node, file: parent.file, function: Some(id) })
        })
    }

    /// A block within a function, outside which its variables are not shown.
    #[track_caller]
    pub fn lexical_block(&self, parent: DebugScope, line: u32, column: u32) -> DebugScope {
        self.module.edit(|tables| {
            let fields = [
                (Field::Scope, tables.inner_scope(parent)?),
                (Field::File, Operand::Node(parent.file)),
                (Field::Line, Operand::Int(line.into())),
                (Field::Column, Operand::Int(fitted_column(column).into())),
            ];
            Ok(DebugScope { node: tables.distinct(NodeKind::LexicalBlock, &fields), ..parent })
        })
    }

    /// A local variable. [`FunctionBuilder`](crate::FunctionBuilder) says where its value is.
    #[track_caller]
    pub fn local_variable(&self, scope: DebugScope, name: &str, line: u32, ty: DebugType) -> DebugVariable {
        self.module.edit(|tables| tables.local_variable(scope, 0, name, line, ty))
    }

    /// The parameter at `index`, from 0, of the function whose scope this is.
    #[track_caller]
    pub fn parameter(&self, scope: DebugScope, index: usize, name: &str, line: u32, ty: DebugType) -> DebugVariable {
        self.module.edit(|tables| {
            let number = u16::try_from(index).ok().and_then(|index| index.checked_add(1));
            let is_new = scope.function.zip(number).is_some_and(|key| tables.debug.parameters.insert(key));
            require!(is_new, "parameter {index} is already described, or this is no function's scope");
            tables.local_variable(scope, number.unwrap_or(0), name, line, ty)
        })
    }

    /// Describes a global variable that this module defines.
    #[track_caller]
    pub fn global_variable(&self, global: Global, parent: impl Into<DebugScope>, name: &str, line: u32, ty: DebugType) {
        let parent = parent.into();
        self.module.edit(|tables| {
            let global = tables.global(global)?;
            require!(tables.ir[global].as_variable().is_some(), "this global is no variable");
            tables.metadata(self.unit)?;
            let fields = [
                (Field::Name, tables.text(name)),
                (Field::LinkageName, tables.linkage_name(global, name)),
                (Field::Scope, tables.outer_scope(parent)?),
                (Field::File, Operand::Node(parent.file)),
                (Field::Line, Operand::Int(line.into())),
                (Field::Type, tables.debug_type(Some(ty))?),
                (Field::IsLocal, Operand::Int(tables.ir[global].linkage.is_local().into())),
            ];
            let fields = [
                (Field::Var, Operand::Node(tables.distinct(NodeKind::GlobalVariable, &fields).raw)),
                (Field::Expr, Operand::Node(tables.node(NodeKind::Expression, &[]))),
            ];
            let node = tables.uniqued(NodeKind::GlobalVariableExpression, &fields).raw;
            tables.debug.globals[self.index].1.push(Operand::Node(node));
            tables.ir.attachments.push(GlobalAttachment { global, kind: kinds::DBG, node });
            Ok(())
        })
    }
}

fn in_bits(bytes: u64) -> Checked<u64> {
    bytes.checked_mul(8).ok_or_else(|| Invalid::new("this size is too large for debug info"))
}

/// As in LLVM, a column that does not fit 16 bits is unknown.
pub(crate) fn fitted_column(column: u32) -> u32 {
    if column <= u16::MAX.into() { column } else { 0 }
}

/// An operand for each of the kind's fields: what is given, or else what text implies.
fn operands(kind: NodeKind, given: &[(Field, Operand)]) -> Vec<Operand> {
    use FieldType::{Bound, EnumKind, Node, Operands, Optional, String};
    let operand = |spec: &ir::metadata::FieldSpec| match given.iter().find(|field| field.0 == spec.field) {
        Some(&(_, operand)) => operand,
        None if matches!(spec.ty, Node | String | Bound | Optional | Operands | EnumKind) => Operand::Null,
        None => Operand::Int(spec.default.into()),
    };
    kind.fields().iter().map(operand).collect()
}

impl Tables {
    fn uniqued(&mut self, kind: NodeKind, fields: &[(Field, Operand)]) -> Metadata {
        let node = self.node(kind, &operands(kind, fields));
        self.metadata_handle(node)
    }

    fn distinct(&mut self, kind: NodeKind, fields: &[(Field, Operand)]) -> Metadata {
        let node = self.ir.metadata.push(NewNode::Operands { kind, distinct: true, operands: &operands(kind, fields) });
        self.metadata_handle(node)
    }

    fn text(&mut self, text: &str) -> Operand {
        if text.is_empty() { Operand::Null } else { Operand::Node(self.md_string(text)) }
    }

    fn list(&mut self, members: &[Operand]) -> Operand {
        Operand::Node(self.node(NodeKind::Tuple, members))
    }

    /// The symbol, if the source has another name for it.
    fn linkage_name(&mut self, global: GlobalId, name: &str) -> Operand {
        let symbol = String::from_utf8_lossy(self.ir.name(global)).into_owned();
        if symbol == name { Operand::Null } else { self.text(&symbol) }
    }

    fn debug_type(&self, ty: Option<DebugType>) -> Checked<Operand> {
        ty.map_or(Ok(Operand::Null), |ty| self.metadata(ty.node).map(Operand::Node))
    }

    /// The scope of something that is in no function. LLVM has none for what is directly in a file.
    fn outer_scope(&self, scope: DebugScope) -> Checked<Operand> {
        let node = self.metadata(scope.node)?;
        require!(scope.function.is_none(), "a file or a namespace is needed here, not a function's scope");
        Ok(if node == scope.file { Operand::Null } else { Operand::Node(node) })
    }

    fn inner_scope(&self, scope: DebugScope) -> Checked<Operand> {
        let node = self.metadata(scope.node)?;
        require!(scope.function.is_some(), "a function's scope is needed here, not a file or a namespace");
        Ok(Operand::Node(node))
    }

    fn file(&mut self, name: &str, directory: &str) -> Checked<DebugFile> {
        require!(!name.is_empty(), "a source file needs a name");
        let fields = [(Field::Filename, self.text(name)), (Field::Directory, self.text(directory))];
        Ok(DebugFile(self.uniqued(NodeKind::File, &fields)))
    }

    fn derived(
        &mut self,
        tag: u64,
        base: Option<DebugType>,
        bits: u64,
        more: &[(Field, Operand)],
    ) -> Checked<DebugType> {
        let fields = [&[(Field::Tag, Operand::Int(tag)), (Field::BaseType, self.debug_type(base)?)][..], more].concat();
        Ok(DebugType { node: self.uniqued(NodeKind::DerivedType, &fields), bits })
    }

    fn record(&mut self, tag: u64, name: &str, size: u64) -> Checked<DebugType> {
        // A tuple of its own, which `set_members` defines again.
        let members =
            self.ir.metadata.push(NewNode::Operands { kind: NodeKind::Tuple, distinct: false, operands: &[] });
        let bits = in_bits(size)?;
        let fields = [
            (Field::Tag, Operand::Int(tag)),
            (Field::Name, self.text(name)),
            (Field::Size, Operand::Int(bits)),
            (Field::Elements, Operand::Node(members)),
        ];
        Ok(DebugType { node: self.distinct(NodeKind::CompositeType, &fields), bits })
    }

    fn local_variable(
        &mut self,
        scope: DebugScope,
        arg: u16,
        name: &str,
        line: u32,
        ty: DebugType,
    ) -> Checked<DebugVariable> {
        let fields = [
            (Field::Name, self.text(name)),
            (Field::Arg, Operand::Int(arg.into())),
            (Field::Scope, self.inner_scope(scope)?),
            (Field::File, Operand::Node(scope.file)),
            (Field::Line, Operand::Int(line.into())),
            (Field::Type, self.debug_type(Some(ty))?),
        ];
        Ok(DebugVariable { node: self.uniqued(NodeKind::LocalVariable, &fields).raw, scope, line })
    }

    pub fn write_debug_units(&mut self) -> Checked {
        for (list, operands) in &self.debug.globals {
            self.ir.metadata.define(*list, NewNode::Operands { kind: NodeKind::Tuple, distinct: false, operands });
        }
        for (behaviour, key, value) in
            [(FlagBehaviour::Max, "Dwarf Version", 5), (FlagBehaviour::Warning, "Debug Info Version", 3)]
        {
            if !self.debug.globals.is_empty() && self.ir.metadata.module_flag(key).is_none() {
                let value = self.int(ir::Type::I32, value).map(|value| self.md_constant(value))?;
                self.set_module_flag(behaviour, key, value)?;
            }
        }
        Ok(())
    }
}

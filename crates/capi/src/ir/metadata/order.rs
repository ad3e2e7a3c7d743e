//! The order in which LLVM keeps the references of a debug-info node. Clients see it, and it numbers printed nodes.

use limpid_ir::metadata::{Field, NodeKind};

use super::Md;

/// [`Field::HighBits`], which holds no reference, marks a place that is always null.
fn fields(kind: NodeKind) -> &'static [Field] {
    use Field::{HighBits as Unused, *};
    use NodeKind as K;
    match kind {
        K::Location => &[Scope, InlinedAt],
        K::Generic => &[Header, Operands],
        K::Subrange | K::GenericSubrange => &[Count, LowerBound, UpperBound, Stride],
        K::Enumerator => &[Name],
        K::BasicType | K::FixedPointType => &[File, Scope, Name, Size, Offset],
        K::StringType => {
            &[File, Scope, Name, Size, Offset, StringLength, StringLengthExpression, StringLocationExpression]
        }
        K::SubrangeType => &[File, Scope, Name, Size, Offset, BaseType, LowerBound, UpperBound, Stride, Bias],
        K::DerivedType => &[File, Scope, Name, Size, Offset, BaseType, ExtraData, Annotations],
        K::CompositeType => &[
            File,
            Scope,
            Name,
            Size,
            Offset,
            BaseType,
            Elements,
            VtableHolder,
            TemplateParams,
            Identifier,
            Discriminator,
            DataLocation,
            Associated,
            Allocated,
            Rank,
            Annotations,
            Specification,
            BitStride,
        ],
        K::SubroutineType => &[File, Scope, Name, Size, Offset, Types],
        K::File => &[Filename, Directory, Checksum, Source],
        K::CompileUnit => {
            &[File, Producer, Flags, SplitDebugFilename, Enums, RetainedTypes, Globals, Imports, Macros, Sysroot, Sdk]
        }
        K::Subprogram => &[
            File,
            Scope,
            Name,
            LinkageName,
            Type,
            Unit,
            Declaration,
            RetainedNodes,
            ContainingType,
            TemplateParams,
            ThrownTypes,
            Annotations,
            TargetFuncName,
        ],
        K::LexicalBlock | K::LexicalBlockFile => &[File, Scope],
        K::Namespace => &[Unused, Scope, Name],
        K::CommonBlock => &[Scope, Declaration, Name, File],
        K::Module => &[File, Scope, Name, ConfigMacros, IncludePath, ApiNotes],
        K::TemplateType => &[Name, Type],
        K::TemplateValue => &[Name, Type, Value],
        K::GlobalVariable => &[Scope, Name, File, Type, LinkageName, Declaration, TemplateParams, Annotations],
        K::GlobalVariableExpression => &[Var, Expr],
        K::LocalVariable => &[Scope, Name, File, Type, Annotations],
        K::Label => &[Scope, Name, File],
        K::ObjCProperty => &[Name, File, Getter, Setter, Type],
        K::ImportedEntity => &[Scope, Entity, Name, File, Elements],
        K::Macro => &[Name, Value],
        K::MacroFile => &[File, Nodes],
        K::Undefined | K::String | K::Value | K::Local | K::Tuple | K::Expression | K::ArgList | K::AssignId => &[],
    }
}

impl Md {
    /// What LLVM calls the node's operands.
    pub fn references(self) -> Vec<Option<Md>> {
        match self.resolved().kind {
            NodeKind::Tuple | NodeKind::ArgList => self.operands().map(|operand| operand.node()).collect(),
            kind => fields(kind).iter().map(|&field| self.node(field)).collect(),
        }
    }

    pub fn set_reference(self, index: usize, node: Option<Md>) {
        match self.resolved().kind {
            NodeKind::Tuple => self.set_operand(index, node.into()),
            kind => self.set(fields(kind)[index], node),
        }
    }
}

//! What nodes say.

use super::*;

family! {
    fn(node: LLVMMetadataRef) -> c_uint;
    LLVMDILocationGetLine => node.int(Field::Line) as c_uint,
    LLVMDILocationGetColumn => node.int(Field::Column) as c_uint,
    LLVMDITypeGetLine => node.int(Field::Line) as c_uint,
    LLVMDIVariableGetLine => node.int(Field::Line) as c_uint,
    LLVMDISubprogramGetLine => node.int(Field::Line) as c_uint,
}

family! {
    fn(node: LLVMMetadataRef) -> Option<LLVMMetadataRef>;
    LLVMDILocationGetScope => node.node(Field::Scope),
    LLVMDILocationGetInlinedAt => node.node(Field::InlinedAt),
    LLVMDIScopeGetFile => if node.kind == NodeKind::File { Some(node) } else { node.node(Field::File) },
    LLVMDIVariableGetFile => node.node(Field::File),
    LLVMDIVariableGetScope => node.node(Field::Scope),
    LLVMDIGlobalVariableExpressionGetVariable => node.node(Field::Var),
    LLVMDIGlobalVariableExpressionGetExpression => node.node(Field::Expr),
}

fn text(node: Md, field: Field) -> &'static [u8] {
    node.string(field).map_or(&[], |text| text)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIFileGetDirectory(file: LLVMMetadataRef, out_len: *mut c_uint) -> *const c_char {
    lend(text(file, Field::Directory), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIFileGetFilename(file: LLVMMetadataRef, out_len: *mut c_uint) -> *const c_char {
    lend(text(file, Field::Filename), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIFileGetSource(file: LLVMMetadataRef, out_len: *mut c_uint) -> *const c_char {
    lend(text(file, Field::Source), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDITypeGetName(ty: LLVMMetadataRef, out_len: *mut usize) -> *const c_char {
    lend(text(ty, Field::Name), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDITypeGetSizeInBits(ty: LLVMMetadataRef) -> u64 {
    ty.int(Field::Size)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDITypeGetOffsetInBits(ty: LLVMMetadataRef) -> u64 {
    ty.int(Field::Offset)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDITypeGetAlignInBits(ty: LLVMMetadataRef) -> u32 {
    ty.int(Field::Align) as u32
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDITypeGetFlags(ty: LLVMMetadataRef) -> LLVMDIFlags {
    ty.int(Field::Flags) as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetDINodeTag(node: LLVMMetadataRef) -> u16 {
    use NodeKind::*;
    let word = match node.resolved().kind {
        Subrange | SubrangeType => "subrange_type",
        GenericSubrange => "generic_subrange",
        Enumerator => "enumerator",
        SubroutineType => "subroutine_type",
        File => "file_type",
        CompileUnit => "compile_unit",
        Subprogram => "subprogram",
        LexicalBlock | LexicalBlockFile => "lexical_block",
        Namespace => "namespace",
        CommonBlock => "common_block",
        Module => "module",
        TemplateType => "template_type_parameter",
        GlobalVariable | LocalVariable => "variable",
        Label => "label",
        ObjCProperty => "APPLE_property",
        _ => return node.int(Field::Tag) as u16,
    };
    limpid_ir::metadata::FieldType::Tag.parse_word(format!("DW_TAG_{word}").as_bytes()).unwrap_or(0) as u16
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetMetadataKind(node: LLVMMetadataRef) -> LLVMMetadataKind {
    match node.resolved().kind {
        NodeKind::String => LLVMMDStringMetadataKind,
        NodeKind::Value if node.value().is_some_and(|value| value.is_local()) => LLVMLocalAsMetadataMetadataKind,
        NodeKind::Value => LLVMConstantAsMetadataMetadataKind,
        NodeKind::Tuple | NodeKind::Undefined | NodeKind::Local => LLVMMDTupleMetadataKind,
        NodeKind::Generic => LLVMGenericDINodeMetadataKind,
        NodeKind::AssignId => LLVMDIAssignIDMetadataKind,
        NodeKind::TemplateType => LLVMDITemplateTypeParameterMetadataKind,
        NodeKind::TemplateValue => LLVMDITemplateValueParameterMetadataKind,
        NodeKind::Expression => LLVMDIExpressionMetadataKind,
        NodeKind::ArgList => LLVMDIArgListMetadataKind,
        NodeKind::Location => LLVMDILocationMetadataKind,
        NodeKind::Subrange => LLVMDISubrangeMetadataKind,
        NodeKind::GenericSubrange => LLVMDIGenericSubrangeMetadataKind,
        NodeKind::Enumerator => LLVMDIEnumeratorMetadataKind,
        NodeKind::BasicType => LLVMDIBasicTypeMetadataKind,
        NodeKind::FixedPointType => LLVMDIFixedPointTypeMetadataKind,
        NodeKind::StringType => LLVMDIStringTypeMetadataKind,
        NodeKind::SubrangeType => LLVMDISubrangeTypeMetadataKind,
        NodeKind::DerivedType => LLVMDIDerivedTypeMetadataKind,
        NodeKind::CompositeType => LLVMDICompositeTypeMetadataKind,
        NodeKind::SubroutineType => LLVMDISubroutineTypeMetadataKind,
        NodeKind::File => LLVMDIFileMetadataKind,
        NodeKind::CompileUnit => LLVMDICompileUnitMetadataKind,
        NodeKind::Subprogram => LLVMDISubprogramMetadataKind,
        NodeKind::LexicalBlock => LLVMDILexicalBlockMetadataKind,
        NodeKind::LexicalBlockFile => LLVMDILexicalBlockFileMetadataKind,
        NodeKind::Namespace => LLVMDINamespaceMetadataKind,
        NodeKind::CommonBlock => LLVMDICommonBlockMetadataKind,
        NodeKind::Module => LLVMDIModuleMetadataKind,
        NodeKind::GlobalVariable => LLVMDIGlobalVariableMetadataKind,
        NodeKind::GlobalVariableExpression => LLVMDIGlobalVariableExpressionMetadataKind,
        NodeKind::LocalVariable => LLVMDILocalVariableMetadataKind,
        NodeKind::Label => LLVMDILabelMetadataKind,
        NodeKind::ObjCProperty => LLVMDIObjCPropertyMetadataKind,
        NodeKind::ImportedEntity => LLVMDIImportedEntityMetadataKind,
        NodeKind::Macro => LLVMDIMacroMetadataKind,
        NodeKind::MacroFile => LLVMDIMacroFileMetadataKind,
    }
}

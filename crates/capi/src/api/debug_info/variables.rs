//! Variables, labels and expressions, and the records that place them.

use limpid_ir::metadata::RecordKind;

use super::*;
use crate::ir::metadata::RecordFields;
use crate::ir::{Kind, Record, Value};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateExpression(
    builder: LLVMDIBuilderRef,
    operations: *mut u64,
    count: usize,
) -> LLVMMetadataRef {
    builder.module.context.dwarf_expression(slice(operations, count))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateConstantValueExpression(
    builder: LLVMDIBuilderRef,
    value: u64,
) -> LLVMMetadataRef {
    const DW_OP_CONSTU: u64 = 0x10;
    const DW_OP_STACK_VALUE: u64 = 0x9f;
    builder.module.context.dwarf_expression(&[DW_OP_CONSTU, value, DW_OP_STACK_VALUE])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateGlobalVariableExpression(
    mut builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    linkage_name: *const c_char,
    linkage_name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    ty: Option<LLVMMetadataRef>,
    is_local: LLVMBool,
    expression: Option<LLVMMetadataRef>,
    declaration: Option<LLVMMetadataRef>,
    align: u32,
) -> LLVMMetadataRef {
    let variable = node!(
        builder,
        Storage::Distinct,
        GlobalVariable {
            Name: builder.string(name, name_len),
            LinkageName: builder.string(linkage_name, linkage_name_len),
            Scope: scope,
            File: file,
            Line: line,
            Type: ty,
            IsLocal: is_local != 0,
            Declaration: declaration,
            Align: align,
        }
    );
    let expression = expression.unwrap_or_else(|| builder.module.context.dwarf_expression(&[]));
    let node = node!(builder, GlobalVariableExpression { Var: variable, Expr: expression });
    builder.globals.push(node);
    node
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateTempGlobalVariableFwdDecl(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    linkage_name: *const c_char,
    linkage_name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    ty: Option<LLVMMetadataRef>,
    is_local: LLVMBool,
    declaration: Option<LLVMMetadataRef>,
    align: u32,
) -> LLVMMetadataRef {
    node!(
        builder,
        Storage::Temporary,
        GlobalVariable {
            Name: builder.string(name, name_len),
            LinkageName: builder.string(linkage_name, linkage_name_len),
            Scope: scope,
            File: file,
            Line: line,
            Type: ty,
            IsLocal: is_local != 0,
            IsDefinition: false,
            Declaration: declaration,
            Align: align,
        }
    )
}

fn retained_if(is_kept: LLVMBool, builder: &mut DebugBuilder, node: Md) -> Md {
    if is_kept != 0 {
        builder.retain(node);
    }
    node
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateAutoVariable(
    mut builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    ty: Option<LLVMMetadataRef>,
    is_kept: LLVMBool,
    flags: LLVMDIFlags,
    align: u32,
) -> LLVMMetadataRef {
    let variable = node!(
        builder,
        LocalVariable {
            Name: builder.string(name, name_len),
            Scope: scope,
            File: file,
            Line: line,
            Type: ty,
            Flags: flags,
            Align: align,
        }
    );
    retained_if(is_kept, &mut builder, variable)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateParameterVariable(
    mut builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    number: c_uint,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    ty: Option<LLVMMetadataRef>,
    is_kept: LLVMBool,
    flags: LLVMDIFlags,
) -> LLVMMetadataRef {
    let variable = node!(
        builder,
        LocalVariable {
            Name: builder.string(name, name_len),
            Arg: number,
            Scope: scope,
            File: file,
            Line: line,
            Type: ty,
            Flags: flags,
        }
    );
    retained_if(is_kept, &mut builder, variable)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateLabel(
    mut builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    is_kept: LLVMBool,
) -> LLVMMetadataRef {
    let label = node!(builder, Label { Scope: scope, Name: builder.string(name, name_len), File: file, Line: line });
    retained_if(is_kept, &mut builder, label)
}

/// `place` is an instruction, or a block. In a block the record goes before the terminator, or else at the end.
fn insert(
    kind: RecordKind,
    value: Option<Value>,
    [variable, expression, location]: [Option<Md>; 3],
    place: Value,
) -> Record {
    let holder = if place.kind() == Kind::Block { place.terminator().unwrap_or(place) } else { place };
    let values =
        (kind != RecordKind::Label).then(|| value.map_or_else(|| place.context().tuple([]), Value::as_metadata));
    Record::insert(RecordFields { kind, values, variable, expression, location, holder })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderInsertDeclareRecordBefore(
    _builder: LLVMDIBuilderRef,
    address: Option<LLVMValueRef>,
    variable: Option<LLVMMetadataRef>,
    expression: Option<LLVMMetadataRef>,
    location: Option<LLVMMetadataRef>,
    inst: LLVMValueRef,
) -> LLVMDbgRecordRef {
    insert(RecordKind::Declare, address, [variable, expression, location], inst)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderInsertDeclareRecordAtEnd(
    _builder: LLVMDIBuilderRef,
    address: Option<LLVMValueRef>,
    variable: Option<LLVMMetadataRef>,
    expression: Option<LLVMMetadataRef>,
    location: Option<LLVMMetadataRef>,
    block: LLVMBasicBlockRef,
) -> LLVMDbgRecordRef {
    insert(RecordKind::Declare, address, [variable, expression, location], block)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderInsertDbgValueRecordBefore(
    _builder: LLVMDIBuilderRef,
    value: Option<LLVMValueRef>,
    variable: Option<LLVMMetadataRef>,
    expression: Option<LLVMMetadataRef>,
    location: Option<LLVMMetadataRef>,
    inst: LLVMValueRef,
) -> LLVMDbgRecordRef {
    insert(RecordKind::Value, value, [variable, expression, location], inst)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderInsertDbgValueRecordAtEnd(
    _builder: LLVMDIBuilderRef,
    value: Option<LLVMValueRef>,
    variable: Option<LLVMMetadataRef>,
    expression: Option<LLVMMetadataRef>,
    location: Option<LLVMMetadataRef>,
    block: LLVMBasicBlockRef,
) -> LLVMDbgRecordRef {
    insert(RecordKind::Value, value, [variable, expression, location], block)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderInsertLabelBefore(
    _builder: LLVMDIBuilderRef,
    label: Option<LLVMMetadataRef>,
    location: Option<LLVMMetadataRef>,
    inst: LLVMValueRef,
) -> LLVMDbgRecordRef {
    insert(RecordKind::Label, None, [label, None, location], inst)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderInsertLabelAtEnd(
    _builder: LLVMDIBuilderRef,
    label: Option<LLVMMetadataRef>,
    location: Option<LLVMMetadataRef>,
    block: LLVMBasicBlockRef,
) -> LLVMDbgRecordRef {
    insert(RecordKind::Label, None, [label, None, location], block)
}

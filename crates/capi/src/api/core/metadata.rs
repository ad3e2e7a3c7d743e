//! Metadata nodes, attachments, source positions and debug records.

use limpid_ir::metadata::{Field, NodeKind, RecordKind, kinds};

use super::enums::*;
use crate::api::prelude::*;
use crate::ir::{Kind, Md, Value};

/// The node that a value stands for. What is no node gets a tuple around it.
pub(super) fn as_node(value: Value) -> Md {
    let metadata = value.as_metadata();
    if metadata.is_node() { metadata } else { value.context().tuple([Some(metadata)]) }
}

/// The operands of the metadata that a value stands for. A wrapped value is its own only operand.
pub(super) fn node_operands(value: Value) -> Vec<Option<Value>> {
    let node = value.as_metadata();
    let unwrap =
        |operand: Md| operand.value().filter(|value| value.is_constant()).unwrap_or_else(|| operand.as_value());
    if node.kind == NodeKind::Value {
        vec![node.value()]
    } else {
        node.references().into_iter().map(|it| it.map(unwrap)).collect()
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMMDStringInContext2(
    context: LLVMContextRef,
    text: *const c_char,
    len: usize,
) -> LLVMMetadataRef {
    context.metadata_string(bytes(text, len))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMMDStringInContext(
    context: LLVMContextRef,
    text: *const c_char,
    len: c_uint,
) -> LLVMValueRef {
    context.metadata_string(bytes(text, len)).as_value()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMMDString(text: *const c_char, len: c_uint) -> LLVMValueRef {
    LLVMMDStringInContext(global_context(), text, len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMMDNodeInContext2(
    context: LLVMContextRef,
    elements: *mut Option<LLVMMetadataRef>,
    count: usize,
) -> LLVMMetadataRef {
    context.tuple(slice(elements, count).iter().copied())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMMDNodeInContext(
    context: LLVMContextRef,
    elements: *mut Option<LLVMValueRef>,
    count: c_uint,
) -> LLVMValueRef {
    match slice(elements, count) {
        [Some(local)] if local.is_local() => local.as_metadata().as_value(),
        elements => context.tuple(elements.iter().map(|element| element.map(Value::as_metadata))).as_value(),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMMDNode(elements: *mut Option<LLVMValueRef>, count: c_uint) -> LLVMValueRef {
    LLVMMDNodeInContext(global_context(), elements, count)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMMetadataAsValue(
    context: LLVMContextRef,
    metadata: Option<LLVMMetadataRef>,
) -> LLVMValueRef {
    metadata.unwrap_or_else(|| context.tuple([])).as_value()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMValueAsMetadata(value: LLVMValueRef) -> LLVMMetadataRef {
    value.as_metadata()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetMDString(value: LLVMValueRef, out_len: *mut c_uint) -> *const c_char {
    let string =
        (value.kind() == Kind::Metadata).then(|| value.as_metadata()).filter(|node| node.kind == NodeKind::String);
    lend_optional(string.map(|string| &*string.0.text), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetMDNodeNumOperands(value: LLVMValueRef) -> c_uint {
    node_operands(value).len() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetMDNodeOperands(value: LLVMValueRef, out: *mut Option<LLVMValueRef>) {
    fill(out, node_operands(value));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMReplaceMDNodeOperandWith(
    value: LLVMValueRef,
    index: c_uint,
    replacement: Option<LLVMMetadataRef>,
) {
    value.as_metadata().set_reference(index as usize, replacement);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMHasMetadata(inst: LLVMValueRef) -> c_int {
    c_int::from(!inst.all_attachments().is_empty())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetMetadata(inst: LLVMValueRef, kind: c_uint) -> Option<LLVMValueRef> {
    inst.attachment(kind).map(Md::as_value)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetMetadata(inst: LLVMValueRef, kind: c_uint, node: Option<LLVMValueRef>) {
    inst.set_attachment(kind, node.map(as_node));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGlobalSetMetadata(global: LLVMValueRef, kind: c_uint, node: Option<LLVMMetadataRef>) {
    global.set_attachment(kind, node);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGlobalAddMetadata(global: LLVMValueRef, kind: c_uint, node: LLVMMetadataRef) {
    global.add_attachment(kind, node);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGlobalAddDebugInfo(global: LLVMValueRef, expression: LLVMMetadataRef) {
    global.add_attachment(kinds::DBG, expression);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGlobalEraseMetadata(global: LLVMValueRef, kind: c_uint) {
    global.set_attachment(kind, None);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGlobalClearMetadata(global: LLVMValueRef) {
    global.remove_attachments(|_| true);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGlobalCopyAllMetadata(
    value: LLVMValueRef,
    out_count: *mut usize,
) -> *mut LLVMValueMetadataEntry {
    export_attachments(value.all_attachments(), out_count)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMInstructionGetAllMetadataOtherThanDebugLoc(
    inst: LLVMValueRef,
    out_count: *mut usize,
) -> *mut LLVMValueMetadataEntry {
    export_attachments(inst.attachments(), out_count)
}

unsafe fn export_attachments(attachments: Vec<(u32, Md)>, out_count: *mut usize) -> *mut LLVMValueMetadataEntry {
    set(out_count, attachments.len());
    export_array(&attachments.into_iter().map(|(kind, node)| LLVMValueMetadataEntry { kind, node }).collect::<Vec<_>>())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposeValueMetadataEntries(entries: *mut LLVMValueMetadataEntry) {
    libc::free(entries.cast());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMValueMetadataEntriesGetKind(
    entries: *mut LLVMValueMetadataEntry,
    index: c_uint,
) -> c_uint {
    (*entries.add(index as usize)).kind
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMValueMetadataEntriesGetMetadata(
    entries: *mut LLVMValueMetadataEntry,
    index: c_uint,
) -> LLVMMetadataRef {
    (*entries.add(index as usize)).node
}

/// The location of an instruction, the subprogram of a function, or the description of a variable.
fn origin(value: Value) -> Option<Md> {
    let node = value.attachment(kinds::DBG)?;
    node.node(Field::Var).or(Some(node))
}

fn file_field(value: Value, field: Field) -> Option<&'static [u8]> {
    let origin = origin(value)?;
    let scope = if origin.kind == NodeKind::Location { origin.node(Field::Scope)? } else { origin };
    scope.node(Field::File)?.string(field).map(|text| &**text)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetDebugLocDirectory(value: LLVMValueRef, out_len: *mut c_uint) -> *const c_char {
    lend_optional(file_field(value, Field::Directory), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetDebugLocFilename(value: LLVMValueRef, out_len: *mut c_uint) -> *const c_char {
    lend_optional(file_field(value, Field::Filename), out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetDebugLocLine(value: LLVMValueRef) -> c_uint {
    origin(value).map_or(0, |origin| origin.int(Field::Line) as c_uint)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetDebugLocColumn(value: LLVMValueRef) -> c_uint {
    value.location().map_or(0, |location| location.int(Field::Column) as c_uint)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPrintDbgRecordToString(record: Option<LLVMDbgRecordRef>) -> *mut c_char {
    message(record.map_or("Printing <null> DbgRecord".into(), |record| record.to_string()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetFirstDbgRecord(inst: LLVMValueRef) -> Option<LLVMDbgRecordRef> {
    inst.records().first().copied()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetLastDbgRecord(inst: LLVMValueRef) -> Option<LLVMDbgRecordRef> {
    inst.records().last().copied()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetNextDbgRecord(record: LLVMDbgRecordRef) -> Option<LLVMDbgRecordRef> {
    record.neighbor(1)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetPreviousDbgRecord(record: LLVMDbgRecordRef) -> Option<LLVMDbgRecordRef> {
    record.neighbor(-1)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDbgRecordGetDebugLoc(record: LLVMDbgRecordRef) -> Option<LLVMMetadataRef> {
    record.fields().location
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDbgRecordGetKind(record: LLVMDbgRecordRef) -> LLVMDbgRecordKind {
    match record.fields().kind {
        RecordKind::Label => LLVMDbgRecordLabel,
        RecordKind::Declare | RecordKind::DeclareValue => LLVMDbgRecordDeclare,
        RecordKind::Value => LLVMDbgRecordValue,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDbgVariableRecordGetValue(
    record: LLVMDbgRecordRef,
    index: c_uint,
) -> Option<LLVMValueRef> {
    *record.values().get(index as usize)?
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDbgVariableRecordGetVariable(record: LLVMDbgRecordRef) -> Option<LLVMMetadataRef> {
    record.fields().variable
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDbgVariableRecordGetExpression(record: LLVMDbgRecordRef) -> Option<LLVMMetadataRef> {
    record.fields().expression
}

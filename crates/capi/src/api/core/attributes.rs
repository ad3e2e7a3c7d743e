//! Attributes, and those of functions and calls.

use limpid_ir::{AttrForm, AttrKind};

use super::enums::*;
use crate::api::prelude::*;
use crate::ir::{AttributeData, Position, Text, attribute_id, attribute_kind};

fn position(index: LLVMAttributeIndex) -> Position {
    Position(index.wrapping_add(1) as usize)
}

fn id(attribute: &AttributeData) -> Option<c_uint> {
    if let AttributeData::Unknown(id) = *attribute { Some(id) } else { attribute.kind().map(attribute_id) }
}

fn known_kind(id: c_uint) -> AttrKind {
    attribute_kind(id).unwrap_or_else(|| fatal(format_args!("no attribute has the number {id}")))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetEnumAttributeKindForName(name: *const c_char, len: usize) -> c_uint {
    str::from_utf8(bytes(name, len)).ok().and_then(AttrKind::from_spelling).map_or(0, attribute_id)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetLastEnumAttributeKind() -> c_uint {
    attribute_id(AttrKind::Initializes) + 1
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateEnumAttribute(context: LLVMContextRef, id: c_uint, value: u64) -> LLVMAttributeRef {
    context.attribute(match attribute_kind(id) {
        Some(kind) => AttributeData::Enum(kind, if kind.form() == AttrForm::Int { value } else { 0 }),
        None => AttributeData::Unknown(id),
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetEnumAttributeKind(attribute: LLVMAttributeRef) -> c_uint {
    id(&attribute).unwrap_or(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetEnumAttributeValue(attribute: LLVMAttributeRef) -> u64 {
    if let AttributeData::Enum(_, value) = *attribute { value } else { 0 }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateTypeAttribute(
    context: LLVMContextRef,
    id: c_uint,
    ty: LLVMTypeRef,
) -> LLVMAttributeRef {
    context.attribute(AttributeData::Type(known_kind(id), ty))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetTypeAttributeValue(attribute: LLVMAttributeRef) -> Option<LLVMTypeRef> {
    if let AttributeData::Type(_, ty) = *attribute { Some(ty) } else { None }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateConstantRangeAttribute(
    context: LLVMContextRef,
    id: c_uint,
    bits: c_uint,
    lower: *const u64,
    upper: *const u64,
) -> LLVMAttributeRef {
    let bounds =
        [lower, upper].map(|words| context.int(bits).number_from_words(slice(words, bits.div_ceil(64))).words());
    context.attribute(AttributeData::Ranges(known_kind(id), bits, bounds.concat().into()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreateStringAttribute(
    context: LLVMContextRef,
    key: *const c_char,
    key_len: c_uint,
    value: *const c_char,
    value_len: c_uint,
) -> LLVMAttributeRef {
    context.attribute(AttributeData::String(Text::new(bytes(key, key_len)), Text::new(bytes(value, value_len))))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetStringAttributeKind(
    attribute: LLVMAttributeRef,
    out_len: *mut c_uint,
) -> *const c_char {
    lend(if let AttributeData::String(key, _) = attribute.0 { key } else { b"" }, out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetStringAttributeValue(
    attribute: LLVMAttributeRef,
    out_len: *mut c_uint,
) -> *const c_char {
    lend(if let AttributeData::String(_, value) = attribute.0 { value } else { b"" }, out_len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsEnumAttribute(attribute: LLVMAttributeRef) -> LLVMBool {
    matches!(*attribute, AttributeData::Enum(..) | AttributeData::Unknown(..)).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsStringAttribute(attribute: LLVMAttributeRef) -> LLVMBool {
    matches!(*attribute, AttributeData::String(..)).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMIsTypeAttribute(attribute: LLVMAttributeRef) -> LLVMBool {
    matches!(*attribute, AttributeData::Type(..)).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddAttributeAtIndex(
    function: LLVMValueRef,
    index: LLVMAttributeIndex,
    attribute: LLVMAttributeRef,
) {
    function.add_attribute(position(index), attribute);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetAttributeCountAtIndex(function: LLVMValueRef, index: LLVMAttributeIndex) -> c_uint {
    function.attributes_at(position(index)).len() as c_uint
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetAttributesAtIndex(
    function: LLVMValueRef,
    index: LLVMAttributeIndex,
    out: *mut LLVMAttributeRef,
) {
    fill(out, function.attributes_at(position(index)).iter().copied());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetEnumAttributeAtIndex(
    function: LLVMValueRef,
    index: LLVMAttributeIndex,
    kind: c_uint,
) -> Option<LLVMAttributeRef> {
    function.attributes_at(position(index)).iter().copied().find(|it| id(it) == Some(kind))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetStringAttributeAtIndex(
    function: LLVMValueRef,
    index: LLVMAttributeIndex,
    key: *const c_char,
    len: c_uint,
) -> Option<LLVMAttributeRef> {
    function.attributes_at(position(index)).iter().copied().find(|it| it.has_key(bytes(key, len)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRemoveEnumAttributeAtIndex(
    function: LLVMValueRef,
    index: LLVMAttributeIndex,
    kind: c_uint,
) {
    function.remove_attributes(position(index), |it| id(it) == Some(kind));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRemoveStringAttributeAtIndex(
    function: LLVMValueRef,
    index: LLVMAttributeIndex,
    key: *const c_char,
    len: c_uint,
) {
    function.remove_attributes(position(index), |it| it.has_key(bytes(key, len)));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddTargetDependentFunctionAttr(
    function: LLVMValueRef,
    key: *const c_char,
    value: *const c_char,
) {
    let attribute = AttributeData::String(Text::new(c_str(key)), Text::new(c_str(value)));
    function.add_attribute(Position::FUNCTION, function.context().attribute(attribute));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetParamAlignment(arg: LLVMValueRef, align: c_uint) {
    LLVMSetInstrParamAlignment(arg.parent().expect("it is an argument"), arg.arg_index() as c_uint + 1, align);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMSetInstrParamAlignment(call: LLVMValueRef, index: LLVMAttributeIndex, align: c_uint) {
    call.add_attribute(
        position(index),
        call.context().attribute(AttributeData::Enum(AttrKind::Alignment, align.into())),
    );
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMAddCallSiteAttribute(
    call: LLVMValueRef,
    index: LLVMAttributeIndex,
    attribute: LLVMAttributeRef,
) {
    LLVMAddAttributeAtIndex(call, index, attribute);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCallSiteAttributeCount(call: LLVMValueRef, index: LLVMAttributeIndex) -> c_uint {
    LLVMGetAttributeCountAtIndex(call, index)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCallSiteAttributes(
    call: LLVMValueRef,
    index: LLVMAttributeIndex,
    out: *mut LLVMAttributeRef,
) {
    LLVMGetAttributesAtIndex(call, index, out);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCallSiteEnumAttribute(
    call: LLVMValueRef,
    index: LLVMAttributeIndex,
    kind: c_uint,
) -> Option<LLVMAttributeRef> {
    LLVMGetEnumAttributeAtIndex(call, index, kind)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMGetCallSiteStringAttribute(
    call: LLVMValueRef,
    index: LLVMAttributeIndex,
    key: *const c_char,
    len: c_uint,
) -> Option<LLVMAttributeRef> {
    LLVMGetStringAttributeAtIndex(call, index, key, len)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRemoveCallSiteEnumAttribute(call: LLVMValueRef, index: LLVMAttributeIndex, kind: c_uint) {
    LLVMRemoveEnumAttributeAtIndex(call, index, kind);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRemoveCallSiteStringAttribute(
    call: LLVMValueRef,
    index: LLVMAttributeIndex,
    key: *const c_char,
    len: c_uint,
) {
    LLVMRemoveStringAttributeAtIndex(call, index, key, len);
}

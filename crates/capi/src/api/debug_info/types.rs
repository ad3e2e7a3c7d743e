//! Types, and their members.

use super::*;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateBasicType(
    builder: LLVMDIBuilderRef,
    name: *const c_char,
    name_len: usize,
    size: u64,
    encoding: LLVMDWARFTypeEncoding,
    flags: LLVMDIFlags,
) -> LLVMMetadataRef {
    node!(builder, BasicType { Name: builder.string(name, name_len), Size: size, Encoding: encoding, Flags: flags })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateUnspecifiedType(
    builder: LLVMDIBuilderRef,
    name: *const c_char,
    name_len: usize,
) -> LLVMMetadataRef {
    node!(builder, BasicType { Tag: tag::UNSPECIFIED, Name: builder.string(name, name_len) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateNullPtrType(builder: LLVMDIBuilderRef) -> LLVMMetadataRef {
    let name = c"decltype(nullptr)";
    LLVMDIBuilderCreateUnspecifiedType(builder, name.as_ptr(), name.count_bytes())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateSubroutineType(
    builder: LLVMDIBuilderRef,
    _file: Option<LLVMMetadataRef>,
    types: *mut Option<LLVMMetadataRef>,
    count: c_uint,
    flags: LLVMDIFlags,
) -> LLVMMetadataRef {
    node!(builder, SubroutineType { Flags: flags, Types: builder.tuple(types, count) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreatePointerType(
    builder: LLVMDIBuilderRef,
    pointee: Option<LLVMMetadataRef>,
    size: u64,
    align: u32,
    address_space: c_uint,
    name: *const c_char,
    name_len: usize,
) -> LLVMMetadataRef {
    node!(
        builder,
        DerivedType {
            Tag: tag::POINTER,
            Name: builder.string(name, name_len),
            BaseType: pointee,
            Size: size,
            Align: align,
            DwarfAddressSpace: address_space,
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateMemberPointerType(
    builder: LLVMDIBuilderRef,
    pointee: Option<LLVMMetadataRef>,
    class: Option<LLVMMetadataRef>,
    size: u64,
    align: u32,
    flags: LLVMDIFlags,
) -> LLVMMetadataRef {
    node!(
        builder,
        DerivedType {
            Tag: tag::POINTER_TO_MEMBER,
            BaseType: pointee,
            Size: size,
            Align: align,
            Flags: flags,
            ExtraData: class,
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateQualifiedType(
    builder: LLVMDIBuilderRef,
    tag: c_uint,
    ty: Option<LLVMMetadataRef>,
) -> LLVMMetadataRef {
    node!(builder, DerivedType { Tag: tag, BaseType: ty })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateReferenceType(
    builder: LLVMDIBuilderRef,
    tag: c_uint,
    ty: Option<LLVMMetadataRef>,
) -> LLVMMetadataRef {
    LLVMDIBuilderCreateQualifiedType(builder, tag, ty)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateTypedef(
    builder: LLVMDIBuilderRef,
    ty: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    scope: Option<LLVMMetadataRef>,
    align: u32,
) -> LLVMMetadataRef {
    node!(
        builder,
        DerivedType {
            Tag: tag::TYPEDEF,
            Name: builder.string(name, name_len),
            Scope: inner(scope),
            File: file,
            Line: line,
            BaseType: ty,
            Align: align,
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateSetType(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    size: u64,
    align: u32,
    base: Option<LLVMMetadataRef>,
) -> LLVMMetadataRef {
    node!(
        builder,
        DerivedType {
            Tag: tag::SET,
            Name: builder.string(name, name_len),
            Scope: inner(scope),
            File: file,
            Line: line,
            BaseType: base,
            Size: size,
            Align: align,
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateSubrangeType(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    line: c_uint,
    file: Option<LLVMMetadataRef>,
    size: u64,
    align: u32,
    flags: LLVMDIFlags,
    base: Option<LLVMMetadataRef>,
    lower: Option<LLVMMetadataRef>,
    upper: Option<LLVMMetadataRef>,
    stride: Option<LLVMMetadataRef>,
    bias: Option<LLVMMetadataRef>,
) -> LLVMMetadataRef {
    node!(
        builder,
        SubrangeType {
            Name: builder.string(name, name_len),
            Scope: scope,
            File: file,
            Line: line,
            Size: size,
            Align: align,
            Flags: flags,
            BaseType: base,
            LowerBound: lower,
            UpperBound: upper,
            Stride: stride,
            Bias: bias,
        }
    )
}

/// The type with these flags too, unless it has the first already.
fn with_flags(ty: Md, first: LLVMDIFlags, other: LLVMDIFlags) -> Md {
    let flags = ty.int(Field::Flags) as LLVMDIFlags;
    if flags & first != 0 { ty } else { ty.with(Field::Flags, (flags | first | other).into()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateArtificialType(
    _builder: LLVMDIBuilderRef,
    ty: LLVMMetadataRef,
) -> LLVMMetadataRef {
    with_flags(ty, LLVMDIFlagArtificial, 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateObjectPointerType(
    _builder: LLVMDIBuilderRef,
    ty: LLVMMetadataRef,
    is_implicit: LLVMBool,
) -> LLVMMetadataRef {
    with_flags(ty, LLVMDIFlagObjectPointer, if is_implicit != 0 { LLVMDIFlagArtificial } else { 0 })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateMemberType(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    size: u64,
    align: u32,
    offset: u64,
    flags: LLVMDIFlags,
    ty: Option<LLVMMetadataRef>,
) -> LLVMMetadataRef {
    node!(
        builder,
        DerivedType {
            Tag: tag::MEMBER,
            Name: builder.string(name, name_len),
            Scope: inner(scope),
            File: file,
            Line: line,
            BaseType: ty,
            Size: size,
            Align: align,
            Offset: offset,
            Flags: flags,
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateBitFieldMemberType(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    size: u64,
    offset: u64,
    storage_offset: u64,
    flags: LLVMDIFlags,
    ty: Option<LLVMMetadataRef>,
) -> LLVMMetadataRef {
    node!(
        builder,
        DerivedType {
            Tag: tag::MEMBER,
            Name: builder.string(name, name_len),
            Scope: inner(scope),
            File: file,
            Line: line,
            BaseType: ty,
            Size: size,
            Offset: offset,
            Flags: flags | LLVMDIFlagBitField,
            ExtraData: builder.module.context.int(64).number(storage_offset).as_metadata(),
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateStaticMemberType(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    ty: Option<LLVMMetadataRef>,
    flags: LLVMDIFlags,
    value: Option<LLVMValueRef>,
    align: u32,
) -> LLVMMetadataRef {
    node!(
        builder,
        DerivedType {
            Tag: tag::MEMBER,
            Name: builder.string(name, name_len),
            Scope: inner(scope),
            File: file,
            Line: line,
            BaseType: ty,
            Align: align,
            Flags: flags | LLVMDIFlagStaticMember,
            ExtraData: value.map(|value| value.as_metadata()),
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateInheritance(
    builder: LLVMDIBuilderRef,
    derived: Option<LLVMMetadataRef>,
    base: Option<LLVMMetadataRef>,
    offset: u64,
    pointer_offset: u32,
    flags: LLVMDIFlags,
) -> LLVMMetadataRef {
    node!(
        builder,
        DerivedType {
            Tag: tag::INHERITANCE,
            Scope: derived,
            BaseType: base,
            Offset: offset,
            Flags: flags,
            ExtraData: builder.module.context.int(32).number(pointer_offset.into()).as_metadata(),
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateObjCIVar(
    builder: LLVMDIBuilderRef,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    size: u64,
    align: u32,
    offset: u64,
    flags: LLVMDIFlags,
    ty: Option<LLVMMetadataRef>,
    property: Option<LLVMMetadataRef>,
) -> LLVMMetadataRef {
    node!(
        builder,
        DerivedType {
            Tag: tag::MEMBER,
            Name: builder.string(name, name_len),
            Scope: file,
            File: file,
            Line: line,
            BaseType: ty,
            Size: size,
            Align: align,
            Offset: offset,
            Flags: flags,
            ExtraData: property,
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateObjCProperty(
    builder: LLVMDIBuilderRef,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    getter: *const c_char,
    getter_len: usize,
    setter: *const c_char,
    setter_len: usize,
    attributes: c_uint,
    ty: Option<LLVMMetadataRef>,
) -> LLVMMetadataRef {
    node!(
        builder,
        ObjCProperty {
            Name: builder.string(name, name_len),
            File: file,
            Line: line,
            Getter: builder.string(getter, getter_len),
            Setter: builder.string(setter, setter_len),
            Attributes: attributes,
            Type: ty,
        }
    )
}

fn enumerator(builder: &DebugBuilder, name: Option<Md>, value: u128, is_unsigned: LLVMBool) -> Md {
    node!(
        builder,
        Enumerator { Name: name, Value: value as u64, HighBits: (value >> 64) as u64, IsUnsigned: is_unsigned != 0 }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateEnumerator(
    builder: LLVMDIBuilderRef,
    name: *const c_char,
    name_len: usize,
    value: i64,
    is_unsigned: LLVMBool,
) -> LLVMMetadataRef {
    let value = if is_unsigned != 0 { u128::from(value as u64) } else { i128::from(value) as u128 };
    enumerator(&builder, builder.string(name, name_len), value, is_unsigned)
}

/// Only the low 128 bits are kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateEnumeratorOfArbitraryPrecision(
    builder: LLVMDIBuilderRef,
    name: *const c_char,
    name_len: usize,
    bits: u64,
    words: *const u64,
    is_unsigned: LLVMBool,
) -> LLVMMetadataRef {
    let context = builder.module.context;
    let given = context.int(bits as u32).number_from_words(slice(words, bits.div_ceil(64)));
    let value = context.int(128).big_number(&if is_unsigned != 0 { given.unsigned() } else { given.signed() });
    enumerator(&builder, builder.string(name, name_len), value.low_bits(), is_unsigned)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateEnumerationType(
    mut builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    size: u64,
    align: u32,
    elements: *mut Option<LLVMMetadataRef>,
    count: c_uint,
    base: Option<LLVMMetadataRef>,
) -> LLVMMetadataRef {
    let ty = node!(
        builder,
        CompositeType {
            Tag: tag::ENUMERATION,
            Name: builder.string(name, name_len),
            Scope: inner(scope),
            File: file,
            Line: line,
            BaseType: base,
            Size: size,
            Align: align,
            Elements: builder.tuple(elements, count),
        }
    );
    builder.enums.push(ty);
    ty
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateStructType(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    size: u64,
    align: u32,
    flags: LLVMDIFlags,
    base: Option<LLVMMetadataRef>,
    elements: *mut Option<LLVMMetadataRef>,
    count: c_uint,
    language: c_uint,
    vtable_holder: Option<LLVMMetadataRef>,
    id: *const c_char,
    id_len: usize,
) -> LLVMMetadataRef {
    node!(
        builder,
        CompositeType {
            Tag: tag::STRUCTURE,
            Name: builder.string(name, name_len),
            Scope: inner(scope),
            File: file,
            Line: line,
            BaseType: base,
            Size: size,
            Align: align,
            Flags: flags,
            Elements: builder.tuple(elements, count),
            RuntimeLang: language,
            VtableHolder: vtable_holder,
            Identifier: builder.string(id, id_len),
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateClassType(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    size: u64,
    align: u32,
    offset: u64,
    flags: LLVMDIFlags,
    base: Option<LLVMMetadataRef>,
    elements: *mut Option<LLVMMetadataRef>,
    count: c_uint,
    vtable_holder: Option<LLVMMetadataRef>,
    template_params: Option<LLVMMetadataRef>,
    id: *const c_char,
    id_len: usize,
) -> LLVMMetadataRef {
    node!(
        builder,
        CompositeType {
            Tag: tag::CLASS,
            Name: builder.string(name, name_len),
            Scope: inner(scope),
            File: file,
            Line: line,
            BaseType: base,
            Size: size,
            Align: align,
            Offset: offset,
            Flags: flags,
            Elements: builder.tuple(elements, count),
            VtableHolder: vtable_holder,
            TemplateParams: template_params,
            Identifier: builder.string(id, id_len),
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateUnionType(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    size: u64,
    align: u32,
    flags: LLVMDIFlags,
    elements: *mut Option<LLVMMetadataRef>,
    count: c_uint,
    language: c_uint,
    id: *const c_char,
    id_len: usize,
) -> LLVMMetadataRef {
    node!(
        builder,
        CompositeType {
            Tag: tag::UNION,
            Name: builder.string(name, name_len),
            Scope: inner(scope),
            File: file,
            Line: line,
            Size: size,
            Align: align,
            Flags: flags,
            Elements: builder.tuple(elements, count),
            RuntimeLang: language,
            Identifier: builder.string(id, id_len),
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateForwardDecl(
    builder: LLVMDIBuilderRef,
    tag: c_uint,
    name: *const c_char,
    name_len: usize,
    scope: Option<LLVMMetadataRef>,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    language: c_uint,
    size: u64,
    align: u32,
    id: *const c_char,
    id_len: usize,
) -> LLVMMetadataRef {
    node!(
        builder,
        CompositeType {
            Tag: tag,
            Name: builder.string(name, name_len),
            Scope: inner(scope),
            File: file,
            Line: line,
            Size: size,
            Align: align,
            Flags: LLVMDIFlagFwdDecl,
            RuntimeLang: language,
            Identifier: builder.string(id, id_len),
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateReplaceableCompositeType(
    builder: LLVMDIBuilderRef,
    tag: c_uint,
    name: *const c_char,
    name_len: usize,
    scope: Option<LLVMMetadataRef>,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    language: c_uint,
    size: u64,
    align: u32,
    flags: LLVMDIFlags,
    id: *const c_char,
    id_len: usize,
) -> LLVMMetadataRef {
    node!(
        builder,
        Storage::Temporary,
        CompositeType {
            Tag: tag,
            Name: builder.string(name, name_len),
            Scope: inner(scope),
            File: file,
            Line: line,
            Size: size,
            Align: align,
            Flags: flags,
            RuntimeLang: language,
            Identifier: builder.string(id, id_len),
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMReplaceArrays(
    builder: LLVMDIBuilderRef,
    ty: *mut LLVMMetadataRef,
    elements: *mut Option<LLVMMetadataRef>,
    count: c_uint,
) {
    (*ty).set(Field::Elements, builder.tuple(elements, count));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderGetOrCreateSubrange(
    builder: LLVMDIBuilderRef,
    lower_bound: i64,
    count: i64,
) -> LLVMMetadataRef {
    node!(builder, Subrange { Count: count as u64, LowerBound: lower_bound as u64 })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateArrayType(
    builder: LLVMDIBuilderRef,
    size: u64,
    align: u32,
    element: Option<LLVMMetadataRef>,
    ranges: *mut Option<LLVMMetadataRef>,
    count: c_uint,
) -> LLVMMetadataRef {
    node!(
        builder,
        CompositeType {
            Tag: tag::ARRAY,
            BaseType: element,
            Size: size,
            Align: align,
            Elements: builder.tuple(ranges, count),
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateVectorType(
    builder: LLVMDIBuilderRef,
    size: u64,
    align: u32,
    element: Option<LLVMMetadataRef>,
    ranges: *mut Option<LLVMMetadataRef>,
    count: c_uint,
) -> LLVMMetadataRef {
    node!(
        builder,
        CompositeType {
            Tag: tag::ARRAY,
            BaseType: element,
            Size: size,
            Align: align,
            Flags: LLVMDIFlagVector,
            Elements: builder.tuple(ranges, count),
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateDynamicArrayType(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    line: c_uint,
    file: Option<LLVMMetadataRef>,
    size: u64,
    align: u32,
    element: Option<LLVMMetadataRef>,
    ranges: *mut Option<LLVMMetadataRef>,
    count: c_uint,
    data_location: Option<LLVMMetadataRef>,
    associated: Option<LLVMMetadataRef>,
    allocated: Option<LLVMMetadataRef>,
    rank: Option<LLVMMetadataRef>,
    bit_stride: Option<LLVMMetadataRef>,
) -> LLVMMetadataRef {
    node!(
        builder,
        CompositeType {
            Tag: tag::ARRAY,
            Name: builder.string(name, name_len),
            Scope: inner(scope),
            File: file,
            Line: line,
            BaseType: element,
            Size: size,
            Align: align,
            Elements: builder.tuple(ranges, count),
            DataLocation: data_location,
            Associated: associated,
            Allocated: allocated,
            Rank: rank,
            BitStride: bit_stride,
        }
    )
}

//! Units, files, namespaces, functions, blocks, imports and macros.

use limpid_ir::metadata::subprogram_flags::{DEFINITION, LOCAL, OPTIMIZED};

use super::*;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateCompileUnit(
    mut builder: LLVMDIBuilderRef,
    language: LLVMDWARFSourceLanguage,
    file: Option<LLVMMetadataRef>,
    producer: *const c_char,
    producer_len: usize,
    is_optimized: LLVMBool,
    flags: *const c_char,
    flags_len: usize,
    runtime_version: c_uint,
    split_name: *const c_char,
    split_name_len: usize,
    kind: LLVMDWARFEmissionKind,
    dwo_id: c_uint,
    splits_inlining: LLVMBool,
    is_for_profiling: LLVMBool,
    sysroot: *const c_char,
    sysroot_len: usize,
    sdk: *const c_char,
    sdk_len: usize,
) -> LLVMMetadataRef {
    let unit = node!(
        builder,
        Storage::Distinct,
        CompileUnit {
            Language: dwarf_language(language),
            File: file,
            Producer: builder.string(producer, producer_len),
            IsOptimized: is_optimized != 0,
            Flags: builder.string(flags, flags_len),
            RuntimeVersion: runtime_version,
            SplitDebugFilename: builder.string(split_name, split_name_len),
            EmissionKind: kind,
            DwoId: dwo_id,
            SplitDebugInlining: splits_inlining != 0,
            DebugInfoForProfiling: is_for_profiling != 0,
            Sysroot: builder.string(sysroot, sysroot_len),
            Sdk: builder.string(sdk, sdk_len),
        }
    );
    builder.module.named(b"llvm.dbg.cu").push(unit);
    builder.unit = Some(unit);
    unit
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateFile(
    builder: LLVMDIBuilderRef,
    name: *const c_char,
    name_len: usize,
    directory: *const c_char,
    directory_len: usize,
) -> LLVMMetadataRef {
    node!(
        builder,
        File { Filename: builder.string(name, name_len), Directory: builder.string(directory, directory_len) }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateFileWithChecksum(
    builder: LLVMDIBuilderRef,
    name: *const c_char,
    name_len: usize,
    directory: *const c_char,
    directory_len: usize,
    kind: LLVMChecksumKind,
    checksum: *const c_char,
    checksum_len: usize,
    source: *const c_char,
    source_len: usize,
) -> LLVMMetadataRef {
    node!(
        builder,
        File {
            Filename: builder.string(name, name_len),
            Directory: builder.string(directory, directory_len),
            ChecksumKind: kind + 1,
            Checksum: builder.string(checksum, checksum_len),
            Source: builder.string(source, source_len),
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateModule(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    macros: *const c_char,
    macros_len: usize,
    include_path: *const c_char,
    include_path_len: usize,
    notes: *const c_char,
    notes_len: usize,
) -> LLVMMetadataRef {
    node!(
        builder,
        Module {
            Scope: inner(scope),
            Name: builder.string(name, name_len),
            ConfigMacros: builder.string(macros, macros_len),
            IncludePath: builder.string(include_path, include_path_len),
            ApiNotes: builder.string(notes, notes_len),
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateNameSpace(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    name: *const c_char,
    name_len: usize,
    exports_symbols: LLVMBool,
) -> LLVMMetadataRef {
    node!(
        builder,
        Namespace { Scope: inner(scope), Name: builder.string(name, name_len), ExportSymbols: exports_symbols != 0 }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateFunction(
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
    is_definition: LLVMBool,
    scope_line: c_uint,
    flags: LLVMDIFlags,
    is_optimized: LLVMBool,
) -> LLVMMetadataRef {
    let given = [(is_local, LOCAL), (is_definition, DEFINITION), (is_optimized, OPTIMIZED)];
    let own_flags: u64 = given.iter().filter(|flag| flag.0 != 0).map(|flag| flag.1).sum();
    let (storage, unit) = if is_definition != 0 { (Storage::Distinct, builder.unit) } else { (Storage::Uniqued, None) };
    node!(
        builder,
        storage,
        Subprogram {
            Scope: inner(scope),
            Name: builder.string(name, name_len),
            LinkageName: builder.string(linkage_name, linkage_name_len),
            File: file,
            Line: line,
            Type: ty,
            ScopeLine: scope_line,
            Flags: flags,
            SpFlags: own_flags,
            Unit: unit,
        }
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateLexicalBlock(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    column: c_uint,
) -> LLVMMetadataRef {
    let column = if column > u16::MAX.into() { 0 } else { column };
    node!(builder, Storage::Distinct, LexicalBlock { Scope: inner(scope), File: file, Line: line, Column: column })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateLexicalBlockFile(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    file: Option<LLVMMetadataRef>,
    discriminator: c_uint,
) -> LLVMMetadataRef {
    node!(builder, LexicalBlockFile { Scope: scope, File: file, Discriminator: discriminator })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateImportedModuleFromNamespace(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    namespace: Option<LLVMMetadataRef>,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
) -> LLVMMetadataRef {
    LLVMDIBuilderCreateImportedModuleFromModule(builder, scope, namespace, file, line, std::ptr::null_mut(), 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateImportedModuleFromAlias(
    builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    alias: Option<LLVMMetadataRef>,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    elements: *mut Option<LLVMMetadataRef>,
    count: c_uint,
) -> LLVMMetadataRef {
    LLVMDIBuilderCreateImportedModuleFromModule(builder, scope, alias, file, line, elements, count)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateImportedModuleFromModule(
    mut builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    module: Option<LLVMMetadataRef>,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    elements: *mut Option<LLVMMetadataRef>,
    count: c_uint,
) -> LLVMMetadataRef {
    let import = node!(
        builder,
        ImportedEntity {
            Tag: tag::IMPORTED_MODULE,
            Scope: scope,
            Entity: module,
            File: file,
            Line: line,
            Elements: (count > 0).then(|| builder.tuple(elements, count)),
        }
    );
    builder.import(import);
    import
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateImportedDeclaration(
    mut builder: LLVMDIBuilderRef,
    scope: Option<LLVMMetadataRef>,
    declaration: Option<LLVMMetadataRef>,
    file: Option<LLVMMetadataRef>,
    line: c_uint,
    name: *const c_char,
    name_len: usize,
    elements: *mut Option<LLVMMetadataRef>,
    count: c_uint,
) -> LLVMMetadataRef {
    let import = node!(
        builder,
        ImportedEntity {
            Tag: tag::IMPORTED_DECLARATION,
            Name: builder.string(name, name_len),
            Scope: scope,
            Entity: declaration,
            File: file,
            Line: line,
            Elements: (count > 0).then(|| builder.tuple(elements, count)),
        }
    );
    builder.import(import);
    import
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateMacro(
    mut builder: LLVMDIBuilderRef,
    parent: Option<LLVMMetadataRef>,
    line: c_uint,
    kind: LLVMDWARFMacinfoRecordType,
    name: *const c_char,
    name_len: usize,
    value: *const c_char,
    value_len: usize,
) -> LLVMMetadataRef {
    let node = node!(
        builder,
        Macro { Type: kind, Line: line, Name: builder.string(name, name_len), Value: builder.string(value, value_len) }
    );
    builder.macros_of(parent).push(node);
    node
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDIBuilderCreateTempMacroFile(
    mut builder: LLVMDIBuilderRef,
    parent: Option<LLVMMetadataRef>,
    line: c_uint,
    file: Option<LLVMMetadataRef>,
) -> LLVMMetadataRef {
    let node = node!(builder, Storage::Temporary, MacroFile { Line: line, File: file });
    builder.macros_of(parent).push(node);
    builder.macros_of(Some(node));
    node
}

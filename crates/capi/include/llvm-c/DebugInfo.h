/* LLVM 22's DebugInfo.h, as limpid implements it. `cargo xtask headers` writes this file. */

#ifndef LLVM_C_DEBUGINFO_H
#define LLVM_C_DEBUGINFO_H

#include "llvm-c/Types.h"

LLVM_C_EXTERN_C_BEGIN

typedef enum {
  LLVMDIFlagZero = 0,
  LLVMDIFlagPrivate = 1,
  LLVMDIFlagProtected = 2,
  LLVMDIFlagPublic = 3,
  LLVMDIFlagFwdDecl = 4,
  LLVMDIFlagAppleBlock = 8,
  LLVMDIFlagReservedBit4 = 16,
  LLVMDIFlagVirtual = 32,
  LLVMDIFlagArtificial = 64,
  LLVMDIFlagExplicit = 128,
  LLVMDIFlagPrototyped = 0x100,
  LLVMDIFlagObjcClassComplete = 0x200,
  LLVMDIFlagObjectPointer = 0x400,
  LLVMDIFlagVector = 0x800,
  LLVMDIFlagStaticMember = 0x1000,
  LLVMDIFlagLValueReference = 0x2000,
  LLVMDIFlagRValueReference = 0x4000,
  LLVMDIFlagReserved = 0x8000,
  LLVMDIFlagSingleInheritance = 0x10000,
  LLVMDIFlagMultipleInheritance = 0x20000,
  LLVMDIFlagVirtualInheritance = 0x30000,
  LLVMDIFlagIntroducedVirtual = 0x40000,
  LLVMDIFlagBitField = 0x80000,
  LLVMDIFlagNoReturn = 0x100000,
  LLVMDIFlagTypePassByValue = 0x400000,
  LLVMDIFlagTypePassByReference = 0x800000,
  LLVMDIFlagEnumClass = 0x1000000,
  LLVMDIFlagFixedEnum = 0x1000000,
  LLVMDIFlagThunk = 0x2000000,
  LLVMDIFlagNonTrivial = 0x4000000,
  LLVMDIFlagBigEndian = 0x8000000,
  LLVMDIFlagLittleEndian = 0x10000000,
  LLVMDIFlagIndirectVirtualBase = 36,
  LLVMDIFlagAccessibility = 3,
  LLVMDIFlagPtrToMemberRep = 0x30000
} LLVMDIFlags;

typedef enum {
  LLVMDWARFSourceLanguageC89 = 0,
  LLVMDWARFSourceLanguageC = 1,
  LLVMDWARFSourceLanguageAda83 = 2,
  LLVMDWARFSourceLanguageC_plus_plus = 3,
  LLVMDWARFSourceLanguageCobol74 = 4,
  LLVMDWARFSourceLanguageCobol85 = 5,
  LLVMDWARFSourceLanguageFortran77 = 6,
  LLVMDWARFSourceLanguageFortran90 = 7,
  LLVMDWARFSourceLanguagePascal83 = 8,
  LLVMDWARFSourceLanguageModula2 = 9,
  LLVMDWARFSourceLanguageJava = 10,
  LLVMDWARFSourceLanguageC99 = 11,
  LLVMDWARFSourceLanguageAda95 = 12,
  LLVMDWARFSourceLanguageFortran95 = 13,
  LLVMDWARFSourceLanguagePLI = 14,
  LLVMDWARFSourceLanguageObjC = 15,
  LLVMDWARFSourceLanguageObjC_plus_plus = 16,
  LLVMDWARFSourceLanguageUPC = 17,
  LLVMDWARFSourceLanguageD = 18,
  LLVMDWARFSourceLanguagePython = 19,
  LLVMDWARFSourceLanguageOpenCL = 20,
  LLVMDWARFSourceLanguageGo = 21,
  LLVMDWARFSourceLanguageModula3 = 22,
  LLVMDWARFSourceLanguageHaskell = 23,
  LLVMDWARFSourceLanguageC_plus_plus_03 = 24,
  LLVMDWARFSourceLanguageC_plus_plus_11 = 25,
  LLVMDWARFSourceLanguageOCaml = 26,
  LLVMDWARFSourceLanguageRust = 27,
  LLVMDWARFSourceLanguageC11 = 28,
  LLVMDWARFSourceLanguageSwift = 29,
  LLVMDWARFSourceLanguageJulia = 30,
  LLVMDWARFSourceLanguageDylan = 31,
  LLVMDWARFSourceLanguageC_plus_plus_14 = 32,
  LLVMDWARFSourceLanguageFortran03 = 33,
  LLVMDWARFSourceLanguageFortran08 = 34,
  LLVMDWARFSourceLanguageRenderScript = 35,
  LLVMDWARFSourceLanguageBLISS = 36,
  LLVMDWARFSourceLanguageKotlin = 37,
  LLVMDWARFSourceLanguageZig = 38,
  LLVMDWARFSourceLanguageCrystal = 39,
  LLVMDWARFSourceLanguageC_plus_plus_17 = 40,
  LLVMDWARFSourceLanguageC_plus_plus_20 = 41,
  LLVMDWARFSourceLanguageC17 = 42,
  LLVMDWARFSourceLanguageFortran18 = 43,
  LLVMDWARFSourceLanguageAda2005 = 44,
  LLVMDWARFSourceLanguageAda2012 = 45,
  LLVMDWARFSourceLanguageHIP = 46,
  LLVMDWARFSourceLanguageAssembly = 47,
  LLVMDWARFSourceLanguageC_sharp = 48,
  LLVMDWARFSourceLanguageMojo = 49,
  LLVMDWARFSourceLanguageGLSL = 50,
  LLVMDWARFSourceLanguageGLSL_ES = 51,
  LLVMDWARFSourceLanguageHLSL = 52,
  LLVMDWARFSourceLanguageOpenCL_CPP = 53,
  LLVMDWARFSourceLanguageCPP_for_OpenCL = 54,
  LLVMDWARFSourceLanguageSYCL = 55,
  LLVMDWARFSourceLanguageRuby = 56,
  LLVMDWARFSourceLanguageMove = 57,
  LLVMDWARFSourceLanguageHylo = 58,
  LLVMDWARFSourceLanguageMetal = 59,
  LLVMDWARFSourceLanguageMips_Assembler = 60,
  LLVMDWARFSourceLanguageGOOGLE_RenderScript = 61,
  LLVMDWARFSourceLanguageBORLAND_Delphi = 62
} LLVMDWARFSourceLanguage;

typedef enum {
  LLVMDWARFEmissionNone = 0,
  LLVMDWARFEmissionFull = 1,
  LLVMDWARFEmissionLineTablesOnly = 2
} LLVMDWARFEmissionKind;

enum {
  LLVMMDStringMetadataKind = 0,
  LLVMConstantAsMetadataMetadataKind = 1,
  LLVMLocalAsMetadataMetadataKind = 2,
  LLVMDistinctMDOperandPlaceholderMetadataKind = 3,
  LLVMMDTupleMetadataKind = 4,
  LLVMDILocationMetadataKind = 5,
  LLVMDIExpressionMetadataKind = 6,
  LLVMDIGlobalVariableExpressionMetadataKind = 7,
  LLVMGenericDINodeMetadataKind = 8,
  LLVMDISubrangeMetadataKind = 9,
  LLVMDIEnumeratorMetadataKind = 10,
  LLVMDIBasicTypeMetadataKind = 11,
  LLVMDIDerivedTypeMetadataKind = 12,
  LLVMDICompositeTypeMetadataKind = 13,
  LLVMDISubroutineTypeMetadataKind = 14,
  LLVMDIFileMetadataKind = 15,
  LLVMDICompileUnitMetadataKind = 16,
  LLVMDISubprogramMetadataKind = 17,
  LLVMDILexicalBlockMetadataKind = 18,
  LLVMDILexicalBlockFileMetadataKind = 19,
  LLVMDINamespaceMetadataKind = 20,
  LLVMDIModuleMetadataKind = 21,
  LLVMDITemplateTypeParameterMetadataKind = 22,
  LLVMDITemplateValueParameterMetadataKind = 23,
  LLVMDIGlobalVariableMetadataKind = 24,
  LLVMDILocalVariableMetadataKind = 25,
  LLVMDILabelMetadataKind = 26,
  LLVMDIObjCPropertyMetadataKind = 27,
  LLVMDIImportedEntityMetadataKind = 28,
  LLVMDIMacroMetadataKind = 29,
  LLVMDIMacroFileMetadataKind = 30,
  LLVMDICommonBlockMetadataKind = 31,
  LLVMDIStringTypeMetadataKind = 32,
  LLVMDIGenericSubrangeMetadataKind = 33,
  LLVMDIArgListMetadataKind = 34,
  LLVMDIAssignIDMetadataKind = 35,
  LLVMDISubrangeTypeMetadataKind = 36,
  LLVMDIFixedPointTypeMetadataKind = 37
};
typedef unsigned LLVMMetadataKind;

typedef enum {
  CSK_MD5 = 0,
  CSK_SHA1 = 1,
  CSK_SHA256 = 2
} LLVMChecksumKind;

typedef enum {
  LLVMDWARFMacinfoRecordTypeDefine = 1,
  LLVMDWARFMacinfoRecordTypeMacro = 2,
  LLVMDWARFMacinfoRecordTypeStartFile = 3,
  LLVMDWARFMacinfoRecordTypeEndFile = 4,
  LLVMDWARFMacinfoRecordTypeVendorExt = 255
} LLVMDWARFMacinfoRecordType;

typedef unsigned LLVMDWARFTypeEncoding;
LLVM_C_ABI unsigned LLVMDILocationGetLine(LLVMMetadataRef Node);
LLVM_C_ABI unsigned LLVMDILocationGetColumn(LLVMMetadataRef Node);
LLVM_C_ABI unsigned LLVMDITypeGetLine(LLVMMetadataRef Node);
LLVM_C_ABI unsigned LLVMDIVariableGetLine(LLVMMetadataRef Node);
LLVM_C_ABI unsigned LLVMDISubprogramGetLine(LLVMMetadataRef Node);
LLVM_C_ABI LLVMMetadataRef LLVMDILocationGetScope(LLVMMetadataRef Node);
LLVM_C_ABI LLVMMetadataRef LLVMDILocationGetInlinedAt(LLVMMetadataRef Node);
LLVM_C_ABI LLVMMetadataRef LLVMDIScopeGetFile(LLVMMetadataRef Node);
LLVM_C_ABI LLVMMetadataRef LLVMDIVariableGetFile(LLVMMetadataRef Node);
LLVM_C_ABI LLVMMetadataRef LLVMDIVariableGetScope(LLVMMetadataRef Node);
LLVM_C_ABI LLVMMetadataRef LLVMDIGlobalVariableExpressionGetVariable(LLVMMetadataRef Node);
LLVM_C_ABI LLVMMetadataRef LLVMDIGlobalVariableExpressionGetExpression(LLVMMetadataRef Node);
LLVM_C_ABI const char *LLVMDIFileGetDirectory(LLVMMetadataRef File, unsigned *OutLen);
LLVM_C_ABI const char *LLVMDIFileGetFilename(LLVMMetadataRef File, unsigned *OutLen);
LLVM_C_ABI const char *LLVMDIFileGetSource(LLVMMetadataRef File, unsigned *OutLen);
LLVM_C_ABI const char *LLVMDITypeGetName(LLVMMetadataRef Ty, size_t *OutLen);
LLVM_C_ABI uint64_t LLVMDITypeGetSizeInBits(LLVMMetadataRef Ty);
LLVM_C_ABI uint64_t LLVMDITypeGetOffsetInBits(LLVMMetadataRef Ty);
LLVM_C_ABI uint32_t LLVMDITypeGetAlignInBits(LLVMMetadataRef Ty);
LLVM_C_ABI LLVMDIFlags LLVMDITypeGetFlags(LLVMMetadataRef Ty);
LLVM_C_ABI uint16_t LLVMGetDINodeTag(LLVMMetadataRef Node);
LLVM_C_ABI LLVMMetadataKind LLVMGetMetadataKind(LLVMMetadataRef Node);
LLVM_C_ABI unsigned LLVMDebugMetadataVersion(void);
LLVM_C_ABI unsigned LLVMGetModuleDebugMetadataVersion(LLVMModuleRef Module);
LLVM_C_ABI LLVMBool LLVMStripModuleDebugInfo(LLVMModuleRef Module);
LLVM_C_ABI LLVMDIBuilderRef LLVMCreateDIBuilder(LLVMModuleRef Module);
LLVM_C_ABI LLVMDIBuilderRef LLVMCreateDIBuilderDisallowUnresolved(LLVMModuleRef Module);
LLVM_C_ABI void LLVMDisposeDIBuilder(LLVMDIBuilderRef Builder);
LLVM_C_ABI void LLVMDIBuilderFinalize(LLVMDIBuilderRef Builder);
LLVM_C_ABI void LLVMDIBuilderFinalizeSubprogram(LLVMDIBuilderRef Builder, LLVMMetadataRef Subprogram);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderGetOrCreateArray(LLVMDIBuilderRef Builder, LLVMMetadataRef *Elements,
    size_t Count);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderGetOrCreateTypeArray(LLVMDIBuilderRef Builder, LLVMMetadataRef *Types,
    size_t Count);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateDebugLocation(LLVMContextRef Context, unsigned Line, unsigned Column,
    LLVMMetadataRef Scope, LLVMMetadataRef InlinedAt);
LLVM_C_ABI LLVMMetadataRef LLVMTemporaryMDNode(LLVMContextRef Context, LLVMMetadataRef *Elements, size_t Count);

/* Does nothing: the node goes with its context. */
LLVM_C_ABI void LLVMDisposeTemporaryMDNode(LLVMMetadataRef Node);

LLVM_C_ABI void LLVMMetadataReplaceAllUsesWith(LLVMMetadataRef Temporary, LLVMMetadataRef Replacement);
LLVM_C_ABI LLVMMetadataRef LLVMGetSubprogram(LLVMValueRef Function);
LLVM_C_ABI void LLVMSetSubprogram(LLVMValueRef Function, LLVMMetadataRef Subprogram);
LLVM_C_ABI void LLVMDISubprogramReplaceType(LLVMMetadataRef Subprogram, LLVMMetadataRef Ty);
LLVM_C_ABI LLVMMetadataRef LLVMInstructionGetDebugLoc(LLVMValueRef Inst);
LLVM_C_ABI void LLVMInstructionSetDebugLoc(LLVMValueRef Inst, LLVMMetadataRef Location);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateCompileUnit(LLVMDIBuilderRef Builder, LLVMDWARFSourceLanguage Language,
    LLVMMetadataRef File, const char *Producer, size_t ProducerLen, LLVMBool IsOptimized, const char *Flags,
    size_t FlagsLen, unsigned RuntimeVersion, const char *SplitName, size_t SplitNameLen, LLVMDWARFEmissionKind Kind,
    unsigned DwoId, LLVMBool SplitsInlining, LLVMBool IsForProfiling, const char *Sysroot, size_t SysrootLen,
    const char *Sdk, size_t SdkLen);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateFile(LLVMDIBuilderRef Builder, const char *Name, size_t NameLen,
    const char *Directory, size_t DirectoryLen);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateFileWithChecksum(LLVMDIBuilderRef Builder, const char *Name,
    size_t NameLen, const char *Directory, size_t DirectoryLen, LLVMChecksumKind Kind, const char *Checksum,
    size_t ChecksumLen, const char *Source, size_t SourceLen);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateModule(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope, const char *Name,
    size_t NameLen, const char *Macros, size_t MacrosLen, const char *IncludePath, size_t IncludePathLen,
    const char *Notes, size_t NotesLen);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateNameSpace(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, LLVMBool ExportsSymbols);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateFunction(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, const char *LinkageName, size_t LinkageNameLen, LLVMMetadataRef File,
    unsigned Line, LLVMMetadataRef Ty, LLVMBool IsLocal, LLVMBool IsDefinition, unsigned ScopeLine, LLVMDIFlags Flags,
    LLVMBool IsOptimized);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateLexicalBlock(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    LLVMMetadataRef File, unsigned Line, unsigned Column);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateLexicalBlockFile(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    LLVMMetadataRef File, unsigned Discriminator);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateImportedModuleFromNamespace(LLVMDIBuilderRef Builder,
    LLVMMetadataRef Scope, LLVMMetadataRef Namespace, LLVMMetadataRef File, unsigned Line);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateImportedModuleFromAlias(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    LLVMMetadataRef Alias, LLVMMetadataRef File, unsigned Line, LLVMMetadataRef *Elements, unsigned Count);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateImportedModuleFromModule(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    LLVMMetadataRef Module, LLVMMetadataRef File, unsigned Line, LLVMMetadataRef *Elements, unsigned Count);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateImportedDeclaration(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    LLVMMetadataRef Declaration, LLVMMetadataRef File, unsigned Line, const char *Name, size_t NameLen,
    LLVMMetadataRef *Elements, unsigned Count);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateMacro(LLVMDIBuilderRef Builder, LLVMMetadataRef Parent, unsigned Line,
    LLVMDWARFMacinfoRecordType Kind, const char *Name, size_t NameLen, const char *Value, size_t ValueLen);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateTempMacroFile(LLVMDIBuilderRef Builder, LLVMMetadataRef Parent,
    unsigned Line, LLVMMetadataRef File);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateBasicType(LLVMDIBuilderRef Builder, const char *Name, size_t NameLen,
    uint64_t Size, LLVMDWARFTypeEncoding Encoding, LLVMDIFlags Flags);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateUnspecifiedType(LLVMDIBuilderRef Builder, const char *Name,
    size_t NameLen);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateNullPtrType(LLVMDIBuilderRef Builder);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateSubroutineType(LLVMDIBuilderRef Builder, LLVMMetadataRef File,
    LLVMMetadataRef *Types, unsigned Count, LLVMDIFlags Flags);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreatePointerType(LLVMDIBuilderRef Builder, LLVMMetadataRef Pointee,
    uint64_t Size, uint32_t Align, unsigned AddressSpace, const char *Name, size_t NameLen);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateMemberPointerType(LLVMDIBuilderRef Builder, LLVMMetadataRef Pointee,
    LLVMMetadataRef Class, uint64_t Size, uint32_t Align, LLVMDIFlags Flags);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateQualifiedType(LLVMDIBuilderRef Builder, unsigned Tag, LLVMMetadataRef Ty);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateReferenceType(LLVMDIBuilderRef Builder, unsigned Tag, LLVMMetadataRef Ty);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateTypedef(LLVMDIBuilderRef Builder, LLVMMetadataRef Ty, const char *Name,
    size_t NameLen, LLVMMetadataRef File, unsigned Line, LLVMMetadataRef Scope, uint32_t Align);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateSetType(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, LLVMMetadataRef File, unsigned Line, uint64_t Size, uint32_t Align,
    LLVMMetadataRef Base);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateSubrangeType(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, unsigned Line, LLVMMetadataRef File, uint64_t Size, uint32_t Align,
    LLVMDIFlags Flags, LLVMMetadataRef Base, LLVMMetadataRef Lower, LLVMMetadataRef Upper, LLVMMetadataRef Stride,
    LLVMMetadataRef Bias);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateArtificialType(LLVMDIBuilderRef Builder, LLVMMetadataRef Ty);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateObjectPointerType(LLVMDIBuilderRef Builder, LLVMMetadataRef Ty,
    LLVMBool IsImplicit);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateMemberType(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, LLVMMetadataRef File, unsigned Line, uint64_t Size, uint32_t Align,
    uint64_t Offset, LLVMDIFlags Flags, LLVMMetadataRef Ty);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateBitFieldMemberType(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, LLVMMetadataRef File, unsigned Line, uint64_t Size, uint64_t Offset,
    uint64_t StorageOffset, LLVMDIFlags Flags, LLVMMetadataRef Ty);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateStaticMemberType(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, LLVMMetadataRef File, unsigned Line, LLVMMetadataRef Ty, LLVMDIFlags Flags,
    LLVMValueRef Value, uint32_t Align);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateInheritance(LLVMDIBuilderRef Builder, LLVMMetadataRef Derived,
    LLVMMetadataRef Base, uint64_t Offset, uint32_t PointerOffset, LLVMDIFlags Flags);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateObjCIVar(LLVMDIBuilderRef Builder, const char *Name, size_t NameLen,
    LLVMMetadataRef File, unsigned Line, uint64_t Size, uint32_t Align, uint64_t Offset, LLVMDIFlags Flags,
    LLVMMetadataRef Ty, LLVMMetadataRef Property);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateObjCProperty(LLVMDIBuilderRef Builder, const char *Name, size_t NameLen,
    LLVMMetadataRef File, unsigned Line, const char *Getter, size_t GetterLen, const char *Setter, size_t SetterLen,
    unsigned Attributes, LLVMMetadataRef Ty);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateEnumerator(LLVMDIBuilderRef Builder, const char *Name, size_t NameLen,
    int64_t Value, LLVMBool IsUnsigned);

/* Only the low 128 bits are kept. */
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateEnumeratorOfArbitraryPrecision(LLVMDIBuilderRef Builder,
    const char *Name, size_t NameLen, uint64_t Bits, const uint64_t *Words, LLVMBool IsUnsigned);

LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateEnumerationType(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, LLVMMetadataRef File, unsigned Line, uint64_t Size, uint32_t Align,
    LLVMMetadataRef *Elements, unsigned Count, LLVMMetadataRef Base);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateStructType(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, LLVMMetadataRef File, unsigned Line, uint64_t Size, uint32_t Align,
    LLVMDIFlags Flags, LLVMMetadataRef Base, LLVMMetadataRef *Elements, unsigned Count, unsigned Language,
    LLVMMetadataRef VtableHolder, const char *Id, size_t IdLen);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateClassType(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, LLVMMetadataRef File, unsigned Line, uint64_t Size, uint32_t Align,
    uint64_t Offset, LLVMDIFlags Flags, LLVMMetadataRef Base, LLVMMetadataRef *Elements, unsigned Count,
    LLVMMetadataRef VtableHolder, LLVMMetadataRef TemplateParams, const char *Id, size_t IdLen);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateUnionType(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, LLVMMetadataRef File, unsigned Line, uint64_t Size, uint32_t Align,
    LLVMDIFlags Flags, LLVMMetadataRef *Elements, unsigned Count, unsigned Language, const char *Id, size_t IdLen);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateForwardDecl(LLVMDIBuilderRef Builder, unsigned Tag, const char *Name,
    size_t NameLen, LLVMMetadataRef Scope, LLVMMetadataRef File, unsigned Line, unsigned Language, uint64_t Size,
    uint32_t Align, const char *Id, size_t IdLen);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateReplaceableCompositeType(LLVMDIBuilderRef Builder, unsigned Tag,
    const char *Name, size_t NameLen, LLVMMetadataRef Scope, LLVMMetadataRef File, unsigned Line, unsigned Language,
    uint64_t Size, uint32_t Align, LLVMDIFlags Flags, const char *Id, size_t IdLen);
LLVM_C_ABI void LLVMReplaceArrays(LLVMDIBuilderRef Builder, LLVMMetadataRef *Ty, LLVMMetadataRef *Elements,
    unsigned Count);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderGetOrCreateSubrange(LLVMDIBuilderRef Builder, int64_t LowerBound,
    int64_t Count);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateArrayType(LLVMDIBuilderRef Builder, uint64_t Size, uint32_t Align,
    LLVMMetadataRef Element, LLVMMetadataRef *Ranges, unsigned Count);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateVectorType(LLVMDIBuilderRef Builder, uint64_t Size, uint32_t Align,
    LLVMMetadataRef Element, LLVMMetadataRef *Ranges, unsigned Count);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateDynamicArrayType(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, unsigned Line, LLVMMetadataRef File, uint64_t Size, uint32_t Align,
    LLVMMetadataRef Element, LLVMMetadataRef *Ranges, unsigned Count, LLVMMetadataRef DataLocation,
    LLVMMetadataRef Associated, LLVMMetadataRef Allocated, LLVMMetadataRef Rank, LLVMMetadataRef BitStride);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateExpression(LLVMDIBuilderRef Builder, uint64_t *Operations, size_t Count);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateConstantValueExpression(LLVMDIBuilderRef Builder, uint64_t Value);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateGlobalVariableExpression(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, const char *LinkageName, size_t LinkageNameLen, LLVMMetadataRef File,
    unsigned Line, LLVMMetadataRef Ty, LLVMBool IsLocal, LLVMMetadataRef Expression, LLVMMetadataRef Declaration,
    uint32_t Align);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateTempGlobalVariableFwdDecl(LLVMDIBuilderRef Builder,
    LLVMMetadataRef Scope, const char *Name, size_t NameLen, const char *LinkageName, size_t LinkageNameLen,
    LLVMMetadataRef File, unsigned Line, LLVMMetadataRef Ty, LLVMBool IsLocal, LLVMMetadataRef Declaration,
    uint32_t Align);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateAutoVariable(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, LLVMMetadataRef File, unsigned Line, LLVMMetadataRef Ty, LLVMBool IsKept,
    LLVMDIFlags Flags, uint32_t Align);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateParameterVariable(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope,
    const char *Name, size_t NameLen, unsigned Number, LLVMMetadataRef File, unsigned Line, LLVMMetadataRef Ty,
    LLVMBool IsKept, LLVMDIFlags Flags);
LLVM_C_ABI LLVMMetadataRef LLVMDIBuilderCreateLabel(LLVMDIBuilderRef Builder, LLVMMetadataRef Scope, const char *Name,
    size_t NameLen, LLVMMetadataRef File, unsigned Line, LLVMBool IsKept);
LLVM_C_ABI LLVMDbgRecordRef LLVMDIBuilderInsertDeclareRecordBefore(LLVMDIBuilderRef Builder, LLVMValueRef Address,
    LLVMMetadataRef Variable, LLVMMetadataRef Expression, LLVMMetadataRef Location, LLVMValueRef Inst);
LLVM_C_ABI LLVMDbgRecordRef LLVMDIBuilderInsertDeclareRecordAtEnd(LLVMDIBuilderRef Builder, LLVMValueRef Address,
    LLVMMetadataRef Variable, LLVMMetadataRef Expression, LLVMMetadataRef Location, LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMDbgRecordRef LLVMDIBuilderInsertDbgValueRecordBefore(LLVMDIBuilderRef Builder, LLVMValueRef Value,
    LLVMMetadataRef Variable, LLVMMetadataRef Expression, LLVMMetadataRef Location, LLVMValueRef Inst);
LLVM_C_ABI LLVMDbgRecordRef LLVMDIBuilderInsertDbgValueRecordAtEnd(LLVMDIBuilderRef Builder, LLVMValueRef Value,
    LLVMMetadataRef Variable, LLVMMetadataRef Expression, LLVMMetadataRef Location, LLVMBasicBlockRef Block);
LLVM_C_ABI LLVMDbgRecordRef LLVMDIBuilderInsertLabelBefore(LLVMDIBuilderRef Builder, LLVMMetadataRef Label,
    LLVMMetadataRef Location, LLVMValueRef Inst);
LLVM_C_ABI LLVMDbgRecordRef LLVMDIBuilderInsertLabelAtEnd(LLVMDIBuilderRef Builder, LLVMMetadataRef Label,
    LLVMMetadataRef Location, LLVMBasicBlockRef Block);

LLVM_C_EXTERN_C_END

#endif

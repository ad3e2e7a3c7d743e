//! The enumerations, and DWARF's numbers.

c_enum! {
    LLVMDIFlags {
        LLVMDIFlagZero = 0, LLVMDIFlagPrivate = 1, LLVMDIFlagProtected = 2, LLVMDIFlagPublic = 3, LLVMDIFlagFwdDecl = 4,
        LLVMDIFlagAppleBlock = 8, LLVMDIFlagReservedBit4 = 16, LLVMDIFlagVirtual = 32, LLVMDIFlagArtificial = 64,
        LLVMDIFlagExplicit = 128, LLVMDIFlagPrototyped = 0x100, LLVMDIFlagObjcClassComplete = 0x200,
        LLVMDIFlagObjectPointer = 0x400, LLVMDIFlagVector = 0x800, LLVMDIFlagStaticMember = 0x1000,
        LLVMDIFlagLValueReference = 0x2000, LLVMDIFlagRValueReference = 0x4000, LLVMDIFlagReserved = 0x8000,
        LLVMDIFlagSingleInheritance = 0x10000, LLVMDIFlagMultipleInheritance = 0x20000,
        LLVMDIFlagVirtualInheritance = 0x30000, LLVMDIFlagIntroducedVirtual = 0x40000, LLVMDIFlagBitField = 0x80000,
        LLVMDIFlagNoReturn = 0x100000, LLVMDIFlagTypePassByValue = 0x400000, LLVMDIFlagTypePassByReference = 0x800000,
        LLVMDIFlagEnumClass = 0x1000000, LLVMDIFlagFixedEnum = 0x1000000, LLVMDIFlagThunk = 0x2000000,
        LLVMDIFlagNonTrivial = 0x4000000, LLVMDIFlagBigEndian = 0x8000000, LLVMDIFlagLittleEndian = 0x10000000,
        LLVMDIFlagIndirectVirtualBase = 36, LLVMDIFlagAccessibility = 3, LLVMDIFlagPtrToMemberRep = 0x30000,
    }
}

c_enum! {
    LLVMDWARFSourceLanguage {
        LLVMDWARFSourceLanguageC89 = 0, LLVMDWARFSourceLanguageC = 1, LLVMDWARFSourceLanguageAda83 = 2,
        LLVMDWARFSourceLanguageC_plus_plus = 3, LLVMDWARFSourceLanguageCobol74 = 4, LLVMDWARFSourceLanguageCobol85 = 5,
        LLVMDWARFSourceLanguageFortran77 = 6, LLVMDWARFSourceLanguageFortran90 = 7, LLVMDWARFSourceLanguagePascal83 = 8,
        LLVMDWARFSourceLanguageModula2 = 9, LLVMDWARFSourceLanguageJava = 10, LLVMDWARFSourceLanguageC99 = 11,
        LLVMDWARFSourceLanguageAda95 = 12, LLVMDWARFSourceLanguageFortran95 = 13, LLVMDWARFSourceLanguagePLI = 14,
        LLVMDWARFSourceLanguageObjC = 15, LLVMDWARFSourceLanguageObjC_plus_plus = 16, LLVMDWARFSourceLanguageUPC = 17,
        LLVMDWARFSourceLanguageD = 18, LLVMDWARFSourceLanguagePython = 19, LLVMDWARFSourceLanguageOpenCL = 20,
        LLVMDWARFSourceLanguageGo = 21, LLVMDWARFSourceLanguageModula3 = 22, LLVMDWARFSourceLanguageHaskell = 23,
        LLVMDWARFSourceLanguageC_plus_plus_03 = 24, LLVMDWARFSourceLanguageC_plus_plus_11 = 25,
        LLVMDWARFSourceLanguageOCaml = 26, LLVMDWARFSourceLanguageRust = 27, LLVMDWARFSourceLanguageC11 = 28,
        LLVMDWARFSourceLanguageSwift = 29, LLVMDWARFSourceLanguageJulia = 30, LLVMDWARFSourceLanguageDylan = 31,
        LLVMDWARFSourceLanguageC_plus_plus_14 = 32, LLVMDWARFSourceLanguageFortran03 = 33,
        LLVMDWARFSourceLanguageFortran08 = 34, LLVMDWARFSourceLanguageRenderScript = 35,
        LLVMDWARFSourceLanguageBLISS = 36, LLVMDWARFSourceLanguageKotlin = 37, LLVMDWARFSourceLanguageZig = 38,
        LLVMDWARFSourceLanguageCrystal = 39, LLVMDWARFSourceLanguageC_plus_plus_17 = 40,
        LLVMDWARFSourceLanguageC_plus_plus_20 = 41, LLVMDWARFSourceLanguageC17 = 42,
        LLVMDWARFSourceLanguageFortran18 = 43, LLVMDWARFSourceLanguageAda2005 = 44, LLVMDWARFSourceLanguageAda2012 = 45,
        LLVMDWARFSourceLanguageHIP = 46, LLVMDWARFSourceLanguageAssembly = 47, LLVMDWARFSourceLanguageC_sharp = 48,
        LLVMDWARFSourceLanguageMojo = 49, LLVMDWARFSourceLanguageGLSL = 50, LLVMDWARFSourceLanguageGLSL_ES = 51,
        LLVMDWARFSourceLanguageHLSL = 52, LLVMDWARFSourceLanguageOpenCL_CPP = 53,
        LLVMDWARFSourceLanguageCPP_for_OpenCL = 54, LLVMDWARFSourceLanguageSYCL = 55, LLVMDWARFSourceLanguageRuby = 56,
        LLVMDWARFSourceLanguageMove = 57, LLVMDWARFSourceLanguageHylo = 58, LLVMDWARFSourceLanguageMetal = 59,
        LLVMDWARFSourceLanguageMips_Assembler = 60, LLVMDWARFSourceLanguageGOOGLE_RenderScript = 61,
        LLVMDWARFSourceLanguageBORLAND_Delphi = 62,
    }
}

c_enum! {
    LLVMDWARFEmissionKind {
        LLVMDWARFEmissionNone = 0, LLVMDWARFEmissionFull = 1, LLVMDWARFEmissionLineTablesOnly = 2,
    }
}

c_enum! {
    LLVMMetadataKind {
        LLVMMDStringMetadataKind = 0, LLVMConstantAsMetadataMetadataKind = 1, LLVMLocalAsMetadataMetadataKind = 2,
        LLVMDistinctMDOperandPlaceholderMetadataKind = 3, LLVMMDTupleMetadataKind = 4, LLVMDILocationMetadataKind = 5,
        LLVMDIExpressionMetadataKind = 6, LLVMDIGlobalVariableExpressionMetadataKind = 7,
        LLVMGenericDINodeMetadataKind = 8, LLVMDISubrangeMetadataKind = 9, LLVMDIEnumeratorMetadataKind = 10,
        LLVMDIBasicTypeMetadataKind = 11, LLVMDIDerivedTypeMetadataKind = 12, LLVMDICompositeTypeMetadataKind = 13,
        LLVMDISubroutineTypeMetadataKind = 14, LLVMDIFileMetadataKind = 15, LLVMDICompileUnitMetadataKind = 16,
        LLVMDISubprogramMetadataKind = 17, LLVMDILexicalBlockMetadataKind = 18, LLVMDILexicalBlockFileMetadataKind = 19,
        LLVMDINamespaceMetadataKind = 20, LLVMDIModuleMetadataKind = 21, LLVMDITemplateTypeParameterMetadataKind = 22,
        LLVMDITemplateValueParameterMetadataKind = 23, LLVMDIGlobalVariableMetadataKind = 24,
        LLVMDILocalVariableMetadataKind = 25, LLVMDILabelMetadataKind = 26, LLVMDIObjCPropertyMetadataKind = 27,
        LLVMDIImportedEntityMetadataKind = 28, LLVMDIMacroMetadataKind = 29, LLVMDIMacroFileMetadataKind = 30,
        LLVMDICommonBlockMetadataKind = 31, LLVMDIStringTypeMetadataKind = 32, LLVMDIGenericSubrangeMetadataKind = 33,
        LLVMDIArgListMetadataKind = 34, LLVMDIAssignIDMetadataKind = 35, LLVMDISubrangeTypeMetadataKind = 36,
        LLVMDIFixedPointTypeMetadataKind = 37,
    }
}

c_enum! {
    LLVMChecksumKind {
        CSK_MD5 = 0, CSK_SHA1 = 1, CSK_SHA256 = 2,
    }
}

c_enum! {
    LLVMDWARFMacinfoRecordType {
        LLVMDWARFMacinfoRecordTypeDefine = 1, LLVMDWARFMacinfoRecordTypeMacro = 2,
        LLVMDWARFMacinfoRecordTypeStartFile = 3, LLVMDWARFMacinfoRecordTypeEndFile = 4,
        LLVMDWARFMacinfoRecordTypeVendorExt = 255,
    }
}

pub type LLVMDWARFTypeEncoding = std::ffi::c_uint;

/// DWARF's number for a language.
pub(super) fn dwarf_language(language: LLVMDWARFSourceLanguage) -> u32 {
    match language {
        ..=LLVMDWARFSourceLanguageCrystal => language + 1,
        LLVMDWARFSourceLanguageC_plus_plus_17..=LLVMDWARFSourceLanguageSYCL => language + 2,
        LLVMDWARFSourceLanguageRuby..=LLVMDWARFSourceLanguageHylo => language - LLVMDWARFSourceLanguageRuby + 0x40,
        LLVMDWARFSourceLanguageMetal => 0x3d,
        LLVMDWARFSourceLanguageMips_Assembler => 0x8001,
        LLVMDWARFSourceLanguageGOOGLE_RenderScript => 0x8e57,
        _ => 0xb000,
    }
}

/// `DW_TAG_…`.
pub(super) mod tag {
    pub const ARRAY: u32 = 0x01;
    pub const CLASS: u32 = 0x02;
    pub const ENUMERATION: u32 = 0x04;
    pub const IMPORTED_DECLARATION: u32 = 0x08;
    pub const MEMBER: u32 = 0x0d;
    pub const POINTER: u32 = 0x0f;
    pub const STRUCTURE: u32 = 0x13;
    pub const TYPEDEF: u32 = 0x16;
    pub const UNION: u32 = 0x17;
    pub const INHERITANCE: u32 = 0x1c;
    pub const POINTER_TO_MEMBER: u32 = 0x1f;
    pub const SET: u32 = 0x20;
    pub const IMPORTED_MODULE: u32 = 0x3a;
    pub const UNSPECIFIED: u32 = 0x3b;
}

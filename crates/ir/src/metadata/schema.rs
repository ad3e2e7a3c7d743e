//! The one table that describes every debug-info node: its name, and its fields in the order that LLVM prints them.
//!
//! Both readers, the printer and the DWARF writer go by this table, so a new field is one new entry here.

/// How a field is spelled, and what its [`Operand`](super::Operand) holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    /// Any metadata, or `null`.
    Node,
    /// A string node, spelled without the `!`. The empty string is stored as null.
    String,
    Unsigned,
    /// An integer in two's complement.
    Signed,
    Bool,
    /// An unsigned integer, or a node that computes it.
    Size,
    /// A signed integer, or a node that computes it. Zero differs from null.
    Bound,
    /// An unsigned integer whose zero differs from null.
    Optional,
    /// The low half of an enumerator's 128 bits. [`Field::HighBits`] has the rest.
    Enumerator,
    /// Part of another field, and never spelled on its own.
    Hidden,
    /// A tuple node, spelled `{a, b}` without the `!`.
    Operands,
    Tag,
    Encoding,
    Language,
    LanguageName,
    CallingConvention,
    Macinfo,
    EnumKind,
    EmissionKind,
    NameTableKind,
    ChecksumKind,
    FixedPointKind,
    /// `DIFlag…` words joined by `|`.
    Flags,
    /// `DISPFlag…` words joined by `|`.
    SubprogramFlags,
}

/// One field of one kind of node.
#[derive(Clone, Copy, Debug)]
pub struct FieldSpec {
    pub field: Field,
    pub ty: FieldType,
    /// Its position in the node's bitcode record, or 0 where the record has no plain operand for it.
    pub position: u8,
    /// Whether text must give it. Such a field is always printed.
    pub required: bool,
    /// Whether it is printed even when it is zero or null.
    pub always_printed: bool,
    /// Its value where text leaves it out.
    pub default: u8,
}

impl FieldSpec {
    /// The largest number that text may give it.
    pub fn most(&self) -> u64 {
        use {Field as F, FieldType as T};
        match (self.field, self.ty) {
            (_, T::FixedPointKind) => 2,
            (_, T::EmissionKind | T::NameTableKind) => 3,
            (_, T::Encoding | T::CallingConvention | T::Macinfo) => u8::MAX.into(),
            (F::Column | F::Arg, _) | (_, T::Tag | T::Language) => u16::MAX.into(),
            (F::Line | F::ScopeLine | F::Align | F::VirtualIndex | F::Discriminator, _)
            | (F::RuntimeVersion | F::DwarfAddressSpace, _)
            | (_, T::Flags | T::SubprogramFlags | T::LanguageName) => u32::MAX.into(),
            _ => u64::MAX,
        }
    }

    const fn required(self) -> Self {
        Self { required: true, always_printed: true, ..self }
    }

    const fn always(self) -> Self {
        Self { always_printed: true, ..self }
    }

    const fn or(self, default: u8) -> Self {
        Self { default, ..self }
    }
}

macro_rules! fields {
    ($($field:ident $name:literal)*) => {
        /// The name of a field. Kinds of node that have a field of the same name share the variant.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Field { $($field),* }

        const FIELD_NAMES: &[&str] = &[$($name),*];
    };
}

fields! {
    Align "align" Allocated "allocated" Annotations "annotations" ApiNotes "apinotes" Arg "arg"
    Associated "associated" AtomGroup "atomGroup" AtomRank "atomRank" Attributes "attributes" BaseType "baseType"
    Bias "bias" BitStride "bitStride" Cc "cc" Checksum "checksum" ChecksumKind "checksumkind" Column "column"
    ConfigMacros "configMacros" ContainingType "containingType" CoroSuspendIdx "coroSuspendIdx" Count "count"
    DataLocation "dataLocation" DataSize "dataSize" DebugInfoForProfiling "debugInfoForProfiling"
    Declaration "declaration" Defaulted "defaulted" Denominator "denominator" Directory "directory"
    Discriminator "discriminator" DwarfAddressSpace "dwarfAddressSpace" DwoId "dwoId" Elements "elements"
    EmissionKind "emissionKind" Encoding "encoding" Entity "entity" EnumKind "enumKind" Enums "enums"
    ExportSymbols "exportSymbols" Expr "expr" ExtraData "extraData" Factor "factor" File "file" Filename "filename"
    Flags "flags" Getter "getter" Globals "globals" Header "header" HighBits "" Identifier "identifier"
    Imports "imports" IncludePath "includePath" InlinedAt "inlinedAt" IsArtificial "isArtificial" IsDecl "isDecl"
    IsDefinition "isDefinition" IsImplicitCode "isImplicitCode" IsLocal "isLocal" IsOptimized "isOptimized"
    IsUnsigned "isUnsigned" KeyInstructions "keyInstructions" Kind "kind" Language "language" Line "line"
    LinkageName "linkageName" LowerBound "lowerBound" Macros "macros" Name "name" NameTableKind "nameTableKind"
    Nodes "nodes" NumExtraInhabitants "num_extra_inhabitants" Numerator "numerator" Offset "offset"
    Operands "operands" Producer "producer" RangesBaseAddress "rangesBaseAddress" Rank "rank"
    RetainedNodes "retainedNodes" RetainedTypes "retainedTypes" RuntimeLang "runtimeLang"
    RuntimeVersion "runtimeVersion" Scope "scope" ScopeLine "scopeLine" Sdk "sdk" Setter "setter" Size "size"
    Source "source" SourceLanguageName "sourceLanguageName" SourceLanguageVersion "sourceLanguageVersion"
    SpFlags "spFlags" Specification "specification" SplitDebugFilename "splitDebugFilename"
    SplitDebugInlining "splitDebugInlining" Stride "stride" StringLength "stringLength"
    StringLengthExpression "stringLengthExpression" StringLocationExpression "stringLocationExpression"
    Sysroot "sysroot" Tag "tag" TargetFuncName "targetFuncName" TemplateParams "templateParams"
    ThisAdjustment "thisAdjustment" ThrownTypes "thrownTypes" Type "type" Types "types" Unit "unit"
    UpperBound "upperBound" Value "value" Var "var" VirtualIndex "virtualIndex" VtableHolder "vtableHolder"
}

impl Field {
    /// The label that text gives it.
    pub fn name(self) -> &'static str {
        FIELD_NAMES[self as usize]
    }
}

/// A row is `Kind "Name" bitcode-code { Field Type position [.modifier()], … }`.
macro_rules! schema {
    ($($(#[$doc:meta])* $kind:ident $name:literal $code:literal {
        $($field:ident $ty:ident $position:literal $(.$modifier:ident($($argument:literal)?))*),*
    })*) => {
        /// What a metadata node is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum NodeKind { $($(#[$doc])* $kind),* }

        const KINDS: &[(NodeKind, &str, u8, &[FieldSpec])] = &[$((NodeKind::$kind, $name, $code, &[$(
            FieldSpec {
                field: Field::$field,
                ty: FieldType::$ty,
                position: $position,
                required: false,
                always_printed: false,
                default: 0,
            }$(.$modifier($($argument)?))*
        ),*])),*];
    };
}

schema! {
    /// Reserved by a forward reference, and not yet defined.
    Undefined "" 0 {}
    /// `!"text"`.
    String "" 0 {}
    /// A constant of the module.
    Value "" 0 {}
    /// Stands for a value of one function while the bitcode reader resolves it. Nothing else refers to one.
    Local "" 0 {}
    /// `!{…}`: any number of nodes or nulls.
    Tuple "" 0 {}
    /// Any number of integers: DWARF operations, each followed by its arguments.
    Expression "DIExpression" 29 {}
    /// Any number of values. Debug records hold theirs directly.
    ArgList "DIArgList" 46 {}
    AssignId "DIAssignID" 47 {}
    Location "DILocation" 7 {
        Line Unsigned 1.always(), Column Unsigned 2, Scope Node 0.required(), InlinedAt Node 4, IsImplicitCode Bool 5,
        AtomGroup Unsigned 6, AtomRank Unsigned 7
    }
    Generic "GenericDINode" 12 { Tag Tag 1.required(), Header String 3, Operands Operands 0 }
    Subrange "DISubrange" 13 { Count Bound 1, LowerBound Bound 2, UpperBound Bound 3, Stride Bound 4 }
    GenericSubrange "DIGenericSubrange" 45 { Count Bound 1, LowerBound Bound 2, UpperBound Bound 3, Stride Bound 4 }
    Enumerator "DIEnumerator" 14 {
        Name String 2.required(), Value Enumerator 0.required(), HighBits Hidden 0, IsUnsigned Bool 0
    }
    BasicType "DIBasicType" 15 {
        Tag Tag 1.or(0x24), Name String 2, Scope Node 11, File Node 9, Line Unsigned 10, Size Size 3, Align Unsigned 4,
        DataSize Unsigned 8, Encoding Encoding 5, NumExtraInhabitants Unsigned 7, Flags Flags 6
    }
    FixedPointType "DIFixedPointType" 49 {
        Tag Tag 1.or(0x24), Name String 2, Size Size 3, Align Unsigned 4, Encoding Encoding 5, Flags Flags 6,
        Kind FixedPointKind 7.always(), Factor Signed 8, Numerator Signed 0, Denominator Signed 0
    }
    StringType "DIStringType" 41 {
        Tag Tag 1.or(0x12), Name String 2, StringLength Node 3, StringLengthExpression Node 4,
        StringLocationExpression Node 5, Size Size 6, Align Unsigned 7, Encoding Encoding 8
    }
    SubrangeType "DISubrangeType" 48 {
        Name String 1, Scope Node 4, File Node 2, Line Unsigned 3, Size Size 5, Align Unsigned 6, Flags Flags 7,
        BaseType Node 8, LowerBound Node 9, UpperBound Node 10, Stride Node 11, Bias Node 12
    }
    DerivedType "DIDerivedType" 17 {
        Tag Tag 1.required(), Name String 2, Scope Node 5, File Node 3, Line Unsigned 4, BaseType Node 6.required(),
        Size Size 7, Align Unsigned 8, Offset Size 9, Flags Flags 10, ExtraData Node 11, DwarfAddressSpace Optional 0,
        Annotations Node 13
    }
    CompositeType "DICompositeType" 18 {
        Tag Tag 1.required(), Name String 2, Scope Node 5, File Node 3, Line Unsigned 4, BaseType Node 6, Size Size 7,
        Align Unsigned 8, Offset Size 9, NumExtraInhabitants Unsigned 22, Flags Flags 10, Elements Node 11,
        RuntimeLang Language 12, VtableHolder Node 13, TemplateParams Node 14, Identifier String 15,
        Discriminator Node 16, DataLocation Node 17, Associated Node 18, Allocated Node 19, Rank Bound 20,
        Annotations Node 21, Specification Node 23, EnumKind EnumKind 0, BitStride Bound 25
    }
    SubroutineType "DISubroutineType" 19 { Flags Flags 1, Cc CallingConvention 3, Types Node 2.required() }
    File "DIFile" 16 {
        Filename String 1.required(), Directory String 2.required(), ChecksumKind ChecksumKind 3, Checksum String 4,
        Source String 5
    }
    CompileUnit "DICompileUnit" 20 {
        Language Language 0, SourceLanguageName LanguageName 0, SourceLanguageVersion Unsigned 22,
        File Node 2.required(), Producer String 3, IsOptimized Bool 4.always(), Flags String 5,
        RuntimeVersion Unsigned 6.always(), SplitDebugFilename String 7, EmissionKind EmissionKind 8.always(),
        Enums Node 9, RetainedTypes Node 10, Globals Node 12, Imports Node 13, Macros Node 15, DwoId Unsigned 14,
        SplitDebugInlining Bool 16.or(1), DebugInfoForProfiling Bool 17, NameTableKind NameTableKind 18,
        RangesBaseAddress Bool 19, Sysroot String 20, Sdk String 21
    }
    Subprogram "DISubprogram" 21 {
        Name String 2, LinkageName String 3, Scope Node 1.always(), File Node 4, Line Unsigned 5, Type Node 6,
        ScopeLine Unsigned 7, ContainingType Node 8, VirtualIndex Unsigned 10, ThisAdjustment Signed 16,
        Flags Flags 11, SpFlags SubprogramFlags 9.always(), Unit Node 12, TemplateParams Node 13, Declaration Node 14,
        RetainedNodes Node 15, ThrownTypes Node 17, Annotations Node 18, TargetFuncName String 19,
        KeyInstructions Bool 20
    }
    LexicalBlock "DILexicalBlock" 22 { Scope Node 1.required(), File Node 2, Line Unsigned 3, Column Unsigned 4 }
    LexicalBlockFile "DILexicalBlockFile" 23 {
        Scope Node 1.required(), File Node 2, Discriminator Unsigned 3.required()
    }
    Namespace "DINamespace" 24 { Name String 2, Scope Node 1.required(), ExportSymbols Bool 0 }
    CommonBlock "DICommonBlock" 44 {
        Scope Node 1.required(), Declaration Node 2.always(), Name String 3, File Node 4, Line Unsigned 5
    }
    Module "DIModule" 32 {
        Scope Node 2.required(), Name String 3.required(), ConfigMacros String 4, IncludePath String 5,
        ApiNotes String 6, File Node 1, Line Unsigned 7, IsDecl Bool 8
    }
    TemplateType "DITemplateTypeParameter" 25 { Name String 1, Type Node 2.required(), Defaulted Bool 3 }
    TemplateValue "DITemplateValueParameter" 26 {
        Tag Tag 1.or(0x30), Name String 2, Type Node 3, Defaulted Bool 4, Value Node 5.required()
    }
    GlobalVariable "DIGlobalVariable" 27 {
        Name String 2, LinkageName String 3, Scope Node 1.always(), File Node 4, Line Unsigned 5, Type Node 6,
        IsLocal Bool 7.always(), IsDefinition Bool 8.always().or(1), Declaration Node 9, TemplateParams Node 10,
        Align Unsigned 11, Annotations Node 12
    }
    GlobalVariableExpression "DIGlobalVariableExpression" 37 { Var Node 1.required(), Expr Node 2.required() }
    LocalVariable "DILocalVariable" 28 {
        Name String 2, Arg Unsigned 6, Scope Node 1.required(), File Node 3, Line Unsigned 4, Type Node 5,
        Flags Flags 7, Align Unsigned 8, Annotations Node 9
    }
    Label "DILabel" 40 {
        Scope Node 1.required(), Name String 2.required(), File Node 3.required(), Line Unsigned 4.required(),
        Column Unsigned 5, IsArtificial Bool 0, CoroSuspendIdx Optional 0
    }
    ObjCProperty "DIObjCProperty" 30 {
        Name String 1, File Node 2, Line Unsigned 3, Setter String 4, Getter String 5, Attributes Unsigned 6,
        Type Node 7
    }
    ImportedEntity "DIImportedEntity" 31 {
        Tag Tag 1.required(), Name String 5, Scope Node 2.required(), Entity Node 3, File Node 6, Line Unsigned 4,
        Elements Node 7
    }
    Macro "DIMacro" 33 { Type Macinfo 1.required(), Line Unsigned 2, Name String 3.required(), Value String 4 }
    MacroFile "DIMacroFile" 34 { Type Macinfo 1.or(3), Line Unsigned 2, File Node 3.required(), Nodes Node 4 }
}

/// The most fields that a kind has.
pub const MAX_FIELDS: usize = 25;

/// For each kind and field, the field's index among the node's operands, or `u8::MAX`.
static SLOTS: [[u8; FIELD_NAMES.len()]; KINDS.len()] = {
    let mut slots = [[u8::MAX; FIELD_NAMES.len()]; KINDS.len()];
    let mut kind = 0;
    while kind < KINDS.len() {
        let fields = KINDS[kind].3;
        assert!(fields.len() <= MAX_FIELDS);
        let mut slot = 0;
        while slot < fields.len() {
            slots[kind][fields[slot].field as usize] = slot as u8;
            slot += 1;
        }
        kind += 1;
    }
    slots
};

static BY_CODE: [Option<NodeKind>; 64] = {
    let mut kinds = [None; 64];
    let mut index = 0;
    while index < KINDS.len() {
        if KINDS[index].2 != 0 {
            kinds[KINDS[index].2 as usize] = Some(KINDS[index].0);
        }
        index += 1;
    }
    kinds
};

impl NodeKind {
    /// The kind that text spells `!name(…)`.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        KINDS.iter().find(|row| !name.is_empty() && row.1.as_bytes() == name).map(|row| row.0)
    }

    /// The debug-info kind that a bitcode record's code stands for.
    #[inline]
    pub fn from_code(code: u32) -> Option<Self> {
        *BY_CODE.get(code as usize)?
    }

    /// `DIFile` and the like; empty for the kinds that are not debug info.
    pub fn name(self) -> &'static str {
        KINDS[self as usize].1
    }

    /// A node of this kind has one operand for each of these, in this order. Lists have none.
    #[inline]
    pub fn fields(self) -> &'static [FieldSpec] {
        KINDS[self as usize].3
    }

    /// The index of `field` among the operands of such a node.
    #[inline]
    pub fn slot(self, field: Field) -> Option<usize> {
        let slot = SLOTS[self as usize][field as usize];
        (slot != u8::MAX).then_some(slot as usize)
    }
}

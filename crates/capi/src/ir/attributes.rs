//! Attributes, their sets and the lists of functions and calls. All three are unique within their context.

use limpid_ir::AttrKind;

use super::pool::{Handle, Interner};
use super::{Context, Text, Type, Value};

pub type Attribute = Handle<AttributeData>;
/// Never empty, and in LLVM's order.
pub type AttrSet = Handle<Vec<Attribute>>;
/// By [`Position`]. It does not end with `None`.
pub type AttrList = Handle<Vec<Option<AttrSet>>>;

#[derive(PartialEq, Eq, Hash)]
pub enum AttributeData {
    /// With its number, which is zero if it has none.
    Enum(AttrKind, u64),
    Type(AttrKind, Type),
    /// As [`limpid_ir::Attr::Ranges`].
    Ranges(AttrKind, u32, Box<[u64]>),
    String(Text, Text),
    /// A number that is no kind's, such as the zero that stands for a name that LLVM has retired. It has no effect.
    Unknown(u32),
}

#[derive(Default)]
pub(super) struct AttributeTables {
    attributes: Interner<AttributeData>,
    sets: Interner<Vec<Attribute>>,
    lists: Interner<Vec<Option<AttrSet>>>,
}

/// What a set of attributes is about.
#[derive(Clone, Copy)]
pub struct Position(pub usize);

impl Position {
    /// The function or call itself, or a global variable.
    pub const FUNCTION: Position = Position(0);
    pub const RESULT: Position = Position(1);

    pub fn param(index: usize) -> Position {
        Position(2 + index)
    }
}

/// The kinds by the numbers that LLVM 22 gives them in memory, from 1. Sets are sorted and printed in this order.
#[rustfmt::skip]
const KINDS: &[AttrKind] = {
    use AttrKind::*;
    &[
        AllocAlign, AllocatedPointer, AlwaysInline, Builtin, Cold, Convergent, CoroDestroyOnlyWhenComplete,
        CoroElideSafe, DeadOnReturn, DeadOnUnwind, DisableSanitizerInstrumentation, FnRetThunkExtern, Hot,
        HybridPatchable, ImmArg, InReg, InlineHint, JumpTable, MinSize, MustProgress, Naked, Nest, NoAlias, NoBuiltin,
        NoCallback, NoCfCheck, NoCreateUndefOrPoison, NoDivergenceSource, NoDuplicate, NoExt, NoFree, NoImplicitFloat,
        NoInline, NoMerge, NoProfile, NoRecurse, NoRedZone, NoReturn, NoSanitizeBounds, NoSanitizeCoverage, NoSync,
        NoUndef, NoUnwind, NonLazyBind, NonNull, NullPointerIsValid, OptForFuzzing, OptimizeForDebugging,
        OptimizeForSize, OptimizeNone, PresplitCoroutine, ReadNone, ReadOnly, Returned, ReturnsTwice, SExt, SafeStack,
        SanitizeAddress, SanitizeAllocToken, SanitizeHWAddress, SanitizeMemTag, SanitizeMemory,
        SanitizeNumericalStability, SanitizeRealtime, SanitizeRealtimeBlocking, SanitizeThread, SanitizeType,
        ShadowCallStack, SkipProfile, Speculatable, SpeculativeLoadHardening, StackProtect, StackProtectReq,
        StackProtectStrong, StrictFP, SwiftAsync, SwiftError, SwiftSelf, WillReturn, Writable, WriteOnly, ZExt,
        ByRef, ByVal, ElementType, InAlloca, Preallocated, StructRet,
        Alignment, AllocKind, AllocSize, Captures, Dereferenceable, DereferenceableOrNull, Memory, NoFPClass,
        StackAlignment, UWTable, VScaleRange,
        Range, Initializes,
    ]
};

/// LLVM's number for a kind, or zero for one that it has retired.
pub fn attribute_id(kind: AttrKind) -> u32 {
    const IDS: [u8; 128] = {
        let mut ids = [0; 128];
        let mut index = 0;
        while index < KINDS.len() {
            ids[KINDS[index] as usize] = index as u8 + 1;
            index += 1;
        }
        ids
    };
    IDS[kind as usize].into()
}

pub fn attribute_kind(id: u32) -> Option<AttrKind> {
    KINDS.get((id as usize).checked_sub(1)?).copied()
}

impl AttributeData {
    pub fn kind(&self) -> Option<AttrKind> {
        match *self {
            Self::Enum(kind, _) | Self::Type(kind, _) | Self::Ranges(kind, ..) => Some(kind),
            Self::String(..) | Self::Unknown(_) => None,
        }
    }

    pub fn has_key(&self, key: &[u8]) -> bool {
        matches!(self, Self::String(own, _) if **own == *key)
    }

    fn order(&self) -> (u32, u8, &[u8]) {
        match self {
            Self::String(key, _) => (u32::MAX, 0, key),
            _ => self.kind().map_or((0, 0, &[]), |kind| (attribute_id(kind), kind as u8, &[])),
        }
    }
}

impl Context {
    pub fn attribute(self, data: AttributeData) -> Attribute {
        self.0.attributes.attributes.intern(data)
    }

    /// Of two attributes with one kind or key, the earlier wins.
    pub fn attribute_set(self, mut attributes: Vec<Attribute>) -> Option<AttrSet> {
        attributes.sort_by_key(|attribute| attribute.0.order());
        attributes.dedup_by_key(|attribute| attribute.0.order());
        (!attributes.is_empty()).then(|| self.0.attributes.sets.intern(attributes))
    }

    pub fn attribute_list(self, mut sets: Vec<Option<AttrSet>>) -> Option<AttrList> {
        sets.truncate(sets.iter().rposition(Option::is_some)? + 1);
        Some(self.0.attributes.lists.intern(sets))
    }
}

impl Value {
    pub fn attribute_set(self, position: Position) -> Option<AttrSet> {
        *self.attributes.get()?.0.get(position.0)?
    }

    pub fn attributes_at(self, position: Position) -> &'static [Attribute] {
        self.attribute_set(position).map_or(&[], |set| set.0)
    }

    pub fn set_attributes(self, list: Option<AttrList>) {
        self.attributes.set(list);
        self.touch();
    }

    /// Replaces any attribute of the same kind or key.
    pub fn add_attribute(self, position: Position, attribute: Attribute) {
        self.replace_set(position, [&[attribute], self.attributes_at(position)].concat());
    }

    pub fn remove_attributes(self, position: Position, is_removed: impl Fn(&AttributeData) -> bool) {
        self.replace_set(position, self.attributes_at(position).iter().copied().filter(|it| !is_removed(it)).collect());
    }

    fn replace_set(self, position: Position, attributes: Vec<Attribute>) {
        let mut sets = self.attributes.get().map_or(Vec::new(), |list| list.to_vec());
        sets.resize(sets.len().max(position.0 + 1), None);
        sets[position.0] = self.context().attribute_set(attributes);
        self.set_attributes(self.context().attribute_list(sets));
    }
}

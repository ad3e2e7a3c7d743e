//! Attributes, and their encoding as the IR holds them.

use limpid_ir::print::words;
use limpid_ir::{Attr, AttrForm, AttrKind, AttrListId, AttrSetId, Invalid};

use crate::globals::alignment;
use crate::module::Tables;
use crate::{Checked, Function, Module, Type};

/// What an attribute is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The function or the call as a whole.
    Function,
    Result,
    /// A parameter or an argument, from 0.
    Param(usize),
}

/// What a function may do to some memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    None,
    Read,
    Write,
    ReadWrite,
}

macro_rules! attributes {
    ($($flag:ident $kind:ident $spelling:literal)*) => {
        /// An attribute of a function, a call, a result or a parameter. LLVM's language reference has their meanings.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Attribute<'a> {
            $(
                #[doc = concat!("`", $spelling, "`")]
                $flag,
            )*
            /// Any other attribute that is one word, such as `"returns_twice"`.
            Keyword(&'a str),
            /// `"key"="value"`, such as `"target-cpu"` or `"frame-pointer"`.
            String(&'a str, &'a str),
            /// `align N`, of what a pointer points to.
            Align(u64),
            /// `alignstack(N)`
            AlignStack(u64),
            /// `dereferenceable(N)`
            Dereferenceable(u64),
            /// `dereferenceable_or_null(N)`
            DereferenceableOrNull(u64),
            /// `byval(T)`
            ByVal(Type),
            /// `byref(T)`
            ByRef(Type),
            /// `sret(T)`
            StructRet(Type),
            /// `elementtype(T)`
            ElementType(Type),
            /// `uwtable`
            UnwindTable,
            /// `captures(none)`
            NoCapture,
            /// `memory(…)`: what is done through pointer arguments, and to all other memory.
            Memory { arguments: Access, other: Access },
            /// `range(T start, end)`, which excludes `end` and may wrap around. `T` has at most 64 bits.
            Range { ty: Type, start: i64, end: i64 },
            /// `allocsize(…)`: the parameters whose product is the size of what is returned.
            AllocSize { size: u32, count: Option<u32> },
            /// `allockind("…")`, such as `"alloc,zeroed"`.
            AllocKind(&'a str),
            /// `nofpclass(…)`, such as `"nan inf"`.
            NoFpClass(&'a str),
        }

        impl Attribute<'_> {
            fn flag(self) -> Option<AttrKind> {
                match self {
                    $(Attribute::$flag => Some(AttrKind::$kind),)*
                    Attribute::Keyword(word) => AttrKind::from_spelling(word).filter(|it| it.form() == AttrForm::Flag),
                    _ => None,
                }
            }
        }
    };
}

attributes! {
    AlwaysInline AlwaysInline "alwaysinline" Cold Cold "cold" Hot Hot "hot" InlineHint InlineHint "inlinehint"
    MinSize MinSize "minsize" Naked Naked "naked" NoInline NoInline "noinline" NoReturn NoReturn "noreturn"
    NoUnwind NoUnwind "nounwind" OptNone OptimizeNone "optnone" OptSize OptimizeForSize "optsize"
    StackProtectStrong StackProtectStrong "sspstrong" WillReturn WillReturn "willreturn"
    InReg InReg "inreg" NoAlias NoAlias "noalias" NonNull NonNull "nonnull" NoUndef NoUndef "noundef"
    ReadOnly ReadOnly "readonly" WriteOnly WriteOnly "writeonly" SignExt SExt "signext" ZeroExt ZExt "zeroext"
}

/// # Attributes
impl Module {
    /// Gives a function, its result or a parameter an attribute. Direct calls need not repeat it.
    #[track_caller]
    pub fn add_attribute(&self, function: Function, slot: Slot, attribute: Attribute<'_>) {
        self.edit(|tables| {
            let id = tables.global(function.0)?;
            let (list, params) = (tables.ir.function(id).attrs, tables.ir.function_type(id).params.len());
            tables.function_mut(id).attrs = tables.with_attribute(list, params, slot, attribute)?;
            Ok(())
        })
    }
}

impl Tables {
    /// The attributes of a function or call that has `count` parameters, with one more.
    pub fn with_attribute(
        &self,
        list: AttrListId,
        count: usize,
        slot: Slot,
        new: Attribute<'_>,
    ) -> Checked<AttrListId> {
        let (attributes, new) = (&self.ir.attributes, self.encode(new)?);
        let list = attributes.list(list);
        let (mut function, mut result, mut params) = (list.function_id(), list.result_id(), list.param_ids().to_vec());
        params.resize(count, AttrSetId::default());
        let set = match slot {
            Slot::Function => {
                require!(new.kind() != Some(AttrKind::Alignment), "a function is aligned by `set_global_alignment`");
                &mut function
            }
            Slot::Result => &mut result,
            Slot::Param(index) => params
                .get_mut(index)
                .ok_or_else(|| Invalid::new(format!("there is no parameter {index} of {count}")))?,
        };
        *set = attributes.intern_set([attributes.set(*set).attrs(), &[new]].concat());
        Ok(attributes.intern_list(function, result, &params))
    }

    fn encode(&self, attribute: Attribute<'_>) -> Checked<Attr> {
        let unknown = || Invalid::new(format!("there is no attribute {attribute:?}"));
        let mask = |table, list: &str, separator| {
            let mut masks = list.split(separator).map(|word: &str| words::value(table, word.as_bytes()));
            masks.try_fold(0, |all, mask| Some(all | mask?)).ok_or_else(unknown)
        };
        Ok(match attribute {
            Attribute::String(key, value) if !key.is_empty() && !key.contains('\0') && !value.contains('\0') => {
                Attr::String(key.as_bytes().into(), value.as_bytes().into())
            }
            Attribute::Align(bytes) => Attr::Int(AttrKind::Alignment, alignment(bytes)?.bytes()),
            Attribute::AlignStack(bytes @ ..=256) => Attr::Int(AttrKind::StackAlignment, alignment(bytes)?.bytes()),
            Attribute::Dereferenceable(bytes @ 1..) => Attr::Int(AttrKind::Dereferenceable, bytes),
            Attribute::DereferenceableOrNull(bytes @ 1..) => Attr::Int(AttrKind::DereferenceableOrNull, bytes),
            Attribute::ByVal(ty) => Attr::Type(AttrKind::ByVal, self.sized(ty)?),
            Attribute::ByRef(ty) => Attr::Type(AttrKind::ByRef, self.sized(ty)?),
            Attribute::StructRet(ty) => Attr::Type(AttrKind::StructRet, self.sized(ty)?),
            Attribute::ElementType(ty) => Attr::Type(AttrKind::ElementType, self.sized(ty)?),
            Attribute::UnwindTable => Attr::Int(AttrKind::UWTable, mask(words::UNWIND_TABLES, "async", ',')?),
            Attribute::NoCapture => Attr::Int(AttrKind::Captures, 0),
            // Two bits for each location, the arguments' first.
            Attribute::Memory { arguments, other } => {
                Attr::Int(AttrKind::Memory, (other as u64 * (words::ALL_MEMORY / 3)) & !3 | arguments as u64)
            }
            Attribute::Range { ty, start, end } => {
                let bits = self.ir.types.int_bits(self.ty(ty)?).filter(|&bits| bits <= 64).ok_or_else(unknown)?;
                let words = [start, end].map(|bound| bound as u64 & u64::MAX >> (64 - bits));
                require!(words[0] != words[1], "the bounds of a 'range' must differ");
                Attr::Ranges { kind: AttrKind::Range, bits, words: words.into() }
            }
            Attribute::AllocSize { size, count } => {
                Attr::Int(AttrKind::AllocSize, u64::from(size) << 32 | u64::from(count.unwrap_or(u32::MAX)))
            }
            Attribute::AllocKind(kinds) => Attr::Int(AttrKind::AllocKind, mask(words::ALLOCATION_KINDS, kinds, ',')?),
            Attribute::NoFpClass(classes) => Attr::Int(AttrKind::NoFPClass, mask(words::FLOAT_CLASSES, classes, ' ')?),
            _ => Attr::Flag(attribute.flag().ok_or_else(unknown)?),
        })
    }
}

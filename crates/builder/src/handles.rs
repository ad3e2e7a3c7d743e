//! The handles that users hold: an index into a table, and the stamp of the table's owner.

use std::sync::atomic::{AtomicU32, Ordering};

use limpid_ir as ir;

/// Tells modules apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(u32);

impl Stamp {
    /// On the primitive types, which are the same in every module.
    pub const EVERY: Stamp = Stamp(0);
    /// On what a call that failed returns.
    pub const NONE: Stamp = Stamp(1);

    pub fn new() -> Stamp {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        Stamp(COUNT.fetch_add(1, Ordering::Relaxed).wrapping_add(2).max(2))
    }
}

/// A module, and one of the builders that it has started, counted from 1; or with 0, the module as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Owner {
    pub module: Stamp,
    pub body: u32,
}

impl Owner {
    const NONE: Owner = Owner { module: Stamp::NONE, body: 0 };
}

/// What a call returns once its error is recorded.
pub(crate) trait Outcome {
    const FAILED: Self;
}

/// A type. The constants here suit every module; [`Module`](crate::Module) makes the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub(crate) module: Stamp,
    pub(crate) raw: ir::Type,
}

macro_rules! primitive_types {
    ($($name:ident $spelling:literal)*) => {
        impl Type {
            $(
                #[doc = concat!("`", $spelling, "`")]
                pub const $name: Type = Type { module: Stamp::EVERY, raw: ir::Type::$name };
            )*
        }
    };
}

primitive_types! {
    VOID "void" I1 "i1" I8 "i8" I16 "i16" I32 "i32" I64 "i64" I128 "i128" PTR "ptr"
    HALF "half" BFLOAT "bfloat" FLOAT "float" DOUBLE "double" X86_FP80 "x86_fp80" FP128 "fp128"
}

impl Type {
    #[inline]
    pub(crate) fn new(module: Stamp, raw: ir::Type) -> Type {
        // The last of the primitive types.
        Type { module: if raw <= ir::Type::X86_AMX { Stamp::EVERY } else { module }, raw }
    }
}

/// A constant, an argument or an instruction.
///
/// A constant belongs to its module, and the others to their function. An instruction without a result has the type
/// `void`, and its handle serves to give it flags or metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub(crate) owner: Owner,
    pub(crate) raw: ir::Value,
    pub(crate) ty: ir::Type,
}

impl Value {
    #[inline]
    pub fn ty(self) -> Type {
        Type::new(self.owner.module, self.ty)
    }

    /// Whether it can initialize a global, or be part of another constant.
    pub fn is_constant(self) -> bool {
        self.owner.body == 0
    }
}

/// A global variable, function, alias or ifunc. As an operand it stands for its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global {
    pub(crate) id: ir::GlobalId,
    pub(crate) address: Value,
}

/// A function, declared or defined. It converts into a [`Global`], and into the [`Value`] that is its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(pub(crate) Global);

/// A basic block of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub(crate) owner: Owner,
    pub(crate) raw: ir::Block,
}

/// A local variable that can be assigned any number of times, and becomes SSA values. It has no address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub(crate) owner: Owner,
    pub(crate) index: u32,
}

/// A metadata node, string or constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metadata {
    pub(crate) module: Stamp,
    pub(crate) raw: ir::Md,
}

impl Outcome for () {
    const FAILED: Self = ();
}

impl Outcome for u64 {
    const FAILED: Self = 0;
}

impl Outcome for Type {
    const FAILED: Self = Type { module: Stamp::NONE, raw: ir::Type::VOID };
}

impl Outcome for Value {
    const FAILED: Self = Value { owner: Owner::NONE, raw: ir::Value::index(0), ty: ir::Type::VOID };
}

impl Outcome for Global {
    const FAILED: Self = Global { id: ir::GlobalId(0), address: Value::FAILED };
}

impl Outcome for Function {
    const FAILED: Self = Function(Global::FAILED);
}

impl Outcome for Block {
    const FAILED: Self = Block { owner: Owner::NONE, raw: ir::Block::ENTRY };
}

impl Outcome for Variable {
    const FAILED: Self = Variable { owner: Owner::NONE, index: 0 };
}

impl Outcome for Metadata {
    const FAILED: Self = Metadata { module: Stamp::NONE, raw: ir::Md(0) };
}

impl From<Function> for Global {
    fn from(function: Function) -> Global {
        function.0
    }
}

impl From<Global> for Value {
    fn from(global: Global) -> Value {
        global.address
    }
}

impl From<Function> for Value {
    fn from(function: Function) -> Value {
        function.0.address
    }
}

/// What an instruction takes: a [`Value`], a [`Global`], a [`Function`], or a Rust number or `bool`.
///
/// A number takes the type that its place asks for, such as that of the other operand, and is an error if it does not
/// fit. In a vector it fills every lane. Where nothing asks, as in a `store`, it keeps its Rust type.
#[derive(Clone, Copy, Debug)]
pub struct Operand(pub(crate) OperandKind);

#[derive(Clone, Copy, Debug)]
pub(crate) enum OperandKind {
    Value(Value),
    Int(i128, ir::Type),
    Float(f64, ir::Type),
}

impl Operand {
    /// Its type, unless it is a number that could have several.
    #[inline]
    pub(crate) fn fixed_type(self) -> Option<Type> {
        if let OperandKind::Value(value) = self.0 { Some(value.ty()) } else { None }
    }
}

macro_rules! operands {
    ($($source:ty: |$it:ident| $kind:expr;)*) => {$(
        impl From<$source> for Operand {
            #[inline]
            fn from($it: $source) -> Operand {
                Operand($kind)
            }
        }
    )*};
}

operands! {
    Value: |it| OperandKind::Value(it);
    Global: |it| OperandKind::Value(it.into());
    Function: |it| OperandKind::Value(it.into());
    bool: |it| OperandKind::Int(it.into(), ir::Type::I1);
    u8: |it| OperandKind::Int(it.into(), ir::Type::I8);
    i32: |it| OperandKind::Int(it.into(), ir::Type::I32);
    u32: |it| OperandKind::Int(it.into(), ir::Type::I32);
    i64: |it| OperandKind::Int(it.into(), ir::Type::I64);
    u64: |it| OperandKind::Int(it.into(), ir::Type::I64);
    usize: |it| OperandKind::Int(it as i128, ir::Type::I64);
    f32: |it| OperandKind::Float(it.into(), ir::Type::FLOAT);
    f64: |it| OperandKind::Float(it, ir::Type::DOUBLE);
}

//! Values. One structure serves every kind, so that any handle can be asked anything.

use std::cell::{Cell, Ref, RefCell, RefMut};

use limpid_ir::{Access, Align, CallingConv, InstFlags, Opcode};

use super::metadata::{Md, Record};
use super::pool::Handle;
use super::uses::Operands;
use super::{AttrList, Context, Global, List, Module, Text, Type, Use};

pub type Value = Handle<ValueData>;

/// The order groups the kinds as LLVM's classes do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Deleted,
    Argument,
    Block,
    InlineAsm,
    /// Metadata as an operand.
    Metadata,
    Instruction,
    // Globals
    Function,
    Variable,
    Alias,
    IFunc,
    // Constants that have operands
    BlockAddress,
    DsoLocalEquivalent,
    NoCfi,
    PtrAuth,
    Expr,
    /// An array, structure or vector. A scalable vector has one operand, which is in every lane.
    Aggregate,
    // Plain constants, whose uses are not listed
    Undef,
    Poison,
    /// `null`, `none` or `zeroinitializer`.
    Zero,
    /// An array or vector of plain numbers, as bytes.
    Data,
    Int,
    Float,
}

/// What an instruction or a constant expression does. A function keeps its calling convention here too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Op {
    pub opcode: Opcode,
    /// As [`limpid_ir::InstData::detail`].
    pub detail: u8,
    pub calling_conv: CallingConv,
    pub flags: InstFlags,
    pub access: Access,
}

impl Op {
    #[inline]
    pub fn new(opcode: Opcode) -> Op {
        Op {
            opcode,
            detail: 0,
            calling_conv: CallingConv::C,
            flags: InstFlags::empty(),
            access: Access::plain(Align::ONE),
        }
    }

    /// That of a value that is no operation.
    pub fn none() -> Op {
        Op::new(Opcode::Argument)
    }

    #[inline]
    pub fn with_flags(self, flags: InstFlags) -> Op {
        Op { flags, ..self }
    }

    #[inline]
    pub fn with_detail(self, detail: u8) -> Op {
        Op { detail, ..self }
    }

    #[inline]
    pub fn with_access(self, access: Access) -> Op {
        Op { access, ..self }
    }
}

pub struct ValueData {
    kind: Cell<Kind>,
    ty: Cell<Type>,
    pub(super) op: Cell<Op>,
    source_type: Cell<Option<Type>>,
    /// An integer or float of at most 64 bits, an argument's position, or how many blocks a call has.
    pub(super) bits: Cell<u64>,
    pub(super) first_use: Cell<Option<Use>>,
    pub(super) operands: Operands,
    /// An instruction's block, or the function of a block or argument.
    pub(super) parent: Cell<Option<Value>>,
    pub(super) previous: Cell<Option<Value>>,
    pub(super) next: Cell<Option<Value>>,
    /// A function's blocks, or a block's instructions.
    pub children: List,
    pub(super) name: RefCell<Text>,
    pub(super) attributes: Cell<Option<AttrList>>,
    pub(super) location: Cell<Option<Md>>,
    /// The stamp of the last lowering that met it, and what it became there.
    pub(super) lowered: Cell<(u64, limpid_ir::Value)>,
    extra: RefCell<Option<Box<Extra>>>,
    pub(super) global: RefCell<Option<Box<Global>>>,
}

/// What few values have.
#[derive(Clone, Default)]
pub struct Extra {
    /// A phi's blocks or a switch's cases, which are not operands.
    pub keys: Vec<Value>,
    /// Those of `extractvalue` or `insertvalue`, or a shuffle's mask.
    pub indices: Vec<u32>,
    /// The tag of each of a call's bundles, and how many operands it has.
    pub bundles: Vec<(Text, usize)>,
    /// Sorted by kind.
    pub attachments: Vec<(u32, Md)>,
    /// Those before an instruction, or those at the end of a block that has no terminator yet.
    pub records: Vec<Record>,
    /// The metadata that wraps this value, or else that this value wraps.
    pub metadata: Option<Md>,
    /// Of data, a wide number or inline assembly. A zero follows them.
    pub bytes: &'static [u8],
}

impl Value {
    #[inline]
    pub(super) fn new(kind: Kind, ty: Type, op: Op, source_type: Option<Type>) -> Value {
        let pool = &ty.context.0.values;
        let Some(value) = pool.reuse() else {
            return pool.add(ValueData {
                kind: kind.into(),
                ty: ty.into(),
                op: op.into(),
                source_type: source_type.into(),
                bits: 0.into(),
                first_use: None.into(),
                operands: Operands::default(),
                parent: None.into(),
                previous: None.into(),
                next: None.into(),
                children: List::default(),
                name: RefCell::default(),
                attributes: None.into(),
                location: None.into(),
                lowered: Cell::new((0, limpid_ir::Value::index(0))),
                extra: None.into(),
                global: None.into(),
            });
        };
        value.kind.set(kind);
        value.ty.set(ty);
        value.op.set(op);
        value.source_type.set(source_type);
        value
    }

    /// Clears a value that is in no list and has no children, and gives it back to the pool. Constants that are made
    /// of it go too, and any other user is left with a null operand.
    pub(super) fn release(self) {
        while let Some(first) = self.first_use.get() {
            match first.user() {
                user if user.is_constant() && !user.is_global() => user.destroy_constant(),
                _ => first.set(None),
            }
        }
        self.free_operands();
        if let Some(extra) = self.extra.take() {
            extra.records.iter().for_each(|record| record.release());
            extra.metadata.inspect(|wrapper| wrapper.forget_value());
        }
        self.kind.set(Kind::Deleted);
        self.op.set(Op::none());
        self.bits.set(0);
        self.parent.set(None);
        self.name.take();
        self.attributes.set(None);
        self.location.set(None);
        self.lowered.set((0, limpid_ir::Value::index(0)));
        self.global.take();
        self.context().values.release(self);
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.kind.get()
    }

    #[inline]
    pub fn ty(self) -> Type {
        self.ty.get()
    }

    #[inline]
    pub fn context(self) -> Context {
        self.ty().context
    }

    #[inline]
    pub fn op(self) -> Op {
        self.op.get()
    }

    /// Changes an instruction or a function. A constant is found by what it says, so it stays as it is.
    pub fn update_op(self, change: impl FnOnce(&mut Op)) {
        if matches!(self.kind(), Kind::Instruction | Kind::Function) {
            let mut op = self.op();
            change(&mut op);
            self.op.set(op);
        }
    }

    #[inline]
    pub fn opcode(self) -> Opcode {
        self.op().opcode
    }

    /// Whether this is an instruction with that opcode.
    pub fn is(self, opcode: Opcode) -> bool {
        self.kind() == Kind::Instruction && self.opcode() == opcode
    }

    /// What a global or an `alloca` holds, what a `getelementptr` indexes, or the function type of a call or of
    /// inline assembly. Otherwise it is `void`.
    #[inline]
    pub fn source_type(self) -> Type {
        self.source_type.get().unwrap_or_else(|| self.context().void())
    }

    #[inline]
    pub(super) fn own_source_type(self) -> Option<Type> {
        self.source_type.get()
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.kind() >= Kind::Function
    }

    #[inline]
    pub fn is_global(self) -> bool {
        (Kind::Function..=Kind::IFunc).contains(&self.kind())
    }

    /// Whether it is an argument, a block or an instruction.
    pub fn is_local(self) -> bool {
        matches!(self.kind(), Kind::Argument | Kind::Block | Kind::Instruction)
    }

    #[inline]
    pub fn name(self) -> Ref<'static, [u8]> {
        Ref::map(self.0.name.borrow(), |name| &**name)
    }

    pub fn name_text(self) -> Ref<'static, Text> {
        self.0.name.borrow()
    }

    #[inline]
    pub fn has_name(self) -> bool {
        !self.name().is_empty()
    }

    #[inline]
    pub fn parent(self) -> Option<Value> {
        self.parent.get()
    }

    #[inline]
    pub fn next(self) -> Option<Value> {
        self.next.get()
    }

    pub fn previous(self) -> Option<Value> {
        self.previous.get()
    }

    /// The function that an argument, block or instruction is in.
    #[inline]
    pub fn function(self) -> Option<Value> {
        if self.kind() == Kind::Instruction { self.parent()?.parent() } else { self.parent() }
    }

    #[inline]
    pub fn module(self) -> Option<Module> {
        self.function().unwrap_or(self).0.global.borrow().as_ref()?.module
    }

    #[inline]
    pub fn extra(self) -> Option<Ref<'static, Extra>> {
        Ref::filter_map(self.0.extra.borrow(), Option::as_deref).ok()
    }

    pub(super) fn extra_mut(self) -> RefMut<'static, Extra> {
        RefMut::map(self.0.extra.borrow_mut(), |extra| &mut **extra.get_or_insert_default())
    }

    /// Notes a change that may renumber printed text.
    #[inline]
    pub(super) fn touch(self) {
        if self.is_global() { self.context().touch_tables() } else { self.context().touch_body() }
    }
}

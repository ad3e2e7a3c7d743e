//! Gives each distinct constant one slot, whichever pools and handles it has in the IR.
//!
//! The globals have the first slots. The constants that they and metadata hold follow, and stay. Those that only one
//! function adds come last, and are forgotten after it. A slot gets its number as a value when its block is closed.

mod records;

use crate::numbering::{Memo, Numbering};
use crate::types::TypeTable;
use limpid_ir::{
    Block, Const, ConstExpr, Constant, Constants, GlobalId, InlineAsm, InstFlags, Invalid, Module, Opcode, Type,
    TypeKind, fold, sign_extend,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot(u32);

/// What a constant's record says. A number with a vector's type is a splat.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Form<'a> {
    Global(GlobalId),
    Null,
    Undef,
    Poison,
    Int(i64),
    WideInt(&'a [u64]),
    Float(u64),
    WideFloat([u64; 2]),
    Data(&'a [u8]),
    Aggregate(Box<[Slot]>),
    Expr(Box<Expr>),
    BlockAddress(Slot, Block),
    DsoLocalEquivalent(Slot),
    NoCfi(Slot),
    PtrAuth(Box<[Slot]>),
    /// With the type that it is called with.
    InlineAsm(&'a InlineAsm, Type),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Expr {
    opcode: Opcode,
    flags: InstFlags,
    source_type: Type,
    operands: Box<[Slot]>,
}

/// Why a constant cannot be written.
pub enum Refusal {
    LeftOut(GlobalId),
    /// An expression of older IR, in a place where no instruction can stand for it.
    Expression(Opcode),
    /// Inline assembly or metadata, where records have no room for it.
    Misplaced,
}

impl Refusal {
    pub fn explain(&self, module: &Module) -> Invalid {
        Invalid::new(match *self {
            Refusal::LeftOut(global) => format!("@{} is left out, but still used", module.name(global).escape_ascii()),
            Refusal::Expression(opcode) => format!("LLVM 22 has no '{}' constant expression", opcode.spelling()),
            Refusal::Misplaced => "bitcode cannot hold inline assembly or metadata in this place".into(),
        })
    }
}

pub struct ConstantTable<'a> {
    module: &'a Module,
    slots: Numbering<(Type, Form<'a>)>,
    /// By slot, for the blocks that have been closed.
    numbers: Vec<u32>,
    global_slots: Memo,
    /// The slots of the module's pool and of the function's, by position.
    by_handle: [Memo; 2],
    /// The handles that were looked up since the module's block was closed.
    recent: Vec<Const>,
    /// How many slots the module's globals and block have.
    shared: usize,
}

impl<'a> ConstantTable<'a> {
    pub fn new(module: &'a Module, globals: &[GlobalId]) -> Self {
        let mut slots = Numbering::default();
        let mut global_slots = Memo::default();
        for &id in globals {
            let ty = module.constants.ty(module[id].address);
            global_slots.set(id.0 as usize, slots.number((ty, Form::Global(id))));
        }
        let numbers = (0..globals.len() as u32).collect();
        ConstantTable {
            module,
            slots,
            numbers,
            global_slots,
            by_handle: Default::default(),
            recent: Vec::new(),
            shared: 0,
        }
    }

    #[inline]
    pub fn number(&self, slot: Slot) -> u32 {
        self.numbers[slot.0 as usize]
    }

    pub fn ty(&self, slot: Slot) -> Type {
        self.slots.order[slot.0 as usize].0
    }

    /// The number of a constant that was added before its block was closed.
    #[inline]
    pub fn number_of(&self, constant: Const) -> u32 {
        self.number(self.known(constant).expect("the constant has been added"))
    }

    #[inline]
    fn known(&self, constant: Const) -> Option<Slot> {
        self.by_handle[usize::from(constant.is_local())].get(constant.position()).map(Slot)
    }

    /// How many values the module has, once its block is closed.
    pub fn shared_count(&self) -> u32 {
        self.shared as u32
    }

    /// Numbers the slots that have no number, from `first` on, and gives them in that order. Those of one type go
    /// together, since each change of type takes a record.
    pub fn close_block(&mut self, first: u32, types: &mut TypeTable) -> Vec<Slot> {
        let added = self.numbers.len()..self.slots.order.len();
        let mut keys: Vec<u64> = added.map(|slot| types.number(self.slots.order[slot].0) << 32 | slot as u64).collect();
        keys.sort_unstable();
        self.numbers.resize(self.slots.order.len(), 0);
        for (number, &key) in (first..).zip(&keys) {
            self.numbers[key as u32 as usize] = number;
        }
        keys.into_iter().map(|key| Slot(key as u32)).collect()
    }

    pub fn close_module_block(&mut self, types: &mut TypeTable) -> Vec<Slot> {
        self.recent.clear();
        self.shared = self.slots.order.len();
        self.close_block(self.numbers.len() as u32, types)
    }

    pub fn forget_function(&mut self) {
        for constant in self.recent.drain(..) {
            self.by_handle[usize::from(constant.is_local())].forget(constant.position());
        }
        self.slots.truncate(self.shared);
        self.numbers.truncate(self.shared);
    }

    fn slot(&mut self, ty: Type, form: Form<'a>) -> Slot {
        Slot(self.slots.number((ty, form)))
    }

    pub fn global(&self, global: GlobalId) -> Result<Slot, Refusal> {
        self.global_slots.get(global.0 as usize).map(Slot).ok_or(Refusal::LeftOut(global))
    }

    pub fn int64(&mut self, value: u64) -> Slot {
        self.slot(Type::I64, if value == 0 { Form::Null } else { Form::Int(value as i64) })
    }

    pub fn poison(&mut self, ty: Type) -> Slot {
        self.slot(ty, Form::Poison)
    }

    pub fn inline_asm(&mut self, ty: Type, asm: &'a InlineAsm, function_type: Type) -> Slot {
        self.slot(ty, Form::InlineAsm(asm, function_type))
    }

    /// Adds a constant after its operands. Recursion is bounded by the limit on nesting.
    #[inline]
    pub fn add(&mut self, constants: Constants<'a>, constant: Const) -> Result<Slot, Refusal> {
        match self.known(constant) {
            Some(slot) => Ok(slot),
            None => self.add_handle(constants, constant),
        }
    }

    fn add_handle(&mut self, constants: Constants<'a>, constant: Const) -> Result<Slot, Refusal> {
        let slot = match constants.as_global(constant) {
            Some(global) => self.global(global)?,
            None => {
                let ty = constants.ty(constant);
                let form = self.form(constants, ty, constants.get(constant))?;
                self.slot(ty, form)
            }
        };
        self.by_handle[usize::from(constant.is_local())].set(constant.position(), slot.0);
        self.recent.push(constant);
        Ok(slot)
    }

    fn add_all(&mut self, constants: Constants<'a>, operands: &[Const]) -> Result<Vec<Slot>, Refusal> {
        operands.iter().map(|&operand| self.add(constants, operand)).collect()
    }

    fn form(&mut self, constants: Constants<'a>, ty: Type, constant: Constant<'a>) -> Result<Form<'a>, Refusal> {
        let types = &self.module.types;
        Ok(match constant {
            _ if ty == Type::METADATA => return Err(Refusal::Misplaced),
            _ if fold::is_zero(constant) => Form::Null,
            Constant::Zero | Constant::Aggregate([]) => Form::Null,
            Constant::Undef => Form::Undef,
            Constant::Poison => Form::Poison,
            Constant::Int(value) => Form::Int(sign_extend(value, types.bits(ty) as u32)),
            Constant::WideInt(words) => Form::WideInt(words),
            Constant::Float(bits) => Form::Float(bits),
            Constant::WideFloat(bits) if ty == Type::X86_FP80 => {
                Form::WideFloat([(bits >> 16) as u64, bits as u64 & 0xffff])
            }
            Constant::WideFloat(bits) => Form::WideFloat([bits as u64, (bits >> 64) as u64]),
            Constant::Global(global) => self.global(global).map(|_| Form::Global(global))?,
            Constant::Data(bytes) => Form::Data(bytes),
            Constant::Aggregate(members) => Form::Aggregate(self.add_all(constants, members)?.into()),
            Constant::Splat(lane) => self.splat(constants, ty, lane)?,
            Constant::Expr(expr) => self.expression(constants, expr)?,
            Constant::BlockAddress(function, block) => Form::BlockAddress(self.global(function)?, block),
            Constant::DsoLocalEquivalent(global) => Form::DsoLocalEquivalent(self.global(global)?),
            Constant::NoCfi(global) => Form::NoCfi(self.global(global)?),
            Constant::PtrAuth(operands) => {
                let mut slots = self.add_all(constants, operands)?;
                // Text may leave out the two discriminators.
                for ty in [Type::I64, Type::PTR].into_iter().skip(operands.len() - 2) {
                    slots.push(self.slot(ty, Form::Null));
                }
                Form::PtrAuth(slots.into())
            }
            Constant::InlineAsm(_) | Constant::Metadata(_) | Constant::LocalMetadata(_) => {
                return Err(Refusal::Misplaced);
            }
        })
    }

    fn expression(&mut self, constants: Constants<'a>, expr: ConstExpr<'a>) -> Result<Form<'a>, Refusal> {
        use Opcode::*;
        let ConstExpr { opcode, flags, source_type, .. } = expr;
        match opcode {
            Add | Sub | Xor | Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast | GetElementPtr
            | ExtractElement | InsertElement | ShuffleVector => {
                let operands = self.add_all(constants, expr.operands)?.into();
                Ok(Form::Expr(Box::new(Expr { opcode, flags, source_type, operands })))
            }
            _ => Err(Refusal::Expression(opcode)),
        }
    }

    fn splat(&mut self, constants: Constants<'a>, ty: Type, lane: Const) -> Result<Form<'a>, Refusal> {
        use Form::*;
        let form = self.form(constants, constants.ty(lane), constants.get(lane))?;
        if matches!(form, Null | Undef | Poison | Int(_) | WideInt(_) | Float(_) | WideFloat(_)) {
            return Ok(form);
        }
        let (types, lane) = (&self.module.types, self.add(constants, lane)?);
        if let TypeKind::Vector { len, scalable: false, .. } = *types.kind(ty) {
            return Ok(Aggregate(vec![lane; len as usize].into()));
        }
        // A scalable vector cannot list its lanes, so it is a shuffle of the first.
        let expr = |opcode, operands: [Slot; 3]| {
            let operands = operands.into();
            Expr(Box::new(self::Expr { opcode, flags: InstFlags::empty(), source_type: Type::VOID, operands }))
        };
        let (poison, zero) = (self.poison(ty), self.int64(0));
        let first = self.slot(ty, expr(Opcode::InsertElement, [poison, lane, zero]));
        let mask_type = types.with_element(ty, Type::I32).expect("a vector can hold integers");
        Ok(expr(Opcode::ShuffleVector, [first, poison, self.slot(mask_type, Null)]))
    }
}

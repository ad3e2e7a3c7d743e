//! Calls of functions, pointers, intrinsics and inline assembly.

use limpid_ir as ir;
use limpid_ir::{AttrListId, CallingConv, Constant, GlobalId, InstData, Invalid, Opcode};
use smallvec::{SmallVec, smallvec};

use super::FunctionBuilder;
use super::draft::Cursor;
use crate::{Block, Checked, Function, Type, Value};

/// A piece of inline assembly, with LLVM's operands (`$0`) and constraints (`"=r,r,~{memory}"`).
#[derive(Clone, Copy, Debug)]
pub struct InlineAsm<'a> {
    text: &'a str,
    constraints: &'a str,
    side_effects: bool,
    align_stack: bool,
    intel_syntax: bool,
}

impl<'a> InlineAsm<'a> {
    /// Assembly that may have effects beyond its results, as with C's `volatile`.
    pub fn new(text: &'a str, constraints: &'a str) -> Self {
        InlineAsm { text, constraints, side_effects: true, align_stack: false, intel_syntax: false }
    }

    /// Lets the optimizer drop it if its results are not used.
    pub fn without_side_effects(self) -> Self {
        InlineAsm { side_effects: false, ..self }
    }

    /// Has the stack aligned for a call within it.
    pub fn with_aligned_stack(self) -> Self {
        InlineAsm { align_stack: true, ..self }
    }

    pub fn in_intel_syntax(self) -> Self {
        InlineAsm { intel_syntax: true, ..self }
    }
}

/// # Calls
impl FunctionBuilder<'_> {
    /// Calls a function, with its own calling convention and attributes.
    #[track_caller]
    pub fn call(&self, callee: Function, args: &[Value]) -> Value {
        self.build("call", |cursor| direct(cursor, Opcode::Call, cursor.tables.global(callee.0)?, args, &[]))
    }

    /// Calls the function of type `ty` at an address, with C's convention unless
    /// [`set_call_convention`](Self::set_call_convention) says otherwise.
    #[track_caller]
    pub fn call_indirect(&self, ty: Type, callee: impl Into<Value>, args: &[Value]) -> Value {
        let callee = callee.into();
        self.build("call", |cursor| indirect(cursor, Opcode::Call, ty, callee, args, &[]))
    }

    /// A call that ends its block: it goes on in `normal` with its result, or in `unwind` with an exception.
    #[track_caller]
    pub fn invoke(&self, callee: Function, args: &[Value], normal: Block, unwind: Block) -> Value {
        self.build("invoke", |cursor| {
            direct(cursor, Opcode::Invoke, cursor.tables.global(callee.0)?, args, &[normal, unwind])
        })
    }

    #[track_caller]
    pub fn invoke_indirect(
        &self,
        ty: Type,
        callee: impl Into<Value>,
        args: &[Value],
        normal: Block,
        unwind: Block,
    ) -> Value {
        let callee = callee.into();
        self.build("invoke", |cursor| indirect(cursor, Opcode::Invoke, ty, callee, args, &[normal, unwind]))
    }

    /// Calls an intrinsic by its name without type suffixes, such as `"sqrt"` or `"llvm.sadd.with.overflow"`. It is
    /// declared for the arguments' types.
    #[track_caller]
    pub fn intrinsic(&self, name: &str, args: &[Value]) -> Value {
        self.build("call", |cursor| intrinsic(cursor, name, None, args))
    }

    /// The same, for an intrinsic whose arguments do not decide the type of its result, such as `"fptosi.sat"`.
    #[track_caller]
    pub fn intrinsic_returning(&self, name: &str, result: Type, args: &[Value]) -> Value {
        self.build("call", |cursor| intrinsic(cursor, name, Some(cursor.tables.ty(result)?), args))
    }

    /// Runs inline assembly. With several outputs, `result` is a structure.
    #[track_caller]
    pub fn asm(&self, asm: InlineAsm<'_>, result: Type, args: &[Value]) -> Value {
        self.build("call", |cursor| assembly(cursor, Opcode::Call, asm, result, args, &[]))
    }

    /// `callbr`: assembly that ends its block, and goes on in `next` unless it jumps to one of `labels`.
    #[track_caller]
    pub fn asm_goto(&self, asm: InlineAsm<'_>, result: Type, args: &[Value], next: Block, labels: &[Block]) -> Value {
        self.build("callbr", |cursor| assembly(cursor, Opcode::CallBr, asm, result, args, &[&[next], labels].concat()))
    }

    /// The next argument of a `va_list` that `llvm.va_start` has filled.
    #[track_caller]
    pub fn va_arg(&self, list: Value, ty: Type) -> Value {
        self.cast(Opcode::VAArg, list.into(), ty)
    }
}

struct Callee {
    address: ir::Value,
    ty: ir::Type,
    convention: CallingConv,
}

fn direct(cursor: &mut Cursor<'_>, opcode: Opcode, id: GlobalId, args: &[Value], targets: &[Block]) -> Checked<Value> {
    cursor.tables.symbols.note_call(id);
    let (global, convention) = (&cursor.tables.ir[id], cursor.tables.ir.function(id).calling_conv);
    let callee = Callee { address: global.address.into(), ty: global.value_type, convention };
    call(cursor, opcode, callee, args, targets)
}

fn indirect(
    cursor: &mut Cursor<'_>,
    opcode: Opcode,
    ty: Type,
    to: Value,
    args: &[Value],
    targets: &[Block],
) -> Checked<Value> {
    let (address, module) = (cursor.value(to)?.raw, &cursor.tables.ir);
    // A constant may turn out to be a function, and to call that with another convention is undefined.
    let global = address.as_const().and_then(|constant| module.constants.as_global(constant));
    let convention = global.and_then(|id| module[id].as_function()).map_or(CallingConv::C, |decl| decl.calling_conv);
    global.inspect(|&id| cursor.tables.symbols.note_call(id));
    let callee = Callee { address, ty: cursor.tables.ty(ty)?, convention };
    call(cursor, opcode, callee, args, targets)
}

fn arg_types(cursor: &Cursor<'_>, args: &[Value]) -> Checked<SmallVec<[ir::Type; 4]>> {
    args.iter().map(|&arg| Ok(cursor.value(arg)?.ty)).collect()
}

fn intrinsic(cursor: &mut Cursor<'_>, name: &str, result: Option<ir::Type>, args: &[Value]) -> Checked<Value> {
    let types = arg_types(cursor, args)?;
    let id = cursor.tables.intrinsic(name, result, types)?;
    direct(cursor, Opcode::Call, id, args, &[])
}

fn assembly(
    cursor: &mut Cursor<'_>,
    opcode: Opcode,
    asm: InlineAsm<'_>,
    result: Type,
    args: &[Value],
    targets: &[Block],
) -> Checked<Value> {
    let ty = cursor.tables.ir.types.function(cursor.tables.ty(result)?, &arg_types(cursor, args)?, false)?;
    let InlineAsm { text, constraints, side_effects, align_stack, intel_syntax } = asm;
    let (text, constraints) = (text.as_bytes().into(), constraints.as_bytes().into());
    let asm = ir::InlineAsm { text, constraints, side_effects, align_stack, intel_syntax, can_unwind: false };
    let address = cursor.tables.ir.constants.push(ir::Type::PTR, Constant::InlineAsm(&asm)).into();
    call(cursor, opcode, Callee { address, ty, convention: CallingConv::C }, args, targets)
}

fn call(cursor: &mut Cursor<'_>, opcode: Opcode, callee: Callee, args: &[Value], targets: &[Block]) -> Checked<Value> {
    let mistyped = || Invalid::new(format!("'{}' is no function type", cursor.tables.spell(callee.ty)));
    let result = cursor.tables.ir.types.as_function(callee.ty).ok_or_else(mistyped)?.result;
    let mut operands: SmallVec<[ir::Value; 8]> = smallvec![callee.address];
    for &arg in args {
        operands.push(cursor.value(arg)?.raw);
    }
    for &target in targets {
        operands.push(cursor.target(target)?);
    }
    cursor.push(InstData::new(opcode, result).with_call(callee.ty, callee.convention, AttrListId::default()), &operands)
}

//! Terminators, phis and exception pads.

use limpid_ir as ir;
use limpid_ir::{Constant, InstData, InstFlags, Opcode};

use super::FunctionBuilder;
use super::draft::{Cursor, Part};
use crate::{Block, Checked, Function, Operand, Type, Value};

/// # Control flow
impl FunctionBuilder<'_> {
    #[track_caller]
    pub fn ret(&self, value: impl Into<Operand>) -> Value {
        let value = value.into();
        self.build("ret", |cursor| {
            let result = cursor.tables.ir.function_type(cursor.draft.function.id).result;
            let value = cursor.operand(value, Some(result))?;
            cursor.push(InstData::new(Opcode::Ret, ir::Type::VOID), &[value.raw])
        })
    }

    #[track_caller]
    pub fn ret_void(&self) -> Value {
        self.terminate(Opcode::Ret, None, &[])
    }

    #[track_caller]
    pub fn br(&self, target: Block) -> Value {
        self.terminate(Opcode::Br, None, &[target])
    }

    /// Branches on an `i1`.
    #[track_caller]
    pub fn cond_br(&self, condition: Value, if_true: Block, if_false: Block) -> Value {
        self.terminate(Opcode::Br, Some(condition), &[if_true, if_false])
    }

    /// Branches on an integer. Each case has its type, and is sign-extended if that is wider.
    #[track_caller]
    pub fn switch(&self, value: Value, default: Block, cases: &[(i64, Block)]) -> Value {
        self.build("switch", |cursor| {
            let mut operands = vec![cursor.value(value)?.raw, cursor.target(default)?];
            for &(case, target) in cases {
                operands.extend([cursor.tables.int(value.ty, case.into())?.into(), cursor.target(target)?]);
            }
            cursor.push(InstData::new(Opcode::Switch, ir::Type::VOID), &operands)
        })
    }

    /// Jumps to a [`block_address`](Self::block_address), which is that of one of `targets`.
    #[track_caller]
    pub fn indirect_br(&self, address: Value, targets: &[Block]) -> Value {
        self.terminate(Opcode::IndirectBr, Some(address), targets)
    }

    /// The address of a block, as a constant that globals can hold too.
    #[track_caller]
    pub fn block_address(&self, block: Block) -> Value {
        self.build("", |cursor| {
            let block = cursor.target(block)?.to_block();
            let address = Constant::BlockAddress(cursor.draft.function.id, block);
            let constant = cursor.tables.ir.constants.push(ir::Type::PTR, address);
            cursor.draft.block_addresses.push((constant, block));
            cursor.tables.open_block_addresses += 1;
            Ok(cursor.handle(constant.into()))
        })
    }

    /// Promises that this place is never reached.
    #[track_caller]
    pub fn unreachable(&self) -> Value {
        self.terminate(Opcode::Unreachable, None, &[])
    }

    /// A phi at the start of the current block. It needs a value for each edge that enters, now or
    /// [later](Self::add_incoming). A [`variable`](Self::variable) is usually simpler.
    #[track_caller]
    pub fn phi(&self, ty: Type, incoming: &[(Value, Block)]) -> Value {
        let phi = self.build("phi", |cursor| {
            require!(cursor.draft.current != ir::Block::ENTRY, "the entry block cannot have a phi");
            cursor.push_to(cursor.draft.current, Part::Head, InstData::new(Opcode::PHI, cursor.tables.sized(ty)?), &[])
        });
        for &(value, from) in incoming {
            self.add_incoming(phi, value, from);
        }
        phi
    }

    #[track_caller]
    pub fn add_incoming(&self, phi: Value, value: impl Into<Operand>, from: Block) {
        let value = value.into();
        self.build("phi", |cursor| {
            let inst = cursor.instruction(phi)?;
            require!(cursor.draft.function[inst].opcode == Opcode::PHI, "only a phi has incoming values");
            let (value, from) = (cursor.operand(value, Some(phi.ty))?, cursor.target(from)?);
            cursor.draft.incoming.push((inst, value.raw, from.to_block()));
            Ok(())
        })
    }

    #[track_caller]
    fn terminate(&self, opcode: Opcode, value: Option<Value>, targets: &[Block]) -> Value {
        self.build(opcode.spelling(), |cursor| {
            let mut operands = smallvec::SmallVec::<[ir::Value; 4]>::new();
            operands.extend(value.map(|value| cursor.value(value)).transpose()?.map(|value| value.raw));
            for &target in targets {
                operands.push(cursor.target(target)?);
            }
            cursor.push(InstData::new(opcode, ir::Type::VOID), &operands)
        })
    }
}

/// # Exceptions
///
/// [`invoke`](Self::invoke) names the block that a call unwinds to. The funclet instructions, from
/// [`catch_switch`](Self::catch_switch) on, are Windows': they can be printed and written as bitcode, but not compiled.
impl FunctionBuilder<'_> {
    /// Names the function that the unwinder asks about this one's frames, such as `__gxx_personality_v0`.
    #[track_caller]
    pub fn set_personality(&self, personality: Function) {
        self.build("", |cursor| {
            cursor.tables.constant(personality.into()).map(|it| cursor.draft.personality = Some(it))
        })
    }

    /// Starts a block that is unwound to, and gives a `{ ptr, i32 }` of the exception and its selector.
    ///
    /// A clause is the address of a type to catch, null for any, or an array of those as a filter. With `is_cleanup`
    /// the block is also entered for exceptions that no clause matches.
    #[track_caller]
    pub fn landing_pad(&self, is_cleanup: bool, clauses: &[Value]) -> Value {
        self.build("landingpad", |cursor| {
            let clauses = clauses.iter().map(|&clause| cursor.tables.constant(clause).map(ir::Value::from));
            let clauses = clauses.collect::<Checked<Vec<_>>>()?;
            let ty = cursor.tables.ir.types.literal_struct(&[ir::Type::PTR, ir::Type::I32], false)?;
            let flags = if is_cleanup { InstFlags::CLEANUP } else { InstFlags::empty() };
            let data = InstData::new(Opcode::LandingPad, ty).with_flags(flags);
            cursor.push_to(cursor.draft.current, Part::Pad, data, &clauses)
        })
    }

    /// Goes on unwinding with what a landing pad gave.
    #[track_caller]
    pub fn resume(&self, exception: Value) -> Value {
        self.terminate(Opcode::Resume, Some(exception), &[])
    }

    /// Without `unwind`, it unwinds to the caller.
    #[track_caller]
    pub fn catch_switch(&self, parent: Option<Value>, handlers: &[Block], unwind: Option<Block>) -> Value {
        self.build("catchswitch", |cursor| {
            require!(!handlers.is_empty(), "a 'catchswitch' needs a handler");
            let mut operands = vec![parent_pad(cursor, parent)?];
            for &target in handlers.iter().chain(&unwind) {
                operands.push(cursor.target(target)?);
            }
            let flags = if unwind.is_some() { InstFlags::HAS_UNWIND_BLOCK } else { InstFlags::empty() };
            cursor.push(InstData::new(Opcode::CatchSwitch, ir::Type::TOKEN).with_flags(flags), &operands)
        })
    }

    #[track_caller]
    pub fn catch_pad(&self, catch_switch: Value, args: &[Value]) -> Value {
        self.funclet_pad(Opcode::CatchPad, Some(catch_switch), args)
    }

    #[track_caller]
    pub fn cleanup_pad(&self, parent: Option<Value>, args: &[Value]) -> Value {
        self.funclet_pad(Opcode::CleanupPad, parent, args)
    }

    #[track_caller]
    pub fn catch_ret(&self, pad: Value, target: Block) -> Value {
        self.terminate(Opcode::CatchRet, Some(pad), &[target])
    }

    /// Without `unwind`, it unwinds to the caller.
    #[track_caller]
    pub fn cleanup_ret(&self, pad: Value, unwind: Option<Block>) -> Value {
        self.terminate(Opcode::CleanupRet, Some(pad), unwind.as_slice())
    }

    #[track_caller]
    fn funclet_pad(&self, opcode: Opcode, parent: Option<Value>, args: &[Value]) -> Value {
        self.build(opcode.spelling(), |cursor| {
            let mut operands = vec![parent_pad(cursor, parent)?];
            for &arg in args {
                operands.push(cursor.value(arg)?.raw);
            }
            cursor.push_to(cursor.draft.current, Part::Pad, InstData::new(opcode, ir::Type::TOKEN), &operands)
        })
    }
}

fn parent_pad(cursor: &mut Cursor<'_>, parent: Option<Value>) -> Checked<ir::Value> {
    let Some(parent) = parent else { return Ok(cursor.tables.zero(ir::Type::TOKEN).into()) };
    require!(cursor.value(parent)?.ty == ir::Type::TOKEN, "a pad's parent is another pad");
    Ok(parent.raw)
}

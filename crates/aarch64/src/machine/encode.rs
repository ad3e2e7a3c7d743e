//! From machine instructions to words, the pseudo-instructions that are fixed sequences among them.

use limpid_machine::passes::{Emitter, FromMachine};
use limpid_mc::code::{CodeBuffer, Referent};
use limpid_mc::{Opcode, PhysReg};
use limpid_mir::{Address, Base, MInst, Operand, Via};
use limpid_target::Error;
use smallvec::SmallVec;

use super::atomic::{Atomic, compare_exchange_pair};
use super::{AArch64Target, IndexMode};
use crate::asm::{AsmOperand, assemble_inline};
use crate::encode::{self, Emit, Mem, Modifier, encode_written, lower_stack_pointer};
use crate::isa::reg::{SP, X16, X17, ZR};
use crate::isa::{Extend, Features, op};

pub(super) fn instruction(target: AArch64Target, emitter: &mut Emitter, inst: MInst) -> Result<(), Error> {
    use Operand::{Def, Imm, Use};
    let function = emitter.function;
    let opcode = function[inst].opcode;
    let operands = function.operands(inst);
    let has_lse = target.features.contains(Features::LSE);
    let has_neon = !target.features.contains(Features::NO_NEON);
    let register = |index: usize| function.reg_at(inst, index).allocated();
    match (opcode, operands) {
        (op::LEA, &[Def(to), Operand::Mem(address)]) => load_address(emitter, to.allocated(), address),
        // The linker may rewrite such a pair, and counts on its having one register.
        (op::LDRXui, &[Def(to), Operand::Mem(Address { base: Base::Pc, symbol: Some(entry), disp: 0, .. })])
            if matches!(entry.via(), Via::Got | Via::GotTpOff) =>
        {
            let (entry, _) = emitter.symbol::<Mem>(entry);
            emitter.buffer.load_entry(to.allocated(), entry);
        }
        (op::STRZBB | op::STRZHH | op::STRZW | op::STRZX | op::STPZW | op::STPZX, &[Operand::Mem(address)]) => {
            let zero = ZR.into();
            let place = Mem::from_address(emitter, address).into();
            match opcode {
                op::STRZBB => encode_written(emitter.buffer, op::STRBBui, &[zero, place]),
                op::STRZHH => encode_written(emitter.buffer, op::STRHHui, &[zero, place]),
                op::STRZW => encode_written(emitter.buffer, op::STRWui, &[zero, place]),
                op::STRZX => encode_written(emitter.buffer, op::STRXui, &[zero, place]),
                op::STPZW => encode_written(emitter.buffer, op::STPWi, &[zero, zero, place]),
                _ => encode_written(emitter.buffer, op::STPXi, &[zero, zero, place]),
            }
        }
        (op::CSELZWr, &[.., Imm(cond)]) => emitter.buffer.with(op::CSELWr, [register(0), register(1), ZR], [cond]),
        (op::CSELZXr, &[.., Imm(cond)]) => emitter.buffer.with(op::CSELXr, [register(0), register(1), ZR], [cond]),
        (op::ATOMIC_UPDATE, &[.., Imm(how)]) => {
            Atomic::unpack(how).update(emitter.buffer, has_lse, std::array::from_fn(register))
        }
        (op::ATOMIC_CMPXCHG, &[.., Imm(how)]) => {
            Atomic::unpack(how).compare_exchange(emitter.buffer, has_lse, std::array::from_fn(register))
        }
        (op::ATOMIC_CMPXCHG_PAIR, _) => compare_exchange_pair(emitter.buffer, std::array::from_fn(register)),
        (op::TLSDESC_CALL, &[Operand::Symbol(variable, _), ..]) => {
            let (Referent::Target(variable), _) = emitter.resolve(variable) else { unreachable!("it is a global") };
            emitter.buffer.tls_descriptor_call(variable);
        }
        (op::MOVIv2d_ns, &[_, Imm(0)]) if !has_neon => emitter.buffer.regs(op::FMOVXDr, [register(0), ZR]),
        // Without NEON, only memory holds all of a register.
        (op::MOVv16i8, _) if !has_neon => {
            emitter.buffer.with(op::STRQpre, [register(1), SP], [-16]);
            emitter.buffer.with(op::LDRQpost, [register(0), SP], [16]);
        }
        (op::XPACI_LR, _) => emitter.buffer.strip_signature(register(0), register(1)),
        (op::TCRETURNri, _) => emitter.buffer.tail_jump_to(register(0), emitter.protects_branches),
        (op::RET_POP, &[Imm(bytes), ..]) => {
            emitter.buffer.add_imm(SP, SP, bytes);
            emitter.buffer.op(op::RET_ReallyLR);
        }
        (Opcode::STACK_PROBE, &[Imm(bytes), _, Imm(interval), Imm(align)]) => {
            emitter.buffer.add_imm(X17, SP, -bytes);
            if align != 0 {
                emitter.buffer.with(op::ANDXri, [X17, X17], [-align]);
            }
            lower_stack_pointer(emitter.buffer, X17, Some(interval as u64));
        }
        (Opcode::DYN_ALLOCA, &[Def(to), size, Imm(align), Imm(outgoing), Imm(interval)]) => {
            let buffer = &mut *emitter.buffer;
            let to = to.allocated();
            buffer.add_imm(X17, SP, outgoing);
            match size {
                Use(size) => buffer.regs(op::SUBXrr, [X17, X17, size.allocated()]),
                _ => buffer.add_imm(X17, X17, size.imm().unwrap_or(0).wrapping_neg()),
            }
            buffer.with(op::ANDXri, [to, X17], [-align]);
            buffer.add_imm(X17, to, -outgoing);
            lower_stack_pointer(buffer, X17, (interval != 0).then_some(interval as u64));
        }
        (Opcode::INLINEASM, _) => return inline_asm(emitter, inst),
        _ if opcode.is_generic() => {
            return Err(Error::internal(format!("{} has no encoding", function.desc(inst).name)));
        }
        _ => {
            if target.features.contains(Features::FIX_CORTEX_A53_835769) {
                separate_from_access(emitter.buffer, opcode);
            }
            let explicit = &operands[..function.desc(inst).operands.len()];
            let converted: SmallVec<[encode::Operand; 6]> = explicit.iter().map(|it| emitter.operand(it)).collect();
            encode::encode(emitter.buffer, opcode, &converted);
        }
    }
    Ok(())
}

/// On a Cortex-A53, a 64-bit multiply-accumulate straight after a load, store or prefetch may give a wrong result.
fn separate_from_access(buffer: &mut CodeBuffer, opcode: Opcode) {
    use op::{MADDXrrr, MSUBXrrr, SMADDLrrr, SMSUBLrrr, UMADDLrrr, UMSUBLrrr};
    const NOP: u32 = 0xD503_201F;
    let is_access = |&word: &[u8; 4]| u32::from_le_bytes(word) & 0x0A00_0000 == 0x0800_0000;
    // What comes before a snippet is not known.
    if [MADDXrrr, MSUBXrrr, SMADDLrrr, SMSUBLrrr, UMADDLrrr, UMSUBLrrr].contains(&opcode)
        && buffer.bytes().last_chunk().is_none_or(is_access)
    {
        buffer.put_u32(NOP);
    }
}

impl FromMachine for Mem {
    fn modifier(via: Via) -> Modifier {
        match via {
            Via::Got => Modifier::Got,
            Via::GotTpOff => Modifier::GotTpRel,
            Via::TpOff => Modifier::TpRel,
            _ => Modifier::None,
        }
    }

    /// For a symbol, this first puts its page in `x16`.
    #[inline]
    fn from_address(emitter: &mut Emitter, address: Address) -> Mem {
        match (address.base, address.index, address.symbol) {
            (Base::Reg(base), None, None) => Mem::at(base.allocated(), address.disp),
            (Base::Reg(base), Some(index), None) => {
                let extension = match address.mode {
                    mode if mode == IndexMode::Unsigned as u8 => Extend::Uxtw,
                    mode if mode == IndexMode::Signed as u8 => Extend::Sxtw,
                    _ => Extend::Uxtx,
                };
                Mem::indexed(base.allocated(), index.allocated(), extension, address.scale.ilog2() as u8)
            }
            (Base::Pc, None, Some(named)) => {
                let (symbol, offset) = emitter.symbol::<Mem>(named);
                let offset = offset + i64::from(address.disp);
                encode_written(emitter.buffer, op::ADRP, &[X16.into(), encode::Operand::Symbol(symbol, offset)]);
                Mem::in_page(X16, symbol, offset as i32)
            }
            _ => unreachable!("selection makes no such address"),
        }
    }
}

fn load_address(emitter: &mut Emitter, to: PhysReg, address: Address) {
    match (address.base_register(), address.symbol.map(|named| emitter.symbol::<Mem>(named))) {
        (Some(base), None) => emitter.buffer.add_imm(to, base.allocated(), address.disp.into()),
        (None, Some((symbol, offset))) => emitter.buffer.address(to, symbol.referent, offset + i64::from(address.disp)),
        (Some(thread), Some((low, _))) => {
            let high = encode::Symbol { modifier: Modifier::TpRelHigh, ..low };
            encode_written(emitter.buffer, op::ADDXri, &[to.into(), thread.allocated().into(), high.into()]);
            encode_written(emitter.buffer, op::ADDXri, &[to.into(), to.into(), low.into()]);
        }
        (None, None) => unreachable!("an address starts from something"),
    }
}

fn inline_asm(emitter: &mut Emitter, inst: MInst) -> Result<(), Error> {
    let (asm, arguments) = emitter.assembly(inst, |emitter, operand, _| match emitter.operand::<Mem>(operand) {
        encode::Operand::Reg(register) => AsmOperand::Reg(register),
        encode::Operand::Imm(value) => AsmOperand::Imm(value),
        encode::Operand::Mem(mem) => AsmOperand::Mem(mem.base),
        encode::Operand::Symbol(symbol, offset) => AsmOperand::Symbol(symbol.referent, offset),
    });
    assemble_inline(emitter.buffer, emitter.asm_context.get_or_insert_default(), &asm.template, &arguments)
}

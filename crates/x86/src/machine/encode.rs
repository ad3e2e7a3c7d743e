//! From machine instructions to bytes, the pseudo-instructions that are fixed sequences among them.

use limpid_ir::AttrKind;
use limpid_lowering::libcalls::Libcall;
use limpid_machine::passes::{Emitter, FromMachine};
use limpid_mc::{InstrFlags, Opcode, PhysReg};
use limpid_mir::{Address, Base, MInst, Operand, Reg, Via};
use limpid_object::CfiOp;
use limpid_target::Error;

use super::{X86Target, zmm};
use crate::asm::{AsmOperand, assemble_inline};
use crate::encode::{self, Emit, Mem, Modifier};
use crate::isa::reg::{FS, GS, R11, RAX, RBX, RDI, RIP, RSP, dwarf_number};
use crate::isa::{Cond, Encoding, Features, Form, NOTRACK, Row, Slot, Traits, op};

/// No instruction has more explicit operands.
const MAX_OPERANDS: usize = 6;
/// So many pages are probed without a loop.
const MAX_UNROLLED_PROBES: i64 = 4;

pub(super) fn instruction(target: X86Target, emitter: &mut Emitter, inst: MInst) -> Result<(), Error> {
    let function = emitter.function;
    let opcode = function[inst].opcode;
    let operands = function.operands(inst);
    if function[inst].is(InstrFlags::PSEUDO) {
        return pseudo(target, emitter, inst);
    }
    let may_pass_zmm =
        target.features.contains(Features::ZMM) && function[inst].is(InstrFlags::CALL | InstrFlags::RETURN);
    if may_pass_zmm {
        zmm::join(emitter.buffer, operands);
    }
    if emitter.protects_branches && is_untracked(emitter, inst) {
        emitter.buffer.put_bytes(&[NOTRACK]);
    }
    if common(emitter, opcode, operands).is_none() {
        let mut converted = [encode::Operand::Imm(0); MAX_OPERANDS];
        for (converted, operand) in converted.iter_mut().zip(&operands[..function.desc(inst).operands.len()]) {
            *converted = emitter.operand(operand);
        }
        encode::encode(emitter.buffer, opcode, &converted);
    }
    if may_pass_zmm {
        zmm::split(emitter.buffer, operands);
    }
    Ok(())
}

/// Whether `inst` is an indirect branch whose target bears no mark: one in a jump table, or a `nocf_check` callee.
fn is_untracked(emitter: &Emitter, inst: MInst) -> bool {
    let function = emitter.function;
    let scope = emitter.scope;
    let data = &function[inst];
    if !matches!(data.opcode, op::CALL64r | op::CALL64m | op::TAILJMPr64 | op::TAILJMPm64) {
        return data.is(InstrFlags::INDIRECT) && function[function.block_of(inst)].jump_table.is_some();
    }
    let call = data.origin.expand().filter(|&origin| scope.function[origin].opcode.is_call());
    call.is_some_and(|call| scope.call(call).has_attr(AttrKind::NoCfCheck))
}

/// Encodes the commonest shapes with the typed emitters, which take a third of the general encoder's time.
#[inline(always)]
fn common(emitter: &mut Emitter, opcode: Opcode, operands: &[Operand]) -> Option<()> {
    use Operand::{Block, Imm};
    let operand = |form: &Form| operands.get(usize::from(form.index)).filter(|_| form.is_explicit());
    let register = |operand: &Operand| operand.reg().map(Reg::allocated);
    match (opcode, operands, Row::of(opcode).forms()) {
        (op::JCC_1, &[Block(to), Imm(code), ..], _) => {
            emitter.buffer.jcc(Cond::from_code(code as u8), emitter.label(to))
        }
        (op::JMP_1, &[Block(to), ..], _) => emitter.buffer.jmp(emitter.label(to)),
        _ if Encoding::of(opcode).is(Traits::GENERAL) => return None,
        (_, _, [only @ Form { slot: Slot::Rm | Slot::Opcode, .. }]) => {
            emitter.buffer.r(opcode, register(operand(only)?)?)
        }
        (_, _, [first, second]) => match (first.slot, operand(first)?, second.slot, operand(second)?) {
            (Slot::Reg, reg, Slot::Rm, &Operand::Mem(address)) | (Slot::Rm, &Operand::Mem(address), Slot::Reg, reg) => {
                let reg = register(reg)?;
                let mem = Mem::from_address(emitter, address);
                if first.slot == Slot::Reg {
                    emitter.buffer.rm(opcode, reg, mem)
                } else {
                    emitter.buffer.mr(opcode, mem, reg)
                }
            }
            (Slot::Reg, first, Slot::Rm, second) | (Slot::Rm, first, Slot::Reg, second) => {
                emitter.buffer.rr(opcode, register(first)?, register(second)?)
            }
            (Slot::Rm, &Operand::Mem(address), Slot::Other, &Imm(value)) => {
                let mem = Mem::from_address(emitter, address);
                emitter.buffer.mi(opcode, mem, value);
            }
            (Slot::Rm | Slot::Opcode, reg, Slot::Other, &Imm(value)) => {
                emitter.buffer.ri(opcode, register(reg)?, value)
            }
            _ => return None,
        },
        _ => return None,
    }
    Some(())
}

impl FromMachine for Mem {
    fn modifier(via: Via) -> Modifier {
        match via {
            Via::Direct => Modifier::None,
            Via::Got => Modifier::GotPcRel,
            Via::Plt => Modifier::Plt,
            Via::TpOff => Modifier::TpOff,
            Via::GotTpOff => Modifier::GotTpOff,
            Via::TlsGd => Modifier::TlsGd,
            Via::TlsLd => Modifier::TlsLd,
            Via::GotOff => Modifier::GotOff,
            Via::DtpOff => Modifier::DtpOff,
        }
    }

    #[inline]
    fn from_address(emitter: &mut Emitter, address: Address) -> Mem {
        let base = match address.base {
            Base::None => None,
            Base::Reg(reg) => Some(reg.allocated()),
            Base::Pc => Some(RIP),
            Base::Frame(_) => unreachable!("the frame is laid out"),
        };
        let segment = [None, Some(FS), Some(GS)][usize::from(address.mode)];
        let mut mem = Mem { base, segment, ..Mem::absolute(address.disp) };
        if let Some(index) = address.index {
            mem.index = Some(index.allocated());
            mem.scale = address.scale;
            // The stack pointer cannot be an index, and `rbp` or `r13` as a base costs a byte.
            if mem.scale == 1 && (mem.index == Some(RSP) || mem.disp == 0 && base.is_some_and(|base| base.0 & 7 == 5)) {
                std::mem::swap(&mut mem.base, &mut mem.index);
            }
        }
        if let Some(named) = address.symbol {
            let (symbol, offset) = emitter.symbol::<Mem>(named);
            mem.symbol = Some(symbol);
            mem.disp = mem.disp.wrapping_add(offset as i32);
        }
        mem
    }
}

fn pseudo(target: X86Target, emitter: &mut Emitter, inst: MInst) -> Result<(), Error> {
    use Operand::{Def, Imm, Mem, Use};
    let function = emitter.function;
    let opcode = function[inst].opcode;
    match (opcode, function.operands(inst)) {
        (op::CMOV_VR128 | op::CMOV_VR256, &[Def(to), _, Use(from), Imm(condition)]) => {
            let copy = if opcode == op::CMOV_VR256 { op::VMOVAPSYrr } else { target.features.form_of(op::MOVAPSrr) };
            let done = emitter.buffer.new_label();
            emitter.buffer.jcc_short(Cond::from_code(condition as u8).inverted(), done);
            emitter.buffer.rr(copy, to.allocated(), from.allocated());
            emitter.buffer.bind(done);
        }
        (op::SPLIT_ZMM, operands) => zmm::split(emitter.buffer, operands),
        (op::TLS_addr64 | op::TLS_base_addr64, &[Mem(address), ..]) => {
            // The linker rewrites these sequences, and so fixes every byte of them.
            let is_general = opcode == op::TLS_addr64;
            let argument = encode::Mem::from_address(emitter, address);
            emitter.buffer.put_bytes(if is_general { &[0x66] } else { &[] });
            emitter.buffer.rm(op::LEA64r, RDI, argument);
            emitter.buffer.put_bytes(if is_general { &[0x66, 0x66, 0x48] } else { &[] });
            let helper = emitter.buffer.code.external(Libcall::TlsGetAddr.name());
            emitter.buffer.call(helper);
        }
        (op::TLS_desc64, &[Mem(address), ..]) => {
            let variable = encode::Mem::from_address(emitter, address).symbol.expect("a descriptor has a symbol");
            encode::tls_descriptor_call(emitter.buffer, variable);
        }
        (Opcode::STACK_PROBE, &[Imm(bytes), Imm(depth), Imm(interval), Imm(0)]) => {
            probe_frame(emitter, bytes, depth, interval)
        }
        (Opcode::STACK_PROBE, &[Imm(bytes), _, Imm(interval), Imm(align)]) => {
            let size = prologue_scratch(emitter);
            emitter.buffer.mov_imm(size, bytes);
            allocate(emitter, size, align, 0, interval);
        }
        (Opcode::DYN_ALLOCA, &[Def(to), size, Imm(align), Imm(outgoing), Imm(interval)]) => {
            match size {
                Use(size) if size != to => emitter.buffer.rr(op::MOV64rr, to.allocated(), size.allocated()),
                Imm(size) => emitter.buffer.mov_imm(to.allocated(), size),
                _ => {}
            }
            allocate(emitter, to.allocated(), align, outgoing, interval);
        }
        (Opcode::INLINEASM, _) => return inline_asm(emitter, inst),
        _ => return Err(Error::internal(format!("{} has no encoding", function.desc(inst).name))),
    }
    Ok(())
}

/// A register that a prologue may change. `preserve_none` may have an argument in `r11`, and `coldcc` preserves it.
fn prologue_scratch(emitter: &Emitter) -> PhysReg {
    let preserved = emitter.function.frame.preserved;
    [RBX, R11].into_iter().find(|&register| !preserved.contains(register)).unwrap_or(RAX)
}

/// Lowers the stack pointer by `bytes`. `depth` is its distance from the canonical frame address, if that is how the
/// address is found.
fn probe_frame(emitter: &mut Emitter, bytes: i64, depth: i64, interval: i64) {
    let pages = bytes / interval;
    let step = |emitter: &mut Emitter, depth_after: Option<i64>| {
        emitter.buffer.ri(op::SUB64ri32, RSP, interval);
        if let Some(depth) = depth_after {
            emitter.unwind_rule(CfiOp::DefCfaOffset(depth as i32));
        }
        emitter.buffer.mi(op::MOV64mi32, Mem::at(RSP, 0), 0);
    };
    if pages <= MAX_UNROLLED_PROBES {
        (1..=pages).for_each(|page| step(emitter, (depth != 0).then_some(depth + page * interval)));
    } else {
        let limit = prologue_scratch(emitter);
        emitter.buffer.rm(op::LEA64r, limit, Mem::at(RSP, (-pages * interval) as i32));
        if depth != 0 {
            emitter.unwind_rule(CfiOp::DefCfa {
                register: dwarf_number(limit),
                offset: (depth + pages * interval) as i32,
            });
        }
        let again = emitter.buffer.here();
        step(emitter, None);
        emitter.buffer.rr(op::CMP64rr, RSP, limit);
        emitter.buffer.jcc(Cond::Ne, again);
        if depth != 0 {
            emitter.unwind_rule(CfiOp::DefCfaRegister(dwarf_number(RSP)));
        }
    }
    if bytes % interval != 0 {
        emitter.buffer.ri(op::SUB64ri32, RSP, bytes % interval);
    }
}

/// Turns the size in `register` into the address of so many new bytes of stack, above a new outgoing area.
fn allocate(emitter: &mut Emitter, register: PhysReg, align: i64, outgoing: i64, interval: i64) {
    let buffer = &mut *emitter.buffer;
    buffer.r(op::NEG64r, register);
    buffer.rm(op::LEA64r, register, Mem::indexed(RSP, register, 1, outgoing as i32));
    buffer.ri(op::AND64ri32, register, -align);
    if interval == 0 {
        return buffer.rm(op::LEA64r, RSP, Mem::at(register, -outgoing as i32));
    }
    if outgoing != 0 {
        buffer.ri(op::SUB64ri32, register, outgoing);
    }
    encode::lower_stack_pointer(buffer, register, Some(interval as u64));
    if outgoing != 0 {
        buffer.ri(op::ADD64ri32, register, outgoing);
    }
}

fn inline_asm(emitter: &mut Emitter, inst: MInst) -> Result<(), Error> {
    let (asm, arguments) = emitter.assembly(inst, |emitter, operand, size| match operand {
        &Operand::Block(block) => AsmOperand::Label(emitter.label(block)),
        operand => match emitter.operand::<Mem>(operand) {
            encode::Operand::Reg(register) => AsmOperand::Reg(register, size),
            encode::Operand::Imm(value) => AsmOperand::Imm(value),
            encode::Operand::Mem(mem) => AsmOperand::Mem(mem),
            encode::Operand::Symbol(symbol, offset) => AsmOperand::Symbol(symbol, offset),
        },
    });
    assemble_inline(
        emitter.buffer,
        emitter.asm_context.get_or_insert_default(),
        &asm.template,
        &arguments,
        asm.intel_syntax,
    )
}

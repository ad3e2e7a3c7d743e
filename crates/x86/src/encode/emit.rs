//! [`Emit`]: one function for each common shape of operands, at a few nanoseconds an instruction.
//!
//! Operands are in Intel's order, and a register that is both read and written is given once. Whatever is rare (VEX,
//! symbols, segments) goes on to the general encoder.

use std::hint::select_unpredictable;

use limpid_mc::code::{CodeBuffer, Label};
use limpid_mc::{Opcode, PhysReg};
use limpid_object::{RelocKind, Target};

use super::branch::{ALWAYS, CONDITIONAL, JUMP};
use super::fields::{address, direct, legacy_head, narrowed, opcode_plus, rex_for, rex_for_address};
use super::{Mem, Operand, encode_written};
use crate::isa::{Cond, Encoding, Traits, op, reg};

/// x86 instructions for a [`CodeBuffer`]. A two-operand emitter also takes a three-operand VEX twin.
pub trait Emit {
    /// No operands: `ret`, `cqo`, `ud2`.
    fn op(&mut self, opcode: Opcode);
    /// One register, which may be an x87 one: `neg`, `push`, `shl r, cl`, `MOV32r0`, `faddp`.
    fn r(&mut self, opcode: Opcode, register: PhysReg);
    fn m(&mut self, opcode: Opcode, mem: Mem);
    /// One immediate: `push`, `ret n`.
    fn i(&mut self, opcode: Opcode, value: i64);
    fn rr(&mut self, opcode: Opcode, first: PhysReg, second: PhysReg);
    fn rm(&mut self, opcode: Opcode, register: PhysReg, mem: Mem);
    fn mr(&mut self, opcode: Opcode, mem: Mem, register: PhysReg);
    /// `rm` or `mr` for `[base + disp]`, where the base is not `rsp` or `r12`. Half of unoptimized code is this.
    /// The opcode is a 32-bit one of one byte, and `is_wide` makes it 64-bit.
    fn based(&mut self, opcode: Opcode, is_wide: bool, register: PhysReg, base: PhysReg, disp: i32);
    /// `mov` between whole general registers, `push` and `pop`, which every function and most calls have.
    fn mov(&mut self, to: PhysReg, from: PhysReg);
    fn push(&mut self, register: PhysReg);
    fn pop(&mut self, register: PhysReg);
    /// `rm` and `mi` for `[rbp + offset]`, with an opcode that has no VEX prefix.
    fn frame_rm(&mut self, opcode: Opcode, register: PhysReg, offset: i32);
    fn frame_mi(&mut self, opcode: Opcode, offset: i32, value: i64);
    /// Takes the form with an 8-bit immediate where it fits. Only the operation's width of `value` counts.
    fn ri(&mut self, opcode: Opcode, register: PhysReg, value: i64);
    fn mi(&mut self, opcode: Opcode, mem: Mem, value: i64);
    fn rri(&mut self, opcode: Opcode, first: PhysReg, second: PhysReg, value: i64);
    fn rmi(&mut self, opcode: Opcode, register: PhysReg, mem: Mem, value: i64);
    fn rrr(&mut self, opcode: Opcode, first: PhysReg, second: PhysReg, third: PhysReg);
    /// The shortest `mov` of a 64-bit constant. It leaves the flags alone.
    fn mov_imm(&mut self, register: PhysReg, value: i64);
    fn setcc(&mut self, cond: Cond, register: PhysReg);
    /// `opcode` is `CMOV16rr`, `CMOV32rr` or `CMOV64rr`.
    fn cmov(&mut self, opcode: Opcode, cond: Cond, to: PhysReg, from: PhysReg);
    /// Short if it goes backwards and reaches; long otherwise, until `CodeBuffer::relax`.
    fn jmp(&mut self, label: Label);
    fn jcc(&mut self, cond: Cond, label: Label);
    /// A forward jump that the caller knows to skip less than 128 bytes.
    fn jmp_short(&mut self, label: Label);
    fn jcc_short(&mut self, cond: Cond, label: Label);
    /// A direct call, through the PLT if the linker finds that it must be.
    fn call(&mut self, target: Target);
    fn tail_jump(&mut self, target: Target);
}

#[inline(always)]
fn is_plain(encoding: &Encoding, mem: &Mem) -> bool {
    !encoding.is(Traits::GENERAL) & mem.symbol.is_none() & mem.segment.is_none() & !mem.narrow
}

/// An instruction with two register fields and an immediate of `size` bytes.
#[inline(always)]
fn registers(buffer: &mut CodeBuffer, encoding: &Encoding, [reg, rm]: [u8; 2], (opcode, size): (u32, u8), value: i64) {
    let rex = rex_for(reg, 4, encoding.is(Traits::BYTE_REG)) | rex_for(rm, 1, encoding.is(Traits::BYTE_RM));
    let mut out = buffer.writer();
    legacy_head(&mut out, encoding, rex, opcode);
    out.put(u64::from(direct(reg, rm)) | (value as u64) << 8, 1 + usize::from(size));
}

#[inline(always)]
fn memory(buffer: &mut CodeBuffer, encoding: &Encoding, reg: u8, mem: &Mem, (opcode, size): (u32, u8), value: i64) {
    let rex = rex_for(reg, 4, encoding.is(Traits::BYTE_REG)) | rex_for_address(mem);
    let mut out = buffer.writer();
    legacy_head(&mut out, encoding, rex, opcode);
    address(&mut out, reg, mem, mem.disp, false);
    if size != 0 {
        out.put(value as u64, size.into());
    }
}

/// An instruction without ModRM.
#[inline(always)]
fn bare(buffer: &mut CodeBuffer, encoding: &Encoding, rex: u8, (opcode, size): (u32, u8), value: i64) {
    let mut out = buffer.writer();
    legacy_head(&mut out, encoding, rex, opcode);
    out.put(value as u64, size.into());
}

#[inline(always)]
fn in_opcode(buffer: &mut CodeBuffer, encoding: &Encoding, register: PhysReg, value: i64) {
    let rex = rex_for(register.0, 1, encoding.is(Traits::BYTE_RM));
    bare(buffer, encoding, rex, (opcode_plus(encoding, register.0 & 7), encoding.imm_size), value);
}

/// As [`in_opcode`], for one byte of opcode and no prefix but REX.
#[inline(always)]
fn short_in_opcode(buffer: &mut CodeBuffer, encoding: &Encoding, register: PhysReg, value: u32) {
    let bytes = u64::from(opcode_plus(encoding, register.0 & 7)) | u64::from(value) << 8;
    let len = 1 + encoding.imm_size;
    let is_low = register.0 < 8;
    buffer.put_short(select_unpredictable(is_low, bytes, bytes << 8 | 0x41), usize::from(len + u8::from(!is_low)));
}

#[inline(always)]
fn ordered(encoding: &Encoding, first: PhysReg, second: PhysReg) -> [u8; 2] {
    if encoding.is(Traits::RM_FIRST) { [second.0, first.0] } else { [first.0, second.0] }
}

fn relative(buffer: &mut CodeBuffer, opcode: u8, target: Target) {
    buffer.put_short(opcode.into(), 5);
    buffer.reloc(buffer.offset() - 4, RelocKind::PltPcRel32, target, -4);
}

impl Emit for CodeBuffer {
    #[inline(always)]
    fn op(&mut self, opcode: Opcode) {
        let encoding = Encoding::of(opcode);
        if encoding.is(Traits::GENERAL) {
            return encode_written(self, opcode, &[]);
        }
        bare(self, encoding, 0, (encoding.opcode, 0), 0);
    }

    #[inline]
    fn r(&mut self, opcode: Opcode, register: PhysReg) {
        let encoding = Encoding::of(opcode);
        if encoding.is(Traits::GENERAL) {
            encode_written(self, opcode, &[register.into()]);
        } else if encoding.is(Traits::IN_OPCODE) {
            in_opcode(self, encoding, register, 0);
        } else {
            registers(self, encoding, [encoding.digit, register.0], (encoding.opcode, 0), 0);
        }
    }

    #[inline]
    fn m(&mut self, opcode: Opcode, mem: Mem) {
        let encoding = Encoding::of(opcode);
        if !is_plain(encoding, &mem) {
            return encode_written(self, opcode, &[mem.into()]);
        }
        memory(self, encoding, encoding.digit, &mem, (encoding.opcode, 0), 0);
    }

    fn i(&mut self, opcode: Opcode, value: i64) {
        let encoding = Encoding::of(opcode);
        bare(self, encoding, 0, narrowed(encoding, value), value);
    }

    #[inline]
    fn rr(&mut self, opcode: Opcode, first: PhysReg, second: PhysReg) {
        let encoding = Encoding::of(opcode);
        if encoding.is(Traits::GENERAL) {
            return encode_written(self, opcode, &[first.into(), second.into()]);
        }
        registers(self, encoding, ordered(encoding, first, second), (encoding.opcode, 0), 0);
    }

    #[inline]
    fn rm(&mut self, opcode: Opcode, register: PhysReg, mem: Mem) {
        let encoding = Encoding::of(opcode);
        if !is_plain(encoding, &mem) {
            return encode_written(self, opcode, &[register.into(), mem.into()]);
        }
        memory(self, encoding, register.0, &mem, (encoding.opcode, 0), 0);
    }

    #[inline]
    fn mr(&mut self, opcode: Opcode, mem: Mem, register: PhysReg) {
        let encoding = Encoding::of(opcode);
        if !is_plain(encoding, &mem) {
            return encode_written(self, opcode, &[mem.into(), register.into()]);
        }
        memory(self, encoding, register.0, &mem, (encoding.opcode, 0), 0);
    }

    #[inline(always)]
    fn based(&mut self, opcode: Opcode, is_wide: bool, register: PhysReg, base: PhysReg, disp: i32) {
        let encoding = Encoding::of(opcode);
        debug_assert!(encoding.opcode_len == 1 && encoding.prefix_count == 0 && !encoding.is(Traits::BYTE_REG));
        debug_assert!(register.0 < 16 && base.0 < 16 && base.0 & 7 != reg::RSP.0);
        let register = u64::from(register.0);
        let base = u64::from(base.0);
        let rex = u64::from(is_wide) << 3 | register >> 3 << 2 | base >> 3;
        // Which form it takes is as good as random, so nothing here branches.
        let has_disp = (disp != 0) | (base & 7 == u64::from(reg::RBP.0));
        let short = (u64::from(has_disp) << 6, 2 + usize::from(has_disp));
        let (mode, len) = select_unpredictable(i8::try_from(disp).is_ok(), short, (0x80, 6));
        let mod_rm = mode | (register & 7) << 3 | base & 7;
        let bytes = u64::from(encoding.opcode) | mod_rm << 8 | u64::from(disp as u32) << 16;
        self.put_short(select_unpredictable(rex == 0, bytes, bytes << 8 | 0x40 | rex), len + usize::from(rex != 0));
    }

    #[inline]
    fn mov(&mut self, to: PhysReg, from: PhysReg) {
        let encoding = Encoding::of(op::MOV64rr);
        let [reg, rm] = ordered(encoding, to, from);
        let rex = encoding.rex | rex_for(reg, 4, false) | rex_for(rm, 1, false);
        self.put_short(u64::from(rex) | u64::from(encoding.opcode) << 8 | u64::from(direct(reg, rm)) << 16, 3);
    }

    #[inline]
    fn push(&mut self, register: PhysReg) {
        short_in_opcode(self, Encoding::of(op::PUSH64r), register, 0);
    }

    #[inline]
    fn pop(&mut self, register: PhysReg) {
        short_in_opcode(self, Encoding::of(op::POP64r), register, 0);
    }

    fn frame_rm(&mut self, opcode: Opcode, register: PhysReg, offset: i32) {
        let encoding = Encoding::of(opcode);
        debug_assert!(!encoding.is(Traits::GENERAL));
        memory(self, encoding, register.0, &Mem::at(reg::RBP, offset), (encoding.opcode, 0), 0);
    }

    fn frame_mi(&mut self, opcode: Opcode, offset: i32, value: i64) {
        let encoding = Encoding::of(opcode);
        debug_assert!(!encoding.is(Traits::GENERAL));
        memory(self, encoding, encoding.digit, &Mem::at(reg::RBP, offset), narrowed(encoding, value), value);
    }

    #[inline]
    fn ri(&mut self, opcode: Opcode, register: PhysReg, value: i64) {
        let encoding = Encoding::of(opcode);
        if encoding.is(Traits::GENERAL) {
            return encode_written(self, opcode, &[register.into(), Operand::Imm(value)]);
        }
        if encoding.is(Traits::IN_OPCODE) {
            return in_opcode(self, encoding, register, value);
        }
        let form = narrowed(encoding, value);
        if register == reg::RAX && encoding.alternative != 0 && form.1 == encoding.imm_size {
            return bare(self, encoding, 0, (encoding.alternative.into(), form.1), value);
        }
        registers(self, encoding, [encoding.digit, register.0], form, value);
    }

    #[inline]
    fn mi(&mut self, opcode: Opcode, mem: Mem, value: i64) {
        let encoding = Encoding::of(opcode);
        if !is_plain(encoding, &mem) {
            return encode_written(self, opcode, &[mem.into(), Operand::Imm(value)]);
        }
        memory(self, encoding, encoding.digit, &mem, narrowed(encoding, value), value);
    }

    #[inline]
    fn rri(&mut self, opcode: Opcode, first: PhysReg, second: PhysReg, value: i64) {
        let encoding = Encoding::of(opcode);
        if encoding.is(Traits::GENERAL) {
            return encode_written(self, opcode, &[first.into(), second.into(), Operand::Imm(value)]);
        }
        registers(self, encoding, ordered(encoding, first, second), narrowed(encoding, value), value);
    }

    fn rmi(&mut self, opcode: Opcode, register: PhysReg, mem: Mem, value: i64) {
        encode_written(self, opcode, &[register.into(), mem.into(), Operand::Imm(value)]);
    }

    fn rrr(&mut self, opcode: Opcode, first: PhysReg, second: PhysReg, third: PhysReg) {
        encode_written(self, opcode, &[first.into(), second.into(), third.into()]);
    }

    #[inline]
    fn mov_imm(&mut self, register: PhysReg, value: i64) {
        if let Ok(value) = u32::try_from(value) {
            short_in_opcode(self, Encoding::of(op::MOV32ri), register, value);
        } else {
            self.ri(if i32::try_from(value).is_ok() { op::MOV64ri32 } else { op::MOV64ri }, register, value);
        }
    }

    #[inline]
    fn setcc(&mut self, cond: Cond, register: PhysReg) {
        let encoding = Encoding::of(op::SETCCr);
        registers(self, encoding, [0, register.0], (opcode_plus(encoding, cond as u8), 0), 0);
    }

    #[inline]
    fn cmov(&mut self, opcode: Opcode, cond: Cond, to: PhysReg, from: PhysReg) {
        let encoding = Encoding::of(opcode);
        registers(self, encoding, [to.0, from.0], (opcode_plus(encoding, cond as u8), 0), 0);
    }

    #[inline]
    fn jmp(&mut self, label: Label) {
        self.branch(&JUMP, ALWAYS, label, true);
    }

    #[inline]
    fn jcc(&mut self, cond: Cond, label: Label) {
        self.branch(&CONDITIONAL, cond as u32, label, true);
    }

    fn jmp_short(&mut self, label: Label) {
        self.branch(&JUMP, ALWAYS, label, false);
    }

    fn jcc_short(&mut self, cond: Cond, label: Label) {
        self.branch(&CONDITIONAL, cond as u32, label, false);
    }

    #[inline]
    fn call(&mut self, target: Target) {
        relative(self, 0xE8, target);
    }

    fn tail_jump(&mut self, target: Target) {
        relative(self, 0xE9, target);
    }
}

//! [`Emit`]: one function for each common shape of operands, and the usual short sequences.

use limpid_mc::code::{CodeBuffer, Label, Referent};
use limpid_mc::{Opcode, PhysReg};
use limpid_object::{RelocKind, Target};
use limpid_target::Landing;

use super::branch::{CONDITIONAL, distance_field};
use super::fields::{with_address, with_immediate};
use super::{FixupKind, Mem, Modifier, Operand, Symbol, encode_written};
use crate::isa::{Cond, Extend, Kind, Mode, Row, constant_steps, desc_of, is_add_immediate, op, reg};

/// AArch64 instructions for a [`CodeBuffer`]. Operands are as assembly writes them, and must fit.
pub trait Emit {
    /// No operands.
    fn op(&mut self, opcode: Opcode);
    /// Any number of registers, and nothing else.
    fn regs<const N: usize>(&mut self, opcode: Opcode, registers: [PhysReg; N]);
    /// Registers, then immediates.
    fn with<const N: usize, const M: usize>(&mut self, opcode: Opcode, registers: [PhysReg; N], immediates: [i64; M]);
    /// A load or store, by its `ui` opcode. An offset that is out of reach goes through `x16`.
    fn access(&mut self, opcode: Opcode, register: PhysReg, mem: Mem);
    /// The same address in a form that `opcode` takes, by way of `x16`, which it must not use itself.
    fn within_reach(&mut self, opcode: Opcode, mem: Mem) -> Mem;
    /// A 64-bit move between general registers, `sp` among them.
    fn mov(&mut self, to: PhysReg, from: PhysReg);
    /// The shortest way to a 64-bit constant. It leaves the flags alone.
    fn mov_imm(&mut self, to: PhysReg, value: i64);
    /// `to = from + value` in 64 bits, with `sp` allowed. Beyond 24 bits it uses `to` if it can, and else `x16`.
    fn add_imm(&mut self, to: PhysReg, from: PhysReg, value: i64);
    /// `adrp` and `add`.
    fn address(&mut self, to: PhysReg, referent: Referent, offset: i64);
    /// `adrp` and `ldr` for the GOT entry that the symbol's modifier names.
    fn load_entry(&mut self, to: PhysReg, symbol: Symbol);
    /// Leaves a thread-local's offset from the thread pointer in `x0`. It destroys `x1`, `x30` and the flags.
    fn tls_descriptor_call(&mut self, variable: Target);
    fn jump(&mut self, label: Label);
    /// See [`super::reach_all_labels`] for these two.
    fn branch_if(&mut self, cond: Cond, label: Label);
    /// `opcode` is one of `CBZW` to `CBNZX`.
    fn branch_on(&mut self, opcode: Opcode, register: PhysReg, label: Label);
    fn call(&mut self, target: Target);
    fn tail_jump(&mut self, target: Target);
    /// Where branches are protected, a function can be jumped to only through `x16` or `x17`.
    fn tail_jump_to(&mut self, address: PhysReg, is_protected: bool);
    fn mark_landing(&mut self, landing: Landing);
    /// Copies a return address without its signature, if it has one. It destroys `x30`.
    fn strip_signature(&mut self, to: PhysReg, from: PhysReg);
}

#[inline(always)]
fn with_registers<const N: usize>(row: &Row, registers: [PhysReg; N]) -> u32 {
    registers.iter().zip(&row.forms()[..N]).fold(row.bits, |word, (register, form)| {
        debug_assert!(super::fields::with_register(0, form, *register).is_some(), "{} {register:?}", row.mnemonic());
        let number = u32::from(register.0 & 31);
        let [(first, _), (second, twice), _] = form.field.0;
        word | number << first | if twice == 0 { 0 } else { number << second }
    })
}

#[inline]
fn relocated(buffer: &mut CodeBuffer, word: u32, kind: RelocKind, referent: impl Into<Referent>, addend: i64) {
    buffer.reloc(buffer.offset(), kind, referent, addend);
    buffer.put_u32(word);
}

impl Emit for CodeBuffer {
    #[inline]
    fn op(&mut self, opcode: Opcode) {
        self.put_u32(Row::of(opcode).bits);
    }

    #[inline]
    fn regs<const N: usize>(&mut self, opcode: Opcode, registers: [PhysReg; N]) {
        self.put_u32(with_registers(Row::of(opcode), registers));
    }

    #[inline]
    fn with<const N: usize, const M: usize>(&mut self, opcode: Opcode, registers: [PhysReg; N], immediates: [i64; M]) {
        let row = Row::of(opcode);
        let mut rest = immediates.iter().zip(&row.forms()[N..]);
        let word =
            rest.try_fold(with_registers(row, registers), |word, (&value, form)| with_immediate(word, form, value));
        self.put_u32(word.unwrap_or_else(|| panic!("{} cannot take {immediates:?}", desc_of(opcode).name)));
    }

    #[inline]
    fn access(&mut self, opcode: Opcode, register: PhysReg, mem: Mem) {
        let word = Row::of(opcode).bits | u32::from(register.0 & 31);
        let size = desc_of(opcode).mem_size;
        match with_address(word, Mode::Scaled, size, &mem).filter(|_| mem.symbol.is_none()) {
            Some(word) => self.put_u32(word),
            None => encode_written(self, opcode, &[register.into(), mem.into()]),
        }
    }

    fn within_reach(&mut self, opcode: Opcode, mem: Mem) -> Mem {
        let offset = i64::from(mem.offset);
        let last = Row::of(opcode).forms().last().map(|form| form.kind);
        if let (Some(Kind::Mem(Mode::Scaled, size)), None) = (last, mem.index) {
            let pages = offset & !0xFFF;
            let rest = offset & 0xFFF;
            if Mem::reaches(rest, size) && is_add_immediate(pages.abs()) {
                self.add_imm(reg::X16, mem.base, pages);
                return Mem::at(reg::X16, rest as i32);
            }
            self.mov_imm(reg::X16, offset);
            return Mem::indexed(mem.base, reg::X16, Extend::Uxtx, 0);
        }
        self.add_imm(reg::X16, mem.base, offset);
        Mem { base: reg::X16, offset: 0, ..mem }
    }

    #[inline]
    fn mov(&mut self, to: PhysReg, from: PhysReg) {
        self.regs(if to == reg::SP || from == reg::SP { op::MOVXrr_sp } else { op::MOVXrr }, [to, from]);
    }

    #[inline]
    fn mov_imm(&mut self, to: PhysReg, value: i64) {
        if let Ok(small) = u16::try_from(value) {
            return self.put_u32(Row::of(op::MOVZWi).bits | u32::from(small) << 5 | u32::from(to.0 & 31));
        }
        for (opcode, immediate, shift) in constant_steps(value, 8) {
            self.with(opcode, [to], [immediate, shift.into()]);
        }
    }

    fn add_imm(&mut self, to: PhysReg, mut from: PhysReg, value: i64) {
        let opcode = if value < 0 { op::SUBXri } else { op::ADDXri };
        let amount = value.unsigned_abs();
        if amount >> 24 != 0 {
            let temporary = if to == from || to == reg::SP { reg::X16 } else { to };
            self.mov_imm(temporary, value);
            return self.regs(op::ADDXrr_sp, [to, from, temporary]);
        }
        for part in [amount & 0xFFF000, amount & 0xFFF].into_iter().filter(|&part| part != 0) {
            self.with(opcode, [to, from], [part as i64]);
            from = to;
        }
        if to != from {
            self.mov(to, from);
        }
    }

    fn address(&mut self, to: PhysReg, referent: Referent, offset: i64) {
        relocated(self, with_registers(Row::of(op::ADRP), [to]), RelocKind::AArch64Page21, referent, offset);
        relocated(self, with_registers(Row::of(op::ADDXri), [to, to]), RelocKind::AArch64AddLo12, referent, offset);
    }

    fn load_entry(&mut self, to: PhysReg, symbol: Symbol) {
        encode_written(self, op::ADRP, &[to.into(), symbol.into()]);
        self.access(op::LDRXui, to, Mem::in_page(to, symbol, 0));
    }

    fn tls_descriptor_call(&mut self, variable: Target) {
        let symbol = Symbol::new(variable, Modifier::TlsDesc);
        let x0 = Operand::Reg(reg::X0);
        encode_written(self, op::ADRP, &[x0, symbol.into()]);
        self.access(op::LDRXui, reg::X1, Mem::in_page(reg::X0, symbol, 0));
        encode_written(self, op::ADDXri, &[x0, x0, symbol.into()]);
        relocated(self, with_registers(Row::of(op::BLR), [reg::X1]), RelocKind::TlsDescCall, variable, 0);
    }

    #[inline]
    fn jump(&mut self, label: Label) {
        self.fixup(self.offset(), distance_field(FixupKind::Jump).expect("a jump holds a distance"), label, 0);
        self.op(op::B);
    }

    #[inline]
    fn branch_if(&mut self, cond: Cond, label: Label) {
        self.branch(&CONDITIONAL, Row::of(op::Bcc).bits | cond as u32, label, false);
    }

    #[inline]
    fn branch_on(&mut self, opcode: Opcode, register: PhysReg, label: Label) {
        self.branch(&CONDITIONAL, with_registers(Row::of(opcode), [register]), label, false);
    }

    #[inline]
    fn call(&mut self, target: Target) {
        relocated(self, Row::of(op::BL).bits, RelocKind::AArch64Call26, target, 0);
    }

    fn tail_jump(&mut self, target: Target) {
        relocated(self, Row::of(op::B).bits, RelocKind::AArch64Jump26, target, 0);
    }

    fn tail_jump_to(&mut self, address: PhysReg, is_protected: bool) {
        let through = if is_protected { reg::X16 } else { address };
        if through != address {
            self.mov(through, address);
        }
        self.regs(op::BR, [through]);
    }

    fn mark_landing(&mut self, landing: Landing) {
        let calls = 1;
        let jumps = 2;
        self.with(op::BTI, [], [if landing == Landing::Call { calls } else { jumps }]);
    }

    fn strip_signature(&mut self, to: PhysReg, from: PhysReg) {
        self.mov(reg::LR, from);
        self.op(op::XPACLRI);
        self.mov(to, reg::LR);
    }
}

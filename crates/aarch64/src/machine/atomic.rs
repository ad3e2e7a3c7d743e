//! Atomic read-modify-writes: one instruction with LSE, and else a loop of exclusive accesses.
//!
//! The loops are made only when the code is encoded, since a spill between the two accesses could make them fail for
//! ever.

use limpid_dag::{MemRef, Op, Ordering};
use limpid_mc::code::CodeBuffer;
use limpid_mc::{Opcode, PhysReg};

use crate::encode::{Emit, Mem, encode_written};
use crate::isa::op::*;
use crate::isa::reg::{X16, X17};
use crate::isa::{Cond, Extend, extended};

/// What an atomic pseudo-instruction does.
#[derive(Clone, Copy)]
pub struct Atomic {
    op: Op,
    size_log2: usize,
    acquires: bool,
    releases: bool,
}

/// The flags that make `eq` false, for a conditional compare that does not happen.
const NOT_EQUAL: i64 = 0;

impl Atomic {
    /// As the pseudo-instruction's last operand.
    pub fn pack(op: Op, memory: &MemRef) -> i64 {
        let acquires = matches!(memory.ordering, Ordering::Acquire | Ordering::AcquireRelease | Ordering::SeqCst);
        let releases = matches!(memory.ordering, Ordering::Release | Ordering::AcquireRelease | Ordering::SeqCst);
        i64::from(op.0) << 4
            | i64::from(memory.vt.bytes().ilog2()) << 2
            | i64::from(acquires) << 1
            | i64::from(releases)
    }

    pub(super) fn unpack(bits: i64) -> Atomic {
        Atomic {
            op: Op((bits >> 4) as u16),
            size_log2: bits as usize >> 2 & 3,
            acquires: bits & 2 != 0,
            releases: bits & 1 != 0,
        }
    }

    fn load_exclusive(self, buffer: &mut CodeBuffer, to: PhysReg, address: PhysReg) {
        let opcodes = if self.acquires { [LDAXRB, LDAXRH, LDAXRW, LDAXRX] } else { [LDXRB, LDXRH, LDXRW, LDXRX] };
        encode_written(buffer, opcodes[self.size_log2], &[to.into(), Mem::at(address, 0).into()]);
    }

    /// Leaves zero in `x17` if it stored.
    fn store_exclusive(self, buffer: &mut CodeBuffer, from: PhysReg, address: PhysReg) {
        let opcodes = if self.releases { [STLXRB, STLXRH, STLXRW, STLXRX] } else { [STXRB, STXRH, STXRW, STXRX] };
        encode_written(buffer, opcodes[self.size_log2], &[X17.into(), from.into(), Mem::at(address, 0).into()]);
    }

    /// Compares at the access's size. `left` is zero-extended; a signed compare overwrites `x16`.
    fn compare(self, buffer: &mut CodeBuffer, mut left: PhysReg, right: PhysReg, signed: bool) {
        if self.size_log2 >= 2 {
            return buffer.regs([CMPWrr, CMPXrr][self.size_log2 - 2], [left, right]);
        }
        if signed {
            buffer.regs([SXTBWr, SXTHWr][self.size_log2], [X16, left]);
            left = X16;
        }
        let extension = if signed { [Extend::Sxtb, Extend::Sxth] } else { [Extend::Uxtb, Extend::Uxth] };
        buffer.with(CMPWrx, [left, right], [extended(extension[self.size_log2], 0)]);
    }

    /// Any ordering gets the instruction that both acquires and releases.
    fn ordered(self, [relaxed, ordered]: [[Opcode; 4]; 2]) -> Opcode {
        (if self.acquires || self.releases { ordered } else { relaxed })[self.size_log2]
    }

    pub(super) fn update(self, buffer: &mut CodeBuffer, has_lse: bool, [old, address, value]: [PhysReg; 3]) {
        if has_lse && self.op != Op::ATOMIC_LOAD_NAND {
            return self.update_at_once(buffer, [old, address, value]);
        }
        let again = buffer.here();
        self.load_exclusive(buffer, old, address);
        let mut keep_if = |cond: Cond, signed| {
            self.compare(buffer, old, value, signed);
            buffer.with(CSELXr, [X16, old, value], [cond as i64]);
        };
        match self.op {
            Op::ATOMIC_LOAD_MIN => keep_if(Cond::Le, true),
            Op::ATOMIC_LOAD_MAX => keep_if(Cond::Ge, true),
            Op::ATOMIC_LOAD_UMIN => keep_if(Cond::Ls, false),
            Op::ATOMIC_LOAD_UMAX => keep_if(Cond::Hs, false),
            Op::ATOMIC_LOAD_ADD => buffer.regs(ADDXrr, [X16, old, value]),
            Op::ATOMIC_LOAD_SUB => buffer.regs(SUBXrr, [X16, old, value]),
            Op::ATOMIC_LOAD_AND | Op::ATOMIC_LOAD_NAND => buffer.regs(ANDXrr, [X16, old, value]),
            Op::ATOMIC_LOAD_OR => buffer.regs(ORRXrr, [X16, old, value]),
            Op::ATOMIC_LOAD_XOR => buffer.regs(EORXrr, [X16, old, value]),
            _ => buffer.mov(X16, value),
        }
        if self.op == Op::ATOMIC_LOAD_NAND {
            buffer.regs(MVNXr, [X16, X16]);
        }
        self.store_exclusive(buffer, X16, address);
        buffer.branch_on(CBNZW, X17, again);
    }

    fn update_at_once(self, buffer: &mut CodeBuffer, [old, address, mut value]: [PhysReg; 3]) {
        // LSE adds rather than subtracts, and clears bits rather than keeps them.
        if matches!(self.op, Op::ATOMIC_LOAD_SUB | Op::ATOMIC_LOAD_AND) {
            buffer.regs(if self.op == Op::ATOMIC_LOAD_SUB { NEGXr } else { MVNXr }, [X16, value]);
            value = X16;
        }
        let opcode = self.ordered(match self.op {
            Op::ATOMIC_LOAD_ADD | Op::ATOMIC_LOAD_SUB => {
                [[LDADDB, LDADDH, LDADDW, LDADDX], [LDADDALB, LDADDALH, LDADDALW, LDADDALX]]
            }
            Op::ATOMIC_LOAD_AND => [[LDCLRB, LDCLRH, LDCLRW, LDCLRX], [LDCLRALB, LDCLRALH, LDCLRALW, LDCLRALX]],
            Op::ATOMIC_LOAD_OR => [[LDSETB, LDSETH, LDSETW, LDSETX], [LDSETALB, LDSETALH, LDSETALW, LDSETALX]],
            Op::ATOMIC_LOAD_XOR => [[LDEORB, LDEORH, LDEORW, LDEORX], [LDEORALB, LDEORALH, LDEORALW, LDEORALX]],
            Op::ATOMIC_LOAD_MIN => [[LDSMINB, LDSMINH, LDSMINW, LDSMINX], [LDSMINALB, LDSMINALH, LDSMINALW, LDSMINALX]],
            Op::ATOMIC_LOAD_MAX => [[LDSMAXB, LDSMAXH, LDSMAXW, LDSMAXX], [LDSMAXALB, LDSMAXALH, LDSMAXALW, LDSMAXALX]],
            Op::ATOMIC_LOAD_UMIN => {
                [[LDUMINB, LDUMINH, LDUMINW, LDUMINX], [LDUMINALB, LDUMINALH, LDUMINALW, LDUMINALX]]
            }
            Op::ATOMIC_LOAD_UMAX => {
                [[LDUMAXB, LDUMAXH, LDUMAXW, LDUMAXX], [LDUMAXALB, LDUMAXALH, LDUMAXALW, LDUMAXALX]]
            }
            _ => [[SWPB, SWPH, SWPW, SWPX], [SWPALB, SWPALH, SWPALW, SWPALX]],
        });
        encode_written(buffer, opcode, &[value.into(), old.into(), Mem::at(address, 0).into()]);
    }

    pub(super) fn compare_exchange(
        self,
        buffer: &mut CodeBuffer,
        has_lse: bool,
        [old, address, expected, new]: [PhysReg; 4],
    ) {
        if has_lse {
            buffer.mov(old, expected);
            let opcode = self.ordered([[CASB, CASH, CASW, CASX], [CASALB, CASALH, CASALW, CASALX]]);
            return encode_written(buffer, opcode, &[old.into(), new.into(), Mem::at(address, 0).into()]);
        }
        let again = buffer.here();
        let done = buffer.new_label();
        self.load_exclusive(buffer, old, address);
        self.compare(buffer, old, expected, false);
        buffer.branch_if(Cond::Ne, done);
        self.store_exclusive(buffer, new, address);
        buffer.branch_on(CBNZW, X17, again);
        buffer.bind(done);
    }
}

/// A pair is read atomically only if a store of it succeeds, so on a mismatch the old value is written back.
pub(super) fn compare_exchange_pair(buffer: &mut CodeBuffer, registers: [PhysReg; 8]) {
    let [low, high, status, address, expected_low, expected_high, new_low, new_high] = registers;
    let again = buffer.here();
    let place = Mem::at(address, 0).into();
    encode_written(buffer, LDAXPX, &[low.into(), high.into(), place]);
    buffer.regs(CMPXrr, [low, expected_low]);
    buffer.with(CCMPXr, [high, expected_high], [NOT_EQUAL, Cond::Eq as i64]);
    buffer.with(CSELXr, [X16, new_low, low], [Cond::Eq as i64]);
    buffer.with(CSELXr, [X17, new_high, high], [Cond::Eq as i64]);
    encode_written(buffer, STLXPX, &[status.into(), X16.into(), X17.into(), place]);
    buffer.branch_on(CBNZW, status, again);
}

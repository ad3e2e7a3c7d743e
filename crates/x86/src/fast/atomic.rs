//! Atomic operations on values that fit a register. Plain loads and stores already acquire and release.

use super::branch::Test;
use super::moves::{copy, load, store};
use super::operand::{AND, BySize, OR, XOR, mem, sized};
use super::{SCRATCH, Selector};
use crate::encode::{Emit, Mem};
use crate::isa::reg::{RAX, RSP};
use crate::isa::{Cond, op::*};
use limpid_fast::{Class, Selected, load_value, take_address};
use limpid_ir::{AtomicOrdering, Inst, InstData, Opcode, RmwOp, Value};

const EXCHANGE: BySize = [XCHG8rm, XCHG16rm, XCHG32rm, XCHG64rm];
const COMPARE_EXCHANGE: BySize = [LCMPXCHG8, LCMPXCHG16, LCMPXCHG32, LCMPXCHG64];

pub fn fence(s: &mut Selector, ordering: AtomicOrdering) {
    if ordering == AtomicOrdering::SeqCst {
        // A locked instruction orders as `mfence` does for ordinary memory, and is quicker.
        s.code.mi(LOCK_OR32mi8, Mem::at(RSP, 0), 0);
    }
}

pub fn select(s: &mut Selector, inst: Inst, class: Class) -> Selected {
    let data = &s.scope.function[inst];
    let operands = s.scope.function.operands(inst);
    let access = data.access();
    match (data.opcode, operands) {
        (Opcode::Load, &[pointer]) => {
            let address = take_address(s, pointer);
            load_value(s, inst, class, address);
        }
        (Opcode::Store, &[value, pointer]) => {
            let address = take_address(s, pointer);
            let value = s.take_scratch(value, class);
            if access.ordering == AtomicOrdering::SeqCst {
                s.code.rm(sized(EXCHANGE, class.size), value, mem(address));
            } else {
                store(s, address, class.size, value);
            }
        }
        (Opcode::AtomicCmpXchg, &[pointer, expected, new]) => {
            s.take_into(expected, class, RAX);
            let address = take_address(s, pointer);
            let new = s.take_reg(new, class);
            s.code.mr(sized(COMPARE_EXCHANGE, class.size), mem(address), new);
            s.define_with_flag(inst, class, RAX, Test::Flag(Cond::E));
        }
        _ => return read_modify_write(s, inst, data, class, operands[0], operands[1]),
    }
    Ok(())
}

fn read_modify_write(
    s: &mut Selector,
    inst: Inst,
    data: &InstData,
    class: Class,
    pointer: Value,
    value: Value,
) -> Selected {
    let alu = match data.rmw_op() {
        RmwOp::And | RmwOp::Nand => &AND,
        RmwOp::Or => &OR,
        RmwOp::Xor => &XOR,
        operation @ (RmwOp::Xchg | RmwOp::Add | RmwOp::Sub) => {
            let address = mem(take_address(s, pointer));
            let value = s.take_scratch(value, class);
            if operation == RmwOp::Sub {
                s.code.r(NEG64r, value);
            }
            if operation == RmwOp::Xchg {
                s.code.rm(sized(EXCHANGE, class.size), value, address);
            } else {
                s.code.mr(sized([LXADD8, LXADD16, LXADD32, LXADD64], class.size), address, value);
            }
            s.define(inst, value, false);
            return Ok(());
        }
        _ => return Err("atomic-operation"),
    };
    s.claim(RAX);
    let address = take_address(s, pointer);
    let value = s.take_reg(value, class);
    load(s, RAX, class.size, address);
    let again = s.code.here();
    copy(s, SCRATCH, RAX);
    s.code.rr(sized(alu.rr, 8), SCRATCH, value);
    if data.rmw_op() == RmwOp::Nand {
        s.code.r(NOT64r, SCRATCH);
    }
    s.code.mr(sized(COMPARE_EXCHANGE, class.size), mem(address), SCRATCH);
    s.code.jcc(Cond::Ne, again);
    s.define(inst, RAX, false);
    Ok(())
}

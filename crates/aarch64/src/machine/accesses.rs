//! Merges a load or store with an instruction shortly after it: with an access to neighbouring bytes into `ldp` or
//! `stp`, or with a step of its base register into a form that writes the base back.

use limpid_mc::{InstrFlags, Opcode, RegSet};
use limpid_mir::{Address, MInst, MachineFunction, MemBase, ObjectKind, Operand, Reg};
use smallvec::SmallVec;

use crate::isa::op::*;
use crate::isa::reg::SP;

/// How many instructions are searched for the other half.
const WINDOW: usize = 8;

const PAIRS: [(Opcode, Opcode); 13] = [
    (LDRXui, LDPXi),
    (STRXui, STPXi),
    (LDRWui, LDPWi),
    (STRWui, STPWi),
    (LDRQui, LDPQi),
    (STRQui, STPQi),
    (LDRDui, LDPDi),
    (STRDui, STPDi),
    (LDRSui, LDPSi),
    (STRSui, STPSi),
    (LDRSWui, LDPSWi),
    (STRZW, STPZW),
    (STRZX, STPZX),
];

/// An access, and its forms that step the base before and after.
const STEPPING: [[Opcode; 3]; 26] = [
    [LDRBBui, LDRBBpre, LDRBBpost],
    [STRBBui, STRBBpre, STRBBpost],
    [LDRHHui, LDRHHpre, LDRHHpost],
    [STRHHui, STRHHpre, STRHHpost],
    [LDRWui, LDRWpre, LDRWpost],
    [STRWui, STRWpre, STRWpost],
    [LDRXui, LDRXpre, LDRXpost],
    [STRXui, STRXpre, STRXpost],
    [LDRSui, LDRSpre, LDRSpost],
    [STRSui, STRSpre, STRSpost],
    [LDRDui, LDRDpre, LDRDpost],
    [STRDui, STRDpre, STRDpost],
    [LDRQui, LDRQpre, LDRQpost],
    [STRQui, STRQpre, STRQpost],
    [LDRSBWui, LDRSBWpre, LDRSBWpost],
    [LDRSBXui, LDRSBXpre, LDRSBXpost],
    [LDRSHWui, LDRSHWpre, LDRSHWpost],
    [LDRSWui, LDRSWpre, LDRSWpost],
    [LDPWi, LDPWpre, LDPWpost],
    [STPWi, STPWpre, STPWpost],
    [LDPXi, LDPXpre, LDPXpost],
    [STPXi, STPXpre, STPXpost],
    [LDPDi, LDPDpre, LDPDpost],
    [STPDi, STPDpre, STPDpost],
    [LDPQi, LDPQpre, LDPQpost],
    [STPQi, STPQpre, STPQpost],
];

pub(super) fn merge(function: &mut MachineFunction) {
    for at in 0..function.layout.len() {
        let mut next = function.first(function.layout[at]);
        while let Some(first) = next {
            if function[first].is(InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE)
                && let Some(address) = plain_address(function, first)
            {
                let address = pair_up(function, first, address).unwrap_or(address);
                absorb_step(function, first, address);
            }
            next = function.next(first);
        }
    }
}

/// The address of an access that may be merged: a register and an offset.
fn plain_address(function: &MachineFunction, inst: MInst) -> Option<Address> {
    // Debug info follows values into spill slots, and must see each store to one.
    let is_spill =
        |base| matches!(base, MemBase::Frame(slot) if function.frame.objects[slot].kind == ObjectKind::Spill);
    if function[inst].is(InstrFlags::MAY_STORE) && function.memory(inst).is_some_and(|memory| is_spill(memory.base)) {
        return None;
    }
    let address = *function.operands(inst).last()?.address()?;
    let is_plain = address.index.is_none() && address.symbol.is_none();
    (is_plain && !function[inst].is(InstrFlags::SIDE_EFFECTS)).then_some(address)
}

/// The instructions shortly after `first`, up to the first that nothing may move across.
fn following(function: &MachineFunction, first: MInst) -> impl Iterator<Item = MInst> {
    let barrier = InstrFlags::SIDE_EFFECTS | InstrFlags::CALL | InstrFlags::BRANCH | InstrFlags::RETURN;
    let rest = std::iter::successors(function.next(first), |&inst| function.next(inst));
    rest.take_while(move |&inst| !function[inst].is(barrier)).take(WINDOW)
}

/// Whether the registers let `second` move up to just after `first`.
fn can_rise(function: &MachineFunction, first: MInst, second: MInst) -> bool {
    let reads = function.read_registers(second);
    let writes = function.written_registers(second);
    following(function, first).take_while(|&inst| inst != second).all(|inst| {
        !function.written_registers(inst).intersects(reads | writes)
            && !function.read_registers(inst).intersects(writes)
    })
}

/// Whether `other` surely does not touch the `size` bytes at `address`, whose base holds the same value at both.
fn is_apart(function: &MachineFunction, other: MInst, address: Address, size: i32) -> bool {
    plain_address(function, other).is_some_and(|own| {
        let distance = i64::from(own.disp) - i64::from(address.disp);
        own.base == address.base && (distance >= size.into() || -distance >= function.desc(other).mem_size.into())
    })
}

/// Gives the address of the pair that `first` has become.
fn pair_up(function: &mut MachineFunction, first: MInst, a: Address) -> Option<Address> {
    let &(single, pair) = PAIRS.iter().find(|&&(single, _)| single == function[first].opcode)?;
    let size = i32::from(function.desc(first).mem_size);
    let (second, b) = following(function, first).filter(|&inst| function[inst].opcode == single).find_map(|inst| {
        let b = plain_address(function, inst).filter(|b| a.base == b.base && a.disp.abs_diff(b.disp) == size as u32)?;
        Some((inst, b))
    })?;
    let (low, high, address) = if a.disp < b.disp { (first, second, a) } else { (second, first, b) };
    // The first load must leave the second its base, and the two need registers of their own.
    let loaded = function.written_registers(first);
    let clashes = loaded.intersects(function.read_registers(second) | function.written_registers(second));
    let conflicts =
        if loaded == RegSet::EMPTY { InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE } else { InstrFlags::MAY_STORE };
    let keeps_order = following(function, first)
        .take_while(|&inst| inst != second)
        .all(|inst| !function[inst].is(conflicts) || is_apart(function, inst, b, size));
    let fits = address.disp % size == 0 && (-64..64).contains(&(address.disp / size));
    if !fits || clashes || !keeps_order || !can_rise(function, first, second) {
        return None;
    }
    let registers =
        [low, high].map(|inst| function.operands(inst)[0]).into_iter().filter(|operand| operand.reg().is_some());
    let operands: SmallVec<[Operand; 3]> = registers.chain([Operand::Mem(address)]).collect();
    function.clear_memory(first);
    function.replace(first, pair, &operands);
    function.fuse_into(second, first);
    Some(address)
}

/// By how much `inst` moves `base`, if that is all it does.
fn step_of(function: &MachineFunction, inst: MInst, base: Reg) -> Option<i64> {
    let &[Operand::Def(to), Operand::Use(from), Operand::Imm(amount)] = function.operands(inst) else { return None };
    let sign = [(ADDXri, 1), (SUBXri, -1)].into_iter().find(|entry| entry.0 == function[inst].opcode)?.1;
    (to == base && from == base).then_some(sign * amount)
}

fn absorb_step(function: &mut MachineFunction, access: MInst, address: Address) -> Option<()> {
    let &[_, before, after] = STEPPING.iter().find(|forms| forms[0] == function[access].opcode)?;
    let base = address.base_register().filter(|&base| base != SP.into())?;
    let values = SmallVec::<[Operand; 2]>::from_slice(function.operands(access).split_last()?.1);
    let (step, amount) = following(function, access).find_map(|inst| Some((inst, step_of(function, inst, base)?)))?;
    let opcode = if address.disp == 0 { after } else { (i64::from(address.disp) == amount).then_some(before)? };
    let (unit, reach) = if values.len() == 2 { (i64::from(function.desc(access).mem_size / 2), 64) } else { (1, 256) };
    let fits = amount % unit == 0 && (-reach..reach).contains(&(amount / unit));
    if !fits || values.iter().any(|value| value.reg() == Some(base)) || !can_rise(function, access, step) {
        return None;
    }
    let mut operands = SmallVec::<[Operand; 5]>::from_slice(&[Operand::Def(base)]);
    operands.extend_from_slice(&values);
    operands.insert(if values[0].def().is_some() { operands.len() } else { 1 }, Operand::Use(base));
    operands.push(Operand::Imm(amount));
    function.replace(access, opcode, &operands);
    function.fuse_into(step, access);
    Some(())
}

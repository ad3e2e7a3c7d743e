//! Merges two loads or two stores of neighbouring bytes into `ldp` or `stp`. The scheduler puts them side by side.

use limpid_codegen::mc::{InstrFlags, Opcode};
use limpid_codegen::mir::{Address, MInst, MachineFunction, MemBase, ObjectKind, Operand};

use crate::isa::op::*;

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

pub(super) fn merge(function: &mut MachineFunction) {
    for at in 0..function.layout.len() {
        let mut next = function.first(function.layout[at]);
        while let Some(first) = next {
            if let Some(second) =
                function.next(first).filter(|&second| function[second].opcode == function[first].opcode)
            {
                try_merge(function, first, second);
            }
            next = function.next(first);
        }
    }
}

/// The base and offset of an access that may become half of a pair.
fn plain_address(function: &MachineFunction, inst: MInst) -> Option<Address> {
    // Debug info follows values into spill slots, and must see each store to one.
    let is_spill =
        |base| matches!(base, MemBase::Frame(slot) if function.frame.objects[slot].kind == ObjectKind::Spill);
    if function[inst].is(InstrFlags::MAY_STORE) && function.memory(inst).is_some_and(|memory| is_spill(memory.base)) {
        return None;
    }
    let address = *function.operands(inst).last()?.address()?;
    (address.index.is_none() && address.symbol.is_none() && !function[inst].is(InstrFlags::SIDE_EFFECTS))
        .then_some(address)
}

fn try_merge(function: &mut MachineFunction, first: MInst, second: MInst) -> Option<()> {
    let &(_, pair) = PAIRS.iter().find(|&&(single, _)| single == function[first].opcode)?;
    let (size, a, b) =
        (i32::from(function.desc(first).mem_size), plain_address(function, first)?, plain_address(function, second)?);
    let (low, high, address) = if a.disp < b.disp { (first, second, a) } else { (second, first, b) };
    let fits = a.base == b.base && a.disp.abs_diff(b.disp) == size as u32 && address.disp % size == 0;
    // The first load must leave the second its base, and the two need registers of their own.
    let loaded = function.operands(first)[0].def();
    let clashes = loaded.is_some() && (loaded == b.base_register() || loaded == function.operands(second)[0].def());
    if !fits || clashes || !(-64..64).contains(&(address.disp / size)) {
        return None;
    }
    let registers =
        [low, high].map(|inst| function.operands(inst)[0]).into_iter().filter(|operand| operand.reg().is_some());
    let operands: smallvec::SmallVec<[Operand; 3]> = registers.chain([Operand::Mem(address)]).collect();
    function.clear_memory(first);
    function.replace(first, pair, &operands);
    function.remove(second);
    Some(())
}

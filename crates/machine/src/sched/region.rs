//! Regions: the runs of instructions that may be reordered among themselves.
//!
//! Whatever has effects that its operands do not show is a *boundary*, and stays where it is: phis, calls, terminators,
//! inline assembly, stack adjustments, fences.

use limpid_mc::{InstrFlags, Opcode, RegSet};
use limpid_mir::{MBlock, MInst, MachineFunction, Operand};
use limpid_observe::Counter;

use crate::passes::Context;

/// A longer run is cut into regions of this size.
pub(super) const MAX_REGION: usize = 256;

pub(super) struct Region {
    pub block: MBlock,
    /// In source order. A boundary is a region of its own.
    pub insts: Vec<MInst>,
    /// The instructions just outside the region.
    pub above: Option<MInst>,
    pub below: Option<MInst>,
    /// Bottom first: whether the flags are live after each instruction.
    flags_live: Vec<bool>,
    flags_live_in: bool,
    /// The registers that address the frame.
    pointers: RegSet,
}

impl Default for Region {
    fn default() -> Region {
        let (insts, flags_live, flags_live_in, pointers) = Default::default();
        Region { block: MBlock::ENTRY, insts, above: None, below: None, flags_live, flags_live_in, pointers }
    }
}

#[inline]
fn is_boundary(function: &MachineFunction, inst: MInst, pointers: RegSet) -> bool {
    const OPAQUE: InstrFlags = InstrFlags::SIDE_EFFECTS
        .union(InstrFlags::BRANCH)
        .union(InstrFlags::BARRIER)
        .union(InstrFlags::CALL)
        .union(InstrFlags::RETURN);
    let facts = function.facts(inst);
    facts.flags.intersects(OPAQUE)
        || function[inst].opcode == Opcode::PHI
        || facts.implicit.writes.intersects(pointers)
        || function.operands(inst).first().and_then(Operand::def).is_some_and(|reg| reg.as_set().intersects(pointers))
}

impl Region {
    pub fn start_function(&mut self, cx: &Context) {
        self.pointers = cx.info.reserved.with(cx.function.registers().stack_pointer);
    }

    pub fn start_block(&mut self, block: MBlock) {
        self.block = block;
        self.flags_live_in = false;
    }

    /// Becomes the region that ends with `last`, and returns the instruction above it.
    pub fn collect(&mut self, cx: &mut Context, last: MInst) -> Option<MInst> {
        let function = &*cx.function;
        self.insts.clear();
        self.flags_live.clear();
        self.below = function.next(last);
        self.above = Some(last);
        while let Some(inst) = self.above {
            let data = &function[inst];
            let ends = is_boundary(function, inst, self.pointers);
            if ends && !self.insts.is_empty() {
                break;
            }
            if self.insts.len() == MAX_REGION {
                cx.observer.count(Counter::NumRegionsCapped);
                break;
            }
            self.flags_live.push(self.flags_live_in);
            self.flags_live_in =
                data.is(InstrFlags::READS_FLAGS) || self.flags_live_in && !data.is(InstrFlags::WRITES_FLAGS);
            self.insts.push(inst);
            self.above = function.previous(inst);
            if ends {
                break;
            }
        }
        self.insts.reverse();
        self.above
    }

    pub fn leaves_flags_live(&self, index: u16) -> bool {
        self.flags_live[self.insts.len() - 1 - usize::from(index)]
    }

    pub fn has_flags_live_out(&self) -> bool {
        self.flags_live[0]
    }

    /// Links the region's instructions in `order`.
    pub fn reorder(&self, function: &mut MachineFunction, order: &[MInst]) {
        for &inst in order {
            function.move_to(self.block, self.below, inst);
        }
    }
}

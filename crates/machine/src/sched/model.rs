//! Processors, as far as the scheduler tells them apart. A target lists its own as data.

use limpid_mc::{InstrFlags, Opcode, SchedClass};
use limpid_mir::{MInst, MachineFunction};
use limpid_target::Direction;

/// A model has no more kinds of resource than this, and none has more units.
pub(super) const MAX_RESOURCES: usize = 8;
pub(super) const MAX_UNITS: usize = 4;

/// A group of execution ports that can stand in for each other.
#[derive(Debug)]
pub struct Resource {
    pub name: &'static str,
    pub units: u8,
}

impl Resource {
    /// Pairs each name with its number of units.
    pub const fn all<const N: usize>(names: [&'static str; N], units: [u8; N]) -> [Resource; N] {
        let mut resources = [const { Resource { name: "", units: 0 } }; N];
        let mut index = 0;
        while index < N {
            resources[index] = Resource { name: names[index], units: units[index] };
            index += 1;
        }
        resources
    }
}

/// What an instruction of one class takes, apart from any memory access that it folds.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// Cycles until its result can be used.
    pub latency: u8,
    /// An index into the model's resources.
    pub resource: u8,
    /// Cycles for which it keeps a unit: 1 if that is pipelined, and 0 if it needs none.
    pub cycles: u8,
}

impl Cost {
    pub const fn new(latency: u8, resource: u8, cycles: u8) -> Cost {
        Cost { latency, resource, cycles }
    }
}

#[derive(Debug)]
pub struct CpuModel {
    /// Its own name, then the other processors that it stands for.
    pub names: &'static [&'static str],
    /// Instructions that can start in one cycle.
    pub issue_width: u8,
    /// Instructions that the processor itself reorders among; 0 if it runs them in order.
    pub window: u16,
    /// The default before register allocation.
    pub direction: Direction,
    pub resources: &'static [Resource],
    pub cost: fn(SchedClass) -> Cost,
}

impl CpuModel {
    pub fn is_in_order(&self) -> bool {
        self.window == 0
    }

    /// What an instruction's own operation, its load and its store take.
    #[inline]
    pub(super) fn costs(&self, function: &MachineFunction, inst: MInst) -> [Cost; 3] {
        const FREE: Cost = Cost::new(0, 0, 0);
        let class = function.desc(inst).sched;
        let data = &function[inst];
        let folded = |flag, access| if data.is(flag) && class != access { (self.cost)(access) } else { FREE };
        // A move from or to memory is just the access, and a copy between virtual registers is expected to vanish.
        let is_access = data.is(InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE)
            && matches!(class, SchedClass::Move | SchedClass::VecMove);
        [
            if is_access || data.opcode == Opcode::COPY { FREE } else { (self.cost)(class) },
            folded(InstrFlags::MAY_LOAD, SchedClass::Load),
            folded(InstrFlags::MAY_STORE, SchedClass::Store),
        ]
    }

    /// The cycles from an instruction's inputs to its result.
    pub fn latency(&self, function: &MachineFunction, inst: MInst) -> u8 {
        let [own, load, _] = self.costs(function, inst);
        own.latency + load.latency
    }
}

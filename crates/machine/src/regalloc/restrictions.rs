//! The operands that allow only a part of their bank.
//!
//! An interval may have the registers that all of its operands allow. So a restriction holds only as far as the
//! interval reaches, and one that leaves no register is met as any other shortage is, by splitting and spilling.

use limpid_mc::RegSet;
use limpid_mir::{MachineFunction, Reg};

use super::liveness::{Liveness, Occurrence};

/// By register and instruction index, sorted. Most functions have none.
#[derive(Default)]
pub struct Restrictions(Vec<((Reg, u32), RegSet)>);

impl Restrictions {
    pub fn find(&mut self, function: &MachineFunction, live: &Liveness) {
        self.0.clear();
        if !function.has_restrictions() {
            return;
        }
        for index in 0..live.index_count() as u32 {
            let Some(inst) = live.inst(index).filter(|&inst| function.is_restricted(inst)) else { continue };
            for (at, operand) in function.operands(inst).iter().enumerate() {
                let Some(reg) = operand.reg().filter(|reg| reg.is_virtual()) else { continue };
                let allowed = function.allowed_registers(inst, at);
                if function.registers().restricts(function[reg].bank, allowed) {
                    self.0.push(((reg, index), allowed));
                }
            }
        }
        self.0.sort_unstable_by_key(|entry| entry.0);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The registers that `reg` may be at all of these occurrences.
    pub fn allowed(&self, reg: Reg, occurrences: &[Occurrence]) -> RegSet {
        let at = |occurrence: &Occurrence| {
            let key = (reg, occurrence.index);
            self.0[self.0.partition_point(|entry| entry.0 < key)..].iter().take_while(move |entry| entry.0 == key)
        };
        occurrences.iter().flat_map(at).fold(RegSet::ALL, |allowed, entry| allowed & entry.1)
    }
}

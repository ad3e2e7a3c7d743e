//! Decides whether a function counts on the registers of which its calls keep only the low bytes.
//!
//! It does if it has nothing wider in their bank, of its own or of its caller's. Otherwise they are clobbered like any
//! other, so later passes need not know of widths.

use limpid_mc::{RegBank, RegSet};
use limpid_mir::{MInst, MachineFunction, Operand, Reg};

#[derive(Default)]
pub struct CallClobbers {
    /// By bank, once that is needed: the most bytes that must survive a call.
    widest: Option<[u8; RegBank::LIMIT]>,
    /// The registers that were added to clobbers, and those of which some call keeps less than the function must.
    added: RegSet,
    lost: RegSet,
}

impl CallClobbers {
    /// Takes the [`Operand::partial_clobbers`] off a call.
    pub fn settle(&mut self, function: &mut MachineFunction, call: MInst) {
        let operands = function.operands(call);
        self.lost = operands.iter().fold(self.lost, |lost, operand| lost | operand.clobbered());
        let Some((partial, bytes)) = operands.last().and_then(Operand::as_partial_clobbers) else { return };
        function.truncate_operands(call, operands.len() - 1);
        let widest = self.widest.get_or_insert_with(|| widest_values(function));
        let own = function.frame.preserved;
        for (bank, info) in function.registers().banks() {
            let kept = bytes.min(info.base_size);
            if widest[bank.index()] <= kept || !partial.intersects(info.members) {
                continue;
            }
            let added = partial & info.members;
            self.added |= added;
            self.lost |= added & own.keeping(kept + 1);
            for operand in function.operands_mut(call).iter_mut().filter(|it| matches!(it, Operand::Clobbers(_))) {
                *operand = Operand::clobbers(operand.clobbered() | added);
            }
        }
    }

    /// See [`super::FunctionInfo::kept_by_calls`].
    pub fn kept_by_calls(&self) -> RegSet {
        self.added - self.lost
    }
}

fn widest_values(function: &MachineFunction) -> [u8; RegBank::LIMIT] {
    let mut widest = [0; RegBank::LIMIT];
    let own = function.frame.preserved;
    for (bank, info) in function.registers().banks() {
        if own.keeping(u8::MAX).intersects(info.members) {
            widest[bank.index()] = info.base_size;
        } else if own.partial.intersects(info.members) {
            widest[bank.index()] = own.partial_bytes;
        }
    }
    for data in (0..function.reg_count()).map(|index| function[Reg::from_index(index)]) {
        widest[data.bank.index()] = widest[data.bank.index()].max(data.size);
    }
    widest
}

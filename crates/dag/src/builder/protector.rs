//! The stack protector: a guard value above the locals, set on entry and checked before each return or throw.

use limpid_lowering::libcalls::Libcall;
use limpid_lowering::stack_protector;
use limpid_mir::FrameObject;
use limpid_platform::StackGuard;

use super::{Builder, Result};
use crate::{Cond, MemFlags, MemRef, Op, Val, Vt};

impl Builder<'_> {
    fn guard_place(&mut self, slot: u32) -> (Val, MemRef) {
        let mem = MemRef::slot(Vt::PTR, 8, slot);
        (self.dag.frame_index(slot), MemRef { flags: mem.flags | MemFlags::VOLATILE, ..mem })
    }

    pub(super) fn reference_guard(&mut self) -> Val {
        let address = match self.options.platform.stack_guard {
            StackGuard::Global => self.dag.external_symbol(Libcall::StackCheckGuard),
            StackGuard::OpenBsd => self.dag.external_symbol(Libcall::GuardLocal),
            StackGuard::ThreadLocal(offset) => {
                let thread = self.dag.node(Op::THREAD_POINTER, Vt::PTR, &[]);
                self.dag.offset_address(thread, offset.into())
            }
        };
        let chain = self.ordered_chain();
        self.dag.load(chain, address, MemRef { flags: MemFlags::VOLATILE, ..MemRef::new(Vt::I64, 8) })
    }

    pub(super) fn set_guard(&mut self) -> Result<()> {
        stack_protector::find_exposures(self.scope, &mut self.tables.exposures);
        let slot = self.new_slot(8, 3)?;
        self.machine.frame.guard = Some(FrameObject::from_u32(slot));
        let (reference, (address, mem)) = (self.reference_guard(), self.guard_place(slot));
        self.write(reference, address, mem);
        Ok(())
    }

    /// Ends the machine block with the check, and goes on in a new one.
    pub(super) fn check_guard(&mut self, slot: u32) -> Result<()> {
        let (reference, (address, mem)) = (self.reference_guard(), self.guard_place(slot));
        let guard = self.read(address, mem);
        let is_intact = self.dag.setcc(reference, guard, Cond::Eq);
        let (intact, smashed) = (self.new_block(), self.new_block());
        self.branch(is_intact, [intact, smashed], [1 << 20, 1])?;
        self.start_block(smashed);
        if self.options.platform.stack_guard == StackGuard::OpenBsd {
            let name = self.dag.constant_pool(&[self.scope.name(), &[0]].concat(), 1);
            self.call_library(Libcall::StackSmashHandler, &[name], &[])?;
        } else {
            self.call_library(Libcall::StackCheckFail, &[], &[])?;
        }
        self.finish_dag()?;
        self.start_block(intact);
        Ok(())
    }
}

//! The stack protector: a guard value above the locals, set on entry and checked before each return or throw.

use limpid_ir::Inst;
use limpid_lowering::libcalls::Libcall;
use limpid_lowering::stack_protector;
use limpid_mir::FrameObject;
use limpid_platform::StackGuard;

use super::calls::libcalls;
use super::{Builder, MemOperand, Result};
use crate::{Cond, MemFlags, MemRef, Op, Val, Vt};

#[derive(Default)]
pub struct StackProtector {
    /// By instruction, if the function has a guard.
    exposures: Vec<stack_protector::Exposure>,
}

impl StackProtector {
    pub fn set_guard(&mut self, cx: &mut Builder) -> Result<()> {
        stack_protector::find_exposures(cx.scope, &mut self.exposures);
        let slot = cx.new_slot(8, 3)?;
        cx.machine.frame.guard = Some(FrameObject::from_u32(slot));
        let reference = reference_guard(cx);
        let (address, mem) = guard_memory(cx, slot);
        cx.write(reference, address, mem);
        Ok(())
    }

    pub fn exposure(&self, alloca: Inst) -> stack_protector::Exposure {
        self.exposures[alloca.0 as usize]
    }
}

fn guard_memory(cx: &mut Builder, slot: u32) -> MemOperand {
    let mem = MemRef::slot(Vt::PTR, 8, slot);
    (cx.dag.frame_index(slot), MemRef { flags: mem.flags | MemFlags::VOLATILE, ..mem })
}

pub fn reference_guard(cx: &mut Builder) -> Val {
    let address = match cx.options.platform.stack_guard {
        StackGuard::Global => cx.dag.external_symbol(Libcall::StackCheckGuard),
        StackGuard::OpenBsd => cx.dag.external_symbol(Libcall::GuardLocal),
        StackGuard::ThreadLocal(offset) => {
            let thread = cx.dag.node(Op::THREAD_POINTER, Vt::PTR, &[]);
            cx.dag.offset_address(thread, offset.into())
        }
    };
    let chain = cx.ordered_chain();
    cx.dag.load(chain, address, MemRef { flags: MemFlags::VOLATILE, ..MemRef::new(Vt::I64, 8) })
}

/// Ends the machine block with the check, and goes on in a new one.
pub fn check_guard(cx: &mut Builder, slot: u32) -> Result<()> {
    let reference = reference_guard(cx);
    let (address, mem) = guard_memory(cx, slot);
    let guard = cx.read(address, mem);
    let is_intact = cx.dag.setcc(reference, guard, Cond::Eq);
    let intact = cx.new_block();
    let smashed = cx.new_block();
    cx.branch(is_intact, [intact, smashed], [1 << 20, 1])?;
    cx.start_block(smashed);
    if cx.options.platform.stack_guard == StackGuard::OpenBsd {
        let name = cx.dag.constant_pool(&[cx.scope.name(), &[0]].concat(), 1);
        libcalls::call(cx, Libcall::StackSmashHandler, &[name], &[])?;
    } else {
        libcalls::call(cx, Libcall::StackCheckFail, &[], &[])?;
    }
    cx.finish_dag()?;
    cx.start_block(intact);
    Ok(())
}

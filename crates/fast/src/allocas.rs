//! Allocas. Static ones get their offsets before any code is emitted, below the stack guard if there is one.

use limpid_ir::{Align, Block, Inst, InstData, Opcode, Value};
use limpid_lowering::stack_protector;
use limpid_platform::StackGuard;
use limpid_target::Error;

use crate::class::Kind;
use crate::selector::Selector;
use crate::target::FastTarget;

const STACK_ALIGN: Align = Align::from_log2(4);
/// Allocas of up to this size come first, where their offsets are shortest to encode.
const SMALL_ALLOCA: u64 = 16;

#[derive(Default)]
pub struct Allocas {
    /// Those that are placed after the others, with their sizes.
    later: Vec<(Inst, u64)>,
    /// By instruction, if the function has a stack guard.
    exposures: Vec<stack_protector::Exposure>,
}

impl Allocas {
    /// Gives each static alloca its offset. An over-aligned one gets room to be aligned at run time.
    pub fn place_static<T: FastTarget>(&mut self, s: &mut Selector<T>) {
        let guarded = stack_protector::is_needed(s.scope);
        if guarded {
            if s.options.platform.stack_guard == StackGuard::OpenBsd {
                s.hand_over("stack-guard");
            }
            s.state.frame.stack_guard = Some(s.state.frame.reserve(8, Align::from_log2(3)));
        }
        let function = s.scope.function;
        let later = &mut self.later;
        let entry = function.block_range(Block::ENTRY);
        for (index, data) in entry.clone().zip(&function.insts[entry.start as usize..entry.end as usize]) {
            if data.opcode == Opcode::Alloca
                && let Some(size) = alloca_size(s, data)
            {
                let early = !guarded && size <= SMALL_ALLOCA;
                if early { place_alloca(s, Inst(index), data.align(), size) } else { later.push((Inst(index), size)) }
            }
        }
        if guarded {
            stack_protector::find_exposures(s.scope, &mut self.exposures);
            later.sort_by_key(|(inst, _)| std::cmp::Reverse(self.exposures[inst.0 as usize]));
        }
        for (inst, size) in later.drain(..) {
            place_alloca(s, inst, function[inst].align(), size);
        }
    }
}

/// The size of an alloca that has a constant count.
#[inline(always)]
fn alloca_size<T: FastTarget>(s: &Selector<T>, data: &InstData) -> Option<u64> {
    let count = s.scope.as_int(s.scope.function.operands_of(data)[0])?;
    let ty = &s.scope.types()[data.source_type];
    ty.sized.then(|| ty.alloc_size.saturating_mul(count))
}

#[inline(always)]
fn place_alloca<T: FastTarget>(s: &mut Selector<T>, inst: Inst, align: Align, size: u64) {
    if align <= STACK_ALIGN {
        let offset = s.state.frame.reserve(size.max(1), align);
        s.define_frame_address(inst, offset);
    } else {
        let slack = align.bytes() - STACK_ALIGN.bytes();
        let offset = s.state.frame.reserve(size.max(1).saturating_add(slack), STACK_ALIGN);
        s.value(inst).set_unaligned_address(offset.wrapping_add(slack as i32));
    }
}

#[inline]
pub fn alloca<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData, count: Value) {
    if !s.scope.types()[data.source_type].sized {
        s.fail(Error::unsupported("an alloca of a type that has no fixed size"));
    } else if s.value(inst).frame_address().is_none() {
        compute_alloca(s, inst, data, count);
    }
}

#[inline(never)]
fn compute_alloca<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData, count: Value) {
    let register;
    if s.position == 0 && alloca_size(s, data).is_some() {
        register = s.temp(Kind::Int);
        let highest = T::frame_address(s.value(inst).unaligned_address());
        T::load_address(s, register, highest);
        T::align_down(s, register, data.align());
    } else {
        let class = s.class_of(count);
        if class.kind != Kind::Int {
            return s.hand_over("wide-integer");
        }
        register = s.take_extended(count, class, false, 8);
        T::multiply_imm(s, register, s.scope.types().alloc_size(data.source_type));
        s.state.frame.has_dynamic_allocas = true;
        s.state.frame.has_calls = true;
        T::grow_stack(s, register, data.align().max(STACK_ALIGN), s.assumed.outgoing as i32);
    }
    s.define(inst, register, false);
}

//! The memo of where each signature's arguments and result go.

use limpid_ir::{CallingConv, InstData, Type, Types};
use limpid_lowering::abi::{Assignment, CallLayout, Extension, Location, Param, Part, Signature};
use limpid_mc::PhysReg;
use limpid_target::Error;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::class::{Class, Kind};
use crate::selector::Selector;
use crate::target::FastTarget;

use std::hash::{Hash, Hasher};

/// All that the layout of a call or definition with a fixed number of arguments depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LayoutKey {
    pub subtarget: u64,
    pub ty: Type,
    /// [`super::attrs::CallAttrs::layout`].
    pub attrs: u64,
    pub conv: CallingConv,
}

impl LayoutKey {
    #[inline(always)]
    pub fn of_call(target: &impl FastTarget, call: &InstData, attrs: u64) -> LayoutKey {
        LayoutKey { subtarget: target.subtarget_key(), ty: call.source_type, attrs, conv: call.calling_conv }
    }
}

impl Hash for LayoutKey {
    /// Few keys differ only in what this leaves out.
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.attrs ^ u64::from(self.ty.0).rotate_left(10));
    }
}

/// Where a call's arguments and result go.
pub struct Layout {
    pub assignment: Assignment,
    /// Each argument's register and class, if each goes whole and unextended into one.
    pub registers: Option<SmallVec<[(PhysReg, Class); MAX_PLAIN_ARGUMENTS]>>,
    /// Those registers and the result's are all that there is to a call.
    pub is_plain: bool,
}

pub const MAX_PLAIN_ARGUMENTS: usize = 8;

impl Layout {
    fn new(types: &Types, signature: &Signature, assignment: Assignment) -> Layout {
        let register = |(index, param): (usize, &Param)| match (assignment.parts_of(index), Class::of(types, param.ty))
        {
            (&[Part { location: Location::Reg(register), extension: Extension::None, .. }], class)
                if class.kind != Kind::Memory && index < MAX_PLAIN_ARGUMENTS =>
            {
                Some((register, class))
            }
            _ => None,
        };
        let registers: Option<SmallVec<_>> = signature.params.iter().enumerate().map(register).collect();
        let is_plain = registers.is_some()
            && !signature.variadic
            && assignment.stack_size == 0
            && assignment.result_pointer.is_none();
        Layout { assignment, registers, is_plain }
    }
}

/// Layouts are memoised, since a module calls few signatures many times.
#[derive(Default)]
pub struct LayoutCache {
    known: FxHashMap<LayoutKey, Layout>,
    latest: CallLayout,
    /// The last that had no key.
    unkeyed: Option<Layout>,
}

impl LayoutCache {
    #[inline(always)]
    pub fn known(&self, key: &LayoutKey) -> Option<&Layout> {
        self.known.get(key)
    }

    /// Runs `emit` with the layout that is memoised under `key`, or else that `compute` gives.
    #[inline(always)]
    pub fn with_layout<T: FastTarget>(
        &mut self,
        s: &mut Selector<T>,
        key: Option<LayoutKey>,
        compute: impl FnOnce(&mut CallLayout, &Selector<T>) -> Result<(), Error>,
        emit: impl FnOnce(&mut Selector<T>, &Layout),
    ) {
        let layout = match key.and_then(|key| self.known.get(&key)) {
            None => self.add_layout(s, key, compute),
            known => known,
        };
        if let Some(layout) = layout {
            emit(s, layout);
        }
    }

    #[inline(never)]
    fn add_layout<T: FastTarget>(
        &mut self,
        s: &mut Selector<T>,

        key: Option<LayoutKey>,
        compute: impl FnOnce(&mut CallLayout, &Selector<T>) -> Result<(), Error>,
    ) -> Option<&Layout> {
        if let Some(old) = self.unkeyed.take() {
            self.latest.assignment = old.assignment;
        }
        compute(&mut self.latest, s).map_err(|error| s.fail(error)).ok()?;
        if !is_ordinary::<T>(&self.latest.assignment) {
            s.hand_over("calling-convention");
            return None;
        }
        let CallLayout { signature, assignment } = &mut self.latest;
        let layout = Layout::new(s.scope.types(), signature, std::mem::take(assignment));
        Some(match key {
            Some(key) => self.known.entry(key).or_insert(layout),
            None => self.unkeyed.insert(layout),
        })
    }
}

/// Whether only the usual registers are used or changed, and the caller removes the arguments.
fn is_ordinary<T: FastTarget>(assignment: &Assignment) -> bool {
    let usable = (T::REGISTERS.int | T::REGISTERS.vector) & !(1 << T::REGISTERS.call_target.0);
    let is_usual = |part: &Part| !matches!(part.location, Location::Reg(register) if usable >> register.0 & 1 == 0);
    assignment.callee_pops == 0
        && !assignment.has_indirect_arguments()
        && !assignment.joins_registers
        && assignment.parts.iter().chain(&assignment.result).all(|part| is_usual(part) && part.piece.is_image)
        && T::REGISTERS.pinnable.iter().all(|&register| assignment.preserved.contains(register))
}

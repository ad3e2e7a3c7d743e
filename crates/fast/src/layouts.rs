//! The memo of where each signature's arguments and result go.

use super::{Class, FastTarget, Kind, Selector};
use limpid_ir::{CallingConv, InstData, Type, Types};
use limpid_lowering::abi::{CallLayout, Extension, Param, Part, Location, Assignment, Signature};
use limpid_mc::PhysReg;
use limpid_target::Error;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

/// All that the layout of a call or definition with a fixed number of arguments depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct LayoutKey {
    pub subtarget: u64,
    pub ty: Type,
    /// [`super::call_attrs::CallAttrs::layout`].
    pub attrs: u64,
    pub conv: CallingConv,
}

impl Hash for LayoutKey {
    /// Few keys differ only in what this leaves out.
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.attrs ^ u64::from(self.ty.0).rotate_left(10));
    }
}

/// Where a call's arguments and result go.
pub(super) struct Layout {
    pub assignment: Assignment,
    /// Each argument's register and class, if each goes whole and unextended into one.
    pub registers: Option<SmallVec<[(PhysReg, Class); MAX_PLAIN_ARGUMENTS]>>,
    /// Those registers and the result's are all that there is to a call.
    pub is_plain: bool,
}

pub(super) const MAX_PLAIN_ARGUMENTS: usize = 8;

impl Layout {
    fn new(types: &Types, signature: &Signature, assignment: Assignment) -> Layout {
        let register = |(index, param): (usize, &Param)| match (assignment.parts_of(index), Class::of(types, param.ty)) {
            (&[Part { location: Location::Reg(register), extension: Extension::None, .. }], class)
                if class.kind != Kind::Memory && index < MAX_PLAIN_ARGUMENTS =>
            {
                Some((register, class))
            }
            _ => None,
        };
        let registers: Option<SmallVec<_>> = signature.params.iter().enumerate().map(register).collect();
        let is_plain =
            registers.is_some() && !signature.variadic && assignment.stack_size == 0 && assignment.result_pointer.is_none();
        Layout { assignment, registers, is_plain }
    }
}

/// Layouts are memoised, since a module calls few signatures many times.
#[derive(Default)]
pub(super) struct Layouts {
    pub known: FxHashMap<LayoutKey, Layout>,
    latest: CallLayout,
    /// The last that had no key.
    passing: Option<Layout>,
}

impl<T: FastTarget> Selector<'_, T> {
    #[inline(always)]
    pub(super) fn layout_key(&self, call: &InstData, attrs: u64) -> LayoutKey {
        LayoutKey { subtarget: self.target.subtarget_key(), ty: call.source_type, attrs, conv: call.calling_conv }
    }

    /// Runs `emit` with the layout that is memoised under `key`, or else that `compute` gives.
    #[inline(always)]
    pub(super) fn with_layout(
        &mut self,
        key: Option<LayoutKey>,
        compute: impl FnOnce(&mut CallLayout, &Self) -> Result<(), Error>,
        emit: impl FnOnce(&mut Self, &Layout),
    ) {
        let mut layouts = self.state.calls.layouts.take().unwrap_or_default();
        let layout = match key.and_then(|key| layouts.known.get(&key)) {
            None => self.add_layout(&mut layouts, key, compute),
            known => known,
        };
        if let Some(layout) = layout {
            emit(self, layout);
        }
        self.state.calls.layouts = Some(layouts);
    }

    #[inline(never)]
    fn add_layout<'l>(
        &mut self,
        layouts: &'l mut Layouts,
        key: Option<LayoutKey>,
        compute: impl FnOnce(&mut CallLayout, &Self) -> Result<(), Error>,
    ) -> Option<&'l Layout> {
        if let Some(old) = layouts.passing.take() {
            layouts.latest.assignment = old.assignment;
        }
        compute(&mut layouts.latest, self).map_err(|error| self.fail(error)).ok()?;
        if !Self::is_ordinary(&layouts.latest.assignment) {
            self.hand_over("calling-convention");
            return None;
        }
        let CallLayout { signature, assignment } = &mut layouts.latest;
        let layout = Layout::new(self.scope.types(), signature, std::mem::take(assignment));
        Some(match key {
            Some(key) => layouts.known.entry(key).or_insert(layout),
            None => layouts.passing.insert(layout),
        })
    }

    /// Whether only the usual registers are used or changed, and the caller removes the arguments.
    fn is_ordinary(assignment: &Assignment) -> bool {
        let usable = (T::REGISTERS.int | T::REGISTERS.vector) & !(1 << T::REGISTERS.call_target.0);
        let is_usual = |part: &Part| !matches!(part.location, Location::Reg(register) if usable >> register.0 & 1 == 0);
        assignment.callee_pops == 0
            && !assignment.has_indirect_arguments()
            && !assignment.joins_registers
            && assignment.parts.iter().chain(&assignment.result).all(|part| is_usual(part) && part.piece.is_image)
            && T::REGISTERS.pinnable.iter().all(|&register| assignment.preserved.contains(register))
    }
}

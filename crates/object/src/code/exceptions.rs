//! A function's call sites, landing pads and type ids, from which its exception table is written.
//!
//! Only `invoke`s are listed. The writer covers all other code with entries that let an exception pass.

use std::ops::Range;

use limpid_ir::{Const, Constant, GlobalId, Inst, InstFlags, Scope, TypeKind};
use rustc_hash::FxHashMap;

/// A type that a clause names. `None` is the null pointer, which catches everything.
pub type TypeInfo = Option<GlobalId>;

/// An index into [`Exceptions::pads`].
pub type PadId = u32;

/// An exception thrown by a call in `start..end` lands at `pad`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite {
    pub start: u32,
    pub end: u32,
    pub pad: PadId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LandingPad {
    /// Where the pad's code starts. Never 0, which the table takes for "no pad".
    pub offset: u32,
    pub cleanup: bool,
    selectors: Range<u32>,
}

/// One clause of a `landingpad`.
#[derive(Clone, Copy, Debug)]
pub enum Clause<'a> {
    Catch(TypeInfo),
    Filter(&'a [TypeInfo]),
}

#[derive(Clone, Debug, Default)]
pub struct Exceptions {
    /// Sorted by offset, and not overlapping.
    pub call_sites: Vec<CallSite>,
    pub pads: Vec<LandingPad>,
    selectors: Vec<i32>,
    types: Vec<TypeInfo>,
    type_ids: FxHashMap<TypeInfo, u32>,
    /// Every filter's type ids in ULEB128, each list ended by a zero.
    filters: Vec<u8>,
}

impl Exceptions {
    pub(super) fn clear(&mut self) {
        self.call_sites.clear();
        self.pads.clear();
        self.selectors.clear();
        self.filters.clear();
        for type_info in self.types.drain(..) {
            self.type_ids.remove(&type_info);
        }
    }

    /// The value of `llvm.eh.typeid.for`, and the selector with which a `catch` of this type lands.
    pub fn type_id(&mut self, type_info: TypeInfo) -> u32 {
        *self.type_ids.entry(type_info).or_insert_with(|| {
            self.types.push(type_info);
            self.types.len() as u32
        })
    }

    /// [`Self::type_id`] for the argument of `llvm.eh.typeid.for`.
    pub fn type_id_of(&mut self, scope: Scope, constant: Const) -> u32 {
        self.type_id(type_info(scope, constant))
    }

    /// Adds the pad of a `landingpad` instruction, with its clauses. Its offset may be set later.
    pub fn add_landing_pad(&mut self, scope: Scope, inst: Inst, offset: u32) -> PadId {
        let pad = self.add_pad(offset, scope.function[inst].flags.contains(InstFlags::CLEANUP));
        for clause in scope.function.operands(inst).iter().filter_map(|clause| clause.as_const()) {
            match (scope.types().kind(scope.constants().ty(clause)), scope.constant(clause)) {
                (TypeKind::Array { .. }, Constant::Aggregate(members)) => {
                    let types: Vec<TypeInfo> = members.iter().map(|&member| type_info(scope, member)).collect();
                    self.add_clause(Clause::Filter(&types));
                }
                // Any number of nulls admits what one does.
                (&TypeKind::Array { len, .. }, _) => self.add_clause(Clause::Filter(&[None][..len.min(1) as usize])),
                _ => self.add_clause(Clause::Catch(type_info(scope, clause))),
            }
        }
        pad
    }

    /// Starts a pad, whose clauses follow through [`Self::add_clause`]. Its offset may be set later.
    pub fn add_pad(&mut self, offset: u32, cleanup: bool) -> PadId {
        let end = self.selectors.len() as u32;
        self.pads.push(LandingPad { offset, cleanup, selectors: end..end });
        self.pads.len() as PadId - 1
    }

    /// Adds a clause to the pad that was started last.
    pub fn add_clause(&mut self, clause: Clause) {
        let selector = match clause {
            Clause::Catch(type_info) => self.type_id(type_info) as i32,
            Clause::Filter(types) => {
                let selector = -1 - self.filters.len() as i32;
                for &type_info in types {
                    let id = self.type_id(type_info);
                    crate::leb128::push_unsigned(&mut self.filters, id.into());
                }
                self.filters.push(0);
                selector
            }
        };
        self.selectors.push(selector);
        self.pads.last_mut().expect("a clause follows its pad").selectors.end += 1;
    }

    /// A pad's clauses in order: a type id for a catch, a negative number for a filter.
    pub fn selectors(&self, pad: &LandingPad) -> &[i32] {
        &self.selectors[pad.selectors.start as usize..pad.selectors.end as usize]
    }

    /// The types, where id 1 is the first.
    pub fn types(&self) -> &[TypeInfo] {
        &self.types
    }

    /// The types of the filter that has this selector.
    pub fn filter(&self, selector: i32) -> impl Iterator<Item = TypeInfo> {
        let numbers = self.filters[(-1 - selector) as usize..].split_inclusive(|byte| byte & 0x80 == 0);
        let ids = numbers.map(|bytes| bytes.iter().rev().fold(0, |id, byte| id << 7 | usize::from(byte & 0x7f)));
        ids.map_while(|id| Some(self.types[id.checked_sub(1)?]))
    }

    /// The exception specification table.
    pub fn filters(&self) -> &[u8] {
        &self.filters
    }
}

fn type_info(scope: Scope, constant: Const) -> TypeInfo {
    crate::constant::global_offset(scope.constants(), constant).map(|(global, _)| global)
}

//! One dylib's names, and which of several definitions each stands for.
//!
//! Until a name is bound, its strongest definition wins, and the first among equals. Once a definer is linked, the
//! name keeps that address for as long as any definer that was linked to it remains.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::UnitId;
use crate::{Error, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Also `linkonce`, and whatever is in a comdat.
    Weak,
    /// With its size.
    Common(u64),
    Strong,
}

/// A name that a unit defines.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    pub strength: Strength,
    /// Whether only its own dylib sees it.
    pub is_hidden: bool,
}

/// A unit's declaration, by its position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Definition {
    pub unit: UnitId,
    pub index: u32,
}

struct Candidate {
    owner: UnitId,
    /// The owner's own, until the owner is linked to another's.
    definition: Definition,
    strength: Strength,
    is_hidden: bool,
    is_bound: bool,
}

/// The first candidate of each name is the winner.
#[derive(Default)]
pub struct Table(FxHashMap<Name, SmallVec<[Candidate; 1]>>);

impl Table {
    pub fn find(&self, name: &[u8], sees_hidden: bool) -> Option<Definition> {
        let winner = &self.0.get(name)?[0];
        (sees_hidden || !winner.is_hidden).then_some(winner.definition)
    }

    /// Adds all of a unit's names, or none.
    pub fn insert(&mut self, unit: UnitId, declarations: &[Declaration]) -> Result<(), Error> {
        self.0.reserve(declarations.len());
        for (index, &Declaration { ref name, strength, is_hidden }) in (0..).zip(declarations) {
            let definition = Definition { unit, index };
            let candidate = Candidate { owner: unit, definition, strength, is_hidden, is_bound: false };
            let candidates = match self.0.entry(name.clone()) {
                Entry::Vacant(entry) => {
                    entry.insert(smallvec![candidate]);
                    continue;
                }
                Entry::Occupied(entry) => entry.into_mut(),
            };
            let wins = strength > candidates[0].strength;
            if wins && candidates[0].is_bound || strength == Strength::Strong && !wins {
                self.remove(unit, &declarations[..index as usize]);
                return Err(Error::Duplicate(name.clone()));
            }
            candidates.insert(if wins { 0 } else { candidates.len() }, candidate);
        }
        Ok(())
    }

    /// Notes what a unit's own uses of a name that it defines were linked to.
    pub fn bind(&mut self, owner: UnitId, name: &[u8], definition: Definition) {
        if let Some(candidate) = self.0.get_mut(name).and_then(|all| all.iter_mut().find(|it| it.owner == owner)) {
            candidate.definition = definition;
            candidate.is_bound = true;
        }
    }

    pub fn remove(&mut self, unit: UnitId, declarations: &[Declaration]) {
        for Declaration { name, .. } in declarations {
            let Some(candidates) = self.0.get_mut(name) else { continue };
            candidates.retain(|candidate| candidate.owner != unit);
            let rank = |&index: &usize| (candidates[index].is_bound, candidates[index].strength);
            match (0..candidates.len()).rev().max_by_key(rank) {
                Some(best) => candidates[..=best].rotate_right(1),
                None => drop(self.0.remove(name)),
            }
        }
    }
}

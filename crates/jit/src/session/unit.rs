//! A set of definitions that is compiled, linked and removed as one.

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::reentrant::ReentrantLock;
use super::{Declaration, DylibId, UnitId};
use crate::load::Loaded;
use crate::{Error, Object, lock};

/// Makes a unit's object, when one of its symbols is first needed. It runs with no lock of the session's held.
pub type Materializer = Box<dyn FnOnce() -> Result<Object, Error> + Send>;

pub enum Stage {
    Deferred(Materializer),
    Materializing,
    Placed(Box<Object>),
    Linked,
    Failed(Error),
}

pub struct Unit {
    pub id: UnitId,
    pub dylib: DylibId,
    pub declarations: Vec<Declaration>,
    pub stage: Mutex<Stage>,
    materializing: ReentrantLock,
    /// For each declaration, once it is placed. A materializer may have left one out.
    addresses: OnceLock<Vec<Option<usize>>>,
    pub loaded: OnceLock<Loaded>,
    /// Whether it and all that it uses are linked.
    pub is_ready: AtomicBool,
    /// Whether the constructors have started, and whether they have ended, with those of all that it uses.
    pub is_initializing: AtomicBool,
    pub is_initialized: AtomicBool,
}

impl Unit {
    pub fn deferred(id: UnitId, dylib: DylibId, declarations: Vec<Declaration>, materializer: Materializer) -> Unit {
        Unit::new(id, dylib, declarations, Stage::Deferred(materializer))
    }

    pub fn placed(id: UnitId, dylib: DylibId, mut object: Object) -> Unit {
        let exports = std::mem::take(&mut object.exports).into_iter();
        let (declarations, addresses): (_, Vec<_>) = exports.map(|(it, address)| (it, Some(address))).unzip();
        Unit { addresses: addresses.into(), ..Unit::new(id, dylib, declarations, Stage::Placed(Box::new(object))) }
    }

    fn new(id: UnitId, dylib: DylibId, declarations: Vec<Declaration>, stage: Stage) -> Unit {
        Unit {
            id,
            dylib,
            declarations,
            stage: Mutex::new(stage),
            materializing: ReentrantLock::default(),
            addresses: OnceLock::new(),
            loaded: OnceLock::new(),
            is_ready: AtomicBool::new(false),
            is_initializing: AtomicBool::new(false),
            is_initialized: AtomicBool::new(false),
        }
    }

    /// Gives the declarations their addresses. If another thread is at that, this one waits.
    pub fn place(&self) -> Result<(), Error> {
        if self.addresses.get().is_some() {
            return Ok(());
        }
        let _guard = self.materializing.enter();
        let mut stage = lock(&self.stage);
        let materializer = match std::mem::replace(&mut *stage, Stage::Materializing) {
            Stage::Deferred(materializer) => materializer,
            other => {
                *stage = other;
                return match &*stage {
                    Stage::Failed(error) => Err(error.clone()),
                    Stage::Materializing => Err(Error::Unsupported("a symbol is needed to compile itself".into())),
                    _ => Ok(()),
                };
            }
        };
        drop(stage);
        let mut object = materializer().inspect_err(|error| *lock(&self.stage) = Stage::Failed(error.clone()))?;
        let exports = std::mem::take(&mut object.exports);
        let by_name: FxHashMap<&[u8], usize> = exports.iter().map(|(it, address)| (&*it.name, *address)).collect();
        *lock(&self.stage) = Stage::Placed(Box::new(object));
        self.addresses.get_or_init(|| self.declarations.iter().map(|it| by_name.get(&*it.name).copied()).collect());
        Ok(())
    }

    pub fn address(&self, index: u32) -> Option<usize> {
        self.addresses.get()?[index as usize]
    }
}

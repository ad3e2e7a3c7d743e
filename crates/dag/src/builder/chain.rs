//! The chain, which orders the side effects of one DAG.
//!
//! Plain loads hang on the last side effect, side by side. The next side effect waits for all of them.

use crate::{Dag, Val};

pub struct Chain {
    /// The last side effect.
    root: Val,
    /// The chains of the loads since then.
    pending_loads: Vec<Val>,
    /// The chains of copies to registers that nothing waits for yet.
    pending_exports: Vec<Val>,
}

impl Default for Chain {
    fn default() -> Chain {
        Chain { root: Val::ENTRY, pending_loads: Vec::new(), pending_exports: Vec::new() }
    }
}

impl Chain {
    /// Starts a new DAG.
    pub fn clear(&mut self) {
        self.root = Val::ENTRY;
        self.pending_loads.clear();
        self.pending_exports.clear();
    }

    #[inline]
    pub fn root(&self) -> Val {
        self.root
    }

    #[inline]
    pub fn set_root(&mut self, effect: Val) {
        self.root = effect;
    }

    #[inline]
    pub fn add_load(&mut self, load: Val) {
        self.pending_loads.push(load);
    }

    #[inline]
    pub fn add_export(&mut self, copy: Val) {
        self.pending_exports.push(copy);
    }

    pub fn drop_exports(&mut self) {
        self.pending_exports.clear();
    }

    /// The chain for a side effect, which comes after every earlier access. The caller sets the root anew.
    #[inline]
    pub fn after_loads(&mut self, dag: &mut Dag) -> Val {
        if !self.pending_loads.is_empty() {
            self.root = dag.token_factor(&self.pending_loads);
            self.pending_loads.clear();
        }
        self.root
    }

    /// The chain for a terminator, which comes after every export too: LLVM's control root.
    pub fn after_all(&mut self, dag: &mut Dag) -> Val {
        let root = self.after_loads(dag);
        if !self.pending_exports.is_empty() {
            if root != Val::ENTRY {
                self.pending_exports.push(root);
            }
            self.root = dag.token_factor(&self.pending_exports);
            self.pending_exports.clear();
        }
        self.root
    }
}

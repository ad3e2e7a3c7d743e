//! The module as the threads of one stage share it.
//!
//! In a bottom-up stage a function may read the summary and the new body of any function of lower [`Rank`], and waits
//! for them if it must. It never reads those of any other, finished or not, so timing cannot show in the output.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use limpid_ir::{
    Align, Attr, AttrKind, AttrListId, AttrSetId, Call, Const, ConstPool, FunctionDecl, Global, GlobalId, GlobalKind,
    Intrinsic, Linkage, Md, Module, Span, Type, UnnamedAddr, Value, Variable,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::unit::{Index, copy_local};
use super::{CallGraph, Rank, Unit};
use crate::analysis::{Effects, ParamFacts};
use crate::body::{Body, Stored};
use crate::pipeline::Options;

/// What a function's body shows that callers can rely on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Summary {
    pub effects: Effects,
    pub params: SmallVec<[ParamFacts; 8]>,
    pub returns_noalias: bool,
}

/// A function that a bottom-up stage is done with.
#[derive(Default)]
pub(crate) struct Finished {
    /// `None` if it failed.
    pub stored: Option<Box<Stored>>,
    pub summary: Option<Summary>,
    /// How many instructions were copied to make it, at all levels.
    pub copied: u64,
    /// What the inliner needs to know, worked out for the first caller that asks.
    pub callee: OnceLock<super::inline::Callee>,
}

pub(crate) struct LateInitializer {
    pub(super) global: GlobalId,
    pub(super) pool: ConstPool,
    pub(super) root: Const,
}

/// Metadata can name only the module's constants, and threads cannot add to those. So weights come from a ladder.
pub struct WeightNodes {
    pub tag: Md,
    pub(super) ladder: Vec<(u64, Md)>,
}

impl WeightNodes {
    pub(super) fn rungs() -> Vec<u64> {
        let mut rungs: Vec<u64> =
            (0..31).flat_map(|bit| [1 << bit, 3 << bit]).chain([0, crate::transform::weights::LIKELY]).collect();
        rungs.sort_unstable();
        rungs
    }

    pub fn nearest(&self, weight: u64) -> Md {
        self.ladder.iter().min_by_key(|rung| rung.0.abs_diff(weight)).expect("the ladder has rungs").1
    }
}

pub struct Program<'m> {
    pub module: &'m Module,
    pub options: &'m Options,
    index: &'m Index,
    /// Only in a bottom-up stage.
    pub(crate) graph: Option<&'m CallGraph>,
    finished: Vec<OnceLock<Box<Finished>>>,
    declared: Mutex<FxHashMap<Box<str>, GlobalId>>,
    initializers: Mutex<Vec<LateInitializer>>,
    /// By the logarithms of the two alignments.
    alignment_attrs: [[OnceLock<AttrListId>; 8]; 8],
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'m> Program<'m> {
    pub(crate) fn new(unit: &'m Unit<'_>, options: &'m Options, graph: Option<&'m CallGraph>) -> Program<'m> {
        let finished = unit.module.globals.keys().filter(|_| graph.is_some()).map(|_| OnceLock::new()).collect();
        let (declared, initializers, alignment_attrs) = Default::default();
        Program {
            module: unit.module,
            options,
            index: &unit.index,
            graph,
            finished,
            declared,
            initializers,
            alignment_attrs,
        }
    }

    /// What each function became, if the stage was bottom-up, and the initializers of the variables that it added.
    pub(crate) fn into_results(self) -> (impl Iterator<Item = Option<Box<Finished>>> + use<>, Vec<LateInitializer>) {
        let initializers = self.initializers.into_inner().unwrap_or_else(PoisonError::into_inner);
        (self.finished.into_iter().map(OnceLock::into_inner), initializers)
    }

    pub(crate) fn publish(&self, function: GlobalId, finished: Finished) {
        self.finished[function.0 as usize].get_or_init(|| Box::new(finished));
    }

    #[inline]
    pub(crate) fn finished(&self, function: GlobalId, asker: Rank) -> Option<&Finished> {
        (self.graph?.rank(function)? < asker).then(|| &**self.finished[function.0 as usize].wait())
    }

    #[inline]
    pub fn summary_of_call(&self, call: Call<'_>, asker: Rank) -> Option<&Summary> {
        call.decl.filter(|decl| decl.has_body)?;
        self.finished(call.global?, asker)?.summary.as_ref()
    }

    /// Whether the initializer or body here is what the program will have, or one that means the same.
    pub fn has_known_definition(&self, global: GlobalId) -> bool {
        self.index.has_known_definition(self.module, global)
    }

    /// Whether a variable's address is never stored, passed, returned or made an integer.
    #[inline]
    pub fn is_only_named(&self, variable: GlobalId) -> bool {
        self.index.is_only_named.get(variable.0 as usize) == Some(&true)
    }

    /// Whether a function goes away once one call of it is inlined. Only a bottom-up stage knows.
    pub(crate) fn has_one_call(&self, function: GlobalId) -> bool {
        self.module[function].linkage.is_local() && self.graph.is_some_and(|graph| graph.is_called_once(function))
    }

    /// Whether this very body is the one that runs. Another copy of an `_odr` one may be less optimized, and do more.
    pub fn has_exact_definition(&self, global: GlobalId) -> bool {
        let linkage = self.module[global].linkage;
        self.has_known_definition(global) && (linkage == Linkage::External || linkage.is_local())
    }

    /// What a constant variable holds, in the module's pool.
    #[inline]
    pub fn constant_initializer(&self, global: GlobalId) -> Option<Const> {
        self.module[global].as_variable().filter(|it| it.is_constant && self.has_known_definition(global))?.initializer
    }

    /// The global of this name, which may be of any type, or else a new declaration of a function.
    pub fn declare(&self, name: &str, ty: Type, attrs: AttrListId) -> GlobalId {
        self.index.names.get(name.as_bytes()).copied().unwrap_or_else(|| {
            *lock(&self.declared).entry(name.into()).or_insert_with(|| {
                let decl =
                    FunctionDecl { attrs, intrinsic: Intrinsic::from_name(name.as_bytes()), ..FunctionDecl::default() };
                self.module.declare_late(Global::new(Span::EMPTY, ty, GlobalKind::Function(decl)), name.as_bytes())
            })
        })
    }

    /// Adds a private constant variable. Its value names no global that this stage has added.
    pub fn add_constant(&self, body: &Body<'_>, value: Value, align: Align) -> GlobalId {
        let variable = GlobalKind::Variable(Variable { is_constant: true, ..Variable::default() });
        let global = Global {
            linkage: Linkage::Private,
            unnamed_addr: UnnamedAddr::Global,
            dso_local: true,
            align: Some(align),
            ..Global::new(Span::EMPTY, body.ty(value), variable)
        };
        let (global, mut pool) = (self.module.declare_late(global, b""), ConstPool::for_function());
        let root = copy_local(body.constants(), value.to_const(), &mut pool);
        lock(&self.initializers).push(LateInitializer { global, pool, root });
        global
    }

    pub fn weight_nodes(&self) -> &WeightNodes {
        &self.index.weights
    }

    /// The attributes of a call whose first two arguments have at least these alignments.
    pub fn alignment_attrs(&self, first: Align, second: Align) -> AttrListId {
        let [first, second] = [first, second].map(|align| align.log2().min(7));
        *self.alignment_attrs[usize::from(first)][usize::from(second)].get_or_init(|| {
            let attributes = &self.module.attributes;
            let set = |log2: u8| {
                attributes
                    .intern_set((log2 > 0).then(|| Attr::Int(AttrKind::Alignment, 1 << log2)).into_iter().collect())
            };
            attributes.intern_list(AttrSetId::default(), AttrSetId::default(), &[set(first), set(second)])
        })
    }
}

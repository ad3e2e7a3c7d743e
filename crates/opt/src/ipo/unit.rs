//! The module between two stages, when one thread has it to itself.

use limpid_ir::metadata::NewNode;
use limpid_ir::{Const, ConstPool, Constant, Constants, GlobalId, GlobalKind, Linkage, Module, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::WeightNodes;
use super::program::LateInitializer;
use crate::body::Stored;

pub struct Unit<'m> {
    pub module: &'m mut Module,
    /// By global. A definition lacks its body only before it is decoded, or if nothing reaches it.
    pub bodies: Vec<Option<Box<Stored>>>,
    pub(super) index: Index,
    /// Whether declarations that nothing names are left out of the result.
    pub(super) drops_declarations: bool,
}

/// What passes look up in the module.
pub(super) struct Index {
    /// The globals that have names like those of intrinsics and library functions.
    pub names: FxHashMap<Box<[u8]>, GlobalId>,
    pub weights: WeightNodes,
    pub has_semantic_interposition: bool,
    /// By global, once `globalopt` has run: see [`Program::is_only_named`](super::Program::is_only_named).
    pub is_only_named: Vec<bool>,
}

impl<'m> Unit<'m> {
    pub fn new(module: &'m mut Module) -> Unit<'m> {
        const LONGEST: usize = 64;
        let is_plain =
            |name: &[u8]| (1..=LONGEST).contains(&name.len()) && !name.starts_with(b"_ZN") && !name.starts_with(b"_R");
        let names = module
            .globals
            .keys()
            .filter(|&id| is_plain(module.name(id)))
            .map(|id| (module.name(id).into(), id))
            .collect();
        let has_semantic_interposition = module.int_flag("SemanticInterposition").is_some_and(|flag| flag != 0);
        let tag = module.metadata.push(NewNode::String(b"branch_weights"));
        let node = |weight| {
            (weight, module.metadata.intern(NewNode::Value(module.constants.push(Type::I32, Constant::Int(weight)))))
        };
        let weights = WeightNodes { tag, ladder: WeightNodes::rungs().into_iter().map(node).collect() };
        let bodies = module.globals.keys().map(|_| None).collect();
        let index = Index { names, weights, has_semantic_interposition, is_only_named: Vec::new() };
        Unit { module, bodies, index, drops_declarations: false }
    }

    /// Each function that has its body, in the module's order.
    pub fn stored(&self) -> impl Iterator<Item = (GlobalId, &Stored)> {
        (0..).map(GlobalId).zip(&self.bodies).filter_map(|(id, stored)| Some((id, &**stored.as_ref()?)))
    }

    /// A function's body, to be changed in its dense form.
    pub fn change_function(&mut self, id: GlobalId) -> &mut limpid_ir::Function {
        let stored = self.bodies[id.0 as usize].as_mut().expect("the function has its body");
        stored.novelty.clear();
        &mut stored.function
    }

    /// Visits each global that an initializer, an alias or a function's header names, with repeats.
    pub fn for_each_named_outside_bodies(&self, mut visit: impl FnMut(GlobalId)) {
        for global in self.module.globals.values() {
            let named = match &global.kind {
                GlobalKind::Function(decl) => [decl.personality, decl.prefix, decl.prologue],
                GlobalKind::Variable(variable) => [variable.initializer, None, None],
                GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
            };
            for constant in named.into_iter().flatten() {
                super::reachability::for_each_global(Constants::of_module(self.module), constant, &mut visit);
            }
        }
    }

    /// The global of this name, if that is like an intrinsic's or a library function's.
    pub fn find(&self, name: &str) -> Option<GlobalId> {
        self.index.names.get(name.as_bytes()).copied()
    }

    /// Whether the initializer or body here is what the program will have, or one that means the same.
    pub fn has_known_definition(&self, global: GlobalId) -> bool {
        self.index.has_known_definition(self.module, global)
    }

    /// Makes a function or variable a declaration of an external one.
    pub fn drop_definition(&mut self, id: GlobalId) {
        self.bodies[id.0 as usize] = None;
        let is_function = self.module.types.as_function(self.module[id].value_type).is_some();
        let global = &mut self.module.globals[id];
        global.linkage = Linkage::External;
        global.comdat = None;
        match &mut global.kind {
            GlobalKind::Function(decl) => {
                let (calling_conv, attrs) = (decl.calling_conv, decl.attrs);
                *decl = limpid_ir::FunctionDecl { calling_conv, attrs, ..Default::default() };
            }
            GlobalKind::Variable(variable) => variable.initializer = None,
            kind if is_function => *kind = GlobalKind::Function(Default::default()),
            kind => *kind = GlobalKind::Variable(Default::default()),
        }
    }

    /// Removes a global that nothing names. Its id stays taken, by a nameless declaration, until the pipeline ends.
    pub fn remove(&mut self, id: GlobalId) {
        self.drop_definition(id);
        self.index.names.remove(self.module.name(id));
        self.module.globals[id].name = limpid_ir::Span::EMPTY;
    }

    /// Adds to the module what passes have made meanwhile, the globals in the order of their first use.
    pub(crate) fn adopt_late_globals(&mut self, initializers: Vec<LateInitializer>) {
        self.module.types.settle();
        self.module.attributes.settle();
        let first_late = self.module.globals.len();
        let late = self.module.take_late_globals();
        if late.is_empty() {
            return;
        }
        let mut adopted: Vec<Option<GlobalId>> = vec![None; late.len()];
        let initializers: FxHashMap<_, _> = initializers.iter().map(|each| (each.global, each)).collect();
        for stored in self.bodies.iter_mut().flatten() {
            let pool = &mut stored.function.constants;
            for handle in pool.handles() {
                let Some(id) = pool.as_global(handle).filter(|id| id.0 as usize >= first_late) else { continue };
                let new = *adopted[id.0 as usize - first_late].get_or_insert_with(|| {
                    let (mut global, name) = late[id.0 as usize - first_late].clone();
                    global.name = self.module.add_text(&name);
                    if let (GlobalKind::Variable(variable), Some(initializer)) =
                        (&mut global.kind, initializers.get(&id))
                    {
                        variable.initializer =
                            Some(to_module(&mut self.module.constants, &initializer.pool, initializer.root));
                    }
                    let new = self.module.add_global(global, Type::PTR);
                    self.index.names.extend((!name.is_empty()).then_some((name, new)));
                    new
                });
                pool.replace(handle, Type::PTR, Constant::Global(new));
            }
        }
        self.bodies.resize_with(self.module.globals.len(), || None);
    }

    /// What a constant of a function's is in the module's pool, where any function can use it.
    pub fn share_constant(&mut self, function: GlobalId, constant: Const) -> Const {
        let stored = self.bodies[function.0 as usize].as_ref().expect("the function has its body");
        to_module(&mut self.module.constants, &stored.function.constants, constant)
    }
}

impl Index {
    pub fn has_known_definition(&self, module: &Module, id: GlobalId) -> bool {
        use Linkage::*;
        let global = &module[id];
        let is_interposable = matches!(global.linkage, LinkOnceAny | WeakAny | ExternWeak | Common | Appending)
            || (self.has_semantic_interposition && !global.dso_local);
        !global.is_declaration()
            && !is_interposable
            && !global.as_variable().is_some_and(|it| it.externally_initialized)
    }
}

fn to_module(module: &mut ConstPool, local: &ConstPool, constant: Const) -> Const {
    if !constant.is_local() {
        return constant;
    }
    let value = local.get(constant);
    let operands: SmallVec<[Const; 8]> =
        value.operands().iter().map(|&operand| to_module(module, local, operand)).collect();
    module.push(local.ty(constant), value.with_operands(&operands))
}

/// Copies a function's own constant into another function's pool.
pub(super) fn copy_local(from: Constants<'_>, constant: Const, to: &mut ConstPool) -> Const {
    if !constant.is_local() {
        return constant;
    }
    let value = from.get(constant);
    let operands: SmallVec<[Const; 8]> =
        value.operands().iter().map(|&operand| copy_local(from, operand, to)).collect();
    to.push(from.ty(constant), value.with_operands(&operands))
}

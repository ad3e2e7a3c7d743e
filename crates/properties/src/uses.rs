//! `Uses`, the one property that depends on the rest of the module.
//!
//! LLVM keeps one object for equal constants, so a function named inside a constant is used once however often that
//! constant appears. Ours are not interned; a 128-bit digest of a constant's structure stands for its identity.

use std::collections::hash_map::Entry;

use limpid_ir::{Const, ConstPool, Constant, Constants, GlobalId, GlobalKind, Inst, Module, Scope, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// One place that names a function with a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mention {
    function: GlobalId,
    /// The digest of the constant that it is in, and which operand of that it is. `None` for any other user.
    within: Option<(u128, usize)>,
}

/// How many times each function is used.
#[derive(Default)]
pub(crate) struct UseCounts {
    by_global: cranelift_entity::SecondaryMap<GlobalId, u32>,
    /// How many times each mention inside a constant has been added.
    repeats: FxHashMap<Mention, u32>,
}

impl UseCounts {
    /// The uses outside function bodies.
    pub fn of_tables(module: &Module) -> UseCounts {
        let mut counts = UseCounts::default();
        let mut finder = Finder::new(Constants::of_module(module));
        finder.in_pool(&module.constants, &mut |mention| counts.add(mention));
        for global in module.globals.values() {
            let operands = match &global.kind {
                GlobalKind::Function(decl) => [decl.personality, decl.prefix, decl.prologue],
                GlobalKind::Variable(variable) => [variable.initializer, None, None],
                &GlobalKind::Alias(target) | &GlobalKind::IFunc(target) => [Some(target), None, None],
            };
            operands
                .into_iter()
                .flatten()
                .filter_map(|operand| finder.direct(operand))
                .for_each(|each| counts.add(each));
        }
        counts
    }

    #[inline]
    pub fn add(&mut self, mention: Mention) {
        let is_new = mention.within.is_none() || *self.repeats.entry(mention).and_modify(|n| *n += 1).or_insert(1) == 1;
        self.by_global[mention.function] += u32::from(is_new);
    }

    pub fn remove(&mut self, mention: Mention) {
        if let Entry::Occupied(mut repeats) = self.repeats.entry(mention) {
            *repeats.get_mut() -= 1;
            if *repeats.get() > 0 {
                return;
            }
            repeats.remove();
        }
        self.by_global[mention.function] -= 1;
    }

    pub fn property(&self, module: &Module, function: GlobalId) -> u32 {
        self.by_global[function] + u32::from(!module[function].linkage.is_local())
    }
}

/// Finds mentions among the constants of one function, or of the module.
pub(crate) struct Finder<'a> {
    constants: Constants<'a>,
    digests: FxHashMap<Const, u128>,
}

impl<'a> Finder<'a> {
    pub fn new(constants: Constants<'a>) -> Self {
        Finder { constants, digests: FxHashMap::default() }
    }

    #[inline]
    fn definition(&self, global: GlobalId) -> Option<GlobalId> {
        self.constants.module[global].as_function().is_some_and(|decl| decl.has_body).then_some(global)
    }

    /// The mention that an operand is, if it is a function's address.
    #[inline]
    pub fn direct(&self, operand: Const) -> Option<Mention> {
        self.of_global(self.constants.as_global(operand)?)
    }

    #[inline]
    pub fn of_global(&self, global: GlobalId) -> Option<Mention> {
        Some(Mention { function: self.definition(global)?, within: None })
    }

    /// The mentions inside each constant of a pool. A reader pools only constants that something holds.
    pub fn in_pool(&mut self, pool: &ConstPool, found: &mut impl FnMut(Mention)) {
        for constant in pool.handles().filter(|&each| pool.as_int(each).is_none() && pool.as_global(each).is_none()) {
            self.among_operands(constant, found);
        }
    }

    /// The mentions inside one constant, at any depth.
    pub fn inside(&mut self, root: Const, found: &mut impl FnMut(Mention)) {
        let mut seen = FxHashSet::default();
        let mut work = smallvec::SmallVec::<[Const; 8]>::from_slice(&[root]);
        // Those of the module are counted for good already.
        while let Some(constant) = work.pop() {
            if constant.is_local() {
                self.among_operands(constant, found);
                work.extend(self.constants.get(constant).operands().iter().copied().filter(|&each| seen.insert(each)));
            }
        }
    }

    #[inline]
    fn among_operands(&mut self, constant: Const, found: &mut impl FnMut(Mention)) {
        let constants = self.constants;
        let value = self.constants.get(constant);
        let wrapped = if let Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global) = value {
            Some(global)
        } else {
            None
        };
        for (slot, global) in
            value.operands().iter().map(|&each| constants.as_global(each)).chain([wrapped]).enumerate()
        {
            if let Some(function) = global.and_then(|global| self.definition(global)) {
                found(Mention { function, within: Some((self.digest(constant), slot)) });
            }
        }
    }

    /// Recursion is bounded by the limit on the nesting of constants.
    fn digest(&mut self, constant: Const) -> u128 {
        if let Some(&known) = self.digests.get(&constant) {
            return known;
        }
        let value = self.constants.get(constant);
        let mut bytes = self.constants.ty(constant).0.to_le_bytes().to_vec();
        let (tag, words) = match value {
            Constant::Int(bits) | Constant::Float(bits) => (0, [bits, 0]),
            Constant::WideFloat(bits) => (0, [bits as u64, (bits >> 64) as u64]),
            Constant::Undef => (1, [0, 0]),
            Constant::Poison => (2, [0, 0]),
            Constant::Global(global) => (3, [global.0.into(), 0]),
            Constant::DsoLocalEquivalent(global) => (4, [global.0.into(), 0]),
            Constant::NoCfi(global) => (5, [global.0.into(), 0]),
            Constant::BlockAddress(function, block) => (6, [function.0.into(), block.0.into()]),
            Constant::Expr(expr) => (
                7,
                [
                    (expr.opcode as u64) << 40 | u64::from(expr.detail) << 32 | u64::from(expr.flags.bits()),
                    expr.source_type.0.into(),
                ],
            ),
            // The type and what follows tell the rest apart.
            _ => (8, [0, 0]),
        };
        bytes.push(tag);
        bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        match value {
            Constant::WideInt(words) => bytes.extend(words.iter().flat_map(|word| word.to_le_bytes())),
            Constant::Data(data) => bytes.extend_from_slice(data),
            _ => value.operands().iter().for_each(|&operand| bytes.extend(self.digest(operand).to_le_bytes())),
        }
        *self.digests.entry(constant).or_insert(xxhash_rust::xxh3::xxh3_128(&bytes))
    }
}

/// Visits the constants among an instruction's operands and the inputs of its bundles.
#[inline]
pub(crate) fn constant_operands(scope: Scope<'_>, inst: Inst, mut visit: impl FnMut(Const)) {
    let function = scope.function;
    let mut each_of =
        |operands: &[Value]| operands.iter().filter_map(|operand| operand.as_const()).for_each(&mut visit);
    each_of(function.operands(inst));
    function.bundles_of(inst).iter().for_each(|bundle| each_of(&function.operand_pool[bundle.operands.range()]));
}

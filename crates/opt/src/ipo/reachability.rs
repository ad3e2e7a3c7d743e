//! Which globals the module's exported names lead to, and the passes that remove the rest.

use limpid_ir::metadata::kinds;
use limpid_ir::{Const, Constants, GlobalId, GlobalKind, Linkage, Module, Scope};
use limpid_observe::{Counter, Observer};
use smallvec::SmallVec;

use super::Unit;
use crate::body::Stored;

/// Visits each global that a constant names.
pub fn for_each_global(constants: Constants<'_>, constant: Const, visit: &mut impl FnMut(GlobalId)) {
    if let Some(global) = constants.as_global(constant) {
        return visit(global);
    }
    let value = constants.get(constant);
    value.global().into_iter().for_each(&mut *visit);
    value.operands().iter().for_each(|&operand| for_each_global(constants, operand, visit));
}

/// Visits each global that a body names, with repeats.
pub fn for_each_reference(module: &Module, stored: &Stored, mut visit: impl FnMut(GlobalId)) {
    let function = &stored.function;
    let constants = Scope::new(module, function).constants();
    let operands = function.operand_pool.iter().chain(&function.debug.values);
    for constant in operands.filter_map(|operand| operand.as_const()).chain(stored.personality) {
        match constants.as_global(constant) {
            Some(global) => visit(global),
            None if constants.as_int(constant).is_none() => for_each_global(constants, constant, &mut visit),
            None => {}
        }
    }
}

/// Whether a global must stay even if the module does not name it.
fn is_root(module: &Module, id: GlobalId) -> bool {
    use Linkage::*;
    !module[id].is_declaration()
        && !matches!(module[id].linkage, Internal | Private | LinkOnceAny | LinkOnceOdr | AvailableExternally)
}

pub struct Reachability {
    is_reached: Vec<bool>,
    /// By constant of the module: whether its operands have been followed.
    is_followed: Vec<bool>,
    /// By comdat. The linker keeps or drops its members together.
    members: Vec<SmallVec<[GlobalId; 4]>>,
    /// The functions that have been reached, and whose bodies the caller has yet to follow.
    pub pending: Vec<GlobalId>,
}

impl Reachability {
    pub fn from_roots(module: &Module) -> Reachability {
        let mut members = vec![SmallVec::new(); module.comdats.len()];
        for (id, global) in &module.globals {
            global.comdat.into_iter().for_each(|comdat| members[comdat.0 as usize].push(id));
        }
        let (is_reached, is_followed) = (vec![false; module.globals.len()], vec![false; module.constants.len()]);
        let mut reachability = Reachability { is_reached, is_followed, members, pending: Vec::new() };
        module.globals.keys().filter(|&id| is_root(module, id)).for_each(|id| reachability.mark(module, id));
        reachability
    }

    pub fn of_unit(unit: &Unit<'_>) -> Reachability {
        let mut reachability = Reachability::from_roots(unit.module);
        while let Some(function) = reachability.pending.pop() {
            let stored = unit.bodies[function.0 as usize].as_ref().expect("what is reachable has been decoded");
            for_each_reference(unit.module, stored, |global| reachability.mark(unit.module, global));
        }
        reachability
    }

    pub fn is_reached(&self, global: GlobalId) -> bool {
        self.is_reached[global.0 as usize]
    }

    /// Marks a global and all that it leads to, but not through bodies.
    #[inline]
    pub fn mark(&mut self, module: &Module, global: GlobalId) {
        if self.is_reached.get(global.0 as usize) == Some(&false) {
            self.follow(module, global);
        }
    }

    fn follow(&mut self, module: &Module, first: GlobalId) {
        let (mut globals, mut constants) =
            (SmallVec::<[GlobalId; 8]>::from_elem(first, 1), SmallVec::<[Const; 8]>::new());
        while let Some(id) = globals.pop() {
            if std::mem::replace(&mut self.is_reached[id.0 as usize], true) {
                continue;
            }
            match &module[id].kind {
                GlobalKind::Function(decl) => {
                    self.pending.extend(decl.has_body.then_some(id));
                    constants.extend([decl.personality, decl.prefix, decl.prologue].into_iter().flatten());
                }
                GlobalKind::Variable(variable) => {
                    let associated =
                        module.attachments_of(id).filter(|attachment| attachment.kind == kinds::ASSOCIATED);
                    constants.extend(associated.filter_map(|it| module.metadata.node(it.node).element(0)?.as_value()));
                    constants.extend(variable.initializer);
                }
                GlobalKind::Alias(target) | GlobalKind::IFunc(target) => constants.push(*target),
            }
            if let Some(comdat) = module[id].comdat {
                globals.extend(self.members[comdat.0 as usize].drain(..));
            }
            while let Some(constant) = constants.pop() {
                if !std::mem::replace(&mut self.is_followed[constant.position()], true) {
                    let value = module.constants.get(constant);
                    globals.extend(value.global());
                    constants.extend_from_slice(value.operands());
                }
            }
        }
    }
}

/// `globaldce`.
pub fn remove_unreached(unit: &mut Unit<'_>, observer: &mut Observer) {
    let reachability = Reachability::of_unit(unit);
    unit.drops_declarations = true;
    for id in unit.module.globals.keys() {
        if !reachability.is_reached(id) && !unit.module[id].is_declaration() {
            let is_function = unit.module[id].as_function().is_some();
            observer.count(if is_function { Counter::NumFunctionsRemoved } else { Counter::NumVariables });
            unit.remove(id);
        }
    }
}

/// `elim-avail-extern`: definitions that served only the optimizer become declarations.
pub fn drop_available_externally(unit: &mut Unit<'_>, _: &mut Observer) {
    for id in unit.module.globals.keys() {
        if unit.module[id].linkage == Linkage::AvailableExternally {
            unit.drop_definition(id);
        }
    }
}

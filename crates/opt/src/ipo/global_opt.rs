//! `globalopt`: an internal variable that nothing writes becomes constant, and one that nothing reads loses its stores.
//! Alias analysis learns which ones no pointer but their name leads to.

use limpid_ir::{
    Constant, Function, GlobalId, GlobalKind, Inst, InstData, Intrinsic, Module, Opcode, Scope, Span, Type,
    UnnamedAddr, Value,
};
use limpid_observe::{Counter, Observer};

use super::Unit;
use super::reachability::{for_each_global, for_each_reference};

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Usage: u8 {
        const READ = 1;
        const WRITTEN = 2;
        /// Its address goes where it is not followed.
        const ESCAPED = 4;
        /// A pointer is stored in it, which a leak checker may need to find.
        const HOLDS_POINTERS = 8;
    }
}

fn is_candidate(module: &Module, id: GlobalId) -> bool {
    let global = &module[id];
    global.linkage.is_local()
        && global.section.is_empty()
        && global.comdat.is_none()
        && global
            .as_variable()
            .is_some_and(|it| !it.is_constant && !it.externally_initialized && it.initializer.is_some())
}

/// Follows pointers into variables through one function, in which each definition comes before its uses.
struct Tracer<'a> {
    scope: Scope<'a>,
    /// By instruction.
    origins: Vec<Option<GlobalId>>,
}

impl<'a> Tracer<'a> {
    fn new(scope: Scope<'a>) -> Tracer<'a> {
        let mut tracer = Tracer { scope, origins: vec![None; scope.function.insts.len()] };
        for inst in scope.function.body().filter(|&inst| scope.function[inst].opcode == Opcode::GetElementPtr) {
            let is_scalar = scope.function[inst].ty == Type::PTR;
            tracer.origins[inst.0 as usize] = tracer.origin(scope.function.operands(inst)[0]).filter(|_| is_scalar);
        }
        tracer
    }

    fn origin(&self, value: Value) -> Option<GlobalId> {
        match (value.as_inst(), value.as_const().map(|constant| self.scope.constant(constant))) {
            (Some(inst), _) => self.origins[inst.0 as usize],
            (_, Some(Constant::Expr(expr))) if expr.opcode == Opcode::GetElementPtr => {
                // An index could be made of another variable's address.
                let has_plain_indices = expr.operands[1..].iter().all(|&it| self.scope.as_int(it.into()).is_some());
                self.scope.as_global(expr.operands[0].into()).filter(|_| has_plain_indices)
            }
            (_, Some(Constant::Global(global))) => Some(global),
            _ => None,
        }
    }

    /// What an instruction does with the pointer that is its operand `index`.
    fn usage(&self, inst: Inst, index: usize) -> Usage {
        let (data, operands) = (&self.scope.function[inst], self.scope.function.operands(inst));
        let intrinsic = || {
            self.scope
                .call(inst)
                .intrinsic()
                .filter(|_| operands.get(4).is_some_and(|&it| self.scope.as_int(it) == Some(0)))
        };
        match (data.opcode, index) {
            (Opcode::GetElementPtr, 0) if data.ty == Type::PTR => Usage::empty(),
            (Opcode::Load, 0) if data.is_simple_access() => Usage::READ,
            (Opcode::Store, 1) if data.is_simple_access() => {
                let is_number = matches!(
                    self.scope.types().kind(self.scope.ty(operands[0])),
                    limpid_ir::TypeKind::Int(..=32) | limpid_ir::TypeKind::Float(_)
                );
                if is_number || operands[0].as_const().is_some() {
                    Usage::WRITTEN
                } else {
                    Usage::WRITTEN | Usage::HOLDS_POINTERS
                }
            }
            (Opcode::Call, 2) if matches!(intrinsic(), Some(Intrinsic::Memcpy | Intrinsic::Memmove)) => Usage::READ,
            (Opcode::Call, 1)
                if matches!(intrinsic(), Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset)) =>
            {
                Usage::WRITTEN | Usage::HOLDS_POINTERS
            }
            _ => Usage::ESCAPED,
        }
    }

    fn note(&self, usages: &mut [Usage]) {
        let function = self.scope.function;
        for inst in function.body() {
            for (index, &operand) in function.operands(inst).iter().enumerate() {
                match (self.origin(operand), operand.as_const()) {
                    (Some(global), _) => usages[global.0 as usize] |= self.usage(inst, index),
                    (None, Some(constant)) => {
                        for_each_global(self.scope.constants(), constant, &mut |global| {
                            usages[global.0 as usize] |= Usage::ESCAPED
                        });
                    }
                    _ => {}
                }
            }
        }
    }
}

pub fn run(unit: &mut Unit<'_>, observer: &mut Observer) {
    let module = &*unit.module;
    let is_wanted: Vec<bool> = module.globals.keys().map(|id| is_candidate(module, id)).collect();
    if !is_wanted.contains(&true) {
        return;
    }
    let mut usages = vec![Usage::empty(); is_wanted.len()];
    unit.for_each_named_outside_bodies(|global| usages[global.0 as usize] |= Usage::ESCAPED);
    let mut users = Vec::new();
    for (id, stored) in unit.stored() {
        let (mut is_user, is_followed) = (false, stored.is_canonical && stored.function.bundles.is_empty());
        for_each_reference(module, stored, |global| {
            is_user |= is_wanted[global.0 as usize];
            usages[global.0 as usize] |= if is_followed { Usage::empty() } else { Usage::ESCAPED };
        });
        if is_user && is_followed {
            Tracer::new(Scope::new(module, &stored.function)).note(&mut usages);
            users.push(id);
        }
    }
    let is_only_named = |(&is_wanted, usage): (&bool, &Usage)| is_wanted && !usage.contains(Usage::ESCAPED);
    unit.index.is_only_named = is_wanted.iter().zip(&usages).map(is_only_named).collect();
    let is_unread = |id: GlobalId| is_wanted[id.0 as usize] && usages[id.0 as usize] == Usage::WRITTEN;
    for id in users {
        let stored = unit.bodies[id.0 as usize].as_mut().expect("it had a body");
        let (tracer, function) = (Tracer::new(Scope::new(unit.module, &stored.function)), &stored.function);
        let is_dead = |&inst: &Inst| {
            function[inst].opcode == Opcode::Store && tracer.origin(function.operands(inst)[1]).is_some_and(is_unread)
        };
        let dead: Vec<Inst> = function.body().filter(is_dead).collect();
        stored.novelty.clear();
        dead.iter().for_each(|&store| neutralize(&mut stored.function, store));
        stored.function.attachments.retain(|attachment| dead.binary_search(&attachment.inst).is_err());
    }
    for id in unit.module.globals.keys().filter(|id| is_wanted[id.0 as usize]) {
        observer.add(Counter::NumDeleted, is_unread(id).into());
        let global = &mut unit.module.globals[id];
        if let (GlobalKind::Variable(variable), Usage::READ) = (&mut global.kind, usages[id.0 as usize]) {
            variable.is_constant = true;
            global.unnamed_addr = UnnamedAddr::Global;
            observer.count(Counter::NumMarked);
        }
    }
}

/// Makes a store an unused instruction, which the next pass over the function removes.
fn neutralize(function: &mut Function, store: Inst) {
    let operand = function.constants.push(Type::I1, Constant::Int(0));
    let Span { start, .. } = function[store].operands;
    function.operand_pool[start as usize..][..2].fill(operand.into());
    function.insts[store.0 as usize] = InstData::new(Opcode::Freeze, Type::I1);
    function.insts[store.0 as usize].operands = Span { start, len: 1 };
}

//! Reports what each virtual register holds. Selection knows the IR's own values; the rest is read off SSA form here.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use limpid_ir::{Inst, print};
use limpid_mc::Opcode;
use limpid_mir::{MInst, MachineFunction, Operand, Reg, RegOrigin};
use limpid_observe::events::registers::{RegisterValue, RegisterValues, Role};

use crate::passes::Context;

/// The registers of SSA form, until the coalescer has merged them.
pub struct SsaValues {
    values: Vec<RegisterValue>,
    /// For each of them: whether it is a `PHI`, and over how many instructions it is named.
    prominence: Vec<(bool, usize)>,
}

fn all_insts(function: &MachineFunction) -> impl Iterator<Item = MInst> {
    function.layout.iter().flat_map(|&block| function.insts(block))
}

impl SsaValues {
    #[cold]
    pub fn of(cx: &mut Context) -> SsaValues {
        let mut definitions = vec![None; cx.function.reg_count()];
        let mut spans = vec![(usize::MAX, 0); cx.function.reg_count()];
        for (position, inst) in all_insts(cx.function).enumerate() {
            let mut note = |reg: Reg| {
                if reg.is_virtual() {
                    spans[reg.index()] = (spans[reg.index()].0.min(position), position);
                }
            };
            for operand in cx.function.operands(inst) {
                operand.for_each_use(&mut note);
                if let Some(reg) = operand.def().filter(|reg| reg.is_virtual()) {
                    note(reg);
                    definitions[reg.index()] = Some(inst);
                }
            }
        }
        follow_moves(cx.function, &definitions);
        let defined = definitions.iter().enumerate().filter_map(|(index, inst)| Some((index, (*inst)?)));
        let describe = |(index, definition): (usize, MInst)| {
            let (role, inst) = classify(cx.function, &definitions, Reg::from_index(index), definition);
            let data = cx.function[Reg::from_index(index)];
            let value = RegisterValue {
                register: index as u32,
                class: format!("{}{}", cx.function.registers().bank(data.bank).name, 8 * u32::from(data.size)),
                role,
                inst: inst.map(|inst| (inst.0, print::ty(cx.scope.types(), cx.scope.function[inst].ty))),
                definition: cx.with_printer(|printer| printer.inst(definition)),
            };
            (value, (cx.function[definition].opcode == Opcode::PHI, spans[index].1 - spans[index].0))
        };
        let (values, prominence) = defined.map(describe).unzip();
        SsaValues { values, prominence }
    }

    /// `name` gives the register that stands for one after coalescing.
    #[cold]
    pub fn report(self, cx: &mut Context, name: impl Fn(Reg) -> Reg) {
        let SsaValues { values, prominence } = self;
        let mut order = Vec::from_iter(0..values.len());
        order.sort_by_key(|&at| (values[at].role, Reverse(prominence[at])));
        let mut webs: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for register in order.into_iter().map(|at| values[at].register) {
            webs.entry(name(Reg::from_index(register as usize)).index() as u32).or_default().push(register);
        }
        // The registers that the coalescer adds are all ends of copies.
        for (to, from) in all_insts(cx.function).filter_map(|inst| cx.function.as_copy(inst)) {
            for (new, old) in [(to, from), (from, to)] {
                if new.is_virtual()
                    && old.is_virtual()
                    && !webs.contains_key(&(new.index() as u32))
                    && let Some(&first) = webs.get(&(old.index() as u32)).and_then(|members| members.first())
                {
                    webs.insert(new.index() as u32, vec![first]);
                }
            }
        }
        let webs = webs.into_iter().filter(|(name, members)| *members != [*name]).collect();
        cx.observer.emit(RegisterValues { values, webs });
    }
}

/// Both ends of a `COPY` hold the same, and what a `PHI` takes in is its value.
fn follow_moves(function: &mut MachineFunction, definitions: &[Option<MInst>]) {
    let insts = Vec::from_iter(all_insts(function));
    for &inst in insts.iter().chain(insts.iter().rev()) {
        let opcode = function[inst].opcode;
        if !matches!(opcode, Opcode::COPY | Opcode::PHI) || !function.reg_at(inst, 0).is_virtual() {
            continue;
        }
        let to = function.reg_at(inst, 0);
        for at in 1..function.operands(inst).len() {
            let Operand::Use(from) = function.operands(inst)[at] else { continue };
            if !from.is_virtual() || function[from].bank != function[to].bank {
                continue;
            }
            let is_constant = definitions[from.index()].is_some_and(|it| function.is_rematerializable(it));
            match (function.reg_origins.of(to), function.reg_origins.of(from)) {
                (None, Some(origin)) if opcode == Opcode::COPY => function.reg_origins.claim(to, origin),
                (Some(origin), None) if !is_constant => function.reg_origins.claim(from, origin),
                _ => {}
            }
        }
    }
}

fn classify(
    function: &MachineFunction,
    definitions: &[Option<MInst>],
    reg: Reg,
    definition: MInst,
) -> (Role, Option<Inst>) {
    let source = function.as_copy(definition).map(|(_, from)| from).filter(|from| from.is_virtual());
    let made_by = source.and_then(|from| definitions[from.index()]).unwrap_or(definition);
    match function.reg_origins.of(reg) {
        Some(RegOrigin::Value(inst)) => (Role::Value, Some(inst)),
        Some(RegOrigin::Part(inst)) => (Role::Part, Some(inst)),
        Some(RegOrigin::Induction(phi)) => (Role::Induction, Some(phi)),
        None if function.is_rematerializable(made_by) => (Role::Constant, None),
        None => (Role::Temporary, function[definition].origin.expand()),
    }
}

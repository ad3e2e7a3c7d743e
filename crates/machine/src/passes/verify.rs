//! The machine verifier, which `-verify-machineinstrs` runs after every pass.

use limpid_ir::analysis::{Cfg, Dominators};
use limpid_mc::{InstrFlags, Opcode, RegClass, Role};
use limpid_mir::{MBlock, MInst, MachineFunction, Operand, Reg};
use limpid_target::Error;

use super::Context;

/// What a function looks like after a pass. Each form follows the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Ssa,
    /// No `PHI`s, and tied operands agree.
    TwoAddress,
    /// No virtual registers.
    Allocated,
    /// No frame objects.
    Framed,
    /// Blocks may fall through.
    Final,
}

type Fault = (Option<MInst>, &'static str);

pub fn verify(cx: &Context, form: Form, pass: &str) -> Result<(), Error> {
    let function = &*cx.function;
    let (mut cfg, mut dominators) = (Cfg::default(), Dominators::default());
    let is_ssa = form == Form::Ssa && !cx.traits.has_asm_goto;
    if is_ssa {
        cfg.compute(function.blocks.len(), |block, out| {
            out.extend(function.successors(MBlock::from_u32(block)).map(MBlock::as_u32));
        });
        dominators.compute(&cfg);
    }
    let mut definitions = vec![None; if is_ssa { function.reg_count() } else { 0 }];
    let report = |block: MBlock, (inst, problem): Fault| {
        let text = inst.map(|inst| cx.with_printer(|printer| format!(": {}", printer.inst(inst)))).unwrap_or_default();
        Error::internal(format!("bad machine code after {pass}, in {block}: {problem}{text}"))
    };
    for &block in &function.layout {
        check_block(cx, block, form).map_err(|fault| report(block, fault))?;
        for (place, inst) in function.insts(block).enumerate() {
            check_operands(cx, inst, form).map_err(|problem| report(block, (Some(inst), problem)))?;
            for reg in function.operands(inst).iter().filter_map(Operand::def).filter(|reg| is_ssa && reg.is_virtual())
            {
                if definitions[reg.index()].replace((block, place)).is_some() {
                    return Err(report(block, (Some(inst), "a register is defined twice")));
                }
            }
        }
    }
    for &block in function.layout.iter().filter(|_| is_ssa) {
        check_dominance(function, &cfg, &dominators, &definitions, block).map_err(|fault| report(block, fault))?;
    }
    Ok(())
}

fn check_block(cx: &Context, block: MBlock, form: Form) -> Result<(), Fault> {
    let function = &*cx.function;
    let (mut in_phis, mut in_terminators, mut has_flags) = (form == Form::Ssa, false, function[block].inherits_flags);
    let mut named = Vec::new();
    for inst in function.insts(block) {
        let (data, fault) = (&function[inst], |problem| Err((Some(inst), problem)));
        in_phis &= data.opcode == Opcode::PHI;
        if data.opcode == Opcode::PHI && !in_phis {
            return fault("a PHI is out of place");
        }
        if std::mem::replace(&mut in_terminators, data.is_terminator()) && !data.is_terminator() {
            return fault("an instruction follows a terminator");
        }
        if data.is(InstrFlags::READS_FLAGS) && !has_flags && !data.is(InstrFlags::SIDE_EFFECTS) {
            return fault("nothing has set the flags");
        }
        has_flags = (has_flags || data.is(InstrFlags::WRITES_FLAGS)) && !data.is(InstrFlags::CALL);
        for operand in function.operands(inst).iter().filter(|_| !in_phis) {
            if let Operand::Block(to) | Operand::Unwind(to) = *operand {
                named.push(to);
            }
        }
    }
    named.extend(function[block].jump_table.iter().flat_map(|&table| &function.jump_tables[table as usize]));
    let mut successors: Vec<_> = function.successors(block).collect();
    successors.sort_unstable();
    named.sort_unstable();
    named.dedup();
    if named.iter().any(|to| successors.binary_search(to).is_err()) {
        return Err((function.last(block), "a branch goes to a block that is no successor"));
    }
    if form == Form::Final || function.ends_in_computed_goto(block) {
        return Ok(());
    }
    if named != successors && function[block].jump_table.is_none() {
        return Err((function.last(block), "no branch goes to one of the successors"));
    }
    let is_closed = function.last(block).is_some_and(|last| function[last].is(InstrFlags::BARRIER));
    if !is_closed && !successors.is_empty() { Err((function.last(block), "the block falls through")) } else { Ok(()) }
}

fn check_operands(cx: &Context, inst: MInst, form: Form) -> Result<(), &'static str> {
    let (function, registers) = (&*cx.function, cx.target.registers());
    let (operands, desc) = (function.operands(inst), function.desc(inst));
    let class =
        |reg: Reg| reg.as_physical().map_or_else(|| function[reg].class, |register| registers.class_of(register));
    if operands.len() < desc.operands.len() {
        return Err("operands are missing");
    }
    for (role, operand) in desc.operands.iter().zip(operands) {
        let fits = match (*role, *operand) {
            (Role::Def(wanted), Operand::Def(reg))
            | (Role::EarlyDef(wanted), Operand::EarlyDef(reg))
            | (Role::Use(wanted), Operand::Use(reg))
            | (Role::Tied(wanted), Operand::Tied(reg, _)) => class(reg) == wanted,
            (Role::Mem, Operand::Mem(address)) => address.base_register().is_none_or(|reg| class(reg) == RegClass::Int),
            (Role::Imm, Operand::Imm(_) | Operand::Symbol(..)) => true,
            (Role::Target, Operand::Block(_) | Operand::Symbol(..)) => true,
            _ => false,
        };
        if !fits {
            return Err("an operand does not suit the opcode");
        }
    }
    if matches!(function[inst].opcode, Opcode::COPY | Opcode::PHI) {
        let wanted = class(function.reg_at(inst, 0));
        if operands.iter().filter_map(Operand::reg).any(|reg| class(reg) != wanted) {
            return Err("registers of different classes are copied");
        }
    }
    for operand in operands {
        let mut has_virtual = operand.def().is_some_and(Reg::is_virtual);
        operand.for_each_use(|reg| has_virtual |= reg.is_virtual());
        match *operand {
            _ if has_virtual && form >= Form::Allocated => return Err("a virtual register is left"),
            Operand::Tied(reg, def) if form > Form::Ssa && operands[usize::from(def)].def() != Some(reg) => {
                return Err("tied operands differ");
            }
            _ => {}
        }
    }
    Ok(())
}

fn check_dominance(
    function: &MachineFunction,
    cfg: &Cfg,
    dominators: &Dominators,
    definitions: &[Option<(MBlock, usize)>],
    block: MBlock,
) -> Result<(), Fault> {
    for (place, inst) in function.insts(block).enumerate() {
        let operands = function.operands(inst);
        let is_phi = function[inst].opcode == Opcode::PHI;
        if is_phi && operands.len() / 2 != cfg.predecessors(block.as_u32()).len() {
            return Err((Some(inst), "a PHI's inputs do not match the predecessors"));
        }
        for (at, operand) in operands.iter().enumerate() {
            let from = operands.get(at + 1).and_then(Operand::block).filter(|_| is_phi);
            let (user, place) = from.map_or((block, place), |from| (from, usize::MAX));
            let mut is_defined = true;
            operand.for_each_use(|reg| {
                is_defined &= !reg.is_virtual()
                    || definitions[reg.index()].is_some_and(|(home, defined_at)| match home == user {
                        true => defined_at < place,
                        false => dominators.dominates(home.as_u32(), user.as_u32()),
                    });
            });
            if !is_defined {
                return Err((Some(inst), "a use is not dominated by its definition"));
            }
        }
    }
    Ok(())
}

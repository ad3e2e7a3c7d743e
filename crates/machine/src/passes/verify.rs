//! The machine verifier, which `-verify-machineinstrs` runs after every pass.

use limpid_ir::analysis::{Cfg, Dominators};
use limpid_mc::{InstrFlags, Opcode, Role};
use limpid_mir::{Address, Base, MBlock, MInst, MachineFunction, Operand, Reg};
use limpid_target::Error;

use super::Context;

/// What a function looks like after a pass. Each form follows the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

fn report(cx: &Context, pass: &str, block: MBlock, (inst, problem): Fault) -> Error {
    let text = inst.map(|inst| cx.with_printer(|printer| format!(": {}", printer.inst(inst)))).unwrap_or_default();
    Error::internal(format!("bad machine code after {pass}, in {block}: {problem}{text}"))
}

/// Checks each instruction by itself, which is all that holds of selection's own output.
pub fn verify_operands(cx: &Context, form: Form, pass: &str) -> Result<(), Error> {
    for &block in &cx.function.layout {
        for inst in cx.function.insts(block) {
            let checked = check_operands(cx.function, inst, form);
            checked.map_err(|problem| report(cx, pass, block, (Some(inst), problem)))?;
        }
    }
    Ok(())
}

pub fn verify(cx: &Context, form: Form, pass: &str) -> Result<(), Error> {
    let function = &*cx.function;
    let mut cfg = Cfg::default();
    let mut dominators = Dominators::default();
    let is_ssa = form == Form::Ssa && !cx.info.has_asm_goto;
    if is_ssa {
        cfg.compute(function.blocks.len(), |block, out| {
            out.extend(function.successors(MBlock::from_u32(block)).map(MBlock::as_u32));
        });
        dominators.compute(&cfg);
    }
    let mut definitions = vec![None; if is_ssa { function.reg_count() } else { 0 }];
    let report = |block, fault| report(cx, pass, block, fault);
    verify_operands(cx, form, pass)?;
    for &block in &function.layout {
        check_block(cx, block, form).map_err(|fault| report(block, fault))?;
        for (place, inst) in function.insts(block).enumerate() {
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
    let mut in_phis = form == Form::Ssa;
    let mut in_terminators = false;
    let mut has_flags = function[block].inherits_flags;
    let mut named = Vec::new();
    for inst in function.insts(block) {
        let data = &function[inst];
        let fault = |problem| Err((Some(inst), problem));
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

/// Whether a generic opcode has the operands that [`Opcode`] lists for it.
fn has_generic_shape(function: &MachineFunction, inst: MInst) -> bool {
    use Operand::{Block, Def, Frame, Imm, Mem, Use};
    match (function[inst].opcode, function.operands(inst)) {
        (Opcode::PHI, [Def(result), inputs @ ..]) => {
            result.is_virtual() && inputs.chunks(2).all(|pair| matches!(pair, [Use(reg), Block(_)] if reg.is_virtual()))
        }
        (Opcode::INLINEASM, operands) => function
            .assembly(inst)
            .is_some_and(|asm| asm.arguments.iter().all(|argument| usize::from(argument.operand) + 1 < operands.len())),
        (Opcode::COPY, [Def(_), Use(_)] | [Def(_), Use(_), Imm(_)])
        | (Opcode::IMPLICIT_DEF, [Def(_) | Mem(_)])
        | (Opcode::CALL_FRAME_SETUP | Opcode::CFI_INSTRUCTION, [Imm(0..)])
        | (Opcode::CALL_FRAME_DESTROY, [Imm(0..), Imm(0..)])
        | (Opcode::SWAP, [Def(_), Def(_), Use(_), Use(_), Imm(_)])
        | (Opcode::LIFETIME_START | Opcode::LIFETIME_END, [Frame(_)])
        | (Opcode::MEMBARRIER, [])
        | (Opcode::DYN_ALLOCA, [Def(_), Use(_) | Imm(_), Imm(_)] | [Def(_), Use(_) | Imm(_), Imm(_), Imm(_), Imm(_)])
        | (Opcode::STACK_SAVE, [Def(_)])
        | (Opcode::STACK_RESTORE, [Use(_)])
        | (Opcode::STACK_PROBE, [Imm(_), Imm(_), Imm(1..), Imm(_)]) => true,
        _ => false,
    }
}

fn check_operands(function: &MachineFunction, inst: MInst, form: Form) -> Result<(), &'static str> {
    let registers = function.registers();
    let operands = function.operands(inst);
    let desc = function.desc(inst);
    if operands.len() < desc.operands.len() {
        return Err("operands are missing");
    }
    let suits = |(role, operand): (&Role, &Operand)| match (*role, *operand) {
        (Role::Def(class), Operand::Def(reg))
        | (Role::EarlyDef(class), Operand::EarlyDef(reg))
        | (Role::Use(class), Operand::Use(reg))
        | (Role::Tied(class), Operand::Tied(reg, _)) => function.bank_of(reg) == Some(registers.class(class).bank),
        (Role::Mem, Operand::Mem(address)) => {
            address.base_register().is_none_or(|reg| function.bank_of(reg) == Some(registers.type_banks.integer))
        }
        (Role::Imm, Operand::Imm(_) | Operand::Symbol(..)) => true,
        (Role::Target, Operand::Block(_) | Operand::Symbol(..)) => true,
        _ => false,
    };
    let is_misshapen = function[inst].opcode.is_generic() && !has_generic_shape(function, inst);
    if is_misshapen || !desc.operands.iter().zip(operands).all(suits) {
        return Err("an operand does not suit the opcode");
    }
    if matches!(function[inst].opcode, Opcode::COPY | Opcode::PHI) {
        let wanted = function.bank_of(function.reg_at(inst, 0));
        if wanted.is_none() || operands.iter().filter_map(Operand::reg).any(|reg| function.bank_of(reg) != wanted) {
            return Err("registers of different banks are copied");
        }
    }
    for (at, operand) in operands.iter().enumerate() {
        let mut has_virtual = operand.def().is_some_and(Reg::is_virtual);
        operand.for_each_use(|reg| has_virtual |= reg.is_virtual());
        let is_forbidden = |register| !function.allowed_registers(inst, at).contains(register);
        if operand.reg().and_then(Reg::as_physical).is_some_and(is_forbidden) {
            return Err("an operand does not allow its register");
        }
        match *operand {
            _ if has_virtual && form >= Form::Allocated => return Err("a virtual register is left"),
            Operand::Mem(Address { base: Base::Frame(_), .. }) if form >= Form::Framed => {
                return Err("a frame object is left");
            }
            Operand::Tied(reg, def) => match operands.get(usize::from(def)).and_then(Operand::def) {
                None => return Err("an operand is tied to no definition"),
                Some(result) if form > Form::Ssa && result != reg => return Err("tied operands differ"),
                Some(_) => {}
            },
            Operand::Unwind(pad) if function[pad].landing_pad.is_none() => return Err("it unwinds to no landing pad"),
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

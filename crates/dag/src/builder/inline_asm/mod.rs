//! Inline assembly: chooses a location for each operand, and makes the one node that holds them all.

mod constraints;

use limpid_ir::{AttrKind, Call, Const, InstData, Opcode, Type, Value};
use limpid_target::Error;

use super::{Builder, MemOperand, Result, aggregates, memory, operations};
use crate::{
    AsmConstraint, AsmOperand, AsmRegisters, InlineAsm, MemRef, Op, StackOperand, Val, Vals, Vt, low_bits, sign_extend,
};
use constraints::{Constraint, Role};

use limpid_ir::limits::assembly::OPERANDS as MAX_OPERANDS;

/// One `$N`, before its location is chosen.
struct Wanted<'a> {
    constraint: &'a Constraint<'a>,
    /// The value itself, or its address if the constraint is indirect. A direct output and a label have none.
    argument: Option<Value>,
    /// The value's type, if a register could hold it.
    vt: Option<Vt>,
}

#[derive(Clone, Copy)]
enum Choice<'a> {
    Register(AsmRegisters, Vt),
    Tied(usize),
    Memory,
    /// In memory, from or to which the target moves it at this depth of its floating-point stack.
    Stack(Option<u8>),
    Immediate(Val),
    /// A condition of the flags, by its code, and the register that it is put in.
    Flags(&'a str, AsmRegisters, Vt),
    Label,
}

/// Where an output is once the assembly has run.
enum Outcome {
    Result(usize),
    Flag(usize),
    Memory(Val, MemRef),
}

fn wanted_operands<'a>(cx: &Builder, call: Call, ty: Type, all: &'a [Constraint]) -> Result<Vec<Wanted<'a>>> {
    let mismatch = || Error::invalid("the inline assembly's constraints do not match its type");
    let mut arguments = call.args().iter().copied().enumerate();
    let mut results = 0;
    let mut wanted = Vec::new();
    for constraint in all.iter().filter(|constraint| constraint.role != Role::Clobber) {
        let (argument, ty) = match constraint.role {
            Role::Label => (None, Some(Type::PTR)),
            Role::Output if !constraint.is_indirect => {
                results += 1;
                (None, Some(cx.types.leaves(ty).nth(results - 1).ok_or_else(mismatch)?.ty))
            }
            _ => {
                let (index, argument) = arguments.next().ok_or_else(mismatch)?;
                let pointee = call.site_attrs().param(index).ty(AttrKind::ElementType);
                (Some(argument), if constraint.is_indirect { pointee } else { Some(cx.scope.ty(argument)) })
            }
        };
        let vt = ty.and_then(|ty| match cx.is_aggregate(ty) {
            true => Some(cx.types.store_size(ty))
                .filter(|size| matches!(size, 1 | 2 | 4 | 8))
                .map(|it| Vt::int(it as u32 * 8)),
            false => cx.held_vt(ty).ok(),
        });
        wanted.push(Wanted { constraint, argument, vt });
    }
    if results != cx.types.leaves(ty).take(MAX_OPERANDS + 1).count() || cx.is_large(ty) {
        return Err(Error::unsupported("inline assembly with aggregate outputs, or with over 16 in registers"));
    }
    if wanted.len() > MAX_OPERANDS {
        return Err(Error::limit(format!("inline assembly has more than the limit of {MAX_OPERANDS} operands")));
    }
    Ok(wanted)
}

/// An operand as an immediate, if it is a constant that `code` admits.
fn asm_immediate(cx: &mut Builder, code: &str, wanted: &Wanted) -> Option<Val> {
    let argument = wanted.argument.filter(|&it| !wanted.constraint.is_indirect && !cx.is_aggregate(cx.scope.ty(it)))?;
    let takes_symbols = matches!(code, "i" | "s" | "X" | "g" | "Ws" | "S");
    if let Some((global, offset)) = argument.as_const().and_then(|it| symbol_and_offset(cx, it)) {
        return takes_symbols.then(|| cx.dag.global_address(global, offset));
    }
    let value = cx.value(argument).ok()?;
    let node = cx.dag[value];
    if node.op != Op::CONSTANT {
        return (takes_symbols && node.op == Op::BLOCK_ADDRESS).then_some(value);
    }
    let signed = sign_extend(node.data, node.vt.bits());
    let number = match cx.lowering.asm_constraint(code, node.vt) {
        _ if matches!(code, "i" | "n" | "X" | "g") => signed,
        Some(AsmConstraint::Immediate { min, max }) => {
            [signed, node.data as i64].into_iter().find(|number| (min..=max).contains(number))?
        }
        Some(AsmConstraint::Bits(bits)) if node.data <= low_bits(bits) => node.data as i64,
        _ => return None,
    };
    Some(cx.dag.target_constant(Vt::I64, number as u64))
}

fn asm_register<'a>(cx: &Builder, code: &'a str, vt: Vt) -> Option<Choice<'a>> {
    let any =
        || ["r", "x", "w"].into_iter().skip(usize::from(!vt.is_scalar_int())).find_map(|it| asm_register(cx, it, vt));
    match code {
        "X" | "g" | "p" => any(),
        _ => match cx.lowering.asm_constraint(code, vt)? {
            AsmConstraint::Register(allowed, carrier) => Some(Choice::Register(allowed, carrier)),
            AsmConstraint::Stack(depth) => Some(Choice::Stack(depth)),
            AsmConstraint::Flags => match asm_register(cx, "r", cx.dag.bool_type)? {
                Choice::Register(allowed, carrier) => Some(Choice::Flags(code, allowed, carrier)),
                _ => None,
            },
            _ => None,
        },
    }
}

/// The best location that an alternative allows: an immediate, then wherever the value already is.
fn choose<'a>(cx: &mut Builder, all: &[Wanted<'a>], index: usize, alternative: usize) -> Option<Choice<'a>> {
    let wanted = &all[index];
    let constraint = wanted.constraint;
    let codes = wanted.constraint.codes(alternative);
    match (constraint.role, constraint.tie(alternative)) {
        (Role::Label, _) => return Some(Choice::Label),
        (Role::Input, Some(output)) if output < index => {
            let on_stack = choose(cx, all, output, alternative).filter(|choice| matches!(choice, Choice::Stack(_)));
            return on_stack.or(Some(Choice::Tied(output)));
        }
        _ => {}
    }
    if let Some(immediate) = codes.iter().find_map(|code| asm_immediate(cx, code, wanted)) {
        return Some(Choice::Immediate(immediate));
    }
    let allows_memory = codes.iter().any(|&code| {
        matches!(code, "m" | "o" | "V" | "X" | "g")
            || matches!(cx.lowering.asm_constraint(code, Vt::PTR), Some(AsmConstraint::Memory))
    });
    let is_tied_to = all.iter().any(|other| other.constraint.tie(alternative) == Some(index));
    let memory = allows_memory.then_some(Choice::Memory);
    let register = wanted.vt.and_then(|vt| codes.iter().find_map(|code| asm_register(cx, code, vt)));
    if constraint.is_indirect && !is_tied_to { memory.or(register) } else { register.or(memory) }
}

fn choose_all<'a>(cx: &mut Builder, all: &[Wanted<'a>]) -> Result<Vec<Choice<'a>>> {
    let alternatives = all.iter().map(|wanted| wanted.constraint.alternatives.len()).max().unwrap_or(1);
    let mut failed = 0;
    for alternative in 0..alternatives {
        match (0..all.len()).map(|index| choose(cx, all, index, alternative).ok_or(index)).collect() {
            Ok(choices) => return Ok(choices),
            Err(index) => failed = index,
        }
    }
    let codes = all[failed].constraint.codes(alternatives - 1).concat();
    Err(Error::unsupported(format!("the inline assembly constraint '{codes}' for the value of operand {failed}")))
}

fn stack_operands(cx: &Builder, all: &[Constraint], wanted: &[Wanted], choices: &[Choice]) -> Vec<StackOperand> {
    let is_clobbered = |depth, vt| {
        let mut codes = all.iter().filter(|it| it.role == Role::Clobber).flat_map(|it| it.codes(0));
        codes.any(|code| matches!(cx.lowering.asm_constraint(code, vt), Some(AsmConstraint::Stack(it)) if it == depth))
    };
    let describe = |(number, (wanted, choice)): (usize, (&Wanted, &Choice))| {
        let (&Choice::Stack(depth), Some(vt)) = (choice, wanted.vt) else { return None };
        let is_consumed = wanted.constraint.tie(0).is_some() || is_clobbered(depth, vt);
        Some(StackOperand { number, depth, vt, is_output: wanted.constraint.role == Role::Output, is_consumed })
    };
    wanted.iter().zip(choices).enumerate().filter_map(describe).collect()
}

/// An input, in a register of type `carrier`.
fn asm_input(cx: &mut Builder, wanted: &Wanted, carrier: Vt) -> Result<Val> {
    let (argument, vt) = wanted.argument.zip(wanted.vt).ok_or_else(|| Error::invalid("a bad tied operand"))?;
    let value = if wanted.constraint.is_indirect || cx.is_aggregate(cx.scope.ty(argument)) {
        let (address, mem) = if wanted.constraint.is_indirect {
            memory::mem_operand(cx, argument, 1)?
        } else {
            aggregates::in_memory(cx, argument)?
        };
        cx.read(address, mem.part(vt, 0))
    } else {
        cx.value(argument)?
    };
    Ok(operations::reinterpret(cx, value, carrier))
}

/// The memory of an operand: where it points, a copy of it, or room for it.
fn asm_memory(cx: &mut Builder, wanted: &Wanted) -> Result<MemOperand> {
    match wanted.argument {
        Some(pointer) if wanted.constraint.is_indirect => memory::mem_operand(cx, pointer, 1),
        Some(value) => aggregates::in_memory(cx, value),
        None => cx.temporary(wanted.vt.map_or(1, Vt::bytes).into(), 16),
    }
}

pub fn lower(cx: &mut Builder, call: Call, data: &InstData) -> Result<()> {
    let source = call.inline_asm().ok_or_else(|| Error::unsupported("a callbr of anything but inline assembly"))?;
    let constraints = constraints::parse(&source.constraints)?;
    let wanted = wanted_operands(cx, call, data.ty, &constraints)?;
    let choices = choose_all(cx, &wanted)?;
    let mut asm = InlineAsm {
        template: source.text.to_vec(),
        intel_syntax: source.intel_syntax,
        has_side_effects: source.side_effects,
        aligns_stack: source.align_stack,
        ..InlineAsm::default()
    };
    for code in constraints.iter().filter(|it| it.role == Role::Clobber).flat_map(|it| it.codes(0)) {
        asm.clobbers_memory |= *code == "{memory}";
        asm.clobbers |= cx.lowering.named_registers(code.trim_matches(['{', '}']));
    }
    let on_stack = stack_operands(cx, &constraints, &wanted, &choices);
    if !on_stack.is_empty() {
        if source.intel_syntax {
            return Err(Error::unsupported("floating-point stack operands of inline assembly in Intel syntax"));
        }
        asm.template = cx.lowering.asm_with_stack(&asm.template, &on_stack);
    }
    let is_goto = data.opcode == Opcode::CallBr;
    let mut labels = cx.function.successors(cx.block).skip(1).filter(|_| is_goto);
    let mut operands = vec![Val::ENTRY];
    let mut types = Vec::new();
    let mut outcomes = Vec::new();
    for (index, (wanted, &choice)) in wanted.iter().zip(&choices).enumerate() {
        let operand = operands.len() as u16;
        let result = types.len();
        let is_output = wanted.constraint.role == Role::Output;
        asm.types.push(wanted.vt.unwrap_or(Vt::PTR));
        asm.operands.push(match choice {
            Choice::Register(allowed, carrier) | Choice::Flags(_, allowed, carrier) if is_output => {
                types.push(carrier);
                outcomes.push((wanted, Outcome::Result(result)));
                if let Choice::Flags(code, ..) = choice {
                    let text = cx.lowering.asm_flag_output(code, index, source.intel_syntax);
                    let text = text.ok_or_else(|| Error::invalid(format!("the flag output {code} is unknown")))?;
                    asm.template.extend([b"\n", text.as_bytes()].concat());
                    asm.types[index] = carrier;
                    outcomes.last_mut().expect("just pushed").1 = Outcome::Flag(result);
                }
                AsmOperand::Output { result: result as u8, allowed, early_clobber: wanted.constraint.is_early_clobber }
            }
            Choice::Register(allowed, carrier) | Choice::Flags(_, allowed, carrier) => {
                operands.push(asm_input(cx, wanted, carrier)?);
                AsmOperand::Input { operand, allowed }
            }
            Choice::Tied(output) => {
                let (Choice::Register(_, carrier), AsmOperand::Output { .. }) = (choices[output], asm.operands[output])
                else {
                    return Err(Error::unsupported("an inline assembly input that is tied to no register output"));
                };
                operands.push(asm_input(cx, wanted, carrier)?);
                AsmOperand::Tied { operand, output: output as u8 }
            }
            Choice::Memory | Choice::Stack(_) => {
                let (address, mem) = asm_memory(cx, wanted)?;
                if wanted.argument.is_none() {
                    outcomes.push((wanted, Outcome::Memory(address, mem)));
                }
                operands.push(address);
                AsmOperand::Memory { operand }
            }
            Choice::Immediate(value) => {
                operands.push(value);
                AsmOperand::Immediate { operand }
            }
            Choice::Label => {
                AsmOperand::Label { block: labels.next().ok_or_else(|| Error::invalid("asm goto lacks a label"))?.0 }
            }
        });
    }
    operands[0] = if is_goto { cx.final_chain() } else { cx.ordered_chain() };
    types.push(Vt::CHAIN);
    let node = cx.dag.asm_node(&types, &operands, asm);
    cx.chain.set_root(cx.dag.chain_of(node));

    let mut results = Vals::new();
    let mut leaves = cx.types.leaves(data.ty);
    for (wanted, outcome) in outcomes {
        let vt = wanted.vt.unwrap_or(Vt::PTR);
        let value = match outcome {
            Outcome::Result(number) => operations::reinterpret(cx, node.result(number), vt),
            Outcome::Flag(number) => cx.dag.zext_or_trunc(node.result(number), vt),
            Outcome::Memory(address, mem) => cx.read(address, mem.part(vt, 0)),
        };
        match wanted.argument {
            Some(pointer) => {
                let (address, mem) = memory::mem_operand(cx, pointer, 1)?;
                cx.write(value, address, mem.part(vt, 0));
            }
            None if leaves.next().is_some_and(|leaf| leaf.ty == Type::I1) => results.push(cx.low_bit(value)),
            None => results.push(value),
        }
    }
    aggregates::define_leaves(cx, call.inst, &results);
    Ok(())
}

fn symbol_and_offset(builder: &Builder, constant: Const) -> Option<(u32, i64)> {
    limpid_object::constant::global_offset(builder.scope.constants(), constant)
        .map(|(global, offset)| (global.0, offset))
}

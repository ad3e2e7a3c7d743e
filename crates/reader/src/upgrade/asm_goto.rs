//! Before LLVM 15, a `callbr` took each of its labels as a last argument too, with an ordinary constraint.

use crate::Error;
use limpid_ir::{Constant, Function, InlineAsm, Inst, Module, Scope, Span, Type};

pub fn drop_label_arguments(module: &Module, function: &mut Function, inst: Inst) -> Result<(), Error> {
    let (scope, data) = (Scope::new(module, function), function[inst]);
    let (call, operands) = (scope.call(inst), function.operands(inst));
    let Some(asm) = call.inline_asm().filter(|asm| !asm.constraints.contains(&b'!')) else { return Ok(()) };
    let (arguments, signature) = (call.args(), call.signature());
    let blocks = &operands[1 + arguments.len()..];
    let labels = blocks.len().saturating_sub(1);
    let Some(kept) = arguments.len().checked_sub(labels).filter(|&kept| labels > 0 && kept <= signature.params.len())
    else {
        return Ok(());
    };
    let names_block = |(argument, block): (&limpid_ir::Value, &limpid_ir::Value)| {
        argument
            .as_const()
            .is_some_and(|it| scope.constant(it) == Constant::BlockAddress(function.id, block.to_block()))
    };
    if !arguments[kept..].iter().zip(&blocks[1..]).all(names_block) {
        return Ok(());
    }
    let mut constraints: Vec<&[u8]> = asm.constraints.split(|&byte| byte == b',').collect();
    let inputs = constraints.iter_mut().rev().filter(|constraint| !constraint.starts_with(b"~"));
    inputs.take(labels).for_each(|constraint| *constraint = b"!i");
    let asm = InlineAsm { constraints: constraints.join(&b',').into(), ..asm.clone() };
    let ty = module.types.function(signature.result, &signature.params[..kept], false)?;
    let mut operands = [&operands[..=kept], blocks].concat();
    operands[0] = function.constants.push(Type::PTR, Constant::InlineAsm(&asm)).into();
    let mut data = data.with_source_type(ty);
    data.operands = Span::push(&mut function.operand_pool, &operands);
    function.insts[inst.0 as usize] = data;
    Ok(())
}

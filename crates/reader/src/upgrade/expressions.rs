//! Replaces the constant expressions that LLVM has dropped, such as `icmp` and `zext`, with instructions.

use limpid_ir::edit::{Editor, Position, Renumbering};
use limpid_ir::{Const, ConstPool, Constant, Constants, Function, Inst, InstData, Module, Opcode, Scope, Value};
use rustc_hash::FxHashMap;

fn is_dropped(opcode: Opcode) -> bool {
    use Opcode::*;
    let is_kept = matches!(opcode, Add | Sub | Xor | Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast);
    !is_kept && (opcode.is_binary() || opcode.is_cast() || matches!(opcode, FNeg | ICmp | FCmp | Select))
}

#[inline]
pub fn has_dropped(pool: &ConstPool) -> bool {
    pool.expression_opcodes().any(is_dropped)
}

/// Readers bound the depth and the size of expressions.
fn contains_dropped(constants: Constants, constant: Const) -> bool {
    let Constant::Expr(expr) = constants.get(constant) else { return false };
    is_dropped(expr.opcode) || expr.operands.iter().any(|&operand| contains_dropped(constants, operand))
}

pub fn to_instructions(module: &Module, function: &mut Function) {
    let constants = Scope::new(module, function).constants();
    let expandable = |value: &Value| value.as_const().filter(|&constant| contains_dropped(constants, constant));
    if !function.operand_pool.iter().any(|value| expandable(value).is_some()) {
        return;
    }
    let mut editor = Editor::default();
    editor.load(function);
    // A phi must take one value from a block, however many edges come from there.
    let mut for_phis = FxHashMap::default();
    for user in function.body().filter(|&user| function[user].opcode != Opcode::LandingPad) {
        let (opcode, operands) = (function[user].opcode, function.operands(user));
        for (index, operand) in
            operands.iter().enumerate().take(if opcode == Opcode::ShuffleVector { 2 } else { usize::MAX })
        {
            let Some(constant) = expandable(operand) else { continue };
            let value = if opcode == Opcode::PHI {
                let end = function.terminator(operands[index + 1].to_block());
                *for_phis.entry((user, end)).or_insert_with(|| expand(&mut editor, constants, constant, end))
            } else {
                expand(&mut editor, constants, constant, user)
            };
            editor.set_operand(user, index, value);
        }
    }
    editor.finish(function, &mut Renumbering::default());
}

fn expand(editor: &mut Editor, constants: Constants, constant: Const, before: Inst) -> Value {
    let Constant::Expr(expr) = constants.get(constant) else { return constant.into() };
    let must_stay = matches!(expr.opcode, Opcode::ExtractValue | Opcode::InsertValue | Opcode::ShuffleVector);
    if must_stay || !contains_dropped(constants, constant) {
        return constant.into();
    }
    let operands: Vec<_> = expr.operands.iter().map(|&operand| expand(editor, constants, operand, before)).collect();
    let data = InstData::new(expr.opcode, constants.ty(constant)).with_flags(expr.flags).with_detail(expr.detail);
    editor.insert_for(before, Position::Before(before), data.with_source_type(expr.source_type), &operands).into()
}

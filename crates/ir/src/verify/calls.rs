//! The rules for calls: their arguments, `musttail`, and inline assembly.

use super::operations::{holds_floats, is_value};
use super::{Checked, attributes, intrinsics};
use crate::{
    AttrKind, Call, CallingConv, Constant, InlineAsm, Inst, InstFlags, Opcode, Scope, TailKind, Type, TypeKind, Value,
    print,
};

/// `swifttailcc`, which like `tailcc` lets a `musttail` call change the signature.
const SWIFT_TAIL: CallingConv = CallingConv(20);

pub(super) fn check(
    scope: Scope<'_>,
    inst: Inst,
    operands: &[Type],
    immediates: &mut intrinsics::Immediates,
) -> Checked {
    let (call, data, types) = (scope.call(inst), &scope.function[inst], scope.types());
    let (signature, args) = (call.signature(), &operands[1..][..call.args().len()]);
    require!(types.is_pointer(operands[0]), "a callee is a pointer, not '{}'", print::ty(types, operands[0]));
    let (wanted, given) = (signature.params.len(), args.len());
    require!(
        given == wanted || (signature.variadic && given > wanted),
        "the call's type takes {wanted} arguments, not {given}"
    );
    for (number, (&param, &arg)) in (1..).zip(signature.params.iter().zip(args)) {
        require!(
            param == arg,
            "argument {number} should be '{}', not '{}'",
            print::ty(types, param),
            print::ty(types, arg)
        );
    }
    require!(data.ty == signature.result, "the call's result is not that of its type");
    let has_float_flags = data.opcode == Opcode::Call && data.flags.intersects(InstFlags::FAST);
    require!(!has_float_flags || holds_floats(types, data.ty), "fast-math flags need a floating-point result");
    attributes::check(types, call.site_attrs(), data.ty, args)?;

    match call.global.filter(|&callee| scope.module[callee].as_function().is_some_and(|decl| decl.intrinsic.is_some()))
    {
        Some(callee) => intrinsics::check_call(scope, call, callee, immediates)?,
        None => {
            require!(args.iter().all(|&ty| is_value(types, ty)), "only intrinsics take metadata");
            attributes::check_ordinary(call.site_attrs(), call.inline_asm().is_some())?;
        }
    }
    match call.inline_asm() {
        Some(asm) => inline_asm(scope, call, asm)?,
        None => require!(data.opcode != Opcode::CallBr || call.intrinsic().is_some(), "'callbr' needs inline assembly"),
    }
    if data.opcode == Opcode::Call && data.tail_kind() == TailKind::MustTail {
        musttail(scope, call)?;
    }
    Ok(())
}

fn musttail(scope: Scope<'_>, call: Call<'_>) -> Checked {
    let (function, convention) = (scope.function, scope.function[call.inst].calling_conv);
    require!(convention == scope.decl().calling_conv, "a 'musttail' call must have its caller's calling convention");
    let (own, called) = (scope.signature(), call.signature());
    let is_free = [CallingConv::TAIL, SWIFT_TAIL].contains(&convention) || call.intrinsic().is_some();
    let is_same =
        own.result == called.result && own.variadic == called.variadic && (is_free || own.params == called.params);
    require!(is_same, "a 'musttail' call must have its caller's type");
    let placing = AttrKind::ByVal.bit() | AttrKind::StructRet.bit() | AttrKind::InAlloca.bit() | AttrKind::InReg.bit();
    let differs = |index| (scope.attrs().param(index).kinds() ^ call.site_attrs().param(index).kinds()) & placing != 0;
    require!(
        is_free || !(0..own.params.len()).any(differs),
        "a 'musttail' call must pass arguments as its caller takes them"
    );

    let (mut result, mut next) = (call.inst, Inst(call.inst.0 + 1));
    if function[next].opcode == Opcode::BitCast && function.operands(next) == [result.into()] {
        result = next;
        next = Inst(next.0 + 1);
    }
    let is_undefined = |value: Value| {
        value.as_const().is_some_and(|value| matches!(scope.constant(value), Constant::Undef | Constant::Poison))
    };
    let returns_it = function.operands(next).iter().all(|&value| value == result.into() || is_undefined(value));
    require!(function[next].opcode == Opcode::Ret && returns_it, "a 'ret' of its result must follow a 'musttail' call");
    Ok(())
}

/// The constraints must account for the call's results, arguments and labels.
fn inline_asm(scope: Scope<'_>, call: Call<'_>, asm: &InlineAsm) -> Checked {
    let (mut outputs, mut args, mut labels) = (0, 0, 0);
    let (mut seen_input, mut seen_clobber) = (false, false);
    // For each output, whether an input is tied to it.
    let mut tied = smallvec::SmallVec::<[bool; 16]>::new();
    for constraint in asm.constraints.split(|&byte| byte == b',').filter(|_| !asm.constraints.is_empty()) {
        require!(!matches!(constraint, [] | [b'=' | b'~' | b'!' | b'*']), "a constraint is empty");
        require!(!seen_clobber || constraint[0] == b'~', "clobbers come last among the constraints");
        require!(!seen_input || constraint[0] != b'=', "outputs come first among the constraints");
        constraint_codes(constraint, &mut tied)?;
        if let [b'=', b'*', ..] | [b'*', ..] = constraint {
            let is_typed = call.site_attrs().param(args).has(AttrKind::ElementType);
            require!(is_typed, "the argument of an indirect constraint needs 'elementtype'");
        }
        match constraint {
            [b'~', ..] => seen_clobber = true,
            [b'!', ..] => labels += 1,
            [b'=', b'*', ..] => args += 1,
            [b'=', ..] => outputs += 1,
            _ => {
                args += 1;
                seen_input = true;
            }
        }
    }
    let signature = call.signature();
    let results = match scope.types().kind(signature.result) {
        TypeKind::Void => 0,
        TypeKind::Struct(structure) if structure.fields.len() > 1 => structure.fields.len(),
        _ => 1,
    };
    require!(outputs == results, "the constraints have {outputs} outputs, and the call {results} results");
    require!(args == call.args().len() && !signature.variadic, "the constraints take {args} arguments");
    let is_callbr = scope.function[call.inst].opcode == Opcode::CallBr;
    let targets = if is_callbr { scope.function.operands(call.inst).len() - args - 2 } else { 0 };
    // Before LLVM 15 the labels were `blockaddress` arguments.
    let is_label =
        |arg: &Value| arg.as_const().is_some_and(|arg| matches!(scope.constant(arg), Constant::BlockAddress(..)));
    let is_old = labels == 0 && call.args().iter().any(is_label);
    require!(labels == targets || is_old, "the constraints have {labels} labels, and the call {targets}");
    Ok(())
}

/// Checks the form of one constraint, and notes the output that it is or is tied to.
fn constraint_codes(constraint: &[u8], tied: &mut smallvec::SmallVec<[bool; 16]>) -> Checked {
    let (is_output, is_clobber) = (constraint[0] == b'=', constraint[0] == b'~');
    let codes = constraint.iter().position(|byte| !b"=~!*&%".contains(byte)).unwrap_or(constraint.len());
    let (modifiers, mut rest) = constraint.split_at(codes);
    require!(!rest.is_empty(), "a constraint is empty");
    require!(is_output || !modifiers.contains(&b'&'), "only an output can be clobbered early");
    require!(!is_clobber || rest[0] == b'{', "a clobber is a name in braces");
    let has_alternatives = rest.contains(&b'|');
    while let Some(first) = rest.first() {
        let len = match first {
            b'{' => rest.iter().position(|&byte| byte == b'}').map(|at| at + 1),
            b'^' => Some(3),
            b'@' => rest.get(1).filter(|digit| digit.is_ascii_digit()).map(|digit| 2 + usize::from(digit - b'0')),
            b'0'..=b'9' => {
                let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
                let number = str::from_utf8(&rest[..digits]).ok().and_then(|it| it.parse::<usize>().ok());
                let output = number.and_then(|number| tied.get_mut(number)).filter(|_| !is_output && !is_clobber);
                let is_free = output.is_some_and(|is_tied| !std::mem::replace(is_tied, true) || has_alternatives);
                require!(is_free, "a number among the constraints ties one input to an output before it");
                Some(digits)
            }
            _ => Some(1),
        };
        let after = len.and_then(|len| rest.get(len..));
        require!(after.is_some(), "the constraint '{}' is cut short", constraint.escape_ascii());
        rest = after.unwrap_or_default();
    }
    tied.extend(is_output.then_some(false));
    Ok(())
}

//! Cases that pass arguments and a result.

use super::case::{Case, Slot, address};
use super::types::{Type, array, can_be_returned, pointee, scalar};

/// Where in a signature a type is tried, and how the call is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// As the first argument, again after a few more, and as the result.
    First,
    /// With one register of each file left, through a pointer to the function.
    LastRegister,
    /// At an odd word of the stack.
    Stack,
    /// As an unnamed argument, before two that the callee reads from its `va_list`.
    Unnamed,
    /// Passed on by a `tail` call, from a function of the same type.
    TailCall,
}

pub const POSITIONS: [Position; 5] =
    [Position::First, Position::LastRegister, Position::Stack, Position::Unnamed, Position::TailCall];

/// A convention, and how many registers it has for integers and for floats.
#[derive(Clone, Copy, Debug)]
pub struct Convention {
    pub name: &'static str,
    pub registers: [usize; 2],
}

/// `None` if IR does not allow the combination.
pub fn at_position(conv: Convention, ty: &Type, position: Position) -> Option<Case> {
    let (word, double) = (scalar("i64"), scalar("double"));
    let [ints, floats] = conv.registers;
    let filling = |ints: usize, floats: usize| [vec![word.clone(); ints], vec![double.clone(); floats]].concat();
    let mut params = match position {
        Position::First => vec![],
        Position::LastRegister => filling(ints - 1, floats.saturating_sub(1)),
        Position::Stack => filling(ints + 1, floats),
        Position::Unnamed | Position::TailCall => filling(1, 1),
    };
    let is_sret = ty.attribute.contains("sret");
    let is_unique = !can_be_returned(ty) && pointee(ty).is_none();
    let is_refused = conv.name == "preserve_nonecc" && ty.attribute == "swiftself";
    if is_refused
        || is_sret && !params.is_empty()
        || position == Position::Unnamed && (is_unique || !can_be_unnamed(conv, ty))
    {
        return None;
    }
    params.extend([ty.clone(), scalar("i32"), scalar("float")]);
    if !is_unique && position == Position::First {
        params.extend([ty.clone(), scalar("i8")]);
    }
    let result = Some(ty).filter(|ty| can_be_returned(ty) && !matches!(position, Position::Stack));
    // `coldcc` restores over any result but a single word, in LLVM.
    let result = result.filter(|ty| conv.name != "coldcc" || ty.text.starts_with('i') && ty.bytes() == 8);
    Some(call(format!("{} {} {} {position:?}", conv.name, ty.text, ty.attribute), conv, &params, result, position))
}

fn can_be_unnamed(conv: Convention, ty: &Type) -> bool {
    // On x86-64, the last register of `preserve_none` is the one that counts the vector arguments.
    let fills_registers = conv.name == "preserve_nonecc" && (ty.lanes() > 4 || ty.bytes() > 32);
    !fills_registers && !matches!(conv.name, "fastcc" | "coldcc" | "tailcc")
}

/// A signature of several types, drawn by `seed`.
pub fn random(conv: Convention, types: &[Type], seed: u64) -> Case {
    let mut random = fastrand::Rng::with_seed(seed);
    let types: Vec<&Type> = types.iter().filter(|ty| can_be_returned(ty)).filter(|ty| ty.lanes() <= 8).collect();
    let mut draw = || {
        // The scalars come first, and deserve more than their share.
        let end = if random.bool() { 34 } else { types.len() };
        types[random.usize(..end)].clone()
    };
    let params: Vec<Type> = (0..6 + seed % 9).map(|_| draw()).collect();
    let result = Some(draw()).filter(|_| conv.name != "coldcc");
    let position = if seed.is_multiple_of(3) { Position::TailCall } else { Position::First };
    call(format!("{} seed {seed}", conv.name), conv, &params, result.as_ref(), position)
}

fn call(name: String, conv: Convention, params: &[Type], result: Option<&Type>, position: Position) -> Case {
    let mut case = Case::new(name);
    let slots: Vec<Slot> = params.iter().map(|ty| case.slot(&pointee(ty).unwrap_or(ty.clone()))).collect();
    let result = result.map(|ty| case.slot(ty));
    // On x86-64, `preserve_none` has no `va_list`.
    let reads_list = position == Position::Unnamed && conv.registers[0] != 12;
    let listed = reads_list.then(|| [array(1, scalar("i64")), array(1, scalar("double"))].map(|ty| case.slot(&ty)));
    let result_type = result.as_ref().map_or("void", |slot| &slot.ty.text);
    let head = format!("{} {} {result_type}", conv.name, result.as_ref().map_or("", |slot| slot.ty.attribute));
    let typed = |(ty, value): (&Type, String)| format!("{} {} {value}", ty.text, ty.attribute);
    let formals: Vec<String> = params.iter().zip((0..).map(|index| format!("%p{index}"))).map(typed).collect();
    let formals = formals.join(", ");
    let dots = if position == Position::Unnamed { ", ..." } else { "" };

    case.line(1, format!("define {head} @callee$({formals}{dots}) #0 {{"));
    for (index, (ty, slot)) in params.iter().zip(&slots).enumerate() {
        let mut value = format!("%p{index}");
        if pointee(ty).is_some() {
            value = case.value(1, format!("load {}, ptr {value}", slot.ty.text));
        }
        case.store(1, slot, &value);
    }
    if let Some([first, _]) = &listed {
        let reader = if conv.name == "win64cc" { "read_windows_list" } else { "read_list" };
        case.line(1, "  %list = alloca [4 x i64]\n  call void @llvm.va_start(ptr %list)");
        case.line(1, format!("  call void @{reader}(ptr %list, ptr {})", address("output", first.offset())));
    }
    let returned = result.as_ref().map_or(String::new(), |slot| case.load(1, slot));
    case.line(1, format!("  ret {result_type} {returned}\n}}"));

    let mut callee = "@callee$".to_owned();
    let mut named = String::new();
    match position {
        Position::Unnamed => {
            case.line(0, format!("declare {head} @callee$(i64, ...)"));
            named = "(i64, ...)".to_owned();
        }
        _ => case.line(0, format!("declare {head} @callee$({formals})")),
    }
    if position == Position::TailCall {
        let (name, returned) = if result.is_some() { ("%r = ", "%r") } else { ("", "") };
        let mark = match conv.name {
            // What a `byval` points at is in the caller's frame.
            _ if params.iter().any(|ty| pointee(ty).is_some()) => "",
            "preserve_nonecc" if result.as_ref().is_none_or(|slot| slot.ty.lanes() < 3 && slot.ty.bytes() < 32) => {
                "musttail"
            }
            _ => "tail",
        };
        case.line(0, format!("define {head} @forward$({formals}) #0 {{"));
        case.line(0, format!("  {name}{mark} call {head} @callee$({formals})\n  ret {result_type} {returned}\n}}"));
        callee = "@forward$".to_owned();
    }
    case.line(0, "define void @run$() #0 {");
    if position == Position::LastRegister {
        case.line(0, "  %cell = alloca ptr\n  store volatile ptr @callee$, ptr %cell");
        callee = case.value(0, "load volatile ptr, ptr %cell");
    }
    let mut arguments = Vec::new();
    for (ty, slot) in params.iter().zip(&slots) {
        let mut value = case.load(0, slot);
        if pointee(ty).is_some() {
            let copy = case.value(0, format!("alloca {}, align 32", slot.ty.text));
            case.line(0, format!("  store {} {value}, ptr {copy}", slot.ty.text));
            value = copy;
        }
        arguments.push(typed((ty, value)));
    }
    for slot in listed.iter().flatten() {
        arguments.push(typed((&slot.ty, case.load(0, slot))));
    }
    let call = format!("call {head} {named} {callee}({})", arguments.join(", "));
    match &result {
        Some(slot) => {
            let value = case.value(0, call);
            case.store(0, slot, &value);
        }
        None => case.line(0, format!("  {call}")),
    }
    case.line(0, "  ret void\n}");
    case
}

//! Cases for callee-saved registers. `@run` calls `@middle` on the other side, which calls back `@inner`. That one
//! overwrites every register that it may, while both callers have values that must survive.

use super::case::{Case, Slot};
use super::types::{Type, scalar};

/// What `@middle` does beside its call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Middle {
    Nothing,
    TailCall,
    KeepsValues,
    /// It keeps values, and has an over-aligned local, a dynamic `alloca` and stack probes.
    Realigns,
}

pub const MIDDLES: [Middle; 4] = [Middle::Nothing, Middle::TailCall, Middle::KeepsValues, Middle::Realigns];

/// Inline assembly that sets every allocatable register to all ones. Where vectors are 256 bits, so does it.
pub fn overwrite_registers(is_x86: bool, has_avx: bool) -> String {
    let mut changes: Vec<(String, String)> = Vec::new();
    if is_x86 {
        let ints = "rax rbx rcx rdx rsi rdi r8 r9 r10 r11 r12 r13 r14 r15".split(' ');
        changes.extend(ints.map(|name| (format!("orq $$-1, %{name}"), name.to_owned())));
        changes.extend((0..16).map(|n| match has_avx {
            true => (format!("vcmptrueps %ymm{n}, %ymm{n}, %ymm{n}"), format!("ymm{n}")),
            false => (format!("pcmpeqd %xmm{n}, %xmm{n}"), format!("xmm{n}")),
        }));
    } else {
        changes.extend((0..29).filter(|&n| n != 18).map(|n| (format!("mov x{n}, #-1"), format!("x{n}"))));
        changes.extend((0..32).map(|n| (format!("movi v{n}.16b, #255"), format!("v{n}"))));
    }
    let (text, clobbers): (Vec<_>, Vec<_>) = changes.into_iter().map(|(text, it)| (text, format!("~{{{it}}}"))).unzip();
    format!("  call void asm sideeffect \"{}\", \"{},~{{cc}}\"()", text.join("\\0A"), clobbers.join(","))
}

/// `convs` are those of `@middle` and `@inner`. The values are words, and `count` of `ty`.
pub fn case(convs: [&str; 2], middle: Middle, (count, ty): (usize, &Type), overwrite: &str) -> Case {
    let [outer, inner] = convs;
    let mut case = Case::new(format!("{outer} calls {inner}, {middle:?}, with {} live", ty.text));
    let around = |case: &mut Case, side: usize, call: &str| {
        let types = [vec![scalar("i64"); count * 3 / 4], vec![ty.clone(); count]].concat();
        let slots: Vec<Slot> = types.iter().map(|ty| case.slot(ty)).collect();
        let values: Vec<String> = slots.iter().map(|slot| case.load(side, slot)).collect();
        case.line(side, call);
        slots.iter().zip(values).for_each(|(slot, value)| case.store(side, slot, &value));
    };
    case.line(0, format!("define {inner} void @inner$() #0 {{\n{overwrite}\n  ret void\n}}"));
    case.line(0, format!("declare {outer} void @middle$()\ndefine void @run$() #0 {{"));
    around(&mut case, 0, &format!("  call {outer} void @middle$()"));
    case.line(0, "  ret void\n}");

    let probes = if middle == Middle::Realigns { "\"probe-stack\"=\"inline-asm\"" } else { "" };
    case.line(1, format!("declare {inner} void @inner$()\ndefine {outer} void @middle$() #0 {probes} {{"));
    let call = format!("  call {inner} void @inner$()");
    match middle {
        Middle::Nothing => case.line(1, call),
        Middle::TailCall => case.line(1, format!("  tail {call}")),
        Middle::KeepsValues => around(&mut case, 1, &call),
        Middle::Realigns => {
            let slot = case.slot(&scalar("i64"));
            let value = case.load(1, &slot);
            case.line(1, format!("  %aligned = alloca [5000 x i64], align 64\n  %size = and i64 {value}, 255"));
            case.line(1, "  %dynamic = alloca i8, i64 %size\n  store volatile ptr %dynamic, ptr %aligned");
            case.line(1, format!("  store volatile i64 {value}, ptr %aligned"));
            around(&mut case, 1, &call);
            let value = case.value(1, "load volatile i64, ptr %aligned");
            case.store(1, &slot, &value);
        }
    }
    case.line(1, "  ret void\n}");
    case
}

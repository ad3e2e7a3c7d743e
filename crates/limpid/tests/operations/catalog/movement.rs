//! Operations that move bits without computing: selects, bit casts, shuffles and masked memory.

use fastrand::Rng;
use num_bigint::BigUint;

use super::{Domain, Evaluate, Operation, pick};
use crate::float::{FORMATS, Format};
use crate::value::{Lane, Scalar, Type, Value};

fn is_set(lane: &Lane) -> Option<bool> {
    lane.bits().map(|bits| bits.bit(0))
}

fn index(value: &Value) -> Option<usize> {
    usize::try_from(value[0].bits()?).ok()
}

/// Lanes of operand 0 where operand 2 is set, and of operand 1 elsewhere.
fn blend(x: &[Value]) -> Option<Value> {
    let lane = |at: usize| Some(x[usize::from(!is_set(&x[2][at % x[2].len()])?)][at].clone());
    (0..x[0].len()).map(lane).collect()
}

pub(super) fn add(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type) {
    for condition in [Type::int(1), ty.mask()] {
        let text = format!("$r = select {condition} $2, {ty} $0, {ty} $1");
        all.push(Operation::new("select", &[ty, ty, condition], ty, text, Box::new(blend)));
    }
    let text = format!(
        "$r.test = freeze i1 $2\nbr i1 $r.test, label $r.yes, label $r.no\n$r.yes:\nbr label $r.end\n$r.no:\n\
         br label $r.end\n$r.end:\n$r = phi {ty} [ $0, $r.yes ], [ $1, $r.no ]"
    );
    all.push(Operation::new("phi", &[ty, ty, Type::int(1)], ty, text, Box::new(blend)));
    let same = || -> Evaluate { Box::new(|x| Some(x[0].clone())) };
    all.push(Operation::new("freeze", &[ty], ty, format!("$r = freeze {ty} $0"), same()));
    let callee = format!("@second.{}", ty.suffix());
    let call = Operation::new("call", &[ty, ty], ty, format!("$r = call {ty} {callee}({ty} $1, {ty} $0)"), same());
    all.push(call.declaring(format!("define internal {ty} {callee}({ty} %a, {ty} %b) noinline {{\n  ret {ty} %b\n}}")));
    bit_casts(all, ty);
    if ty.length.is_some() {
        elements(all, rng, ty);
        (0..12).for_each(|_| all.push(shuffle(rng, ty)));
        if ty.scalar.bits().is_power_of_two() && ty.scalar.bits() >= 8 {
            masked_memory(all, ty);
        }
    }
}

fn bit_casts(all: &mut Vec<Operation>, ty: Type) {
    // Not every 80 bits are a number, so nothing is cast to that format.
    let floats = FORMATS.into_iter().filter(|&format| format != Format::Extended).map(Scalar::Float);
    let scalars = [1, 3, 4, 8, 16, 24, 32, 64, 128, ty.bits()].map(Scalar::Int).into_iter().chain(floats);
    for scalar in scalars.filter(|scalar| ty.bits().is_multiple_of(scalar.bits()) && ty.bits() / scalar.bits() <= 128) {
        let to = Type { scalar, length: Some(ty.bits() / scalar.bits()).filter(|&length| length > 1) };
        let evaluate =
            move |x: &[Value]| Some(ty.pack(&x[0]).map_or(vec![Lane::Any; to.lanes()], |bits| to.unpack(&bits)));
        all.push(Operation::cast("bitcast", ty, to, Box::new(evaluate)));
    }
}

fn elements(all: &mut Vec<Operation>, rng: &mut Rng, ty: Type) {
    let (element, position) = (ty.element(), Type::int(pick(rng, &[8, 32, 64])));
    let within = Domain::Below(ty.lanes() as u32);
    let text = format!("$r = extractelement {ty} $0, {position} $1");
    let extract = Box::new(|x: &[Value]| Some(vec![x[0].get(index(&x[1])?)?.clone()]));
    all.push(Operation::new("extractelement", &[ty, position], element, text, extract).limiting(1, within));
    let text = format!("$r = insertelement {ty} $0, {element} $1, {position} $2");
    let insert = Box::new(|x: &[Value]| {
        let mut value = x[0].clone();
        *value.get_mut(index(&x[2])?)? = x[1][0].clone();
        Some(value)
    });
    all.push(Operation::new("insertelement", &[ty, element, position], ty, text, insert).limiting(2, within));
    let reverse = Box::new(|x: &[Value]| Some(x[0].iter().rev().cloned().collect()));
    all.push(Operation::intrinsic("vector.reverse", &[ty], &[ty], ty, reverse));

    // A chain of insertions, which becomes one vector built of scalars.
    let sources: Vec<_> = (0..ty.lanes()).map(|_| rng.usize(1..5)).collect();
    let mut text = format!("$r.0 = bitcast {ty} {} to {ty}", if rng.bool() { "poison" } else { "$0" });
    for (at, source) in sources.iter().enumerate() {
        text += &format!("\n$r.{} = insertelement {ty} $r.{at}, {element} ${source}, i32 {at}", at + 1);
    }
    text += &format!("\n$r = bitcast {ty} $r.{} to {ty}", ty.lanes());
    let build = Box::new(move |x: &[Value]| Some(sources.iter().map(|&source| x[source][0].clone()).collect()));
    all.push(Operation::new("build", &[ty, element, element, element, element], ty, text, build));
}

/// A shuffle of one of the shapes that targets have instructions for, or of none.
fn shuffle(rng: &mut Rng, ty: Type) -> Operation {
    let lanes = ty.lanes();
    let length = pick(rng, &[lanes, lanes, lanes, lanes, lanes.div_ceil(2), lanes * 2, lanes + 1]).min(70);
    let group = (128 / ty.scalar.bits() as usize).clamp(1, lanes);
    let (shape, offset, scale) = (rng.u8(..11), rng.usize(..lanes), 1 << rng.u32(1..4));
    let pattern: Vec<_> = (0..length).map(|_| rng.usize(..2 * lanes)).collect();
    let source = |at: usize| match shape {
        0 => offset,
        1 => at + offset,
        2 => at % lanes + pattern[at] % 2 * lanes,
        3 => at / group * group + (offset % 2 * group + at % group) / 2 + at % 2 * lanes,
        4 => at * scale + offset % scale,
        5 => pattern[at] % lanes,
        6 => at / group * group + pattern[at % group] % group + pattern[at % group] / lanes * lanes,
        7 => pattern[at / scale] / scale * scale + at % scale,
        8 if at.is_multiple_of(scale) => at / scale,
        8 => lanes,
        9 => lanes * 2 - 1 - at % lanes,
        _ => pattern[at],
    };
    let holes = rng.u8(..4) == 0;
    let mask: Vec<_> = (0..length).map(|at| (!holes || rng.u8(..3) > 0).then(|| source(at) % (2 * lanes))).collect();
    let literal: Vec<_> = mask.iter().map(|at| at.map_or("i32 poison".to_owned(), |at| format!("i32 {at}"))).collect();
    let zeros = shape == 8 || rng.u8(..6) == 0;
    let second = if zeros { "zeroinitializer" } else { "$1" };
    let text = format!("$r = shufflevector {ty} $0, {ty} {second}, <{length} x i32> <{}>", literal.join(", "));
    let evaluate = move |x: &[Value]| {
        let lane = |at: usize| {
            if zeros && at >= lanes { Lane::Bits(BigUint::ZERO) } else { x[at / lanes][at % lanes].clone() }
        };
        Some(mask.iter().map(|at| at.map_or(Lane::Any, lane)).collect())
    };
    Operation::new("shufflevector", &[ty, ty], Type { length: Some(length as u32), ..ty }, text, Box::new(evaluate))
}

/// Loads read operand 0 from a stack slot, with operand 1 for the lanes left out; stores write operand 0 over 1.
fn masked_memory(all: &mut Vec<Operation>, ty: Type) {
    let (mask, suffix, lanes) = (ty.mask(), ty.suffix(), ty.lanes());
    let pointers = format!("<{lanes} x ptr>");
    let backwards: Vec<_> = (0..lanes).rev().map(|at| format!("i32 {at}")).collect();
    let addresses =
        format!("$r.all = getelementptr {}, ptr $r.slot, <{lanes} x i32> <{}>\n", ty.element(), backwards.join(", "));
    let mut push = |name: &str, callee: String, loads: bool, evaluate: Evaluate| {
        let scattered = callee.ends_with(&format!("v{lanes}p0"));
        let (address, place, setup) =
            if scattered { (&*pointers, "$r.all", &*addresses) } else { ("ptr", "$r.slot", "") };
        let (initial, call, declaration) = if loads {
            let call = format!("$r = call {ty} {callee}({address} align 1 {place}, {mask} $2, {ty} $1)");
            ("$0", call, format!("declare {ty} {callee}({address}, {mask}, {ty})"))
        } else {
            let call = format!(
                "call void {callee}({ty} $0, {address} align 1 {place}, {mask} $2)\n$r = load {ty}, ptr $r.slot"
            );
            ("$1", call, format!("declare void {callee}({ty}, {address}, {mask})"))
        };
        let text = format!("$r.slot = alloca {ty}\nstore {ty} {initial}, ptr $r.slot\n{setup}{call}");
        all.push(Operation::new(name, &[ty, ty, mask], ty, text, evaluate).declaring(declaration));
    };
    let reversed = |value: &Value| value.iter().rev().cloned().collect::<Value>();
    let chosen = |x: &[Value]| -> Option<Vec<usize>> {
        let flags: Vec<_> = x[2].iter().map(is_set).collect::<Option<_>>()?;
        Some((0..flags.len()).filter(|&at| flags[at]).collect())
    };
    push("masked.load", format!("@llvm.masked.load.{suffix}.p0"), true, Box::new(blend));
    push("masked.store", format!("@llvm.masked.store.{suffix}.p0"), false, Box::new(blend));
    let gather = move |x: &[Value]| blend(&[reversed(&x[0]), x[1].clone(), x[2].clone()]);
    push("masked.gather", format!("@llvm.masked.gather.{suffix}.v{lanes}p0"), true, Box::new(gather));
    let scatter = move |x: &[Value]| blend(&[reversed(&x[0]), x[1].clone(), reversed(&x[2])]);
    push("masked.scatter", format!("@llvm.masked.scatter.{suffix}.v{lanes}p0"), false, Box::new(scatter));
    for (name, loads) in [("masked.expandload", true), ("masked.compressstore", false)] {
        let evaluate = move |x: &[Value]| {
            let mut value = x[1].clone();
            for (packed, spread) in chosen(x)?.into_iter().enumerate() {
                let (to, from) = if loads { (spread, packed) } else { (packed, spread) };
                value[to] = x[0][from].clone();
            }
            Some(value)
        };
        push(name, format!("@llvm.{name}.{suffix}"), loads, Box::new(evaluate));
    }
}

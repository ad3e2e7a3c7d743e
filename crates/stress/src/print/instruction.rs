//! The text of instructions and constants.

use std::fmt::Write;

use super::function::Printer;
use crate::program::{Flags, Function, Instruction, Op, Passing};
use crate::value::{Lane, Scalar, Type, signed};

/// `unknown` is `poison` or `undef`.
pub fn literal(ty: Type, value: &[Lane], unknown: &str) -> String {
    let lane = |lane: Lane| match (lane.known(), ty.scalar) {
        (None, _) => unknown.to_owned(),
        (Some(bits), Scalar::Int(1)) => (bits != 0).to_string(),
        (Some(bits), Scalar::Float(16)) => format!("0xH{:04X}", bits.as_u16()),
        // A `float` is spelt as the `double` that it equals. Converting would quieten a NaN.
        (Some(bits), Scalar::Float(32)) => match f32::from_bits(bits.as_u32()) {
            nan if nan.is_nan() => {
                format!("0x{:016X}", bits.as_u64() >> 31 << 63 | 0x7FF << 52 | bits.as_u64() << 41 >> 12)
            }
            number => format!("0x{:016X}", f64::from(number).to_bits()),
        },
        (Some(bits), Scalar::Float(64)) => format!("0x{:016X}", bits.as_u64()),
        (Some(bits), Scalar::Float(_)) => format!("0xL{:016X}{:016X}", bits.as_u64(), (bits >> 64u32).as_u64()),
        (Some(bits), _) => signed(bits, ty.lane_bits()).to_string(),
    };
    match value.iter().all(|&other| other == value[0]) {
        true if !ty.is_vector() || value[0].known().is_none() => lane(value[0]),
        true => format!("splat ({} {})", ty.element(), lane(value[0])),
        false => {
            let lanes: Vec<String> = value.iter().map(|&it| format!("{} {}", ty.element(), lane(it))).collect();
            format!("<{}>", lanes.join(", "))
        }
    }
}

pub fn parameter_attributes(passing: Passing) -> String {
    match passing {
        Passing::Plain => String::new(),
        Passing::Extended(how) => format!(" {how}"),
        Passing::ByValue { size, align } => format!(" byval([{size} x i8]) align {align}"),
    }
}

pub fn result_type(function: &Function, with_attributes: bool) -> String {
    let types: Vec<String> = function.results.iter().map(|&var| function.ty(var).to_string()).collect();
    match &types[..] {
        [] => "void".to_owned(),
        [only] => format!("{}{only}", if with_attributes { function.result_extension } else { "" }),
        _ => format!("{{ {} }}", types.join(", ")),
    }
}

impl Printer<'_> {
    pub(super) fn ret(&mut self) {
        let (function, ty) = (self.function, result_type(self.function, false));
        let value = match function.results[..] {
            [] => String::new(),
            [only] => self.read(only),
            _ => function.results.iter().enumerate().fold("poison".to_owned(), |so_far, (at, &var)| {
                let (member, whole) = (self.read_typed(var), self.fresh());
                let _ = writeln!(self.text, "  %v{whole} = insertvalue {ty} {so_far}, {member}, {at}");
                format!("%v{whole}")
            }),
        };
        let _ = writeln!(self.text, "  ret {ty} {value}");
    }

    pub(super) fn instruction(&mut self, instruction: &Instruction) {
        let types: Vec<String> = instruction.results.iter().map(|&var| self.function.ty(var).to_string()).collect();
        let structure = format!("{{ {} }}", types.join(", "));
        let line = self.right_side(instruction, &structure);
        let _ = match instruction.results[..] {
            [] => writeln!(self.text, "  {line}"),
            [only] => {
                let value = self.define(only);
                writeln!(self.text, "  %v{value} = {line}")
            }
            _ => {
                let whole = self.fresh();
                let _ = writeln!(self.text, "  %v{whole} = {line}");
                instruction.results.iter().enumerate().try_for_each(|(at, &var)| {
                    let value = self.define(var);
                    writeln!(self.text, "  %v{value} = extractvalue {structure} %v{whole}, {at}")
                })
            }
        };
    }

    fn right_side(&mut self, instruction: &Instruction, structure: &str) -> String {
        let Instruction { op, results, operands, flags, align } = instruction;
        let function = self.function;
        let bare: Vec<String> = operands.iter().map(|&var| self.read(var)).collect();
        let typed: Vec<String> =
            operands.iter().zip(&bare).map(|(&var, it)| format!("{} {it}", function.ty(var))).collect();
        let all = typed.join(", ");
        let [first, last, result] = [operands.first(), operands.last(), results.first()]
            .map(|var| var.map_or(Type::I1, |&var| function.ty(var)));
        let spelt = *flags - Flags::EDGE_IS_POISON - Flags::RECKLESS;
        let words: String = spelt.iter_names().map(|(name, _)| name.to_lowercase() + " ").collect();
        let suffix = || result.suffix();
        match *op {
            Op::Copy => unreachable!("a copy only renames"),
            Op::Input(ref value) => {
                let number = self.fresh();
                let name = format!("{}input{}.{number}", self.prefix, self.index);
                let _ = writeln!(self.data, "{name} = internal global {result} {}", literal(result, value, "poison"));
                format!("load volatile {result}, ptr {name}")
            }
            Op::Plain(name) => format!("{name} {words}{result} {}", bare.join(", ")),
            Op::Intrinsic(name @ ("abs" | "ctlz" | "cttz")) => {
                format!("call {result} @llvm.{name}.{}({all}, i1 {})", suffix(), flags.contains(Flags::EDGE_IS_POISON))
            }
            Op::Intrinsic(name @ ("scmp" | "ucmp" | "fptosi.sat" | "fptoui.sat")) => {
                format!("call {result} @llvm.{name}.{}.{}({all})", suffix(), first.suffix())
            }
            Op::Intrinsic(name) if results.len() == 2 => format!("call {structure} @llvm.{name}.{}({all})", suffix()),
            Op::Intrinsic(name) => format!("call {words}{result} @llvm.{name}.{}({all})", suffix()),
            Op::Cast(name) => format!("{name} {words}{all} to {result}"),
            Op::Compare(predicate) => {
                format!(
                    "{} {words}{predicate} {first} {}",
                    if first.is_float() { "fcmp" } else { "icmp" },
                    bare.join(", ")
                )
            }
            Op::Select => format!("select {all}"),
            Op::Freeze => format!("freeze {all}"),
            Op::Extract => format!("extractelement {all}"),
            Op::Insert => format!("insertelement {all}"),
            Op::Shuffle(ref mask) => {
                let ty = result.with(Scalar::Int(32));
                let lanes: Vec<Lane> =
                    mask.iter().map(|it| it.map_or(Lane::Poison, |at| Lane::Known((at as u32).into()))).collect();
                format!("shufflevector {all}, {ty} {}", literal(ty, &lanes, "poison"))
            }
            Op::Reduce(name) => format!("call {result} @llvm.vector.reduce.{name}.{}({all})", last.suffix()),
            Op::Offset(stride @ (1 | 2 | 4 | 8)) => format!("getelementptr {words}i{}, {all}", stride * 8),
            Op::Offset(stride) => format!("getelementptr {words}[{stride} x i8], {all}"),
            Op::Load => format!("load {words}{result}, {all}, align {align}"),
            Op::Store => format!("store {words}{all}, align {align}"),
            Op::MaskedLoad => {
                let rest = typed[1..].join(", ");
                format!("call {result} @llvm.masked.load.{}.p0(ptr align {align} {}, {rest})", suffix(), bare[0])
            }
            Op::MaskedStore => {
                let name = format!("@llvm.masked.store.{}.p0", first.suffix());
                format!("call void {name}({}, ptr align {align} {}, {})", typed[0], bare[1], typed[2])
            }
            Op::Bytes(name) => {
                let (types, source) = match name {
                    "memset" => ("p0", typed[1].clone()),
                    _ => ("p0.p0", format!("ptr align {align} {}", bare[1])),
                };
                let arguments = format!("ptr align {align} {}, {source}, {}", bare[0], typed[2]);
                format!("call void @llvm.{name}.{types}.{last}({arguments}, i1 {})", flags.contains(Flags::VOLATILE))
            }
            Op::Alloca => format!("alloca i8, {all}, align {align}"),
            Op::StackSave => "call ptr @llvm.stacksave.p0()".to_owned(),
            Op::StackRestore => format!("call void @llvm.stackrestore.p0({all})"),
            Op::Lifetime { slot, starts } => {
                format!(
                    "call void @llvm.lifetime.{}.p0({})",
                    if starts { "start" } else { "end" },
                    self.read_typed(slot)
                )
            }
            Op::Assume => format!("call void @llvm.assume({all})"),
            Op::Call(index) => {
                let callee = &self.program.functions[index];
                let argument = |(&(var, passing), value): (&(usize, Passing), &String)| {
                    format!("{}{} {value}", callee.ty(var), parameter_attributes(passing))
                };
                let arguments: Vec<String> = callee.parameters.iter().zip(&bare).map(argument).collect();
                let (ty, name) = (result_type(callee, true), self.function_name(index));
                format!("{words}call {}{ty} {name}({})", callee.convention, arguments.join(", "))
            }
        }
    }
}

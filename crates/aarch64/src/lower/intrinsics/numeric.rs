//! Intrinsics whose instruction is not found by name: conversions, scalar forms, and those with an operand to move.

use limpid_codegen::dag::{Dag, Op, Val, Vt};
use limpid_codegen::mc::Opcode;

use super::super::{by_width, machine};
use super::{Call, whole};
use crate::isa::{desc_of, intrinsic, op::*};

/// For `float` lanes and for `double` lanes.
const ON_FLOATS: [(&str, [Opcode; 2]); 10] = [
    ("neon.fcvtns", [FCVTNSv4f32, FCVTNSv2f64]),
    ("neon.fcvtnu", [FCVTNUv4f32, FCVTNUv2f64]),
    ("neon.fcvtas", [FCVTASv4f32, FCVTASv2f64]),
    ("neon.fcvtau", [FCVTAUv4f32, FCVTAUv2f64]),
    ("neon.fcvtps", [FCVTPSv4f32, FCVTPSv2f64]),
    ("neon.fcvtpu", [FCVTPUv4f32, FCVTPUv2f64]),
    ("neon.fcvtms", [FCVTMSv4f32, FCVTMSv2f64]),
    ("neon.fcvtmu", [FCVTMUv4f32, FCVTMUv2f64]),
    ("neon.facge", [FACGEv4f32, FACGEv2f64]),
    ("neon.facgt", [FACGTv4f32, FACGTv2f64]),
];

/// The 128-bit vector that has a scalar or a vector in its first lanes.
fn in_vector(dag: &mut Dag, value: Val) -> Val {
    let vt = dag.vt(value);
    let lanes = 128 / vt.element_bits();
    if vt.is_vector() { dag.resize_vector(value, lanes) } else { dag.splat(vt.vector(lanes), value) }
}

/// Runs `opcode` on whole vectors, and takes a `vt` from the first lanes of the result.
fn on_first_lanes(dag: &mut Dag, opcode: Opcode, vt: Vt, values: &[Val], immediates: &[u64]) -> Val {
    let inputs: Vec<Val> = values.iter().map(|&value| in_vector(dag, value)).collect();
    let result = machine(dag, opcode, whole(vt.element().vector(2)), &inputs, immediates);
    if vt.is_vector() { dag.resize_vector(result, vt.lanes()) } else { dag.extract_lane(result, 0) }
}

/// `x * 2^exponent`.
fn scaled(dag: &mut Dag, x: Val, exponent: i64) -> Val {
    let vt = dag.vt(x);
    let bits = if vt.element_bits() == 32 { (127 + exponent) << 23 } else { (1023 + exponent) << 52 };
    let factor = dag.constant(vt.to_int(), bits as u64);
    let factor = dag.bitcast(factor, vt);
    dag.binary(Op::FMUL, x, factor)
}

impl Call<'_> {
    /// `stem` is the name without its types.
    pub(super) fn numeric(&mut self, stem: &str) -> Option<Val> {
        let (dag, &[vt], &[x, ..]) = (&mut *self.dag, self.results, self.arguments) else { return None };
        let (bits, from) = (vt.element_bits(), dag.vt(x));
        let last = dag.as_constant(self.arguments[self.arguments.len() - 1]);
        let fraction_bits = last.filter(|&count| count <= 64).map(|count| count as i64);
        let is_wide = matches!(bits, 32 | 64) && from.element_bits() == bits;
        Some(match (stem, self.arguments) {
            _ if is_wide && let Some((_, opcodes)) = ON_FLOATS.iter().find(|entry| entry.0 == stem) => {
                on_first_lanes(dag, opcodes[usize::from(bits == 64)], vt, self.arguments, &[])
            }
            ("neon.vcvtfp2fxs" | "neon.vcvtfp2fxu", [_, _]) if is_wide => {
                let opcodes = if stem.ends_with('s') { [FCVTZSv4f32, FCVTZSv2f64] } else { [FCVTZUv4f32, FCVTZUv2f64] };
                let x = scaled(dag, x, fraction_bits?);
                on_first_lanes(dag, opcodes[usize::from(bits == 64)], vt, &[x], &[])
            }
            ("neon.vcvtfxs2fp" | "neon.vcvtfxu2fp", [_, _]) if is_wide => {
                let whole = dag.node(if stem == "neon.vcvtfxs2fp" { Op::SINT_TO_FP } else { Op::UINT_TO_FP }, vt, &[x]);
                scaled(dag, whole, -fraction_bits?)
            }
            ("neon.vcvthf2fp", [_]) => on_first_lanes(dag, FCVTLv4i16, vt, &[x], &[]),
            ("neon.vcvtfp2hf", [_]) => on_first_lanes(dag, FCVTNv4i16, vt, &[x], &[]),
            ("neon.sqshlu", &[_, amount]) => {
                let amount = dag.as_splat_constant(amount).filter(|&amount| amount < bits.into())?;
                let opcodes = [SQSHLUv16i8_shift, SQSHLUv8i16_shift, SQSHLUv4i32_shift, SQSHLUv2i64_shift];
                on_first_lanes(dag, by_width(bits, opcodes), vt, &[x], &[amount])
            }
            ("cls", [_]) if from == Vt::I32 => machine(dag, CLSWr, vt, &[x], &[]),
            ("cls64", [_]) if from == Vt::I64 => machine(dag, CLSXr, vt, &[x], &[]),
            ("crypto.sha1h" | "crypto.sha1c" | "crypto.sha1p" | "crypto.sha1m", _) if self.features.allow(SHA1Hrr) => {
                let letter = "hcpm".find(&stem[stem.len() - 1..])?;
                on_first_lanes(dag, [SHA1Hrr, SHA1Crrr, SHA1Prrr, SHA1Mrrr][letter], vt, self.arguments, &[])
            }
            // A scalar form is its vector form's first lane.
            _ if is_wide && vt.bits() == bits && self.arguments.iter().all(|&argument| dag.vt(argument) == vt) => {
                let name = format!("{stem}.v{}{}{bits}", 128 / bits, if vt.is_float() { 'f' } else { 'i' });
                let opcode = intrinsic(name.as_bytes()).filter(|&opcode| self.features.allow(opcode))?;
                let inputs = desc_of(opcode).operands.len() - 1;
                (inputs == self.arguments.len()).then(|| on_first_lanes(dag, opcode, vt, self.arguments, &[]))?
            }
            _ => return None,
        })
    }
}

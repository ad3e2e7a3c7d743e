//! Intrinsics whose instruction is not found by their name: scalar forms, conversions, and those with an operand to move.

use limpid_dag::{Op, Vals, Vt};
use limpid_mc::Opcode;

use super::super::by_width;
use super::Call;
use crate::isa::{intrinsic, op::*};

/// The scalar forms of these take 64 bits and give 32.
const NARROWING: [&str; 9] =
    ["sqxtn", "uqxtn", "sqxtun", "sqshrn", "uqshrn", "sqrshrn", "uqrshrn", "sqshrun", "sqrshrun"];

/// The instruction for `stem` on a 128-bit vector of `lane`.
fn on_vectors_of(stem: &str, lane: Vt) -> Option<Opcode> {
    let bits = lane.element_bits();
    let letter = if lane.is_float() { 'f' } else { 'i' };
    intrinsic(format!("{stem}.v{}{letter}{bits}", 128 / bits).as_bytes())
}

impl Call<'_> {
    /// An instruction that takes the arguments as they are. `stem` is the name without its types.
    pub(super) fn by_other_name(&self, name: &str, stem: &str) -> Option<Opcode> {
        let (&[vt], &[first, ..]) = (self.results, self.arguments) else { return None };
        let from = self.dag.vt(first);
        let named = |name: &str| intrinsic(name.as_bytes());
        let operation = name.trim_start_matches("neon.").trim_start_matches("scalar.").split('.').next()?;
        match stem {
            "cls" => Some(CLSWr),
            "cls64" => Some(CLSXr),
            "neon.vcvthf2fp" => Some(FCVTLv4i16),
            "neon.vcvtfp2hf" => Some(FCVTNv4i16),
            "sisd.fabd" => on_vectors_of("neon.fabd", vt),
            "neon.sqdmulls" => named("neon.sqdmull.v2i64"),
            "crypto.eor3s" | "crypto.eor3u" | "crypto.bcaxs" | "crypto.bcaxu" => named(&stem[..stem.len() - 1]),
            _ if vt == Vt::I32 && from == Vt::I64 && NARROWING.contains(&operation) => {
                named(&format!("neon.{operation}.v2i32"))
            }
            // A conversion is listed under its float type. A scalar form is its vector form's first lane.
            _ if !name.contains(".lane") && (from.element_bits(), from.lanes()) == (vt.element_bits(), vt.lanes()) => {
                on_vectors_of(stem, if from.is_float() { from } else { vt })
            }
            _ => None,
        }
    }

    pub(super) fn numeric(&mut self, name: &str, stem: &str) -> Option<Vals> {
        if let ("prefetch", &[address, writes, level, is_stream, is_data]) = (stem, self.arguments) {
            let [writes, level, is_stream, is_data] =
                [writes, level, is_stream, is_data].map(|it| self.dag.as_constant(it));
            let kind = if writes? != 0 { 2 } else { u64::from(is_data? == 0) };
            let how = self.dag.target_constant(Vt::I64, kind << 3 | (level? & 3) << 1 | is_stream? & 1);
            *self.chain = self.dag.effect(Op::machine(PRFMui.0), &[*self.chain, how, address], 0, 0);
            return Some(Vals::new());
        }
        let (dag, &[vt]) = (&mut *self.dag, self.results) else { return None };
        match (stem, self.arguments) {
            ("neon.sqshlu", &[x, amount]) if vt.element_bits() >= 8 => {
                let amount = dag.as_splat_constant(amount).filter(|&amount| amount < vt.element_bits().into())?;
                let opcodes = [SQSHLUv16i8_shift, SQSHLUv8i16_shift, SQSHLUv4i32_shift, SQSHLUv2i64_shift];
                let amount = dag.constant(Vt::I32, amount);
                self.instruction(by_width(vt.element_bits(), opcodes), &[x, amount])
            }
            ("neon.sqdmulh" | "neon.sqrdmulh", &[x, factors, lane]) if name.contains(".lane") => {
                let lane = dag.as_constant(lane).filter(|&lane| lane < dag.vt(factors).lanes().into())?;
                let factor = dag.extract_lane(factors, lane as u32);
                let factor = dag.splat(vt, factor);
                self.instruction(on_vectors_of(stem, vt)?, &[x, factor])
            }
            _ => None,
        }
    }
}

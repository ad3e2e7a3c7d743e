//! Builds the induction variables that `loop-reduce` asks for: each is one more phi beside the original.

use limpid_ir::{Inst, InstData, Value};

use super::{Builder, Result, operations};
use crate::prepare::{Factor, phi_and_offset, products};
use crate::{Op, Val, Vt};

fn times(cx: &mut Builder, x: Val, factor: Factor) -> Result<Val> {
    let factor = match factor {
        Factor::Constant(constant) => cx.dag.constant(Vt::I64, constant),
        Factor::Invariant(inst) => cx.value(inst.into())?,
    };
    Ok(cx.dag.binary(Op::MUL, x, factor))
}

/// The variable of this number, when its phi is `offset` further on.
fn value_at(cx: &mut Builder, number: usize, offset: u64) -> Result<Val> {
    let current = cx.read_registers(register(cx, number), Vt::I64, 0);
    let offset = cx.dag.constant(Vt::I64, offset);
    let step = times(cx, offset, cx.prepared.loop_reduce.ivs()[number].factor)?;
    Ok(cx.dag.binary(Op::ADD, current, step))
}

/// `base + value * factor`, if an induction variable has it without multiplying.
#[inline]
pub fn reduced_product(cx: &mut Builder, base: Option<Value>, value: Value, factor: Factor) -> Result<Option<Val>> {
    if cx.prepared.loop_reduce.ivs().is_empty() {
        return Ok(None);
    }
    let found = cx.prepared.loop_reduce.find(cx.scope, base, value, factor);
    found.map(|(number, offset)| value_at(cx, number, offset)).transpose()
}

pub fn multiply(cx: &mut Builder, inst: Inst, data: &InstData, operands: &[Value]) -> Result<()> {
    let reduced = products(cx.scope, operands).find_map(|(x, factor)| reduced_product(cx, None, x, factor).transpose());
    let product = reduced.unwrap_or_else(|| operations::lower(cx, data, operands))?;
    cx.define(inst, product);
    Ok(())
}

/// Gives each variable its register.
pub fn make_registers(cx: &mut Builder) {
    cx.first_iv_register = cx.machine.reg_count() as u32;
    for _ in cx.prepared.loop_reduce.ivs() {
        cx.new_registers(Vt::I64);
    }
}

pub fn register(cx: &Builder, number: usize) -> u32 {
    cx.first_iv_register + number as u32
}

/// Puts in a register what a variable takes on an edge where its phi takes `value`.
pub fn export_next_value(cx: &mut Builder, number: usize, value: Value) -> Result<u32> {
    let derived = cx.prepared.loop_reduce.ivs()[number];
    // The phi itself is stepped last, as the branch may use its flags.
    let order = cx.dag.order;
    cx.dag.order = order.saturating_sub(1);
    let next = match phi_and_offset(cx.scope, value).filter(|&(stepped, _)| stepped == derived.iv) {
        Some((_, step)) => value_at(cx, number, step)?,
        None => {
            let mut index = cx.value(value)?;
            if let Some(start) = derived.start {
                let start = cx.value(start.into())?;
                index = cx.dag.binary(Op::ADD, index, start);
            }
            let product = times(cx, index, derived.factor)?;
            let base = derived.base.map(|base| cx.value(base)).transpose()?;
            base.map_or(product, |base| cx.dag.binary(Op::ADD, base, product))
        }
    };
    let register = cx.export(next);
    cx.dag.order = order;
    Ok(register)
}

//! Builds the counters that the plan's strength reduction asks for: each is one more phi beside the original.

use limpid_ir::{Block, Inst, InstData, Value};

use super::plan::{Factor, counter_and_offset, products};
use super::{Builder, Result};
use crate::{Op, Val, Vt};

impl Builder<'_> {
    fn times(&mut self, x: Val, factor: Factor) -> Result<Val> {
        let factor = match factor {
            Factor::Constant(constant) => self.dag.constant(Vt::I64, constant),
            Factor::Invariant(inst) => self.value(inst.into())?,
        };
        Ok(self.dag.binary(Op::MUL, x, factor))
    }

    /// The multiple of this number, when its counter is `offset` further on.
    fn multiple_at(&mut self, number: usize, offset: u64) -> Result<Val> {
        let current = self.read_registers(self.tables.first_multiple + number as u32, Vt::I64, 0);
        let offset = self.dag.constant(Vt::I64, offset);
        let step = self.times(offset, self.plan.multiples[number].factor)?;
        Ok(self.dag.binary(Op::ADD, current, step))
    }

    /// `base + value * factor`, if a counter has it without multiplying.
    #[inline]
    pub(super) fn reduced_product(&mut self, base: Option<Value>, value: Value, factor: Factor) -> Result<Option<Val>> {
        if self.plan.multiples.is_empty() {
            return Ok(None);
        }
        let found = self.plan.find_multiple(self.scope, base, value, factor);
        found.map(|(number, offset)| self.multiple_at(number, offset)).transpose()
    }

    pub(super) fn multiply(&mut self, inst: Inst, data: &InstData, operands: &[Value]) -> Result<()> {
        let reduced =
            products(self.scope, operands).find_map(|(x, factor)| self.reduced_product(None, x, factor).transpose());
        let product = reduced.unwrap_or_else(|| self.pure(data, operands))?;
        self.define(inst, product);
        Ok(())
    }

    /// Hands each multiple of the phi `counter` its next value, where the phi itself is handed `value`.
    pub(super) fn offer_to_multiples(&mut self, counter: Inst, block: Block, value: Value) -> Result<()> {
        // The counter itself is stepped last, as the branch may use its flags.
        let order = self.dag.order;
        self.dag.order = order.saturating_sub(1);
        for number in self.plan.multiples_of(counter) {
            let next = match counter_and_offset(self.scope, value).filter(|&(stepped, _)| stepped == counter) {
                Some((_, step)) => self.multiple_at(number, step)?,
                None => {
                    let (multiple, mut index) = (self.plan.multiples[number], self.value(value)?);
                    if let Some(start) = multiple.start {
                        let start = self.value(start.into())?;
                        index = self.dag.binary(Op::ADD, index, start);
                    }
                    let product = self.times(index, multiple.factor)?;
                    let base = multiple.base.map(|base| self.value(base)).transpose()?;
                    base.map_or(product, |base| self.dag.binary(Op::ADD, base, product))
                }
            };
            let source = self.export(next);
            self.tables.phis.offer(block, self.tables.first_multiple + number as u32, source, 1);
        }
        self.dag.order = order;
        Ok(())
    }
}

//! Members of aggregates and lanes of vectors, which are just bytes of a value's home.

use limpid_target::Error;

use super::values::Flags;
use super::{FastTarget, Selected, Selector};
use limpid_ir::{Inst, InstData, Type, Value};

impl<T: FastTarget> Selector<'_, T> {
    /// Defines `inst` as a copy of a value of kind `Memory`, and returns its home, which may be changed.
    /// At the value's last use its home is simply taken over, so a chain of insertions copies nothing.
    pub fn define_copy(&mut self, inst: Inst, value: Value) -> i32 {
        if let Some(old) = value.as_inst().filter(|_| self.is_used(inst)) {
            let old = self.value(old);
            if old.uses == 1 && old.flags & (Flags::NON_LOCAL | Flags::OWNS_HOME) == Flags::OWNS_HOME {
                let home = old.home;
                (old.uses, old.flags) = (0, Flags::empty());
                self.adopt_home(inst, home);
                return home;
            }
        }
        let home = self.define_memory(inst);
        self.store_value(Self::frame_address(home), value);
        home
    }

    fn member_offset(&mut self, aggregate: Type, indices: &[Value]) -> u32 {
        let member = self.scope.member_at(aggregate, indices);
        if member.is_none() {
            self.fail(Error::invalid("an index does not fit the type that it indexes"));
        }
        member.map_or(0, |(_, offset)| offset as u32)
    }

    fn extract(&mut self, inst: Inst, data: &InstData, whole: Value, offset: u32) {
        let address = Self::frame_address(self.take_memory(whole)).plus(offset);
        self.load_value(inst, self.class(data.ty), address);
    }

    fn insert(&mut self, inst: Inst, operands: &[Value], offset: u32) {
        let home = self.define_copy(inst, operands[0]);
        self.store_value(Self::frame_address(home).plus(offset), operands[1]);
    }

    pub(super) fn extract_value(&mut self, inst: Inst, data: &InstData, operands: &[Value]) {
        let offset = self.member_offset(self.scope.ty(operands[0]), &operands[1..]);
        self.extract(inst, data, operands[0], offset);
        // An `i1` of an undefined aggregate, or one that a call returned, may have any bits above it.
        if !self.class(data.ty).is_native() {
            self.value(inst).flags -= Flags::CLEAN;
        }
    }

    pub(super) fn insert_value(&mut self, inst: Inst, data: &InstData, operands: &[Value]) {
        let offset = self.member_offset(data.ty, &operands[2..]);
        self.insert(inst, operands, offset);
    }

    /// The offset of a lane that is whole bytes, and that a constant names.
    fn lane_offset(&self, vector: Type, index: Value) -> Result<u32, super::Cause> {
        let types = self.scope.types();
        let bits = types.bits(types.scalar(vector));
        let lane = self.scope.as_int(index).filter(|&lane| lane < types.member_count(vector) && bits.is_multiple_of(8));
        lane.map(|lane| (lane * bits / 8) as u32).ok_or("vector-type")
    }

    pub(super) fn extract_element(&mut self, inst: Inst, data: &InstData, operands: &[Value]) -> Selected {
        let offset = self.lane_offset(self.scope.ty(operands[0]), operands[1])?;
        self.extract(inst, data, operands[0], offset);
        Ok(())
    }

    pub(super) fn insert_element(&mut self, inst: Inst, data: &InstData, operands: &[Value]) -> Selected {
        let offset = self.lane_offset(data.ty, operands[2])?;
        self.insert(inst, operands, offset);
        Ok(())
    }
}

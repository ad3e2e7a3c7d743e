//! Members of aggregates and lanes of vectors, which are just bytes of a value's home.

use limpid_ir::{Inst, InstData, Type, Value};
use limpid_target::Error;

use crate::selector::{Cause, Selected, Selector};
use crate::target::FastTarget;
use crate::{bytes, memory};

/// Defines `inst` as a copy of a value of kind `Memory`, and returns its home, which may be changed.
/// At the value's last use its home is simply taken over, so a chain of insertions copies nothing.
pub fn define_copy<T: FastTarget>(s: &mut Selector<T>, inst: Inst, value: Value) -> i32 {
    if let Some(old) = value.as_inst().filter(|_| s.is_used(inst))
        && let Some(home) = s.value(old).pass_on_home()
    {
        s.adopt_home(inst, home);
        return home;
    }
    let home = s.define_memory(inst);
    memory::store_value(s, T::frame_address(home), value);
    home
}

fn member_offset<T: FastTarget>(s: &mut Selector<T>, aggregate: Type, indices: &[Value]) -> u32 {
    let member = s.scope.member_at(aggregate, indices);
    if member.is_none() {
        s.fail(Error::invalid("an index does not fit the type that it indexes"));
    }
    member.map_or(0, |(_, offset)| offset as u32)
}

fn extract<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData, whole: Value, offset: u32) {
    let address = T::frame_address(bytes::take_memory(s, whole)).plus(offset);
    memory::load_value(s, inst, s.class(data.ty), address);
}

fn insert<T: FastTarget>(s: &mut Selector<T>, inst: Inst, operands: &[Value], offset: u32) {
    let home = define_copy(s, inst, operands[0]);
    memory::store_value(s, T::frame_address(home).plus(offset), operands[1]);
}

pub fn extract_value<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData, operands: &[Value]) {
    let offset = member_offset(s, s.scope.ty(operands[0]), &operands[1..]);
    extract(s, inst, data, operands[0], offset);
    // An `i1` of an undefined aggregate, or one that a call returned, may have any bits above it.
    if !s.class(data.ty).is_native() {
        s.value(inst).set_clean(false);
    }
}

pub fn insert_value<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData, operands: &[Value]) {
    let offset = member_offset(s, data.ty, &operands[2..]);
    insert(s, inst, operands, offset);
}

/// The offset of a lane that is whole bytes, and that a constant names.
fn lane_offset<T: FastTarget>(s: &Selector<T>, vector: Type, index: Value) -> Result<u32, Cause> {
    let types = s.scope.types();
    let bits = types.bits(types.scalar(vector));
    let lane = s.scope.as_int(index).filter(|&lane| lane < types.member_count(vector) && bits.is_multiple_of(8));
    lane.map(|lane| (lane * bits / 8) as u32).ok_or("vector-type")
}

pub fn extract_element<T: FastTarget>(
    s: &mut Selector<T>,
    inst: Inst,
    data: &InstData,
    operands: &[Value],
) -> Selected {
    let offset = lane_offset(s, s.scope.ty(operands[0]), operands[1])?;
    extract(s, inst, data, operands[0], offset);
    Ok(())
}

pub fn insert_element<T: FastTarget>(s: &mut Selector<T>, inst: Inst, data: &InstData, operands: &[Value]) -> Selected {
    let offset = lane_offset(s, data.ty, operands[2])?;
    insert(s, inst, operands, offset);
    Ok(())
}

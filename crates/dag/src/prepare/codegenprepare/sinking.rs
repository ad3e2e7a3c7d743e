//! What crosses between regions: an instruction's operands, so that it is built again where it folds into its user;
//! its value; or its value already extended, where extending is free.

use limpid_ir::{AttrKind, GepStep, GepWalk, Inst, InstData, Opcode, Type, Value};

use super::{Input, InstState, OutsideUses, Placement};
use crate::prepare::Factor;
use crate::{AddressMode, Vt};

/// How many sunk instructions may be stacked on one another.
const MAX_SINK_DEPTH: u8 = 4;

/// How to extend an exported value for the regions that would do it. A load extends for free; so does 32-bit
/// arithmetic, with zeros; and a caller may have extended an argument.
#[inline]
pub(super) fn early_extension(input: &Input, outside_uses: OutsideUses, inst: Inst, data: &InstData) -> Placement {
    if !outside_uses.intersects(OutsideUses::ZERO_EXTENDED | OutsideUses::SIGN_EXTENDED)
        || !input.context.optimize
        || !(Type::I8..=Type::I32).contains(&data.ty)
    {
        return Placement::empty();
    }
    let has = |kind| data.opcode == Opcode::Argument && input.context.scope.attrs().param(inst.0 as usize).has(kind);
    let is_load = data.opcode == Opcode::Load && data.is_simple_access();
    let clears_upper_half = data.ty == Type::I32 && data.opcode.is_binary() && !outside_uses.contains(OutsideUses::PHI);
    let width = if outside_uses.contains(OutsideUses::WIDE) { Placement::WIDE } else { Placement::empty() };
    match () {
        _ if outside_uses.contains(OutsideUses::SIGN_EXTENDED) && (is_load || has(AttrKind::SExt)) => {
            Placement::SIGN_EXTENDED | width
        }
        _ if outside_uses.contains(OutsideUses::ZERO_EXTENDED)
            && (is_load || has(AttrKind::ZExt) || clears_upper_half) =>
        {
            Placement::ZERO_EXTENDED | width
        }
        _ => Placement::empty(),
    }
}

/// Whether an instruction that other regions use is better built again in each of them.
pub(super) fn sinks(input: &Input, state: InstState, data: &InstData) -> bool {
    let scope = input.context.scope;
    if !input.context.optimize || state.sink_depth >= MAX_SINK_DEPTH || !data.opcode.is_pure() {
        return false;
    }
    let operands = scope.function.operands_of(data);
    let source = scope.ty(operands[0]);
    let fits_register = |ty: Type| (Type::I1..=Type::PTR).contains(&ty);
    match data.opcode {
        _ if state.outside_uses.contains(OutsideUses::PHI) => false,
        Opcode::ICmp => fits_register(source),
        Opcode::FCmp => source == Type::FLOAT || source == Type::DOUBLE,
        Opcode::And => {
            (OutsideUses::TEST | OutsideUses::EQUAL).contains(state.outside_uses) && scope.as_int(operands[1]).is_some()
        }
        Opcode::PtrToInt | Opcode::IntToPtr => {
            matches!((source, data.ty), (Type::PTR, Type::I64) | (Type::I64, Type::PTR))
        }
        // Its upper half would take a register, and hide that a product is of two words.
        Opcode::ZExt | Opcode::SExt => data.ty == Type::I128 && fits_register(source),
        Opcode::Trunc => {
            let is_shared = operands[0].as_inst().is_some_and(|source| input.info.uses(source) > 1);
            fits_register(source) && (data.ty == Type::I1 || is_shared)
        }
        Opcode::GetElementPtr => data.ty == Type::PTR && sinks_address(input, state.outside_uses, data, operands),
        _ => false,
    }
}

/// Whether a `getelementptr` folds into all of its uses in other regions.
fn sinks_address(input: &Input, outside_uses: OutsideUses, data: &InstData, operands: &[Value]) -> bool {
    let scope = input.context.scope;
    let mut mode = AddressMode { has_base: true, ..AddressMode::default() };
    let mut walk = GepWalk::new(scope.constants(), data.source_type);
    for &index in &operands[1..] {
        let constant = index.as_const().and_then(|index| scope.constants().as_index(index));
        match (walk.step(index), constant) {
            (Some(GepStep::Field(offset)), _) => mode.offset = mode.offset.wrapping_add(offset as i64),
            (Some(GepStep::Scaled(size)), Some(count)) => {
                mode.offset = mode.offset.wrapping_add(count.wrapping_mul(size as i64));
            }
            (Some(GepStep::Scaled(size)), None) if mode.scale == 0 && scope.ty(index) == Type::I64 => {
                let has_iv = |base| input.loop_reduce.find(scope, base, index, Factor::Constant(size)).is_some();
                if !has_iv(Some(operands[0])) {
                    mode.scale = if has_iv(None) { 1 } else { size as i64 };
                }
            }
            _ => return false,
        }
    }
    let base = operands[0].as_inst().map(|base| scope.function[base].opcode);
    let folds = match mode.scale {
        0 => base == Some(Opcode::Alloca) || (OutsideUses::ADDRESS | OutsideUses::OFFSET).contains(outside_uses),
        _ => outside_uses == OutsideUses::ADDRESS && (base.is_some() || !input.context.is_pic),
    };
    let vt = if mode.scale > 1 && mode.scale <= 8 { Vt::int(mode.scale as u32 * 8) } else { Vt::I8 };
    folds && input.context.lowering.is_legal_address(mode, vt)
}

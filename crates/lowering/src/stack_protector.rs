//! Which functions get a stack guard, where it is checked, and which locals lie next to it. Both tiers ask here.

use limpid_ir::{AttrKind, Block, CallingConv, Inst, InstData, Opcode, Scope, TailKind, Type, TypeKind};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

/// How likely a local is to overflow. Under a guard, locals lie in this order with the likeliest next to the guard, so
/// that an overflow reaches none that is less exposed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    #[default]
    None,
    AddressTaken,
    /// It is or holds an array that is smaller than `"stack-protector-buffer-size"`.
    SmallArray,
    LargeArray,
    /// A large array of bytes, or a run of a large or unknown count: what plain `ssp` protects.
    Buffer,
}

fn buffer_size(scope: Scope) -> u64 {
    scope.attrs().function().number("stack-protector-buffer-size").unwrap_or(8)
}

/// The exposure that an `alloca` has by its type and count.
fn array_exposure(scope: Scope, alloca: &InstData, buffer_size: u64) -> Exposure {
    let types = scope.types();
    let array = |size| if size >= buffer_size { Exposure::LargeArray } else { Exposure::SmallArray };
    let mut exposure = match scope.as_int(scope.function.operands_of(alloca)[0]) {
        Some(1) => Exposure::None,
        Some(count) if count < buffer_size => array(types.alloc_size(alloca.source_type).saturating_mul(count)),
        _ => Exposure::Buffer,
    };
    let mut work: SmallVec<[Type; 16]> = smallvec![alloca.source_type];
    let mut seen = FxHashSet::default();
    while let Some(ty) = work.pop() {
        match types.kind(ty) {
            TypeKind::Array { element: Type::I8, len } if *len >= buffer_size => return Exposure::Buffer,
            TypeKind::Array { .. } => exposure = exposure.max(array(types.alloc_size(ty))),
            TypeKind::Struct(structure) if ty == alloca.source_type || seen.insert(ty) => {
                work.extend_from_slice(&structure.fields)
            }
            _ => {}
        }
    }
    exposure
}

/// Whether the function's attributes and locals call for a guard. Under `sspstrong` any `alloca` does.
pub fn is_needed(scope: Scope) -> bool {
    let attrs = scope.attrs().function();
    let is_strong = attrs.has(AttrKind::StackProtectStrong);
    if attrs.has(AttrKind::StackProtectReq) || !is_strong && !attrs.has(AttrKind::StackProtect) {
        return attrs.has(AttrKind::StackProtectReq) && !attrs.has(AttrKind::Naked);
    }
    let size = buffer_size(scope);
    let mut allocas = scope.function.insts.iter().filter(|data| data.opcode == Opcode::Alloca);
    allocas.any(|data| is_strong || array_exposure(scope, data, size) == Exposure::Buffer)
}

/// Gives `out` an entry for each instruction up to the end of the entry block. Only those of allocas mean anything.
pub fn find_exposures(scope: Scope, out: &mut Vec<Exposure>) {
    let function = scope.function;
    let size = buffer_size(scope);
    let entry = &function.insts[..function.block_range(Block::ENTRY).end as usize];
    out.clear();
    out.extend(entry.iter().map(|data| match data.opcode {
        Opcode::Alloca => array_exposure(scope, data, size),
        _ => Exposure::None,
    }));
    for data in &function.insts {
        let operands = function.operands_of(data);
        let escaping = match data.opcode {
            Opcode::Load => continue,
            Opcode::Store => &operands[..1],
            _ => operands,
        };
        for inst in escaping.iter().filter_map(|operand| operand.as_inst()) {
            if let Some(exposure) = out.get_mut(inst.0 as usize) {
                *exposure = Exposure::AddressTaken.max(*exposure);
            }
        }
    }
}

/// Whether `inst` is a call that can only throw. The guard is checked before it, since unwinding trusts the frame.
pub fn throws(scope: Scope, inst: Inst) -> bool {
    matches!(scope.function[inst].opcode, Opcode::Call | Opcode::Invoke) && {
        let call = scope.call(inst);
        call.has_attr(AttrKind::NoReturn) && !call.has_attr(AttrKind::NoUnwind)
    }
}

/// Whether the DAG checks the guard before `inst`, since the function may not come back from that.
pub fn may_leave_by(scope: Scope, inst: Inst) -> bool {
    let data = &scope.function[inst];
    match data.opcode {
        Opcode::Ret => true,
        Opcode::Call if data.tail_kind() == TailKind::MustTail || may_be_guaranteed_jump(scope, inst) => true,
        _ => throws(scope, inst),
    }
}

/// Whether `call` is in tail position, in a convention that can guarantee that it is a jump.
fn may_be_guaranteed_jump(scope: Scope, call: Inst) -> bool {
    let function = scope.function;
    if function[call].tail_kind() != TailKind::Tail || function[call].calling_conv == CallingConv::C {
        return false;
    }
    let mut next = scope.next_with_code(call.0 + 1);
    if let (Opcode::Br, &[to]) = (function[next].opcode, function.operands(next)) {
        next = scope.next_with_code(function.block_range(to.to_block()).start);
    }
    function[next].opcode == Opcode::Ret
}

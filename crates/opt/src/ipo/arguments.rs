//! `ipsccp` and `deadargelim`, for internal functions whose calls are all in view: an argument that is the same
//! constant at every call becomes that, and one that is not used is no longer passed.

use limpid_ir::metadata::FunctionDebug;
use limpid_ir::{
    AttrKind, AttrListId, Const, Constant, Constants, Function, GlobalId, GlobalKind, Inst, InstFlags, Module, Opcode,
    Scope, Span, TailKind, Type, Value,
};
use limpid_observe::{Counter, Observer};
use smallvec::SmallVec;

use super::Unit;
use super::reachability::for_each_reference;

/// Arguments with these are part of a protocol, or are not what the caller passes.
const SPECIAL: u128 = AttrKind::InAlloca.bit()
    | AttrKind::Preallocated.bit()
    | AttrKind::SwiftError.bit()
    | AttrKind::SwiftSelf.bit()
    | AttrKind::SwiftAsync.bit()
    | AttrKind::Nest.bit();
/// Smaller functions will be inlined anyway.
const FEWEST_INSTRUCTIONS: usize = 12;
/// One bit for each argument.
type Mask = u64;

/// By global: each call with the function that it is in, or `None` if the function has any other use.
fn call_sites(unit: &Unit<'_>) -> Vec<Option<Vec<(GlobalId, Inst)>>> {
    let module = &*unit.module;
    let is_open = |id: GlobalId| {
        let Some(stored) = unit.bodies[id.0 as usize].as_ref().filter(|_| module[id].linkage.is_local()) else {
            return false;
        };
        let (attrs, function) = (module.attributes.list(stored.attrs), &stored.function);
        stored.is_canonical
            && (1..=Mask::BITS).contains(&function.arg_count)
            && (function.body().len() >= FEWEST_INSTRUCTIONS || attrs.function().has(AttrKind::NoInline))
            && !module.function_type(id).variadic
            && attrs.value_kinds() & SPECIAL == 0
            && ![AttrKind::OptimizeNone, AttrKind::AllocSize, AttrKind::AllocKind]
                .iter()
                .any(|&kind| attrs.function().has(kind))
            && !function.insts.iter().any(|data| data.opcode == Opcode::Call && data.tail_kind() == TailKind::MustTail)
    };
    let mut sites: Vec<Option<Vec<_>>> = module.globals.keys().map(|id| is_open(id).then(Vec::new)).collect();
    let mut references = vec![0; sites.len()];
    unit.for_each_named_outside_bodies(|global| references[global.0 as usize] += 1);
    for (id, stored) in unit.stored() {
        for_each_reference(module, stored, |global| references[global.0 as usize] += 1);
        let (function, scope) = (&stored.function, Scope::new(module, &stored.function));
        let is_plain = |&inst: &Inst| match function[inst].opcode {
            Opcode::Call => function[inst].tail_kind() != TailKind::MustTail,
            opcode => opcode == Opcode::Invoke,
        };
        for inst in
            function.body().filter(is_plain).filter(|&inst| !function[inst].flags.contains(InstFlags::HAS_BUNDLES))
        {
            let call = scope.call(inst);
            if let Some(sites) = call.decl.and(call.global).and_then(|callee| sites[callee.0 as usize].as_mut()) {
                sites.push((id, inst));
            }
        }
    }
    sites
        .into_iter()
        .zip(references)
        .map(|(sites, references)| sites.filter(|it| !it.is_empty() && it.len() == references))
        .collect()
}

fn function<'a>(unit: &'a Unit<'_>, id: GlobalId) -> &'a Function {
    &unit.bodies[id.0 as usize].as_ref().expect("the function has its body").function
}

fn is_same_constant(left: (Constants<'_>, Const), right: (Constants<'_>, Const)) -> bool {
    let (first, second) = (left.0.get(left.1), right.0.get(right.1));
    let parts = first.operands().iter().zip(second.operands());
    first.operands().len() == second.operands().len()
        && first.with_operands(second.operands()) == second
        && parts.into_iter().all(|(&a, &b)| is_same_constant((left.0, a), (right.0, b)))
}

/// `ipsccp`.
pub fn propagate_constants(unit: &mut Unit<'_>, observer: &mut Observer) {
    const MOST_ROUNDS: usize = 3;
    let sites = call_sites(unit);
    let mut replaced: Vec<Mask> = vec![0; sites.len()];
    // A constant that has reached a function may now be what it passes on.
    for _ in 0..MOST_ROUNDS {
        let mut count = 0;
        for (id, calls) in (0..).map(GlobalId).zip(&sites).filter_map(|(id, calls)| Some((id, calls.as_ref()?))) {
            for arg in function(unit, id)
                .args()
                .filter(|arg| replaced[id.0 as usize] & 1 << arg.0 == 0)
                .collect::<SmallVec<[_; 8]>>()
            {
                let Some((caller, constant)) = common_constant(unit, id, arg, calls) else { continue };
                let constant = unit.share_constant(caller, constant);
                let is_number = matches!(
                    unit.module.constants.get(constant),
                    Constant::Int(_) | Constant::Float(_) | Constant::Zero
                );
                let function = unit.change_function(id);
                let uses = function.operand_pool.iter_mut().filter(|operand| **operand == arg.into());
                uses.for_each(|operand| *operand = constant.into());
                if is_number {
                    function
                        .debug
                        .values
                        .iter_mut()
                        .filter(|value| **value == arg.into())
                        .for_each(|value| *value = constant.into());
                }
                replaced[id.0 as usize] |= 1 << arg.0;
                count += 1;
            }
        }
        observer.add(Counter::NumArgsElimed, count);
        if count == 0 {
            break;
        }
    }
}

/// The constant that every call passes for `arg`, and a function that holds it.
fn common_constant(unit: &Unit<'_>, id: GlobalId, arg: Inst, calls: &[(GlobalId, Inst)]) -> Option<(GlobalId, Const)> {
    let module = &*unit.module;
    let constants = |caller| Scope::new(module, function(unit, caller)).constants();
    let passed = calls.iter().map(|&(caller, call)| (caller, function(unit, caller).call_args(call)[arg.0 as usize]));
    let mut passed = passed
        .filter(|&(caller, value)| caller != id || value != arg.into())
        .map(|(caller, value)| Some((caller, value.as_const()?)));
    let first = passed.next()??;
    let is_copied = module.attributes.list(module.function(id).attrs).param(arg.0 as usize).has(AttrKind::ByVal);
    let mut is_portable = !is_copied
        && !matches!(constants(first.0).get(first.1), Constant::BlockAddress(..) | Constant::Undef | Constant::Poison);
    super::reachability::for_each_global(constants(first.0), first.1, &mut |global| {
        is_portable &= module[global].tls.is_none()
    });
    let is_same = |other: Option<(GlobalId, Const)>| {
        other.is_some_and(|it| is_same_constant((constants(first.0), first.1), (constants(it.0), it.1)))
    };
    (is_portable && passed.all(is_same)).then_some(first)
}

/// `deadargelim`.
pub fn remove_dead(unit: &mut Unit<'_>, observer: &mut Observer) {
    let sites = call_sites(unit);
    let mut dead: Vec<(GlobalId, Mask)> = Vec::new();
    for (id, calls) in (0..).map(GlobalId).zip(&sites).filter_map(|(id, calls)| Some((id, calls.as_ref()?))) {
        let mask = dead_arguments(function(unit, id), calls);
        if mask == 0 {
            continue;
        }
        observer.add(Counter::NumArgumentsEliminated, mask.count_ones().into());
        let (module, old) = (&*unit.module, unit.module.function_type(id));
        let ty = module.types.function(old.result, &without(&old.params, mask), false).expect("the signature is valid");
        for &(caller, call) in calls {
            let attrs = attrs_without(unit.module, function(unit, caller)[call].attrs(), mask);
            let function = unit.change_function(caller);
            let (data, operands) = (function[call], without(function.operands(call), mask << 1));
            let (start, slots) = (data.operands.start, &mut function.operand_pool[data.operands.range()]);
            slots.fill(Value::index(0));
            slots[..operands.len()].copy_from_slice(&operands);
            function.insts[call.0 as usize] = data.with_call(ty, data.calling_conv, attrs);
            function.insts[call.0 as usize].operands = Span { start, len: operands.len() as u32 };
        }
        let attrs = attrs_without(unit.module, unit.module.function(id).attrs, mask);
        unit.bodies[id.0 as usize].as_mut().expect("the function has its body").attrs = attrs;
        let global = &mut unit.module.globals[id];
        global.value_type = ty;
        if let GlobalKind::Function(decl) = &mut global.kind {
            decl.attrs = attrs;
        }
        dead.push((id, mask));
    }
    // This renumbers instructions, so it waits until the calls have been found by their numbers.
    for (id, mask) in dead {
        remove_arguments(unit.change_function(id), mask);
    }
}

/// Those that are at most passed on, in their own place, to the function itself.
fn dead_arguments(function: &Function, calls: &[(GlobalId, Inst)]) -> Mask {
    let mut uses: SmallVec<[usize; 8]> = smallvec::smallvec![0; function.arg_count as usize];
    for operand in &function.operand_pool {
        uses.get_mut(operand.bits() as usize).into_iter().for_each(|count| *count += 1);
    }
    for &(_, call) in calls.iter().filter(|call| call.0 == function.id) {
        let own = function.args().zip(function.call_args(call)).filter(|&(arg, &passed)| passed == arg.into());
        own.for_each(|(arg, _)| uses[arg.0 as usize] -= 1);
    }
    // The last bit stays free for the callee among a call's operands.
    (0..Mask::BITS - 1).zip(uses).filter(|it| it.1 == 0).fold(0, |mask, (index, _)| mask | 1 << index)
}

fn without<T: Copy>(items: &[T], mask: Mask) -> Vec<T> {
    (0..).zip(items).filter(|&(index, _)| mask.checked_shr(index).unwrap_or(0) & 1 == 0).map(|it| *it.1).collect()
}

fn attrs_without(module: &Module, attrs: AttrListId, mask: Mask) -> AttrListId {
    let list = module.attributes.list(attrs);
    module.attributes.intern_list(list.function_id(), list.result_id(), &without(list.param_ids(), mask))
}

fn remove_arguments(function: &mut Function, mask: Mask) {
    let count = mask.count_ones();
    let moved =
        |inst: Inst| Inst(inst.0 - if inst.0 < Mask::BITS { (mask & ((1 << inst.0) - 1)).count_ones() } else { count });
    let mut debug = FunctionDebug::default();
    function.body().for_each(|inst| {
        function.debug.location(inst).into_iter().for_each(|location| debug.set_location(moved(inst), location))
    });
    debug.records = std::mem::take(&mut function.debug.records);
    debug.records.iter_mut().for_each(|record| record.before = moved(record.before));
    debug.values = std::mem::take(&mut function.debug.values);
    function.debug = debug;
    let gone = function.constants.push(Type::I1, Constant::Poison).into();
    for value in function.operand_pool.iter_mut().chain(&mut function.debug.values) {
        if let Some(inst) = value.as_inst() {
            *value = if mask.checked_shr(inst.0).unwrap_or(0) & 1 == 0 { moved(inst).into() } else { gone };
        }
    }
    function.insts = without(&function.insts, mask);
    function.inst_names = without(&function.inst_names, mask);
    function.arg_count -= count;
    function.block_ends.iter_mut().for_each(|end| *end -= count);
    function.attachments.iter_mut().for_each(|attachment| attachment.inst = moved(attachment.inst));
    function.bundles.iter_mut().for_each(|bundle| bundle.inst = moved(bundle.inst));
}

//! `function-attrs`: works out what a function does not do, for its callers to read. When the stage ends, that becomes
//! the function's attributes.

use limpid_ir::{Attr, AttrKind, AttrListId, AttrSetId, Inst, InstFlags, Module, Opcode, Type, Value};
use smallvec::SmallVec;

use super::Summary;
use crate::analysis::{Effects, ParamFacts, is_noalias_call, param_facts, underlying_object};
use crate::body::Body;
use crate::pipeline::Context;

pub fn run(body: &mut Body<'_>, cx: &mut Context<'_>) -> bool {
    if body.program.has_exact_definition(body.id()) {
        cx.flow.update_order(body);
        let is_pointer = |arg: Inst| body[arg].ty == Type::PTR;
        let params: SmallVec<[ParamFacts; 8]> = body
            .args()
            .map(|arg| if is_pointer(arg) { argument_facts(body, arg) } else { ParamFacts::empty() })
            .collect();
        let mut effects = effects(body, cx.flow.has_cycles());
        // Once an argument is captured, any callee may reach its memory.
        if body.args().zip(&params).any(|(arg, facts)| is_pointer(arg) && !facts.contains(ParamFacts::NO_CAPTURE)) {
            effects |= Effects::from_bits_retain(effects.bits() >> 4) & Effects::ARGS;
        }
        cx.summary = Some(Summary { effects, params, returns_noalias: returns_noalias(body, cx) });
    }
    false
}

fn is_self_call(body: &Body<'_>, inst: Inst) -> bool {
    body[inst].opcode.is_call() && body.call(inst).decl.is_some() && body.call(inst).global == Some(body.id())
}

fn effects(body: &Body<'_>, has_cycles: bool) -> Effects {
    let mut all = Effects::NEVER_RETURNS;
    all.set(Effects::MAY_NOT_RETURN, has_cycles);
    // What calls of itself would add, if it turns out to touch its arguments.
    let mut recursive = Effects::empty();
    for inst in body.blocks().flat_map(|block| body.insts(block)) {
        let mut own = body.effects(inst) & Effects::UNKNOWN;
        match body[inst].opcode {
            Opcode::Ret => all.remove(Effects::NEVER_RETURNS),
            // What its pad does not catch, it resumes, unless the pad is not entered at all.
            Opcode::Invoke if catches_all(body, inst) => own.remove(Effects::MAY_UNWIND),
            _ => {}
        }
        if is_self_call(body, inst) {
            all |= Effects::MAY_NOT_RETURN;
            recursive |= seen_from_outside(body, inst, Effects::ARGS);
        } else if !all.contains(own) || own.intersects(Effects::ARGS) {
            all |= (own - Effects::ARGS) | seen_from_outside(body, inst, own & Effects::ARGS);
        }
    }
    if all.intersects(Effects::ARGS) {
        all |= recursive;
    }
    if body.has_attr(AttrKind::MustProgress) && !all.intersects(Effects::WRITES | Effects::NEVER_RETURNS) {
        all.remove(Effects::MAY_NOT_RETURN);
    }
    all
}

fn catches_all(body: &Body<'_>, invoke: Inst) -> bool {
    let pad = body.first_non_phi(body.successors(body.block_of(invoke)).next_back().expect("an invoke has a pad"));
    let is_catch_all = |&clause: &Value| body.is_zero(clause) && body.ty(clause) == Type::PTR;
    let is_empty_filter =
        |&clause: &Value| body.types().is_aggregate(body.ty(clause)) && body.types().member_count(body.ty(clause)) == 0;
    body.operands(pad).iter().any(|clause| is_catch_all(clause) || is_empty_filter(clause))
}

/// What accesses through an instruction's pointer operands are to a caller of this function.
fn seen_from_outside(body: &Body<'_>, inst: Inst, accesses: Effects) -> Effects {
    let mut seen = Effects::empty();
    let mut add = |pointer: Value, accesses: Effects| {
        let object = underlying_object(body, pointer);
        let is_constant =
            body.as_global(object).and_then(|it| body.module[it].as_variable()).is_some_and(|it| it.is_constant);
        match object.as_inst().map(|object| body[object].opcode) {
            Some(Opcode::Alloca) => {}
            Some(Opcode::Argument) => seen |= accesses,
            None if is_constant => {}
            None => seen |= Effects::from_bits_retain(accesses.bits() << 4),
            // It may be based on an argument in a way that was not seen through.
            Some(_) => seen |= accesses | Effects::from_bits_retain(accesses.bits() << 4),
        }
    };
    match body[inst].opcode {
        _ if accesses.is_empty() => {}
        Opcode::Load | Opcode::Store | Opcode::AtomicCmpXchg | Opcode::AtomicRMW => {
            add(body.pointer_operand(inst), accesses)
        }
        Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
            let types = body.types();
            for (index, &arg) in
                body.call_args(inst).iter().enumerate().filter(|it| types.is_pointer(types.scalar(body.ty(*it.1))))
            {
                let (facts, mut accesses) = (param_facts(body, inst, index), accesses);
                accesses.set(accesses & Effects::READS_ARGS, !facts.contains(ParamFacts::NO_READ));
                accesses.set(accesses & Effects::WRITES_ARGS, !facts.contains(ParamFacts::NO_WRITE));
                add(arg, accesses);
            }
        }
        _ => return accesses,
    }
    seen
}

fn argument_facts(body: &Body<'_>, arg: Inst) -> ParamFacts {
    const MOST_POINTERS: usize = 256;
    let mut facts = ParamFacts::all();
    let mut pointers: SmallVec<[Inst; 16]> = smallvec::smallvec![arg];
    let mut next = 0;
    while let Some(&pointer) = pointers.get(next) {
        next += 1;
        for each in body.uses(pointer) {
            let (user, index) = (each.user, body.operand_index(each));
            match (body[user].opcode, index) {
                _ if body[user].flags.contains(InstFlags::VOLATILE) || pointers.len() > MOST_POINTERS => {
                    return ParamFacts::empty();
                }
                (Opcode::Load, _) => facts.remove(ParamFacts::NO_READ),
                (Opcode::Store, 1) => facts.remove(ParamFacts::NO_WRITE),
                (Opcode::AtomicCmpXchg | Opcode::AtomicRMW, 0) => {
                    facts.remove(ParamFacts::NO_READ | ParamFacts::NO_WRITE)
                }
                (Opcode::ICmp, _) => facts.remove(ParamFacts::NO_ADDRESS),
                (Opcode::GetElementPtr, _) if body[user].ty == Type::PTR => pointers.push(user),
                (Opcode::PHI | Opcode::Select, _) if pointers.contains(&user) => {}
                (Opcode::PHI | Opcode::Select, _) => pointers.push(user),
                (Opcode::Call | Opcode::Invoke, 1..) if index - 1 == arg.0 as usize && is_self_call(body, user) => {}
                (Opcode::Call | Opcode::Invoke, 1..) => {
                    let (mut passed, effects) = (param_facts(body, user, index - 1), body.effects(user));
                    if !passed.contains(ParamFacts::NO_CAPTURE) {
                        return ParamFacts::empty();
                    }
                    passed.set(ParamFacts::NO_READ - passed, !effects.contains(Effects::READS_ARGS));
                    passed.set(ParamFacts::NO_WRITE - passed, !effects.contains(Effects::WRITES_ARGS));
                    facts &= passed;
                }
                _ => return ParamFacts::empty(),
            }
        }
    }
    facts
}

/// Whether the function returns only null, or memory that it allocated and kept no pointer to.
fn returns_noalias(body: &Body<'_>, cx: &mut Context<'_>) -> bool {
    const MOST_VALUES: usize = 16;
    if body.module.function_type(body.id()).result != Type::PTR {
        return false;
    }
    let returns = body.blocks().map(|block| body.terminator(block)).filter(|&last| body[last].opcode == Opcode::Ret);
    let mut values: SmallVec<[Value; MOST_VALUES]> = returns.map(|ret| body.operand(ret, 0)).collect();
    let mut allocates = false;
    for _ in 0..MOST_VALUES {
        let Some(value) = values.pop() else { return allocates };
        match value.as_inst() {
            None if body.is_zero(value) || body.is_undef_or_poison(value) => {}
            Some(phi) if body[phi].opcode == Opcode::PHI => values.extend(body.incoming(phi).map(|entry| entry.0)),
            Some(call) if is_noalias_call(body, call) && !cx.alias.escapes(body, call) => allocates = true,
            _ => return false,
        }
    }
    false
}

/// A function's attributes, with what its summary adds.
pub fn with_summary(module: &Module, attrs: AttrListId, summary: &Summary) -> AttrListId {
    let (attributes, list) = (&module.attributes, module.attributes.list(attrs));
    let extended = |id: AttrSetId, added: &[(bool, Attr)]| {
        let set = attributes.set(id);
        let is_new = |(holds, attr): &&(bool, Attr)| *holds && !set.attrs().contains(attr);
        let added: Vec<Attr> = added.iter().filter(is_new).map(|it| it.1.clone()).collect();
        if added.is_empty() { id } else { attributes.intern_set([set.attrs(), &added].concat()) }
    };
    let effects = summary.effects & (Effects::of_attributes(list.function()) | Effects::NEVER_RETURNS);
    // LLVM's verifier wants a function with a `writable` argument to write arguments.
    let is_writable = list.value_kinds() & AttrKind::Writable.bit() != 0;
    let memory = effects & Effects::MEMORY | if is_writable { Effects::WRITES_ARGS } else { Effects::empty() };
    let function = extended(
        list.function_id(),
        &[
            (!effects.contains(Effects::MAY_UNWIND), Attr::Flag(AttrKind::NoUnwind)),
            (!effects.intersects(Effects::MAY_NOT_RETURN | Effects::NEVER_RETURNS), Attr::Flag(AttrKind::WillReturn)),
            (effects.contains(Effects::NEVER_RETURNS), Attr::Flag(AttrKind::NoReturn)),
            (memory != Effects::MEMORY, Attr::Int(AttrKind::Memory, memory.to_memory_attribute())),
        ],
    );
    let result = extended(list.result_id(), &[(summary.returns_noalias, Attr::Flag(AttrKind::NoAlias))]);
    let param = |(index, &facts): (usize, &ParamFacts)| {
        const ADDRESS: u64 = 0x33;
        let id = list.param_ids().get(index).copied().unwrap_or_default();
        let has_any = |kinds: &[AttrKind]| kinds.iter().any(|&kind| attributes.set(id).has(kind));
        let is_open = !has_any(&[
            AttrKind::ReadNone,
            AttrKind::ReadOnly,
            AttrKind::WriteOnly,
            AttrKind::Writable,
            AttrKind::InAlloca,
        ]);
        let access = facts & (ParamFacts::NO_READ | ParamFacts::NO_WRITE);
        let captures = if facts.contains(ParamFacts::NO_ADDRESS) { 0 } else { ADDRESS };
        let may_capture = !has_any(&[AttrKind::Captures, AttrKind::NoCapture]);
        extended(
            id,
            &[
                (may_capture && facts.contains(ParamFacts::NO_CAPTURE), Attr::Int(AttrKind::Captures, captures)),
                (is_open && access.contains(ParamFacts::NO_WRITE), Attr::Flag(AttrKind::ReadOnly)),
                (is_open && access == ParamFacts::NO_READ, Attr::Flag(AttrKind::WriteOnly)),
            ],
        )
    };
    attributes.intern_list(function, result, &summary.params.iter().enumerate().map(param).collect::<Vec<_>>())
}

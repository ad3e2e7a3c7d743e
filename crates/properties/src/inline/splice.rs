//! Puts a copy of a callee in place of a call: arguments, allocas, returns, and the paths that exceptions take.
//!
//! The callee's entry block goes into the block of the call. What followed the call moves to a continuation block, to
//! which each `ret` branches. A callee of one block needs none.

use limpid_ir::edit::{Editor, Position};
use limpid_ir::{
    Access, AttrKind, Block, CallingConv, Constant, FunctionDecl, Global, GlobalId, GlobalKind, Inst, InstData,
    InstFlags, Intrinsic, Module, Opcode, Type, Value,
};
use rustc_hash::FxHashMap;

use super::copy::Copier;
use super::locations::Locations;
use super::{CallSite, Inliner};
use crate::update::Splice;

/// The intrinsics that one inlining needs.
#[derive(Clone, Copy)]
pub(super) struct Helpers {
    /// For `byval` arguments.
    memcpy: Option<GlobalId>,
    /// To save and restore the stack pointer around dynamic allocas.
    stack: Option<(GlobalId, GlobalId)>,
}

fn is_static_alloca(editor: &Editor, inst: Inst) -> bool {
    editor[inst].opcode == Opcode::Alloca
        && editor.block_of(inst) == Some(Block::ENTRY)
        && editor.operands(inst)[0].as_const().is_some()
}

impl Inliner {
    pub(super) fn declare_helpers(&mut self, site: CallSite) -> Helpers {
        let editor = |function| &self.body(function).expect("the check found both bodies").editor;
        let call = editor(site.caller).scope(&self.module).call(site.call);
        let callee = editor(site.callee);
        let copies =
            (0..callee.function().arg_count as usize).any(|index| call.param_with(index, AttrKind::ByVal).is_some());
        let is_dynamic = |inst| callee[inst].opcode == Opcode::Alloca && !is_static_alloca(callee, inst);
        let grows_stack = callee.blocks().any(|block| callee.block_insts(block).any(is_dynamic));
        Helpers {
            memcpy: copies.then(|| {
                self.declare("llvm.memcpy.p0.p0.i64", Type::VOID, &[Type::PTR, Type::PTR, Type::I64, Type::I1])
            }),
            stack: grows_stack.then(|| {
                (
                    self.declare("llvm.stacksave.p0", Type::PTR, &[]),
                    self.declare("llvm.stackrestore.p0", Type::VOID, &[Type::PTR]),
                )
            }),
        }
    }

    fn declare(&mut self, name: &str, result: Type, params: &[Type]) -> GlobalId {
        *self.intrinsics.entry(name.as_bytes().into()).or_insert_with(|| {
            let ty = self.module.types.function(result, params, false).expect("the signature is valid");
            let decl = FunctionDecl { intrinsic: Intrinsic::from_name(name.as_bytes()), ..FunctionDecl::default() };
            let global = Global::new(self.module.add_text(name.as_bytes()), ty, GlobalKind::Function(decl));
            self.module.add_global(global, Type::PTR)
        })
    }
}

/// The landing pad of an `invoke` that is being inlined.
struct Pad {
    block: Block,
    landingpad: Inst,
    /// The block's phis, each with the value that it had for the `invoke`.
    phis: Vec<(Inst, Value)>,
}

struct Splicer<'a> {
    copier: Copier<'a>,
    keeps_block_numbers: bool,
    pad: Option<Pad>,
    /// The copy of each `ret` and `resume`, with the callee's operand.
    returns: Vec<(Inst, Option<Value>)>,
    resumes: Vec<(Inst, Value)>,
    /// The copied calls that must now unwind to the pad.
    throwing_calls: Vec<Inst>,
}

pub(super) fn inline(
    module: &mut Module,
    caller: &mut Editor,
    callee: &Editor,
    call: Inst,
    helpers: Helpers,
    keeps_block_numbers: bool,
) -> Splice {
    let head = caller.block_of(call).expect("the call is in a block");
    let locations =
        caller.function().debug.location(call).map(|location| Locations::new(&mut module.metadata, location));
    let blocks = vec![head; callee.block_limit()];
    let values = vec![None; callee.inst_limit()];
    let copier = Copier { module, caller, callee, call, blocks, values, constants: FxHashMap::default(), locations };
    let (returns, resumes, throwing_calls) = Default::default();
    let mut splicer = Splicer { copier, keeps_block_numbers, pad: None, returns, resumes, throwing_calls };

    splicer.bind_arguments(helpers.memcpy);
    let saved = helpers.stack.map(|(save, restore)| (splicer.call_helper(Position::Before(call), save, &[]), restore));
    let continuation = splicer.make_room(head);
    splicer.copy_blocks(continuation);
    let result = splicer.result(continuation);
    if let Some((saved, restore)) = saved {
        let at = continuation.map_or(Position::Before(call), |block| splicer.copier.caller.start_of(block));
        splicer.call_helper(at, restore, &[saved.into()]);
    }
    result.into_iter().for_each(|result| splicer.copier.caller.replace_all_uses(call, result));
    splicer.copier.caller.remove(call);
    Splice { head, continuation, unwind: splicer.pad.take().map(|pad| splicer.reroute_exceptions(&pad)) }
}

fn jump() -> InstData {
    InstData::new(Opcode::Br, Type::VOID)
}

impl Splicer<'_> {
    fn block_after(&mut self, previous: Block) -> Block {
        let caller = &mut self.copier.caller;
        if self.keeps_block_numbers { caller.add_block() } else { caller.add_block_after(previous) }
    }

    fn home(&self, inst: Inst) -> Block {
        self.copier.caller.block_of(inst).expect("the instruction is in a block")
    }

    fn start_of_entry(&self) -> Position {
        self.copier.caller.start_of(Block::ENTRY)
    }

    fn call_helper(&mut self, at: Position, helper: GlobalId, args: &[Value]) -> Inst {
        let Copier { module, caller, call, .. } = &mut self.copier;
        let data = InstData::new(Opcode::Call, module.function_type(helper).result);
        let data = data.with_call(module[helper].value_type, CallingConv::C, Default::default());
        caller.insert_for(*call, at, data, &[&[module[helper].address.into()], args].concat())
    }

    /// Each parameter becomes its argument, or for `byval` a copy of what that points to.
    fn bind_arguments(&mut self, memcpy: Option<GlobalId>) {
        let call = self.copier.call;
        for index in 0..self.copier.callee.function().arg_count as usize {
            let site = self.copier.caller.scope(self.copier.module).call(call);
            let mut arg = site.args()[index];
            let byval = site.param_with(index, AttrKind::ByVal);
            if let Some((ty, memcpy)) = byval.and_then(|set| set.ty(AttrKind::ByVal)).zip(memcpy) {
                let types = &self.copier.module.types;
                let stated =
                    [site.site_attrs(), site.callee_attrs()].map(|list| list.param(index).align().unwrap_or_default());
                let access = Access::plain(types.align(ty).max(stated[0]).max(stated[1]));
                let [one, size, volatile] = [(Type::I32, 1), (Type::I64, types.alloc_size(ty)), (Type::I1, 0)]
                    .map(|(ty, value)| self.copier.caller.constants_mut().push(ty, Constant::Int(value)).into());
                let alloca = InstData::new(Opcode::Alloca, Type::PTR).with_source_type(ty).with_access(access);
                let copy = self.copier.caller.insert(self.start_of_entry(), alloca, &[one]).into();
                self.call_helper(Position::Before(call), memcpy, &[copy, arg, size, volatile]);
                arg = copy;
            }
            self.copier.values[index] = Some(arg);
        }
    }

    /// Ends `head` with the call, adds empty blocks for the callee's, and returns the continuation.
    fn make_room(&mut self, head: Block) -> Option<Block> {
        let callee = self.copier.callee;
        let call = self.copier.call;
        let is_straight = callee.terminator(Block::ENTRY).is_some_and(|last| callee[last].opcode == Opcode::Ret);
        let next = self.copier.caller.next_inst(call);
        if is_straight && callee.blocks().nth(1).is_none() && next.is_some() {
            return None;
        }
        let mut last = head;
        for block in callee.blocks().skip(1) {
            last = self.block_after(last);
            self.copier.blocks[block.0 as usize] = last;
        }
        let continuation = self.block_after(last);
        let first = next.unwrap_or_else(|| self.detach_invoke(head));
        self.copier.caller.split_before(first, continuation);
        Some(continuation)
    }

    /// Takes the `invoke`'s block out of its pad's phis, and adds after it a jump to its normal block, which is returned.
    fn detach_invoke(&mut self, head: Block) -> Inst {
        let caller = &mut *self.copier.caller;
        let call = self.copier.call;
        let &[.., normal, unwind] = caller.operands(call) else { unreachable!("an invoke ends with two blocks") };
        let block = unwind.to_block();
        let mut phis = Vec::new();
        for phi in caller.phis(block).collect::<Vec<_>>() {
            phis.extend(caller.function().incoming(phi).find(|entry| entry.1 == head).map(|entry| (phi, entry.0)));
            caller.replace_incoming(phi, head, &[]);
        }
        let landingpad = caller.block_insts(block).nth(phis.len()).expect("the check found the landing pad");
        self.pad = Some(Pad { block, landingpad, phis });
        caller.insert_for(call, Position::End(head), jump(), &[normal])
    }

    fn copy_blocks(&mut self, continuation: Option<Block>) {
        let callee = self.copier.callee;
        let call = self.copier.call;
        for block in callee.blocks() {
            let at = if block == Block::ENTRY {
                Position::Before(call)
            } else {
                Position::End(self.copier.blocks[block.0 as usize])
            };
            for inst in callee.block_insts(block) {
                let operand = callee.operands(inst).first().copied();
                match (callee[inst].opcode, continuation, operand) {
                    (Opcode::Ret, None, _) => {
                        self.copier.copy_records(inst, call);
                        self.returns.push((call, operand));
                    }
                    (Opcode::Ret, Some(continuation), _) => {
                        let exit = self.exit(inst, at, continuation);
                        self.returns.push((exit, operand));
                    }
                    // Its target is set once the pad has been split.
                    (Opcode::Resume, Some(continuation), Some(exception)) if self.pad.is_some() => {
                        let exit = self.exit(inst, at, continuation);
                        self.resumes.push((exit, exception));
                    }
                    _ => self.copy_instruction(inst, at),
                }
            }
        }
    }

    fn exit(&mut self, inst: Inst, at: Position, target: Block) -> Inst {
        let exit = self.copier.caller.insert(at, jump(), &[target.into()]);
        self.copier.copy_debug_info(inst, exit);
        exit
    }

    fn copy_instruction(&mut self, inst: Inst, at: Position) {
        let copy = self.copier.copy(inst, at);
        if is_static_alloca(self.copier.callee, inst) {
            self.copier.caller.move_to(copy, self.start_of_entry());
        }
        let (Some(pad), caller) = (&self.pad, &mut *self.copier.caller) else { return };
        let data = caller[copy];
        if data.opcode == Opcode::LandingPad {
            // What the callee does not catch is resumed, and must stop here if the caller's pad wants it.
            let clauses = [caller.operands(copy), caller.operands(pad.landingpad)].concat();
            caller.replace(
                copy,
                data.with_flags(data.flags | (caller[pad.landingpad].flags & InstFlags::CLEANUP)),
                &clauses,
            );
        } else if data.opcode == Opcode::Call {
            let call = caller.scope(self.copier.module).call(copy);
            let may_throw = call.intrinsic().is_none() && call.inline_asm().is_none_or(|asm| asm.can_unwind);
            self.throwing_calls.extend((may_throw && !call.has_attr(AttrKind::NoUnwind)).then_some(copy));
        }
    }

    /// The value of the call, if it has one.
    fn result(&mut self, continuation: Option<Block>) -> Option<Value> {
        let call = self.copier.call;
        let ty = self.copier.caller[self.copier.call].ty;
        let mut incoming = Vec::new();
        for (exit, value) in std::mem::take(&mut self.returns) {
            incoming.extend([self.copier.value(value?), self.home(exit).into()]);
        }
        let caller = &mut self.copier.caller;
        match (&incoming[..], continuation) {
            // In unreachable code a call may be its own argument.
            (&[only, _], _) if only != call.into() => Some(only),
            ([_, _, _, ..], Some(block)) => {
                Some(caller.insert(caller.start_of(block), InstData::new(Opcode::PHI, ty), &incoming).into())
            }
            _ => (ty != Type::VOID).then(|| caller.constants_mut().push(ty, Constant::Poison).into()),
        }
    }

    /// Makes the copied calls unwind to the pad, and the copied `resume`s go on inside it. Returns its block.
    fn reroute_exceptions(&mut self, pad: &Pad) -> Block {
        let calls = std::mem::take(&mut self.throwing_calls);
        // From the last, so that each instruction moves once.
        for &call in calls.iter().rev() {
            let normal = self.block_after(self.home(call));
            let caller = &mut self.copier.caller;
            caller.split_before(caller.next_inst(call).expect("a terminator follows a call"), normal);
            let mut data = caller[call].with_detail(0).with_flags(InstFlags::empty());
            data.opcode = Opcode::Invoke;
            caller.replace(call, data, &[caller.operands(call), &[normal.into(), pad.block.into()]].concat());
        }
        for &(phi, value) in &pad.phis {
            let mut operands = self.copier.caller.operands(phi).to_vec();
            operands.extend(calls.iter().flat_map(|&call| [value, self.home(call).into()]));
            self.copier.caller.replace(phi, self.copier.caller[phi], &operands);
        }
        if !self.resumes.is_empty() {
            self.resume_into(pad);
        }
        pad.block
    }

    /// Splits the pad's block after its `landingpad`, and merges the resumed exceptions with that in the second half.
    fn resume_into(&mut self, pad: &Pad) {
        let body = self.block_after(pad.block);
        let resumes = std::mem::take(&mut self.resumes);
        let resumes: Vec<(Inst, Value)> =
            resumes.into_iter().map(|(exit, value)| (exit, self.copier.value(value))).collect();
        let caller = &mut *self.copier.caller;
        let first = caller.next_inst(pad.landingpad).expect("a terminator follows a landing pad");
        caller.split_before(first, body);
        caller.insert_for(pad.landingpad, Position::End(pad.block), jump(), &[body.into()]);
        resumes.iter().for_each(|&(exit, _)| caller.set_operand(exit, 0, body.into()));

        let merged: Vec<(Inst, Option<Value>)> =
            pad.phis.iter().map(|&(phi, value)| (phi, Some(value))).chain([(pad.landingpad, None)]).collect();
        let mut phis = FxHashMap::default();
        for &(old, _) in &merged {
            let new = caller.insert(Position::Before(first), InstData::new(Opcode::PHI, caller[old].ty), &[]);
            caller.replace_all_uses(old, new.into());
            phis.insert(old, new);
        }
        // In a loop, what reaches the pad may have come out of it.
        let current = |value: Value| value.as_inst().and_then(|inst| phis.get(&inst)).map_or(value, |&new| new.into());
        for &(old, value) in &merged {
            let mut operands = vec![old.into(), pad.block.into()];
            for &(exit, exception) in &resumes {
                operands.extend([
                    current(value.unwrap_or(exception)),
                    caller.block_of(exit).expect("it was placed").into(),
                ]);
            }
            caller.replace(phis[&old], caller[phis[&old]], &operands);
        }
    }
}

//! The primitive changes to a [`Body`]. Each keeps the use lists, the predecessors and the debug records right. Phis
//! are the caller's to mend, unless a method says otherwise.

use limpid_ir::metadata::{RecordKind, kinds};
use limpid_ir::{Block, Inst, InstData, InstFlags, Md, Opcode, Span, Type, Value};
use smallvec::SmallVec;

use super::uses::NONE;
use super::{At, BUNDLES, BlockData, Body, END_OF_RUN, Expression, Loc, Node, Novelty, Use};
use crate::analysis::{self, Effects};

/// The flags that make a result poison when their promise is broken.
pub(super) const POISON_FLAGS: InstFlags = InstFlags::NUW
    .union(InstFlags::NSW)
    .union(InstFlags::EXACT)
    .union(InstFlags::DISJOINT)
    .union(InstFlags::NNEG)
    .union(InstFlags::SAMESIGN)
    .union(InstFlags::INBOUNDS)
    .union(InstFlags::NUSW)
    .union(InstFlags::NNAN)
    .union(InstFlags::NINF);

/// Instructions.
impl Body<'_> {
    /// Adds an instruction just as it is given. A [`Builder`](super::Builder) simplifies first.
    pub fn insert(&mut self, at: At, mut data: InstData, operands: &[Value], loc: Loc) -> Inst {
        let inst = Inst(self.nodes.len() as u32);
        self.uses.add_inst();
        data.operands = self.push_operands(inst, operands);
        self.function.insts.push(data);
        self.nodes.push(Node::new(loc));
        self.novelty.push(Novelty::Own);
        self.link(inst, at);
        self.properties.add(data.opcode);
        self.refresh_effects(inst);
        if data.opcode.is_terminator() {
            self.add_edges(self.block_of(inst));
        }
        inst
    }

    /// Adds a copy of `original`, with its location and attachments but other operands.
    pub fn insert_copy(&mut self, at: At, original: Inst, operands: &[Value]) -> Inst {
        let copy = self.insert(at, self[original], operands, self.loc(original));
        self.copy_attachments(original, copy);
        copy
    }

    /// Adds a phi with no entries at the start of a block.
    pub fn insert_phi(&mut self, block: Block, ty: Type) -> Inst {
        let at = self.insts(block).next().map_or(At::End(block), At::Before);
        self.insert(at, InstData::new(Opcode::PHI, ty), &[], Loc::NONE)
    }

    /// Makes `inst`, which is no terminator, another instruction of the same type. It loses its attachments.
    pub fn rewrite(&mut self, inst: Inst, data: InstData, operands: &[Value]) {
        debug_assert!(!self[inst].opcode.is_terminator() && !data.opcode.is_terminator());
        self.overwrite(inst, data, operands);
        self.nodes[inst.0 as usize].attachments = 0;
    }

    fn overwrite(&mut self, inst: Inst, mut data: InstData, operands: &[Value]) {
        data.operands = self[inst].operands;
        self.properties.replace(self[inst].opcode, data.opcode);
        self.function.insts[inst.0 as usize] = data;
        self.set_operands(inst, operands);
        self.refresh_effects(inst);
    }

    /// Changes an instruction's flags, predicate, alignment or attributes.
    pub fn update(&mut self, inst: Inst, change: impl FnOnce(InstData) -> InstData) {
        let data = &mut self.function.insts[inst.0 as usize];
        let old = *data;
        *data = change(old);
        data.operands = old.operands;
        if *data != old {
            self.properties.replace(old.opcode, data.opcode);
            self.novelty[inst.0 as usize] = Novelty::Own;
            self.refresh_effects(inst);
        }
    }

    #[inline]
    pub fn set_novelty(&mut self, inst: Inst, novelty: Novelty) {
        self.novelty[inst.0 as usize] = novelty;
    }

    /// Whether `inst` is worth another look. If it has changed itself, its users now are too, and so are
    /// the users of the casts and compares among those, through which most patterns look.
    #[inline]
    pub fn take_novelty(&mut self, inst: Inst) -> bool {
        let novelty = std::mem::replace(&mut self.novelty[inst.0 as usize], Novelty::None);
        if novelty == Novelty::Own {
            for each in self.uses.iter(inst) {
                let opcode = self.function[each.user].opcode;
                let passed = if opcode.is_cast() || opcode == Opcode::ICmp { Novelty::Own } else { Novelty::Nearby };
                let theirs = &mut self.novelty[each.user.0 as usize];
                *theirs = passed.max(*theirs);
            }
        }
        novelty != Novelty::None
    }

    /// Works out again what `inst` may do. This is needed only if more has become known of a callee.
    #[inline]
    pub fn refresh_effects(&mut self, inst: Inst) {
        let (effects, intrinsic) = analysis::effects_of(self, inst);
        self.calls_returns_twice |= effects.contains(Effects::RETURNS_TWICE);
        let node = &mut self.nodes[inst.0 as usize];
        node.effects = effects;
        node.intrinsic = intrinsic;
    }

    /// Removes an instruction that nothing uses any more.
    pub fn erase(&mut self, inst: Inst) {
        if self[inst].opcode.is_terminator() {
            self.remove_edges(self.block_of(inst));
        }
        if self.debug.has_records() {
            self.salvage(inst);
            if let Some(next) = self.next(inst) {
                self.debug.bequeath(inst, next);
            }
        }
        self.truncate_operands(inst, 0);
        debug_assert!(!self.is_used(inst), "an erased instruction is still used");
        self.unlink(inst);
        self.nodes[inst.0 as usize].block = NONE;
        self.properties.remove(self[inst].opcode);
    }

    /// As [`erase`](Self::erase), and then whatever that leaves trivially dead. Returns how many went.
    pub fn erase_with_operands(&mut self, inst: Inst) -> usize {
        let mut candidates: SmallVec<[Inst; 16]> = SmallVec::new();
        let mut doomed = Some(inst);
        let mut count = 0;
        while let Some(inst) = doomed {
            candidates.extend(self.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            self.erase(inst);
            count += 1;
            doomed =
                std::iter::from_fn(|| candidates.pop()).find(|&it| !self.is_erased(it) && self.is_trivially_dead(it));
        }
        count
    }

    /// Erases `value`, with what only it used, if it is a trivially dead instruction.
    pub fn erase_if_dead(&mut self, value: Value) {
        if let Some(inst) = value.as_inst().filter(|&inst| !self.is_erased(inst) && self.is_trivially_dead(inst)) {
            self.erase_with_operands(inst);
        }
    }

    /// Replaces all uses of `inst`, and erases it alone.
    pub fn replace_and_erase(&mut self, inst: Inst, value: Value) {
        self.replace_all_uses(inst, value);
        self.erase(inst);
    }

    /// Describes the variables that a dying instruction holds by its operand, where that is simple.
    fn salvage(&mut self, inst: Inst) {
        if !self.debug.has_users(inst) {
            return;
        }
        let (operand, offset) = match (self[inst].opcode, self.operands(inst)) {
            (Opcode::BitCast | Opcode::Freeze, &[operand]) => (operand, Some(0)),
            (Opcode::PtrToInt | Opcode::IntToPtr, &[operand]) => {
                let size = |ty| self.types().store_size(ty);
                (operand, (size(self[inst].ty) == size(self.ty(operand))).then_some(0))
            }
            (Opcode::Add, &[operand, offset]) => (operand, self.as_signed(offset)),
            (Opcode::GetElementPtr, &[operand, offset]) if self[inst].source_type == Type::I8 => {
                (operand, self.as_signed(offset))
            }
            _ => return,
        };
        let Some(offset) = offset else { return };
        let metadata = &self.module.metadata;
        for id in self.debug.users(inst).into_iter().filter(|_| offset != 0) {
            const LONGEST: usize = 16;
            let record = self.debug.record(id);
            let Some(mut expression) = Expression::of(metadata, record).filter(|it| it.operations.len() < LONGEST)
            else {
                self.debug.forget(id);
                continue;
            };
            expression.is_stack_value |= record.kind == RecordKind::Value && expression.operations.is_empty();
            expression.prepend_offset(offset);
            self.debug.set_expression(id, expression.intern(metadata));
        }
        self.debug.replace(inst, operand);
    }

    /// Moves an instruction that is no terminator. The debug records before it stay where they are.
    pub fn move_to(&mut self, inst: Inst, at: At) {
        debug_assert!(!self[inst].opcode.is_terminator() && at != At::Before(inst));
        if let Some(next) = self.next(inst).filter(|_| self.debug.has_records()) {
            self.debug.move_records(inst, next);
        }
        self.unlink(inst);
        self.link(inst, at);
        self.novelty[inst.0 as usize] = Novelty::Own;
    }

    /// Moves an instruction to where it runs on paths that lacked it. It loses its line, and whatever promised that it
    /// does not make poison into undefined behaviour.
    pub fn speculate(&mut self, inst: Inst, before: Inst) {
        self.move_to(inst, At::Before(before));
        self.retain_attachments(inst, |kind, _| matches!(kind, kinds::TBAA | kinds::RANGE | kinds::NONNULL));
        if self[inst].opcode == Opcode::Call {
            self.update(inst, |data| data.with_call(data.source_type, data.calling_conv, Default::default()));
        }
        self.forget_line(inst);
    }

    fn link(&mut self, inst: Inst, at: At) {
        let (block, previous, next) = match at {
            At::Before(next) => (self.block_of(next), self.nodes[next.0 as usize].previous, next.0),
            At::End(block) => (block, self.blocks[block.0 as usize].last, NONE),
        };
        let data = &mut self.blocks[block.0 as usize];
        let mut bounds = (0, u32::MAX);
        match self.nodes.get_mut(previous as usize) {
            Some(previous) => {
                previous.next = inst.0;
                bounds.0 = previous.order.get();
            }
            None => data.first = inst.0,
        }
        match self.nodes.get_mut(next as usize) {
            Some(next) => {
                next.previous = inst.0;
                bounds.1 = next.order.get();
            }
            None => data.last = inst.0,
        }
        // Runs are inserted at a block's start or before one instruction, so most of the gap is left there.
        let step = (bounds.1.saturating_sub(bounds.0) / 2).min(4);
        *data.is_numbered.get_mut() &= step > 0;
        let node = &mut self.nodes[inst.0 as usize];
        node.order.set(if previous == NONE && next != NONE { bounds.1 - step } else { bounds.0 + step });
        node.block = block.0;
        node.previous = previous;
        node.next = next;
    }

    fn unlink(&mut self, inst: Inst) {
        let Node { block, previous, next, .. } = self.nodes[inst.0 as usize];
        match self.nodes.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => self.blocks[block as usize].first = next,
        }
        match self.nodes.get_mut(next as usize) {
            Some(next) => next.previous = previous,
            None => self.blocks[block as usize].last = previous,
        }
    }
}

impl Node {
    #[inline]
    pub(super) fn new(loc: Loc) -> Node {
        let effects = Effects::PINNED;
        Node { block: 0, previous: NONE, next: NONE, loc, attachments: 0, order: 0.into(), effects, intrinsic: None }
    }
}

/// Operands. None of these may change a terminator's blocks.
impl Body<'_> {
    #[inline]
    pub(super) fn push_operands(&mut self, user: Inst, operands: &[Value]) -> Span {
        let span = Span::push(&mut self.function.operand_pool, operands);
        for (slot, operand) in (span.start..).zip(operands) {
            self.uses.add_slot(user);
            if let Some(def) = operand.as_inst() {
                self.uses.link(slot, def);
            }
        }
        span
    }

    #[inline]
    fn set_slot(&mut self, slot: u32, value: Value) {
        if let Some(old) = std::mem::replace(&mut self.function.operand_pool[slot as usize], value).as_inst() {
            self.uses.unlink(slot, old);
            let mut users = self.uses.iter(old);
            let only_user = users.next().filter(|_| users.next().is_none());
            // A pattern that needs this one use may have its root at the user's user.
            if let Some(each) = only_user {
                self.novelty[each.user.0 as usize] = Novelty::Own;
            }
            let novelty = &mut self.novelty[old.0 as usize];
            *novelty = Novelty::Nearby.max(*novelty);
        }
        if let Some(new) = value.as_inst() {
            self.uses.link(slot, new);
        }
    }

    /// What a slot holds while it is no operand.
    const VACANT: Value = Value::index(0);

    #[inline]
    fn truncate_operands(&mut self, inst: Inst, len: u32) {
        let span = self[inst].operands;
        for slot in span.start + len..span.start + span.len {
            self.set_slot(slot, Self::VACANT);
        }
        self.function.insts[inst.0 as usize].operands.len = len;
    }

    #[inline]
    pub fn set_operand(&mut self, inst: Inst, index: usize, value: Value) {
        debug_assert!(index < self.operands(inst).len());
        self.set_use(Use { user: inst, slot: self[inst].operands.start + index as u32 }, value);
    }

    #[inline]
    pub fn set_use(&mut self, of: Use, value: Value) {
        self.set_slot(of.slot, value);
        self.novelty[of.user.0 as usize] = Novelty::Own;
        if value.as_const().is_some() && self[of.user].opcode.is_call() {
            self.refresh_effects(of.user);
        }
    }

    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        let span = self[inst].operands;
        self.novelty[inst.0 as usize] = Novelty::Own;
        if operands.len() > span.len as usize {
            self.truncate_operands(inst, 0);
            self.function.insts[inst.0 as usize].operands = self.push_operands(inst, operands);
            return;
        }
        self.truncate_operands(inst, operands.len() as u32);
        for (slot, &operand) in (span.start..).zip(operands) {
            self.set_slot(slot, operand);
        }
    }

    pub fn replace_all_uses(&mut self, old: Inst, new: Value) {
        debug_assert!(new != old.into() && self.ty(new) == self[old].ty, "the replacement has another type");
        while let Some(each) = self.uses.first(old) {
            self.set_use(each, new);
        }
        self.debug.replace(old, new);
    }

    /// Replaces the uses that `chosen` picks, and returns whether there were any. Debug records keep the old value.
    pub fn replace_uses_if(&mut self, old: Inst, new: Value, mut chosen: impl FnMut(&Self, Use) -> bool) -> bool {
        let uses: SmallVec<[Use; 16]> = self.uses(old).filter(|&each| chosen(self, each)).collect();
        uses.iter().for_each(|&each| self.set_use(each, new));
        !uses.is_empty()
    }

    pub fn add_incoming(&mut self, phi: Inst, value: Value, from: Block) {
        let span = self[phi].operands;
        let end = span.start + span.len;
        // Vacant slots that follow a phi's operands are its own if they were made for it.
        if self.uses.owner(end as usize) != Some(phi) || self.uses.owner(end as usize + 1) != Some(phi) {
            let mut operands: SmallVec<[Value; 16]> = self.operands(phi).into();
            operands.resize((2 * operands.len()).max(4), Self::VACANT);
            self.truncate_operands(phi, 0);
            self.function.insts[phi.0 as usize].operands.start = self.push_operands(phi, &operands).start;
        }
        let end = self[phi].operands.start + span.len;
        self.function.insts[phi.0 as usize].operands.len = span.len + 2;
        self.novelty[phi.0 as usize] = Novelty::Own;
        self.set_slot(end, value);
        self.set_slot(end + 1, from.into());
    }

    /// Removes a phi's entry for `from`, and returns its value. The last entry takes its place.
    pub fn remove_incoming(&mut self, phi: Inst, from: Block) -> Option<Value> {
        let index = self.incoming_index(phi, from)?;
        let (value, last) = (self.operand(phi, index), self.operands(phi).len() - 2);
        self.set_operand(phi, index, self.operand(phi, last));
        self.set_operand(phi, index + 1, self.operand(phi, last + 1));
        self.truncate_operands(phi, last as u32);
        Some(value)
    }

    /// Calls `visit` with each phi of a block. It may erase that phi.
    #[inline]
    pub fn for_each_phi(&mut self, block: Block, mut visit: impl FnMut(&mut Self, Inst)) {
        let mut cursor = self.cursor(block);
        while let Some(phi) = cursor.next(self).filter(|&inst| self[inst].opcode == Opcode::PHI) {
            visit(self, phi);
        }
    }

    /// Makes the phis of `block` take from `new` what they took from `old`, instead.
    pub fn rename_incoming(&mut self, block: Block, old: Block, new: Block) {
        self.for_each_phi(block, |body, phi| {
            if let Some(index) = body.incoming_index(phi, old) {
                body.set_operand(phi, index + 1, new.into());
            }
        });
    }

    /// Makes the phis of `block` take from `new` what they take from `old`, as well.
    pub fn copy_incoming(&mut self, block: Block, old: Block, new: Block) {
        self.for_each_phi(block, |body, phi| body.add_incoming(phi, body.incoming_value(phi, old), new));
    }
}

/// Locations, flags and attachments.
impl Body<'_> {
    #[inline]
    pub fn set_loc(&mut self, inst: Inst, loc: Loc) {
        self.nodes[inst.0 as usize].loc = loc;
    }

    /// For an instruction that no longer runs just when its line does.
    pub fn forget_line(&mut self, inst: Inst) {
        // A call keeps a scope, so that it can be inlined.
        let loc = if self[inst].opcode.is_call() { self.debug.without_line(self.loc(inst)) } else { Loc::NONE };
        self.set_loc(inst, loc);
    }

    pub fn set_attachments(&mut self, inst: Inst, attachments: impl IntoIterator<Item = (u32, Md)>) {
        let start = self.attachments.len();
        self.attachments.extend(attachments);
        let is_empty = self.attachments.len() == start;
        self.attachments.extend((!is_empty).then_some(END_OF_RUN));
        self.nodes[inst.0 as usize].attachments = if is_empty { 0 } else { start as u32 };
    }

    #[inline]
    pub fn copy_attachments(&mut self, from: Inst, to: Inst) {
        self.nodes[to.0 as usize].attachments = self.nodes[from.0 as usize].attachments;
    }

    /// Sets or removes one attachment.
    pub fn attach(&mut self, inst: Inst, kind: u32, node: Option<Md>) {
        let others = self.attachments(inst).filter(|attachment| attachment.0 != kind);
        let all: SmallVec<[_; 8]> = others.chain(node.map(|node| (kind, node))).collect();
        self.set_attachments(inst, all);
    }

    pub fn retain_attachments(&mut self, inst: Inst, mut keep: impl FnMut(u32, Md) -> bool) {
        let kept: SmallVec<[_; 8]> = self.attachments(inst).filter(|it| it.0 == BUNDLES || keep(it.0, it.1)).collect();
        if kept.len() != self.attachments(inst).count() {
            self.set_attachments(inst, kept);
        }
    }

    /// Weakens `kept` to the promises that both make, so that it can stand for `other`, which has its opcode.
    pub fn intersect(&mut self, kept: Inst, other: Inst) {
        let broken = (POISON_FLAGS | InstFlags::FAST) & !self[other].flags;
        self.function.insts[kept.0 as usize].flags.remove(broken);
        if self[kept].opcode.is_call() && self[kept].attrs() != self[other].attrs() && self.intrinsic(kept).is_some() {
            self.update(kept, |data| data.with_call(data.source_type, data.calling_conv, Default::default()));
        }
        if self.nodes[kept.0 as usize].attachments != 0 {
            let theirs: SmallVec<[_; 8]> = self.attachments(other).collect();
            self.retain_attachments(kept, |kind, node| theirs.contains(&(kind, node)));
        }
    }

    /// Removes the flags and metadata by which `inst` may be poison although its operands are not.
    pub fn drop_poison_flags(&mut self, inst: Inst) {
        self.function.insts[inst.0 as usize].flags.remove(POISON_FLAGS);
        self.retain_attachments(inst, |kind, _| !matches!(kind, kinds::RANGE | kinds::NONNULL | kinds::ALIGN));
    }

    /// Whether a flag may make `inst` poison.
    pub fn has_poison_flags(&self, inst: Inst) -> bool {
        self[inst].flags.intersects(POISON_FLAGS)
    }
}

/// Blocks and edges.
impl Body<'_> {
    pub fn add_block(&mut self) -> Block {
        self.cfg_version += 1;
        self.properties.blocks += 1;
        self.blocks.push(BlockData {
            first: NONE,
            last: NONE,
            predecessors: SmallVec::new(),
            is_numbered: false.into(),
            is_erased: false,
            is_address_taken: false,
        });
        Block(self.blocks.len() as u32 - 1)
    }

    /// Erases blocks that only each other lead to, and their entries in other blocks' phis. Any use of their values
    /// elsewhere becomes poison. One whose address is taken stays, as a lone `unreachable`.
    pub fn erase_blocks(&mut self, blocks: &[Block]) {
        for &block in blocks {
            for successor in self.distinct_successors(block) {
                self.for_each_phi(successor, |body, phi| _ = body.remove_incoming(phi, block));
            }
        }
        for &block in blocks {
            while let Some(last) = super::some_inst(self.blocks[block.0 as usize].last) {
                if self.is_used(last) {
                    let poison = self.poison(self[last].ty);
                    self.replace_all_uses(last, poison);
                }
                self.erase(last);
            }
            if self.is_address_taken(block) {
                self.insert(At::End(block), InstData::new(Opcode::Unreachable, Type::VOID), &[], Loc::NONE);
            } else if !std::mem::replace(&mut self.blocks[block.0 as usize].is_erased, true) {
                self.properties.blocks -= 1;
            }
        }
        self.cfg_version += 1;
    }

    pub(super) fn add_edges(&mut self, block: Block) {
        self.cfg_version += 1;
        for operand in self.function.operands(self.terminator(block)) {
            let Some(successor) = operand.as_block() else { continue };
            let predecessors = &mut self.blocks[successor.0 as usize].predecessors;
            if predecessors.last() != Some(&block) {
                predecessors.push(block);
            }
        }
    }

    fn remove_edges(&mut self, block: Block) {
        self.cfg_version += 1;
        for successor in self.distinct_successors(block) {
            self.remove_predecessor(successor, block);
        }
    }

    fn remove_predecessor(&mut self, block: Block, predecessor: Block) {
        let predecessors = &mut self.blocks[block.0 as usize].predecessors;
        let index = self.fingers[1]
            .find(predecessors.len(), |index| predecessors[index] == predecessor)
            .expect("the edge is known");
        predecessors.swap_remove(index);
    }

    /// Makes a block's terminator another, which keeps its handle, its location and its `!llvm.loop`. Successors that
    /// it loses also lose their phis' entries. Those that it gains need entries from the caller.
    pub fn set_terminator(&mut self, block: Block, data: InstData, operands: &[Value]) {
        let (terminator, old) = (self.terminator(block), self.distinct_successors(block));
        if data.opcode != Opcode::Invoke {
            self.retain_attachments(terminator, |kind, _| kind == kinds::LOOP && data.opcode == Opcode::Br);
        }
        self.overwrite(terminator, data, operands);
        let new = self.distinct_successors(block);
        for &lost in old.iter().filter(|successor| new.binary_search(successor).is_err()) {
            self.remove_predecessor(lost, block);
            self.for_each_phi(lost, |body, phi| _ = body.remove_incoming(phi, block));
        }
        for &gained in new.iter().filter(|successor| old.binary_search(successor).is_err()) {
            self.blocks[gained.0 as usize].predecessors.push(block);
        }
        self.cfg_version += 1;
    }

    /// [`set_terminator`](Self::set_terminator) to an unconditional branch.
    pub fn set_jump(&mut self, block: Block, target: Block) {
        self.set_terminator(block, InstData::new(Opcode::Br, Type::VOID), &[target.into()]);
    }

    /// [`set_terminator`](Self::set_terminator) to a conditional branch.
    pub fn set_branch(&mut self, block: Block, condition: Value, if_true: Block, if_false: Block) {
        self.set_terminator(
            block,
            InstData::new(Opcode::Br, Type::VOID),
            &[condition, if_true.into(), if_false.into()],
        );
    }

    /// Makes each edge from `block` to `old` lead to `new`. No phi changes.
    pub fn redirect(&mut self, block: Block, old: Block, new: Block) {
        debug_assert!(old != new);
        let span = self[self.terminator(block)].operands;
        let operands = &mut self.function.operand_pool[span.range()];
        if !operands.contains(&new.into()) {
            self.blocks[new.0 as usize].predecessors.push(block);
        }
        operands.iter_mut().filter(|operand| **operand == old.into()).for_each(|operand| *operand = new.into());
        self.remove_predecessor(old, block);
        self.cfg_version += 1;
    }

    /// Moves `first` and all that follows it to the end of `to`, which has no terminator. Phis follow.
    pub fn move_tail(&mut self, first: Inst, to: Block) {
        let from = self.block_of(first);
        for successor in self.distinct_successors(from) {
            let predecessors = &mut self.blocks[successor.0 as usize].predecessors;
            let index = self.fingers[1].find(predecessors.len(), |index| predecessors[index] == from);
            predecessors[index.expect("the edge is known")] = to;
            self.rename_incoming(successor, from, to);
        }
        let mut next = first.0;
        while let Some(node) = self.nodes.get_mut(next as usize) {
            node.block = to.0;
            next = node.next;
        }
        let previous = self.nodes[first.0 as usize].previous;
        let last = std::mem::replace(&mut self.blocks[from.0 as usize].last, previous);
        match self.nodes.get_mut(previous as usize) {
            Some(previous) => previous.next = NONE,
            None => self.blocks[from.0 as usize].first = NONE,
        }
        let target = &mut self.blocks[to.0 as usize];
        target.is_numbered.set(false);
        let previous = std::mem::replace(&mut target.last, last);
        match self.nodes.get_mut(previous as usize) {
            Some(previous) => previous.next = first.0,
            None => target.first = first.0,
        }
        self.nodes[first.0 as usize].previous = previous;
        self.cfg_version += 1;
    }
}

//! An allocated function, cut down to what its instructions read, write and move.

use limpid_mc::{InstrFlags, Opcode, PhysReg, RegSet};
use limpid_mir::{Base, FrameObject, MInst, ObjectKind, Operand, Reg};
use smallvec::SmallVec;

use super::Role;
use crate::passes::Context;
use crate::passes::verify::Form;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Register(PhysReg),
    Slot(FrameObject),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Compute,
    /// Of so many bytes, from the one location that is read to the one that is written.
    Move(u8),
    Swap(u8),
    Undefine,
}

#[derive(PartialEq, Eq)]
pub struct Step {
    pub inst: MInst,
    pub opcode: Opcode,
    pub kind: Kind,
    pub is_commutable: bool,
    pub reads: SmallVec<[Location; 4]>,
    /// Those that operands name.
    pub writes: SmallVec<[Location; 2]>,
    pub implicit_writes: RegSet,
    pub clobbers: RegSet,
}

#[derive(Default, PartialEq, Eq)]
pub struct Block {
    pub steps: Vec<Step>,
    pub successors: SmallVec<[u32; 2]>,
}

/// The registers that address the frame are left out: frame lowering gives them their meaning.
#[derive(PartialEq, Eq)]
pub struct Outline {
    pub blocks: Vec<Block>,
    /// Those that may hold something at the entry.
    pub registers: RegSet,
    pub flags: RegSet,
}

impl Outline {
    pub fn of(cx: &Context, roles: &[Role], form: Form) -> Outline {
        let function = &*cx.function;
        let mut blocks: Vec<Block> = function.blocks.keys().map(|_| Block::default()).collect();
        for &block in &function.layout {
            let insts = function.insts(block).map(|inst| (inst, roles[inst.as_u32() as usize]));
            let steps = insts.filter(|entry| entry.1 != Role::Ignored).map(|(inst, role)| step(cx, inst, role));
            blocks[block.as_u32() as usize] = Block {
                steps: steps.filter(|step| !step.is_idle()).collect(),
                successors: function.successors(block).map(|to| to.as_u32()).collect(),
            };
        }
        let mut outline =
            Outline { blocks, registers: function.registers().all(), flags: function.registers().flags_set() };
        if form > Form::Allocated {
            outline.forget_slots();
        }
        outline
    }

    /// Once slots are addresses, a reload is a load like any other, and an exchange is whatever it expands to.
    pub fn forget_slots(&mut self) {
        for step in self.blocks.iter_mut().flat_map(|block| &mut block.steps) {
            step.reads.retain(|location| matches!(location, Location::Register(_)));
            step.writes.retain(|location| matches!(location, Location::Register(_)));
            step.kind = match step.kind {
                Kind::Move(_) if step.reads.is_empty() || step.writes.is_empty() => Kind::Compute,
                Kind::Swap(_) => Kind::Compute,
                kind => kind,
            };
        }
    }
}

impl Step {
    fn is_idle(&self) -> bool {
        self.reads.is_empty() && self.writes.is_empty() && (self.implicit_writes | self.clobbers).is_empty()
    }
}

fn step(cx: &Context, inst: MInst, role: Role) -> Step {
    let function = &*cx.function;
    let reserved = cx.info.reserved;
    let data = &function[inst];
    let desc = function.desc(inst);
    let location =
        |reg: Reg| reg.as_physical().filter(|&register| !reserved.contains(register)).map(Location::Register);
    let mut step = Step {
        inst,
        opcode: data.opcode,
        kind: Kind::Compute,
        is_commutable: cx.target.is_commutable(function, inst),
        reads: SmallVec::new(),
        writes: SmallVec::new(),
        implicit_writes: desc.implicit_defs - reserved,
        clobbers: RegSet::EMPTY,
    };
    let mut has_slot = false;
    for operand in function.operands(inst) {
        operand.for_each_use(|reg| step.reads.extend(location(reg)));
        step.writes.extend(operand.def().and_then(location));
        step.clobbers |= operand.clobbered();
        if let Some(Base::Frame(object)) = operand.address().map(|address| address.base)
            && let slot = function.frame.resolve(object)
            && function.frame.objects[slot].kind == ObjectKind::Spill
        {
            let is_written = data.is(InstrFlags::MAY_STORE) || data.opcode == Opcode::IMPLICIT_DEF;
            step.reads.extend(data.is(InstrFlags::MAY_LOAD).then_some(Location::Slot(slot)));
            step.writes.extend(is_written.then_some(Location::Slot(slot)));
            has_slot = true;
        }
    }
    step.reads.extend((desc.implicit_uses - reserved).iter().map(Location::Register));
    if data.is(InstrFlags::WRITES_FLAGS) {
        step.implicit_writes |= function.registers().flags_set();
    }
    let size = || function.operands(inst).last().and_then(Operand::imm).map(|size| size as u8);
    let is_one_to_one = step.reads.len() == 1 && step.writes.len() == 1;
    step.kind = match data.opcode {
        Opcode::IMPLICIT_DEF => Kind::Undefine,
        Opcode::SWAP => size().map_or(Kind::Compute, Kind::Swap),
        _ if !is_one_to_one => Kind::Compute,
        Opcode::COPY => {
            let bank = function.bank_of(function.reg_at(inst, 0)).expect("a copy is within a bank");
            Kind::Move(size().unwrap_or(function.registers().bank(bank).base_size))
        }
        _ if role != Role::Moves => Kind::Compute,
        _ if has_slot => Kind::Move(desc.mem_size),
        _ => match cx.target.as_move(function, inst) {
            Some((Operand::Def(_), Operand::Use(_), size)) => Kind::Move(size),
            _ => Kind::Compute,
        },
    };
    step
}

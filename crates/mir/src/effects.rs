//! What an instruction reads, writes and may be trusted to do, as the passes ask it.

use limpid_mc::{InstrDesc, InstrFlags, InstrTable, Opcode, RegSet, RegisterInfo, Role};

use super::{Base, InlineAsm, MInst, MachineFunction, MemFlags, ObjectKind, Operand, Reg, SymbolKind, Via};

/// The physical registers that an instruction reads and writes, the flags aside.
#[derive(Clone, Copy, Debug, Default)]
pub struct DefsUses {
    pub reads: RegSet,
    pub writes: RegSet,
}

impl DefsUses {
    #[inline]
    pub fn is_empty(self) -> bool {
        (self.reads | self.writes).is_empty()
    }
}

/// A description, digested for the paths that run for every instruction.
#[derive(Clone, Copy, Debug)]
pub struct OpcodeFacts {
    pub desc: &'static InstrDesc,
    pub flags: InstrFlags,
    /// Some operand is tied, early or restricted.
    pub has_constraints: bool,
    /// Some operand allows only a part of its bank.
    pub is_restricted: bool,
    pub implicit: DefsUses,
}

impl OpcodeFacts {
    #[cold]
    pub(super) fn of_all(table: InstrTable, registers: &RegisterInfo) -> Vec<OpcodeFacts> {
        let narrow: Vec<bool> = registers.classes.iter().map(|it| registers.restricts(it.bank, it.allowed)).collect();
        let flags_set = registers.flags_set();
        let facts = |desc: &'static InstrDesc, is_opaque: bool| {
            let mut flags = desc.flags;
            let may_write = if is_opaque { flags_set } else { desc.implicit_defs };
            flags.set(InstrFlags::WRITES_FLAGS, may_write.intersects(flags_set));
            flags.set(InstrFlags::READS_FLAGS, desc.implicit_uses.intersects(flags_set));
            let is_restricted =
                desc.operands.iter().filter_map(|role| role.class()).any(|it| narrow[usize::from(it.0)]);
            let has_constraints =
                is_restricted || desc.operands.iter().any(|role| matches!(role, Role::Tied(_) | Role::EarlyDef(_)));
            let implicit = DefsUses { reads: desc.implicit_uses - flags_set, writes: desc.implicit_defs - flags_set };
            OpcodeFacts { desc, flags, has_constraints, is_restricted, implicit }
        };
        let mut all = vec![facts(&InstrDesc::EMPTY, false); usize::from(Opcode::FIRST_TARGET) + table.0.len()];
        for opcode in table.opcodes() {
            let desc = table.get(opcode);
            let is_opaque = desc.is(InstrFlags::CALL) || opcode == Opcode::INLINEASM || opcode == Opcode::DYN_ALLOCA;
            all[usize::from(opcode.0)] = facts(desc, is_opaque);
        }
        all
    }
}

impl MachineFunction {
    /// Whether `inst` loads bytes that nothing changes while the function runs.
    pub fn is_invariant_load(&self, inst: MInst) -> bool {
        self.memory(inst).is_some_and(|memory| memory.flags.contains(MemFlags::INVARIANT))
            || self.is_constant_load(inst)
    }

    /// Whether `inst` only moves a register to its spill slot, or back.
    #[inline]
    pub fn is_plain_spill(&self, inst: MInst) -> bool {
        self.memory(inst).is_some_and(|memory| memory.flags.contains(MemFlags::PLAIN_SPILL))
    }

    /// Whether the address of `inst` shows that it can be read anywhere, and always gives the same.
    pub fn is_constant_load(&self, inst: MInst) -> bool {
        let Some(address) = self.operands(inst).iter().find_map(Operand::address) else { return false };
        address.index.is_none()
            && match (address.base, address.symbol) {
                (Base::Frame(object), _) => self.frame.objects[object].kind == ObjectKind::Incoming { immutable: true },
                (Base::Pc | Base::None, Some(symbol)) => {
                    matches!(symbol.kind(), SymbolKind::Constant(_)) || matches!(symbol.via(), Via::Got | Via::GotTpOff)
                }
                _ => false,
            }
    }

    /// Whether `inst` defines a virtual register from no other register, and may be repeated anywhere.
    #[inline]
    pub fn is_rematerializable(&self, inst: MInst) -> bool {
        let data = &self[inst];
        let [Operand::Def(result), inputs @ ..] = self.operands(inst) else { return false };
        let is_fixed = |operand: &Operand| match operand {
            Operand::Mem(address) => address.index.is_none() && address.base_register().is_none(),
            _ => operand.reg().is_none(),
        };
        inputs.iter().all(is_fixed)
            && result.is_virtual()
            && !data.has_effects()
            && !(self.has_freeze && data.opcode == Opcode::IMPLICIT_DEF)
            && !data.is(InstrFlags::WRITES_FLAGS | InstrFlags::READS_FLAGS | InstrFlags::MAY_TRAP)
            && self.facts(inst).implicit.is_empty()
            && !self.facts(inst).is_restricted
            && (!data.is(InstrFlags::MAY_LOAD) || self.is_constant_load(inst))
    }

    /// Whether an operand of `inst` may allow only a part of its bank.
    #[inline]
    pub fn is_restricted(&self, inst: MInst) -> bool {
        self.has_restrictions() && (self.facts(inst).is_restricted || self[inst].opcode == Opcode::INLINEASM)
    }

    /// The registers that the operand at `index` may be.
    pub fn allowed_registers(&self, inst: MInst, index: usize) -> RegSet {
        if let Some(asm) = self.assembly(inst) {
            let argument = asm.arguments.iter().find(|argument| usize::from(argument.operand) == index);
            return argument.map_or(RegSet::ALL, |argument| argument.allowed);
        }
        let class = self.desc(inst).operands.get(index).and_then(|role| role.class());
        class.map_or(RegSet::ALL, |class| self.registers().class(class).allowed)
    }

    /// The text of an `INLINEASM`.
    pub fn assembly(&self, inst: MInst) -> Option<&InlineAsm> {
        let index = self.operands(inst).last().filter(|_| self[inst].opcode == Opcode::INLINEASM)?.imm()?;
        self.inline_asm.get(index as usize)
    }

    /// Whether a later instruction may read the flags as they are after `inst`. A long search ends in a yes.
    pub fn are_flags_read_after(&self, inst: MInst) -> bool {
        let later = std::iter::successors(self.next(inst), |&inst| self.next(inst)).map(|inst| &self[inst]);
        let mut decisive = later
            .enumerate()
            .filter(|(at, data)| *at > 32 || data.is(InstrFlags::READS_FLAGS | InstrFlags::WRITES_FLAGS));
        decisive.next().is_some_and(|(_, data)| data.is(InstrFlags::READS_FLAGS) || !data.is(InstrFlags::WRITES_FLAGS))
    }

    /// The physical registers that `inst` writes or destroys.
    #[inline]
    pub fn written_registers(&self, inst: MInst) -> RegSet {
        self.operands(inst).iter().fold(self.desc(inst).implicit_defs, |set, operand| {
            operand.def().and_then(Reg::as_physical).map_or_else(|| set | operand.clobbered(), |def| set.with(def))
        })
    }

    /// The physical registers that `inst` reads.
    #[inline]
    pub fn read_registers(&self, inst: MInst) -> RegSet {
        let mut set = self.desc(inst).implicit_uses;
        for operand in self.operands(inst) {
            operand.for_each_use(|reg| set = reg.as_physical().map_or(set, |register| set.with(register)));
        }
        set
    }

    #[inline(always)]
    pub fn defs_and_uses(&self, inst: MInst) -> DefsUses {
        let mut touched = self.facts(inst).implicit;
        for operand in self.operands(inst) {
            match *operand {
                Operand::Def(reg) | Operand::EarlyDef(reg) => touched.writes |= reg.as_set(),
                Operand::Clobbers(_) => touched.writes |= operand.clobbered() - self.registers().flags_set(),
                _ => operand.for_each_use(|reg| touched.reads |= reg.as_set()),
            }
        }
        touched
    }
}

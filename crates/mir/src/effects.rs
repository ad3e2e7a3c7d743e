//! What an instruction reads, writes and may be trusted to do, as the passes ask it.

use limpid_mc::{InstrDesc, InstrFlags, InstrTable, Opcode, PhysReg, RegMask, RegSet, Role};

use super::{Base, MInst, MachineFunction, MemFlags, ObjectKind, Operand, Reg, SymbolKind, Via};

/// The physical registers that an instruction reads and writes, the flags aside.
#[derive(Clone, Copy, Debug, Default)]
pub struct Touched {
    pub reads: RegMask,
    pub writes: RegMask,
}

impl Touched {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.reads | self.writes == 0
    }
}

/// A description, digested for the paths that run for every instruction.
#[derive(Clone, Copy, Debug)]
pub struct OpcodeFacts {
    pub desc: &'static InstrDesc,
    pub flags: InstrFlags,
    /// Some operand is tied or early.
    pub has_constraints: bool,
    pub implicit: Touched,
}

impl OpcodeFacts {
    #[cold]
    pub(super) fn of_all(table: InstrTable, flags_register: PhysReg) -> Vec<OpcodeFacts> {
        let (desc, flags, implicit) = (&InstrDesc::EMPTY, InstrFlags::empty(), Touched::default());
        let mut all = vec![
            OpcodeFacts { desc, flags, has_constraints: false, implicit };
            usize::from(Opcode::FIRST_TARGET) + table.0.len()
        ];
        for opcode in table.opcodes() {
            let desc = table.get(opcode);
            let mut flags = desc.flags;
            let opaque = desc.is(InstrFlags::CALL) || opcode == Opcode::INLINEASM || opcode == Opcode::DYN_ALLOCA;
            flags.set(InstrFlags::WRITES_FLAGS, opaque || desc.implicit_defs.contains(flags_register));
            flags.set(InstrFlags::READS_FLAGS, desc.implicit_uses.contains(flags_register));
            let [reads, writes] =
                [desc.implicit_uses, desc.implicit_defs].map(|set| set.without(flags_register).mask());
            let has_constraints = desc.operands.iter().any(|role| matches!(role, Role::Tied(_) | Role::EarlyDef(_)));
            all[usize::from(opcode.0)] =
                OpcodeFacts { desc, flags, has_constraints, implicit: Touched { reads, writes } };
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
    pub fn is_repeatable(&self, inst: MInst) -> bool {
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
            && (!data.is(InstrFlags::MAY_LOAD) || self.is_constant_load(inst))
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
    pub fn touched(&self, inst: MInst) -> Touched {
        let mut touched = self.facts(inst).implicit;
        for operand in self.operands(inst) {
            match *operand {
                Operand::Def(reg) | Operand::EarlyDef(reg) => touched.writes |= reg.mask(),
                Operand::Clobbers([low, _]) => touched.writes |= low & !self.flags_register().mask(),
                _ => operand.for_each_use(|reg| touched.reads |= reg.mask()),
            }
        }
        touched
    }
}

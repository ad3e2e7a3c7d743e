//! Reads a function's section: its properties, and then its blocks.
//!
//! Every number is checked against what it names. What an instruction may have as operands is the verifier's business.

use limpid_ir::{Block, Inst, Scope};
use limpid_mc::{InstrFlags, Opcode, RegBank, RegSet};
use limpid_mir::{
    BlockData, Edge, MBlock, MInst, MachineFunction, MemRef, Operand, Reg, Unwind, Variable, VariableValue,
};
use limpid_target::Error;
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Parsed, at_line};
use super::{FunctionText, GlobalNames};
use crate::passes::{Context, FunctionInfo};
use crate::pipeline::Progress;

/// A switch of a `T`, by the word that turns it on.
pub(super) type Switch<T> = (&'static str, fn(&mut T) -> &mut bool);

pub(super) const BLOCK_SWITCHES: [Switch<BlockData>; 3] = [
    ("in-frame", |block| &mut block.in_frame),
    ("inherits-flags", |block| &mut block.inherits_flags),
    ("many-sources", |block| &mut block.has_many_sources),
];

/// An instruction that is not made yet.
struct Line {
    block: MBlock,
    opcode: Opcode,
    operands: Vec<Operand>,
    memory: Option<MemRef>,
    /// Those that differ from the opcode's.
    toggled: InstrFlags,
    origin: Option<Inst>,
    /// How variables name it.
    label: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Seen {
    Nothing,
    /// First on this line.
    Use(usize),
    Definition,
}

pub(super) struct Reader<'a> {
    pub function: &'a mut MachineFunction,
    pub info: &'a mut FunctionInfo,
    pub scope: Scope<'a>,
    pub names: &'a GlobalNames,
    pub line: usize,
    /// No number of a block, an instruction or a register is this high, so that memory follows the size of the input.
    pub limit: usize,
    /// By number.
    pub registers: Vec<Seen>,
    pub blocks: Vec<Seen>,
    /// How many instructions the function has ever had.
    pub inst_count: usize,
    /// With their lines. Their instructions are labels so far.
    pub variables: Vec<(usize, Variable)>,
    opcodes: &'a FxHashMap<&'static str, Opcode>,
    progress: Progress,
    insts: Vec<Line>,
}

/// Fills `cx.function`, which has only what its calling convention gives it.
pub fn read(
    cx: &mut Context,
    section: FunctionText,
    names: &GlobalNames,
    opcodes: &FxHashMap<&'static str, Opcode>,
    progress: Progress,
) -> Result<(), Error> {
    cx.info.reserved = RegSet::of(&[cx.function.registers().stack_pointer]);
    cx.function.frame.unwind = Unwind::default();
    cx.function.frame.stack_size = 0;
    let mut reader = Reader {
        function: cx.function,
        info: &mut cx.info,
        scope: cx.scope,
        names,
        line: section.line,
        limit: 4 * section.text.len() + 1024 * (cx.scope.function.insts.len() + 64),
        registers: Vec::new(),
        blocks: Vec::new(),
        inst_count: 0,
        variables: Vec::new(),
        opcodes,
        progress,
        insts: Vec::new(),
    };
    for line in section.text.lines() {
        reader.line += 1;
        reader.read_line(&mut Cursor::new(line)).map_err(|problem| at_line(reader.line, problem))?;
    }
    reader.check_references(section.line)?;
    reader.make_instructions()
}

impl Reader<'_> {
    fn read_line(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        match self.function.layout.last() {
            _ if cursor.is_at_end() => {}
            _ if cursor.eat("bb.") => self.heading(cursor)?,
            None => self.property(cursor)?,
            Some(&block) if cursor.eat("successors:") => self.successors(cursor, block)?,
            Some(&block) => self.instruction(cursor, block)?,
        }
        cursor.finish()
    }

    pub fn bounded(&self, cursor: &mut Cursor) -> Parsed<usize> {
        match cursor.number::<usize>()? {
            number if number < self.limit => Ok(number),
            number => Err(format!("{number} is too high a number for a function of this size")),
        }
    }

    pub fn reserve_blocks(&mut self, count: usize) {
        while self.blocks.len() < count {
            self.function.blocks.push(BlockData::default());
            self.blocks.push(Seen::Nothing);
        }
    }

    pub fn reserve_registers(&mut self, count: usize) {
        while self.registers.len() < count {
            self.function.add_reg(RegBank(0), 1);
            self.registers.push(Seen::Nothing);
        }
    }

    /// The number after `bb.`.
    pub fn block_number(&mut self, cursor: &mut Cursor) -> Parsed<MBlock> {
        let number = self.bounded(cursor)?;
        self.reserve_blocks(number + 1);
        Ok(MBlock::from_u32(number as u32))
    }

    fn ir_block(&self, cursor: &mut Cursor) -> Parsed<Option<Block>> {
        cursor.index("IR block ", self.scope.function.block_count()).map(|index| Some(Block::from_u32(index)))
    }

    fn heading(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let block = self.block_number(cursor)?;
        if std::mem::replace(&mut self.blocks[block.as_u32() as usize], Seen::Definition) == Seen::Definition {
            return Err(format!("{block} is defined twice"));
        }
        if self.function.layout.is_empty() && block != MBlock::ENTRY {
            return Err("the first block must be bb.0".to_owned());
        }
        self.function.layout.push(block);
        self.function[block].frequency = if self.progress.has_frequencies { 1.0 } else { 0.0 };
        if cursor.sees("(") {
            cursor.enclosed(["(", ")"], |cursor| self.block_note(cursor, block))?;
        }
        cursor.expect(":")
    }

    fn block_note(&mut self, cursor: &mut Cursor, block: MBlock) -> Parsed<()> {
        match cursor.word()? {
            "ir-block" => self.function[block].origin = self.ir_block(cursor)?,
            "address-taken" => self.function[block].address_taken = self.ir_block(cursor)?,
            "landing-pad" => {
                let pad = cursor.index("%pad.", self.function.exceptions.pads.len())?;
                self.function[block].landing_pad = Some(pad);
            }
            "jump-table" => {
                let table = cursor.index("%jump-table.", self.function.jump_tables.len())?;
                self.function[block].jump_table = Some(table);
            }
            "align" => self.function[block].align_log2 = cursor.alignment()?,
            "frequency" => self.function[block].frequency = cursor.real()?,
            word => {
                let switch = BLOCK_SWITCHES.iter().find(|switch| switch.0 == word);
                *switch.ok_or_else(|| format!("a block has no `{word}`"))?.1(&mut self.function[block]) = true;
            }
        }
        Ok(())
    }

    /// Once frequencies are estimated, edges without weights are equally likely.
    fn successors(&mut self, cursor: &mut Cursor, block: MBlock) -> Parsed<()> {
        let edges = cursor.list(|cursor| {
            let to = self.block(cursor)?;
            let state = &mut self.blocks[to.as_u32() as usize];
            if *state == Seen::Nothing {
                *state = Seen::Use(self.line);
            }
            let weights = if cursor.sees("(") { cursor.enclosed(["(", ")"], Cursor::real)? } else { Vec::new() };
            Ok((to, weights.first().copied()))
        })?;
        let even = if self.progress.has_frequencies { 1.0 / edges.len() as f32 } else { 0.0 };
        let edges = edges.into_iter().map(|(to, weight)| Edge { to, weight: weight.unwrap_or(even) });
        self.function[block].successors.extend(edges);
        Ok(())
    }

    fn instruction(&mut self, cursor: &mut Cursor, block: MBlock) -> Parsed<()> {
        let mut operands = Vec::new();
        if cursor.sees_register() || cursor.sees("early-clobber") {
            operands = cursor.list(|cursor| self.definition(cursor))?;
            cursor.expect("=")?;
        }
        let name = cursor.word()?;
        let opcode = *self.opcodes.get(name).ok_or_else(|| format!("this target has no instruction {name}"))?;
        if opcode == Opcode::CFI_INSTRUCTION {
            let rule = self.unwind_rule(cursor)?;
            operands.push(Operand::Imm(self.function.frame.unwind.rules.len() as i64));
            self.function.frame.unwind.rules.push(rule);
        } else if !(cursor.is_at_end() || cursor.sees("::") || cursor.sees("!")) {
            operands.extend(cursor.list(|cursor| self.operand(cursor))?);
        }
        // The opcode's own implicit registers are spelt last, if at all.
        let desc = self.function.table().get(opcode);
        let implicit_defs = desc.implicit_defs.iter().map(|register| Operand::Def(register.into()));
        let implicit_uses = desc.implicit_uses.iter().map(|register| Operand::Use(register.into()));
        let implied: Vec<Operand> = implicit_defs.chain(implicit_uses).collect();
        if operands.len() >= desc.operands.len() + implied.len() && operands.ends_with(&implied) {
            operands.truncate(operands.len() - implied.len());
        }
        let memory = cursor.eat("::").then(|| self.memory(cursor)).transpose()?;
        let mut line =
            Line { block, opcode, operands, memory, toggled: InstrFlags::empty(), origin: None, label: None };
        while cursor.eat("!") {
            match cursor.word()? {
                "ir" => line.origin = Some(Inst(cursor.index("IR instruction ", self.scope.function.insts.len())?)),
                "label" => line.label = Some(cursor.number()?),
                "toggle" => {
                    let name = cursor.word()?;
                    line.toggled |= InstrFlags::from_name(name).ok_or_else(|| format!("there is no flag {name}"))?;
                }
                word => return Err(format!("an instruction has no `!{word}`")),
            }
        }
        self.insts.push(line);
        Ok(())
    }

    fn check_references(&self, first_line: usize) -> Result<(), Error> {
        let undefined = |all: &[Seen]| {
            all.iter().enumerate().find_map(|(number, &seen)| match seen {
                Seen::Use(line) => Some((number, line)),
                _ => None,
            })
        };
        if self.function.layout.is_empty() {
            return Err(at_line(first_line, "the function has no blocks".to_owned()));
        }
        if let Some((number, line)) = undefined(&self.blocks) {
            return Err(at_line(line, format!("there is no %bb.{number}")));
        }
        // Selection leaves `PHI`s their inputs from blocks that it never reached.
        if let Some((number, line)) = undefined(&self.registers).filter(|_| self.progress.form.is_some()) {
            return Err(at_line(line, format!("nothing defines {:?}", Reg::from_index(number))));
        }
        self.check_shared_objects().map_err(|problem| at_line(first_line, problem))
    }

    /// Instructions get their numbers in the order of their labels, by which variables are sorted.
    fn make_instructions(self) -> Result<(), Error> {
        let Reader { function, insts: lines, variables, inst_count, .. } = self;
        let mut order: Vec<usize> = (0..lines.len()).collect();
        order.sort_by_key(|&index| lines[index].label);
        let mut made = vec![MInst::from_u32(0); lines.len()];
        let mut labelled = FxHashMap::default();
        for index in order {
            let line = &lines[index];
            let inst = function.create(line.opcode, &line.operands);
            if let Some(memory) = line.memory {
                function.set_memory(inst, memory);
            }
            function[inst].flags ^= line.toggled;
            function[inst].origin = line.origin.into();
            labelled.extend(line.label.map(|label| (label, inst)));
            made[index] = inst;
        }
        for (line, inst) in lines.iter().zip(made) {
            function.link(line.block, None, inst);
        }
        while function.inst_count() < inst_count {
            function.create(Opcode::MEMBARRIER, &[]);
        }
        for (line, mut variable) in variables {
            if let VariableValue::ResultOf(inst) | VariableValue::After(inst, _) = &mut variable.value {
                let missing = || at_line(line, format!("no instruction has the label {}", inst.as_u32()));
                *inst = *labelled.get(&inst.as_u32()).ok_or_else(missing)?;
            }
            function.variables.push(variable);
        }
        Ok(())
    }
}

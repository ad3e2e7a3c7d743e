//! Reads the lines before a function's first block: its frame, its tables, and what the passes have noted of it.

use limpid_ir::Block;
use limpid_lowering::stack_protector::Exposure;
use limpid_mc::RegSet;
use limpid_mir::{
    AsmArgument, Frame, FrameObject, InlineAsm, MInst, ObjectData, ObjectKind, SymbolKind, Variable, VariableValue,
};
use limpid_object::{Clause, TypeInfo};

use super::cursor::{Cursor, Parsed};
use super::reader::{Reader, Switch};
use crate::passes::FunctionInfo;

pub(super) const INFO_SWITCHES: [Switch<FunctionInfo>; 5] = [
    ("calls", |info| &mut info.has_calls),
    ("calls-returns-twice", |info| &mut info.calls_returns_twice),
    ("asm-goto", |info| &mut info.has_asm_goto),
    ("lifetime-markers", |info| &mut info.has_lifetime_markers),
    ("dynamic-stack", |info| &mut info.has_dynamic_stack),
];

pub(super) const FRAME_SWITCHES: [Switch<Frame>; 4] = [
    ("frame-address-taken", |frame| &mut frame.needs_frame_pointer),
    ("saves-all-registers", |frame| &mut frame.saves_all_registers),
    ("trampoline", |frame| &mut frame.holds_trampoline),
    ("signed-return-address", |frame| &mut frame.unwind.signs_return_address),
];

pub(super) const OBJECT_KINDS: [(&str, ObjectKind); 4] = [
    ("local", ObjectKind::Local),
    ("spill", ObjectKind::Spill),
    ("incoming", ObjectKind::Incoming { immutable: false }),
    ("immutable-incoming", ObjectKind::Incoming { immutable: true }),
];

pub(super) const EXPOSURES: [(&str, Exposure); 4] = [
    ("address-taken", Exposure::AddressTaken),
    ("small-array", Exposure::SmallArray),
    ("large-array", Exposure::LargeArray),
    ("buffer", Exposure::Buffer),
];

/// Takes `prefix`, the number that a table's next entry has, and a colon.
fn starts_entry(cursor: &mut Cursor, prefix: &str, next: usize) -> Parsed<bool> {
    if !cursor.eat(prefix) {
        return Ok(false);
    }
    if cursor.number::<usize>()? != next {
        return Err(format!("{prefix}{next} must come next"));
    }
    cursor.expect(":").map(|()| true)
}

impl Reader<'_> {
    pub fn property(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let function = &*self.function;
        if starts_entry(cursor, "%stack.", function.frame.objects.len())? {
            self.stack_object(cursor)
        } else if starts_entry(cursor, "%const.", function.constants.len())? {
            self.constant(cursor)
        } else if starts_entry(cursor, "%jump-table.", function.jump_tables.len())? {
            let blocks = cursor.list(|cursor| self.block(cursor))?;
            self.function.add_jump_table(blocks);
            Ok(())
        } else if starts_entry(cursor, "%block-address.", function.block_addresses.len())? {
            let owner = self.global(cursor)?;
            cursor.expect("ir-block")?;
            self.function.block_address(owner, Block::from_u32(cursor.number()?));
            Ok(())
        } else if starts_entry(cursor, "%asm.", function.inline_asm.len())? {
            self.inline_asm(cursor)
        } else if starts_entry(cursor, "%pad.", function.exceptions.pads.len())? {
            self.landing_pad(cursor)
        } else {
            let key = cursor.word()?;
            cursor.expect(":").map_err(|_| "an instruction must be in a block, such as `bb.0:`")?;
            self.keyed_property(cursor, key)
        }
    }

    fn keyed_property(&mut self, cursor: &mut Cursor, key: &str) -> Parsed<()> {
        match key {
            "numbered" => _ = cursor.list(|cursor| self.count(cursor))?,
            "has" => _ = cursor.list(|cursor| self.switch(cursor.word()?))?,
            "outgoing-bytes" => self.info.outgoing_bytes = cursor.number::<u32>()?.into(),
            "frame-pointer" => self.info.frame_pointer = Some(self.physical(cursor)?),
            "base-pointer" => self.info.base_pointer = Some(self.physical(cursor)?),
            "reserved" => self.info.reserved = self.register_set(cursor)?,
            "kept-by-calls" => self.info.kept_by_calls = self.register_set(cursor)?,
            "stack-guard" => self.function.frame.guard = Some(self.frame_object(cursor)?),
            "tail-call-room" => self.function.frame.tail_call_room = cursor.number()?,
            "stack-size" => self.function.frame.stack_size = cursor.number()?,
            "cfa-at-entry" => self.function.frame.unwind.frame_address[0] = self.register_and_offset(cursor)?,
            "cfa-in-frame" => self.function.frame.unwind.frame_address[1] = self.register_and_offset(cursor)?,
            "saves" => self.function.frame.unwind.saves = cursor.list(|cursor| self.register_and_offset(cursor))?,
            "frame-bottom" => {
                let base = if cursor.eat("cfa") { None } else { Some(self.dwarf_register(cursor)?) };
                self.function.frame.unwind.bottom = (base, cursor.number()?);
            }
            "externals" => _ = cursor.list(|cursor| self.external(cursor))?,
            "type-infos" => {
                for type_info in cursor.list(|cursor| self.type_info(cursor))? {
                    self.function.exceptions.type_id(type_info);
                }
            }
            "removed-address-taken" => {
                let block = self.block(cursor)?;
                cursor.expect("ir-block")?;
                self.function[block].address_taken = Some(Block::from_u32(cursor.number()?));
            }
            "variable" => self.variable(cursor)?,
            _ => return Err(format!("a function has no `{key}`")),
        }
        Ok(())
    }

    fn count(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let count = self.bounded(cursor)?;
        match cursor.word()? {
            "blocks" => self.reserve_blocks(count),
            "registers" => self.reserve_registers(count),
            "instructions" => self.inst_count = count,
            word => return Err(format!("expected blocks, instructions or registers, not `{word}`")),
        }
        Ok(())
    }

    fn switch(&mut self, word: &str) -> Parsed<()> {
        let of_info = INFO_SWITCHES.iter().find(|switch| switch.0 == word).map(|switch| switch.1(self.info));
        let frame = &mut self.function.frame;
        let of_frame = FRAME_SWITCHES.iter().find(|switch| switch.0 == word).map(|switch| switch.1(frame));
        let of_function = (word == "freeze").then_some(&mut self.function.has_freeze);
        *of_info.or(of_frame).or(of_function).ok_or_else(|| format!("a function cannot have `{word}`"))? = true;
        Ok(())
    }

    fn stack_object(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let kind = match cursor.eat("shares") {
            true => cursor
                .expect("%stack.")
                .and_then(|()| cursor.number())
                .map(FrameObject::from_u32)
                .map(ObjectKind::Shared)?,
            false => cursor.choice(&OBJECT_KINDS)?,
        };
        let mut object = ObjectData { kind, size: 0, align_log2: 0, offset: -1, exposure: Exposure::None };
        while cursor.eat(",") {
            match cursor.word()? {
                "size" => object.size = cursor.number()?,
                "align" => object.align_log2 = cursor.alignment()?,
                "offset" => object.offset = cursor.number()?,
                "exposure" => object.exposure = cursor.choice(&EXPOSURES)?,
                word => return Err(format!("a stack object has no `{word}`")),
            }
        }
        self.function.frame.objects.push(object);
        Ok(())
    }

    pub fn check_shared_objects(&self) -> Parsed<()> {
        let objects = &self.function.frame.objects;
        for (object, data) in objects.iter() {
            if let ObjectKind::Shared(other) = data.kind
                && objects.get(other).is_none_or(|other| matches!(other.kind, ObjectKind::Shared(_)))
            {
                return Err(format!("{object} shares {other}, which has no bytes of its own"));
            }
        }
        Ok(())
    }

    fn constant(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let bytes = cursor.bytes()?;
        cursor.expect(",")?;
        cursor.expect("align")?;
        let next = SymbolKind::Constant(self.function.constants.len() as u32);
        match self.function.constants.add(&bytes, cursor.alignment()?).kind() == next {
            true => Ok(()),
            false => Err("an earlier constant has the same bytes".to_owned()),
        }
    }

    /// `"mov $1, $0", intel, (0 size 4 {$rax..$rbx}), (1 size 4)`.
    fn inline_asm(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let mut asm = InlineAsm { template: cursor.bytes()?, ..InlineAsm::default() };
        while cursor.eat(",") {
            if cursor.eat("alternate-syntax") {
                asm.intel_syntax = true;
                continue;
            }
            cursor.expect("(")?;
            cursor.expect("operand")?;
            let operand = cursor.number()?;
            cursor.expect("size")?;
            let size = cursor.number()?;
            let allowed = if cursor.sees("{") { self.register_set(cursor)? } else { RegSet::ALL };
            cursor.expect(")")?;
            asm.arguments.push(AsmArgument { operand, size, allowed });
        }
        self.function.add_inline_asm(asm);
        Ok(())
    }

    fn type_info(&self, cursor: &mut Cursor) -> Parsed<TypeInfo> {
        if cursor.eat("null") { Ok(None) } else { self.global(cursor).map(Some) }
    }

    /// `cleanup, catch @a, filter(@b, @c)`.
    fn landing_pad(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let pad = self.function.exceptions.add_pad(0, false);
        let clause = |cursor: &mut Cursor| {
            match cursor.word()? {
                "cleanup" => self.function.exceptions.pads[pad as usize].cleanup = true,
                "catch" => {
                    let type_info = self.type_info(cursor)?;
                    self.function.exceptions.add_clause(Clause::Catch(type_info));
                }
                "filter" => {
                    let types = cursor.enclosed(["(", ")"], |cursor| self.type_info(cursor))?;
                    self.function.exceptions.add_clause(Clause::Filter(&types));
                }
                word => return Err(format!("expected cleanup, catch or filter, not `{word}`")),
            }
            Ok(())
        };
        if cursor.is_at_end() { Ok(()) } else { cursor.list(clause).map(drop) }
    }

    /// `record 3, size 4, result-of 17`.
    fn variable(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        cursor.expect("record")?;
        let record = cursor.index("debug record ", self.scope.function.debug.records.len())?;
        cursor.expect(",")?;
        cursor.expect("size")?;
        let size = cursor.number()?;
        cursor.expect(",")?;
        let label = |cursor: &mut Cursor| cursor.index("label ", u32::MAX as usize).map(MInst::from_u32);
        let value = match () {
            _ if cursor.eat("result-of") => VariableValue::ResultOf(label(cursor)?),
            _ if cursor.eat("after") => VariableValue::After(label(cursor)?, self.physical(cursor)?),
            _ if cursor.eat("at-start") => VariableValue::AtStart(self.block(cursor)?, self.any_register(cursor)?),
            _ if cursor.sees_register() => VariableValue::Reg(self.any_register(cursor)?),
            _ => VariableValue::Frame(self.frame_object(cursor)?),
        };
        self.variables.push((self.line, Variable { record, size, value }));
        Ok(())
    }
}

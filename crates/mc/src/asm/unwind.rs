//! The `.cfi_` directives. Between `.cfi_startproc` and `.cfi_endproc` they make an entry of `.eh_frame`; elsewhere in
//! inline assembly they add to the function's own rules.

use limpid_object::{AsmSection, Cfi, CfiOp, InitialFrameState};

use super::data::leb128;
use super::symbols::SymbolId;
use super::{AsmError, Assembler, Cursor, Value};

/// Encodings of pointers, `DW_EH_PE_*`.
const OMITTED: u8 = 0xFF;
const RELATIVE: u8 = 0x10;
const RELATIVE_32: u8 = 0x1B;

/// A procedure whose `.cfi_endproc` is still to come.
#[derive(Debug)]
pub(super) struct Procedure {
    start: SymbolId,
    return_column: u8,
    /// The letters of the augmentation that have no data.
    marks: Vec<u8>,
    personality: Option<Pointer>,
    lsda: Option<Pointer>,
    /// The rules at entry come first.
    rules: Vec<(Option<SymbolId>, CfiOp)>,
}

#[derive(Clone, Copy, Debug)]
struct Pointer {
    encoding: u8,
    size: u8,
    value: Value,
}

/// The frame address's offset from its register, which some directives are relative to, and the remembered ones.
#[derive(Debug)]
pub(super) struct FrameOffsets {
    current: i32,
    remembered: Vec<i32>,
}

impl FrameOffsets {
    fn follow(&mut self, op: CfiOp) {
        match op {
            CfiOp::DefCfa { offset, .. } | CfiOp::DefCfaOffset(offset) => self.current = offset,
            CfiOp::RememberState => self.remembered.push(self.current),
            CfiOp::RestoreState => self.current = self.remembered.pop().unwrap_or(self.current),
            _ => {}
        }
    }
}

impl Assembler<'_> {
    pub(super) fn raw_rules(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        self.each(cursor, |this, cursor| {
            this.constant(cursor).and_then(|byte| this.add_rule(CfiOp::Escape(byte as u8)))
        })
    }

    pub(super) fn register_rules(&mut self, cursor: &mut Cursor, rule: fn(u16) -> CfiOp) -> Result<(), AsmError> {
        self.each(cursor, |this, cursor| this.register(cursor).and_then(|register| this.add_rule(rule(register))))
    }

    pub(super) fn define_frame(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let op = CfiOp::DefCfa { register: self.register(cursor)?, offset: self.offset(cursor)? };
        self.add_rule(op)
    }

    pub(super) fn frame_offset_rule(&mut self, cursor: &mut Cursor, is_relative: bool) -> Result<(), AsmError> {
        let base = if is_relative { self.frame_offsets().current } else { 0 };
        let offset = self.offset(cursor)?.wrapping_add(base);
        self.add_rule(CfiOp::DefCfaOffset(offset))
    }

    /// The offset counts from the frame address or, if it `is_relative`, from that address's register.
    pub(super) fn saved_at(&mut self, cursor: &mut Cursor, is_relative: bool) -> Result<(), AsmError> {
        let base = if is_relative { self.frame_offsets().current } else { 0 };
        let op = CfiOp::Offset { register: self.register(cursor)?, offset: self.offset(cursor)?.wrapping_sub(base) };
        self.add_rule(op)
    }

    pub(super) fn saved_in(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let op = CfiOp::Register { register: self.register(cursor)?, holder: self.register(cursor)? };
        self.add_rule(op)
    }

    fn procedure(&mut self) -> Result<&mut Procedure, AsmError> {
        self.procedure.as_mut().ok_or_else(|| "there is no `.cfi_startproc`".into())
    }

    /// Adds a letter to the procedure's augmentation.
    pub fn augment(&mut self, letter: u8) -> Result<(), AsmError> {
        let marks = &mut self.procedure()?.marks;
        marks.retain(|&mark| mark != letter);
        marks.push(letter);
        Ok(())
    }

    pub(super) fn return_column(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let register = u8::try_from(self.register(cursor)?).map_err(|_| "there is no such register")?;
        self.procedure().map(|procedure| procedure.return_column = register)
    }

    pub(super) fn personality(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let pointer = self.pointer(cursor)?;
        self.procedure().map(|procedure| procedure.personality = pointer)
    }

    pub(super) fn lsda(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let pointer = self.pointer(cursor)?;
        self.procedure().map(|procedure| procedure.lsda = pointer)
    }

    /// `encoding, symbol`
    fn pointer(&mut self, cursor: &mut Cursor) -> Result<Option<Pointer>, AsmError> {
        const UNSUPPORTED: &str = "the encoding is not supported";
        let encoding = u8::try_from(self.constant(cursor)?).map_err(|_| UNSUPPORTED)?;
        let size = match (encoding & 0x60, encoding & 7) {
            _ if encoding == OMITTED => return Ok(None),
            (0, 0 | 4) => 8,
            (0, 2) => 2,
            (0, 3) => 4,
            _ => return Err(UNSUPPORTED.into()),
        };
        cursor.expect(",")?;
        Ok(Some(Pointer { encoding, size, value: self.expression(cursor)? }))
    }

    fn register(&mut self, cursor: &mut Cursor) -> Result<u16, AsmError> {
        cursor.eat(",");
        cursor.eat("%");
        match cursor.attempt(|ahead| (self.dialect.dwarf_register)(ahead.word())) {
            Some(register) => Ok(register),
            None => u16::try_from(self.constant(cursor)?).map_err(|_| "there is no such register".into()),
        }
    }

    fn offset(&mut self, cursor: &mut Cursor) -> Result<i32, AsmError> {
        cursor.eat(",");
        i32::try_from(self.constant(cursor)?).map_err(|_| "the offset is too large".into())
    }

    fn frame_offsets(&mut self) -> &mut FrameOffsets {
        self.frame_offsets.get_or_insert_with(|| {
            let mut offsets =
                FrameOffsets { current: InitialFrameState::of(self.dialect.arch).cfa_offset, remembered: Vec::new() };
            self.main.code.cfi.iter().for_each(|rule| offsets.follow(rule.op));
            offsets
        })
    }

    pub fn add_rule(&mut self, op: CfiOp) -> Result<(), AsmError> {
        if matches!(op, CfiOp::Offset { offset, .. } if offset % 8 != 0) {
            return Err("the offset is not a multiple of 8".into());
        }
        self.frame_offsets().follow(op);
        let here = self.current_location();
        match &mut self.procedure {
            Some(procedure) => procedure.rules.push((Some(here), op)),
            None if self.is_inline && self.sections.current == 0 => {
                self.main.code.cfi.push(Cfi { offset: self.main.offset(), op });
            }
            None => return Err("there is no `.cfi_startproc`".into()),
        }
        Ok(())
    }

    pub(super) fn start_procedure(&mut self, cursor: &mut Cursor) -> Result<(), AsmError> {
        let is_simple = cursor.eat_word("simple");
        let initial = InitialFrameState::of(self.dialect.arch);
        let rules = initial.rules().filter(|_| !is_simple).map(|rule| (None, rule)).collect();
        self.frame_offsets = Some(FrameOffsets { current: initial.cfa_offset, remembered: Vec::new() });
        let procedure = Procedure {
            start: self.current_location(),
            return_column: initial.return_address,
            marks: Vec::new(),
            personality: None,
            lsda: None,
            rules,
        };
        self.procedure.replace(procedure).map_or(Ok(()), |_| Err("the last procedure has no `.cfi_endproc`".into()))
    }

    pub(super) fn end_procedure(&mut self) -> Result<(), AsmError> {
        let procedure = self.procedure.take().ok_or("there is no `.cfi_startproc`")?;
        self.frame_offsets = None;
        let end = self.current_location();
        let distance = |to| self.distance(procedure.start, to).ok_or("the procedure's size is not known");
        let size = distance(end)? as u32;
        let mut first_rules = Vec::new();
        let mut rules = Vec::new();
        let mut reached = 0;
        for &(place, op) in &procedure.rules {
            let offset = place.map_or(Ok(0), distance)?;
            if offset != reached {
                rules.push(0x04);
                rules.extend(((offset - reached) as u32).to_le_bytes());
                reached = offset;
            }
            encode_rule(op, if place.is_some() { &mut rules } else { &mut first_rules });
        }
        let frames = self.sections.number(AsmSection::named(".eh_frame"), None)?;
        self.in_section(frames, |this| {
            let common = this.buffer().offset();
            this.frame_entry(&first_rules, |this| this.cie_header(&procedure))?;
            this.frame_entry(&rules, |this| {
                let distance = this.buffer().offset() - common;
                this.buffer().put_u32(distance);
                let start = Value { symbol: Some(procedure.start), ..Value::default() };
                this.put_pointer(Pointer { encoding: RELATIVE_32, size: 4, value: start })?;
                this.buffer().put_u32(size);
                this.buffer().put_bytes(&[procedure.lsda.map_or(0, |table| table.size)]);
                procedure.lsda.map_or(Ok(()), |table| this.put_pointer(table))
            })
        })
    }

    /// Writes an entry of `.eh_frame`: its length, what `header` writes, its rules and padding.
    fn frame_entry(
        &mut self,
        rules: &[u8],
        header: impl FnOnce(&mut Self) -> Result<(), AsmError>,
    ) -> Result<(), AsmError> {
        let start = self.buffer().offset();
        self.buffer().put_u32(0);
        header(self)?;
        let buffer = self.buffer();
        buffer.code.align_log2 = 3;
        buffer.put_bytes(rules);
        buffer.extend(buffer.offset().wrapping_neg() as usize % 8).fill(0);
        buffer.patch_u32(start, buffer.offset() - start - 4);
        Ok(())
    }

    fn cie_header(&mut self, procedure: &Procedure) -> Result<(), AsmError> {
        let Procedure { personality, lsda, .. } = *procedure;
        // The id of a common entry, and version 1.
        let mut bytes = vec![0, 0, 0, 0, 1, b'z'];
        bytes.extend(personality.map(|_| b'P').into_iter().chain(lsda.map(|_| b'L')));
        bytes.push(b'R');
        bytes.extend(&procedure.marks);
        let data_size = personality.map_or(0, |it| 1 + it.size) + u8::from(lsda.is_some()) + 1;
        // The factors are 1 and -8.
        bytes.extend([0, 1, 0x78, procedure.return_column, data_size]);
        bytes.extend(personality.map(|it| it.encoding));
        self.buffer().put_bytes(&bytes);
        personality.map_or(Ok(()), |pointer| self.put_pointer(pointer))?;
        self.buffer().put_bytes(lsda.map(|it| it.encoding).as_slice());
        self.buffer().put_bytes(&[RELATIVE_32]);
        Ok(())
    }

    fn put_pointer(&mut self, Pointer { encoding, size, value }: Pointer) -> Result<(), AsmError> {
        let origin = (encoding & RELATIVE != 0).then(|| self.current_location());
        self.datum(Value { origin, ..value }, size)
    }
}

fn encode_rule(op: CfiOp, out: &mut Vec<u8>) {
    let (code, first, second): (u8, Option<i64>, Option<i64>) = match op {
        CfiOp::DefCfa { register, offset } => (0x0C, Some(register.into()), Some(offset.into())),
        CfiOp::DefCfaRegister(register) => (0x0D, Some(register.into()), None),
        CfiOp::DefCfaOffset(offset) => (0x0E, Some(offset.into()), None),
        CfiOp::Offset { register, offset } => (0x11, Some(register.into()), Some((offset / -8).into())),
        CfiOp::Register { register, holder } => (0x09, Some(register.into()), Some(holder.into())),
        CfiOp::Restore(register) => (0x06, Some(register.into()), None),
        CfiOp::Undefined(register) => (0x07, Some(register.into()), None),
        CfiOp::SameValue(register) => (0x08, Some(register.into()), None),
        CfiOp::RememberState => (0x0A, None, None),
        CfiOp::RestoreState => (0x0B, None, None),
        CfiOp::NegateRaState => (0x2D, None, None),
        CfiOp::Escape(byte) => (byte, None, None),
    };
    out.push(code);
    first.into_iter().for_each(|number| leb128(number, false, out));
    second.into_iter().for_each(|number| leb128(number, matches!(op, CfiOp::Offset { .. }), out));
}

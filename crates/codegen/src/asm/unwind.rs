//! The `.cfi_` directives. Between `.cfi_startproc` and `.cfi_endproc` they make an entry of `.eh_frame`; elsewhere in
//! inline assembly they add to the function's own rules.

use limpid_object::reloc::{SHF_ALLOC, SHT_PROGBITS};
use limpid_object::{AsmSection, Cfi, CfiOp};

use super::data::leb128;
use super::symbols::SymbolId;
use super::{Assembler, Cursor, Fault, Value};

/// A procedure whose `.cfi_endproc` is still to come.
#[derive(Debug)]
pub(super) struct Procedure {
    start: SymbolId,
    is_signal_frame: bool,
    /// The rules at entry come first.
    rules: Vec<(Option<SymbolId>, CfiOp)>,
}

impl Assembler<'_> {
    /// Carries out the directive `.cfi_NAME`.
    pub(super) fn unwind_directive(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<(), Fault> {
        let op = match name {
            b"startproc" => return self.start_procedure(cursor.eat_word("simple")),
            b"endproc" => return self.end_procedure(),
            b"signal_frame" => {
                self.procedure.as_mut().ok_or("there is no `.cfi_startproc`")?.is_signal_frame = true;
                return Ok(());
            }
            b"escape" => {
                return self.each(cursor, |this, cursor| {
                    let byte = this.constant(cursor)? as u8;
                    this.add_rule(CfiOp::Escape(byte))
                });
            }
            b"restore" | b"undefined" | b"same_value" => {
                return self.each(cursor, |this, cursor| {
                    let register = this.register(cursor)?;
                    this.add_rule(match name {
                        b"restore" => CfiOp::Restore(register),
                        b"undefined" => CfiOp::Undefined(register),
                        _ => CfiOp::SameValue(register),
                    })
                });
            }
            b"def_cfa" => CfiOp::DefCfa { register: self.register(cursor)?, offset: self.offset(cursor)? },
            b"def_cfa_register" => CfiOp::DefCfaRegister(self.register(cursor)?),
            b"def_cfa_offset" => CfiOp::DefCfaOffset(self.offset(cursor)?),
            b"adjust_cfa_offset" => CfiOp::DefCfaOffset(self.offset(cursor)?.wrapping_add(self.frame_offsets.0)),
            b"offset" => CfiOp::Offset { register: self.register(cursor)?, offset: self.offset(cursor)? },
            b"rel_offset" => CfiOp::Offset {
                register: self.register(cursor)?,
                offset: self.offset(cursor)?.wrapping_sub(self.frame_offsets.0),
            },
            b"register" => CfiOp::Register { register: self.register(cursor)?, holder: self.register(cursor)? },
            b"remember_state" => CfiOp::RememberState,
            b"restore_state" => CfiOp::RestoreState,
            b"negate_ra_state" | b"window_save" => CfiOp::Escape(0x2D),
            _ => return Err("this unwind directive is not supported".into()),
        };
        self.add_rule(op)
    }

    fn register(&mut self, cursor: &mut Cursor) -> Result<u16, Fault> {
        cursor.eat(",");
        cursor.eat("%");
        match cursor.attempt(|ahead| (self.dialect.dwarf_register)(ahead.word())) {
            Some(register) => Ok(register),
            None => u16::try_from(self.constant(cursor)?).map_err(|_| "there is no such register".into()),
        }
    }

    fn offset(&mut self, cursor: &mut Cursor) -> Result<i32, Fault> {
        cursor.eat(",");
        i32::try_from(self.constant(cursor)?).map_err(|_| "the offset is too large".into())
    }

    /// Follows the frame address's offset, which some directives are relative to.
    pub(super) fn track_frame(&mut self, op: CfiOp) {
        let (current, remembered) = &mut self.frame_offsets;
        match op {
            CfiOp::DefCfa { offset, .. } | CfiOp::DefCfaOffset(offset) => *current = offset,
            CfiOp::RememberState => remembered.push(*current),
            CfiOp::RestoreState => *current = remembered.pop().unwrap_or(*current),
            _ => {}
        }
    }

    fn add_rule(&mut self, op: CfiOp) -> Result<(), Fault> {
        if matches!(op, CfiOp::Offset { offset, .. } if offset % 8 != 0) {
            return Err("the offset is not a multiple of 8".into());
        }
        self.track_frame(op);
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

    fn start_procedure(&mut self, is_simple: bool) -> Result<(), Fault> {
        let (register, offset) = self.dialect.entry_frame;
        let mut rules = vec![(None, CfiOp::DefCfa { register, offset })];
        if offset != 0 {
            rules
                .push((None, CfiOp::Offset { register: self.dialect.return_address_register.into(), offset: -offset }));
        }
        rules.retain(|_| !is_simple);
        self.frame_offsets = (offset, Vec::new());
        let procedure = Procedure { start: self.current_location(), is_signal_frame: false, rules };
        self.procedure.replace(procedure).map_or(Ok(()), |_| Err("the last procedure has no `.cfi_endproc`".into()))
    }

    fn end_procedure(&mut self) -> Result<(), Fault> {
        let procedure = self.procedure.take().ok_or("there is no `.cfi_startproc`")?;
        let end = self.current_location();
        let distance = |to| self.distance(procedure.start, to).ok_or("the procedure's size is not known");
        let augmentation: &[u8] = if procedure.is_signal_frame { b"zRS\0" } else { b"zR\0" };
        // Version 1; factors 1 and -8; addresses as 32-bit distances.
        let mut common =
            [&[0, 0, 0, 0, 1], augmentation, &[1, 0x78, self.dialect.return_address_register, 1, 0x1B]].concat();
        let mut rules = [&(distance(end)? as u32).to_le_bytes()[..], &[0]].concat();
        let mut reached = 0;
        for &(place, op) in &procedure.rules {
            let offset = place.map_or(Ok(0), distance)?;
            if offset != reached {
                rules.push(0x04);
                rules.extend(((offset - reached) as u32).to_le_bytes());
                reached = offset;
            }
            encode_rule(op, if place.is_some() { &mut rules } else { &mut common });
        }
        common.resize((common.len() + 4).next_multiple_of(8) - 4, 0);
        rules.resize((rules.len() + 12).next_multiple_of(8) - 12, 0);
        let (kind, flags) = (Some(SHT_PROGBITS), Some(SHF_ALLOC.into()));
        self.in_section(AsmSection { name: b".eh_frame".into(), kind, flags, ..AsmSection::default() }, |this| {
            let buffer = this.buffer();
            buffer.code.align_log2 = 3;
            buffer.put_u32(common.len() as u32);
            buffer.put_bytes(&common);
            buffer.put_u32(rules.len() as u32 + 8);
            buffer.put_u32(common.len() as u32 + 8);
            let origin = Some(this.current_location());
            let result = this.datum(Value { symbol: Some(procedure.start), origin, ..Value::default() }, 4);
            this.buffer().put_bytes(&rules);
            result
        })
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
        CfiOp::Escape(byte) => (byte, None, None),
    };
    out.push(code);
    first.into_iter().for_each(|number| leb128(number, false, out));
    second.into_iter().for_each(|number| leb128(number, matches!(op, CfiOp::Offset { .. }), out));
}

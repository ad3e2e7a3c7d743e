//! `.eh_frame`, written as functions arrive: a CIE for each personality, and an FDE for each function.

use gimli::constants as dw;
use limpid_platform::Arch;
use rustc_hash::FxHashMap;

use super::{DIRECT, INDIRECT};
use crate::image::{EhInfo, Image, SectionId, SymbolId};
use crate::leb128::{push_signed, push_unsigned};
use crate::{Cfi, CfiOp, InitialFrameState};

#[derive(Default)]
pub(crate) struct EhFrameWriter {
    section: Option<SectionId>,
    /// The offset of the CIE for each personality.
    cies: FxHashMap<Option<SymbolId>, usize>,
}

impl EhFrameWriter {
    /// Describes the `size` bytes of code at `start`.
    pub fn add(&mut self, image: &mut Image, start: SymbolId, size: u32, cfi: &[Cfi], eh_info: Option<EhInfo>) {
        let section = *self.section.get_or_insert_with(|| {
            let (name, spec) = image.file_info().frame_section(image.platform.arch);
            let section = image.section(name.as_bytes(), spec);
            image.sections[section].align(3, 0);
            section
        });
        let personality = eh_info.map(|eh_info| eh_info.personality);
        let cie = *self.cies.entry(personality).or_insert_with(|| add_cie(image, section, personality));

        let out = &mut image.sections[section].bytes;
        let entry = out.len();
        out.extend_from_slice(&[0; 4]);
        out.extend_from_slice(&((entry + 4 - cie) as u32).to_le_bytes());
        image.append_distance(section, start);
        let out = &mut image.sections[section].bytes;
        out.extend_from_slice(&size.to_le_bytes());
        out.push(if eh_info.is_some() { 4 } else { 0 });
        if let Some(eh_info) = eh_info {
            image.append_distance(section, eh_info.lsda);
        }
        let data_alignment = data_alignment(image.platform.arch);
        let out = &mut image.sections[section].bytes;
        let mut position = 0;
        for rule in cfi {
            advance(out, rule.offset - position);
            position = rule.offset;
            encode(out, rule.op, data_alignment);
        }
        close_entry(out, entry);
    }
}

/// The unit in which offsets of saved registers are stored.
fn data_alignment(arch: Arch) -> i32 {
    match arch {
        Arch::X86_64 => -8,
        Arch::AArch64 => -4,
    }
}

fn add_cie(image: &mut Image, section: SectionId, personality: Option<SymbolId>) -> usize {
    let state = InitialFrameState::of(image.platform.arch);
    let data_alignment = data_alignment(image.platform.arch);
    let out = &mut image.sections[section].bytes;
    let entry = out.len();
    // The length, the id of a CIE, and the version.
    out.extend_from_slice(&[0, 0, 0, 0, 0, 0, 0, 0, 1]);
    out.extend_from_slice(if personality.is_some() { b"zPLR\0" } else { b"zR\0" });
    push_unsigned(out, 1);
    push_signed(out, data_alignment.into());
    out.push(state.return_address);
    if let Some(personality) = personality {
        out.extend_from_slice(&[7, INDIRECT]);
        image.append_distance(section, personality);
        image.sections[section].bytes.extend_from_slice(&[DIRECT, DIRECT]);
    } else {
        out.extend_from_slice(&[1, DIRECT]);
    }
    let out = &mut image.sections[section].bytes;
    state.rules().for_each(|rule| encode(out, rule, data_alignment));
    close_entry(out, entry);
    entry
}

/// Pads the entry at `start`, and fills in its length. Padding to 8 lets linkers join sections without a gap, which
/// would read as the table's end.
fn close_entry(out: &mut Vec<u8>, start: usize) {
    out.resize(out.len().next_multiple_of(8), dw::DW_CFA_nop.0);
    let length = (out.len() - start - 4) as u32;
    out[start..start + 4].copy_from_slice(&length.to_le_bytes());
}

fn advance(out: &mut Vec<u8>, distance: u32) {
    let bytes = distance.to_le_bytes();
    match distance {
        0 => {}
        1..0x40 => out.push(dw::DW_CFA_advance_loc.0 | bytes[0]),
        0x40..0x100 => out.extend_from_slice(&[dw::DW_CFA_advance_loc1.0, bytes[0]]),
        0x100..0x10000 => out.extend_from_slice(&[dw::DW_CFA_advance_loc2.0, bytes[0], bytes[1]]),
        _ => {
            out.push(dw::DW_CFA_advance_loc4.0);
            out.extend_from_slice(&bytes);
        }
    }
}

#[inline(always)]
fn encode(out: &mut Vec<u8>, op: CfiOp, data_alignment: i32) {
    let mut on_register = |opcode: dw::DwCfa, register: u16| {
        out.push(opcode.0);
        push_unsigned(out, register.into());
    };
    match op {
        CfiOp::DefCfa { register, offset } if offset < 0 => {
            on_register(dw::DW_CFA_def_cfa_sf, register);
            push_signed(out, (offset / data_alignment).into());
        }
        CfiOp::DefCfa { register, offset } => {
            on_register(dw::DW_CFA_def_cfa, register);
            push_unsigned(out, offset as u64);
        }
        CfiOp::DefCfaRegister(register) => on_register(dw::DW_CFA_def_cfa_register, register),
        CfiOp::DefCfaOffset(offset) if offset < 0 => {
            out.push(dw::DW_CFA_def_cfa_offset_sf.0);
            push_signed(out, (offset / data_alignment).into());
        }
        CfiOp::DefCfaOffset(offset) => {
            out.push(dw::DW_CFA_def_cfa_offset.0);
            push_unsigned(out, offset as u64);
        }
        CfiOp::Offset { register: register @ 0..0x40, offset: offset @ ..=0 } => {
            out.push(dw::DW_CFA_offset.0 | register as u8);
            push_unsigned(out, (offset / data_alignment) as u64);
        }
        CfiOp::Offset { register, offset } => {
            on_register(dw::DW_CFA_offset_extended_sf, register);
            push_signed(out, (offset / data_alignment).into());
        }
        CfiOp::Register { register, holder } => {
            on_register(dw::DW_CFA_register, register);
            push_unsigned(out, holder.into());
        }
        CfiOp::Restore(register @ 0..0x40) => out.push(dw::DW_CFA_restore.0 | register as u8),
        CfiOp::Restore(register) => on_register(dw::DW_CFA_restore_extended, register),
        CfiOp::SameValue(register) => on_register(dw::DW_CFA_same_value, register),
        CfiOp::Undefined(register) => on_register(dw::DW_CFA_undefined, register),
        CfiOp::RememberState => out.push(dw::DW_CFA_remember_state.0),
        CfiOp::RestoreState => out.push(dw::DW_CFA_restore_state.0),
        CfiOp::NegateRaState => out.push(dw::DW_CFA_AARCH64_negate_ra_state.0),
        CfiOp::Escape(byte) => out.push(byte),
    }
}

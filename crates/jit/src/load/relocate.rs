//! Fills in one field. Doing so again gives the same as doing it once, so a link that failed can be tried anew.

use limpid_object::RelocKind;

/// What a kind of relocation needs besides its symbol's address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Nothing,
    GotEntry,
    /// A stub, in case the symbol is out of reach.
    Stub,
}

pub fn need(kind: RelocKind) -> Need {
    use RelocKind::*;
    match kind {
        GotPcRel32 | GotPcRel64 | GotEntryOffset32 | GotEntryOffset64 | X86RelaxableGot | X86RelaxableGotRex
        | AArch64GotPage21 | AArch64GotLo12 => Need::GotEntry,
        PltPcRel32 | AArch64Call26 | AArch64Jump26 => Need::Stub,
        _ => Need::Nothing,
    }
}

/// The addresses in [`RelocKind`]'s formulas. Those that a kind does not [need] may be anything.
#[derive(Clone, Copy, Default)]
pub struct Addresses {
    pub field: usize,
    pub symbol: usize,
    pub got: usize,
    pub got_entry: usize,
    pub stub: Option<usize>,
}

/// The value does not fit in its field, or the field is past the end, or the kind means nothing in memory.
pub struct Unfit;

/// `field` starts at the field, and may go on.
pub fn apply(kind: RelocKind, field: &mut [u8], addend: i64, at: Addresses) -> Result<(), Unfit> {
    use RelocKind::*;
    let plus_addend = |address: usize| (address as i64).wrapping_add(addend);
    let absolute = plus_addend(at.symbol);
    let relative = |address: usize| plus_addend(address).wrapping_sub(at.field as i64);
    let from_got = |address: usize| plus_addend(address).wrapping_sub(at.got as i64);
    let pages = |address: usize| (plus_addend(address) >> 12) - (at.field as i64 >> 12);
    let call = |bits| match at.stub {
        Some(stub) if signed(relative(at.symbol), bits).is_err() => relative(stub),
        _ => relative(at.symbol),
    };
    match kind {
        None => Ok(()),
        Abs8 => store(field, 1, either(absolute, 8)?),
        Abs16 => store(field, 2, either(absolute, 16)?),
        Abs32 | Size32 => store(field, 4, u32::try_from(absolute).map_err(|_| Unfit)?.into()),
        Abs32Signed => store(field, 4, signed(absolute, 32)?),
        Abs64 | Size64 => store(field, 8, absolute),
        PcRel8 => store(field, 1, signed(relative(at.symbol), 8)?),
        PcRel16 => store(field, 2, signed(relative(at.symbol), 16)?),
        PcRel32 => store(field, 4, signed(relative(at.symbol), 32)?),
        PcRel64 => store(field, 8, relative(at.symbol)),
        PltPcRel32 => store(field, 4, signed(call(32), 32)?),

        GotPcRel32 | X86RelaxableGot | X86RelaxableGotRex => store(field, 4, signed(relative(at.got_entry), 32)?),
        GotPcRel64 => store(field, 8, relative(at.got_entry)),
        GotEntryOffset32 => store(field, 4, signed(from_got(at.got_entry), 32)?),
        GotEntryOffset64 => store(field, 8, from_got(at.got_entry)),
        GotBasePcRel32 => store(field, 4, signed(relative(at.got), 32)?),
        GotBasePcRel64 => store(field, 8, relative(at.got)),
        GotBaseRel64 | PltGotBaseRel64 => store(field, 8, from_got(at.symbol)),

        AArch64Call26 | AArch64Jump26 => insert(field, 0, 26, scaled(signed(call(28), 28)?, 2)?),
        AArch64Branch19 | AArch64Literal19 => insert(field, 5, 19, scaled(signed(relative(at.symbol), 21)?, 2)?),
        AArch64Branch14 => insert(field, 5, 14, scaled(signed(relative(at.symbol), 16)?, 2)?),
        AArch64Adr21 => insert_adr(field, relative(at.symbol)),
        AArch64Page21 => insert_adr(field, pages(at.symbol)),
        AArch64GotPage21 => insert_adr(field, pages(at.got_entry)),
        AArch64AddLo12 | AArch64Mem8Lo12 => insert_low(field, absolute, 0),
        AArch64Mem16Lo12 => insert_low(field, absolute, 1),
        AArch64Mem32Lo12 => insert_low(field, absolute, 2),
        AArch64Mem64Lo12 => insert_low(field, absolute, 3),
        AArch64Mem128Lo12 => insert_low(field, absolute, 4),
        AArch64GotLo12 => insert_low(field, plus_addend(at.got_entry), 3),
        _ => Err(Unfit),
    }
}

fn signed(value: i64, bits: u32) -> Result<i64, Unfit> {
    if matches!(value >> (bits - 1), 0 | -1) { Ok(value) } else { Err(Unfit) }
}

/// A value that fits as a signed number or as an unsigned one.
fn either(value: i64, bits: u32) -> Result<i64, Unfit> {
    if value >> bits == 0 { Ok(value) } else { signed(value, bits) }
}

fn scaled(value: i64, shift: u32) -> Result<i64, Unfit> {
    if value.trailing_zeros() >= shift { Ok(value >> shift) } else { Err(Unfit) }
}

fn store(field: &mut [u8], size: usize, value: i64) -> Result<(), Unfit> {
    field.get_mut(..size).ok_or(Unfit)?.copy_from_slice(&value.to_le_bytes()[..size]);
    Ok(())
}

/// Replaces `bits` bits of an instruction, from bit `low` on.
fn insert(field: &mut [u8], low: u32, bits: u32, value: i64) -> Result<(), Unfit> {
    let word = field.first_chunk_mut().ok_or(Unfit)?;
    let mask = ((1 << bits) - 1) << low;
    *word = (u32::from_le_bytes(*word) & !mask | (value as u32) << low & mask).to_le_bytes();
    Ok(())
}

fn insert_adr(field: &mut [u8], value: i64) -> Result<(), Unfit> {
    insert(field, 29, 2, signed(value, 21)?)?;
    insert(field, 5, 19, value >> 2)
}

fn insert_low(field: &mut [u8], address: i64, shift: u32) -> Result<(), Unfit> {
    insert(field, 10, 12, scaled(address & 0xfff, shift)?)
}

//! The hot loop: unpacks the commonest records straight from one load of the stream.
//!
//! An abbreviation gets a shortcut only if it has exactly the shape that LLVM gives it. Whatever has none, or does not
//! fit one load, or uses a value ahead of its definition, is left where it is for the general path.

use super::super::bit_instructions::BitInstructions;
use super::super::cursor::{Cursor, SHORT_VBR6, WINDOW, low, short_vbr6};
use super::super::fault::Result;
use super::super::fields::Fields;
use super::super::format::{FIRST_ABBREVIATION, PLAIN_RECORD, Scalar, Tail, function_code as code};
use super::super::stream::{Abbreviation, Record};
use super::Body;
use limpid_ir::Function;

/// The numbers are the widths of fixed fields.
#[derive(Clone, Copy)]
#[repr(u8, align(4))]
enum Shortcut {
    None,
    Plain,
    Load { ty: u8 },
    Store,
    Address { flags: u8, ty: u8 },
    Jump,
    Branch,
    Compare { flags: u8 },
    Binary { flags: u8 },
    Cast { ty: u8, flags: u8 },
    Return,
    ReturnValue,
    Location,
}

/// The widest abbreviation id that has shortcuts. LLVM uses 4 or 5 bits.
const MAX_ID_WIDTH: u32 = 5;

pub struct Shortcuts([Shortcut; 1 << MAX_ID_WIDTH]);

/// Some bits of the stream, being taken apart.
struct Window {
    bits: u64,
    used: u32,
    /// The widest VBR so far.
    widest: u32,
    /// Not zero if a VBR that was taken for one chunk has more. It is kept out of `used`, which the next record awaits.
    overflow: u64,
    instructions: BitInstructions,
}

impl Window {
    #[inline(always)]
    fn at(cursor: Cursor, instructions: BitInstructions) -> Window {
        Window { bits: cursor.peek(), used: 0, widest: 0, overflow: 0, instructions }
    }

    #[inline(always)]
    fn fixed(&mut self, width: impl Into<u32>) -> u64 {
        let width = width.into();
        let value = low(self.bits, width);
        self.bits >>= width;
        self.used += width;
        value
    }

    #[inline(always)]
    fn vbr6(&mut self) -> u64 {
        let (value, width) = short_vbr6(self.bits, self.instructions);
        self.bits >>= width;
        self.used += width;
        self.widest = self.widest.max(width);
        value
    }

    /// A VBR that nearly always has one chunk.
    #[inline(always)]
    fn small_vbr(&mut self, width: u32) -> u64 {
        let value = self.fixed(width);
        self.overflow |= value & 1 << (width - 1);
        value
    }

    /// A 6-bit VBR that mostly has one chunk, such as the distance to a value that was just computed.
    #[inline(always)]
    fn near_vbr6(&mut self) -> u64 {
        if self.bits & 32 == 0 { self.fixed(6u8) } else { self.vbr6() }
    }

    /// The code and the length of a plain record, if the code has at most two chunks and the length one.
    #[inline(always)]
    fn common_head(&mut self) -> Option<(u32, u8)> {
        let first = self.fixed(6u8);
        let code = if first < 32 { first } else { first & 31 | self.small_vbr(6) << 5 };
        let length = self.small_vbr(6);
        self.is_sound().then_some((code as u32, length as u8))
    }

    /// Whether all that was taken is right.
    #[inline(always)]
    fn is_sound(&self) -> bool {
        self.used <= WINDOW && self.widest <= SHORT_VBR6 && self.overflow == 0
    }
}

#[inline(never)]
fn read_any_plain<'a>(record: &mut Record<'a>, bytes: &'a [u8], position: usize) -> Result<(u32, usize)> {
    let mut cursor = Cursor::new(bytes, position);
    Ok((record.read_plain::<false>(&mut cursor, BitInstructions::NONE)?, cursor.position()))
}

fn shortcut(abbreviation: &Abbreviation) -> Shortcut {
    use Scalar::{Fixed, Vbr};
    const VALUE: Scalar = Vbr(6);
    let Scalar::Literal(code @ ..256) = abbreviation.code else { return Shortcut::None };
    match (code as u32, &abbreviation.scalars[..], abbreviation.tail) {
        (code::GEP, &[Fixed(flags), Fixed(ty)], Tail::Array(VALUE)) => Shortcut::Address { flags, ty },
        (_, _, Tail::Array(_) | Tail::Blob) => Shortcut::None,
        (code::LOAD, &[VALUE, Fixed(ty), Vbr(4), Fixed(1)], _) => Shortcut::Load { ty },
        (code::STORE, &[VALUE, VALUE, Vbr(4), Fixed(1)], _) => Shortcut::Store,
        (code::BR, &[VALUE], _) => Shortcut::Jump,
        (code::BR, &[VALUE, VALUE, VALUE], _) => Shortcut::Branch,
        (code::COMPARE, &[VALUE, VALUE, Fixed(6)], _) => Shortcut::Compare { flags: 0 },
        (code::COMPARE, &[VALUE, VALUE, Fixed(6), Fixed(flags)], _) => Shortcut::Compare { flags },
        (code::BINARY, &[VALUE, VALUE, Fixed(4)], _) => Shortcut::Binary { flags: 0 },
        (code::BINARY, &[VALUE, VALUE, Fixed(4), Fixed(flags)], _) => Shortcut::Binary { flags },
        (code::CAST, &[VALUE, Fixed(ty), Fixed(4)], _) => Shortcut::Cast { ty, flags: 0 },
        (code::CAST, &[VALUE, Fixed(ty), Fixed(4), Fixed(flags)], _) => Shortcut::Cast { ty, flags },
        (code::RET, &[], _) => Shortcut::Return,
        (code::RET, &[VALUE], _) => Shortcut::ReturnValue,
        (code::LOCATION, &[VALUE, Vbr(8), VALUE, VALUE, Fixed(1), VALUE, Vbr(3)], _) => Shortcut::Location,
        _ => Shortcut::None,
    }
}

impl Shortcuts {
    pub fn new(abbreviations: &[Abbreviation]) -> Shortcuts {
        let mut shortcuts = [Shortcut::None; 1 << MAX_ID_WIDTH];
        shortcuts[PLAIN_RECORD as usize] = Shortcut::Plain;
        for (slot, abbreviation) in shortcuts[FIRST_ABBREVIATION as usize..].iter_mut().zip(abbreviations) {
            *slot = shortcut(abbreviation);
        }
        Shortcuts(shortcuts)
    }

    /// Decodes records for as long as it can, and returns the position of the first entry that it cannot.
    #[inline(always)]
    pub fn run<'a>(
        &self,
        body: &mut Body,
        function: &mut Function,
        bytes: &'a [u8],
        position: usize,
        record: &mut Record<'a>,
        instructions: BitInstructions,
    ) -> Result<usize> {
        // A cursor that no call sees stays in registers.
        let mut cursor = Cursor::new(bytes, position).using(instructions);
        let (id_width, end) = (body.place.header.id_width, body.place.header.end);
        if id_width > MAX_ID_WIDTH {
            return Ok(position);
        }
        while cursor.position() < end {
            let mut window = Window::at(cursor, instructions);
            match self.0[window.fixed(id_width) as usize % self.0.len()] {
                Shortcut::None => break,
                Shortcut::Load { ty } => {
                    let (pointer, ty, align, volatile) =
                        (window.vbr6(), window.fixed(ty), window.small_vbr(4), window.fixed(1u8));
                    let Some(pointer) = body.known(pointer).filter(|_| window.is_sound()) else { break };
                    let ty = body.tables.ty(ty)?;
                    body.load(function, pointer, ty, body.access(pointer, ty, align)?, volatile)?;
                }
                Shortcut::Store => {
                    let (pointer, value, align, volatile) =
                        (window.vbr6(), window.vbr6(), window.small_vbr(4), window.fixed(1u8));
                    let Some(pointer) = body.known(pointer).filter(|_| window.is_sound()) else { break };
                    let Some(value) = body.known(value) else { break };
                    body.store(function, pointer, value, body.access(pointer, value.ty, align)?, volatile)?;
                }
                Shortcut::Address { flags, ty } => {
                    let (flags, ty, count) = (window.fixed(flags), window.fixed(ty), window.fixed(6u8));
                    if count == 3 && window.is_sound() {
                        let mut after = cursor;
                        after.advance(window.used);
                        let mut rest = Window::at(after, instructions);
                        let distances = [rest.near_vbr6(), rest.vbr6(), rest.vbr6()];
                        if rest.is_sound() && body.field_address(function, flags, ty, distances)? {
                            cursor.advance(window.used + rest.used);
                            continue;
                        }
                    }
                    let mut operands = [0; 8];
                    let Some(operands) = operands.get_mut(..count as usize).filter(|_| window.is_sound()) else {
                        break;
                    };
                    cursor.advance(window.used);
                    // A reference to a later value takes 32 bits, which this reads too.
                    cursor.vbr6_array(operands);
                    body.address(function, flags, ty, Fields(operands))?;
                    continue;
                }
                Shortcut::Jump => {
                    let target = window.vbr6();
                    if !window.is_sound() {
                        break;
                    }
                    body.jump(function, target)?;
                }
                Shortcut::Branch => {
                    let (if_true, if_false, condition) = (window.vbr6(), window.vbr6(), window.near_vbr6());
                    if !window.is_sound() {
                        break;
                    }
                    body.branch(function, if_true, if_false, condition)?;
                }
                Shortcut::Compare { flags } => {
                    let (left, right, predicate, flags) =
                        (window.near_vbr6(), window.vbr6(), window.fixed(6u8), window.fixed(flags));
                    let Some(left) = body.known(left).filter(|_| window.is_sound()) else { break };
                    let right = body.numbered(body.absolute(right), left.ty)?;
                    body.compare(function, left, right, predicate, flags)?;
                }
                Shortcut::Binary { flags } => {
                    let (left, right, operation, flags) =
                        (window.near_vbr6(), window.vbr6(), window.fixed(4u8), window.fixed(flags));
                    let Some(left) = body.known(left).filter(|_| window.is_sound()) else { break };
                    let right = body.numbered(body.absolute(right), left.ty)?;
                    body.binary(function, left, right, operation, flags)?;
                }
                Shortcut::Cast { ty, flags } => {
                    let (operand, ty, operation, flags) =
                        (window.near_vbr6(), window.fixed(ty), window.fixed(4u8), window.fixed(flags));
                    let Some(operand) = body.known(operand).filter(|_| window.is_sound()) else { break };
                    body.cast(function, operand, ty, operation, flags)?;
                }
                Shortcut::Return => body.ret(function, None)?,
                Shortcut::ReturnValue => {
                    let Some(value) = body.known(window.vbr6()).filter(|_| window.is_sound()) else { break };
                    body.ret(function, Some(value))?;
                }
                Shortcut::Location => {
                    let mut after = cursor;
                    let (line, column) = (window.vbr6(), window.small_vbr(8));
                    after.advance(window.used);
                    let mut rest = Window::at(after, instructions);
                    let (scope, inlined_at) = (rest.vbr6(), rest.near_vbr6());
                    // Whether the code is implicit, and its group and rank among key instructions.
                    let _ = (rest.fixed(1u8), rest.near_vbr6(), rest.small_vbr(3));
                    if !window.is_sound() || !rest.is_sound() {
                        break;
                    }
                    body.location(function, [line, column, scope, inlined_at])?;
                    window.used += rest.used;
                }
                Shortcut::Plain => {
                    let code = match window.common_head() {
                        Some((code::ALLOCA, 4)) => {
                            let mut operands = [0; 4];
                            cursor.advance(window.used);
                            cursor.vbr6_array(&mut operands);
                            body.alloca(function, Fields(&operands))?;
                            continue;
                        }
                        Some((code, length)) => {
                            cursor.advance(window.used);
                            record.read_operands(&mut cursor, length);
                            code
                        }
                        None => {
                            let (code, end) = read_any_plain(record, bytes, cursor.position() + id_width as usize)?;
                            cursor.seek(end);
                            code
                        }
                    };
                    let fields = Fields(record.operands());
                    match code {
                        code::CALL => body.call(function, fields)?,
                        code::SAME_LOCATION => body.same_location(function)?,
                        _ => body.record(function, code, fields)?,
                    }
                    continue;
                }
            }
            cursor.advance(window.used);
        }
        Ok(cursor.position())
    }
}

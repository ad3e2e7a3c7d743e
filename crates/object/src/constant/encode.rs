//! A constant's image in memory. Padding, `undef` and `poison` are zeros.

use limpid_ir::{Const, Constant, Constants, Invalid, Opcode, Type, TypeKind};

use super::{Base, Sum, evaluate};

/// `size` bytes at `offset` that hold `plus - minus + addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub offset: u64,
    pub size: u64,
    pub plus: Base,
    pub minus: Option<Base>,
    pub addend: i64,
}

/// Writes `constant` into `bytes`, which are zeros and at least its store size, and appends its symbolic fields.
pub fn encode(constants: Constants, constant: Const, bytes: &mut [u8], fields: &mut Vec<Field>) -> Result<(), Invalid> {
    Encoder { constants, bytes, fields }.write(constant, 0)
}

/// Whether a constant is plainly all zeros or undefined, so that it needs no room in the file.
pub fn is_zero(constants: Constants, constant: Const) -> bool {
    match constants.get(constant) {
        Constant::Zero | Constant::Undef | Constant::Poison => true,
        Constant::Int(bits) | Constant::Float(bits) => bits == 0,
        Constant::WideFloat(bits) => bits == 0,
        Constant::WideInt(words) => words.iter().all(|&word| word == 0),
        Constant::Data(bytes) => bytes.iter().all(|&byte| byte == 0),
        Constant::Splat(lane) => is_zero(constants, lane),
        Constant::Aggregate(members) => {
            constants.module.types.store_size(constants.ty(constant)) == 0
                || members.chunk_by(|a, b| a == b).all(|run| is_zero(constants, run[0]))
        }
        _ => false,
    }
}

struct Encoder<'a> {
    constants: Constants<'a>,
    bytes: &'a mut [u8],
    fields: &'a mut Vec<Field>,
}

impl Encoder<'_> {
    fn copy(&mut self, offset: usize, bytes: &[u8]) {
        self.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    fn write(&mut self, constant: Const, offset: usize) -> Result<(), Invalid> {
        let types = &self.constants.module.types;
        let ty = self.constants.ty(constant);
        let size = types.store_size(ty) as usize;
        match self.constants.get(constant) {
            _ if size == 0 => {}
            Constant::Zero | Constant::Undef | Constant::Poison => {}
            Constant::Int(bits) | Constant::Float(bits) => self.copy(offset, &bits.to_le_bytes()[..size]),
            Constant::WideFloat(bits) => self.copy(offset, &bits.to_le_bytes()[..size]),
            Constant::WideInt(words) => {
                let source = words.iter().flat_map(|word| word.to_le_bytes());
                self.bytes[offset..][..size].iter_mut().zip(source).for_each(|(byte, value)| *byte = value);
            }
            Constant::Data(bytes) => self.copy(offset, bytes),
            Constant::Splat(lane) => {
                self.write_lanes(ty, std::iter::repeat_n(lane, types.member_count(ty) as usize), offset)?;
            }
            Constant::Aggregate(lanes) if types.is_vector(ty) => self.write_lanes(ty, lanes.iter().copied(), offset)?,
            Constant::Aggregate(members) => {
                for (index, &member) in (0..).zip(members) {
                    let (_, at) =
                        types.member(ty, index).ok_or_else(|| Invalid::new("a constant has too many members"))?;
                    self.write(member, offset + at as usize)?;
                }
            }
            Constant::Expr(expr) if expr.opcode == Opcode::BitCast => self.write(expr.operands[0], offset)?,
            _ => match evaluate(self.constants, constant) {
                Some(Sum { plus: None, minus: None, offset: number }) => {
                    let unused = types.int_bits(ty).map_or(0, |bits| 64 - bits);
                    self.copy(offset, &(number as u64 & (u64::MAX >> unused)).to_le_bytes()[..size]);
                }
                Some(Sum { plus: Some(plus), minus, offset: addend }) => {
                    self.fields.push(Field { offset: offset as u64, size: size as u64, plus, minus, addend });
                }
                _ => return Err(not_relocatable()),
            },
        }
        Ok(())
    }

    /// Lanes lie without padding, even when they are not whole bytes.
    fn write_lanes(&mut self, ty: Type, lanes: impl Iterator<Item = Const>, offset: usize) -> Result<(), Invalid> {
        let types = &self.constants.module.types;
        let lane_bits = match *types.kind(types.scalar(ty)) {
            TypeKind::Int(bits) => bits as usize,
            _ => 8 * types.store_size(types.scalar(ty)) as usize,
        };
        let mut lane_bytes = Vec::new();
        for (index, lane) in lanes.enumerate() {
            if lane_bits.is_multiple_of(8) {
                self.write(lane, offset + index * lane_bits / 8)?;
                continue;
            }
            lane_bytes.clear();
            lane_bytes.resize(lane_bits.div_ceil(8), 0);
            let known_fields = self.fields.len();
            encode(self.constants, lane, &mut lane_bytes, self.fields)?;
            if self.fields.len() != known_fields {
                return Err(not_relocatable());
            }
            for bit in 0..lane_bits {
                let position = index * lane_bits + bit;
                self.bytes[offset + position / 8] |= (lane_bytes[bit / 8] >> (bit % 8) & 1) << (position % 8);
            }
        }
        Ok(())
    }
}

fn not_relocatable() -> Invalid {
    Invalid::new("a constant expression is not an address plus a number, so no linker can compute it")
}

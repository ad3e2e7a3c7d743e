//! Constant blocks, of the module and of functions.
//!
//! Each record adds exactly one constant to the pool, so the handle of one that comes later is known ahead of it.
//! Constants that are made of others are therefore checked when the block ends, in `check`.

mod check;
mod expressions;

pub use check::Extent;

use super::cursor::Cursor;
use super::fault::{OrMalformed, Result, ensure, malformed};
use super::fields::{Fields, unrotate};
use super::format::constant_code::*;
use super::stream::{Block, Record};
use super::tables::{Tables, Typed};
use limpid_ir::{Const, ConstPool, Constant, FloatKind, GlobalId, InlineAsm, Module, Type, TypeKind, limits};

/// Where a block's constants go, and where those that it names are.
pub struct Pools<'p> {
    pub module: &'p Module,
    /// The function's pool; or the module's, taken out of it.
    pub own: &'p mut ConstPool,
    /// For a function's block, the extents of the module's constants.
    pub outer_extents: &'p [Extent],
}

impl Pools<'_> {
    fn is_own(&self, constant: Const) -> bool {
        constant.is_local() == self.own.handle(0).is_local()
    }

    fn holding(&self, constant: Const) -> &ConstPool {
        if self.is_own(constant) { self.own } else { &self.module.constants }
    }

    fn ty(&self, constant: Const) -> Type {
        self.holding(constant).ty(constant)
    }

    fn get(&self, constant: Const) -> Constant<'_> {
        self.holding(constant).get(constant)
    }
}

/// Buffers that are reused from block to block.
#[derive(Default)]
pub struct ConstantReader {
    operands: Vec<Const>,
    bytes: Vec<u8>,
    /// The constants of this block that have operands.
    composites: Vec<Const>,
    /// Scalars that stand in for their splats until the block ends, with the vectors' types.
    splats: Vec<(Const, Type)>,
    /// One more than the highest position in the pool that has been named ahead of its record.
    highest: u64,
    block_addresses: Vec<(GlobalId, u64)>,
    /// By position in the pool; missing or zero for a constant with no operands.
    extents: Vec<Extent>,
}

impl ConstantReader {
    /// Forgets the constants of the last function.
    #[inline]
    pub fn clear(&mut self) {
        self.block_addresses.clear();
        self.extents.clear();
    }

    pub fn into_extents(self) -> Vec<Extent> {
        self.extents
    }

    pub fn read<'a>(
        &mut self,
        mut pools: Pools,
        tables: &Tables,
        values: &mut Vec<Typed>,
        mut block: Block,
        outer: &mut Cursor<'a>,
        record: &mut Record<'a>,
    ) -> Result<()> {
        self.composites.clear();
        self.splats.clear();
        self.highest = 0;
        let (types, mut cursor) = (&pools.module.types, *outer);
        let (mut ty, mut int_bits) = (Type::I32, 32);
        while let Some(code) = block.next_record(&mut cursor, record)? {
            let mut fields = Fields(record.operands());
            let constant = match code {
                SET_TYPE => {
                    ty = tables.ty(fields.next()?)?;
                    int_bits = match types.kind(ty) {
                        &TypeKind::Int(bits @ ..=64) => bits,
                        TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Function(_) => {
                            return malformed("a constant has a type that no value can have");
                        }
                        _ => 0,
                    };
                    continue;
                }
                INTEGER if int_bits != 0 => {
                    pools.own.push(ty, Constant::Int(unrotate(fields.next()?) as u64 & u64::MAX >> (64 - int_bits)))
                }
                NULL if int_bits != 0 => pools.own.push(ty, Constant::Int(0)),
                _ => self.uncommon(&mut pools, tables, values, code, ty, fields)?,
            };
            values.push(Typed { value: constant.into(), ty });
        }
        *outer = cursor;
        ensure(pools.own.len() < limits::MAX_ENTITIES as usize / 2, "there are more constants than the limit")?;
        ensure(self.highest <= pools.own.len() as u64, "a constant names one that is not there")?;
        if self.composites.is_empty() && self.splats.is_empty() { Ok(()) } else { self.finish(&mut pools) }
    }

    /// The constant with this number, which may come later in the block.
    fn operand(&mut self, pools: &Pools, values: &[Typed], number: u64) -> Result<Const> {
        match values.get(number as usize) {
            Some(known) => known.value.as_const().or_malformed("a constant is made of something that varies"),
            None => {
                let position = (number - values.len() as u64).saturating_add(pools.own.len() as u64);
                ensure(position < limits::MAX_ENTITIES.into(), "a constant names one that is not there")?;
                self.highest = self.highest.max(position + 1);
                Ok(pools.own.handle(position as usize))
            }
        }
    }

    fn gather(&mut self, pools: &Pools, values: &[Typed], numbers: impl IntoIterator<Item = u64>) -> Result<()> {
        self.operands.clear();
        for number in numbers {
            let operand = self.operand(pools, values, number)?;
            self.operands.push(operand);
        }
        self.composites.push(pools.own.handle(pools.own.len()));
        Ok(())
    }

    #[inline(never)]
    fn uncommon(
        &mut self,
        pools: &mut Pools,
        tables: &Tables,
        values: &[Typed],
        code: u32,
        ty: Type,
        mut fields: Fields,
    ) -> Result<Const> {
        let types = &pools.module.types;
        let global = |pools: &Pools, fields: &mut Fields| {
            let [_, number] = fields.array()?;
            let constant = values.get(number as usize).and_then(|known| known.value.as_const());
            let global = constant.and_then(|constant| pools.holding(constant).as_global(constant));
            global.filter(|_| types.is_pointer(ty)).or_malformed("a constant names no global")
        };
        let constant = match code {
            NULL => return Ok(pools.own.push_zero(types, ty)),
            UNDEF => Constant::Undef,
            POISON => Constant::Poison,
            // Integers, narrow and wide; floats; and LLVM 23's bytes.
            INTEGER | WIDE_INTEGER | FLOAT | BYTE | WIDE_BYTE => {
                let scalar = scalar(pools, code, types.scalar(ty), fields)?;
                if types.is_vector(ty) {
                    self.splats.push((scalar, ty));
                }
                return Ok(scalar);
            }
            AGGREGATE => {
                self.gather(pools, values, fields.0.iter().copied())?;
                Constant::Aggregate(&self.operands)
            }
            // A string, one whose final zero is implied, and other plain data.
            STRING | C_STRING | DATA => {
                self.data(pools.module, ty, fields.0, code == C_STRING)?;
                Constant::Data(&self.bytes)
            }
            BLOCK_ADDRESS => {
                let (function, block) = (global(pools, &mut fields)?, fields.next()?);
                self.block_addresses.push((function, block));
                Constant::BlockAddress(function, limpid_ir::Block(block as u32 & limits::MAX_ENTITIES))
            }
            DSO_LOCAL_EQUIVALENT => Constant::DsoLocalEquivalent(global(pools, &mut fields)?),
            NO_CFI => Constant::NoCfi(global(pools, &mut fields)?),
            OLD_INLINE_ASM | INLINE_ASM => {
                fields.take((code == INLINE_ASM).into())?;
                let flags = fields.next()?;
                let [side_effects, align_stack, intel_syntax, can_unwind] = [1, 2, 4, 8].map(|bit| flags & bit != 0);
                let (text, constraints) = (fields.counted_bytes()?, fields.counted_bytes()?);
                ensure(types.is_pointer(ty), "inline assembly is not a pointer")?;
                let asm = InlineAsm { text, constraints, side_effects, align_stack, intel_syntax, can_unwind };
                return Ok(pools.own.push(ty, Constant::InlineAsm(&asm)));
            }
            PTR_AUTH | LONG_PTR_AUTH => {
                ensure(types.is_pointer(ty), "a signed pointer is not a pointer")?;
                self.gather(pools, values, fields.take(if code == PTR_AUTH { 4 } else { 5 })?.iter().copied())?;
                Constant::PtrAuth(&self.operands)
            }
            _ => return self.expression(pools, tables, values, code, ty, fields),
        };
        Ok(pools.own.push(ty, constant))
    }

    fn data(&mut self, module: &Module, ty: Type, elements: &[u64], ends_in_zero: bool) -> Result<()> {
        const WRONG_TYPE: &str = "constant data does not fit its type";
        let types = &module.types;
        let (TypeKind::Array { element, .. } | TypeKind::Vector { element, scalable: false, .. }) = *types.kind(ty)
        else {
            return malformed(WRONG_TYPE);
        };
        let is_number = matches!(types.kind(element), TypeKind::Int(_) | TypeKind::Float(_));
        ensure(is_number && types.member_count(ty) == elements.len() as u64 + u64::from(ends_in_zero), WRONG_TYPE)?;
        self.bytes.clear();
        match types.bits(element) {
            8 => self.bytes.extend(elements.iter().map(|&element| element as u8)),
            16 => self.bytes.extend(elements.iter().flat_map(|&element| (element as u16).to_le_bytes())),
            32 => self.bytes.extend(elements.iter().flat_map(|&element| (element as u32).to_le_bytes())),
            64 => self.bytes.extend(elements.iter().flat_map(|&element| element.to_le_bytes())),
            _ => return malformed(WRONG_TYPE),
        }
        self.bytes.resize((types.member_count(ty) * types.store_size(element)) as usize, 0);
        Ok(())
    }

    /// Needs the number of blocks of every function.
    #[inline]
    pub fn check_block_addresses(&self, tables: &Tables) -> Result<()> {
        let exists = |&(function, block): &(GlobalId, u64)| {
            (1..tables.bodies[function.0 as usize].block_count.into()).contains(&block)
        };
        ensure(self.block_addresses.iter().all(exists), "a block address names no block that can have one")
    }
}

/// Adds an integer or a float.
fn scalar(pools: &mut Pools, code: u32, ty: Type, mut fields: Fields) -> Result<Const> {
    let types = &pools.module.types;
    Ok(match (code, types.kind(ty)) {
        (INTEGER | BYTE, TypeKind::Int(_)) => pools.own.push_int(types, ty, unrotate(fields.next()?)),
        (WIDE_INTEGER | WIDE_BYTE, TypeKind::Int(_)) => {
            let words: Vec<u64> = fields.0.iter().map(|&word| unrotate(word) as u64).collect();
            pools.own.push_words(types, ty, &words, false)
        }
        (FLOAT, TypeKind::Float(kind)) if kind.bits() <= 64 => {
            pools.own.push(ty, Constant::Float(fields.next()? & u64::MAX >> (64 - kind.bits())))
        }
        (FLOAT, TypeKind::Float(kind)) => {
            let [first, second] = fields.array()?.map(u128::from);
            let bits = if *kind == FloatKind::X86Fp80 { first << 16 | second & 0xffff } else { first | second << 64 };
            pools.own.push(ty, Constant::WideFloat(bits))
        }
        _ => return malformed("a number is not of its type"),
    })
}

//! Reads the parts of an instruction, as [`limpid_mir::Printer`] spells them when it is exact.

use limpid_ir::{GlobalId, Value};
use limpid_mc::{PhysReg, RegSet};
use limpid_mir::{
    Address, Base, FrameObject, MBlock, MemBase, MemFlags, MemRef, Operand, Reg, RegData, Symbol, SymbolKind, Via,
};
use limpid_object::CfiOp;

use super::cursor::{Cursor, Parsed};
use super::reader::{Reader, Seen};

impl Reader<'_> {
    pub fn physical(&self, cursor: &mut Cursor) -> Parsed<PhysReg> {
        cursor.expect("$")?;
        let name = cursor.word()?;
        self.function.registers().named(name).ok_or_else(|| format!("this target has no register ${name}"))
    }

    /// `{$rax..$rdx, $r8}`.
    pub fn register_set(&self, cursor: &mut Cursor) -> Parsed<RegSet> {
        let runs = cursor.enclosed(["{", "}"], |cursor| {
            let first = self.physical(cursor)?;
            let last = if cursor.eat("..") { self.physical(cursor)? } else { first };
            if first <= last { Ok(RegSet::range(first, last)) } else { Err("the range runs backwards".to_owned()) }
        })?;
        Ok(runs.into_iter().fold(RegSet::EMPTY, RegSet::union))
    }

    /// A register that need not be defined.
    pub fn any_register(&mut self, cursor: &mut Cursor) -> Parsed<Reg> {
        if !cursor.eat("%") {
            return self.physical(cursor).map(Reg::from);
        }
        let number = self.bounded(cursor)?;
        self.reserve_registers(number + 1);
        Ok(Reg::from_index(number))
    }

    fn used_register(&mut self, cursor: &mut Cursor) -> Parsed<Reg> {
        let reg = self.any_register(cursor)?;
        if reg.is_virtual() && self.registers[reg.index()] == Seen::Nothing {
            self.registers[reg.index()] = Seen::Use(self.line);
        }
        Ok(reg)
    }

    pub fn definition(&mut self, cursor: &mut Cursor) -> Parsed<Operand> {
        let is_early = cursor.eat("early-clobber");
        let reg = self.any_register(cursor)?;
        if reg.is_virtual() {
            cursor.expect(":")?;
            let data = self.bank_and_size(cursor.word()?)?;
            let seen = std::mem::replace(&mut self.registers[reg.index()], Seen::Definition);
            if std::mem::replace(&mut self.function[reg], data) != data && seen == Seen::Definition {
                return Err(format!("{reg:?} had another bank or size before"));
            }
        }
        Ok(if is_early { Operand::EarlyDef(reg) } else { Operand::Def(reg) })
    }

    /// `gr32`.
    fn bank_and_size(&self, word: &str) -> Parsed<RegData> {
        let found = self.function.registers().banks().find_map(|(bank, info)| {
            let bits: u32 = word.strip_prefix(info.name)?.parse().ok()?;
            (bits.is_power_of_two() && (8..=512).contains(&bits)).then_some(RegData { bank, size: (bits / 8) as u8 })
        });
        found.ok_or_else(|| format!("`{word}` is not one of this target's banks with a number of bits"))
    }

    pub fn block(&mut self, cursor: &mut Cursor) -> Parsed<MBlock> {
        cursor.expect("%bb.")?;
        self.block_number(cursor)
    }

    pub fn frame_object(&self, cursor: &mut Cursor) -> Parsed<FrameObject> {
        cursor.expect("%stack.")?;
        cursor.index("%stack.", self.function.frame.objects.len()).map(FrameObject::from_u32)
    }

    pub fn global(&self, cursor: &mut Cursor) -> Parsed<GlobalId> {
        let name = cursor.global()?;
        self.names.find(name).ok_or_else(|| format!("the module has no {name}"))
    }

    pub fn external(&mut self, cursor: &mut Cursor) -> Parsed<SymbolKind> {
        cursor.expect("&")?;
        let name = String::from_utf8(cursor.bytes()?).map_err(|_| "an external's name is UTF-8")?;
        Ok(self.function.external(name).kind())
    }

    pub fn operand(&mut self, cursor: &mut Cursor) -> Parsed<Operand> {
        if cursor.eat("implicit-def") || cursor.eat("def") || cursor.sees("early-clobber") {
            return self.definition(cursor);
        }
        if cursor.eat("implicit") || cursor.sees_register() {
            let reg = self.used_register(cursor)?;
            if !cursor.eat("(tied-def") {
                return Ok(Operand::Use(reg));
            }
            let def = cursor.number()?;
            return cursor.expect(")").map(|()| Operand::Tied(reg, def));
        }
        Ok(match () {
            _ if cursor.sees_number() => Operand::Imm(cursor.number()?),
            _ if cursor.eat("[") => Operand::Mem(self.address(cursor)?),
            _ if cursor.sees("%bb.") => Operand::Block(self.block(cursor)?),
            _ if cursor.sees("%stack.") => Operand::Frame(self.frame_object(cursor)?),
            _ if cursor.eat("unwind") => Operand::Unwind(self.block(cursor)?),
            _ if cursor.eat("clobbers") => Operand::clobbers(self.register_set(cursor)?),
            _ if cursor.eat("clobbers-above") => {
                let bytes = cursor.number()?;
                Operand::partial_clobbers(self.register_set(cursor)?, bytes)
            }
            _ => Operand::Symbol(self.symbol(cursor)?, if cursor.eat("+") { cursor.number()? } else { 0 }),
        })
    }

    fn symbol(&mut self, cursor: &mut Cursor) -> Parsed<Symbol> {
        let mut via = Via::Direct;
        if cursor.eat("target-flags(") {
            let word = cursor.word()?;
            let named = Via::ALL.into_iter().find(|via| format!("{via:?}").eq_ignore_ascii_case(word));
            via = named.ok_or_else(|| format!("there is no target flag {word}"))?;
            cursor.expect(")")?;
        }
        let function = &*self.function;
        let kind = match () {
            _ if cursor.sees("@") => SymbolKind::Global(self.global(cursor)?),
            _ if cursor.sees("&") => self.external(cursor)?,
            _ if cursor.eat("%const.") => SymbolKind::Constant(cursor.index("%const.", function.constants.len())?),
            _ if cursor.eat("%jump-table.") => {
                SymbolKind::JumpTable(cursor.index("%jump-table.", function.jump_tables.len())?)
            }
            _ if cursor.eat("%block-address.") => {
                SymbolKind::BlockAddress(cursor.index("%block-address.", function.block_addresses.len())?)
            }
            _ => return cursor.expected("an operand"),
        };
        Ok(Symbol::new(kind, via))
    }

    /// What follows `[`: the base, the index, the symbol and the displacement, in that order, if there are such.
    fn address(&mut self, cursor: &mut Cursor) -> Parsed<Address> {
        let mut address = Address::default();
        if cursor.eat("mode") {
            address.mode = cursor.number()?;
            cursor.expect(":")?;
        }
        let mut last = None;
        loop {
            if last.replace(self.address_term(cursor, &mut address)?) >= last {
                return Err("an address is a base, an index*scale, a symbol and a number, in that order".to_owned());
            }
            if !cursor.eat("+") {
                return cursor.expect("]").map(|()| address);
            }
        }
    }

    /// Returns the term's place in the order.
    fn address_term(&mut self, cursor: &mut Cursor, address: &mut Address) -> Parsed<u8> {
        if cursor.eat("$pc") {
            address.base = Base::Pc;
        } else if cursor.sees("%stack.") {
            address.base = Base::Frame(self.frame_object(cursor)?);
        } else if cursor.sees_register() {
            let reg = if cursor.eat("$noreg") { None } else { Some(self.used_register(cursor)?) };
            if cursor.eat("*") {
                address.index = reg;
                address.scale = 1 << cursor.alignment().ok().filter(|&log2| log2 < 8).ok_or("that is no scale")?;
                return Ok(1);
            }
            address.base = reg.map_or(Base::None, Base::Reg);
        } else if cursor.sees_number() {
            address.disp = cursor.number()?;
            return Ok(3);
        } else {
            address.symbol = Some(self.symbol(cursor)?);
            return Ok(2);
        }
        Ok(0)
    }

    /// `(volatile load (s32) from @g + 4, align 4)`. The opcode decides whether it loads or stores.
    pub fn memory(&self, cursor: &mut Cursor) -> Parsed<MemRef> {
        let mut memory = MemRef::default();
        cursor.expect("(")?;
        while let Some(&(flag, _)) = MemFlags::WORDS.iter().find(|(_, word)| cursor.eat(word)) {
            memory.flags |= flag;
        }
        if !(cursor.eat("load") | cursor.eat("store")) {
            return cursor.expected("load or store");
        }
        cursor.expect("(")?;
        let bytes = cursor.word()?.strip_prefix('s').and_then(|bits| u32::try_from(bits.parse::<u64>().ok()? / 8).ok());
        memory.size = bytes.ok_or("expected a size such as s32")?;
        cursor.expect(")")?;
        if ["from", "into", "on"].iter().any(|word| cursor.eat(word)) {
            memory.base = match () {
                _ if cursor.sees("@") => MemBase::Global(self.global(cursor)?),
                _ if cursor.eat("%ir.") => {
                    MemBase::Value(Value::inst(limpid_ir::Inst(cursor.index("%ir.", Value::MAX_INDEX as usize)?)))
                }
                _ if cursor.eat("%ir-const.") => {
                    let index = cursor.index("%ir-const.", Value::MAX_INDEX as usize)?;
                    MemBase::Value(Value::constant(limpid_ir::Const::from_u32(index)))
                }
                _ => MemBase::Frame(self.frame_object(cursor)?),
            };
        }
        if cursor.eat("+") {
            memory.offset = cursor.number()?;
        }
        if cursor.eat(",") {
            cursor.expect("align")?;
            memory.align_log2 = cursor.alignment()?;
        }
        cursor.expect(")").map(|()| memory)
    }

    /// A register, as unwind rules number it.
    pub fn dwarf_register(&self, cursor: &mut Cursor) -> Parsed<u16> {
        self.physical(cursor).map(self.function.registers().dwarf_number)
    }

    pub fn register_and_offset(&self, cursor: &mut Cursor) -> Parsed<(u16, i32)> {
        Ok((self.dwarf_register(cursor)?, cursor.number()?))
    }

    pub fn unwind_rule(&self, cursor: &mut Cursor) -> Parsed<CfiOp> {
        Ok(match cursor.word()? {
            "def_cfa" => {
                self.register_and_offset(cursor).map(|(register, offset)| CfiOp::DefCfa { register, offset })?
            }
            "def_cfa_register" => CfiOp::DefCfaRegister(self.dwarf_register(cursor)?),
            "def_cfa_offset" => CfiOp::DefCfaOffset(cursor.number()?),
            "offset" => {
                self.register_and_offset(cursor).map(|(register, offset)| CfiOp::Offset { register, offset })?
            }
            "restore" => CfiOp::Restore(self.dwarf_register(cursor)?),
            "negate_ra_sign_state" => CfiOp::NegateRaState,
            word => return Err(format!("there is no unwind rule {word}")),
        })
    }
}

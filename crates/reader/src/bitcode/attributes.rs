//! Attribute groups, each the attributes of one position, and the lists that join them.

use super::cursor::Cursor;
use super::fault::{OrMalformed, Result, ensure, malformed, unknown};
use super::fields::Fields;
use super::format::{FUNCTION_POSITION, MEMORY_VERSION_SHIFT, attribute_form::*, small_code};
use super::stream::{Block, Record};
use super::tables::Tables;
use limpid_ir::{Align, Attr, AttrForm, AttrKind, AttrListId, AttrSetId, Attributes};
use rustc_hash::FxHashMap;

/// A list takes memory for every parameter up to its last, whatever the size of its record.
const MAX_POSITION: u32 = 1 << 16;

/// Attributes since LLVM 23 that change nothing in the code for our targets.
const IGNORED: std::ops::RangeInclusive<u64> = 106..=109;

/// By the file's number for it, a group's position and its attributes.
pub type Groups = FxHashMap<u64, (u32, AttrSetId)>;

pub fn read_groups<'a>(
    attributes: &Attributes,
    tables: &Tables,
    mut block: Block,
    cursor: &mut Cursor<'a>,
    record: &mut Record<'a>,
) -> Result<Groups> {
    let mut groups = Groups::default();
    while let Some(code) = block.next_record(cursor, record)? {
        ensure(code == small_code::ATTRIBUTE_GROUP, "an attribute group has an unknown form")?;
        let mut fields = Fields(record.operands());
        let [number, position] = fields.array()?;
        let mut attrs = Vec::new();
        while !fields.is_empty() {
            attrs.extend(attribute(tables, &mut fields)?);
        }
        groups.insert(number, (position as u32, attributes.intern_set(attrs)));
    }
    Ok(groups)
}

fn attribute(tables: &Tables, fields: &mut Fields) -> Result<Option<Attr>> {
    let form = fields.next()?;
    if let KEY | KEY_AND_VALUE = form {
        let key = fields.terminated_bytes()?;
        return Ok(Some(Attr::String(
            key,
            if form == KEY_AND_VALUE { fields.terminated_bytes()? } else { Box::default() },
        )));
    }
    let code = fields.next()?;
    let Some(kind) = AttrKind::from_code(code) else {
        return if IGNORED.contains(&code) && form <= INT {
            fields.take(form).map(|_| None)
        } else {
            unknown("attribute", code)
        };
    };
    Ok(Some(match (form, kind.form()) {
        (FLAG, AttrForm::Flag) => Attr::Flag(kind),
        // Before LLVM 15 it had no argument, and meant asynchronous tables.
        (FLAG, _) if kind == AttrKind::UWTable => Attr::Int(kind, 2),
        // Since LLVM 23 it may say how many bytes are dead. Without the number it would claim too much.
        (INT, _) if kind == AttrKind::DeadOnReturn => {
            return Ok((fields.next()? == u64::MAX).then_some(Attr::Flag(kind)));
        }
        (INT, _) if kind == AttrKind::Memory => Attr::Int(kind, memory_effects(fields.next()?)),
        (INT, AttrForm::Int) => {
            let value = fields.next()?;
            let is_alignment = matches!(kind, AttrKind::Alignment | AttrKind::StackAlignment);
            ensure(!is_alignment || Align::from_bytes(value).is_some(), "an alignment is not a power of two")?;
            Attr::Int(kind, value)
        }
        (TYPE, AttrForm::Type) => Attr::Type(kind, tables.ty(fields.next()?)?),
        (RANGE, AttrForm::Range) | (RANGE_LIST, AttrForm::RangeList) => {
            let count = if form == RANGE_LIST { fields.next()? } else { 1 };
            let (bits, mut words) = (fields.next()?, Vec::new());
            for _ in 0..count {
                fields.range(bits, &mut words)?;
            }
            ensure(count > 0, "a list of ranges is empty")?;
            Attr::Ranges { kind, bits: bits as u32, words: words.into() }
        }
        _ => return malformed("an attribute has the wrong kind of argument"),
    }))
}

/// Drops the version in the top byte. Before LLVM 21, `errno` had no two bits of its own after the first two kinds of
/// memory, and counted as other memory.
fn memory_effects(encoded: u64) -> u64 {
    let other = encoded >> 4 & 3;
    if encoded >> MEMORY_VERSION_SHIFT == 0 {
        encoded & 0x3f | other << 6 | other << 8 | other << 10
    } else {
        encoded & 0xfff
    }
}

pub fn read_lists<'a>(
    attributes: &mut Attributes,
    groups: &Groups,
    mut block: Block,
    cursor: &mut Cursor<'a>,
    record: &mut Record<'a>,
) -> Result<Vec<AttrListId>> {
    let (mut lists, mut sets) = (vec![AttrListId::default()], Vec::new());
    while let Some(code) = block.next_record(cursor, record)? {
        ensure(code == small_code::ATTRIBUTE_LIST, "an attribute list has an unknown form")?;
        let mut function = AttrSetId::default();
        sets.clear();
        sets.push(AttrSetId::default());
        for number in record.operands() {
            match *groups.get(number).or_malformed("no such attribute group")? {
                (FUNCTION_POSITION, set) => function = set,
                (position @ ..MAX_POSITION, set) => {
                    sets.resize(sets.len().max(position as usize + 1), AttrSetId::default());
                    sets[position as usize] = set;
                }
                _ => return malformed("an attribute belongs to a parameter past the limit"),
            }
        }
        lists.push(attributes.push_list(function, sets[0], &sets[1..]));
    }
    Ok(lists)
}

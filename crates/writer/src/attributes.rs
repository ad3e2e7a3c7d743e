//! Attribute groups, each the attributes of one position, and the lists that join them. Both count from one.

use crate::abbreviations;
use crate::fields::{active_words, rotate};
use crate::numbering::{Memo, Numbering};
use crate::stream::{Block, BlockFormat};
use crate::types::TypeTable;
use limpid_ir::{Attr, AttrForm, AttrKind, AttrListId, AttrSetId, Attributes, Invalid, sign_extend};
use limpid_reader::format::{FUNCTION_POSITION, MEMORY_VERSION_SHIFT, attribute_form as form, block_id, small_code};

pub struct AttributeTable<'a> {
    attributes: &'a Attributes,
    groups: Numbering<(u32, AttrSetId)>,
    lists: Numbering<Box<[u64]>>,
    by_handle: Memo,
}

impl<'a> AttributeTable<'a> {
    pub fn new(attributes: &'a Attributes) -> Self {
        AttributeTable {
            attributes,
            groups: Numbering::default(),
            lists: Numbering::default(),
            by_handle: Memo::default(),
        }
    }

    #[inline]
    pub fn list(&mut self, id: AttrListId) -> u64 {
        self.by_handle.get(id.0 as usize).unwrap_or_else(|| self.add(id)).into()
    }

    /// The list that stands for a variable's attributes.
    pub fn of_variable(&mut self, set: AttrSetId) -> u64 {
        self.join([(FUNCTION_POSITION, set)].into_iter()).into()
    }

    #[cold]
    fn add(&mut self, id: AttrListId) -> u32 {
        let list = self.attributes.list(id);
        let own = [(FUNCTION_POSITION, list.function_id()), (0, list.result_id())];
        let number = self.join(own.into_iter().chain((1..).zip(list.param_ids().iter().copied())));
        self.by_handle.set(id.0 as usize, number);
        number
    }

    fn join(&mut self, groups: impl Iterator<Item = (u32, AttrSetId)>) -> u32 {
        let groups = groups.filter(|group| group.1 != AttrSetId::default());
        let numbers: Box<[u64]> = groups.map(|group| u64::from(self.groups.number(group)) + 1).collect();
        if numbers.is_empty() { 0 } else { self.lists.number(numbers) + 1 }
    }

    /// The record of each group. This may number types, so it comes before their table is written.
    pub fn group_records(&self, types: &mut TypeTable) -> Result<Vec<Vec<u64>>, Invalid> {
        let mut records = Vec::new();
        for (number, &(position, set)) in (1..).zip(&self.groups.order) {
            let mut record = vec![number, position.into()];
            for attr in self.attributes.set(set).attrs() {
                attribute(attr, types, &mut record)?;
            }
            records.push(record);
        }
        Ok(records)
    }

    pub fn write(&self, group_records: &[Vec<u64>], module: &mut Block) {
        if group_records.is_empty() {
            return;
        }
        let format = abbreviations::attribute_groups();
        let mut block = module.enter(&format);
        group_records.iter().for_each(|record| block.record(small_code::ATTRIBUTE_GROUP, record));
        block.end();

        let format = BlockFormat::plain(block_id::ATTRIBUTE_LISTS);
        let mut block = module.enter(&format);
        self.lists.order.iter().for_each(|list| block.record(small_code::ATTRIBUTE_LIST, list));
        block.end();
    }
}

fn attribute(attr: &Attr, types: &mut TypeTable, record: &mut Vec<u64>) -> Result<(), Invalid> {
    match *attr {
        Attr::Flag(kind) => record.extend([form::FLAG, kind as u64]),
        Attr::Int(kind, value) => {
            let version = u64::from(kind == AttrKind::Memory);
            record.extend([form::INT, kind as u64, value | version << MEMORY_VERSION_SHIFT]);
        }
        Attr::Type(kind, ty) => record.extend([form::TYPE, kind as u64, types.number(ty)]),
        Attr::Ranges { kind, bits, ref words } => {
            let ranges = words.chunks_exact(2 * bits.div_ceil(64) as usize);
            match kind.form() {
                AttrForm::RangeList => record.extend([form::RANGE_LIST, kind as u64, ranges.len() as u64]),
                _ => record.extend([form::RANGE, kind as u64]),
            }
            record.push(bits.into());
            ranges.for_each(|bounds| range(bits, bounds, record));
        }
        Attr::String(ref key, ref value) => {
            if key.contains(&0) || value.contains(&0) {
                let key = key.escape_ascii();
                return Err(Invalid::new(format!("bitcode cannot hold the zero byte in the attribute \"{key}\"")));
            }
            record.push(if value.is_empty() { form::KEY } else { form::KEY_AND_VALUE });
            for text in std::iter::once(key).chain((!value.is_empty()).then_some(value)) {
                record.extend(text.iter().map(|&byte| u64::from(byte)));
                record.push(0);
            }
        }
    }
    Ok(())
}

fn range(bits: u32, bounds: &[u64], record: &mut Vec<u64>) {
    if bits <= 64 {
        return record.extend(bounds.iter().map(|&bound| rotate(sign_extend(bound, bits))));
    }
    let (lower, upper) = bounds.split_at(bounds.len() / 2);
    let (lower, upper) = (active_words(lower), active_words(upper));
    record.push(lower.len() as u64 | (upper.len() as u64) << 32);
    record.extend(lower.chain(upper));
}

//! The module's metadata block.

use super::MetadataTable;
use crate::constants::ConstantTable;
use crate::fields::node_code;
use crate::stream::{Bits, Block};
use crate::types::TypeTable;
use limpid_ir::metadata::NodeKind;
use limpid_reader::format::metadata_code as code;

impl MetadataTable<'_> {
    /// Writes every node, and the named lists.
    pub fn write(&self, constants: &ConstantTable, types: &mut TypeTable, block: &mut Block) {
        self.write_strings(block);
        for &slot in &self.values.order {
            block.record(code::VALUE, &[types.number(constants.ty(slot)), constants.number(slot).into()]);
        }
        let mut record = Vec::new();
        for node in self.distinct.iter().chain(&self.uniqued).map(|&id| self.module.metadata.node(id)) {
            record.clear();
            if node.kind() == NodeKind::Tuple {
                record.extend(node.operands().map(|operand| self.reference(operand)));
                block.record(if node.is_distinct() { code::DISTINCT_TUPLE } else { code::TUPLE }, &record);
            } else {
                self.debug_record(node, &mut record);
                block.record(node_code(node.kind()), &record);
            }
        }
        for named in &self.module.metadata.named {
            record.clear();
            record.extend(named.nodes.iter().map(|&id| self.number(id)));
            block.text(code::NAME, &[], &named.name);
            block.record(code::NAMED, &record);
        }
    }

    /// The blob holds the lengths, as 6-bit VBRs, and then the text.
    fn write_strings(&self, block: &mut Block) {
        let strings = &self.strings.order;
        if strings.is_empty() {
            return;
        }
        let mut lengths = Bits::default();
        strings.iter().for_each(|text| lengths.vbr(text.len() as u64, 6));
        let mut blob = lengths.into_bytes();
        let offset = blob.len() as u64;
        blob.reserve(strings.iter().map(|text| text.len()).sum());
        strings.iter().for_each(|text| blob.extend_from_slice(text));
        block.blob(code::STRINGS, &[strings.len() as u64, offset], &blob);
    }
}

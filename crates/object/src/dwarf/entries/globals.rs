//! The entries of global variables, namespaces and imports.

use gimli::constants::*;
use limpid_ir::metadata::{Field, Node, NodeKind, kinds};
use limpid_ir::{GlobalId, Md};
use rustc_hash::FxHashMap;

use super::super::expression::{Expression, Fragment, push_piece, push_with};
use super::super::tree::{Die, LinkedField};
use super::{Entries, tag_of};
use crate::image::{Definition, Image, RelocKind, SymbolType};
use crate::symbol_of;

/// The parts of a variable: each has an expression, and a global with an address or none.
type Parts<'m> = Vec<(Option<GlobalId>, Node<'m>)>;

impl<'m> Entries<'m> {
    /// A variable is in the globals that it is attached to, or else its unit's list says what constant it is.
    pub(super) fn find_storage(&self, image: &Image) -> FxHashMap<Md, Parts<'m>> {
        // The linker has no relocation for the offset of a thread-local in AArch64's debug info, and an emulated one
        // has no offset.
        let has_offset = |global| {
            image.has_relocation(RelocKind::DtpRel64) && image.symbols[symbol_of(global)].ty == SymbolType::ThreadLocal
        };
        let has_address = |&global: &GlobalId| {
            matches!(image.symbols[symbol_of(global)].definition, Definition::At(..) | Definition::Common { .. })
                && (self.module[global].tls.is_none() || has_offset(global))
        };
        let attached = self.module.attachments.iter().filter(|attachment| attachment.kind == kinds::DBG);
        let attached = attached.map(|it| (Some(it.global).filter(has_address), self.metadata.node(it.node)));
        let listed = self.module.debug_units().flat_map(|unit| unit.list(Field::Globals)).map(|node| (None, node));
        let mut storage = FxHashMap::<Md, Parts>::default();
        for (global, node) in attached.chain(listed) {
            if let (Some(variable), Some(expression)) = (node.node(Field::Var), node.node(Field::Expr)) {
                storage.entry(variable.id()).or_default().push((global, expression));
            }
        }
        storage
    }

    pub(super) fn global_variable(&mut self, die: Die, node: Node<'m>, parts: Parts<'m>) {
        self.tree.open(die, DW_TAG_variable);
        let declaration = node.node(Field::Declaration).filter(|it| it.kind() == NodeKind::DerivedType);
        self.refer(DW_AT_specification, declaration);
        if declaration.is_none_or(|declaration| declaration.get(Field::BaseType) != node.get(Field::Type)) {
            self.refer_to_type(node.node(Field::Type));
        }
        if declaration.is_none() {
            self.name(node);
            self.tree.flag(DW_AT_external, node.int(Field::IsLocal) == 0);
            self.declared_at(node);
        }
        self.tree.flag(DW_AT_declaration, node.int(Field::IsDefinition) == 0);
        self.alignment(node);
        self.global_location(parts);
        self.string(DW_AT_linkage_name, node, Field::LinkageName);
        self.tree.close();
        self.template_parameters(die, node);
    }

    fn global_location(&mut self, parts: Parts<'m>) {
        let parts = parts.into_iter().filter_map(|(global, it)| Some((global, Expression::parse(it)?)));
        let mut parts: Vec<_> = parts.filter(|(global, it)| global.is_some() || it.as_constant().is_some()).collect();
        parts.sort_by_key(|(_, expression)| expression.fragment);
        let whole = parts.first().filter(|(_, expression)| expression.fragment == Fragment::WHOLE);
        if let Some((value, signed)) = whole.and_then(|(_, expression)| expression.as_constant()) {
            return self.integer(DW_AT_const_value, if signed { value as i64 as u128 } else { value.into() }, signed);
        }
        let mut bytes = Vec::new();
        let mut fields = Vec::new();
        let mut described = 0;
        for (global, expression) in parts {
            let fragment = expression.fragment;
            if fragment.offset < described {
                continue;
            } else if fragment.offset > described {
                push_piece(&mut bytes, fragment.offset - described);
            }
            if let Some(global) = global.filter(|_| expression.as_constant().is_none()) {
                let is_thread_local = self.module[global].tls.is_some();
                let symbol = symbol_of(global);
                match &mut self.lists.addresses {
                    // gdb knows the GNU operation for longer than `DW_OP_constx`.
                    Some(pool) if is_thread_local => {
                        push_with(&mut bytes, DW_OP_GNU_const_index, pool.thread_local_index(symbol).into());
                    }
                    Some(pool) => {
                        let operation = if self.version >= 5 { DW_OP_addrx } else { DW_OP_GNU_addr_index };
                        push_with(&mut bytes, operation, pool.index(symbol, 0).into());
                    }
                    None => {
                        bytes.push(if is_thread_local { DW_OP_const8u.0 } else { DW_OP_addr.0 });
                        fields.push(LinkedField { at: bytes.len() as u32, symbol, is_thread_local });
                        bytes.extend([0; 8]);
                    }
                }
                bytes.extend(is_thread_local.then_some(DW_OP_GNU_push_tls_address.0));
            }
            if expression.append(&mut bytes).is_none() {
                return;
            }
            if fragment != Fragment::WHOLE {
                push_piece(&mut bytes, fragment.size);
            }
            described = fragment.end();
        }
        if !bytes.is_empty() {
            self.tree.linked_expression(DW_AT_location, &bytes, &fields);
        }
    }

    /// A namespace, a module or a common block.
    pub(super) fn namespace(&mut self, die: Die, node: Node<'m>) {
        let tag = match node.kind() {
            NodeKind::Module => DW_TAG_module,
            NodeKind::CommonBlock => DW_TAG_common_block,
            _ => DW_TAG_namespace,
        };
        self.tree.open(die, tag);
        self.name(node);
        self.tree.flag(DW_AT_export_symbols, node.int(Field::ExportSymbols) != 0);
        self.declared_at(node);
        self.tree.close();
    }

    pub(super) fn import(&mut self, die: Die, node: Node<'m>) {
        self.tree.open(die, tag_of(node, DW_TAG_imported_declaration));
        self.declared_at(node);
        self.refer(DW_AT_import, node.node(Field::Entity));
        self.name(node);
        self.tree.close();
    }
}

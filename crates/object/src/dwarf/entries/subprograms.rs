//! The entries of subprograms, and of the blocks, inlined calls, variables and labels in their code.
//!
//! An inlined or optimized subprogram has one abstract entry with the names and types, and each copy of its code refers
//! to that. Any other is described in one piece, which stays if it turns out to need an abstract entry too.

use gimli::constants::*;
use limpid_ir::metadata::{DebugLoc, Field, Node, NodeKind, flags, subprogram_flags};

use super::super::Defined;
use super::super::expression::{push_register, push_with};
use super::super::function::{CodeScope, Local, ScopeRange};
use super::super::lists::ListReference;
use super::super::tree::Die;
use super::{Entries, is_definition};

/// What code a subprogram's entry stands for.
#[derive(Clone, Copy)]
pub(super) enum Usage<'a> {
    None,
    /// This function, and nothing else.
    Only(Defined<'a>),
    /// Each copy has an entry that refers to this one.
    Abstract,
}

fn types_of(subprogram: Node<'_>) -> Option<Node<'_>> {
    subprogram.node(Field::Type)?.node(Field::Types)
}

fn result_of(subprogram: Node<'_>) -> Option<Node<'_>> {
    types_of(subprogram)?.element(0)
}

fn local_tag(node: Node) -> DwTag {
    match node.kind() {
        NodeKind::LexicalBlock => DW_TAG_lexical_block,
        NodeKind::Label => DW_TAG_label,
        _ if node.int(Field::Arg) != 0 => DW_TAG_formal_parameter,
        _ => DW_TAG_variable,
    }
}

fn has_variable_length(variable: Node) -> bool {
    let array = variable.node(Field::Type).filter(|ty| ty.int(Field::Tag) == u64::from(DW_TAG_array_type.0));
    array.is_some_and(|array| array.list(Field::Elements).any(|range| range.node(Field::Count).is_some()))
}

/// Splits off the items at the front of `items` that belong to `scope`.
fn take_for<'a, T>(items: &mut &'a [T], scope: usize, scope_of: impl Fn(&T) -> u32) -> &'a [T] {
    let (own, rest) = items.split_at(items.iter().take_while(|item| scope_of(item) as usize == scope).count());
    *items = rest;
    own
}

impl<'m> Entries<'m> {
    pub(super) fn describe_code(&mut self, node: Node<'m>, function: Defined, unit: u32) {
        for scope in function.info.scopes.iter().filter(|scope| scope.inlined_at.is_some()) {
            let callee = self.metadata.node(scope.node);
            if callee.kind() == NodeKind::Subprogram {
                self.abstract_entry(callee, unit);
            }
        }
        // The types and static variables of optimized code must be seen from inlined copies yet to come. But an array
        // can name the variable that holds its length only within one piece.
        let may_be_inlined = node.int(Field::SpFlags) & subprogram_flags::OPTIMIZED != 0
            && !function.info.locals.iter().any(|local| has_variable_length(self.metadata.node(local.node)));
        if may_be_inlined || self.existing(node, unit).is_some_and(|die| self.tree.is_closed(die)) {
            let origin = self.abstract_entry(node, unit);
            let die = self.open_child(unit, DW_TAG_subprogram);
            self.tree.reference(DW_AT_abstract_origin, origin);
            self.code_attributes(function);
            self.tree.close();
            self.body(die, function, true);
            return self.drain();
        }
        let die = self.place(node, unit);
        self.with_code.insert(node.id());
        self.subprogram(die, node, Usage::Only(function));
        self.drain();
        // An abstract entry would need locals of its own.
        for local in
            function.info.locals.iter().filter(|it| function.info.scopes[it.scope as usize].inlined_at.is_none())
        {
            *self.slot(self.metadata.node(local.node)) = 0;
        }
    }

    fn abstract_entry(&mut self, node: Node<'m>, unit: u32) -> Die {
        if self.with_code.remove(&node.id()) {
            *self.slot(node) = 0;
        }
        let die = self.place(node, unit);
        if !self.tree.is_closed(die) {
            self.subprogram(die, node, Usage::Abstract);
        }
        die
    }

    fn code_attributes(&mut self, function: Defined) {
        self.address(DW_AT_low_pc, function.placed.start, 0);
        self.tree.word(DW_AT_high_pc, function.placed.size);
        match function.info.frame_base {
            Some(register @ ..32) => self.tree.expression(DW_AT_frame_base, &[DW_OP_reg0.0 + register as u8]),
            Some(register) => {
                let mut bytes = Vec::new();
                push_register(&mut bytes, register);
                self.tree.expression(DW_AT_frame_base, &bytes);
            }
            None => self.tree.expression(DW_AT_frame_base, &[DW_OP_call_frame_cfa.0]),
        }
    }

    /// A declaration, an abstract definition, or a definition with its code.
    pub(super) fn subprogram(&mut self, die: Die, node: Node<'m>, usage: Usage) {
        let is_definition = is_definition(node);
        let function = if let Usage::Only(function) = usage { Some(function) } else { None };
        self.tree.open(die, DW_TAG_subprogram);
        match function {
            Some(function) => self.code_attributes(function),
            None if is_definition => self.tree.unsigned(DW_AT_inline, DW_INL_inlined.0.into()),
            None => self.tree.flag(DW_AT_declaration, true),
        }
        let declaration = node.node(Field::Declaration);
        match declaration.filter(|it| is_definition && it.kind() == NodeKind::Subprogram && it.id() != node.id()) {
            Some(declaration) => self.definition_of(node, declaration),
            None => self.signature(node),
        }
        self.tree.close();
        if let Some(function) = function {
            self.body(die, function, false);
        } else if !is_definition {
            self.parameter_types(die, types_of(node));
        }
        let unit = self.tree.unit(die);
        for retained in node.list(Field::RetainedNodes) {
            let is_local = matches!(retained.kind(), NodeKind::LocalVariable | NodeKind::Label);
            if !is_local || matches!(usage, Usage::Abstract) {
                self.entry(retained.node(Field::Var).unwrap_or(retained), unit);
            }
        }
        self.template_parameters(die, node);
    }

    /// Says only what differs from the declaration.
    fn definition_of(&mut self, node: Node<'m>, declaration: Node<'m>) {
        self.refer(DW_AT_specification, Some(declaration));
        if result_of(node).map(Node::id) != result_of(declaration).map(Node::id) {
            self.refer_to_type(result_of(node));
        }
        if [Field::File, Field::Line].iter().any(|&field| node.get(field) != declaration.get(field)) {
            self.declared_at(node);
        }
        if declaration.node(Field::LinkageName).is_none() {
            self.string(DW_AT_linkage_name, node, Field::LinkageName);
        }
    }

    fn signature(&mut self, node: Node<'m>) {
        let bits = node.int(Field::Flags);
        let own_bits = node.int(Field::SpFlags);
        self.string(DW_AT_linkage_name, node, Field::LinkageName);
        self.name(node);
        self.declared_at(node);
        self.prototyped(bits);
        let convention = node.node(Field::Type).map_or(0, |ty| ty.int(Field::Cc));
        self.tree.nonzero(DW_AT_calling_convention, if convention == DW_CC_normal.0.into() { 0 } else { convention });
        self.refer_to_type(result_of(node));
        if own_bits & subprogram_flags::VIRTUALITY != 0 {
            self.tree.unsigned(DW_AT_virtuality, own_bits & subprogram_flags::VIRTUALITY);
            if node.int(Field::VirtualIndex) != u32::MAX.into() {
                let mut bytes = Vec::new();
                push_with(&mut bytes, DW_OP_constu, node.int(Field::VirtualIndex));
                self.tree.expression(DW_AT_vtable_elem_location, &bytes);
            }
            self.refer(DW_AT_containing_type, node.node(Field::ContainingType));
        }
        self.tree.flag(DW_AT_artificial, bits & flags::ARTIFICIAL != 0);
        self.tree.flag(DW_AT_external, own_bits & subprogram_flags::LOCAL == 0);
        self.reference_qualifiers(bits);
        self.tree.flag(DW_AT_noreturn, bits & flags::NO_RETURN != 0);
        self.accessibility(bits);
        self.tree.flag(DW_AT_explicit, bits & flags::EXPLICIT != 0);
        self.tree.flag(DW_AT_main_subprogram, own_bits & subprogram_flags::MAIN != 0);
        self.tree.flag(DW_AT_deleted, self.version >= 5 && own_bits & subprogram_flags::DELETED != 0);
    }

    /// Adds the scopes and locals of a function under its entry. A block with no locals needs no entry.
    fn body(&mut self, die: Die, function: Defined, has_origin: bool) {
        let info = function.info;
        let mut locals = &info.locals[..];
        self.scope_entries.clear();
        for (index, scope) in info.scopes.iter().enumerate() {
            let ranges = &info.ranges[scope.ranges.range()];
            let locals = take_for(&mut locals, index, |local| local.scope);
            let node = self.metadata.node(scope.node);
            let has_origin = has_origin || scope.inlined_at.is_some();
            let (parent, list) = self.scope_entries.get(scope.parent as usize).copied().unwrap_or((die, None));
            let mut list = list.filter(|_| info.scopes[scope.parent as usize].ranges == scope.ranges);
            let is_call = node.kind() == NodeKind::Subprogram;
            let mut own = parent;
            if !ranges.is_empty() && (is_call || !locals.is_empty()) {
                own = self.open_child(parent, if is_call { DW_TAG_inlined_subroutine } else { DW_TAG_lexical_block });
                self.refer(DW_AT_abstract_origin, has_origin.then_some(node));
                self.extent(function, ranges, &mut list);
                if is_call {
                    self.call_site(scope);
                }
                self.tree.close();
            }
            self.scope_entries.push((own, list));
            if index == 0 || !ranges.is_empty() {
                locals.iter().for_each(|local| self.local(own, function, local, has_origin));
            }
            let is_variadic =
                |types: Node| types.operands().len() > 1 && types.element(types.operands().len() - 1).is_none();
            if index == 0 && types_of(node).is_some_and(is_variadic) {
                self.open_child(die, DW_TAG_unspecified_parameters);
                self.tree.close();
            }
        }
    }

    /// `list` holds these ranges, if they are written already.
    fn extent(&mut self, function: Defined, ranges: &[ScopeRange], list: &mut Option<ListReference>) {
        if let [only] = ranges {
            self.address(DW_AT_low_pc, function.placed.start, only.start);
            self.tree.word(DW_AT_high_pc, only.end - only.start);
        } else {
            let pairs = ranges.iter().map(|range| (range.start, range.end));
            let list = list.get_or_insert_with(|| self.lists.add_ranges(function.placed.start, pairs));
            self.tree.list(DW_AT_ranges, *list);
        }
    }

    fn call_site(&mut self, scope: &CodeScope) {
        let Some(call) = scope.inlined_at.expand().and_then(|call| DebugLoc::of(self.metadata.node(call))) else {
            return;
        };
        if let Some(file) = self.file_of(self.metadata.node(call.scope)) {
            self.tree.unsigned(DW_AT_call_file, file);
            self.tree.unsigned(DW_AT_call_line, call.line.into());
            self.tree.nonzero(DW_AT_call_column, call.column.into());
        }
    }

    fn local(&mut self, parent: Die, function: Defined, local: &Local, has_origin: bool) {
        let node = self.metadata.node(local.node);
        let info = function.info;
        let die = self.open_child(parent, local_tag(node));
        let bytes = |span: limpid_ir::Span| &info.expressions[span.range()];
        match info.locations[local.locations.range()] {
            [] => {}
            [first, ..] if node.kind() == NodeKind::Label => {
                self.address(DW_AT_low_pc, function.placed.start, first.start)
            }
            [only] if only.start == 0 && only.end >= function.placed.size => {
                self.tree.expression(DW_AT_location, bytes(only.expression));
            }
            ref all => {
                let locations = all.iter().map(|location| (location.start, location.end, bytes(location.expression)));
                self.tree.list(DW_AT_location, self.lists.add_locations(function.placed.start, locations));
            }
        }
        if has_origin {
            self.refer(DW_AT_abstract_origin, Some(node));
        } else {
            // The type of an array may name the variable that holds its length.
            *self.slot(node) = die + 1;
            self.local_attributes(node);
        }
        self.tree.close();
    }

    pub(super) fn abstract_local(&mut self, die: Die, node: Node<'m>) {
        self.tree.open(die, local_tag(node));
        if node.kind() != NodeKind::LexicalBlock {
            self.local_attributes(node);
        }
        self.tree.close();
    }

    fn local_attributes(&mut self, node: Node<'m>) {
        self.name(node);
        self.declared_at(node);
        self.refer_to_type(node.node(Field::Type));
        self.tree.flag(DW_AT_artificial, node.int(Field::Flags) & flags::ARTIFICIAL != 0);
    }
}

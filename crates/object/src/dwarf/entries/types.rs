//! The entries of types, and of their members, enumerators, bounds and template parameters.

use gimli::constants::*;
use limpid_ir::Constant;
use limpid_ir::metadata::{Field, Node, NodeKind, Operand, flags};

use super::super::expression::{Expression, push_with};
use super::super::tree::Die;
use super::{Entries, tag_of};

/// Whether the integers of a type are signed, seen through its names and qualifiers.
fn is_signed(ty: Option<Node>) -> bool {
    let is_pointer = |ty: &Node| matches!(tag_of(*ty, DW_TAG_null), DW_TAG_pointer_type | DW_TAG_reference_type);
    let chain = std::iter::successors(ty, |ty| ty.node(Field::BaseType).filter(|_| !is_pointer(ty)));
    chain.take(limpid_ir::limits::MAX_NESTING as usize).last().is_some_and(|ty| match ty.kind() {
        NodeKind::BasicType => matches!(DwAte(ty.int(Field::Encoding) as u8), DW_ATE_signed | DW_ATE_signed_char),
        _ => tag_of(ty, DW_TAG_null) == DW_TAG_enumeration_type,
    })
}

impl<'m> Entries<'m> {
    pub(super) fn any_type(&mut self, die: Die, node: Node<'m>) {
        match node.kind() {
            NodeKind::CompositeType => self.composite(die, node),
            NodeKind::SubroutineType => self.subroutine(die, node),
            NodeKind::DerivedType if node.int(Field::Flags) & flags::STATIC_MEMBER != 0 => {
                self.static_member(die, node)
            }
            NodeKind::DerivedType => self.derived(die, node),
            _ => self.scalar(die, node),
        }
    }

    /// A basic, fixed-point, string or subrange type.
    fn scalar(&mut self, die: Die, node: Node<'m>) {
        let otherwise = if node.kind() == NodeKind::SubrangeType { DW_TAG_subrange_type } else { DW_TAG_base_type };
        let tag = tag_of(node, otherwise);
        self.tree.open(die, tag);
        self.name(node);
        if tag != DW_TAG_unspecified_type {
            self.tree.nonzero(DW_AT_encoding, node.int(Field::Encoding));
            self.tree.unsigned(DW_AT_byte_size, node.int(Field::Size).div_ceil(8));
            self.tree.nonzero(DW_AT_bit_size, node.int(Field::DataSize));
        }
        if node.int(Field::Flags) & flags::BIG_ENDIAN != 0 {
            self.tree.unsigned(DW_AT_endianity, DW_END_big.0.into());
        }
        if node.kind() == NodeKind::FixedPointType && node.int(Field::Kind) < 2 {
            let scale = if node.int(Field::Kind) == 0 { DW_AT_binary_scale } else { DW_AT_decimal_scale };
            self.tree.signed(scale, node.int(Field::Factor) as i64);
        }
        self.refer_to_type(node.node(Field::BaseType));
        self.bounds(node);
        self.dynamic(DW_AT_string_length, node.get(Field::StringLength));
        self.dynamic(DW_AT_data_location, node.get(Field::StringLocationExpression));
        self.tree.close();
    }

    fn derived(&mut self, die: Die, node: Node<'m>) {
        let tag = tag_of(node, DW_TAG_typedef);
        self.tree.open(die, tag);
        self.refer_to_type(node.node(Field::BaseType));
        self.name(node);
        match tag {
            DW_TAG_ptr_to_member_type => self.refer(DW_AT_containing_type, node.node(Field::ExtraData)),
            DW_TAG_pointer_type | DW_TAG_reference_type | DW_TAG_rvalue_reference_type => {}
            _ => {
                self.tree.nonzero(DW_AT_byte_size, node.int(Field::Size) / 8);
                self.alignment(node);
            }
        }
        self.accessibility(node.int(Field::Flags));
        self.declared_at(node);
        self.tree.close();
    }

    fn subroutine(&mut self, die: Die, node: Node<'m>) {
        let types = node.node(Field::Types);
        let bits = node.int(Field::Flags);
        self.tree.open(die, DW_TAG_subroutine_type);
        self.refer_to_type(types.and_then(|types| types.element(0)));
        let lacks_prototype = types.is_some_and(|types| types.operands().len() == 2 && types.element(1).is_none());
        self.prototyped(if lacks_prototype { 0 } else { flags::PROTOTYPED });
        self.tree.nonzero(DW_AT_calling_convention, node.int(Field::Cc));
        self.reference_qualifiers(bits);
        self.tree.close();
        self.parameter_types(die, types);
    }

    pub(super) fn reference_qualifiers(&mut self, bits: u64) {
        self.tree.flag(DW_AT_reference, bits & flags::LVALUE_REFERENCE != 0);
        self.tree.flag(DW_AT_rvalue_reference, bits & flags::RVALUE_REFERENCE != 0);
    }

    /// `types` has the result first, and a null for `...`.
    pub(super) fn parameter_types(&mut self, parent: Die, types: Option<Node<'m>>) {
        for ty in types.iter().flat_map(|types| types.operands().skip(1)) {
            let ty = ty.as_node().map(|ty| self.metadata.node(ty));
            self.open_child(parent, if ty.is_some() { DW_TAG_formal_parameter } else { DW_TAG_unspecified_parameters });
            self.refer_to_type(ty);
            self.tree.flag(DW_AT_artificial, ty.is_some_and(|ty| ty.int(Field::Flags) & flags::ARTIFICIAL != 0));
            self.tree.close();
        }
    }

    fn composite(&mut self, die: Die, node: Node<'m>) {
        let tag = tag_of(node, DW_TAG_structure_type);
        let bits = node.int(Field::Flags);
        let size = node.int(Field::Size) / 8;
        let is_declaration = bits & flags::FORWARD_DECLARATION != 0;
        self.tree.open(die, tag);
        self.name(node);
        self.refer_to_type(node.node(Field::BaseType));
        if tag == DW_TAG_array_type {
            self.tree.flag(DW_AT_GNU_vector, bits & flags::VECTOR != 0);
            self.tree.nonzero(DW_AT_byte_size, if bits & flags::VECTOR != 0 { size } else { 0 });
            self.dynamic(DW_AT_data_location, node.get(Field::DataLocation));
            self.dynamic(DW_AT_associated, node.get(Field::Associated));
            self.dynamic(DW_AT_allocated, node.get(Field::Allocated));
            self.dynamic(DW_AT_rank, node.get(Field::Rank));
        } else {
            if !is_declaration || tag == DW_TAG_enumeration_type && size != 0 {
                self.tree.unsigned(DW_AT_byte_size, size);
            }
            self.tree.flag(DW_AT_declaration, is_declaration);
            self.tree.flag(DW_AT_enum_class, bits & flags::ENUM_CLASS != 0);
            self.tree.flag(DW_AT_export_symbols, bits & flags::EXPORT_SYMBOLS != 0);
            self.refer(DW_AT_containing_type, node.node(Field::VtableHolder));
            if bits & (flags::PASS_BY_VALUE | flags::PASS_BY_REFERENCE) != 0 {
                let passing =
                    if bits & flags::PASS_BY_VALUE != 0 { DW_CC_pass_by_value } else { DW_CC_pass_by_reference };
                self.tree.unsigned(DW_AT_calling_convention, passing.0.into());
            }
            self.accessibility(bits);
            if !is_declaration {
                self.declared_at(node);
            }
            self.alignment(node);
        }
        self.tree.close();
        for element in node.list(Field::Elements) {
            self.element(die, element);
        }
        self.template_parameters(die, node);
    }

    fn element(&mut self, parent: Die, node: Node<'m>) {
        let is_static = node.int(Field::Flags) & flags::STATIC_MEMBER != 0;
        match (node.kind(), tag_of(node, DW_TAG_null)) {
            (NodeKind::Enumerator, _) => {
                self.open_child(parent, DW_TAG_enumerator);
                self.name(node);
                let value = u128::from(node.int(Field::HighBits)) << 64 | u128::from(node.int(Field::Value));
                self.integer(DW_AT_const_value, value, node.int(Field::IsUnsigned) == 0);
                self.tree.close();
            }
            (NodeKind::Subrange | NodeKind::GenericSubrange, _) => {
                let is_generic = node.kind() == NodeKind::GenericSubrange;
                self.open_child(parent, if is_generic { DW_TAG_generic_subrange } else { DW_TAG_subrange_type });
                self.bounds(node);
                self.tree.close();
            }
            (NodeKind::DerivedType, DW_TAG_friend) => {
                self.open_child(parent, DW_TAG_friend);
                self.refer(DW_AT_friend, node.node(Field::BaseType));
                self.tree.close();
            }
            (NodeKind::DerivedType, DW_TAG_member | DW_TAG_inheritance) if !is_static => {
                let die = self.tree.add(parent);
                self.member(die, node);
            }
            (NodeKind::CompositeType, DW_TAG_variant_part) => self.variant_part(parent, node),
            // A method or a static member may have been asked for already, but takes its place in order.
            _ => self.entry(node, self.tree.unit(parent)).into_iter().for_each(|die| self.tree.link(die)),
        }
    }

    fn bounds(&mut self, node: Node<'m>) {
        self.dynamic(DW_AT_lower_bound, node.get(Field::LowerBound));
        // A count of -1 is that of an array with no bound.
        if node.get(Field::Count) != Operand::Int(u64::MAX) {
            self.dynamic(DW_AT_count, node.get(Field::Count));
        }
        self.dynamic(DW_AT_upper_bound, node.get(Field::UpperBound));
        self.dynamic(DW_AT_byte_stride, node.get(Field::Stride));
    }

    /// A number, a variable that holds it, or an expression that computes it.
    fn dynamic(&mut self, name: DwAt, value: Operand) {
        let node = match value {
            Operand::Null => return,
            Operand::Int(number) => return self.integer(name, number as i64 as u128, true),
            Operand::Node(node) => self.metadata.node(node),
        };
        let mut bytes = Vec::new();
        if Expression::parse(node).and_then(|expression| expression.append(&mut bytes)).is_some() {
            self.tree.expression(name, &bytes);
        } else if let Some(variable) = self.existing(node, self.tree.current_unit()) {
            self.tree.reference(name, variable);
        }
    }

    fn member(&mut self, die: Die, node: Node<'m>) {
        let tag = tag_of(node, DW_TAG_member);
        let bits = node.int(Field::Flags);
        let offset = node.int(Field::Offset);
        self.tree.open(die, tag);
        self.name(node);
        self.refer_to_type(node.node(Field::BaseType));
        self.declared_at(node);
        if tag == DW_TAG_inheritance && bits & flags::VIRTUAL != 0 {
            // The base's offset is in the virtual table, `offset` bytes below the address that the object holds.
            let mut bytes = vec![DW_OP_dup.0, DW_OP_deref.0];
            push_with(&mut bytes, DW_OP_constu, offset);
            bytes.extend([DW_OP_minus.0, DW_OP_deref.0, DW_OP_plus.0]);
            self.tree.expression(DW_AT_data_member_location, &bytes);
            self.tree.unsigned(DW_AT_virtuality, DW_VIRTUALITY_virtual.0.into());
        } else if bits & flags::BIT_FIELD != 0 {
            self.tree.unsigned(DW_AT_bit_size, node.int(Field::Size));
            self.tree.unsigned(DW_AT_data_bit_offset, offset);
        } else {
            self.alignment(node);
            self.tree.unsigned(DW_AT_data_member_location, offset / 8);
        }
        self.accessibility(bits);
        self.tree.flag(DW_AT_artificial, bits & flags::ARTIFICIAL != 0);
        self.tree.close();
    }

    fn static_member(&mut self, die: Die, node: Node<'m>) {
        self.tree.open(die, tag_of(node, DW_TAG_member));
        self.name(node);
        self.refer_to_type(node.node(Field::BaseType));
        self.declared_at(node);
        self.tree.flag(DW_AT_external, true);
        self.tree.flag(DW_AT_declaration, true);
        self.accessibility(node.int(Field::Flags));
        self.constant(DW_AT_const_value, node.node(Field::ExtraData), node.node(Field::BaseType));
        self.tree.close();
    }

    /// The variants of a Rust enum, each with the value of the discriminant that selects it.
    fn variant_part(&mut self, parent: Die, node: Node<'m>) {
        let part = self.open_child(parent, DW_TAG_variant_part);
        let discriminant = node.node(Field::Discriminator).map(|member| (self.tree.add(part), member));
        if let Some((die, _)) = discriminant {
            self.tree.reference(DW_AT_discr, die);
        }
        self.tree.close();
        if let Some((die, member)) = discriminant {
            self.member(die, member);
        }
        let ty = discriminant.and_then(|(_, member)| member.node(Field::BaseType));
        for member in node.list(Field::Elements) {
            let variant = self.open_child(part, DW_TAG_variant);
            self.constant(DW_AT_discr_value, member.node(Field::ExtraData), ty);
            self.tree.close();
            let die = self.tree.add(variant);
            self.member(die, member);
        }
    }

    /// `value` has been extended to 128 bits as its signedness asks.
    pub(super) fn integer(&mut self, name: DwAt, value: u128, signed: bool) {
        match (u64::try_from(value), i64::try_from(value as i128)) {
            (_, Ok(negative @ ..0)) if signed => self.tree.signed(name, negative),
            (Ok(value), _) => self.tree.unsigned(name, value),
            _ => self.tree.block(name, &value.to_le_bytes()),
        }
    }

    /// The number that `value` wraps, if it wraps one.
    fn constant(&mut self, name: DwAt, value: Option<Node>, ty: Option<Node>) {
        let Some(constant) = value.and_then(Node::as_value) else { return };
        let pool = &self.module.constants;
        let types = &self.module.types;
        let size = types.store_size(pool.ty(constant)) as usize;
        let unused = 128u64.saturating_sub(types.bits(pool.ty(constant)));
        let number = match pool.get(constant) {
            Constant::Int(number) => number.into(),
            Constant::WideInt(&[low, high]) => u128::from(high) << 64 | u128::from(low),
            Constant::Zero if types.is_pointer(pool.ty(constant)) => 0,
            Constant::Float(bits) => return self.tree.block(name, &bits.to_le_bytes()[..size]),
            Constant::WideFloat(bits) => return self.tree.block(name, &bits.to_le_bytes()),
            _ => return,
        };
        let signed = is_signed(ty);
        self.integer(name, if signed { ((number << unused) as i128 >> unused) as u128 } else { number }, signed);
    }

    pub(super) fn template_parameters(&mut self, parent: Die, owner: Node<'m>) {
        for node in owner.list(Field::TemplateParams) {
            let die = self.template_parameter(parent, node);
            if tag_of(node, DW_TAG_null) == DW_TAG_GNU_template_parameter_pack {
                node.list(Field::Value).for_each(|member| _ = self.template_parameter(die, member));
            }
        }
    }

    fn template_parameter(&mut self, parent: Die, node: Node<'m>) -> Die {
        let tag = tag_of(node, DW_TAG_template_type_parameter);
        let die = self.open_child(parent, tag);
        self.refer_to_type(node.node(Field::Type));
        self.name(node);
        self.tree.flag(DW_AT_default_value, self.version >= 5 && node.int(Field::Defaulted) != 0);
        if tag == DW_TAG_GNU_template_template_param {
            self.string(DW_AT_GNU_template_name, node, Field::Value);
        } else {
            self.constant(DW_AT_const_value, node.node(Field::Value), node.node(Field::Type));
        }
        self.tree.close();
        die
    }
}

//! Sizes, alignments and field offsets, by the module's [`DataLayout`](super::DataLayout).

use super::data_layout::pointer_bits;
use super::{TypeData, TypeKind, Types};
use crate::{Align, Invalid, Type, limits};
use smallvec::{SmallVec, smallvec};

fn within_limit(size: Option<u64>) -> Result<u64, Invalid> {
    size.filter(|&size| size <= limits::MAX_TYPE_SIZE)
        .ok_or_else(|| Invalid::new(format!("a type is larger than the limit of {} bytes", limits::MAX_TYPE_SIZE)))
}

pub(super) fn lay_out(types: &Types, kind: TypeKind, depth: u32) -> Result<TypeData, Invalid> {
    let mut offsets = Vec::new();
    let layout = &types.data_layout;
    let size_and_align = match &kind {
        &TypeKind::Int(bits) => Some((u64::from(bits.div_ceil(8)), layout.integer(bits.into()))),
        TypeKind::Float(float) => Some((u64::from(float.bits() / 8), layout.float(float.bits().into()))),
        &TypeKind::Pointer { address_space } => {
            Some((pointer_bits(address_space.into()) / 8, layout.pointer(address_space.into())))
        }
        &TypeKind::Vector { element, len, scalable: false } if types[element].sized => {
            let bits = types.bits(element) * u64::from(len);
            Some((bits.div_ceil(8), layout.vector(bits)))
        }
        &TypeKind::Array { element, len } if types[element].sized => {
            Some((within_limit(types.alloc_size(element).checked_mul(len))?, types.align(element)))
        }
        TypeKind::Struct(structure) => {
            let (mut size, mut align) = (0, Align::ONE);
            for &field in &structure.fields {
                let field_align = if structure.packed { Align::ONE } else { types.align(field) };
                let offset = field_align.round_up(size);
                offsets.push(offset);
                size = within_limit(offset.checked_add(types.alloc_size(field)))?;
                align = align.max(field_align);
            }
            let sized = !structure.opaque && structure.fields.iter().all(|&field| types[field].sized);
            sized.then_some((align.round_up(size), if structure.packed { align } else { align.max(layout.aggregate) }))
        }
        _ => None,
    };
    let (store_size, align) = size_and_align.unwrap_or_default();
    Ok(TypeData {
        kind,
        sized: size_and_align.is_some(),
        align,
        store_size,
        alloc_size: align.round_up(store_size),
        offsets: offsets.into(),
        depth,
    })
}

/// A scalar or vector inside a value, at a byte offset of the value's memory image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub ty: Type,
    pub offset: u64,
}

/// The leaves of a type, in order of offset.
pub struct Leaves<'a> {
    types: &'a Types,
    /// Each open value, with its next member.
    open: SmallVec<[(Leaf, u64); 4]>,
}

impl Types {
    /// Flattens structures and arrays. Any other sized type is its own single leaf, and `void` has none.
    pub fn leaves(&self, ty: Type) -> Leaves<'_> {
        Leaves { types: self, open: smallvec![(Leaf { ty, offset: 0 }, 0)] }
    }
}

impl Iterator for Leaves<'_> {
    type Item = Leaf;

    fn next(&mut self) -> Option<Leaf> {
        loop {
            let (value, next) = self.open.pop()?;
            // An empty type may have any number of members, none of which matters.
            if self.types.store_size(value.ty) == 0 {
                continue;
            }
            if !self.types.is_aggregate(value.ty) {
                return Some(value);
            }
            if let Some((ty, offset)) = self.types.member(value.ty, next) {
                self.open.push((value, next + 1));
                self.open.push((Leaf { ty, offset: value.offset + offset }, 0));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_types_have_llvms_sizes() {
        let types = Types::default();
        let layout = |ty: Type| (types.store_size(ty), types.alloc_size(ty), types.align(ty).bytes());
        assert_eq!(layout(types.int(24).unwrap()), (3, 4, 4));
        assert_eq!(layout(types.int(65).unwrap()), (9, 16, 16));
        assert_eq!(layout(types.int(257).unwrap()), (33, 48, 16));
        assert_eq!(layout(Type::X86_FP80), (10, 16, 16));
        assert_eq!(layout(types.vector(Type::FLOAT, 3).unwrap()), (12, 16, 16));
        assert_eq!(layout(types.vector(Type::I1, 9).unwrap()), (2, 2, 2));
    }

    #[test]
    fn leaves_skip_padding_and_empty_members() {
        let types = Types::default();
        let nothing = types.array(types.literal_struct(&[], false).unwrap(), u64::MAX).unwrap();
        let pair = types.array(Type::I32, 2).unwrap();
        let outer = types.literal_struct(&[Type::I8, nothing, pair, Type::DOUBLE], false).unwrap();
        let leaves: Vec<_> = types.leaves(outer).map(|leaf| (leaf.ty, leaf.offset)).collect();
        assert_eq!(leaves, [(Type::I8, 0), (Type::I32, 4), (Type::I32, 8), (Type::DOUBLE, 16)]);
    }

    #[test]
    fn a_size_past_the_limit_is_refused() {
        let error = Types::default().array(Type::I64, u64::MAX / 2).unwrap_err();
        assert!(error.to_string().contains("limit"));
    }
}

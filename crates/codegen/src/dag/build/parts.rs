//! Cuts values into the parts that a calling convention passes, and joins such parts again.
//!
//! Each part travels as a value of a legal type, its *carrier*, whose low bytes are the part's.

use limpid_ir::{Inst, Type, Value};
use smallvec::SmallVec;

use super::{Builder, Result};
use crate::Error;
use crate::abi::{Extension, Part, PartKind, Place};
use crate::dag::{Op, Val, Vals, Vt};

pub(super) type Carriers = SmallVec<[Val; 8]>;

impl Builder<'_> {
    /// The type of exactly a part's bytes.
    fn piece_type(&self, part: &Part) -> Result<Vt> {
        let element = || self.vt(part.piece.leaf_type).map(Vt::element);
        Ok(match part.piece.kind {
            PartKind::Int => Vt::int(part.piece.bits.into()),
            PartKind::Float | PartKind::X87 => element()?,
            PartKind::Vector => element()?.vector(u32::from(part.piece.size) / element()?.bytes()),
        })
    }

    #[inline]
    pub(super) fn carrier_type(&self, part: &Part) -> Result<Vt> {
        if part.piece.kind != PartKind::Int {
            return self.vector_register_type(part);
        }
        let extended = if part.extension == Extension::None { part.piece.size } else { part.extended_size };
        let vt = Vt::int(u32::from(extended.next_power_of_two()) * 8);
        Ok(if self.legal_types.contains(vt) { vt } else { Vt::I32 })
    }

    /// The type of a part on its way.
    fn travelling_type(&self, part: &Part) -> Result<Vt> {
        let piece = self.piece_type(part)?;
        let lane = || Vt::int(u32::from(part.extended_size) * 8 / piece.lanes());
        Ok(if part.has_wider_lanes() { piece.with_element(lane()) } else { piece })
    }

    fn vector_register_type(&self, part: &Part) -> Result<Vt> {
        let piece = self.travelling_type(part)?;
        let wide =
            |element: Vt, bytes: u32| element.vector(piece.bytes().next_power_of_two().max(bytes) / element.bytes());
        let candidates = match part.place {
            // A slot may be smaller than any register that would do.
            Place::Stack(_) if piece.bytes() <= 8 && !self.legal_types.contains(piece) => {
                [Vt::int(piece.bytes().next_power_of_two() * 8); 4]
            }
            Place::X87(_) => [Vt::F80; 4],
            _ if piece.is_vector() => [
                wide(piece.element(), 8),
                wide(piece.element(), 16),
                wide(piece.element().to_int(), 16),
                wide(Vt::F64, 16),
            ],
            _ => [piece, if piece.bytes() <= 4 { Vt::F32 } else { Vt::V2I64 }, piece, piece],
        };
        let legal = candidates.into_iter().find(|&vt| self.legal_types.contains(vt));
        legal.ok_or_else(|| Error::unsupported(format!("passing {piece} with this function's target features")))
    }

    /// The same low bytes as another type, which may be larger or smaller.
    pub(super) fn reinterpret(&mut self, value: Val, to: Vt) -> Val {
        let from = self.dag.vt(value);
        if from.bits() == to.bits() {
            self.dag.bitcast(value, to)
        } else if from.is_vector() && to.bits().is_multiple_of(from.element_bits()) && from.element_bits() >= 8 {
            let resized = self.dag.resize_vector(value, to.bits() / from.element_bits());
            self.dag.bitcast(resized, to)
        } else if to.is_vector() && from.bits().is_multiple_of(to.element_bits()) && to.element_bits() >= 8 {
            let lanes = self.dag.bitcast(value, to.vector(from.bits() / to.element_bits()));
            self.dag.resize_vector(lanes, to.lanes())
        } else {
            let bits = self.dag.bitcast(value, Vt::int(from.bits()));
            let bits = self.dag.anyext_or_trunc(bits, Vt::int(to.bits()));
            self.dag.bitcast(bits, to)
        }
    }

    /// The carrier of one part of a held leaf.
    #[inline]
    fn carrier(&mut self, leaf: Val, part: &Part) -> Result<Val> {
        let carrier = self.carrier_type(part)?;
        if part.piece.leaf_type == Type::I1 {
            let wide = self.dag.zext_or_trunc(leaf, carrier);
            return Ok(if part.extension == Extension::Sign { self.dag.neg(wide) } else { wide });
        }
        let vt = self.dag.vt(leaf);
        if vt == carrier && u32::from(part.piece.size) == vt.bytes() {
            return Ok(leaf);
        }
        let (piece, start) = (self.piece_type(part)?, part.piece.offset - part.piece.leaf_offset);
        let value = if piece.is_vector() {
            self.dag.extract_subvector(leaf, start / vt.element().bytes(), piece.lanes())
        } else if vt.is_vector() && vt.element() == piece && piece.bits().is_multiple_of(8) {
            self.dag.extract_lane(leaf, start / piece.bytes())
        } else if piece.is_int() {
            let bits = self.dag.bitcast(leaf, Vt::int(vt.bits()));
            let shifted = self.dag.binary_imm(Op::SRL, bits, u64::from(start) * 8);
            self.dag.anyext_or_trunc(shifted, piece)
        } else {
            leaf
        };
        Ok(match (part.place, part.extension) {
            _ if part.has_wider_lanes() => {
                let wide = self.dag.anyext_or_trunc(value, self.travelling_type(part)?);
                self.reinterpret(wide, carrier)
            }
            (Place::X87(_), _) if piece != Vt::F80 => self.dag.node(Op::FP_EXTEND, carrier, &[value]),
            (_, Extension::Zero) => self.dag.zext_or_trunc(value, carrier),
            (_, Extension::Sign) => self.dag.sext_or_trunc(value, carrier),
            _ => self.reinterpret(value, carrier),
        })
    }

    /// Appends the carrier of each of a value's parts.
    #[inline]
    pub(super) fn split_into_parts(&mut self, value: Value, parts: &[Part], carriers: &mut Carriers) -> Result<()> {
        let ty = self.scope.ty(value);
        if !self.is_aggregate(ty) {
            let leaf = self.value(value)?;
            return parts.iter().try_for_each(|part| self.carrier(leaf, part).map(|it| carriers.push(it)));
        }
        let place = if self.is_large(ty) { Some(self.in_memory(value)?) } else { None };
        let leaves = if place.is_some() { Vals::new() } else { self.leaves(value)? };
        for (index, parts) in parts.chunk_by(|a, b| a.piece.leaf_offset == b.piece.leaf_offset).enumerate() {
            let leaf = match place {
                Some(place) => self.read_typed(parts[0].piece.leaf_type, place, parts[0].piece.leaf_offset.into())?,
                None => leaves[index],
            };
            parts.iter().try_for_each(|part| self.carrier(leaf, part).map(|it| carriers.push(it)))?;
        }
        Ok(())
    }

    /// A part, in exactly its own type, from its carrier.
    fn unpack(&mut self, mut carrier: Val, part: &Part) -> Result<Val> {
        let (vt, piece) = (self.dag.vt(carrier), self.piece_type(part)?);
        if vt == piece {
            return Ok(carrier);
        }
        if matches!(part.place, Place::X87(_)) {
            return Ok(self.dag.node(Op::FP_ROUND, piece, &[carrier]));
        }
        if part.has_wider_lanes() {
            let wide = self.reinterpret(carrier, self.travelling_type(part)?);
            return Ok(self.dag.anyext_or_trunc(wide, piece));
        }
        // A carrier wider than the convention's extension has more bits than were promised.
        if part.extension != Extension::None && self.optimize && vt.bytes() == u32::from(part.extended_size) {
            let op = if part.extension == Extension::Zero { Op::ASSERT_ZEXT } else { Op::ASSERT_SEXT };
            carrier = self.dag.node_with(op, vt, &[carrier], piece.raw().into());
        }
        if part.piece.leaf_type == Type::I1 {
            return Ok(self.low_bit(carrier));
        }
        Ok(self.reinterpret(carrier, piece))
    }

    /// A held leaf, from the carriers of all its parts.
    fn join_leaf(&mut self, parts: &[Part], carriers: &[Val]) -> Result<Val> {
        let vt = self.held_vt(parts[0].piece.leaf_type)?;
        let mut pieces = Carriers::new();
        for (index, (part, &carrier)) in parts.iter().zip(carriers).enumerate() {
            // Some conventions pass the same bytes twice.
            if index == 0 || part.piece.offset != parts[index - 1].piece.offset {
                pieces.push(self.unpack(carrier, part)?);
            }
        }
        let first = self.dag.vt(pieces[0]);
        Ok(match pieces[..] {
            [only] if first == vt => only,
            _ if first.is_vector() => self.dag.concat(&pieces),
            _ if first == vt.element() && pieces.len() == vt.lanes() as usize => {
                self.dag.node(Op::BUILD_VECTOR, vt, &pieces)
            }
            [_, _] if vt == Vt::I128 => self.dag.node(Op::BUILD_PAIR, vt, &pieces),
            _ => {
                let whole = Vt::int(vt.bits());
                let mut bits = self.dag.zext_or_trunc(pieces[0], whole);
                for (&piece, word) in pieces[1..].iter().zip(1..) {
                    let wide = self.dag.zext_or_trunc(piece, whole);
                    let shifted = self.dag.binary_imm(Op::SHL, wide, word * 64);
                    bits = self.dag.binary(Op::OR, bits, shifted);
                }
                self.dag.bitcast(bits, vt)
            }
        })
    }

    /// Defines `inst` from the carriers of its parts.
    pub(super) fn define_from_parts(&mut self, inst: Inst, parts: &[Part], mut carriers: &[Val]) -> Result<()> {
        let ty = self.function[inst].ty;
        if let [only] = *carriers
            && !self.is_aggregate(ty)
            && ty != Type::I1
            && self.dag.vt(only) == self.vt(ty)?
        {
            self.define(inst, only);
            return Ok(());
        }
        let place = if self.is_large(ty) { Some(self.new_home(inst)?) } else { None };
        let mut leaves = Vals::new();
        for parts in parts.chunk_by(|a, b| a.piece.leaf_offset == b.piece.leaf_offset) {
            let leaf = self.join_leaf(parts, &carriers[..parts.len()])?;
            carriers = &carriers[parts.len()..];
            match place {
                Some(place) => {
                    self.write_typed(leaf, parts[0].piece.leaf_type, place, parts[0].piece.leaf_offset.into())
                }
                None => leaves.push(leaf),
            }
        }
        if place.is_none() {
            self.define_leaves(inst, &leaves);
        }
        Ok(())
    }
}

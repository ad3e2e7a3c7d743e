//! Cuts values into the parts that a calling convention passes, and joins such parts again.
//!
//! Each part travels as a value of a legal type, its *carrier*, whose low bytes are the part's. The carrier of an
//! indirect part is its address.

use limpid_ir::{Inst, Type, Value};
use limpid_lowering::abi::{Extension, Part, PartKind, Location};
use limpid_target::Error;
use smallvec::SmallVec;

use super::{Builder, Result};
use crate::{MemRef, Op, Val, Vals, Vt};

pub(super) type Carriers = SmallVec<[Val; 8]>;

impl Builder<'_> {
    /// The type of exactly a part's bits.
    fn piece_type(&self, part: &Part) -> Result<Vt> {
        let element = || self.vt(part.piece.leaf_type).map(Vt::element);
        Ok(match part.piece.kind {
            PartKind::Int => Vt::int(part.piece.bits.into()),
            PartKind::Float | PartKind::X87 => element()?,
            PartKind::Vector => element()?.vector(part.piece.lanes.into()),
        })
    }

    #[inline]
    pub(super) fn carrier_type(&self, part: &Part) -> Result<Vt> {
        if part.is_indirect {
            return Ok(Vt::PTR);
        }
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
        let lane = || Vt::int(u32::from(part.piece.size) * 8 / piece.lanes());
        Ok(if part.piece.has_promoted_lanes() { piece.with_element(lane()) } else { piece })
    }

    fn vector_register_type(&self, part: &Part) -> Result<Vt> {
        let piece = self.travelling_type(part)?;
        let wide =
            |element: Vt, bytes: u32| element.vector(piece.bytes().next_power_of_two().max(bytes) / element.bytes());
        let candidates = match part.location {
            // A slot may be smaller than any register that would do.
            Location::Stack(_) if piece.bytes() <= 8 && !self.legal_types.contains(piece) => {
                [Vt::int(piece.bytes().next_power_of_two() * 8); 4]
            }
            Location::X87(_) => [Vt::F80; 4],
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

    /// A part of a leaf, in its own type `piece`.
    fn extract_piece(&mut self, leaf: Val, part: &Part, piece: Vt) -> Val {
        if piece.is_vector() {
            return self.dag.extract_subvector(leaf, part.piece.first_lane, piece.lanes());
        }
        let is_lane = self.dag.vt(leaf).is_vector();
        let scalar = if is_lane { self.dag.extract_lane(leaf, part.piece.first_lane) } else { leaf };
        let vt = self.dag.vt(scalar);
        if vt == piece {
            return scalar;
        }
        let bits = self.dag.bitcast(scalar, vt.to_int());
        let shifted = self.dag.binary_imm(Op::SRL, bits, part.piece.first_bit.into());
        self.dag.anyext_or_trunc(shifted, piece)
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
        if vt == carrier && part.piece.is_image && u32::from(part.piece.size) == vt.bytes() {
            return Ok(leaf);
        }
        if part.piece.size == 0 {
            return Ok(self.dag.undef(carrier));
        }
        let piece = self.piece_type(part)?;
        let mut value = self.extract_piece(leaf, part, piece);
        if part.piece.has_promoted_lanes() {
            value = self.dag.anyext_or_trunc(value, self.travelling_type(part)?);
        }
        Ok(match (part.location, part.extension) {
            _ if part.is_indirect => {
                let size = u64::from(part.piece.register_size);
                let (address, mem) = self.temporary(size, size)?;
                self.write(value, address, mem.part(self.dag.vt(value), 0));
                address
            }
            (Location::X87(_), _) if piece != Vt::F80 => self.dag.node(Op::FP_EXTEND, carrier, &[value]),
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
        if part.is_indirect {
            let copy = self.read(carrier, MemRef::new(self.travelling_type(part)?, 1));
            return Ok(if part.piece.is_image { copy } else { self.dag.anyext_or_trunc(copy, piece) });
        }
        if vt == piece {
            return Ok(carrier);
        }
        if matches!(part.location, Location::X87(_)) {
            return Ok(self.dag.node(Op::FP_ROUND, piece, &[carrier]));
        }
        if part.piece.has_promoted_lanes() {
            let wide = self.reinterpret(carrier, self.travelling_type(part)?);
            return Ok(self.dag.anyext_or_trunc(wide, piece));
        }
        // A carrier wider than the convention's extension has more bits than were promised.
        let is_promised = matches!(part.extension, Extension::Zero | Extension::Sign);
        if is_promised && self.optimize && vt.bytes() == u32::from(part.extended_size) {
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
        let mut previous = None;
        for (part, &carrier) in parts.iter().zip(carriers).filter(|(part, _)| part.piece.size != 0) {
            // Some conventions pass the same bits twice.
            let start = (part.piece.first_lane, part.piece.first_bit);
            if previous.replace(start) != Some(start) {
                pieces.push(self.unpack(carrier, part)?);
            }
        }
        let first = self.dag.vt(pieces[0]);
        if first == vt {
            return Ok(pieces[0]);
        }
        if first.is_vector() {
            // The last run of lanes may be shorter.
            let runs: Carriers = pieces.iter().map(|&piece| self.dag.resize_vector(piece, first.lanes())).collect();
            let joined = self.dag.concat(&runs);
            return Ok(self.dag.resize_vector(joined, vt.lanes()));
        }
        let words = pieces.len() / vt.lanes() as usize;
        let lanes: Carriers = pieces.chunks(words).map(|words| self.join_words(words, vt.element())).collect();
        Ok(if vt.is_vector() { self.dag.node(Op::BUILD_VECTOR, vt, &lanes) } else { lanes[0] })
    }

    /// A scalar from its words, lowest first.
    fn join_words(&mut self, words: &[Val], vt: Vt) -> Val {
        match *words {
            [only] => only,
            [_, _] if vt == Vt::I128 => self.dag.node(Op::BUILD_PAIR, vt, words),
            _ => {
                let mut bits = self.dag.zext_or_trunc(words[0], vt);
                for (&word, index) in words[1..].iter().zip(1..) {
                    let wide = self.dag.zext_or_trunc(word, vt);
                    let shifted = self.dag.binary_imm(Op::SHL, wide, index * 64);
                    bits = self.dag.binary(Op::OR, bits, shifted);
                }
                bits
            }
        }
    }

    /// Defines `inst` from the carriers of its parts.
    pub(super) fn define_from_parts(&mut self, inst: Inst, parts: &[Part], mut carriers: &[Val]) -> Result<()> {
        let ty = self.function[inst].ty;
        if let [only] = *carriers
            && !self.is_aggregate(ty)
            && ty != Type::I1
            && !parts[0].is_indirect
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

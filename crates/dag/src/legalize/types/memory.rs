//! Loads, stores and other nodes with a chain. No access touches a byte beyond the value's own.

use smallvec::{SmallVec, smallvec};

use super::Types;
use crate::legalize::expand;
use crate::legalize::shape::{CHUNK_BITS, Shape, register_shape};
use crate::{Extension, MemRef, NodeId, Op, Val, Vals, Vt};

/// Where a load or store goes, and the chains of the accesses that it has been cut into.
struct Access {
    chain: Val,
    address: Val,
    mem: MemRef,
    done: Vec<Val>,
}

/// The offsets and sizes of the largest power-of-two pieces that make up `bytes`, which is at most 8.
fn pieces(bytes: u32) -> impl Iterator<Item = (u32, u32)> {
    [8, 4, 2, 1].into_iter().filter(move |size| bytes & size != 0).map(move |size| (bytes & !(2 * size - 1), size))
}

impl Types<'_> {
    pub(super) fn effect(&mut self, node: NodeId) -> Option<Vals> {
        let op = self.dag[node].op;
        let vt = self.dag[node].vt;
        let operands = Vals::from_slice(self.dag.operands(node));
        let access =
            |types: &Self, address| Access { chain: operands[0], address, mem: *types.dag.mem(node), done: Vec::new() };
        match op {
            Op::LOAD if self.dag.mem(node).vt == vt => {
                let mut access = access(self, operands[1]);
                let value = self.load(&mut access, vt);
                Some(smallvec![value, self.dag.token_factor(&access.done)])
            }
            Op::STORE if self.dag.mem(node).vt == self.dag.vt(operands[1]) => {
                let mut access = access(self, operands[2]);
                self.store(&mut access, operands[1]);
                Some(smallvec![self.dag.token_factor(&access.done)])
            }
            _ if (Op::LOAD..=Op::COMPRESS_STORE).contains(&op) => {
                self.masked_by_parts(node).or_else(|| expand::node(self.dag, self.target, node))
            }
            Op::PIN => {
                let mut chain = operands[0];
                let mut parts = self.parts(operands[1]);
                for part in &mut parts {
                    (*part, chain) = self.dag.pair(op, [self.dag.vt(*part), Vt::CHAIN], &[chain, *part]);
                }
                Some(smallvec![self.join(vt, &parts), chain])
            }
            Op::BRCOND => {
                let condition = self.boolean(operands[1]);
                Some(smallvec![self.dag.copy_node(node, &[vt], &[operands[0], condition]).value()])
            }
            Op::CALLSEQ_START => {
                let parts: Vals = operands.iter().flat_map(|&operand| self.parts(operand)).collect();
                Some(smallvec![self.dag.copy_node(node, &[vt], &parts).value()])
            }
            // An atomic access takes its width from its memory reference, whatever the registers' width.
            _ if op.is_generic() && matches!(self.shape(self.illegal_type(node)), Shape::Promoted(_)) => {
                let narrow: SmallVec<[Vt; 4]> = self.dag.types(node).into();
                let types: SmallVec<[Vt; 4]> = narrow.iter().map(|&vt| register_shape(self.target, vt).0).collect();
                let parts: Vals = operands.iter().map(|&operand| self.parts(operand)[0]).collect();
                let copy = self.dag.copy_node(node, &types, &parts);
                Some(narrow.iter().enumerate().map(|(number, &vt)| self.join(vt, &[copy.result(number)])).collect())
            }
            _ => self.lower(node),
        }
    }

    fn load_piece(&mut self, access: &mut Access, extension: Extension, vt: Vt, memory: Vt, offset: u32) -> Val {
        let address = self.dag.offset_address(access.address, offset.into());
        let value =
            self.dag.extending_load(extension, vt, access.chain, address, access.mem.part(memory, offset.into()));
        access.done.push(self.dag.chain_of(value));
        value
    }

    fn store_piece(&mut self, access: &mut Access, value: Val, memory: Vt, offset: u32) {
        let address = self.dag.offset_address(access.address, offset.into());
        access.done.push(self.dag.store(access.chain, value, address, access.mem.part(memory, offset.into())));
    }

    fn load(&mut self, access: &mut Access, vt: Vt) -> Val {
        let (part, count) = register_shape(self.target, vt);
        if vt.is_vector() && !self.fills_lanes(vt) {
            let bits = self.load_piece(access, Extension::None, Vt::int(vt.bits()), Vt::int(vt.bits()), 0);
            return self.dag.bitcast(bits, vt);
        }
        let parts: Vals = (0..count)
            .map(|index| index * part.bytes())
            .map(|offset| self.load_part(access, part, offset, part.bytes().min(vt.bytes() - offset)))
            .collect();
        self.join(vt, &parts)
    }

    /// Loads the low `bytes` of a register.
    fn load_part(&mut self, access: &mut Access, part: Vt, offset: u32, bytes: u32) -> Val {
        const CHUNK: u32 = CHUNK_BITS / 8;
        if bytes == part.bytes() {
            return self.load_piece(access, Extension::None, part, part, offset);
        }
        if bytes > CHUNK || part.bytes() > CHUNK {
            let low = self.load_part(access, part.half(), offset, bytes.min(CHUNK));
            let high = match bytes {
                ..=CHUNK => self.dag.undef(part.half()),
                _ => self.load_part(access, part.half(), offset + CHUNK, bytes - CHUNK),
            };
            return self.dag.concat(&[low, high]);
        }
        if part.is_vector() {
            let bits = self.load_piece(access, Extension::None, Vt::int(bytes * 8), Vt::int(bytes * 8), offset);
            let limbs = self.limbs_of(bits);
            return self.chunk_of_limbs(&limbs, bytes * 8, part);
        }
        let mut value = self.dag.zero(part);
        for (start, size) in pieces(bytes) {
            let extension = if start + size == bytes { Extension::Any } else { Extension::Zero };
            let piece = self.load_piece(access, extension, part, Vt::int(size * 8), offset + start);
            let piece = self.dag.binary_imm(Op::SHL, piece, u64::from(start) * 8);
            value = self.dag.binary(Op::OR, value, piece);
        }
        value
    }

    fn store(&mut self, access: &mut Access, value: Val) {
        let vt = self.dag.vt(value);
        if vt.is_vector() && !self.fills_lanes(vt) || !vt.bits().is_multiple_of(8) {
            let bits = self.dag.bitcast(value, Vt::int(vt.bits()));
            let bytes = self.dag.zext_or_trunc(bits, Vt::int(vt.bytes() * 8));
            return self.store_piece(access, bytes, self.dag.vt(bytes), 0);
        }
        for (index, part) in (0..).zip(self.parts(value)) {
            let size = self.dag.vt(part).bytes();
            self.store_part(access, part, index * size, size.min(vt.bytes() - index * size));
        }
    }

    fn store_part(&mut self, access: &mut Access, part: Val, offset: u32, bytes: u32) {
        const CHUNK: u32 = CHUNK_BITS / 8;
        let vt = self.dag.vt(part);
        if bytes == vt.bytes() {
            self.store_piece(access, part, vt, offset);
        } else if vt.bytes() > CHUNK {
            for (start, chunk) in (0..bytes).step_by(CHUNK as usize).zip(self.chunks(&[part])) {
                self.store_part(access, chunk, offset + start, CHUNK.min(bytes - start));
            }
        } else if vt.is_vector() {
            for (start, size) in pieces(bytes) {
                let lanes = self.dag.bitcast(part, Vt::int(size * 8).vector(CHUNK / size));
                let piece = self.dag.extract_lane(lanes, start / size);
                self.store_piece(access, piece, Vt::int(size * 8), offset + start);
            }
        } else {
            for (start, size) in pieces(bytes) {
                let piece = self.dag.binary_imm(Op::SRL, part, u64::from(start) * 8);
                self.store_piece(access, piece, Vt::int(size * 8), offset + start);
            }
        }
    }

    /// A masked load or store of each part, if the target has them.
    fn masked_by_parts(&mut self, node: NodeId) -> Option<Vals> {
        let op = self.dag[node].op;
        let order = match op {
            Op::MLOAD => [0, 3, 1, 2],
            Op::MSTORE => [0, 1, 2, 3],
            _ => return None,
        };
        let [chain, value, address, mask] = order.map(|index| self.dag.operand(node, index));
        let vt = self.dag.vt(value);
        let mem = *self.dag.mem(node);
        let part = register_shape(self.target, vt).0;
        if !self.fills_lanes(vt) || !self.target.is_legal_or_custom(op, part) {
            return None;
        }
        let mut parts = self.parts(value);
        let mut chains = Vec::new();
        for ((index, value), mask) in (0..).zip(&mut parts).zip(self.mask_parts(mask, part.element_bits())) {
            let zero = self.dag.zero(part.to_int());
            let lanes = part.lanes() as i32;
            let own = (vt.lanes() - index * part.lanes()) as i32;
            let in_range: Vec<_> = (0..lanes).map(|lane| if lane < own { lane } else { lane + lanes }).collect();
            let mask = self.dag.shuffle(mask, zero, &in_range);
            let offset = index * part.bytes();
            let address = self.dag.offset_address(address, offset.into());
            let mem = mem.part(part, offset.into());
            let access = match op {
                Op::MLOAD => self.dag.memory_node(op, &[part, Vt::CHAIN], &[chain, address, mask, *value], mem, 0),
                _ => self.dag.memory_node(op, &[Vt::CHAIN], &[chain, *value, address, mask], mem, 0),
            };
            *value = access.value();
            chains.push(self.dag.chain_of(access));
        }
        let chain = self.dag.token_factor(&chains);
        Some(if op == Op::MLOAD { smallvec![self.join(vt, &parts), chain] } else { smallvec![chain] })
    }
}

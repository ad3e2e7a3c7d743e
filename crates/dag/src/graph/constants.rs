//! Making and reading constants, symbols and shuffle masks.

use smallvec::SmallVec;

use super::{Dag, NodeFlags, NodeId, Op, Val, Vt, low_bits, sign_extend};

/// How far back a pool is searched for an equal entry.
const POOL_WINDOW: usize = 256;

/// Where `entry` is in `pool`, appended unless it is among the latest.
fn place_in<T: Copy + PartialEq>(pool: &mut Vec<T>, entry: &[T]) -> u64 {
    let from = pool.len().saturating_sub(POOL_WINDOW);
    let found = pool[from..].windows(entry.len().max(1)).position(|window| window == entry);
    found.map(|offset| from + offset).unwrap_or_else(|| {
        pool.extend_from_slice(entry);
        pool.len() - entry.len()
    }) as u64
}

impl Dag {
    /// A node without operands.
    #[inline(never)]
    pub fn leaf(&mut self, op: Op, vt: Vt, data: u64, aux: u32) -> Val {
        self.intern(op, &[vt], &[], data, aux, NodeFlags::empty()).value()
    }

    pub fn undef(&mut self, vt: Vt) -> Val {
        self.leaf(Op::UNDEF, vt, 0, 0)
    }

    /// `value`, truncated or zero-extended, as the bits of a scalar of any type or of each lane of a vector.
    #[inline]
    pub fn constant(&mut self, vt: Vt, value: u64) -> Val {
        if vt.is_small_int() {
            self.leaf(Op::CONSTANT, vt, value & vt.mask(), 0)
        } else {
            self.wide_constant(vt, &[value])
        }
    }

    /// As [`Dag::constant`], but sign-extended.
    pub fn signed_constant(&mut self, vt: Vt, value: i64) -> Val {
        if vt.element_bits() <= 64 || value >= 0 {
            return self.constant(vt, value as u64);
        }
        let mut limbs: SmallVec<[u64; 4]> = SmallVec::from_elem(!0, vt.element_bits().div_ceil(64) as usize);
        limbs[0] = value as u64;
        self.wide_constant(vt, &limbs)
    }

    pub fn zero(&mut self, vt: Vt) -> Val {
        self.constant(vt, 0)
    }

    pub fn all_ones(&mut self, vt: Vt) -> Val {
        self.signed_constant(vt, -1)
    }

    /// The constant whose elements have exactly the bits in `range` set.
    pub fn bit_range_constant(&mut self, vt: Vt, range: std::ops::Range<u32>) -> Val {
        let below = |end: u32, limb: u32| low_bits(end.saturating_sub(limb * 64));
        let limbs: SmallVec<[u64; 4]> =
            (0..range.end.div_ceil(64)).map(|limb| below(range.end, limb) & !below(range.start, limb)).collect();
        self.wide_constant(vt, &limbs)
    }

    /// As [`Dag::constant`], from little-endian limbs.
    pub fn wide_constant(&mut self, vt: Vt, limbs: &[u64]) -> Val {
        if vt.is_vector() {
            let element = self.wide_constant(vt.element(), limbs);
            return self.splat(vt, element);
        }
        let bits = vt.bits();
        let limb = |index: u32| limbs.get(index as usize).map_or(0, |limb| limb & low_bits(bits - index * 64));
        if bits <= 64 {
            return self.leaf(if vt.is_int() { Op::CONSTANT } else { Op::CONSTANT_FP }, vt, limb(0), 0);
        }
        let exact: SmallVec<[u64; 4]> = (0..bits.div_ceil(64)).map(limb).collect();
        let start = place_in(&mut self.limbs, &exact);
        self.leaf(if vt.is_int() { Op::WIDE_CONSTANT } else { Op::CONSTANT_FP }, vt, start, 0)
    }

    /// A float, or a vector of equal floats, from its bits.
    pub fn float_from_bits(&mut self, vt: Vt, bits: u128) -> Val {
        self.wide_constant(vt, &[bits as u64, (bits >> 64) as u64])
    }

    /// `value`, rounded to nearest in the format of `vt`'s elements.
    pub fn float(&mut self, vt: Vt, value: f64) -> Val {
        use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
        use rustc_apfloat::{Float, FloatConvert};
        fn convert<T: Float>(value: f64) -> u128
        where
            Double: FloatConvert<T>,
        {
            Double::from_bits(value.to_bits().into()).convert(&mut false).value.to_bits()
        }
        let bits = match vt.element() {
            Vt::F16 => convert::<Half>(value),
            Vt::BF16 => convert::<BFloat>(value),
            Vt::F32 => convert::<Single>(value),
            Vt::F80 => convert::<X87DoubleExtended>(value),
            Vt::F128 => convert::<Quad>(value),
            _ => value.to_bits().into(),
        };
        self.float_from_bits(vt, bits)
    }

    pub fn target_constant(&mut self, vt: Vt, value: u64) -> Val {
        self.leaf(Op::TARGET_CONSTANT, vt, value & vt.mask(), 0)
    }

    /// The bits of a `CONSTANT`, `WIDE_CONSTANT` or `CONSTANT_FP`, lowest limb first.
    pub fn limbs(&self, node: impl Into<NodeId>) -> &[u64] {
        let node = &self[node.into()];
        match node.vt.bits().div_ceil(64) as usize {
            1 => std::slice::from_ref(&node.data),
            count => &self.limbs[node.data as usize..][..count],
        }
    }

    /// The bits of a `CONSTANT_FP`.
    pub fn float_bits(&self, node: impl Into<NodeId>) -> u128 {
        self.limbs(node).iter().rev().fold(0, |bits, &limb| bits << 64 | u128::from(limb))
    }

    /// The zero-extended value of a `CONSTANT`.
    #[inline]
    pub fn as_constant(&self, value: Val) -> Option<u64> {
        let node = &self[value];
        (node.op == Op::CONSTANT).then_some(node.data)
    }

    /// The sign-extended value of a `CONSTANT`.
    #[inline]
    pub fn as_signed(&self, value: Val) -> Option<i64> {
        let node = &self[value];
        (node.op == Op::CONSTANT).then(|| sign_extend(node.data, node.vt.bits()))
    }

    /// The scalar that every defined lane of a `BUILD_VECTOR` holds.
    pub fn splat_value(&self, value: Val) -> Option<Val> {
        if self.op(value) != Op::BUILD_VECTOR {
            return None;
        }
        let mut lanes = self.operands(value).iter().copied().filter(|&lane| !self.is_undef(lane));
        let first = lanes.next()?;
        lanes.all(|lane| lane == first).then_some(first)
    }

    /// Whether `value` is a `BUILD_VECTOR` with an undefined lane. As a splat it may be replaced, but not reused: its
    /// register holds anything there.
    pub fn has_undefined_lanes(&self, value: Val) -> bool {
        self.op(value) == Op::BUILD_VECTOR && self.operands(value).iter().any(|&lane| self.is_undef(lane))
    }

    /// The value of a `CONSTANT`, or of every defined lane of an integer vector with lanes of at most 64 bits.
    #[inline]
    pub fn as_splat_constant(&self, value: Val) -> Option<u64> {
        let node = &self[value];
        match node.op {
            Op::CONSTANT => Some(node.data),
            Op::BUILD_VECTOR => Some(self.as_constant(self.splat_value(value)?)? & node.vt.mask()),
            _ => None,
        }
    }

    #[inline]
    pub fn is_undef(&self, value: Val) -> bool {
        self.op(value) == Op::UNDEF
    }

    /// Whether `value` is a scalar constant, or a vector of constant and undefined lanes.
    #[inline]
    pub fn is_constant(&self, value: Val) -> bool {
        let is_scalar = |op| matches!(op, Op::CONSTANT | Op::WIDE_CONSTANT | Op::CONSTANT_FP);
        match self.op(value) {
            Op::BUILD_VECTOR => {
                self.operands(value).iter().all(|&lane| is_scalar(self.op(lane)) || self.is_undef(lane))
            }
            op => is_scalar(op),
        }
    }

    /// Whether `value` is a constant of any type with no bit set.
    pub fn is_zero(&self, value: Val) -> bool {
        let value = self.peek_bitcasts(value);
        let scalar = self.splat_value(value).unwrap_or(value);
        matches!(self.op(scalar), Op::CONSTANT | Op::WIDE_CONSTANT | Op::CONSTANT_FP)
            && self.limbs(scalar).iter().all(|&limb| limb == 0)
    }

    /// Whether `value` is an integer constant, with elements of at most 64 bits, that has every bit set.
    pub fn is_all_ones(&self, value: Val) -> bool {
        let value = self.peek_bitcasts(value);
        self.as_splat_constant(value) == Some(self.vt(value).mask())
    }

    pub fn peek_bitcasts(&self, mut value: Val) -> Val {
        while self.op(value) == Op::BITCAST {
            value = self.operand(value, 0);
        }
        value
    }

    pub fn global_address(&mut self, global: u32, offset: i64) -> Val {
        self.leaf(Op::GLOBAL_ADDRESS, Vt::PTR, offset as u64, global)
    }

    pub fn external_symbol(&mut self, name: impl Into<std::borrow::Cow<'static, str>>) -> Val {
        let name = name.into();
        let index = self.symbols.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.symbols.push(name);
            self.symbols.len() - 1
        });
        self.leaf(Op::EXTERNAL_SYMBOL, Vt::PTR, 0, index as u32)
    }

    pub fn symbol_name(&self, node: impl Into<NodeId>) -> std::borrow::Cow<'static, str> {
        self.symbols[self[node.into()].aux as usize].clone()
    }

    /// The address of a read-only copy of `bytes`.
    pub fn constant_pool(&mut self, bytes: &[u8], align: u32) -> Val {
        let start = place_in(&mut self.bytes, bytes);
        self.leaf(Op::CONSTANT_POOL, Vt::PTR, start | (bytes.len() as u64) << 32, align)
    }

    /// The bytes and alignment of a `CONSTANT_POOL`.
    pub fn pool_entry(&self, node: impl Into<NodeId>) -> (&[u8], u32) {
        let node = &self[node.into()];
        (&self.bytes[node.data as u32 as usize..][..(node.data >> 32) as usize], node.aux)
    }

    /// For each lane of a `VECTOR_SHUFFLE`, the lane of the two operands that it takes, or -1 for any value.
    pub fn shuffle_mask(&self, node: impl Into<NodeId>) -> &[i32] {
        let node = &self[node.into()];
        &self.masks[node.data as usize..][..node.vt.lanes() as usize]
    }

    /// Shuffles two vectors of one type. In the node, an unused operand is the second, and is `UNDEF`.
    pub fn shuffle(&mut self, mut a: Val, mut b: Val, mask: &[i32]) -> Val {
        let vt = self.vt(a);
        let lanes = vt.lanes() as i32;
        debug_assert!(mask.len() == lanes as usize && self.vt(b) == vt);
        let tidy = |&lane: &i32| match lane {
            _ if lane < 0 || self.is_undef(if lane < lanes { a } else { b }) => -1,
            _ if a == b => lane % lanes,
            _ => lane,
        };
        let mut mask: SmallVec<[i32; 32]> = mask.iter().map(tidy).collect();
        if !mask.iter().any(|lane| (0..lanes).contains(lane)) {
            mask.iter_mut().filter(|lane| **lane >= 0).for_each(|lane| *lane -= lanes);
            a = b;
        }
        if mask.iter().all(|&lane| lane < 0) {
            return self.undef(vt);
        }
        if mask.iter().zip(0..).all(|(&lane, index)| lane < 0 || lane == index) {
            return a;
        }
        if mask.iter().all(|&lane| lane < lanes) {
            b = self.undef(vt);
        }
        let start = place_in(&mut self.masks, &mask);
        self.intern(Op::VECTOR_SHUFFLE, &[vt], &[a, b], start, 0, NodeFlags::empty()).value()
    }
}

//! Value types: any integer width, the six float formats, fixed vectors of those, chains and flags.
//!
//! A pointer is `i64`. Types that some target may have registers for have a dense [`Vt::simple_index`], so that
//! tables can be indexed by type and a set of types is two words.

use std::fmt;

/// What a type, or each lane of it, is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Int,
    Half,
    BFloat,
    Float,
    Double,
    /// The 80-bit float.
    Extended,
    Quad,
    Chain,
    Flags,
}

/// The type of one result of a node.
///
/// Bits 0-3 are the element's class. A scalar has its width above bit 4; a vector sets bit 4, and has the element's
/// width in bits 5-16 and the lane count above.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Vt(u32);

const VECTOR: u32 = 16;
const ODD_INT: u32 = 0;
const LAST_INT: u32 = 6;
const LAST_FLOAT: u32 = 12;

impl Vt {
    pub const MAX_LANES: u32 = (1 << 15) - 1;
    pub const MAX_LANE_BITS: u32 = (1 << 12) - 1;
    /// One more than the largest [`Vt::simple_index`].
    pub const SIMPLE_COUNT: usize = 128;

    pub const I1: Vt = Vt::int(1);
    pub const I8: Vt = Vt::int(8);
    pub const I16: Vt = Vt::int(16);
    pub const I32: Vt = Vt::int(32);
    pub const I64: Vt = Vt::int(64);
    pub const I128: Vt = Vt::int(128);
    pub const PTR: Vt = Vt::I64;
    pub const F16: Vt = Vt::scalar(7, 16);
    pub const BF16: Vt = Vt::scalar(8, 16);
    pub const F32: Vt = Vt::scalar(9, 32);
    pub const F64: Vt = Vt::scalar(10, 64);
    pub const F80: Vt = Vt::scalar(11, 80);
    pub const F128: Vt = Vt::scalar(12, 128);
    /// Orders side effects; holds no value.
    pub const CHAIN: Vt = Vt::scalar(13, 0);
    /// The target's condition flags.
    pub const FLAGS: Vt = Vt::scalar(14, 0);

    pub const V8I8: Vt = Vt::I8.vector(8);
    pub const V4I16: Vt = Vt::I16.vector(4);
    pub const V2I32: Vt = Vt::I32.vector(2);
    pub const V1I64: Vt = Vt::I64.vector(1);
    pub const V2F32: Vt = Vt::F32.vector(2);
    pub const V16I8: Vt = Vt::I8.vector(16);
    pub const V8I16: Vt = Vt::I16.vector(8);
    pub const V4I32: Vt = Vt::I32.vector(4);
    pub const V2I64: Vt = Vt::I64.vector(2);
    pub const V4F32: Vt = Vt::F32.vector(4);
    pub const V2F64: Vt = Vt::F64.vector(2);
    pub const V32I8: Vt = Vt::I8.vector(32);
    pub const V16I16: Vt = Vt::I16.vector(16);
    pub const V8I32: Vt = Vt::I32.vector(8);
    pub const V4I64: Vt = Vt::I64.vector(4);
    pub const V8F32: Vt = Vt::F32.vector(8);
    pub const V4F64: Vt = Vt::F64.vector(4);

    const fn scalar(class: u32, bits: u32) -> Vt {
        Vt(class | bits << 5)
    }

    #[inline]
    pub const fn int(bits: u32) -> Vt {
        let class = match bits {
            1 => 1,
            8 => 2,
            16 => 3,
            32 => 4,
            64 => 5,
            128 => 6,
            _ => ODD_INT,
        };
        Vt::scalar(class, bits)
    }

    /// A vector of `lanes` elements of this type's element.
    #[inline]
    pub const fn vector(self, lanes: u32) -> Vt {
        debug_assert!(lanes <= Vt::MAX_LANES && self.element_bits() <= Vt::MAX_LANE_BITS);
        Vt(self.element().0 | VECTOR | lanes << 17)
    }

    #[inline]
    const fn class(self) -> u32 {
        self.0 & 15
    }

    pub const fn kind(self) -> Kind {
        match self.class() {
            0..=LAST_INT => Kind::Int,
            7 => Kind::Half,
            8 => Kind::BFloat,
            9 => Kind::Float,
            10 => Kind::Double,
            11 => Kind::Extended,
            12 => Kind::Quad,
            13 => Kind::Chain,
            _ => Kind::Flags,
        }
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self.0 & VECTOR != 0
    }

    /// An integer or a vector of integers.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.class() <= LAST_INT
    }

    #[inline]
    pub const fn is_scalar_int(self) -> bool {
        self.0 & 31 <= LAST_INT
    }

    /// A scalar integer whose constants fit a `u64`.
    #[inline]
    pub const fn is_small_int(self) -> bool {
        self.is_scalar_int() && self.0 >> 5 <= 64
    }

    /// A float or a vector of floats.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.class() > LAST_INT && self.class() <= LAST_FLOAT
    }

    /// Neither a chain nor flags.
    #[inline]
    pub const fn is_data(self) -> bool {
        self.class() <= LAST_FLOAT
    }

    /// The type of a lane; a scalar is its own element.
    #[inline]
    pub const fn element(self) -> Vt {
        if self.is_vector() { Vt(self.0 & ((1 << 17) - 1) & !VECTOR) } else { self }
    }

    /// The lane count; 1 for a scalar.
    #[inline]
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { self.0 >> 17 } else { 1 }
    }

    #[inline]
    pub const fn element_bits(self) -> u32 {
        self.element().0 >> 5
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        self.element_bits() * self.lanes()
    }

    /// The bytes that a store of this type writes.
    #[inline]
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The same shape with another element.
    #[inline]
    pub const fn with_element(self, element: Vt) -> Vt {
        if self.is_vector() { element.vector(self.lanes()) } else { element }
    }

    /// The same shape with integer elements of the same width.
    pub const fn to_int(self) -> Vt {
        self.with_element(Vt::int(self.element_bits()))
    }

    /// Half the lanes of a vector, or half the bits of an integer.
    pub const fn half(self) -> Vt {
        if self.is_vector() { self.vector(self.lanes() / 2) } else { Vt::int(self.bits() / 2) }
    }

    /// The bits of an element, up to 64 of them.
    #[inline]
    pub const fn mask(self) -> u64 {
        low_bits(self.element_bits())
    }

    /// An index below [`Vt::SIMPLE_COUNT`] that is unique to each usual scalar and to its vectors of 1, 2, 4 … 64
    /// lanes. Every other type gets an index below 8, which no legal type has.
    #[inline]
    pub const fn simple_index(self) -> usize {
        let row = self.class() as usize * 8;
        if !self.is_vector() {
            return row;
        }
        let lanes = self.lanes();
        if lanes.is_power_of_two() && lanes <= 64 { row + 1 + lanes.trailing_zeros() as usize } else { 1 }
    }

    pub const fn raw(self) -> u32 {
        self.0
    }

    /// The inverse of [`Vt::raw`].
    pub const fn from_raw(raw: u32) -> Vt {
        Vt(raw)
    }
}

/// A mask of the low `count` bits, all of them from 64 up.
#[inline]
pub const fn low_bits(count: u32) -> u64 {
    if count >= 64 { !0 } else { (1 << count) - 1 }
}

/// Reads the low `bits` bits (1 to 64) of `value` as a signed number.
#[inline]
pub const fn sign_extend(value: u64, bits: u32) -> i64 {
    ((value << (64 - bits)) as i64) >> (64 - bits)
}

/// A set of types, by [`Vt::simple_index`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct VtSet([u64; 2]);

impl VtSet {
    pub const EMPTY: VtSet = VtSet([0; 2]);
    /// The two types that hold no data, and are legal on every target.
    pub const NON_DATA: VtSet = VtSet::of(&[Vt::CHAIN, Vt::FLAGS]);
    const SCALARS: u64 = 0x0101_0101_0101_0101;

    pub const fn of(types: &[Vt]) -> VtSet {
        let mut set = VtSet::EMPTY;
        let mut index = 0;
        while index < types.len() {
            set.insert(types[index]);
            index += 1;
        }
        set
    }

    #[inline]
    pub const fn insert(&mut self, vt: Vt) {
        let index = vt.simple_index();
        self.0[index / 64 % 2] |= 1 << (index % 64);
    }

    #[inline]
    pub const fn contains(&self, vt: Vt) -> bool {
        let index = vt.simple_index();
        self.0[index / 64 % 2] >> (index % 64) & 1 != 0
    }

    pub const fn union(self, other: VtSet) -> VtSet {
        VtSet([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    pub const fn is_subset_of(self, other: VtSet) -> bool {
        self.0[0] & !other.0[0] | self.0[1] & !other.0[1] == 0
    }

    pub const fn has_vectors(self) -> bool {
        (self.0[0] | self.0[1]) & !VtSet::SCALARS != 0
    }
}

impl fmt::Display for Vt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            write!(f, "v{}", self.lanes())?;
        }
        match self.kind() {
            Kind::Int => write!(f, "i{}", self.element_bits()),
            Kind::BFloat => f.write_str("bf16"),
            Kind::Chain => f.write_str("ch"),
            Kind::Flags => f.write_str("flags"),
            _ => write!(f, "f{}", self.element_bits()),
        }
    }
}

impl fmt::Debug for Vt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

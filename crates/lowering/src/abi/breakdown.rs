//! Which registers a vector is passed in: the steps of LLVM's `getVectorTypeBreakdown`, for a target to put in order.
//!
//! In each step, `sizes` is the bitwise or of the byte sizes of the target's vector registers, such as `16 | 32`.

/// What decides how a vector is passed.
#[derive(Clone, Copy, Debug)]
pub struct VectorShape {
    pub lanes: u32,
    pub lane_bits: u64,
    pub is_float: bool,
}

/// A vector's lanes go, in order, into as many registers of `size` bytes as they need.
#[derive(Clone, Copy, Debug)]
pub struct Breakdown {
    pub size: u8,
    /// The bytes that each lane takes there.
    pub lane_size: u8,
}

/// A target's rules for passing vectors.
pub trait VectorRules {
    /// `None` if each lane is passed as a scalar.
    fn break_down(&self, vector: VectorShape) -> Option<Breakdown>;
}

impl VectorShape {
    /// Whether vector registers have lanes of this width.
    pub fn has_legal_lanes(self) -> bool {
        matches!(self.lane_bits, 8 | 16 | 32 | 64)
    }

    /// `half` or `bfloat`.
    pub fn has_16_bit_floats(self) -> bool {
        self.is_float && self.lane_bits == 16
    }

    pub fn bytes(self) -> u64 {
        (u64::from(self.lanes) * self.lane_bits).div_ceil(8)
    }

    /// The lanes as they are, in registers of `size` bytes.
    pub fn in_registers_of(self, size: u64) -> Option<Breakdown> {
        self.has_legal_lanes().then_some(Breakdown { size: size as u8, lane_size: (self.lane_bits / 8) as u8 })
    }

    /// In one register, with unused lanes after it. An odd count of lanes grows only to the next power of two.
    pub fn widened(self, sizes: u64) -> Option<Breakdown> {
        let least = self.bytes().next_power_of_two();
        let fitting = if self.lanes.is_power_of_two() { sizes & !(least - 1) } else { sizes & least };
        self.in_registers_of(1u64.checked_shl(fitting.trailing_zeros())?)
    }

    /// In one register, which its integer lanes grow to fill.
    pub fn promoted(self, sizes: u64) -> Option<Breakdown> {
        if self.is_float || !self.lanes.is_power_of_two() {
            return None;
        }
        let size = |lane_size: u8| u64::from(lane_size) * u64::from(self.lanes);
        let fits = |&lane_size: &u8| u64::from(lane_size) * 8 > self.lane_bits && size(lane_size) & sizes != 0;
        let lane_size = [1, 2, 4, 8].into_iter().find(fits)?;
        Some(Breakdown { size: size(lane_size) as u8, lane_size })
    }

    /// Over several of the widest registers.
    pub fn split(self, sizes: u64) -> Option<Breakdown> {
        self.in_registers_of(1 << sizes.checked_ilog2()?).filter(|_| self.lanes.is_power_of_two())
    }
}

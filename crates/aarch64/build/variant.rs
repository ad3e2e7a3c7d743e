//! The sizes and shapes that one line of the table stands for.

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Integer,
    Float,
    Access,
    Vector,
    FloatVector,
}

pub struct Variant {
    family: Family,
    /// Bytes in the value, or in a lane.
    pub lane: u32,
    pub lanes: u32,
}

impl Variant {
    pub fn named(name: &str) -> Result<Variant, String> {
        let size = |letter: &str| match &*letter.to_lowercase() {
            "b" => Ok(1),
            "h" | "hf" => Ok(2),
            "w" | "s" | "f" => Ok(4),
            "x" | "d" | "df" => Ok(8),
            "q" => Ok(16),
            _ => Err(format!("unknown variant {name}")),
        };
        let letters = name.trim_start_matches(|c: char| c.is_ascii_digit());
        let (family, letters) = match letters {
            "hf" | "f" | "df" => (Family::FloatVector, letters),
            "W" | "X" => (Family::Integer, letters),
            "H" | "S" | "D" => (Family::Float, letters),
            _ => letters.strip_prefix('a').map_or((Family::Vector, letters), |rest| (Family::Access, rest)),
        };
        let lanes = name.trim_end_matches(char::is_alphabetic).parse().unwrap_or(0);
        Ok(Variant { family, lane: size(letters)?, lanes })
    }

    pub fn is_full(&self) -> bool {
        self.lane * self.lanes == 16
    }

    pub fn is_half_precision(&self) -> bool {
        matches!(self.family, Family::Float | Family::FloatVector) && self.lane == 2
    }

    /// The size of the general register that goes with it.
    pub fn register_size(&self) -> u32 {
        self.lane.max(4)
    }

    /// `text` with the variant's types in it.
    pub fn substitute(&self, text: &str) -> String {
        let (bits, log2) = (self.lane * 8, self.lane.ilog2() as usize);
        let own = match self.family {
            Family::Integer | Family::Access => ["B", "H", "W", "X"][log2].into(),
            Family::Float => ["B", "H", "S", "D"][log2].into(),
            Family::Vector => format!("v{}i{bits}", self.lanes),
            Family::FloatVector => format!("v{}f{bits}", self.lanes),
        };
        let (wide, paired) = (format!("v{}i{}", 8 / self.lane, bits * 2), format!("v{}i{}", self.lanes / 2, bits * 2));
        text.replace('%', &own).replace('^', &wide).replace('&', &paired).replace('#', &bits.to_string())
    }

    pub fn mnemonic_suffix(&self) -> &'static str {
        match (self.family, self.lane) {
            (Family::Access, 1) => "b",
            (Family::Access, 2) => "h",
            _ if self.is_full() => "2",
            _ => "",
        }
    }

    /// What it adds to an instruction's bits, given what follows their slash.
    pub fn bits(&self, mode: &str) -> Result<u32, String> {
        let (size, q, wide) = (self.lane.ilog2(), u32::from(self.is_full()) << 30, u32::from(self.lane == 8));
        Ok(match (mode, self.family) {
            ("", Family::Integer) => wide << 31,
            ("n", _) => wide << 31 | wide << 22,
            ("", Family::Float) => [0, 3, 0, 1][size as usize] << 22,
            ("", Family::Access) => size << 30,
            ("", Family::Vector) => q | size << 22,
            ("", Family::FloatVector) if self.lane == 2 => q | 0x58_0000,
            ("3", Family::FloatVector) if self.lane == 2 => q | (0x40_0000 - 0x20_C000),
            ("" | "3", Family::FloatVector) => q | wide << 22,
            ("s", _) => q | size << 22,
            ("q", _) => q,
            ("i", _) => q | self.lane << 19,
            ("l", _) => q | self.lane << 16,
            ("L", _) => self.lane << 16,
            ("m", _) => q | size << 10,
            ("e", _) => [0, 0x4000, 0x8000, 0x8400][size as usize],
            _ => return Err(format!("unknown suffix /{mode}")),
        })
    }
}

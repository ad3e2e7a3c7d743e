//! One instruction form, parsed from the columns of a line.

use limpid_rulegen::table::{Access, Attributes, Class};

use crate::kind::{Kind, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub kind: Kind,
    pub slot: Slot,
    pub read: bool,
    pub written: bool,
    pub early: bool,
    /// The upper lanes come from the destination.
    pub merges: bool,
    /// Stays an xmm register in the 256-bit twin.
    pub half: bool,
    /// This is the operand that `*` chooses for.
    pub either: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    pub vex: bool,
    pub l: bool,
    pub w: bool,
    pub w_if_vex: bool,
    pub prefixes: Vec<u8>,
    pub map: u8,
    pub opcode: Vec<u8>,
    pub digit: Option<u8>,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub name: String,
    pub intel: String,
    pub att: String,
    pub operands: Vec<Operand>,
    pub encoding: Option<Encoding>,
    pub class: String,
    pub attributes: Attributes,
    /// The operation's size in bits, if `%` gave one.
    pub size: u32,
    pub feature: String,
    pub intrinsic: Option<String>,
    pub vex_twin: Option<String>,
    pub wide_twin: Option<String>,
    /// The name of the memory form from the same line.
    pub memory_twin: Option<String>,
    /// Which written operand folds into which row.
    pub folds: Vec<(usize, String)>,
}

impl Row {
    pub fn parse(columns: &[&str], size: u32, memory: bool) -> Result<Row, String> {
        let [name, mnemonic, operands, encoding, class, attributes @ ..] = columns else {
            return Err("a line needs a name, a mnemonic, operands, an encoding and a class".into());
        };
        let (bits, immediate) = (size.to_string(), format!("i{}", size.min(32)));
        let name = name.replace("i%", &immediate).replace('%', &bits).replace('#', if size == 64 { "32" } else { "" });
        let (intel, att) = mnemonic.split_once('/').unwrap_or((mnemonic, mnemonic));
        let suffix = ["b", "w", "l", "q"][(size / 8).max(1).ilog2() as usize];
        let operands = operands.replace("i%", &immediate).replace('%', &bits);
        let operands = operands.split(',').filter(|&text| text != "-");
        let mut row = Row {
            name: name.replace('*', if memory { "m" } else { "r" }),
            intel: intel.replace('%', ""),
            att: att.replace('%', suffix),
            operands: operands
                .map(|text| operand(text, memory).ok_or(format!("bad operand {text}")))
                .collect::<Result<_, _>>()?,
            encoding: (*encoding != "-").then(|| parse_encoding(encoding, size)).transpose()?,
            class: class.to_string(),
            attributes: Attributes(attributes.iter().map(|attribute| attribute.replace('%', &bits)).collect()),
            size,
            feature: String::new(),
            intrinsic: None,
            vex_twin: None,
            wide_twin: None,
            memory_twin: (name.contains('*') && !memory).then(|| name.replace('*', "m")),
            folds: Vec::new(),
        };
        row.intrinsic = row.value("int").filter(|_| !memory).map(String::from);
        Ok(row)
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.has(attribute)
    }

    pub fn value<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        self.attributes.values(key).next()
    }

    pub fn memory(&self) -> Option<&Operand> {
        self.operands.iter().find(|operand| matches!(operand.kind, Kind::Mem(_) | Kind::Vsib { .. }))
    }
}

impl Operand {
    /// Whether the allocator chooses it.
    pub fn is_register(&self) -> bool {
        matches!(self.kind, Kind::Gpr(_) | Kind::Xmm | Kind::Ymm)
    }

    pub fn access(&self) -> Access {
        let class = match self.kind {
            Kind::Gpr(_) => Class::Reg("GPR"),
            Kind::Xmm | Kind::Ymm => Class::Reg("VECTOR"),
            Kind::Mem(size) | Kind::Vsib { size, .. } => Class::Mem(size.into()),
            Kind::Rel(_) => Class::Target,
            Kind::Fixed(..) | Kind::One => Class::Implied,
            _ => Class::Imm,
        };
        Access { class, read: self.read, written: self.written, early: self.early }
    }
}

fn operand(text: &str, memory: bool) -> Option<Operand> {
    let body = text.trim_start_matches(['=', '+', '!', '~']);
    let marks = &text[..text.len() - body.len()];
    let split = match (body.split_once('/'), body.get(..2)) {
        (Some((register, memory)), _) => Some((register.to_string(), memory)),
        (None, Some("rm")) => Some((format!("b{}", &body[2..]), &body[1..])),
        (None, Some("xm" | "ym" | "hm")) => Some((format!("{}b", &body[..1]), &body[1..])),
        _ => None,
    };
    let chosen = match &split {
        Some((_, address)) if memory => address,
        Some((register, _)) => register.as_str(),
        None => body,
    };
    let (kind, slot) = kind_and_slot(chosen)?;
    Some(Operand {
        kind,
        slot,
        read: marks.is_empty() || marks.contains('+'),
        written: !marks.is_empty(),
        early: marks.contains('!'),
        merges: marks.contains('~'),
        half: body.starts_with('h'),
        either: split.is_some(),
    })
}

fn kind_and_slot(text: &str) -> Option<(Kind, Slot)> {
    let letters = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let size = u8::try_from(text[letters.len()..].parse().unwrap_or(0u32) / 8).ok()?;
    let slot = |letter: &str| match letter {
        "" | "r" => Some(Slot::Reg),
        "b" => Some(Slot::Rm),
        "v" => Some(Slot::Vvvv),
        "o" => Some(Slot::Opcode),
        "i" => Some(Slot::Is4),
        "z" => Some(Slot::All),
        _ => None,
    };
    let fixed = |register, size| (Kind::Fixed(register, size), Slot::Other);
    Some(match letters {
        "r" | "b" | "v" | "o" | "z" => (Kind::Gpr(size), slot(letters)?),
        "m" => (Kind::Mem(size), Slot::Rm),
        "mx" | "my" => (Kind::Vsib { ymm: letters == "my", size }, Slot::Rm),
        "i" => (Kind::Imm(size), Slot::Other),
        "u" => (Kind::Byte, Slot::Other),
        "rel" => (Kind::Rel(size), Slot::Other),
        "cc" => (Kind::Cond, Slot::Opcode),
        "st" => (Kind::St, Slot::Opcode),
        "sreg" => (Kind::Segment, Slot::Reg),
        "@" => (Kind::One, Slot::Other),
        "@a" => fixed("rax", size),
        "@cl" => fixed("rcx", 1),
        "@dx" => fixed("rdx", 2),
        "@xmm" => fixed("xmm0", 16),
        "@st" => fixed("st0", 10),
        _ => match letters.split_at_checked(1)? {
            ("x" | "h", rest) => (Kind::Xmm, slot(rest)?),
            ("y", rest) => (Kind::Ymm, slot(rest)?),
            _ => return None,
        },
    })
}

fn parse_encoding(text: &str, size: u32) -> Result<Encoding, String> {
    let (bytes, digit) = text.split_once('/').map_or((text, None), |(bytes, digit)| (bytes, digit.parse().ok()));
    let mut encoding = Encoding { digit, ..Encoding::default() };
    let tokens: Vec<&str> = bytes.split('.').collect();
    for (at, &token) in tokens.iter().enumerate() {
        let leading = encoding.map == 0 && encoding.opcode.is_empty() && at + 1 < tokens.len();
        match token {
            "V" => encoding.vex = true,
            "L" => encoding.l = true,
            "W" => encoding.w = true,
            "VW" => encoding.w_if_vex = true,
            "%" if size == 16 => encoding.prefixes.insert(0, 0x66),
            "%" => encoding.w = size == 64,
            "0F" if leading => encoding.map = 1,
            "0F38" => encoding.map = 2,
            "0F3A" => encoding.map = 3,
            _ => {
                let byte = u8::from_str_radix(token, 16).map_err(|_| format!("bad encoding {text}"))?;
                let is_prefix = leading && matches!(byte, 0x66 | 0xF0 | 0xF2 | 0xF3);
                if is_prefix { encoding.prefixes.push(byte) } else { encoding.opcode.push(byte) }
            }
        }
    }
    if size == 8 && tokens.contains(&"%") {
        encoding.opcode[0] &= !1;
    }
    Ok(encoding)
}

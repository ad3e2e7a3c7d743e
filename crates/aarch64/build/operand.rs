//! An operand of a row: the Rust for its `Kind`, and the bits that hold it.

use limpid_rulegen::table::{Access, Class};

use crate::variant::Variant;

/// Ranges of bits as lowest bit and length, the most significant first.
pub type Field = Vec<(u32, u32)>;

pub struct Operand {
    pub kind: String,
    pub field: Field,
    pub access: Access,
}

type Parsed = (String, Field, Class);

impl Operand {
    pub fn parse(text: &str, variant: &Variant) -> Option<Operand> {
        let body = text.trim_start_matches(['=', '+', '!', '~']);
        let marks = &text[..text.len() - body.len()];
        let (stem, rest) = body.split_at(body.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(body.len()));
        let (kind, field, class) = register(stem, rest, variant)
            .or_else(|| memory(stem, rest, variant))
            .or_else(|| immediate(stem, rest, variant).map(|(kind, field)| (kind, field, Class::Imm)))
            .or_else(|| other(body, stem, rest, variant))?;
        let read = marks.is_empty() || marks == "+" || marks == "~" && variant.is_full();
        Some(Operand { kind, field, access: Access { class, read, written: !marks.is_empty(), early: marks == "!" } })
    }
}

/// `5`, `10:6` or `16:3+5:5`, where `length` is the default.
fn field(text: &str, length: u32) -> Option<Field> {
    let range = |range: &str| match range.split_once(':') {
        Some((at, length)) => Some((at.parse().ok()?, length.parse().ok()?)),
        None => Some((range.parse().ok()?, length)),
    };
    text.split('+').map(range).collect()
}

/// A number, `L` or `2L` for one or two lanes' bytes, `B` for its bits, or `2V` for two vectors' bytes.
fn quantity(text: &str, variant: &Variant) -> Option<u32> {
    match (text, text.strip_suffix('V')) {
        _ if let Some(count) = text.strip_suffix('L') => Some(count.parse().unwrap_or(1) * variant.lane),
        ("B", _) => Some(variant.lane * 8),
        (_, Some(count)) => Some(count.parse().unwrap_or(1) * variant.lane * variant.lanes),
        _ => text.parse().ok(),
    }
}

fn register(stem: &str, rest: &str, variant: &Variant) -> Option<Parsed> {
    let (place, stated) =
        rest.split_once('.').map_or((rest, None), |(place, shape)| (place, Variant::named(shape).ok()));
    let &Variant { lane, lanes, .. } = stated.as_ref().unwrap_or(variant);
    let shape = |lane, lanes| format!("Shape {{ lane: {lane}, lanes: {lanes} }}");
    let general =
        |size| Some((format!("Gpr {{ size: {size}, sp: {} }}", stem.len() == 2), field(place, 5)?, Class::Reg("GPR")));
    let vector = |kind: String| Some((kind, field(place, 5)?, Class::Reg("VECTOR")));
    match stem {
        "w" | "ws" => general(4),
        "x" | "xs" => general(8),
        "r" | "rs" => general(variant.register_size()),
        "b" | "h" | "s" | "d" | "q" => vector(format!("Scalar({})", Variant::named(stem).ok()?.lane)),
        "f" => vector(format!("Scalar({lane})")),
        "fw" => vector(format!("Scalar({})", lane * 2)),
        "v" => vector(format!("Vector({})", shape(lane, lanes))),
        "vw" => vector(format!("Vector({})", shape(lane * 2, 8 / lane))),
        "vp" => vector(format!("Vector({})", shape(lane * 2, lanes / 2))),
        "l" => vector(format!("Vector({})", shape(lane, 0))),
        "lm" if lane == 2 => Some((format!("Vector({})", shape(lane, 0)), vec![(16, 4)], Class::Reg("LOW_VECTOR"))),
        "lm" => Some((format!("Vector({})", shape(lane, 0)), vec![(16, 5)], Class::Reg("VECTOR"))),
        "lanes" => Some((format!("List({}, 1)", shape(lane, 0)), vec![(0, 5)], Class::Reg("VECTOR"))),
        "list" => {
            let at = if stated.is_some() { 5 } else { 0 };
            Some((format!("List({}, {place})", shape(lane, lanes)), vec![(at, 5)], Class::Reg("VECTOR")))
        }
        "pre" | "post" => Some((format!("Base {{ pre: {} }}", stem == "pre"), vec![(5, 5)], Class::Reg("GPR"))),
        _ => None,
    }
}

fn memory(stem: &str, rest: &str, variant: &Variant) -> Option<Parsed> {
    let (mode, field) = match stem {
        "m" => ("Scaled", vec![(10, 12)]),
        "mu" => ("Unscaled", vec![(12, 9)]),
        "mw" => ("IndexW", vec![(16, 5), (15, 1), (12, 1)]),
        "mx" => ("IndexX", vec![(16, 5), (15, 1), (12, 1)]),
        "mp" => ("Pair", vec![(15, 7)]),
        "mb" => ("Base", vec![]),
        _ => return None,
    };
    let size = quantity(rest, variant)?;
    Some((format!("Mem(Mode::{mode}, {size})"), field, Class::Mem(size)))
}

fn immediate(stem: &str, rest: &str, variant: &Variant) -> Option<(String, Field)> {
    let (place, scale) = rest.split_once('*').unwrap_or((rest, "1"));
    let size = variant.register_size();
    let (position, lane_position) = (size.ilog2() + 3, variant.lane.ilog2() + 3);
    let named = |names: &str, at, length| (format!("Named(Names::{names})"), vec![(at, length)]);
    Some(match stem {
        "u" => ("Unsigned".into(), field(place, 0)?),
        "amount" => ("Unsigned".into(), field(place, position)?),
        "i" => (format!("Signed({scale})"), field(place, 0)?),
        "n" => ("Reversed".into(), field(place, 0)?),
        "shl" => ("Unsigned".into(), vec![(16, lane_position)]),
        "shr" => ("Reversed".into(), vec![(16, lane_position)]),
        "lsl" => (format!("Lsl({scale})"), field(place, 0)?),
        "shift" | "shiftr" => (format!("Shift {{ size: {size}, ror: {} }}", stem == "shiftr"), vec![(22, 2), (10, 6)]),
        "ext" | "extx" => (format!("Extend {{ x: {} }}", stem == "extx"), vec![(10, 6)]),
        "add" => ("Add".into(), vec![(10, 13)]),
        "logical" => (format!("Logical({size})"), vec![(10, 13)]),
        "movz" | "movn" => (format!("Move {{ size: {size}, inverted: {} }}", stem == "movn"), vec![(5, 16 + size / 4)]),
        "float" => ("Float".into(), field(place, 0)?),
        "bytes" => ("Bytes".into(), vec![(16, 3), (5, 5)]),
        "lslimm" => (format!("LslAmount({size})"), vec![(16, position), (10, position)]),
        "lsb" => (format!("Lsb({size})"), vec![(16, position)]),
        "width" | "insert" => (format!("Width {{ size: {size}, insert: {} }}", stem == "insert"), vec![(10, position)]),
        "cond" | "ncond" => (format!("Cond {{ inverted: {} }}", stem == "ncond"), field(place, 4)?),
        "barrier" => named("Barrier", 8, 4),
        "prefetch" => named("Prefetch", 0, 5),
        "sysreg" => named("SystemRegister", 5, 15),
        "dc" => named("DataCache", 5, 14),
        "ic" => named("InstructionCache", 5, 14),
        "bti" => named("BranchTarget", 6, 2),
        _ => return None,
    })
}

fn other(body: &str, stem: &str, rest: &str, variant: &Variant) -> Option<Parsed> {
    let size = variant.lane.ilog2();
    let index = |field: &[(u32, u32)]| {
        ("Index".into(), field.iter().copied().filter(|range| range.1 > 0).collect(), Class::Imm)
    };
    Some(match body {
        "[5]" => index(&[(17 + size, 4 - size)]),
        "[4]" => index(&[(11 + size, 4 - size)]),
        "[hlm]" => index(&[(11, 1), (19 + size, 3 - size)]),
        "[hl]" => index(&[(11, 1), (21, 1)]),
        "[ld]" => index(&[(30, 1), (10 + size, 3 - size)]),
        "#0.0" => ("FloatZero".into(), vec![], Class::Implied),
        "next" => ("Next".into(), vec![], Class::Implied),
        "adr" => ("Rel(1)".into(), vec![(5, 19), (29, 2)], Class::Imm),
        "page" => ("Page".into(), vec![(5, 19), (29, 2)], Class::Imm),
        _ if stem == "rel" => ("Rel(4)".into(), field(rest, 0)?, Class::Target),
        _ => (format!("Literal({})", quantity(body.strip_prefix('#')?, variant)?), vec![], Class::Implied),
    })
}

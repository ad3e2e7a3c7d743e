//! Calls of the intrinsics that limpid's tables list by name, with the types that the tables give them.

use fastrand::Rng;

const TABLES: [(&str, &str, &str); 2] = [
    ("x86", "x86_64", include_str!("../../ir/src/intrinsic/x86.txt")),
    ("aarch64", "aarch64", include_str!("../../ir/src/intrinsic/aarch64.txt")),
];
const FEATURES: [&str; 2] = [
    r#""target-cpu"="alderlake" "target-features"="+sse4a,+vaes,+vpclmulqdq,+gfni,+sha,+xsavec""#,
    r#""target-cpu"="neoverse-v1" "target-features"="+aes,+sha2,+sha3,+sm4""#,
];

pub struct Sample {
    /// `x86_64` or `aarch64`.
    pub architecture: &'static str,
    /// The intrinsic's full name.
    pub name: String,
    /// Its line in the table.
    pub row: usize,
    /// For each argument, whether the table wants a constant.
    pub immediates: Vec<bool>,
    /// A function that calls it.
    pub function: String,
}

/// A scalar or a vector: its lanes if it has any, the letters for their kind in a name, and their bits.
type Shape = (Option<u32>, &'static str, u32);

fn spelled((lanes, kind, bits): Shape) -> String {
    let lane = match (kind, bits) {
        ("i", _) => &format!("i{bits}"),
        ("bf", _) => "bfloat",
        (_, 16) => "half",
        (_, 32) => "float",
        _ => "double",
    };
    lanes.map_or(lane.to_owned(), |lanes| format!("<{lanes} x {lane}>"))
}

/// The type that an open word gets: four lanes of 32 bits, or with `rng` any that fills a register.
fn chosen(word: &str, rng: Option<&mut Rng>) -> Option<Shape> {
    let word = word.trim_start_matches('{').split([',', '~']).next()?;
    let usual = match word {
        "i" | "vec" | "any" => (Some(4), "i", 32),
        "f" => (Some(4), "f", 32),
        "int" => (None, "i", 64),
        "float" => (None, "f", 32),
        _ => return None,
    };
    let Some(rng) = rng else { return Some(usual) };
    let kind = if matches!(word, "vec" | "any") && rng.u8(..3) == 0 { "f" } else { usual.1 };
    let bits = 8 << rng.u32(u32::from(kind == "f")..4);
    let is_vector = word == "vec" || (usual.0.is_some() && rng.u8(..3) > 0);
    Some((is_vector.then(|| (64 << rng.u32(..2)) / bits), kind, bits))
}

/// The type for a word of a signature. `open` has a shape for each word that is open.
fn type_of(word: &str, own: Option<Shape>, open: &[Option<Shape>]) -> String {
    let word = word.trim_end_matches('!');
    match (word.as_bytes(), own) {
        ([b'{', ..], _) => {
            let fields: Vec<_> = word[1..word.len() - 1].split(',').map(|field| type_of(field, own, open)).collect();
            format!("{{ {} }}", fields.join(", "))
        }
        (_, Some(shape)) => spelled(shape),
        (b"void" | b"ptr", _) => word.to_owned(),
        (&[relation @ (b'=' | b'w' | b'h'), digit], _) => match (relation, open[usize::from(digit - b'0')]) {
            (_, None) => "ptr".to_owned(),
            (b'w', Some((lanes, _, bits))) => spelled((lanes, "i", bits * 2)),
            (b'h', Some((lanes, _, bits))) => spelled((lanes, "i", bits / 2)),
            (_, Some(shape)) => spelled(shape),
        },
        _ => {
            let (lanes, lane) = word.split_once('x').map_or((None, word), |(lanes, lane)| (lanes.parse().ok(), lane));
            let kind = ["bf", "f"].into_iter().find(|kind| lane.starts_with(kind)).unwrap_or("i");
            spelled((lanes, kind, lane.trim_start_matches(kind).parse().expect("a width")))
        }
    }
}

/// A call of each intrinsic. With `rng`, of each that is overloaded, with types that may make no sense for it.
pub fn samples(rng: Option<&mut Rng>) -> Vec<Sample> {
    samples_with(rng, 1)
}

/// The same, with `constant` for each argument that must be one.
pub fn samples_with(mut rng: Option<&mut Rng>, constant: i32) -> Vec<Sample> {
    let mut samples = Vec::new();
    for ((family, architecture, table), features) in TABLES.into_iter().zip(FEATURES) {
        for (row, (signature, stems)) in table.lines().filter_map(|line| line.split_once(": ")).enumerate() {
            let words: Vec<_> = signature.split(' ').collect();
            let open: Vec<_> = words.iter().map(|word| chosen(word, rng.as_deref_mut())).collect();
            let types: Vec<_> = words.iter().zip(&open).map(|(word, &own)| type_of(word, own, &open)).collect();
            let mangled = |&(lanes, kind, bits): &Shape| match lanes {
                Some(lanes) => format!(".v{lanes}{kind}{bits}"),
                None => format!(".{kind}{bits}"),
            };
            let suffix: String = open.iter().flatten().map(mangled).collect();
            if rng.is_some() && suffix.is_empty() {
                continue;
            }
            let immediates: Vec<_> = words[1..].iter().map(|word| word.ends_with('!')).collect();
            let named = |(index, ty): (usize, &String)| format!("{ty} %a{index}");
            let params: Vec<_> = types[1..].iter().enumerate().map(named).collect();
            let argument =
                |at: usize| if immediates[at] { format!("{} {constant}", types[at + 1]) } else { params[at].clone() };
            let arguments = (0..params.len()).map(argument).collect::<Vec<_>>().join(", ");
            for stem in stems.split(' ') {
                let name = format!("llvm.{family}.{stem}{suffix}");
                let header = format!("@\"{family}.{stem}\"({}) {features}", params.join(", "));
                let function = caller(&types[0], &header, &format!("@{name}({arguments})"));
                samples.push(Sample { architecture, name, row, immediates: immediates.clone(), function });
            }
        }
    }
    samples
}

/// A function that returns what one call does.
pub fn caller(result: &str, header: &str, callee: &str) -> String {
    let (name, value) = if result == "void" { ("", "") } else { ("%r = ", " %r") };
    format!("define {result} {header} {{\n  {name}call {result} {callee}\n  ret {result}{value}\n}}\n")
}

//! Calls of the intrinsics that limpid's tables list by name, with the types that the tables give them.

const TABLES: [(&str, &str, &str); 2] = [
    ("x86", "x86_64", include_str!("../../ir/src/intrinsic/x86.txt")),
    ("aarch64", "aarch64", include_str!("../../ir/src/intrinsic/aarch64.txt")),
];
const FEATURES: [&str; 2] = [
    r#""target-cpu"="alderlake" "target-features"="+sse4a,+vaes,+vpclmulqdq,+gfni,+sha,+xsavec""#,
    r#""target-cpu"="neoverse-v1""#,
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

/// The type for a word of a signature, and how a name spells it. Every open type gets four lanes of 32 bits.
fn type_of(word: &str, words: &[&str]) -> (String, &'static str) {
    let lane = |word: &str| match word {
        "f16" => "half".to_owned(),
        "bf16" => "bfloat".to_owned(),
        "f32" => "float".to_owned(),
        "f64" => "double".to_owned(),
        "void" | "ptr" => word.to_owned(),
        bits => format!("i{bits}"),
    };
    match word.trim_end_matches('!').trim_end_matches("~0").as_bytes() {
        b"int" => ("i64".to_owned(), ".i64"),
        b"float" => ("float".to_owned(), ".f32"),
        b"f" => ("<4 x float>".to_owned(), ".v4f32"),
        b"i" | b"vec" | b"any" => ("<4 x i32>".to_owned(), ".v4i32"),
        [b'w', _] => ("<4 x i64>".to_owned(), ""),
        [b'h', _] => ("<4 x i16>".to_owned(), ""),
        [b'=', digit] => {
            let other = words[usize::from(digit - b'0')];
            (type_of(other.trim_start_matches('{').split(',').next().unwrap_or(other), words).0, "")
        }
        [b'{', ..] => {
            let fields: Vec<_> = word[1..word.len() - 1].split(',').map(|field| type_of(field, words)).collect();
            (format!("{{ {} }}", fields.iter().map(|field| &*field.0).collect::<Vec<_>>().join(", ")), fields[0].1)
        }
        _ => match word.trim_end_matches('!').split_once('x') {
            Some((len, element)) => (format!("<{len} x {}>", lane(element)), ""),
            None => (lane(word.trim_end_matches('!')), ""),
        },
    }
}

pub fn samples() -> Vec<Sample> {
    let mut samples = Vec::new();
    for ((family, architecture, table), features) in TABLES.into_iter().zip(FEATURES) {
        for (row, (signature, stems)) in table.lines().filter_map(|line| line.split_once(": ")).enumerate() {
            let words: Vec<_> = signature.split(' ').collect();
            let (types, suffixes): (Vec<_>, Vec<_>) = words.iter().map(|word| type_of(word, &words)).unzip();
            let immediates: Vec<_> = words[1..].iter().map(|word| word.ends_with('!')).collect();
            let named = |(index, ty): (usize, &String)| format!("{ty} %a{index}");
            let params: Vec<_> = types[1..].iter().enumerate().map(named).collect();
            let argument = |at: usize| if immediates[at] { format!("{} 1", types[at + 1]) } else { params[at].clone() };
            let arguments = (0..params.len()).map(argument).collect::<Vec<_>>().join(", ");
            for stem in stems.split(' ') {
                let name = format!("llvm.{family}.{stem}{}", suffixes.concat());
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

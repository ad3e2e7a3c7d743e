//! The intrinsics that are known by name alone: each target's own, and the constrained operations.
//!
//! A line of a table is a signature, as the verifier spells them, and the names that have it. The targets' tables hold
//! LLVM 22's intrinsics without those of AVX-512, AMX, MMX, XOP, SVE, SME and 8-bit floats.

const TABLES: [(&str, &str); 3] = [
    ("x86.", include_str!("x86.txt")),
    ("aarch64.", include_str!("aarch64.txt")),
    ("experimental.constrained.", include_str!("constrained.txt")),
];

/// An intrinsic's row in a table.
pub(crate) struct Listed<'a> {
    pub signature: &'static str,
    /// The name without its family and its suffix.
    pub stem: &'a str,
    /// The overloaded types at the end of the name, each after a dot.
    pub suffix: &'a str,
}

impl Listed<'_> {
    /// Whether each overloaded type is a pointer or fills a register, as a target's instructions need.
    pub fn suits_registers(&self) -> bool {
        const TYPES: &str = "i8 i16 i32 i64 f16 f32 f64 v8i8 v16i8 v4i16 v8i16 v2i32 v4i32 v1i64 v2i64 \
            v4f16 v8f16 v4bf16 v8bf16 v2f32 v4f32 v1f64 v2f64";
        self.suffix.split('.').skip(1).all(|ty| ty.starts_with('p') || TYPES.split(' ').any(|it| it == ty))
    }
}

/// Looks up a name that comes without `llvm.`. The longest stem wins.
pub(crate) fn listed(name: &str) -> Option<Listed<'_>> {
    let (name, table) = TABLES.iter().find_map(|&(family, table)| Some((name.strip_prefix(family)?, table)))?;
    const MOST_PARTS: usize = 6;
    let ends: Vec<usize> = name.match_indices('.').map(|dot| dot.0).chain([name.len()]).take(MOST_PARTS).collect();
    ends.into_iter().rev().find_map(|end| {
        let (stem, suffix) = name.split_at(end);
        let mut rows = table.lines().filter(|line| line.contains(stem)).filter_map(|line| line.split_once(": "));
        let (signature, _) = rows.find(|(_, names)| names.split(' ').any(|it| it == stem))?;
        Some(Listed { signature, stem, suffix })
    })
}

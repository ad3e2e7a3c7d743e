//! The syntax of a data layout.

use super::Checked;

pub fn data_layout(text: &[u8]) -> Checked {
    let text = String::from_utf8_lossy(text);
    let wrong = text.split('-').find(|part| !is_specification(part)).filter(|_| !text.is_empty());
    require!(wrong.is_none(), "{:?} cannot be part of a data layout", wrong.unwrap_or_default());
    Ok(())
}

fn is_specification(part: &str) -> bool {
    let number = |text: &str| text.parse().ok().filter(|&value: &u32| value < 1 << 24 && !text.starts_with('+'));
    let is_size = |text: &str| number(text).is_some_and(|bits| bits > 0);
    let is_align = |text: &str| number(text).is_some_and(|bits| bits.is_power_of_two() && (8..1 << 16).contains(&bits));
    let is_optional = |text: &str| text == "0" || is_align(text);
    let (letters, rest) = part.split_at(part.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(part.len()));
    match (letters, &*rest.split(':').collect::<Vec<_>>()) {
        ("e" | "E" | "ve", [""]) => true,
        ("m", ["", mangling]) => matches!(*mangling, "e" | "l" | "m" | "o" | "w" | "x" | "a"),
        ("S" | "Fi" | "Fn", [align]) => is_optional(align),
        ("A" | "G" | "P", [space]) => number(space).is_some(),
        ("ni", ["", spaces @ ..]) => !spaces.is_empty() && spaces.iter().all(|it| is_size(it)),
        ("n", sizes) => sizes.iter().all(|it| is_size(it)),
        ("a" | "s", ["" | "0", aligns @ ..]) => {
            matches!(aligns.len(), 1 | 2) && aligns.iter().all(|it| is_optional(it))
        }
        ("i" | "f" | "v", [size, aligns @ ..]) => {
            is_size(size) && matches!(aligns.len(), 1 | 2) && aligns.iter().all(|it| is_align(it))
        }
        // Newer versions put flags after the `p`, and a name after the address space.
        (_, [_, size, rest @ ..]) if letters.starts_with('p') => {
            let (aligns, index) = rest.split_at(rest.len().min(2));
            is_size(size)
                && matches!(rest.len(), 1..=3)
                && aligns.iter().all(|it| is_align(it))
                && index.iter().all(|it| is_size(it))
        }
        _ => false,
    }
}

//! Names as people know them, and as HTML can hold them.

/// A Rust or C++ symbol as its source spells it. Any other name is returned as it is.
pub fn demangle(name: &str) -> String {
    // Rust's older names are valid C++ ones too, and end in a hash.
    let rust = rustc_demangle::try_demangle(name).ok().map(|symbol| (format!("{symbol:#}"), symbol.to_string()));
    match rust {
        Some((short, full)) if short != full || name.starts_with("_R") => short,
        _ if name.starts_with("_Z") => cpp_demangle::Symbol::new(name)
            .ok()
            .and_then(|symbol| {
                let mut text = Bounded(String::new());
                symbol.structured_demangle(&mut text, &Default::default()).ok().map(|()| text.0)
            })
            .unwrap_or_else(|| name.to_owned()),
        _ => name.to_owned(),
    }
}

/// Keeps the start of a name, and refuses one without end: back references let a short symbol stand for a huge name.
struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.push_str(text);
        if self.0.len() > 1 << 16 { Err(std::fmt::Error) } else { Ok(()) }
    }
}

/// A demangled name without its template arguments, if it is too long to read with them.
pub fn title(name: &str) -> String {
    let full = demangle(name);
    if full.len() <= 100 || full.starts_with('<') {
        return full;
    }
    let (mut short, mut depth) = (String::new(), 0_u32);
    for letter in full.chars() {
        let is_operator = || short.trim_end_matches(['<', '>', '-', '=']).ends_with("operator");
        match letter {
            '<' if depth > 0 || !is_operator() => {
                short += if depth == 0 { "<…" } else { "" };
                depth += 1;
            }
            '>' if depth > 1 => depth -= 1,
            '>' => {
                depth = 0;
                short.push('>');
            }
            _ if depth == 0 => short.push(letter),
            _ => {}
        }
    }
    short
}

pub fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_gets_its_own_spelling() {
        assert_eq!(title("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
        assert_eq!(title("_ZN5space4sizeEi"), "space::size(int)");
        assert_eq!(title("i"), "i");
    }

    #[test]
    fn long_names_lose_their_template_arguments() {
        let name = "_ZNSt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaIS5_EE5clearEv";
        assert_eq!(title(name), "std::vector<…>::clear()");
    }
}

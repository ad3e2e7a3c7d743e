//! Names as people know them, and as HTML can hold them.

use limpid_demangle::{Detail, demangle};

/// A demangled name without its template arguments, if it is too long to read with them.
pub fn title(name: &str) -> String {
    let full = demangle(name, Detail::Signature);
    if full.len() <= 100 || full.starts_with('<') {
        return full;
    }
    let mut short = String::new();
    let mut depth = 0_u32;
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
    fn long_names_lose_their_template_arguments() {
        let name = "_ZNSt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaIS5_EE5clearEv";
        assert_eq!(title(name), "std::vector<…>::clear()");
    }
}

//! Rewrites what `cpp_demangle` cannot read into what it can, and undoes that in the text that it prints.

use cpp_demangle::Symbol;

/// Template arguments that enclose what is to be cut from the text. Literals add no substitutions.
const MARKS: [&str; 2] = ["1987654321", "1987654322"];
/// Each repair parses the rest of the symbol again.
const MAX_REPAIRS: usize = 64;
const DIGITS: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

pub fn with_repairs(symbol: &str, print: impl Fn(&str) -> Option<String>) -> Option<String> {
    let letters = stand_ins(symbol)?;
    let ascii = letters.iter().fold(symbol.to_owned(), |symbol, (letter, stand_in)| symbol.replace(*letter, stand_in));
    let text = print(&ascii).or_else(|| print(&mark_declarations(ascii)).and_then(cut_marked))?;
    Some(letters.iter().fold(text, |text, (letter, stand_in)| text.replace(stand_in, &letter.to_string())))
}

/// For each letter outside ASCII, as many bytes that an identifier may have and that the symbol lacks.
fn stand_ins(symbol: &str) -> Option<Vec<(char, String)>> {
    let mut letters: Vec<char> = symbol.chars().filter(|letter| !letter.is_ascii()).collect();
    letters.sort_unstable();
    letters.dedup();
    let mut starts = DIGITS.chars().map(|digit| format!("${digit}")).filter(|start| !symbol.contains(start));
    letters.into_iter().map(|letter| Some((letter, starts.next()? + &"_".repeat(letter.len_utf8() - 2)))).collect()
}

/// `Tn <type> <argument>` becomes a pack of the marked type and the argument. The type stays, since later
/// substitutions count its parts.
fn mark_declarations(mut symbol: String) -> String {
    let mut end = symbol.len();
    for _ in 0..MAX_REPAIRS {
        let Some(at) = symbol[..end].rfind("Tn") else { break };
        end = at;
        let rest = &symbol[at + 2..];
        let Some((ty, rest)) = type_length(rest, symbol.len()).map(|length| rest.split_at(length)) else { continue };
        let Some(length) = argument_length(rest, symbol.len()) else { continue };
        let (argument, rest) = rest.split_at(length);
        let start = symbol[..at].strip_suffix("Tp").unwrap_or(&symbol[..at]);
        let [open, close] = MARKS;
        end = start.len();
        symbol = format!("{start}JLi{open}E{ty}Li{close}E{argument}E{rest}");
    }
    symbol
}

/// The length of the type that `text` starts with. It is parsed as a member's type, after a class that gives it
/// `substitutions` to refer to.
fn type_length(text: &str, substitutions: usize) -> Option<usize> {
    let probe = format!("_ZTVMFv{}E{text}", "1a".repeat(substitutions.min(1024)));
    let (_, tail) = Symbol::with_tail(probe.as_bytes()).ok()?;
    text.len().checked_sub(tail.len())
}

/// The length of the literal, expression or pack that `text` starts with.
fn argument_length(text: &str, substitutions: usize) -> Option<usize> {
    let mut ends = text.match_indices('E').map(|(at, _)| at + 1).take(MAX_REPAIRS);
    let is_whole = |&end: &usize| type_length(&format!("1aI{}E", &text[..end]), substitutions) == Some(end + 4);
    text.starts_with(['L', 'X', 'J']).then(|| ends.find(is_whole))?
}

fn cut_marked(mut text: String) -> Option<String> {
    let [open, close] = MARKS;
    while let Some(at) = text.find(close) {
        let start = text[..at].rfind(open)?;
        let end = at + close.len();
        text.replace_range(start..end + if text[end..].starts_with(", ") { 2 } else { 0 }, "");
    }
    Some(text)
}

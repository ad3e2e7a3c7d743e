//! Splits an entry into tokens.

#[derive(Clone, Copy)]
pub struct Token<'a> {
    /// A name, a number or a sign; empty at the end.
    pub text: &'a str,
    pub offset: usize,
}

/// The last token is the empty one.
pub fn tokens(source: &str) -> Vec<Token<'_>> {
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_' || it == '.';
    let (mut tokens, mut rest) = (Vec::new(), source.trim_start());
    while let Some(first) = rest.chars().next() {
        let len = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            _ if is_in_word(first) => rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()),
            _ if rest.starts_with("==") => 2,
            _ => first.len_utf8(),
        };
        if first != '#' {
            tokens.push(Token { text: &rest[..len], offset: source.len() - rest.len() });
        }
        rest = rest[len..].trim_start();
    }
    tokens.push(Token { text: "", offset: source.trim_end().len() });
    tokens
}

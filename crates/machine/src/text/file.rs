//! The outline of a file of machine IR: its header, its IR, and where each function's section is.

use limpid_target::Error;
use rustc_hash::FxHashMap;

use super::VERSION;
use super::cursor::{Cursor, at_line};

/// The header is a comment to the reader of IR, whose line numbers are then the file's.
const MAGIC: &str = "; limpid machine IR";
/// What starts the first line of a function's section.
pub(super) const SEPARATOR: &str = "--- ";

/// The first line of a file whose functions have been through `pass`.
pub fn header(pass: &str) -> String {
    format!("{MAGIC}, version {VERSION}, after {pass}\n")
}

/// One function's section, without its first line.
#[derive(Clone, Copy)]
pub struct FunctionText<'a> {
    /// The number of the line that names the function.
    pub line: usize,
    pub(super) text: &'a str,
}

pub struct MirFile<'a> {
    /// The last pass that has run, unless the file leaves that to the flags.
    pub after: Option<&'a str>,
    pub ir: &'a [u8],
    /// By name, with the `@`.
    pub functions: FxHashMap<&'a str, FunctionText<'a>>,
}

impl<'a> MirFile<'a> {
    /// `None` if `input` is no machine IR.
    pub fn split(input: &'a [u8]) -> Result<Option<MirFile<'a>>, Error> {
        let input = input.strip_prefix(b"\xef\xbb\xbf").unwrap_or(input);
        if input.starts_with(b"--- |") {
            return Err(Error::invalid("this is LLVM's machine IR; limpid reads only what its own -stop-after writes"));
        }
        if !input.trim_ascii_start().starts_with(MAGIC.as_bytes()) {
            return Ok(None);
        }
        let text = str::from_utf8(input).map_err(|error| Error::invalid(format!("machine IR is UTF-8: {error}")))?;
        let first_line = text.trim_ascii_start().lines().next().unwrap_or_default();
        let after = read_header(Cursor::new(&first_line[MAGIC.len()..])).map_err(|problem| at_line(1, problem))?;
        let separator = format!("\n{SEPARATOR}");
        let mut sections = text.split(&separator);
        let ir = sections.next().unwrap_or_default();
        let mut line = ir.matches('\n').count() + 2;
        let mut functions = FxHashMap::default();
        for section in sections {
            let (title, text) = section.split_once('\n').unwrap_or((section, ""));
            let mut cursor = Cursor::new(title);
            let name = cursor.global().and_then(|name| cursor.finish().map(|()| name));
            let name = name.map_err(|problem| at_line(line, problem))?;
            if functions.insert(name, FunctionText { line, text }).is_some() {
                return Err(at_line(line, format!("{name} has a section already")));
            }
            line += section.matches('\n').count() + 1;
        }
        Ok(Some(MirFile { after, ir: ir.as_bytes(), functions }))
    }
}

fn read_header(mut cursor: Cursor<'_>) -> Result<Option<&str>, String> {
    cursor.expect(",")?;
    cursor.expect("version")?;
    let version: u32 = cursor.number()?;
    if version != VERSION {
        return Err(format!("this is version {version} of machine IR, and this limpid reads version {VERSION}"));
    }
    let after = cursor.eat(",").then(|| cursor.expect("after").and_then(|()| cursor.word())).transpose()?;
    cursor.finish().map(|()| after)
}

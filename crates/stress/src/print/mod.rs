//! Writes programs as a module of textual IR that checks itself.

mod function;
mod instruction;

use std::fmt::Write;

use crate::Case;
use crate::program::Global;

/// The `main` of every module.
const DRIVER: &str = include_str!("driver.ll");

/// One case's functions and data. Their names start with `@p{number}.`.
pub fn case(case: &Case, number: u64) -> String {
    let mut text = String::new();
    for (index, is_called) in case.program.called_functions().into_iter().enumerate() {
        if is_called {
            text += &function::print(&case.program, index, number);
        }
    }
    let _ = write!(text, "@p{number}.expected = internal constant [{} x i8] c\"", case.expected.len() * 2 + 1);
    for byte in &case.expected {
        let digit = |shift: u8| byte.and_then(|byte| char::from_digit((byte >> shift & 15).into(), 16)).unwrap_or('?');
        text.extend([digit(4), digit(0)]);
    }
    text + "\\00\"\n\n"
}

/// `cases` has each one's number and text.
pub fn module(cases: &[(u64, &str)]) -> String {
    let mut text: String = cases.iter().map(|case| case.1).collect();
    let entry = |(number, _): &(u64, &str)| format!("%case {{ ptr @p{number}.run, ptr @p{number}.expected }},\n");
    let entries: String = cases.iter().map(entry).collect();
    let table: String = Global::table().map(|byte| format!("\\{byte:02X}")).collect();
    text += "%case = type { ptr, ptr }\n";
    let _ =
        writeln!(text, "@cases = internal constant [{} x %case] [\n{entries}%case zeroinitializer]", cases.len() + 1);
    for global in Global::ALL {
        let (name, size, align) = (global.name(), global.size(), Global::ALIGN);
        let _ = match global {
            Global::Table => writeln!(text, "{name} = internal constant [{size} x i8] c\"{table}\", align {align}"),
            _ => writeln!(text, "{name} = global [{size} x i8] zeroinitializer, align {align}"),
        };
    }
    text + DRIVER
}

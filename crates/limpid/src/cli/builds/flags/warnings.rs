//! clang's `-W` flags, for the warnings that only a code generator can give.

use std::ffi::OsString;

/// clang's names for them, which are `limpid llc`'s too.
const GROUPS: [&str; 3] = ["frame-larger-than", "attribute-warning", "inline-asm"];

#[derive(Clone, Copy, PartialEq)]
enum Severity {
    Ignored,
    Warning,
    Error,
}

/// The flags of `limpid llc` that give each warning the severity that clang would.
pub fn translate(words: &[&[u8]]) -> Vec<OsString> {
    if words.iter().any(|word| matches!(*word, b"-w" | b"--no-warnings")) {
        return vec!["-Wno=all".into()];
    }
    // `-Wframe-larger-than=` is an older name of the group.
    let options = words.iter().filter_map(|word| str::from_utf8(word).ok()?.strip_prefix("-W"));
    let options: Vec<&str> = options.map(|option| option.strip_suffix('=').unwrap_or(option)).collect();
    let flag = |group| match severity(&options, group) {
        Severity::Ignored => Some(format!("-Wno={group}").into()),
        Severity::Warning => None,
        Severity::Error => Some(format!("-Werror={group}").into()),
    };
    GROUPS.into_iter().filter_map(flag).collect()
}

/// `-Werror` and `-Wno-error=GROUP` hold wherever they stand. Of the others, the last wins.
fn severity(options: &[&str], group: &str) -> Severity {
    let mut severity = Severity::Warning;
    let mut all_are_errors = false;
    let mut is_exempt = false;
    for &option in options {
        match (option, option.strip_suffix(group)) {
            ("error", _) => all_are_errors = true,
            ("no-error", _) => all_are_errors = false,
            ("no-everything", _) | (_, Some("no-")) => severity = Severity::Ignored,
            (_, Some("error=")) => severity = Severity::Error,
            (_, Some("")) if severity == Severity::Ignored => severity = Severity::Warning,
            (_, Some("no-error=")) => {
                is_exempt = true;
                if severity == Severity::Error {
                    severity = Severity::Warning;
                }
            }
            _ => {}
        }
    }
    if severity == Severity::Warning && all_are_errors && !is_exempt { Severity::Error } else { severity }
}

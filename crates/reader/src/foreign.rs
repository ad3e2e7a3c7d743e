//! Recognises the files that people hand over by mistake, to say what they are and what to do instead.

const NEEDS_IR: &str = "not LLVM IR";

/// What a file is, if its first bytes show that it is neither bitcode nor textual IR.
pub fn by_signature(bytes: &[u8]) -> Option<String> {
    let emit = "compile the source with `clang -c -emit-llvm` or `rustc --emit=llvm-bc`";
    let (what, remedy) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return Some(reencode("UTF-32")),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return Some(reencode("UTF-16")),
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => return Some(reencode("UTF-16LE")),
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => return Some(reencode("UTF-16BE")),
        [0x7f, b'E', b'L', b'F', ..] => ("an ELF object or program, already compiled", emit),
        [0xcf | 0xce, 0xfa, 0xed, 0xfe, ..] => ("a Mach-O object, already compiled", emit),
        [0, b'a', b's', b'm', ..] => ("a WebAssembly module", emit),
        [b'!', b'<', b'a', b'r', b'c', b'h', b'>', ..] | [b'!', b'<', b't', b'h', b'i', b'n', b'>', ..] => {
            ("an archive", "extract its members with `ar x` and compile those that are bitcode")
        }
        [0x1f, 0x8b, ..]
        | [0x28, 0xb5, 0x2f, 0xfd, ..]
        | [0xfd, b'7', b'z', b'X', b'Z', ..]
        | [b'P', b'K', 3, 4, ..] => ("compressed", "unpack it first"),
        [b'C', b'P', b'C', b'H', ..] => ("a precompiled header", emit),
        _ => return None,
    };
    Some(format!("the file is {what}, {NEEDS_IR}; {remedy}"))
}

fn reencode(encoding: &str) -> String {
    format!("the file is {encoding} text; save it as UTF-8, for instance with `iconv -f {encoding} -t UTF-8`")
}

/// What a text that failed to parse seems to be, by its first word. No module of LLVM IR starts with any of these.
pub fn by_first_word(bytes: &[u8]) -> Option<String> {
    const C: &[&str] = &[
        "#include",
        "#define",
        "#if",
        "#pragma",
        "# ",
        "//",
        "/*",
        "int ",
        "void ",
        "static ",
        "typedef ",
        "struct ",
        "extern ",
        "const ",
        "char ",
        "unsigned ",
        "long ",
        "double ",
        "class ",
        "template",
        "namespace ",
        "using ",
    ];
    const RUST: &[&str] = &["fn ", "use ", "pub ", "mod ", "#![", "#[", "//!"];
    const ASSEMBLY: &[&str] = &[".text", ".file", ".section", ".globl", ".att_syntax", ".intel_syntax"];
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let starts = |words: &[&str]| words.iter().any(|word| text.starts_with(word.as_bytes()));
    let (what, remedy) = if starts(RUST) {
        ("Rust source", "compile it with `rustc --emit=llvm-bc`")
    } else if starts(C) {
        ("C or C++ source", "compile it with `clang -c -emit-llvm`")
    } else if starts(ASSEMBLY) {
        ("assembly", "assemble it with `as`")
    } else {
        return None;
    };
    Some(format!("the file looks like {what}, {NEEDS_IR}; {remedy}"))
}

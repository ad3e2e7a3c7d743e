//! Rust's and C++'s symbols as their source spells them.
//!
//! Internal to limpid: this interface changes without notice.

mod repairs;

use std::fmt;

use cpp_demangle::DemangleOptions;

/// Back references let a short symbol stand for a huge name. One that is longer than this stays mangled.
const MAX_LENGTH: usize = 1 << 16;

/// How much of a C++ function's declaration to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Name,
    /// With its parameters and result type.
    Signature,
}

/// A Rust symbol loses its hash. A name of any other language is returned as it is.
pub fn demangle(name: &str, detail: Detail) -> String {
    rust(name).or_else(|| itanium(name, detail)).unwrap_or_else(|| name.to_owned())
}

fn rust(name: &str) -> Option<String> {
    let symbol = rustc_demangle::try_demangle(name).ok()?;
    let without_hash = format!("{symbol:#}");
    // Rust's older names are valid C++ ones too, and end in a hash.
    (name.starts_with("_R") || without_hash != symbol.to_string()).then_some(without_hash)
}

fn itanium(name: &str, detail: Detail) -> Option<String> {
    // Without this prefix, a C name such as `i` would read as a type.
    if !name.starts_with("_Z") {
        return None;
    }
    let options = match detail {
        Detail::Name => DemangleOptions::new().no_params().no_return_type(),
        Detail::Signature => DemangleOptions::new(),
    };
    let print = |symbol: &str| {
        let mut text = Bounded(String::new());
        cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut text, &options).ok()?;
        Some(text.0)
    };
    print(name).or_else(|| repairs::with_repairs(name, print))
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_LENGTH { Err(fmt::Error) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_gets_its_own_spelling() {
        assert_eq!(demangle("_ZN4core3fmt5write17h0123456789abcdefE", Detail::Signature), "core::fmt::write");
        assert_eq!(demangle("_RNvCs1234_5crate4main", Detail::Signature), "crate::main");
        assert_eq!(demangle("_ZN5space4sizeEi", Detail::Signature), "space::size(int)");
        assert_eq!(demangle("_ZN5space4sizeEi", Detail::Name), "space::size");
        assert_eq!(demangle("i", Detail::Name), "i");
    }

    #[test]
    fn declared_template_parameters_and_any_letter_are_read() {
        for (symbol, name) in [
            ("_Z1fITnDaLi3EEvv", "void f<3>()"),
            ("_Z1gIiTnNSt9enable_ifIXsr1aIT_EE5valueEiE4typeELi0EEvS1_", "void g<int, 0>(int)"),
            ("_Z1hITpTnDaJLi1ELi2EEEvv", "void h<1, 2>()"),
            ("_Z7größe1A", "größe(A)"),
            ("_ZN6日本3TnxITnDaLb1EEEvv", "void 日本::Tnx<true>()"),
        ] {
            assert_eq!(demangle(symbol, Detail::Signature), name);
        }
    }
}

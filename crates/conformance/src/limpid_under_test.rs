//! The `limpid` command again, so that Cargo builds it for this crate's tests.

fn main() -> std::process::ExitCode {
    limpid::cli::main()
}

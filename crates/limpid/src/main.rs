//! The `limpid` command.

fn main() -> std::process::ExitCode {
    limpid::cli::main()
}

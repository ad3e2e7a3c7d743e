//! The `limpid` command.

/// It takes memory in huge pages where it can. With the system's, page faults are a fifth of the time at `-O0`.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    limpid::cli::main()
}

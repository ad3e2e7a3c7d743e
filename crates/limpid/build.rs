//! Records the host's triple and whether the JIT runs there, and links the command so that it starts quickly.
//!
//! It is at a fixed address. Otherwise the loader patches 24,000 pointers in the instruction tables at each start, which
//! takes as long as compiling a small module. And `hot-text.ld` puts the code of the commonest job together.

use std::env;

fn main() {
    let setting = |name| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if setting("OS") == "linux" && setting("ENV") == "gnu" && !setting("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        if env::var("PROFILE").as_deref() == Ok("release") && has_default_linker() {
            println!("cargo::rustc-link-arg-bins=-T{}/hot-text.ld", env!("CARGO_MANIFEST_DIR"));
        }
    }
    println!("cargo::rustc-check-cfg=cfg(jit)");
    if setting("OS") == "linux" && setting("ENV") == "gnu" && ["x86_64", "aarch64"].contains(&&*setting("ARCH")) {
        println!("cargo::rustc-cfg=jit");
    }
    println!("cargo::rustc-env=HOST_TRIPLE={}", env::var("TARGET").expect("Cargo names the target"));
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=hot-text.ld");
}

/// Some others, such as mold and gold, cannot read the script. `mold -run` shows only in `MOLD_PATH`.
fn has_default_linker() -> bool {
    println!("cargo::rerun-if-env-changed=MOLD_PATH");
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    !flags.contains("link") && env::var_os("RUSTC_LINKER").is_none() && env::var_os("MOLD_PATH").is_none()
}

//! Records the host's triple, and links the command at a fixed address. Otherwise the loader patches 24,000 pointers in
//! the instruction tables at each start, which takes as long as compiling a small module.

fn main() {
    let setting = |name| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if setting("OS") == "linux" && setting("ENV") == "gnu" && !setting("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rustc-env=HOST_TRIPLE={}", std::env::var("TARGET").expect("Cargo names the target"));
    println!("cargo::rerun-if-changed=build.rs");
}

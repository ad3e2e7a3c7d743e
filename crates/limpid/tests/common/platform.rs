//! The target that tests which run code are for: x86-64, or AArch64 under qemu if `LIMPID_TEST_TARGET=aarch64`.
//!
//! Several test binaries include this file.

pub struct Platform {
    pub name: &'static str,
    pub triple: &'static str,
    pub cc: &'static str,
    /// What comes before a program on the command line that runs it.
    pub launcher: &'static [&'static str],
}

pub fn platform() -> Platform {
    match std::env::var("LIMPID_TEST_TARGET").as_deref() {
        Err(_) | Ok("x86_64") => Platform { name: "x86_64", triple: "x86_64-linux-gnu", cc: "cc", launcher: &["env"] },
        Ok("aarch64") => Platform {
            name: "aarch64",
            triple: "aarch64-linux-gnu",
            cc: "aarch64-linux-gnu-gcc",
            launcher: &["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"],
        },
        Ok(other) => panic!("LIMPID_TEST_TARGET is {other}, not x86_64 or aarch64"),
    }
}

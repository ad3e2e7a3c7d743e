//! `cargo xtask install`: the command, and the C API with all that build systems look for, in one prefix.
//!
//! Nothing that is installed names the prefix, so it can be moved or packaged.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::shell::{Outcome, cargo, command, root, run};

const SHARED: &str = "liblimpid_llvm.so";
const STATIC: &str = "liblimpid_llvm.a";

/// `built` is a folder in which Cargo has built the command and the libraries already.
pub fn install(prefix: &Path, built: Option<&Path>) -> Outcome {
    let absolute = |path: &Path| std::path::absolute(path).map_err(cannot("find", path));
    let prefix = absolute(prefix)?;
    let built = built.map_or_else(build, absolute)?;
    let capi = root().join("crates/capi");
    copy(&built.join("limpid"), &prefix.join("bin/limpid"))?;
    let link = prefix.join("bin/llvm-config");
    make_room(&link).and_then(|()| std::os::unix::fs::symlink("limpid", &link)).map_err(cannot("write", &link))?;
    copy(&capi.join("include"), &prefix.join("include"))?;
    copy(&capi.join("lib"), &prefix.join("lib"))?;
    copy(&built.join(SHARED), &prefix.join("lib").join(SHARED))?;
    seal(&built.join(STATIC), &prefix.join("lib").join(STATIC))?;
    eprintln!("installed in {}", prefix.display());
    Ok(())
}

fn build() -> Outcome<PathBuf> {
    let target = root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    run(cargo().args(["build", "--release", "--locked", "--target-dir"]).arg(&target))?;
    Ok(target.join("release"))
}

fn cannot(action: &str, path: &Path) -> impl FnOnce(io::Error) -> String {
    move |error| format!("cannot {action} {}: {error}", path.display())
}

/// An old file is removed rather than overwritten, since a running program may have it mapped.
fn make_room(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Copies a file, or all that is in a folder.
fn copy(from: &Path, to: &Path) -> Outcome {
    if !fs::metadata(from).map_err(cannot("read", from))?.is_dir() {
        return make_room(to).and_then(|()| fs::copy(from, to)).map(drop).map_err(cannot("write", to));
    }
    for entry in fs::read_dir(from).map_err(cannot("read", from))? {
        let name = entry.map_err(cannot("read", from))?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

/// Makes a static library in which only the API's names are global. Cargo's has Rust's standard library in the open,
/// which would clash with that of a Rust program, as soon as `llvm-sys` links it.
fn seal(from: &Path, to: &Path) -> Outcome {
    let object = to.with_extension("o");
    make_room(to).map_err(cannot("write", to))?;
    let mut link = command("ld");
    link.args(["--relocatable", "--force-group-allocation", "--strip-debug", "--whole-archive"]);
    run(link.arg(from).arg("-o").arg(&object))?;
    let mut hide = command("objcopy");
    hide.args(["--wildcard", "--keep-global-symbol=LLVM*", "--remove-section=.llvmbc", "--remove-section=.llvmcmd"]);
    run(hide.arg(&object))?;
    run(command("ar").arg("crsD").arg(to).arg(&object))?;
    fs::remove_file(&object).map_err(cannot("remove", &object))
}

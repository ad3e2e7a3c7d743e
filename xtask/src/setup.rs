//! Installs what the tests need. Where it may not install, it names what is missing and fails.

use std::path::PathBuf;
use std::process::Command;

use crate::shell::{Outcome, command, npm, read, root, run};

#[derive(Clone, Copy, PartialEq)]
pub enum Suite {
    Quick,
    Long,
}

pub fn debian_packages(suite: Suite) -> Outcome {
    let missing: Vec<&str> = include_str!("../debian-packages.txt")
        .lines()
        .take_while(|&line| suite == Suite::Long || line != "[long]")
        .filter(|line| !line.is_empty() && !line.starts_with(['#', '[']))
        .filter(|package| !is_installed(package))
        .collect();
    install(&missing)
}

/// The linters and the browser driver of the explorer's front end. Any Node.js will do, so Debian's is a last resort.
pub fn node_packages() -> Outcome {
    if read(npm().arg("--version")).is_empty() {
        install(&["npm"])?;
    }
    run(npm().args(["ci", "--no-audit", "--no-fund"]))
}

fn install(missing: &[&str]) -> Outcome {
    if missing.is_empty() {
        return Ok(());
    }
    if read(command("id").arg("-u")).trim() != "0" {
        return Err(format!("the tests need these packages:\n  sudo apt-get install {}", missing.join(" ")));
    }
    // One unreachable source fails the update, and the install may succeed all the same.
    if let Err(message) = run(command("apt-get").arg("update")) {
        eprintln!("{message}");
    }
    run(command("apt-get")
        .env("DEBIAN_FRONTEND", "noninteractive")
        .args(["install", "--yes", "--quiet", "--no-install-recommends"])
        .args(missing))
}

fn is_installed(package: &str) -> bool {
    read(command("dpkg-query").args(["--show", "--showformat=${db:Status-Status}", package])).starts_with("installed")
}

/// A virtual environment that holds the tools of `python-tools.txt`.
pub struct PythonTools(PathBuf);

impl PythonTools {
    pub fn tool(&self, name: &str) -> Command {
        command(self.0.join("bin").join(name))
    }
}

pub fn python_tools() -> Outcome<PythonTools> {
    let tools = PythonTools(root().join("target/python-tools"));
    if !tools.0.join("bin/pip").exists() {
        run(command("python3").args(["-m", "venv"]).arg(&tools.0))?;
    }
    run(tools.tool("pip").args(["install", "--quiet", "--disable-pip-version-check", "-r", "xtask/python-tools.txt"]))?;
    Ok(tools)
}

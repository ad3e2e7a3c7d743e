//! Help, completions, the manual page, and the docs' table of flags.

use crate::*;

#[test]
fn every_command_has_help_with_an_example() {
    let folder = Folder::new();
    let overview = stdout(&mut folder.limpid("--help"));
    let listed = overview
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = listed.filter(|&name| name != "help").collect();
    assert!(commands.len() >= 8, "{overview}");
    for command in commands {
        assert!(stdout(&mut folder.limpid(&format!("{command} --help"))).contains("Example"), "{command}");
    }
    assert!(stdout(&mut folder.limpid("--version")).contains("LLVM 14 to 23"));
}

#[test]
fn completions_and_the_manual_know_the_flags() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = stdout(&mut folder.limpid(&format!("completions {shell}")));
        assert!(script.contains("relocation-model"), "{shell}");
        folder.write(shell, script);
    }
    ends_with(0, folder.command("bash").args(["-n", "bash"]));
    let page = stdout(&mut folder.limpid("man"));
    assert!(page.contains(".TH limpid 1") && page.contains(r"relocation\-model"));
}

#[test]
fn the_docs_list_every_flag() {
    let docs = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/manual/llc.md")).unwrap();
    let help = stdout(&mut Folder::new().limpid("llc --help"));
    let rows: Vec<_> =
        help.lines().filter(|line| line.starts_with("  -")).filter_map(|line| line.trim().split_once(' ')).collect();
    assert!(rows.len() > 50);
    for (flag, meaning) in rows {
        let row = format!("| `{}` | {} |", flag.replace('|', "\\|"), meaning.trim());
        assert!(docs.contains(&row), "docs/manual/llc.md lacks this row:\n{row}");
    }
}

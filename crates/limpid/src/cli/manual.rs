//! `limpid completions` and `limpid man`, both made from the command's own definition.

use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, arg, value_parser};
use clap_complete::Shell;

use super::request::flag_rows;
use super::{command, print};
use crate::Error;

pub fn completions_command() -> Command {
    Command::new("completions")
        .about("Print a shell's completion script")
        .arg(arg!(<SHELL> "The shell").value_parser(value_parser!(Shell)))
        .after_help("Example:\n  limpid completions bash > ~/.local/share/bash-completion/completions/limpid")
}

pub fn completions(matches: &ArgMatches) -> Result<ExitCode, Error> {
    let mut script = Vec::new();
    let shell = *matches.get_one::<Shell>("SHELL").expect("it is required");
    clap_complete::generate(shell, &mut with_llc_flags(), "limpid", &mut script);
    print(&String::from_utf8_lossy(&script))
}

pub fn man_command() -> Command {
    Command::new("man")
        .about("Print the manual page")
        .after_help("Example:\n  limpid man > ~/.local/share/man/man1/limpid.1")
}

pub fn man(_: &ArgMatches) -> Result<ExitCode, Error> {
    let mut page = Vec::new();
    render(&mut page).map_err(|error| Error::io("write the manual page", &error))?;
    print(&String::from_utf8_lossy(&page))
}

/// One page: the commands, then a section for each command's options.
fn render(page: &mut Vec<u8>) -> std::io::Result<()> {
    let root = with_llc_flags().version(env!("CARGO_PKG_VERSION"));
    clap_mangen::Man::new(root.clone()).render(page)?;
    for command in root.get_subcommands().filter(|command| command.get_opts().next().is_some()) {
        if !matches!(command.get_name(), "run" | "lli" | "explain") {
            let mut section = Vec::new();
            clap_mangen::Man::new(command.clone()).render_options_section(&mut section)?;
            let heading = format!(".SH \"OPTIONS OF {}\"", command.get_name().to_uppercase());
            page.extend(String::from_utf8_lossy(&section).replacen(".SH OPTIONS", &heading, 1).bytes());
        }
    }
    Ok(())
}

/// The command, with `llc`'s flags in their two-dash spelling, which is the one that clap can describe.
fn with_llc_flags() -> Command {
    let flags = || {
        flag_rows().filter(|row| !matches!(row.name, "h" | "help")).map(|row| {
            let flag = Arg::new(row.name).help(row.help);
            let flag =
                if let [letter] = row.name.as_bytes() { flag.short(char::from(*letter)) } else { flag.long(row.name) };
            match row.placeholder {
                Some(placeholder @ ("FILE" | "DIR")) => flag.value_name(placeholder).value_hint(ValueHint::AnyPath),
                Some(placeholder) => flag.value_name(placeholder),
                None => flag.action(ArgAction::SetTrue),
            }
        })
    };
    let takes_flags = |command: &Command| matches!(command.get_name(), "llc" | "run" | "lli" | "explain");
    command().mut_subcommands(|command| if takes_flags(&command) { command.args(flags()) } else { command })
}

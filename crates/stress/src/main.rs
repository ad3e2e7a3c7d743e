//! `limpid-stress`: runs a range of seeds against a compiler.

use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use limpid_stress::{Case, Configuration, Target, check};

fn parse_seeds(text: &str) -> Result<Range<u64>, std::num::ParseIntError> {
    Ok(match text.split_once("..") {
        Some((start, end)) => start.parse()?..end.parse()?,
        None => text.parse().map(|seed: u64| seed..seed.saturating_add(1))?,
    })
}

fn command() -> Command {
    let list = |name: &'static str| Arg::new(name).long(name).value_delimiter(',').action(ArgAction::Append);
    let folder =
        |name: &'static str| Arg::new(name).long(name).value_name("FOLDER").value_parser(value_parser!(PathBuf));
    Command::new("limpid-stress").about("Compiles and runs random IR whose results are known").args([
        Arg::new("compiler")
            .required(true)
            .value_parser(value_parser!(PathBuf))
            .help("A limpid, or one of LLVM's llcs"),
        Arg::new("seeds").required(true).value_parser(parse_seeds).help("One, or a range such as 0..1000"),
        list("target").value_parser(Target::ALL.map(Target::name)).default_values(Target::ALL.map(Target::name)),
        list("level").value_parser(["0", "1", "2", "3"]).default_values(["0", "2"]).help("What follows -O"),
        folder("reduce").help("Shrinks each seed's first failure, and writes it here"),
        folder("write").help("Only writes each seed's module here"),
        Arg::new("flags").last(true).num_args(0..).help("More flags for llc"),
    ])
}

fn run(matches: &ArgMatches) -> io::Result<bool> {
    let strings = |name| matches.get_many::<String>(name).into_iter().flatten();
    let seeds = matches.get_one::<Range<u64>>("seeds").expect("it is required").clone();
    if let Some(folder) = matches.get_one::<PathBuf>("write") {
        std::fs::create_dir_all(folder)?;
        for seed in seeds {
            std::fs::write(folder.join(format!("{seed}.ll")), Case::new(seed).module(seed))?;
        }
        return Ok(true);
    }
    let compiler = matches.get_one::<PathBuf>("compiler").expect("it is required");
    let mut configurations = Vec::new();
    for target in Target::ALL.into_iter().filter(|target| strings("target").any(|name| name == target.name())) {
        for level in strings("level") {
            let flags = [format!("-O{level}")].into_iter().chain(strings("flags").cloned()).collect();
            configurations.push(Configuration { compiler: compiler.clone(), target, flags });
        }
    }
    let mut failed = Vec::new();
    let function_count = check(seeds.clone(), &configurations, |finding| {
        println!("{finding}");
        if let Some(folder) = matches.get_one::<PathBuf>("reduce").filter(|_| !failed.contains(&finding.seed)) {
            std::fs::create_dir_all(folder)?;
            std::fs::write(folder.join(format!("{}.ll", finding.seed)), finding.reduce()?)?;
        }
        failed.push(finding.seed);
        Ok(())
    })?;
    let (configurations, failures) = (configurations.len(), failed.len());
    println!(
        "seeds {seeds:?}: {function_count} functions in each of {configurations} configurations, {failures} failures"
    );
    Ok(failed.is_empty())
}

fn main() -> ExitCode {
    match run(&command().get_matches()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("limpid-stress: {error}");
            ExitCode::from(2)
        }
    }
}

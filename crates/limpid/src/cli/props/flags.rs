//! The flags of `limpid props`, and what they ask for.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, arg, value_parser};
use limpid_properties::corpus::Request;
use limpid_properties::report::{Format, Ranking};
use limpid_properties::table::INSTRUCTIONS;
use limpid_properties::{Property, Set, Thresholds};

use crate::Error;

const EXAMPLES: &str = "\
Examples:
  limpid props --top 20 main.bc
  limpid props --detailed --format llvm main.bc
  limpid props --extended corpus/ -o properties.parquet
  limpid props --compare c/ rust/";

const BIG: &str = "big-basic-block-instruction-threshold";
const MEDIUM: &str = "medium-basic-block-instruction-threshold";
const MANY: &str = "call-with-many-arguments-threshold";

pub fn command() -> Command {
    let paths = "Bitcode, text, objects with embedded bitcode, archives or folders; - is stdin";
    Command::new("props")
        .about("Print LLVM's function properties, for one file or a corpus")
        .arg(
            Arg::new("PATH")
                .help(paths)
                .num_args(1..)
                .required_unless_present("list")
                .value_parser(value_parser!(PathBuf)),
        )
        .arg(arg!(--detailed "All 49 of LLVM's properties, not only the basic 9"))
        .arg(arg!(--extended "Those and limpid's own, such as a count for each opcode"))
        .arg(
            arg!(--columns <NAMES> "Only these properties, with commas between them")
                .value_delimiter(',')
                .value_parser(property),
        )
        .arg(arg!(--list "Name and explain every property"))
        .arg(
            arg!(--format <FORMAT> "By default what the output's extension says, or else table")
                .value_parser(Format::NAMES.map(|(name, _)| name)),
        )
        .arg(
            arg!(-o --output <FILE> "Where to write; - is stdout")
                .default_value("-")
                .value_parser(value_parser!(PathBuf)),
        )
        .arg(arg!(--sort <NAME> "Order by this property, largest first").value_parser(property))
        .arg(arg!(--top <N> "Only the first N functions; by default the largest").value_parser(value_parser!(usize)))
        .arg(arg!(--compare "Set the paths side by side, each as one corpus").conflicts_with_all(["sort", "top"]))
        .arg(
            arg!(--threads <N> "How many threads to use; 0 is one for each core")
                .default_value("0")
                .value_parser(value_parser!(usize)),
        )
        .args(threshold_flags())
        .after_help(EXAMPLES)
}

pub fn threshold_flags() -> [Arg; 3] {
    let flag = |name, default, help| {
        Arg::new(name).long(name).value_name("N").default_value(default).help(help).value_parser(value_parser!(u32))
    };
    [
        flag(BIG, "500", "Blocks are big past this many instructions"),
        flag(MEDIUM, "15", "Blocks are medium past this many instructions"),
        flag(MANY, "4", "A call has many arguments past this many"),
    ]
}

pub fn thresholds(matches: &ArgMatches) -> Thresholds {
    let [big_block, medium_block, many_arguments] =
        [BIG, MEDIUM, MANY].map(|name| *matches.get_one(name).expect("it has a default"));
    Thresholds { big_block, medium_block, many_arguments }
}

fn property(name: &str) -> Result<Property, String> {
    Property::find(name.trim()).ok_or_else(|| {
        let likeness = |known: &str| strsim::jaro_winkler(&known.to_lowercase(), &name.to_lowercase());
        let names = Set::Extended.properties().flat_map(|property| [property.name(), property.heading()]);
        let nearest = names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
        format!("no property has this name; did you mean {nearest}? --list names them all")
    })
}

pub struct Flags<'a> {
    pub output: &'a Path,
    pub format: Format,
    pub columns: Vec<Property>,
    pub ranking: Option<Ranking>,
    pub compare: bool,
    pub request: Request,
}

impl<'a> Flags<'a> {
    pub fn new(matches: &'a ArgMatches) -> Result<Self, Error> {
        let output = matches.get_one::<PathBuf>("output").expect("it has a default");
        let name = matches.get_one::<String>("format").map(String::as_str).or_else(|| output.extension()?.to_str());
        let format = Format::NAMES.iter().find(|known| Some(known.0) == name).map_or(Format::Table, |known| known.1);
        let compare = matches.get_flag("compare");
        if compare && matches!(format, Format::Llvm | Format::Parquet) {
            return Err(Error::option("--compare writes a table, json or csv"));
        }
        let set = Set::new(compare || matches.get_flag("detailed"), matches.get_flag("extended"));
        let mut columns: Vec<Property> = Vec::new();
        for column in matches
            .get_many("columns")
            .map_or_else(|| set.properties().collect(), |names| names.copied().collect::<Vec<_>>())
        {
            columns.extend((!columns.contains(&column)).then_some(column));
        }
        let by = matches.get_one::<Property>("sort").copied();
        let top = matches.get_one::<usize>("top").copied();
        let ranking = (by.is_some() || top.is_some()).then(|| Ranking { by: by.unwrap_or(INSTRUCTIONS), top });
        let threads = match *matches.get_one("threads").expect("it has a default") {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => usize::min(threads, 1024),
        };
        let set = columns.iter().copied().chain(by).map(Set::holding).fold(set, Set::max);
        Ok(Flags {
            output,
            format,
            columns,
            ranking,
            compare,
            request: Request { set, thresholds: thresholds(matches), threads },
        })
    }
}

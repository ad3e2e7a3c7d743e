//! Runs tests of which some need a processor's features. Those that this one lacks are skipped, and the summary says so.
//!
//! Several test binaries include this file.

use std::collections::BTreeMap;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

#[derive(Default)]
pub struct Trials {
    all: Vec<Trial>,
    /// The names of those that are skipped, by the feature that they lack.
    skipped: BTreeMap<String, Vec<String>>,
}

impl Trials {
    /// Adds a test that needs these features, as the kernel names them.
    pub fn add(&mut self, trial: Trial, features: &[impl AsRef<str>]) {
        match features.iter().map(AsRef::as_ref).find(|feature| !host_has(feature)) {
            Some(lacking) => self.skip(trial.name(), lacking),
            None => self.all.push(trial),
        }
    }

    pub fn skip(&mut self, name: &str, lacking: &str) {
        self.skipped.entry(lacking.to_owned()).or_default().push(name.to_owned());
        let message = format!("this processor lacks {lacking}");
        self.all.push(Trial::test(name, || Err(message.into())).with_ignored_flag(true));
    }

    pub fn run(self) -> ExitCode {
        let arguments = Arguments::from_args();
        let conclusion = libtest_mimic::run(&arguments, self.all);
        for (feature, names) in self.skipped.iter().filter(|_| conclusion.num_ignored > 0) {
            let is_chosen = |name: &&String| {
                let matches = |filter: &String| if arguments.exact { *name == filter } else { name.contains(filter) };
                arguments.filter.as_ref().is_none_or(matches) && !arguments.skip.iter().any(matches)
            };
            let count = names.iter().filter(is_chosen).count();
            if count > 0 {
                println!("skipped: {count}, since this processor lacks {feature}");
            }
        }
        if conclusion.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}

impl Extend<Trial> for Trials {
    fn extend<I: IntoIterator<Item = Trial>>(&mut self, trials: I) {
        self.all.extend(trials);
    }
}

pub fn host_has(feature: &str) -> bool {
    std::fs::read_to_string("/proc/cpuinfo").is_ok_and(|info| info.split_whitespace().any(|word| word == feature))
}

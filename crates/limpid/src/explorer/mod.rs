//! Gathers what the explorer shows.

mod compilation;

use std::path::PathBuf;

use limpid_explorer::heat::Profile;
use limpid_explorer::{Names, choose};

pub use compilation::{Compilation, Setting};

use crate::Error;
use crate::driver::Job;
use crate::flags::nearest;

/// What a page holds. Detail is for the functions with these names, or else for the most telling, up to so many IR
/// instructions.
pub struct Choice {
    pub names: Vec<String>,
    pub budget: usize,
    pub source_roots: Vec<PathBuf>,
    pub profile: Option<Profile>,
}

impl Default for Choice {
    fn default() -> Choice {
        Choice { names: Vec::new(), budget: 12_000, source_roots: Vec::new(), profile: None }
    }
}

/// The offline page, and what it warns of. `name` and `flags` are only shown.
pub fn explain(
    input: &[u8],
    name: &str,
    job: &Job,
    choice: &Choice,
    flags: &str,
) -> Result<(String, Vec<String>), Error> {
    let setting = Setting { name, flags, job, source_roots: &choice.source_roots, profile: choice.profile.as_ref() };
    Compilation::with(input, setting, |compilation| {
        let chosen = match choice.names.is_empty() {
            true => choose(&compilation.functions, choice.budget),
            false => find(&compilation.names, &choice.names)?,
        };
        let mut page = compilation.report(&chosen, choice.names.is_empty().then_some(choice.budget)).start();
        for (&index, history) in chosen.iter().zip(compilation.histories(&chosen)?) {
            page.add_detail(index, &compilation.detail(index)?);
            history.inspect(|json| page.add_history(index, json));
        }
        Ok((page.finish(), compilation.notices.iter().map(|notice| notice.text.clone()).collect()))
    })
}

/// The indices of the functions that `--function` names.
pub fn find(names: &Names, wanted: &[String]) -> Result<Vec<usize>, Error> {
    names.find(wanted).map_err(|unknown| {
        let similar = nearest(unknown, names.titles()).or_else(|| names.titles().find(|it| it.contains(unknown)));
        let advice = similar.map(|name| format!("; did you mean {name:?}?")).unwrap_or_default();
        Error::option(format!("no function named {unknown:?} is defined{advice}"))
    })
}

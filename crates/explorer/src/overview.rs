//! What a page knows of the whole module.

use limpid_observe::Timings;
use limpid_observe::statistics::Row;
use limpid_properties::Set;
use serde_json::{Value, json};

use crate::heat::Profile;
use crate::{Names, Page, Summary};

/// Something that the reader must know before trusting the page.
#[derive(Clone, Debug, Default)]
pub struct Notice {
    pub text: String,
    /// Names or samples, which are shown on request.
    pub lines: Vec<String>,
}

pub struct Report<'a> {
    /// The input's name.
    pub input: &'a str,
    /// The flags that it was compiled with.
    pub flags: &'a str,
    /// Whether the input is a log of LLVM's, and no module.
    pub is_log: bool,
    pub counters: &'a [Row],
    pub timings: &'a Timings,
    pub functions: &'a [Summary],
    pub names: &'a Names,
    /// The indices of the functions that get detail, sorted.
    pub chosen: &'a [usize],
    /// The budget that chose them; `None` if the user did.
    pub budget: Option<usize>,
    pub notices: &'a [Notice],
    pub profile: Option<&'a Profile>,
}

impl Report<'_> {
    /// The page up to its details.
    pub fn start(&self) -> Page {
        let mut page = Page::new(self.input, "");
        page.add_data("overview", &self.to_json(false));
        page
    }

    /// The JSON text of an `Overview`. A live page has detail for any function, and gets most figures along with it.
    pub fn to_json(&self, is_live: bool) -> String {
        let functions = self.functions.iter().enumerate().map(|(index, function)| {
            let mut row = function.to_json(!is_live);
            self.names.describe(index, &mut row);
            row["hasDetail"] = (is_live || self.chosen.binary_search(&index).is_ok()).into();
            row.to_string()
        });
        let counters = self.counters.iter().map(|row| json!([row.key(), row.value, row.description]));
        let passes = self.timings.rows().into_iter().map(|(pass, time)| json!([pass, time.as_secs_f64()]));
        let notices = self.notices.iter().map(|Notice { text, lines }| json!({"text": text, "lines": lines}));
        let module = json!({
            "input": self.input,
            "flags": self.flags,
        "isLog": self.is_log,
            "version": env!("CARGO_PKG_VERSION"),
            "budget": self.budget,
            "counters": Value::from_iter(counters),
            "passes": Value::from_iter(passes),
            "propertyNames": Value::from_iter(Set::Detailed.properties().map(|it| it.name())),
            "notices": Value::from_iter(notices),
            "profile": self.profile.map(|it| json!({"unit": it.unit, "total": it.total, "isExact": it.is_exact})),
        });
        // A tree of values for all the functions would be many times larger than their text.
        format!(r#"{{"functions":[{}],{}"#, Vec::from_iter(functions).join(","), &module.to_string()[1..])
    }
}

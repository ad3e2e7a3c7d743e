//! One check's pattern: literal text, `{{REGEX}}`, `[[NAME:REGEX]]` to capture and `[[NAME]]` to repeat a capture.

use std::collections::HashMap;

use regex_lite::Regex;

/// What the checks so far have captured, by name.
pub type Captures = HashMap<String, String>;

pub struct Pattern {
    regex: Regex,
    /// The name that each group stands for. Group `n` is called `gn`.
    groups: Vec<String>,
}

/// Any run of blanks counts as one space.
pub fn squeeze(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Pattern {
    pub fn compile(text: &str, captures: &Captures) -> Result<Pattern, String> {
        let text = squeeze(text);
        let special = Regex::new(r"\{\{(.*?\}*)\}\}|\[\[([A-Za-z_]\w*)(?::(.*?\]?))?\]\]").expect("it is valid");
        let mut regex = String::new();
        let mut groups = Vec::new();
        let mut defined_here: HashMap<&str, &str> = HashMap::new();
        let mut end = 0;
        for found in special.captures_iter(&text) {
            let whole = found.get(0).expect("a match has its text");
            regex += &regex_lite::escape(&text[end..whole.start()]);
            end = whole.end();
            let Some(name) = found.get(2).map(|name| name.as_str()) else {
                regex += &format!("(?:{})", &found[1]);
                continue;
            };
            defined_here.extend(found.get(3).map(|inner| (name, inner.as_str())));
            match (defined_here.get(name), captures.get(name)) {
                (Some(inner), _) => {
                    regex += &format!("(?P<g{}>{inner})", groups.len());
                    groups.push(name.to_owned());
                }
                (None, Some(value)) => regex += &regex_lite::escape(value),
                (None, None) => return Err(format!("nothing has captured {name}: {text}")),
            }
        }
        regex += &regex_lite::escape(&text[end..]);
        let regex = Regex::new(&regex).map_err(|error| format!("{text}: {error}"))?;
        Ok(Pattern { regex, groups })
    }

    /// What the pattern captures in `line`, if it is there.
    pub fn find(&self, line: &str) -> Option<Captures> {
        self.regex.captures_iter(line).find_map(|found| {
            let mut captures = Captures::new();
            for (number, name) in self.groups.iter().enumerate() {
                let value = &found[format!("g{number}").as_str()];
                if captures.insert(name.clone(), value.to_owned()).is_some_and(|earlier| earlier != value) {
                    return None;
                }
            }
            Some(captures)
        })
    }
}

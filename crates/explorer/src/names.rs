//! Functions' names as people know them: in full, and as a title that is short and that no other function has.

use limpid_demangle::{Detail, demangle};
use rustc_hash::FxHashMap;
use serde_json::Value;

/// The most letters of a title, besides what tells it from another.
const TITLE_LENGTH: usize = 100;
const DIFFERENCE_LENGTH: usize = 32;

struct Name {
    symbol: String,
    full: String,
    title: String,
}

pub struct Names(Vec<Name>);

impl Names {
    pub fn new<'a>(symbols: impl IntoIterator<Item = &'a str>) -> Names {
        let name = |symbol: &str| {
            let full = demangle(symbol, Detail::Signature);
            Name { symbol: symbol.to_owned(), title: shortened(symbol, &full), full }
        };
        let mut names = Names(symbols.into_iter().map(name).collect());
        for group in names.namesakes() {
            let differences = differences(&Vec::from_iter(group.iter().map(|&index| names.0[index].full.as_str())));
            for (index, difference) in group.into_iter().zip(differences).filter(|(_, text)| !text.is_empty()) {
                names.0[index].title += &format!(" […{difference}…]");
            }
        }
        for group in names.namesakes() {
            group.into_iter().zip(1..).for_each(|(index, number)| names.0[index].title += &format!(" #{number}"));
        }
        names
    }

    /// The groups of functions that share a title.
    fn namesakes(&self) -> Vec<Vec<usize>> {
        let mut groups: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        self.0.iter().enumerate().for_each(|(index, name)| groups.entry(&name.title).or_default().push(index));
        groups.into_values().filter(|group| group.len() > 1).collect()
    }

    pub fn title(&self, index: usize) -> &str {
        &self.0[index].title
    }

    pub fn titles(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.iter().map(|name| name.title.as_str())
    }

    /// Adds the members of a `Named`.
    pub(crate) fn describe(&self, index: usize, object: &mut Value) {
        let Name { symbol, full, title } = &self.0[index];
        object["name"] = symbol.as_str().into();
        object["title"] = title.as_str().into();
        if full != title {
            object["fullName"] = full.as_str().into();
        }
    }

    /// The sorted indices of the functions that are `wanted`, or else the first name that none has.
    ///
    /// A symbol or a title means one function. A name without its parameters or template arguments means all such.
    pub fn find<'w>(&self, wanted: &'w [String]) -> Result<Vec<usize>, &'w str> {
        let spellings: [fn(&Name, &str) -> bool; 4] = [
            |name, text| name.symbol == text,
            |name, text| name.title == text,
            |name, text| name.full == text,
            |name, text| {
                let bare = demangle(&name.symbol, Detail::Name);
                bare == text || nested_up_to(&bare, 0).replace("::<…>", "").replace("<…>", "") == text
            },
        ];
        let mut indices = Vec::new();
        for text in wanted {
            let matching = |spelling: &fn(&Name, &str) -> bool| {
                Vec::from_iter((0..self.0.len()).filter(|&index| spelling(&self.0[index], text)))
            };
            indices.extend(spellings.iter().map(matching).find(|found| !found.is_empty()).ok_or(text.as_str())?);
        }
        indices.sort_unstable();
        indices.dedup();
        Ok(indices)
    }
}

/// A long name loses its parameters, and then as few levels of its template arguments as it must.
fn shortened(symbol: &str, full: &str) -> String {
    let fits = |text: &str| text.chars().count() <= TITLE_LENGTH;
    if fits(full) {
        return full.to_owned();
    }
    let bare = demangle(symbol, Detail::Name);
    let parameters = if bare == full { "" } else { "(…)" };
    let short = [4, 3, 2, 1].into_iter().map(|depth| nested_up_to(&bare, depth)).find(|text| fits(text));
    let mut letters: Vec<char> = short.unwrap_or_else(|| nested_up_to(&bare, 0)).chars().collect();
    if letters.len() > TITLE_LENGTH {
        letters.splice(TITLE_LENGTH / 2..letters.len() - TITLE_LENGTH / 2, ['…']);
    }
    String::from_iter(letters) + parameters
}

/// A name with `limit` levels of template arguments, and without their namespaces.
fn nested_up_to(name: &str, limit: usize) -> String {
    // Rust's `<Type as Trait>::method` starts with brackets that hold no arguments.
    let limit = limit + usize::from(name.starts_with('<'));
    let mut short = String::new();
    let mut depth = 0;
    for (at, letter) in name.char_indices() {
        let before = &name[..at];
        let is_bracket =
            || !before.trim_end_matches(['<', '>', '-', '=']).ends_with("operator") && !before.ends_with('-');
        match letter {
            '<' if is_bracket() => {
                short += ["<", "<…", ""][(depth + 1_usize).saturating_sub(limit).min(2)];
                depth += 1;
            }
            '>' if depth > 0 && is_bracket() => {
                depth -= 1;
                short += if depth <= limit { ">" } else { "" };
            }
            _ if depth > limit => {}
            ':' if depth > 0 && short.ends_with(':') && !short.ends_with(">:") && !name[at + 1..].starts_with('<') => {
                short.pop();
                short.truncate(short.trim_end_matches(is_in_word).len());
            }
            _ => short.push(letter),
        }
    }
    short
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// For each name, the words at which it parts from the one that is most like it; nothing if that is the same.
fn differences(names: &[&str]) -> Vec<String> {
    let mut sorted = names.to_vec();
    sorted.sort_unstable();
    sorted.dedup();
    let difference = |&name: &&str| {
        let at = sorted.partition_point(|&other| other < name);
        let neighbours = [at.checked_sub(1), Some(at + 1)].into_iter().filter_map(|at| sorted.get(at?));
        let shared =
            neighbours.map(|other| name.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count()).max()?;
        let start = name[..name.floor_char_boundary(shared)].trim_end_matches(is_in_word).len();
        Some(name[start..].chars().take(DIFFERENCE_LENGTH).collect())
    };
    names.iter().map(|name| difference(name).unwrap_or_default()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_the_arguments_that_fit() {
        let symbol = "_ZNSt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaIS5_EE5clearEv";
        let names = Names::new([symbol]);
        let title =
            "std::vector<basic_string<char, char_traits<…>, allocator<…> >, allocator<basic_string<…> > >::clear(…)";
        assert_eq!(names.title(0), title);
        for spelling in [symbol, title, "std::vector::clear"] {
            assert_eq!(names.find(&[spelling.to_owned()]), Ok(vec![0]));
        }
    }

    #[test]
    fn no_two_functions_share_a_title() {
        let long = "x".repeat(120);
        let symbols = [format!("_Z1f120{long}i"), format!("_Z1f120{long}d"), "_ZN1AC1Ev".into(), "_ZN1AC2Ev".into()];
        let names = Names::new(symbols.iter().map(String::as_str));
        assert_eq!(Vec::from_iter(names.titles()), ["f(…) […int)…]", "f(…) […double)…]", "A::A() #1", "A::A() #2"]);
        assert_eq!(names.find(&["A::A()".to_owned()]), Ok(vec![2, 3]));
    }
}

//! Writes the programs as static tables, grouped by the root's operation and type, best rule first.
//!
//! Tables refer to each other by index, so that a position-independent executable has nothing to relocate in them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::declarations::{Declarations, Item};
use crate::program::{Program, camel_case};

/// A table of expressions, in which equal runs are stored once.
#[derive(Default)]
struct Pool {
    entries: Vec<String>,
    starts: BTreeMap<Vec<String>, usize>,
}

impl Pool {
    fn add(&mut self, run: Vec<String>) -> String {
        let length = run.len();
        let start = *self.starts.entry(run).or_insert_with_key(|run| {
            self.entries.extend_from_slice(run);
            self.entries.len() - length
        });
        format!("Span({start}, {length})")
    }
}

fn features(program: &Program, wanted: bool) -> String {
    let bits = program.features.iter().filter(|(_, present)| *present == wanted);
    let bits: Vec<String> = bits.map(|(name, _)| format!("Features::{}.bits() as u64", name.to_uppercase())).collect();
    if bits.is_empty() { "0".to_owned() } else { bits.join(" | ") }
}

fn documented(item: &Item, definition: String) -> String {
    if item.doc.is_empty() { definition } else { format!("#[doc = {:?}]\n{definition}", item.doc) }
}

pub fn write(mut programs: Vec<Program>, declarations: &Declarations) -> String {
    // Rules for one type come before those for any type.
    programs
        .sort_by_cached_key(|program| (program.key.0.clone(), Reverse(program.key.1.clone()), Reverse(program.rank)));
    let (mut steps, mut actions) = (Pool::default(), Pool::default());
    let (mut groups, mut rules, mut names) = (Vec::new(), Vec::new(), String::new());
    for group in programs.chunk_by(|a, b| a.key == b.key) {
        let (op, ty) = &group[0].key;
        let ty = ty.as_ref().map_or("None".to_owned(), |ty| format!("Some({ty})"));
        groups.push(format!("Group {{ op: {op}, ty: {ty}, rules: Span({}, {}) }}", rules.len(), group.len()));
        for program in group {
            let name = names.find(&program.name).unwrap_or_else(|| {
                names.push_str(&program.name);
                names.len() - program.name.len()
            });
            rules.push(format!(
                "Rule {{ name: Span({name}, {}), needs: {}, forbids: {}, guard: {}, steps: {}, actions: {} }}",
                program.name.len(),
                features(program, true),
                features(program, false),
                program.guard,
                steps.add(program.steps.clone()),
                actions.add(program.actions.clone()),
            ));
        }
    }
    let node =
        |(index, item): (usize, &Item)| documented(item, format!("pub const {}: Op = Op::target({index});", item.name));
    let nodes: Vec<String> = declarations.nodes.iter().enumerate().map(node).collect();
    let node_names: Vec<&str> = declarations.nodes.iter().map(|item| item.name.as_str()).collect();
    let matchers: Vec<String> = declarations.matchers.iter().map(|item| camel_case(&item.name)).collect();
    let variants: Vec<String> =
        declarations.matchers.iter().map(|item| documented(item, camel_case(&item.name))).collect();
    let all_matchers: Vec<String> = matchers.iter().map(|name| format!("Matcher::{name}")).collect();
    format!(
        "/// The target's own operations.\npub mod nodes {{\nuse super::Op;\n{nodes}\n\
         /// The name of each, in the order of their numbers.\npub static NAMES: &[&str] = &{node_names:?};\n}}\n\
         /// The operands and predicates that the target recognizes in Rust.\n\
         #[derive(Clone, Copy, Debug)]\npub enum Matcher {{\n{variants}\n}}\n\
         impl Matcher {{\npub const ALL: &[Matcher] = &[{all_matchers}];\n}}\n\
         pub static RULES: RuleSet = RuleSet {{\nnames: {names:?},\ngroups: &[\n{groups}],\nrules: &[\n{rules}],\n\
         steps: &[\n{steps}],\nactions: &[\n{actions}],\n}};\n",
        nodes = nodes.join("\n"),
        variants = variants.join(",\n"),
        all_matchers = all_matchers.join(", "),
        groups = groups.join(",\n"),
        rules = rules.join(",\n"),
        steps = steps.entries.join(",\n"),
        actions = actions.entries.join(",\n"),
    )
}

//! Pipelines in the syntax of `opt -passes`.
//!
//! Adaptors such as `function(…)`, `cgscc(…)` and `loop(…)` are accepted and say nothing: the table knows each pass's
//! kind. Two are limpid's own: see [`Condition`]. Neighbouring passes over functions make one stage.
//! Parameters in angle brackets are ignored, but for those of a [`Step`].

use super::Level;
use super::table::{Kind, Pass, standard};

const ADAPTORS: [&str; 6] = ["module", "cgscc", "function", "loop", "loop-mssa", "devirt"];
/// What only prepares or checks, which happens here whenever it is needed.
const IMPLIED: [&str; 7] =
    ["verify", "require", "invalidate", "lcssa", "no-op-module", "no-op-function", "annotation-remarks"];

/// Which functions a pass runs on. The costly passes would see a function again in each caller that takes it in,
/// so they wait until inlining is over. A small one gets them at once, if they may make it cheap enough to inline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Condition {
    Always,
    /// `if-small(…)`: those that are small when the group starts.
    Small,
    /// `if-deferred(…)`: those that the last such group passed over.
    Deferred,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub pass: &'static Pass,
    pub condition: Condition,
    /// `<lazy>`: it is skipped if only clean-up passes have changed the function since it last ran.
    pub is_lazy: bool,
    /// `<loops>`: it is skipped in a function that has none.
    pub needs_loops: bool,
}

#[derive(Clone, Default)]
pub struct Pipeline {
    /// Each is one pass over the module, or some over functions.
    pub(super) stages: Vec<Vec<Step>>,
    /// The level of the last `default<…>`.
    pub level: Option<Level>,
}

impl std::fmt::Debug for Pipeline {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.passes().map(Pass::name).collect::<Vec<_>>().join(","))
    }
}

impl Pipeline {
    pub fn standard(level: Level) -> Pipeline {
        Pipeline { level: Some(level), ..Pipeline::parse(&standard(level)).expect("the standard pipelines are valid") }
    }

    /// The error is a message.
    pub fn parse(text: &str) -> Result<Pipeline, String> {
        let mut pipeline = Pipeline::default();
        let mut open: Vec<Condition> = Vec::new();
        let current = |open: &[Condition]| open.last().copied().unwrap_or(Condition::Always);
        for item in text.split_inclusive([',', '(', ')']) {
            let word = item.trim_end_matches([',', '(', ')']).trim();
            let (name, parameters) = word.strip_suffix('>').and_then(|it| it.split_once('<')).unwrap_or((word, ""));
            if item.ends_with('(') {
                open.push(match name {
                    "if-small" => Condition::Small,
                    "if-deferred" => Condition::Deferred,
                    _ if ADAPTORS.contains(&name) => current(&open),
                    _ => return Err(format!("`{name}` cannot hold other passes")),
                });
                continue;
            }
            pipeline.add(name, parameters, current(&open))?;
            if item.ends_with(')') {
                open.pop().ok_or("the pipeline closes a parenthesis that it did not open")?;
            }
        }
        if open.is_empty() { Ok(pipeline) } else { Err("the pipeline does not close a parenthesis".to_owned()) }
    }

    fn add(&mut self, name: &str, parameters: &str, condition: Condition) -> Result<(), String> {
        if name.is_empty() || IMPLIED.contains(&name) {
            return Ok(());
        }
        if matches!(name, "default" | "lto" | "lto-pre-link" | "thinlto" | "thinlto-pre-link") {
            let level = Level::from_name(parameters)
                .ok_or_else(|| format!("`{parameters}` is no level; use O0 to O3, Os or Oz"))?;
            self.stages.extend(Pipeline::standard(level).stages);
            self.level = Some(level);
            return Ok(());
        }
        let pass = Pass::find(name)?;
        let has = |wanted| parameters.split(';').any(|parameter| parameter == wanted);
        let step = Step { pass, condition, is_lazy: has("lazy"), needs_loops: has("loops") };
        let is_per_function = |pass: &Pass| matches!(pass.kind, Kind::Function(_) | Kind::BottomUp(_));
        match self.stages.last_mut() {
            Some(stage) if is_per_function(stage[0].pass) && is_per_function(pass) => stage.push(step),
            _ => self.stages.push(vec![step]),
        }
        Ok(())
    }

    /// Takes out the passes with these first names. What is `alwaysinline` is inlined even without `inline`.
    pub fn without(mut self, names: &[&str]) -> Pipeline {
        let is_kept = |pass: &Pass| !names.contains(&pass.name());
        for stage in &mut self.stages {
            for step in stage.iter_mut().filter(|step| step.pass.name() == "inline" && !is_kept(step.pass)) {
                step.pass = Pass::find("always-inline").expect("it is in the table");
            }
            stage.retain(|step| is_kept(step.pass));
        }
        self.stages.retain(|stage| !stage.is_empty());
        self
    }

    pub fn passes(&self) -> impl Iterator<Item = &'static Pass> {
        self.stages.iter().flatten().map(|step| step.pass)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stages(text: &str) -> Result<Vec<Vec<&'static str>>, String> {
        Ok(Pipeline::parse(text)?
            .stages
            .iter()
            .map(|stage| stage.iter().map(|step| step.pass.name()).collect())
            .collect())
    }

    #[test]
    fn neighbouring_function_passes_share_a_stage() {
        let parsed = stages("function(sroa<modify-cfg>, dce),simplifycfg,globaldce,cgscc(inline),verify");
        assert_eq!(parsed.unwrap(), [&["sroa", "adce", "simplifycfg"][..], &["globaldce"], &["inline"]]);
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(stages("sroa,nonsense").unwrap_err(), "unknown pass name 'nonsense'");
        assert!(stages("default<O7>").unwrap_err().contains("`O7` is no level"));
        assert!(stages("function(sroa").is_err() && stages("sroa)").is_err() && stages("sroa(dce)").is_err());
    }
}

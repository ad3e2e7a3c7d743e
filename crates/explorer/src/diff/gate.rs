//! `--fail-if`: a condition on one counter.

use std::str::FromStr;

use super::{Change, Comparison};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Measure {
    /// `>100`
    Value,
    /// `>+10`
    Difference,
    /// `>+5%`
    Percent,
}

#[derive(Clone, Debug)]
pub struct Gate {
    text: String,
    counter: String,
    above: bool,
    inclusive: bool,
    measure: Measure,
    bound: f64,
}

impl FromStr for Gate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || "expected a condition such as regalloc.NumSpills>+5%, …>+10 or …>100".to_owned();
        let (counter, rest) = text.split_once(['<', '>']).ok_or_else(malformed)?;
        let bound = rest.trim_start_matches('=').trim();
        let measure = match bound {
            _ if bound.ends_with('%') => Measure::Percent,
            _ if bound.starts_with(['+', '-']) => Measure::Difference,
            _ => Measure::Value,
        };
        Ok(Self {
            text: text.to_owned(),
            counter: counter.trim().to_owned(),
            above: text[counter.len()..].starts_with('>'),
            inclusive: rest.starts_with('='),
            measure,
            bound: bound
                .trim_end_matches('%')
                .trim()
                .parse()
                .ok()
                .filter(|it: &f64| it.is_finite())
                .ok_or_else(malformed)?,
        })
    }
}

impl Gate {
    /// What to report if the condition holds. A counter that nobody knows is an error, lest a slip disable the gate.
    pub fn check(&self, comparison: &Comparison) -> Result<Option<String>, String> {
        if let Some(run) = [comparison.before, comparison.after].into_iter().find(|run| run.is_partial) {
            return Err(format!(
                "{} cannot be checked, since {} is cut short or ends with a crash",
                self.text, run.label
            ));
        }
        let [before, after] = [comparison.before, comparison.after].map(|run| run.counters.get(&self.counter).copied());
        if before.or(after).is_none() && !limpid_observe::statistics::is_counter(&self.counter) {
            return Err(format!("{}: there is no counter named {:?}", self.text, self.counter));
        }
        let change = Change { counter: &self.counter, before: before.unwrap_or(0), after: after.unwrap_or(0) };
        let measured = match self.measure {
            Measure::Value => change.after as f64,
            Measure::Difference => change.difference(),
            Measure::Percent => change.percent(),
        };
        let holds = if measured == self.bound { self.inclusive } else { (measured > self.bound) == self.above };
        Ok(holds.then(|| format!("{}: it went from {} to {}", self.text, change.before, change.after)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::Run;
    use super::*;

    #[test]
    fn conditions_hold_as_written() {
        let run = |json: &str| Run::from_json(String::new(), json.as_bytes()).unwrap();
        let before = run(r#"{"a.b": 60} {"a.b": 40}"#);
        let after = run(r#"{"a.b": 105, "a.new": 1}"#);
        let comparison = Comparison::new(&before, &after);
        let check = |text: &str| text.parse::<Gate>()?.check(&comparison).map(|failure| failure.is_some());
        for text in ["a.b>+4%", "a.b >= +5 %", "a.b>+4", "a.b>104", "a.b<106", "a.new>+1000%"] {
            assert_eq!(check(text), Ok(true), "{text}");
        }
        for text in ["a.b>+5%", "a.b>+5", "a.b>105", "a.b<-1%", "regalloc.NumSpills>+0%"] {
            assert_eq!(check(text), Ok(false), "{text}");
        }
        for text in ["a.b", "a.b>many", "a.b>nan", "regalloc.NumSpils>1"] {
            assert!(check(text).is_err(), "{text}");
        }
    }
}

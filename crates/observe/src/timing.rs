//! Time by pass. Each moment belongs to exactly one pass, so the rows add up to the total.

use std::fmt::Write;
use std::time::Duration;

/// The time spent in each pass, summed over threads.
#[derive(Clone, Debug, Default)]
pub struct Timings(Vec<(&'static str, Duration)>);

impl Timings {
    pub fn add(&mut self, pass: &'static str, time: Duration) {
        match self.0.iter_mut().find(|(name, _)| *name == pass) {
            Some((_, sum)) => *sum += time,
            None => self.0.push((pass, time)),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for &(pass, time) in &other.0 {
            self.add(pass, time);
        }
    }

    pub fn total(&self) -> Duration {
        self.0.iter().map(|&(_, time)| time).sum()
    }

    /// The passes, slowest first.
    pub fn rows(&self) -> Vec<(&'static str, Duration)> {
        let mut rows = self.0.clone();
        rows.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        rows
    }

    /// Appends the report as `llc -time-passes` lays it out. Only wall time is measured.
    pub fn write_table(&self, out: &mut String) {
        let total = self.total().as_secs_f64();
        crate::statistics::banner("Pass execution timing report", out);
        let _ = writeln!(out, "  Total Execution Time: {total:.4} seconds ({total:.4} wall clock)\n");
        out.push_str("   ---Wall Time---  --- Name ---\n");
        for (pass, time) in self.rows().into_iter().chain([("Total", self.total())]) {
            let seconds = time.as_secs_f64();
            let _ = writeln!(out, "  {seconds:7.4} ({:5.1}%)  {pass}", 100.0 * seconds / total.max(f64::MIN_POSITIVE));
        }
        out.push('\n');
    }
}

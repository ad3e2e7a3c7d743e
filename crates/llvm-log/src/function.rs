//! What is known of a function without reading its records again: counts, remarks, and where the records lie.

use std::collections::BTreeMap;
use std::ops::Range;

use limpid_observe::statistics::Row;
use limpid_observe::{Counter, Statistics};

use crate::parse::Record;
use crate::parse::code::{Dump, Level};
use crate::parse::dag::FIRST_STAGE;
use crate::parse::remark::{Form, Remark};

/// A stretch of one file that holds records of one function alone.
pub(crate) struct Span {
    pub file: usize,
    pub bytes: Range<u64>,
    /// The pass of its first record, if that is a dump.
    pub pass: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub dags: u64,
    pub dag_dumps: u64,
    /// Those with lines of their own, in the first dump of each DAG.
    pub dag_nodes: u64,
    pub regions: u64,
    pub picks: u64,
    pub ir_dumps: u64,
    pub machine_dumps: u64,
    /// In the last dump of each level.
    pub ir_instructions: u64,
    pub machine_instructions: u64,
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    pub tally: Tally,
    /// Each once, in whichever forms the log has it.
    pub remarks: Vec<Remark>,
    pub(crate) spans: Vec<Span>,
    /// Whether a file ends, or LLVM crashed, in this function.
    pub(crate) is_cut_short: bool,
    scheduler: Statistics,
    /// How many stack objects it had while in SSA form, and once it was allocated. Those between are spill slots.
    stack_objects: [Option<u32>; 2],
    spills_and_reloads: [u64; 2],
}

impl Function {
    pub(crate) fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    pub(crate) fn count(&mut self, record: &Record) {
        match record {
            Record::Dag(dag) => {
                self.tally.dag_dumps += 1;
                if dag.stage == FIRST_STAGE {
                    self.tally.dags += 1;
                    self.tally.dag_nodes += dag.text.lines().count() as u64;
                }
            }
            Record::Region(region) => {
                self.tally.regions += 1;
                self.tally.picks += region.picks.len() as u64;
                region.count(&mut self.scheduler);
            }
            Record::Dump(dump) if dump.level == Level::Machine => {
                self.tally.machine_dumps += 1;
                if dump.has_property("IsSSA") {
                    self.stack_objects = [Some(dump.stack_objects()), None];
                } else if dump.has_property("NoVRegs") {
                    self.stack_objects[1].get_or_insert_with(|| dump.stack_objects());
                }
            }
            Record::Dump(_) => self.tally.ir_dumps += 1,
            _ => {}
        }
    }

    /// Takes the figures that only the last whole dump of a level decides.
    pub(crate) fn measure(&mut self, dump: &Dump) {
        let instructions = dump.instructions().count() as u64;
        if dump.level == Level::Ir {
            self.tally.ir_instructions = instructions;
            return;
        }
        self.tally.machine_instructions = instructions;
        if let [Some(first), Some(end)] = self.stack_objects {
            self.spills_and_reloads = dump.stack_accesses(&(first..end));
        }
    }

    /// Drops the remarks that repeat others in another form.
    pub(crate) fn merge_remarks(&mut self) {
        // Each form has all the misses, and they differ in what they say of them.
        let has_misses = |form| self.remarks.iter().any(|it| it.form == form && it.miss().is_some());
        let best = [Form::Diagnostic, Form::Debug, Form::Yaml].into_iter().find(|&form| has_misses(form));
        let key = |remark: &Remark| (remark.location.clone(), remark.message.clone());
        let in_yaml: std::collections::BTreeSet<_> =
            self.remarks.iter().filter(|it| it.form == Form::Yaml).map(key).collect();
        self.remarks.retain(|remark| match remark.miss() {
            Some(_) => Some(remark.form) == best,
            None => remark.form == Form::Yaml || !in_yaml.contains(&key(remark)),
        });
    }

    /// A measure of how much the log says of it, in IR instructions or what stands in for them.
    pub fn size(&self) -> u64 {
        let Tally { ir_instructions, machine_instructions, dag_nodes, picks, .. } = self.tally;
        let code =
            if ir_instructions > 0 { ir_instructions } else { machine_instructions.max(dag_nodes / 2).max(picks) };
        code.max(self.remarks.len() as u64)
    }

    /// The counters that are worked out from its records.
    pub fn counters(&self) -> Vec<Row> {
        let mut statistics = self.scheduler.clone();
        statistics.add(Counter::NumSpills, self.spills_and_reloads[0]);
        statistics.add(Counter::NumReloads, self.spills_and_reloads[1]);
        let mut rows = statistics.rows();
        rows.extend(remark_counters(&self.remarks));
        let tally = &self.tally;
        let own = [
            ("NumDAGs", "Number of selection DAGs", tally.dags),
            ("NumDAGDumps", "Number of dumps of those DAGs", tally.dag_dumps),
            ("NumRegions", "Number of scheduled regions", tally.regions),
            ("NumPicks", "Number of the scheduler's picks", tally.picks),
            ("NumIRDumps", "Number of dumps of IR", tally.ir_dumps),
            ("NumMachineDumps", "Number of dumps of machine IR", tally.machine_dumps),
            ("NumMachineInstrs", "Number of machine instructions in the last dump", tally.machine_instructions),
        ];
        rows.extend(
            own.into_iter().filter(|it| it.2 > 0).map(|(name, meaning, value)| row("log", name, meaning, value)),
        );
        rows
    }
}

fn row(group: &'static str, name: &'static str, description: &'static str, value: u64) -> Row {
    Row { group, name: name.into(), description: description.into(), value }
}

pub(crate) fn remark_counters(remarks: &[Remark]) -> Vec<Row> {
    let mut causes: BTreeMap<&str, u64> = BTreeMap::new();
    remarks.iter().filter_map(Remark::miss).for_each(|miss| *causes.entry(miss.cause).or_default() += 1);
    let mut statistics = Statistics::default();
    statistics.add(Counter::NumFastIselFailures, causes.values().sum());
    let mut rows = statistics.rows();
    rows.extend(
        causes.into_iter().map(|(cause, count)| row("isel-cause", cause, "Number of misses of this kind", count)),
    );
    rows.extend((!remarks.is_empty()).then(|| row("log", "NumRemarks", "Number of remarks", remarks.len() as u64)));
    rows
}

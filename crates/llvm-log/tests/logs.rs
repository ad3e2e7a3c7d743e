//! A short log for a made-up target, as it stands, as users save it, cut at every byte, and with small changes.

use std::any::Any;
use std::collections::BTreeMap;
use std::io::Write;

use limpid_llvm_log::{LOG_COUNTERS, Log, LogFile, Stage, compare};
use limpid_observe::Event;
use limpid_observe::events::dag::Graph;
use limpid_observe::events::machine::Snapshot;
use limpid_observe::events::schedule::{Pick, Schedule};
use serde_json::json;

const SAMPLE: &str = include_str!("sample.log");

fn read_all(files: &[&[u8]]) -> Log {
    Log::read(files.iter().map(|bytes| LogFile::from_stream("x.log".to_owned(), *bytes).unwrap()).collect()).unwrap()
}

fn read(text: &str) -> Log {
    read_all(&[text.as_bytes()])
}

fn counters(log: &Log) -> BTreeMap<String, u64> {
    log.counters().iter().map(|row| (row.key(), row.value)).collect()
}

fn events<T: Event>(log: &Log) -> Vec<T> {
    let events = log.body(&log.functions[0]).unwrap().events().into_iter();
    events.filter_map(|event| Some(*(event as Box<dyn Any>).downcast().ok()?)).collect()
}

/// All that is shown of a log.
fn everything(log: &Log) -> String {
    let events = log.functions.iter().flat_map(|function| log.body(function).unwrap().events());
    let events = Vec::from_iter(events.map(|event| event.to_json()));
    format!("{:?} {:?} {events:?}", counters(log), log.notices)
}

#[test]
fn counters_are_stated_or_worked_out() {
    let log = read(SAMPLE);
    assert_eq!(log.notices, []);
    assert_eq!(Vec::from_iter(log.functions.iter().map(|it| it.name.as_str())), ["a:b", "other"]);
    assert_eq!(log.functions[0].tally.ir_instructions, 4);
    let counters = counters(&log);
    for (name, value) in [
        ("asm-printer.EmittedInsts", 10),
        ("toy-pass.Number of toys", 12),
        ("log.NumDAGs", 1),
        ("log.NumRegions", 1),
        ("log.NumPicks", 3),
        ("log.NumMachineInstrs", 4),
        ("machine-scheduler.NumInstrsInSourceOrderPreRA", 1),
        ("machine-scheduler.NumInstrsInSourceOrderPreRAAsStated", 2),
        ("machine-scheduler.NumOnly1PreRA", 1),
        ("regalloc.NumSpills", 1),
        ("isel-cause.terminator", 1),
    ] {
        assert_eq!(counters.get(name), Some(&value), "{name}");
    }
    assert!(!counters.contains_key("regalloc.NumReloads"));
    assert!(counters.keys().all(|key| !key.starts_with("log.") || LOG_COUNTERS.contains(&key.as_str())));
}

#[test]
fn dags_are_sorted_and_assembly_is_one_node() {
    let graphs: Vec<Graph> = events(&read(SAMPLE));
    assert_eq!(Vec::from_iter(graphs[0].nodes.iter().map(|node| node.id)), [0, 2, 3, 7, 5, 6]);
    assert_eq!(graphs[0].nodes[2].operands, [(2, 1)]);
    assert!(graphs[0].nodes[2].text.contains("'mv t7, t9\\n  nop'"));
    assert_eq!((graphs[1].stage, graphs[1].block_name.as_str()), ("Selected", "entry"));
    assert_eq!(graphs[1].nodes[2].rule, Some("pattern for mul"));
}

#[test]
fn picks_have_their_queues_and_reasons() {
    let log = read(SAMPLE);
    let picks = Vec::from_iter(events::<Pick>(&log).iter().map(Event::to_json));
    let fields = |index: usize| json!(["node", "side", "reason", "runner_up", "detail"].map(|key| &picks[index][key]));
    assert_eq!(fields(0), json!([2, "bottom", "ONLY1", null, null]));
    assert_eq!(fields(1), json!([1, "top", "REG-EXCESS", 0, "GPR:-1"]));
    assert_eq!(picks[0]["bottom"]["pending"], json!([{"node": 0, "why": "latency, for 2 more cycles"}]));
    let schedule = &events::<Schedule>(&log)[0];
    assert_eq!(schedule.order, [1, 0, 2]);
    assert_eq!((schedule.pressure[0].limit, &schedule.pressure[0].after[..]), (2, &[1, 2, 3][..]));
    let passes = Vec::from_iter(events::<Snapshot>(&log).iter().map(|it| it.pass));
    assert_eq!(passes, ["codegenprepare", "toy-isel", "machine-scheduler", "virtregrewriter"]);
}

#[test]
fn a_remark_is_kept_once_and_not_given_to_a_neighbour() {
    let log = read(SAMPLE);
    let texts = |index: usize| Vec::from_iter(log.functions[index].remarks.iter().map(ToString::to_string));
    assert_eq!(texts(0), ["a.c:4:2: 1 virtual registers copies generated in loop"]);
    assert_eq!(texts(1)[1..], ["a b.c:7:0: prologepilog: 16 stack bytes in function 'other'"]);
    assert_eq!(log.functions[1].remarks[0].miss().unwrap().text, "switch i32 %x, label %d [");

    let log = read(&format!("{SAMPLE}remark: a.c:9:1: of the next function\n"));
    assert_eq!((log.remarks.len(), log.functions[0].remarks.len()), (1, 1));
}

#[test]
fn a_log_is_the_same_however_it_was_saved() {
    let expected = everything(&read(SAMPLE));
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(SAMPLE.as_bytes()).unwrap();
    let gzip = gzip.finish().unwrap();
    let (first, second) = SAMPLE.split_at(SAMPLE.find("********** MI").unwrap());
    for files in [
        &[windows.as_bytes()][..],
        &[&windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()],
        &[SAMPLE.replace("remark: ", "\x1b[1;34mremark: \x1b[0m").replace("16B\t", "\x1b[1m16B\t").as_bytes()],
        &[SAMPLE.trim_end().as_bytes()],
        &[&gzip],
        &[first.as_bytes(), second.as_bytes()],
    ] {
        assert_eq!(everything(&read_all(files)), expected);
    }
    assert!(read_all(&[&gzip[..gzip.len() - 4]]).is_cut_short);
}

#[test]
fn strange_lines_are_counted_and_change_nothing_else() {
    let text = SAMPLE.replace("Queue BotQ.P: \n", "Queue BotQ.P: \nMy strategy likes 7\n");
    let log = read(&format!("make: entering\n{text}"));
    assert!(log.notices[0].text.starts_with("3 of "));
    assert!(log.notices[0].lines[0].starts_with("2 like x.log:85: My strategy likes 7"), "{:?}", log.notices);
    assert_eq!(events::<Schedule>(&log)[0].order, [1, 0, 2]);
}

#[test]
fn a_log_that_is_cut_anywhere_gives_what_it_has() {
    let whole = read(SAMPLE);
    let mut picks = 0;
    for length in 1..SAMPLE.len() {
        let text = &SAMPLE[..length];
        let log = read(text);
        let last = text.rsplit('\n').next().unwrap();
        assert!(log.is_cut_short || last.is_empty() || last.ends_with(['}', '.']), "{text}");
        let counters = counters(&log);
        assert!(!counters.contains_key("log.NumLinesNotUnderstood"), "{text}");
        assert!(counters.get("log.NumPicks").unwrap_or(&0) >= &picks);
        picks = *counters.get("log.NumPicks").unwrap_or(&0);
        if let Some(function) = log.functions.first().filter(|_| log.is_cut_short && length % 7 == 0) {
            events::<Schedule>(&log).iter().for_each(|schedule| assert_eq!(schedule.order.len(), schedule.texts.len()));
            let differences = compare([(&log, function), (&whole, &whole.functions[0])]).unwrap();
            assert!(differences.is_empty(), "{text}\n{differences:?}");
        }
    }
}

#[test]
fn a_crash_is_reported_with_its_stack() {
    let start = &SAMPLE[..SAMPLE.find("Pick Top").unwrap()];
    let log =
        read(&format!("{start}llc: Toy.cpp:3: Assertion `x' failed.\nStack dump:\n0.\tRunning pass\n #0 0x12 abort\n"));
    let [notice] = &log.notices[..] else { panic!("{:?}", log.notices) };
    assert!(notice.text.ends_with("crash of the compiler, in a region in %bb.0 of a:b."), "{}", notice.text);
    assert_eq!(notice.lines.len(), 4);
    assert_eq!(events::<Pick>(&log).len(), 1);
}

/// Each difference's stage and place, once these replacements are made in the second run.
fn differences(replacements: &[(&str, &str)]) -> Vec<(Stage, String)> {
    let changed = replacements.iter().fold(SAMPLE.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    let logs = [read(SAMPLE), read(&changed)];
    let differences = compare(logs.each_ref().map(|log| (log, &log.functions[0]))).unwrap();
    differences.into_iter().map(|it| (it.stage, it.place)).collect()
}

#[test]
fn runs_part_where_they_first_differ() {
    let place = |stage, place: &str| (stage, place.to_owned());
    assert_eq!(
        differences(&[("t2", "t12"), ("%2:", "%22:"), ("0x55aa", "0x7fbb"), ("%3 ", "%9 "), ("%3,", "%9,")]),
        []
    );
    assert_eq!(differences(&[("shl i32 %3, 3", "shl i32 %3, 4")]), [place(Stage::Ir, "the IR after codegenprepare")]);
    assert_eq!(
        differences(&[("SHIFT", "TIMES")]),
        [
            place(Stage::Dag, "the Selected DAG of %bb.0 entry"),
            place(Stage::Machine, "the machine IR after toy-isel"),
            place(Stage::Code, "the last machine IR"),
        ]
    );
    assert_eq!(
        differences(&[("Pick Top REG-EXCESS", "Pick Top STALL"), ("32B\t  %4:gpr = ONE\n", "")])[..2],
        [
            place(Stage::Schedule, "pick 2 of 3 in a pre-RA region of %bb.0"),
            place(Stage::Machine, "the machine IR after machine-scheduler"),
        ]
    );
}

#[test]
fn a_dag_or_a_region_that_one_run_lacks_is_a_difference() {
    let between = |start, end| &SAMPLE[SAMPLE.find(start).unwrap()..SAMPLE.find(end).unwrap()];
    for (record, place) in [
        (between("Initial selection", "remark: a.c"), "the Initial DAG of %bb.0 entry"),
        (between("********** MI", "# *** IR Dump After Machine"), "the instructions of a pre-RA region of %bb.0"),
    ] {
        assert_eq!(differences(&[(record, &record.repeat(2))])[0].1, format!("{place}, which only the second log has"));
    }
}

#[test]
fn a_new_pass_is_the_cause_only_if_it_changes_the_code() {
    let last = &SAMPLE[SAMPLE.find("# *** IR Dump After Virtual").unwrap()..SAMPLE.find("remark: <unknown>").unwrap()];
    let idle = format!("{last}{}", last.replace("virtregrewriter", "mine"));
    assert_eq!(differences(&[(last, &idle)]), []);
    let busy = format!("{last}{}", last.replace("virtregrewriter", "mine").replace("RET", "LEAVE"));
    assert_eq!(differences(&[(last, &busy)])[0].1, "the machine IR after mine, which only the second log has");
}

//! `--llvm-log`, on the traces that limpid itself prints in LLVM's formats.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use limpid_llvm_log::{Log, LogFile};
use serde_json::{Value, json};

use crate::*;

const MODULE: &str = "\
define i64 @mix(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %new, %loop ]
  %at = getelementptr i64, ptr %p, i64 %i
  %x = load i64, ptr %at
  %big = mul i64 %x, 1234567
  %low = lshr i64 %sum, 3
  %new = xor i64 %big, %low
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %new
}

define i32 @same(i32 %x) {
  %y = add i32 %x, 40
  ret i32 %y
}
";

const TRACES: &str =
    "-O2 -filetype=null -mtriple=aarch64-linux-gnu -debug-only=isel,machine-scheduler -print-after-all";

/// Writes `NAME.ll` and `NAME.log`.
fn write_log(folder: &Folder, name: &str, module: &str, flags: &str) {
    folder.write(format!("{name}.ll"), module);
    let output = ends_with(0, &mut folder.limpid(format!("llc {name}.ll {TRACES} {flags}").trim_end()));
    folder.write(format!("{name}.log"), output.stderr);
}

fn diff(folder: &Folder, runs: &str) -> Value {
    serde_json::from_str(&stdout(&mut folder.limpid(&format!("diff --llvm-log {runs} --format json")))).unwrap()
}

/// What a log and an event both say.
fn essence(event: &Value) -> Option<Value> {
    let pick = |object: &Value, keys: &[&str]| Value::from_iter(keys.iter().map(|&key| object[key].clone()));
    let each =
        |key: &str, keys: &[&str]| Value::from_iter(event[key].as_array().unwrap().iter().map(|it| pick(it, keys)));
    Some(match event["event"].as_str()? {
        "region" => json!([pick(event, &["phase", "block"]), each("nodes", &["text", "latency", "predecessors"])]),
        "pick" => json!([pick(event, &["node", "side", "reason", "runner_up"]), event["top"]["available"]]),
        "schedule" => event["order"].clone(),
        "combine" => pick(event, &["block", "rule", "node", "op", "replacement"]),
        "dag" => pick(event, &["block", "block_name", "stage"]),
        _ => return None,
    })
}

#[test]
fn limpids_traces_read_back_as_its_events() {
    let folder = Folder::new();
    write_log(&folder, "a", MODULE, "-dump-sorted-dags -trace-json=trace.json -stats-json");
    let log = Log::read(vec![LogFile::open(&folder.path("a.log")).unwrap()]).unwrap();
    assert_eq!(log.notices, []);
    let trace = folder.read("trace.json");
    let traced = serde_json::Deserializer::from_slice(&trace).into_iter::<Value>().map(Result::unwrap);
    let traced = Vec::from_iter(traced.filter(|event| event["function"] == "mix"));
    let read = Vec::from_iter(log.body(&log.functions[0]).unwrap().events().iter().map(|event| event.to_json()));
    let [expected, found] = [&traced, &read].map(|events| Vec::from_iter(events.iter().filter_map(essence)));
    assert_eq!(found, expected);
    assert!(log.functions[0].tally.picks >= 6);

    // A leaf has no line of its own.
    let dags = |events: &[Value]| {
        Vec::from_iter(events.iter().filter(|it| it["event"] == "dag").map(|it| it["nodes"].clone()))
    };
    for (all, shown) in dags(&traced).iter().zip(dags(&read)) {
        let mut all = all.as_array().unwrap().iter();
        for node in shown.as_array().unwrap() {
            assert!(all.any(|it| ["id", "text", "types", "rule"].iter().all(|key| it[key] == node[key])), "{node}");
        }
    }
    let counter = |name: &str| log.counters().iter().find(|row| row.name == name).map(|row| row.value);
    assert_eq!(counter("NumInstrsInSourceOrderPreRA"), counter("NumInstrsInSourceOrderPreRAAsStated"));
}

#[test]
fn a_comparison_names_the_function_and_the_stage() {
    let folder = Folder::new();
    write_log(&folder, "a", MODULE, "");
    write_log(&folder, "b", MODULE, "-enable-misched=false -enable-post-misched=false");
    write_log(&folder, "c", &MODULE.replace("1234567", "7654321"), "");
    assert_eq!(diff(&folder, "a.log a.log")["functions"], json!([]));
    let changed = diff(&folder, "a.log c.log")["functions"].clone();
    assert_eq!((changed.as_array().unwrap().len(), &changed[0]["name"]), (1, &json!("mix")));
    let differences = changed[0]["differences"].as_array().unwrap();
    let dag = differences.iter().find(|it| it["stage"] == "dag").unwrap();
    assert_eq!(dag["pass"], "Initial");
    assert!(dag["after"].as_str().unwrap().contains("7654321"));
    assert!(stdout(&mut folder.limpid("diff --llvm-log a.log c.log")).contains("The runs part at "));
    let subtraction =
        |operands| format!("define i32 @f(i32 %a, i32 %b) {{\n  %d = sub i32 {operands}\n  ret i32 %d\n}}\n");
    write_log(&folder, "d", &subtraction("%a, %b"), "");
    write_log(&folder, "e", &subtraction("%b, %a"), "");
    assert!(stdout(&mut folder.limpid("diff --llvm-log d.log e.log")).contains("the Initial DAG of %bb.0"));
    let unscheduled = diff(&folder, "a.log b.log")["functions"].clone();
    assert!(unscheduled.as_array().unwrap().iter().all(|it| it["differences"][0]["stage"] == "machine"));

    // A module stands for limpid's run on it.
    let mut command = folder.limpid("diff --llvm-log a.log a.ll --format json");
    let own: Value =
        serde_json::from_str(&stdout(command.args(["--after", "-O2 -mtriple=aarch64-linux-gnu"]))).unwrap();
    assert_eq!(own["functions"], json!([]));
}

#[test]
fn what_is_no_log_is_refused_and_a_cut_one_is_named() {
    let folder = Folder::new();
    folder.write("none.log", "llc: Unknown command line argument '-debug-only=isel'.\n");
    fails_saying(&mut folder.limpid("explain --llvm-log none.log"), "Unknown command line argument");
    fails_saying(&mut folder.limpid("explain --llvm-log absent.log"), "absent.log");
    fails_saying(&mut folder.limpid("explain --llvm-log none.log -O2"), "-O2 does not apply to a log");
    write_log(&folder, "a", MODULE, "");
    fails_saying(&mut folder.limpid("explain --llvm-log a.log --function=mox"), "did you mean");
    let whole = String::from_utf8(folder.read("a.log")).unwrap();
    folder.write("cut.log", &whole[..whole.find("Pick ").unwrap() + 3]);
    let output =
        ends_with(0, folder.limpid("explain --llvm-log -").stdin(std::fs::File::open(folder.path("cut.log")).unwrap()));
    assert!(String::from_utf8_lossy(&output.stderr).contains("<stdin> is cut short, in a region"));
    fails_saying(&mut folder.limpid("diff --llvm-log a.log cut.log --fail-if log.NumPicks>+0"), "cut.log is cut short");
    ends_with(0, &mut folder.limpid("diff --llvm-log a.log a.log --fail-if log.NumLinesNotUnderstood>0"));
    let comparison = diff(&folder, "a.log cut.log");
    assert_eq!(comparison["functions"], json!([]));
    assert!(comparison["notices"][0].as_str().unwrap().contains("cut.log is cut short"));
}

#[test]
fn any_function_of_a_log_is_served() {
    let folder = Folder::new();
    write_log(&folder, "a", MODULE, "");
    let mut command = folder.limpid("explain --serve --llvm-log a.log");
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut address = String::new();
    BufReader::new(server.stdout.take().unwrap()).read_line(&mut address).unwrap();
    // What is served was copied, so it outlasts the file.
    folder.write("a.log", "");
    let answer = address.trim().strip_prefix("http://").and_then(|it| it.split_once('/')).and_then(|(host, root)| {
        let mut stream = std::net::TcpStream::connect(host).ok()?;
        write!(stream, "GET /{root}function?run=1&name=same HTTP/1.0\r\nHost: {host}\r\n\r\n").ok()?;
        let mut answer = String::new();
        stream.read_to_string(&mut answer).ok().map(|_| answer)
    });
    server.kill().unwrap();
    server.wait().unwrap();
    let answer = answer.unwrap();
    assert!(answer.contains("Constant:i32<40>") && !answer.contains("1234567"), "{answer}");
}

//! Writes a tangle as IR. Every block has a phi for every variable, and for the fuel.

use std::fmt::Write;

use super::{Block, Exit, FUEL, Input, Operation, Tangle};

pub const DECLARATIONS: &str = r#"
@format = private constant [9 x i8] c"%lu %lu\0A\00"
declare i32 @printf(ptr, ...)
declare i64 @mix(i64, i64)
declare void @may_throw(i64)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
"#;

const VECTOR: &str = "<2 x i64>";

struct Writer<'a> {
    tangle: &'a Tangle,
    seed: u64,
    text: String,
    temporaries: usize,
    /// The present name of each variable, and last of the fuel.
    names: Vec<String>,
    /// For each block, and last for the one that returns: the edges into it, each with its source and its `names`.
    edges: Vec<Vec<(String, Vec<String>)>>,
}

pub fn function(tangle: &Tangle, seed: u64) -> String {
    let edges = vec![Vec::new(); tangle.blocks.len() + 1];
    let mut writer = Writer { tangle, seed, text: String::new(), temporaries: 0, names: Vec::new(), edges };
    let mut bodies = vec![writer.entry()];
    bodies.extend(tangle.blocks.iter().enumerate().map(|(index, block)| writer.block(index, block)));
    bodies.push(writer.exit());
    let mut text =
        format!("define i64 @tangle{seed}(i64 %seed) personality ptr @__gxx_personality_v0 {{\n{}", bodies[0]);
    for (block, edges) in writer.edges.iter().enumerate() {
        let _ = writeln!(text, "b{block}:");
        for variable in 0..=tangle.variables {
            let ty = writer.ty(variable);
            let inputs: Vec<_> = edges.iter().map(|(from, names)| format!("[{}, %{from}]", names[variable])).collect();
            let value = if edges.is_empty() {
                format!("freeze {ty} poison")
            } else {
                format!("phi {ty} {}", inputs.join(", "))
            };
            let _ = writeln!(text, "%v{block}.{variable} = {value}");
        }
        text += &bodies[block + 1];
    }
    text + "}\n"
}

impl Writer<'_> {
    fn ty(&self, variable: usize) -> &'static str {
        if variable < self.tangle.vectors { VECTOR } else { "i64" }
    }

    fn line(&mut self, line: String) {
        let _ = writeln!(self.text, "{line}");
    }

    fn value(&mut self, expression: String) -> String {
        self.temporaries += 1;
        self.line(format!("%t{} = {expression}", self.temporaries));
        format!("%t{}", self.temporaries)
    }

    fn integer(&mut self, input: Input) -> String {
        match input {
            Input::Variable(index) if index < self.tangle.vectors => {
                self.value(format!("extractelement {VECTOR} {}, i32 0", self.names[index]))
            }
            Input::Variable(index) => self.names[index].clone(),
            Input::Fixed(index) => format!("%fixed{index}"),
            Input::Constant(value) => (value as i64).to_string(),
        }
    }

    fn vector_of(&mut self, integer: &str) -> String {
        self.value(format!("insertelement {VECTOR} zeroinitializer, i64 {integer}, i32 0"))
    }

    fn vector(&mut self, input: Input) -> String {
        match input {
            Input::Variable(index) if index < self.tangle.vectors => self.names[index].clone(),
            _ => {
                let integer = self.integer(input);
                self.vector_of(&integer)
            }
        }
    }

    fn edge(&mut self, from: &str, to: usize) {
        self.edges[to].push((from.to_owned(), self.names.clone()));
    }

    fn begin(&mut self, block: usize) {
        self.names = (0..=self.tangle.variables).map(|variable| format!("%v{block}.{variable}")).collect();
    }

    fn entry(&mut self) -> String {
        self.line("entry:".into());
        for index in 0..self.tangle.variables {
            let value = self.value(format!("mul i64 %seed, {}", 2 * index + 3));
            let value = if index < self.tangle.vectors { self.vector_of(&value) } else { value };
            self.names.push(value);
        }
        self.names.push(FUEL.to_string());
        for index in 0..self.tangle.fixed {
            self.line(format!("%fixed{index} = mul i64 %seed, {}", 2 * (self.tangle.variables + index) + 3));
        }
        self.line("br label %b0".into());
        self.edge("entry", 0);
        std::mem::take(&mut self.text)
    }

    fn exit(&mut self) -> String {
        self.begin(self.tangle.blocks.len());
        let mut sum = "0".to_owned();
        for index in 0..self.tangle.variables {
            let (value, product) = (self.integer(Input::Variable(index)), self.value(format!("mul i64 {sum}, 31")));
            sum = self.value(format!("add i64 {product}, {value}"));
        }
        self.line(format!("ret i64 {sum}"));
        std::mem::take(&mut self.text)
    }

    fn step(&mut self, result: usize, operation: Operation, a: Input, b: Input) -> String {
        let is_vector = result < self.tangle.vectors;
        match operation {
            Operation::Copy if is_vector => return self.vector(a),
            Operation::VectorAdd => {
                let (a, b) = (self.vector(a), self.vector(b));
                return self.value(format!("add {VECTOR} {a}, {b}"));
            }
            _ => {}
        }
        let (a, b) = (self.integer(a), self.integer(b));
        let expression = match operation {
            Operation::Copy | Operation::VectorAdd => return a,
            Operation::Add => format!("add i64 {a}, {b}"),
            Operation::Sub => format!("sub i64 {a}, {b}"),
            Operation::Xor => format!("xor i64 {a}, {b}"),
            Operation::Mul => format!("mul i64 {a}, {}", self.value(format!("or i64 {b}, 1"))),
            Operation::Shift => format!("lshr i64 {a}, {}", self.value(format!("and i64 {b}, 7"))),
            Operation::Remainder => format!("urem i64 {a}, {}", self.value(format!("or i64 {b}, 1"))),
            Operation::Call => format!("call i64 @mix(i64 {a}, i64 {b})"),
            Operation::Min => format!("select i1 {}, i64 {a}, i64 {b}", self.value(format!("icmp ult i64 {a}, {b}"))),
            Operation::NarrowAdd => {
                let [a, b] = [a, b].map(|wide| self.value(format!("trunc i64 {wide} to i32")));
                format!("zext i32 {} to i64", self.value(format!("add i32 {a}, {b}")))
            }
        };
        let integer = self.value(expression);
        if is_vector { self.vector_of(&integer) } else { integer }
    }

    fn block(&mut self, index: usize, block: &Block) -> String {
        self.begin(index);
        for &(result, operation, a, b) in &block.steps {
            self.names[result] = self.step(result, operation, a, b);
        }
        let (mut label, fuel) = (format!("b{index}"), self.tangle.variables);
        if block.burns_fuel {
            self.names[fuel] = self.value(format!("sub i64 {}, 1", self.names[fuel]));
            let is_gone = self.value(format!("icmp eq i64 {}, 0", self.names[fuel]));
            self.line(format!("br i1 {is_gone}, label %b{}, label %on{index}\non{index}:", self.tangle.blocks.len()));
            self.edge(&label, self.tangle.blocks.len());
            label = format!("on{index}");
        }
        let chooser = self.integer(Input::Variable(block.chooser));
        let chooser = self.value(format!("lshr i64 {chooser}, 3"));
        let chooser = self.value(format!("add i64 {chooser}, {}", self.names[fuel]));
        self.leave(index, block, &label, &chooser);
        std::mem::take(&mut self.text)
    }

    fn leave(&mut self, index: usize, block: &Block, label: &str, chooser: &str) {
        let targets = &block.targets;
        if block.exit == Exit::Invoke {
            let pad = format!("pad{index}");
            self.line(format!(
                "invoke void @may_throw(i64 {chooser}) to label %b{} unwind label %{pad}\n{pad}:",
                targets[0]
            ));
            let caught = self.value("landingpad {ptr, i32} catch ptr null".into());
            let exception = self.value(format!("extractvalue {{ptr, i32}} {caught}, 0"));
            self.value(format!("call ptr @__cxa_begin_catch(ptr {exception})"));
            self.line(format!("call void @__cxa_end_catch()\nbr label %b{}", targets[1]));
            self.edge(label, targets[0]);
            return self.edge(&pad, targets[1]);
        }
        let choice = self.value(format!("urem i64 {chooser}, {}", targets.len()));
        let line = match block.exit {
            Exit::Branch => {
                let is_first = self.value(format!("icmp eq i64 {choice}, 0"));
                format!("br i1 {is_first}, label %b{}, label %b{}", targets[0], targets[1])
            }
            Exit::Switch => {
                let cases = targets.iter().enumerate().skip(1).map(|(case, to)| format!("i64 {case}, label %b{to}"));
                format!("switch i64 {choice}, label %b{} [{}]", targets[0], cases.collect::<Vec<_>>().join(" "))
            }
            Exit::ComputedGoto => {
                let seed = self.seed;
                let address = |to: usize| format!("blockaddress(@tangle{seed}, %b{to})");
                let mut chosen = address(targets[0]);
                for (case, &to) in targets.iter().enumerate().skip(1) {
                    let is_case = self.value(format!("icmp eq i64 {choice}, {case}"));
                    chosen = self.value(format!("select i1 {is_case}, ptr {}, ptr {chosen}", address(to)));
                }
                let labels: Vec<_> = targets.iter().map(|to| format!("label %b{to}")).collect();
                format!("indirectbr ptr {chosen}, [{}]", labels.join(", "))
            }
            Exit::Jump | Exit::Invoke => format!("br label %b{}", targets[0]),
        };
        self.line(line);
        targets.iter().for_each(|&to| self.edge(label, to));
    }
}

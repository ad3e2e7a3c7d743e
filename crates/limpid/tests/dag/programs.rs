//! Random integer functions without undefined behaviour, shaped so that combines and sinking have much to do.
//!
//! Each is `i64 (i64, i64, ptr)`, and may read and write the 64 bytes at its pointer.

use std::fmt::Write;

use fastrand::Rng;

const WIDTHS: [u32; 14] = [1, 8, 8, 16, 16, 32, 32, 32, 64, 64, 64, 64, 24, 128];
const PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];

struct Writer {
    random: Rng,
    text: String,
    names: u32,
    block: String,
    /// Integers in scope, with their widths.
    values: Vec<(String, u32)>,
    /// Pointers in scope, with 16 bytes after each.
    pointers: Vec<String>,
}

impl Writer {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn line(&mut self, text: String) {
        writeln!(self.text, "  {text}").unwrap();
    }

    fn assign(&mut self, text: String) -> String {
        let name = self.name("%v");
        self.line(format!("{name} = {text}"));
        name
    }

    fn start(&mut self, block: &str) {
        writeln!(self.text, "{block}:").unwrap();
        block.clone_into(&mut self.block);
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn constant(&mut self, bits: u32) -> i64 {
        let position = self.random.u32(..bits.min(64));
        let value = match self.random.u32(..8) {
            0 | 1 => self.random.i64(-1..=2),
            2 => self.random.i64(-12..40),
            3 => 1 << position,
            4 => (1i64 << position).wrapping_sub(1),
            5 => -1 << position,
            6 => self.pick(&[0xff, 0xffff, 0xff00, 0xffff_ffff]),
            _ => self.random.i64(..),
        };
        let spare = 64 - bits.min(64);
        value << spare >> spare
    }

    fn resize(&mut self, value: String, from: u32, to: u32) -> String {
        let cast = if from > to { "trunc" } else { self.pick(&["zext", "zext", "sext"]) };
        if from == to { value } else { self.assign(format!("{cast} i{from} {value} to i{to}")) }
    }

    fn pointer(&mut self) -> String {
        match self.random.u32(..4) {
            0 => self.pick(&self.pointers.clone()),
            _ => {
                let offset = self.random.u32(..6) << self.random.u32(..4);
                self.assign(format!("getelementptr i8, ptr %p, i64 {offset}"))
            }
        }
    }

    fn operand(&mut self, bits: u32, depth: u32) -> String {
        if self.random.bool() { self.constant(bits).to_string() } else { self.expression(bits, depth) }
    }

    fn expression(&mut self, bits: u32, depth: u32) -> String {
        let (ty, other) = (format!("i{bits}"), self.pick(&WIDTHS));
        let Some(depth) = depth.checked_sub(1) else {
            if self.random.u32(..3) == 0 && bits >= 8 {
                let pointer = self.pointer();
                return self.assign(format!("load {ty}, ptr {pointer}, align 1"));
            }
            let (value, from) = self.pick(&self.values.clone());
            return self.resize(value, from, bits);
        };
        let depth = self.random.u32(depth.saturating_sub(1)..=depth);
        let text = match self.random.u32(..14) {
            0..=8 if bits == 1 && self.random.bool() => {
                let (predicate, a, b) =
                    (self.pick(&PREDICATES), self.expression(other, depth), self.operand(other, depth));
                let predicate = if self.random.bool() { self.pick(&["eq", "ne"]) } else { predicate };
                format!("icmp {predicate} i{other} {a}, {b}")
            }
            0..=4 => {
                let op = self.pick(&["add", "add", "sub", "mul", "and", "and", "or", "xor"]);
                let (a, b) = (self.expression(bits, depth), self.operand(bits, depth));
                if self.random.u32(..6) == 0 { format!("{op} {ty} {b}, {a}") } else { format!("{op} {ty} {a}, {b}") }
            }
            5..=7 => {
                let (op, x, by) =
                    (self.pick(&["shl", "lshr", "ashr"]), self.expression(bits, depth), self.random.u32(..bits));
                format!("{op} {ty} {x}, {}", self.pick(&[by, by / 8 * 8, bits / 2, bits - 1]))
            }
            8 if (8..=64).contains(&bits) => {
                let (op, x, divisor) =
                    (self.pick(&["udiv", "sdiv", "urem", "srem"]), self.expression(bits, depth), self.constant(bits));
                format!("{op} {ty} {x}, {}", if (-1..=0).contains(&divisor) { 7 } else { divisor })
            }
            9 => format!(
                "select i1 {}, {ty} {}, {ty} {}",
                self.expression(1, depth),
                self.operand(bits, depth),
                self.operand(bits, depth)
            ),
            10 if bits >= 8 && bits.is_power_of_two() => {
                let op = self.pick(&["sadd", "uadd", "ssub", "usub", "umul"]);
                let (a, b) = (self.expression(bits, depth), self.operand(bits, depth));
                let pair = self.assign(format!("call {{{ty}, i1}} @llvm.{op}.with.overflow.{ty}({ty} {a}, {ty} {b})"));
                let overflow = self.assign(format!("extractvalue {{{ty}, i1}} {pair}, 1"));
                self.values.push((overflow, 1));
                format!("extractvalue {{{ty}, i1}} {pair}, 0")
            }
            _ => {
                let value = self.expression(other, depth);
                return self.resize(value, other, bits);
            }
        };
        let value = self.assign(text);
        if self.random.u32(..4) == 0 {
            self.values.push((value.clone(), bits));
        }
        value
    }

    /// Stores or loads the bytes of one integer one by one, in either order.
    fn bytewise(&mut self) {
        let (count, start, is_reversed) = (self.pick(&[2, 3, 4, 8]), self.random.u32(..32), self.random.bool());
        let (is_store, mut whole) = (self.random.bool(), "0".to_owned());
        let stored = self.operand(64, 1);
        for index in 0..count {
            let pointer = self.assign(format!("getelementptr i8, ptr %p, i64 {}", start + index));
            let shift = 8 * if is_reversed { count - 1 - index } else { index };
            if is_store {
                let shifted = self.assign(format!("lshr i64 {stored}, {shift}"));
                let byte = self.assign(format!("trunc i64 {shifted} to i8"));
                self.line(format!("store i8 {byte}, ptr {pointer}"));
            } else {
                let byte = self.assign(format!("load i8, ptr {pointer}"));
                let wide = self.assign(format!("zext i8 {byte} to i64"));
                let placed = self.assign(format!("shl i64 {wide}, {shift}"));
                whole = self.assign(format!("or i64 {whole}, {placed}"));
            }
        }
        self.line(format!("store i64 {whole}, ptr %p"));
    }

    /// Blocks that a branch or a switch chooses among, and that join in a phi.
    fn fork(&mut self, depth: u32) {
        let arms: Vec<String> = (0..self.pick(&[2, 2, 2, 3, 6])).map(|_| self.name("arm")).collect();
        let (join, bits) = (self.name("join"), self.pick(&WIDTHS));
        if let [first, second] = &arms[..] {
            let condition = self.expression(1, 3);
            self.line(format!("br i1 {condition}, label %{first}, label %{second}"));
        } else {
            let width = self.pick(&[8, 24, 32, 64]);
            let (value, mask) = (self.expression(width, 1), self.pick(&[7, 15, 63, -1]));
            let value = self.assign(format!("and i{width} {value}, {mask}"));
            let cases: std::collections::BTreeSet<i64> =
                (0..self.random.u32(..14)).map(|_| self.random.i64(-3..20) * self.pick(&[1, 1, 5])).collect();
            let cases: String =
                cases.iter().map(|case| format!(" i{width} {case}, label %{}", self.pick(&arms))).collect();
            self.line(format!("switch i{width} {value}, label %{} [{cases} ]", arms[0]));
        }
        let (values, pointers, mut incoming) = (self.values.len(), self.pointers.len(), Vec::new());
        for arm in &arms {
            self.start(arm);
            self.statements(depth, 1);
            incoming.push(format!("[ {}, %{} ]", self.operand(bits, 2), self.block));
            self.line(format!("br label %{join}"));
            self.values.truncate(values);
            self.pointers.truncate(pointers);
        }
        self.start(&join);
        let phi = self.assign(format!("phi i{bits} {}", incoming.join(", ")));
        self.values.extend([(phi.clone(), bits), (phi, bits)]);
    }

    /// A counted loop that walks the memory.
    fn repeat(&mut self, depth: u32) {
        let (head, exit, before) = (self.name("loop"), self.name("exit"), self.block.clone());
        let (counter, next, latch) = (self.name("%i"), self.name("%next"), self.name("latch"));
        let (first, step, count) = (self.random.i64(..=3).rem_euclid(4), self.pick(&[1, 1, 2]), self.random.i64(1..5));
        self.line(format!("br label %{head}"));
        self.start(&head);
        self.line(format!("{counter} = phi i64 [ {first}, %{before} ], [ {next}, %{latch} ]"));
        let element = self.pick(&["i8", "i16", "[3 x i8]", "i32"]);
        let pointer = self.assign(format!("getelementptr inbounds {element}, ptr %p, i64 {counter}"));
        self.pointers.extend([pointer.clone(), pointer]);
        self.values.push((counter.clone(), 64));
        self.statements(depth, 2);
        self.line(format!("br label %{latch}"));
        self.start(&latch);
        self.line(format!("{next} = add nuw nsw i64 {counter}, {step}"));
        let done = self.assign(format!("icmp eq i64 {next}, {}", first + step * count));
        self.line(format!("br i1 {done}, label %{exit}, label %{head}"));
        self.start(&exit);
    }

    fn statements(&mut self, depth: u32, most: u32) {
        for _ in 0..self.random.u32(..=most) {
            match self.random.u32(..9) {
                0 | 1 if depth > 0 => self.fork(depth - 1),
                2 if depth > 0 => self.repeat(depth - 1),
                3 => self.bytewise(),
                4 => {
                    let (bits, pointer) = (self.pick(&WIDTHS), self.pointer());
                    let value = self.expression(bits, 2);
                    self.values.push((value, bits));
                    self.pointers.push(pointer);
                }
                _ => {
                    let bits = self.pick(&WIDTHS).max(8);
                    for _ in 0..self.random.u32(1..4) {
                        let (value, pointer) = (self.operand(bits, 3), self.pointer());
                        self.line(format!("store i{bits} {value}, ptr {pointer}, align 1"));
                    }
                }
            }
        }
    }
}

/// The definitions of `@f0`, `@f1`…
pub fn functions(seed: u64, count: usize) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let function = |index: usize| {
        let values = vec![("%a".to_owned(), 64), ("%b".to_owned(), 64)];
        let text = format!("define i64 @f{index}(i64 %a, i64 %b, ptr %p) {{\n");
        let mut writer = Writer {
            random: random.fork(),
            text,
            names: 0,
            block: String::new(),
            values,
            pointers: vec!["%p".to_owned()],
        };
        writer.start("entry");
        writer.statements(2, 3);
        let result = writer.expression(64, 4);
        writer.line(format!("ret i64 {result}"));
        writer.text + "}\n"
    };
    (0..count).map(function).collect()
}

//! Seeded C programs of loops for the vectorizers. Each loop is there twice, once `optnone`, and `main` compares the
//! two over many trip counts and overlaps.

use std::ops::Range;

use fastrand::Rng;

use crate::programs::{AARCH64, X86_64};
use crate::{Run, Scratch, limpid, parallel_map};

const INTEGERS: [&str; 8] = ["u8", "s8", "u16", "s16", "u32", "s32", "u64", "s64"];

const PRELUDE: &str = r#"
typedef unsigned char u8; typedef signed char s8; typedef unsigned short u16; typedef short s16;
typedef unsigned u32; typedef int s32; typedef unsigned long u64; typedef long s64;
int printf(const char *, ...); int memcmp(const void *, const void *, u64); void *memcpy(void *, const void *, u64);
#define PARAMETERS void *pa, void *pb, void *pc, long n, long m, long stop, u32 x
typedef u64 Kernel(PARAMETERS);
int table[16] = {3, -1, 4, 1, -5, 9, 2, 6, -5, 3, 5, 8, -9, 7, 9, 300};
enum { WORDS = 3072 };
static union { u64 words[WORDS]; float floats[2 * WORDS]; double doubles[WORDS]; } first[3], arenas[2];
static u64 state = 1;
static u64 draw(void) { state = state * 6364136223846793005 + 1442695040888963407; return state ^ state >> 29; }
static void fill(void) {
  for (int i = 0; i < WORDS; i++) {
    first[0].words[i] = draw() & (i % 7 ? -1 : 0x8081018000ff0001);
    first[1].floats[2 * i] = (int)(draw() % 19) - 9, first[1].floats[2 * i + 1] = (int)(draw() % 19) - 9;
    first[2].doubles[i] = (int)(draw() % 19) - 9;
  }
}
__attribute__((optnone, noinline)) static int differ(int kind) {
  if (!memcmp(&arenas[0], &arenas[1], sizeof arenas[0])) return 0;
  for (int side = 0; side < 2; side++)
    for (int i = 0; i < 2 * WORDS; i++) {
      if (kind == 1 && __builtin_isnan(arenas[side].floats[i])) arenas[side].floats[i] = 0;
      if (kind == 2 && __builtin_isnan(arenas[side].doubles[i / 2])) arenas[side].doubles[i / 2] = 0;
    }
  return memcmp(&arenas[0], &arenas[1], sizeof arenas[0]) != 0;
}
__attribute__((optnone, noinline))
static void compare(int number, Kernel *tested, Kernel *reference, int kind, int size, int may_overlap) {
  for (int trial = 0; trial < 150; trial++) {
    long n = trial < 70 ? trial : draw() % (size < 4 ? 300 : 100), m = (long)(draw() % 7) - 3, stop = draw() % (2 * n + 2), at[3];
    int is_near = may_overlap && draw() % 3, reach = draw() % 2 ? 5 : 40;
    for (int i = 0; i < 3; i++)
      at[i] = (is_near && draw() % 4 ? 1536 : 512 + 1024 * i) * 8 + (long)(draw() % (2 * reach) - reach) * size;
    u64 results[2], x = draw();
    for (int side = 0; side < 2; side++) {
      char *base = memcpy(&arenas[side], &first[kind], sizeof arenas[side]);
      results[side] = (side ? reference : tested)(base + at[0], base + at[1], base + at[2], n, m, stop, x);
    }
    if (results[0] != results[1] || differ(kind)) {
      printf("kernel %d: n %ld, m %ld, stop %ld, at %ld %ld %ld\n", number, n, m, stop, at[0], at[1], at[2]);
      return;
    }
  }
}
"#;

/// Optimizes and runs a program for each seed, with SSE2, SSE4, AVX2 and NEON by turns. The host must have AVX2.
pub fn check(seeds: Range<u64>, kernels: usize) {
    let targets = [
        (X86_64, "-march=x86-64"),
        (AARCH64, "-march=armv8-a"),
        (X86_64, "-march=x86-64-v3"),
        (X86_64, "-march=x86-64-v2"),
    ];
    parallel_map(&seeds.collect::<Vec<_>>(), |&seed| {
        let (scratch, (platform, march)) = (Scratch::default(), targets[seed as usize % targets.len()]);
        let (source, [bitcode, object]) =
            (scratch.write("loops.c", program(seed, kernels)), ["loops.bc", "loops.o"].map(|it| scratch.path(it)));
        let flags = [march, "-fno-strict-aliasing", "-ffp-contract=off", "-Xclang", "-disable-llvm-passes"];
        platform.front_end(&source, 2, &flags, &bitcode).expect("clang accepts the program");
        let mut llc = limpid();
        llc.args([
            "llc",
            "-O2",
            "-optimize",
            "-verify-each",
            "-pass-remarks=vectorize",
            "-filetype=obj",
            "-relocation-model=pic",
        ]);
        let remarks = llc.arg(&bitcode).arg("-o").arg(&object).stderr_text();
        assert!(remarks.matches("vectorized loop").count() >= kernels / 10, "seed {seed}: few loops were vectorized");
        let printed = platform.link_and_run(&[object], &scratch.path("loops"), 60);
        assert_eq!(printed.map(|it| String::from_utf8_lossy(&it).into_owned()), Ok(String::new()), "seed {seed}");
    });
}

/// A program that prints the kernels that differ.
fn program(seed: u64, kernels: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    let (mut text, mut calls) = (PRELUDE.to_owned(), String::new());
    for number in 0..kernels {
        let mut kernel = Kernel::new(&mut rng);
        let (body, may_overlap) = (kernel.body(), !kernel.is_restricted);
        let (kind, size) = (kernel.kind(), kernel.types.map(size_of).into_iter().max().unwrap_or(8));
        let parameters = match may_overlap {
            true => "PARAMETERS",
            false => "void *restrict pa, void *restrict pb, void *restrict pc, long n, long m, long stop, u32 x",
        };
        text += &format!("__attribute__((noinline)) u64 tested{number}({parameters}) {{\n{body}}}\n");
        text += &format!("__attribute__((noinline, optnone)) u64 reference{number}(PARAMETERS) {{\n{body}}}\n");
        let may_overlap = u8::from(may_overlap);
        calls += &format!("  compare({number}, tested{number}, reference{number}, {kind}, {size}, {may_overlap});\n");
    }
    text + &format!("int main(void) {{\n  fill();\n{calls}}}\n")
}

fn size_of(ty: &str) -> u32 {
    ty[1..].parse::<u32>().map_or(if ty == "float" { 4 } else { 8 }, |bits| bits / 8)
}

struct Kernel<'r> {
    rng: &'r mut Rng,
    /// Of the arrays `a`, `b` and `c`.
    types: [&'static str; 3],
    /// The usual subscript of each.
    walks: [&'static str; 3],
    is_restricted: bool,
    /// The variables that an expression may use.
    variables: Vec<&'static str>,
}

impl<'r> Kernel<'r> {
    fn new(rng: &'r mut Rng) -> Kernel<'r> {
        let types = match rng.u32(..8) {
            0 => ["float"; 3],
            1 => ["double"; 3],
            2..=4 => [(); 3].map(|()| INTEGERS[rng.usize(..7)]),
            _ => [INTEGERS[rng.usize(..8)]; 3],
        };
        const WALKS: [&str; 8] = ["n - i", "n - i", "2 * i", "2 * i", "3 * i", "4 * i", "i * m", "0"];
        let walks = [(); 3].map(|()| WALKS.get(rng.usize(..24)).copied().unwrap_or("i"));
        Kernel { is_restricted: rng.u32(..3) == 0, rng, types, walks, variables: vec!["(u8)x", "(s16)x"] }
    }

    fn kind(&self) -> usize {
        ["float", "double"].iter().position(|&ty| ty == self.types[0]).map_or(0, |index| index + 1)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn element(&mut self, array: usize) -> String {
        let walk = if self.rng.u32(..16) == 0 { "i" } else { self.walks[array] };
        format!(
            "{}[{walk} + {}]",
            ["a", "b", "c"][array],
            self.pick(&[0, 0, 0, 0, 0, 0, 1, 1, 2, 3, -1, -2, -4, 8, -16])
        )
    }

    fn condition(&mut self, depth: u32) -> String {
        format!("{} {} {}", self.value(depth), self.pick(&["<", "<=", ">", "==", "!="]), self.value(depth))
    }

    /// An expression whose every value is defined.
    fn value(&mut self, depth: u32) -> String {
        let is_float = self.kind() > 0;
        if depth == 0 {
            return match self.rng.u32(..24) {
                0..=2 => self.pick(&["1", "2", "7", "100", "255", "(-3)", "(-128)", "40000"]).to_owned(),
                3..=6 => self.variables[self.rng.usize(..self.variables.len())].to_owned(),
                7 => "(int)i".to_owned(),
                8 if !is_float => format!("table[{} & 15]", self.element(1)),
                choice => self.element(choice as usize % 5 % 3),
            };
        }
        let shallower = self.rng.u32(..depth);
        let (left, right) = (self.value(depth - 1), self.value(shallower));
        let (ty, narrow) = (self.pick(&self.types.clone()), self.pick(&INTEGERS[..4]));
        let (wide, amount) = (if size_of(ty) == 8 { "u64" } else { "u32" }, self.rng.u32(1..12));
        match self.rng.u32(..if is_float { 5 } else { 14 }) {
            0 => format!("({} ? {left} : {right})", self.condition(0)),
            1 => format!(
                "({{ __auto_type l{depth} = {left} + 0; __auto_type r{depth} = {right} + 0; l{depth} {} r{depth} ? l{depth} : r{depth}; }})",
                self.pick(&["<", ">"])
            ),
            // clang would fuse a product and a sum in one expression, as `optnone` turns contraction on.
            _ if is_float => {
                format!("({{ T result{depth} = (T){left} {} {right}; result{depth}; }})", self.pick(&["+", "-", "*"]))
            }
            2 => format!("(({narrow}){left} {} ({narrow}){right})", self.pick(&["+", "-"])),
            3 => format!("((({narrow}){left} + ({narrow}){right} + 1) >> {})", self.pick(&[1, 1, amount])),
            4 => format!("(({narrow}){left} * ({}){right})", self.pick(&["u8", "s8", "s16"])),
            5 => format!("({left} >> {amount})"),
            6 => format!("({ty})(({wide}){left} << {amount})"),
            7 => format!("__builtin_abs(({narrow}){left} - ({narrow}){right})"),
            8 => format!("({left} {} {})", self.pick(&["/", "%"]), self.pick(&[3, 4, 10, 255])),
            9 => format!("({})", self.condition(0)),
            _ => format!("({ty})(({wide}){left} {} ({wide}){right})", self.pick(&["+", "+", "-", "*", "&", "|", "^"])),
        }
    }

    fn statement(&mut self) -> String {
        let depth = self.rng.u32(..3);
        let (value, array) = (self.value(depth), self.pick(&[0, 0, 0, 1, 2]));
        let is_float = self.kind() > 0;
        match self.rng.u32(..14) {
            0 | 1 if !is_float => {
                format!("sum = (u64)sum {} {value};", self.pick(&["+", "+", "+", "-", "^", "|", "&", "*"]))
            }
            2 if !is_float => format!("if ({}) count += {value};", self.condition(0)),
            3 if !is_float => format!("{{ Sum v = {value}; if (v {} best) best = v; }}", self.pick(&["<", ">"])),
            4 => format!("if ({}) found = 5;", self.condition(depth)),
            5 => {
                let (outer, inner) = (self.condition(0), self.condition(0));
                let [first, second] = [(); 2].map(|()| self.value(1));
                self.variables.push("t");
                format!(
                    "t = {value}; if ({outer}) {{ t = {first}; if ({inner}) t = {second}; }} {} = t;",
                    self.element(0)
                )
            }
            6 => {
                self.variables.push("before");
                let user = if self.rng.bool() { "before".to_owned() } else { self.value(1) };
                format!("{{ T now = {value}; {} = {user}; before = now; }}", self.element(array))
            }
            7 => {
                let factor = self.rng.usize(2..=4);
                self.walks[0] = ["2 * i", "3 * i", "4 * i"][factor - 2];
                let mut stores: Vec<_> =
                    (0..factor).map(|it| format!("a[{factor} * i + {it}] = {};", self.value(1))).collect();
                self.rng.shuffle(&mut stores);
                stores.join(" ")
            }
            8 if self.rng.bool() => "if (i >= stop) break;".to_owned(),
            9 if !is_float => format!("c[0] = (u64)c[0] + {value};"),
            _ => format!("{} = {value};", self.element(array)),
        }
    }

    fn body(&mut self) -> String {
        let [a, b, c] = self.types;
        let sum = if self.kind() > 0 { "u32" } else { self.pick(&[a, b, "u32", "s32", "u64"]) };
        // Short loops are unrolled, and left to the other vectorizer.
        let end = self.pick(&["n", "n", "n", "n", "n", "n", "2", "4", "4", "8", "16", "64", "83"]);
        let head = match self.rng.u32(..6) {
            0 => format!("long i = {end} - 1; i >= 0; i--"),
            1 => format!("int i = 1; i <= {end}; i++"),
            2 => format!("long i = 0; i != {end}; i++"),
            _ => format!("int i = 0; i < (int){end}; i++"),
        };
        let statements: Vec<String> = (0..self.pick(&[1, 1, 1, 2, 2, 3])).map(|_| self.statement()).collect();
        let last = if self.kind() == 0 && self.rng.bool() { " + t + before" } else { "" };
        format!(
            "  typedef {a} T; typedef {sum} Sum; {a} *a = pa; {b} *b = pb; {c} *c = pc;\n  \
             Sum sum = x, best = x; u32 count = 1; int found = m; T t = 0, before = (u8)x;\n  \
             for ({head}) {{\n    {}\n  }}\n  return (u64)sum + 3 * (u64)best + 5 * (u64)count + 7 * found{last};\n",
            statements.join("\n    ")
        )
    }
}

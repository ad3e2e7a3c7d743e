//! Functions with random signatures, called from `gcc`'s code into limpid's and back.
//!
//! The callee checks every scalar of every argument, and the caller every scalar of the result.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;

use super::{Compiler, Platform, Verdict};
use crate::{Run, Scratch, parallel_map};

const FUNCTIONS: usize = 40;
const STRUCTS: usize = 12;

/// Each scalar type, and whether it survives `...` unchanged.
const SCALARS: [(&str, bool); 13] = [
    ("_Bool", false),
    ("signed char", false),
    ("unsigned char", false),
    ("short", false),
    ("unsigned short", false),
    ("float", false),
    ("int", true),
    ("unsigned", true),
    ("long", true),
    ("__int128", true),
    ("double", true),
    ("long double", true),
    ("double _Complex", true),
];

const PRELUDE: &str = "#include <stdarg.h>
int printf(const char *, ...);
void exit(int);
typedef float floats __attribute__((vector_size(16)));
typedef short shorts __attribute__((vector_size(8)));
#define CHECK(holds) if (!(holds)) { printf(\"%s: %s\\n\", __func__, #holds); exit(1); }
";

/// A C type, with the path to each of its scalars and that scalar's type.
#[derive(Clone)]
struct Type {
    name: String,
    scalars: Vec<(String, &'static str)>,
    is_promoted: bool,
}

struct Generator {
    random: Rng,
    structs: Vec<Type>,
    header: String,
    callers: String,
    callees: String,
}

impl Generator {
    fn any_type(&mut self) -> Type {
        let lanes = |name: &str, lane| Type {
            name: name.to_owned(),
            scalars: (0..4).map(|index| (format!("[{index}]"), lane)).collect(),
            is_promoted: false,
        };
        match self.random.u8(..20) {
            0 => lanes("floats", "float"),
            1 => lanes("shorts", "short"),
            2..8 if !self.structs.is_empty() => self.structs[self.random.usize(..self.structs.len())].clone(),
            // Floats are drawn often, to run out of their registers and to make homogeneous aggregates.
            choice => {
                let index =
                    if choice < 12 { [5, 10][self.random.usize(..2)] } else { self.random.usize(..SCALARS.len()) };
                let (name, survives) = SCALARS[index];
                Type { name: name.to_owned(), scalars: vec![(String::new(), name)], is_promoted: !survives }
            }
        }
    }

    fn add_struct(&mut self) {
        let (name, mut fields, mut scalars) = (format!("struct s{}", self.structs.len()), String::new(), Vec::new());
        for field in 0..self.random.usize(1..4) {
            let ty = self.any_type();
            let len = if ty.scalars.len() == 1 && self.random.u8(..4) == 0 { self.random.usize(1..6) } else { 1 };
            let _ = write!(fields, " {} f{field}[{len}];", ty.name);
            for element in 0..len {
                scalars
                    .extend(ty.scalars.iter().map(|(path, scalar)| (format!(".f{field}[{element}]{path}"), *scalar)));
            }
        }
        let _ = writeln!(self.header, "{name} {{{fields} }};");
        if scalars.len() <= 24 {
            self.structs.push(Type { name, scalars, is_promoted: false });
        } else {
            self.header.truncate(self.header.rfind(&name).expect("it was just written"));
        }
    }

    /// The statements that declare and fill `variable`, and those that check it.
    fn value(&mut self, ty: &Type, variable: &str) -> (String, String) {
        let (mut fill, mut check) = (format!("  {} {variable};\n", ty.name), String::new());
        for (path, scalar) in &ty.scalars {
            let bits = self.random.i64(i64::MIN + 1..);
            let value = match *scalar {
                "_Bool" => (bits & 1).to_string(),
                "__int128" => format!("((__int128){bits}L * {}L)", self.random.i64(0..)),
                "double _Complex" => format!("({}.0 + {}.0i)", bits as i32, bits >> 32),
                _ => format!("({scalar}){bits}L"),
            };
            let _ = writeln!(fill, "  {variable}{path} = {value};");
            let _ = writeln!(check, "  CHECK({variable}{path} == {value});");
        }
        (fill, check)
    }

    fn add_function(&mut self, number: usize) {
        let (result, count) = (self.any_type(), self.random.usize(1..16));
        let named = if self.random.u8(..4) == 0 { self.random.usize(1..=count) } else { count };
        let (mut params, mut args, mut fills, mut checks) = (Vec::new(), Vec::new(), String::new(), String::new());
        for index in 0..count {
            // `va_start` also names the last named argument.
            let must_survive = named < count && index + 1 >= named;
            let ty = std::iter::repeat_with(|| self.any_type()).find(|ty| !(must_survive && ty.is_promoted));
            let (ty, arg) = (ty.expect("the types never run out"), format!("a{index}"));
            if index < named {
                params.push(format!("{} {arg}", ty.name));
            } else {
                if index == named {
                    params.push("...".to_owned());
                    let _ = writeln!(checks, "  va_list list; va_start(list, a{});", index - 1);
                }
                let _ = writeln!(checks, "  {0} {arg} = va_arg(list, {0});", ty.name);
            }
            let (fill, check) = self.value(&ty, &arg);
            fills += &fill;
            checks += &check;
            args.push(arg);
        }
        let prototype = format!("{} f{number}({})", result.name, params.join(", "));
        let (fill, check) = self.value(&result, "result");
        let _ = writeln!(self.header, "{prototype};");
        let _ = writeln!(self.callees, "{prototype} {{\n{checks}{fill}  return result;\n}}");
        let call = format!("  {} result = f{number}({});", result.name, args.join(", "));
        let _ = writeln!(self.callers, "void call{number}(void) {{\n{fills}{call}\n{check}}}");
    }
}

/// The sources of the callers and of the callees.
fn generate(seed: u64) -> [String; 2] {
    let (structs, callers, callees) = Default::default();
    let mut generator =
        Generator { random: Rng::with_seed(seed), structs, header: PRELUDE.to_owned(), callers, callees };
    (0..STRUCTS).for_each(|_| generator.add_struct());
    (0..FUNCTIONS).for_each(|number| generator.add_function(number));
    let calls: String = (0..FUNCTIONS).map(|number| format!("call{number}(); ")).collect();
    let Generator { header, callers, callees, .. } = generator;
    [format!("{header}{callers}int main(void) {{ {calls}return 0; }}\n"), header + &callees]
}

/// For each seed: both directions, at `-O0` and `-O2`.
pub fn run(platform: Platform, seeds: Range<u64>) -> Vec<Verdict> {
    let verdicts = parallel_map(&seeds.collect::<Vec<_>>(), |&seed| {
        let (scratch, sides) = (Scratch::default(), ["callers", "callees"]);
        let sources: Vec<_> =
            sides.iter().zip(generate(seed)).map(|(side, text)| scratch.write(format!("{side}.c"), text)).collect();
        for source in &sources {
            platform
                .gcc()
                .args(["-w", "-Wno-psabi", "-c"])
                .arg(source)
                .arg("-o")
                .arg(source.with_extension("gcc.o"))
                .succeeds();
        }
        [(0, 0), (1, 0), (0, 2), (1, 2)].map(|(ours, level)| {
            let (bitcode, object) = (scratch.path("ours.bc"), scratch.path("ours.o"));
            platform.front_end(&sources[ours], level, &[], &bitcode).expect("the generator writes valid C");
            let run = |compiler| {
                platform.back_end(compiler, &bitcode, level, &object)?;
                platform.link_and_run(
                    &[&object, &sources[1 - ours].with_extension("gcc.o")],
                    &scratch.path("program"),
                    30,
                )
            };
            match run(Compiler::Limpid) {
                Ok(_) => Verdict::Passed,
                // Clang and GCC do not agree on everything.
                Err(_) if run(Compiler::Llc).is_err() => Verdict::NoReference,
                Err(why) => Verdict::Failed(format!("seed {seed}, with our {} at -O{level}: {why}", sides[ours])),
            }
        })
    });
    verdicts.into_iter().flatten().collect()
}

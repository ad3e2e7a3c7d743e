//! gdb shows the frames, types and variables of a program that was built with debug info.

use conformance::{Run, Scratch, tool};
use limpid::ir::{DebugUnit, Encoding, IntPredicate, Member, Module, Type};

use super::{define, printf, program, tiers, verify_with_llvm};

fn described() -> Module {
    let module = Module::new("sum.calc");
    let debug = module.debug_info(DebugUnit { file: "sum.calc", directory: "/src", ..DebugUnit::default() });
    let (file, int) = (debug.main_file(), debug.basic_type("int", 4, Encoding::Signed));
    let (node, colour) = (debug.struct_type("node", 24), debug.enum_type("colour", int, &[("red", -1), ("green", 1)]));
    let members = [
        Member { name: "colour", ty: debug.typedef("shade", colour), offset: 0 },
        Member { name: "sizes", ty: debug.array_type(debug.const_type(int), 3), offset: 4 },
        Member { name: "next", ty: debug.pointer_type(Some(node)), offset: 16 },
    ];
    debug.set_members(node, &members);
    let words = [-1, 1, 2, 3, 0, 0].map(|word| module.int(Type::I32, word));
    let root = module.define_global("root", module.aggregate(module.array_type(Type::I32, 6), &words));
    debug.global_variable(root, file, "root", 1, node);

    let sum = module.declare_function("sum", Type::I32, &[Type::I32]);
    let scope = debug.subprogram(sum, debug.namespace(file, "math"), "sum", 2, debug.function_type(Some(int), &[int]));
    define(&module, sum, |b| {
        let (limit, total, index) = (b.alloca(Type::I32), b.variable(Type::I32), b.variable(Type::I32));
        let (inner, step, done) = (debug.lexical_block(scope, 4, 1), b.block("step"), b.block("done"));
        b.store(b.param(0), limit);
        b.debug_declare(debug.parameter(scope, 0, "limit", 2, int), limit);
        b.describe_variable(total, debug.local_variable(scope, "total", 3, int));
        b.describe_variable(index, debug.local_variable(inner, "index", 4, int));
        b.set_location(scope, 3, 1);
        b.set(total, 100);
        b.br(step);
        b.switch_to(step);
        b.set_location(inner, 5, 1);
        printf(b, "", &[]);
        b.set_location(inner, 6, 1);
        b.set(index, b.add(b.get(index), 1));
        b.set(total, b.add(b.get(total), b.get(index)));
        b.cond_br(b.icmp(IntPredicate::Slt, b.get(index), b.load(Type::I32, limit)), step, done);
        b.switch_to(done);
        b.set_location(scope, 7, 1);
        b.ret(b.get(total));
    });

    let main = module.declare_function("main", Type::I32, &[]);
    let scope = debug.subprogram(main, debug.file("main.calc", "/src"), "main", 8, debug.function_type(Some(int), &[]));
    define(&module, main, |b| {
        // This call has no location, and the inliner needs one.
        b.call(sum, &[b.int(Type::I32, 1)]);
        b.set_location(scope, 9, 1);
        b.debug_value(debug.local_variable(scope, "answer", 9, int), b.int(Type::I32, 42));
        b.call(sum, &[b.int(Type::I32, 5)]);
        b.ret(0);
    });
    module
}

#[test]
fn gdb_shows_frames_types_and_variables() {
    verify_with_llvm(&described());
    let (scratch, [fast, optimized]) = (Scratch::default(), tiers());
    tool("llvm-dwarfdump-22").arg("--verify").arg(program(described(), &optimized, &scratch)).succeeds();
    let program = program(described(), &fast, &scratch);
    tool("llvm-dwarfdump-22").arg("--verify").arg(&program).succeeds();
    let commands =
        ["break sum.calc:5", "ignore 1 4", "run", "backtrace", "info locals", "print root", "up", "info locals"];
    let commands = commands.into_iter().flat_map(|command| ["-ex", command]);
    let shown = tool("gdb").args(["-batch", "-nx"]).args(commands).arg(program).stdout_text();
    for line in [
        "sum (limit=5) at sum.calc:5",
        "main.calc:9",
        "index = 3\ntotal = 106",
        "{colour = red, sizes = {1, 2, 3}, next = 0x0}",
        "answer = 42",
    ] {
        assert!(shown.contains(line), "{line:?} is not in:\n{shown}");
    }
}

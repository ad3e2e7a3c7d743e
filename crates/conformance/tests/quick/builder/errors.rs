//! Mistakes are errors that name their place, and never panics.

use fastrand::Rng;
use limpid::ir::{
    AtomicOrdering, Attribute, CallingConv, DebugUnit, Error, Flags, FunctionBuilder, InlineAsm, IntPredicate, Linkage,
    Module, Slot, Type,
};

use super::{define, tiers, verify_with_llvm};

fn error_in(body: impl FnOnce(&FunctionBuilder)) -> Error {
    let module = Module::new("wrong");
    let b = module.define(module.declare_function("f", Type::VOID, &[Type::I32, Type::I1, Type::PTR]));
    body(&b);
    if !b.is_terminated() {
        b.ret_void();
    }
    b.finish().and_then(|()| module.verify()).expect_err("a mistake")
}

#[track_caller]
fn assert_refused<T>(words: &str, body: impl FnOnce(&FunctionBuilder) -> T) {
    let error = error_in(|b| _ = body(b));
    assert!(error.message().contains(words), "{error}");
    assert_eq!(error.caller().map(|caller| caller.file()), Some(file!()), "{error}");
}

#[test]
fn an_error_names_the_call_the_function_and_the_instruction() {
    let (line, error) = (line!(), error_in(|b| _ = b.fadd(b.set_name(b.param(0), "x"), 1.5)));
    let text = "in function @f: 'fadd' cannot make 'i32' from 'i32', 'double'\n  %3 = fadd i32 %x, 1.500000e+00";
    assert_eq!(error.to_string(), format!("{}:{line}:{}: {text}", file!(), error.caller().unwrap().column()));
    assert_eq!(limpid::Error::from(error.clone()).to_string(), error.to_string());
    assert_eq!(error_in(|b| _ = b.shl(b.param(1), 2)).instruction(), Some("shl"));
}

#[test]
fn mistyped_instructions_are_refused() {
    assert_refused("2 does not fit an i1", |b| b.add(b.param(1), 2));
    assert_refused("a condition is an i1", |b| {
        let next = b.block("");
        b.cond_br(b.param(0), next, next);
        b.switch_to(next);
    });
    assert_refused("returns 'void', not 'i32'", |b| b.ret(1));
    assert_refused("takes 3 arguments, not 0", |b| b.call(b.function(), &[]));
    assert_refused("no function type", |b| b.call_indirect(Type::I32, b.param(2), &[]));
    assert_refused("has no result", |b| b.freeze(b.store(1, b.param(2))));
    assert_refused("no value has the type 'void'", |b| b.load(Type::VOID, b.param(2)));
    assert_refused("has no member 2", |b| b.extract_value(b.zero(b.array_type(Type::I8, 2)), &[2]));
    assert_refused("the variable holds 'i64', not 'i32'", |b| b.set(b.variable(Type::I64), b.param(0)));
    assert_refused("does not take", |b| b.add_flags(b.add(b.param(0), 1), Flags::EXACT));
    assert_refused("an instruction is needed", |b| b.add_flags(b.get(b.variable(Type::FLOAT)), Flags::FAST));
    assert_refused("power of two", |b| b.set_alignment(b.alloca(Type::I8), 3));
    assert_refused("cannot have this ordering", |b| b.fence(AtomicOrdering::Monotonic));
    assert_refused("no intrinsic \"llvm.ctpop.i32\"", |b| b.intrinsic("ctpop.i32", &[b.param(0)]));
    assert_refused("'llvm.sqrt' cannot take (i32)", |b| b.intrinsic("sqrt", &[b.param(0)]));
    assert_refused("do not decide", |b| b.intrinsic("lround", &[b.zero(Type::FLOAT)]));
    assert_refused("constraints", |b| b.asm(InlineAsm::new("", "=r"), Type::VOID, &[]));
    assert_refused("no parameter 3", |b| b.param(3));
    assert_refused("larger than the limit", |b| b.load(b.array_type(Type::I8, 1 << 40), b.param(2)));
}

#[test]
fn broken_control_flow_is_refused() {
    assert_refused("the block 'later' needs a terminator", |b| b.br(b.block("later")));
    assert_refused("has its terminator already", |b| [b.ret_void(), b.ret_void()]);
    assert_refused("entry block", |b| b.br(b.current_block()));
    let one_sided = |b: &FunctionBuilder| {
        let (side, merge) = (b.block(""), b.block(""));
        b.cond_br(b.param(1), side, merge);
        b.switch_to(side);
        let value = b.add(b.param(0), 1);
        b.br(merge);
        b.switch_to(merge);
        (value, side)
    };
    assert_refused("does not dominate", |b| b.neg(one_sided(b).0));
    assert_refused("does not dominate", |b| b.set(b.variable(Type::I32), one_sided(b).0));
    assert_refused("one entry for each edge", |b| b.phi(Type::I32, &[one_sided(b)]));
}

#[test]
fn handles_of_others_are_refused() {
    let other = Module::new("other");
    let foreign = other.define(other.declare_function("g", Type::VOID, &[]));
    assert_refused("value belongs to another module", |b| b.freeze(other.bool(true)));
    assert_refused("type belongs to another module", |b| b.alloca(other.int_type(3)));
    assert_refused("belongs to another module", |b| b.call(foreign.function(), &[]));
    assert_refused("belongs to another module", |b| b.md_tuple(&[other.md_string("")]));
    assert!(Module::new("").define(foreign.function()).finish().is_err());

    fn sibling<'m>(b: &FunctionBuilder<'m>) -> FunctionBuilder<'m> {
        b.module().define(b.declare_function("g", Type::VOID, &[Type::I8]))
    }
    assert_refused("value belongs to another function", |b| b.neg(sibling(b).param(0)));
    assert_refused("block belongs to another function", |b| b.br(sibling(b).block("")));
    assert_refused("variable belongs to another function", |b| b.get(sibling(b).variable(Type::I8)));
    assert_refused("not part of this function", |b| {
        let debug = b.debug_info(DebugUnit { file: "a", ..DebugUnit::default() });
        let scope = debug.subprogram(sibling(b).function(), debug.main_file(), "g", 1, debug.function_type(None, &[]));
        b.set_location(scope, 1, 1);
    });
}

#[test]
fn mistakes_outside_bodies_are_refused() {
    assert_refused("vector element", |b| b.alloca(b.vector_type(Type::VOID, 2)));
    assert_refused("a constant is needed", |b| b.define_global("g", b.param(0)));
    assert_refused("member 0 should be 'i8'", |b| b.aggregate(b.array_type(Type::I8, 1), &[b.null()]));
    assert_refused("already declared", |b| b.declare_global("f", Type::I8));
    assert_refused("reserved", |b| b.declare_function("llvm.trap", Type::VOID, &[]));
    assert_refused("@g: a declaration cannot be", |b| b.set_linkage(b.declare_global("g", Type::I8), Linkage::Private));
    assert_refused("no attribute", |b| b.add_attribute(b.function(), Slot::Function, Attribute::Keyword("fastest")));
    assert_refused("does not apply", |b| b.add_attribute(b.function(), Slot::Param(0), Attribute::NonNull));
    assert_refused("before it is called", |b| {
        b.call(b.function(), &b.params());
        b.set_calling_conv(b.function(), CallingConv::FAST);
    });
    assert_refused("limit of 128", |b| {
        (0..10).fold(b.const_ptr_to_int(b.function(), Type::I64), |sum, _| b.const_add(sum, sum))
    });
}

#[test]
fn a_function_that_failed_can_be_defined_again_but_no_other() {
    let module = Module::new("again");
    let function = module.declare_function("f", Type::I32, &[]);
    assert!(module.define(function).finish().is_err());
    assert!(module.to_text().unwrap().contains("declare i32 @f()"));
    define(&module, function, |b| _ = b.ret(1));
    let b = module.define(function);
    b.ret(2);
    assert!(b.finish().unwrap_err().message().contains("already defined"));
    assert!(module.to_text().unwrap().contains("ret i32 1"));
}

#[test]
fn random_calls_give_an_error_or_a_function_that_llvm_accepts() {
    let (module, rng, mut accepted) = (Module::new("random"), &mut Rng::with_seed(3), 0);
    let vectors = [Type::I32, Type::PTR, Type::I1].map(|ty| module.vector_type(ty, 4));
    let types =
        [&[Type::I1, Type::I32, Type::PTR, Type::DOUBLE, module.struct_type(&[Type::I32])], &vectors[..]].concat();
    for index in 0..5000 {
        let b = module.define(module.declare_function(&format!("f{index}"), Type::VOID, &types));
        let (mut values, blocks) = (b.params(), [b.current_block(), b.block(""), b.block("")]);
        for _ in 0..2 {
            let [x, y, z] = [(); 3].map(|()| values[rng.usize(..values.len())]);
            let (ty, block) = (types[rng.usize(..types.len())], blocks[rng.usize(..3)]);
            values.push(match rng.u8(..16) {
                0 => b.add(x, y),
                1 => b.icmp(IntPredicate::Ult, x, y),
                2 => b.select(x, y, z),
                3 => b.bitcast(x, ty),
                4 => b.gep(ty, x, &[y]),
                5 => b.load(ty, x),
                6 => b.store(x, y),
                7 => b.insert_element(x, y, z),
                8 => b.shuffle_vector(x, y, &[rng.i32(-1..9)]),
                9 => b.insert_value(x, y, &[rng.u32(..2)]),
                10 => b.cmpxchg(x, y, z, AtomicOrdering::SeqCst, AtomicOrdering::SeqCst),
                11 => b.intrinsic(["ctpop", "fabs", "vector.reduce.add", "sincos"][rng.usize(..4)], &[x]),
                12 => b.phi(ty, &[(x, block)]),
                13 => b.landing_pad(true, &[]),
                14 => b.set_alignment(x, 4),
                _ => {
                    let branch = b.switch(x, block, &[(1, block)]);
                    b.switch_to(block);
                    branch
                }
            });
        }
        b.ret_void();
        accepted += usize::from(b.finish().is_ok());
    }
    assert!(accepted > 20, "{accepted}");
    verify_with_llvm(&module);
    limpid::compile_module(module, &tiers()[0]).unwrap();
}

//! Every instruction, and what goes with instructions and globals.

use conformance::{Run, Scratch, tool};
use limpid::ir::AtomicOrdering::{Acquire, Monotonic, Release, SeqCst};
use limpid::ir::{
    Access, Attribute, CallingConv, ComdatKind, FlagBehaviour, Flags, FloatPredicate, FunctionBuilder, InlineAsm,
    IntPredicate, Linkage, Module, Operand, RmwOp, Slot, TailKind, TlsModel, Type, Value, Visibility,
};
use limpid_ir::Opcode;

use super::{assert_prints, define, define_main, printf, verify_with_llvm};

/// Has the program print the line of this call unless the two are equal.
#[track_caller]
fn expect(b: &FunctionBuilder, value: Value, expected: impl Into<Operand>) {
    let is_float = [Type::HALF, Type::FLOAT, Type::DOUBLE, Type::FP128].contains(&value.ty());
    let is_equal =
        if is_float { b.fcmp(FloatPredicate::Oeq, value, expected) } else { b.icmp(IntPredicate::Eq, value, expected) };
    let (wrong, next) = (b.block("wrong"), b.block("next"));
    b.set_branch_weights(b.cond_br(is_equal, next, wrong), &[1000, 1]);
    b.switch_to(wrong);
    printf(b, &format!("wrong at line {}\n", std::panic::Location::caller().line()), &[]);
    b.br(next);
    b.switch_to(next);
}

fn arithmetic(b: &FunctionBuilder) {
    let (x, f) = (b.set_name(b.freeze(b.int(Type::I32, -20)), "next"), b.float(Type::DOUBLE, 7.5));
    expect(b, b.add_flags(b.add(x, 3), Flags::NSW), -17);
    expect(b, b.sub(3, x), 23);
    expect(b, b.mul(x, x), 400);
    expect(b, b.udiv(x, 3), (-20i32).cast_unsigned() / 3);
    expect(b, b.add_flags(b.sdiv(x, 4), Flags::EXACT), -5);
    expect(b, b.urem(x, 7), (-20i32).cast_unsigned() % 7);
    expect(b, b.srem(x, 7), -6);
    expect(b, b.shl(x, 2), -80);
    expect(b, b.lshr(x, 28), 15);
    expect(b, b.ashr(x, 2), -5);
    expect(b, b.xor(b.or(b.and(x, 0xff), 1), 0x100), 0x1ed);
    expect(b, b.not(b.neg(x)), -21);
    expect(b, b.add_flags(b.fadd(f, b.fneg(b.fmul(f, 2.0))), Flags::FAST), -7.5);
    expect(b, b.fsub(b.fdiv(f, 2.5), b.frem(f, 2.0)), 1.5);
    expect(b, b.select(b.icmp(IntPredicate::Slt, x, 0), 5, x), 5);

    expect(b, b.zext(b.trunc(x, Type::I8), Type::I64), 236);
    expect(b, b.sext(x, b.int_type(200)), -20);
    expect(b, b.lshr(b.wide_int(Type::I128, &[1, 9]), 64), 9);
    expect(b, b.fptoui(f, Type::I16), 7);
    expect(b, b.fptosi(b.fneg(f), Type::I64), -7);
    expect(b, b.uitofp(250u8, Type::FLOAT), 250.0);
    expect(b, b.sitofp(x, Type::DOUBLE), -20.0);
    expect(b, b.fptrunc(b.float(Type::DOUBLE, 0.1), Type::FLOAT), 0.1);
    expect(b, b.fpext(b.float(Type::HALF, 7.5), Type::FP128), 7.5);
    expect(b, b.bitcast(b.float_from_bits(Type::FLOAT, 0x4048_0000), Type::I32), 3.125f32.to_bits());
    expect(b, b.ptrtoint(b.inttoptr(77i64, Type::PTR), Type::I32), 77);
    expect(b, b.ptrtoaddr(b.addrspacecast(b.address(88), b.pointer_type(1)), Type::I64), 88);
}

fn aggregates(b: &FunctionBuilder) {
    let lanes = b.vector_type(Type::I32, 4);
    let vector = b.insert_element(b.aggregate(lanes, &[1, 2, 3, 4].map(|n| b.int(Type::I32, n))), 9, 1);
    let shuffled = b.shuffle_vector(b.add(vector, 10), b.zero(lanes), &[1, -1, 4]);
    expect(b, b.extract_element(shuffled, 0), 19);
    expect(b, b.extract_element(shuffled, 2), 0);
    expect(b, b.intrinsic("vector.reduce.add", &[vector]), 17);

    let record = b.named_struct_type("record", &[Type::I8, b.array_type(Type::I64, 2)]);
    assert_ne!(record, b.named_struct_type("record", &[Type::I8, b.member_type(record, 1)]));
    assert_eq!((b.size_of(record), b.align_of(record), b.offset_of(record, 1)), (24, 8, 8));
    assert_eq!(b.size_of(b.packed_struct_type(&[Type::I8, Type::I64])), 9);
    let value = b.insert_value(b.insert_value(b.poison(record), 3, &[0]), -4, &[1, 1]);
    expect(b, b.extract_value(value, &[1, 1]), -4);

    let (slot, copy) = (b.alloca(record), b.set_alignment(b.dynamic_alloca(Type::I8, 24), 16));
    b.store(value, slot);
    b.memcpy(copy, slot, b.size_of(record));
    let element = b.element_address(Type::I64, b.field_address(record, copy, 1), 1);
    expect(b, element, b.gep(Type::I8, copy, &[b.int(Type::I64, 16)]));
    expect(b, b.add_flags(b.load(Type::I64, element), Flags::VOLATILE), -4);
    b.memset(copy, 1, 8);
    b.memmove(b.element_address(Type::I8, copy, 16), copy, 2);
    expect(b, b.load(Type::I32, element), 0xffff_0101u32);
}

fn atomics(b: &FunctionBuilder) {
    let cell = b.alloca(Type::I64);
    b.atomic_store(5i64, cell, Release);
    expect(b, b.atomic_rmw(RmwOp::Add, cell, 2i64, SeqCst), 5);
    b.set_single_thread(b.fence(Acquire));
    expect(b, b.extract_value(b.cmpxchg(cell, 7i64, 8, SeqCst, Monotonic), &[1]), true);
    expect(b, b.atomic_load(Type::I64, cell, Acquire), 8);
}

fn branches(b: &FunctionBuilder) {
    let [one, two, other, merge, target] = ["one", "two", "other", "merge", "target"].map(|name| b.block(name));
    b.switch(b.int(Type::I8, -2), other, &[(1, one), (254, two)]);
    b.switch_to(merge);
    let phi = b.phi(Type::I32, &[(b.int(Type::I32, 10), one)]);
    b.add_incoming(phi, 20, two);
    let table = b.define_constant("", b.block_address(target));
    b.indirect_br(b.load(Type::PTR, table), &[other, target]);
    for block in [two, one] {
        b.switch_to(block);
        b.br(merge);
    }
    b.switch_to(other);
    b.unreachable();
    b.switch_to(target);
    expect(b, phi, 20);

    expect(b, b.asm(InlineAsm::new("", "=r,0").without_side_effects(), Type::I32, &[phi]), 20);
    let next = b.block("");
    b.asm_goto(InlineAsm::new("", "!i"), Type::VOID, &[], next, &[other]);
    b.switch_to(next);
}

/// Each callee is defined while its caller is under way.
fn calls(b: &FunctionBuilder) {
    let countdown = b.declare_function("countdown", Type::I64, &[Type::I64]);
    b.set_linkage(countdown, Linkage::Internal);
    b.set_calling_conv(countdown, CallingConv::FAST);
    b.add_attribute(countdown, Slot::Function, Attribute::Memory { arguments: Access::Read, other: Access::None });
    b.add_attribute(countdown, Slot::Result, Attribute::Range { ty: Type::I64, start: -1, end: 10 });
    define(b, countdown, |b| {
        let (more, done) = (b.block("more"), b.block("done"));
        b.cond_br(b.icmp(IntPredicate::Eq, b.param(0), 0), done, more);
        b.switch_to(done);
        b.ret(7);
        b.switch_to(more);
        b.ret(b.set_tail_kind(b.call(countdown, &[b.sub(b.param(0), 1)]), TailKind::MustTail));
    });
    let many = b.int(Type::I64, 5_000_000);
    expect(b, b.add_call_attribute(b.call(countdown, &[many]), Slot::Param(0), Attribute::NoUndef), 7);
    expect(b, b.call_indirect(b.value_type(countdown), countdown, &[many]), 7);
    let indirect = b.call_indirect(b.value_type(countdown), b.freeze(countdown.into()), &[many]);
    expect(b, b.set_call_convention(indirect, CallingConv::FAST), 7);

    let second = b.declare_function_of_type("second", b.variadic_function_type(Type::I32, &[Type::I32]));
    define(b, second, |b| {
        let list = b.alloca(b.array_type(Type::I64, 4));
        b.intrinsic("va_start", &[list]);
        let value = b.va_arg(list, Type::I32);
        b.intrinsic("llvm.va_end", &[list]);
        b.ret(value);
    });
    expect(b, b.call(second, &[b.int(Type::I32, 1), b.int(Type::I32, 2)]), 2);

    let sum = b.intrinsic("sadd.with.overflow", &[b.int(Type::I8, 100), b.int(Type::I8, 100)]);
    expect(b, b.extract_value(sum, &[1]), true);
    expect(b, b.intrinsic_returning("fptosi.sat", Type::I8, &[b.float(Type::FLOAT, 1e9)]), 127);
    b.add_bundle(b.intrinsic("assume", &[b.bool(true)]), "nonnull", &[second.into()]);
}

fn exceptions(b: &FunctionBuilder) {
    let personality = b.declare_function("__gxx_personality_v0", Type::I32, &[]);
    let int_type = b.declare_global("_ZTIi", Type::PTR).into();
    let thrower = define(b, b.declare_function("thrower", Type::VOID, &[]), |b| {
        let allocate = b.declare_function("__cxa_allocate_exception", Type::PTR, &[Type::I64]);
        let throw = b.declare_function("__cxa_throw", Type::VOID, &[Type::PTR; 3]);
        let (exception, never, cleanup) = (b.call(allocate, &[b.int(Type::I64, 4)]), b.block(""), b.block(""));
        b.set_personality(personality);
        b.store(41, exception);
        b.invoke_indirect(b.value_type(throw), throw, &[exception, int_type, b.null()], never, cleanup);
        b.switch_to(never);
        b.unreachable();
        b.switch_to(cleanup);
        printf(b, "cleanup\n", &[]);
        b.resume(b.landing_pad(true, &[]));
    });
    let (stage, caught, again, done) = (b.variable(Type::I32), b.block("caught"), b.block(""), b.block("done"));
    b.set_personality(personality);
    b.set(stage, 1);
    b.invoke(b.declare_function("getpid", Type::I32, &[]), &[], again, caught);
    b.switch_to(again);
    b.set(stage, 2);
    b.invoke(thrower, &[], done, caught);
    b.switch_to(caught);
    let exception = b.extract_value(b.landing_pad(false, &[int_type]), &[0]);
    let object = b.call(b.declare_function("__cxa_begin_catch", Type::PTR, &[Type::PTR]), &[exception]);
    b.set(stage, b.add(b.get(stage), b.load(Type::I32, object)));
    b.br(done);
    b.switch_to(done);
    expect(b, b.get(stage), 43);
}

fn globals(b: &FunctionBuilder) {
    let text = b.define_constant("text", b.bytes(b"abcd"));
    let inside = b.const_gep(Type::I8, text, &[b.int(Type::I64, 2)]);
    let alias = b.define_alias("inside", Type::I8, inside);
    b.set_visibility(alias, Visibility::Hidden);
    let range = b.md_tuple(&[97, 123].map(|bound| b.md_constant(b.int(Type::I8, bound))));
    expect(b, b.attach(b.load(Type::I8, alias), "range", range), b'c');

    let offset = b.declare_global("offset", Type::I32);
    let [to, from] = [text, offset].map(|global| b.const_ptr_to_int(global, Type::I64));
    b.set_initializer(offset, b.const_trunc(b.const_sub(to, from), Type::I32));
    b.set_section(offset, ".data.offsets");
    expect(b, b.gep(Type::I8, offset, &[b.load(Type::I32, offset)]), text);

    let counter = b.define_global("counter", b.int(Type::I32, 1));
    b.set_thread_local(counter, TlsModel::GeneralDynamic);
    b.set_linkage(counter, Linkage::LinkOnceOdr);
    b.set_comdat(counter, "counter", ComdatKind::Any);
    b.keep(counter);
    let start = define(b, b.declare_function("", Type::VOID, &[]), |b| {
        b.store(2, b.intrinsic("threadlocal.address", &[counter.into()]));
        b.ret_void();
    });
    b.add_constructor(start, 65535);
    // Reading the module does not end the building.
    assert!(b.verify().is_err_and(|error| error.message().contains("blockaddress")));
    expect(b, b.load(Type::I32, counter), 2);

    let end = define(b, b.declare_function("end", Type::VOID, &[]), |b| {
        printf(b, "end\n", &[]);
        b.ret_void();
    });
    b.add_destructor(end, 65535);
    b.attach_to_global(end, "purpose", b.md_distinct_tuple(&[b.md_self_referring(&[])]));
    let resolver = define(b, b.declare_function("resolver", Type::PTR, &[]), |b| _ = b.ret(end));
    b.call_indirect(b.value_type(end), b.define_ifunc("chosen", b.value_type(end), resolver), &[]);
    b.set_module_flag(FlagBehaviour::Min, "PIC Level", b.md_constant(b.int(Type::I32, 2)));
    b.add_named_metadata("llvm.ident", b.md_tuple(&[b.md_string("test")]));
    b.append_assembly(".globl from_assembly\n.set from_assembly, 1");
}

fn everything() -> Module {
    let module = Module::new("everything");
    module.set_triple(&format!("{}-unknown-linux-gnu", std::env::consts::ARCH));
    define_main(&module, |b| {
        [arithmetic, aggregates, atomics, branches, calls, exceptions, globals].iter().for_each(|part| part(b));
        expect(b, b.bool(true), false);
    });
    module
}

/// What only Windows runs.
fn funclets() -> Module {
    let module = Module::new("funclets");
    define_main(&module, |b| {
        let [cleanup, dispatch, handler, done] = [""; 4].map(|name| b.block(name));
        b.set_personality(b.declare_function("__CxxFrameHandler3", Type::I32, &[]));
        b.invoke(b.function(), &[], done, cleanup);
        b.switch_to(cleanup);
        b.cleanup_ret(b.cleanup_pad(None, &[]), Some(dispatch));
        b.switch_to(dispatch);
        let switch = b.catch_switch(None, &[handler], None);
        b.switch_to(handler);
        b.catch_ret(b.catch_pad(switch, &[b.null()]), done);
        b.switch_to(done);
    });
    module
}

#[test]
fn llvm_accepts_every_instruction() {
    let module = everything();
    let text = verify_with_llvm(&module) + &verify_with_llvm(&funclets());
    for opcode in Opcode::ALL {
        assert!(text.split_whitespace().any(|word| word == opcode.spelling()), "{opcode:?} is not built");
    }
    assert!(text.starts_with(&module.to_text().unwrap()), "printing changed the module");
}

#[test]
fn every_instruction_runs() {
    // The one expectation that is meant to fail shows that the others can.
    let line = include_str!("instructions.rs").lines().position(|line| line.contains("b.bool(true), false")).unwrap();
    assert_prints(everything, &format!("cleanup\nend\nwrong at line {}\nend\n", line + 1));
    let error = limpid::compile_module(funclets(), &limpid::Options::new()).unwrap_err();
    assert_eq!(error.kind(), limpid::ErrorKind::Unsupported, "{error}");
}

#[test]
fn intrinsics_have_the_names_that_llvm_gives_them() {
    let module = Module::new("intrinsics");
    define(&module, module.declare_function_of_type("f", module.variadic_function_type(Type::VOID, &[])), |b| {
        let (p, i, n, f, no) =
            (b.alloca(Type::I64), b.zero(Type::I32), b.zero(Type::I64), b.zero(Type::FLOAT), b.bool(false));
        let [ints, floats, pointers, mask] =
            [Type::I32, Type::FLOAT, Type::PTR, Type::I1].map(|ty| b.zero(b.vector_type(ty, 4)));
        let [strict, rounding] = ["fpexcept.strict", "round.dynamic"].map(|word| b.md_argument(b.md_string(word)));
        #[rustfmt::skip]
        let implied: &[(&str, &[Value])] = &[
            ("abs", &[ints, no]), ("fshl", &[n, n, n]), ("ptrmask", &[p, n]), ("umul.with.overflow", &[ints, ints]),
            ("powi", &[floats, i]), ("ldexp", &[f, i]), ("sincos", &[f]), ("is.fpclass", &[floats, i]),
            ("vector.reduce.fadd", &[f, floats]), ("vector.reverse", &[pointers]), ("memcpy.inline", &[p, p, n, no]),
            ("memset", &[p, b.zero(Type::I8), i, no]), ("masked.load", &[p, mask, ints]),
            ("masked.store", &[ints, p, mask]), ("masked.gather", &[pointers, mask, floats]),
            ("masked.scatter", &[floats, pointers, mask]), ("masked.expandload", &[p, mask, ints]),
            ("masked.compressstore", &[ints, p, mask]), ("prefetch", &[p, i, i, i]), ("load.relative", &[p, i]),
            ("va_copy", &[p, p]), ("stacksave", &[]), ("stackrestore", &[p]), ("frameaddress", &[i]),
            ("returnaddress", &[i]), ("thread.pointer", &[]), ("eh.typeid.for", &[p]), ("lifetime.start", &[p]),
            ("invariant.start", &[n, p]), ("invariant.end", &[p, n, p]), ("launder.invariant.group", &[p]),
            ("annotation", &[n, p, p, i]), ("ptr.annotation", &[p, p, p, i, p]), ("var.annotation", &[p, p, p, i, p]),
            ("is.constant", &[b.zero(b.struct_type(&[Type::I8, b.array_type(Type::PTR, 2)]))]), ("trap", &[]),
            ("fake.use", &[i]), ("readcyclecounter", &[]), ("experimental.constrained.fadd", &[f, f, rounding, strict]),
            ("x86.sse.rsqrt.ps", &[floats]), ("aarch64.neon.sqadd", &[ints, ints]),
        ];
        for (name, args) in implied {
            b.intrinsic(name, args);
        }
        let half = b.vector_type(Type::I32, 2);
        #[rustfmt::skip]
        let given: &[(&str, Type, &[Value])] = &[
            ("scmp", Type::I8, &[n, n]), ("lround", Type::I64, &[f]), ("objectsize", Type::I64, &[p, no, no, no]),
            ("frexp", b.struct_type(&[Type::FLOAT, Type::I32]), &[f]), ("vector.extract", half, &[ints, n]),
            ("vector.interleave2", b.vector_type(Type::I32, 8), &[ints, ints]),
            ("vector.deinterleave2", b.struct_type(&[half, half]), &[ints]), ("get.active.lane.mask", mask.ty(), &[n, n]),
        ];
        for &(name, result, args) in given {
            b.intrinsic_returning(name, result, args);
        }
        b.ret_void();
    });
    let (scratch, ours) = (Scratch::default(), module.to_text().unwrap());
    let theirs = tool("opt-22").args(["-S", "-o", "-"]).arg(scratch.write("intrinsics.ll", &ours)).stdout_text();
    let names = |text: &str| -> Vec<String> {
        let calls = text.lines().filter(|line| line.contains("call "));
        calls.filter_map(|line| Some(line.split_once('@')?.1.split_once('(')?.0.to_owned())).collect()
    };
    assert_eq!(names(&ours).len(), 49);
    assert_eq!(names(&ours), names(&theirs));
}

#[test]
fn attributes_print_as_llvm_spells_them() {
    let module = Module::new("attributes");
    let function = module.declare_function("f", Type::PTR, &[Type::PTR, Type::PTR, Type::I64, Type::DOUBLE]);
    let attributes = [
        (Slot::Function, Attribute::Keyword("returns_twice"), "returns_twice"),
        (Slot::Function, Attribute::String("frame-pointer", "all"), "\"frame-pointer\"=\"all\""),
        (Slot::Function, Attribute::UnwindTable, "uwtable"),
        (Slot::Function, Attribute::AlignStack(32), "alignstack=32"),
        (Slot::Function, Attribute::AllocSize { size: 2, count: None }, "allocsize(2)"),
        (Slot::Function, Attribute::AllocKind("alloc,zeroed"), "allockind(\"alloc,zeroed\")"),
        (Slot::Function, Attribute::Memory { arguments: Access::Write, other: Access::Read }, "read, argmem: write"),
        (Slot::Result, Attribute::DereferenceableOrNull(8), "dereferenceable_or_null(8) ptr @f"),
        (Slot::Param(0), Attribute::ByVal(Type::I128), "byval(i128)"),
        (Slot::Param(0), Attribute::Align(16), "align 16"),
        (Slot::Param(1), Attribute::NoCapture, "ptr captures(none)"),
        (Slot::Param(2), Attribute::SignExt, "i64 signext"),
        (Slot::Param(3), Attribute::NoFpClass("nan inf"), "nofpclass(nan inf)"),
    ];
    attributes.iter().for_each(|&(slot, attribute, _)| module.add_attribute(function, slot, attribute));
    let text = verify_with_llvm(&module);
    attributes.iter().for_each(|(_, _, spelling)| assert!(text.contains(spelling), "{spelling}: {text}"));
}

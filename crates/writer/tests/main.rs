//! The writer against limpid's own reader. The conformance tests compare it with LLVM.

use limpid_ir::metadata::NewNode;
use limpid_ir::{Attr, AttrKind, Detail, Function, Invalid, Type, print};
use limpid_reader::{Parsed, read};

const LANGUAGE: &str = include_str!("../../reader/tests/text/language.ll");
const RARITIES: &str = include_str!("rarities.ll");

fn written(parsed: &Parsed) -> Vec<u8> {
    limpid_writer::module(&parsed.module, &mut *parsed.bodies.decoder(&parsed.module, Detail::ALL)).unwrap()
}

fn printed(input: &[u8]) -> String {
    let Parsed { module, bodies } = read(input).unwrap();
    print::module(&module, &mut *bodies.decoder(&module, Detail::ALL)).unwrap()
}

/// The bodies, decoded from the last to the first.
fn backwards(parsed: &Parsed) -> Vec<Function> {
    let mut decoder = parsed.bodies.decoder(&parsed.module, Detail::ALL);
    let decode = |id| {
        let mut function = Function::default();
        decoder.decode(id, &mut function).unwrap();
        function
    };
    Vec::from_iter(parsed.module.definitions()).into_iter().rev().map(decode).collect()
}

fn without(text: &str, name: &str) -> Result<String, Invalid> {
    let parsed = read(text.as_bytes()).unwrap();
    let keeps = |id| parsed.module.name(id) != name.as_bytes();
    limpid_writer::part(&parsed.module, &keeps, &backwards(&parsed)).map(|bitcode| printed(&bitcode))
}

#[test]
fn the_whole_language_reads_back() {
    assert_eq!(printed(&written(&read(LANGUAGE.as_bytes()).unwrap())), printed(LANGUAGE.as_bytes()));
    assert_eq!(printed(&written(&read(b"").unwrap())), "");
}

#[test]
fn the_bytes_depend_neither_on_handles_nor_on_what_is_unreachable() {
    for text in [LANGUAGE, RARITIES] {
        let parsed = read(text.as_bytes()).unwrap();
        let module = &parsed.module;
        for len in 1000..2000 {
            module.types.array(Type::I8, len).unwrap();
            module.metadata.intern(NewNode::String(len.to_string().as_bytes()));
            module.metadata.kind(len.to_string().as_bytes());
            let set = module.attributes.intern_set(vec![Attr::Int(AttrKind::Dereferenceable, len)]);
            module.attributes.intern_list(set, set, &[]);
        }
        let bitcode = limpid_writer::part(module, &|_| true, &backwards(&parsed)).unwrap();
        assert!(bitcode == written(&read(text.as_bytes()).unwrap()));
    }
}

#[test]
fn a_global_that_is_left_out_takes_with_it_what_only_it_used() {
    let text = r#"
        %only = type { i7 }
        $gone = comdat any
        define void @gone() "only" comdat section "only" !only !{!"only"} { alloca %only  ret void }
        define void @kept() !dbg !2 {
            #dbg_value(ptr @gone, !3, !DIExpression(), !DILocation(line: 1, scope: !2))
          ret void
        }
        !list = !{!0}
        !0 = !{ptr getelementptr (i8, ptr @gone, i64 1), ptr @kept}
        !2 = distinct !DISubprogram(name: "kept")
        !3 = !DILocalVariable(name: "x", scope: !2)"#;
    let rest = without(text, "gone").unwrap();
    assert!(!rest.contains("gone") && !rest.contains("only"), "{rest}");
    assert!(rest.contains("#dbg_value(ptr poison,") && rest.contains("!{null, ptr @kept}"), "{rest}");
}

#[test]
fn a_global_that_is_still_used_cannot_be_left_out() {
    for user in ["@user = global [1 x ptr] [ptr @gone]", "define ptr @user() { ret ptr @gone }"] {
        let refusal = without(&format!("@gone = global i8 0  {user}"), "gone").unwrap_err();
        assert_eq!(refusal.message, "@user: @gone is left out, but still used");
    }
}

//! The edit layer, tested here because text is the easy way to make and show a function.

use limpid_ir::edit::{Editor, Position, Renumbering};
use limpid_ir::print::ModulePrinter;
use limpid_ir::{Block, Detail, Function, Inst};

use crate::printed;

/// The module after `edit` has changed each function.
fn edited(text: &str, edit: impl Fn(&mut Editor)) -> String {
    let parsed = limpid_reader::read(text.as_bytes()).unwrap();
    let (mut decoder, mut printer) =
        (parsed.bodies.decoder(&parsed.module, Detail::ALL), ModulePrinter::new(&parsed.module));
    let (mut function, mut editor) = (Function::default(), Editor::default());
    while let Some(id) = printer.next_definition() {
        decoder.decode(id, &mut function).unwrap();
        editor.load(&function);
        edit(&mut editor);
        editor.finish(&mut function, &mut Renumbering::default());
        printer.definition(&function);
    }
    printer.finish()
}

#[test]
fn no_edit_changes_nothing() {
    assert_eq!(edited(crate::LANGUAGE, |_| {}), printed(crate::LANGUAGE));
}

#[test]
fn debug_records_stay_in_place_and_follow_replacements() {
    let module = |body: &str| {
        let body = body.replace("VALUE(", "#dbg_value(i32 ").replace(')', ", !0, !DIExpression(), !1)");
        format!("define i32 @f(i32 %x) {{ {body} }}  !0 = distinct !{{}}  !1 = !DILocation(scope: !0)")
    };
    let before =
        module("%a = add i32 %x, 0  VALUE(%a)  %b = add i32 %x, 1  VALUE(%b)  %c = add i32 %a, %a  ret i32 %c");
    let after = edited(&before, |editor| {
        assert_eq!(editor.uses(Inst(1).into()).count(), 2);
        editor.replace_all_uses(Inst(1), Inst(0).into());
        editor.move_to(Inst(3), Position::Before(Inst(1)));
        editor.remove(Inst(1));
        editor.remove(Inst(2));
    });
    assert_eq!(after, printed(module("%c = add i32 %x, %x  VALUE(%x)  VALUE(poison)  ret i32 %c")));
}

#[test]
fn splitting_repeated_edges_mends_the_phis() {
    let before = "define i8 @f(i1 %c) { e: br i1 %c, label %a, label %a  a: %p = phi i8 [1, %e], [1, %e]  ret i8 %p }";
    let after =
        "define i8 @f(i1 %c) { e: br i1 %c, label %0, label %0  a: %p = phi i8 [1, %0]  ret i8 %p  0: br label %a }";
    let split = |editor: &mut Editor| {
        let middle = editor.split_edge(Block(0), Block(1));
        assert!(editor.predecessors(Block(1)).eq([middle]));
    };
    assert_eq!(edited(before, split), printed(after));
}

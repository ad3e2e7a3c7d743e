//! Every directive that LLVM's assembler knows for ELF, and what becomes of it. Each target adds a table of its own.
//!
//! Nothing else recognizes a directive, so one that is not listed is an error. A test compares the lists with LLVM's.

use std::sync::LazyLock;

use limpid_object::CfiOp;
use limpid_object::image::{Binding, Visibility};
use rustc_hash::FxHashMap;

use super::{AsmError, Assembler, Cursor, Dialect};

type Handler<T> = fn(&mut Assembler, &mut Cursor) -> Result<T, AsmError>;

#[derive(Clone, Copy)]
pub enum Treatment {
    Honoured(Handler<()>),
    /// Honoured, and read even where statements are skipped: it opens a conditional with this test.
    If(Handler<bool>),
    /// Likewise: it starts the next arm.
    Else(Handler<bool>),
    EndIf,
    /// The program is the same without it, for this reason.
    Ignored(&'static str),
    /// An error, with this cause.
    Refused(&'static str),
}

pub struct Directive {
    /// With blanks between them.
    pub names: &'static str,
    pub treatment: Treatment,
}

pub const fn honoured(names: &'static str, handler: Handler<()>) -> Directive {
    Directive { names, treatment: Treatment::Honoured(handler) }
}

pub const fn ignored(names: &'static str, reason: &'static str) -> Directive {
    Directive { names, treatment: Treatment::Ignored(reason) }
}

pub const fn refused(names: &'static str, cause: &'static str) -> Directive {
    Directive { names, treatment: Treatment::Refused(cause) }
}

const fn condition(names: &'static str, test: Handler<bool>) -> Directive {
    Directive { names, treatment: Treatment::If(test) }
}

#[rustfmt::skip]
pub static SHARED_DIRECTIVES: &[Directive] = &[
    // Data.
    honoured(".byte .dc.b", |asm, text| asm.integers(text, 1)),
    honoured(".short .2byte .value .dc .dc.w", |asm, text| asm.integers(text, 2)),
    honoured(".long .int .4byte .dc.l", |asm, text| asm.integers(text, 4)),
    honoured(".quad .8byte .dc.a", |asm, text| asm.integers(text, 8)),
    honoured(".word", |asm, text| asm.integers(text, asm.dialect.word_size)),
    honoured(".octa", |asm, text| asm.wide_integers(text)),
    honoured(".float .single .dc.s", |asm, text| asm.floats(text, false)),
    honoured(".double .dc.d", |asm, text| asm.floats(text, true)),
    honoured(".uleb128", |asm, text| asm.variable_integers(text, false)),
    honoured(".sleb128", |asm, text| asm.variable_integers(text, true)),
    honoured(".ascii", |asm, text| asm.strings(text, false)),
    honoured(".asciz .string", |asm, text| asm.strings(text, true)),
    honoured(".zero .skip .space", |asm, text| asm.skip(text)),
    honoured(".fill", |asm, text| asm.fill(text)),
    honoured(".org", |asm, text| asm.advance_to(text)),
    honoured(".ds.b", |asm, text| asm.zeros(text, 1)),
    honoured(".ds .ds.w", |asm, text| asm.zeros(text, 2)),
    honoured(".ds.l .ds.s", |asm, text| asm.zeros(text, 4)),
    honoured(".ds.d", |asm, text| asm.zeros(text, 8)),
    honoured(".ds.p .ds.x", |asm, text| asm.zeros(text, 12)),
    honoured(".align", |asm, text| asm.align(text, asm.dialect.align_is_log2, 1)),
    honoured(".align32", |asm, text| asm.align(text, asm.dialect.align_is_log2, 4)),
    honoured(".balign", |asm, text| asm.align(text, false, 1)),
    honoured(".balignw", |asm, text| asm.align(text, false, 2)),
    honoured(".balignl", |asm, text| asm.align(text, false, 4)),
    honoured(".p2align", |asm, text| asm.align(text, true, 1)),
    honoured(".p2alignw", |asm, text| asm.align(text, true, 2)),
    honoured(".p2alignl", |asm, text| asm.align(text, true, 4)),
    honoured(".reloc", |asm, text| asm.relocation(text)),
    honoured(".ident", |asm, text| asm.identify(text)),
    honoured(".incbin", |asm, text| asm.include_bytes(text)),
    refused(".dcb .dcb.b .dcb.w .dcb.l .dcb.s .dcb.d", "it is not supported; use `.fill` or `.rept`"),
    refused(".dc.x .dcb.x", "extended floats are not supported"),
    refused(".base64", "it is not supported; use `.ascii` or `.incbin`"),
    refused(".version", "it is not supported; write the note in a `.section`"),

    // Sections.
    honoured(".section", |asm, text| asm.section(text, false)),
    honoured(".pushsection", |asm, text| asm.section(text, true)),
    honoured(".popsection", |asm, _| asm.sections.pop()),
    honoured(".previous", |asm, _| asm.sections.go_back()),
    honoured(".subsection", |asm, text| asm.subsection(text)),
    honoured(".text", |asm, text| asm.standard_section(text, ".text")),
    honoured(".data", |asm, text| asm.standard_section(text, ".data")),
    honoured(".bss", |asm, text| asm.standard_section(text, ".bss")),
    honoured(".rodata", |asm, text| asm.standard_section(text, ".rodata")),
    honoured(".tdata", |asm, text| asm.standard_section(text, ".tdata")),
    honoured(".tbss", |asm, text| asm.standard_section(text, ".tbss")),

    // Symbols.
    honoured(".globl .global", |asm, text| asm.describe_each(text, |symbol| symbol.export())),
    honoured(".weak .weak_reference", |asm, text| asm.describe_each(text, |it| it.binding = Some(Binding::Weak))),
    honoured(".local", |asm, text| asm.describe_each(text, |it| it.binding = Some(Binding::Local))),
    honoured(".hidden", |asm, text| asm.describe_each(text, |it| it.visibility = Some(Visibility::Hidden))),
    honoured(".protected", |asm, text| asm.describe_each(text, |it| it.visibility = Some(Visibility::Protected))),
    honoured(".internal", |asm, text| asm.describe_each(text, |it| it.visibility = Some(Visibility::Internal))),
    honoured(".set .equ", |asm, text| asm.set(text, true)),
    honoured(".equiv", |asm, text| asm.set(text, false)),
    honoured(".type", |asm, text| asm.symbol_type(text)),
    honoured(".size", |asm, text| asm.symbol_size(text)),
    honoured(".comm .common", |asm, text| asm.common(text, true)),
    honoured(".lcomm", |asm, text| asm.common(text, false)),
    honoured(".symver", |asm, text| asm.version(text)),
    honoured(".weakref", |asm, text| asm.weak_reference(text)),
    ignored(".extern", "every undefined symbol is external"),
    ignored(".no_dead_strip", "ELF has no such attribute, and LLVM ignores it too"),
    ignored(".addrsig .addrsig_sym", "without the table, a linker takes every address as significant"),
    ignored(".cg_profile", "it only advises the linker on the order of sections"),
    refused(".memtag", "memory tagging is not supported"),
    refused(
        ".cold .lazy_reference .private_extern .reference .symbol_resolver .weak_def_can_be_hidden .weak_definition",
        "it is for Mach-O objects",
    ),
    honoured(".lto_discard", |_, text| if text.at_end() { Ok(()) } else { Err("discarding is not supported".into()) }),
    refused(".lto_set_conditional", "conditional aliases are not supported"),

    // Macros, conditions and the stream of statements.
    honoured(".macro", |asm, text| asm.source.define_macro(text)),
    honoured(".purgem", |asm, text| asm.source.purge_macro(text)),
    honoured(".exitm", |asm, _| asm.source.exit_macro()),
    honoured(".rept .rep", |asm, text| asm.repeat(text)),
    honoured(".irp", |asm, text| asm.source.repeat_for_each(text, false)),
    honoured(".irpc", |asm, text| asm.source.repeat_for_each(text, true)),
    honoured(".endm .endmacro .endr", |_, _| Err("it ends no block".into())),
    honoured(".include", |asm, text| asm.include_text(text)),
    honoured(".end", |asm, _| asm.source.stop()),
    condition(".if .ifne", |asm, text| Ok(asm.constant(text)? != 0)),
    condition(".ifeq", |asm, text| Ok(asm.constant(text)? == 0)),
    condition(".ifgt", |asm, text| Ok(asm.constant(text)? > 0)),
    condition(".ifge", |asm, text| Ok(asm.constant(text)? >= 0)),
    condition(".iflt", |asm, text| Ok(asm.constant(text)? < 0)),
    condition(".ifle", |asm, text| Ok(asm.constant(text)? <= 0)),
    condition(".ifdef", |asm, text| Ok(asm.symbols.is_defined(&text.name()?))),
    condition(".ifndef .ifnotdef", |asm, text| Ok(!asm.symbols.is_defined(&text.name()?))),
    condition(".ifb", |_, text| Ok(text.at_end())),
    condition(".ifnb", |_, text| Ok(!text.at_end())),
    condition(".ifc", |_, text| same_text(text)),
    condition(".ifnc", |_, text| Ok(!same_text(text)?)),
    condition(".ifeqs", |_, text| same_strings(text)),
    condition(".ifnes", |_, text| Ok(!same_strings(text)?)),
    Directive { names: ".elseif", treatment: Treatment::Else(|asm, text| Ok(asm.constant(text)? != 0)) },
    Directive { names: ".else", treatment: Treatment::Else(|_, _| Ok(true)) },
    Directive { names: ".endif", treatment: Treatment::EndIf },
    ignored(".noaltmacro .macros_on", "it asks for the state that always holds"),
    refused(".altmacro .macros_off", "only the usual syntax of macros is supported"),
    honoured(".err .error .abort", |_, _| Err("the text reports an error".into())),
    honoured(".warning", |asm, text| asm.warn(text)),
    ignored(".print", "it only prints text while assembling"),
    refused(".code16 .code16gcc", "only 64-bit code is supported"),

    // Unwinding.
    honoured(".cfi_startproc", |asm, text| asm.start_procedure(text)),
    honoured(".cfi_endproc", |asm, _| asm.end_procedure()),
    honoured(".cfi_personality", |asm, text| asm.personality(text)),
    honoured(".cfi_lsda", |asm, text| asm.lsda(text)),
    honoured(".cfi_return_column", |asm, text| asm.return_column(text)),
    honoured(".cfi_signal_frame", |asm, _| asm.augment(b'S')),
    honoured(".cfi_def_cfa", |asm, text| asm.define_frame(text)),
    honoured(".cfi_def_cfa_register", |asm, text| asm.register_rules(text, CfiOp::DefCfaRegister)),
    honoured(".cfi_def_cfa_offset", |asm, text| asm.frame_offset_rule(text, false)),
    honoured(".cfi_adjust_cfa_offset", |asm, text| asm.frame_offset_rule(text, true)),
    honoured(".cfi_offset", |asm, text| asm.saved_at(text, false)),
    honoured(".cfi_rel_offset", |asm, text| asm.saved_at(text, true)),
    honoured(".cfi_register", |asm, text| asm.saved_in(text)),
    honoured(".cfi_restore", |asm, text| asm.register_rules(text, CfiOp::Restore)),
    honoured(".cfi_undefined", |asm, text| asm.register_rules(text, CfiOp::Undefined)),
    honoured(".cfi_same_value", |asm, text| asm.register_rules(text, CfiOp::SameValue)),
    honoured(".cfi_remember_state", |asm, _| asm.add_rule(CfiOp::RememberState)),
    honoured(".cfi_restore_state", |asm, _| asm.add_rule(CfiOp::RestoreState)),
    honoured(".cfi_window_save", |asm, _| asm.add_rule(CfiOp::Escape(0x2D))),
    honoured(".cfi_escape", |asm, text| asm.raw_rules(text)),
    ignored(".cfi_sections", "the rules always go to `.eh_frame`, which debuggers read too"),
    refused(".cfi_val_offset .cfi_label .cfi_llvm_def_aspace_cfa", "this unwind directive is not supported"),

    // Debug info and profiles.
    ignored(".file .line .loc", "it only tells a debugger which source line the code has"),
    refused(".loc_label", "assembly has no line table to point into"),
    refused(".stabs", "stabs are not supported"),
    refused(".pseudoprobe", "pseudo probes are not supported"),
    refused(
        ".cv_def_range .cv_file .cv_filechecksumoffset .cv_filechecksums .cv_fpo_data .cv_func_id .cv_inline_linetable \
         .cv_inline_site_id .cv_linetable .cv_loc .cv_string .cv_stringtable",
        "CodeView is for COFF objects",
    ),
];

/// Those of GNU `as` that LLVM has for one target or for none.
pub static GNU_DIRECTIVES: &[Directive] =
    &[honoured(".hword", |asm, text| asm.integers(text, 2)), ignored(".func .endfunc", "it only makes stabs")];

fn same_text(cursor: &mut Cursor) -> Result<bool, AsmError> {
    let first = cursor.take_while(|byte| byte != b',').trim_ascii();
    cursor.expect(",")?;
    Ok(first == cursor.take_rest())
}

fn same_strings(cursor: &mut Cursor) -> Result<bool, AsmError> {
    let first = cursor.string()?;
    cursor.expect(",")?;
    Ok(first == cursor.string()?)
}

fn rows(table: &'static [Directive]) -> impl Iterator<Item = (&'static [u8], Treatment)> {
    table.iter().flat_map(|row| row.names.split(' ').map(|name| (name.as_bytes(), row.treatment)))
}

impl Dialect {
    /// `name` is in lower case.
    pub(super) fn treatment(&self, name: &[u8]) -> Option<Treatment> {
        static SHARED: LazyLock<FxHashMap<&[u8], Treatment>> =
            LazyLock::new(|| rows(SHARED_DIRECTIVES).chain(rows(GNU_DIRECTIVES)).collect());
        SHARED.get(name).copied().or_else(|| Some(rows(self.directives).find(|row| row.0 == name)?.1))
    }
}

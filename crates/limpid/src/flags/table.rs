//! The flags that shape a [`Job`]. A value that would change the program, and is not implemented, is refused.

use std::ffi::OsStr;

use limpid_ir::Opcode;
use limpid_object::Compression;
use limpid_opt::pipeline::Pass;
use limpid_platform::Arch;
use limpid_target::{AsmSyntax, Direction, FastIselSkip, FramePointer, OptLevel, RelocationModel};

use super::{Flag, Refusal, choice, flag_table, list, number, text};
use crate::Format;
use crate::driver::{CodeModel, Job, WarningKind};

const LEVELS: [(&str, OptLevel); 4] =
    [("0", OptLevel::O0), ("1", OptLevel::O1), ("2", OptLevel::O2), ("3", OptLevel::O3)];
const FORMATS: [(&str, Format); 3] = [("asm", Format::Assembly), ("obj", Format::Object), ("null", Format::Nothing)];
const MODELS: [(&str, RelocationModel); 2] = [("static", RelocationModel::Static), ("pic", RelocationModel::Pic)];
const CODE_MODELS: [(&str, CodeModel); 2] = [("small", CodeModel::Small), ("medium", CodeModel::Medium)];
const ARCHITECTURES: [(&str, Arch); 3] =
    [("x86-64", Arch::X86_64), ("aarch64", Arch::AArch64), ("arm64", Arch::AArch64)];
const FRAME_POINTERS: [(&str, FramePointer); 3] =
    [("all", FramePointer::All), ("non-leaf", FramePointer::NonLeaf), ("none", FramePointer::None)];
const SYNTAXES: [(&str, AsmSyntax); 2] = [("att", AsmSyntax::Att), ("intel", AsmSyntax::Intel)];
const COMPRESSIONS: [(&str, Option<Compression>); 3] =
    [("none", None), ("zlib", Some(Compression::Zlib)), ("zstd", Some(Compression::Zstd))];
const DIRECTIONS: [(&str, Direction); 3] =
    [("topdown", Direction::TopDown), ("bottomup", Direction::BottomUp), ("bidirectional", Direction::Bidirectional)];

pub const JOB_FLAGS: &[Flag<Job>] = flag_table! {
    "O" = "0|1|2|3" => |job, it| job.codegen.level = choice(it, &LEVELS)?,
        "The optimization level, also as -O0. The default is 2.";
    "optimize" => |job, on| job.optimizer.is_enabled = on,
        "Run the optimizer first, at that level.";
    "passes" = "PASS,…" => |job, it| job.optimizer.pipeline = Some(limpid_opt::Pipeline::parse(&text(it))?),
        "Run these passes of the optimizer first, or default<O2> and the like.";
    "disable-passes" = "PASS,…" => |job, it| job.optimizer.disabled.extend(optimizer_passes(it)?),
        "Leave these passes of the optimizer out.";
    "inline-threshold" = "N" => |job, it| job.optimizer.inline_threshold = Some(number(it)?.min(1 << 20) as i32),
        "The cost below which a call is inlined. The default is 225.";
    "opt-bisect-limit" = "N" => |job, it| job.optimizer.bisect_limit = if it == "-1" { Some(u64::MAX) } else { Some(number(it)?.into()) },
        "Skip the optimizer's passes after the Nth; -1 lists them all.";
    "verify-each" => |job, on| job.optimizer.verifies_each = on,
        "Check the IR after each pass of the optimizer.";
    "filetype" = "asm|obj|null" => |job, it| job.format = choice(it, &FORMATS)?,
        "What to write. The default is asm.";
    "relocation-model" = "static|pic" => |job, it| job.codegen.relocation_model = choice(it, &MODELS)?,
        "The default is static.";
    "mtriple" = "TRIPLE" => |job, it| job.triple = Some(text(it)),
        "Override the module's target.";
    "march" = "x86-64|aarch64" => |job, it| job.arch = Some(choice(it, &ARCHITECTURES)?),
        "Override the target's architecture.";
    "mcpu" = "CPU" => |job, it| job.codegen.cpu = text(it),
        "The processor for functions that name none, or native.";
    "mattr" = "+A,-B" => |job, it| job.codegen.features = [list(job.codegen.features.as_ref()), list(it)].concat().join(","),
        "Turn processor features on and off.";
    "mtune" = "CPU" => |job, it| job.codegen.tune_cpu = Some(text(it)),
        "Schedule every function for this processor.";
    "function-sections" => |job, on| job.codegen.function_sections = on,
        "Give each function its own section.";
    "data-sections" => |job, on| job.data_sections = on,
        "Give each variable its own section.";
    "nozero-initialized-in-bss" => |job, on| job.no_zeros_in_bss = on,
        "Put variables that start as zeros in .data, not .bss.";
    "compress-debug-sections" = "none|zlib|zstd" => |job, it| job.debug_compression = choice(it, &COMPRESSIONS)?,
        "Compress an object's debug sections.";
    "split-dwarf-file" = "NAME" => |job, it| job.split_dwarf_file = it.as_encoded_bytes().to_vec(),
        "Split the debug info. A debugger seeks the .dwo sections in the file NAME.";
    "frame-pointer" = "all|non-leaf|none" => |job, it| job.codegen.frame_pointer = Some(choice(it, &FRAME_POINTERS)?),
        "Which functions keep a frame pointer, of those that do not say.";
    "tailcallopt" => |job, on| job.codegen.guaranteed_tail_calls = on,
        "Guarantee tail calls between fastcc functions.";
    "x86-relax-relocations" => |job, on| job.forbids_relaxation = !on,
        "Let the linker rewrite loads from the GOT. The default is on.";
    "x86-asm-syntax" = "att|intel" => |job, it| job.codegen.asm_syntax = choice(it, &SYNTAXES)?,
        "The syntax of assembly output, and of the module's own assembly.";
    "I" = "DIR" => |job, it| job.codegen.include_folders.push(it.into()),
        "Look for the files of .include and .incbin in DIR too.";
    "code-model" = "small|medium" => |job, it| job.code_model = Some(choice(it, &CODE_MODELS)?),
        "The default is the module's, or small. Only x86-64 has medium.";
    "large-data-threshold" = "BYTES" => |job, it| job.large_data_threshold = Some(text(it).parse().map_err(|_| "expected a number")?),
        "In the medium model, larger variables are far. The default is the module's, or 0.";
    "emulated-tls" => |job, on| job.emulated_tls = Some(on),
        "Find thread-locals by __emutls_get_address. The triple gives the default.";
    "enable-tlsdesc" => |job, on| job.tls_descriptors = Some(on),
        "On x86-64, find dynamic thread-locals through descriptors.";
    "float-abi" = "default|hard" => |_, it| accept(it, &["default", "hard"])?,
        "Only hardware floating point is supported.";
    "target-abi" = "ABI" => |_, it| accept(it, &["", "sysv", "aapcs"])?,
        "Only the target's standard ABI is supported.";
    "threads" = "N" => |job, it| job.threads = number(it)? as usize,
        "The most threads to use. The output does not depend on it.";

    "Werror" = "KIND,…|all" => |job, it| mark(&mut job.warnings.is_fatal, it, true)?,
        "Make errors of these warnings: frame-larger-than, attribute-warning or option-ignored.";
    "Wno-error" = "KIND,…|all" => |job, it| mark(&mut job.warnings.is_fatal, it, false)?,
        "Make warnings of them again.";
    "Wno" = "KIND,…|all" => |job, it| mark(&mut job.warnings.is_silenced, it, true)?,
        "Do not give these warnings.";

    "verify" => |job, on| job.verify = Some(on),
        "Check the IR first. This is the default for text.";
    "disable-verify" => |job, on| job.verify = Some(!on),
        "Trust the IR. This is the default for bitcode.";
    "verify-machineinstrs" => |job, on| job.codegen.verify_machine_code = on,
        "Run the checkers after each pass.";
    "verify-misched" => |job, on| job.codegen.scheduler.verify = on,
        "Check each schedule.";

    "stop-after" = "PASS" => |job, it| job.codegen.passes.stop_after = Some(machine_pass(it)?),
        "Write machine IR as it is after this pass, in place of code.";
    "start-after" = "PASS" => |job, it| job.codegen.passes.start_after = Some(machine_pass(it)?),
        "Go on from machine IR with the pass after this one. The default is where the file stopped.";
    "run-pass" = "PASS,…" => |job, it| job.codegen.passes.only.extend(machine_passes(it)?),
        "Run only these passes on machine IR, and write the result.";

    "fast-isel" => |job, on| job.codegen.fast_isel = Some(on),
        "Use the fast selector. The default is on at -O0 and for optnone functions.";
    "fast-isel-skip" = "OPCODE,…|all" => |job, it| job.codegen.fast_isel_skip = skipped(it)?,
        "Make the fast selector miss these instructions, such as Add,Store.";
    "fast-isel-abort" = "N" => |job, it| job.abort_on_miss = number(it)?,
        "Fail at a miss: from 1 for most instructions, from 3 for calls too.";

    "enable-misched" => |job, on| job.codegen.scheduler.pre_ra = on,
        "Schedule before register allocation. The default is on from -O1.";
    "enable-post-misched" => |job, on| job.codegen.scheduler.post_ra = Some(on),
        "Schedule after register allocation. The default is on for in-order processors.";
    "misched-postra" => |job, on| job.codegen.scheduler.post_ra = Some(on),
        "The same as -enable-post-misched.";
    "misched-prera-direction" = "DIRECTION" => |job, it| job.codegen.scheduler.pre_ra_direction = Some(choice(it, &DIRECTIONS)?),
        "topdown, bottomup or bidirectional.";
    "misched-postra-direction" = "DIRECTION" => |job, it| job.codegen.scheduler.post_ra_direction = Some(choice(it, &DIRECTIONS)?),
        "The same, after register allocation.";
    "misched-cutoff" = "N" => |job, it| job.codegen.scheduler.cutoff = Some(number(it)?),
        "Stop scheduling a function after N picks.";
    "misched-only-func" = "NAME" => |job, it| job.codegen.scheduler.only_function = Some(text(it)),
        "Schedule only this function.";
    "misched-only-block" = "N" => |job, it| job.codegen.scheduler.only_block = Some(number(it)?),
        "Schedule only this block.";
    "misched-regpressure" => |job, on| job.codegen.scheduler.register_pressure = on,
        "Weigh register pressure. The default is on.";
    "misched-cluster" => |job, on| job.codegen.scheduler.cluster = on,
        "Keep neighbouring loads and stores together. The default is on.";
    "misched-limit" = "N" => |job, it| job.codegen.scheduler.ready_limit = Some(number(it)?),
        "The longest queue of available instructions.";
    "misched" = "converge" => |_, it| accept(it, &["converge", "default"])?,
        "There is one strategy.";

    "regalloc" = "NAME" => |_, it| accept(it, &["default", "fast", "basic", "greedy", "pbqp"])?,
        "Accepted. The level chooses the allocator.";
    "asm-verbose" => |_, _| (), "Accepted. Assembly output has no commentary.";
    "enable-tbaa" => |_, _| (), "Accepted. Type-based alias information is not used.";
    "global-isel" => |_, _| (), "Accepted. There is no such selector.";
    "addrsig" => |_, _| (), "Accepted. Without the table, a linker takes every address as significant.";
};

/// Checks the value of a flag that has no effect.
fn accept(value: &OsStr, values: &[&str]) -> Result<(), Refusal> {
    choice(value, &values.iter().map(|&name| (name, ())).collect::<Vec<_>>())
}

/// Sets the entry of each kind of warning that `value` names.
fn mark(by_kind: &mut [bool], value: &OsStr, on: bool) -> Result<(), Refusal> {
    for name in list(value) {
        match name.as_str() {
            "all" => by_kind.fill(on),
            name => by_kind[choice(name.as_ref(), &WarningKind::NAMES)? as usize] = on,
        }
    }
    Ok(())
}

fn optimizer_passes(value: &OsStr) -> Result<Vec<&'static str>, Refusal> {
    list(value).iter().map(|name| Pass::find(name).map(Pass::name)).collect()
}

fn machine_pass(value: &OsStr) -> Result<String, Refusal> {
    accept(value, &crate::driver::pass_names()).map(|()| text(value))
}

fn machine_passes(value: &OsStr) -> Result<Vec<String>, Refusal> {
    text(value).split(',').map(|name| machine_pass(name.as_ref())).collect()
}

fn skipped(value: &OsStr) -> Result<FastIselSkip, Refusal> {
    if value == "all" {
        return Ok(FastIselSkip::All);
    }
    let opcodes: Vec<&str> = Opcode::ALL.iter().map(|opcode| opcode.name()).collect();
    list(value).iter().try_for_each(|name| accept(name.as_ref(), &opcodes))?;
    Ok(FastIselSkip::Opcodes(list(value)))
}

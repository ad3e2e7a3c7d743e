//! Transforms/PassBuilder.h: runs limpid's optimizer on a module in place.

use std::sync::Mutex;

use limpid::driver::{self, Job, Source};

use super::error::{LLVMErrorRef, export_error};
use super::prelude::*;
use super::target_machine::LLVMTargetMachineRef;
use crate::codegen::machine::Machine;
use crate::codegen::pipeline::{Translated, translate};
use crate::ir::Context;

#[derive(Default)]
pub struct PassOptions {
    verifies_each: bool,
    disabled: Vec<&'static str>,
    inline_threshold: Option<i32>,
    /// The last pipeline, since a JIT's client runs the same one on each small module.
    last: Mutex<Option<(Vec<u8>, Translated)>>,
}

pub type LLVMPassBuilderOptionsRef = Owned<PassOptions>;

impl PassOptions {
    fn allow(&mut self, passes: &[&'static str], on: LLVMBool) {
        self.disabled.retain(|pass| !passes.contains(pass));
        self.disabled.extend(passes.iter().filter(|_| on == 0));
    }

    fn translate(&self, text: &[u8]) -> Result<Translated, String> {
        let mut last = lock(&self.last);
        match &*last {
            Some((known, translated)) if known == text => Ok(translated.clone()),
            _ => Ok(last.insert((text.to_vec(), translate(&String::from_utf8_lossy(text))?)).1.clone()),
        }
    }

    fn job(&self, translated: Translated, machine: Option<&Machine>, context: Context) -> Job {
        let mut job = Machine::common_job(machine);
        job.verify = (translated.verifies || self.verifies_each).then_some(true).or(job.verify);
        job.codegen.level = job.codegen.level.max(limpid_target::OptLevel::O2);
        let optimizer = &mut job.optimizer;
        // As in LLVM, the switches shape only the standard pipelines.
        optimizer.disabled.extend(self.disabled.iter().filter(|_| translated.pipeline.level.is_some()));
        optimizer.pipeline = Some(translated.pipeline);
        optimizer.verifies_each |= self.verifies_each;
        optimizer.inline_threshold = self.inline_threshold.or(optimizer.inline_threshold);
        optimizer.keeps_names = !context.discards_names.get();
        job
    }
}

fn optimize(source: &mut Source, job: &Job) -> Result<(), String> {
    driver::optimize(source, job, &mut drop).map_err(|error| error.to_string())
}

/// The passes are limpid's. Those of LLVM's that it lacks are left out if they only make code faster. Globals and
/// arguments keep their handles, but instructions and blocks do not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRunPasses(
    module: LLVMModuleRef,
    passes: *const c_char,
    machine: Option<LLVMTargetMachineRef>,
    options: LLVMPassBuilderOptionsRef,
) -> LLVMErrorRef {
    export_error(guard(|| {
        let job = options.job(options.translate(c_str(passes))?, machine.as_deref(), module.context);
        module.transform(|source| optimize(source, &job))
    }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMRunPassesOnFunction(
    function: LLVMValueRef,
    passes: *const c_char,
    machine: Option<LLVMTargetMachineRef>,
    options: LLVMPassBuilderOptionsRef,
) -> LLVMErrorRef {
    export_error(guard(|| {
        let in_llvms_words = |error: String| match error.strip_prefix("unknown pass name ") {
            Some(name) if c_text(passes).starts_with(name.trim_matches('\'')) => {
                format!("unknown function pass {name} in pipeline '{}'", c_text(passes))
            }
            Some(name) => format!("unknown function pass {name}"),
            None => error,
        };
        let translated = options.translate(c_str(passes)).map_err(in_llvms_words)?;
        translated.check_for_function()?;
        let mut job = options.job(translated, machine.as_deref(), function.context());
        // The other globals are only declared there, which the verifier of modules could mind.
        if job.verify.take() == Some(true) {
            function.verify_function()?;
        }
        function.transform_function(|source| optimize(source, &job))
    }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMCreatePassBuilderOptions() -> LLVMPassBuilderOptionsRef {
    Owned::new(PassOptions::default())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMDisposePassBuilderOptions(options: Option<LLVMPassBuilderOptionsRef>) {
    Owned::dispose(options);
}

family! {
    fn(options: LLVMPassBuilderOptionsRef, on: LLVMBool) -> ();
    LLVMPassBuilderOptionsSetVerifyEach => { options }.verifies_each = on != 0,
    LLVMPassBuilderOptionsSetLoopVectorization => { options }.allow(&["loop-vectorize"], on),
    LLVMPassBuilderOptionsSetSLPVectorization => { options }.allow(&["slp-vectorizer"], on),
    LLVMPassBuilderOptionsSetLoopUnrolling => { options }.allow(&["loop-unroll", "loop-unroll-full"], on),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPassBuilderOptionsSetInlinerThreshold(
    mut options: LLVMPassBuilderOptionsRef,
    threshold: c_int,
) {
    // -1 leaves it to the level.
    options.inline_threshold = (threshold != -1).then_some(threshold.clamp(-(1 << 20), 1 << 20));
}

// The rest tune what only LLVM's passes have, and do nothing.

family! {
    fn(_options: LLVMPassBuilderOptionsRef, _on: LLVMBool) -> ();
    LLVMPassBuilderOptionsSetDebugLogging => (),
    LLVMPassBuilderOptionsSetLoopInterleaving => (),
    LLVMPassBuilderOptionsSetForgetAllSCEVInLoopUnroll => (),
    LLVMPassBuilderOptionsSetCallGraphProfile => (),
    LLVMPassBuilderOptionsSetMergeFunctions => (),
}

family! {
    fn(_options: LLVMPassBuilderOptionsRef, _limit: c_uint) -> ();
    LLVMPassBuilderOptionsSetLicmMssaOptCap => (),
    LLVMPassBuilderOptionsSetLicmMssaNoAccForPromotionCap => (),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMPassBuilderOptionsSetAAPipeline(
    _options: LLVMPassBuilderOptionsRef,
    _analyses: *const c_char,
) {
}

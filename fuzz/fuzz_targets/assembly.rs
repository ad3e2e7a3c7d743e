//! Assembly in each syntax, at module level and in a call with operands of each kind.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use limpid_fuzz::{ARM, X86, compile, mutate_text};

fuzz_target!(|input: &[u8]| {
    let text: String = input.iter().map(|byte| format!("\\{byte:02X}")).collect();
    compile(format!("module asm \"{text}\"").as_bytes(), &[X86, ARM]);
    for (triple, dialect, float) in [(X86, "", "x"), (X86, "inteldialect", "x"), (ARM, "", "w")] {
        let operands = "(i64 1, ptr elementtype(i32) %p, i32 7, double 1.0)";
        let call = format!("%r = call i32 asm sideeffect {dialect} \"{text}\", \"=r,r,*m,i,{float}\"{operands}");
        compile(format!("define i32 @f(ptr %p) {{\n{call}\nret i32 %r\n}}").as_bytes(), &[triple]);
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate_text(data, size, max_size, seed) });

//! Assembly, at module level and in a call with operands of each kind.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text: String = input.iter().map(|byte| format!("\\{byte:02X}")).collect();
    limpid_fuzz::compile(format!("module asm \"{text}\"").as_bytes());
    let operands = "(i64 1, ptr elementtype(i32) %p, i32 7, double 1.0)";
    let call = format!("%r = call i32 asm sideeffect \"{text}\", \"=r,r,*m,i,x\"{operands}");
    limpid_fuzz::compile(format!("define i32 @f(ptr %p) {{\n{call}\nret i32 %r\n}}").as_bytes());
});

//! The machine code that the loader writes itself: stubs, thunks, and the trampoline behind a first call.
//!
//! A stub jumps through a pointer, and keeps every register that can hold an argument in any convention.

use super::relocate::{self, Addresses, Unfit};

pub const STUB_SIZE: usize = limpid_object::image::STUB_SIZE as usize;
pub const THUNK_SIZE: usize = 32;

pub use arch::{trampoline, waiting_target, write_stub, write_thunk};

#[cfg(target_arch = "x86_64")]
mod arch {
    use std::arch::naked_asm;

    use limpid_object::RelocKind;

    use super::*;

    /// Where the stub's jump ends, and where its call does.
    const JUMP_END: usize = 6;
    const CALL_END: usize = 12;

    /// `code` is at `address`. While `pointer` holds [`waiting_target`], the word after it holds [`trampoline`].
    pub fn write_stub(code: &mut [u8], address: usize, pointer: usize) -> Result<(), Unfit> {
        // jmp *pointer; call *pointer+8; jmp to the start. No register is free, so the return address names the stub.
        code[..STUB_SIZE].copy_from_slice(b"\xff\x25\0\0\0\0\xff\x15\0\0\0\0\xeb\xf2\xcc\xcc");
        [(JUMP_END, pointer), (CALL_END, pointer + 8)].into_iter().try_for_each(|(end, symbol)| {
            let at = Addresses { field: address + end - 4, symbol, ..Addresses::default() };
            relocate::apply(RelocKind::PcRel32, &mut code[end - 4..], -4, at)
        })
    }

    /// Jumps to `function` with `value` as the fourth argument.
    pub fn write_thunk(code: &mut [u8], function: usize, value: usize) {
        // movabs $value, %rcx; movabs $function, %rax; jmp *%rax
        let parts: [&[u8]; 5] = [b"\x48\xb9", &value.to_le_bytes(), b"\x48\xb8", &function.to_le_bytes(), b"\xff\xe0"];
        code[..22].copy_from_slice(&parts.concat());
    }

    /// Where the stub at `address` jumps until its function is compiled.
    pub fn waiting_target(address: usize) -> usize {
        address + JUMP_END
    }

    pub fn trampoline() -> usize {
        let function = if is_x86_feature_detected!("xsave") { save_and_call::<1> } else { save_and_call::<0> };
        function as unsafe extern "C" fn() as usize
    }

    #[unsafe(naked)]
    unsafe extern "C" fn save_and_call<const HAS_XSAVE: u8>() {
        naked_asm!(
            ".cfi_startproc",
            "push rbp",
            ".cfi_def_cfa_offset 16",
            ".cfi_offset rbp, -16",
            "mov rbp, rsp",
            ".cfi_def_cfa_register rbp",
            ".irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
            "push \\register",
            ".endr",
            "sub rsp, {state_size}",
            "and rsp, -64",
            ".if {has_xsave}",
            // `xrstor` faults unless the rest of the header is zero.
            ".irp offset, 512, 520, 528, 536, 544, 552, 560, 568",
            "mov qword ptr [rsp + \\offset], 0",
            ".endr",
            "mov eax, {components}",
            "xor edx, edx",
            "xsave [rsp]",
            ".else",
            "fxsave [rsp]",
            ".endif",
            "mov rdi, [rbp + 8]",
            "movsxd rax, dword ptr [rdi - 4]",
            "lea rdi, [rdi + rax - 8]",
            "call {first_call}",
            ".if {has_xsave}",
            "mov eax, {components}",
            "xor edx, edx",
            "xrstor [rsp]",
            ".else",
            "fxrstor [rsp]",
            ".endif",
            "lea rsp, [rbp - 72]",
            ".irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax",
            "pop \\register",
            ".endr",
            "pop rbp",
            ".cfi_def_cfa rsp, 8",
            "ret",
            ".cfi_endproc",
            has_xsave = const HAS_XSAVE,
            // The states of x87, SSE, AVX and AVX-512, and where the last of them ends.
            components = const 0xe7,
            state_size = const 2688,
            first_call = sym crate::load::stubs::first_call,
        )
    }
}

#[cfg(target_arch = "aarch64")]
mod arch {
    use std::arch::naked_asm;

    use limpid_object::RelocKind;

    use super::*;

    fn write_words(code: &mut [u8], words: [u32; 4]) {
        code[..16].copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
    }

    /// `code` is at `address`. It leaves `pointer` in x16.
    pub fn write_stub(code: &mut [u8], address: usize, pointer: usize) -> Result<(), Unfit> {
        // adrp x16, pointer; add x16, x16, :lo12:pointer; ldr x17, [x16]; br x17
        write_words(code, [0x9000_0010, 0x9100_0210, 0xf940_0211, 0xd61f_0220]);
        let at = Addresses { field: address, symbol: pointer, ..Addresses::default() };
        relocate::apply(RelocKind::AArch64Page21, code, 0, at)?;
        relocate::apply(RelocKind::AArch64AddLo12, &mut code[4..], 0, at)
    }

    /// Jumps to `function` with `value` as the fourth argument.
    pub fn write_thunk(code: &mut [u8], function: usize, value: usize) {
        // ldr x3, value; ldr x16, function; br x16; udf #0
        write_words(code, [0x5800_0083, 0x5800_00b0, 0xd61f_0200, 0]);
        code[16..THUNK_SIZE].copy_from_slice([value, function].map(usize::to_le_bytes).as_flattened());
    }

    /// Where a stub jumps until its function is compiled.
    pub fn waiting_target(_: usize) -> usize {
        trampoline()
    }

    pub fn trampoline() -> usize {
        save_and_call as unsafe extern "C" fn() as usize
    }

    #[unsafe(naked)]
    unsafe extern "C" fn save_and_call() {
        naked_asm!(
            ".cfi_startproc",
            "bti c",
            "stp x29, x30, [sp, #-16]!",
            "mov x29, sp",
            ".cfi_def_cfa x29, 16",
            ".cfi_offset x29, -16",
            ".cfi_offset x30, -8",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,18",
            "str x\\n, [sp, #-16]!",
            ".endr",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            "str q\\n, [sp, #-16]!",
            ".endr",
            "mov x0, x16",
            "bl {first_call}",
            ".irp n, 31,30,29,28,27,26,25,24,23,22,21,20,19,18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0",
            "ldr q\\n, [sp], #16",
            ".endr",
            ".irp n, 18,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0",
            "ldr x\\n, [sp], #16",
            ".endr",
            "ldp x29, x30, [sp], #16",
            ".cfi_def_cfa sp, 0",
            ".cfi_restore x29",
            ".cfi_restore x30",
            "ldar x17, [x16]",
            "br x17",
            ".cfi_endproc",
            first_call = sym crate::load::stubs::first_call,
        )
    }
}

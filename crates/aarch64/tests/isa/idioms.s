// Shorthands that real assembly uses. Other assemblers must make the same bytes as ours.
mov x0, sp; mov sp, x29; mov w1, wzr; mov x2, #-1; mov w3, #0xffff0000; mov x4, #0x5555555555555555; mov w5, -2
add x0, x1, #-8; sub sp, sp, 4096; add x0, sp, x1; sub sp, sp, x2; add x0, sp, x1, lsl #2; cmp w0, #-1; cmp sp, x3
add x0, x1, #1, lsl #12; add x0, x1, w2, sxtw; and x0, x1, #~15; tst w0, #0x80000000; neg x0, x1, lsl 3
cinc w0, w1, cs; cneg x0, x1, lt; cset w0, EQ; ror w0, w1, #7; lsl x0, x1, x2; lslv w0, w1, w2; rev64 x0, x1
ldr x0, [x1, #-8]; ldr w0, [x1, 3]; strb w0, [x1, x2]; ldr q0, [x1, w2, sxtw #4]; stp fp, lr, [sp, #-16]!
ldp x0, x1, [sp], 16; prfm pldl1keep, [x0, #64]; prfm #3, [x0]; ldaxr w0, [x1, #0]; ld1 {v0.4s-v2.4s}, [x0]
1: bne 1b; b.hs 2f; cbz w0, 1b; tbnz x0, #3, 2f; adr x0, 2f; ldr w0, 2f; bl 1b; b 2f; 2: ret; ret x1
mov v0.16b, v1.16b; ins v0.s[1], w0; mov w0, v1.s[2]; dup d0, v1.d[1]; not v0.8b, v1.8b; uxtl2 v0.8h, v1.16b
fmla v0.4s, v1.4s, v2.s[3]; fmov d0, #1.0; fmov s0, -0.125; fmov d1, 1.0e1; fcmp s0, #0.0; movi v0.2d, #0
dmb ish; dsb #11; isb; isb sy; mrs x0, TPIDR_EL0; msr fpcr, x1; mrs x0, s3_3_c14_c0_2; dc zva, x0; yield; bti c
.inst 0xd503201f; .word 7; .align 4; brk #1; .xword 2b - 1b

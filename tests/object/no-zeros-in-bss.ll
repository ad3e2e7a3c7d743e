; -nozero-initialized-in-bss moves zeros to the sections that have contents. A common symbol stays one.
; RUN: llc -nozero-initialized-in-bss
; CHECK-NOT: bss
; CHECK: .section .data,"aw",@progbits
; CHECK: plain:
; CHECK: .section .tdata,"awT",@progbits
; CHECK: local:
; CHECK: .comm shared,4,4

@plain = global i32 0
@local = thread_local global i32 0
@shared = common global i32 0

; Each kind of variable goes in the section that llc gives it.

$shared = comdat any
@text = private unnamed_addr constant [3 x i8] c"hi\00"
@wide = private unnamed_addr constant [2 x i32] [i32 65, i32 0]
@number = private unnamed_addr constant double 1.5
@plain = constant i32 1
@pointer = constant ptr @plain
@zero = global i32 0
@own = thread_local global i32 0
@shared = linkonce_odr hidden global i32 1, comdat
@common = common global i64 0, align 32

; RUN: llc -relocation-model=pic
; CHECK: .section .rodata.str1.1,"aMS",@progbits,1
; CHECK-NEXT: .Ltext:
; CHECK: .section .rodata.str4.4,"aMS",@progbits,4
; CHECK: .section .rodata.cst8,"aM",@progbits,8
; CHECK: .section .rodata,"a",@progbits
; CHECK: plain:
; CHECK: .section .data.rel.ro,"aw",@progbits
; CHECK: .quad plain
; CHECK: .section .bss,"aw",@nobits
; CHECK: .section .tbss,"awT",@nobits
; CHECK: .section .data.shared,"awG",@progbits,shared,comdat
; CHECK: .weak shared
; CHECK-NEXT: .hidden shared
; CHECK: limpid
; CHECK: .section .note.GNU-stack,"",@progbits
; CHECK: .comm common,8,32

; RUN: llc -data-sections
; CHECK: .section .rodata.str1.1,
; CHECK: .section .rodata.plain,
; CHECK: .section .rodata.pointer,
; CHECK: .section .bss.zero,
; CHECK: .section .tbss.own,

; -print-demands shows every verdict, and a refusal of a callee's attribute is an error even if only a call has it.

; FAIL: llc -O0 -print-demands -mtriple=x86_64-linux-gnueabi -mattr=-retpoline,+slow-lea
; FAIL: llc -O2 -print-demands -mtriple=x86_64-linux-gnueabi -mattr=-retpoline,+slow-lea
; CHECK: attribute my-own: ignored; LLVM's back end does not know it either
; CHECK-NEXT: attribute noimplicitfloat: honoured
; CHECK-NEXT: attribute norecurse: ignored; it states a fact
; CHECK: environment gnueabi: honoured
; CHECK: module flag kcfi: honoured
; CHECK: operating system linux: honoured
; CHECK: target feature +slow-lea: ignored; it is a hint about speed
; CHECK: target feature -retpoline: honoured
; CHECK: error: {{.*}}not supported: the attribute no_callee_saved_registers

; FAIL: llc -print-demands -mtriple=aarch64-linux-gnu -mattr=+tpidr-el1
; CHECK: target feature +tpidr-el1: refused; it comes from -mtp
; CHECK: error: {{.*}}not supported: the target feature +tpidr-el1

define void @f(ptr %callee) norecurse noimplicitfloat "my-own"="x" {
  call void %callee() "no_callee_saved_registers"
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"kcfi", i32 0}

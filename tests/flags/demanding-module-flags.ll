; FAIL: llc -O0
; CHECK: not supported: the module flag stack-protector-guard-reg

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"kcfi", i32 0}
!1 = !{i32 1, !"stack-protector-guard-reg", !"gs"}
